"""Finding the columns of a platform's table, and making a Person of a row."""

import re
from pathlib import Path

from autograder.core.errors import UserError
from autograder.core.submission import Person
from autograder.core.tables import Table
from autograder.intake.tree import printable

GROUP_HEADINGS = ("groupname", "group", "team", "teamname")


def squash(text: str) -> str:
    """Only its letters and digits, without case."""
    return re.sub(r"[\W_]", "", text.casefold())


def column(table: Table, *headings: str) -> int | None:
    """The position of the first of the squashed headings that the table has."""
    header = [squash(text) for text in table.header]
    return next((header.index(heading) for heading in headings if heading in header), None)


def tidy(text: str) -> str:
    """On one line, with plain spaces."""
    return printable(" ".join(text.split()))


def cell(table: Table, row: list[str], *headings: str) -> str:
    index = column(table, *headings)
    text = "" if index is None else tidy(row[index])
    return re.sub(r"^(\d+)\.0$", r"\1", text)  # pandas writes the id 481 as 481.0.


def person(line: int, name: str, ids: list[str], platform: dict[str, str]) -> Person:
    """Their first id becomes their id in our files. Failing that, their name does."""
    ids = list(filter(None, ids))
    known = {key: value for key, value in platform.items() if value}
    return Person(next(iter(ids), name), name, ids, known, line=line)


def distinct(people: list[Person], path: Path) -> list[Person]:
    """A student in two sections may be listed twice. Two students may not share an id."""
    seen: dict[str, Person] = {}
    for one in people:
        key = one.platform.get("canvas_id") or one.student
        first = seen.setdefault(key, one)
        if first is not one and not one.ids:
            raise UserError(
                f"{path}: {first} and {one} share a name. Add a column of emails or ids."
            )
        if squash(first.name) != squash(one.name):
            raise UserError(f"{path}: {first} and {one} have the same id, {key}.")
        if first.group and one.group and first.group != one.group:
            raise UserError(
                f"{path}: {first} is in {first.group}, and on line {one.line} in {one.group}."
            )
        first.group = first.group or one.group
    return list(seen.values())


def mangled(path: Path, line: int, value: str, expected: str) -> str:
    return (
        f"{path}, line {line}: {value!r} is not {expected}. "
        "If a spreadsheet changed it, use the file as it was downloaded."
    )
