"""An --out and a course that commit 9082f85 wrote, with sample students.

format1.zip holds the --out after a Canvas download with a roster, a re-sent file and some marks.
It also holds those downloads, and the course's grading.yml.
"""

import json
import shutil
import zipfile

import pytest
from term_course import invoke

from autograder.core.course import Course
from autograder.records import marks

TOTALS = {"sampleone_1": 98.5, "sampletwo_2": 75, "samplethree_3": 92}


@pytest.fixture
def term(course, tmp_path):
    for archive, folder in (("releases/1.0.0.zip", "course"), ("tests/unit/format1.zip", "")):
        with zipfile.ZipFile(course.root / archive) as files:
            files.extractall(tmp_path / folder)
    return tmp_path


def results(term):
    return {path.stem: json.loads(path.read_bytes()) for path in term.glob("out/results/*")}


def scores(term):
    return {
        (student, name): (
            item["score"],
            item.get("auto_score"),
            item["comment"],
            item.get("feedback"),
        )
        for student, result in results(term).items()
        for name, item in (result["exercises"] | result["written"]).items()
        if item["assignment"] == "01_cells"
    }


def totals(term):
    rows = (
        line.split(",") for line in (term / "out/grades.csv").read_text("utf-8-sig").splitlines()
    )
    return {row[0]: float(row[3]) for row in rows if row[0] in TOTALS}


def grade(term, *paths):
    said = invoke("grade", *paths, "--out", term / "out", "--course", term / "course", "--jobs", 1)
    assert said.exit_code == 0, said.output
    return said.output


@pytest.mark.parametrize("dot_folder", [True, False])
def test_it_opens_whole_without_its_downloads(term, dot_folder):
    before = scores(term)
    assert totals(term) == TOTALS
    if not dot_folder:
        shutil.rmtree(term / "out/.autograder")
    for _ in range(2):
        said = grade(term)
        assert "Notebooks run: 0" in said and "Scores that changed" not in said
        assert (scores(term), totals(term)) == (before, TOTALS)
        states = {s: r["assignments"]["01_cells"]["state"] for s, r in results(term).items()}
        assert states["samplefour_4"] == "could not be graded"
        assert states["samplefive_5"] == "not handed in"
        with marks.opened(Course.load(term / "course"), term / "out") as book:
            assert any(
                "Sent again." in r.work.shown(r.name) for r in book.of_student("samplethree_3")
            )
        shutil.rmtree(term / "out/.autograder")


def test_new_points_and_extensions_reach_its_grades(term):
    config = term / "course/grading.yml"
    config.write_text(
        config.read_text("utf-8").replace("sigmoid: {points: 5}", "sigmoid: {points: 15}"), "utf-8"
    )
    (term / "course/extensions.csv").write_text("student,assignment,days\ns2,01_cells,5", "utf-8")
    grade(term)
    assert totals(term) == {"sampleone_1": 108.5, "sampletwo_2": 95, "samplethree_3": 102}


def test_its_downloads_are_known_again_and_undo_nothing(term):
    before = scores(term)
    assert "This run's file does not count for: samplethree_3" in grade(term, term / "canvas")
    assert "from the earlier release" not in grade(term, term / "samplethree_3.ipynb")
    assert {key: score[:3] for key, score in scores(term).items()} == {
        k: s[:3] for k, s in before.items()
    }
    assert totals(term) == TOTALS
    # The samples were made from the solution. No mark is flagged as given to other work.
    [flag] = results(term)["samplethree_3"]["flags"]
    assert "only in the solution notebook" in flag
