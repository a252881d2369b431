"""Another tool's notebook, in terms that are the same for every tool."""

import json
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import nbformat
from nbformat import NotebookNode

from autograder.core.errors import UserError
from autograder.notebooks import markers
from autograder.notebooks.reading import decode, read_cells


@dataclass
class Part:
    """A cell of the solution notebook."""

    cell: int  # Its number in the source, from 1.
    kind: str
    text: str
    role: Literal["given", "locked", "answer", "written"] = "given"
    name: str = ""  # The source's id for it. Further cells of a written answer have the first's.
    points: float = 0
    attachments: dict[str, object] = field(default_factory=dict)


@dataclass
class Test:
    cell: int
    code: str  # All that grading runs.
    visible: str  # The part of it that students were given.
    points: float
    name: str = ""
    question: str = ""  # Otter's name for it.
    hint: str = ""
    may_score: bool = False  # A number at its end is its score.
    is_doctest: bool = False
    output: str = ""  # As saved, for a doctest.
    body: str = ""  # If it only defines a function and calls it, that function's body.


@dataclass
class Source:
    items: list[Part | Test] = field(default_factory=list)
    notes: list[tuple[int, str]] = field(default_factory=list)  # What changed, by cell.
    files: list[str] = field(default_factory=list)  # Those that it says to hand out.
    before_each_cell: str = ""

    @property
    def parts(self) -> list[Part]:
        return [item for item in self.items if isinstance(item, Part)]

    @property
    def tests(self) -> list[Test]:
        return [item for item in self.items if isinstance(item, Test)]


def read(path: Path) -> list[NotebookNode]:
    """Its cells, whatever the version of its format. Raises UserError naming what is wrong."""
    data = path.read_bytes()
    read_cells(data, path.name)
    try:
        with warnings.catch_warnings(action="ignore"):
            content = json.loads(decode(data), strict=False)
            if content.get("nbformat", 4) < 4:
                content = nbformat.convert(nbformat.reader.reads(json.dumps(content)), 4)
            notebook = nbformat.v4.to_notebook_json({"metadata": {}} | content)
        for cell in notebook.cells:
            cell.source = cell.source.replace("\r\n", "\n")
            cell.setdefault("metadata", NotebookNode())
            if cell.cell_type not in ("code", "markdown", "raw"):
                raise ValueError
        language = notebook.metadata.get("kernelspec", {}).get("language", "python")
        language = notebook.metadata.get("language_info", {}).get("name", language)
    except (ValueError, LookupError, TypeError, AttributeError, nbformat.ValidationError):
        raise UserError(f"{path.name} is not a notebook. Open it in Jupyter and save it.") from None
    if "python" not in str(language).lower():
        raise UserError(f"{path.name} is in {language}. Only Python notebooks can be graded.")
    return list(notebook.cells)


def part_of(number: int, cell: NotebookNode) -> Part:
    return Part(number, cell.cell_type, cell.source, attachments=cell.get("attachments", {}))


def region(lines: list[str], prompts: list[str] | None = None, indent: str = "") -> list[str]:
    """The lines as a solution region. Students get the prompts, or else the usual stub."""
    shown = [f"{indent}{markers.PROMPT} {p.removeprefix(indent)}".rstrip() for p in prompts or ()]
    return [indent + markers.BEGIN, *lines, *shown, indent + markers.END]


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def refuse(cell: int, why: str) -> UserError:
    return UserError(f"Cell {cell} {why}")
