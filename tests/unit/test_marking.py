"""Marking without a browser: rubrics, saves, sheets, and what reaches the student."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from term_course import (
    WHY,
    flagged,
    grade,
    invoke,
    marking_course,
    regrade,
    student_cells,
    work,
)

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.marking.reservations import Reservations
from autograder.marking.saving import Change
from autograder.marking.students import Students
from autograder.notebooks import markers
from autograder.notebooks.reading import read_cells
from autograder.records import answers, marks, rubric
from autograder.records.answers import Handout
from autograder.records.rubric import Item
from autograder.reports import same_words, typeset

ANSWERS = {"asha": "Because it adds.", "ben": "=1+1", "007": "YOUR ANSWER HERE"}


@pytest.fixture
def sums(tmp_path):
    course = marking_course(tmp_path)
    grade(course, {f"{s}/sums.ipynb": work(student_cells(text)) for s, text in ANSWERS.items()})
    return course


def ask(course, action, *arguments, marker="Mira"):
    """One request of the page's."""
    with marks.opened(course, course.root / "grades", write=True) as book:
        return getattr(Students(book, marker), action)(*arguments)


def cards(course, kind="question", key="why"):
    return {card["student"]: card for card in ask(course, "queue", kind, key, {})["cards"]}


def question(course):
    return ask(course, "queue", "question", "why", {})["questions"]["why"]


def save(course, card, marker="Mira", ticks=(), **typed):
    items = [question(course)["rubric"][place]["id"] for place in ticks]
    change = Change(id=card["id"], version=card["version"], items=items, **typed)
    return ask(course, "save", [change], marker=marker)[0]


def scores(course):
    return {student: result.written["why"].score for student, result in grade(course).items()}


def page_of(course, student="asha"):
    grade(course)
    text = (course.root / f"grades/feedback/{student}.html").read_text("utf-8")
    return BeautifulSoup(text, "html.parser")


def test_every_scheme_of_the_course_is_a_rubric_that_adds_up(course):
    for assignment, spec in course.config.assignments.items():
        for name, points in spec.written.items():
            items = rubric.read(Handout(course, assignment).schemes[name])
            assert sum(i.points for i in items if i.points > 0 and not i.lesser) == points, name


def test_a_scheme_gives_parts_lesser_items_and_deductions():
    items = rubric.read(
        "- 9: a list in the model answer\n\n**Marking scheme**\n\n"
        "- 3, team A: one (1); and\n  two (2). Be kind.\n"
        '- 2 points: $f (1)$ is right. Give 1 for "nearly".\n'
        "- Take off 0.5 if unsigned.\n- Read it."
    )
    assert [(i.line, i.points, i.words, i.lesser, i.note) for i in items] == [
        (0, 1, "team A: one", False, ""),
        (0, 2, "team A: two", False, "Be kind."),
        (1, 2, "$f (1)$ is right", False, ""),
        (1, 1, '"nearly"', True, ""),
        (2, -0.5, "unsigned", False, ""),
    ]


def test_the_student_sees_the_ticked_items_and_the_comment_typeset(sums):
    saved = save(sums, cards(sums)["asha"], ticks=[0, 2], comment="See $x^2$ <script>1</script>")
    assert (saved["card"]["score"], saved["card"]["marker"]) == (6, "Mira")
    shown = page_of(sums).find(id="why")
    assert [row.text for row in shown.select("tr")] == ["+4names the sum", '+2"it grows"']
    assert shown.select("math msup") and "<script>1</script>" in shown.text
    assert "Mira" not in shown.text and not shown.script
    take_in(sums, [export(sums)["asha"] | {"score": "7"}])  # The ticks do not explain that.
    assert (scores(sums)["asha"], page_of(sums).select("#why tr")) == (7, [])


def test_a_rubric_edit_rescores_everyone_who_has_the_item_and_can_be_undone(sums):
    save(sums, cards(sums)["asha"], ticks=[0, 1])
    save(sums, cards(sums)["ben"], ticks=[0], score="4,5")
    save(sums, cards(sums)["007"], score="4")
    before = question(sums)
    items = [Item(**item) for item in before["rubric"]]

    def change(new, accepted=0):
        ask(sums, "set_rubric", "why", question(sums)["version"], new, accepted, marker="Noor")
        return scores(sums)

    assert change([items[0].model_copy(update={"points": 3}), *items[1:]]) == {
        "asha": 7,
        "ben": 3.5,
        "007": 4,
    }
    with pytest.raises(UserError, match="Someone else"):
        ask(sums, "set_rubric", "why", before["version"], items, 0)
    assert change(items[1:], accepted=1) == {"asha": 7, "ben": 3.5, "007": 4}  # Two have it.
    assert change(items[1:], accepted=2) == {"asha": 4, "ben": 0.5, "007": 4}
    assert change(items[3:], accepted=1) == {"asha": None, "ben": 0.5, "007": 4}
    assert change(items) == {"asha": 8, "ben": 4.5, "007": 4}
    change([items[0].model_copy(update={"words": "new words"}), *items[1:]])
    assert "new words" in page_of(sums).text and cards(sums)["asha"]["marker"] == "Mira"


@pytest.mark.parametrize("typed", ["13", "-1", "1,000", "4/6", "nan", "1e1", "4 5"])
def test_a_bad_score_is_refused_and_never_changed(sums, typed):
    for field in ("score", "extra"):
        assert typed in save(sums, cards(sums)["asha"], **{"score": "1", field: typed})["refused"]
    assert scores(sums)["asha"] is None


def test_a_stale_save_is_refused_and_a_repeated_one_is_harmless(sums):
    old = cards(sums)
    assert [save(sums, old["asha"], score="5")["refused"] for _ in range(2)] == ["", ""]
    stale = save(sums, old["asha"], "Noor", score="6")
    assert "score 5, from Mira" in stale["refused"] and stale["card"]["score"] == 5
    assert len(ask(sums, "student", "asha")["assignments"][0]["marks"]) == 1
    grade(sums, {"ben/sums.ipynb": work(student_cells("New.")), "007/sums.ipynb": work()[:9]})
    stale = save(sums, old["ben"], score="6")
    assert stale["refused"] and stale["card"]["text"] == "New."
    assert scores(sums) == {"asha": 5, "ben": None, "007": None}


def pictured(data):
    notebook = json.loads(work(student_cells("![](attachment:a.png)")))
    notebook["cells"][4]["attachments"] = {"a.png": {"image/png": data}}
    return json.dumps(notebook).encode()


def test_only_answers_that_look_the_same_are_one_stack(sums):
    files = {
        "copy": work(student_cells(" Because it\nadds. ")),
        "blank": work(student_cells("")),
        "elsewhere": work([*student_cells(""), Cell("markdown", "It adds.")]),
        "torn": work()[:-50],
        "drawn": pictured("AAAA"),
        "redrawn": pictured("BBBB"),
    }
    grade(sums, {f"{student}/sums.ipynb": data for student, data in files.items()})
    found = cards(sums)
    stacks = [{s for s in found if found[s]["stack"] == card["stack"]} for card in found.values()]
    assert {frozenset(s) for s in stacks if len(s) > 1} == {
        frozenset({"asha", "copy"}),
        frozenset({"007", "blank"}),
    }
    assert "base64,AAAA" in ask(sums, "pictured", found["drawn"]["id"])
    save(sums, found["drawn"], score="3")
    assert "changed after" in flagged(grade(sums, {"drawn/sums.ipynb": pictured("CCCC")}))["drawn"]


def test_needs_a_look_has_holds_first_and_follows_each_mark_at_once(sums):
    regrade(sums, double=20)
    save(sums, cards(sums, key="double")["asha"], score="30")
    ask(sums, "flag", cards(sums)["007"]["id"], "", "Is this blank?")
    regrade(sums, double=45)
    grade(sums, {"torn/sums.ipynb": work()[:-50]})
    found = ask(sums, "flagged")
    assert [(hold["student"], hold["kind"]) for hold in found["holds"]] == [
        ("torn", "unreadable"),
        ("asha", "no-time"),
        ("asha", "changed-answer"),
    ]
    assert ("007", "a1: Mira flagged why. Is this blank?") in [
        (flag["student"], flag["text"]) for flag in found["flags"]
    ]
    asha = cards(sums, "review", "")["asha"]
    assert (asha["question"], asha["seen"]["auto"], asha["auto"]) == ("double", 20, 45)
    save(sums, asha)  # Back to the automatic score. No file has been written since.
    assert [hold["kind"] for hold in ask(sums, "flagged")["holds"]] == ["unreadable", "no-time"]
    beside = ask(sums, "beside_card", "asha", asha["id"])
    assert "changed" not in str(beside["flags"]) and beside["notes"][-1] == "a1: 75 of 100 so far"


def test_a_flag_is_cleared_only_by_someone_who_has_read_it(sums):
    row = cards(sums)["ben"]["id"]
    ask(sums, "flag", row, "", "Copied?")
    with pytest.raises(UserError, match="Flagged by Mira. Copied?"):
        ask(sums, "flag", row, "", "Too short.", marker="Noor")
    ask(sums, "flag", row, cards(sums)["ben"]["flag"], "", marker="Noor")
    assert "ben" not in flagged(grade(sums))


def test_a_hold_is_settled_only_as_it_was_shown(sums):
    def held():
        return {h["kind"]: h for h in ask(sums, "student", "asha")["assignments"][0]["holds"]}

    shown = held()["unmarked"]
    assert (shown["questions"], shown["accepted"]) == (["why", "how"], "a1: 80 of 100 so far")
    save(sums, cards(sums, key="double")["asha"], "Noor", score="0")
    with pytest.raises(UserError, match="changed since"):
        ask(sums, "settle", "asha", "a1", "unmarked", shown["version"])
    ask(sums, "settle", "asha", "a1", "unmarked", held()["unmarked"]["version"])
    results = grade(sums)
    assert results["asha"].holds("a1") == [] != results["ben"].holds("a1")
    assert "settled by Mira" in ask(sums, "student", "asha")["assignments"][0]["history"][-1]


def test_a_hand_in_is_chosen_only_among_those_that_were_shown(sums):
    def shown():
        return ask(sums, "student", "asha")["assignments"][0]

    regrade(sums, double=20)
    before = shown()
    first = before["handIns"][0]["number"]
    regrade(sums, double=10)
    with pytest.raises(UserError, match="changed since"):
        ask(sums, "choose", "asha", first, before["version"], True)
    ask(sums, "choose", "asha", first, shown()["version"], True)
    assert shown()["total"] == "a1: 80 of 100 so far"
    ask(sums, "choose", "asha", first, shown()["version"], False)
    assert grade(sums)["asha"].total("a1") == 40


def test_a_comment_on_a_line_reaches_the_student_and_follows_its_line(sums):
    def card():
        return cards(sums, key="double")["asha"]

    regrade(sums, student_cells(double="y = x\n    return 2 * y"))
    old = card()
    assert "does not have" in save(sums, old, lines=[(4, "Nowhere.")])["refused"]
    save(sums, old, lines=[(3, "Neat <b."), (2, "No need."), (1, " ")])
    assert save(sums, old, "Noor", score="1")["refused"]
    assert grade(sums)["asha"].assignments["a1"].commented["double"].comments == {
        2: "No need.",
        3: "Neat <b.",
    }
    assert "Neat <b." in page_of(sums).text
    result = regrade(sums, student_cells(double="z = x\n    y = z\n    return 2 * y"))
    assert "changed-answer" in [hold.kind for hold in result.holds("a1")]
    assert (card()["lines"], card()["orphans"]) == (((4, "Neat <b."),), [(2, "No need.")])


def test_an_override_hides_the_deductions_and_an_unreadable_file_shows_its_comment(sums):
    regrade(sums, double="error")
    save(sums, cards(sums, key="double")["asha"], score="50")
    assert "Passed" in page_of(sums).find(id="double").text
    grade(sums, {"torn/sums.ipynb": work()[:-50]})
    save(sums, cards(sums)["torn"], comment="Send it again.")
    assert "Send it again." in page_of(sums, "torn").text


def test_a_reservation_goes_to_the_first_page_and_ends_when_it_lets_go():
    reserved = Reservations()
    assert reserved.take("1", "Mira", ["a", "b"]) == {}
    assert reserved.take("2", "Noor", ["b", "c"]) == {"a": "Mira", "b": "Mira"}
    assert reserved.take("1", "Mira", []) == {"c": "Noor"}
    assert reserved.take("2", "Noor", ["b"]) == {}


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)> <pad> <!-- hidden -->",
        r"$\text{<img src=x onerror=alert(1)>}$ $\href{javascript:alert(1)}{x}$",
        "[a](javascript:alert(1)) ![b](pic.png) <b onclick=alert(1)>",
        "$" + "{" * 3000 + r"$ $\frac{$ \ud800",
    ],
)
def test_typeset_text_cannot_run_or_fetch_anything(text):
    tags = BeautifulSoup(typeset.html(text), "html.parser").find_all()
    assert not {tag.name for tag in tags} & {"script", "img", "a"}
    assert {name for tag in tags for name in tag.attrs} <= {"display", "stretchy"}


def test_typeset_text_keeps_its_words():
    text = r"<pad> H<sub>2</sub> $a < \sigma$ $\text{x<y}$ costs $5 or $10"
    page = BeautifulSoup(typeset.html(text), "html.parser")
    assert page.text.strip() == "<pad> H2 a<σ x<y costs $5 or $10" and page.sub


# Sheets.


def export(course):
    said = invoke("export", "marks", course.root / "grades")
    assert said.exit_code == 0, said.output
    text = (course.root / "grades/export/marks-why.csv").read_text("utf-8-sig")
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text))}


def take_in(course, rows, columns=None, delimiter=",", name="marks-why.csv"):
    with (path := course.root / name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(
            file, columns or rows[0], extrasaction="ignore", delimiter=delimiter
        )
        writer.writeheader()
        writer.writerows(rows)
    return invoke("mark", "--out", course.root / "grades", "--import", path)


@pytest.mark.parametrize("columns", [None, ["student", "answer", "score", "comment"]])
def test_a_sheet_goes_round_and_reaches_the_totals(sums, columns):
    rows = export(sums)
    assert (rows["ben"]["answer"], rows["007"]["answer"]) == ("'=1+1", "")
    filled = [
        rows["asha"] | {"score": "4,5", "comment": "- Good"},
        rows["ben"] | {"score": "0.0E+00"},
    ]
    assert "taken in: 2" in take_in(sums, [*filled, rows["007"]], columns, ";").output
    published = json.loads((sums.root / "grades/results/asha.json").read_bytes())["written"]["why"]
    assert (published["score"], published["comment"]) == (4.5, "- Good")
    for again in (filled, list(export(sums).values())):
        assert "taken in: 0. Already there: 2" in take_in(sums, again, columns).output


@pytest.mark.parametrize("columns", [None, ["student", "answer", "score", "comment"]])
def test_an_old_sheet_overwrites_nothing_and_says_which_rows(sums, columns):
    rows = export(sums)
    save(sums, cards(sums)["asha"], score="9")
    grade(sums, {"ben/sums.ipynb": work(student_cells("New."))})
    said = take_in(sums, [row | {"score": "2"} for row in rows.values()], columns)
    assert said.exit_code == 1 and "asha: " in said.output and "ben: " in said.output
    assert scores(sums) == {"asha": 9, "ben": None, "007": 2}


def test_a_sheet_that_a_spreadsheet_has_mangled(sums):
    rows = export(sums)
    filled = [
        rows["007"] | {"student": "7", "score": "1"},
        rows["asha"] | {"student": "ben", "score": "2"},
        rows["ben"] | {"score": "3"},
        rows["ben"] | {"score": "4"},
        rows["asha"] | {"score": "04-May"},
    ]
    said = take_in(sums, filled, name="renamed.csv").output
    assert all(words in said for words in ("4 row(s)", "Sort whole", "twice", "04-May"))
    assert scores(sums) == {"asha": None, "ben": None, "007": 1}


@pytest.mark.parametrize("earlier", [[], ["3", "5"]], ids=["unmarked", "back-to-an-old-mark"])
def test_an_export_does_not_write_over_a_half_filled_sheet(sums, earlier):
    for score in earlier:
        take_in(sums, [export(sums)["asha"] | {"score": score}])
    shown = export(sums)["asha"]["score"].encode()
    path = sums.root / "grades/export/marks-why.csv"
    path.write_bytes(filled := path.read_bytes().replace(b"adds.,%s," % shown, b"adds.,3,"))
    for _ in range(2):
        export(sums)
    assert [kept.read_bytes() for kept in path.parent.glob("not-imported/*")] == [filled]


@pytest.mark.parametrize("name", ["marks-{}.csv", "renamed.csv"])
def test_a_sheet_from_release_2_is_taken_in_after_the_upgrade(tmp_path, name):
    with zipfile.ZipFile(Path(__file__).with_name("format2.zip")) as files:
        files.extractall(tmp_path)
    grade(course := Course.load(tmp_path))
    typed = {
        "why": {"sampleasha_1": "9", "samplechen_3": "1", "sampleeli_5": "3"},
        "how": {"samplehana_8": "4"},
    }
    for key, given in typed.items():
        text = (tmp_path / f"grades/export/marks-{key}.csv").read_text("utf-8-sig")
        rows = list(csv.DictReader(io.StringIO(text)))
        rows = [row | {"score": given.get(row["student"], row["score"])} for row in rows]
        said = take_in(course, rows, name=name.format(key))
        assert said.exit_code == 0 and f"taken in: {len(given)}." in said.output, said.output
        found = cards(course, key=key)
        assert {student: f"{found[student]['score']:g}" for student in given} == given
    said = take_in(course, [rows[-1] | {"score": "5"}], name=name.format("how"))
    assert "The mark has changed since" in said.output


# Earlier wordings, and copies.


def handed_out(course, assignment, answer):
    """A notebook of release 1.0.0, with this in place of each written answer."""
    name = course.solution(assignment).relative_to(course.root).as_posix()
    with zipfile.ZipFile(course.root / "releases/1.0.0.zip") as files:
        cells = read_cells(files.read(name), name)
    written = course.config.assignments[assignment].written
    return [
        c._replace(source=answer if c.grade_id in written else markers.stubbed(c.source, "pass"))
        for c in cells
    ]


@pytest.mark.parametrize("known", [True, False], ids=["a-release", "an-unknown-wording"])
@pytest.mark.parametrize("assignment", ["01_cells", "02_memory", "03_nifty", "04_ner", "05_fraud"])
def test_an_old_notebook_shows_only_the_students_words(course, assignment, known, monkeypatch):
    if not known:
        monkeypatch.setattr(answers, "packaged_course", lambda: course.root / "docs")
    handout = Handout(course, assignment)
    for answer, shown in (("YOUR ANSWER HERE", ""), ("My own words.", "My own words.")):
        cells = handed_out(course, assignment, answer)
        names = {cell.grade_id for cell in cells} & handout.config.written.keys()
        for form in (cells, [cell._replace(grade_id=None) for cell in cells]):
            found = handout.read(form, {}, "x")
            # With no id, and a title that no release had, a marker gets all the unplaced text.
            placed = names if known or form is cells else names & found.answers.keys()
            assert all(found.answers[name] == shown for name in placed)
            assert all(shown in found.shown(name) for name in names)
            assert found.copied == []
            assert not known or (found.other_text, found.reworded) == ("", "")


def test_a_reworded_question_is_not_the_students_but_what_they_added_is(sums):
    old = WHY.replace("Why does it double?", "Explain the doubling.").replace(
        "why", "why (5 points)"
    )
    for added in ("", "\n\nIt adds."):
        cells = student_cells("YOUR ANSWER HERE")
        cells[3] = Cell("markdown", old + added)
        found = Handout(sums, "a1").read(cells, {}, "x")
        assert (found.shown("why"), found.reworded) == (added.strip(), old)


def test_the_solutions_own_text_is_flagged_and_a_right_answer_is_not(course):
    handout = Handout(course, "01_cells")
    solved = read_cells(course.solution("01_cells").read_bytes(), "cells.ipynb")
    model, scheme = rubric.split(handout.schemes["why_forget_bias"])

    def copied(answer):
        cells = [c._replace(source=markers.unmarked(c.source)) for c in solved if c.kind == "code"]
        return handout.read([*cells, Cell("markdown", answer, "why_forget_bias")], {}, "x").copied

    assert "the solution's markers" in handout.read(solved, {}, "x").copied
    assert copied(model.replace("tiny", "small")) == ["the model answer of why_forget_bias"]
    assert copied(scheme) == ["the marking scheme of why_forget_bias"]
    agreeing = (
        r"The forget gate is about $\sigma(b_f)$ at every step, so $0.5^{10} \approx 0.001$ is "
        r"left with a bias of 0, and $0.731^{10} \approx 0.044$ with a bias of 1. The gradient "
        "travels back through the same factors. With a bias of 10 the gate is saturated."
    )
    assert copied(f"{handout.questions['why_forget_bias']}\n\n{agreeing}") == []


def test_long_answers_in_the_same_words_are_grouped():
    long = " ".join(f"word{a}{b}" for a in "abcdefg" for b in "abcdefgh")
    texts = {"a": long, "b": f"I think {long.upper()}!", "c": long[:200], "d": "Yes.", "e": "Yes."}
    assert same_words.groups(texts, frozenset()) == [["a", "b"]]
    assert same_words.groups(texts, answers.copying.runs(long)) == []


def test_a_missing_store_is_not_made_anew(course, tmp_path):
    with pytest.raises(UserError, match="missing"), marks.opened(course, tmp_path):
        pass
    assert list(tmp_path.iterdir()) == []
