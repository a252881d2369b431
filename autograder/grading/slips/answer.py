"""The code that makes up one answer, as one text that remembers where each line came from."""

import ast
import re
import textwrap
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from autograder.notebooks.slicing import STARTER, Program, Step

Place = tuple[int, int]  # A cell, and a line in it.
Change = tuple[int, int, str]  # Text to put between two offsets.
Patch = Mapping[Place, str]  # The text, of any number of lines, that stands in for each line.
_STRING_OR_COMMENT = re.compile(
    r"""('''|\"\"\")(?:\\.|[^\\])*?\1|(['"])(?:\\.|[^\\\n])*?\2|(#[^\n]*)""", re.DOTALL
)
_DOCSTRING = re.compile(r"""(:[ \t]*\n\s*)('''|\"\"\")((?:\\.|[^\\])*?)\2(?=[ \t]*\n)""", re.DOTALL)
_SIGN = re.compile(r"[-+*/@<>]+|\w+(?=\()")
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


class Kind(Enum):
    """What a student is told of a slip. It must hold for every edit of that kind."""

    OPERATOR = "An operator here is not the one that is needed."
    COMPARISON = "A condition here does not pick the cases that it should."
    NAME = "This line uses one value where it needs another."
    UNDEFINED = "A name here is not defined. Check its spelling, its prefix and its import."
    NUMBER = "A number here is not the one that is needed."
    TEXT = "A key, or another text in quotes, is not the one that is needed here."
    FUNCTION = "A function or an attribute here is not the one that is needed."
    ORDER = "The right things are here, but in the wrong order."
    BRACKETS = "The right things are here, but grouped wrongly. What is done first, and to what?"
    INDEX = "This line does not pick the part of a value that it should."
    RANGE = "Something here is off by one. Check where it starts and where it stops."
    SHAPE = "A value here does not have the shape, or the order, that is needed."
    TYPE = "A value here is not of the type that is needed."
    SHARED = "Two names share one object here, so a change to one changes both."
    ARGUMENT = "A call here lacks an argument, or has one that it should not."
    SETTING = "An argument of a call here has the wrong value."
    EXTRA = "This line does something that it should not."
    MISSING = "Something is missing from this line."
    UPDATE = "This line updates its variable in the wrong way. Should it keep the old value?"
    PLACE = "This line runs at the wrong time. Check its indent and its place."
    LINE_MISSING = "A step is missing at or after this line."
    CASE = "Some input reaches this line that it cannot handle. Think of the smallest ones."
    OTHER = "This line does not do what is needed."
    TOGETHER = "These lines, taken together, do not do what is needed."
    FIRST = "Several lines need to change together. Start with this one."
    SYNTAX = "Python cannot read this line. Check its brackets, commas, colon and indent."


class Edit(NamedTuple):
    cost: float  # How unlikely it is to be the one. See `edits.scope`. The lowest is tried first.
    changes: tuple[Change, ...]  # In order, and not overlapping.
    kind: Kind
    rule: str  # Equal for two edits that mend the same misunderstanding.
    at: tuple[int, ...]  # An offset in each line to mark.


class Fix(NamedTuple):
    """One change that a mend makes: a small edit, or statements from a donor."""

    kind: Kind
    rule: str  # TRANSPLANT, or else as for an Edit.
    marked: tuple[Place, ...]
    patch: Patch
    signs: str = ""  # The operators and calls that come and go. Equal for one fault on two lines.


TRANSPLANT = "transplant"
WIDE = (Kind.FIRST, Kind.TOGETHER)  # Transplants of several lines, which may hold several faults.


def spliced(text: str, changes: Sequence[Change]) -> str:
    for start, end, new in reversed(changes):
        text = text[:start] + new + text[end:]
    return text


def without_prose(source: str) -> str:
    """The same lines without comments and docstrings, which are slow to compile again and again."""
    source = _STRING_OR_COMMENT.sub(lambda found: "" if found[3] else found[0], source)
    return _DOCSTRING.sub(lambda found: found[1] + "''" + "\n" * found[3].count("\n"), source)


def children(node: ast.AST) -> list[ast.AST]:
    """The parts of a node that run. An f-string is one piece: Python 3.11 misplaces its parts."""
    found: list[ast.AST] = []
    for field in () if isinstance(node, ast.JoinedStr) else node._fields:
        if field not in ("ctx", "op", "ops", "annotation", "returns"):
            value = getattr(node, field, None)
            if isinstance(value, ast.AST):
                found.append(value)
            elif type(value) is list:
                found += (item for item in value if isinstance(item, ast.AST))
    return found


def names_in(nodes: Iterable[ast.AST], context: type) -> set[str]:
    return {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is context}


def main_part(statement: ast.stmt) -> ast.expr | None:
    parts = (getattr(statement, field, None) for field in ("value", "test", "iter"))
    return next(filter(None, parts), None)


def is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Global() | ast.Nonlocal():
            return True
    return False


@dataclass(frozen=True)
class Answer:
    text: str
    places: tuple[Place, ...]  # One for each line of the text.

    @classmethod
    def joining(cls, pieces: Iterable[tuple[int, int, str]]) -> "Answer":
        """From statements, each with its cell and its first line."""
        rows: list[tuple[Place, str]] = []
        for cell, line, source in pieces:
            text = without_prose(source + "\n")
            in_quotes = "'''" in text or '"""' in text  # There, even a blank line may matter.
            for number, row in enumerate(text.split("\n")[:-1], line):
                if in_quotes or row.strip():
                    rows.append(((cell, number), row if in_quotes else row.rstrip()))
        return cls("".join(f"{row}\n" for _, row in rows), tuple(place for place, _ in rows))

    def edited(self, changes: Sequence[Change]) -> "Answer":
        """New lines take the place of the line that they follow."""
        places = list(self.places)
        for start, end, new in reversed(changes):
            line = min(self.text.count("\n", 0, start), len(places) - 1)
            old, added = self.text.count("\n", start, end), new.count("\n")
            kept = line + min(old, added)
            places[kept + 1 : line + old + 1] = places[kept : kept + 1] * (added - old)
        return Answer(spliced(self.text, changes), tuple(places))

    @cached_property
    def rows(self) -> dict[Place, str]:
        rows: dict[Place, str] = {}
        for place, line in zip(self.places, self.lines, strict=False):
            rows[place] = rows.get(place, "") + line + "\n"
        return rows

    def patch_for(self, changes: Sequence[Change]) -> Patch:
        after = self.edited(changes).rows
        return {at: after.get(at, "") for at, row in self.rows.items() if after.get(at) != row}

    def fix(self, kind: Kind, rule: str, marked: Iterable[Place], changes: Sequence[Change]) -> Fix:
        patch = self.patch_for(changes)
        rows = [self.rows[place] for place in patch], patch.values()
        old, new = (Counter(_SIGN.findall("".join(side).replace("dot(", "@("))) for side in rows)
        signs = repr([sorted(old - new), sorted(new - old)]) if old != new else ""
        return Fix(kind, rule, tuple(sorted(set(marked))), patch, signs)

    def fixed(self, fixes: Iterable[Fix]) -> "Answer":
        """A later fix of a line must hold the earlier ones too."""
        rows = self.rows | {place: row for fix in fixes for place, row in fix.patch.items()}
        places = (place for place, row in rows.items() for _ in range(row.count("\n")))
        return _answer("".join(rows.values()), tuple(places))

    def place(self, offset: int) -> Place:
        return self.places[min(self.text.count("\n", 0, offset), len(self.places) - 1)]

    @cached_property
    def tree(self) -> ast.Module:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        starts = [0]
        for line in self.lines:
            starts.append(starts[-1] + len(line) + 1)
        return starts

    @cached_property
    def span(self) -> Callable[[ast.AST], tuple[int, int]]:
        """Where a node starts and ends in the text."""
        return cache(self._span)

    def _span(self, node: ast.AST) -> tuple[int, int]:
        first, last = node.lineno - 1, node.end_lineno - 1  # type: ignore[attr-defined]
        left, right = node.col_offset, node.end_col_offset  # type: ignore[attr-defined]
        if not self.text.isascii():  # Python counts a line's bytes.
            left = len(self.lines[first].encode()[:left].decode())
            right = len(self.lines[last].encode()[:right].decode())
        return self.line_starts[first] + left, self.line_starts[last] + right

    def source(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        """Each node's parent, in the order of the text."""
        parents: dict[ast.AST, ast.AST] = {}
        pending: list[tuple[ast.AST, ast.AST]] = [(s, self.tree) for s in self.tree.body[::-1]]
        while pending:
            node, parents[node] = pending.pop()
            pending += ((child, node) for child in children(node)[::-1])
        return parents

    def block(self, statement: ast.AST) -> list[ast.stmt]:
        """The statement and those beside it."""
        blocks = (getattr(self.parents[statement], f, []) for f in ("body", "orelse", "finalbody"))
        return next((block for block in blocks if statement in block), [])

    def indent(self, statement: ast.stmt) -> str:
        line = self.lines[statement.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def beside(self, anchor: ast.stmt, text: str, after: bool = True) -> Change:
        """Put a statement after or before another, at its depth."""
        text = textwrap.indent(text, self.indent(anchor)).rstrip()
        at = self.line_starts[anchor.end_lineno or 0 if after else anchor.lineno - 1] - after
        return at, at, f"\n{text}" if after else f"{text}\n"

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    @cached_property
    def statements(self) -> dict[ast.stmt, list[ast.expr]]:
        """Each statement, with the expressions that are its own and not an inner statement's."""
        found: dict[ast.stmt, list[ast.expr]] = {}
        owners: dict[ast.AST, ast.stmt] = {}
        for node, parent in self.parents.items():
            if isinstance(node, ast.stmt):
                owners[node], found[node] = node, []
            else:
                owners[node] = owners[parent]
                if isinstance(node, ast.expr):
                    found[owners[node]].append(node)
        return {statement: own for statement, own in found.items() if not is_idle(statement)}

    @cached_property
    def size(self) -> int:
        """How much was written: its operations, names and constants."""
        return sum(len(own) for own in self.statements.values())


_answer = lru_cache(16)(Answer)  # The same version is asked for often, and is parsed only once.


def answer_steps(program: Program, name: str, given: Collection[str] = ()) -> list[Step]:
    """The student's own statements that an exercise rests on, short of the other exercises.

    `given` holds the statements that were handed out.
    """
    others = set(program.names) - {name}
    chosen: set[int] = set()
    wanted, pending = set(others), {name}
    while pending:
        wanted |= pending
        reached = set()
        for sought in pending:
            setters = [k for k, s in enumerate(program.steps) if sought in s.statement.binds]
            defining = [k for k in setters if program.steps[k].statement.is_definition]
            reached |= set(defining[-1:] or setters)
        chosen |= reached
        pending = {read for k in reached for read in program.steps[k].statement.reads} - wanted
    homes = {program.steps[k].cell for k in chosen if name in program.steps[k].statement.binds}
    return [
        step
        for step in (program.steps[k] for k in sorted(chosen))
        if step.cell != STARTER
        and (step.cell in homes or not step.statement.is_import)
        and (step.statement.source not in given or name in step.statement.binds)
    ]


def answer_in(program: Program, name: str, given: Collection[str] = ()) -> Answer:
    steps = answer_steps(program, name, given)
    return Answer.joining((s.cell, s.statement.line, s.statement.source) for s in steps)
