"""Each student's own quiz and hand trace: what they are shown is what they are judged on."""

import re
import runpy
from collections import Counter

import nbformat
import numpy as np
import pytest

from autograder.authoring.starters import generate
from autograder.core import versions
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.notebooks.identity import declared_id, is_unreadable
from autograder.notebooks.reading import read_cells
from autograder.selfcheck.notebook import Pause, show_version
from samples import answering, code, small_course

BOTH = ["hand_trace", "quiz_cells"]
WORKED = {
    "ft": [0.789, 0.696],
    "it": [0.606, 0.527],
    "c_tilde": [0.327, 0.558],
    "ot": [0.527, 0.505],
    "c_next": [0.830, 1.130],
    "a_next": [0.359, 0.410],
}
# The right choice of each question of 01_cells, in words, as a student would recognise it.
RIGHT_CHOICES = {
    "For 50 steps": "c = 0.8 and a = 0",
    "For 4 steps": "c = 2 and a = tanh(2)",
    "For 3 steps": "c = 0.1 and a = tanh(0.1)",
    "plain RNN": "z = 0 and r = 1",
    "input alone": "z = 0 and r = 0",
    "z = 0.25": "−0.1",
    "200 steps": "It stays the same.",
    "1,000 units": "It grows about four times.",
    "m = 6": "40",
}


@pytest.fixture
def shown(monkeypatch):
    def show(name, student, form="text/plain", **more):
        seen = []
        monkeypatch.setattr("IPython.display.display", lambda bundle, raw: seen.append(bundle))
        show_version(name, {"STUDENT_ID": student, "EDITION": "", **more})
        return seen[0][form]

    return show


def letters_from(text):
    answers = {}
    for block in text.split("\n\n")[1:]:
        ask, *choices = (line.strip() for line in block.splitlines())
        (right,) = (choice for clue, choice in RIGHT_CHOICES.items() if clue in ask)
        (answers[ask[:2]],) = (choice[1] for choice in choices if choice[4:] == right)
    return answers


def step_from(text, forget_bias=1):
    """As on a calculator, with each line rounded before the next uses it."""
    given = {k: np.array(v.split(","), float) for k, v in re.findall(r"(\w+) = \[(.*)\]", text)}
    weights = [
        [[0.2, 0.1, 0.3, -0.1], [0.1, 0.4, -0.2, 0.2]],
        [[0.3, -0.1, 0.2, 0.1], [-0.2, 0.3, 0.1, 0.4]],
        [[0.1, 0.2, 0.5, -0.3], [0.4, -0.1, 0.3, 0.2]],
        [[-0.1, 0.3, 0.2, 0.1], [0.2, 0.1, -0.3, 0.5]],
    ]
    f, i, g, o = np.array(weights) @ [*given["a_prev"], *given["x_t"]]
    f, i, o = np.round((1 + np.tanh(np.array([f + forget_bias, i, o]) / 2)) / 2, 3)
    g = np.tanh(g).round(3)
    c = (f * given["c_prev"] + i * g).round(3)
    lines = (f, i, g, o, c, (o * np.tanh(c)).round(3))
    return {name: line.tolist() for name, line in zip(WORKED, lines, strict=True)}


def work(course, declaration, own, letters, edition='EDITION = ""'):
    cells = answering(
        course,
        hand_trace=f"def hand_trace():\n    return {WORKED | ({'own': own} if own else {})}",
        quiz_cells=f"def quiz_cells():\n    return {letters}",
    )
    given = code(f"{edition}\n{declaration}")
    return [given if 'STUDENT_ID = ""' in cell.source else cell for cell in cells]


def answered(course, shown, student, declaration=None):
    own, letters = (
        step_from(shown("hand_trace", student)),
        letters_from(shown("quiz_cells", student)),
    )
    declared = f"STUDENT_ID = {student!r}" if declaration is None else declaration
    return work(course, declared, own, letters)


def scores(verdict):
    return [verdict.exercises[name].score for name in BOTH]


def test_students_who_answer_what_they_see_get_full_marks(course, grade, shown):
    asked = set()
    for student in [*(f"27CS{n:03}" for n in range(14)), 2101, "आशा <b>", " typo?! "]:
        cells = answered(course, shown, student)
        assert scores(grade(cells, "01_cells", BOTH)) == [8, 6], student
        asked |= {clue for clue in RIGHT_CHOICES if clue in shown("quiz_cells", student)}
    assert asked == set(RIGHT_CHOICES)
    assert scores(grade(cells, "01_cells", BOTH, "public")) == [8, 6]


@pytest.mark.parametrize(
    ("seen", "typed"),
    [
        ("27cs004", '" 27 CS\\u00a0004\\u200b"'),
        ("2101", "2101"),
        (2101, "2101.0"),
        ("ab1", '"ＡＢ１"'),
    ],
)
def test_another_spelling_is_the_same_id(course, grade, shown, seen, typed):
    cells = answered(course, shown, seen, f"STUDENT_ID = {typed}")
    assert scores(grade(cells, "01_cells", BOTH)) == [8, 6]
    assert declared_id(cells) == str(seen)


def test_a_friends_answers_earn_only_the_worked_example_of_the_trace(course, grade, shown):
    copied = answered(course, shown, "asha", 'STUDENT_ID = "ravi"')
    assert grade(copied, "01_cells", BOTH).exercises["hand_trace"].score < 5


@pytest.mark.parametrize(
    "declaration", ["", 'STUDENT_ID = " "\nEDITION = "old"', "STUDENT_ID = None"]
)
def test_a_notebook_without_an_id_has_the_fixed_version(course, grade, declaration):
    verdict = grade(
        work(course, declaration, None, {"q1": "c", "q2": "b", "q3": "d"}), "01_cells", BOTH
    )
    assert scores(verdict) == [8, 4]
    assert len(verdict.exercises["hand_trace"].checks) == 6
    assert verdict.exercises["quiz_cells"].mistake == "q2-b"


def test_a_students_own_note_of_their_id_in_an_old_notebook_changes_nothing(course, grade):
    cells = work(course, 'STUDENT_ID = "asha"', None, {"q1": "c", "q2": "a", "q3": "d"}, edition="")
    assert scores(grade(cells, "01_cells", BOTH)) == [8, 6]
    with pytest.raises(Pause, match="EDITION"):
        show_version("quiz_cells", {"STUDENT_ID": "asha"})


def test_a_blank_id_shows_nothing_to_answer(shown):
    for name in BOTH:
        assert "Type your id" in shown(name, " ")
        assert not re.search(r"q1|a_prev", shown(name, " "))


def test_an_id_stays_text(shown):
    assert "&lt;b&gt;" in shown("quiz_cells", "<b>", "text/html")


def test_a_missing_own_step_costs_half_and_the_check_says_so(course, grade):
    cells = work(course, 'STUDENT_ID = "asha"', None, {})
    assert grade(cells, "01_cells", BOTH).exercises["hand_trace"].score == 4
    assert '"own"' in grade(cells, "01_cells", BOTH, "public").exercises["hand_trace"].feedback


def test_a_slip_in_the_own_step_is_named_and_charged_once(course, grade, shown):
    own = step_from(shown("hand_trace", "asha"), forget_bias=0)
    result = grade(work(course, 'STUDENT_ID = "asha"', own, {}), "01_cells", BOTH)
    assert result.exercises["hand_trace"].score == 7.5
    assert "bias is left out" in result.exercises["hand_trace"].hint


def test_each_wrong_choice_is_quoted_with_its_own_hint(course, grade, shown):
    text = shown("quiz_cells", "asha")
    right, hints = letters_from(text), set()
    for letter, choice in re.findall(r"(?m)^ +\((\w)\) (.*)", text)[:4]:
        if letter != right["q1"]:
            cells = work(course, 'STUDENT_ID = "asha"', None, right | {"q1": letter})
            result = grade(cells, "01_cells", ["quiz_cells"]).exercises["quiz_cells"]
            assert result.score == 4
            assert f"You chose {letter} for q1: “{choice}”" in result.feedback
            hints.add((result.mistake, result.hint))
    assert len(hints) == 3


def stamp_of(course):
    cells = read_cells(generate(course, "01_cells"), "cells.ipynb")
    return re.search(r'EDITION = "(\w+)"', "\n".join(cell.source for cell in cells))[1]


def test_another_edition_is_never_marked(course, grade, shown, tmp_path):
    other = stamp_of(small_course(course, tmp_path, seeds={"hidden": 5, "public": 987}))
    declared = 'STUDENT_ID = "asha"\nEDITION = "{}"'.format
    now = grade(answered(course, shown, "asha", declared(stamp_of(course))), "01_cells", BOTH)
    assert scores(now) == [8, 6]
    then = grade(answered(course, shown, "asha", declared(other)), "01_cells", BOTH)
    assert [then.exercises[name].status.value for name in BOTH] == ["grader_error"] * 2
    assert "seeds.public" in then.flags[0]
    with pytest.raises(Pause, match=other):
        shown("quiz_cells", "asha", EDITION=other)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("It stays the same.", "It does not change.", True),
        ("more-units:", "wider:", False),
        ("1.6]", "1.7]", False),
    ],
)
def test_the_edition_follows_the_draw_and_not_the_wording(course, tmp_path, old, new, same):
    copy = small_course(course, tmp_path)
    path = copy.suite("public", "01_cells") / "versions.yml"
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
    assert (stamp_of(copy) == stamp_of(course)) is same


def test_the_draw_never_changes_and_depends_on_the_seed():
    """Notebooks that are already handed out rely on these very values."""
    question = versions.Question(ask="?", a="1", b="2", c="3", d="4")
    pools = versions.Pools(
        questions={"q1": dict.fromkeys("xyz", question)}, numbers={"v": [list(range(1000))]}
    )
    found = []
    for seed in (1, 2):
        version = versions.Version(pools, seed, "आशा27")
        drawn = version.question("q1")
        found += [drawn.name, "".join(drawn.letters.values()), *version.numbers()["v"]]
        found.append(versions.edition(seed, {"quiz": pools}))
    assert found == ["x", "dcba", 202.0, "77caca", "y", "dacb", 926.0, "e112a8"]


def test_pools_are_deep_and_do_not_point_at_their_keys(course):
    right_letters = runpy.run_path(str(course.root / "benchmarks/versions.py"))["right_letters"]
    letters, longest = Counter(), 0
    for assignment in course.select():
        keys = right_letters(course, assignment)
        pools = versions.load_pools(course, assignment).values()
        places = {place: pool for own in pools for place, pool in own.questions.items()}
        assert places and places.keys() == keys.keys()
        for place, pool in places.items():
            assert len(pool) >= 3
            for name, question in pool.items():
                sizes = {letter: len(getattr(question, letter)) for letter in "abcd"}
                letters[keys[place][name]] += 1
                longest += sizes.pop(keys[place][name]) > max(sizes.values())
    assert max(*letters.values(), longest) <= 0.36 * letters.total()


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (["x = 1", "print(STUDENT_ID)"], None),
        (['STUDENT_ID = ""'], ""),
        (["STUDENT_ID = input()"], ""),
        (["STUDENT_ID = 21CS001"], ""),
        (["STUDENT_ID = 0x" + "f" * 9000], ""),
        (['STUDENT_ID = "a"', "%pip list\nSTUDENT_ID: str = 'B 2'  # mine\nif"], "b2"),
        (['STUDENT_ID = "a"', "def f():\n    STUDENT_ID = 'b'"], "a"),
    ],
)
def test_the_declared_id_is_read_without_running_anything(sources, expected):
    assert declared_id([*map(code, sources), Cell("markdown", 'STUDENT_ID = "z"')]) == expected


@pytest.mark.parametrize(
    ("typed", "expected"), [("27cs001", True), ("input()", True), ('""', False), ("27", False)]
)
def test_an_id_that_cannot_be_read_is_not_a_blank(typed, expected):
    assert is_unreadable([code(f"STUDENT_ID = {typed}")]) is expected


def test_choices_are_shown_as_they_were_typed(course, tmp_path):
    copy = small_course(course, tmp_path)
    pool = "quiz:\n  questions:\n    q1:\n      1: {ask: When, a: 1:30, b: 0.10, c: 010, d: no}"
    (copy.suite("public", "01_cells") / "versions.yml").write_text(pool)
    question = versions.load_pools(copy, "01_cells")["quiz"].questions["q1"]["1"]
    assert list(dict(question).values()) == ["When", "1:30", "0.10", "010", "no"]


def edit_solution(course, old, new):
    path = course.solution("01_cells")
    book = nbformat.read(path, 4)
    cell = next(cell for cell in book.cells if re.search(old, cell.source))
    cell.source = re.sub(old, new, cell.source)
    nbformat.write(book, path)


def test_the_authors_own_id_and_quotes_are_not_released(course, tmp_path):
    copy = small_course(course, tmp_path)
    edit_solution(copy, '(?m)^STUDENT_ID = ""', "STUDENT_ID = 'mine'")
    edit_solution(copy, '(?m)^EDITION = ""', "EDITION=''")
    assert generate(copy, "01_cells") == generate(course, "01_cells")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('(?m)^EDITION = ""', "", "Add the line `EDITION"),
        ("(    ### END SOLUTION)", r"\1\n    ### Begin solution\n    x = 1", "hides nothing"),
        (r"(?s)(\*\*Marking scheme.*)(### END SOLUTION)", r"\2\n\1", "would see the marking"),
        (r"def sigmoid\(.*", "class sigmoid:", "stand in for a class"),
    ],
)
def test_a_solution_that_would_fail_students_is_not_released(course, tmp_path, old, new, message):
    copy = small_course(course, tmp_path)
    edit_solution(copy, old, new)
    with pytest.raises(UserError, match=message):
        generate(copy, "01_cells")
