"""Run the solution as a student's notebook would run, and try tests on it."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pytest

from autograder.authoring.importing import plain
from autograder.authoring.importing.suites import indented
from autograder.core.config import Assignment, Limits
from autograder.core.submission import Cell
from autograder.notebooks.ordered import up_to
from autograder.notebooks.slicing import STARTER, Need, Program, Step
from autograder.notebooks.slicing.statements import Statement
from autograder.testing import function, variable
from autograder.testing.answers import Answers, through
from autograder.testing.failure import AnswerRaised, Failure
from autograder.testing.notebook import judge
from autograder.worker import beside
from autograder.worker.launcher import ForkServer
from autograder.worker.messages import Raised
from autograder.worker.process import Stopped
from autograder.worker.session import Loading, WorkerSession

SECONDS = 120  # For one statement or test of the solution.
_WATCH_FILES = """\
def __watch__(opened=__import__("sys").__dict__.setdefault("opened", []), os=__import__("os")):
    home = os.getcwd()
    def note(event, details):
        if event == "open" and isinstance(details[0], (str, os.PathLike)):
            path = os.path.relpath(os.path.abspath(details[0]), home)
            if not path.startswith(".."):
                opened.append((path.replace(os.sep, "/"), bool(details[2] & os.O_TRUNC)))
    __import__("sys").addaudithook(note)
__watch__()"""
_REPORT = """\
    import sys, time
    print(repr((list(dict.fromkeys(sys.opened)), time.process_time())))
    sys.opened.clear()
"""


class Rehearsal(WorkerSession):
    def __init__(
        self, server: ForkServer, spec: Assignment, cells: Sequence[Cell], files: dict[str, bytes]
    ) -> None:
        self._spec, self._cells, self._files = spec, cells, tuple(files.items())
        self._exercise = ""
        self.errors: dict[int, str] = {}  # The first of each cell, by its number in `cells`.
        self.slowest = 0.0  # CPU seconds between two reports.
        self._clock = 0.0
        super().__init__(server.spawn, Loading(self._program("")), Limits(idle_seconds=SECONDS))

    def _program(self, exercise: str) -> Program:
        program = up_to(exercise, self._spec, self._cells)
        watch = Step(STARTER, Statement(_WATCH_FILES, 1), Need.NEEDED)
        return replace(
            program, steps=(watch, *program.steps), files=self._files, cpu_seconds=SECONDS
        )

    def _run(self, step: Step) -> Raised | None:
        try:
            raised = super()._run(step)
        except Stopped as stop:
            self.errors.setdefault(step.cell, str(stop))
            raise
        if raised:
            self.errors.setdefault(step.cell, raised.text.strip().split("\n")[0][:200])
        return raised

    def go_to(self, exercise: str) -> None:
        """To its check cell, or with "" to the end."""
        self._exercise = exercise
        self.switch_to(self._program(exercise))

    def _student(self) -> Answers:
        return Answers(self._exercise, lambda call: self.call(call, SECONDS))

    def opened(self) -> list[tuple[str, bool]]:
        """The files opened since this was last asked, and whether each was written anew."""
        files, clock = ast.literal_eval(self.result(_REPORT, "output", is_indented=True))
        self.slowest, self._clock = max(self.slowest, clock - self._clock), clock
        return files

    def result(self, code: str, wants: str = "", is_indented: bool = False) -> Any:
        """Run a test in the notebook. Raises Failure, whose detail says what happened."""
        source = code if is_indented else indented(code)
        try:
            outcome = through(self._student(), beside.run, source, {}, wants)
        except AnswerRaised as error:
            raise Failure("", detail=error.raised.text) from None
        except Stopped as stop:
            raise Failure("", detail=str(stop)) from None
        judge(outcome, source, None, None)
        return outcome[1]

    def passes_outside(self, code: str) -> bool:
        def strictly(student: Answers, name: str) -> Any:
            def call(*args: Any, **kwargs: Any) -> Any:
                if not plain.arrives_whole((args, kwargs)):
                    raise Failure("An argument would arrive as another type.")
                return function(student, name)(*args, **kwargs)

            return call

        names: dict[str, Any] = {"function": strictly, "variable": variable}
        names["print"] = lambda *_args, **_kwargs: None
        try:
            exec(f"def test(student):\n{indented(code)}", names)
            names["test"](self._student())
        except (Exception, pytest.fail.Exception):
            return False
        return True
