"""Reading the people in a Canvas gradebook, a Moodle worksheet or any other roster."""

import html
import re
from contextlib import suppress
from datetime import UTC, tzinfo
from pathlib import Path

from autograder.core.config import Config
from autograder.core.deadlines import read_moment
from autograder.core.errors import UserError
from autograder.core.submission import Person, Roster, When
from autograder.core.tables import Table, read_table
from autograder.intake import times
from autograder.intake.tree import printable

# Headings, without spaces or punctuation, in order of preference.
_IDS = (
    *("githubusername", "username", "id", "studentid", "userid", "login", "loginid"),
    *("identifier", "rosteridentifier", "rollno", "rollnumber", "idnumber", "student"),
)
_NAMES = ("name", "fullname", "studentname")
_GROUPS = ("groupname", "group", "team", "teamname")
_EMAILS = ("email", "emailaddress")


def squash(text: str) -> str:
    """Only its letters and digits, without case."""
    return re.sub(r"[\W_]", "", text.casefold())


def column(table: Table, *headings: str) -> int | None:
    """The position of the first of the headings that the table has."""
    header = [squash(cell) for cell in table.header]
    return next((header.index(heading) for heading in headings if heading in header), None)


def cell(table: Table, row: list[str], *headings: str) -> str:
    index = column(table, *headings)
    text = "" if index is None else printable(" ".join(row[index].split()))
    return re.sub(r"^(\d+)\.0$", r"\1", text)  # pandas writes the id 481 as 481.0.


def is_canvas(header: list[str]) -> bool:
    headings = set(map(squash, header))
    named = "student" in headings or {"lastname", "firstname"} <= headings
    return named and {"id", "section"} <= headings


def moodle_grade_column(header: list[str]) -> int | None:
    """Headings are translated, but "Last modified (grade)" quotes "Grade" in most languages."""
    quoted = {squash(m[1]) for text in header if (m := re.search(r".[(（](.+)[)）]$", text))}
    return next((i for i, text in enumerate(header) if squash(text) in quoted - {""}), None)


def read_roster(path: Path, config: Config) -> Roster:
    table = read_table(path, _is_roster, 'a column of student ids, such as "id" or "username"')
    if is_canvas(table.header) or column(table, "canvasuserid") is not None:
        people = canvas_people(table, path)
    elif moodle_grade_column(table.header) is not None:
        people = moodle_people(table, path, config.timezone)
    else:
        people = _plain_people(table, path)
    if not people:
        raise UserError(f"{path} lists no students.")
    return Roster(printable(path.name), people)


def _is_roster(header: list[str]) -> bool:
    return not set(map(squash, header)).isdisjoint(_IDS) or moodle_grade_column(header) is not None


def canvas_people(table: Table, path: Path) -> list[Person]:
    people = []
    for line, row in table.rows.items():
        name = cell(table, row, "student", "name") or ", ".join(
            filter(None, [cell(table, row, "lastname"), cell(table, row, "firstname")])
        )
        number = cell(table, row, "canvasuserid", "id")
        # Rows without an id are Points Possible and Manual Posting. The other is Student View.
        if not number or name == "Student, Test":
            continue
        if not number.isdecimal():
            raise UserError(_mangled(path, line, number, "a Canvas ID"))
        platform = {
            "canvas_id": number,
            "login": cell(table, row, "sisloginid", "loginid"),
            "sis_id": cell(table, row, "sisuserid", "userid"),
            "section": cell(table, row, "section", "sections"),
        }
        student = re.sub(r"[^\w\x80-\U0010ffff]", "", name).lower() + f"_{number}"
        people.append(_person(line, name, [student], platform, cell(table, row, *_GROUPS)))
    return _distinct(people, path)


def moodle_people(table: Table, path: Path, zone: tzinfo) -> list[Person]:
    people = []
    english = column(table, "identifier") is not None
    for line, row in table.rows.items():
        identifier = cell(table, row, "identifier") if english else row[0]
        number = re.fullmatch(r"\D+(\d+)", identifier)
        if number is None:
            raise UserError(
                _mangled(path, line, identifier, 'an identifier like "Participant 123"')
            )
        name = cell(table, row, "fullname") if english else printable(row[1])
        email = next((text for text in row if re.fullmatch(r"[^@\s]+@[^@\s]+", text)), "")
        ids = [
            name or f"Participant_{number[1]}",
            cell(table, row, "username"),
            cell(table, row, "idnumber"),
        ]
        people.append(_person(line, name, ids, {"email": email}, cell(table, row, *_GROUPS)))
        people[-1].participant = number[1]
        people[-1].group_label = html.escape(people[-1].group, quote=False)
        status, time = cell(table, row, "status"), cell(table, row, "lastmodifiedsubmission")
        people[-1].when = _moodle_time(status, time, zone)
    return _distinct(people, path)


def _moodle_time(status: str, time: str, zone: tzinfo) -> When:
    """From an English worksheet: "Submitted for grading - 3 days 2 hours late - Graded"."""
    draft = status.startswith("Draft")
    if not (draft or status.startswith("Submitted")):
        return When()
    at = None
    with suppress(ValueError):
        at = read_moment(time, zone, midnight=True).astimezone(UTC)
    late = bool(re.search(r"(\d+ [a-z]+ )+late", status))
    return When(times.MOODLE, at, late, draft="It is only a draft in Moodle." * draft)


def _plain_people(table: Table, path: Path) -> list[Person]:
    """GitHub Classroom's and Classroom 50's rosters, nbgrader's, and any with an id and a name."""
    people = []
    for line, row in table.rows.items():
        staff = cell(table, row, "role").casefold() not in ("", "student")
        if staff or not squash("".join(row)):
            continue
        parts = [cell(table, row, "firstname"), cell(table, row, "lastname")]
        name = cell(table, row, *_NAMES) or " ".join(parts).strip()
        ids = [cell(table, row, heading) for heading in _IDS] + [cell(table, row, *_EMAILS)]
        if not any(ids):
            raise UserError(f"{path}, line {line}: this row has no id. Add one, or delete the row.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", next(filter(None, ids))):
            raise UserError(_mangled(path, line, next(filter(None, ids)), "a whole id"))
        on_github = column(table, "githubid", "githubusername") is not None
        platform = {
            "github": cell(table, row, "githubusername", "username") if on_github else "",
            "email": cell(table, row, *_EMAILS),
            "section": cell(table, row, "section"),
        }
        name = name or cell(table, row, "identifier", "rosteridentifier", "student")
        people.append(_person(line, name, ids, platform, cell(table, row, *_GROUPS)))
    return _distinct(people, path)


def _person(line: int, name: str, ids: list[str], platform: dict[str, str], group: str) -> Person:
    known = {key: value for key, value in platform.items() if value}
    student, *others = filter(None, ids)
    return Person(student, name, others, known, group=group, line=line)


def _distinct(people: list[Person], path: Path) -> list[Person]:
    """A student in two sections may be listed twice. Two students may not share an id."""
    seen: dict[str, Person] = {}
    for person in people:
        key = person.platform.get("canvas_id") or person.participant or person.student
        first = seen.setdefault(key, person)
        if squash(first.name) != squash(person.name):
            raise UserError(f"{path}: {first} and {person} have the same id, {key}.")
    return list(seen.values())


def _mangled(path: Path, line: int, value: str, expected: str) -> str:
    return (
        f"{path}, line {line}: {value!r} is not {expected}. "
        "If a spreadsheet changed it, use the file as it was downloaded."
    )
