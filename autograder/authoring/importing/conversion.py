"""From a source to an assignment's files, by way of one run of its solution."""

import ast
import re
import sys
from contextlib import closing
from dataclasses import dataclass, field
from importlib.machinery import PathFinder

from nbformat import NotebookNode

from autograder.authoring.importing.claims import claim_for, title_of
from autograder.authoring.importing.files import Folder
from autograder.authoring.importing.history import History, parse
from autograder.authoring.importing.layout import Question
from autograder.authoring.importing.rehearsal import Rehearsal
from autograder.authoring.importing.source import Source, Test
from autograder.authoring.importing.suites import Claim
from autograder.core.config import Assignment, Exercise
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.notebooks import markers
from autograder.notebooks.slicing.statements import statements_in
from autograder.testing.failure import Failure
from autograder.worker.launcher import ForkServer
from autograder.worker.sandbox import Sandbox

# Slow to import, and safe to import before a fork.
_PRELOADED = {"IPython", "datascience", "ipywidgets", "keras", "matplotlib", "networkx", "nltk"}
_PRELOADED |= {"pandas", "pytest", "scipy", "seaborn", "sklearn", "statsmodels", "sympy"}
_PRELOADED |= {"tensorflow", "torch"}


@dataclass
class Conversion:
    source: Source
    questions: list[Question]
    cells: list[tuple[int, NotebookNode]]
    folder: Folder
    hidden: list[Claim] = field(default_factory=list)
    public: list[Claim] = field(default_factory=list)
    shipped: set[str] = field(default_factory=set)  # Files that students get.
    secret: set[str] = field(default_factory=set)  # Files that only hidden tests use.
    slowest: float = 0  # CPU seconds.
    _first_use: dict[str, bool] = field(default_factory=dict)  # Whether it wrote the file anew.
    _used_by: list[tuple[Claim, set[str]]] = field(default_factory=list)

    @property
    def _code(self) -> list[str]:
        parts = (part.text for part in self.source.parts if part.kind == "code")
        return [*parts, *(test.code for test in self.source.tests)]

    @property
    def preload(self) -> list[str]:
        statements = (s for code in self._code for s in statements_in(code))
        modules = {module for s in statements for module in s.imports}
        modules |= (
            {"matplotlib.pyplot"} if "pandas" in modules and ".plot" in str(self._code) else set()
        )
        found = {m for m in modules if m.partition(".")[0] in _PRELOADED and _is_module(m)}
        return sorted(m for m in found if not any(other.startswith(f"{m}.") for other in found))

    def rehearse(self, sandbox: Sandbox, memory_mb: int) -> None:
        """Raises UserError, listing by cell the tests that the solution does not pass."""
        spec = Assignment(
            title="",
            notebook="a.ipynb",
            in_order=True,
            before_each_cell=self.source.before_each_cell,
            exercises={
                q.name: Exercise(points=0, answers=tuple(q.answers)) for q in self.questions
            },
            written={"_": 0},
        )
        cells = [
            Cell(
                "code" if cell.cell_type == "code" else "markdown",
                cell.source,
                cell.metadata.get("nbgrader", {}).get("grade_id"),
            )
            for _, cell in self.cells
        ]
        files = self.folder.read(self.folder.for_rehearsal("\n".join(self._code)))
        with (
            closing(ForkServer(sandbox, memory_mb, self.preload)) as server,
            closing(Rehearsal(server, spec, cells, files)) as rehearsal,
        ):
            problems = self._try_tests(rehearsal)
            rehearsal.go_to("")
            self.shipped |= self._opened(rehearsal)
        errors = [
            (self.cells[number - 1][0], text)
            for number, text in sorted(rehearsal.errors.items())
            if number
        ]
        if problems:
            causes = [f"Cell {cell} fails: {text}" for cell, text in errors[:5]]
            raise UserError("\n".join([*causes, *problems]) + _advice([*causes, *problems]))
        self.source.notes += (
            (cell, f"It fails when it is graded: {text}") for cell, text in errors
        )
        self._choose_files()

    def _opened(self, rehearsal: Rehearsal) -> set[str]:
        opened = rehearsal.opened()
        for name, is_written in opened:
            self._first_use.setdefault(name, is_written)
        return {name for name, _ in opened}

    def _try_tests(self, rehearsal: Rehearsal) -> list[str]:
        history, problems = History(), []
        homes = {id(test): question for question in self.questions for test in question.tests}
        for item in self.source.items:
            if isinstance(item, Test):
                question = homes[id(item)]
                if item is question.tests[0]:
                    rehearsal.go_to(question.name)
                    self.shipped |= self._opened(rehearsal)
                try:
                    self._add_claims(item, question, history, rehearsal)
                except Failure as failure:
                    why = " ".join((failure.detail or failure.message).split("\n"))[:400]
                    if item.points:
                        problems.append(f"The solution fails the test in cell {item.cell}: {why}")
                    else:
                        self._note(
                            item, f"Left out. It has no points, and the solution fails it: {why}"
                        )
                self.slowest = rehearsal.slowest
            history.add(item)
        for question in self.questions:
            self._complete(question)
        return problems

    def _note(self, test: Test, text: str) -> None:
        self.source.notes.append((test.cell, text))

    def _add_claims(
        self, test: Test, question: Question, history: History, rehearsal: Rehearsal
    ) -> None:
        number = next(n for n, own in enumerate(question.tests, 1) if own is test)
        title = title_of(test) or f"Test {number} of {question.name}."
        public = None
        if _does_something(test.visible):
            try:
                public = claim_for(test, question.name, False, history, rehearsal)
                self.shipped |= self._opened(rehearsal) | self.folder.named_in(public.code)
            except Failure:
                rehearsal.opened()
        hidden = claim_for(test, question.name, True, history, rehearsal)
        hidden.title, hidden.weight = title, test.points if question.points else 1
        self._used_by.append((hidden, self._opened(rehearsal) | self.folder.named_in(hidden.code)))
        self.hidden.append(hidden)
        if public:
            public.title = title
            self.public.append(public)
        elif _does_something(test.visible):
            self._note(test, "Its visible part needs hidden code, so all of it is hidden.")
        if test.points and not _does_something(test.code):
            self._note(test, "It tests nothing, so any attempt earns its points.")

    def _complete(self, question: Question) -> None:
        """Each suite needs a claim for each exercise."""
        for claims, title in (
            (self.hidden, "The answer runs."),
            (self.public, "The answer runs. Its tests are hidden."),
        ):
            if not any(claim.exercise == question.name for claim in claims):
                lines = (f"assert {name} is not ..." for name in question.answers)
                claims.append(Claim(question.name, title, "\n".join(lines)))

    def _choose_files(self) -> None:
        folder, source = self.folder, self.source
        written = {name for name, is_written in self._first_use.items() if is_written}
        given, text = set(), ""
        for part in source.parts:
            handed_out = markers.stubbed(part.text)
            text += handed_out
            if part.kind == "code":
                self.shipped |= folder.named_in(part.text)
                given |= folder.named_in(handed_out)
            else:
                given |= folder.linked_in(handed_out)
        pictures = {name for name in given if name not in written or f"{name})" in text}
        self.shipped = (self.shipped & folder.paths.keys()) - written
        self.shipped |= pictures | (folder.matching(source.files) - written)
        for part in source.parts:
            for name in (
                folder.named_in(part.text) & self.shipped - given if part.kind == "code" else ()
            ):
                if name.endswith(".py") and name.split("/")[0].removesuffix(".py") not in text:
                    raise UserError(
                        f"The solution in cell {part.cell} uses {name}, which the handout never "
                        "names, so it may be an answer key. Put its code in that cell, or import "
                        "it in a cell that students get."
                    )
        for _, used in self._used_by:
            self.secret |= (used & folder.paths.keys()) - self.shipped - written
        for claim, used in self._used_by:
            if used & self.secret:
                claim.options["files"] = sorted(self.secret)


def _does_something(code: str) -> bool:
    idle = (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant) for s in parse(code).body)
    return "AUTOTEST" in code or not all(idle)


def _is_module(name: str) -> bool:
    """Without importing it or its package."""
    places: list[str] | None = sys.path
    for part in name.split("."):
        if not places or not (spec := PathFinder.find_spec(part, list(places))):
            return False
        places = spec.submodule_search_locations
    return True


def _advice(problems: list[str]) -> str:
    if missing := sorted(set(re.findall(r"No module named '(\w+)", "\n".join(problems)))):
        return (
            f"\nInstall {', '.join(missing)} where the autograder is installed, or put a module of "
            "your own beside the notebook. Then import again."
        )
    return (
        "\nThe solution ran as a student's will: with this machine's libraries and the files "
        "beside it, and with no network, shell, keyboard or multiprocessing."
    )
