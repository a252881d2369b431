"""Grades and feedback in the forms that Canvas imports."""

import html
import re
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

import nbformat
import nh3
from nbformat.v4 import new_code_cell, new_notebook, new_output

from autograder.core.config import Assignment
from autograder.core.errors import UserError
from autograder.core.files import zipped
from autograder.core.spreadsheet import csv_bytes
from autograder.core.submission import Person
from autograder.core.tables import read_table
from autograder.intake.recognise import words
from autograder.platforms.canvas import gradebook
from autograder.platforms.columns import squash
from autograder.platforms.export import Export

# In the order that Canvas insists on.
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
_HEADINGS, _POSSIBLE = 0, -1  # In place of a student or a line.
_COLUMN = re.compile(r"(.*?) *\((\d+)\)")
_UPLOAD_GRADES = "in Grades, choose Import. Check the changes that Canvas lists, then save them."


def write(export: Export, keys: list[str], path: Path | None, column: str | None) -> None:
    """`path` is a gradebook that Canvas exported, to fill in."""
    assignments = {key: export.course.config.assignments[key] for key in keys}
    if column and len(assignments) > 1:
        raise UserError("--column names one column. Choose its assignment with --assignment.")
    sheet = _fill(export, assignments, path, column) if path else _generate(export, keys, column)
    tables = sheet.tables()
    if export.course.config.late.charged_by == "platform":
        export.notes["No late penalty is in these marks. Turn on Canvas's late policy."] = None
    elif any(r.assignments[key].late_charge for key in keys for r in export.handed_in(key)):
        export.notes["These marks include late penalties, so leave Canvas's late policy off."] = (
            None
        )
    for name in ("canvas-grades.csv", *(f"canvas-grades-{key}.csv" for key in keys)):
        export.remove(name)
    for name, rows in tables.items():
        export.write(name, csv_bytes(rows), _UPLOAD_GRADES)
    for key in keys:
        files = {}
        # An anonymous download takes feedback, though no row can be found for its grades.
        for result, page in export.shared_pages(key, "canvas_prefix", export.handed_in(key), False):
            address = result.assignments[key].address
            # Canvas attaches feedback to an uploaded file, so a text entry can take none.
            if re.search(r"(\d|anon_\w{5})_\d+_$", address["canvas_prefix"]):
                suffix, data = _as_file(address.get("canvas_file", ".ipynb"), page)
                files[f"{address['canvas_prefix']}feedback{suffix}"] = data
            else:
                export.left_out[f"{key}, no feedback: no file was uploaded"].append(result.student)
        advice = "on the assignment's page, choose Re-Upload Submissions."
        export.write_feedback(f"canvas-feedback-{key}.zip", files, advice)


def _as_file(uploaded: str, page: str) -> tuple[str, bytes]:
    """Canvas gives feedback the name of the student's own file, so it has to be of that kind."""
    suffix = Path(uploaded).suffix.lower()
    if suffix == ".zip":
        return suffix, zipped({"feedback.html": page.encode()})
    if suffix in (".html", ".htm", ""):
        return ".html", page.encode()
    text = re.sub(r"\n\s*\n", "\n\n", html.unescape(nh3.clean(page, tags=set()))).strip()
    if suffix == ".ipynb":
        output = new_output("display_data", {"text/html": page, "text/plain": text})
        cell = new_code_cell("# Your feedback is below. Do not run this cell.", id="feedback")
        cell.outputs.append(output)
        return suffix, nbformat.writes(new_notebook(cells=[cell])).encode()
    return suffix, "".join(f"# {line}\n" for line in text.splitlines()).encode()


class _Sheet(NamedTuple):
    """A gradebook's rows, by any key: the headings first, and then the students."""

    who: dict[Hashable, list[str]]  # The cells that say whose row it is.
    columns: dict[str, dict[Hashable, str]]  # By assignment. Only cells to be sent are here.

    def tables(self) -> dict[str, list[list[str]]]:
        """A blank cell would erase Canvas's mark, and an old one would undo a newer. So a student
        with no mark to send has no row, and assignments that differ in that have a table each.
        """

        def table(*keys: str) -> list[list[str]]:
            cells = [self.columns[key] for key in keys]
            return [[*self.who[row], *(own[row] for own in cells)] for row in cells[0]]

        if len({frozenset(own) for own in self.columns.values()}) == 1:
            return {"canvas-grades.csv": table(*self.columns)}
        return {f"canvas-grades-{key}.csv": table(key) for key in self.columns}


def _generate(export: Export, keys: list[str], column: str | None) -> _Sheet:
    config = export.course.config
    headings = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    sheet = _Sheet({_HEADINGS: headings, _POSSIBLE: ["Points Possible", "", "", "", ""]}, {})
    for key in keys:
        most = sum(exercise.points for exercise in config.assignments[key].exercises.values())
        most += 0 if export.autograded_only else sum(config.by_hand(key).values())
        cells = sheet.columns[key] = {}
        cells[_HEADINGS], cells[_POSSIBLE] = column or config.assignments[key].title, f"{most:g}"
        for result in export.results:
            if result.handed_in(key):
                mark = export.mark(result, key, most)
            else:
                mark = export.missing(Person(result.student), result, key, "")
            if mark:
                cells[result.student] = mark
    for result in export.results:
        ids = [result.platform.get(key, "") for key in ("canvas_id", "sis_id", "login", "section")]
        if not any(ids[:3]) and any(result.student in own for own in sheet.columns.values()):
            ids[2] = result.student
            export.left_out["no Canvas id, so sent with their own as the login"].append(ids[2])
        sheet.who[result.student] = [result.name or result.student, *ids]
    return sheet


def _fill(
    export: Export, assignments: dict[str, Assignment], path: Path, column: str | None
) -> _Sheet:
    """Other assignments' columns are left out, so that an old download cannot undo newer marks."""
    table = read_table(path, gradebook.is_gradebook, "Canvas's Student, ID and Section")
    people = gradebook.people(table, path)
    header = [squash(text) for text in table.header]
    identity = {name: header.index(squash(name)) for name in _IDENTITY if squash(name) in header}
    possible = next(
        (row for row in table.rows.values() if "pointspossible" in map(squash, row)),
        [""] * len(header),
    )
    sheet = _Sheet({p.line: [table.rows[p.line][i] for i in identity.values()] for p in people}, {})
    sheet.who[_HEADINGS] = list(identity)
    sheet.who[_POSSIBLE] = ["Points Possible"] + [""] * (len(identity) - 1)
    for key, assignment in assignments.items():
        index = _find_column(table.header, key, assignment, column, path)
        if any(table.header[index] == own[_HEADINGS] for own in sheet.columns.values()):
            raise UserError(f"Two assignments fit {table.header[index]!r}. Export one at a time.")
        out_of = number(possible[index])
        if possible[index] and out_of is None:
            raise UserError(f"{path}: {possible[index]!r} is not a number of Points Possible.")
        if not out_of:
            export.notes[f"{key}: {path.name} gives no Points Possible, so nothing was scaled."] = (
                None
            )
        cells = sheet.columns[key] = {}
        cells[_HEADINGS] = table.header[index]
        if any(possible):
            cells[_POSSIBLE] = _with_point(possible[index])
        results = export.pair(key, people)
        for person in people:
            there, result, mark = table.rows[person.line][index], results.get(person.line), ""
            if there.upper() == "EX":
                export.skip(key, "excused in Canvas", (result or person).student)
            elif result and result.handed_in(key):
                mark = export.mark(result, key, out_of)
            else:
                mark = export.missing(person, result, key, there)
            if mark:
                cells[person.line] = mark
    return sheet


def _with_point(text: str) -> str:
    """Canvas reads a decimal comma only in a file separated by semicolons."""
    value = number(text)
    return text if value is None else f"{value:g}"


def _find_column(
    header: list[str], key: str, assignment: Assignment, wanted: str | None, path: Path
) -> int:
    columns = {i: match for i, text in enumerate(header) if (match := _COLUMN.fullmatch(text))}
    if wanted:
        found = [i for i, m in columns.items() if squash(wanted) in map(squash, m.group(0, 1, 2))]
    else:
        names = [words(key), words(assignment.title)]
        found = [i for i, m in columns.items() if words(m[1]) in names]
        found = found or [i for i, m in columns.items() if any(n in words(m[1]) for n in names)]
    if len(found) != 1:
        choices = ", ".join(repr(match[0]) for match in columns.values()) or "none"
        raise UserError(
            f"Cannot tell which column of {path} is {key}. Name it with "
            f"--assignment {key} --column NAME. Its assignment columns: {choices}."
        )
    return found[0]


def number(text: str) -> float | None:
    """A platform's points, written with a decimal point or a decimal comma."""
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[., \xa0]\d{3})+(?=[.,]))(?:[.,](\d{1,2}|0{4,}))?", text)
    return float(re.sub(r"\D", "", match[1]) + "." + (match[2] or "0")) if match else None
