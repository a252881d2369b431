"""What `export`, `pull` and `push` share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import rich.progress
from rich.console import Console

from autograder.intake.tree import printable
from autograder.platforms.export import Export
from autograder.records import identity
from autograder.reports import feedback
from autograder.reports.batch import Batch

autograded_only_option = click.option(
    "--autograded-only",
    is_flag=True,
    help="Leave the written answers out of both the mark and its maximum.",
)
missing_option = click.option(
    "--missing-as-zero",
    is_flag=True,
    help="Give 0 to those who handed in nothing by their due date, and have no grade.",
)


def export_of(done: Batch, out: Path, autograded_only: bool, missing_as_zero: bool) -> Export:
    return Export(
        done.course,
        out,
        done.results,
        feedback.render,
        identity.match,
        autograded_only,
        missing_as_zero,
        done.unclaimed_extensions(),
    )


def say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line))


def warn(line: str) -> None:
    click.echo(printable(line), err=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Where there is no terminal, each stage gets one line. Ctrl-C ends the command cleanly."""
    columns = ("{task.description}", rich.progress.BarColumn(), rich.progress.MofNCompleteColumn())
    console, stages = Console(stderr=True), set()
    bar = rich.progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    )
    task = bar.add_task("Connecting", total=None)

    def update(stage: str, done: int, total: int) -> None:
        bar.update(task, description=stage, completed=done, total=total)
        if total and stage not in stages and not console.is_terminal:
            stages.add(stage)
            warn(f"{stage} ({total})")

    try:
        with bar:
            yield update
    except KeyboardInterrupt:
        warn("Stopped. Nothing is lost: the same command finishes the rest.")
        raise SystemExit(130) from None
