"""Enforce `forbid` in grading.yml: the modules and functions that an answer may not lean on.

The evidence is a run, never the text. An alias or a helper therefore hides nothing, and an unused
import, a comment or a comparison in another cell costs nothing.
"""

import re
from collections.abc import Sequence

from autograder.core.config import Assignment
from autograder.core.verdict import ExerciseResult, Status
from autograder.grading.trial import Trial
from autograder.notebooks.slicing import Program
from autograder.testing.trees import same
from autograder.worker.messages import Call
from autograder.worker.process import Stopped
from autograder.worker.watching import watch
from autograder.worker.wire import decode_trusted, encode

_SLOWER = 5  # A watched call gets this many times the usual CPU limit.
# Ways to reach a library without writing its name.
_INDIRECT = (
    "__import__",
    "importlib",
    "modules",
    "getattr",
    "exec",
    "eval",
    "__builtins__",
    "__dict__",
    "globals",
    "vars",
)


def enforce(
    result: ExerciseResult,
    exercise: str,
    spec: Assignment,
    trial: Trial | None,
    program: Program | None = None,
) -> str:
    """Take the marks from an answer that breaks a rule. Returns a flag for staff, or ""."""
    forbidden = [*spec.forbid, *spec.exercises[exercise].forbid]
    if not (forbidden and result.score) or (program and not _may_use(program, exercise, forbidden)):
        return ""
    unchecked = f"{exercise}: could not be checked for its use of {' or '.join(forbidden)}."
    if trial is None:
        return unchecked
    try:
        name, place = _first_use(trial, forbidden, program)
    except Stopped:
        return unchecked
    if not name:  # An answer that raises may have stopped short of it, and been given marks.
        return unchecked if all(reply.raised for reply in trial.replies.values()) else ""
    summary = f"Your answer uses {name}{place}, which this exercise rules out. Write it without."
    refused = ExerciseResult(
        assignment=result.assignment,
        score=0,
        max_score=result.max_score,
        status=Status.FAILED,
        mistake="forbidden-library",
        summary=summary,
    )
    for field, value in refused:
        setattr(result, field, value)
    return f"{exercise}: uses {name}{place}, which is forbidden, so it scores 0."


def _may_use(program: Program, exercise: str, forbidden: Sequence[str]) -> bool:
    """Spares nearly every answer a second run."""
    words = "|".join(re.escape(n.rpartition(".")[2]) for n in (*forbidden, *_INDIRECT))
    mention = re.compile(rf"\b({words})\b|import +\*")
    code = "\n".join(step.statement.source for step in program.steps)
    if not any(word in code for word in (*words.split("|"), "import *")):
        return False
    return any(mention.search(s.source) for _, s in program.statements_for(exercise))


def _first_use(trial: Trial, forbidden: list[str], program: Program | None) -> tuple[str, str]:
    trial.session.close()  # In a new worker, no result has been kept from the graded run.
    for call, graded in list(trial.replies.items()):
        if call.function != trial.exercise:
            continue
        arguments = encode(((forbidden, call.probe, *decode_trusted(call.arguments)), {}))
        watched = Call(call.function, arguments, (watch.__module__, watch.__name__))
        reply = trial.session.call(watched, _SLOWER * trial.cpu_seconds)
        if reply.raised:
            raise Stopped(Status.CRASHED, "The watch failed.")
        match reply.value:
            case ((str(name), str(file), int(line)), _, _) if name in forbidden:
                cell = re.fullmatch(r"<cell ([1-9]\d{0,5})>", file)
                known = cell and program and program.source_line(int(cell[1]), line) is not None
                return name, f" at line {line} of cell {cell[1]}" if cell and known else ""
            case (None, False, result) if graded.raised or call.probe or same(result, graded.value):
                pass
            case _:
                raise Stopped(Status.CRASHED, "It does something else while it is watched.")
    return "", ""
