from pathlib import Path

import click

from autograder.commands import FOLDER, course_option
from autograder.commands._out import course_of
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.records import term
from autograder.reports import batch
from autograder.reports.similarity import earlier


@click.command("compare")
@click.argument(
    "other", metavar="EARLIER", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--out", type=FOLDER, required=True, help="This year's folder.")
@course_option
def command(other: Path, out: Path, course: Course) -> None:
    """Make the class report compare code with an earlier year's --out too, from now on.

    EARLIER is only read, and may be from any release.
    """
    if other.resolve() == out.resolve():
        raise UserError(f"{other} is this year's folder. Its students are compared already.")
    with term.opened(course_of(out, course), out) as opened:
        path, answers = earlier.take(opened, other)
        batch.publish(opened)
    counts = ", ".join(f"{len(students)} for {name}" for name, students in answers.items())
    click.echo(f"Took the answers of {other}: {counts}.")
    click.echo(f"{out / 'report.html'} compares with them until you delete {path}.")
