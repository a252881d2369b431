"""What `grade` shows in the terminal: a progress bar, then a summary. Students' text stays text."""

import shlex
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rich.progress
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TimeRemainingColumn
from rich.table import Column, Table

from autograder.core.results import Kind, State, StudentResult
from autograder.reports import batch
from autograder.reports.pages import points

MOST_ROWS = 30  # Of any one list. The files have the rest.
MOST_NAMES = 8  # On one line.
_PLAIN_TABLE: dict[str, Any] = {"box": box.SIMPLE_HEAD, "pad_edge": False, "collapse_padding": True}
_BRIEFLY = {State.NOT_HANDED_IN: "missing", State.NOT_GRADED: "no grade"}
_BIDI = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def plain(text: str) -> str:
    """Without control characters, which could redraw the screen."""
    text = " ".join(text.split())
    return "".join(
        "?" if unicodedata.category(c) in ("Cc", "Cs") or c in _BIDI else c for c in text
    )


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    console = Console(stderr=True)
    with rich.progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def summarise(done: batch.Batch, out: Path, returns: str = "autograder export --help") -> None:
    """`returns` is the command that gives the grades back."""
    console = Console(markup=False, emoji=False, highlight=False)
    results = done.results
    every = dict.fromkeys(a for result in results for a in result.assignments)
    shown = [a for a in every if any(result.handed_in(a) for result in results)]
    table = _by_student(results, shown) if len(results) <= MOST_ROWS else _totals(results, shown)
    # On a narrow terminal rich would drop the last columns without a word.
    console.width = 1000
    console.print(table)

    def say(text: str, style: str = "") -> None:
        console.print(text, style=style, soft_wrap=True)

    def listing(title: str, lines: Sequence[str], rest: str) -> None:
        most = len(lines) if done.dry_run else MOST_ROWS  # A dry run writes no file.
        if lines:
            say(f"\n{title}", "bold")
            for line in lines[:most]:
                say(f"  {plain(line)[:500]}")
            if len(lines) > most:
                say(f"  ... and {len(lines) - most} more, in {out / rest}")

    moved = "Scores that would change" if done.dry_run else "Scores that changed"
    listing(moved, [str(change) for change in done.changes], "changes.csv")
    held, flagged = _holds(results), _flags(results)
    listing("Held, and left out of exports", held, "grades.csv")
    if held:
        settle = f"autograder settle --out {shlex.quote(str(out))} --kind KIND STUDENT"
        say(f"Give what is missing, or accept a grade as shown: `{settle}`.")
    listing("Needs a look", flagged, "grades.csv")

    show = f"`autograder show STUDENT --out {shlex.quote(str(out))}`"
    if done.superseded:
        say(f"\nThis run's file does not count for: {plain(_few(done.superseded))}. See {show}.")
    if done.frozen:
        say(
            f"\n{done.frozen} hand-in(s) from the earlier release keep their scores, at today's "
            "points. To run today's suites on them, grade their download once more."
        )
    if untimed := sum(e.assumed_on_time for r in results for e in r.assignments.values()):
        say(
            f"\n{untimed} hand-in(s) carry no time, so they count as on time. For any that were "
            "late, give the time under `submitted` in extensions.csv, and grade again."
        )
    for row in done.unmatched:
        said = f"extensions.csv, line {row.line}: {row.student!r} fits no single student so far."
        say(f"\n{plain(said)}")
    policy = done.course.config.late
    if policy.slip_days and policy.charged_by == "platform":
        say("\n`slip_days` does nothing while the platform charges for lateness (`charged_by`).")
    if done.dry_run:
        say(f"\nA dry run: {done.graded} notebook(s) were run, and nothing in {out} was changed.")
        return
    counted = sum(bool(o.code_digest) for result in results for o in result.assignments.values())
    reused = max(0, counted - done.frozen - done.graded)
    kept = len(results) - len(done.students)
    here = f" ({len(done.students)} in this run)" if kept and done.students else ""
    say(
        f"\nStudents: {len(results)}{here}. "
        f"Notebooks run: {done.graded}; graded before with the same code: {reused}."
    )
    say(f"Course:       {done.course.root}")
    say(f"Grades:       {out / 'grades.csv'}")
    say(f"Class report: {out / 'report.html'}")
    say(f"Feedback:     {out / 'feedback'}")
    if pending := sum(len(result.pending(a)) for result in results for a in shown):
        command = f"autograder mark --out {shlex.quote(str(out))}"
        say(f"Next: mark {pending} written answers with `{command}`.")
    else:
        say(f"Next: `{returns}`, to return the grades in {out}.")


def _few(students: Sequence[str]) -> str:
    more = len(students) - MOST_NAMES
    return ", ".join(students[:MOST_NAMES]) + (f" and {more} more" if more > 0 else "")


def _holds(results: Sequence[StudentResult]) -> list[str]:
    """One line for each reason, so that thirty late students do not hide one damaged file."""
    students = defaultdict(list)
    for kind in (kind for kind in Kind if kind is not Kind.UNMARKED):
        for result in results:
            for a, outcome in result.assignments.items():
                for hold in (hold for hold in outcome.holds if hold.kind is kind):
                    students[f"{a}, {kind}: {hold.why} {hold.remedy}"].append(result.student)
    return [f"{_few(names)}: {reason}" for reason, names in students.items()]


def _flags(results: Sequence[StudentResult]) -> list[str]:
    students = defaultdict(list)
    for result in results:
        held = {f"{a}: {hold}" for a, o in result.assignments.items() for hold in o.holds}
        for flag in (flag for flag in result.flags if flag not in held):
            students[flag].append(result.student)
    return [f"{_few(names)}: {flag}" for flag, names in students.items()]


def _by_student(results: Sequence[StudentResult], assignments: Sequence[str]) -> Table:
    columns = [Column(name, justify="right") for name in assignments]
    students = Column("Student", overflow="fold", max_width=40)
    table = Table(students, *columns, **_PLAIN_TABLE)
    for result in results:
        cells = [
            f"{points(result.total(a) or 0)}/{points(_marked_out_of(result, a))}"
            if result.standing(a) is State.GRADED
            else _BRIEFLY[result.standing(a)]
            for a in assignments
        ]
        table.add_row(plain(result.student), *cells)
    if any(result.pending(a) for result in results for a in assignments):
        table.caption = "Out of the points marked so far."
    return table


def _marked_out_of(result: StudentResult, assignment: str) -> float:
    waiting = sum(result.written[name].max_score for name in result.pending(assignment))
    return result.maximum(assignment) - waiting


def _totals(results: Sequence[StudentResult], assignments: Sequence[str]) -> Table:
    names = (*(state.value.capitalize() for state in State), "Lowest", "Median", "Highest")
    columns = [Column(name, justify="right") for name in names]
    table = Table("Assignment", *columns, **_PLAIN_TABLE)
    for a in assignments:
        states = [result.standing(a) for result in results]
        totals = [r.total(a) or 0 for r in results if r.standing(a) is State.GRADED]
        spread = [points(f(totals)) if totals else "" for f in (min, statistics.median, max)]
        table.add_row(a, *(str(states.count(state)) for state in State), *spread)
    if any(result.pending(a) for result in results for a in assignments):
        table.caption = "Scores leave out the written answers that wait for marks."
    return table
