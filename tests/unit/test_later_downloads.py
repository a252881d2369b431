"""Several downloads into one --out. No code is run: every notebook gets the same verdict."""

import pytest
import term_course
from intake_samples import answer, notebook, write
from term_course import flagged, held

from autograder.reports import terminal

FIRST, SECOND = (notebook(answer("double", n), answer("halve")) for n in (1, 2))
GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section
"Lee, Ana",400,S400,u400,A
"Roy, Ben",401,S401,u401,A
"Wu, Tia",402,S402,u402,A
"""
CANVAS = {
    "leeana_400_9001_sums.ipynb": FIRST,
    "royben_401_9002_sums.ipynb": FIRST,
    "zed_409_9003_sums.ipynb": FIRST,
}


@pytest.fixture
def grade(tmp_path):
    """grade(folder, files, roster) gives everyone's result. `grade.done` is the whole batch."""
    course = term_course.make_course(tmp_path / "course", due="2027-01-15 23:59")

    def run(folder, files, roster=None):
        results = term_course.grade(course, write(tmp_path / folder, files), roster=roster)
        run.done = term_course.grade.done
        return results

    return run


def test_resent_files_join_their_rows(grade):
    rows = list(grade("canvas", CANVAS, GRADEBOOK))
    for roster in (GRADEBOOK, GRADEBOOK, None):
        results = grade("fix", {"u402.ipynb": SECOND}, roster)
        assert list(results) == rows
        assert results["wutia_402"].assignments["a1"].file == "u402.ipynb"
        assert held(results) == {"zed_409": "identity"}


def test_a_name_alone_replaces_nobodys_work(grade):
    grade("canvas", CANVAS, GRADEBOOK)
    results = grade("fix", {"Ana Lee.ipynb": SECOND}, GRADEBOOK)
    assert results["leeana_400"].assignments["a1"].file == "leeana_400_9001_sums.ipynb"
    assert held(results)["Ana Lee"] == "identity"


def test_only_a_roster_changes_a_rosters_flags(grade):
    before = flagged(grade("canvas", CANVAS, GRADEBOOK))
    assert flagged(grade("canvas", CANVAS)) == before
    results = grade("fix", {"u402.ipynb": FIRST}, GRADEBOOK + "Zed,409,S409,u409,A")
    assert flagged(results) == {}


def test_moodles_new_numbers_make_no_new_rows(grade):
    def worksheet(start):
        rows = (f"Participant {start + n},P{name},{name}@x.org,," for n, name in enumerate("abc"))
        return "\n".join(["Identifier,Full name,Email,Grade,Last modified (grade)", *rows])

    def download(start, names):
        return {
            f"P{x}_{start + n}_assignsubmission_file/s.ipynb": FIRST for n, x in enumerate(names)
        }

    grade("one", download(10, "abc"), worksheet(10))
    for _ in range(2):
        results = grade("two", download(20, "ab"), worksheet(20))
        assert list(results) == ["Pa", "Pb", "Pc"] and "identity" not in str(held(results))


@pytest.mark.parametrize(
    ("files", "penalty"),
    [
        ({"leeana_LATE_400_9001_sums.ipynb": FIRST}, 0),
        ({"leeana_LATE_400_9001_work.zip": b"PK"}, 0),
        (
            {
                "leeana_400/a1/sums.ipynb": FIRST,
                "leeana_400/a1/timestamp.txt": b"2027-01-17 09:00:00 UTC",
            },
            20,
        ),
    ],
    ids=["marked late", "unreadable", "timestamp"],
)
def test_a_replacement_without_a_time_is_held_if_the_last_was_late(grade, tmp_path, files, penalty):
    grade("submitted", files)
    for _ in range(2):
        entry = grade("fix", {"leeana_400.ipynb": SECOND})["leeana_400"].assignments["a1"]
        assert entry.late_penalty == penalty and "one that it replaced" in entry.holds[0].why
    stated = b"student,assignment,submitted\nleeana_400,a1,2027-01-15 09:00"
    write(tmp_path, {"course/extensions.csv": stated})
    results = grade("fix", {})
    assert (results["leeana_400"].total("a1"), held(results)) == (80, {})


def test_the_summary_counts_work_without_a_time(grade, tmp_path, capsys):
    grade("canvas", CANVAS)
    terminal.summarise(grade.done, tmp_path)
    assert "carry no time" not in capsys.readouterr().out
    stated = b"student,assignment,submitted\ncy,a1,2027-01-15 09:00"
    write(tmp_path, {"course/extensions.csv": stated})
    grade("plain", {f"{name}.ipynb": FIRST for name in ("al", "bo", "cy")})
    terminal.summarise(grade.done, tmp_path)
    said = capsys.readouterr().out
    assert "2 hand-in(s) carry no time" in said and f"Course:       {tmp_path / 'course'}" in said


def test_a_later_pdf_says_what_still_counts(grade):
    grade("canvas", CANVAS)
    result = grade("later", {"leeana_400_9100_report.pdf": b"%PDF"})["leeana_400"]
    assert result.total("a1") == 80 and "is a PDF" in result.holds("a1")[0].why
    assert result.notes[0].endswith("is a PDF, not a notebook. An earlier upload was graded.")


def test_the_later_upload_wins_until_a_ta_grades_the_other(grade, tmp_path):
    files = {"leeana_400_9999_sums.ipynb": FIRST, "leeana_400_10000_sums-1.ipynb": SECOND}
    entry = grade("canvas", files)["leeana_400"].assignments["a1"]
    assert "10000_sums-1.ipynb, which is the later upload" in entry.flags[0]
    write(tmp_path, {"leeana_400.ipynb": FIRST})
    for path in ("leeana_400.ipynb", "canvas"):
        entry = grade(path, {})["leeana_400"].assignments["a1"]
        assert (entry.file, entry.flags) == ("leeana_400.ipynb", [])


def test_the_reason_given_is_the_rule_that_decided(grade):
    results = grade("class", {"al/old/sums.ipynb": FIRST, "al/final/sums.ipynb": SECOND})
    assert "final/sums.ipynb, which is not called old" in flagged(results)["al"]


def test_a_roster_does_not_hide_what_was_said_of_an_earlier_file(grade):
    files = CANVAS | {"wutia_402_9004_notes.txt": b"Sorry"}
    before = grade("canvas", files, GRADEBOOK)["wutia_402"]
    assert before.flags and not before.handed_in("a1")
    after = grade("fix", {"leeana_400.ipynb": SECOND}, GRADEBOOK)["wutia_402"]
    assert (after.notes, after.flags) == (before.notes, before.flags)
