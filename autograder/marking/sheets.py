"""A spreadsheet for each written question, for TAs who do not share a server.

Each row's `version` names the answer and says what its work and mark were at the export. A sheet
that has lost that column is still read, but can only fill in marks that nobody has given. Where a
version names no answer, as after a change of groups or an upgrade, the row's student does.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.spreadsheet import csv_bytes
from autograder.core.tables import read_table
from autograder.grading.snapshot import digest
from autograder.marking import order
from autograder.records import marks
from autograder.records.marks import Entered, Marks, Row

_COLUMNS = ("student", "answer", "score", "comment", "out of", "note", "version")
_VERSION = re.compile(r"v([0-9a-f]{12})-([0-9a-f]+-[0-9a-f]+)")
_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")  # What keeps a cell from being a formula.
_REWRITTEN = re.compile(r"^[\d.,E+/-]+$|^\d+-")  # What a spreadsheet makes of a number or a date.


@dataclass
class Reading:
    """What a sheet would change."""

    changes: list[tuple[Row, Entered]] = field(default_factory=list)
    same: int = 0
    blank: int = 0
    refused: list[str] = field(default_factory=list)


def export(course: Course, out: Path, assignments: Sequence[str]) -> Iterator[str]:
    """Write the sheets, and say what was done."""
    for name in _questions(course, assignments):
        path = out / "export" / f"marks-{name}.csv"
        with marks.opened(course, out) as book:
            rows = book.of_question(name)
            students = {row.id: book.students_of(row)[0] for row in rows}
            in_use = bool(rows) and path.is_file() and _holds_marks(course, book, path)
        if in_use:
            spare = (path.parent / "not-imported" / f"{path.stem}-{n}.csv" for n in count(1))
            kept = next(other for other in spare if not other.exists())
            kept.parent.mkdir(exist_ok=True)
            path.rename(kept)
            yield f"{path} had entries that were never imported. It is now {kept}."
        if rows:
            places = order.alike(tuple(sorted({_answer(row) for row in rows} - {""})))
            rows.sort(key=lambda row: 0 if row.member else places.get(_answer(row), -1))
            write_whole(path, csv_bytes([_COLUMNS, *(_cells(r, students[r.id]) for r in rows)]))
            yield f"Wrote {path} ({sum(row.waiting for row in rows)} of {len(rows)} to mark)"


def take_in(course: Course, out: Path, path: Path, marker: str) -> Reading:
    """Every row that is accepted lands in one transaction. The others change nothing."""
    with marks.opened(course, out, write=True) as book:
        reading = _read(course, book, path)
        for row, entered in reading.changes:
            book.write(row, entered, marker)
    return reading


def _questions(course: Course, assignments: Sequence[str] = ()) -> list[str]:
    return [n for a in course.select(assignments) for n in course.config.by_hand(a)]


def _answer(row: Row) -> str:
    return row.work.shown(row.name)


def _key(row: Row) -> str:
    return digest([row.id])[:12]


def _cells(row: Row, student: str) -> list[object]:
    entered, work, notes = row.entered, row.work, []
    if not (work.content or work.answers):
        notes.append("The file could not be read. This is not a blank answer.")
    elif not work.answers.get(row.name):
        notes.append("Nothing under the question." + " Found elsewhere." * bool(work.other_text))
        notes += ["The notebook has reworded text: see the marking page."] * bool(work.reworded)
    notes += ["Has a picture: see the marking page."] * bool(work.pictures_of(row.name))
    notes += [f"Has {entered.extra:g} extra credit too."] if entered.extra else []
    score = "" if entered.score is None else f"{entered.score:.10g}"
    if not entered.confirmed:
        was = f"marked {score}" if score else "commented on"
        notes.append(f"Changed after it was {was}. The grade is held until you enter a score.")
        score = ""
    rest = [f"{row.points:g}", " ".join(notes), f"v{_key(row)}-{row.version}"]
    return [student, _answer(row), score, entered.comment, *rest]


def _holds_marks(course: Course, book: Marks, path: Path) -> bool:
    with suppress(UserError):
        reading = _read(course, book, path, edited_only=True)
        return bool(reading.changes or reading.refused)
    return True


def _read(course: Course, book: Marks, path: Path, edited_only: bool = False) -> Reading:
    table = read_table(path, {"student", "score"}.issubset, "the columns student and score")
    header = [name.casefold() for name in table.header]
    for name in (name for name in _COLUMNS if header.count(name) > 1):
        raise UserError(f"{path} has two columns called {name}. Keep one. Nothing was changed.")
    finder = _Finder(course, book, path)
    reading, wanted = Reading(), defaultdict(list)
    for line, cells in table.rows.items():
        typed = {name: _GUARD.sub("", cell) for name, cell in zip(header, cells, strict=False)}
        where = f"Line {line}, {typed['student'] or 'no student'}"
        try:
            if len(cells) > len(header) and (
                any(cells[len(header) :]) or typed.get("comment", "").isdigit()
            ):
                raise UserError("It has more cells than the header. Put quotes around a comma.")
            if not (typed["score"] or typed.get("comment")):
                reading.blank += 1
                continue
            row, version = finder.find(typed)
            entered = _entered(row, typed)
            if edited_only and version != row.version and book.was_entered(row, entered):
                continue  # It was imported, or the mark has changed since it was exported.
            if version is None:
                _check_without_version(row, entered, typed)
            elif entered != row.entered or not version.startswith(row.work_version):
                row.check(version)
            wanted[row.id].append((where, row, entered))
        except UserError as error:
            given = f" The sheet's score is {typed['score']:.20}." * bool(typed["score"])
            reading.refused.append(f"{where}: {error}{given * isinstance(error, marks.Stale)}")
    for (_, row, entered), *repeats in wanted.values():
        if any(other != entered for _, _, other in repeats):
            reading.refused += (
                f"{w}: Listed twice, with different marks." for w, *_ in wanted[row.id]
            )
        elif entered == row.entered:
            reading.same += 1
        else:
            reading.changes.append((row, entered))
    return reading


def _entered(row: Row, typed: dict[str, str]) -> Entered:
    """A blank score leaves the score as it is, so that no sheet can erase one by omission."""
    entered, score = row.entered, marks.number(typed["score"], row.points)
    comment = typed.get("comment", entered.comment)
    if len(comment) > marks.MAX_COMMENT:
        raise UserError(f"The comment is over the limit of {marks.MAX_COMMENT:,} characters.")
    if comment.split() != entered.comment.split():
        entered = replace(entered, comment=comment)
    return entered if score is None else entered.scored(score)


def _check_without_version(row: Row, entered: Entered, typed: dict[str, str]) -> None:
    if "answer" not in typed:
        raise UserError("The sheet needs its version column, or its answer column.")
    if typed["answer"].split() != _answer(row).split():
        raise marks.Stale("The answer is not the one that is now handed in.")
    old = row.entered
    if old.score not in (None, entered.score) or old.comment not in ("", entered.comment):
        raise marks.Stale(f"{row.described()} Only a row with its version can change that.")


class _Finder:
    """The answer that a row of a sheet is about."""

    def __init__(self, course: Course, book: Marks, path: Path) -> None:
        rows = [row for name in _questions(course) for row in book.of_question(name)]
        self._by_key = {_key(row): row for row in rows}
        self._by_student: dict[str, list[Row]] = defaultdict(list)
        students = book.facts.store.students
        for row in rows:
            own = book.students_of(row)
            earlier = (i for s in own for i in students[s].ids if not students.get(i))
            for student in {*own, *earlier, row.team.label} - {""}:
                self._by_student[student].append(row)
        self._known = {known.student for known in students} | {*self._by_student}
        named = (name for name in _questions(course) if f"marks-{name}" in path.name)
        self._question = max(named, key=len, default="")

    def find(self, typed: dict[str, str]) -> tuple[Row, str | None]:
        student = typed["student"]
        if not typed.get("version"):
            if not self._question:
                raise UserError("It has no version, and the file is not named marks-QUESTION.csv.")
            return self._of(student, ""), None
        if not (version := _VERSION.fullmatch(typed["version"].casefold())):
            raise UserError("Its version is not one that an export wrote.")
        if not (row := self._by_key.get(version[1])):
            return self._of(student, version[2]), version[2]
        rewritten = student not in self._known and _REWRITTEN.search(student)
        if not (rewritten or any(row is own for own in self._rows_of(student))):
            raise UserError(f"Its version is that of {row.student}. Sort whole rows only.")
        return row, version[2]

    def _rows_of(self, student: str) -> list[Row]:
        """A spreadsheet rewrites an id that looks like a number: 007 becomes 7."""
        if student in self._known:
            return self._by_student.get(student, [])
        alike = (
            own for own in self._by_student if own.casefold().lstrip("0") == student.casefold()
        )
        return [row for own in alike for row in self._by_student[own]]

    def _of(self, student: str, version: str) -> Row:
        """The file's name says which question it is. Failing that, the answer's own words do."""
        rows = self._rows_of(student)
        if not rows and student not in self._known and _REWRITTEN.search(student):
            same = [row for row in self._by_key.values() if version.startswith(row.work_version)]
            rows = [row for row in same if _answer(row)]
        if self._question:
            rows = [row for row in rows if row.name == self._question]
        if not rows:
            raise UserError(f"No such student has handed in {self._question or 'an answer'}.")
        if not self._question:
            same = [row for row in rows if version.startswith(row.work_version)]
            # A blank answer could have been to any question with the same points.
            rows = [
                r for r in rows for s in same if r is s or (r.points == s.points and not _answer(s))
            ]
        if len(rows) != 1:
            how = (
                "Check the student's id." if self._question else "Name the file marks-QUESTION.csv."
            )
            raise UserError(f"It is not clear which answer this is. {how}")
        return rows[0]
