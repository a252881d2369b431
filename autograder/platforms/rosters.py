"""Reading any list of students: a platform's table, or a plain class list."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path

from autograder.core.errors import UserError
from autograder.core.submission import Person, Roster
from autograder.core.tables import Table, read_table
from autograder.intake.tree import printable
from autograder.platforms import github
from autograder.platforms.canvas import gradebook
from autograder.platforms.columns import (
    GROUP_HEADINGS,
    cell,
    column,
    distinct,
    mangled,
    person,
    squash,
)
from autograder.platforms.moodle import worksheet

_TABLES = (gradebook, worksheet)
# Headings, without spaces or punctuation, in order of preference.
_IDS = (
    *("githubusername", "username", "id", "studentid", "userid", "login", "loginid"),
    *("identifier", "rosteridentifier", "rollno", "rollnumber", "idnumber", "sid", "netid"),
    *("studentnumber", "orgdefinedid", "student"),
)
_EMAILS = ("email", "emailaddress", "emailid", "studentemail")
_NAMES = ("name", "fullname", "studentname")
_FIRST, _LAST = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_STAFF = re.compile(
    r"\b(h?ta|(non-?editing ?|editing)?teacher|instructor|professor|assistant|tutor|reader|grader"
    r"|staff|observer|designer|admin|manager|owner)(enrollment)?\b"
)


def read_roster(path: Path, zone: tzinfo, assignments: Sequence[str] = ()) -> Roster:
    """`zone` is that of its times. `assignments` are those that the TA named."""
    if path.suffix.lower() == ".json":
        people = github.teams(path, list(assignments))
    else:
        wanted = 'a column of ids, emails or names, such as "id", "email" or "name"'
        table = read_table(path, _is_header, wanted, on_top=True)
        own = next((module for module in _TABLES if module.is_roster(table.header)), None)
        people = own.people(table, path, zone) if own else _plain_people(table, path)
    if not people:
        raise UserError(f"{path} lists no students.")
    return Roster(printable(path.name), people)


def _is_header(cells: list[str]) -> bool:
    """A row with an email or a number in it is somebody's, though their role be "Student"."""
    if any(module.is_roster(cells) for module in _TABLES):
        return True
    known = not set(map(squash, cells)).isdisjoint([*_IDS, *_EMAILS, *_NAMES, *_LAST])
    return known and not any(re.fullmatch(r"\S+@\S+|\d{3,}", text) for text in cells)


def _plain_number(text: str) -> str:
    """A spreadsheet may show the id 20270011 as 20,270,011."""
    plain = unicodedata.normalize("NFKC", text)
    is_number = re.fullmatch(r"\d+|[1-9]\d{0,2}([., ]\d{3})+", plain)
    return re.sub(r"\D", "", plain) if is_number else text


def _plain_people(table: Table, path: Path) -> list[Person]:
    """The rosters of Gradescope, Brightspace, GitHub Classroom, Classroom 50 and nbgrader too."""
    has_ids = column(table, *_IDS, *_EMAILS) is not None
    on_github = column(table, "githubid", "githubusername") is not None
    marked = "#" if column(table, "endoflineindicator") is not None else ""  # Brightspace's ids.
    people = []
    for line, row in table.rows.items():
        if _STAFF.search(cell(table, row, "role").casefold()) or not squash("".join(row)):
            continue
        if [squash(text) for text in row if re.search(r"[^\W\d]", text)] == ["total"]:
            continue  # A spreadsheet's row of sums.
        if any(row[len(table.header) :]):
            raise UserError(
                f"{path}, line {line}: this row has more cells than the header. "
                "Put a name that has a comma in quotation marks."
            )
        parts = [cell(table, row, *_FIRST), cell(table, row, *_LAST)]
        name = cell(table, row, *_NAMES) or " ".join(parts).strip()
        email = cell(table, row, *_EMAILS)
        ids = [*(cell(table, row, heading).removeprefix(marked) for heading in _IDS), email]
        ids = list(dict.fromkeys([*map(_plain_number, ids), *ids]))
        first = next(filter(None, ids), "")
        if not (first if has_ids else name):
            raise UserError(f"{path}, line {line}: this row has no id. Add one, or delete the row.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", first):
            raise UserError(mangled(path, line, first, "a whole id"))
        platform = {
            "github": cell(table, row, "githubusername", "username") if on_github else "",
            "email": email,
            "sis_id": _plain_number(cell(table, row, "sid")),
            "section": cell(table, row, "section"),
        }
        name = name or cell(table, row, "identifier", "rosteridentifier", "student")
        people.append(person(line, name, ids, platform))
        people[-1].group = cell(table, row, *GROUP_HEADINGS)
    return distinct(people, path)
