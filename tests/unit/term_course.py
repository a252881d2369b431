"""A two-exercise course and its students' results, for the tests of autograder.records."""

import csv
import json
import re
import tempfile
from pathlib import Path

import nbformat
import yaml
from click.testing import CliRunner
from intake_samples import write
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.cli import main
from autograder.core.config import parse_config
from autograder.core.course import Course
from autograder.core.submission import Cell
from autograder.core.verdict import ExerciseResult, Verdict
from autograder.records import marks
from autograder.records.marks import Entered
from autograder.records.verdicts import RunOptions
from autograder.reports import batch
from autograder.worker.sandbox import Sandbox

WHY = "### Written answer: why\n\nWhy does it double?"
HOW = "### Written answer: how\n\nHow would you halve it?"
WORKSHEET = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,"
    "Last modified (submission),Last modified (grade)\n"
)
POWERS = [Cell("code", f"def {name}(x):\n    return x") for name in ("square", "cube")]


def solution_cells():
    def named(cell, name):
        cell.metadata.nbgrader = {"grade_id": name}
        return cell

    def exercise(name, body):
        source = f"def {name}(x):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
        check = new_code_cell(f'check("{name}")')
        return [named(new_code_cell(source), name), named(check, f"check_{name}")]

    def written(name, question):
        scheme = f"### BEGIN SOLUTION\nSecret scheme for {name}.\n### END SOLUTION"
        return [new_markdown_cell(question), named(new_markdown_cell(scheme), name)]

    return [
        new_markdown_cell("# Sums"),
        *exercise("double", "return x + x"),
        *written("why", WHY),
        *exercise("halve", "return x / 2"),
        *written("how", HOW),
        new_markdown_cell("## Reading"),
    ]


def make_course(root, cells=None, top=None, second=None, **assignment):
    sums = {
        "title": "Sums",
        "notebook": "sums.ipynb",
        "exercises": {"double": {"points": 50}, "halve": {"points": 30}},
        "written": {"why": 12, "how": 8},
    }
    config = {
        "course_id": "maths",
        "title": "Maths",
        "seeds": {"public": 1},
        "timezone": "Asia/Kolkata",
        "late": {"percent_per_day": 10, "grace_minutes": 15},
        "assignments": {"a1": sums | assignment},
    }
    (root / "solutions/a1").mkdir(parents=True, exist_ok=True)
    if second is not None:
        exercises = {"square": {"points": 60}, "cube": {"points": 40}}
        powers = {"title": "Powers", "notebook": "powers.ipynb", "exercises": exercises}
        config["assignments"]["a2"] = powers | second
        write(root, {"solutions/a2/powers.ipynb": work(POWERS)})
    text = yaml.safe_dump(config | (top or {}), sort_keys=False)
    (root / "grading.yml").write_text(text, encoding="utf-8")
    nbformat.write(new_notebook(cells=cells or solution_cells()), root / "solutions/a1/sums.ipynb")
    return Course.load(root)


def marking_course(root):
    """`why` has a rubric: 4, then 4 or only 2, then 4."""
    cells = solution_cells()
    scheme = (
        "\n\n**Marking scheme**\n\n- 4: names the sum.\n"
        '- 4: says why. Give 2 for "it grows".\n- 4: checks $x = 0$.\n### END'
    )
    cells[4].source = cells[4].source.replace("\n### END", scheme)
    return make_course(root, cells)


def student_cells(why="Because it adds.", double="return 2 * x"):
    return [
        Cell("markdown", "# Sums"),
        Cell("code", f"def double(x):\n    {double}", "double"),
        Cell("code", 'check("double")', "check_double"),
        Cell("markdown", WHY),
        Cell("markdown", why, "why"),
        Cell("code", "def halve(x):\n    return x * 0.5", "halve"),
        Cell("code", 'check("halve")', "check_halve"),
        Cell("markdown", HOW),
        Cell("markdown", "Divide by two.", "how"),
        Cell("markdown", "## Reading"),
    ]


def pretend(plan, jobs):
    """Stands in for the grader. `# double scores 20` in a notebook sets that exercise's share."""
    config = parse_config(plan.files["grading.yml"])
    for index, job in enumerate(jobs):
        text = "\n".join(cell.source for cell in job.cells)
        told = dict(re.findall(r"# (\w+) scores (\w+)", text))
        exercises = {}
        for name, x in config.assignments[job.assignment].exercises.items():
            score = told.get(name, x.points if f"def {name}(" in text else 0)
            exercises[name] = ExerciseResult(
                assignment=job.assignment,
                score=0 if score == "error" else score,
                max_score=x.points,
                status="grader_error" if score == "error" else "passed",
            )
        yield index, Verdict(exercises=exercises)


def work(cells=None, **scores):
    """A notebook's bytes, with full marks unless `scores` says otherwise."""
    told = [Cell("code", f"# {name} scores {score}") for name, score in scores.items()]
    cells = [
        {"cell_type": kind, "source": source, "metadata": {"nbgrader": {"grade_id": name}}}
        for kind, source, name in [*(cells or student_cells()), *told]
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}).encode()


def grade(course, *downloads, assignments=(), roster=None, **more):
    """Grade into the course's grades/. A download is a path, or a dict of files."""
    paths = [
        write(Path(tempfile.mkdtemp(dir=course.root), "submitted"), d) if isinstance(d, dict) else d
        for d in downloads
    ]
    listed = roster and write(course.root, {"roster.csv": roster.encode()}) / "roster.csv"
    options = RunOptions(Sandbox.NONE, pretend)
    grade.done = batch.grade(
        course, paths, course.root / "grades", assignments, roster=listed, options=options, **more
    )
    return {result.student: result for result in grade.done.results}


def regrade(course, cells=None, at=None, **scores):
    """Asha's result after she hands this in, through nbgrader's exchange if there is a time."""
    stamp = {"asha/a1/timestamp.txt": str(at).encode()} if at else {}
    return grade(course, {"asha/a1/sums.ipynb": work(cells, **scores)} | stamp)["asha"]


def mark(course, name, score, extra=None, comment="", student="asha", **rest):
    """What the marking page does."""
    with marks.opened(course, course.root / "grades", write=True) as book:
        [row] = (row for row in book.of_student(student) if row.name == name)
        return book.write(row, Entered(score, extra, comment, **rest), "Sample TA")


def rows(course, student="asha"):
    """What a marker would see, by question."""
    with marks.opened(course, course.root / "grades") as book:
        return {row.name: row for row in book.of_student(student)}


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def flagged(results):
    return {student: " ".join(r.flags) for student, r in results.items() if r.flags}


def totals(results, assignment="a1"):
    return {student: result.total(assignment) for student, result in results.items()}


def held(results, assignment="a1"):
    """The kinds of each student's holds, but for `unmarked`."""
    kinds = {s: {h.kind.value for h in r.holds(assignment, True)} for s, r in results.items()}
    return {student: " ".join(sorted(own)) for student, own in kinds.items() if own}


def sent_to_canvas(course, assignment, numbers, *options):
    """Export, and return the grade that each of these Canvas users gets. None is a blank."""
    listed = "".join(f"Sample {number},{number},A,\n" for number in numbers)
    text = f"Student,ID,Section,{assignment} (77)\n{listed}"
    gradebook = write(course.root, {"canvas.csv": text.encode()}) / "canvas.csv"
    out, named = course.root / "grades", ("--gradebook", gradebook, "--assignment", assignment)
    sent_to_canvas.said = invoke("export", "canvas", out, *named, *options)
    assert sent_to_canvas.said.exit_code == 0, sent_to_canvas.said.output
    with (out / "export/canvas-grades.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = {row["ID"]: row[f"{assignment} (77)"] for row in csv.DictReader(file)}
    return {n: float(cells[str(n)]) if cells.get(str(n)) else None for n in numbers}
