from pathlib import Path

import click

from autograder.authoring.copying import copy
from autograder.commands import FOLDER, assignment_option, course_option, require_own_course
from autograder.core.course import Course
from autograder.core.locate import CONFIG_FILE
from autograder.hosting import FILES


@click.command("init")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--next-year", is_flag=True, help="Also renew the public seed and clear due dates.")
@click.option("--blank", is_flag=True, help="Start an empty course, for your own notebooks.")
@assignment_option
@course_option
def command(
    folder: Path, next_year: bool, blank: bool, assignments: tuple[str, ...], course: Course
) -> None:
    """Copy the course to DIR, with a fresh hidden seed and no students, extensions or grades."""
    if blank and (next_year or assignments):
        raise click.UsageError("--blank copies nothing, so it takes no other option.")
    if next_year:
        require_own_course(course)
    only = course.select(assignments) if assignments else None
    if blank or not (course.config.assignments or next_year):
        only = []
    notes = copy(course, folder, (FILES / "grade.yml").read_bytes(), next_year, only)
    if only == []:
        click.echo(
            f"Started an empty course in {folder}. It will hold solutions, so keep it private.\n"
            "Next, in that folder: autograder import NOTEBOOK --as ID, or autograder new ID"
        )
        return
    click.echo(f"Copied {course.root} to {folder}. It holds the solutions, so keep it private.")
    for note in notes:
        click.echo(note)
    click.echo(
        f"Next: set the due dates in {folder / CONFIG_FILE}, then run `autograder verify` there."
    )
