"""A student's code as it is printed: without comments, docstrings or annotations.

Those could hold the answer to a question, or text that was copied from the solution.
"""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from autograder.notebooks.slicing import STARTER, Program

_BRANCHES = re.compile(r"(if|for|while|try|with)\b")


class Line(NamedTuple):
    step: int  # The position, in the program, of the top-level statement that it belongs to.
    text: str


@dataclass(frozen=True)
class Listing:
    """Lines are numbered from 1, as on the page."""

    lines: tuple[Line, ...]

    @classmethod
    def of(
        cls,
        program: Program,
        names: Collection[str],
        others: Collection[str],
        given: Collection[str],
    ) -> Self:
        """The student's statements that `names` rest on, short of `others` and of given code."""
        return cls(
            tuple(
                Line(position, text)
                for position in _needed(program, names, others, given)
                for text in _bare_lines(program.steps[position].statement.source)
            )
        )

    @cached_property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    @cached_property
    def source(self) -> str:
        return "\n".join(self.texts)

    @cached_property
    def tree(self) -> ast.Module:
        return parse(self.source)

    @property
    def has_loop(self) -> bool:
        return any(isinstance(node, ast.For | ast.While) for node in ast.walk(self.tree))

    @property
    def computes(self) -> bool:
        """False for a quiz's letters, and for numbers that were worked out by hand."""
        working = (ast.Call, ast.BinOp, ast.Compare, ast.AugAssign, ast.Subscript, ast.For)
        return any(isinstance(node, working) for node in ast.walk(self.tree))

    def with_line(self, number: int, text: str) -> Self:
        lines = list(self.lines)
        lines[number - 1] = lines[number - 1]._replace(text=text)
        return type(self)(tuple(lines))

    def text_of(self, node: ast.expr | ast.stmt) -> str:
        """Of a node that is on one line. Python counts a line's bytes."""
        return self.texts[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()

    def put_into(self, program: Program, printed: "Listing") -> Program:
        """The program with this version of `printed` in place of the student's statements."""
        steps = list(program.steps)
        for position in {line.step for line in printed.lines}:
            source = "\n".join(line.text for line in self.lines if line.step == position)
            statement = replace(steps[position].statement, source=source or "pass")
            steps[position] = steps[position]._replace(statement=statement)
        return replace(program, steps=tuple(steps))


def parse(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def _needed(
    program: Program, names: Collection[str], others: Collection[str], given: Collection[str]
) -> list[int]:
    """The statements to print. A value that given code helps to make is only an input."""
    steps, end = program.steps, len(program.steps)
    chosen: set[int] = set()
    pending = [(name, end) for name in names]
    while pending:
        name, before = pending.pop()
        setters = _setters(program, name, before)
        own = [
            k
            for k in setters
            if steps[k].cell != STARTER and steps[k].statement.source not in given
        ]
        if not setters or steps[setters[0]].statement.is_import:
            continue
        if name in others and name not in names and steps[setters[0]].statement.is_definition:
            continue
        if own != setters:
            continue
        for position in set(own) - chosen:
            chosen.add(position)
            statement = steps[position].statement
            pending += ((n, end if statement.is_definition else position) for n in statement.reads)
    return sorted(chosen)


def _setters(program: Program, name: str, before: int) -> list[int]:
    """The statements that make a name's value, from the last that gives it a wholly new one."""
    found: list[int] = []
    for position in reversed(range(before)):
        statement = program.steps[position].statement
        # A method, as in model.fit(x, y), may change its object.
        is_setter = name in statement.writes or statement.source.startswith(f"{name}.")
        if statement.source and is_setter:
            found.insert(0, position)
            is_new = name in statement.binds and name not in statement.reads
            if statement.is_definition or (is_new and not _BRANCHES.match(statement.source)):
                break
    return found


def _bare_lines(source: str) -> Iterator[str]:
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]]

    def put(first: int, last: int, text: str) -> None:
        lines[first - 1 : last] = [text] + [""] * (last - first)

    for node in ast.walk(parse(source)):
        if isinstance(node, ast.FunctionDef) and _starts_its_line(node.body[0], lines):
            for argument in ast.walk(node.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
            indent = lines[node.lineno - 1][: node.col_offset]
            header = f"{indent}def {node.name}({ast.unparse(node.args)}):"
            decorators = getattr(node.body[0], "decorator_list", [])
            put(node.lineno, min(n.lineno for n in [node.body[0], *decorators]) - 1, header)
        body = getattr(node, "body", None)
        for statement in body if isinstance(body, list) and len(body) > 1 else ():
            is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if is_text and _starts_its_line(statement, lines):
                put(statement.lineno, statement.end_lineno, "")
    return (line.rstrip() for line in lines if line.strip())


def _starts_its_line(statement: ast.stmt, lines: list[str]) -> bool:
    return not lines[statement.lineno - 1].encode()[: statement.col_offset].strip()
