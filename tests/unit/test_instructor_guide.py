"""Follow docs/instructors.md from `init` to a graded class, using the guide's own snippets."""

import json
import re
import shlex
import subprocess
import sys

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell

from autograder.core import config
from autograder.core.course import Course
from autograder.notebooks import markers
from samples import run


@pytest.fixture(scope="module")
def guide(course):
    return (course.root / "docs/instructors.md").read_text(encoding="utf-8")


def section(guide, heading):
    return guide.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def snippets(text):
    return [block.rstrip() for block in re.findall(r"(?s)```\w+\n(.*?)```", text)]


def follow(commands, folder):
    for line in commands.splitlines():
        done = run(*shlex.split(line, comments=True)[1:], cwd=folder)
        assert done.returncode == 0, line + done.stdout + done.stderr


def test_every_key_of_grading_yml_is_explained(guide):
    named = set(
        re.findall(r"\w+", " ".join(re.findall(r"`(.+?)`", section(guide, "`grading.yml`"))))
    )
    for model in config._Section.__subclasses__():
        assert set(model.model_fields) <= named


def hand_in(starter, folder, answers):
    """The released notebook, with these cells filled in."""
    notebook = nbformat.read(starter, 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / starter.name)


@pytest.mark.slow
def test_from_init_to_a_graded_attention_assignment(guide, tmp_path):
    follow(snippets(section(guide, "Start your course"))[0].splitlines()[0], tmp_path)
    root, text = tmp_path / "my-course", section(guide, "Write an assignment")
    new, listing, *cells, question, hidden, public, mistakes, finish = snippets(text)
    follow(new, root)

    settings = (root / "grading.yml").read_text(encoding="utf-8")
    settings = re.sub(r"(?m)^ +smooth_08_lookup:.*", listing, settings)
    (root / "grading.yml").write_text(settings, encoding="utf-8")
    solution = root / re.search(r"`(solutions/\S+)`", text)[1]
    notebook = nbformat.read(solution, 4)
    ids = [cell.id for cell in notebook.cells]
    notebook.cells[ids.index("about_quiz")].source = question
    notebook.cells[ids.index("about_function") : ids.index("about_quiz")] = map(
        new_code_cell, cells
    )
    nbformat.write(notebook, solution)
    names = re.findall(r"`(tests/\S+)`", text)
    for name, content in zip(names, (hidden, public, mistakes), strict=True):
        assert (root / name).is_file()
        (root / name).write_text(content, encoding="utf-8")
    follow(finish, root)

    starter = tmp_path / "kit/assignments/08_lookup/08_lookup.ipynb"
    assert "scores.max" not in starter.read_text(encoding="utf-8")
    right = {
        "Attention": markers.unmarked(cells[1]),
        "attention_table": "def attention_table(words, weights):\n"
        "    return pd.Series(weights, words, name='weight').to_frame()",
        "quiz_08_lookup": "def quiz_08_lookup():\n    return {'q1': 'B'}",
    }
    wrong = {
        "Attention": right["Attention"].replace(" / np.sqrt(len(query))", ""),
        "attention_table": right["attention_table"].replace("'weight'", "'score'"),
        "quiz_08_lookup": right["quiz_08_lookup"].replace("B", "c"),
    }
    for student, answers in {"right": right, "wrong": wrong, "blank": {}}.items():
        written = {"why_08_lookup": "Less noise, but more lag."} if answers else {}
        hand_in(starter, tmp_path / "class" / student, answers | written)

    handed_in = tmp_path / "class/right" / starter.name
    command = [sys.executable, "-m", "autograder", "check", "--assignment=08_lookup", handed_in]
    checked = subprocess.run(command, cwd=tmp_path / "kit", capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr

    follow("autograder grade ../class --out grades --assignment 08_lookup --jobs 1", root)
    got = {
        path.stem: json.loads(path.read_bytes())["exercises"]
        for path in (root / "grades/results").glob("*.json")
    }
    assert [got["right"][name]["score"] for name in right] == [12, 4, 4]
    assert [got["blank"][name]["status"] for name in right] == ["not_attempted"] * 3
    attention, table, quiz = (got["wrong"][name] for name in right)
    assert attention["mistake"] == "not-scaled" and 0 < attention["score"] < 12
    assert yaml.safe_load(mistakes)["Attention"]["not-scaled"]["hint"] in attention["feedback"]
    assert table["score"] < 4 and "weight" in table["feedback"]
    assert quiz["score"] == 0 and "softmax add up to" in quiz["feedback"]

    follow(snippets(section(guide, "Next year"))[0], root)
    assert not (tmp_path / "next-year/grades").exists()
    assert "08_lookup" in Course.load(tmp_path / "next-year").select()
