import gc
from functools import partial
from pathlib import Path

import click

from autograder.commands import (
    FILE,
    FOLDER,
    assignment_option,
    course_option,
    course_was_named,
    jobs_option,
)
from autograder.core.course import Course
from autograder.records import origin
from autograder.records.verdicts import RunOptions
from autograder.reports import batch, terminal
from autograder.worker.sandbox import Sandbox


@click.command("grade")
@click.argument(
    "paths",
    metavar="[PATH]...",
    nargs=-1,
    type=click.Path(exists=True, path_type=Path),
)
@click.option("--out", type=FOLDER, required=True, help="Where grades and feedback go.")
@assignment_option
@click.option(
    "--roster",
    type=FILE,
    help="A class list, or one assignment's groups or worksheet.",
)
@click.option("--dry-run", is_flag=True, help="List what would move, and change nothing.")
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--no-sandbox", is_flag=True, help="Run students' code with all of your rights.")
@course_option
def command(
    paths: tuple[Path, ...],
    out: Path,
    assignments: tuple[str, ...],
    roster: Path | None,
    dry_run: bool,
    jobs: int | None,
    scheduler: str | None,
    no_sandbox: bool,
    course: Course,
) -> None:
    """Grade a class. Each PATH is a notebook, a zip, or a folder with a folder for each student.

    Platforms' downloads, cloned repositories and nbgrader's submitted/ work as they come, in any
    order. With no PATH, the term is graded again from its records, under today's points, suites,
    extensions and marks. Only what has changed is run.
    """
    if not course_was_named() and paths:
        origin.check(course, out)
    elif not course_was_named():
        course = origin.course_of(out, course)
    execute = None
    if scheduler:
        from autograder.runners.cluster import run_on_cluster  # Dask is optional.

        execute = partial(run_on_cluster, address=scheduler)
    sandbox = Sandbox.NONE if no_sandbox else Sandbox.LANDLOCK
    # A class's results all stay alive, so collecting often finds nothing.
    gc.set_threshold(100_000)
    try:
        with terminal.progress_bar() as progress:
            options = RunOptions(sandbox, execute, jobs, brief=True, progress=progress)
            done = batch.grade(
                course, paths, out, assignments, roster=roster, options=options, dry_run=dry_run
            )
    except KeyboardInterrupt:
        click.echo("Stopped. Nothing is lost: the same command finishes the rest.", err=True)
        raise SystemExit(130) from None
    terminal.summarise(done, out)
    if done.faults:
        raise click.ClickException(
            f"The grader failed on {done.faults} notebook(s), which have no grade yet. "
            "`autograder verify` checks the course; then run this command again."
        )
