from pathlib import Path

import click

from autograder.authoring import kit
from autograder.authoring.kit import folder
from autograder.authoring.starters import refresh
from autograder.commands import FOLDER, assignment_option, course_option
from autograder.core import pools
from autograder.core.course import Course


@click.command("release")
@click.option("--out", type=FOLDER, required=True, help="A new folder, or an earlier release's.")
@assignment_option
@course_option
def command(out: Path, assignments: tuple[str, ...], course: Course) -> None:
    """Regenerate assignments/, and write the student kit.

    What an earlier release put in --out stays released. Nothing is written if the kit would
    give away a solution, or if a solution fails the kit's checks.
    """
    chosen = course.select([*course.select(assignments), *folder.released_in(out, course)])
    click.echo(f"Recording and proving the public checks of {', '.join(chosen)} ...")
    files = kit.build(course, chosen)
    notes = folder.write(out, files, course)
    notes += (f"Regenerated {path}." for path in refresh(course, chosen))
    for name in chosen:
        pools.remember(course, name)
    for note in notes:
        click.echo(note)
    click.echo(
        f"Wrote the kit to {out}. The scan found no leak, and the solutions pass its checks.\n"
        f"Next: push that folder as the students' repository, or hand out {out / 'kit.zip'}.\n"
        "Keep the course itself private: it holds the solutions."
    )
