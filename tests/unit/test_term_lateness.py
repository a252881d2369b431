import shutil
from datetime import datetime, timedelta

import pytest
from term_course import POWERS, grade, held, invoke, make_course, regrade, work

from autograder.core.errors import UserError
from autograder.records import extensions

at = datetime.fromisoformat


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path, due="2027-01-15 23:59")


def extend(course, *lines, header="student,assignment,due,days,submitted"):
    (course.root / "extensions.csv").write_text("\n".join([header, *lines]), encoding="utf-8")


def entry(course, submitted_at=None, marked_late=False):
    shutil.rmtree(course.root / "grades", ignore_errors=True)
    if marked_late:
        files = {"raoasha_LATE_7_9001_sums.ipynb": work()}
        return grade(course, files, roster="Student,ID,Section\nAsha,7,A")["raoasha_7"].assignments[
            "a1"
        ]
    return regrade(course, at=submitted_at).assignments["a1"]


@pytest.mark.parametrize(
    ("time", "penalty"),
    [
        ("2027-01-15 18:29Z", 0),
        ("2027-01-16 00:14:00+05:30", 0),
        ("2027-01-16 00:14:01+05:30", 10),
        ("2027-01-15 20:00Z", 10),
        ("2027-01-17 00:14+05:30", 10),
        ("2027-01-17 00:15+05:30", 20),
        ("2027-03-01 00:00Z", 80),
    ],
)
def test_each_day_begun_after_the_grace_costs_its_share(course, time, penalty):
    late = entry(course, submitted_at=at(time))
    assert (late.late_penalty, late.flags) == (penalty, [])
    assert "that submitted). Due 2027-01-15 23:59 IST." in late.late_note


def test_the_cap_and_a_change_of_clocks(tmp_path):
    top = {"timezone": "America/New_York", "late": {"percent_per_day": 10, "max_percent": 25}}
    course = make_course(tmp_path, top=top, due="2027-11-06 12:00")
    # The clocks go back overnight, so 11:30 next day is 24.5 hours on, and still one day.
    next_day = datetime(2027, 11, 7, 11, 30, tzinfo=course.config.timezone)
    assert entry(course, submitted_at=next_day).late_penalty == 10
    assert entry(course, submitted_at=next_day + timedelta(days=9)).late_penalty == 25


def no_time(outcome):
    return [hold for hold in outcome.holds if hold.kind == "no-time"]


def test_a_bare_late_flag_is_held_until_the_true_time_is_given(course):
    for lines in ([], ["asha,a1,,2,"]):
        extend(course, *lines)
        late = entry(course, marked_late=True)
        assert late.late_penalty == 0 and no_time(late)
    extend(course, "asha,a1,,,2027-01-18 09:00")
    late = entry(course, marked_late=True)
    assert (late.late_penalty, no_time(late)) == (30, [])
    assert "set by the course staff" in late.late_note


@pytest.mark.parametrize("option", ["--use", "--withdraw"])
def test_the_time_given_for_a_late_resubmission_is_not_charged_to_punctual_work(course, option):
    first = grade(course, {"asha_7_9001_a.ipynb": work(halve=25)})["asha_7"].assignments["a1"]
    extend(course, "asha_7,a1,,,2027-01-18 09:00")
    second = grade(course, {"asha_LATE_7_9002_a.ipynb": work()})["asha_7"]
    assert second.total("a1") == 50
    assert len(second.flags) == 1 and "from 75 to 50" in second.flags[0]
    number = (first if option == "--use" else second.assignments["a1"]).hand_in
    said = invoke("show", "asha_7", "--out", course.root / "grades", option, number).output
    assert "a1: 75 of 100" in said


def test_a_time_that_staff_gave_is_not_that_of_a_later_hand_in(course):
    extend(course, "asha_7,a1,,,2027-01-16 09:00")
    assert not grade(course, {"asha_LATE_7_9001_a.ipynb": work(halve=25)})["asha_7"].flags
    assert no_time(grade(course, {"asha_LATE_7_9002_a.ipynb": work()})["asha_7"].assignments["a1"])
    extend(course, "asha_7,a1,,,2027-01-17 09:00")
    result = grade(course)["asha_7"]
    assert result.total("a1") == 60 and not no_time(result.assignments["a1"])


def test_nothing_is_deducted_without_a_due_date_or_a_time(course):
    assert "Counted as on time" in entry(course).late_note
    late = entry(make_course(course.root), marked_late=True)
    assert late.late_penalty == 0 and "no due date" in late.flags[0]


def test_slip_days_go_to_the_earliest_due_whatever_is_graded_first(tmp_path):
    top = {"late": {"percent_per_day": 10, "slip_days": 3}}
    course = make_course(
        tmp_path, top=top, due="2027-01-15 12:00", second={"due": "2027-01-22 12:00"}
    )
    second = {"asha/a2/p.ipynb": work(POWERS), "asha/a2/timestamp.txt": b"2027-01-24 00:00:00 UTC"}
    assert grade(course, second)["asha"].total("a2") == 100
    result = regrade(course, at="2027-01-17 00:00:00 UTC")
    assert (result.total("a1"), result.total("a2")) == (80, 90)
    assert (
        "2 days late: 2 slip days used and 1 left, so no penalty."
        in result.assignments["a1"].late_note
    )


def test_the_platform_may_apply_the_penalty(course):
    assert "late.charged_by: platform" in entry(course, marked_late=True).holds[0].remedy
    top = {"late": {"percent_per_day": 10, "charged_by": "platform"}}
    late = entry(make_course(course.root, top=top, due="2027-01-15 23:59"), marked_late=True)
    assert (late.late_penalty, no_time(late)) == (0, []) and "where you handed in" in late.late_note


@pytest.mark.parametrize(
    ("stamp", "utc"),
    [
        ("2027-01-15 23:00:00.123456 IST", "17:30"),
        ("2027-01-15 12:30:00.000000 EST", None),  # Until `platform_timezone` says so.
        ("2027-01-15 17:30:00.000000 UTC", "17:30"),
        ("2027-01-15 20:30:00.000000 +03", "17:30"),
        ("2027-01-15 23:15:00.000000 +0545", "17:30"),
        ("2027-01-15 17:30:00.000000 ", "17:30"),
        ("2027-01-15 11:30:00.000000 CST", None),  # Chicago's, or China's.
    ],
)
def test_nbgraders_stamp_is_read_in_any_zone(course, stamp, utc):
    late = entry(course, submitted_at=stamp)
    assert (late.submitted_at and f"{late.submitted_at:%H:%M}") == utc
    assert late.late_penalty == 0 and bool(no_time(late)) == (utc is None)


@pytest.mark.parametrize(
    "row",
    [
        "asha,a1,2027-01-20",
        "ASHA , A1 ,2027/01/20 23:59",
        "asha,a1,20/01/2027",
        "asha,a1,1/20/2027 11:59 PM",
        'asha,a1,"Jan 20, 2027"',
        "asha,a1,2027-01-20T18:29Z",
        "asha,a1,2027-01-20 23:59 IST",
        "asha,a1,2027-01-20 23:59 UTC+05:30",
        '"Rao, Asha",a1,,5',
    ],
)
def test_an_extension_moves_one_students_due_date(course, row):
    extend(course, row)
    time = at("2027-01-20 23:00+05:30")
    files = {"a1/sums.ipynb": work(), "a1/timestamp.txt": str(time).encode()}
    files = {
        f"{student}/{name}": data for student in ("asha", "ben") for name, data in files.items()
    }
    both = grade(course, files, roster='id,name\nasha,"Rao, Asha"\nben,Ben')
    assert [result.assignments["a1"].late_penalty for result in both.values()] == [0, 50]
    assert (
        "Due 2027-01-20 23:59 IST, with your extension." in both["asha"].assignments["a1"].late_note
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["asha,a1,02/03/2027"], "line 2: '02/03/2027' could mean more than one day"),
        (["asha,a1,20/01/27"], "more than one day"),
        (["asha,a1,20 January"], "more than one day"),
        (["asha,a1,2027-01-20 00:00"], "either end of that day"),
        (["asha,a1,2027-01-20 18:00 CST"], "unclear time zone"),
        (["asha,a1,46407"], "is not a date"),
        (["asha,a1,2026-01-20"], "before the due date"),
        (["asha,a2,2027-01-20"], "no assignment 'a2'"),
        (["asha,a1,2027-01-20,3"], "either a date"),
        (["asha,a1,,soon"], "days is 'soon'"),
        (["asha,a1,,1", "Asha,a1,,2"], "lines 2 and 3 disagree"),
    ],
)
def test_a_bad_extension_stops_the_run_before_any_work(course, rows, message):
    extend(course, *rows)
    with pytest.raises(UserError, match=message):
        extensions.read(course)


@pytest.mark.parametrize("typed", ["ashaa", "Ana Lee"])
def test_a_line_that_fits_no_single_student_holds_whoever_is_late(course, typed):
    extend(course, f"{typed},a1,,2")
    files = {f"{s}/a1/a.ipynb": work() for s in ("asha", "ana1", "ana2")}
    files |= {f"{s}/a1/timestamp.txt": b"2027-01-16 09:00:00" for s in ("asha", "ana1")}
    files["ana2/a1/timestamp.txt"] = b"2027-01-14 09:00:00"
    results = grade(course, files, roster="id,name\nasha,\nana1,Ana Lee\nana2,Ana Lee")
    assert held(results) == {"asha": "identity", "ana1": "identity"}
    assert [row.line for row in grade.done.unmatched] == [2]


def test_a_copy_of_the_folder_needs_no_extensions_file(course):
    extend(course, "asha,a1,,3")
    assert regrade(course, at="2027-01-18 09:00:00").total("a1") == 80
    (course.root / "extensions.csv").unlink()
    assert grade(course)["asha"].total("a1") == 80
    extend(course)
    assert grade(course)["asha"].total("a1") == 50


def test_an_extension_given_after_grading_reaches_the_export(course):
    files = {"leeana_LATE_4_9001_sums.ipynb": work()}
    assert (
        grade(course, files, roster='Student,ID,Section\n"Lee, Ana",4,A')["leeana_4"].total("a1")
        == 80
    )
    extend(course, "Ana Lee,a1,,5,2027-01-18 09:00")
    out = course.root / "grades"
    assert invoke("export", "canvas", out, "--autograded-only").exit_code == 0
    assert (out / "export/canvas-grades.csv").read_text(encoding="utf-8").endswith(",80\n")
    assert "80 / 100" in (out / "feedback/leeana_4.html").read_text(encoding="utf-8")
