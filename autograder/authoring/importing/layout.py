"""Group the source's tests into exercises, and lay out the solution notebook around them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import nbformat
from nbformat import NotebookNode

from autograder.authoring.importing import nose
from autograder.authoring.importing.history import History, as_python, parse, reads, setup
from autograder.authoring.importing.source import Part, Source, Test
from autograder.core.errors import UserError
from autograder.notebooks.ordered import ANSWER
from autograder.notebooks.slicing.statements import statements_in

_RESET = re.compile(r"(?m)^%reset\b.*")
_NEW_CELL = {
    "code": nbformat.v4.new_code_cell,
    "markdown": nbformat.v4.new_markdown_cell,
    "raw": nbformat.v4.new_raw_cell,
}


@dataclass
class Question:
    """An exercise: the tests that stand together and are about the same answers."""

    answers: list[str]
    are_definitions: bool
    tests: list[Test] = field(default_factory=list)
    name: str = ""

    @property
    def points(self) -> float:
        return round(sum(test.points for test in self.tests), 6)


def modernise(source: Source) -> None:
    """Translate `nose` and IPython's syntax in tests, and keep `check` through a `%reset`."""
    everything = "\n".join(i.text if isinstance(i, Part) else i.code for i in source.items)
    for item in source.items:
        if isinstance(item, Test):
            before = item.code
            item.code = as_python(item.cell, nose.translated(item.code, everything))
            try:
                item.visible = as_python(item.cell, nose.translated(item.visible, everything))
            except UserError:
                item.visible = ""
                source.notes.append((item.cell, "Its visible part cannot run alone, so is hidden."))
            if "get_ipython()." in item.code and "get_ipython()." not in before:
                source.notes.append(
                    (item.cell, "Its magics and shell lines do nothing in grading.")
                )
            changed = "nose" in before and "unittest" in item.code
        elif item.kind == "code":
            text = nose.translated(item.text, everything)
            changed = text != item.text
            item.text = _RESET.sub(r"\g<0>\nfrom autograder import check", text)
        else:
            continue
        if changed:
            source.notes.append((item.cell, "nose.tools became unittest."))


def questions_of(source: Source) -> list[Question]:
    """Also keeps in the notebook what its later cells need from a visible test."""
    history = History()
    questions: list[Question] = []
    items: list[Part | Test] = []
    since = 0  # The cell of the last test above the latest answer.
    last_test, is_open = 0, False
    for item in source.items:
        if isinstance(item, Test):
            found = history.answers(reads(item.code))
            latest = max((entry.cell for _, entry in found), default=0)
            found = [(n, e) for n, e in found if e.cell > since or e.cell == latest]
            names = [name for name, _ in found]
            are_definitions = all(entry.statement.is_definition for _, entry in found)
            current = questions[-1] if is_open else None
            if not (current and _belongs(item, names, current)):
                questions.append(current := Question([], True))
            current.answers += (name for name in names if name not in current.answers)
            current.are_definitions &= are_definitions
            current.tests.append(item)
            last_test, is_open = item.cell, True
        elif item.kind == "code" and statements_in(item.text):
            if needed := history.from_tests(reads(item.text), with_hidden=False):
                kept = Part(needed[-1].cell, "code", setup(needed))
                source.notes.append(
                    (kept.cell, "What later cells need of it stays in the notebook.")
                )
                items.append(kept)
                history.add(kept)
            since, is_open = (last_test if item.role == "answer" else since), False
        items.append(item)
        history.add(item)
    source.items = items
    return questions


def _belongs(test: Test, answers: list[str], question: Question) -> bool:
    if test.question:
        return test.question == question.tests[0].question
    return set(answers) <= set(question.answers) or not parse(test.code).body


class Names:
    """Names for exercises and written answers, each of which may occur only once in a course."""

    def __init__(self, assignment: str, taken: Collection[str]) -> None:
        self._suffix = assignment.lower().replace("-", "_")
        self._elsewhere = {name.lower() for name in (*taken, "setup", "hand_in")}
        self._own: set[str] = set()

    def new(self, wanted: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9_]+", "_", wanted).strip("_")[:36] or "question"
        stem = f"q{stem}" if stem[0].isdigit() or stem.startswith("check_") else stem
        if stem.lower() in self._elsewhere:
            stem = f"{stem}_{self._suffix}"
        name, number = stem, 1
        while name.lower() in self._own | self._elsewhere:
            number += 1
            name = f"{stem}_{number}"
        self._own.add(name.lower())
        return name


def name_all(source: Source, questions: list[Question], names: Names) -> None:
    for question in questions:
        first = question.tests[0]
        is_one_function = len(question.answers) == 1 and question.are_definitions
        own = first.question or next(iter(question.answers), re.sub(r"^test[_-]", "", first.name))
        question.name = names.new(question.answers[0] if is_one_function else own)
    latest = {}
    for part in source.parts:
        if part.role == "written":
            latest[part.name] = names.new(part.name)
            part.name = latest[part.name]
        elif part.role == "answer":
            part.name = latest.get(part.name, "") if part.points else ""


def cells_of(source: Source, questions: list[Question]) -> list[tuple[int, NotebookNode]]:
    """The solution notebook's cells, each with its number in the source."""
    checks = {id(question.tests[-1]): question.name for question in questions}
    code = (part.text for part in source.parts if part.kind == "code")
    has_own_check = any(
        "check" in s.binds and "autograder" not in s.source for c in code for s in statements_in(c)
    )
    cells: list[tuple[int, NotebookNode]] = []
    for item in source.items:
        number = len(cells) + 1
        if isinstance(item, Part):
            kind, text, attachments = item.kind, item.text, item.attachments
            name = {
                "written": item.name,
                # A further cell of a written answer has that answer's name in its id.
                "answer": f"{ANSWER}{item.name or 'cell'}-{number}",
                "locked": f"locked-{number}" if kind == "code" else "",
            }.get(item.role)
        elif exercise := checks.get(id(item)):
            kind, attachments, name = "code", {}, f"check_{exercise}"
            text = "import autograder\n\nautograder." * has_own_check + f'check("{exercise}")'
        else:
            continue
        cell = _NEW_CELL[kind](text, id=f"cell-{number}")
        if name:
            cell.metadata.nbgrader = {"grade_id": name}
        if isinstance(item, Part) and item.role == "locked" and name:
            flags = {"schema_version": 3, "grade": False, "solution": False, "locked": True}
            cell.metadata.nbgrader |= flags
        if attachments and kind != "code":
            cell.attachments = attachments
        cells.append((item.cell, cell))
    return cells
