"""Find pairs of students whose answers share code that is rare in the class. No score changes.

An answer's syntax tree becomes tokens without names, comments or docstrings, and copydetect winnows
the hashes of their runs into fingerprints. Right answers to a short exercise look alike, so a
fingerprint counts for less the more students have it.
"""

import ast
import builtins
import json
import math
import sqlite3
import sys
import warnings
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from autograder.course import Course
from autograder.grading.snapshot import code_digest, digest
from autograder.intake import read_cells
from autograder.results import StudentResult
from autograder.slicing import Need, slice_notebook
from autograder.submission import Cell, Handin

_FILE = "similarity-1.db"  # A change to the tokens or the thresholds needs a new number.
_RUN = 12  # Tokens in a fingerprint. A shorter statement is one fingerprint.
_WINDOW = 3  # Any shared stretch of _RUN + _WINDOW - 1 tokens gives a shared fingerprint.
_SMALL_GROUP = 5  # Code is common once more students than this, and than a fifth, have it.
# A pair shares nearly all of a little rare code, or a good part of a lot. Each rule is a weight,
# in fingerprints that only the two have, and a share.
_RULES = ((8, 0.85), (40, 0.4))
_MOST_LOOKUPS = 400  # In the index, for one student, so that the cost does not grow with the class.
_MOST_CHARACTERS = 50_000  # Of one notebook's answers.
SHOWN = 20  # The pairs of an assignment that come with their code.

_BUILTINS = frozenset(vars(builtins)) - {"_"}
_UNTELLING = {"ctx", "annotation", "returns", "type_comment"}
_SCHEMA = """
CREATE TABLE IF NOT EXISTS answers (
    assignment TEXT, code_digest TEXT, prints BLOB, sources BLOB,
    PRIMARY KEY (assignment, code_digest)
);
CREATE TABLE IF NOT EXISTS pairs (assignment TEXT PRIMARY KEY, key TEXT, json TEXT);
"""

Prepared = dict[tuple[str, str], tuple[bytes, bytes]]  # By assignment and code digest.
Tokens = tuple[str, ...]
Listing = list[tuple[str, bool]]  # Lines of code, each with whether it is part of the match.


class Pair(NamedTuple):
    first: str
    second: str
    share: float  # Of the rare code of whichever has more.
    code: list[tuple[Listing, Listing]] = []  # Matching statements, side by side.


_PAIRS = TypeAdapter(list[Pair])


def prepare(cells: Sequence[Cell], names: Collection[str]) -> tuple[bytes, bytes]:
    """A notebook's fingerprints and answers, as they are stored."""
    sources = answers(cells, names)
    return array("I", fingerprints(sources)).tobytes(), zlib.compress(
        json.dumps(sources).encode(), 1
    )


def find(
    course: Course,
    results: Sequence[StudentResult],
    handins: Sequence[Handin],
    folder: Path,
    prepared: Prepared | None = None,
) -> dict[str, list[Pair]]:
    """By assignment, the closest first. `folder` keeps the answers of earlier runs."""
    try:
        return _find(course, results, handins, folder / _FILE, prepared or {})
    except sqlite3.DatabaseError as error:
        print(
            f"Similarity was skipped: {folder / _FILE} cannot be used ({error}). "
            "Delete it, and grade every download again.",
            file=sys.stderr,
        )
        return {}


def _find(
    course: Course,
    results: Sequence[StudentResult],
    handins: Sequence[Handin],
    path: Path,
    prepared: Prepared,
) -> dict[str, list[Pair]]:
    submissions = {handin.student: handin.submissions for handin in handins}
    found = {}
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)
        for assignment, spec in course.config.assignments.items():
            query = "SELECT code_digest FROM answers WHERE assignment = ?"
            known = {code for (code,) in database.execute(query, [assignment])}
            codes = {}
            for result in results:
                entry = result.assignments.get(assignment)
                if not (entry and (code := entry.code_digest)):
                    continue
                new = submissions.get(result.student, {}).get(assignment)
                # With --assignment, a download may hold a newer notebook than the one graded.
                if code not in known and new and code == code_digest(new.cells):
                    ready = prepared.get((assignment, code)) or prepare(new.cells, spec.exercises)
                    row = assignment, code, *ready
                    database.execute("INSERT INTO answers VALUES (?, ?, ?, ?)", row)
                    known.add(code)
                if code in known:
                    codes[result.student] = code
            if len(codes) > 1:
                found[assignment] = _stored_pairs(database, course, assignment, codes)
    return found


def _stored_pairs(
    database: sqlite3.Connection, course: Course, assignment: str, codes: Mapping[str, str]
) -> list[Pair]:
    starter, solution = (
        read_cells(path.read_bytes(), path.name) if path.is_file() else ()
        for path in (course.starter(assignment), course.solution(assignment))
    )
    key = digest([json.dumps(codes), code_digest(starter), code_digest(solution)])
    query = "SELECT json FROM pairs WHERE assignment = ? AND key = ?"
    if row := database.execute(query, [assignment, key]).fetchone():
        return _PAIRS.validate_python(json.loads(row[0]))

    def stored(column: str, student: str) -> bytes:
        query = f"SELECT {column} FROM answers WHERE assignment = ? AND code_digest = ?"
        return database.execute(query, [assignment, codes[student]]).fetchone()[0]

    names = course.config.assignments[assignment].exercises
    prints = {student: array("I", stored("prints", student)) for student in codes}
    given = _every_run(cell.source for cell in starter if cell.kind == "code")
    weights = _weights(prints.values(), given, obvious=_every_run(answers(solution, names)))
    pairs = _closest(prints, weights)
    for index, pair in enumerate(pairs[:SHOWN]):
        left, right = (json.loads(zlib.decompress(stored("sources", s))) for s in pair[:2])
        shared = weights.keys() & prints[pair.first] & set(prints[pair.second])
        pairs[index] = pair._replace(code=_side_by_side(left, right, shared))
    database.execute("REPLACE INTO pairs VALUES (?, ?, ?)", [assignment, key, json.dumps(pairs)])
    return pairs


def answers(cells: Sequence[Cell], names: Collection[str]) -> list[str]:
    """The statements that grading runs for these exercises, without the imports."""
    room = _MOST_CHARACTERS
    sources = []
    for _, statement, need in slice_notebook(cells, names).steps:
        if need is Need.NEEDED and not statement.is_stub and len(statement.source) <= room:
            room -= len(statement.source)
            sources.append(statement.source)
    return sources


def fingerprints(sources: Iterable[str]) -> set[int]:
    return set().union(*map(_prints_of, sources))


@lru_cache(maxsize=2048)
def _prints_of(source: str) -> frozenset[int]:
    return frozenset().union(*(_winnowed(tokens) for tokens, _ in _statements(source)))


@lru_cache(maxsize=8192)
def _winnowed(tokens: Tokens) -> list[int]:
    hashes = _hashes(tokens)
    if len(hashes) <= _WINDOW:
        return hashes
    return _winnow()(np.array(hashes), _WINDOW, remove_duplicates=False)[0].tolist()


@cache
def _winnow() -> Callable[..., Any]:
    """copydetect's __init__ imports pyplot. Under a second name, utils loads without it."""
    spec = find_spec("copydetect")
    assert spec
    sys.modules["_copydetect"] = module_from_spec(spec)
    return import_module("_copydetect.utils").winnow


def _every_run(sources: Iterable[str]) -> set[int]:
    return {v for source in sources for tokens, _ in _statements(source) for v in _hashes(tokens)}


def _hashes(tokens: Tokens) -> list[int]:
    """copydetect's own hashes differ from one process to the next, so they cannot be stored."""
    starts = range(max(1, len(tokens) - _RUN + 1))
    return [zlib.crc32(" ".join(tokens[i : i + _RUN]).encode()) for i in starts]


def _statements(source: str) -> Iterator[tuple[Tokens, range]]:
    """Each statement's tokens and lines. No run spans two, so their order does not matter."""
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
            yield tokens, range(statement.lineno, max(end, statement.lineno + 1))
            pending += inner


def _tokens(statement: ast.stmt, inner: list[ast.stmt]) -> Tokens:
    """Its syntax tree, without the names that a student chose. Nested statements go to `inner`."""
    tokens = []
    stack: list[Any] = [statement]
    while stack:
        node = stack.pop()
        kind: Any = type(node)
        if kind is ast.Name:
            tokens.append(node.id if node.id in _BUILTINS else "name")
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


def _weights(
    prints: Collection[Iterable[int]], given: set[int], obvious: set[int]
) -> dict[int, float]:
    """1 for what one or two students have, falling to 0 for what is common."""
    holders: Counter[int] = Counter()
    for own in prints:
        holders.update(own)
    # A small class cannot show what is common, but the solution shows one obvious way.
    holders.update(dict.fromkeys(obvious, _SMALL_GROUP))
    common = max(_SMALL_GROUP, len(prints) // 5) + 1
    return {
        value: math.log(common / max(count, 2), common / 2)
        for value, count in holders.items()
        if count < common and value not in given
    }


def _closest(prints: Mapping[str, Iterable[int]], weights: Mapping[int, float]) -> list[Pair]:
    """Each student's best match, if it is close. A group of n copies makes fewer than n pairs."""
    rare = {student: [v for v in own if v in weights] for student, own in sorted(prints.items())}
    totals = {student: math.fsum(map(weights.__getitem__, own)) for student, own in rare.items()}
    rare = {student: own for student, own in rare.items() if totals[student] >= _RULES[0][0]}
    index = defaultdict(list)
    for student, own in rare.items():
        for value in own:
            index[value].append(student)

    found = {}
    for student, own in rare.items():
        mine = set(own)
        matches = []
        for other in _candidates(student, [index[value] for value in sorted(own)]):
            weight = math.fsum(map(weights.__getitem__, mine.intersection(rare[other])))
            share = weight / max(totals[student], totals[other])
            if any(weight >= least and share >= part for least, part in _RULES):
                first, second = sorted([student, other])
                matches.append((-weight, Pair(first, second, round(share, 2))))
        if matches:
            rank, pair = min(matches)
            found[pair[:2]] = (-pair.share, rank, pair)
    return [pair for *_, pair in sorted(found.values())]


def _candidates(student: str, holders: Iterable[list[str]]) -> Iterator[str]:
    """The few others who have the most of this student's rarest fingerprints."""
    seen: list[str] = []
    for students in sorted(holders, key=len):
        if len(students) > 1:
            seen += students[: _MOST_LOOKUPS - len(seen)]
    return (other for other, _ in Counter(seen).most_common(4) if other != student)


def _side_by_side(
    left: Sequence[str], right: Sequence[str], shared: set[int]
) -> list[tuple[Listing, Listing]]:
    rows = []
    theirs = {source: shared.intersection(_prints_of(source)) for source in right}
    for source in dict.fromkeys(left):
        mine = _prints_of(source)
        count, match = max((len(mine & values), other) for other, values in theirs.items())
        if count:
            both = mine & theirs[match]
            rows.append((-count, _listing(source, both), _listing(match, both)))
    return [(first, second) for _, first, second in sorted(rows)]


def _listing(source: str, shared: Set[int]) -> Listing:
    matching = (lines for tokens, lines in _statements(source) if shared & set(_winnowed(tokens)))
    marked = set().union(*matching)
    return [(text, number in marked) for number, text in enumerate(source.split("\n"), 1)]
