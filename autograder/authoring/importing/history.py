"""Where each name that a test reads was set: in given code, in an answer, or in an earlier test."""

import ast
import re
import warnings
from collections.abc import Iterable
from typing import Literal, NamedTuple

from autograder.authoring.importing.source import Part, Test, refuse
from autograder.notebooks import markers
from autograder.notebooks.ordered import plain_python
from autograder.notebooks.slicing.statements import Statement, statements_in

AUTOTEST = re.compile(r"(?m)^([ \t]*)#+ *(?:HASHED )?AUTOTEST\b(.*)$")
_METHOD_CALL = re.compile(r"(\w+)[\w.\[\]]*\.\w+\(")


class Entry(NamedTuple):
    cell: int
    origin: Literal["given", "answer", "visible", "hidden"]
    statement: Statement

    @property
    def is_test(self) -> bool:
        return self.origin in ("visible", "hidden")


def parse(code: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)


def as_python(cell: int, code: str) -> str:
    """A test's code without IPython's own syntax."""
    try:
        parse(code)
    except SyntaxError:
        for statement in statements_in(code):
            if statement.syntax_error:
                raise refuse(cell, f"is not Python 3: {statement.syntax_error}.") from None
            if statement.magic and not plain_python(statement):
                why = f"is a test in %%{statement.magic.name}, which cannot run here."
                raise refuse(cell, why) from None
        return "\n".join(map(plain_python, statements_in(code)))
    return code


def _statements(code: str) -> tuple[Statement, ...]:
    """What AUTOTEST is given is read too."""
    return statements_in(AUTOTEST.sub(lambda found: found[1] + (found[2].strip() or "pass"), code))


def free_names(statements: Iterable[Statement]) -> list[str]:
    """The names that are read before these statements set them."""
    known: set[str] = set()
    found: list[str] = []
    for s in statements:
        is_block = re.match(r"(for|with|try|def|class|if)\b", s.source)
        found += sorted(s.reads - known - (s.binds if is_block else set()))
        found += sorted(s.binds - known) if re.match(r"\w+ *[-+*/|&]=", s.source) else ()
        known |= s.binds
    return list(dict.fromkeys(found))


def reads(code: str) -> list[str]:
    return free_names(_statements(code))


class History:
    """The statements of the source notebook so far."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []

    def add(self, item: Part | Test) -> None:
        if isinstance(item, Test):
            visible = {s.source for s in statements_in(item.visible)}
            self.entries += (
                Entry(item.cell, "visible" if s.source in visible else "hidden", s)
                for s in statements_in(item.code)
            )
        elif item.kind == "code":
            is_answer = re.search(r"(?m)^\s*[^#\s]", "\n".join(markers.regions(item.text)))
            origin: Literal["given", "answer"] = "answer" if is_answer else "given"
            self.entries += (Entry(item.cell, origin, s) for s in statements_in(item.text))

    def setter(self, name: str) -> Entry | None:
        """The notebook's own last statement that binds the name."""
        own = (e for e in reversed(self.entries) if not e.is_test)
        return next((entry for entry in own if name in entry.statement.binds), None)

    def _writers(self, name: str, before: int, with_hidden: bool) -> list[int]:
        """The last statement that binds the name, and those that may have changed it since."""
        found = []
        for index in reversed(range(before)):
            _, origin, s = self.entries[index]
            if origin == "hidden" and not with_hidden:
                continue
            called = _METHOD_CALL.match(s.source)
            if name in s.writes | s.calls_mutator_on or (called and called[1] == name):
                found.append(index)
            if name in s.binds:
                return found[-1:] if s.is_import else found
        return found

    def from_tests(self, names: Iterable[str], with_hidden: bool) -> list[Entry]:
        """The statements of earlier tests that set up these names."""
        end = len(self.entries)
        pending = [(name, end) for name in (*names, "*")]
        chosen: set[int] = set()
        seen = set(pending)
        for name, before in pending:  # It grows.
            writers = self._writers(name, before, with_hidden)
            # What a test did to one of the notebook's objects is not done to it again.
            for index in writers if writers and self.entries[writers[-1]].is_test else ():
                if self.entries[index].is_test:
                    chosen.add(index)
                    s = self.entries[index].statement
                    further = {(n, end if s.is_definition else index) for n in free_names([s])}
                    pending += sorted(further - seen)
                    seen |= further
        return [self.entries[index] for index in sorted(chosen)]

    def all_tests(self, with_hidden: bool) -> list[Entry]:
        """Every statement of the tests since the notebook's last own one, and what they need."""
        last = max((i for i, e in enumerate(self.entries) if not e.is_test), default=-1)
        return [e for e in self.entries[last + 1 :] if with_hidden or e.origin == "visible"]

    def answers(self, names: Iterable[str]) -> list[tuple[str, Entry]]:
        """Those of the names, or of what given code makes them from, that an answer sets."""
        pending = [(name, len(self.entries)) for name in names]
        seen = set(pending)
        found: dict[str, Entry] = {}
        for name, before in pending:  # It grows.
            writers = self._writers(name, before, True)
            entries = [self.entries[index] for index in writers]
            if any(entry.statement.is_import for entry in entries):
                continue
            if answer := next((e for e in entries if e.origin == "answer"), None):
                found.setdefault(name, answer)
                continue
            for index, entry in zip(writers, entries, strict=True):
                at = len(self.entries) if entry.statement.is_definition else index
                further = {(read, at) for read in entry.statement.reads}
                pending += sorted(further - seen)
                seen |= further
        return list(found.items())


class _WithoutAssertions(ast.NodeTransformer):
    def visit_Assert(self, _node: ast.Assert) -> ast.stmt:
        return ast.Pass()

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        is_check = re.match(r"[\w.]*\b(assert|print\b)", ast.unparse(node))
        return ast.Pass() if is_check or isinstance(node.value, ast.Constant) else node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        return node


def setup(entries: Iterable[Entry]) -> str:
    """Their code without its assertions, which have had their points already."""
    lines = []
    for _, _, statement in entries:
        tree = parse(statement.source)
        before = ast.unparse(tree)
        after = ast.unparse(_WithoutAssertions().visit(tree))
        if after != "pass":
            lines.append(statement.source if after == before else after)
    return "\n".join(lines)
