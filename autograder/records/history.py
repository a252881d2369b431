"""Every change to a student's total, and why it came."""

from collections.abc import Iterator

from autograder.core.results import Kind, StudentResult
from autograder.records.rows import Change, Scores
from autograder.records.store import Store


def scores_of(result: StudentResult, assignment: str) -> Scores:
    outcome, total = result.assignments[assignment], result.total(assignment)
    exercises, written = result.exercises_of(assignment), result.written_of(assignment)
    by_hand = [name for name, exercise in exercises.items() if exercise.auto_score is not None]
    points = {name: exercise.score for name, exercise in exercises.items()}
    return Scores(
        student=result.student,
        assignment=assignment,
        total=total,
        out_of=result.maximum(assignment),
        points={**points, **{name: answer.score for name, answer in written.items()}},
        by_hand=(*by_hand, *written),
        late_charge=outcome.late_charge,
        hand_in=outcome.hand_in,
        course_digest=outcome.course_digest,
    )


def record(store: Store, result: StudentResult) -> Iterator[Change]:
    """Store today's scores, and add to the history those that differ from the last."""
    for assignment, outcome in result.assignments.items():
        old = store.scores.get(result.student, assignment)
        if old is None and result.total(assignment) is None:
            continue
        new = store.scores.put(scores_of(result, assignment))
        # While a lower grade is held, the totals stay, and its cause is still to be told.
        is_held = any(hold.kind is Kind.LOWERED for hold in outcome.holds)
        if old and is_held:
            new = store.scores.put(new, hand_in=old.hand_in, course_digest=old.course_digest)
        if old and old.total is not None:
            why = f"now {outcome.state}" if new.total is None else between(old, new)
            why = why and ("what was sent stands, while a lower grade is held" if is_held else why)
            if why:
                change = {"before": old.total, "after": new.total, "why": why}
                own = {"student": result.student, "assignment": assignment, **change}
                yield store.changes.put(Change.model_validate({"number": store.number(), **own}))


def between(old: Scores, new: Scores) -> str:
    """What moved, and why. First marks are left out, as they would bury the changes that matter."""
    cause = "graded again"
    if old.hand_in != new.hand_in:
        cause = "the submission changed"
    elif old.course_digest != new.course_digest:
        cause = "the suites, points or software changed"
    reasons = []
    for name in old.points | new.points:
        before, after = old.points.get(name, 0), new.points.get(name, 0)
        if before is not None and before != after:
            by_hand = name in (*old.by_hand, *new.by_hand) and old.hand_in == new.hand_in
            now = "unmarked" if after is None else f"{after:g}"
            reasons.append(f"{name} {before:g} to {now} ({'marked by a TA' if by_hand else cause})")
    if old.late_charge != new.late_charge:
        reasons.append(f"late penalty {old.late_charge:g} to {new.late_charge:g}")
    return "; ".join(reasons)
