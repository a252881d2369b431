import click

from autograder.authoring.verification import verify
from autograder.commands import assignment_option, course_option, jobs_option
from autograder.core.course import Course
from autograder.worker.sandbox import best_available


@click.command("verify")
@assignment_option
@jobs_option
@course_option
def command(assignments: tuple[str, ...], jobs: int | None, course: Course) -> None:
    """Prove the suites: solutions get full marks, stubs zero, each mistake is caught and named."""
    chosen = course.select(assignments)
    click.echo(f"Verifying {', '.join(chosen)} ...")
    proofs, problems = verify(course, chosen, best_available(), jobs)
    for problem in problems:
        click.echo(f"\n{problem}")
    if problems:
        raise click.ClickException(f"{len(problems)} problem(s) in the course.")
    mistakes = sum(proof.label.startswith("the mistake") for proof in proofs)
    click.echo(
        "The solutions get full marks, stubs and junk get zero, and "
        f"every known mistake ({mistakes}) is caught and named.\nNext: autograder release --out DIR"
    )
