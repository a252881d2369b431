"""`autograder export`: grades and feedback for Canvas and Moodle, and sheets to mark."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from autograder.commands import (
    FILE,
    FOLDER,
    _out,
    _sending,
    assignment_option,
    course_option,
)
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Roster
from autograder.intake.tree import printable
from autograder.marking import sheets
from autograder.platforms.canvas import export as canvas_export
from autograder.platforms.export import Export
from autograder.platforms.moodle import export as moodle_export
from autograder.platforms.moodle import worksheet as worksheets
from autograder.records import term
from autograder.reports import batch


@click.group("export")
def command() -> None:
    """Write grades and feedback that Canvas or Moodle imports, or sheets to mark."""


def _exporter(write: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options, give `write` the results, and record and report what it did."""

    @click.argument("graded", metavar="DIR", type=FOLDER)
    @assignment_option
    @_sending.autograded_only_option
    @_sending.missing_option
    @course_option
    @wraps(write)
    def run(
        graded: Path,
        assignments: tuple[str, ...],
        autograded_only: bool,
        missing_as_zero: bool,
        course: Course,
        **own: Any,
    ) -> None:
        course = _out.course_of(graded, course)
        done = batch.grade(course, (), graded)
        export = _sending.export_of(done, graded, autograded_only, missing_as_zero)
        write(export, assignments, **own)
        with term.opened(course, graded) as opened:
            for key, values in export.given.items():
                sent = [result for result in export.results if result.student in values]
                opened.note_sent(sent, key, write.__name__, values)
        _sending.say([*export.report(), *(f"Wrote {file}" for file in export.written)])

    return run


@command.command()
@click.option("--gradebook", type=FILE, help="A gradebook exported from Canvas, to fill in.")
@click.option("--column", metavar="NAME", help="The assignment's name in Canvas, if it differs.")
@_exporter
def canvas(
    export: Export, named: tuple[str, ...], gradebook: Path | None, column: str | None
) -> None:
    """Write a gradebook CSV and feedback zips to DIR/export. DIR is the --out of `grade`."""
    canvas_export.write(export, _chosen(export, named), gradebook, column)


@command.command()
@click.option("--worksheet", type=FILE, help="The assignment's grading worksheet, to fill in.")
@click.option("--column", metavar="NAME", help="The heading of the grades, if it is not found.")
@_exporter
def moodle(
    export: Export, named: tuple[str, ...], worksheet: Path | None, column: str | None
) -> None:
    """Write a filled-in worksheet and a feedback zip to DIR/export. DIR is the --out of `grade`."""
    keys, course, sheet = _chosen(export, named), export.course, None
    if worksheet:
        # Through the records, so that the feedback and grades.csv say what the worksheet will.
        sheet = worksheets.read(worksheet, course.config.zone_of_downloads, column)
        roster = Roster(printable(worksheet.name), sheet.people, regroups=False)
        done = batch.take(course, export.graded, [], named, roster)
        export.results, keys = done.results, list(done.listed)
        export.unclaimed = done.unclaimed_extensions()
        export.notes |= dict.fromkeys(map(str, done.changes))
    else:
        moodle_export.need_download(export, keys)
    for key in keys:
        moodle_export.write(export, key, sheet)


@command.command()
@click.argument("graded", metavar="DIR", type=FOLDER)
@assignment_option
@course_option
def marks(graded: Path, assignments: tuple[str, ...], course: Course) -> None:
    """Write a sheet for each written question to DIR/export. DIR is the --out of `grade`."""
    course = _out.course_of(graded, course)
    batch.grade(course, (), graded, assignments)
    if not (lines := list(sheets.export(course, graded, assignments))):
        raise UserError(f"{graded} holds no written answers. Run `autograder grade` first.")
    lines.append(f"Fill in score and comment, then: autograder mark --out {graded} --import FILE")
    for line in lines:
        click.echo(printable(line))


def _chosen(export: Export, wanted: tuple[str, ...]) -> list[str]:
    chosen = [key for key in export.course.select(wanted) if export.handed_in(key)]
    missing = sorted(set(wanted) - set(chosen))
    if missing or not chosen:
        what = " or ".join(missing) or "this course"
        raise UserError(f"{export.graded} holds no work for {what}. Run `autograder grade` first.")
    return chosen
