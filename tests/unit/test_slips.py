"""A wrong answer is graded by mending it: its score, its marked line, and what stays secret."""

import re
from contextlib import closing

import numpy as np
import pytest

from autograder.grading import snapshot
from autograder.grading.mistakes import defining_cell
from autograder.grading.reference import documented_items
from autograder.grading.slips.answer import Answer, without_prose
from autograder.grading.slips.search import _HOLDS_ITSELF
from autograder.grading.slips.syntax import readable
from autograder.runners.jobs import Job, Plan, ProcessPool
from autograder.selfcheck.display import Report
from autograder.selfcheck.kernel import examine
from autograder.worker.edited import result_hashes
from autograder.worker.sandbox import best_available
from samples import answering, code, home_of, small_course, solution

GRU = '''\
def gru_cell_forward(x_t, h_prev, parameters):
    """One step, in my own words: σ is the sigmoid."""
    p = parameters  # für kürzere Zeilen

    both = np.concatenate((h_prev, x_t), axis=0)
    keep = sigmoid(np.dot(p["Wz"], both) + p["bz"])
    reset = sigmoid(np.dot(p["Wr"], both) + p["br"])
    gated = np.concatenate((reset * h_prev, x_t), axis=0)
    draft = np.tanh(np.dot(p["Wh"], gated) + p["bh"])
    return keep * h_prev + (1 - keep) * draft
'''
LOOP = """\
def lstm_forward(x, a0, parameters):
    a, c = a0, np.zeros_like(a0)
    columns, caches = [], []
    t = 0
    while t < x.shape[1]:
        a, c, cache = lstm_cell_forward(x[:, [t]], a, c, parameters)
        columns.append(a)
        caches.append(cache)
        t += 1
    return np.hstack(columns), caches
"""


def changed(source, *pairs):
    for old, new in pairs:
        assert source.count(old) == 1
        source = source.replace(old, new)
    return source


@pytest.fixture
def result_of(course, grade):
    def result(exercise, source, *options):
        cells = answering(course, **{exercise: source})
        return grade(cells, home_of(course, exercise), [exercise], *options).exercises[exercise]

    return result


@pytest.mark.parametrize(
    ("old", "new", "line", "share"),
    [
        ('p["br"]', 'p["bz"]', 7, 0.75),
        ("((h_prev, x_t), axis=0)", "((x_t, h_prev), axis=0)", 5, 0.75),
        ("((h_prev, x_t), axis=0)", "((h_prev, x_t), axis=1)", 5, 0.75),
        ("np.tanh", "tanh", 9, 0.825),
        ('gated) + p["bh"])', 'gated)) + p["bh"]', 9, 0.6875),
        (' + p["bz"]', "", 6, 0.6875),
        ('p["br"])', 'p["br"]', 7, 0.825),
        ("parameters):", "parameters)", 1, 0.825),
        ("    gated =", "     gated =", 8, 0.825),
    ],
)
def test_one_slip_costs_one_slip_and_its_line_is_marked(course, result_of, old, new, line, share):
    source = changed(GRU, (old, new))
    result = result_of("gru_cell_forward", source)
    cell = defining_cell(answering(course, gru_cell_forward=GRU), "gru_cell_forward") + 1
    marked = [(at.cell, at.line, at.text) for at in result.lines]
    assert marked == [(cell, line, source.split("\n")[line - 1])]
    assert (result.status, result.score) == ("failed", pytest.approx(15 * share, abs=0.01))
    assert result.feedback.count("FAILED") <= 1


def test_a_second_slip_takes_its_share_of_what_the_first_leaves(result_of):
    source = changed(GRU, ('p["br"]', 'p["bz"]'), ("(1 - keep)", "(1 + keep)"))
    result = result_of("gru_cell_forward", source)
    assert ([at.line for at in result.lines], result.score) == ([7, 10], 8.44)


@pytest.mark.parametrize(
    ("exercise", "source", "lines"),
    [
        ("lstm_forward", changed(LOOP, ("x[:, [t]]", "x[:, :1]")), [6]),
        ("lstm_forward", changed(LOOP, ("a, c = a0,", "a, c = np.zeros_like(a0),")), [2]),
        ("gru_cell_forward", re.sub(r' \+ p\["b."\]', "", GRU), [6, 7, 9]),
        # It fails where it is used, and is marked where it is made.
        (
            "lstm_forward",
            changed(
                LOOP,
                ("(x[:, [t]],", "(x_t,"),
                ("a, c, cache", "x_t = x[:, t]\n        a, c, cache"),
            ),
            [6],
        ),
        (
            "lstm_param_count",
            "def lstm_param_count(n, m):\n    biases = m\n    return 4 * (n * (n + m) + biases)",
            [2],
        ),
        (
            "gru_cell_forward",
            changed(
                GRU, ("keep = ", "other = "), ("reset = ", "keep = "), ("other = ", "reset = ")
            ),
            [6, 7],
        ),
    ],
)
def test_the_line_is_the_one_that_a_marker_would_choose(result_of, exercise, source, lines):
    result = result_of(exercise, source)
    assert ([at.line for at in result.lines], len(result.slips)) == (lines, 1)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["return {}", "net = {}\n    return net"])
def test_taking_what_compile_returns_is_one_slip(result_of, ending):
    source = """def build_fraud_model(length, n_features):
    net = keras.Sequential([keras.Input((length, n_features)), keras.layers.Masking(0.0)])
    net.add(keras.layers.LSTM(32))
    net.add(keras.layers.Dropout(0.2))
    net.add(keras.layers.Dense(16, activation="relu"))
    net.add(keras.layers.Dense(1, activation="sigmoid"))
    """ + ending.format('net.compile(keras.optimizers.Adam(0.002), "binary_crossentropy")')
    result = result_of("build_fraud_model", source)
    assert [at.line for at in result.lines] == [7] and len(result.slips) == 1


def test_only_staff_see_the_edit(result_of):
    result = result_of("gru_cell_forward", changed(GRU, ('p["br"]', 'p["bz"]')))
    assert "p['br']" in result.edits[0]
    shown = result.model_dump_json(exclude={"edits"})
    assert "p['br']" not in shown
    assert 'p[\\"br' not in shown


def test_an_endless_loop_is_mended(impatient_course, grade_impatiently):
    source = changed(LOOP, ("t += 1", "t + 1"), ("columns.append(a)", "columns[t:] = [a]"))
    source = changed(source, ("caches.append(cache)", "caches[t:] = [cache]"))
    cells = answering(impatient_course, lstm_forward=source)
    result = grade_impatiently(cells, "01_cells", ["lstm_forward"]).exercises["lstm_forward"]
    assert (result.status, [at.line for at in result.lines]) == ("timed_out", [9])
    assert result.score > 9


@pytest.mark.parametrize(
    "statement",
    [
        "rows.append(rows)",
        "rows.append((rows, row))",
        "rows.insert(0, rows)",
        "rows[0] = rows",
        "rows += [rows]",
        "rows += rows",
        "rows.append(row)",
        "rows.append(rows[0])",
        "rows[0] = rows[-1]",
    ],
)
def test_an_edit_is_left_untried_just_if_it_puts_a_list_inside_itself(statement):
    names = {"rows": [1], "row": 2}
    exec(statement, names)
    assert bool(_HOLDS_ITSELF.match(statement)) == ("[...]" in repr(names["rows"]))


def test_a_slip_in_a_helper_is_marked_in_the_helpers_cell(course, grade):
    cells = answering(course, gru_cell_forward=changed(GRU, ("np.tanh", "squash")))
    cells.append(code("import math\n\n\ndef squash(v):\n    return 2 * sigmoid(2 * v) + 1"))
    result = grade(cells, "01_cells", ["gru_cell_forward"]).exercises["gru_cell_forward"]
    assert [(at.cell, at.line) for at in result.lines] == [(len(cells), 5)]


def test_a_wrong_prerequisite_is_not_a_slip_of_this_answer(course, grade):
    wrong = changed(GRU, ('p["br"]', 'p["bz"]'))
    cells = answering(course, gru_cell_forward=wrong, sigmoid="def sigmoid(x):\n    return x")
    results = grade(cells, "01_cells", ["sigmoid", "gru_cell_forward"]).exercises
    assert [at.line for at in results["gru_cell_forward"].lines] == [7]
    assert results["gru_cell_forward"].score == 11.25


@pytest.mark.parametrize(
    ("exercise", "body"),
    [
        ("gru_cell_forward(x_t, h_prev, parameters)", "return np.zeros_like(h_prev)"),
        # It raises just what a known mistake raises.
        ("lstm_cell_forward(x_t, a_prev, c_prev, parameters)", "np.hstack([a_prev, x_t])"),
        ("lstm_param_count(n, m)", "return 365568"),
        ("lstm_param_count(n, m)", "return n * m"),
        ("sigmoid(x)", "return np.tanh(x)"),
        ("sigmoid(x)", "return x"),
        ("lstm_param_count(n, m)", "return 365568 if n == 256 else n * m"),
        ("clip_by_global_norm(gradients, max_norm)", "return dict(gradients)"),
    ],
)
def test_little_work_stays_low(result_of, exercise, body):
    result = result_of(exercise.partition("(")[0], f"def {exercise}:\n    {body}")
    assert result.score <= 0.15 * result.max_score


@pytest.mark.slow
def test_an_answer_that_names_a_forbidden_library_is_not_mended(result_of):
    source = changed(GRU, ("np.tanh", "tanh"), ("    return", "    import keras\n    return"))
    result = result_of("gru_cell_forward", source)
    assert (result.score, result.lines) == (0, [])


def test_without_the_key_only_the_claims_count(course, result_of, tmp_path):
    source = changed(GRU, ('p["br"]', 'p["bz"]'))
    plain = small_course(course, tmp_path, slips=None)
    plan = Plan(snapshot.take(plain, ["01_cells"]), ("01_cells",), best_available())
    with closing(ProcessPool(plan)) as pool:
        job = Job("01_cells", answering(plain, gru_cell_forward=source), ["gru_cell_forward"])
        result = pool.grade(job).exercises["gru_cell_forward"]
    assert result.score == sum(check.score for check in result.checks) < 7.5
    assert result == result_of("gru_cell_forward", source, "hidden", False)


def in_kernel(course, tmp_path, source):
    (cell := tmp_path / "cell.py").write_text(source, encoding="utf-8")
    namespace = {}
    exec("import numpy as np\ndef sigmoid(x): return np.exp(-np.logaddexp(0, -x))", namespace)
    exec(compile(source, cell, "exec"), namespace)
    return examine(course, "01_cells", "gru_cell_forward", namespace)


def test_check_marks_the_line_and_holds_no_edit(course, tmp_path):
    result = in_kernel(course, tmp_path, changed(GRU, ('p["br"]', 'p["bz"]')))
    assert ([at.line for at in result.lines], result.edits) == ([7], [])
    assert "Line 7 of its cell" in repr(Report("gru_cell_forward", result))


def test_the_notebook_and_the_terminal_say_the_same(course, result_of, tmp_path):
    source = changed(GRU, ("((h_prev, x_t), axis=0)", "(h_prev, x_t)"))
    notebook = in_kernel(course, tmp_path, source)
    terminal = result_of("gru_cell_forward", source, "public")
    assert "one argument" in notebook.hint
    assert (notebook.hint, notebook.slips[0].note) == (terminal.hint, terminal.slips[0].note)


def test_an_untouched_stub_is_not_told_to_keep_its_name(result_of):
    result = result_of("sigmoid", "def sigmoid(x):\n    raise NotImplementedError()")
    assert result.status == "not_attempted"
    assert "Keep that name" not in result.feedback


def test_a_hint_uses_the_handouts_names_for_a_tuples_items(course):
    cells = solution(course, "02_memory")
    assert documented_items(cells, "lstm_cell_backward")["cache"][2::7] == ["a_prev", "parameters"]


def test_prose_is_removed_and_lines_keep_their_numbers():
    source = 'def f(x):\n    """A # b\n    c"""\n    return "#" + x  # d\n'
    assert without_prose(source) == "def f(x):\n    ''\n\n    return \"#\" + x  \n"
    assert Answer.joining([(3, 5, source.rstrip())]).places[-1] == (3, 8)


def test_two_syntax_errors_are_both_found():
    assert next(readable("def f(x)\n    if x\n        return 1"))[1] == [1, 2]


def test_hashes_tell_shapes_apart_but_not_rounding():
    values = np.linspace(0.1, 1, 6)
    assert result_hashes(values) == result_hashes(values + 1e-13) == result_hashes(values.tolist())
    assert result_hashes(values) not in (
        result_hashes(values[::-1]),
        result_hashes(values[:, None]),
    )
