"""The fork servers, references and graders that one grading process keeps warm."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from autograder.core.course import Course, Visibility
from autograder.core.submission import Cell
from autograder.core.verdict import Verdict
from autograder.grading.assignment import AssignmentGrader
from autograder.grading.reference import LiveReference
from autograder.notebooks.slicing import Program
from autograder.testing.suite import Suites
from autograder.worker.launcher import ForkServer
from autograder.worker.process import Process
from autograder.worker.sandbox import Sandbox
from autograder.worker.session import Loading, Session, WorkerSession

# Importing it takes longer than grading a notebook, so those that name it share a fork server.
_SPECIAL = re.compile(r"scipy\.special|from scipy import special")


class CourseGrader:
    def __init__(
        self, course: Course, suites: Suites, sandbox: Sandbox, secrets: Sequence[Path] = ()
    ) -> None:
        self.course = course
        self._suites = suites
        self._sandbox = sandbox
        self._secrets = [course.root, *secrets]
        self._servers: dict[tuple[tuple[str, ...], bool], ForkServer] = {}
        self._references: dict[str, LiveReference] = {}
        self._graders: dict[tuple[str, Visibility, bool], AssignmentGrader] = {}

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def grade(
        self,
        assignment: str,
        cells: Sequence[Cell],
        only: Sequence[str] = (),
        visibility: Visibility = "hidden",
        mend: bool = True,
    ) -> Verdict:
        return self.for_notebook(assignment, cells, visibility).grade(cells, only, mend)

    def for_notebook(
        self, assignment: str, cells: Sequence[Cell], visibility: Visibility = "hidden"
    ) -> AssignmentGrader:
        special = not self.course.config.assignments[assignment].preload and any(
            cell.kind == "code" and _SPECIAL.search(cell.source) for cell in cells
        )
        spawn = partial(self._spawn, assignment, special)
        if assignment not in self._references:
            opener = partial(self._open, assignment)
            self._references[assignment] = LiveReference(self.course, assignment, opener)
        reference = self._references[assignment]
        if (assignment, visibility, special) not in self._graders:
            grader = AssignmentGrader(
                self.course, assignment, self._suites, reference, spawn, visibility
            )
            self._graders[assignment, visibility, special] = grader
        for other in self._references.values():
            if other is not reference:
                other.rest()
        return self._graders[assignment, visibility, special]

    def _open(self, assignment: str, program: Program) -> Session:
        limits = self.course.config.limits
        return WorkerSession(partial(self._spawn, assignment), Loading(program), limits)

    def _spawn(self, assignment: str, special: bool = False) -> Process:
        config = self.course.config
        preload = config.assignments[assignment].preload
        key = preload, special
        if key in self._servers and not self._servers[key].alive:
            self._servers.pop(key).close()
        if key not in self._servers:
            self._servers[key] = ForkServer(
                self._sandbox,
                config.limits.memory_mb,
                preload,
                probes(self.course),
                self._secrets,
                extras=["scipy.special"] if special else [],
            )
        return self._servers[key].spawn()


def probes(course: Course) -> dict[str, str]:
    """The only course code that enters a student's process, by module name."""
    paths = sorted(course.root.glob("tests/toolkit/*_probe.py"))
    return {f"toolkit.{path.stem}": path.read_text(encoding="utf-8-sig") for path in paths}
