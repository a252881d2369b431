"""A student's feedback, as one self-contained page."""

from collections.abc import Sequence
from functools import lru_cache

from markupsafe import Markup

from autograder.core.course import Course
from autograder.core.results import AssignmentResult, State, StudentResult
from autograder.core.verdict import ExerciseResult, Status
from autograder.reports.pages import template

LABELS = {
    Status.PASSED: "Passed",
    Status.FAILED: "Not yet",
    Status.NOT_ATTEMPTED: "Not attempted",
    Status.TIMED_OUT: "Timed out",
    Status.CRASHED: "Crashed",
    Status.GRADER_ERROR: "Our fault",
}


def of_exercise(exercise: ExerciseResult) -> str:
    """What the grader says of one exercise, as on the student's page."""
    if exercise.auto_score is not None:
        exercise = exercise.model_copy(update={"score": exercise.auto_score})
    return template("exercise.html").render(exercise=exercise)


def _scored(name: str, exercise: ExerciseResult, outcome: AssignmentResult) -> Markup:
    """One exercise's box on the page."""
    graded, ran = outcome.state is State.GRADED, bool(outcome.course_digest)
    return _scored_once(name, exercise.model_dump_json(), graded, ran)


@lru_cache(2048)  # Most students have the same result for most exercises.
def _scored_once(name: str, stored: str, graded: bool, ran: bool) -> Markup:
    exercise, page = ExerciseResult.model_validate_json(stored), template("scored.html")
    shown = {"name": name, "exercise": exercise, "graded": graded, "ran": ran}
    return Markup(page.render(shown, labels=LABELS, of_exercise=of_exercise))


def render(course: Course, result: StudentResult, assignments: Sequence[str] = ()) -> str:
    """The page for these assignments, or else for all."""
    shown = [a for a in course.select(assignments) if a in result.assignments]
    return template("feedback.html").render(
        config=course.config,
        result=result,
        handed_in=[a for a in shown if result.handed_in(a)],
        missing=[a for a in shown if not result.handed_in(a)],
        scored=_scored,
        graded=State.GRADED,
    )
