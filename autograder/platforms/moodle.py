"""Grades and feedback in the forms that Moodle's assignment activity imports."""

import re
from pathlib import Path

from autograder.core.errors import UserError
from autograder.core.spreadsheet import csv_bytes
from autograder.core.submission import Person, Roster
from autograder.core.tables import Table, read_table
from autograder.intake.rosters import column, moodle_grade_column, moodle_people, squash
from autograder.platforms.export import Export, number
from autograder.records import purpose, term
from autograder.reports import batch


def export_moodle(
    export: Export, assignments: list[str], worksheet: Path | None, heading: str | None
) -> None:
    if worksheet is None:
        export.notes["No grades were written: give Moodle's grading worksheet as --worksheet."] = (
            None
        )
        for key in assignments:
            folders = {
                r.student: r.assignments[key].address.get("moodle_prefix")
                for r in export.handed_in(key)
                if export.is_final(r, key)
            }
            _write_feedback(export, key, {student: f for student, f in folders.items() if f})
        return

    def grade_column(header: list[str]) -> int | None:
        if heading is None:
            return moodle_grade_column(header)
        return next((i for i, text in enumerate(header) if squash(text) == squash(heading)), None)

    wanted = repr(heading) if heading else '"Grade" and "Last modified (grade)" (or use --column)'
    table = read_table(worksheet, lambda header: grade_column(header) is not None, wanted)
    index = grade_column(table.header)
    assert index is not None
    people = moodle_people(table, worksheet, export.course.config.timezone)
    roster = Roster(worksheet.name, people)
    with term.opened(export.course, export.graded) as opened:
        [key] = purpose.of_roster(
            opened.store, roster, assignments if len(assignments) == 1 else ()
        )
    # Through the records, so that the feedback and grades.csv say what the worksheet will.
    done = batch.take(export.course, export.graded, [], [key], roster)
    export.results = done.results
    export.notes |= dict.fromkeys(map(str, done.changes))
    results = export.pair(key, export.handed_in(key), people)
    folders = {}
    for person in people:
        if result := results.get(person.line):
            row = table.rows[person.line]
            out_of = _maximum(table, person.line, index, worksheet)
            row[index] = export.mark(result, key, out_of) or row[index]
            if export.is_final(result, key):
                folders[result.student] = result.assignments[key].address.get(
                    "moodle_prefix"
                ) or _folder(person)
    rows = [table.header, *(table.rows[person.line] for person in people)]
    export.write(f"moodle-grades-{key}.csv", csv_bytes(rows), "choose Upload grading worksheet.")
    _write_feedback(export, key, {student: f for student, f in folders.items() if f})


def _maximum(table: Table, line: int, grade: int, path: Path) -> float | None:
    """In any language, the maximum or the scale is the column after the grade."""
    index = column(table, "maximumgrade", "scale")
    if index is None and column(table, "identifier") is None and grade + 1 < len(table.header):
        index = grade + 1
    if index is None:
        return None
    text = table.rows[line][index]
    if not (maximum := number(text)):
        raise UserError(
            f"{path}, line {line}: {table.header[index]} is {text!r}, not a number of points. "
            "In Moodle, set the assignment's grade type to Point."
        )
    return maximum


def _folder(person: Person) -> str:
    name = re.sub(r"[_/\\]", " ", person.name).strip(". ~") or "Participant"
    return f"{name}_{person.participant}_assignsubmission_file"


def _write_feedback(export: Export, key: str, folders: dict[str, str]) -> None:
    members = {f"{f}/feedback.html": export.page(s, key).encode() for s, f in folders.items()}
    advice = "choose Upload multiple feedback files in a zip."
    export.write_feedback(f"moodle-feedback-{key}.zip", members, advice)
