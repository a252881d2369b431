"""Why a student has their grade, as lines of text. It is for staff: it shows the mending edits."""

from collections.abc import Iterator

from autograder.core.results import Kind, State, StudentResult
from autograder.records import lateness
from autograder.records.facts import Facts
from autograder.records.rows import HandIn
from autograder.reports.pages import points


def lines(facts: Facts, result: StudentResult) -> Iterator[str]:
    student, missing = result.student, []
    yield f"{student}{f' ({result.name})' if result.name not in ('', student) else ''}"
    for assignment, outcome in result.assignments.items():
        choice = facts.choice(student, assignment)
        if not (choice.hand_ins or result.handed_in(assignment)):
            missing.append(assignment)
            continue
        state, total = result.standing(assignment), result.total(assignment) or 0
        score = f"{points(total)} of {points(result.maximum(assignment))}"
        yield ""
        yield f"{assignment}: {score if state is State.GRADED else state.value}"
        yield from [f"  With the group {outcome.group}."] if outcome.group else []
        for hand_in in choice.hand_ins:
            file = hand_in.file or "file not known"
            yield f"  Hand-in {hand_in.number}, {file}: {choice.why(hand_in)}."
            yield f"    {details(facts, hand_in)}"
        if result.handed_in(assignment):
            yield from _scores(result, assignment)
        if any(hold.kind is Kind.LOWERED for hold in outcome.holds):
            yield from _if_settled(facts, result, assignment)
        yield from (f"  {line}" for line in past(facts, student, assignment))
    if missing:
        yield from ("", f"Not handed in: {', '.join(missing)}.")
    if result.flags:
        yield from ("", "Needs a look", *(f"  {flag}" for flag in result.flags))
    if len(missing) < len(result.assignments):
        yield from ("", "To count another hand-in, add --use N. To withdraw one, add --withdraw N.")


def details(facts: Facts, hand_in: HandIn) -> str:
    """What is known of a hand-in's time and score."""
    when, ran = hand_in.when, facts.automatic(hand_in)
    found = [f"First seen {lateness.shown(hand_in.seen, facts.config)}"]
    if when.at:
        found.append(f"handed in {lateness.shown(when.at, facts.config)} ({when.source})")
    found += ["marked LATE"] if when.late else []
    found += [f"upload {when.upload}"] if when.upload else []
    found += ["a draft"] if when.draft else []
    if ran and not any(result.unsettled for result in ran.values()):
        found.append(f"automatic score {points(sum(r.score for r in ran.values()))}")
    return f"{'; '.join(found)}. {hand_in.problem}".strip()


def past(facts: Facts, student: str, assignment: str) -> list[str]:
    """Each change of the total, each grade sent and each hold settled, the oldest first."""
    store = facts.store
    events = [
        (
            c.assignment,
            c.at,
            f"{c.before:g} to {'none' if c.after is None else points(c.after)}. {c.why}",
        )
        for c in store.changes.where("student", student)
    ]
    events += (
        (sent.assignment, sent.at, f"{points(sent.total or 0)} sent, to {sent.to}.")
        for sent in store.sent.where("student", student)
    )
    events += (
        (row.assignment, row.at, f"{row.kind} settled{f' by {row.by}' if row.by else ''}.")
        for row in store.settled.where("student", student)
    )
    own = sorted((event for event in events if event[0] == assignment), key=lambda e: e[1])
    return list(dict.fromkeys(f"{lateness.shown(at, facts.config)}: {what}" for _, at, what in own))


def _if_settled(facts: Facts, result: StudentResult, assignment: str) -> Iterator[str]:
    counts = facts.choice(result.student, assignment).counts
    for name, today in (counts and facts.automatic(counts) or {}).items():
        if (
            (sent := result.exercises.get(name))
            and sent.auto_score is None
            and today.score < sent.score
        ):
            yield f"  Graded again, {name} has {points(today.score)}: {today.feedback}"


def _scores(result: StudentResult, assignment: str) -> Iterator[str]:
    outcome = result.assignments[assignment]
    for name, exercise in result.exercises_of(assignment).items():
        has_score = exercise.auto_score is not None or (
            outcome.state is State.GRADED and not exercise.unsettled
        )
        if not has_score:
            yield f"  {name}: no score yet."
        else:
            how = ", ".join(filter(None, [exercise.status.replace("_", " "), exercise.mistake]))
            if exercise.auto_score is not None:
                how = f"set by a TA; automatic score {points(exercise.auto_score)}"
            yield f"  {name}: {points(exercise.score)} of {points(exercise.max_score)} ({how})."
        yield from (f"    Cell {at.cell}, line {at.line}: {at.text}" for at in exercise.lines)
        yield from (f"    Mended by: {edit}" for edit in exercise.edits)
        yield from [f"    Comment: {exercise.comment}"] if exercise.comment else []
    for name, answer in result.written_of(assignment).items():
        mark = "pending" if answer.score is None else points(answer.score)
        yield f"  {name}: {mark} of {points(answer.max_score)} (written)."
        yield from [f"    Comment: {answer.comment}"] if answer.comment else []
    for name, code in outcome.commented.items():
        yield from (f"  {name}, comment on line {n}: {text}" for n, text in code.comments.items())
    if outcome.late_note:
        penalty = f" Deducted: {points(outcome.late_penalty)}." * bool(outcome.late_penalty)
        yield f"  {outcome.late_note}{penalty}"
