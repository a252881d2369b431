"""extensions.csv, beside grading.yml: one student's own due date, or their true hand-in time."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from difflib import get_close_matches
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil.parser import parse

from autograder.course import Course
from autograder.errors import UserError
from autograder.results import StudentResult
from autograder.tables import read_table
from autograder.term.lateness import Extension, due_date

FILE = "extensions.csv"
_COLUMNS = ("student", "assignment", "due", "days", "submitted")
_PERSONAL_IDS = ("canvas_id", "login", "sis_id", "email", "github")
_FORM = "Write it as 2027-01-20 or 2027-01-20 18:00"


class Row(NamedTuple):
    line: int
    student: str
    assignment: str
    extension: Extension


def read(course: Course) -> list[Row]:
    path = course.root / FILE
    if not path.exists():
        return []
    table = read_table(
        path,
        lambda cells: {"student", "assignment"} <= set(map(_column, cells)),
        "the columns student, assignment and one of due, days or submitted",
    )
    header = [_column(cell) for cell in table.header]
    for column in _COLUMNS:
        if header.count(column) > 1:
            raise UserError(f"{path} has two columns for {column}. Keep one.")
    rows = []
    for line, cells in table.rows.items():
        values = dict.fromkeys(_COLUMNS, "") | dict(zip(header, cells, strict=False))
        try:
            if any(cells[len(header) :]):
                raise ValueError("there are more cells than columns. Quote a cell with a comma")
            rows.append(Row(line, *_parse(course, values)))
        except ValueError as error:
            raise UserError(f"{path}, line {line}: {error}.") from None
    _merge([(_fold(row.student), row) for row in rows])
    return rows


def match(rows: list[Row], results: Sequence[StudentResult]) -> dict[tuple[str, str], Extension]:
    """Extensions by student id and assignment. A row may give the id, or a name only one has."""
    known: dict[str, set[str]] = {}
    for result in results if rows else ():
        ids = (value for key, value in result.platform.items() if key in _PERSONAL_IDS)
        for alias in (result.student, result.name, *ids):
            known.setdefault(_fold(alias), set()).add(result.student)
    matched = []
    for row in rows:
        where = f"{FILE}, line {row.line}"
        students = known.get(_fold(row.student), set())
        if row.student in students:
            students = {row.student}
        if len(students) > 1:
            choices = " or ".join(sorted(students))
            raise UserError(f"{where}: {row.student!r} could be {choices}. Write the one you mean.")
        if not students:
            # Not an error: whoever has an extension may well have handed nothing in yet.
            near = get_close_matches(_fold(row.student), known, 1)
            guess = f" Did you mean {min(known[near[0]])!r}?" if near else ""
            message = "%s: nobody graded so far is %r, so the line was not applied.%s"
            logging.getLogger(__name__).warning(message, where, row.student, guess)
        matched += [(student, row) for student in students]
    return _merge(matched)


def _merge(rows: list[tuple[str, Row]]) -> dict[tuple[str, str], Extension]:
    first: dict[tuple[str, str], Row] = {}
    for student, row in rows:
        earlier = first.setdefault((student, row.assignment), row)
        if earlier.extension != row.extension:
            raise UserError(
                f"{FILE}: lines {earlier.line} and {row.line} disagree about {row.student!r} "
                f"in {row.assignment}. Keep one."
            )
    return {key: row.extension for key, row in first.items()}


def _column(heading: str) -> str:
    """Student ID, due_date and Submitted at all name a column by their first word."""
    return re.split(r"[\W_]", _fold(heading))[0]


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _parse(course: Course, values: dict[str, str]) -> tuple[str, str, Extension]:
    student, named, due_text, days, submitted = (values[column] for column in _COLUMNS)
    config = course.config
    assignment = next((name for name in config.assignments if _fold(name) == _fold(named)), None)
    if not student:
        raise ValueError("the student is missing")
    if assignment is None:
        choices = ", ".join(config.assignments)
        raise ValueError(f"there is no assignment {named!r}. Choose from {choices}")
    if (due_text and days) or not (due_text or days or submitted):
        raise ValueError("give either a date under `due` or a number under `days`")
    usual = due_date(config, assignment)
    due = _moment(due_text, config.timezone) if due_text else None
    if days:
        if not re.fullmatch(r"\+?\d{1,3}([.,]\d{1,2})?", days):
            raise ValueError(f"days is {days!r}. Write a number such as 3")
        if usual is None:
            raise ValueError(f"{assignment} has no due date in grading.yml to add days to")
        extra = timedelta(days=float(days.replace(",", ".")))
        due = (usual.astimezone(config.timezone) + extra).astimezone(UTC)
    if due and usual and due < usual:
        raise ValueError(f"{due_text!r} is before the due date in grading.yml")
    handed_in = _moment(submitted, config.timezone) if submitted else None
    return student, assignment, Extension(due, handed_in)


def _moment(text: str, zone: ZoneInfo) -> datetime:
    """A date alone means the end of that day. Nothing that could be read two ways is accepted."""
    named_zones = []

    def offset(name: str | None, seconds: int | None) -> tzinfo:
        if seconds is not None:
            return timezone(timedelta(seconds=seconds))
        named_zones.append(name)
        return zone

    # dateutil reads UTC+5 as POSIX does: five hours behind.
    cleaned = re.sub(r"(UTC|GMT) ?(?=[+-])", "", text)
    year_first = bool(re.match(r"\d{4}", cleaned))
    try:
        # What the text leaves out comes from `default`, so two defaults show what that was.
        one, other = (
            parse(cleaned, default=default, dayfirst=swap and not year_first, tzinfos=offset)
            for swap, default in ((False, datetime(2000, 1, 1)), (True, datetime(2004, 3, 3, 1)))
        )
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date. {_FORM}") from None
    if one.date() != other.date() or str(one.year) not in text:
        raise ValueError(f"{text!r} could mean more than one day. {_FORM}")
    if set(named_zones) - {None, one.tzname()}:
        raise ValueError(f"{text!r} names an unclear time zone. Give an offset such as +05:30")
    if one.hour != other.hour:
        one = one.replace(hour=23, minute=59, second=59)
    elif one.time() == time():
        # Spreadsheets add 00:00 to a plain date, which would take a day from the student.
        raise ValueError(f"{text!r} could be either end of that day. Write 23:59 or 00:01")
    return one.astimezone(UTC)
