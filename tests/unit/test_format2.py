"""A course and its --out as commit 980c83e wrote them, with sample students.

Week 1 came from Canvas, with two groups, an edited rubric, mark history, an override, a flag, a
withdrawn hand-in, a chosen one and an extension. Week 2 came from Moodle, with other groups.
"""

import json
import shutil
import zipfile
from pathlib import Path
from unittest import mock

import pytest
from term_course import grade, held, invoke, rows, totals

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.records import marks
from autograder.records.upgrade import gradebook


@pytest.fixture
def course(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format2.zip")) as files:
        files.extractall(tmp_path)
    return Course.load(tmp_path)


def shown(course):
    """Every score, comment, tick and penalty in results/."""
    found = {}
    for path in course.root.glob("grades/results/*.json"):
        result = json.loads(path.read_bytes())
        for name, item in (result["exercises"] | result["written"]).items():
            found[path.stem, name] = item["score"], item["comment"], item.get("rubric")
        for name, outcome in result["assignments"].items():
            found[path.stem, name] = [
                outcome[k] for k in ("state", "hand_in", "late_penalty", "submitted_at")
            ]
    return found


def files_in(course):
    files = (path for path in course.root.glob("grades/**/*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".autograder" not in path.parts}


@pytest.mark.parametrize("lost", [None, "results"])
def test_it_opens_whole(course, lost):
    before, out = shown(course), course.root / "grades"
    if lost:
        shutil.rmtree(out / lost)
    for _ in range(2):
        results = grade(course)
        assert shown(course) == before and not grade.done.changes
        assert held(results) == {
            "samplechen_3": "no-time",
            "sampledev_4": "no-time",
            "sampleeli_5": "changed-answer",
            "samplefay_6": "no-time",
        }
        assert held(results, "a2") == {"sampleeli_5": "draft", "samplefay_6": "draft"}
    assert (
        not (out / "gradebook.db").exists() and (out / "backups/before-3.0/gradebook.db").exists()
    )
    assert results["sampleben_2"].assignments["a1"].address["canvas_prefix"] == "red_1_9001_"
    assert results["sampleben_2"].assignments["a2"].participant == "42"
    assert "A marker flagged" in " ".join(results["samplefay_6"].flags)
    assert rows(course, "sampleeli_5")["why"].seen.answer == "Eli's first."
    with marks.opened(course, out) as book:
        why = book.of_student("sampleben_2")[0]
        assert [(m.score, m.marker) for m in book.history(why)] == [
            (3, "Sample TA"),
            (8, "Other Sample TA"),
            (7, "Other Sample TA"),
        ]
    invoke("show", "gus", "--out", out, "--use", 10)
    assert grade(course)["samplegus_7"].written["why"].comment == "Kept while withdrawn."


def test_its_downloads_come_again_and_change_nothing(course):
    before, downloads = shown(course), course.root / "downloads"
    for name in ("a1-second", "a1-first"):
        grade(course, downloads / name)
    grade(course, downloads / "a2", roster=(downloads / "a2-worksheet.csv").read_text("utf-8"))
    assert shown(course) == before


def test_its_scores_count_as_sent(course):
    (course.root / "grading.yml").write_text(
        (course.root / "grading.yml").read_text("utf-8").replace("points: 60", "points: 55"),
        "utf-8",
    )
    results = grade(Course.load(course.root))
    assert totals(results, "a2")["sampleasha_1"] == 100
    assert held(results, "a2")["sampleasha_1"] == "lowered"


def test_a_dry_run_or_a_failed_upgrade_leaves_it_as_it_was(course):
    before = files_in(course)
    assert totals(grade(course, dry_run=True))["sampleasha_1"] == 95
    with (
        pytest.raises(OSError),
        mock.patch.object(gradebook, "_count_as_sent", side_effect=OSError),
    ):
        grade(course)
    assert files_in(course) == before
    assert totals(grade(course))["sampleasha_1"] == 95


@pytest.mark.parametrize("name", ["records.db", "gradebook.db"])
def test_a_lost_store_stops_the_upgrade(course, name):
    (course.root / "grades" / name).unlink()
    before = files_in(course)
    with pytest.raises(UserError, match=f"{name} is missing.*copy the backup"):
        grade(course)
    assert files_in(course) == before
