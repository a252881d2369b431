"""A results folder stays with the course that graded it."""

import shutil

import pytest
from term_course import invoke, make_course, regrade

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.records import origin


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_course(tmp_path / "mine")


def test_another_course_must_be_named(course, mine, tmp_path):
    regrade(mine)
    out, empty = mine.root / "grades", tmp_path / "empty"
    empty.mkdir()
    assert f"Course:       {mine.root}" in invoke("grade", "--out", out, "--no-sandbox").output
    said = invoke("grade", empty, "--out", out).output
    assert f"{mine.root}, but" in said and f"{course.root}. " in said and "--course" in said
    named = invoke("grade", empty, "--out", out, "--course", course.root, "--no-sandbox")
    assert "holds no submissions" in named.output


def test_a_course_may_be_copied_or_moved(course, mine, tmp_path, monkeypatch):
    out = tmp_path / "out"
    origin.prepare(mine, out)
    copy = Course.load(shutil.copytree(mine.root, tmp_path / "copy"))
    origin.check(copy, out)
    shutil.rmtree(mine.root)
    origin.check(copy, out)

    edited = make_course(copy.root, due="2027-01-15")
    monkeypatch.chdir(edited.root)
    origin.check(edited, out)
    monkeypatch.chdir(course.root)
    with pytest.raises(UserError, match="no longer there"):
        origin.check(course, out)
