from pathlib import Path

import click

from autograder.commands import FOLDER, course_option, jobs_option
from autograder.core.course import Course
from autograder.records import term
from autograder.records.verdicts import RunOptions
from autograder.reports import batch, terminal
from autograder.worker.sandbox import best_available


@click.command("demo")
@click.option(
    "--out", type=FOLDER, default="demo", show_default=True, help="A new folder, or a demo's."
)
@jobs_option
@course_option
def command(out: Path, jobs: int | None, course: Course) -> None:
    """Build a sample class, from perfect to blank, and grade it."""
    from autograder.commands import _sample_class  # --help should not wait for nbgrader.

    submissions = _sample_class.write_class(course, out)
    count = len(_sample_class.STUDENTS)
    click.echo(f"Grading {count} sample students, whose work is in {submissions}.")
    with terminal.progress_bar() as progress:
        options = RunOptions(best_available(), jobs=jobs, progress=progress)
        done = batch.grade(course, [submissions], out, course.select(), options=options)
        with term.opened(course, out) as opened:
            _sample_class.act_as_ta(opened)
            done.results = batch.publish(opened, options).results
    terminal.summarise(done, out)
    if done.faults:
        raise click.ClickException(
            f"The grader failed on {done.faults} notebook(s). `autograder verify` says why."
        )
    click.echo(f"\nOpen {(out / 'report.html').resolve().as_uri()}")
    click.echo("For your own class: autograder grade FOLDER --out grades")
