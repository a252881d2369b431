"""Follow docs/instructors.md from `init` to a graded class, using the guide's own snippets."""

import json
import re
import shlex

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


@pytest.fixture(scope="module")
def reference_page(course):
    return (course.root / "docs/course.md").read_text(encoding="utf-8")


def section(guide, heading):
    return guide.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def snippets(text):
    return [block.rstrip() for block in re.findall(r"(?s)```\w+\n(.*?)```", text)]


def follow(commands, folder):
    for line in commands.splitlines():
        done = run(*shlex.split(line, comments=True)[1:], cwd=folder)
        assert done.returncode == 0, line + done.stdout + done.stderr


def test_every_key_of_grading_yml_is_explained(reference_page):
    keys = re.findall(r"(?m)^\| (`.+?) \|", section(reference_page, "`grading.yml`"))
    named = set(re.findall(r"\w+", " ".join(keys)))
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
def test_from_init_to_a_graded_assignment_of_ones_own(guide, reference_page, tmp_path):
    follow(snippets(section(guide, "Use our lessons"))[0], tmp_path)
    root, text = tmp_path / "my-course", section(guide, "Write an assignment")
    new, listing, *cells, claims, mistakes, finish = snippets(text)
    follow(new, root)

    settings = (root / "grading.yml").read_text(encoding="utf-8")
    settings = re.sub(r"(?m)^ +smooth_08_lookup:.*", rf"\g<0>\n{listing}", settings)
    (root / "grading.yml").write_text(settings, encoding="utf-8")
    solution = root / re.search(r"`(solutions/\S+)`", text)[1]
    notebook = nbformat.read(solution, 4)
    notebook.cells += map(new_code_cell, cells)
    nbformat.write(notebook, solution)
    names = re.findall(r"`(tests/\S+)`", text)
    for name, content in zip(names, (claims, claims, mistakes), strict=True):
        before = (root / name).read_text(encoding="utf-8")
        (root / name).write_text(f"{before}\n{content}\n", encoding="utf-8")
    follow(finish, root)

    starter = tmp_path / "kit/assignments/08_lookup/08_lookup.ipynb"
    assert "weights.sum" not in starter.read_text(encoding="utf-8")
    right = markers.unmarked(cells[0])
    wrong = right.replace(" / np.sqrt(len(query))", "")
    for student, source in {"right": right, "wrong": wrong}.items():
        hand_in(starter, tmp_path / "class" / student, {"attend": source})
    follow("autograder grade ../class --out grades --assignment 08_lookup --jobs 1", root)
    got = {
        path.stem: json.loads(path.read_bytes())["exercises"]["attend"]
        for path in (root / "grades/results").glob("*.json")
    }
    assert got["right"]["score"] == 12
    assert got["wrong"]["mistake"] == "not-scaled" and 0 < got["wrong"]["score"] < 12
    assert yaml.safe_load(mistakes)["attend"]["not-scaled"]["hint"] in got["wrong"]["feedback"]

    follow(snippets(section(reference_page, "Next year"))[0], root)
    assert not (tmp_path / "next-year/grades").exists()
    assert "08_lookup" in Course.load(tmp_path / "next-year").select()
