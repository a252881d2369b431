"""grades.csv. Where there is no grade the cell is empty, and the status column says why."""

from collections.abc import Iterator, Sequence

from autograder.core.config import Config
from autograder.core.course import Course
from autograder.core.results import Kind, State, StudentResult
from autograder.core.spreadsheet import csv_bytes


def render(course: Course, results: Sequence[StudentResult]) -> bytes:
    assignments = {
        name: spec
        for name, spec in course.config.assignments.items()
        if any(name in result.assignments for result in results)
    }
    header = ["student", "name", "total", "needs a look"]
    for name, spec in assignments.items():
        scores = *spec.exercises, *course.config.by_hand(name)
        header += [name, f"{name} status", *scores, f"{name} late penalty"]
    rows: list[Sequence[object]] = [header]
    for result in results:
        states = {name: result.standing(name) for name in assignments}
        totals = [result.total(name) or 0.0 for name in assignments if states[name] is State.GRADED]
        total = round(sum(totals), 2) if totals and State.NOT_GRADED not in states.values() else ""
        unmarked = [a for a in assignments if any(h.kind is Kind.UNMARKED for h in result.holds(a))]
        waiting = [f"{', '.join(unmarked)}: Held (unmarked). Run `autograder mark`."] * bool(
            unmarked
        )
        flags = " ".join(" ".join([*result.flags, *waiting]).split())
        row: list[object] = [result.student, result.name, total, flags]
        for name in assignments:
            row += _cells(result, name, course.config, states[name])
        rows.append(row)
    return csv_bytes(rows)


def _cells(result: StudentResult, name: str, config: Config, state: State) -> Iterator[object]:
    outcome = result.assignments.get(name)
    ran = outcome is not None and outcome.state is State.GRADED
    yield result.total(name) if state is State.GRADED else ""
    yield state.value
    for exercise in map(result.exercises.get, config.assignments[name].exercises):
        yield exercise.score if ran and exercise and not exercise.unsettled else ""
    for answer in map(result.written.get, config.by_hand(name)):
        if ran and answer:
            yield "pending" if answer.score is None else answer.score
        else:
            yield ""
    yield outcome.late_penalty if outcome and ran else ""
