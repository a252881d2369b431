"""`autograder export`: grades and feedback for Canvas and Moodle, and sheets to mark."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from autograder.commands import FILE, FOLDER, assignment_option, course_option, course_was_named
from autograder.core.config import Assignment
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.intake.tree import printable
from autograder.marking import sheets
from autograder.platforms.canvas import export_canvas
from autograder.platforms.export import Export
from autograder.platforms.moodle import export_moodle
from autograder.records import origin
from autograder.reports import batch


@click.group("export")
def command() -> None:
    """Write grades and feedback that Canvas or Moodle imports, or sheets to mark."""


def _exporter(write: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options, give `write` the results and assignments, and report what it did."""

    @click.argument("graded", metavar="DIR", type=FOLDER)
    @assignment_option
    @click.option(
        "--autograded-only",
        is_flag=True,
        help="Leave the written answers out of both the mark and its maximum.",
    )
    @course_option
    @wraps(write)
    def run(
        graded: Path,
        assignments: tuple[str, ...],
        autograded_only: bool,
        course: Course,
        **own: Any,
    ) -> None:
        if not course_was_named():
            course = origin.course_of(graded, course)
        export = Export(course, graded, batch.grade(course, (), graded).results, autograded_only)
        keys = _chosen(export, course, assignments)
        write(export, {key: course.config.assignments[key] for key in keys}, **own)
        export.note_sent(write.__name__)
        _report(export)

    return run


@command.command()
@click.option("--gradebook", type=FILE, help="A gradebook exported from Canvas, to fill in.")
@click.option("--column", metavar="NAME", help="The assignment's name in Canvas, if it differs.")
@_exporter
def canvas(
    export: Export, chosen: dict[str, Assignment], gradebook: Path | None, column: str | None
) -> None:
    """Write a gradebook CSV and feedback zips to DIR/export. DIR is the --out of `grade`."""
    export_canvas(export, chosen, gradebook, column)


@command.command()
@click.option("--worksheet", type=FILE, help="The assignment's grading worksheet, to fill in.")
@click.option("--column", metavar="NAME", help="The heading of the grades, if it is not found.")
@_exporter
def moodle(
    export: Export, chosen: dict[str, Assignment], worksheet: Path | None, column: str | None
) -> None:
    """Write a filled-in worksheet and a feedback zip to DIR/export. DIR is the --out of `grade`."""
    export_moodle(export, list(chosen), worksheet, column)
    if not export.written:
        raise UserError("None of this work came from a Moodle download, so --worksheet is needed.")


@command.command()
@click.argument("graded", metavar="DIR", type=FOLDER)
@assignment_option
@course_option
def marks(graded: Path, assignments: tuple[str, ...], course: Course) -> None:
    """Write a sheet for each written question to DIR/export. DIR is the --out of `grade`."""
    if not course_was_named():
        course = origin.course_of(graded, course)
    batch.grade(course, (), graded, assignments)
    if not (lines := list(sheets.export(course, graded, assignments))):
        raise UserError(f"{graded} holds no written answers. Run `autograder grade` first.")
    lines.append(f"Fill in score and comment, then: autograder mark --out {graded} --import FILE")
    for line in lines:
        click.echo(printable(line))


def _chosen(export: Export, course: Course, wanted: tuple[str, ...]) -> list[str]:
    chosen = [key for key in course.select(wanted) if export.handed_in(key)]
    missing = sorted(set(wanted) - set(chosen))
    if missing or not chosen:
        what = " or ".join(missing) or "this course"
        raise UserError(f"{export.graded} holds no work for {what}. Run `autograder grade` first.")
    return chosen


def _report(export: Export) -> None:
    lines = [
        f"{reason} ({len(students)}): {'; '.join(students)}"
        for reason, students in export.left_out.items()
    ]
    if flagged := sum(bool(result.flags) for result in export.results):
        lines.append(f"Before you upload: {flagged} student(s) need a look, in grades.csv.")
    for line in [*lines, *export.notes, *(f"Wrote {file}" for file in export.written)]:
        click.echo(printable(line))
