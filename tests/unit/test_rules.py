"""`forbid` in grading.yml holds against aliases and helpers, and accuses no innocent answer."""

from contextlib import closing

import pytest
import yaml

from autograder.core.course import Course
from autograder.grading import snapshot
from autograder.runners.jobs import Job, Plan, ProcessPool, secrets_of
from autograder.worker.sandbox import best_available
from samples import answering, lost_marks, small_course

OWN = "return 1 / (1 + np.exp(-x))"
GUILTY = {
    "a compiled function": ("import scipy.special", "return scipy.special.expit(x)"),
    "an alias": ("from scipy.special import expit as s\nt = s", "return t(x)"),
    "a helper": (
        "def h(v):\n    from scipy import special as s\n    return s.expit(v)",
        "return h(x)",
    ),
    "a built name": ("m = __import__('sci' + 'py.special')", "return m.special.expit(x)"),
    "a star import": ("from scipy.special import *", "return expit(x)"),
    "a Python function": ("from scipy.special import softmax", "return softmax([x, 0 * x], 0)[0]"),
    "the watch switched off": (
        "import sys\nfrom scipy.special import softmax",
        "sys.setprofile(None)\n    return softmax([x, 0 * x], 0)[0]",
    ),
    "a result that is kept": (
        "from scipy.special import expit\nKEPT = {}",
        "key = x.tobytes(), x.shape\n"
        "    return KEPT[key] if key in KEPT else KEPT.setdefault(key, expit(x))",
    ),
    "one function of a library": ("", "return 1 / (1 + np.exp(-np.clip(x, -999, 999)))"),
}
INNOCENT = {
    "an unused import": ("from scipy.special import expit", OWN),
    "a comparison beside it": ("from scipy.special import expit\nprint(expit(0))", OWN),
    "a comment and a text": ("", f"'not scipy'  # scipy.special.expit(x)\n    {OWN}"),
    "a branch never taken": ("import scipy.special as s", f"if x is None: s.expit(x)\n    {OWN}"),
    "a name of its own": ("def clip(v): return v\nscipy = clip", f"x = scipy(x)\n    {OWN}"),
    "a test of a type": ("from scipy import sparse", f"assert not sparse.issparse(x)\n    {OWN}"),
}


@pytest.fixture(scope="module")
def graded(course, tmp_path_factory):
    path = small_course(course, tmp_path_factory.mktemp("rules")).root / "grading.yml"
    config = yaml.safe_load(path.read_bytes())
    config["assignments"]["01_cells"]["forbid"] = ["scipy"]
    config["assignments"]["01_cells"]["exercises"]["sigmoid"]["forbid"] = ["numpy.clip"]
    path.write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    files = snapshot.take(Course.load(path.parent), ["01_cells"])
    plan = Plan(files, ("01_cells",), best_available(), secrets_of(path.parent))

    def grade(before, body):
        cells = answering(course, sigmoid=f"{before}\ndef sigmoid(x):\n    {body}")
        return pool.grade(Job("01_cells", cells, ["sigmoid", "gru_cell_forward"]))

    with closing(ProcessPool(plan)) as pool:
        yield grade


@pytest.mark.parametrize("case", GUILTY)
def test_a_broken_rule_costs_that_exercise_once(graded, case):
    verdict = graded(*GUILTY[case])
    result = verdict.exercises["sigmoid"]
    assert lost_marks(verdict) == {"sigmoid": "failed"}
    assert (result.score, result.mistake, len(verdict.flags)) == (0, "forbidden-library", 1)
    assert " at line " in result.feedback


@pytest.mark.parametrize("case", INNOCENT)
def test_an_innocent_answer_is_not_accused(graded, case):
    verdict = graded(*INNOCENT[case])
    assert (lost_marks(verdict), verdict.flags) == ({}, [])


@pytest.mark.parametrize(
    "body",
    [
        "return x if sys.getprofile() else softmax([x, 0 * x], 0)[0]",
        "setprofile(None)\n    return softmax([x, 0 * x], 0)[0]",
        "return ThreadPoolExecutor().submit(softmax, [x, 0 * x], 0).result()[0]",
    ],
)
def test_an_answer_that_hides_from_the_watch_is_flagged(graded, body):
    before = "import sys\nfrom sys import setprofile\nfrom scipy.special import softmax\n"
    flag = graded(f"{before}from concurrent.futures import ThreadPoolExecutor", body).flags[0]
    assert "could not be checked" in flag


@pytest.mark.slow
def test_the_gru_cannot_be_borrowed_from_keras(course, grade):
    borrowed = """
from keras.layers import GRUCell as Cell
def gru_cell_forward(x_t, h_prev, p):
    n = len(h_prev)
    cell = Cell(n, reset_after=False)
    cell.build(x_t.T.shape)
    W, b = (np.vstack([p[kind + gate] for gate in "zrh"]).T for kind in "Wb")
    cell.set_weights([W[n:], W[:n], b[0]])
    return np.asarray(cell(x_t.T, [h_prev.T.astype("float32")])[0]).T
"""
    verdict = grade(answering(course, gru_cell_forward=borrowed), "01_cells", ["gru_cell_forward"])
    result = verdict.exercises["gru_cell_forward"]
    assert (result.score, result.mistake) == (0, "forbidden-library")
