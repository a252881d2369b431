"""What the commands that open an --out folder share. A student's kit has none of them."""

from pathlib import Path

from autograder.commands import course_was_named
from autograder.core.course import Course
from autograder.records import origin


def course_of(out: Path, found: Course) -> Course:
    """The course that was named, or else the one that graded `out`, wherever this is run."""
    return found if course_was_named() else origin.course_of(out, found)
