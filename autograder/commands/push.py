from pathlib import Path

import click

from autograder.commands import FOLDER, _out, _sending, course_option
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.platforms import addresses
from autograder.records import identity, term
from autograder.reports import batch
from autograder.sync import link, pull
from autograder.sync.push import Push


@click.command("push")
@click.option("--out", type=FOLDER, required=True, help="The --out of `pull`.")
@click.option("--assignment", required=True, metavar="ID")
@click.option("--yes", is_flag=True, help="Send without asking.")
@click.option(
    "--overwrite",
    multiple=True,
    metavar="STUDENT",
    help="Replace their grade, though somebody changed it on the platform. May be repeated.",
)
@_sending.autograded_only_option
@_sending.missing_option
@course_option
def command(
    out: Path,
    assignment: str,
    yes: bool,
    overwrite: tuple[str, ...],
    autograded_only: bool,
    missing_as_zero: bool,
    course: Course,
) -> None:
    """Send final grades and feedback to the page that `pull` read, and read them back.

    It lists what will change, and asks. Held students are left out. Run it again at any time:
    it sends only what the platform lacks.
    """
    course = _out.course_of(out, course)
    course.select([assignment])
    with term.opened(course, out) as opened:
        pulled = link.read(opened, assignment)
    if pulled is None:
        raise UserError(f"{assignment} was never pulled into {out}. Run `autograder pull` first.")
    with _sending.progress_bar() as progress:
        site = addresses.connect(pulled.url, _sending.warn)
        done = batch.grade(course, (), out)
        named = {identity.Directory(done.results).find(text, out) for text in overwrite}
        export = _sending.export_of(done, out, autograded_only, missing_as_zero)
        push = Push(export, assignment, site, progress)
        push.plan(set(pulled.seen), named)
    _sending.say([f"{site.title}, at {site.url}", *(f"  {step}" for step in push.steps)])
    _sending.say(filter(None, [*export.report(), pull.due_notice(course, assignment, site)]))
    if push.steps and not yes:
        click.confirm(f"Send these {len(push.steps)} to {site.name}?", abort=True)
    with _sending.progress_bar() as push.progress:
        failures = push.send()
    sent = len(push.steps) - len(failures)
    click.echo(f"Sent {sent}, and read them back. {len(push.there)} were there already.")
    if failures:
        _sending.say(failures)
        raise click.ClickException(f"{len(failures)} did not arrive. Running this again is safe.")
