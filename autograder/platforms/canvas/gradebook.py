"""The students in a gradebook or a list of groups that Canvas exported."""

import re
from datetime import tzinfo
from pathlib import Path

from autograder.core.errors import UserError
from autograder.core.submission import Person
from autograder.core.tables import Table
from autograder.platforms.columns import GROUP_HEADINGS, cell, distinct, mangled, person, squash


def is_gradebook(header: list[str]) -> bool:
    headings = set(map(squash, header))
    named = "student" in headings or {"lastname", "firstname"} <= headings
    return named and {"id", "section"} <= headings


def is_roster(header: list[str]) -> bool:
    return is_gradebook(header) or "canvasuserid" in map(squash, header)


def people(table: Table, path: Path, zone: tzinfo | None = None) -> list[Person]:
    found = []
    for line, row in table.rows.items():
        name = cell(table, row, "student", "name") or ", ".join(
            filter(None, [cell(table, row, "lastname"), cell(table, row, "firstname")])
        )
        number = cell(table, row, "canvasuserid", "id")
        # Rows without an id are Points Possible and Manual Posting. The other is Student View.
        if not number or name == "Student, Test":
            continue
        if not number.isdecimal():
            raise UserError(mangled(path, line, number, "a Canvas ID"))
        platform = {
            "canvas_id": number,
            "login": cell(table, row, "sisloginid", "loginid"),
            "sis_id": cell(table, row, "sisuserid", "userid"),
            "section": cell(table, row, "section", "sections"),
        }
        on_files = re.sub(r"[^\w\x80-\U0010ffff]", "", name).lower() + f"_{number}"
        found.append(person(line, name, [on_files], platform))
        found[-1].group = cell(table, row, *GROUP_HEADINGS)
    return distinct(found, path)
