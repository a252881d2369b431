"""A student's standing: the one function that every page, sheet and export gets its grades from.

It reads the store and the course. It reads no clock, and changes nothing.
"""

from collections.abc import Iterator
from datetime import UTC, datetime

from autograder.core.results import (
    AssignmentResult,
    CommentedCode,
    Kind,
    RubricLine,
    State,
    StudentResult,
    WrittenResult,
)
from autograder.core.submission import When
from autograder.core.verdict import ExerciseResult, Status
from autograder.records import extensions, holds, lateness, sending
from autograder.records.choice import Choice, choose, time_of
from autograder.records.facts import Facts, unscored
from autograder.records.lateness import Lateness, OwnDue
from autograder.records.marks import Marks, Row
from autograder.records.rows import Role

_NEVER = datetime.max.replace(tzinfo=UTC)


def standing(facts: Facts, student: str) -> StudentResult:
    known, late = facts.store.students[student], dict(_lateness(facts, student))
    parts = {
        a: _assignment(facts, student, a, late.get(a)) if a in facts.begun else facts.nothing(a)
        for a in facts.config.assignments
    }
    outcomes = {a: part.assignments[a] for a, part in parts.items()}
    held = [(hold, a) for a, outcome in outcomes.items() for hold in outcome.holds]
    flags = [f"{a}: {hold}" for hold, a in held if hold.kind is not Kind.UNMARKED]
    flags += holds.about_rosters(facts, student)
    flags += (f"{a}: {flag}" for a, outcome in outcomes.items() for flag in outcome.flags)
    return StudentResult(
        student=student,
        name=known.name,
        platform=known.platform,
        notes=[f"{a}: {note}" for a, outcome in outcomes.items() for note in outcome.notes],
        flags=list(dict.fromkeys(flags)),
        assignments=outcomes,
        exercises={k: v for part in parts.values() for k, v in part.exercises.items()},
        written={k: v for part in parts.values() for k, v in part.written.items()},
    )


def _lateness(facts: Facts, student: str) -> Iterator[tuple[str, Lateness]]:
    """Of each assignment that is handed in. Slip days go to the earliest due first."""
    config, left = facts.config, facts.config.late.slip_days
    for assignment in sorted(
        config.assignments, key=lambda a: lateness.due_date(config, a) or _NEVER
    ):
        choice = facts.choice(student, assignment)
        if choice.counts:
            members = facts.store.teams[choice.counts.team].members
            when, inherited = time_of(choice, _corrected(facts, members, choice))
            own = _own_due(facts, student, members, assignment)
            late = lateness.assess(config, assignment, when, inherited, own, left)
            left -= late.slip_days
            yield assignment, late


def _corrected(facts: Facts, members: tuple[str, ...], choice: Choice) -> dict[int, When]:
    """`submitted` in extensions.csv is the time of the hand-in that counted when it was read.

    If one was waiting for a time when the line was typed, it is that one's, whatever came next.
    """
    found, first = {}, choice.hand_ins[0]
    lines = (row for m in members for row in facts.extensions.get((m, first.assignment), ()))
    for row in sorted(lines, key=lambda row: row.number):
        if row.submitted:
            hand_in = choose(choice.hand_ins, before=row.typed + 1).counts
            if not (hand_in and (hand_in.when.late or hand_in.when.problem)) or hand_in.when.at:
                hand_in = choose(choice.hand_ins, before=row.number).counts or first
            found[hand_in.number] = When(
                "set by the course staff", row.submitted, upload=hand_in.when.upload
            )
    return found


def _own_due(
    facts: Facts, student: str, members: tuple[str, ...], assignment: str
) -> OwnDue | None:
    """A team hands in once, so the longest extension of any member's is every member's."""
    usual, dates = lateness.due_date(facts.config, assignment), []
    for member in members:
        lines = facts.extensions.get((member, assignment), ())
        given = [extensions.due_of(facts.config, row) for row in lines]
        if usual and (listing := facts.store.listings.get(assignment, member)):
            given.append(listing.due)
        dates += [(due, member == student) for due in given if due and (not usual or due > usual)]
    due, is_own = max(dates, default=(None, False))
    return OwnDue(due, "your" if is_own else "your group's") if due else None


def _assignment(
    facts: Facts, student: str, assignment: str, late: Lateness | None
) -> StudentResult:
    """The result with one assignment in it."""
    choice, listing = (
        facts.choice(student, assignment),
        facts.store.listings.get(assignment, student),
    )
    rows = Marks(facts).of_hand_in(choice.counts, student=student) if choice.counts else []
    result = _graded(facts, student, choice, rows, late) if late else None
    result = result or _not_handed_in(facts, student, assignment)
    case = holds.Case(facts, student, assignment, choice, rows, late, result)
    found = list(holds.of(case))
    if lowered := sending.lowered(facts, result, assignment, rows):
        found.append(lowered.hold)
    is_settled = facts.store.settled.get
    found = [hold for hold in found if not is_settled(student, assignment, hold.kind, hold.facts)]
    if lowered and lowered.hold in found:
        result = lowered.standing()
    outcome = result.assignments[assignment]
    team = choice.counts and choice.counts.team
    uploads = [h for h in choice.hand_ins if h.address and h.team == team]
    upload = max(uploads, key=lambda h: (h.when.upload or 0, h.number), default=None)
    unused = (h for h in choice.passed_over if h.role in (Role.UNREADABLE, Role.STRAY))
    counted = " An earlier upload was graded." if choice.counts else ""
    result.assignments[assignment] = outcome.model_copy(
        update={
            "holds": sorted(found, key=lambda hold: list(Kind).index(hold.kind)),
            "flags": list(holds.flags(case)),
            "notes": [*outcome.notes, *dict.fromkeys(h.problem + counted for h in unused)],
            "draft": any(hold.kind is Kind.DRAFT for hold in found),
            "participant": (listing and listing.participant)
            or (upload and upload.participant)
            or "",
            "address": upload.address if upload else {},
        }
    )
    return result


def _not_handed_in(facts: Facts, student: str, assignment: str) -> StudentResult:
    """With their own due date, so that no zero is sent before it."""
    own = (t for t in facts.store.teams.where("members", student) if t.assignment == assignment)
    members = (student, *(member for team in own for member in team.members))
    due = _own_due(facts, student, members, assignment)
    outcome = AssignmentResult(state=State.NOT_HANDED_IN, due=due.at if due else None)
    return facts.nothing(assignment).model_copy(
        update={"student": student, "assignments": {assignment: outcome}}
    )


def _graded(
    facts: Facts, student: str, choice: Choice, rows: list[Row], late: Lateness
) -> StudentResult:
    """The scores, from the hand-in that counts."""
    hand_in = choice.counts
    assert hand_in
    assignment, team = hand_in.assignment, facts.store.teams[hand_in.team]
    (verdict, course_digest), ran = facts.verdict(hand_in), facts.automatic(hand_in) or {}
    unread = "The file could not be read, so this has no grade yet."
    exercises = {
        row.name: _with_mark(
            ran.get(row.name) or unscored(assignment, row.points, unread, Status.NOT_ATTEMPTED), row
        )
        for row in rows
        if not row.written
    }
    written = {row.name: _written(facts, row) for row in rows if row.written}
    by_hand = [row for row in rows if not (row.written and exercises)]
    graded = bool(verdict) or all(row.score is not None for row in by_hand)
    earned = max(round(sum(row.score or 0 for row in rows), 2), 0.0)
    group = team.group or (team.name if len(team.members) > 1 else "")
    notes = [*hand_in.notes, hand_in.problem, *(verdict.notes if verdict else ())]
    notes.append(group and f"This is the work of your group, {group}.")
    when = late.when
    outcome = AssignmentResult(
        state=State.GRADED if graded else State.NOT_GRADED,
        file=hand_in.file,
        hand_in=hand_in.number,
        marked_as=team.name,
        group=group,
        notes=list(dict.fromkeys(filter(None, notes))),
        commented={
            row.name: CommentedCode(code=row.work.shown(row.name), comments=dict(row.entered.lines))
            for row in rows
            if row.entered.lines
        },
        code_digest=hand_in.content or None,
        course_digest=course_digest,
        declared_id=hand_in.declared_id,
        due=late.due,
        submitted_at=when.at,
        time_source=when.source or None,
        marked_late=when.late,
        time_inherited=late.inherited,
        assumed_on_time=late.at_stake and not late.unknown and (late.inherited or not when.source),
        slip_days=late.slip_days,
        late_charge=late.charge,
        late_penalty=min(late.charge, earned) if graded else 0.0,
        late_note=late.note,
    )
    return StudentResult(
        student=student, assignments={assignment: outcome}, exercises=exercises, written=written
    )


def _comment(row: Row) -> str:
    """One that was written about another answer is not shown until a TA confirms it."""
    about_another = row.seen and row.seen.answer != row.work.shown(row.name)
    return "" if about_another else row.entered.comment


def _with_mark(result: ExerciseResult, row: Row) -> ExerciseResult:
    changes: dict[str, object] = {"comment": _comment(row)} if _comment(row) else {}
    if row.entered.given and row.score is not None:
        changes |= {"score": row.score, "auto_score": result.score}
    return result.model_copy(update=changes) if changes else result


def _written(facts: Facts, row: Row) -> WrittenResult:
    items = Marks(facts).items(row.name) if row.entered.items else ()
    ticked = (item for item in items if item.id in row.entered.items)
    return WrittenResult(
        assignment=row.assignment,
        max_score=row.points,
        score=row.score,
        comment=_comment(row),
        rubric=[RubricLine(points=item.points, words=item.words) for item in ticked],
    )
