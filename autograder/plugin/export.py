"""`nbgrader export`, with quoted fields, and blanks where nbgrader's own would say zero."""

from codecs import BOM_UTF8
from datetime import UTC, datetime
from pathlib import Path

from autograder.core.files import write_whole
from autograder.core.results import Kind, State, StudentResult
from autograder.core.spreadsheet import csv_bytes
from autograder.plugin.steps import Request, report_holds
from autograder.records import term
from autograder.records.lateness import due_date

_COLUMNS = """assignment duedate timestamp student_id last_name first_name email raw_score
late_submission_penalty score max_score status"""


def export(request: Request) -> None:
    """nbgrader's columns, then `status`."""
    from nbgrader.plugins import ExportPlugin

    from autograder.reports import batch

    options, course = ExportPlugin(parent=request.caller), request.course
    rows: list[list[object]] = [list(_COLUMNS.split())]
    with term.opened(course, request.out) as opened:
        results = batch.publish(opened).results
        results = [r for r in results if r.student in map(str, options.student or [r.student])]
        for name in sorted(course.select(list(map(str, options.assignment)))):
            for result in results:
                times = due_date(course.config, name), result.assignments[name].submitted_at
                rows.append([name, *map(_in_utc, times), *_who(result), *_scores(result, name)])
            final = report_holds(request, results, name)
            opened.note_sent(final, name, "nbgrader's export", {})
    # In the results folder, nbgrader's usual name belongs to our own sheet.
    path = Path(
        options.to or ("nbgrader_grades.csv" if Path.cwd() == request.out else "grades.csv")
    )
    # Scripts that read nbgrader's format expect no byte order mark.
    write_whole(path, csv_bytes(rows).removeprefix(BOM_UTF8))
    request.log.info("Wrote %s. For a platform, see `autograder export --help`.", path)


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment and moment.astimezone(UTC).replace(tzinfo=None)


def _who(result: StudentResult) -> list[object]:
    last, comma, first = result.name.partition(",")
    if not comma:
        first, _, last = (result.name or result.student).rpartition(" ")
    return [result.student, last.strip(), first.strip(), result.platform.get("email")]


def _scores(result: StudentResult, name: str) -> list[object]:
    state, total, maximum = result.standing(name), result.total(name) or 0.0, result.maximum(name)
    kinds = list(dict.fromkeys(hold.kind for hold in result.holds(name)))
    if state is not State.GRADED:
        return [None, None, None, maximum, state]
    if kinds:
        status = "marks pending" if kinds == [Kind.UNMARKED] else f"held: {' '.join(kinds)}"
        return [None, None, None, maximum, status]
    penalty = result.assignments[name].late_penalty
    return [round(total + penalty, 2), penalty, total, maximum, state]
