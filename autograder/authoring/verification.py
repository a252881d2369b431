"""Prove a course's suites: solutions pass, stubs and junk earn nothing, mistakes are named."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from autograder.authoring import kit
from autograder.authoring.starters import generate
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.verdict import ExerciseResult, Status, Verdict
from autograder.grading import snapshot
from autograder.grading.mistakes import Mistake, defining_cell, load_catalogue, load_donors
from autograder.notebooks.reading import read_cells
from autograder.runners.jobs import Job, Plan, run_locally, secrets_of
from autograder.worker.sandbox import Sandbox

# No suite may choke on these, since that would turn a wrong answer into a grader error.
_JUNK = ("None or None", "'text'", "[[], {}]", "{'a': [1, 'b']}", "(object(), object())")


class Proof(NamedTuple):
    label: str
    job: Job
    objection: Callable[[ExerciseResult], str]  # Empty if the result is as it should be.


def _full_marks(result: ExerciseResult) -> str:
    return "" if result.status is Status.PASSED else f"should pass, but:\n{result.feedback}"


def _no_marks(result: ExerciseResult) -> str:
    return f"should earn nothing, but earns {result.score:g}" if result.score else ""


def _named(mistake: str, result: ExerciseResult) -> str:
    if result.status is Status.PASSED:
        return "is not caught: it gets full marks"
    if result.mistake != mistake:
        return f"is caught, but named {result.mistake}:\n{result.feedback}"
    return "" if result.hint else "is named, but has no hint"


def _proofs(
    course: Course, assignment: str, starter: bytes, problems: list[str]
) -> Iterator[Proof]:
    path = course.solution(assignment)
    solution = read_cells(path.read_bytes(), path.name)
    exercises = course.config.assignments[assignment].exercises
    yield Proof("the solution", Job(assignment, solution), _full_marks)
    yield Proof("the solution, in public", Job(assignment, solution, (), "public"), _full_marks)
    stubs = read_cells(starter, path.name)
    yield Proof("the stub", Job(assignment, stubs), _no_marks)
    # In a notebook that runs in order, an answer may be any code, so there is no place for junk.
    for junk in () if course.config.assignments[assignment].in_order else _JUNK:
        cells = solution
        for name in exercises:
            source = cells[defining_cell(cells, name)].source
            is_variable = not re.search(rf"(?m)^(def|class) +{name}\b", source)
            body = f"{name} = {junk}" if is_variable else f"return {junk}"
            cells = Mistake(body=body).applied_to(cells, name)
        yield Proof(f"`return {junk}`", Job(assignment, cells), _no_marks)
        yield Proof(f"`return {junk}`, in public", Job(assignment, cells, (), "public"), _no_marks)
    for name, donors in load_donors(course, assignment).items():
        if name not in exercises:
            problems.append(f"{assignment}: the donors list {name}, but grading.yml does not.")
            continue
        at = defining_cell(solution, name)
        for number, donor in enumerate(donors, 1):
            cell = solution[at]._replace(source=f"{solution[at].source}\n{donor}")
            job = Job(assignment, (*solution[:at], cell, *solution[at + 1 :]), [name])
            yield Proof(f"donor {number}", job, _full_marks)
    for name, mistakes in load_catalogue(course, assignment).items():
        if name not in exercises:
            problems.append(f"{assignment}: the catalogue lists {name}, but grading.yml does not.")
            continue
        for label, mistake in mistakes.items():
            try:
                job = Job(assignment, mistake.applied_to(solution, name), [name])
                yield Proof(f"the mistake {label}", job, partial(_named, label))
            except UserError as error:
                problems.append(f"{name}: the mistake {label} cannot be made. {error}")


def verify(
    course: Course,
    assignments: Sequence[str],
    sandbox: Sandbox,
    slots: int | None = None,
    with_kit: bool = True,
) -> tuple[list[Proof], list[str]]:
    """What was tried, and what is wrong with the course, including all that stops a release."""
    problems: list[str] = []
    starters = {}
    for name in assignments:
        try:
            starters[name] = generate(course, name)
        except UserError as error:
            problems.append(str(error))
    if not starters:
        return [], problems
    sound = tuple(starters)
    files = snapshot.take(course, sound)
    # The grader reads the starter, and the one on disk is only as new as the last release.
    files |= {course.starter(a).relative_to(course.root).as_posix(): starters[a] for a in sound}
    proofs = [proof for name in sound for proof in _proofs(course, name, starters[name], problems)]
    plan = Plan(files, sound, sandbox, secrets_of(course.root))
    verdicts = dict(run_locally(plan, [proof.job._replace(mend=False) for proof in proofs], slots))
    unfit = set()
    for index, proof in enumerate(proofs):
        objections = list(_objections(proof, verdicts[index]))
        problems += objections
        # The kit is recorded without limits, so code that failed here could run for ever there.
        endless = any(r.status is Status.TIMED_OUT for r in verdicts[index].exercises.values())
        if objections and (endless or proof.objection is _full_marks):
            unfit.add(proof.job.assignment)
    if fit := [name for name in sound if with_kit and name not in unfit]:
        try:
            kit.build(course, fit)
        except UserError as error:
            problems.append(f"`release` would refuse: {error}")
    return proofs, list(dict.fromkeys(problems))


def _objections(proof: Proof, verdict: Verdict) -> Iterator[str]:
    for name, result in verdict.exercises.items():
        if result.status is Status.GRADER_ERROR:
            for reason in verdict.flags or [f"{name} could not be graded."]:
                yield f"{proof.job.assignment}: {reason}"
        elif objection := proof.objection(result):
            yield f"{name}: {proof.label} {objection}"
