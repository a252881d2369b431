import shlex
from functools import partial
from pathlib import Path

import click

from autograder.commands import FOLDER, _sending, course_option, course_was_named, jobs_option
from autograder.core.course import Course
from autograder.platforms import addresses
from autograder.records import origin
from autograder.records.verdicts import RunOptions
from autograder.reports import terminal
from autograder.sync import pull
from autograder.worker.sandbox import Sandbox


@click.command("pull")
@click.argument("url")
@click.option("--out", type=FOLDER, required=True, help="Where grades and feedback go.")
@click.option("--assignment", required=True, metavar="ID", help="Which one that page is.")
@jobs_option
@click.option("--no-sandbox", is_flag=True, help="Run students' code with all of your rights.")
@course_option
def command(
    url: str, out: Path, assignment: str, jobs: int | None, no_sandbox: bool, course: Course
) -> None:
    """Fetch and grade an assignment from Moodle or Canvas. URL is its page there.

    It takes the class list, teams, files, times, drafts and extensions, and changes nothing on the
    platform. The token comes from AUTOGRADER_TOKEN, or from the system's keyring.
    """
    if not course_was_named():
        origin.check(course, out)
    course.select([assignment])
    with _sending.progress_bar() as progress:
        sandbox = Sandbox.NONE if no_sandbox else Sandbox.LANDLOCK
        options = RunOptions(sandbox, None, jobs, progress=partial(progress, "Grading"))
        site = addresses.connect(url, _sending.warn)
        options.check_sandbox()
        done = pull.pull(course, out, assignment, site, options, progress)
    push = shlex.join(["autograder", "push", "--out", str(out), "--assignment", assignment])
    terminal.summarise(done, out, push)
    _sending.say(filter(None, [pull.due_notice(course, assignment, site)]))
    if any(result.pending(assignment) for result in done.results):
        click.echo(f"Then: `{push}`.")
    if done.faults:
        raise click.ClickException(
            f"The grader failed on {done.faults} notebook(s), which have no grade yet. "
            "`autograder verify` checks the course; then run this command again."
        )
