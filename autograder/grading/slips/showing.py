"""What is shown of a mend. A student sees their own lines and the kind of fault, never the edit."""

import ast
import difflib
import re
from collections.abc import Mapping, Sequence

from autograder.core.verdict import ExerciseResult, Line, Slip
from autograder.grading.explanation import printable
from autograder.grading.slips.answer import Answer, Fix, Kind, Place
from autograder.grading.slips.mending import Mend
from autograder.grading.slips.pricing import faults
from autograder.grading.trial import Trial
from autograder.testing.failure import AnswerRaised

_NEAR = 8  # Lines shown on each side of a marked one, in a long answer.


def for_staff(mend: Mend) -> list[str]:
    def lines(answer: Answer) -> list[str]:
        return [row for row in ast.unparse(answer.tree).split("\n") if row.strip() != "pass"]

    changed = difflib.unified_diff(
        lines(mend.answer), lines(mend.answer.fixed(mend.fixes)), n=0, lineterm=""
    )
    body = [
        f"+{row.rstrip()}" for f in mend.fixes if f.kind is Kind.SYNTAX for row in f.patch.values()
    ]
    body += (line for line in list(changed)[2:] if not line.startswith("@@"))
    cell, line = min(place for fix in mend.fixes for place in fix.marked or fix.patch)
    return [printable("\n".join([f"cell {cell}, line {line}", *body])[:4000])]


def places_of(fault: Sequence[Fix]) -> list[Place]:
    return sorted({place for fix in fault for place in fix.marked})


def mark(result: ExerciseResult, trial: Trial | None, mend: Mend, cells: Mapping[int, str]) -> None:
    """Add the marked lines, each fault's note, and the code to show round them."""

    def line(place: Place) -> Line:
        cell, number = place
        text = "".join(re.split(r"\r\n?|\n", cells[cell])[number - 1 : number]).rstrip()
        return Line(cell=cell, line=number, text=printable(text[:500]))

    if not (marked := places_of(mend.fixes)):
        return
    result.lines, result.slips = list(map(line, marked)), []
    for fault in sorted(filter(places_of, faults(mend.fixes)), key=places_of):
        kind = fault[0].kind if len({fix.kind for fix in fault}) == 1 else Kind.OTHER
        result.slips.append(Slip(lines=list(map(line, places_of(fault))), note=kind.value))
    code = sorted({*marked, *(at for at, row in mend.answer.rows.items() if row.strip() != "''")})
    near = [k for k, place in enumerate(code) if place in marked]
    result.listing = [
        line(place)
        for k, place in enumerate(code)
        if len(code) <= 3 * _NEAR or k == 0 or any(abs(k - other) <= _NEAR for other in near)
    ]
    failure = trial.failures[0].failure if trial and trial.failures else None
    # Only the line is compared: a kernel's traceback does not give the cell's place.
    raised_at = failure.raised.line if isinstance(failure, AnswerRaised) else None
    if not result.mistake and raised_at not in [number for _, number in marked]:
        # Guesses from the symptoms may point elsewhere, so only what was measured is kept.
        result.hint = trial.wrong_inputs if trial else ""
