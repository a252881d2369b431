"""No grade or mark is lost, whatever is graded when. `pretend` stands in for the grader."""

import shutil
from datetime import UTC, datetime

import pytest
from intake_samples import write, zipped
from term_course import (
    POWERS,
    flagged,
    grade,
    held,
    invoke,
    make_course,
    mark,
    regrade,
    student_cells,
    totals,
    work,
)

from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.grading import snapshot
from autograder.records import database, rows

RIGHT, WRONG, WORSE = work(), work(halve=25), work(halve=5)  # 80, 75 and 55.


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course", second={}, due="2027-01-15 23:59")


@pytest.fixture
def out(course):
    return course.root / "grades"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".autograder" not in path.parts}


def test_a_pasted_answer_does_not_replace_last_weeks_notebook(course):
    first = {"asha/sums.ipynb": RIGHT}
    grade(course, first)
    second = grade(course, {"asha/powers.ipynb": work([student_cells()[1], *POWERS])})
    assert (totals(second), totals(second, "a2")) == ({"asha": 80}, {"asha": 100})
    assert not flagged(second)
    assert totals(grade(course, first)) == {"asha": 80}


def test_last_weeks_starter_in_this_weeks_slot_replaces_nothing(course):
    grade(course, {f"{name}_{n}_900{n}_a.ipynb": RIGHT for n, name in enumerate("abc", 1)})
    week = {"a_1_9101_a.ipynb": work(POWERS), "b_2_9102_a.ipynb": work(POWERS)}
    results = grade(course, week | {"c_LATE_3_9103_a.ipynb": WORSE})
    assert set(totals(results).values()) == {80} and list(flagged(results)) == ["c_3"]


@pytest.mark.parametrize("assignments", [(), ("a2",)])
def test_last_weeks_notebook_uploaded_again_is_called_the_wrong_file(course, assignments):
    grade(course, {f"{name}_{n}_900{n}_a.ipynb": RIGHT for n, name in enumerate("abc", 1)})
    week = {"a_1_9101_a.ipynb": work(POWERS), "b_2_9102_a.ipynb": work(POWERS)}
    week |= {"c_3_9103_a.ipynb": RIGHT, "d_4_9104_a.ipynb": b"{"}
    results = grade(course, week, assignments=assignments)
    assert "is a notebook of a1, not of a2" in flagged(results)["c_3"]
    assert [a.state for a in results["d_4"].assignments.values()] == [
        "not handed in",
        "could not be graded",
    ]
    grade(course, {"c_3_9203_a.ipynb": work(POWERS)})
    assert list(flagged(grade(course, week, assignments=assignments))) == ["d_4"]


def test_a_files_absence_withdraws_nothing(course, tmp_path):
    folder = write(tmp_path / "in", {"asha/a.ipynb": RIGHT, "ben/a.ipynb": WRONG})
    grade(course, folder, assignments=["a1"])
    shutil.rmtree(folder)
    results = grade(course, write(folder, {"chen/a.ipynb": WORSE}), assignments=["a1"])
    assert totals(results) == {"asha": 80, "ben": 75, "chen": 55} and not flagged(results)


def test_a_named_file_counts_until_something_new_is_handed_in(course, tmp_path):
    download = {"leeana_4_9002_a.ipynb": WRONG}
    grade(course, download)
    resent = write(tmp_path, {"leeana_4.ipynb": RIGHT}) / "leeana_4.ipynb"
    for path in (resent, download, {"leeana_4_9001_a.ipynb": WORSE}):
        assert totals(grade(course, path)) == {"leeana_4": 80}
        assert grade.done.superseded == ["leeana_4"] * (path != resent)
    results = grade(course, {"smithana_4_9003_a.ipynb": work(halve=1)})
    assert totals(results) == {"leeana_4": 51} and "from 80 to 51" in flagged(results)["leeana_4"]


@pytest.mark.parametrize("platform", ["canvas", "nbgrader", "blackboard"])
def test_the_platform_says_which_is_later(course, platform):
    def download(day, data):
        return {
            "canvas": {f"asha_1_900{day}_a.ipynb": data},
            "nbgrader": {
                "asha/a1/a.ipynb": data,
                "asha/a1/timestamp.txt": b"2027-01-0%d 09:00:00" % day,
            },
            "blackboard": {f"Lab_asha_attempt_2027-01-0{day}-09-00-00_a.ipynb": data},
        }[platform]

    older, newer = download(1, WRONG), download(2, RIGHT)
    for paths in ([newer], [older], [older, newer], [newer, older]):
        assert list(totals(grade(course, *paths)).values()) == [80]


def test_the_same_notebook_handed_in_again_is_not_late(course):
    regrade(course, at="2027-01-15 09:00:00")
    assert regrade(course, at="2027-01-25 09:00:00").total("a1") == 80


def test_two_moodle_numbers_are_two_students_and_one_number_is_one(course):
    def moodle(name, data):
        return grade(course, {f"{name}_assignsubmission_file/a.ipynb": data})

    moodle("Ana Lee_11", RIGHT)
    assert totals(moodle("Ana Lee_13", WRONG)) == {"Ana Lee": 80, "Ana Lee_13": 75}
    assert totals(moodle("Ana Smith_13", WORSE)) == {"Ana Lee": 80, "Ana Lee_13": 55}
    assert totals(moodle("Ana Lee_27", work(POWERS)), "a2")["Ana Lee_27"] == 100


def test_a_newer_worksheet_does_not_make_the_older_notebook_late(course):
    def moodle(data, status, day):
        worksheet = (
            "Identifier,Full name,Status,Grade,Last modified (submission),Last modified (grade)\n"
            f"Participant 11,Bo Li,Submitted for grading{status},,{day} January 2027 9:00 AM,-"
        )
        downloads = [{"Bo Li_11_assignsubmission_file/a.ipynb": data}] if data else []
        result = grade(course, *downloads, roster=worksheet)["Bo Li"]
        return result.total("a1"), " ".join(result.flags)

    assert moodle(WORSE, "", 15) == (55, "")
    total, flags = moodle(None, " - 9 hours 1 min late", 16)
    assert total == 55 and "shows an upload that has not" in flags
    assert moodle(RIGHT, " - 9 hours 1 min late", 16) == (70, "")
    assert moodle(None, "", 15) == (70, "")


def test_a_time_after_the_download_was_graded_is_that_of_another_upload(course, monkeypatch):
    def moodle(today, data, status=""):
        class Calendar(datetime):
            @classmethod
            def now(cls, zone=None):
                return datetime(2027, 1, today, 12, tzinfo=UTC)

        monkeypatch.setattr(rows, "datetime", Calendar)
        worksheet = status and (
            "Identifier,Full name,Status,Grade,Last modified (submission),Last modified (grade)\n"
            f"Participant 11,Bo Li,Submitted for grading - {status},,16 January 2027 9:00 AM,-"
        )
        downloads = [{"Bo Li_11_assignsubmission_file/a.ipynb": data}] if data else []
        result = grade(course, *downloads, roster=worksheet or None)["Bo Li"]
        return result.total("a1"), "shows an upload that has not" in " ".join(result.flags)

    assert moodle(15, WORSE) == (55, False)
    for _ in range(2):
        assert moodle(20, None, "9 hours 1 min late") == (55, True)
    assert moodle(21, RIGHT, "9 hours 1 min late") == (70, False)


def test_an_unreadable_resubmission_is_held_and_the_student_is_told(course, out):
    regrade(course, at="2027-01-14 09:00:00")
    later = {"asha/a1/sums.ipynb": WRONG[:-40], "asha/a1/timestamp.txt": b"2027-01-15 09:00:00"}
    results = grade(course, later)
    assert (totals(results), held(results)) == ({"asha": 80}, {"asha": "unreadable"})
    page = (out / "feedback/asha.html").read_text(encoding="utf-8")
    assert "is truncated" in page and "An earlier upload was graded" in page


def test_show_explains_and_lets_a_ta_choose(course, out):
    first = regrade(course).assignments["a1"].hand_in
    second = regrade(course, at="2027-01-16 09:00:00", halve=5).assignments["a1"].hand_in
    mark(course, "why", 9, comment="Clear.\x1b[2J")
    said = invoke("show", "ASHA", "--out", out).output
    assert "a1: 54 of 100" in said and "why: 9 of 12" in said and "Deducted: 10." in said
    assert f"{first}, asha/a1/sums.ipynb: replaced" in said and "automatic score 80" in said
    assert f"{second}, asha/a1/sums.ipynb: counts" in said and "\x1b" not in said
    assert "a1: 89 of 100" in invoke("show", "asha", "--out", out, "--use", first).output
    again = regrade(course, at="2027-01-16 09:00:00", halve=5)
    assert (again.total("a1"), again.flags) == (89, [])
    assert regrade(course, at="2027-01-16 10:00:00", halve=29).total("a1") == 78
    assert "has no hand-in 99" in invoke("show", "asha", "--out", out, "--use", 99).output
    assert "Did you mean 'asha'?" in invoke("show", "ashaa", "--out", out).output


def test_new_points_need_no_download_and_no_cache(course, out):
    regrade(course)
    shutil.rmtree(out / ".autograder")
    changed = make_course(
        course.root, exercises={"double": {"points": 45}, "halve": {"points": 30}}
    )
    assert totals(grade(changed)) == {"asha": 75}
    assert "a1: 80 to 75" in str(grade.done.changes[0])


def test_a_damaged_cache_is_made_again(course, out):
    regrade(course)
    for path in out.glob(".autograder/*.db"):
        path.write_bytes(path.read_bytes()[:4096] + b"x" * 9000)
    assert totals(grade(course)) == {"asha": 80}


def spoil(path):
    data = path.read_bytes()
    path.write_bytes(data[:8192] + b"\xff" * (len(data) - 8192))


def restore_an_older_copy(path):
    shutil.copy(database.backups_of(path)[0], path)


@pytest.mark.parametrize(
    "harm",
    [lambda path: path.unlink(), lambda path: path.write_bytes(b""), spoil, restore_an_older_copy],
)
def test_a_lost_store_stops_everything_and_names_the_way_back(course, out, harm):
    regrade(course)
    mark(course, "why", 9)
    grade(course)
    harm(out / "records.db")
    before = contents(out)
    with pytest.raises(UserError, match="copy the backup"):
        mark(course, "how", 1)
    with pytest.raises(UserError, match="records.db.*Nothing was changed.*copy the backup") as stop:
        grade(course, {"ben/a.ipynb": RIGHT})
    for command in (["export", "canvas"], ["show", "asha", "--out"], ["mark", "--out"]):
        assert str(stop.value) in invoke(*command, out).output
    assert contents(out) == before
    shutil.copy(str(stop.value).split("copy the backup ")[1].split(" to ")[0], out / "records.db")
    assert totals(grade(course)) == {"asha": 89}


def test_a_full_disk_is_not_called_damage(tmp_path):
    full = pytest.raises(UserError, match="disk is full. Nothing in it is lost")
    with full, database.connected(tmp_path / "a.db") as db:
        db.executescript("PRAGMA max_page_count = 2; CREATE TABLE t AS SELECT zeroblob(99999)")


def test_a_wrong_query_is_our_fault_and_not_damage(tmp_path):
    with (
        pytest.raises(UserError, match="fault of ours") as stop,
        database.connected(tmp_path / "a") as db,
    ):
        db.execute("SELECT nothing FROM sqlite_master")
    assert "backup" not in str(stop.value)


def test_backups_roll_and_a_day_keeps_one(course, out):
    regrade(course)
    write(out, {"backups/records-000000000-20000101.db": b""})
    for score in range(8):
        mark(course, "why", score)
        grade(course)
    copies = database.backups_of(out / "records.db")
    assert len(copies) == 6 and "20000101" in copies[0].name


def test_installing_a_library_grades_its_users_again(course, tmp_path, monkeypatch):
    cells = [*student_cells(), Cell("code", "import os, rare_library as rare")]
    grade(course, {"asha/a.ipynb": work(cells), "ben/a.ipynb": RIGHT})
    monkeypatch.syspath_prepend(write(tmp_path / "site", {"rare_library.py": b""}))
    snapshot._installed.cache_clear()
    grade(course)
    assert grade.done.graded == 1


def test_only_the_graders_own_source_and_the_solutions_code_are_in_the_key(course, monkeypatch):
    regrade(course)
    path = course.solution("a1")
    path.write_bytes(path.read_bytes().replace(b"## Reading", b"## Further reading"))
    grade(course)
    assert grade.done.graded == 0
    read = []
    monkeypatch.setattr(type(path), "read_bytes", lambda file: read.append(file) or b"")
    snapshot.versions.__wrapped__()
    rooms = {file.parent.name for file in read}
    assert {"grading", "worker"} <= rooms and not rooms & {"platforms", "records", "reports"}


def test_a_zip_is_a_zip_whatever_a_browser_named_it(course, tmp_path):
    download = zipped(
        {"asha_1_9001_work": zipped({"a.txt": RIGHT}), "ben_2_9002_a.ipynb.json": WRONG}
    )
    path = write(tmp_path, {"submissions.zip (1).download": download})
    assert totals(grade(course, path / "submissions.zip (1).download")) == {
        "asha_1": 80,
        "ben_2": 75,
    }


def test_a_ta_may_name_a_namesakes_file_and_correct_that(course, tmp_path):
    for number in (11, 13):
        grade(course, {f"Ana Lee_{number}_assignsubmission_file/a.ipynb": WORSE})
    for data, total in ((RIGHT, 80), (WRONG, 75), (RIGHT, 80)):
        path = write(tmp_path, {"Ana Lee.ipynb": data}) / "Ana Lee.ipynb"
        assert totals(grade(course, path)) == {"Ana Lee": total, "Ana Lee_13": 55}
