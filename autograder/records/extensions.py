"""extensions.csv, beside grading.yml: one student's own due date, or their true hand-in time.

Its lines are taken into the store whenever it changes, so a copy of --out needs no copy of it.
"""

import re
from datetime import UTC, datetime, timedelta

from autograder.core.config import Config
from autograder.core.course import Course
from autograder.core.deadlines import read_moment
from autograder.core.errors import UserError
from autograder.core.tables import read_table
from autograder.grading.snapshot import digest
from autograder.records.identity import normal
from autograder.records.lateness import due_date
from autograder.records.rows import Extension, Setting
from autograder.records.store import Store

FILE = "extensions.csv"
_COLUMNS = ("student", "assignment", "due", "days", "submitted")


def read(course: Course) -> list[Extension] | None:
    """None if there is no such file."""
    path = course.root / FILE
    if not path.exists():
        return None
    table = read_table(
        path,
        lambda cells: {"student", "assignment"} <= set(map(_column, cells)),
        "the columns student, assignment and one of due, days or submitted",
    )
    header = [_column(cell) for cell in table.header]
    for column in _COLUMNS:
        if header.count(column) > 1:
            raise UserError(f"{path} has two columns for {column}. Keep one.")
    found: dict[tuple[str, str], Extension] = {}
    for line, cells in table.rows.items():
        values = dict.fromkeys(_COLUMNS, "") | dict(zip(header, cells, strict=False))
        try:
            if any(cells[len(header) :]):
                raise ValueError("there are more cells than columns. Quote a cell with a comma")
            row = _parse(course.config, line, values)
        except ValueError as error:
            raise UserError(f"{path}, line {line}: {error}.") from None
        first = found.setdefault((normal(row.student), row.assignment), row)
        if (first.due, first.days, first.submitted) != (row.due, row.days, row.submitted):
            raise UserError(
                f"{FILE}: lines {first.line} and {line} disagree about {row.student!r} "
                f"in {row.assignment}. Make them one line."
            )
    return list(found.values())


def take(store: Store, lines: list[Extension] | None, counter: int) -> None:
    """The file's lines replace the stored ones. Its absence changes nothing.

    `counter` is the store's before this run's hand-ins came.
    """
    taken = Setting(name=FILE, value=digest([repr(lines)]))
    if lines is None or store.settings.get(FILE) == taken:
        return
    store.settings.put(taken)
    before = {(normal(r.student), r.assignment): r for r in store.extensions if r.submitted}
    store.extensions.drop(*store.extensions)
    for row in lines:
        old = before.get((normal(row.student), row.assignment))
        if old and old.submitted == row.submitted:
            store.extensions.put(row, number=old.number, typed=old.typed)
        else:
            store.extensions.put(row, number=store.number(), typed=0 if old else counter)


def due_of(config: Config, row: Extension) -> datetime | None:
    usual = due_date(config, row.assignment)
    if usual and row.days:
        return (usual.astimezone(config.timezone) + timedelta(days=row.days)).astimezone(UTC)
    return row.due


def _column(heading: str) -> str:
    """Student ID, due_date and Submitted at all name a column by their first word."""
    return re.split(r"[\W_]", normal(heading))[0]


def _parse(config: Config, line: int, values: dict[str, str]) -> Extension:
    student, named, due_text, days, submitted = (values[column] for column in _COLUMNS)
    assignment = next((name for name in config.assignments if normal(name) == normal(named)), None)
    if not student:
        raise ValueError("the student is missing")
    if assignment is None:
        choices = ", ".join(config.assignments)
        raise ValueError(f"there is no assignment {named!r}. Choose from {choices}")
    if (due_text and days) or not (due_text or days or submitted):
        raise ValueError("give either a date under `due` or a number under `days`")
    usual = due_date(config, assignment)
    due = read_moment(due_text, config.timezone).astimezone(UTC) if due_text else None
    if days and not re.fullmatch(r"\+?\d{1,3}([.,]\d{1,2})?", days):
        raise ValueError(f"days is {days!r}. Write a number such as 3")
    if days and usual is None:
        raise ValueError(f"{assignment} has no due date in grading.yml to add days to")
    if due and usual and due < usual:
        raise ValueError(f"{due_text!r} is before the due date in grading.yml")
    return Extension(
        number=0,
        line=line,
        student=student,
        assignment=assignment,
        due=due,
        days=float(days.replace(",", ".")) if days else None,
        submitted=read_moment(submitted, config.timezone).astimezone(UTC) if submitted else None,
    )
