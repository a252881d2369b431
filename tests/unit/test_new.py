"""`autograder new`, and what `verify` says about an assignment that is being written."""

import shutil
import zipfile

import pytest
from click.testing import CliRunner

from autograder.authoring import scaffold
from autograder.authoring.verification import verify
from autograder.cli import main
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.worker.sandbox import best_available

CONFIG = """\
# My course, für 2027
course_id: mine
title: Mine
assignments:
    a-1:   # The first
        title: One
        notebook: first.ipynb
        exercises: {smooth_b: {points: 1}}
        # due: soon

# Keep these private.
seeds: {hidden: 123456789, public: 1}"""


@pytest.fixture
def own(course, tmp_path):
    (tmp_path / "grading.yml").write_text(CONFIG, encoding="utf-8")
    shutil.copytree(course.root / "tests/toolkit", tmp_path / "tests/toolkit")
    return tmp_path


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_new_keeps_every_line_of_grading_yml(own, encoding, newline):
    (own / "grading.yml").write_text(CONFIG, encoding=encoding, newline=newline)
    ids = ["08_lookup", "2027", "no", "x" * 40]
    for assignment in ids:
        scaffold.add(Course.load(own), assignment)
    assert Course.load(own).select() == ["a-1", *ids]
    head, tail = CONFIG.split("\n\n")
    text = (own / "grading.yml").read_text(encoding="utf-8")
    assert text.startswith(head) and text.endswith(tail)


@pytest.mark.parametrize(
    "assignment",
    ["", "../up", "a b", "é", "a\n", "x" * 41, "a-1", "A-1", "first", "b", "toolkit", "draft"],
)
def test_a_bad_or_taken_id_changes_nothing(own, assignment):
    (own / "solutions/Draft").mkdir(parents=True)
    before = sorted(own.rglob("*"))
    with pytest.raises(UserError, match="cannot be an id|is taken by"):
        scaffold.add(Course.load(own), assignment)
    assert sorted(own.rglob("*")) == before
    assert (own / "grading.yml").read_text(encoding="utf-8") == CONFIG


def test_new_leaves_the_packaged_course_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(main, ["new", "01_cells"])
    assert done.exit_code == 1 and "no course here" in done.output


@pytest.mark.slow
def test_two_new_assignments_verify_in_a_course_of_the_first_release(course, tmp_path):
    with zipfile.ZipFile(course.root / "releases/1.0.0.zip") as archive:
        archive.extractall(tmp_path)
    for assignment in ("one", "two"):
        scaffold.add(Course.load(tmp_path), assignment)
    assert verify(Course.load(tmp_path), ["one", "two"], best_available(), 1)[1] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("public/x/test_x.py", '"q1")', '"q1")\n    reference.quiz_x()', "check only the form"),
        ("public/x/test_x.py", "\n\n", "\n# 123456789\n", "holds the hidden seed"),
        ("hidden/x/mistakes.yml", 'edit: {" / width": ""}', "body: 'while 1: pass'", "named None"),
        ("hidden/x/test_x.py", "size=6)", "size=6) + typo", "typo"),
    ],
)
def test_verify_names_a_refused_release_or_a_broken_suite(own, name, old, new, message):
    scaffold.add(Course.load(own), "x")
    path = own / "tests" / name
    text = path.read_text().replace("filled_in(student", "filled_in(student, reference")
    path.write_text(text.replace(old, new, 1))
    missing, *problems = verify(Course.load(own), ["a-1", "x"], best_available(), 1)[1]
    assert "first.ipynb is missing" in missing
    assert len(problems) == 1 and message in problems[0]
