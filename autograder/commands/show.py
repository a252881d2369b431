from pathlib import Path

import click

from autograder.commands import FOLDER, course_option
from autograder.commands._out import course_of
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.records import decisions, identity, students, term
from autograder.records.facts import Facts
from autograder.reports import account, batch, terminal


@click.command("show")
@click.argument("student")
@click.option("--out", type=FOLDER, required=True, help="The folder that `grade` wrote.")
@click.option("--use", type=int, metavar="N", help="Count hand-in N, until a new one comes.")
@click.option("--withdraw", type=int, metavar="N", help="Stop counting hand-in N. --use undoes it.")
@click.option("--same-as", metavar="ID", help="STUDENT is this other student. Join the two rows.")
@click.option("--yes", is_flag=True, help="Join them without asking.")
@course_option
def command(
    student: str,
    out: Path,
    use: int | None,
    withdraw: int | None,
    same_as: str,
    yes: bool,
    course: Course,
) -> None:
    """Say why a student has their grade: each hand-in, which counts, marks, holds and history.

    STUDENT is the id in grades.csv, or a name, login or email that only one student has.
    """
    if use is not None and use == withdraw:
        raise UserError(f"Hand-in {use} cannot be both used and withdrawn.")
    with term.opened(course_of(out, course), out) as opened:
        student = opened.facts().directory.find(student, out)
        kept = opened.facts().directory.find(same_as, out) if same_as else student
        if kept != student:
            _check_join(opened.facts(), kept, student, yes)
        changes = batch.publish(opened).changes if use or withdraw or same_as else []
        with opened.changing() as facts:
            if withdraw is not None:
                decisions.withdraw(facts, student, withdraw)
            if use is not None:
                decisions.use(facts, student, use)
            if kept != student:
                students.join(opened.store, kept, student)
                student = kept
        done = batch.publish(opened)
        result = next(result for result in done.results if result.student == student)
        for line in account.lines(opened.facts(), result):
            indent = line[: len(line) - len(line.lstrip(" "))]
            click.echo(indent + terminal.plain(line))
    for change in (*changes, *done.changes):
        click.echo(terminal.plain(f"Changed: {change}"))


def _check_join(facts: Facts, kept: str, other: str, yes: bool) -> None:
    if identity.differ(facts.store.students[kept], facts.store.students[other], emails=False):
        raise UserError(f"The platform has {other} and {kept} as two people. Nothing was changed.")
    both = [
        assignment
        for assignment in facts.config.assignments
        if all(facts.choice(student, assignment).counts for student in (kept, other))
    ]
    if both and not (yes or other in facts.nearly_the_same.get(kept, ())):
        asked = f"Both handed in {', '.join(both)}, and this cannot be undone. Is {other} {kept}?"
        click.confirm(terminal.plain(asked), abort=True)
