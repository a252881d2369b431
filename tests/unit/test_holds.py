"""No grade is sent until it is sure. All students are samples."""

import json
import re
import sqlite3
import zlib
from contextlib import closing

import pytest
from intake_samples import STUB, write, zipped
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
    rows,
    sent_to_canvas,
    student_cells,
    totals,
    work,
)

from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.records.verdicts import RunOptions
from autograder.reports import batch

RIGHT, WRONG = work(), work(halve=25)
STARTER = work([Cell("code", STUB.format(name)) for name in ("square", "cube")])
ASHA = "asha_1_9001_sums.ipynb"


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course", second={}, due="2027-01-15 23:59")


@pytest.fixture
def out(course):
    return course.root / "grades"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".autograder" not in path.parts}


def sent(course, *options):
    return sent_to_canvas(course, "a1", [1], *options)[1]


def settle(out, kind, *who):
    said = invoke("settle", "--out", out, "--kind", kind, *(who or ["--all"]))
    assert said.exit_code == 0, said.output
    return said.output


def marked(course, files):
    grade(course, files)
    for question in ("why", "how"):
        mark(course, question, 5, student="asha_1")


def test_ids_that_are_nearly_one_are_held_and_share_no_mark(course, out):
    results = grade(
        course, {"asha/a.ipynb": RIGHT, "asha (2)/a.ipynb": RIGHT, "ben/a.ipynb": RIGHT}
    )
    assert held(results) == {"asha": "identity", "asha (2)": "identity"}
    mark(course, "why", 9, comment="Only here.", student="asha (2)")
    assert totals(grade(course)) == {"asha": 80, "asha (2)": 89, "ben": 80}
    invoke("show", "asha (2)", "--out", out, "--same-as", "asha")
    results = grade(course, {"asha (2)/a.ipynb": RIGHT})
    assert (totals(results), held(results)) == ({"asha": 89, "ben": 80}, {})


def test_an_id_in_another_case_is_one_row(course):
    grade(course, {"asha.ipynb": WRONG})
    assert totals(grade(course, {"Asha.ipynb": RIGHT})) == {"asha": 80}


def test_two_ids_that_differ_in_case_in_one_download_are_held(course):
    for _ in range(2):
        results = grade(course, {"asha.ipynb": WRONG, "Asha.ipynb": RIGHT})
        assert sorted(totals(results).values()) == [75, 80]
        assert list(held(results).values()) == ["identity"] * 2


@pytest.mark.parametrize(
    "name", ["asha_{}1_900{}_kit.zip", "Asha_{}{}1_assignsubmission_file/kit.zip"]
)
def test_whole_kits_from_a_platform_are_for_one_assignment(course, name):
    def week(number, sums, powers):
        late = "LATE_" * (number > 1 and "900" in name)
        return {name.format(late, number): zipped({"sums.ipynb": sums, "powers.ipynb": powers})}

    [first] = grade(course, week(1, WRONG, STARTER)).values()
    assert (first.total("a1"), first.handed_in("a2")) == (75, False)
    with pytest.raises(UserError, match="for a1 or a2.*--assignment"):
        grade(course, week(2, RIGHT, work(POWERS)))
    [second] = grade(course, week(2, RIGHT, work(POWERS)), assignments=["a2"]).values()
    assert (second.total("a1"), second.total("a2")) == (75, 100)
    assert second.assignments["a1"] == first.assignments["a1"]


def test_a_whole_kit_in_a_plain_folder_replaces_only_what_is_named(course):
    results = grade(course, {"asha/sums.ipynb": WRONG, "asha/powers.ipynb": STARTER})
    assert not results["asha"].handed_in("a2")
    mended = work(student_cells(double="return x + x"))
    kit = {"asha/sums.ipynb": mended, "asha/powers.ipynb": work(POWERS)}
    for _ in range(2):
        results = grade(course, kit)
        assert (totals(results), totals(results, "a2")) == ({"asha": 75}, {"asha": 100})
        assert "none was named" in flagged(results)["asha"]
    assert totals(grade(course, kit, assignments=["a1"])) == {"asha": 80}


def test_work_in_progress_in_an_earlier_whole_kit_is_not_sent_as_final(course):
    begun = work([Cell("code", "def square(x):\n    return x * 2")])
    grade(course, {"asha/sums.ipynb": RIGHT, "asha/powers.ipynb": begun})
    kit = {"asha/sums.ipynb": RIGHT, "asha/powers.ipynb": work(POWERS)}
    results = grade(course, kit)
    assert (held(results), held(results, "a2")) == ({}, {"asha": "no-time"})
    assert totals(grade(course, kit, assignments=["a2"]), "a2") == {"asha": 100}


def test_a_starter_is_a_hand_in_only_where_it_is_named_and_replaces_nothing(course):
    files = {"asha/powers.ipynb": STARTER, "ben/powers.ipynb": work(POWERS)}
    results = grade(course, files)
    assert not results["asha"].handed_in("a2") and "starter" in flagged(results)["asha"]
    results = grade(course, files | {"ben/powers.ipynb": STARTER}, assignments=["a2"])
    assert results["asha"].handed_in("a2") and "starter" in flagged(results)["ben"]
    assert "asha" not in flagged(results)
    assert results["ben"].assignments["a2"].hand_in < results["asha"].assignments["a2"].hand_in


def test_a_download_of_another_assignment_than_the_named_one_is_refused(course):
    with pytest.raises(UserError, match="holds work for a1, and none for a2"):
        grade(course, {ASHA: RIGHT, "ben_2_9002_a.ipynb": RIGHT}, assignments=["a2"])


@pytest.mark.parametrize("days", [(RIGHT, WRONG), (WRONG, RIGHT, WRONG), (RIGHT, WRONG, RIGHT)])
def test_downloads_in_no_known_order_are_held(tmp_path, days):
    course = make_course(tmp_path)
    for data in days:
        results = grade(course, {"asha/a.ipynb": data})
    assert held(results) == {"asha": "no-time"}
    invoke("show", "asha", "--out", tmp_path / "grades", "--use", 2)
    assert not held(grade(course, {"asha/a.ipynb": days[1]}))


def test_unmarked_work_is_left_out_unless_only_code_is_sent(course, out):
    grade(course, {ASHA: RIGHT})
    assert "Held (unmarked)" in (out / "grades.csv").read_text(encoding="utf-8")
    assert (sent(course), sent(course, "--autograded-only")) == (None, 80)


def test_a_zero_for_a_blank_answer_is_not_sent_for_a_later_one(course, out):
    grade(course, {ASHA: work(student_cells("YOUR ANSWER HERE"))})
    mark(course, "why", 0, student="asha_1")
    mark(course, "how", 8, student="asha_1")
    assert held(grade(course, {"asha_1_9002_a.ipynb": RIGHT})) == {"asha_1": "changed-answer"}
    assert sent(course) is None and "marking page" in sent_to_canvas.said.output
    mark(course, "why", 12, student="asha_1")
    assert sent(course) == 100


def test_a_comment_on_other_work_is_held_and_not_shown(course, out):
    grade(course, {ASHA: WRONG})
    mark(course, "double", None, comment="You lost 5.", lines=((2, "Here."),), student="asha_1")
    results = grade(course, {"asha_1_9002_a.ipynb": work(student_cells(double="return x + x"))})
    assert held(results) == {"asha_1": "changed-answer"}
    page = (out / "feedback/asha_1.html").read_text(encoding="utf-8")
    assert "You lost 5." not in page and "Here." not in page
    assert rows(course, "asha_1")["double"].entered.comment == "You lost 5."


def test_going_back_to_a_hand_in_brings_back_its_own_mark(course, out):
    first = grade(course, {ASHA: RIGHT})["asha_1"].assignments["a1"].hand_in
    mark(course, "why", 3, student="asha_1")
    grade(course, {"asha_1_9002_a.ipynb": work(student_cells("Other words."))})
    mark(course, "why", 9, student="asha_1")
    invoke("show", "asha_1", "--out", out, "--use", first)
    results = grade(course)
    assert (totals(results), held(results)) == ({"asha_1": 83}, {})


def test_a_settled_hold_returns_only_if_its_facts_change(course, out):
    late = {"asha_LATE_1_9001_a.ipynb": RIGHT}
    marked(course, late)
    assert sent(course) is None and "submitted" in sent_to_canvas.said.output
    assert "asha_1, a1: 90 of 100." in settle(out, "no-time", "asha_1")
    assert not held(grade(course, late)) and sent(course) == 90
    assert "Settled 0" in settle(out, "no-time")
    assert held(grade(course, {"asha_LATE_1_9002_a.ipynb": work(note=1)})) == {"asha_1": "no-time"}
    assert invoke("settle", "--out", out, "--kind", "draft").exit_code == 2
    assert "Did you mean" in invoke("settle", "--out", out, "--kind", "draft", "ashaa_1").output


def test_a_draft_is_held_until_it_is_submitted(course):
    def week(status):
        row = f'Participant 11,Bo,b@x,{status},,,100,"Thursday, 14 January 2027, 9:00 AM",-'
        return grade(course, {"Bo_11_assignsubmission_file/a.ipynb": RIGHT}, roster=WORKSHEET + row)

    assert held(week("Draft (not submitted)")) == {"Bo": "draft"}
    assert not held(week("Submitted for grading"))


def test_a_renamed_exercise_is_held(course):
    def outdated(plan, jobs):
        for index, verdict in pretend(plan, jobs):
            yield index, verdict.model_copy(update={"outdated": {"halve": "Was it renamed?"}})

    folder = write(course.root / "in", {ASHA: RIGHT})
    done = batch.grade(
        course, [folder], course.root / "grades", options=RunOptions(execute=outdated)
    )
    assert held({"asha_1": done.results[0]}) == {"asha_1": "course-changed"}


def test_a_quiz_without_an_id_of_ones_own_is_held(course):
    write(course.root, {"tests/public/a1/versions.yml": b"halve: {numbers: {x: [[1, 2]]}}"})
    typed = {"asha": '"21CS042"', "ben": '" 21cs042"', "chen": '"CHEN"', "dev": '"chen"'}
    typed |= {"eve": '""', "fay": "7"}
    files = {
        f"{student}/a.ipynb": work([Cell("code", f"STUDENT_ID = {value}"), *student_cells()])
        for student, value in typed.items()
    }
    results = grade(course, files | {"gus/a.ipynb": RIGHT})
    assert held(results) == dict.fromkeys(["asha", "ben", "dev", "eve", "gus"], "no-id")


def test_a_failing_exercise_without_versions_is_no_quiz(tmp_path):
    exercises = {"double": {"points": 50}, "halve": {"points": 30, "mend": False}}
    cells = [Cell("code", 'STUDENT_ID = ""'), *student_cells()]
    results = grade(make_course(tmp_path, exercises=exercises), {"a/a.ipynb": work(cells, halve=0)})
    assert not flagged(results)


def test_a_suite_that_fails_the_solution_changes_nothing(course, out):
    marked(course, {ASHA: RIGHT})
    grade(course)
    before, path = contents(out), course.solution("a1")
    path.write_bytes(path.read_bytes().replace(b"return x / 2", b"return x  # halve scores error"))
    with pytest.raises(UserError, match="solution of a1 fails its own suite, in halve"):
        grade(course, {"ben_2_9002_a.ipynb": RIGHT})
    assert contents(out) == before


def test_a_dry_run_lists_what_would_move_and_changes_nothing(course, out):
    grade(course, {ASHA: RIGHT}, dry_run=True)
    assert not out.exists()
    grade(course, {ASHA: RIGHT})
    before = contents(out)
    assert totals(grade(course, {"asha_1_9002_a.ipynb": WRONG}, dry_run=True)) == {"asha_1": 75}
    assert "asha_1, a1: 80 to 75. halve 30 to 25" in str(grade.done.changes[0])
    assert contents(out) == before and totals(grade(course)) == {"asha_1": 80}


def test_a_sent_grade_stands_until_a_ta_accepts_a_lower_one(course, out):
    marked(course, {ASHA: RIGHT})
    assert sent(course) == 90
    for _ in range(2):
        results = grade(course, {"asha_1_9002_a.ipynb": WRONG})
        assert (totals(results), held(results)) == ({"asha_1": 90}, {"asha_1": "lowered"})
    assert (
        json.loads((out / "results/asha_1.json").read_bytes())["exercises"]["halve"]["score"] == 30
    )
    mark(course, "why", 12, student="asha_1")  # A higher mark does not hide the fall.
    assert sent(course) is None and totals(grade(course)) == {"asha_1": 97}
    settle(out, "lowered")
    assert sent(course) == 92
    mark(course, "how", 1, student="asha_1")  # A TA's own mark is their word.
    assert sent(course) == 88
    said = invoke("show", "asha_1", "--out", out).output
    for event in (
        "90 sent",
        "97 to 92. halve 30 to 25 (the submission",
        "lowered settled",
        "92 to 88",
    ):
        assert event in said
    assert (out / "changes.csv").read_text(encoding="utf-8").count("asha_1") == 3


def test_forget_erases_one_student_everywhere_and_teammates_keep_their_work(course, out):
    write(course.root, {"extensions.csv": b"student,assignment,days\nzq7,a1,2"})
    roster = "id,name,email,group\nzq7,Zorro Sample,zorro@x.org,Red\nben,Ben,ben@x.org,Red\ncy,,,"
    grade(course, {"red/a.ipynb": RIGHT, "cy/a.ipynb": WRONG}, roster=roster)
    secret = work([*POWERS, Cell("markdown", "Private words.")])
    grade(course, {"zq7/p.ipynb": secret, "ben/p.ipynb": work(POWERS)})
    mark(course, "why", 9, student="zq7")
    mark(course, "cube", 1, comment="Private comment.", student="zq7")
    invoke("export", "marks", out)
    write(out, {"submitted/zq7/a2/p.ipynb": secret, "viva/a2/zq7.html": b"zq7"})
    assert invoke("forget", "zq7", "--out", out).exit_code == 1  # It asked, and got no answer.
    said = invoke("forget", "Zorro Sample", "--out", out, "--yes")
    assert said.exit_code == 0, said.output
    assert "line 2 of extensions.csv" in said.output
    results = grade(course)
    assert (totals(results), totals(results, "a2")) == (
        {"ben": 89, "cy": 75},
        {"ben": 100, "cy": None},
    )
    for path in (path for path in out.rglob("*") if path.is_file()):
        found = [w for w in (b"zq7", b"zorro", b"private") if w in path.read_bytes().lower()]
        assert not found and "zq7" not in str(path.relative_to(out)), path
    assert b"Private" not in stored_texts(out) and b"Because it adds" in stored_texts(out)


def stored_texts(out):
    """All that is compressed in the store and its backups."""
    found = b""
    for path in (out / "records.db", *out.glob("backups/*")):
        with closing(sqlite3.connect(path)) as db:
            for table in ("texts", "notebooks", "verdicts", "work"):
                found += b"".join(
                    zlib.decompress(z) for _, z in db.execute(f"SELECT * FROM {table}")
                )
    return found


def test_an_old_gradebook_cannot_blank_the_grade_of_a_student_who_is_now_held(course, out):
    grade(course, {ASHA: RIGHT, "ben_2_9002_sums.ipynb": RIGHT})
    assert sent_to_canvas(course, "a1", [1, 2], "--autograded-only") == {1: 80, 2: 80}
    grade(course, {"asha_LATE_1_9003_sums.ipynb": WRONG})
    sent_to_canvas(course, "a1", [1, 2], "--autograded-only")
    rows = (out / "export/canvas-grades.csv").read_text(encoding="utf-8-sig").splitlines()
    assert rows[1:] == ["Sample 2,2,A,80"]


@pytest.mark.parametrize("named", ["2", "3", "nobody"], ids=["own", "a teammate's", "unclaimed"])
@pytest.mark.parametrize(("until", "zero"), [("2020-02-01", 0), ("2999-01-01", None)])
def test_no_zero_is_sent_while_an_extension_runs(tmp_path, named, until, zero):
    course = make_course(tmp_path, due="2020-01-15 23:59")
    write(tmp_path, {"extensions.csv": f"student,assignment,due\n{named},a1,{until}".encode()})
    roster = "name,canvas_user_id,group_name\nAsha,1,\nBen,2,Red\nChen,3,Red\n"
    grade(course, {ASHA: RIGHT}, roster=roster)
    assert sent_to_canvas(course, "a1", [1, 2, 3], "--missing-as-zero")[2] == zero


def test_a_sent_in_file_keeps_the_time_that_staff_gave_the_upload_before_it(course, out):
    for upload, notebook in ((9001, WRONG), (9002, RIGHT)):
        grade(course, {f"asha_LATE_1_{upload}_sums.ipynb": notebook})
    write(course.root, {"extensions.csv": b"student,assignment,submitted\n1,a1,2027-01-17 09:00"})
    assert totals(grade(course)) == {"asha_1": 60}
    results = grade(course, write(course.root, {"asha_1.ipynb": work(n=1)}) / "asha_1.ipynb")
    assert totals(results) == {"asha_1": 60} and "Line 2 of" in flagged(results)["asha_1"]


def test_a_time_under_an_unknown_id_is_named_in_the_hold(course):
    write(course.root, {"extensions.csv": b"student,assignment,submitted\nar7,a1,2027-01-17 09:00"})
    said = flagged(grade(course, {"asha_LATE_1_9001_sums.ipynb": RIGHT}))["asha_1"]
    assert "'ar7' in extensions.csv fits no single student" in said


def test_a_lowered_grade_says_what_moved(course):
    grade(course, {ASHA: RIGHT})
    sent(course, "--autograded-only")
    said = flagged(grade(course, {"asha_1_9002_sums.ipynb": WRONG}))["asha_1"]
    assert "it would be 75: halve 30 to 25 (the submission changed)." in said


def test_more_points_do_not_lower_the_share_that_was_sent(course, out):
    grade(course, {ASHA: WRONG})
    sent(course, "--autograded-only")
    exercises = {"double": {"points": 50}, "halve": {"points": 60}}
    course = make_course(course.root, second={}, due="2027-01-15 23:59", exercises=exercises)
    assert "75 of 100 was sent, and stands" in flagged(grade(course))["asha_1"]
    assert sent(course, "--autograded-only") is None
    assert "75 of 130" in settle(out, "lowered")
    assert sent(course, "--autograded-only") == 75


def test_a_mark_never_counts_for_more_than_its_questions_points(course, out):
    grade(course, {ASHA: RIGHT})
    mark(course, "why", 10, student="asha_1")
    course = make_course(course.root, second={}, written={"why": 6})
    assert "its points went from 12 to 6" in flagged(grade(course))["asha_1"]
    assert "86 of 86" in settle(out, "changed-answer")


def test_two_folders_that_were_joined_stay_one_student(course, out):
    folders = {"asha/sums.ipynb": WRONG, "asha (2)/sums.ipynb": RIGHT}
    second = grade(course, folders)["asha (2)"].assignments["a1"].hand_in
    invoke("show", "asha (2)", "--out", out, "--same-as", "asha", "--use", second)
    for _ in range(2):
        results = grade(course, folders)
        assert (totals(results), held(results)) == ({"asha": 80}, {})


def test_two_real_students_are_not_joined_by_a_slip(course, out):
    grade(course, {ASHA: RIGHT, "ben_2_9002_sums.ipynb": WRONG}, {"cy/a.ipynb": work(halve=1)})
    assert "two people" in invoke("show", "ben_2", "--out", out, "--same-as", "asha_1").output
    said = invoke("show", "cy", "--out", out, "--same-as", "asha_1")
    assert said.exit_code == 1 and "cannot be undone" in said.output
    assert totals(grade(course)) == {"asha_1": 80, "ben_2": 75, "cy": 51}
    assert invoke("show", "cy", "--out", out, "--same-as", "asha_1", "--yes").exit_code == 0
    assert totals(grade(course)).keys() == {"asha_1", "ben_2"}


@pytest.mark.parametrize(("label", "kinds"), [("green", ["group"]), ("raoasha", [])])
def test_new_groups_without_their_list_are_held(course, label, kinds):
    roster = "name,canvas_user_id,group_name\nAsha Rao,1,Red\nBen Li,2,Red\n"
    grade(course, {"red_1_9001_sums.ipynb": RIGHT}, roster=roster)
    results = grade(course, {f"{label}_1_9002_powers.ipynb": work(POWERS)})
    assert list(held(results, "a2").values()) == kinds
    assert sent_to_canvas(course, "a2", [1, 2], "--missing-as-zero")[2] == (None if kinds else 0)


def test_withdrawing_an_upload_that_never_counted_lowers_nothing(course, out):
    grade(course, {ASHA: RIGHT})
    sent(course, "--autograded-only")
    grade(course, {"asha_1_9002_sums.ipynb": WRONG})
    grade(course, {"asha_1_9003_sums.ipynb": RIGHT[:-9]}, assignments=["a1"])
    [number] = re.findall(r"Hand-in (\d+), \S+9003", invoke("show", "1", "--out", out).output)
    invoke("show", "1", "--out", out, "--withdraw", number)
    results = grade(course)
    assert (totals(results), held(results)) == ({"asha_1": 80}, {"asha_1": "lowered"})


def test_a_download_under_the_wrong_assignment_is_put_right_by_the_right_one(course):
    grade(course, {ASHA: RIGHT})
    late = {"asha_1_9002_powers.ipynb": work(POWERS)}
    assert held(grade(course, late, assignments=["a1"])) == {"asha_1": "unreadable"}
    assert held(grade(course, late, assignments=["a2"])) == {}


def test_a_time_that_was_typed_for_a_held_upload_is_not_given_to_the_next(course):
    grade(course, {"asha_LATE_1_9001_sums.ipynb": WRONG})
    line = "student,assignment,submitted\n1,a1,2027-01-{} 09:00"
    write(course.root, {"extensions.csv": line.format(16).encode()})
    assert held(grade(course, {"asha_LATE_1_9002_sums.ipynb": RIGHT})) == {"asha_1": "no-time"}
    write(course.root, {"extensions.csv": line.format(18).encode()})
    results = grade(course)
    assert (totals(results), held(results)) == ({"asha_1": 50}, {})


def test_a_missed_week_in_a_later_kit_is_not_taken_as_on_time(course):
    grade(course, {ASHA: RIGHT})
    sent(course, "--autograded-only")
    results = grade(course, {"cy/sums.ipynb": RIGHT, "cy/powers.ipynb": work(POWERS)})
    assert (held(results), held(results, "a2")) == ({"cy": "no-time"}, {})


def test_a_team_keeps_the_extension_of_a_member_who_is_forgotten(course, out):
    lines = b"student,assignment,days,submitted\nzq7,a1,2,2027-01-18 09:00"
    write(course.root, {"extensions.csv": lines})
    results = grade(course, {"red/a.ipynb": RIGHT}, roster="id,group\nzq7,Red\nben,Red\n")
    assert totals(results) == {"ben": 70, "zq7": 70}
    assert "put ben in their place" in invoke("forget", "zq7", "--out", out, "--yes").output
    assert totals(grade(course)) == {"ben": 70}


def test_a_worksheet_given_to_an_export_moves_nobody_to_another_group(course, out):
    def sheet(ben):
        groups = {"asha": "Red", "ben": ben, "chen": "Blue"}
        return WORKSHEET + "".join(
            f"Participant {n},{name},{name}@x.org,Submitted for grading,{group},,100,"
            '"Friday, 15 January 2027, 9:00 AM",-\n'
            for n, (name, group) in enumerate(groups.items(), 1)
        )

    files = {"Red_71_assignsubmission_file/a.ipynb": RIGHT}
    files["Blue_72_assignsubmission_file/a.ipynb"] = WRONG
    before = totals(grade(course, files, roster=sheet("Red")))
    assert sorted(before.values()) == [75, 80, 80]
    today = write(course.root, {"today.csv": sheet("Blue").encode()}) / "today.csv"
    assert (
        invoke("export", "moodle", out, "--worksheet", today, "--assignment", "a1").exit_code == 0
    )
    assert totals(grade(course)) == before
