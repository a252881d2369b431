"""A result cut down to what grades.csv, the class report and the summary show.

A whole result holds the student's code and every check, so a large class of them fills the memory.
"""

from functools import lru_cache
from typing import TypeVar

from pydantic import BaseModel

from autograder.core.results import StudentResult
from autograder.core.verdict import ExerciseResult, Status

T = TypeVar("T", bound=BaseModel)
_KEPT = {"assignment", "score", "max_score", "auto_score", "status"}
_KEPT |= {"mistake", "mistakes", "hint", "signature"}


def briefly(result: StudentResult) -> StudentResult:
    """Most parts are equal for many students, who then share one copy."""
    own = [a for a in result.assignments if result.handed_in(a)]
    outcomes = {
        a: outcome.model_copy(update={"commented": {}, "holds": list(map(_shared, outcome.holds))})
        for a, outcome in result.assignments.items()
        if a in own
    }
    exercises = {k: _exercise(v) for k, v in result.exercises.items() if v.assignment in own}
    written = {
        name: _shared(answer.model_copy(update={"comment": "", "rubric": []}))
        for name, answer in result.written.items()
        if answer.assignment in own
    }
    return result.model_copy(
        update={
            "assignments": result.assignments | outcomes,
            "exercises": result.exercises | exercises,
            "written": result.written | written,
        }
    )


def _exercise(whole: ExerciseResult) -> ExerciseResult:
    failed = (n for n, check in enumerate(whole.checks) if check.status is not Status.PASSED)
    kept = dict.fromkeys(_KEPT, True) | {"checks": {next(failed, len(whole.checks))}}
    return _from_json(ExerciseResult, whole.model_dump_json(include=kept))


def _shared(part: T) -> T:
    return _from_json(type(part), part.model_dump_json())


@lru_cache(4096)
def _from_json(kind: type[T], text: str) -> T:
    return kind.model_validate_json(text)
