"""What nbgrader's three converters do in this course, in place of their own work.

Every nbgrader command loads this, so each step imports what only it needs.
"""

import shutil
from collections.abc import Callable
from fnmatch import fnmatchcase
from logging import Logger
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader.converters import NbGraderException
from nbgrader.exchange import ExchangeError

from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_whole
from autograder.results import State, StudentResult
from autograder.term import gradebook, starters

# Not `feedback`: that holds a page for each student with all of their assignments.
RETURNED = "returned"
# The exchange finds a student's feedback by these, which `nbgrader submit` writes.
_RECEIPTS = ("timestamp.txt", "submission_secret.txt")


class Request(NamedTuple):
    course: Course
    out: Path
    assignments: list[str]
    student: str  # A glob, as in nbgrader.
    log: Logger


class _Stop(NbGraderException, ExchangeError):
    """Both kinds of nbgrader command exit on it without a traceback."""


def run(step: Callable[[Request], None], caller: Any) -> None:
    """Run a step for one of nbgrader's converters or exchange commands."""
    folders = caller.coursedir
    try:
        course = Course.load(Path(caller.config.Autograder.course))
        pattern = folders.assignment_id.rstrip("/")
        named = [name for name in course.select() if fnmatchcase(name, pattern)]
        assignments = course.select(named or [pattern])
        step(Request(course, Path(folders.root), assignments, folders.student_id, caller.log))
    except UserError as error:
        caller.log.error("%s", error)
        raise _Stop(str(error)) from None


def generate_assignment(request: Request) -> None:
    from autograder import kit

    course = request.course
    starters.refresh(course, request.assignments)
    for name in request.assignments:
        starter, folder = course.starter(name), request.out / "release" / name
        archive = kit.archive(course, [name])
        shutil.rmtree(folder, ignore_errors=True)
        write_whole(folder / starter.name, starter.read_bytes())
        write_whole(folder / "kit.zip", archive)
        request.log.info("Wrote %s. `nbgrader release_assignment %s` hands it out.", folder, name)
    with gradebook.transaction(course.config, request.out):
        pass  # formgrader now shows today's points and due dates.


def autograde(request: Request) -> None:
    for result in _grade(request):
        for name in request.assignments:
            entry = result.assignments[name]
            total = f"{result.total(name)} of {result.maximum(name):g}"
            outcome = total if entry.state is State.GRADED else entry.state
            pending = f", {len(result.pending(name))} to mark" if result.pending(name) else ""
            request.log.info("%s, %s: %s%s", result.student, name, outcome, pending)
            for flag in entry.flags:
                request.log.warning("%s, %s: %s", result.student, name, flag)
    request.log.info("Next: `autograder mark`, then `nbgrader release_feedback ASSIGNMENT`.")


def generate_feedback(request: Request) -> None:
    """Grade first, so that each page has the latest marks and the latest submission's."""
    from autograder.reports import feedback

    for result in _grade(request):
        for name in request.assignments:
            source = request.out / "submitted" / result.student / name
            folder = request.out / RETURNED / result.student / name
            if not all((source / receipt).is_file() for receipt in _RECEIPTS):
                if result.assignments[name].state is not State.NOT_HANDED_IN:
                    message = (
                        "%s did not hand in %s by the exchange. Send feedback/%s.html yourself."
                    )
                    request.log.warning(message, result.student, name, result.student)
                continue
            if pending := result.pending(name):
                request.log.warning(
                    "%s will see %s as pending.", result.student, ", ".join(pending)
                )
            page = feedback.render(request.course, result, [name])
            shutil.rmtree(folder, ignore_errors=True)
            for receipt in _RECEIPTS:
                write_whole(folder / receipt, (source / receipt).read_bytes())
            # fetch_feedback asks for a page by each notebook's name, and students rename them.
            for notebook in source.glob("*.ipynb"):
                write_whole(folder / f"{notebook.stem}.html", page)
    request.log.info("The pages for the exchange are in %s.", request.out / RETURNED)


def _grade(request: Request) -> list[StudentResult]:
    from autograder import batch

    submitted = request.out / "submitted"
    if not any(any(submitted.glob(f"{request.student}/{name}")) for name in request.assignments):
        raise UserError(
            f"{submitted} has nothing of that. Run `nbgrader collect ASSIGNMENT` first, or grade "
            "a download with `autograder grade PATH --out DIR`."
        )
    results = batch.grade(request.course, [submitted], request.out, assignments=request.assignments)
    return [result for result in results if fnmatchcase(result.student, request.student)]
