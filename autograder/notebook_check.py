"""`check("name")`: the public checks, run on the function in the student's own kernel."""

import inspect
import sys
import textwrap
from contextlib import suppress
from typing import Any

from autograder.course import Course
from autograder.errors import UserError
from autograder.grading.explanation import as_text, explain
from autograder.grading.oracle import LiveOracle
from autograder.grading.trial import Trial
from autograder.results import Status
from autograder.slicing.statements import statements_in
from autograder.testing.suite import Suites, with_suites
from autograder.worker.session import LocalSession


class YourTurn(Exception):
    """Stops "Run all" at the first exercise that is still to do, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def _is_stub(function: Any) -> bool:
    with suppress(OSError, TypeError):
        return all(s.is_stub for s in statements_in(textwrap.dedent(inspect.getsource(function))))
    return not callable(function)


def check(name: str, namespace: dict[str, Any]) -> None:
    course = Course.load()
    homes = [a for a, spec in course.config.assignments.items() if name in spec.exercises]
    if not homes:
        raise UserError(f"There is no exercise called {name!r}.")
    if _is_stub(namespace.get(name)):
        raise YourTurn(f"Your turn: write {name} in the cell above, run it, then run this again.")
    oracle = LiveOracle(course, homes[0], LocalSession.of)

    def work(suites: Suites) -> None:
        claims = suites.claims("public", homes[0], name)
        trial = Trial(name, claims, LocalSession(namespace), oracle, 0).run(suites)
        result = explain(trial, homes[0], 1)
        passed = result.status is Status.PASSED
        sys.stdout.write(
            f"{name}: all {len(claims)} checks passed.\n" if passed else as_text(result)
        )

    with_suites(course, [course.suite("public", homes[0])], work)
