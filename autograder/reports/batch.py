"""One run: downloads go into the records, and every file in --out is derived from those."""

import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.core.course import Course
from autograder.core.results import StudentResult
from autograder.core.spreadsheet import csv_bytes
from autograder.core.submission import Download, Roster
from autograder.platforms.downloads import collect
from autograder.platforms.rosters import read_roster
from autograder.records import extensions, history, origin, term
from autograder.records.arrivals import Arrival
from autograder.records.facts import Facts
from autograder.records.rows import Change, Extension, HandIn, Role, now
from autograder.records.standing import standing
from autograder.records.term import Term
from autograder.records.verdicts import Grading, RunOptions
from autograder.reports import feedback, gradesheet, overview, same_words, similarity
from autograder.reports.brief import briefly
from autograder.reports.similarity import earlier
from autograder.runners.jobs import secrets_of

_DEFAULT = RunOptions()


@dataclass
class Batch:
    """What a run did, for its summary."""

    course: Course
    results: list[StudentResult]  # Everyone in --out, in order of id.
    changes: list[Change] = field(default_factory=list)
    graded: int = 0  # Notebooks that ran.
    frozen: int = 0  # Notebooks whose cells were never stored, so that they cannot be run again.
    faults: int = 0  # Notebooks on which the grader failed.
    students: set[str] = field(default_factory=set)  # Those found in this run.
    superseded: list[str] = field(default_factory=list)  # Whose file in this run does not count.
    unmatched: list[Extension] = field(default_factory=list)  # Lines that fit no single student.
    listed: Sequence[str] = ()  # The assignments that its roster was for.
    dry_run: bool = False

    def unclaimed_extensions(self) -> set[str]:
        """The assignments for which an extension that fits nobody is still running."""
        dues = ((row, extensions.due_of(self.course.config, row)) for row in self.unmatched)
        return {row.assignment for row, due in dues if due and due > now()}


def grade(
    course: Course,
    paths: Sequence[Path],
    out: Path,
    assignments: Sequence[str] = (),
    *,
    roster: Path | None = None,
    options: RunOptions = _DEFAULT,
    dry_run: bool = False,
) -> Batch:
    """Read the downloads, store their hand-ins, grade what is new, and write every file.

    With no paths, this brings the files up to date with the course and the marks.
    """
    # Bad input is refused before any work is done.
    course.select(assignments)
    extensions.read(course)
    listed = read_roster(roster, course.config.zone_of_downloads, assignments) if roster else None
    if paths:
        options.check_sandbox()
    options = replace(options, secrets=secrets_of(*paths))
    with tempfile.TemporaryFile() as shelf:
        downloads = collect(paths, course, [out], bool(listed), shelf)
        return take(course, out, downloads, assignments, listed, options, dry_run)


def take(
    course: Course,
    out: Path,
    downloads: list[Download],
    assignments: Sequence[str] = (),
    roster: Roster | None = None,
    options: RunOptions = _DEFAULT,
    dry_run: bool = False,
) -> Batch:
    """`grade`, for downloads that have been read. It empties that list once they are stored."""
    named = course.select(assignments) if assignments else []
    options = replace(options, secrets=options.secrets + secrets_of(out))
    with (term.on_a_copy if dry_run else term.opened)(course, out, bool(downloads)) as opened:
        arrival = Arrival(opened.facts(), downloads, named, roster)
        return publish(opened, options, arrival, dry_run)


def publish(
    opened: Term,
    options: RunOptions = _DEFAULT,
    arrival: Arrival | None = None,
    dry_run: bool = False,
) -> Batch:
    """Check the solutions, store what has arrived, grade, and only then write the files."""
    course, store = opened.course, opened.store
    lines = extensions.read(course)
    hidden = course.root, course.root / "solutions", course.root / "tests", opened.out
    options = replace(options, secrets=options.secrets + secrets_of(*hidden))
    arriving = arrival.notebooks() if arrival else Counter()
    wanted = {*arriving, *(hand_in.assignment for hand_in in _to_grade(opened.facts()))}
    with similarity.opened(course, opened.out / term.CACHE) as comparer:
        with closing(Grading(course, store, wanted, options)) as grading:
            grading.check_solutions(arriving.total())
            with opened.changing():
                counter = store.counter
                found = arrival.store() if arrival else ()
                extensions.take(store, lines, counter)
            origin.prepare(course, opened.out)
            hand_ins = _to_grade(opened.facts())
            grading.grade({(h.assignment, h.content) for h in hand_ins}, comparer.add_code)
        facts = opened.facts()
        facts.keep_work(hand_ins)
        everyone = (standing(facts, known) for known in sorted(s.student for s in store.students))
        each = everyone if dry_run else _written(opened, facts, everyone)
        results = list(map(briefly, each) if options.brief else each)
        pairs = {} if dry_run else comparer.of_class(facts, results, earlier.kept(opened.out))
    with store.transaction():
        changes = [change for result in results for change in history.record(store, result)]
    done = Batch(course, results, changes, grading.ran, grading.frozen, grading.faults)
    done.dry_run, done.listed = dry_run, arrival.listed if arrival else ()
    done.unmatched = [r for a in course.select() for r in facts.extensions.get(("", a), ())]
    _note_found(done, facts, found)
    if not dry_run:
        opened.back_up()
        opened.write("grades.csv", gradesheet.render(course, results))
        alike = same_words.of_class(opened, facts, results)
        opened.write("report.html", overview.render(course, results, pairs, alike))
        if len(store.changes):
            opened.write("changes.csv", _changes(sorted(store.changes, key=lambda c: c.number)))
    return done


def _to_grade(facts: Facts) -> list[HandIn]:
    """Those that count, and those that they replaced, to notice one that lowers a grade."""
    teams = (team for team in facts.store.teams if team.assignment in facts.config.assignments)
    choices = (facts.choice(member, team.assignment) for team in teams for member in team.members)
    found = {h.number: h for c in choices if c.counts for h in (c.counts, *c.replaced)}
    return [hand_in for hand_in in found.values() if hand_in.content]


def _written(opened: Term, facts: Facts, each: Iterator[StudentResult]) -> Iterator[StudentResult]:
    """Write each student's files as their result passes."""
    begun = [a for a in opened.course.select() if facts.counted(a)]
    for result in each:
        opened.write(f"results/{result.student}.json", result.published())
        opened.write(
            f"feedback/{result.student}.html", feedback.render(opened.course, result, begun)
        )
        yield result
    # Ids go when a student leaves the roster, joins another's row or proves to be a group.
    students = {known.student for known in facts.store.students}
    for path in opened.out.glob("results/*.json"):
        if path.stem not in students:
            (opened.out / "feedback" / f"{path.stem}.html").unlink(missing_ok=True)
            path.unlink()


def _changes(changes: Sequence[Change]) -> bytes:
    rows = ([c.student, c.assignment, c.before, c.after, c.why, c.at.isoformat()] for c in changes)
    return csv_bytes([["student", "assignment", "before", "after", "why", "when"], *rows])


def _note_found(done: Batch, facts: Facts, found: Collection[int]) -> None:
    """Tell the summary whose files this run found, and whose do not count."""
    superseded = set()
    for hand_in in map(facts.store.hand_ins.__getitem__, found):
        for student in facts.store.teams[hand_in.team].members:
            done.students.add(student)
            counts = facts.choice(student, hand_in.assignment).counts
            if hand_in.role is Role.WORK and not (counts and counts.number in found):
                superseded |= (
                    {student} if not counts or counts.content != hand_in.content else set()
                )
    done.superseded = sorted(superseded)
