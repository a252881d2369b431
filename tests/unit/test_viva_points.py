"""A viva's marks are entered like a written answer's, but each member of a team has their own."""

import csv

import pytest
from term_course import grade, held, invoke, make_course, mark, rows, student_cells, totals, work

from autograder.marking import sheets
from autograder.marking.desk import Desk
from autograder.marking.saving import Change
from autograder.records import marks

ROSTER = "id,name,group_name\nasha,Asha,Red\nben,Ben,Red\nchen,Chen,\n"


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path, viva=10)
    files = {"Red/sums.ipynb": work(), "chen/sums.ipynb": work()}
    grade(course, files, assignments=["a1"], roster=ROSTER)
    for student in ("asha", "chen"):
        mark(course, "why", 12, student=student)
        mark(course, "how", 8, student=student)
    return course


def test_each_member_has_a_card_and_is_held_until_it_is_marked(course):
    with marks.opened(course, course.root / "grades", write=True) as book:
        cards = Desk(book).queue("question", "viva_a1", {})["cards"]
        assert [card["student"] for card in cards] == ["asha", "ben", "chen"]
        assert len({card["stack"] for card in cards}) == 3
        ben = Change(id=cards[1]["id"], version=cards[1]["version"], score="7", comment="Good.")
        assert not Desk(book).save([ben])[0]["refused"]
    results = grade(course)
    assert totals(results) == {"asha": 100, "ben": 107, "chen": 100}
    assert {s for s, result in results.items() if result.holds("a1")} == {"asha", "chen"}
    assert results["ben"].maximum("a1") == 110
    assert "Good." not in (course.root / "grades/feedback/asha.html").read_text("utf-8")


def test_a_sheet_has_a_row_for_each_member_and_reaches_the_gradebook(course):
    out = course.root / "grades"
    list(sheets.export(course, out, ["a1"]))
    with (path := out / "export/marks-viva_a1.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    for line, score in zip(lines, (3, 9, 11), strict=True):
        line[header.index("score")] = score
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *lines])
    assert len(sheets.take_in(course, out, path, "Sample TA").refused) == 1  # 11 of 10.
    grade(course)
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        found = [(row["student"], row["viva_a1"]) for row in csv.DictReader(file)]
    assert found == [("asha", "3.0"), ("ben", "9.0"), ("chen", "pending")]


def test_new_code_holds_the_mark_and_new_prose_does_not(course):
    mark(course, "viva_a1", 6, student="chen")
    grade(course, {"chen/sums.ipynb": work(student_cells(why="In other words."))})
    assert not rows(course, "chen")["viva_a1"].waiting
    mark(course, "why", 12, student="chen")
    results = grade(course, {"chen/sums.ipynb": work(student_cells("In other words.", "return x"))})
    assert "changed-answer" in held(results)["chen"]
    assert results["chen"].written["viva_a1"].score == 6


def test_forgetting_a_member_erases_their_mark_and_keeps_the_others(course):
    mark(course, "viva_a1", 4, student="asha", comment="Only about Asha.")
    mark(course, "viva_a1", 8, student="ben")
    said = invoke("forget", "asha", "--out", course.root / "grades", "--yes")
    assert said.exit_code == 0, said.output
    assert b"Only about Asha" not in (course.root / "grades/records.db").read_bytes()
    assert rows(course, "ben")["viva_a1"].score == 8
