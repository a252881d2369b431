import os
from contextlib import closing
from pathlib import Path

import pytest

from autograder.course import Course
from autograder.grading import snapshot
from autograder.grading.jobs import Job, Judges, Plan, secrets_of
from autograder.worker.sandbox import best_available


@pytest.fixture(scope="session")
def course():
    return Course.load(Path(__file__).parents[2])


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and labelled answers, which is not ours to redistribute."""
    if "AUTOGRADER_SHARED" not in os.environ:
        pytest.skip("set AUTOGRADER_SHARED to run on the real files")
    return Path(os.environ["AUTOGRADER_SHARED"]).resolve()


@pytest.fixture(scope="session")
def grade(course):
    """grade(cells, assignment, only, visibility) gives a verdict, from one warm, locked grader."""
    assignments = tuple(a for a in course.select() if course.solution(a).exists())
    files = snapshot.take(course, assignments)
    with closing(
        Judges(Plan(files, assignments, best_available(), secrets_of(course.root)))
    ) as judges:
        yield lambda cells, assignment="01_cells", *rest: judges.grade(
            Job(assignment, cells, *rest)
        )
