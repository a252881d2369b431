"""What a student has left as it was handed out: written answers, or the whole notebook."""

import re
from collections.abc import Sequence

from autograder.core.course import Course
from autograder.core.submission import Cell, Submission
from autograder.notebooks.ordered import attempted
from autograder.notebooks.reading import read_cells
from autograder.selfcheck.recording import Recording, recording_path


def starter_of(course: Course, assignment: str) -> tuple[Cell, ...]:
    if course.solution(assignment).is_file():
        path = course.starter(assignment)
        return read_cells(path.read_bytes(), path.name) if path.is_file() else ()
    return Recording.load(recording_path(course, assignment)).starter


def _lines(cell: Cell) -> list[str]:
    return [line.strip() for line in cell.source.splitlines() if line.strip()]


def blank_answers(course: Course, assignment: str, submission: Submission) -> list[str]:
    """The heading and id of each written question under which the student has added no text.

    Editors drop cells' ids, and students answer in a new cell or in the question's own. So any new
    line counts, from the question down to the next cell that was handed out. In a notebook with an
    earlier wording, new lines cannot be told from the handout's, so only the answer's cell counts.
    """
    if submission.unreadable or not course.config.assignments[assignment].written:
        return []
    spec, starter = course.config.assignments[assignment], starter_of(course, assignment)
    given = {line for cell in starter for line in _lines(cell)}
    blank = []
    for at, cell in enumerate(starter):
        if at and cell.grade_id and cell.grade_id in spec.written:
            question, following = starter[at - 1], starter[at + 1 : at + 2]
            written = [c for c in submission.cells if c.grade_id == cell.grade_id]
            written += _between(submission.cells, question, following)
            if given.issuperset(line for c in written for line in _lines(c)):
                blank.append(_title(cell.grade_id, question))
    return blank


def _between(cells: Sequence[Cell], first: Cell, following: Sequence[Cell]) -> Sequence[Cell]:
    """From one cell of the handout up to the next, or nothing if either is not there."""
    lines = [_lines(cell) for cell in cells]
    starts = [k for k, own in enumerate(lines) if set(own).issuperset(_lines(first))]
    if not starts:
        return ()
    if not following:
        return cells[starts[0] :]
    ends = (k for k in range(starts[0] + 1, len(cells)) if lines[k][:1] == _lines(following[0])[:1])
    return cells[starts[0] : next(ends, starts[0])]


def _title(name: str, question: Cell) -> str:
    headings = re.findall(r"(?m)^#+ +(.*?)\s*(?:\([\d.]+ points?\))?$", question.source)
    return f'"{headings[-1]}" ({name})' if headings else name


def is_started(course: Course, assignment: str, submission: Submission) -> bool:
    spec = course.config.assignments[assignment]
    starter = starter_of(course, assignment) if spec.in_order else ()
    return bool(
        submission.unreadable
        or attempted(spec, submission.cells, starter)
        or len(blank_answers(course, assignment, submission)) < len(spec.written)
    )
