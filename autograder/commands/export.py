"""`autograder export`: grades and feedback for Canvas and Moodle."""

from pathlib import Path

import click

from autograder.commands import FOLDER, assignment_option, course_option
from autograder.course import Course
from autograder.errors import UserError
from autograder.intake.tree import printable
from autograder.lms.canvas import export_canvas
from autograder.lms.marks import Export, read_results
from autograder.lms.moodle import export_moodle

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

graded_argument = click.argument("graded", metavar="DIR", type=FOLDER)
autograded_option = click.option(
    "--autograded-only",
    is_flag=True,
    help="Leave the written answers out of both the mark and its maximum.",
)


@click.group("export")
def command() -> None:
    """Write grades and feedback that Canvas or Moodle imports."""


@command.command()
@graded_argument
@click.option("--gradebook", type=FILE, help="A gradebook exported from Canvas, to fill in.")
@click.option("--column", metavar="NAME", help="The assignment's name in Canvas, if it differs.")
@assignment_option
@autograded_option
@course_option
def canvas(
    graded: Path,
    gradebook: Path | None,
    column: str | None,
    assignments: tuple[str, ...],
    autograded_only: bool,
    course: Course,
) -> None:
    """Write a gradebook CSV and feedback zips to DIR/export. DIR is the --out of `grade`."""
    export = Export(graded, read_results(graded), autograded_only)
    chosen = {key: course.config.assignments[key] for key in _chosen(export, course, assignments)}
    export_canvas(export, chosen, gradebook, column)
    _report(export)


@command.command()
@graded_argument
@click.option("--worksheet", type=FILE, help="The assignment's grading worksheet, to fill in.")
@click.option("--column", metavar="NAME", help="The heading of the grades, if it is not found.")
@assignment_option
@autograded_option
@course_option
def moodle(
    graded: Path,
    worksheet: Path | None,
    column: str | None,
    assignments: tuple[str, ...],
    autograded_only: bool,
    course: Course,
) -> None:
    """Write a filled-in worksheet and a feedback zip to DIR/export. DIR is the --out of `grade`."""
    export = Export(graded, read_results(graded), autograded_only)
    export_moodle(export, _chosen(export, course, assignments), worksheet, column)
    if not export.written:
        raise UserError("None of this work came from a Moodle download, so --worksheet is needed.")
    _report(export)


def _chosen(export: Export, course: Course, wanted: tuple[str, ...]) -> list[str]:
    chosen = [key for key in course.select(wanted) if export.handed_in(key)]
    missing = sorted(set(wanted) - set(chosen))
    if missing or not chosen:
        what = " or ".join(missing) or "this course"
        raise UserError(f"{export.graded} holds no work for {what}. Run `autograder grade` first.")
    for key in chosen:
        schemes = {
            frozenset((k, v.max_score) for k, v in r.exercises_of(key).items())
            | frozenset((k, v.max_score) for k, v in r.written_of(key).items())
            for r in export.results
            if r.total(key) is not None
        }
        if len(schemes) > 1:
            raise UserError(
                f"Some of {key} was graded before its points changed; grades.csv says whose. "
                "Grade each download again."
            )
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
