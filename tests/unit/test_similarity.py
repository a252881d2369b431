import ast
import os
import subprocess
import sys

import pytest

from autograder.grading.snapshot import digest
from autograder.reports import similarity
from autograder.reports.similarity import prints
from samples import answering, code, hand_in, solution

ORIGINAL = """
def squash(z):
    return np.divide(1.0, np.add(1.0, np.exp(np.negative(z))))

def gru_cell_forward(x_t, h_prev, parameters):
    n = len(h_prev)
    parts = {key: np.hsplit(w, [n]) for key, w in parameters.items() if key.startswith("W")}
    keep = squash(parts["Wz"][0].dot(h_prev) + parts["Wz"][1].dot(x_t) + parameters["bz"])
    reset = squash(parts["Wr"][0].dot(h_prev) + parts["Wr"][1].dot(x_t) + parameters["br"])
    draft = np.tanh(parts["Wh"][0].dot(reset * h_prev) + parts["Wh"][1].dot(x_t) + parameters["bh"])
    return draft + keep * (h_prev - draft)
"""
DISGUISED = '''
def gru_cell_forward(x: np.ndarray, h: np.ndarray, p: dict) -> np.ndarray:
    """One step, in my own words."""
    size: int
    size = len(h)  # Hidden units.
    W = {k: np.hsplit(m, [size]) for k, m in p.items() if k.startswith('W')}
    r = logistic(W['Wr'][0].dot(h) + W['Wr'][1].dot(x) + p['br'])
    z = logistic(
        (W['Wz'][0].dot(h) + W['Wz'][1].dot(x)) + p['bz'],
    )
    g = np.tanh(W['Wh'][0].dot(r * h) + W['Wh'][1].dot(x) + p['bh'])
    return g + z * (h - g)

def logistic(value):
    return np.divide(1.0, np.add(1.0, np.exp(np.negative(value))))
'''
INDEPENDENT = """
def gru_cell_forward(x_t, h_prev, parameters):
    def layer(k, state):
        return np.matmul(parameters[f"W{k}"], np.r_[state, x_t]) + parameters[f"b{k}"]
    z, r = (sigmoid(layer(k, h_prev)) for k in "zr")
    return np.multiply(z, h_prev) + np.multiply(1 - z, np.tanh(layer("h", r * h_prev)))
"""


@pytest.fixture
def find(course, tmp_path):
    """find(notebooks by student, the students in this download) gives 01_cells's pairs."""

    def run(notebooks, downloaded=None):
        contents = {}
        with similarity.opened(course, tmp_path) as comparer:
            for student, cells in notebooks.items():
                if isinstance(cells, str):
                    cells = answering(course, gru_cell_forward=cells)
                contents[student] = digest(part for cell in cells for part in cell[:2])
                if downloaded is None or student in downloaded:
                    comparer.add(("01_cells", contents[student]), cells)
            return comparer.pairs("01_cells", contents)

    return run


def who(pairs):
    return [(pair.first, pair.second) for pair in pairs]


def test_names_comments_layout_and_order_hide_nothing(find):
    (pair,) = find({"a": ORIGINAL, "b": INDEPENDENT, "c": DISGUISED})
    assert pair[:2] == ("a", "c")
    left, right = (dict(side) for side in pair.code[0])
    assert (pair.unusual, pair.share) == (6, 1.0)
    assert left["    return draft + keep * (h_prev - draft)"]
    assert right["    return g + z * (h - g)"]
    assert not right['    """One step, in my own words."""']


def test_the_obvious_answer_pairs_nobody(find, course):
    assert find({"a": solution(course), "b": solution(course), "c": INDEPENDENT}) == []


def test_one_idiom_on_four_lines_pairs_nobody(find, course):
    lines = "".join(f"    p['W{k}'] = rng.normal(0, scale, size=(n, n + m))\n" for k in "fico")
    source = f"def init_lstm_parameters(n, m, rng, scale=None):\n    p = {{}}\n{lines}    return p"
    notebooks = dict.fromkeys("ab", answering(course, init_lstm_parameters=source))
    assert find(notebooks | {f"s{n}": solution(course) for n in range(30)}) == []


def test_identical_notebooks_with_one_unusual_answer_are_a_pair(find, course):
    source = """
def lstm_forward(x, a0, parameters):
    state = a0, np.zeros_like(a0)
    steps = []
    for column in np.hsplit(x, x.shape[1]):
        *state, cache = lstm_cell_forward(column, *state, parameters)
        steps += [cache]
    return np.hstack([step[0] for step in steps]), steps
"""
    notebooks = dict.fromkeys("ab", answering(course, lstm_forward=source))
    assert who(find(notebooks | {f"s{n}": solution(course) for n in range(98)})) == [("a", "b")]


def test_a_long_unusual_part_is_found_in_notebooks_that_differ_elsewhere(find):
    def lines(call, count):
        return "".join(f"    v = np.{call}{n}(v, x)\n" for n in range(count))

    def answer(own, copied):
        return f"def gru_cell_forward(x, h, p):\n{lines(own, 30)}{lines('copied', copied)}"

    assert who(find({name: answer(name, 12) for name in "ab"})) == [("a", "b")]
    assert find({name: answer(name, 6) for name in "ab"}) == []


def test_code_that_much_of_the_class_has_pairs_nobody(find):
    assert find({f"s{n}": f"{ORIGINAL}# {n}" for n in range(8)}) == []


def test_code_that_grading_does_not_run_is_not_compared(find, course):
    scratch = code(ORIGINAL.replace("gru_cell_forward", "experiment"))
    assert find({name: [*solution(course), scratch] for name in "ab"}) == []


def test_starter_code_is_left_out(find, course, tmp_path, monkeypatch):
    assert find({"a": ORIGINAL, "b": ORIGINAL})
    starter = hand_in(tmp_path, "starter", [code(ORIGINAL)])
    monkeypatch.setattr(type(course), "starter", lambda *_: starter)
    assert find({"a": ORIGINAL, "b": ORIGINAL}) == []


def test_a_ring_is_joined_up_without_listing_every_pair(find, course):
    others = {f"s{n}": solution(course) for n in range(40)}
    pairs = find(others | dict.fromkeys("abcd", ORIGINAL))
    assert len(pairs) == 3
    assert set().union(*who(pairs)) == set("abcd")


def test_a_late_download_is_compared_with_earlier_ones(find):
    assert find({"a": ORIGINAL, "b": INDEPENDENT}) == []
    everyone = {"a": ORIGINAL, "b": INDEPENDENT, "c": DISGUISED}
    pairs = find(everyone, downloaded={"c"})
    assert who(pairs) == [("a", "c")]
    assert [p[:3] for p in find(everyone, downloaded=())] == [p[:3] for p in pairs]
    assert find(everyone | {"c": "def gru_cell_forward(x, h, p):\n    return h"}) == []


def test_a_regrade_reads_no_code(find, monkeypatch):
    notebooks = {"a": ORIGINAL, "b": DISGUISED}
    first = find(notebooks)
    monkeypatch.setattr(prints, "graded_code", None)
    assert find(notebooks) == first != []


@pytest.mark.parametrize(
    "body",
    [
        "return (",
        "return 0x" + "f" * 9000,
        "return '\\ud800 नमस्ते'",
        "return 1  # \ud800",
        "return " + "1 + " * 900 + "1",
        "return [" + "1.5, " * 20_000 + "]",
        "return {**p, None: lambda *a: (yield)}",
    ],
    ids=lambda body: ascii(body[:16]),
)
def test_odd_code_stops_nothing(find, body):
    odd = f"def gru_cell_forward(x, h, p):\n    {body}"
    assert who(find({"a": ORIGINAL, "b": odd, "c": DISGUISED})) == [("a", "c")]


def test_a_damaged_file_is_made_again(find, tmp_path):
    find({"a": ORIGINAL, "b": DISGUISED})
    (path,) = tmp_path.glob("*.db")
    path.write_bytes(b"not a database" * 100)
    assert who(find({"a": ORIGINAL, "b": DISGUISED})) == [("a", "b")]


def test_fingerprints_are_the_same_in_another_process():
    script = (
        "import sys; from autograder.reports.similarity.prints import fingerprints;"
        "print(sorted(fingerprints([sys.argv[1]])))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    output = subprocess.check_output([sys.executable, "-c", script, ORIGINAL], env=environment)
    assert ast.literal_eval(output.decode()) == sorted(prints.fingerprints([ORIGINAL]))
