"""Rosters and worksheets that come late, twice or out of order. All students are samples."""

import pytest
from intake_samples import write
from term_course import (
    POWERS,
    WORKSHEET,
    flagged,
    grade,
    held,
    invoke,
    make_course,
    mark,
    student_cells,
    totals,
    work,
)

from autograder.core.errors import UserError

RIGHT, WRONG = work(), work(halve=25)
WEEK_1 = {"red/sums.ipynb": RIGHT, "blue/sums.ipynb": WRONG}
WEEK_2 = {"red/powers.ipynb": work(POWERS), "blue/powers.ipynb": work(POWERS, cube=0)}
A1, A2 = {"s0": 80, "s1": 80, "s2": 75}, {"s0": 100, "s1": 60, "s2": 60}


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course", second={}, due="2027-01-15 23:59")


def teams(*names):
    return "id,name,group\n" + "".join(f"s{n},Sample {n},{team}\n" for n, team in enumerate(names))


def canvas_teams(*names):
    rows = (f"S{n},{n},s{n},{team}\n" for n, team in enumerate(names, 101))
    return "name,canvas_user_id,login_id,group_name\n" + "".join(rows)


def line(number, name, email, day=15, group=""):
    status = "Submitted for grading" + f" - {day - 16} days 9 hours late" * (day > 15)
    time = f'"{day} January 2027, 9:00 AM"'
    return f"Participant {number},{name},{email},{status},{group},,80,{time},-\n"


def export(course, worksheet, *options):
    path = write(course.root, {"sheet.csv": worksheet.encode()}) / "sheet.csv"
    return invoke("export", "moodle", course.root / "grades", "--worksheet", path, *options)


def decide(course, student, option, number):
    assert invoke("show", student, "--out", course.root / "grades", option, number).exit_code == 0


FIRST, SECOND = teams("Red", "Red", "Blue"), teams("Red", "Blue", "Blue")


@pytest.mark.parametrize(
    "steps",
    [
        [(WEEK_1, FIRST), (WEEK_2, SECOND)],
        [(WEEK_2, SECOND), (WEEK_1, FIRST)],
        [(WEEK_1, None), (None, FIRST), (WEEK_2, SECOND)],
        [(WEEK_1, None), (WEEK_2, None), (None, FIRST, "a1"), (None, SECOND, "a2")],
        [(WEEK_1, FIRST), (WEEK_2, None), (None, SECOND, "a2")],
        [(WEEK_1, FIRST), (WEEK_1 | WEEK_2, SECOND, "a2"), (WEEK_1 | WEEK_2, SECOND, "a2")],
        [(WEEK_1, FIRST), (WEEK_2, SECOND), (WEEK_1, FIRST), (WEEK_1, None)],
    ],
)
def test_each_week_keeps_its_own_groups(course, steps):
    for download, roster, *named in steps:
        results = grade(course, *filter(None, [download]), roster=roster, assignments=named)
    assert (totals(results), totals(results, "a2")) == (A1, A2)
    assert not flagged(results)


def test_a_week_without_its_own_list_of_groups_is_held(course):
    grade(course, WEEK_1, roster=FIRST)
    results = grade(course, WEEK_2)
    assert held(results, "a2") == {"red": "group", "blue": "group"}
    assert totals(results, "a2")["s0"] is None
    for downloads in ([], [WEEK_1 | WEEK_2]):
        with pytest.raises(UserError, match="for a1 or a2.*--assignment"):
            grade(course, *downloads, roster=SECOND)
    assert totals(grade(course, roster=SECOND, assignments=["a2"]), "a2") == A2


@pytest.mark.parametrize("named", [[], ["a1"]])
def test_one_late_team_with_todays_roster_moves_nobody_else(course, named):
    grade(course, WEEK_1, roster=teams("Red", "Red", "Blue", "Green"))
    today = teams("Blue", "Green", "Blue", "Green")
    for _ in range(2):
        results = grade(
            course, {"green/sums.ipynb": work(halve=5)}, roster=today, assignments=named
        )
        assert totals(results) == A1 | {"s3": 55} and list(flagged(results)) == ["s0", "s1"]
    results = grade(course, roster=today, assignments=["a1"])
    assert totals(results) == {"s0": 75, "s1": 55, "s2": 75, "s3": 55} and not flagged(results)


def test_an_uploader_outside_the_team_is_held_and_so_is_the_team(course):
    files = {"red_103_9001_a.ipynb": RIGHT, "blue_104_9002_a.ipynb": WRONG}
    results = grade(course, files, roster=canvas_teams("Red", "Red", "Blue", "Blue"))
    assert held(results) == dict.fromkeys(["s101_101", "s102_102", "s103_103"], "group")
    results = grade(course, roster=canvas_teams("Red", "Red", "Red", "Blue"))
    assert list(totals(results).values()) == [80, 80, 80, 75] and not flagged(results)
    addresses = [r.assignments["a1"].address["canvas_prefix"] for r in results.values()]
    assert addresses == ["red_103_9001_"] * 3 + ["blue_104_9002_"]


def test_an_extension_goes_with_the_member_who_has_it(course):
    write(course.root, {"extensions.csv": b"student,assignment,days\ns0,a1,3"})
    late = {"red/a1/a.ipynb": RIGHT, "red/a1/timestamp.txt": b"2027-01-16 09:00:00"}
    results = grade(course, late, roster=teams("Red", "Red"))
    assert totals(results) == {"s0": 80, "s1": 80}
    assert "your group's extension" in results["s1"].assignments["a1"].late_note
    assert totals(grade(course, roster=teams("Blue", "Red"))) == {"s0": None, "s1": 70}


@pytest.mark.parametrize(
    "files",
    [
        ["team12_101_9001_a.ipynb", "team12_103_9002_a.ipynb"],
        ["team-1-2/a.ipynb", "team-12/a.ipynb"],
        ["Team 1-2_7_assignsubmission_file/a.ipynb", "Team 12_8_assignsubmission_file/a.ipynb"],
    ],
)
def test_punctuation_tells_two_groups_apart(course, files):
    roster = canvas_teams("Team 1-2", "Team 1-2", "Team 12", "Team 12")
    results = grade(course, dict(zip(files, (RIGHT, WRONG), strict=True)), roster=roster)
    assert list(totals(results).values()) == [80, 80, 75, 75]


@pytest.mark.parametrize("stem", ["Team_", ""])
def test_canvas_groups_whose_names_end_in_a_number(course, stem):
    files = {
        f"{stem.lower()}1_101_9001_a.ipynb": RIGHT,
        f"{stem.lower()}2_LATE_103_9002_a.ipynb": WRONG,
    }
    results = grade(course, files, roster=canvas_teams(*(stem + n for n in "1122")))
    assert list(totals(results).values()) == [80, 80, 75, 75]


def test_a_late_roster_keeps_the_marks_of_the_second_uploader(course):
    grade(course, {"red_101_9001_a.ipynb": work(student_cells("A draft."))})
    grade(course, {"red_102_9002_a.ipynb": RIGHT})
    mark(course, "why", 9, comment="Good.", student="red_102")
    for _ in range(2):
        results = grade(course, roster=canvas_teams("Red", "Red"))
        assert list(totals(results).values()) == [89, 89] and not flagged(results)
        assert results["red_101"].written["why"].comment == "Good."


def test_a_renamed_moodle_group_is_held(course):
    def week(name, data):
        listed = WORKSHEET + "".join(line(n, f"S{n}", f"s{n}@x.org", group=name) for n in (11, 12))
        return grade(course, {f"{name}_7_assignsubmission_file/a.ipynb": data}, roster=listed)

    week("Red", WRONG)
    assert held(week("Tigers", RIGHT)) == {"S11": "group", "S12": "group"}


def gradescope(number, data, *names):
    people = "".join(f"  - :name: {name}\n    :email: {name}@x.org\n" for name in names)
    index = (
        f"submission_{number}:\n  :submitters:\n{people}  :created_at: 2027-01-1{number} 09:00:00 Z"
    )
    return {"submission_metadata.yml": index.encode(), f"submission_{number}/a.ipynb": data}


def test_a_new_partner_shares_the_marks_of_unchanged_answers_only(course):
    grade(course, gradescope(1, WRONG, "al", "bo"))
    mark(course, "why", 9, student="al")
    mark(course, "how", 5, student="al")
    results = grade(course, gradescope(2, work(student_cells("New words.")), "al", "bo", "cy"))
    assert totals(results) == dict.fromkeys(["al", "bo", "cy"], 85)
    assert results["cy"].pending("a1") == ["why"]


def test_a_joint_submission_is_withdrawn_once(course):
    grade(course, gradescope(1, WRONG, "al", "bo"))
    results = grade(course, gradescope(2, RIGHT, "al", "bo"))
    decide(course, "bo", "--withdraw", results["bo"].assignments["a1"].hand_in)
    assert totals(grade(course, gradescope(2, RIGHT, "al", "bo"))) == {"al": 75, "bo": 75}


def test_another_weeks_group_worksheet_is_refused(course):
    def worksheet(start, *groups):
        rows = (line(start + n, f"s{n}", f"s{n}@x.org", group=g) for n, g in enumerate(groups))
        return WORKSHEET + "".join(rows)

    def download(red, blue):
        names = ("Red_1_assignsubmission_file/a.ipynb", "Blue_2_assignsubmission_file/a.ipynb")
        return dict(zip(names, (red, blue), strict=True))

    first, second = worksheet(10, "Red", "Red", "Blue"), worksheet(20, "Red", "Blue", "Blue")
    grade(course, download(RIGHT, WRONG), roster=first)
    assert "Nothing was changed" in export(course, second).output
    grade(course, download(*WEEK_2.values()))
    assert "numbers and times of a1" in export(course, first, "--assignment", "a2").output
    assert export(course, second).exit_code == export(course, first).exit_code == 0
    results = grade(course)
    assert (totals(results), totals(results, "a2")) == (A1, A2)


@pytest.mark.parametrize("first_is_listed", [True, False])
def test_a_namesake_who_joins_later_gets_a_row(course, first_is_listed):
    first = WORKSHEET + line(11, "Ana Lee", "a@x.org")
    grade(course, {"Ana Lee_11_assignsubmission_file/a.ipynb": RIGHT}, roster=first)
    second = WORKSHEET + line(21, "Ana Lee", "a@x.org") * first_is_listed
    download = {"Ana Lee_22_assignsubmission_file/a.ipynb": work(POWERS)}
    for _ in range(2):
        results = grade(course, download, roster=second + line(22, "Ana Lee", "b@x.org"))
        found = {r.platform["email"]: (r.total("a1"), r.total("a2")) for r in results.values()}
        assert found == {"a@x.org": (80, None), "b@x.org": (None, 100)}


ANA = "Ana Lee_11_assignsubmission_file/a.ipynb"


def test_a_late_uploads_time_is_not_given_to_a_chosen_hand_in(course):
    first = grade(course, {ANA: WRONG})["Ana Lee"].assignments["a1"].hand_in
    grade(course, {ANA: RIGHT})
    decide(course, "Ana Lee", "--use", first)
    assert export(course, WORKSHEET + line(11, "Ana Lee", "a@x.org", 18)).exit_code == 0
    assert totals(grade(course)) == {"Ana Lee": 75}


def test_going_back_to_an_earlier_notebook_is_a_new_hand_in(course):
    uploads = [(RIGHT, 12), (WRONG, 13), (RIGHT, 14)]
    for (data, day), total in zip(uploads * 2, [80, 75, 80, 80, 80, 80], strict=True):
        results = grade(course, {ANA: data}, roster=WORKSHEET + line(11, "Ana Lee", "a@x.org", day))
        assert totals(results) == {"Ana Lee": total}
    assert not flagged(results)


def joined(*exports):
    index = b"\n".join(files["submission_metadata.yml"] for files in exports)
    return {k: v for files in exports for k, v in files.items()} | {
        "submission_metadata.yml": index
    }


@pytest.mark.parametrize("pair", [("al", "bo"), ("bo", "al")])
def test_a_partner_who_is_moved_in_gradescope_takes_the_other_grade(course, pair):
    other = work(student_cells("Other words."), halve=25)
    results = grade(course, joined(gradescope(1, other, "cy"), gradescope(2, RIGHT, *pair)))
    mark(course, "why", 9, student="al")
    for _ in range(2):
        results = grade(
            course, joined(gradescope(1, other, "cy", "bo"), gradescope(2, RIGHT, "al"))
        )
        assert totals(results) == {"al": 89, "bo": 75, "cy": 75}


def test_a_corrected_mark_outlasts_a_change_of_partners(course):
    grade(course, gradescope(1, RIGHT, "bo"))
    mark(course, "why", 3, student="bo")
    grade(course, gradescope(2, RIGHT, "al", "bo"))
    mark(course, "why", 11, student="bo")
    results = grade(course, gradescope(3, RIGHT, "bo"))
    assert totals(results) == {"al": 91, "bo": 91}


RED = "Red_1_assignsubmission_file/a.ipynb"


def test_a_worksheets_times_stay_out_of_an_earlier_weeks_group_work(course):
    grade(course, {RED: RIGHT}, roster="id,name,email,group\nal,Al,a@x,Red\nbo,Bo,b@x,Red")
    second = WORKSHEET + line(21, "Al", "a@x", 22) + line(22, "Bo", "b@x", 24)
    results = grade(course, {"Al_21_assignsubmission_file/a.ipynb": work(POWERS)}, roster=second)
    assert totals(results) == {"al": 80, "bo": 80}


def test_last_weeks_worksheet_gives_this_weeks_group_no_time(course):
    first = WORKSHEET + line(11, "Al", "a@x", group="Red")
    grade(course, {RED: RIGHT}, roster=first)
    with pytest.raises(UserError, match="numbers and times of a1"):
        grade(course, {RED: work(POWERS)}, roster=first)
    assert totals(grade(course), "a2") == {"Al": None}


def test_next_weeks_worksheet_alone_regroups_nothing(course):
    first = WORKSHEET + line(11, "Al", "a@x", group="Red") + line(12, "Bo", "b@x", group="Red")
    grade(course, {RED: RIGHT}, roster=first)
    second = WORKSHEET + line(21, "Al", "a@x", 22, "Red") + line(22, "Bo", "b@x", 22, "Blue")
    with pytest.raises(UserError, match="--assignment"):
        grade(course, roster=second)
    assert totals(grade(course)) == {"Al": 80, "Bo": 80}


def test_exporting_an_earlier_week_keeps_this_weeks_flags(course):
    first = WORKSHEET + line(11, "Ana Lee", "a@x")
    grade(course, {ANA: RIGHT}, roster=first)
    second = WORKSHEET + line(21, "Ana Lee", "a@x") + line(22, "Cy", "c@x")
    before = grade(course, {"Cy_22_assignsubmission_file/a.ipynb": work(POWERS)}, roster=second)
    assert export(course, first).exit_code == 0
    assert flagged(grade(course)) == flagged(before) and list(flagged(before)) == ["Ana Lee"]


def test_a_late_roster_joins_two_ids_of_one_student(course):
    grade(course, {"asha/sums.ipynb": RIGHT, "u425/powers.ipynb": work(POWERS)})
    mark(course, "cube", 30, student="u425")
    results = grade(course, roster="id,name,login\nasha,Asha,u425")
    assert (totals(results), totals(results, "a2")) == ({"asha": 80}, {"asha": 90})
    assert not flagged(results) and not (course.root / "grades/results/u425.json").exists()


def test_two_weeks_of_group_work_take_their_own_worksheets_afterwards(course):
    grade(course, {RED: RIGHT})
    grade(course, {RED: work(POWERS, cube=30)})
    first, second = (WORKSHEET + line(n, "Al", "a@x", group="Red") for n in (11, 21))
    with pytest.raises(UserError, match="for a1 or a2"):
        grade(course, roster=first)
    grade(course, roster=first, assignments=["a1"])
    results = grade(course, roster=second)
    assert (totals(results), totals(results, "a2")) == ({"Al": 80}, {"Al": 90})
