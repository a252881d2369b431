"""Groups and times, in each platform's own files. All students here are samples."""

import csv
import io
import json
import zipfile

import pytest
from intake_samples import write, zipped
from term_course import (
    POWERS,
    WORKSHEET,
    flagged,
    grade,
    held,
    invoke,
    make_course,
    mark,
    pretend,
    student_cells,
    totals,
    work,
)

from autograder.core.errors import UserError
from autograder.records.verdicts import RunOptions
from autograder.reports import batch
from autograder.worker.sandbox import Sandbox

RIGHT, WRONG = work(), work(halve=25)
IN = "Submitted for grading"
ON_TIME = f"{IN} -  - "


@pytest.fixture
def course(tmp_path):
    return course_in(tmp_path / "course")


def course_in(root, **settings):
    return make_course(root, top=settings, second={}, due="2027-01-15 23:59")


def row(number, name, status=ON_TIME, group="", time="Friday, 15 January 2027, 11:50 PM"):
    email = f"s{number}@example.org" * bool(name)
    return f'Participant {number},{name},{email},{status},{group},,80.00,"{time}",-\n'


def exported(course, platform, table, column):
    path = write(course.root, {"table.csv": table.encode()}) / "table.csv"
    option = "--worksheet" if platform == "moodle" else "--gradebook"
    said = invoke("export", platform, course.root / "grades", option, path, "--autograded-only")
    assert said.exit_code == 0, said.output
    with next(course.root.glob(f"grades/export/{platform}-grades*")).open(
        encoding="utf-8-sig"
    ) as f:
        return [line[column] for line in csv.DictReader(f)]


@pytest.mark.parametrize(
    ("status", "time", "mark"),
    [
        (ON_TIME, "Friday, 15 January 2027, 11:50 PM", "80"),
        (ON_TIME, "Saturday, 16 January 2027, 4:20 AM", ""),  # Another zone, or another due date.
        (f"{IN} - 3 days 2 hours late - ", "Tuesday, 19 January 2027, 2:10 AM", "48"),
        (f"{IN} - 3 days 2 hours late - ", "Monday, 18 January 2027, 3:40 PM", ""),
        (f"{IN} - 3 days 2 hours late", "-", ""),
        (f"{IN} - 2 hours 1 min late", "Saturday, January 16, 2027, 2:00 AM", "72"),
        (f"{IN} - 2 hours 1 min late", "2027-01-16 02:00:00", "72"),
        (f"{IN} - 3 mins 31 secs late", "Saturday, 16 January 2027, 12:02 AM", "80"),
        (
            f"{IN} - Extension granted until: 18 January 2027 11:59 PM - ",
            "18 January 2027, 9:00 AM",
            "80",
        ),
        (f"{IN} - Extension granted until: 01/02/2027 11:59 PM - ", "18 January 2027, 9:00 AM", ""),
        (
            "Zur Bewertung abgegeben - 1 Tag 6 Stunden zu spät - ",
            "Sonntag, 17. Januar 2027, 05:59",
            "64",
        ),
        (
            "Enviado para calificar - 40 minutos después - ",
            "sábado, 16 de enero de 2027, 00:39",
            "72",
        ),
        ("Remis pour évaluation -  - ", "vendredi 15 janvier 2027, 09:00", ""),
        ("Draft (not submitted)", "Friday, 15 January 2027, 9:00 AM", ""),
        ("Reopened -  - ", "Friday, 15 January 2027, 9:00 AM", ""),
    ],
)
def test_a_worksheet_gives_moodles_times(course, status, time, mark):
    download = {"Ana Lee_11_assignsubmission_file/a.ipynb": RIGHT}
    worksheet = WORKSHEET + row(11, "Ana Lee", status, time=time)
    grade(course, download, roster=worksheet)
    grade(course, download)
    assert exported(course, "moodle", worksheet, "Grade") == [mark]


@pytest.mark.parametrize(
    ("zone", "status", "time"),
    [
        ("America/Los_Angeles", f"{IN} - 40 mins late", "15 January 2027, 11:09 AM"),
        ("Pacific/Auckland", ON_TIME, "16 January 2027, 7:09 AM"),
    ],
)
def test_another_zone_holds_until_it_is_set(course, zone, status, time):
    worksheet = WORKSHEET + row(11, "Ana Lee", status, time=time)
    results = grade(course, {"Ana Lee_11_assignsubmission_file/a.ipynb": RIGHT}, roster=worksheet)
    assert (
        held(results) == {"Ana Lee": "no-time"}
        and "platform_timezone" in flagged(results)["Ana Lee"]
    )
    results = grade(course_in(course.root, platform_timezone=zone), roster=worksheet)
    assert (totals(results), held(results)) == ({"Ana Lee": 80 if status == ON_TIME else 70}, {})


def test_a_moodle_download_waits_for_its_worksheet(course):
    results = grade(course, {"Ana Lee_11_assignsubmission_file/a.ipynb": RIGHT})
    assert held(results) == {"Ana Lee": "no-time"}


def test_a_moodle_groups_one_page_waits_for_every_member(course):
    download = {"Eve amp; Fay_5_assignsubmission_file/a.ipynb": RIGHT}
    rows = [row(n, f"S{n}", group="Eve & Fay") for n in (5, 6)]
    grade(course, download, roster=WORKSHEET + "".join(rows))
    assert exported(course, "moodle", WORKSHEET + "".join(rows), "Grade") == ["80", "80"]
    with zipfile.ZipFile(path := course.root / "grades/export/moodle-feedback-a1.zip") as feedback:
        assert feedback.namelist() == ["Eve amp; Fay_5_assignsubmission_file/feedback.html"]
    locked = (
        WORKSHEET.replace("\n", ",Grade can be changed\n")
        + rows[0].replace("\n", ",No\n")
        + rows[1]
    )
    assert exported(course, "moodle", locked, "Grade") == ["", "80"]
    assert not path.exists()


def test_a_draft_is_exported_once_it_is_submitted_or_accepted(course):
    download = {f"S{n}_{n}_assignsubmission_file/a.ipynb": RIGHT for n in (1, 2)}
    drafts = WORKSHEET + "".join(row(n, f"S{n}", "Draft (not submitted)") for n in (1, 2))
    results = grade(course, download, roster=drafts)
    assert held(results) == {"S1": "draft", "S2": "draft"}
    grade(course, roster=WORKSHEET + row(1, "S1") + row(2, "S2", "Draft (not submitted)"))
    assert exported(course, "moodle", drafts, "Grade") == ["80", ""]
    number = results["S2"].assignments["a1"].hand_in
    invoke("show", "S2", "--out", course.root / "grades", "--use", number)
    grade(course, download, roster=drafts)
    assert exported(course, "moodle", drafts, "Grade") == ["80", "80"]


@pytest.mark.parametrize("named", [True, False], ids=["named", "anonymous"])
def test_a_moodle_groups_number_is_no_participants(course, named):
    late = (
        "Submitted for grading - 5 hours 1 min late",
        "Group B",
        "Saturday, 16 January 2027, 5:00 AM",
    )
    worksheet = WORKSHEET + "".join(
        row(n, f"Sample {n}" * named, *details)
        for n, details in {
            7: late,
            8: (ON_TIME, "Group A"),
            9: (ON_TIME, "Group A"),
            10: late,
        }.items()
    )
    download = {
        "Group A_7_assignsubmission_file/a.ipynb": RIGHT,
        "Group B_8_assignsubmission_file/a.ipynb": work(halve=10),
    }
    grade(course, download)
    mark(course, "why", 9, student="Group A")
    assert exported(course, "moodle", worksheet, "Grade") == ["52", "80", "80", "52"]
    for results in (grade(course), grade(course, download, roster=worksheet)):
        assert sorted(totals(results).values()) == [50, 50, 89, 89] and not flagged(results)
    with zipfile.ZipFile(course.root / "grades/export/moodle-feedback-a1.zip") as feedback:
        assert sorted(int(name.split("_")[1]) for name in feedback.namelist()) == [7, 8]


def test_a_canvas_group_shares_its_mark_whoever_uploads(course):
    groups = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"One, Sample",101,102,s1,A,Team Rocket,5,
"Two, Sample",102,103,s2,A,Team Rocket,5,
"Three, Sample",103,101,s3,A,Team B,6,
"""
    grade(course, {"teamrocket_101_9001_a.ipynb": WRONG}, roster=groups)
    mark(course, "why", 9, student="onesample_101")
    course = course_in(course.root, late={"charged_by": "platform"})
    results = grade(course, {"teamrocket_LATE_102_9002_a.zip": zipped({"a.ipynb": RIGHT})})
    assert totals(results) == {"onesample_101": 89, "threesample_103": None, "twosample_102": 89}
    gradebook = "Student,ID,Section,Sums (1)\n" + "".join(f"S,{n},A,\n" for n in (101, 102, 103))
    assert exported(course, "canvas", gradebook, "Sums (1)") == ["80", "80"]
    with zipfile.ZipFile(course.root / "grades/export/canvas-feedback-a1.zip") as feedback:
        inner = zipfile.ZipFile(io.BytesIO(feedback.read("teamrocket_LATE_102_9002_feedback.zip")))
        assert b"Team Rocket" in inner.read("feedback.html")
    # Work under a student's own name is theirs alone.
    alone = grade(course, {"onesample_101_9101_a.ipynb": work(POWERS)}, roster=groups)
    assert list(totals(alone, "a2").values()) == [100, None, None]


def test_github_teams_may_change_between_assignments(course, tmp_path):
    def week(slug, data, *teams):
        roster = "identifier,github_username,github_id,name,group_name\n" + "".join(
            f"S{n},s{n},{n},,{team}\n" for n, team in enumerate(teams)
        )
        folder = write(tmp_path / f"{slug}-submissions", {f"{slug}-red-team/a.ipynb": data})
        return grade(course, folder, roster=roster)

    week("sums", RIGHT, "Red Team", "Red Team", "Blue")
    results = week("powers", work(POWERS), "Red Team", "Blue", "Red Team")
    assert totals(results) == {"s0": 80, "s1": 80, "s2": None}
    assert totals(results, "a2") == {"s0": 100, "s1": None, "s2": 100}


@pytest.mark.parametrize("receipts", [False, True])
def test_a_blackboard_download(course, receipts):
    files = {}
    for user, day in (("a_lee", 15), ("broy", 15), ("cwu", 17)):
        prefix = f"Lab_1_{user}_attempt_2027-01-{day}-09-00-00"
        files[f"{prefix}_sums.ipynb"] = RIGHT
        date = f"Date Submitted: Friday, January {day}, 2027 9:00:00 AM IST"
        if receipts:
            files[f"{prefix}.txt"] = f"Name: Sample {user} ({user})\r\n{date}\r\n".encode()
    files["Lab_1_broy_attempt_2027-01-14-09-00-00_sums.ipynb"] = WRONG
    results = grade(course, files)
    assert totals(results) == {"a_lee": 80, "broy": 80, "cwu": 60} and not flagged(results)
    assert results["cwu"].name == "Sample cwu" * receipts


@pytest.mark.parametrize(
    ("zone", "name", "total"),
    [
        ("Asia/Riyadh", "AST", 80),
        ("Asia/Singapore", "SGT", 80),
        ("America/Sao_Paulo", "BRT", 80),
        ("Asia/Riyadh", "EST", None),
    ],
)
def test_a_zones_short_name_is_the_courses_or_holds(tmp_path, zone, name, total):
    course, prefix = course_in(tmp_path, timezone=zone), "Lab_asha_attempt_2027-01-15-23-00-00"
    receipt = f"Name: Asha (asha)\nDate Submitted: January 15, 2027 11:00:00 PM {name}\n"
    files = {f"{prefix}_sums.ipynb": RIGHT, f"{prefix}.txt": receipt.encode()}
    results = grade(course, files)
    assert (totals(results), held(results)) == ({"asha": 80}, {} if total else {"asha": "no-time"})
    if not total:
        results = grade(
            course_in(tmp_path, timezone=zone, platform_timezone="America/New_York"), files
        )
        assert (totals(results), held(results)) == ({"asha": 70}, {})


def test_a_brightspace_students_latest_upload_counts(course):
    files = {
        "501-900 - Asha Rao - Jan 14, 2027 919 PM/sums.ipynb": RIGHT,
        "501-900 - Asha Rao - Jan 14, 2027 1005 PM/sums.ipynb": work(halve=31),
        "502-900 - Asha Rao - Jan 16, 2027 1230 AM - sums.ipynb": RIGHT,
        "503-900 - Ben Roy - 14 janv. 2027 2119/sums.ipynb": RIGHT,
        "index.html": b"<html>",
    }
    results = grade(course, files)
    assert totals(results) == {"Asha Rao_501": 81, "Asha Rao_502": 70, "Ben Roy": 80}
    assert held(results) == {"Ben Roy": "no-time"}


@pytest.mark.parametrize("beside", [True, False], ids=["beside the clones", "as the roster"])
def test_classroom_50s_teams(course, tmp_path, beside):
    teams = [
        {"slug": f"classroom50-group-0123456789abcdef-{number}", "members": members}
        for number, members in ((1, ["asha", "ben"]), (12, ["chen"]))
    ]
    listed = json.dumps({"assignments": {"sums": {"teams": teams}, "more": {"teams": []}}}).encode()
    files = {"ml-sums-group-1/a.ipynb": RIGHT, "ml-sums-group-12/a.ipynb": WRONG}
    clones = write(tmp_path / "ml-sums_submissions_2027_01_16", files)
    with pytest.raises(UserError, match="members are unknown"):
        grade(course, clones)
    path = write(clones if beside else tmp_path, {"teams.json": listed}) / "teams.json"
    options = RunOptions(Sandbox.NONE, pretend)
    done = batch.grade(
        course, [clones], tmp_path / "out", roster=None if beside else path, options=options
    )
    assert {r.student: r.total("a1") for r in done.results} == {"asha": 80, "ben": 80, "chen": 75}


@pytest.mark.parametrize(
    "files",
    [
        {"sums.py": b"def double(x):\n    return 2 * x  # why: it adds"},
        {"sums.ipynb": work(student_cells(why="YOUR ANSWER HERE")), "answers.pdf": b"%PDF"},
        {"sums.ipynb": RIGHT, "sums-final.ipynb": RIGHT[:-40]},
    ],
)
def test_work_that_we_may_not_have_read_is_held(course, files):
    results = grade(course, {f"asha/{name}": data for name, data in files.items()})
    assert held(results) == {"asha": "unreadable"}


def test_a_gradescope_export(course, tmp_path):
    metadata = b"""---
submission_901:
  :submitters:
  - :name: Sample One
    :sid: '007'
    :email: one@example.org
  - :name: Sample Two
    :sid:
    :email: two@example.org
  :created_at: 2027-01-15 10:00:00.123456000 -08:00
  :score: 0.0
  :history:
  - :created_at: &1 2027-01-14 10:00:00.000000000 Z
    :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess {}
submission_902:
  :submitters:
  - :name: Sample One
    :email: other@example.org
  :created_at: 2027-01-15 19:00:00.000000000 Z
"""
    files = {
        "submission_metadata.yml": metadata,
        "submission_901/a.ipynb": RIGHT,
        "submission_902/a.ipynb": WRONG,
    }
    export = zipped({f"assignment_5_export/{name}": data for name, data in files.items()})
    results = grade(course, write(tmp_path, {"submissions.zip": export}) / "submissions.zip")
    assert len({result.assignments["a1"].marked_as for result in results.values()}) == 2
    found = {(r.name, r.platform["email"], r.total("a1")) for r in results.values()}
    assert found == {
        ("Sample One", "one@example.org", 80),
        ("Sample Two", "two@example.org", 80),
        ("Sample One", "other@example.org", 65),
    }


@pytest.mark.parametrize(
    "pattern",
    [
        "Lab_1_{n}_{name}.ipynb",
        "lab_1_2027_{name}.ipynb",
        "hw_1_{n}_{name}.ipynb",
        "2027_01_15_{name}.ipynb",
    ],
)
def test_an_unknown_layout_never_merges_students(course, pattern):
    names = enumerate(["asha", "ben", "chen"], 21001)
    assert len(grade(course, {pattern.format(n=n, name=name): RIGHT for n, name in names})) == 3


def test_a_rosters_lab_groups_share_nothing(course):
    roster = "id,name,group\ns-1,One,1\ns-2,Two,1\n"
    assert totals(grade(course, {"s-1/a.ipynb": RIGHT}, roster=roster)) == {"s-1": 80, "s-2": None}


def test_each_export_goes_by_its_own_worksheets_groups_and_times(course):
    def export(assignment, *rows):
        path = write(course.root, {"sheet.csv": (WORKSHEET + "".join(rows)).encode()}) / "sheet.csv"
        options = ["--worksheet", path, "--assignment", assignment, "--autograded-only"]
        assert invoke("export", "moodle", course.root / "grades", *options).exit_code == 0
        return totals(grade(course), assignment)

    def teams(first, second):
        names = ("T1_1_assignsubmission_file/a.ipynb", "T2_2_assignsubmission_file/a.ipynb")
        grade(course, dict(zip(names, (first, second), strict=True)))

    def listed(start, *groups):
        return [
            row(start + n, f"S{n}", group=group).replace(f"s{start + n}@", f"s{n}@")
            for n, group in enumerate(groups)
        ]

    teams(RIGHT, WRONG)
    assert list(export("a1", *listed(11, "T1", "T1", "T2")).values()) == [80, 80, 75]
    teams(work(POWERS), work(POWERS, square=0))
    assert list(export("a2", *listed(21, "T1", "T2", "T2")).values()) == [100, 40, 40]
    corrected = grade(course, roster=WORKSHEET + "".join(listed(21, "T1", "T2", "T1")))
    assert list(totals(corrected, "a2").values()) == [100, 40, 100]
    assert list(totals(corrected).values()) == [80, 80, 75]


def test_a_resubmission_takes_the_later_worksheets_time(course):
    name, late = "Ana Lee_11_assignsubmission_file/a.ipynb", f"{IN} - 3 days 2 hours late"
    grade(course, {name: WRONG}, roster=WORKSHEET + row(11, "Ana Lee"))
    grade(course, {name: RIGHT})
    worksheet = WORKSHEET + row(11, "Ana Lee", late, time="Tuesday, 19 January 2027, 2:10 AM")
    assert exported(course, "moodle", worksheet, "Grade") == ["48"]


def test_one_members_own_file_leaves_the_groups_marks(course, tmp_path):
    roster = "name,canvas_user_id,login_id,group_name\nOne,1,s1,Red\nTwo,2,s2,Red\n"
    grade(course, {"red_1_9001_a.ipynb": RIGHT}, roster=roster)
    mark(course, "why", 12, student="one_1")
    results = grade(course, write(tmp_path, {"one_1.ipynb": WRONG}) / "one_1.ipynb")
    assert totals(results) == {"one_1": 87, "two_2": 92}  # The written answer is the same.
    number = results["one_1"].assignments["a1"].hand_in
    invoke("show", "one_1", "--out", course.root / "grades", "--withdraw", number)
    assert totals(grade(course)) == {"one_1": 92, "two_2": 92}
