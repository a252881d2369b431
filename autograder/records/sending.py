"""What was sent to a student. No regrade lowers that without a TA's word."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.core.results import Hold, Kind, State, StudentResult
from autograder.records import history
from autograder.records.facts import Facts
from autograder.records.holds import hold
from autograder.records.marks import Row
from autograder.records.rows import Sent
from autograder.records.store import Store


def note(store: Store, result: StudentResult, assignment: str, to: str, value: str = "") -> None:
    """Record that this grade has left. `value` is what the platform was given."""
    scores, before = history.scores_of(result, assignment), last(store, result.student, assignment)
    if (
        before
        and (before.to, before.value) == (to, value)
        and vars(scores).items() <= vars(before).items()
    ):
        return
    answers = {
        "exercises": result.exercises_of(assignment),
        "written": result.written_of(assignment),
    }
    shown = store.keep_text(StudentResult(student="", **answers).model_dump_json())  # type: ignore[arg-type]
    store.sent.put(Sent(number=store.number(), to=to, value=value, shown=shown, **vars(scores)))


def last(store: Store, student: str, assignment: str, to: str | None = None) -> Sent | None:
    own = store.sent.where("student", student)
    found = (sent for sent in own if sent.assignment == assignment and to in (None, sent.to))
    return max(found, key=lambda sent: sent.number, default=None)


@dataclass
class Lowered:
    hold: Hold
    store: Store
    sent: Sent
    today: StudentResult
    remarked: set[str]  # The answers that a TA has scored since.

    def standing(self) -> StudentResult:
        """The result as it was sent, with the marks that were given since."""
        assignment, today = self.sent.assignment, self.today
        was = StudentResult.model_validate(json.loads(self.store.text(self.sent.shown)))
        exercises = was.exercises | {k: v for k, v in today.exercises.items() if k in self.remarked}
        written = was.written | {k: v for k, v in today.written.items() if k in self.remarked}
        earned = sum(e.score for e in exercises.values())
        earned += sum(answer.score or 0 for answer in written.values())
        outcome, charge = today.assignments[assignment], self.sent.late_charge
        said = "The scores that you were sent stand, while a TA looks at a change."
        outcome = outcome.model_copy(
            update={
                "state": State.GRADED,
                "notes": [*outcome.notes, said],
                "commented": {},
                "late_charge": charge,
                "late_penalty": min(charge, round(earned, 2)),
                "late_note": outcome.late_note if charge == outcome.late_charge else "",
            }
        )
        parts = {"assignments": {assignment: outcome}, "exercises": exercises, "written": written}
        return today.model_copy(update=parts)


def lowered(
    facts: Facts, today: StudentResult, assignment: str, rows: Sequence[Row]
) -> Lowered | None:
    """If today's total is below the one that was sent, other than by a TA's own marks."""
    sent = last(facts.store, today.student, assignment)
    if not sent or today.standing(assignment) is State.NOT_GRADED:
        return None
    remarked = {
        row.name: row.score
        for row in rows
        if row.mark and row.mark.number > sent.number
        if row.entered.given or row.name in sent.by_hand
    }
    earned = sum(score or 0 for score in (sent.points | remarked).values())
    was, total = round(max(earned - sent.late_charge, 0), 2), today.total(assignment)
    # Exports scale a total to the platform's maximum, so its share must not fall either.
    out_of = today.maximum(assignment)
    then = sent.out_of or out_of
    if (total or 0) >= was and round((total or 0) * then - was * out_of, 2) >= 0:
        return None
    before, after = ("", "") if then == out_of else (f" of {then:g}", f" of {out_of:g}")
    now = "there would be no grade" if total is None else f"it would be {total:g}{after}"
    moved = "" if total is None else history.between(sent, history.scores_of(today, assignment))
    why = f"{was:g}{before} was sent, and stands. Graded again, {now}{moved and ': '}{moved}."
    remedy = "Settling this accepts the lower grade. Or override it on the marking page."
    found = hold(Kind.LOWERED, why, remedy, sent.number, round(was - (total or 0), 2), after)
    return Lowered(found, facts.store, sent, today, set(remarked))
