"""Searching one student's files for anything that may be an answer."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field

from autograder.core.errors import UserError
from autograder.core.submission import Cell, Pictured, When
from autograder.intake import times
from autograder.intake.bundle import Bundle
from autograder.intake.recognise import Recogniser
from autograder.intake.tree import Node, open_zip, printable, walk
from autograder.notebooks import limits
from autograder.notebooks.reading import check_size, decode, read_notebook, starts_like_notebook

_EXPORTS = {
    ".pdf": "a PDF",
    ".html": "an HTML page",
    ".htm": "an HTML page",
    ".doc": "a Word document",
    ".docx": "a Word document",
    **dict.fromkeys([".rar", ".7z", ".tar", ".gz", ".tgz"], "an archive other than a zip"),
}
_TEXTS = (".txt", ".md", ".qmd", ".rmd")  # Jupytext and Quarto keep notebooks in these.
_REMAINS_BYTES = 20 * limits.MB  # Of a broken file, searched for what it was meant to be.


@dataclass
class Candidate:
    """A notebook, or a file that should have been one."""

    file: str  # Its path, as a TA would find it.
    name: str
    assignments: list[str]  # Empty if nothing tells which it is for.
    cells: tuple[Cell, ...] = ()
    problem: str | None = None  # Why it has no cells.
    notes: list[str] = field(default_factory=list)
    when: When = When()
    in_git: tuple[str, str] | None = None  # The folder that may be a clone, and the file.
    address: dict[str, str] = field(default_factory=dict)  # Its bundle's.
    declared: bool = False
    pictured: Pictured = field(default_factory=dict)
    lesser: Collection[str] = ()  # Those of its assignments of which it holds a smaller share.

    @property
    def main(self) -> list[str]:
        return [key for key in self.assignments if key not in self.lesser]

    @property
    def is_checkpoint(self) -> bool:
        return ".ipynb_checkpoints/" in self.file or self.name.endswith("-checkpoint.ipynb")


@dataclass
class Findings:
    candidates: list[Candidate] = field(default_factory=list)
    exports: list[Candidate] = field(default_factory=list)  # PDFs and the like.
    others: list[str] = field(default_factory=list)  # The first few of the remaining files.


class _Spent(UserError):
    """A limit on the whole submission was reached, so the search ends."""


def _is_page_or_test(script: Node) -> bool:
    return script.name.startswith(("test_", "conftest")) or script.head.lstrip().startswith(b"<")


class Search:
    """Reads one bundle, within the limits. In the methods, `root` is one of the bundle's nodes."""

    def __init__(self, bundle: Bundle, recogniser: Recogniser) -> None:
        self._bundle, self._recogniser = bundle, recogniser
        self._found = Findings()
        self._bytes = self._files = self._source = 0

    def run(self) -> Findings:
        for root in self._bundle.nodes:
            try:
                self._search(root, root, depth=0)
            except UserError as error:
                self._add(root, root, [], problem=str(error))
        return self._found

    def _search(self, root: Node, folder: Node, depth: int) -> None:
        for node in walk(folder):
            self._spend(root, files=1)
            try:
                self._examine(root, node, depth)
            except _Spent:
                raise
            except UserError as error:
                self._add(root, node, self._by_path(root, node), problem=str(error))
            except MemoryError:
                problem = f"{node.label} is too large for the memory here. Clear its outputs."
                self._add(root, node, self._by_path(root, node), problem=problem)

    def _examine(self, root: Node, node: Node, depth: int) -> None:
        expected = node.suffix == ".ipynb"
        # A locked folder or a lone link may hide the work. A link to some data does not.
        if not node.head and (node.refused or node is root or node.is_script):
            node.read(1)  # Raises with the reason.
        if starts_like_notebook(node.head):
            self._read(root, node)
        elif node.is_zip:
            if depth >= limits.MAX_ZIP_DEPTH:
                raise UserError(
                    f"{node.label} nests zips past the limit of {limits.MAX_ZIP_DEPTH}."
                )
            self._spend(root, size=0 if node.disk else node.size)
            with ExitStack() as stack:
                self._search(root, open_zip(node, stack), depth + 1)
        elif expected or (node.is_script and not _is_page_or_test(node)):
            self._read(root, node)
        elif node.suffix in _EXPORTS:
            problem = f"{node.label} is {_EXPORTS[node.suffix]}, not a notebook."
            assignments = self._recogniser.by_name(node.name)
            self._found.exports.append(self._make(root, node, assignments, problem=problem))
        elif node.suffix in _TEXTS and (answered := self._defined_in(root, node)):
            problem = f"{node.label} is text with code in it, not a notebook."
            self._found.exports.append(self._make(root, node, answered, problem=problem))
        else:
            self._note_other(node)

    def _defined_in(self, root: Node, node: Node) -> list[str]:
        data = node.read(limits.MAX_CODE_BYTES) if node.head else b""
        self._spend(root, size=len(data))
        return list(self._recogniser.by_remains(decode(data)))

    def _read(self, root: Node, node: Node) -> None:
        check_size(node.size, node.label)
        self._spend(root, size=node.size)
        data = node.read(node.size)
        script = node.is_script
        try:
            cells, pictured, notes, outputs = read_notebook(data, node.label)
        except UserError as error:
            assignments = list(self._recogniser.by_remains(decode(data[:_REMAINS_BYTES])))
            if assignments or not script:
                self._add(root, node, assignments or self._by_path(root, node), problem=str(error))
            return
        shares = self._recogniser.by_content(cells)
        assignments = list(shares)
        if not assignments and not script:
            assignments = self._recogniser.by_name(node.name)
        if assignments:
            specs = map(self._recogniser.assignments.__getitem__, assignments)
            if any(spec.in_order and spec.written for spec in specs):
                pictured = outputs() | pictured  # A task is answered in cells of the student's own.
            candidate = self._add(root, node, assignments)
            candidate.cells, candidate.pictured, candidate.notes = cells, pictured, notes
            candidate.lesser = [key for key in shares if shares[key] < max(shares.values())]
            self._source += sum(len(cell.source) for cell in cells)
        else:
            self._note_other(node, " (it defines none of the exercises)")

    def _by_path(self, root: Node, node: Node) -> list[str]:
        folders = node.label.removeprefix(root.label).split("/")[:-1]
        return self._recogniser.by_name(node.name, *reversed(folders))

    def _note_other(self, node: Node, remark: str = "") -> None:
        if remark or len(self._found.others) < 10:
            self._found.others.insert(0 if remark else 10, node.label + remark)

    def _add(
        self, root: Node, node: Node, assignments: list[str], problem: str | None = None
    ) -> Candidate:
        self._found.candidates.append(self._make(root, node, assignments, problem))
        return self._found.candidates[-1]

    def _make(
        self, root: Node, node: Node, assignments: list[str], problem: str | None
    ) -> Candidate:
        bundle = self._bundle
        candidate = Candidate(node.label or node.name, node.name, assignments, problem=problem)
        candidate.when = bundle.when
        candidate.address = {key: printable(text) for key, text in bundle.address.items()}
        if bundle.stamped:
            folder = node.label.removeprefix(root.label + "/").partition("/")[0]
            if stamp := root.child(folder, "timestamp.txt"):
                candidate.when = times.from_nbgrader(stamp, self._recogniser.zone)
                candidate.declared = True
        elif root.is_folder and root.disk and node.disk and not (bundle.upload or bundle.when.at):
            candidate.in_git = (root.disk, node.disk)
        return candidate

    def _spend(self, root: Node, size: int = 0, files: int = 0) -> None:
        self._bytes += size
        self._files += files
        if self._bytes > limits.MAX_EXPANDED_BYTES:
            limit = f"{limits.MAX_EXPANDED_BYTES // limits.MB:,} MB, once unzipped"
        elif self._source > limits.MAX_SOURCE_BYTES:
            limit = f"{limits.MAX_SOURCE_BYTES // limits.MB} MB of code and text"
        elif self._files > limits.MAX_FILES:
            limit = f"{limits.MAX_FILES:,} files"
        elif len(self._found.candidates) > limits.MAX_NOTEBOOKS:
            limit = f"{limits.MAX_NOTEBOOKS} notebooks"
        else:
            return
        raise _Spent(f"{root.label or root.name} is too large: it is over the limit of {limit}.")
