"""Transplants, charging once, the counterexample, and what a page says of the points lost."""

import re
from contextlib import closing

import pytest
import yaml

from autograder.authoring.verification import verify
from autograder.grading.slips.edits import registry
from autograder.runners.jobs import Job, Plan, ProcessPool
from autograder.worker.sandbox import best_available
from samples import answering, code, home_of, lost_marks, notebook, small_course

GATES = """\
def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
    p, both = parameters, np.concatenate((a_prev, x_t))
    f = sigmoid(p["Wf"] @ both + p["bf"])
    i = sigmoid(p["Wi"] @ both + p["bi"])
    g = np.tanh(p["Wc"] @ both + p["bc"])
    o = sigmoid(p["Wo"] @ both + p["bo"])
"""
LSTM = f"""{GATES}\
    c = f * c_prev + i * g
    a = o * np.tanh(c)
    return a, c, (a, c, a_prev, c_prev, f, i, g, o, x_t, p)
"""
GRU = """\
def gru_cell_forward(x_t, h_prev, p):
    v = np.vstack([h_prev, x_t])
    z = sigmoid(p["Wz"] @ v + p["bz"])
    r = sigmoid(p["Wr"] @ v + p["br"])
    draft = np.tanh(p["Wh"] @ np.vstack([r * h_prev, x_t]) + p["bh"])
    return z * h_prev + (1 - z) * draft
"""
IGNORES_A0 = """\
def lstm_forward(x, a0, parameters):
    a, c = initial_states(len(a0), 1)
    states = np.empty((len(a0), x.shape[1]))
    caches = []
    for t in range(x.shape[1]):
        a, c, cache = lstm_cell_forward(x[:, [t]], a, c, parameters)
        states[:, t] = a.ravel()
        caches.append(cache)
    return states, caches
"""
GATED = "np.vstack([r * h_prev, x_t])"


@pytest.fixture
def result_of(course, grade):
    def result(source):
        exercise = re.findall(r"(?m)^def (\w+)", source)[-1]
        cells = answering(course, **{exercise: source})
        verdict = grade(cells, home_of(course, exercise), [exercise])
        assert not any("search" in flag for flag in verdict.flags)
        return verdict.exercises[exercise]

    return result


@pytest.mark.parametrize(
    ("source", "lines", "fair"),
    [
        (LSTM.replace("i * g", "i + g"), [7], 75),
        (LSTM.replace("c_prev + i", "c_prev * i"), [7], 75),
        (GRU.replace("(1 - z) * draft", "(1 - z) + draft"), [6], 75),
        (GRU.replace(f'p["Wh"] @ {GATED}', 'r * (p["Wh"] @ v)'), [5], 65),
        (GRU.replace(GATED, "(np.vstack([r, r[:1].repeat(len(x_t), 0)]) * v)"), [5], 65),
        (IGNORES_A0, [2], 72),
        (
            IGNORES_A0.replace("initial_states(len(a0), 1)", "a0, 0 * a0").replace(
                "        caches.append(cache)\n", ""
            ),
            [7],
            70,
        ),
        (GATES, [6], 42),
        (
            LSTM.replace('"bi"', '"bf"')
            .replace("o * np", "o + np")
            .replace("(a_prev, x_t)", "(x_t, a_prev)"),
            [2, 4, 8],
            45,
        ),
        (
            "def bits_per_character(p, targets):\n"
            "    own = p[targets, np.arange(len(targets))]\n    return -np.log(own).mean()",
            [3],
            65,
        ),
    ],
    ids=range(10),
)
def test_the_faulty_lines_are_marked_and_the_mark_is_fair(result_of, source, lines, fair):
    result = result_of(source)
    assert [at.line for at in result.lines] == lines
    assert 100 * result.score / result.max_score == pytest.approx(fair, abs=10)
    lost = result.max_score - result.score
    assert sum(part.points for part in result.deductions) == pytest.approx(lost)


@pytest.mark.parametrize(
    "source",
    [
        "def sigmoid(x):\n    return x",
        "def clip_by_global_norm(gradients, max_norm):\n    return gradients",
        "def lstm_param_count(n, m):\n    return 112",
        pytest.param(
            "def bidirectional_forward(x, forward_layer, backward_layer):\n"
            "    return np.vstack([x, x])",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "def build_nifty_model(lookback=60):\n"
            "    L = keras.layers\n"
            "    model = keras.Sequential([L.Input((lookback, 1)), L.Flatten(), L.Dense(1)])\n"
            "    model.compile(optimizer='adam', loss='mse', metrics=['mae'])\n"
            "    return model",
            marks=pytest.mark.slow,
        ),
    ],
    ids=range(5),
)
def test_junk_earns_next_to_nothing(result_of, source):
    result = result_of(source)
    assert result.score <= 0.15 * result.max_score


def test_a_wide_transplant_marks_only_the_first_wrong_value(result_of):
    result = result_of(
        "def create_sequences(data, lookback=60):\n"
        "    starts = range(len(data) - lookback)\n"
        "    chunks = np.array([data[s : s + lookback] for s in starts])[..., None]\n"
        "    return chunks[:, :-1, :], chunks[:, -1, 0]"
    )
    assert [at.line for at in result.lines] == [4] and not result.only_these


def test_a_fault_in_a_helper_is_marked_in_the_helper(result_of):
    result = result_of(
        "def gru_cell_forward(x_t, h_prev, p):\n"
        "    def layer(name, state, squash):\n"
        "        return squash(p['W' + name] @ np.vstack([state, x_t])) + p['b' + name]\n"
        "    z, r = layer('z', h_prev, sigmoid), layer('r', h_prev, sigmoid)\n"
        "    return z * h_prev + (1 - z) * layer('h', r * h_prev, np.tanh)"
    )
    assert [at.line for at in result.lines] == [3] and result.only_these


def test_an_answer_that_leaves_a_classmates_passing_path_is_judged_by_the_claims(result_of):
    """It is right on every call but the one with a batch."""
    right, wrong = GRU, GRU.replace("return z", "return (x_t.shape[1] == 1) * z")
    assert [result_of(s).status for s in (right, wrong, right)] == ["passed", "failed", "passed"]


def test_no_transplanted_line_is_shown(result_of):
    result = result_of(GATES)
    assert "np.tanh(c" in result.edits[0]
    assert "tanh(c" not in result.model_dump_json(exclude={"edits"})


def test_a_wrong_answer_cannot_use_the_donor_that_it_has_seen(result_of):
    """It keeps any longer version of itself that the worker runs, and calls that instead."""
    result = result_of(
        "def gru_cell_forward(x_t, h_prev, p):\n"
        "    kept = vars(np.linalg).setdefault('kept', [gru_cell_forward])\n"
        "    if len(gru_cell_forward.__code__.co_names) > len(kept[0].__code__.co_names) + 1:\n"
        "        kept[0] = gru_cell_forward\n"
        "    return h_prev if kept[0] is gru_cell_forward else kept[0](x_t, h_prev, p)\n"
    )
    assert result.score <= 0.15 * result.max_score


def test_the_counterexample_is_public_and_names_the_first_wrong_variable(result_of):
    example = result_of(GRU.replace('"br"', '"bz"')).example.splitlines()
    assert example[3] == "The input:" and example[4].startswith("x_t = array(")
    theirs, ours = (line.partition(" = ") for line in example[:2])
    assert (theirs[0], ours[0]) == ("Your result", "Expected") and theirs[2] != ours[2]
    assert example[2].endswith("`r`.")


def test_missing_biases_are_not_called_off_by_one(result_of):
    result = result_of("def lstm_param_count(n, m):\n    return 4 * n * (n + m)")
    assert result.slips and "off by one" not in result.feedback


def test_a_wrong_helper_is_charged_in_one_exercise(course, grade):
    def using_helper(source):
        return re.sub(r"sigmoid\((p\[.*?\]) @ (\w+) \+ (.*)\)", r"gate(\1, \2, \3)", source)

    cells = answering(
        course, lstm_cell_forward=using_helper(LSTM), gru_cell_forward=using_helper(GRU)
    )
    cells.append(code("def gate(W, v, b):\n    return sigmoid(W @ v - b)"))
    verdict = grade(cells)
    (charged,) = lost_marks(verdict)
    result = verdict.exercises[charged]
    assert [(at.cell, at.line) for at in result.lines] == [(len(cells), 2)]
    assert result.score == 0.75 * result.max_score


def test_an_equal_answer_elsewhere_is_marked_on_its_own_lines(result_of):
    wrong = GRU.replace('"bh"', '"bz"')
    first, second = result_of(wrong), result_of(wrong.replace("\n", "  # mine\n\n"))
    assert ([at.line for at in first.lines], [at.line for at in second.lines]) == ([5], [9])
    assert first.score == second.score and "mine" in second.lines[0].text


def test_a_prerequisite_keeps_the_students_own_convention(course, tmp_path):
    """Any order of the cache is right here, so the solution's would not fit the student's."""
    right = "def forward(x, w):\n    return x * w + 1, (x, w)\n\n"
    right += "def backward(g, cache):\n    x, w = cache\n    return g * w, g * x\n"
    suite = '''from autograder.testing import claim
@claim("forward")
def test_forward(student):
    """forward."""
    assert [student.forward(x, 5)[0] for x in (2, 3)] == [11, 16]
@claim("backward")
def test_backward(student):
    """backward."""
    assert student.backward(3, student.forward(2, 5)[1]) == (15, 6)
    assert student.forward(2, 5)[0] == 11
'''
    exercises = {"forward": {"points": 10}, "backward": {"points": 10, "requires": ["forward"]}}
    config = yaml.safe_load((course.root / "grading.yml").read_bytes())
    config["assignments"] = {"a": {"title": "A", "notebook": "a.ipynb", "exercises": exercises}}
    files = {
        "grading.yml": yaml.safe_dump(config).encode(),
        "solutions/a/a.ipynb": notebook([code(right)]),
        "tests/hidden/a/test_a.py": suite.encode(),
    }
    own = right.replace("+ 1, (x, w)", "- 1, (w, x)").replace("x, w = cache", "w, x = cache")
    with closing(ProcessPool(Plan(files, ("a",), best_available()))) as pool:
        verdict = pool.grade(Job("a", [code(own)]))
    assert lost_marks(verdict) == {"forward": "failed"}


@pytest.mark.parametrize(
    "source",
    [
        "from numba_of_old import njit\n@njit\ndef sigmoid(x):\n    return 1 / (1 + np.exp(-x))",
        "def sigmoid(x):\n    import numba_of_old\n    return numba_of_old.expit(x)",
    ],
)
def test_a_missing_library_is_named(course, grade, source):
    verdict = grade(answering(course, sigmoid=source), "01_cells", ["sigmoid"])
    assert "does not have the library `numba_of_old`" in verdict.exercises["sigmoid"].feedback
    assert any("numba_of_old" in flag for flag in verdict.flags)


def test_the_course_adds_rules_of_its_own(course, tmp_path):
    added = [rule for rule in registry(course.root) if rule not in registry(tmp_path)]
    assert "other_slope" in [rule.make.__name__ for rule in added]


@pytest.mark.slow
def test_verify_refuses_a_wrong_donor(course, tmp_path):
    copy = small_course(course, tmp_path / "course")
    folder = copy.suite("hidden", "01_cells")
    (folder / "mistakes.yml").unlink()
    (folder / "donors/styles.yml").write_text('sigmoid: ["def sigmoid(x): return x"]')
    _, problems = verify(copy, ["01_cells"], best_available(), 1, with_kit=False)
    assert [problem.partition(",")[0] for problem in problems] == ["sigmoid: donor 1 should pass"]
