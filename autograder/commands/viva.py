from collections.abc import Sequence
from pathlib import Path

import click

from autograder.commands import FOLDER, course_option, jobs_option
from autograder.commands._out import course_of
from autograder.core.course import Course
from autograder.records.verdicts import RunOptions
from autograder.reports import terminal
from autograder.viva import pages
from autograder.worker.sandbox import Sandbox

_MOST_NAMED = 8


@click.command("viva")
@click.option("--out", type=FOLDER, required=True, help="The folder that `grade` wrote.")
@click.option("--assignment", required=True, metavar="ID", help="The assignment to ask about.")
@jobs_option
@click.option("--no-sandbox", is_flag=True, help="Run students' code with all of your rights.")
@course_option
def command(out: Path, assignment: str, jobs: int | None, no_sandbox: bool, course: Course) -> None:
    """Write a page of questions for each student about their own code, and the key.

    The questions take five minutes, without a computer. Running the code proved every answer.
    """
    course = course_of(out, course)
    course.select([assignment])
    with terminal.progress_bar() as progress:
        options = RunOptions(Sandbox.NONE if no_sandbox else None, jobs=jobs, progress=progress)
        written = pages.write(course, out, assignment, options)
    stem = out / pages.FOLDER / assignment
    click.echo(f"Wrote {len(written)} page(s) in {stem}.")
    click.echo(f"To print for the class: {stem}-all.html\nThe key, for staff only: {stem}-key.html")
    _name("Fewer than three questions", [page for page in written if page.is_short])
    _name("No questions, and the page says why", [p for p in written if not p.paper.parts])
    for page in (page for page in written if page.fault):
        raise click.ClickException(
            terminal.plain(f"The page of {page.student} failed. {page.fault}")
        )


def _name(heading: str, some: Sequence[pages.Page]) -> None:
    names = ", ".join(page.student for page in some[:_MOST_NAMED])
    more = f" and {len(some) - _MOST_NAMED} more" if some[_MOST_NAMED:] else ""
    if some:
        click.echo(terminal.plain(f"{heading}: {names}{more}."))
