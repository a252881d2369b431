"""Check saved notebooks as the grader reads them: same intake, same slice, public suites."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from autograder.core.course import Course
from autograder.core.submission import Delivery, Submission
from autograder.core.verdict import ExerciseResult, Status, Verdict
from autograder.grading.assignment import AssignmentGrader
from autograder.grading.explanation import as_text
from autograder.grading.grader import probes
from autograder.grading.reference import LiveReference, Reference
from autograder.intake.bundle import Bundle
from autograder.intake.choose import fill
from autograder.intake.recognise import Recogniser
from autograder.intake.search import Search
from autograder.intake.tree import open_path
from autograder.selfcheck.advice import about_prerequisites
from autograder.selfcheck.recording import Recording, recording_path
from autograder.selfcheck.spawning import spawn
from autograder.selfcheck.start import BLANK, REPLACED, set_aside_old_checks, zips_in
from autograder.selfcheck.versions import id_problem
from autograder.selfcheck.written import blank_answers, is_started
from autograder.testing.suite import Suites, with_suites
from autograder.worker.session import Loading, WorkerSession

HIDDEN_ADDS = (
    "These are the public checks, not your grade. The hidden suites test what the handout states "
    "on other sizes, values and edge cases, and say whether quiz answers and numbers worked by "
    "hand are right: here only their form is checked. A person marks the written answers."
)
_NOT_WORK = ("autograder", "tests", "lessons", "source_data", "solutions", BLANK, REPLACED)


def check_saved(
    course: Course, paths: Sequence[Path] = (), assignments: Sequence[str] = ()
) -> dict[str, Verdict]:
    """A verdict for each assignment, handed in or not. All the paths are one student's."""
    delivery = find_work(course, paths)
    verdicts = check_delivery(course, delivery, course.select(assignments))
    for name in verdicts.keys() & delivery.submissions.keys():
        if is_started(course, name, delivery.submissions[name]):
            blank = blank_answers(course, name, delivery.submissions[name])
            verdicts[name].notes += (f"The written answer to {title} is blank." for title in blank)
            if problem := id_problem(course, name, delivery.submissions[name].cells):
                verdicts[name].notes.append(problem)
    return verdicts


def places_of_work(course: Course) -> list[Path]:
    root = course.root
    if (root / "solutions").is_dir():  # It may hold students' work, which nobody asked us to run.
        return [root / "assignments"]
    # A notebook's first cell unpacks kit.zip into kit/, beside the notebook.
    unpacked = root.name == "kit" and not (root / ".git").exists()
    return [root, *(sorted(root.parent.glob("*.ipynb")) if unpacked else ())]


def find_work(course: Course, paths: Sequence[Path] = ()) -> Delivery:
    """The file that the grader would pick for each assignment."""
    ours = [course.root / name for name in _NOT_WORK]
    skip = frozenset(map(str, [*ours, *zips_in(course.root), *zips_in(course.root.parent)]))
    bundle = Bundle("you", [open_path(path, skip) for path in paths or places_of_work(course)], "")
    delivery = Delivery("you")
    fill(delivery, Search(bundle, Recogniser(course.config)).run(), course.config)
    return delivery


def preferred_copy(course: Course, assignment: str, path: Path) -> str | None:
    """The other notebook that the grader would take, if it were given this one's folder."""
    beside = sorted(path.parent.glob("*.ipynb"))
    own = find_work(course, [path]).submissions.get(assignment)
    taken = find_work(course, beside).submissions.get(assignment) if beside[1:] else own
    if own and taken and taken.cells != own.cells and is_started(course, assignment, taken):
        return taken.file
    return None


def check_delivery(
    course: Course, delivery: Delivery, assignments: Sequence[str]
) -> dict[str, Verdict]:
    def work(suites: Suites) -> dict[str, Verdict]:
        verdicts = {}
        for name in assignments:
            submission = delivery.submissions.get(name)
            if submission is None:
                why = " ".join([f"We found no notebook for {name}.", *delivery.notes])
                verdicts[name] = _unchecked(course, name, Status.NOT_ATTEMPTED, why)
            elif submission.unreadable:
                verdicts[name] = _unchecked(course, name, Status.FAILED, submission.unreadable)
            else:
                verdicts[name] = _examine(course, name, suites, submission)
        return verdicts

    set_aside_old_checks(course.root)
    return with_suites(course, [course.suite("public", name) for name in assignments], work)


def _unchecked(course: Course, assignment: str, status: Status, why: str) -> Verdict:
    blank = partial(ExerciseResult, assignment=assignment, score=0, summary=why, feedback=why)
    exercises = course.config.assignments[assignment].exercises
    return Verdict(
        exercises={name: blank(max_score=e.points, status=status) for name, e in exercises.items()},
        notes=[why],
    )


def _examine(course: Course, assignment: str, suites: Suites, submission: Submission) -> Verdict:
    start = partial(spawn, probes(course))
    with ExitStack() as cleanup:
        reference: Reference
        if course.solution(assignment).is_file():
            reference = LiveReference(
                course,
                assignment,
                lambda program: WorkerSession(start, Loading(program), course.config.limits),
            )
            cleanup.callback(reference.rest)
        else:
            reference = Recording.load(recording_path(course, assignment))
        grader = AssignmentGrader(course, assignment, suites, reference, start, "public")
        if isinstance(reference, Recording):
            grader.starter = reference.starter
        verdict = grader.grade(submission.cells)
    verdict.notes[:0] = submission.notes
    if isinstance(reference, Recording):
        _point_at_prerequisites(course, assignment, verdict.exercises)
    return verdict


def _point_at_prerequisites(
    course: Course, assignment: str, results: dict[str, ExerciseResult]
) -> None:
    spec = course.config.assignments[assignment]
    wrong = [
        name
        for name in spec.grading_order()
        if results[name].status in (Status.FAILED, Status.TIMED_OUT, Status.CRASHED)
    ]
    for name in wrong:
        result = results[name]
        advice = about_prerequisites([p for p in wrong if p in spec.prerequisites(name)])
        result.summary = f"{advice} {result.summary}".strip()
        result.feedback = as_text(result)
