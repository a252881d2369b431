"""`check` and `check_hand_in` in a kernel. What goes wrong is said without a traceback."""

from difflib import get_close_matches
from typing import Any

from autograder.core.errors import UserError
from autograder.selfcheck.editor import scroll_to_this_cell
from autograder.selfcheck.libraries import to_install
from autograder.selfcheck.start import Pause


def show_version(name: str, namespace: dict[str, Any]) -> None:
    _require_libraries()
    from autograder.selfcheck.versions import show

    try:
        show(name, namespace)
    except UserError as error:
        raise Pause(str(error)) from None


def _require_libraries() -> None:
    if missing := to_install():
        raise Pause(f"Run this in a new cell, then restart the kernel: %pip install {missing}")


def check_hand_in(assignment: str, namespace: dict[str, Any]) -> None:
    _require_libraries()
    from autograder.selfcheck.open_notebook import check_open_notebook

    try:
        check_open_notebook(assignment, namespace)
    except UserError as error:
        raise Pause(str(error)) from None
    except KeyboardInterrupt:
        raise Pause("Interrupted. The hand-in check did not finish.") from None


def check(name: str, namespace: dict[str, Any]) -> None:
    _require_libraries()
    from autograder.worker.process import GraderFault

    try:
        _check(name, namespace)
    except UserError as error:
        scroll_to_this_cell()
        raise Pause(str(error)) from None
    except GraderFault as fault:
        raise Pause(
            f"The check itself failed, which says nothing about your {name}. "
            f"Please show this to the course staff:\n{fault}"
        ) from None
    except KeyboardInterrupt:
        raise Pause(f"Interrupted. If {name} hung, look for a loop that never ends.") from None


def _check(name: str, namespace: dict[str, Any]) -> None:
    from autograder.core.course import Course
    from autograder.notebooks.ordered import answers_of
    from autograder.selfcheck.display import Report
    from autograder.selfcheck.errors import RUN_ABOVE
    from autograder.selfcheck.kernel import examine, is_stub
    from autograder.selfcheck.versions import require_id

    if not isinstance(name, str):
        raise UserError(f'Put the name in quotes: check("{getattr(name, "__name__", "name")}").')
    course = Course.load()
    homes = {e: a for a, spec in course.config.assignments.items() for e in spec.exercises}
    if name not in homes:
        guesses = [f"Did you mean {guess}?" for guess in get_close_matches(name, homes, 1, 0.85)]
        advice = guesses[0] if guesses else "If it is from a new assignment, get the new kit."
        raise UserError(f"There is no exercise called {name!r} in {course.root}. {advice}")
    for answer in sorted(answers_of(course.config.assignments[homes[name]], name)):
        if answer not in namespace:
            raise UserError(
                f"The cell of {answer} has not run since the kernel started. {RUN_ABOVE}"
            )
        if is_stub(namespace[answer]):
            raise UserError(
                f"Your turn: write {answer} in the cell above, run it, then run this check."
            )
    require_id(course, homes[name], name, namespace)
    Report(name, examine(course, homes[name], name, namespace)).show()
