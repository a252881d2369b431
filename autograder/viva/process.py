"""A grader process that writes papers. `runners` starts it, as it starts one that grades."""

from collections.abc import Sequence

from autograder.core.submission import Cell
from autograder.grading.grader import CourseGrader
from autograder.runners import process
from autograder.viva.paper import write_paper
from autograder.viva.questions import Paper


def _write(
    grader: CourseGrader, assignment: str, cells: Sequence[Cell], passed: Sequence[str], seed: str
) -> Paper:
    return write_paper(grader.for_notebook(assignment, cells), cells, passed, seed)


if __name__ == "__main__":
    process.main(_write)
