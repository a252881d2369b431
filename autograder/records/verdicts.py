"""A verdict for each notebook: the stored one while nothing it depends on has changed, else new."""

import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from pydantic import BaseModel

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.core.verdict import Status, Verdict
from autograder.grading import snapshot
from autograder.notebooks.reading import read_cells
from autograder.records.store import SOLUTION, Store
from autograder.runners.jobs import Job, LocalRunner, Plan
from autograder.worker.sandbox import Sandbox, why_no_landlock

NotebookKey = tuple[str, str]  # An assignment, and the content of a hand-in for it.
Executor = Callable[[Plan, Iterable[Job]], Generator[tuple[int, Verdict], None, None]]
_SAVE_SECONDS = 1  # An interrupted run grades at most this much again.


@dataclass(frozen=True)
class RunOptions:
    """How to run the notebooks that have no verdict."""

    # Only `grade` names one. Other commands take any stored verdict, and run the rest locked.
    sandbox: Sandbox | None = None
    execute: Executor | None = None  # On a cluster, in place of this machine.
    jobs: int | None = None
    secrets: tuple[str, ...] = ()  # Paths that the sandbox must be shown to hide.
    brief: bool = False  # Keep in memory only what a summary needs, once a student's files are out.
    progress: Callable[[int, int], None] = lambda _done, _total: None

    def check_sandbox(self) -> None:
        """Stop if students' code is to be locked up on this machine, and cannot be."""
        locked_here = self.sandbox in (None, Sandbox.LANDLOCK) and not self.execute
        if locked_here and (reason := why_no_landlock()):
            raise UserError(
                f"Students' code cannot be locked up here: {reason}. On macOS or Windows, use "
                "the container (docs/container.md). Or pass --no-sandbox to `grade`, to run their "
                "code with all of your rights."
            )


class StoredVerdict(BaseModel):
    """With all that it depends on, but for the cells."""

    verdict: Verdict
    course: str  # A digest.
    sandbox: Sandbox | None = None
    imports: list[str] = []
    installed: str = ""  # A digest of those libraries.

    @property
    def is_fault(self) -> bool:
        return any(r.status is Status.GRADER_ERROR for r in self.verdict.exercises.values())


def stored(store: Store, notebook: tuple[str, ...]) -> StoredVerdict | None:
    text = store.read("verdicts", "/".join(notebook))
    return StoredVerdict.model_validate_json(text) if text else None


class Grading:
    """One run's grading, under the course's files as they were when it began. Close it."""

    def __init__(
        self, course: Course, store: Store, assignments: Collection[str], options: RunOptions
    ) -> None:
        self._course, self._store, self._options = course, store, options
        self._assignments = [a for a in course.select() if a in assignments]
        self._files = snapshot.take(course, self._assignments)
        self._digests = {
            a: snapshot.course_digest(course, self._files, a) for a in self._assignments
        }
        self._local = LocalRunner(options.jobs)
        self.ran = self.faults = self.frozen = 0

    def close(self) -> None:
        self._local.close()

    def check_solutions(self, expected: int) -> None:
        """Stop if a solution fails its own suite, since every student's right answer would too.

        Graders for the `expected` notebooks start meanwhile.
        """
        unchecked = [(a, SOLUTION) for a in self._assignments if not self._valid((a, SOLUTION))]
        self._local.expect(expected)
        found = list(self._run(unchecked))
        for (assignment, _), _, checked in found:
            for name, result in checked.verdict.exercises.items():
                if result.status is not Status.PASSED:
                    said = " ".join([result.feedback, *checked.verdict.flags])
                    raise UserError(
                        f"The solution of {assignment} fails its own suite, in {name}. Nothing was "
                        f"changed. Mend it, and check with `autograder verify`.\n{said}"
                    )
        self._save([(notebook, checked) for notebook, _, checked in found])

    def grade(
        self,
        notebooks: Collection[NotebookKey],
        meanwhile: Callable[[NotebookKey, Sequence[str]], None],
    ) -> None:
        """`meanwhile` is given each notebook that has just been graded, and its code."""
        # Slow assignments go first, so that the quick ones fill the gaps at the end.
        ordered = sorted(notebooks, key=lambda n: (-self._assignments.index(n[0]), n[1]))
        runnable = [n for n in ordered if self._store.has("notebooks", n[1])]
        self.frozen = sum(
            self._store.has("verdicts", "/".join(n)) for n in {*ordered} - {*runnable}
        )
        pending = []
        for notebook in runnable:
            if known := self._valid(notebook):
                self.faults += known.is_fault
            else:
                pending.append(notebook)
        if pending:
            self._options.progress(0, len(pending))
        unsaved, saved_at = [], time.monotonic()
        try:
            for notebook, code, found in self._run(pending):
                unsaved.append((notebook, found))
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    self._save(unsaved)
                    unsaved, saved_at = [], time.monotonic()
                self.ran += 1
                self.faults += found.is_fault
                if code:
                    meanwhile(notebook, code)
                self._options.progress(self.ran, len(pending))
        finally:
            self._save(unsaved)

    def _valid(self, notebook: NotebookKey) -> StoredVerdict | None:
        """A verdict from an unlocked worker could have been forged, so a locked run makes its own.
        `grade` also tries again wherever the grader failed.
        """
        found, sandbox = stored(self._store, notebook), self._options.sandbox
        if not found or found.course != self._digests[notebook[0]] or (sandbox and found.is_fault):
            return None
        same = snapshot.imports_digest(found.imports) == found.installed
        return found if same and sandbox in (None, found.sandbox, Sandbox.NONE) else None

    def _cells(self, notebook: NotebookKey) -> Sequence[Cell]:
        if notebook[1] != SOLUTION:
            return self._store.cells(notebook[1])
        name = self._course.solution(notebook[0]).relative_to(self._course.root).as_posix()
        return read_cells(self._files[name], name)

    def _run(
        self, notebooks: Sequence[NotebookKey]
    ) -> Iterator[tuple[NotebookKey, Sequence[str], StoredVerdict]]:
        if not notebooks:
            return
        options = self._options
        options.check_sandbox()
        sandbox = options.sandbox or Sandbox.LANDLOCK
        plan = Plan(self._files, tuple(self._assignments), sandbox, options.secrets)
        imports: dict[int, list[str]] = {}  # Of the jobs that are under way.

        def jobs() -> Iterator[Job]:
            for index, notebook in enumerate(notebooks):
                imports[index] = snapshot.imports(cells := self._cells(notebook))
                yield Job(notebook[0], cells, mend=notebook[1] != SOLUTION)

        with closing((options.execute or self._local.run)(plan, jobs())) as running:
            for index, verdict in running:
                notebook, names = notebooks[index], imports.pop(index)
                found = StoredVerdict(
                    verdict=verdict.model_copy(update={"code": []}),
                    course=self._digests[notebook[0]],
                    sandbox=sandbox,
                    imports=names,
                    installed=snapshot.imports_digest(names),
                )
                yield notebook, verdict.code, found

    def _save(self, found: Sequence[tuple[NotebookKey, StoredVerdict]]) -> None:
        self._store.write_all("verdicts", {"/".join(n): v.model_dump_json() for n, v in found})
