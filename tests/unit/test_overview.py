import html
import re
import shutil

import pytest
from term_course import make_course, regrade

from autograder.core.results import AssignmentResult, Hold, Kind, State, StudentResult
from autograder.core.verdict import ExerciseResult, Status
from autograder.core.versions import load_pools
from autograder.reports import overview
from autograder.reports.similarity import Pair
from samples import answering

MARKUP = "<script>alert(1)</script>"


def student(name, state=State.GRADED, flags=(), **sigmoid):
    """Someone with one exercise, which passes unless it is described."""
    status = sigmoid.pop("status", Status.FAILED if sigmoid else Status.PASSED)
    fields = {"score": 5 if status is Status.PASSED else 0, "max_score": 5} | sigmoid
    return StudentResult(
        student=name,
        flags=list(flags),
        assignments={"01_cells": AssignmentResult(state=state)},
        exercises={"sigmoid": ExerciseResult(assignment="01_cells", status=status, **fields)},
    )


def linked(page, heading):
    """The students who are linked to under a heading."""
    part = re.split("<h[23]", page.split(f">{heading}")[1])[0]
    return re.findall(r'href="feedback/(.*?)\.html', part)


def test_misconceptions_come_commonest_first_with_hint_and_students(course):
    results = [student("a", mistake="rare", hint="Seldom.")]
    results += [student(name, mistake="usual", hint="Often.") for name in "bc"]
    page = overview.render(course, results, {})
    assert linked(page, "Commonest misconceptions") == ["b", "c", "a"]
    assert page.index("Often.") < page.index("Seldom.")
    assert overview.render(course, results[::-1], {}) == page


def test_a_hint_shows_backticks_as_code(course):
    page = overview.render(course, [student("a", mistake="m", hint="Is `x < 1` true?")], {})
    assert "Is <code>x &lt; 1</code> true?" in page


def test_every_wrong_answer_of_a_quiz_is_counted_with_its_question_and_words(course, grade):
    def quiz(name, q1, q3):
        source = f"def quiz_cells():\n    return {{'q1': {q1!r}, 'q2': 'a', 'q3': {q3!r}}}"
        verdict = grade(answering(course, quiz_cells=source), "01_cells", ["quiz_cells"])
        return student(name).model_copy(update={"exercises": verdict.exercises})

    page = overview.render(course, [quiz("a", "a", "b"), quiz("b", "b", "b")], {})
    assert linked(page, "Commonest misconceptions") == ["a", "b", "a", "b"]
    first, second, _ = page.split(">Commonest")[1].split("<article>")[1:4]
    pools = load_pools(course, "01_cells")["quiz_cells"].questions
    for text, place, letter in [(first, "q3", "b"), (second, "q1", "a")]:
        question = next(iter(pools[place].values()))
        assert question.ask in html.unescape(text)
        assert f"They chose: <b>{getattr(question, letter)}</b>" in html.unescape(text)


def held(name, kind, why):
    hold = Hold(kind=kind, why=why, remedy="Mend it.")
    outcome = AssignmentResult(state=State.GRADED, holds=[hold])
    flags = [] if kind is Kind.UNMARKED else [f"01_cells: {hold}"]
    return student(name, flags=flags).model_copy(update={"assignments": {"01_cells": outcome}})


def test_holds_come_first_and_equal_lines_are_one(course):
    results = [student(f"a{n:02}", flags=["The id is odd."]) for n in range(33)]
    results += [held(f"b{n}", Kind.NO_TIME, "It has no time.") for n in range(7)]
    results += [held(name, Kind.UNREADABLE, f"{name}.ipynb is cut short.") for name in "yz"]
    page = overview.render(course, results, {})
    assert linked(page, "Needs a look") == [
        r.student for r in results[40:] + results[33:40] + results[:33]
    ]
    assert page.count("The id is odd.") == page.count("It has no time.") == 1
    assert "33 students" in page


def test_only_shared_unnamed_outputs_are_grouped(course):
    results = [student(name, signature="same") for name in "ab"]
    results += [student("alone", signature="other"), student("n", signature="same", mistake="m")]
    results += [student(name, signature="none", status=Status.TIMED_OUT) for name in "xy"]
    assert linked(overview.render(course, results, {}), "Shared wrong outputs") == ["a", "b"]


def test_what_has_no_grade_is_listed_and_counts_in_no_figure(course):
    results = [
        student("right"),
        student("wrong", score=1),
        student("absent", State.NOT_HANDED_IN, status=Status.NOT_ATTEMPTED),
        student("damaged", State.NOT_GRADED, ["Truncated."], status=Status.NOT_ATTEMPTED),
        student("fault", status=Status.GRADER_ERROR),
    ]
    page = overview.render(course, results, {})
    assert "1 passed, 1 lost marks, 0 not attempted" in page
    assert "<td>50%</td>" in page
    assert "<td>3 / " in page
    assert "from the lowest: 2, 0, 0" in page
    assert linked(page, "Needs a look") == ["damaged"]
    assert linked(page.partition("<section")[2], "Not handed in") == ["absent"]
    assert linked(page.partition("<section")[2], "Could not be graded") == ["damaged", "fault"]


def test_an_override_to_full_marks_is_a_pass(course):
    page = overview.render(course, [student("a", mistake="m", score=5, auto_score=0)], {})
    assert "<td>100%</td>" in page
    assert "misconceptions" not in page


def test_assignments_nobody_handed_in_are_folded_away(course):
    page = overview.render(course, [student("a")], {})
    assert page.count("<section") == 1
    assert "Nobody has handed in 02_memory" in page
    assert "<section" not in overview.render(course, [], {})


def awkward_page(course):
    results = [student("a #1?", flags=[MARKUP], mistake="m"), student("b" * 90)]
    results[0] = results[0].model_copy(update={"name": MARKUP})
    listing = [(MARKUP * 40, True), ("    pass", False)]
    pairs = {"01_cells": [Pair("a #1?", "b" * 90, 9, 1.0, [(listing, listing)])]}
    return overview.render(course, results, pairs)


def test_students_text_stays_text(course):
    page = awkward_page(course)
    assert "<script" not in page
    assert "<mark>&lt;script&gt;" in page
    assert 'href="feedback/a%20%231%3F.html#sigmoid"' in page


def test_the_page_stays_small_for_thousands(course):
    results = [student(f"s{n:04}", flags=["Late."], mistake=f"m{n % 8}") for n in range(3000)]
    pairs = [Pair(f"s{n:04}", f"s{n + 1:04}", 9, 0.9) for n in range(2000)]
    page = overview.render(course, results, {"01_cells": pairs})
    assert len(page) < 120_000
    assert page.count("375 students") == 8
    assert page.count("and 275 more") == 8


@pytest.mark.slow
def test_the_page_fits_a_phone_and_prints_whole(course):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 375, "height": 700})
        page.set_content(awkward_page(course))
        page.locator(".pair b").click()
        assert page.locator("mark").first.is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 375

        page.set_content(overview.render(course, [student(n, mistake=n) for n in "abcdefg"], {}))
        last = page.locator("article").last
        assert not last.is_visible()
        page.emulate_media(media="print", color_scheme="dark")
        assert last.is_visible()
        style = page.locator(".bar i").first.evaluate("bar => ({...getComputedStyle(bar)})")
        assert (style["printColorAdjust"], style["color"]) == ("exact", "rgb(28, 36, 48)")


def test_feedback_explains_the_grace_period_and_leaves_out_what_nobody_has_begun(tmp_path):
    course = make_course(tmp_path, second={}, due="2027-01-15 23:59")
    assert regrade(course, at="2027-01-15 18:35:00 UTC").assignments["a1"].late_penalty == 0
    page = (tmp_path / "grades/feedback/asha.html").read_text("utf-8")
    assert "The first 15 minutes after that are free." in page
    assert "Not handed in" not in page
