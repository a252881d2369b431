"""Moodle's grading worksheet: who takes part, their groups, and when they handed in.

Its headings, statuses and dates are in the language of whoever downloaded it. In a language that
is not listed here the columns are found by their fixed order, and everyone's work is held.
"""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import NamedTuple

from autograder.core.deadlines import read_moment
from autograder.core.errors import UserError
from autograder.core.submission import Person, When
from autograder.core.tables import Table, read_table
from autograder.intake.tree import printable
from autograder.platforms.columns import cell, column, mangled, person, squash, tidy

DRAFT = "Moodle has it as a draft, which was never submitted."
REOPENED = "Moodle has opened a new attempt, which has not been submitted."
_SOURCE = "Moodle's grading worksheet"

# In English, German and Spanish. Headings are without spaces or punctuation.
_STATUS = ("status", "estado", "estatus")
_IDENTIFIER = ("identifier", "id", "identificador")
_NAME = ("fullname", "vollständigername", "nombrecompleto")
_EMAIL = ("emailaddress", "emailadresse", "direccióndecorreo")
_OTHER_IDS = (
    *("username", "anmeldename", "nombredeusuario", "idnumber", "idnummer", "númerodeid"),
)
_GROUP = ("group", "gruppe", "grupo")
_MAXIMUM = ("maximumgrade", "bestwertung", "calificaciónmáxima", "scale", "skala", "escala")
_CHANGEABLE = ("gradecanbechanged", "bewertungkanngeändertwerden", "lacalificaciónpuedesercambiada")
_SUBMITTED_AT = ("lastmodifiedsubmission", "zuletztgeändertabgabe", "últimamodificaciónentrega")
_DUE = ("duedate", "fälligkeitsdatum", "fechadeentrega")
_STATES = {
    "submitted": ("submitted for grading", "zur bewertung abgegeben", "enviado para calificar"),
    "draft": ("draft", "entwurf", "borrador"),
    "reopened": ("reopened", "erneut geöffnet", "reabierto"),
    "none": ("no submission", "keine abgabe", "sin entrega", "sin envío"),
}
_NO = ("no", "nein")
_MONTHS = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTH = {name: number for names in _MONTHS for number, name in enumerate(names.split(), 1)}
_SECONDS = {
    ("year", "jahr", "año"): 365 * 86400,
    ("day", "tag", "día"): 86400,
    ("hour", "stunde", "hora"): 3600,
    ("min",): 60,
    ("sec", "sek", "seg"): 1,
}


class Worksheet(NamedTuple):
    path: Path
    table: Table
    grade: int  # The column.
    people: list[Person]

    def maximum(self, line: int) -> float | None:
        """Moodle writes up to five decimals, and never a separator of thousands."""
        index = column(self.table, *_MAXIMUM)
        if index is None and column(self.table, "identifier") is None:
            index = self.grade + 1  # In any language it is the column after the grade.
        if index is None or index >= len(self.table.header):
            return None
        text = self.table.rows[line][index]
        if not (maximum := points(text)):
            raise UserError(
                f"{self.path}, line {line}: {self.table.header[index]} is {text!r}, not a number "
                "of points. In Moodle, set the assignment's grade type to Point."
            )
        return maximum

    def is_locked(self, line: int) -> bool:
        return cell(self.table, self.table.rows[line], *_CHANGEABLE).casefold() in _NO

    def shows_nothing(self, line: int) -> bool:
        return _state(cell(self.table, self.table.rows[line], *_STATUS)) == "none"


def points(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None


def grade_column(header: list[str], heading: str | None = None) -> int | None:
    """In most languages "Last modified (grade)" quotes the heading "Grade"."""
    quoted = {squash(m[1]) for text in header if (m := re.search(r".[(（](.+)[)）]$", text))}
    wanted = {squash(heading)} if heading else quoted - {""}
    return next((i for i, text in enumerate(header) if squash(text) in wanted), None)


def is_roster(header: list[str]) -> bool:
    return grade_column(header) is not None


def people(table: Table, path: Path, zone: tzinfo) -> list[Person]:
    return _people(table, path, zone, grade_column(table.header) or 0)


def read(path: Path, zone: tzinfo, heading: str | None) -> Worksheet:
    wanted = repr(heading) if heading else '"Grade" and "Last modified (grade)" (or use --column)'
    table = read_table(path, lambda header: grade_column(header, heading) is not None, wanted)
    grade = grade_column(table.header, heading) or 0
    return Worksheet(path, table, grade, _people(table, path, zone, grade))


def file_label(group: str) -> str:
    """A group's name as Moodle writes it on a folder: escaped as HTML, then made safe."""
    escaped = group.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"""[&<>"`|':\\/]""", "", escaped.replace("_", " "))


def _people(table: Table, path: Path, zone: tzinfo, grade: int) -> list[Person]:
    status = column(table, *_STATUS)
    if status is None:  # Whatever the language, each status has a dash after it.
        columns = enumerate(zip(*table.rows.values(), strict=False))
        status = next((i for i, texts in columns if all(" -" in text for text in texts)), None)
    # Between the status and the grade are three dates if anyone has an override, then the group.
    between = grade - status - 1 if status is not None else 0
    group, due, name = (column(table, *headings) for headings in (_GROUP, _DUE, _NAME))
    if column(table, "identifier") is None:
        group = grade - 1 if group is None and between in (1, 4) else group
        due = grade - between + 1 if due is None and between in (3, 4) else due
        name = 1 if name is None and status != 1 else name
    dues = Counter(row[due] for row in table.rows.values()) if due is not None else Counter()
    # The date that most have is the assignment's own, and no override.
    usual = [text for text, count in dues.items() if count * 2 > dues.total()]
    found: dict[str, Person] = {}
    for line, row in table.rows.items():
        identifier = printable(row[column(table, *_IDENTIFIER) or 0])
        if not (number := re.fullmatch(r"\D+(\d+)", identifier)):
            raise UserError(mangled(path, line, identifier, 'an identifier like "Participant 123"'))
        email = next((text for text in row[:grade] if re.fullmatch(r"[^@\s]+@[^@\s]+", text)), "")
        email = cell(table, row, *_EMAIL) or email
        ids = [email, *(cell(table, row, heading) for heading in _OTHER_IDS)]
        full_name = tidy(row[name]) if name is not None else ""
        one = person(line, full_name, ids, {"email": email})
        one.student, one.participant = full_name or f"Participant_{number[1]}", number[1]
        if group is not None:
            one.group = printable(row[group])
            one.group_label = file_label(one.group)
        own_due = row[due] if due is not None and row[due] not in usual else ""
        if status is not None:
            _add_times(one, tidy(row[status]), cell(table, row, *_SUBMITTED_AT), own_due, zone)
        if found.setdefault(number[1], one).name != one.name:
            raise UserError(f"{path}: {found[number[1]]} and {one} have the same identifier.")
    return list(found.values())


def _state(status: str) -> str | None:
    return next(
        (key for key, words in _STATES.items() if status.casefold().startswith(words)), None
    )


def _add_times(one: Person, status: str, time: str, own_due: str, zone: tzinfo) -> None:
    """A status reads "Submitted for grading - 8 hours late - Extension granted until: DATE"."""
    state, parts = _state(status), status.split(" - ")[1:]
    if state is None:
        words = printable(status.partition(" - ")[0])
        one.when = When(
            _SOURCE,
            draft=f"The worksheet's status is {words!r}, which we cannot read, so it may be a "
            "draft or late. Download it in English, German or Spanish, or use `pull`.",
        )
        return
    extended = (part.partition(": ")[2] for part in parts if re.search(r"\d:\d\d", part))
    own_due = next(extended, own_due)
    one.due = _moment(own_due, zone)
    if state == "none":
        return
    if state == "reopened":  # Its time is that of the reopening.
        one.when = When(_SOURCE, draft=REOPENED)
        return
    at = _moment(time, zone)
    late_by = next((_duration(part) for part in parts if part[:1].isdecimal()), timedelta())
    unread = [
        text for text, read in ((time, at), (own_due, one.due)) if text.strip("-") and not read
    ]
    problem = ""
    if unread or not at:
        what = f"the date {unread[0]!r}" if unread else "a time"
        problem = (
            f"We cannot read {what} on line {one.line} of the worksheet. Use it as downloaded."
        )
    draft = DRAFT if state == "draft" else ""
    one.when = When(_SOURCE, at, draft=draft, problem=problem, late_by=late_by, stated=time)


def _duration(text: str) -> timedelta:
    amounts = re.findall(r"(\d{1,4}) (\w+)", text.casefold())
    units = _SECONDS.items()
    return timedelta(
        seconds=sum(
            int(n) * size for n, unit in amounts for key, size in units if unit.startswith(key)
        )
    )


def _moment(text: str, zone: tzinfo) -> datetime | None:
    """ "Sonntag, 20. Dezember 2026, 23:59", or a date as a spreadsheet wrote it again."""
    words = re.findall(r"\w+(?::\d\d)*", text.casefold())
    if months := [_MONTH[word] for word in words if word in _MONTH]:
        rest = [word for word in words if word[0].isdecimal() or word in ("am", "pm")]
        text = " ".join([_MONTHS[0].split()[months[0] - 1], *rest])
    with suppress(ValueError):
        return read_moment(text, zone, midnight=True).astimezone(UTC)
    return None
