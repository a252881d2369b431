"""The hidden claims of 01_cells. Unequal sizes expose transposes; batches expose reshapes."""

import numpy as np
import pytest

from autograder.testing import (
    Failure,
    as_array,
    assert_close,
    assert_shape,
    assert_unchanged,
    claim,
    unpack,
)
from toolkit import cells
from toolkit.cells_probe import with_generator

# The worked example, traced by hand.
WORKED_INPUTS = (
    np.array([[1.0], [0.5]]),
    np.array([[0.5], [-0.3]]),
    np.array([[0.8], [1.2]]),
    {
        "Wf": np.array([[0.2, 0.1, 0.3, -0.1], [0.1, 0.4, -0.2, 0.2]]),
        "Wi": np.array([[0.3, -0.1, 0.2, 0.1], [-0.2, 0.3, 0.1, 0.4]]),
        "Wc": np.array([[0.1, 0.2, 0.5, -0.3], [0.4, -0.1, 0.3, 0.2]]),
        "Wo": np.array([[-0.1, 0.3, 0.2, 0.1], [0.2, 0.1, -0.3, 0.5]]),
        "bf": np.ones((2, 1)),
        "bi": np.zeros((2, 1)),
        "bc": np.zeros((2, 1)),
        "bo": np.zeros((2, 1)),
    },
)
WORKED = {
    "ft": [0.78918, 0.69635],
    "it": [0.60587, 0.52747],
    "c_tilde": [0.32748, 0.55805],
    "ot": [0.52747, 0.50500],
    "c_next": [0.82976, 1.12998],
    "a_next": [0.35886, 0.40956],
}
ONLY_BATCHES = (
    "It is right for one example, so look at how a batch is handled: B columns, side by side. "
    "Does a reshape, a fixed size or an early `return` assume that B is 1?"
)
ONLY_SOME_SIZES = (
    "It is right for other sizes. Does something assume which of n, m and B is larger?"
)


@claim("sigmoid", weight=3)
def test_sigmoid_values(student, rng):
    """sigmoid is right on an ordinary vector."""
    x = np.append(rng.uniform(-6, 6, 9), 0.0)
    cells.assert_curve(student.sigmoid(x), x, (1 + np.tanh(x / 2)) / 2)


@claim("sigmoid", hint="It is right on a vector. It must treat every entry alike, in any shape.")
def test_sigmoid_shapes(student, reference, rng):
    """sigmoid keeps the shape of any array."""
    for shape in [(4, 3), (2, 3, 4), (5, 1), (1,), ()]:
        x = np.asarray(rng.normal(0, 3, shape))
        assert_close(student.sigmoid(x), reference.sigmoid(x), "sigmoid(x)")


@claim("sigmoid", hint="It is right on floats. An array made like x holds integers if x does.")
def test_sigmoid_integers(student, reference, rng):
    """sigmoid is right on integers."""
    x = np.append(rng.integers(-5, 6, 7), [-2, 3])
    assert_close(student.sigmoid(x), reference.sigmoid(x), "sigmoid(x)")


@claim("sigmoid", weight=2, hint="It is right near zero. What does each step give for x = ±1000?")
def test_sigmoid_extremes(student, reference):
    """sigmoid is right and finite up to ±1000."""
    x = np.array([7.0, 9.5, 12, 20, 40, 90, 300, 709, 711, 750, 1000])
    for values in (np.append(-x, x), np.array([-1000, 1000])):
        assert_close(student.sigmoid(values), reference.sigmoid(values), "sigmoid(x)")


@claim("sigmoid")
def test_sigmoid_argument(student, rng):
    """sigmoid leaves its argument unchanged."""
    assert_shape(student.sigmoid(rng.normal(size=6)), (6,), "sigmoid(x)")
    assert_unchanged(student)


@pytest.mark.parametrize("state", ["c_next", "a_next"])
@claim("lstm_cell_forward", weight=4)
def test_lstm_state(student, reference, rng, state):
    """The LSTM cell computes `{state}`."""
    args = cells.lstm_inputs(rng, n=5, m=3, batch=1)
    cells.assert_state(student.lstm_cell_forward(*args), reference.lstm_cell_forward(*args), state)


@claim("lstm_cell_forward", weight=3, hint=ONLY_BATCHES)
def test_lstm_batch(student, reference, rng):
    """The LSTM cell handles a batch."""
    args = cells.lstm_inputs(rng, n=4, m=7, batch=6)
    step, right = student.lstm_cell_forward(*args), reference.lstm_cell_forward(*args)
    cells.assert_state(step, right, "c_next")
    cells.assert_state(step, right, "a_next")


@claim("lstm_cell_forward", weight=2, hint=ONLY_SOME_SIZES)
def test_lstm_other_sizes(student, reference, rng):
    """The LSTM cell is right at other sizes, and for a large cell state."""
    for n, m, batch in [(3, 3, 3), (1, 2, 2), (6, 1, 2)]:
        x_t, a_prev, c_prev, parameters = cells.lstm_inputs(rng, n, m, batch)
        args = (3 * x_t, a_prev, 6 * c_prev, parameters)
        step, right = student.lstm_cell_forward(*args), reference.lstm_cell_forward(*args)
        cells.assert_state(step, right, "c_next")
        cells.assert_state(step, right, "a_next")


@claim("lstm_cell_forward", weight=2)
def test_lstm_worked_example(student):
    """The LSTM cell reproduces the worked example."""
    a_next, c_next, _ = unpack(student.lstm_cell_forward(*WORKED_INPUTS), "a_next c_next cache")
    assert_close(c_next, np.c_[WORKED["c_next"]], "c_next", "n B", atol=1e-4)
    assert_close(a_next, np.c_[WORKED["a_next"]], "a_next", "n B", atol=1e-4)


@claim("lstm_cell_forward", weight=3, hint="The states are right; only the cache is not.")
def test_lstm_cache(student, reference, rng):
    """The cache holds the ten values in order."""
    for batch in (1, 4):
        args = cells.lstm_inputs(rng, n=3, m=5, batch=batch)
        _, _, cache = unpack(student.lstm_cell_forward(*args), "a_next c_next cache")
        assert_unchanged(student)  # A changed argument spoils the cache, and is the better clue.
        cells.assert_cache(cache, reference.lstm_cell_forward(*args)[2])


@claim("lstm_cell_forward", weight=2)
def test_lstm_arguments(student, rng):
    """The LSTM cell returns three things, and leaves its arguments unchanged."""
    step = student.lstm_cell_forward(*cells.lstm_inputs(rng, n=6, m=2, batch=1))
    assert_shape(unpack(step, "a_next c_next cache")[1], (6, 1), "c_next", "n B")
    assert_unchanged(student)


def initialised(student, n, m, *scale, seed=20):
    return cells.fresh_parameters(student.probe(with_generator, n, m, seed, *scale), n, m)


@claim("init_lstm_parameters")
def test_init_shapes(student):
    """There are four weight matrices and four biases, of the right shapes."""
    initialised(student, 5, 3)
    initialised(student, 2, 7, 0.5)


@claim("init_lstm_parameters", weight=2)
def test_init_biases(student):
    """The forget bias starts at 1, and the others at 0."""
    cells.assert_biases(initialised(student, 5, 3))
    cells.assert_biases(initialised(student, 2, 7, 0.5))


@claim("init_lstm_parameters", weight=2)
def test_init_default_scale(student):
    """By default the weights are Gaussian, with standard deviation sqrt(2 / (n + m))."""
    for n, m in [(40, 24), (8, 280)]:
        cells.assert_gaussian(initialised(student, n, m), (2 / (n + m)) ** 0.5)


@claim("init_lstm_parameters")
def test_init_given_scale(student):
    """A given scale is the weights' standard deviation."""
    cells.assert_gaussian(initialised(student, 30, 20, 0.03), 0.03)


@claim("init_lstm_parameters")
def test_init_randomness(student):
    """Each gate gets its own draws, all from rng."""
    cells.assert_independent(initialised(student, 40, 24))
    # Two calls that differ only in how the default is spelt, so neither is remembered as the other.
    first, again = initialised(student, 5, 3), initialised(student, 5, 3, None)
    other = initialised(student, 5, 3, seed=21)
    for key in ("Wf", "Wi", "Wc", "Wo"):
        if (first[key] != again[key]).any() or (first[key] == other[key]).all():
            raise Failure(
                f"{key} is not decided by the generator that was passed in.",
                "Draw from the `rng` argument, not from `np.random` or a generator of your own.",
                mistake="ignores-rng",
            )


@pytest.mark.parametrize(("sizes", "case"), [((6, 4), "a batch"), ((7,), "one sequence")])
@claim("initial_states")
def test_initial_states(student, reference, sizes, case):
    """Both states start at zero, for {case}."""
    states = unpack(student.initial_states(*sizes), "a0 c0")
    for name, state, right in zip(
        ("a0", "c0"), states, reference.initial_states(*sizes), strict=True
    ):
        cells.assert_zero_state(state, right, name)


@claim("lstm_forward", weight=2)
def test_forward_first_step(student, reference, rng):
    """The first step starts from a0 and a cell state of zero."""
    args = cells.sequence_inputs(rng, n=5, m=3, steps=7)
    run, right = student.lstm_forward(*args), reference.lstm_forward(*args)
    a_all = as_array(unpack(run, "a_all caches")[0], "a_all")
    if a_all.shape != right[0].shape or not np.allclose(a_all[:, 0], right[0][:, 0], atol=1e-5):
        cells.assert_sequence(run, right)


@claim("lstm_forward", weight=6, hint="The first step is right.")
def test_forward_all_steps(student, reference, rng):
    """a_all holds the hidden state after every step."""
    args = cells.sequence_inputs(rng, n=4, m=6, steps=9)
    cells.assert_sequence(student.lstm_forward(*args), reference.lstm_forward(*args))


@claim("lstm_forward", weight=2, hint="It is right for other sizes. Does `squeeze` drop an axis?")
def test_forward_edge_sizes(student, reference, rng):
    """It is right for one step, one unit, one input and a long sequence."""
    for n, m, steps in [(3, 2, 1), (1, 2, 3), (3, 1, 2), (2, 2, 24)]:
        args = cells.sequence_inputs(rng, n, m, steps)
        cells.assert_sequence(student.lstm_forward(*args), reference.lstm_forward(*args))


@claim("lstm_forward", weight=3, hint="a_all is right; only the caches are not.")
def test_forward_caches(student, reference, rng):
    """caches holds each step's cache, first step first."""
    args = cells.sequence_inputs(rng, n=3, m=5, steps=4)
    _, caches = unpack(student.lstm_forward(*args), "a_all caches")
    right = reference.lstm_forward(*args)[1]
    if not isinstance(caches, list | tuple) or len(caches) != len(right):
        first = caches[0] if isinstance(caches, list | tuple) and caches else None
        wrapped = isinstance(first, list) and len(first) == len(right)
        hint = "Your list is wrapped in something more. Return the list itself." if wrapped else ""
        raise Failure("caches should be a list with one cache for each of the T steps.", hint)
    assert_unchanged(student)
    for step, cache in enumerate(caches):
        cells.assert_cache(cache, right[step], f"caches[{step}]")


@claim("lstm_forward", weight=2)
def test_forward_arguments(student, rng):
    """It returns two things, and leaves its arguments unchanged."""
    a_all, _ = unpack(student.lstm_forward(*cells.sequence_inputs(rng, 3, 2, 3)), "a_all caches")
    assert_shape(a_all, (3, 3), "a_all", "n T")
    assert_unchanged(student)


@claim("gru_cell_forward", weight=4)
def test_gru_one_example(student, reference, rng):
    """The GRU cell follows its four equations."""
    cells.assert_gru(student, reference, cells.gru_inputs(rng, n=5, m=3, batch=1))


@claim("gru_cell_forward", weight=2)
def test_gru_keeps(student, reference, rng):
    """With z at 1, the old state is kept."""
    cells.assert_gru(
        student, reference, cells.held(cells.gru_inputs(rng, n=4, m=2, batch=1), bz=30)
    )


@claim("gru_cell_forward", weight=2)
def test_gru_candidate(student, reference, rng):
    """With z at 0 and r at 1, the new state is the candidate."""
    args = cells.held(cells.gru_inputs(rng, n=3, m=6, batch=1), bz=-30, br=30)
    cells.assert_gru(student, reference, args)


@claim("gru_cell_forward", weight=3, hint=ONLY_BATCHES)
def test_gru_batch(student, reference, rng):
    """The GRU cell handles a batch."""
    cells.assert_gru(student, reference, cells.gru_inputs(rng, n=4, m=7, batch=6))


@claim("gru_cell_forward", weight=2, hint=ONLY_SOME_SIZES)
def test_gru_other_sizes(student, reference, rng):
    """The GRU cell is right at other sizes."""
    for n, m, batch in [(3, 3, 3), (1, 2, 2), (6, 1, 2)]:
        x_t, h_prev, parameters = cells.gru_inputs(rng, n, m, batch)
        cells.assert_gru(student, reference, (3 * x_t, 2 * h_prev, parameters))


@claim("gru_cell_forward", weight=2)
def test_gru_arguments(student, rng):
    """The GRU cell returns one array, and leaves its arguments unchanged."""
    h_next = student.gru_cell_forward(*cells.gru_inputs(rng, n=6, m=2, batch=1))
    assert_shape(h_next, (6, 1), "h_next", "n B")
    assert_unchanged(student)


def random_sizes(rng):
    return [(1, 1), (3, 50), *rng.integers(2, 900, (2, 2)).tolist()]


@claim("lstm_param_count", weight=4)
def test_lstm_count(student, reference, rng):
    """The LSTM's count is right for any sizes."""
    cells.assert_counts(student.lstm_param_count, reference.lstm_param_count, random_sizes(rng))


@claim("lstm_param_count")
def test_lstm_count_from_lesson(student):
    """The LSTM's count is right for the lesson's sizes."""
    assert_close(student.lstm_param_count(256, 100), 365_568, "The count")


@claim("gru_param_count", weight=4)
def test_gru_count(student, reference, rng):
    """The GRU's count is right for any sizes."""
    cells.assert_counts(student.gru_param_count, reference.gru_param_count, random_sizes(rng))


@claim("gru_param_count")
def test_gru_count_from_lesson(student):
    """The GRU's count is right for the lesson's sizes."""
    assert_close(student.gru_param_count(256, 100), 274_176, "The count")
