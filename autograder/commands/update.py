import click

from autograder.authoring.updating import update
from autograder.commands import course_option
from autograder.core.course import Course
from autograder.core.version import __version__
from autograder.hosting import FILES


@click.command("update")
@course_option
def command(course: Course) -> None:
    """Merge this release's suites, toolkit and lessons into your course, keeping your edits.

    If you and the release changed the same lines, the course stays as it is until you choose.
    """
    notes = update(course, (FILES / "grade.yml").read_bytes())
    if not notes:
        click.echo(f"The course already has all of {__version__}.")
        return
    for note in notes:
        click.echo(note)
    click.echo(f"The course is now at {__version__}.\nNext: autograder verify")
