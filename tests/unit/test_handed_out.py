"""Notebooks of earlier releases are graded as they were, and run with today's lesson modules."""

import ast
import inspect
import re
import zipfile
from difflib import SequenceMatcher
from importlib import import_module

import pytest
import yaml

from autograder.core import versions
from autograder.notebooks import markers
from autograder.notebooks.reading import read_cells
from autograder.records.answers import Handout
from samples import lost_marks, solution

# The EDITION line of each notebook that release 2.0.0 handed out.
EDITIONS = {
    "01_cells": "af2b3c",
    "02_memory": "259efa",
    "03_nifty": "a630f2",
    "04_ner": "f487f9",
    "05_fraud": "b98ff0",
    "06_text": "c8ec61",
}
TWO_ANSWERS = "padding-without-a-mask"


def released(course, name, release="2.0.0"):
    with zipfile.ZipFile(course.root / "releases" / f"{release}.zip") as files:
        return files.read(name)


def old_solution(course, assignment, release="2.0.0"):
    name = course.solution(assignment).relative_to(course.root).as_posix()
    return list(read_cells(released(course, name, release), name))


def signatures(cells, names):
    answers = (markers.stubbed(c.source, "pass") for c in cells if c.grade_id in names)
    functions = (node for source in answers for node in ast.parse(source).body)
    return {f.name: ast.unparse(f.args) for f in functions if isinstance(f, ast.FunctionDef)}


@pytest.mark.parametrize("assignment", EDITIONS)
def test_names_signatures_and_points_are_kept(course, assignment):
    old = yaml.safe_load(released(course, "grading.yml"))["assignments"][assignment]
    new = course.config.assignments[assignment]
    points = {name: exercise["points"] for name, exercise in old["exercises"].items()}
    assert {name: exercise.points for name, exercise in new.exercises.items()} == points
    assert new.written == old["written"]
    before = signatures(old_solution(course, assignment), points)
    assert signatures(solution(course, assignment), points) == before
    assert before.keys() == points.keys()


@pytest.mark.parametrize("assignment", EDITIONS)
def test_every_student_keeps_their_questions_and_letters(course, assignment):
    pools = versions.load_pools(course, assignment)
    assert versions.edition(course.config.seeds.public, pools) == EDITIONS[assignment]
    text = released(course, f"tests/public/{assignment}/versions.yml")
    for exercise, old in yaml.load(text, yaml.BaseLoader).items():
        for place, questions in old.get("questions", {}).items():
            today = pools[exercise].questions[place]
            assert list(today) == list(questions)  # The first is for notebooks without an id.
            for name, question in questions.items():
                for letter in versions.LETTERS:  # A choice may be reworded, but not moved.
                    likeness = {
                        other: SequenceMatcher(None, question[letter], choice).ratio()
                        for other, choice in today[name].model_dump(exclude={"ask"}).items()
                    }
                    assert max(likeness, key=likeness.get) == letter, name


@pytest.mark.parametrize("assignment", EDITIONS)
def test_no_text_of_an_old_notebook_is_taken_for_the_students(course, assignment):
    guard = 'assert "check" in dir(), "Run the cells above first, from the top."\n\n'
    cells = [
        cell._replace(source=guard * ("from lessons" in cell.source) + cell.source)
        for cell in old_solution(course, assignment)
        if not markers.regions(cell.source)
    ]
    found = Handout(course, assignment).read(cells, {}, "x")
    assert (found.other_text, found.other_code, found.reworded) == ("", "", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "assignment"),
    [*(("1.0.0", name) for name in list(EDITIONS)[:5]), *(("2.0.0", name) for name in EDITIONS)],
)
def test_a_right_old_notebook_keeps_full_marks(course, grade, release, assignment):
    verdict = grade(old_solution(course, assignment, release), assignment)
    assert verdict.exercises.keys() == course.config.assignments[assignment].exercises.keys()
    assert lost_marks(verdict) == {}


def answering_q9(course, cells, student, choice):
    """The notebook of a student who has q8 right, and picks this letter of the pool for q9."""
    pools = versions.load_pools(course, "04_ner")["quiz_ner"]
    version = versions.Version(pools, course.config.seeds.public, student)
    q8, q9 = version.question("q8"), version.question("q9")
    assert (q8.name, q9.name) == ("half-of-a-name", TWO_ANSWERS)
    seen = [{pool: own for own, pool in q.letters.items()} for q in (q8, q9)]
    edits = {
        '{"q8": "c", "q9": "a"}': repr({"q8": seen[0]["c"], "q9": seen[1][choice]}),
        'STUDENT_ID = ""': f'STUDENT_ID = "{student}"',
        'EDITION = ""': f'EDITION = "{EDITIONS["04_ner"]}"',
    }
    for old, new in edits.items():
        cells = [cell._replace(source=cell.source.replace(old, new)) for cell in cells]
    return cells


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "student", "right"),
    [("1.0.0", "", "ab"), ("2.0.0", "27cs077", "ab"), (None, "27cs077", "a")],
)
def test_both_answers_count_only_where_the_question_had_two(course, grade, release, student, right):
    cells = old_solution(course, "04_ner", release) if release else solution(course, "04_ner")
    for choice in "abc":
        verdict = grade(answering_q9(course, cells, student, choice), "04_ner", ["quiz_ner"])
        assert verdict.exercises["quiz_ner"].score == (4 if choice in right else 2), choice


@pytest.mark.slow
@pytest.mark.parametrize("assignment", EDITIONS)
def test_an_old_notebook_can_call_todays_lesson_module(course, assignment):
    """A new kit replaces lessons/, and keeps the notebook that the student has begun."""
    module = import_module(f"lessons.{course.solution(assignment).stem}")
    alias = "lesson" if assignment == "06_text" else course.solution(assignment).stem
    code = "\n".join(c.source for c in old_solution(course, assignment) if c.kind == "code")
    calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    calls = [call for call in calls if re.fullmatch(rf"{alias}\.\w+", ast.unparse(call.func))]
    assert len(calls) > 5
    for call in calls:
        keywords = dict.fromkeys(keyword.arg for keyword in call.keywords)
        inspect.signature(getattr(module, call.func.attr)).bind(*call.args, **keywords)
