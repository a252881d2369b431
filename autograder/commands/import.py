from pathlib import Path

import click

from autograder.authoring.importing import add
from autograder.commands import FILE, course_option, require_own_course
from autograder.core.course import Course
from autograder.worker.sandbox import best_available


@click.command("import")
@click.argument("notebook", type=FILE)
@click.option("--as", "assignment", required=True, metavar="ID", help="The new assignment's id.")
@course_option
def command(notebook: Path, assignment: str, course: Course) -> None:
    """Add an nbgrader source notebook or an Otter master, with its tests, points and data.

    This runs the notebook. If it cannot be imported, the course is left as it was.
    """
    require_own_course(course)
    for line in add(course, notebook, assignment, best_available()):
        click.echo(line)
    click.echo(
        f"The notebook is in solutions/{assignment}/, its tests are in tests/hidden/{assignment}/ "
        f"and tests/public/{assignment}/, and its points are in grading.yml.\n"
        f"Next: autograder release --out DIR --assignment {assignment}"
    )
