from pathlib import Path

import click

from autograder.commands import course_option
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.hosting import bundle


@click.command("gradescope")
@click.option("--assignment", required=True, metavar="ID", help="One zip grades one assignment.")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, metavar="FILE.zip"
)
@click.option(
    "--visibility",
    type=click.Choice(["after_published", "after_due_date", "visible"]),
    default="after_published",
    show_default=True,
    help="When students see their scores and hints.",
)
@click.option(
    "--show-code-at-once",
    is_flag=True,
    help="Show the code exercises' results on each upload. Quizzes still follow --visibility.",
)
@course_option
def command(
    assignment: str, out: Path, visibility: str, show_code_at_once: bool, course: Course
) -> None:
    """Write the autograder zip for Gradescope."""
    course.select([assignment])
    if out.suffix.lower() != ".zip":
        raise UserError(f"--out must name a .zip file, such as {assignment}.zip.")
    at_once = bundle.code_exercises(course, assignment) if show_code_at_once else []
    write_whole(out, bundle.build(course, assignment, visibility, at_once))
    spec = course.config.assignments[assignment]
    if at_once and (later := [name for name in spec.exercises if name not in at_once]):
        click.echo(f"Shown {visibility.replace('_', ' ')}: {', '.join(later)}. The rest: at once.")
    automatic = sum(exercise.points for exercise in spec.exercises.values())
    click.echo(
        f"Wrote {out}. It holds the solutions, so keep it private.\n"
        f"Next: upload it to a programming assignment with {automatic:g} autograder points and "
        f"{sum(course.config.by_hand(assignment).values()):g} manual ones.\n"
        "Give the container at least 2 GB and 20 minutes, then test it with the solution notebook."
    )
