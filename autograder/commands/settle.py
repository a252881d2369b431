from pathlib import Path

import click

from autograder.commands import FOLDER, assignment_option, course_option
from autograder.commands._out import course_of
from autograder.core.course import Course
from autograder.core.results import Kind
from autograder.records import decisions, term
from autograder.reports import batch, terminal


@click.command("settle")
@click.argument("students", metavar="[STUDENT]...", nargs=-1)
@click.option("--out", type=FOLDER, required=True, help="The folder that `grade` wrote.")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), required=True)
@click.option("--all", "everyone", is_flag=True, help="Everyone who has a hold of that kind.")
@assignment_option
@course_option
def command(
    students: tuple[str, ...],
    out: Path,
    kind: str,
    everyone: bool,
    assignments: tuple[str, ...],
    course: Course,
) -> None:
    """Accept held grades as they are shown, so that exports send them.

    Settling `lowered` accepts the lower grade, and settling `unmarked` sends the total without
    those answers. A hold returns only if its facts change.
    """
    if everyone == bool(students):
        raise click.UsageError("Name the students, or else pass --all.")
    course = course_of(out, course)
    course.select(assignments)
    with term.opened(course, out) as opened:
        named = [opened.facts().directory.find(student, out) for student in students]
        before = batch.publish(opened)
        with opened.changing() as facts:
            chosen = named or [result.student for result in before.results]
            settled = decisions.settle(facts, chosen, Kind(kind), assignments, decisions.login())
        results = {result.student: result for result in batch.publish(opened).results}
    for student, assignment in settled:
        total, others = results[student].total(assignment), results[student].holds(assignment)
        still = f" Still held: {', '.join(dict.fromkeys(h.kind for h in others))}." * bool(others)
        grade = (
            "no grade"
            if total is None
            else f"{total:g} of {results[student].maximum(assignment):g}"
        )
        click.echo(terminal.plain(f"{student}, {assignment}: {grade}.{still}"))
    click.echo(f"Settled {len(settled)} grade(s) that were held as {kind}.")
