"""What nbgrader's three converters do in this course, in place of their own work.

Every nbgrader command loads this, so each step imports what only it needs.
"""

import shutil
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from logging import Logger
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError
from traitlets.config import Application

from autograder.authoring import starters
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.results import State, StudentResult
from autograder.records import teams, term
from autograder.records.store import Store
from autograder.records.verdicts import RunOptions
from autograder.worker.sandbox import Sandbox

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
    caller: Any


class _Stop(NbGraderException, ExchangeError):
    """Both kinds of nbgrader command exit on it without a traceback."""


def run(step: Callable[[Request], None], caller: Any) -> None:
    """Run a step for one of nbgrader's converters or commands."""
    folders = getattr(caller, "coursedir", None) or CourseDirectory(parent=caller)
    try:
        course = Course.load(Path(caller.config.Autograder.course))
        pattern = folders.assignment_id.rstrip("/") or "*"
        named = [name for name in course.select() if fnmatchcase(name, pattern)]
        assignments = course.select(named or [pattern])
        out = Path(folders.root)
        step(Request(course, out, assignments, folders.student_id, caller.log, caller))
    except UserError as error:
        if isinstance(caller, Application):
            raise SystemExit(f"Error: {error}") from None
        caller.log.error("%s", error)
        raise _Stop(str(error)) from None


def generate_assignment(request: Request) -> None:
    from autograder.authoring import kit

    course = request.course
    starters.refresh(course, request.assignments)
    for name in request.assignments:
        starter, folder = course.starter(name), request.out / "release" / name
        archive = kit.archive(course, [name])
        shutil.rmtree(folder, ignore_errors=True)
        write_whole(folder / starter.name, starter.read_bytes())
        write_whole(folder / "kit.zip", archive)
        request.log.info("Built %s, which release_assignment hands out.", folder)


def autograde(request: Request) -> None:
    from autograder.reports import batch, terminal

    submitted = request.out / "submitted"
    if not any(any(submitted.glob(f"*/{name}")) for name in request.assignments):
        raise UserError(
            f"{submitted} has nothing of that. Run `nbgrader collect ASSIGNMENT` first, or grade "
            "a download with `autograder grade PATH --out DIR`."
        )
    options = RunOptions(Sandbox.LANDLOCK)
    done = batch.grade(
        request.course, [submitted], request.out, request.assignments, options=options
    )
    terminal.summarise(done, request.out)
    if done.faults:
        raise UserError(f"The grader failed on {done.faults} notebook(s). Run `autograder verify`.")
    request.log.info("Graded %d student(s) in the locked worker.", len(done.students))
    request.log.info("Next: `autograder mark`, then `nbgrader release_feedback ASSIGNMENT`.")


def report_holds(
    request: Request, results: Sequence[StudentResult], name: str
) -> list[StudentResult]:
    """Say who is left out, and return those whose grade is final."""
    for result in results:
        if held := result.holds(name):
            request.log.warning("%s's %s is left out. %s", result.student, name, held[0])
    return [r for r in results if r.standing(name) is State.GRADED and not r.holds(name)]


def generate_feedback(request: Request, is_released: bool = False) -> None:
    """A page may say that marks are pending. Any other hold keeps it back."""
    from autograder.reports import batch

    with term.opened(request.course, request.out) as opened:
        results = batch.publish(opened).results
        if not any(result.handed_in(name) for result in results for name in request.assignments):
            raise UserError("Nothing of that is graded yet. Run `nbgrader autograde ASSIGNMENT`.")
        results = [result for result in results if fnmatchcase(result.student, request.student)]
        for name in request.assignments:
            written = [r for r in results if _write_page(request, opened.store, r, name)]
            if is_released:
                graded = [r for r in written if r.standing(name) is State.GRADED]
                opened.note_sent(graded, name, "nbgrader's exchange", {})
    request.log.info("The pages for the exchange are in %s.", request.out / RETURNED)


def _write_page(request: Request, store: Store, result: StudentResult, name: str) -> bool:
    from autograder.intake import times, tree
    from autograder.reports import feedback

    student, warn = result.student, request.log.warning
    source = request.out / "submitted" / student / name
    folder = request.out / RETURNED / student / name
    shutil.rmtree(folder, ignore_errors=True)
    if not result.handed_in(name):
        return False
    if result.standing(name) is State.GRADED and (held := result.holds(name, autograded_only=True)):
        warn("%s's %s is left out. %s", student, name, held[0])
        return False
    # fetch_feedback asks for a page by each notebook's name, and students rename them.
    notebooks = list(source.glob("*.ipynb"))
    if not (notebooks and all((source / receipt).is_file() for receipt in _RECEIPTS)):
        warn("%s cannot fetch %s's feedback. Send them feedback/%s.html.", student, name, student)
        return False
    stamp = tree.open_path(source / "timestamp.txt")
    collected = times.from_nbgrader(stamp, request.course.config.zone_of_downloads).at
    graded = [h.when.at for h in teams.hand_ins_of(store, student, name) if h.when.at]
    if collected and graded and collected > max(graded):
        warn("%s is left out: their latest %s is collected but not graded.", student, name)
        return False
    if pending := result.pending(name):
        warn("%s will see %s as pending.", student, ", ".join(pending))
    for receipt in _RECEIPTS:
        write_whole(folder / receipt, (source / receipt).read_bytes())
    page = feedback.render(request.course, result, [name])
    for notebook in notebooks:
        write_whole(folder / f"{notebook.stem}.html", page)
    return True
