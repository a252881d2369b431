import sys
import textwrap
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import click

from autograder.commands import assignment_option, course_option
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.verdict import Status, Verdict
from autograder.selfcheck.saved import (
    HIDDEN_ADDS,
    check_delivery,
    find_work,
    places_of_work,
    preferred_copy,
)
from autograder.selfcheck.start import how_to_install
from autograder.selfcheck.versions import id_problem
from autograder.selfcheck.written import blank_answers, is_started

_COLOURS = {Status.PASSED: "green", Status.NOT_ATTEMPTED: "yellow"}


def _show(verdict: Verdict) -> None:
    for note in verdict.notes:
        click.echo(f"  {note}")
    for name, result in verdict.exercises.items():
        status = f"{result.status.replace('_', ' '):<14}"
        click.echo(f"  {click.style(status, _COLOURS.get(result.status, 'red'))}{name}")
        if result.status not in _COLOURS and result.feedback not in verdict.notes:
            click.echo(textwrap.indent(result.feedback, " " * 6))
    for flag in verdict.flags:
        click.echo(f"  Note: {flag}")
    passed = sum(result.status is Status.PASSED for result in verdict.exercises.values())
    click.echo(f"  {passed} of {len(verdict.exercises)} exercises pass the public checks.\n")


def _has(module: str) -> bool:
    return find_spec(module.partition(".")[0]) is not None


def _left_to_do(verdict: Verdict, blank: list[str]) -> list[str]:
    failing = [name for name, r in verdict.exercises.items() if r.status is not Status.PASSED]
    lines = [f"Not passing yet: {', '.join(failing)}"] if failing else []
    return lines + [f"Written answer left blank: {title}" for title in blank]


def _place(file: str, searched: Sequence[Path]) -> str:
    """A notebook that was found outside the working folder is shown with its path."""
    given = [path for path in searched if path.name == file and path.is_file()]
    return str(given[0]) if len(given) == 1 else file


@click.command("check")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
@assignment_option
@course_option
@click.option("--is-open", is_flag=True, hidden=True)  # PATH is the notebook whose last cell runs.
@click.option("--needs-no-id", is_flag=True, hidden=True)  # `release` checks the solutions.
def command(
    paths: tuple[Path, ...],
    assignments: tuple[str, ...],
    course: Course,
    is_open: bool,
    needs_no_id: bool,
) -> None:
    """Run the public checks on your saved notebooks, read as the grader reads them.

    PATH is a notebook, a folder or a zip. Without one, every assignment that you have started is
    checked. The exit status is 0 only if nothing is left to do. There is no sandbox, so check only
    your own work.
    """
    delivery = find_work(course, paths)
    found = delivery.submissions
    if not found:
        where = ", ".join(map(str, paths or [course.root]))
        raise UserError(
            " ".join([f"There is no notebook of this course in {where}.", *delivery.notes])
        )
    for note in delivery.notes:
        click.echo(note)
    started = [name for name in found if is_started(course, name, found[name])]
    chosen = course.select(assignments or started or list(found)[:1])
    if not assignments and (untouched := [name for name in found if name not in chosen]):
        click.echo(f"Not started, so not checked: {', '.join(untouched)}.\n")
    ready, endings = not delivery.notes, []
    for name in chosen:
        file = _place(found[name].file, paths or places_of_work(course)) if name in found else None
        click.secho(f"{name}: {file or 'no notebook'}", bold=True)
        if missing := [m for m in course.config.assignments[name].preload if not _has(m)]:
            left = [how_to_install(missing[0], course.root) or f"{missing[0]} is not installed."]
        else:
            verdict = check_delivery(course, delivery, [name])[name]
            _show(verdict)
            left = ["No answer is saved there. Save your notebook, or give its path."]
            if name in started:
                left = _left_to_do(verdict, blank_answers(course, name, found[name]))
        if name in started:
            if not needs_no_id and (problem := id_problem(course, name, found[name].cells)):
                left.append(problem)
            if others := ", ".join(other.file for other in found[name].not_chosen):
                left.append(
                    f"Other answers are in {others}, which would not be graded. Keep one notebook, "
                    "or give this command the path of the only file that you will hand in."
                )
            if is_open and (other := preferred_copy(course, name, paths[0])):
                left.append(
                    f"{other} is in the same folder, and the grader would take it in place of "
                    "this notebook. Move it out of the folder that you hand in, or delete it."
                )
        ready &= not left
        if left:
            endings += [f"{name} is not finished: {file or 'no notebook'}"]
            endings += (f"  {line}" for line in left)
        else:
            endings += [f"{name} is ready to hand in: {file}"]
    click.echo("\n".join([textwrap.fill(HIDDEN_ADDS, 80), "", *endings]))
    sys.exit(0 if ready else 1)
