"""From a notebook's answers to a fingerprint for each statement.

Names and texts in quotes are left out. So renaming hides nothing, and lines that repeat one idiom
with other keys count once.
"""

import ast
import builtins
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from autograder.core.config import Assignment
from autograder.core.submission import Cell
from autograder.notebooks.ordered import graded_code

# Fingerprints are stored: a change to them needs a new number in stored.py.
_FEWEST_TOKENS = 4  # `return x` and `n = 0` say nothing of who wrote them.
_MOST_CHARACTERS = 50_000  # Of one notebook's answers.

_BUILTINS = frozenset(vars(builtins)) - {"_"}
_UNTELLING = {"ctx", "annotation", "returns", "type_comment"}

Tokens = tuple[str, ...]


def answers(spec: Assignment, cells: Sequence[Cell]) -> list[str]:
    return grouped(graded_code(spec, cells))


def grouped(code: Iterable[str]) -> list[str]:
    """The code that grading runs: each definition, and each run of other statements."""
    room = _MOST_CHARACTERS
    sources = []
    for source in code:
        if len(source) <= room:
            room -= len(source)
            sources.append(source)
    runs = groupby(sources, lambda source: source.startswith(("def ", "class ", "@")))
    return [text for apart, run in runs for text in (run if apart else ["\n".join(run)])]


def fingerprints(sources: Iterable[str]) -> set[int]:
    return set().union(*map(prints_of, sources))


@lru_cache(maxsize=2048)
def prints_of(source: str) -> frozenset[int]:
    return frozenset(value for value, _ in statements(source))


def statements(source: str) -> Iterator[tuple[int, range]]:
    """Each statement's fingerprint and lines. A loop's or a branch's body is no part of it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            pending = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    while pending:
        statement = pending.pop()
        if not _is_docstring(statement):
            inner: list[ast.stmt] = []
            tokens = _tokens(statement, inner)
            end = inner[0].lineno if inner else (statement.end_lineno or 0) + 1
            if len(tokens) >= _FEWEST_TOKENS:
                lines = range(statement.lineno, max(end, statement.lineno + 1))
                yield zlib.crc32(" ".join(tokens).encode()), lines
            pending += inner


def _tokens(statement: ast.stmt, inner: list[ast.stmt]) -> Tokens:
    """Its syntax tree, without the names that a student chose. Nested statements go to `inner`."""
    tokens = []
    names: dict[str, str] = {}  # Numbered as they come, so `a * a` is not `a * b`.
    stack: list[Any] = [statement]
    while stack:
        node = stack.pop()
        kind: Any = type(node)
        if kind is ast.Name:
            is_own = node.id not in _BUILTINS
            tokens.append(names.setdefault(node.id, f"#{len(names)}") if is_own else node.id)
        elif kind is ast.Constant and type(node.value) is str:
            tokens.append("text")
        elif kind is ast.Constant:
            # repr refuses an integer of thousands of digits.
            tokens.append(hex(node.value) if type(node.value) is int else ascii(node.value))
        elif kind is list:
            stack += node[::-1]
        elif tokens and isinstance(node, ast.stmt):
            inner.append(node)
        elif isinstance(node, ast.AST):
            tokens.append(node.attr if isinstance(node, ast.Attribute) else kind.__name__)
            stack += [getattr(node, field) for field in _fields(kind)]
    return tuple(tokens)


def _is_docstring(node: ast.AST) -> bool:
    return type(node) is ast.Expr and type(node.value) is ast.Constant


@cache
def _fields(kind: type[ast.AST]) -> list[str]:
    fields = () if kind is ast.arguments else kind._fields  # The starter gives the signature.
    return [field for field in reversed(fields) if field not in _UNTELLING]
