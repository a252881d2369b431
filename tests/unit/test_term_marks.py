"""Marks, through regrades, resubmissions and changes to the course."""

import csv
import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from term_course import (
    HOW,
    WHY,
    grade,
    held,
    invoke,
    make_course,
    mark,
    regrade,
    rows,
    student_cells,
    work,
)
from traitlets.config import Config, Configurable

from autograder.core.submission import Cell
from autograder.plugin import export, steps

MONDAY, TUESDAY = "2027-01-11 09:00:00", "2027-01-12 09:00:00"


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path, due="2027-01-15 23:59")


def exported(course):
    """What `nbgrader export` writes, by student."""
    path = course.root / "export.csv"
    caller = Configurable(config=Config(ExportPlugin={"to": str(path)}))
    export.export(
        steps.Request(course, course.root / "grades", [], "*", logging.getLogger(), caller)
    )
    with path.open(encoding="utf-8", newline="") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def why_held(result):
    return [hold.why for hold in result.holds("a1", autograded_only=True)]


def test_recording_does_not_import_nbgrader():
    code = (
        "import sys, autograder.reports.batch; print({'nbgrader', 'sqlalchemy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_unmarked_work_is_pending(course):
    result = regrade(course, halve=10)
    assert (result.total("a1"), result.pending("a1")) == (60, ["why", "how"])
    row = exported(course)["asha"]
    assert (row["score"], row["status"]) == ("", "marks pending")


def test_marks_overrides_and_lateness_reach_the_export(course):
    details = {"halve": 10, "at": datetime(2027, 1, 17, 6, tzinfo=UTC)}
    regrade(course, **details)
    mark(course, "why", 9, extra=1.5, comment="Good.")
    mark(course, "how", 0)
    mark(course, "halve", 25, comment="A slip.")
    mark(course, "double", None, extra=2)
    for _ in range(2):
        result = regrade(course, **details)
        halve, why = result.exercises["halve"], result.written["why"]
        assert (halve.score, halve.auto_score, halve.comment) == (25, 10, "A slip.")
        assert (why.score, why.comment) == (10.5, "Good.")
        assert result.total("a1") == 52 + 25 + 10.5 - 20
        assert result.pending("a1") == result.assignments["a1"].flags == []
    row = exported(course)["asha"]
    assert (row["raw_score"], row["score"], row["status"]) == ("87.5", "67.5", "graded")


def test_a_penalty_never_takes_a_total_below_zero(course):
    late = datetime(2027, 1, 20, tzinfo=UTC)
    result = regrade(course, double=4, halve=0, at=late)
    assert (result.total("a1"), result.assignments["a1"].late_penalty) == (0, 4)
    mark(course, "why", 12)
    mark(course, "how", 0)
    assert exported(course)["asha"]["score"] == "0.0"


def test_a_changed_answer_keeps_its_mark_and_is_held_until_it_is_confirmed(course):
    regrade(course, at=MONDAY)
    mark(course, "why", 9)
    mark(course, "how", 8)
    mark(course, "double", 40)
    cells = student_cells(why="A new answer.", double="return x + x")
    for _ in range(2):
        result = regrade(course, cells, TUESDAY)
        assert (result.written["why"].score, result.exercises["double"].score) == (9, 40)
        assert [why.split(":")[0] for why in why_held(result)] == ["why", "double"]
    mark(course, "why", 9)
    mark(course, "double", 50)
    assert regrade(course, cells, TUESDAY).holds("a1") == []


def test_marks_and_pages_need_no_download(course):
    regrade(course)
    mark(course, "why", 7)
    result = grade(course)["asha"]
    assert (result.written["why"].score, result.flags) == (7, [])
    assert "Because it adds." in rows(course)["why"].work.shown("why")


def test_extra_credit_for_a_slip_is_held_once_the_slip_is_mended(course):
    regrade(course, at=MONDAY, double=42)
    mark(course, "double", None, extra=8)
    assert grade(course)["asha"].flags == []
    [flag] = regrade(course, at=TUESDAY).flags
    assert "double: the automatic score went from 42 to 50 after it was marked 58" in flag
    mark(course, "double", None)
    assert (grade(course)["asha"].flags, regrade(course).total("a1")) == ([], 80)


def test_our_fault_an_unreadable_file_and_no_file_are_not_zeros(course):
    files = {
        "fault/sums.ipynb": work(halve="error"),
        "torn/sums.ipynb": work()[:-50],
        "absent/notes.txt": b"Sorry",
        "zero/sums.ipynb": work(double=0, halve=0),
    }
    grade(course, files)
    assert {name: (row["score"], row["status"]) for name, row in exported(course).items()} == {
        "fault": ("", "could not be graded"),
        "torn": ("", "could not be graded"),
        "absent": ("", "not handed in"),
        "zero": ("", "marks pending"),
    }
    assert rows(course, "fault")["halve"].auto is None
    assert held(grade(course)) == {"fault": "unreadable", "torn": "unreadable"}


def test_an_unreadable_file_can_be_marked_by_hand(course):
    grade(course, {"asha/sums.ipynb": work()[:-50]})
    mark(course, "double", 45)
    assert grade(course)["asha"].total("a1") is None
    mark(course, "halve", 20)
    assert grade(course)["asha"].total("a1") == 65
    assert not held(grade(course))


def test_changing_the_course_loses_no_mark(course):
    regrade(course)
    mark(course, "why", 9)
    mark(course, "how", 8, comment="Kept.")
    exercises = {"double": {"points": 40}, "halve": {"points": 30}}
    result = regrade(make_course(course.root, exercises=exercises, written={"why": 6}))
    assert why_held(result) == ["why: its points went from 12 to 6 after it was marked 9."]
    assert (result.total("a1"), result.maximum("a1")) == (76, 76)

    restored = regrade(make_course(course.root))
    assert (restored.written["how"].score, restored.written["how"].comment) == (8, "Kept.")
    assert restored.total("a1") == float(exported(course)["asha"]["score"]) == 97


def test_work_that_is_withdrawn_stops_counting_and_keeps_its_marks(course):
    number, out = regrade(course).assignments["a1"].hand_in, course.root / "grades"
    mark(course, "why", 9)
    invoke("show", "asha", "--out", out, "--withdraw", number)
    assert not regrade(course).handed_in("a1")
    assert exported(course)["asha"]["status"] == "not handed in"
    assert rows(course) == {}
    invoke("show", "asha", "--out", out, "--use", number)
    assert regrade(course).total("a1") == 89


def test_a_regrade_with_no_change_writes_nothing(course):
    def state():
        return {
            p: p.stat().st_mtime_ns
            for p in course.root.glob("grades/**/*")
            if p.is_file() and ".autograder" not in p.parts
        }

    regrade(course)
    before = state()
    grade(course, *course.root.glob("tmp*/submitted"))
    assert state() == before


@pytest.mark.parametrize(
    ("name", "last", "first"),
    [("Lee, Ana, Jr", "Lee", "Ana, Jr"), ("आशा राव", "राव", "आशा"), ("=1+1", "'=1+1", "")],
)
def test_names_survive_the_export(course, name, last, first):
    grade(course, {"asha/sums.ipynb": work()}, roster=f'id,name\nasha,"{name}"')
    row = exported(course)["asha"]
    assert (row["last_name"], row["first_name"]) == (last, first)


def test_two_graders_and_a_marker_at_once_lose_no_mark(course):
    students = [f"s{n}" for n in range(12)]

    def grader(scores=range(5)):
        for score in scores:
            results = grade(course, {f"{s}/sums.ipynb": work(halve=score) for s in students})
        return [results[student] for student in students]

    def marker(cell):
        for score, student in enumerate(students):
            mark(course, cell, score / 2, comment=student, student=student)

    grader([0])
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(grader), pool.submit(grader)]
        for job in jobs + [pool.submit(marker, cell) for cell in ("why", "halve")]:
            job.result()
    for score, result in enumerate(grader([0])):
        assert result.written["why"].score == result.exercises["halve"].score == score / 2
        assert result.written["why"].comment == result.student


def test_a_killed_grader_leaves_the_store_as_it_was(course):
    regrade(course)
    mark(course, "why", 9)
    code = """
import os, sys, pathlib
from autograder.records.rows import Student
from autograder.records.store import Store
with Store(pathlib.Path(sys.argv[1])).connected() as store, store.transaction():
    store.db.execute("PRAGMA cache_size = 1")
    store.marks.drop(*store.marks)
    for number in range(3000):
        store.students.put(Student(student=str(number)))
    os.kill(os.getpid(), 9)
"""
    path = course.root / "grades/records.db"
    assert subprocess.run([sys.executable, "-c", code, path]).returncode == -9
    assert {student: r.total("a1") for student, r in grade(course).items()} == {"asha": 89}


def stripped(cells):
    return [cell._replace(grade_id=None) for cell in cells]


def replaced(index, *new):
    cells = student_cells()
    cells[index : index + 1] = new
    return cells


ANSWER = Cell("markdown", "Because it adds.")
STUB = Cell("markdown", "YOUR ANSWER HERE", "why")


@pytest.mark.parametrize(
    "cells",
    [
        stripped(student_cells()),
        student_cells()[::-1],
        student_cells() * 2,
        replaced(4, STUB, ANSWER),
        replaced(4, STUB, ANSWER._replace(kind="code")),
        [*replaced(4), ANSWER],
        [*replaced(3, Cell("markdown", f"{WHY}\n\nBecause it adds."))[:4], *student_cells()[5:]],
        stripped(replaced(3, Cell("markdown", WHY.replace("does", "should")))),
    ],
    ids=[
        "no-metadata",
        "reversed",
        "doubled",
        "new-cell",
        "as-code",
        "moved",
        "in-question",
        "old-wording",
    ],
)
def test_a_written_answer_is_found(course, cells):
    regrade(course, cells)
    shown = {name: row.work.shown(name) for name, row in rows(course).items()}
    assert shown["why"].count("Because it adds.") == 1
    assert "YOUR ANSWER" not in shown["why"] and HOW not in shown["why"]
    assert shown["how"] == "Divide by two."
    assert shown["double"] == "def double(x):\n    return 2 * x"


def test_a_comment_on_a_line_is_shown_there_as_text(course):
    regrade(course, student_cells(double="return 2 * x  # <b>"))
    mark(course, "double", None, lines=((2, "Why *2*? <script>"),))
    grade(course)
    page = (course.root / "grades/feedback/asha.html").read_text(encoding="utf-8")
    after = page.partition("return 2 * x  # &lt;b&gt;")[2]
    assert "Why <em>2</em>? &lt;script&gt;" in after and "<script>" not in page
