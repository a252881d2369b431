"""A sample class for any course, made from its solutions, starters and mistake catalogue."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from autograder.authoring.starters import generate
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.results import Kind
from autograder.grading.mistakes import Mistake, defining_cell, load_catalogue
from autograder.notebooks import markers
from autograder.notebooks.reading import read_cells
from autograder.records import decisions, term
from autograder.records.marks import Entered, Marks

STUDENTS = (
    "sample-01-perfect",
    "sample-02-untidy",
    "sample-03-one-slip",
    "sample-04-same-slip",
    "sample-05-many-slips",
    "sample-06-carried-forward",
    "sample-07-endless-loop",
    "sample-08-original",
    "sample-09-copy",
    "sample-10-half-done",
    "sample-11-truncated",
    "sample-12-blank",
)
_UNMARKED = STUDENTS[2:4]  # Left to try the marking page on.
_SLOW = 60  # With a CPU limit above this, an assignment has one distinct answer, graded once.
_COMMENT = re.compile(r"(?m)^ +# .*\n|  # .*")  # Those of the solution would be flagged as copied.
_OWN_HELPER = """def show_sizes(**values):
    report = []
    for label, value in sorted(values.items(), key=lambda item: item[0].lower()):
        if hasattr(value, "shape"):
            report.append(label + " is " + " by ".join(str(side) for side in value.shape))
        elif isinstance(value, (list, tuple, dict)) and len(value) > 0:
            report.append("%s holds %d things" % (label, len(value)))
    if len(report) > 99:
        print(" | ".join(report[:3]).strip(), end="\\n\\n")
"""

Answers = dict[str, str]  # The source of each exercise's cell.


def write_class(course: Course, out: Path) -> Path:
    """Write the notebooks, and return their folder. Nothing is ever deleted."""
    folder = out / "submissions"
    marker = folder / ".sample-class"
    ours = marker.is_file() or (out / term.CACHE / "demo").is_file()  # Format 1 marked it there.
    present = {path.stem for part in ("submissions", "results") for path in out.glob(f"{part}/*")}
    strangers = {name for name in present - set(STUDENTS) if not name.startswith(".")}
    if strangers or (not ours and out.is_dir() and any(out.iterdir())):
        raise UserError(f"{out} holds files that are not the demo's. Give --out a new folder.")

    lessons = [_Lesson(course, assignment) for assignment in course.select()]
    showcase = min(lessons, key=lambda lesson: max(lesson.seconds.values()))
    files = _showcase(showcase)
    for lesson in lessons:
        if lesson is not showcase:
            files |= _ordinary(lesson)
    write_whole(marker, "This folder holds a sample class.\n")
    for path, data in files.items():
        write_whole(folder / path, data)
    return folder


def act_as_ta(opened: term.Term) -> None:
    """Give sample marks to all but two students' answers, and accept the samples' blank ids."""
    with opened.changing() as facts:
        book = Marks(facts)
        for student in STUDENTS:
            for row in book.of_student(student):
                left = student in _UNMARKED and row.assignment == opened.course.select()[0]
                if row.written and row.work.content and not (row.mark or left):
                    score = row.points if row.work.answers.get(row.name) else 0
                    book.write(row, Entered(score, comment="A sample mark."), "Sample TA")
        decisions.settle(facts, STUDENTS, Kind.NO_ID, by="Sample TA")


class _Lesson:
    """The makings of one assignment's notebooks."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.id = assignment
        self.spec = course.config.assignments[assignment]
        self.starter = generate(course, assignment)
        path = course.solution(assignment)
        self.cells = read_cells(path.read_bytes(), path.name)
        self.right = {n: self.cells[defining_cell(self.cells, n)].source for n in self.names}
        limit = course.config.limits.cpu_seconds
        self.seconds = {n: e.cpu_seconds or limit for n, e in self.spec.exercises.items()}
        catalogue = load_catalogue(course, assignment)
        self.wrong = {
            name: [self.making(name, mistake) for mistake in catalogue[name].values()]
            for name in self.quickest
            if catalogue.get(name)
        }

    @property
    def names(self) -> list[str]:
        return list(self.spec.exercises)

    @property
    def quickest(self) -> list[str]:
        """The exercises with the lowest time limit, those worth most first."""
        names = [n for n in self.names if self.seconds[n] == min(self.seconds.values())]
        return sorted(names, key=lambda name: -self.spec.exercises[name].points)

    def making(self, name: str, mistake: Mistake) -> str:
        return mistake.applied_to(self.cells, name)[defining_cell(self.cells, name)].source

    def slips(self, exercises: slice, choice: int = 0) -> Answers:
        """A catalogued mistake in each of some exercises."""
        return {n: wrong[choice % len(wrong)] for n, wrong in list(self.wrong.items())[exercises]}

    def notebook(self, answers: Answers) -> dict[str, Any]:
        document = json.loads(self.starter)
        for cell in document["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            if name in answers:
                cell["source"] = _COMMENT.sub("", markers.unmarked(answers[name])).rstrip()
            elif name in self.spec.written and answers:
                cell["source"] = (
                    "A sample answer, with $0.5^{10}$ in it, waiting for a TA's **mark**."
                )
        return document

    def files(self, answers: Mapping[str, Answers]) -> dict[Path, bytes]:
        return {self.path(s): _saved(self.notebook(own)) for s, own in answers.items()}

    def path(self, student: str) -> Path:
        return Path(student, self.id, self.spec.notebook)


def _showcase(lesson: _Lesson) -> dict[Path, bytes]:
    """The quickest assignment, on which every student does what their name says."""
    perfect, untidy, one, same, many, carried, loop, original, copy, half, cut, blank = STUDENTS
    right, names, quick = lesson.right, lesson.names, lesson.quickest
    needed = [name for exercise in lesson.spec.exercises.values() for name in exercise.requires]
    bases = [name for name in needed if name in lesson.wrong][:1]
    leaves = [name for name in quick if name not in needed] or quick
    slip = lesson.slips(slice(1))
    # The answer is worked out, and never returned.
    unreturned = {leaves[0]: re.sub(r"(?m)^    return ", "    result = ", right[leaves[0]])}
    endless = {leaves[-1]: lesson.making(leaves[-1], Mistake(body="while True:\n    pass\n"))}
    own = right | lesson.slips(slice(1, None, 2), choice=1)
    calling = markers.unmarked(right[quick[0]], "show_sizes(**locals())")
    own[quick[0]] = f"{_OWN_HELPER}\n\n{calling}"
    files = lesson.files(
        {
            perfect: right,
            one: right | slip,
            same: right | slip | unreturned,
            many: right | lesson.slips(slice(None)) | unreturned,
            carried: right | {name: lesson.wrong[name][0] for name in bases},
            loop: right | endless,
            original: own,
            copy: {name: _disguised(source) for name, source in own.items()},
            half: {name: right[name] for name in names[: len(names) // 2]} | slip,
            blank: {},
        }
    )
    files[lesson.path(cut)] = files[lesson.path(perfect)][: len(files[lesson.path(perfect)]) // 2]
    files[Path(untidy, "Downloads", "Untitled (3) FINAL.ipynb")] = _untidy(lesson.notebook(right))
    return files


def _ordinary(lesson: _Lesson) -> dict[Path, bytes]:
    """Another assignment. Identical notebooks are graded once, so there are few kinds."""
    _, _, one, same, many, *_, half, _, blank = STUDENTS
    answers: dict[str, Answers] = dict.fromkeys(STUDENTS, lesson.right)
    if max(lesson.seconds.values()) <= _SLOW:
        answers |= dict.fromkeys([one, same, many], lesson.right | lesson.slips(slice(2)))
    del answers[half]
    return lesson.files(answers | {blank: {}})


def _disguised(source: str) -> str:
    """The same code, with new variable names and layout, and other comments."""
    with suppress(SyntaxError):
        tree = ast.parse(source)
        fresh = (f"my_{number}" for number in count(1))
        for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
            nodes = list(ast.walk(function))
            variables = [node for node in nodes if isinstance(node, ast.Name)]
            parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
            assigned = {node.id for node in variables if isinstance(node.ctx, ast.Store)}
            renamed = dict(zip(sorted(assigned - parameters), fresh, strict=False))
            for node in variables:
                node.id = renamed.get(node.id, node.id)
        return f"# All my own work.\n{ast.unparse(tree)}"
    return source


def _untidy(document: dict[str, Any]) -> bytes:
    """No metadata, each code cell twice, and scratch code that fails or never ends."""
    scratch = ("!pip install something", "from google.colab import drive", "while True:\n    pass")
    blank: dict[str, Any] = {"cell_type": "code", "outputs": [], "execution_count": None}
    cells = [blank | {"source": source} for source in scratch]
    for cell in document["cells"]:
        cells += [cell] * (2 if cell["cell_type"] == "code" else 1)
    cells = [cell | {"metadata": {}, "id": f"cell-{n}"} for n, cell in enumerate(cells)]
    return _saved(document | {"cells": cells})


def _saved(document: dict[str, Any]) -> bytes:
    return json.dumps(document, indent=1).encode("utf-8")
