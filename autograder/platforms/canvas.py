"""Grades and feedback in the forms that Canvas imports."""

import html
import re
from pathlib import Path

import nbformat
import nh3
from nbformat.v4 import new_code_cell, new_notebook, new_output

from autograder.core.config import Assignment
from autograder.core.errors import UserError
from autograder.core.files import zipped
from autograder.core.spreadsheet import csv_bytes
from autograder.core.tables import read_table
from autograder.intake.recognise import words
from autograder.intake.rosters import canvas_people, is_canvas, squash
from autograder.platforms.export import Export, number

# In the order that Canvas insists on.
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
_COLUMN = re.compile(r"(.*?) *\((\d+)\)")


def export_canvas(
    export: Export, assignments: dict[str, Assignment], gradebook: Path | None, column: str | None
) -> None:
    if column and len(assignments) > 1:
        raise UserError("--column names one column. Choose its assignment with --assignment.")
    if gradebook:
        rows = _fill(export, assignments, gradebook, column)
    else:
        rows = _generate(export, assignments, column)
    if export.course.config.late.charged_by == "platform":
        export.notes["No late penalty is in these marks. Turn on Canvas's late policy."] = None
    elif any(r.assignments[key].late_charge for r in export.results for key in assignments):
        export.notes[
            "These marks include late penalties, so leave Canvas's late policy off. Canvas knows "
            "the true times: to let it apply the penalty, set `late.charged_by: platform`."
        ] = None
    export.write("canvas-grades.csv", csv_bytes(rows), "in Grades, choose Import.")
    for key in assignments:
        files, served = {}, set()
        for result in export.handed_in(key):
            prefix = result.assignments[key].address.get("canvas_prefix", "")
            # Canvas attaches feedback to an uploaded file, so a text entry can take none.
            if export.is_final(result, key) and re.search(r"(\d|anon_\w{5})_\d+_$", prefix):
                graded = (
                    (result.assignments[key].file or "").rpartition(prefix)[2].partition("/")[0]
                )
                name = result.assignments[key].address.get("canvas_file", graded)
                suffix, data = _as_file(name, export.page(result.student, key))
                files[f"{prefix}feedback{suffix}"] = data
                served.add(result.assignments[key].marked_as)  # Canvas shows it to a whole group.
        for result in export.handed_in(key):
            if result.assignments[key].marked_as not in served and export.is_final(result, key):
                reason = f"{key}, no feedback: the work is not from a Canvas download"
                export.left_out[reason].append(result.student)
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


def _generate(
    export: Export, assignments: dict[str, Assignment], column: str | None
) -> list[list[str]]:
    maxima = [
        sum(exercise.points for exercise in assignment.exercises.values())
        + (0 if export.autograded_only else sum(assignment.written.values()))
        for assignment in assignments.values()
    ]
    titles = [column or assignment.title for assignment in assignments.values()]
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles],
        ["Points Possible", "", "", "", "", *(f"{maximum:g}" for maximum in maxima)],
    ]
    for result in export.results:
        ids = [result.platform.get(key, "") for key in ("canvas_id", "sis_id", "login", "section")]
        if not any(ids[:3]):
            ids[2] = result.student
            export.left_out["no Canvas id, so sent with their own as the login"].append(ids[2])
        marks = [export.mark(result, *pair) for pair in zip(assignments, maxima, strict=True)]
        rows.append([result.name or result.student, *ids, *marks])
    return rows


def _fill(
    export: Export, assignments: dict[str, Assignment], path: Path, column: str | None
) -> list[list[str]]:
    """Other assignments' columns are left out, so that an old download cannot undo newer marks."""
    table = read_table(path, is_canvas, "Canvas's Student, ID and Section")
    people = canvas_people(table, path)
    header = [squash(text) for text in table.header]
    identity = {name: header.index(squash(name)) for name in _IDENTITY if squash(name) in header}
    possible = next(
        (row for row in table.rows.values() if "pointspossible" in map(squash, row)),
        [""] * len(header),
    )
    rows = {0: list(identity)}
    if any(possible):
        rows[-1] = ["Points Possible"] + [""] * (len(identity) - 1)
    rows |= {p.line: [table.rows[p.line][index] for index in identity.values()] for p in people}
    for key, assignment in assignments.items():
        index = _find_column(table.header, key, assignment, column, path)
        if table.header[index] in rows[0]:
            raise UserError(f"Two assignments fit {table.header[index]!r}. Export one at a time.")
        out_of = number(possible[index])
        if possible[index] and out_of is None:
            raise UserError(f"{path}: {possible[index]!r} is not a number of Points Possible.")
        if not out_of:
            export.notes[f"{key}: {path.name} gives no Points Possible, so nothing was scaled."] = (
                None
            )
        rows[0].append(table.header[index])
        rows.get(-1, []).append(_with_point(possible[index]))
        results = export.pair(key, export.handed_in(key), people)
        for person in people:
            # An empty cell would erase the mark that Canvas already has.
            mark = _with_point(table.rows[person.line][index])
            if result := results.get(person.line):
                if mark.upper() == "EX":
                    export.skip(key, "excused in Canvas", result.student)
                else:
                    mark = export.mark(result, key, out_of) or mark
            rows[person.line].append(mark)
    return list(rows.values())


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
