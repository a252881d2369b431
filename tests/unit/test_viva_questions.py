"""Each key is checked here by running the printed code again, without the viva's own tools."""

import ast
import re
import sys
from contextlib import closing
from dataclasses import astuple
from random import Random

import numpy as np
import pytest

from autograder.grading import snapshot
from autograder.notebooks.slicing import slice_notebook
from autograder.runners.jobs import Plan, ProcessPool
from autograder.viva import changes, tracing
from autograder.viva.edits import edits
from autograder.viva.listing import Line, Listing
from autograder.viva.questions import Paper
from autograder.viva.working import PROBE_FILE, WorkingAnswer
from autograder.worker.messages import Call
from autograder.worker.sandbox import best_available
from samples import answering, code, lost_marks, solution

GRU = '''
def gru_cell_forward(x_t: np.ndarray, h_prev, parameters) -> np.ndarray:
    """My own words."""
    both = np.vstack([h_prev, x_t])  # The state goes on top.
    keep = sigmoid(parameters["Wz"] @ both + parameters["bz"])
    reset = sigmoid(parameters["Wr"] @ both + parameters["br"])

    gated = np.vstack([reset * h_prev, x_t])
    draft = np.tanh(parameters["Wh"] @ gated + parameters["bh"])
    kept = keep * h_prev
    größe = (1 - keep) * draft
    return kept + größe
'''
WHILE = """
def lstm_forward(x, a0, parameters):
    a, c, t, states, caches = a0, np.zeros(a0.shape), 0, [], []
    while t < x.shape[1]:
        a, c, cache = lstm_cell_forward(x[:, [t]], a, c, parameters)
        states.append(a)
        caches.append(cache)
        t += 1
    return np.hstack(states), caches
"""


@pytest.fixture(scope="module")
def paper(course):
    files = snapshot.take(course, ["01_cells"]) | PROBE_FILE
    plan = Plan(files, ("01_cells",), best_available(), module="autograder.viva.process")
    everything = list(course.config.assignments["01_cells"].exercises)

    def write(cells, passed=everything, seed="sample"):
        is_done, text = pool.ask(("01_cells", cells, passed, seed))
        assert is_done, text
        return Paper.model_validate_json(text)

    with closing(ProcessPool(plan)) as pool:
        yield write


@pytest.fixture(scope="module")
def only_gru(course, paper):
    cells = answering(course, gru_cell_forward=GRU)
    return [paper(cells, ["gru_cell_forward"], str(seed)) for seed in range(4)]


def of_kind(papers, kind):
    parts = [part for paper in papers for part in paper.parts]
    found = [(part, q) for part in parts for q in part.questions if q.kind == kind]
    assert found
    return found


def seen_at(part, question, arguments):
    """Run the printed GRU, and take the value that the question names."""
    names = {"np": np, "sigmoid": lambda x: 1 / (1 + np.exp(-x))}
    exec(compile("\n".join(part.code), "<page>", "exec"), names)
    seen = {}

    def watch(frame, event, result):
        if event == "return" and frame.f_code.co_filename == "<page>":
            seen.update(frame.f_locals, result=result)

    sys.setprofile(watch)
    names["gru_cell_forward"](*arguments)
    sys.setprofile(None)
    asked = re.findall("`(.*?)`", question.ask)[1:] or ["result"]
    return eval(asked[0], names, seen)


def test_a_whole_notebook_gets_one_question_of_each_kind(course, paper):
    found = paper(solution(course))
    assert sorted(q.kind for q in found.questions) == ["change", "move", "shape", "value"]
    assert paper(solution(course)) == found != paper(solution(course), seed="another")


def test_one_working_answer_is_enough_for_a_page(only_gru):
    assert all(len(paper.questions) in (3, 4) for paper in only_gru)
    assert len({paper.model_dump_json() for paper in only_gru}) == len(only_gru)


def test_the_changed_line_is_the_only_difference_and_fails_a_claim(course, grade, paper):
    cells = answering(course, gru_cell_forward=GRU)
    papers = [paper(cells, ["gru_cell_forward", "lstm_forward"], seed) for seed in "ab"]
    original = [line.split("  #")[0] for line in GRU.split("\n")[3:] if line]
    for part, question in of_kind(papers, "change"):
        differing = [n for n, line in enumerate(part.code[1:], 2) if line != original[n - 2]]
        assert differing == [int(re.match(r"Line (\d+)", question.key)[1])]
        assert part.questions == [question]
        cells = answering(course, gru_cell_forward="\n".join(part.code))
        verdict = grade(cells, "01_cells", ["gru_cell_forward"], "hidden", False)
        assert lost_marks(verdict) == {"gru_cell_forward": "failed"}


class Here(WorkingAnswer):
    """A function `f` that runs in this process, under a claim that any other result fails."""

    def __init__(self, source, *cases):
        self.names = ("f",)
        self.listing = Listing(tuple(Line(0, text) for text in source.strip().split("\n")))
        self._calls = [(Call.of("f", *arguments), True) for arguments in cases]

    def _ask(self, function, *arguments):
        calls = tuple(astuple(call) for call, _ in self._calls)
        return function(None, (self.listing.source, self.names, calls), *arguments)

    def failed_claim(self, version):
        return "It is right."


def test_a_slip_that_another_line_could_make_up_for_is_not_planted(monkeypatch):
    """A `-` in the last line could as well be mended by a `-` in the line above."""
    source = "def f(n, m):\n    weights = n * m\n    biases = 4 * n\n    return weights + biases"
    answer = Here(source, (3, 7), (5, 11))

    def last_lines():
        planted = (changes.plant(answer, Random(seed), (), ()) for seed in range(40))
        return {found.listing.texts[-1].strip() for found in planted if found}

    assert "return weights - biases" not in last_lines()
    monkeypatch.setattr(answer, "any_mends", lambda *_: False)
    assert "return weights - biases" in last_lines()


def test_no_planted_slip_is_a_line_that_looks_broken():
    source = (
        "def f(z, h):\n    out = []\n    out.append(h)\n    if (1 - z) * h:\n        return True"
    )
    planted = {edit.text.strip() for edit in edits(Here(source).listing) if edit.rule}
    assert "if z * h:" in planted
    assert planted.isdisjoint(["h", "if (z) * h:", "return False"])


def test_a_move_is_keyed_with_the_line_numbers_of_the_page():
    answer = Here("def f(n):\n    a = n + 1\n    b = a * 2\n    return b - n", (3,))
    found = {(q := changes.moved(answer, Random(seed))).topic: q.key for seed in range(20)}
    error = "The code stops with an UnboundLocalError, at line 3."
    assert found["if line 2 is moved to just below line 3"] == f"Line 3 then runs first. {error}"
    assert found["if line 2 is removed"] == "The code stops with a NameError, at line 3."


def test_no_key_rests_on_a_name_that_the_page_does_not_show():
    answer = Here("def f(n):\n    sum = n + 1\n    return [sum]", (3,))
    asked = (changes.moved(answer, Random(seed), taken=[3]) for seed in range(5))
    assert not any(asked)  # Without line 2, it returns Python's own `sum`.


@pytest.mark.parametrize("picked", ["x[x < 0]", "x[~(x > 0)]", "np.unique(x)"])
def test_no_shape_is_asked_that_depends_on_values(picked):
    source = f"def f(x):\n    import numpy as np\n    y = {picked}\n    return np.append(y, 1)"
    cases = [(np.arange(2.0, 7),), (np.array(2.0),)]
    assert not any(tracing.shape(Here(source, *cases), Random(seed)) for seed in range(5))
    assert tracing.shape(Here(source.replace(picked, "x[1:]"), *cases), Random(0))


def test_a_shape_is_what_the_printed_code_gives(only_gru):
    for part, question in of_kind(only_gru, "shape"):
        x, h, weights, biases = map(ast.literal_eval, re.findall(r"\(.*?\)", str(question.given)))
        parameters = {f"W{g}": np.ones(weights) for g in "zrh"}
        parameters |= {f"b{g}": np.ones(biases) for g in "zrh"}
        assert (
            str(seen_at(part, question, (np.ones(x), np.ones(h), parameters)).shape) == question.key
        )


def test_a_value_is_what_the_printed_code_gives_and_is_round(only_gru):
    for part, question in of_kind(only_gru, "value"):
        x, h = (np.array(ast.literal_eval(re.search(r"\[.*\]", g)[0])) for g in question.given[:2])
        parameters = {f"W{g}": np.zeros((len(h), len(h) + len(x))) for g in "zrh"}
        parameters |= {f"b{g}": np.zeros((len(h), 1)) for g in "zrh"}
        for entry, keys in re.findall(r"(-?50) in ((?:`\w+`(?: and )?)+)", question.given[2]):
            for key in re.findall(r"`(\w+)`", keys):
                parameters[key] += int(entry)
        key = np.array(ast.literal_eval(question.key.strip("`")))
        assert np.allclose(seen_at(part, question, (x, h, parameters)), key)
        assert key.size <= 4
        assert (key * 40 % 1 == 0).all()


def test_a_loop_that_an_edit_makes_endless_stops_nothing(course, paper):
    passed = ["sigmoid", "lstm_cell_forward", "initial_states", "lstm_forward"]
    found = paper(answering(course, lstm_forward=WHILE), passed)
    ((part, question),) = of_kind([found], "move")
    assert part.exercise == "lstm_forward"
    assert "runs, but" in question.key


def test_an_answer_that_rests_on_a_wrong_one_is_asked_about(course, paper):
    cells = answering(course, sigmoid="def sigmoid(x):\n    return x", gru_cell_forward=GRU)
    found = paper(cells, ["gru_cell_forward"])
    assert {part.exercise for part in found.parts} == {"gru_cell_forward"}
    assert "logaddexp" not in found.model_dump_json()


def test_code_that_does_not_pass_is_never_printed(course, paper):
    wrong = answering(course, gru_cell_forward=GRU.replace("1 - keep", "keep"))
    assert paper(wrong, ["gru_cell_forward"]).parts == []


def test_a_listing_has_helpers_and_no_prose():
    source = '''
SCALE = 2  # Secret.
def unused(): pass
def helper(
    x: int,  # Secret.
    y: str = "# kept",
) -> int:
    """Secret.

    Secret."""
    return SCALE * other(x)
def answer(x): return helper(x)
def other(x):
    return x
'''
    program = slice_notebook([code(source)], ["answer", "other"])
    assert Listing.of(program, ["answer"], ["answer", "other"], ()).texts == [
        "SCALE = 2",
        "def helper(x, y='# kept'):",
        "    return SCALE * other(x)",
        "def answer(x): return helper(x)",
    ]
