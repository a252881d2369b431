"""`autograder data`: the commands are the course's own, in source_data/importers/commands.py."""

import sys
from contextlib import suppress
from importlib import import_module

import click

from autograder.commands import course_option
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.locate import packaged_course

_COMMANDS = "source_data/importers/commands.py"


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@course_option
def command(arguments: tuple[str, ...], course: Course) -> None:
    """Import real data for the notebooks."""
    homes = [course.root]
    with suppress(UserError):  # A course that an earlier release made has no importers of its own.
        homes.append(packaged_course())
    if not (home := next((home for home in homes if (home / _COMMANDS).is_file()), None)):
        raise UserError(f"This course has no data importers. They would be in {_COMMANDS}.")
    sys.path.insert(0, str(home / "source_data"))
    group = import_module("importers.commands").command
    with group.make_context("autograder data", list(arguments), obj=course) as context:
        group.invoke(context)
