"""Grades and feedback in the forms that Moodle's assignment imports."""

import re

from autograder.core.errors import UserError
from autograder.core.spreadsheet import Verbatim, csv_bytes
from autograder.platforms.export import Export
from autograder.platforms.moodle.download import NAME
from autograder.platforms.moodle.worksheet import Worksheet, points

_UPLOAD_GRADES = (
    'upload this first. On the Submissions page choose Actions, "Upload grading worksheet". Keep '
    'UTF-8 and Comma, and tick "Allow updating records that have been modified more recently in '
    'Moodle than in the spreadsheet", or Moodle skips regrades without a word. Check the list of '
    "changes that it shows."
)
_UPLOAD_FEEDBACK = 'choose Actions, "Upload multiple feedback files in a zip".'
_OFF_BY_DEFAULT = (
    'If Moodle offers no such upload, tick "Offline grading worksheet" and "Feedback files" under '
    "Feedback types in the assignment's settings. Both are off by default."
)


def need_download(export: Export, keys: list[str]) -> None:
    """Without a worksheet, only the download's folders say where feedback goes."""
    outcomes = (result.assignments[key] for key in keys for result in export.handed_in(key))
    if not any("moodle_prefix" in outcome.address for outcome in outcomes):
        raise UserError("None of this work came from a Moodle download, so --worksheet is needed.")


def write(export: Export, key: str, sheet: Worksheet | None) -> None:
    """The worksheet has been taken in as this assignment's roster."""
    folders: dict[str, str] = {}
    if sheet is None:
        export.notes["No grades were written: give Moodle's grading worksheet as --worksheet."] = (
            None
        )
        for result in export.handed_in(key):
            for hold in result.holds(key, export.autograded_only):
                export.skip(key, str(hold), result.student)
    else:
        folders = _write_grades(export, key, sheet)

    files = {f"{folder}/feedback.html": page.encode() for folder, page in folders.items()}
    # In team work Moodle reads a folder's number as a group's, and only the download has those.
    teams = sheet is None or any(person.group for person in sheet.people)
    students = export.handed_in(key) if teams else []
    for result, page in export.shared_pages(key, "moodle_prefix", students, sheet is not None):
        folder = result.assignments[key].address["moodle_prefix"].removesuffix("_")
        if (match := NAME.fullmatch(folder)) and match["id"]:
            files[f"{folder}/feedback.html"] = page.encode()
        else:
            why = (
                f"{key}, no feedback: Moodle takes no zip for its default group (`push` reaches it)"
            )
            team = result.assignments[key].marked_as
            members = (r for r in export.handed_in(key) if r.assignments[key].marked_as == team)
            export.left_out[why] += [member.student for member in members]
    export.write_feedback(f"moodle-feedback-{key}.zip", files, _UPLOAD_FEEDBACK)
    export.notes[_OFF_BY_DEFAULT] = None
    if any(result.assignments[key].late_charge for result in export.handed_in(key)):
        export.notes["These grades include late penalties, so leave Moodle's own off."] = None


def _write_grades(export: Export, key: str, sheet: Worksheet) -> dict[str, str]:
    """Returns the feedback of those who work alone, by the folder that Moodle expects."""
    results, table = export.pair(key, sheet.people), sheet.table
    rows: list[list[str]] = [table.header]
    pages = {}
    for person in sheet.people:
        row, result = table.rows[person.line], results.get(person.line)
        student, old, new = result.student if result else person.student, row[sheet.grade], ""
        if sheet.is_locked(person.line):
            export.skip(key, "Moodle says that the grade cannot be changed", student)
        elif result and result.handed_in(key):
            new = export.mark(result, key, sheet.maximum(person.line))
            if new and not person.group:
                name = re.sub(r"[_/\\]", " ", person.name).strip(". ~") or "Participant"
                pages[f"{name}_{person.participant}_assignsubmission_file"] = export.page(
                    result, key
                )
        elif person.when.at and not sheet.shows_nothing(person.line):
            export.skip(key, "Moodle has work that is not here. Grade a new download.", student)
        elif not person.when.draft:
            new = export.missing(person, result, key, old)
        if old and new and points(old) != points(new):
            changed = f"{key}: these replace a different grade in the worksheet"
            export.left_out[changed].append(f"{student} {old} to {new}")
        # A blank is skipped, so an old worksheet undoes no grade that was changed since. The
        # comments come after the grade, and Moodle takes them back as they stand.
        rows.append([*row[: sheet.grade], new, *map(Verbatim, row[sheet.grade + 1 :])])
    export.write(f"moodle-grades-{key}.csv", csv_bytes(rows), _UPLOAD_GRADES)
    return pages
