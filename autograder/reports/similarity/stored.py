"""Each notebook's fingerprints and each assignment's pairs, cached between runs."""

import json
import sqlite3
import zlib
from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter

from autograder.core.course import Course
from autograder.core.results import StudentResult
from autograder.core.submission import Cell
from autograder.grading.snapshot import digest
from autograder.notebooks.reading import read_cells
from autograder.records import database
from autograder.records.facts import Facts
from autograder.records.verdicts import NotebookKey
from autograder.reports.similarity.earlier import Answers, cells_of
from autograder.reports.similarity.pairs import Comparison, Pair, side_by_side
from autograder.reports.similarity.prints import answers, fingerprints, grouped

_FILE = "similarity-3.db"  # A change to the tokens or the thresholds needs a new number.
SHOWN = 20  # The pairs of an assignment that come with their code.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS answers (
    assignment TEXT, content TEXT, prints BLOB, sources BLOB, PRIMARY KEY (assignment, content)
);
CREATE TABLE IF NOT EXISTS pairs (assignment TEXT PRIMARY KEY, key TEXT, json TEXT);
BEGIN;
"""
_PAIRS = TypeAdapter(list[Pair])


@contextmanager
def opened(course: Course, folder: Path) -> Iterator["Comparer"]:
    database.drop_if_damaged(folder / _FILE)
    with database.connected(folder / _FILE) as db:
        db.executescript(_SCHEMA)
        yield Comparer(course, db)
        db.commit()


class Comparer:
    def __init__(self, course: Course, db: sqlite3.Connection) -> None:
        self._course, self._db = course, db
        self._known = set(db.execute("SELECT assignment, content FROM answers"))

    def add(self, notebook: NotebookKey, cells: Sequence[Cell]) -> None:
        """Store a notebook's fingerprints, unless they are there."""
        if notebook not in self._known:
            self._keep(notebook, answers(self._course.config.assignments[notebook[0]], cells))

    def add_code(self, notebook: NotebookKey, code: Sequence[str]) -> None:
        """The same, from the statements that grading ran."""
        if notebook not in self._known:
            self._keep(notebook, grouped(code))

    def _keep(self, notebook: NotebookKey, sources: Sequence[str]) -> None:
        prints = array("I", fingerprints(sources)).tobytes()
        row = *notebook, prints, zlib.compress(json.dumps(sources).encode(), 1)
        self._db.execute("INSERT INTO answers VALUES (?, ?, ?, ?)", row)
        self._known.add(notebook)

    def of_class(
        self, facts: Facts, results: Sequence[StudentResult], earlier: Answers
    ) -> dict[str, list[Pair]]:
        """By assignment, the closest first. One member stands for a whole group."""
        found = {}
        for assignment in self._course.config.assignments:
            contents, old = {}, {}
            outcomes = ((r.student, r.assignments[assignment]) for r in results)
            by_row = {o.hand_in: (s, o.code_digest) for s, o in outcomes if o.code_digest}
            for row, (student, content) in by_row.items():
                contents[student] = content
                if (assignment, content) not in self._known:
                    self.add((assignment, content), cells_of(facts, facts.store.hand_ins[row]))
            for student, sources in earlier.get(assignment, {}).items() if contents else ():
                old[student] = digest(sources)
                if (assignment, old[student]) not in self._known:
                    self._keep((assignment, old[student]), sources)
            if len(contents) + len(old) > 1:
                found[assignment] = self.pairs(assignment, contents | old, old)
        return found

    def pairs(
        self, assignment: str, contents: Mapping[str, str], earlier: Collection[str] = ()
    ) -> list[Pair]:
        """`contents` names each student's notebook, which has been added.

        Two of the `earlier` students are never a pair.
        """
        course = self._course
        starter, solution = (
            read_cells(path.read_bytes(), path.name) if path.is_file() else ()
            for path in (course.starter(assignment), course.solution(assignment))
        )
        key = digest([json.dumps(contents), *(cell.source for cell in starter + solution)])
        query = "SELECT json FROM pairs WHERE assignment = ? AND key = ?"
        if row := self._db.execute(query, [assignment, key]).fetchone():
            return _PAIRS.validate_python(json.loads(row[0]))

        def stored(column: str, student: str) -> bytes:
            query = f"SELECT {column} FROM answers WHERE assignment = ? AND content = ?"
            return self._db.execute(query, [assignment, contents[student]]).fetchone()[0]

        spec = course.config.assignments[assignment]
        prints = {student: array("I", stored("prints", student)) for student in contents}
        given = fingerprints(cell.source for cell in starter if cell.kind == "code")
        given |= fingerprints(answers(spec, starter))  # Those in cells with magics too.
        comparison = Comparison(prints, given, obvious=fingerprints(answers(spec, solution)))
        pairs = comparison.pairs(contents.keys() - set(earlier))
        for index, pair in enumerate(pairs[:SHOWN]):
            left, right = (json.loads(zlib.decompress(stored("sources", s))) for s in pair[:2])
            shared = comparison.unusual(pair.first, pair.second)
            pairs[index] = pair._replace(code=side_by_side(left, right, shared))
        self._db.execute(
            "REPLACE INTO pairs VALUES (?, ?, ?)", [assignment, key, json.dumps(pairs)]
        )
        return pairs
