import csv
import io
import zipfile

import nbformat
import pytest
from click.testing import CliRunner
from intake_samples import write
from term_course import POWERS, grade, held, make_course, mark, totals, work

from autograder.cli import main
from autograder.core.errors import UserError
from autograder.core.spreadsheet import csv_bytes
from autograder.platforms.canvas.export import number

CELLS, NIFTY = work(), work(POWERS)
GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (54),LSTM (5501),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,50.00,(read only)
"Lee, Ana",481,007,alee,A,9.00,,90
"Lee, Ana",482,008,alee2,B,8.00,,80
"राव, आशा",483,009,arao,A,7.00,12.00,70
"Student, Test",999,,f00,A,,,
"""
CANVAS = {f"leeana_{user}_9{user}_a.ipynb": CELLS for user in (481, 482)}
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)
Participant 11,Ana Lee,a@example.org,Submitted for grading -  - ,,50.00,"15 January 2021, 9:00 AM",-
Participant 12,Ana Lee,b@example.org,Submitted for grading -  - ,,50.00,"15 January 2021, 9:00 AM",-
Participant 13,आशा राव,c@example.org,No submission -  - ,12.00,50.00,-,-
"""  # noqa: E501
GERMAN = """\
ID,Vollständiger Name,E-Mail,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)
Teilnehmer/in11,Ana Lee,a@example.org,Zur Bewertung abgegeben -  - ,,"50,00","Freitag, 15. Januar 2021, 09:00",-
Teilnehmer/in12,Ana Lee,b@example.org,Zur Bewertung abgegeben -  - ,,"50,00","Freitag, 15. Januar 2021, 09:00",-
Teilnehmer/in13,आशा राव,c@example.org,Keine Abgabe -  - ,"12,00","50,00",-,-
"""  # noqa: E501
MOODLE = {f"Ana Lee_{n}_assignsubmission_file/a.ipynb": CELLS for n in (11, 12)}


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_no_cell_is_a_formula_and_names_survive():
    data = csv_bytes([["=1+1", " @a", "-1+1", "\t1", "+1", "-", -2.5, None, 'राव, "आशा"\n']])
    assert data.startswith(b"\xef\xbb\xbf")
    assert rows_of(data) == [
        ["'=1+1", "' @a", "'-1+1", "'\t1", "'+1", "-", "-2.5", "", 'राव, "आशा"\n']
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("50", 50),
        ("87,5", 87.5),
        ("1,000.00", 1000),
        ("100.00000", 100),
        ("1,000", None),
        ("", None),
    ],
)
def test_points_are_read_in_either_notation_but_never_guessed(text, value):
    assert number(text) == value


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course", second={})


@pytest.fixture
def roster(course):
    return lambda text, students: grade(
        course, {f"{s}/a.ipynb": CELLS for s in students}, roster=text
    )


@pytest.mark.parametrize(
    ("text", "student"),
    [
        ("id,name\nasha,Asha Rao\nben,Ben Roy", "asha"),
        ("Class list\n\nName;Student ID\r\nAsha Rao;ASHA\r\nBen Roy;ben\r\n", "asha"),
        ("id,name\n7,Asha Rao\nben,Ben Roy", "007"),
        ("id,name\n7.0,Asha Rao\nben,Ben Roy\n---,---", "7"),
        ("id,name\n7,Asha Rao\nben,Ben Roy", "rao_asha"),
        ("id,name,email\n7,Asha Rao,asha@example.org\nben,Ben Roy,", "asha"),
        (
            "First Name,Last Name,SID,Email,Role\nAsha,Rao,7,,Student\n"
            "Ben,Roy,ben,,Student\nP,Q,9,,TA",
            "7",
        ),
        ("Name,Email\nAsha Rao,asha@example.org\nBen Roy,ben", "asha"),
        ("Name\nAsha Rao\nben", "rao_asha"),
        (
            "Username,Last Name,First Name,End-of-Line Indicator\n#ar,Rao,Asha,#\n#ben,Roy,Ben,#",
            "ar",
        ),
        ("identifier,github_username,github_id,name\nAsha Rao,a-r,1,\nBen Roy,ben,2,", "hw-1-a-r"),
        (
            "username,first_name,last_name,email,section,github_id,role\n"
            "asha,Asha,Rao,,,1,student\nben,Ben,Roy,,,2,\nprof,P,Q,,,3,instructor",
            "asha",
        ),
    ],
)
def test_a_roster_names_the_known_and_flags_the_missing_and_unknown(roster, text, student):
    result = roster(text, [student, "zed"])
    assert set(result) == {student, "ben", "zed"}
    assert (result[student].name, held(result)) == ("Asha Rao", {"zed": "identity"})
    assert "handed nothing in" in result["ben"].flags[0]


@pytest.mark.parametrize(
    ("text", "files", "late", "key", "values"),
    [
        (GRADEBOOK, CANVAS, "रावआशा_483_1_a.ipynb", "login", ["alee", "alee2", "arao"]),
        (WORKSHEET, MOODLE, "आशा राव_13_assignsubmission_file/a.ipynb", "email", "abc"),
        (GERMAN, MOODLE, "आशा राव_13_assignsubmission_file/a.ipynb", "email", "abc"),
    ],
    ids=["canvas", "moodle", "german moodle"],
)
def test_platform_ids_tell_namesakes_apart(course, text, files, late, key, values):
    result = grade(course, files, roster=text)
    flags = {h.platform[key].split("@")[0]: bool(h.flags) for h in result.values()}
    assert flags == dict(zip(values, [False, False, True], strict=True))
    # The missing student keeps her id when her work comes.
    assert totals(grade(course, {late: CELLS})) == dict.fromkeys(result, 80)


def test_namesakes_are_never_guessed(roster):
    result = roster(GRADEBOOK, ["Ana Lee"])
    assert result["Ana Lee"].platform == {}
    assert held(result) == {"Ana Lee": "identity"}


def test_two_hand_ins_do_not_share_one_row(roster):
    result = roster("id,name\n1,Ana Lee", ["ana lee", "Lee Ana"])
    assert result["ana lee"].name == result["Lee Ana"].name == ""


def test_another_canvas_id_is_another_person(course):
    results = grade(course, {"रावआशा_5_9005_a.ipynb": CELLS}, roster=GRADEBOOK)
    assert "Not on the roster" in results["रावआशा_5"].flags[0]


def test_a_roll_number_is_not_a_canvas_id(roster):
    assert "Not on the roster" in roster(GRADEBOOK, ["481"])["481"].flags[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("asha,Asha", "no header row"),
        ("Vorname,Nummer,Rolle\nAsha,1,Student\nBen,2,Student", "no header row"),
        ("Asha,a@example.org,Student\nBen,b@example.org,Student", "no header row"),
        ("name\nAna Lee\nAna Lee", "share a name"),
        ("name,id\nLee, Ana,7", "more cells than the header"),
        ("id,group\n1,Red\n1,Blue", "on line 3 in Blue"),
        ("id,name\n", "lists no students"),
        ("id,name\n1,A\n1,B", "same id"),
        ("id,name\n,A", "line 2: this row has no id"),
        ("id,name\n2.02101E+11,A", "spreadsheet changed it"),
    ],
)
def test_a_bad_roster_names_the_cause(roster, text, cause):
    with pytest.raises(UserError, match=cause):
        roster(text, ["asha"])


@pytest.fixture
def export(course, tmp_path):
    """Grade files, mark the first student as told and bring the others to 80, and export."""

    def run(platform, files, table, *options, score=70, written=10, penalty=0, spoil=None):
        make_course(course.root, second={}, due="2021-01-15 23:59")
        first, *others = files
        seventy = {
            name: work(double=40) if files[name] is CELLS else files[name] for name in others
        }
        own = spoil or work(double=max(score - 30, 0), halve=min(score, 30))
        results = grade(course, {first: own} | seventy)
        for index, student in enumerate(s for s, r in results.items() if r.handed_in("a1")):
            if index or (written is not None and not spoil):
                mark(course, "why", 10 if index else written, student=student)
                mark(course, "how", 0, student=student)
        if penalty:
            stated = f"student,assignment,submitted\n{next(iter(results))},a1,2021-01-16 09:00"
            write(course.root, {"extensions.csv": stated.encode()})
        if table:
            write(tmp_path, {"table.csv": table.encode()})
            option = "--gradebook" if platform == "canvas" else "--worksheet"
            options = (*options, option, tmp_path / "table.csv")
        arguments = ["export", platform, course.root / "grades", "--course", course.root, *options]
        outcome = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        written = {path.name: path.read_bytes() for path in course.root.glob("grades/export/*")}
        assert bool(written) == (outcome.exit_code == 0)
        return outcome.output, written

    return run


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_canvas_gradebook_is_filled_in(export):
    output, files = export("canvas", CANVAS, GRADEBOOK, "--column", "LSTM", score=55, penalty=10)
    assert rows_of(files["canvas-grades.csv"]) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "LSTM (5501)"],
        ["Points Possible", "", "", "", "", "50"],
        ["Lee, Ana", "481", "007", "alee", "A", "27.5"],
        ["Lee, Ana", "482", "008", "alee2", "B", "40"],
    ]
    pages = members(files["canvas-feedback-a1.zip"])
    assert list(pages) == ["leeana_481_9481_feedback.ipynb", "leeana_482_9482_feedback.ipynb"]
    # Canvas will call it a.ipynb, so it has to open as a notebook.
    nbformat.validate(returned := nbformat.reads(pages["leeana_481_9481_feedback.ipynb"], 4))
    assert "55 / 100" in returned.cells[0].outputs[0].data["text/html"]
    assert "scaled to 50" in output
    assert "nothing was handed in (see --missing-as-zero)\n  (1) रावआशा_483" in output


def test_a_canvas_gradebook_is_generated(course, export):
    _, files = export("canvas", CANVAS, None, score=0, written=0)
    header, possible, *rows = rows_of(files["canvas-grades.csv"])
    assert header[4:] == ["Section", "Sums"]
    assert possible[::5] == ["Points Possible", "100"]
    assert [(row[1], row[5]) for row in rows] == [("481", "0"), ("482", "80")]


def test_a_canvas_column_is_found_by_title_and_never_guessed(export):
    assert "'Quiz (54)', 'LSTM (5501)'" in export("canvas", CANVAS, GRADEBOOK)[0]
    _, files = export("canvas", CANVAS, GRADEBOOK.replace("LSTM", "HW: Sums"))
    assert rows_of(files["canvas-grades.csv"])[2][-1] == "40"


def test_an_excused_student_stays_excused(export):
    _, files = export("canvas", CANVAS, GRADEBOOK.replace("9.00,", "9.00,EX"), "--column", "5501")
    assert [row[1] for row in rows_of(files["canvas-grades.csv"])[2:]] == ["482"]


@pytest.mark.parametrize("worksheet", [WORKSHEET, GERMAN], ids=["english", "german"])
def test_a_moodle_worksheet_is_filled_in(export, worksheet):
    _, files = export("moodle", MOODLE, worksheet, score=55)
    expected = rows_of(worksheet.replace("- ,", "-,").encode())
    expected[1][4], expected[2][4], expected[3][4] = "32.5", "40", ""
    assert rows_of(files["moodle-grades-a1.csv"]) == expected
    pages = members(files["moodle-feedback-a1.zip"])
    assert list(pages) == [f"Ana Lee_{n}_assignsubmission_file/feedback.html" for n in (11, 12)]
    assert ["65 / 100" in page for page in pages.values()] == [True, False]


def test_work_from_plain_folders_goes_to_moodle_by_email(export):
    _, files = export("moodle", {"b/x.ipynb": CELLS}, WORKSHEET)
    assert [row[4] for row in rows_of(files["moodle-grades-a1.csv"])[1:]] == ["", "40", ""]
    assert list(members(files["moodle-feedback-a1.zip"])) == [
        "Ana Lee_12_assignsubmission_file/feedback.html"
    ]


def test_a_worksheet_takes_only_its_own_assignment(course, export):
    grade(course, {"Ana Lee_11_assignsubmission_file/x.ipynb": NIFTY})
    files = {"Ana Lee_3_assignsubmission_file/x.ipynb": CELLS}
    output, _ = export("moodle", files, WORKSHEET, "--assignment", "a1")
    assert "another assignment's worksheet" in output
    assert "moodle-grades-a2.csv" in export("moodle", files, WORKSHEET)[1]


def test_a_respelled_name_is_found_by_its_number(export):
    files = {"Ann Li_12_assignsubmission_file/a.ipynb": CELLS}
    assert rows_of(export("moodle", files, WORKSHEET)[1]["moodle-grades-a1.csv"])[2][4] == "40"


def test_a_worksheet_goes_back_as_moodle_needs_it(export):
    header, *rows = WORKSHEET.replace("50.00", "100.000").splitlines()
    more = (",No,", ",Yes,- fix the plot", ",Yes,")
    sheet = [f"{header},Grade can be changed,Feedback comments", *map(str.__add__, rows, more)]
    output, files = export("moodle", MOODLE, "\n".join(sheet))
    filled = [(row[4], row[-1]) for row in rows_of(files["moodle-grades-a1.csv"])[1:]]
    assert filled == [("", ""), ("80", "- fix the plot"), ("", "")]
    assert len(members(files["moodle-feedback-a1.zip"])) == 1
    assert "Allow updating records" in output and "off by default" in output


def test_missing_work_is_zero_on_request_unless_it_may_be_somebodys(export):
    def grades(files, table=WORKSHEET.replace("12.00", "")):  # noqa: B008
        written = export("moodle", files, table, "--missing-as-zero")[1]
        return [row[4] for row in rows_of(written["moodle-grades-a1.csv"])[1:]]

    first = dict([*MOODLE.items()][:1])
    assert grades(first) == ["40", "", "0"]  # Moodle has the second's work, and we do not.
    assert grades(first, WORKSHEET) == ["40", "", ""]  # She has a grade.
    assert grades({"stranger/a.ipynb": CELLS})[2] == ""


def test_a_new_canvas_table_has_no_blank_that_would_erase_a_mark(course, export):
    grade(course, {"leeana_482_7482_a.ipynb": NIFTY})
    _, files = export("canvas", CANVAS, None)
    tables = {name: rows_of(data)[2:] for name, data in files.items() if name.endswith(".csv")}
    assert {name: [(row[1], row[5]) for row in rows] for name, rows in tables.items()} == {
        "canvas-grades-a1.csv": [("481", "80"), ("482", "80")],
        "canvas-grades-a2.csv": [("482", "100")],
    }


def test_a_moodle_scale_is_refused(export):
    worksheet = WORKSHEET.replace("Maximum Grade", "Scale").replace("50.00", "fail pass")
    assert "grade type to Point" in export("moodle", MOODLE, worksheet)[0]


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ({"written": None}, "Held (unmarked)"),
        ({"spoil": CELLS[:-50]}, "truncated"),
        ({"spoil": work(double="error")}, "The grader could not score it"),
    ],
)
@pytest.mark.parametrize("platform", ["canvas", "moodle"])
def test_a_held_student_gets_no_grade_and_no_feedback(export, platform, first, reason):
    if platform == "canvas":
        output, files = export(platform, CANVAS, None, **first)
        assert [row[1::4] for row in rows_of(files["canvas-grades.csv"])[2:]] == [["482", "80"]]
    else:
        output, files = export(platform, MOODLE, WORKSHEET.replace("50.00", "100"), **first)
        assert [row[4] for row in rows_of(files["moodle-grades-a1.csv"])[1:3]] == ["", "80"]
    [page] = members(files[f"{platform}-feedback-a1.zip"])
    assert page.startswith(("leeana_482", "Ana Lee_12")) and reason in output


def test_the_autograded_part_can_go_alone(export):
    _, files = export(
        "moodle", MOODLE, WORKSHEET, "--autograded-only", score=60, written=None, penalty=10
    )
    assert rows_of(files["moodle-grades-a1.csv"])[1][4] == "32.5"
    page = members(files["moodle-feedback-a1.zip"])[
        "Ana Lee_11_assignsubmission_file/feedback.html"
    ]
    assert "52 / 80" in page and "32.5 / 50" in page and "pending" not in page.lower()
