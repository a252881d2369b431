"""Grade a class: intake, jobs, the gradebook, then the files in --out."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from autograder import intake, ledger, similarity, store, term
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_whole
from autograder.grading import snapshot
from autograder.grading.jobs import Job, Plan, run_locally, secrets_of
from autograder.ledger import Change, Graded
from autograder.lms import apply_roster
from autograder.reports import feedback, gradesheet, overview
from autograder.results import State, Status, StudentResult, Verdict
from autograder.spreadsheet import csv_bytes
from autograder.submission import Handin, Submission
from autograder.worker.sandbox import Sandbox, why_no_landlock

Progress = Callable[[int, int], None]  # Notebooks done, and notebooks to do.


@dataclass
class Batch:
    results: list[StudentResult] = field(default_factory=list)  # Everyone in --out.
    students: set[str] = field(default_factory=set)  # Those found in this run.
    gone: list[str] = field(default_factory=list)  # No longer in the folder they were found in.
    superseded: list[str] = field(default_factory=list)  # Whose later hand-in was kept.
    changes: list[Change] = field(default_factory=list)
    graded: int = 0  # Notebooks that ran.
    reused: int = 0  # Notebooks whose code had been graded before, in this run or an earlier one.
    faults: int = 0  # Notebooks on which the grader failed.


def grade(
    course: Course,
    paths: Sequence[Path],
    out: Path,
    assignments: Sequence[str] = (),
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    sandbox: Sandbox = Sandbox.LANDLOCK,
    roster: Path | None = None,
    progress: Progress = lambda _done, _total: None,
) -> Batch:
    if sandbox is Sandbox.LANDLOCK and not scheduler and (reason := why_no_landlock()):
        raise UserError(
            f"Students' code cannot be locked up here: {reason}. Grade on a machine that can, or "
            "pass --no-sandbox to let their code run with all of your rights."
        )
    chosen = course.select(assignments)
    term.check_inputs(course)
    handins = intake.collect(paths, course, skip=[out])
    if roster:
        handins = apply_roster(roster, handins)
    present = [a for a in chosen if any(a in handin.submissions for handin in handins)]
    secrets = secrets_of(course.root, course.root / "solutions", course.root / "tests", out, *paths)
    plan = Plan(snapshot.take(course, present), tuple(present), sandbox, secrets)

    def run_jobs(pending: Sequence[Job]) -> Iterator[tuple[int, Verdict]]:
        if scheduler is None:
            return run_locally(plan, pending, jobs)
        from autograder.grading.cluster import run_on_cluster  # Dask is optional.

        return run_on_cluster(plan, pending, scheduler)

    run = ledger.Run(
        course,
        chosen,
        expected=frozenset(chosen if assignments or not present else present),
        folders=frozenset(_identity(path) for path in paths),
        rostered=roster is not None,
    )
    batch = Batch(students={handin.student for handin in handins})
    with store.opened(out) as memory:
        handins = _without_superseded(run, handins, memory, batch)
        graded = _verdicts(course, plan, handins, memory, run_jobs, progress, batch)
        batch.results, batch.gone = _merged(run, handins, graded, memory, out)
        _flag_outdated(course, sandbox, batch.results, graded)
        term.record(course, out, handins, batch.results, memory.staging)
        _write(course, out, batch, memory.staging)
        pairs = similarity.find(course, batch.results, handins, out / store.FOLDER)
        report = overview.render(course, batch.results, pairs)
        write_whole(out / "report.html", report, memory.staging)
    return batch


def _identity(path: Path) -> str:
    """Tells whether a later run searched the same place. A zip is a new place if it has changed."""
    size = "" if path.is_dir() else str(path.stat().st_size)
    return snapshot.digest([str(path.resolve()), size])[:12]


def _version(submission: Submission) -> str:
    return snapshot.digest([cell.source for cell in submission.cells])


def _without_superseded(
    run: ledger.Run, handins: Sequence[Handin], memory: store.Store, batch: Batch
) -> list[Handin]:
    """Grading the first download again must not undo a resubmission that came in a later one."""
    elsewhere = {
        (result.student, assignment)
        for result in memory.students()
        for assignment, entry in result.assignments.items()
        if entry.state is State.GRADED and not run.looked_again(entry)
    }

    def superseded(student: str, assignment: str, submission: Submission) -> bool:
        if assignment not in run.assignments or (student, assignment) not in elsewhere:
            return False
        versions, version = memory.versions(student, assignment), _version(submission)
        seen_here = any((version, place) in versions for place in run.folders)
        return seen_here and versions[-1][0] != version

    current = []
    for handin in handins:
        kept = {a: s for a, s in handin.submissions.items() if not superseded(handin.student, a, s)}
        if len(kept) < len(handin.submissions):
            batch.superseded.append(handin.student)
        current.append(replace(handin, submissions=kept))
    return current


def _course_digest(course: Course, files: snapshot.Files, assignment: str, sandbox: Sandbox) -> str:
    # A grade from an unlocked worker could have been forged, so a locked run does not reuse it.
    return snapshot.digest([snapshot.course_digest(course, files, assignment), sandbox])


def _verdicts(
    course: Course,
    plan: Plan,
    handins: Sequence[Handin],
    memory: store.Store,
    run_jobs: Callable[[Sequence[Job]], Iterator[tuple[int, Verdict]]],
    progress: Progress,
    batch: Batch,
) -> dict[str, dict[str, Graded]]:
    """By student and assignment. Each is stored as it arrives, so an interrupted run resumes."""
    waiting: dict[tuple[str, str], list[str]] = defaultdict(list)
    jobs: dict[tuple[str, str], Job] = {}
    # Slow assignments go first, so that the quick ones fill the gaps at the end.
    for assignment in reversed(plan.assignments):
        version = _course_digest(course, plan.files, assignment, plan.sandbox)
        for handin in handins:
            submission = handin.submissions.get(assignment)
            if submission and not submission.unreadable:
                code = snapshot.code_digest(submission.cells)
                waiting[code, version].append(handin.student)
                jobs[code, version] = Job(assignment, submission.cells)

    graded: dict[str, dict[str, Graded]] = defaultdict(dict)

    def share(key: tuple[str, str], verdict: Verdict) -> None:
        for student in waiting[key]:
            graded[student][jobs[key].assignment] = Graded(verdict, *key)

    pending = []
    for key in jobs:
        if verdict := memory.verdict("".join(key)):
            share(key, verdict)
        else:
            pending.append(key)
    batch.graded = len(pending)
    batch.reused = sum(map(len, waiting.values())) - len(pending)
    if pending:
        progress(0, len(pending))
        with closing(run_jobs([jobs[key] for key in pending])) as finished:  # type: ignore[type-var]
            for done, (index, verdict) in enumerate(finished, 1):
                if any(r.status is Status.GRADER_ERROR for r in verdict.exercises.values()):
                    batch.faults += 1
                else:
                    memory.remember("".join(pending[index]), verdict)
                share(pending[index], verdict)
                progress(done, len(pending))
    return graded


def _merged(
    run: ledger.Run,
    handins: Sequence[Handin],
    graded: dict[str, dict[str, Graded]],
    memory: store.Store,
    out: Path,
) -> tuple[list[StudentResult], list[str]]:
    found = {handin.student: handin for handin in handins}
    results: dict[str, StudentResult] = {}
    gone = []
    for earlier in memory.students():
        student = earlier.student
        absent = Handin(student, notes=earlier.notes, flags=earlier.flags)
        result = run.merge(found.get(student, absent), graded.get(student, {}), earlier)
        if student in found or any(map(result.handed_in, result.assignments)):
            results[student] = result
        elif run.still_missing(earlier):
            results[student] = earlier
        else:
            gone.append(student)
            for path in (f"results/{student}.json", f"feedback/{student}.html"):
                (out / path).unlink(missing_ok=True)
    for student in found.keys() - results.keys():
        results[student] = run.merge(found[student], graded.get(student, {}), None)
    memory.replace_students(results.values(), gone)
    memory.add_versions(
        (handin.student, assignment, _version(submission), place)
        for handin in handins
        for assignment, submission in handin.submissions.items()
        if assignment in run.assignments
        for place in run.folders
    )
    return [results[student] for student in sorted(results)], gone


def _flag_outdated(
    course: Course,
    sandbox: Sandbox,
    results: Sequence[StudentResult],
    graded: dict[str, dict[str, Graded]],
) -> None:
    @cache
    def current(assignment: str) -> str:
        return _course_digest(course, snapshot.take(course, [assignment]), assignment, sandbox)

    for result in results:
        for assignment, entry in result.assignments.items():
            kept = entry.course_digest and assignment not in graded.get(result.student, {})
            if kept and entry.course_digest != current(assignment):
                top = (entry.file or "").partition("/")[0]
                download = top if top.lower().endswith(".zip") else "its download"
                entry.flags.append(
                    f"Graded before the suites, points or software changed. Grade {download} again."
                )


def _write(course: Course, out: Path, batch: Batch, staging: Path) -> None:
    for result in batch.results:
        ledger.gather_remarks(result)
        path = out / "results" / f"{result.student}.json"
        data = result.model_dump_json(indent=1).encode()
        with suppress(FileNotFoundError, ValidationError):
            if (before := path.read_bytes()) != data:
                batch.changes += ledger.changes(StudentResult.model_validate_json(before), result)
        write_whole(path, data, staging)
        page = feedback.render(course, result)
        write_whole(out / "feedback" / f"{result.student}.html", page, staging)
    write_whole(out / "grades.csv", gradesheet.render(course, batch.results), staging)
    if batch.changes:
        write_whole(out / "changes.csv", csv_bytes([Change._fields, *batch.changes]), staging)
