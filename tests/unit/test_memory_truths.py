"""The solutions of 02_memory are right by other standards: finite differences, and Keras."""

import re

import keras
import nbformat
import numpy as np
import pytest
import tensorflow as tf
from scipy.optimize import approx_fprime

from lessons import memory as given
from toolkit import memory

N, M, STEPS = 4, 3, 5
# One-sided differences in float64 are good to about the square root of its precision.
DIFFERENCES = {"rtol": 1e-5, "atol": 1e-6}
FLOAT32 = {"rtol": 0, "atol": 1e-5}


@pytest.fixture(scope="module")
def lesson(course):
    """The answers of the first two notebooks, and the recall task."""
    names = {"np": np, "keras": keras, "tf": tf}
    exec("from collections.abc import Callable", names)
    for assignment in ("01_cells", "02_memory"):
        for cell in nbformat.read(course.solution(assignment), as_version=4).cells:
            is_answer = cell.metadata.get("nbgrader", {}).get("solution")
            if cell.cell_type == "code" and (is_answer or cell.id == "recall_task"):
                exec(cell.source, names)
    return names


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def parameters(rng):
    weights = {f"W{gate}": rng.normal(0, 0.6, (N, N + M)) for gate in "fico"}
    return weights | {f"b{gate}": rng.normal(size=(N, 1)) for gate in "fico"}


def measured(loss, point):
    """The gradient of loss(**point) with respect to each of its arrays, named dx for x."""

    def along(name, value):
        slope = approx_fprime(
            value.ravel(), lambda flat: loss(**point | {name: flat.reshape(value.shape)})
        )
        return slope.reshape(value.shape)

    return {f"d{name}": along(name, value) for name, value in point.items()}


def assert_same_gradients(actual, expected):
    assert actual.keys() == expected.keys()
    for key in expected:
        np.testing.assert_allclose(
            actual[key], expected[key], err_msg=key, strict=True, **DIFFERENCES
        )


def assert_same_cache(actual, expected):
    for own, right in zip(actual[:-1], expected[:-1], strict=True):
        np.testing.assert_allclose(own, right, rtol=0, atol=1e-10, strict=True)


def test_rnn_gradient_norms_are_those_of_finite_differences(lesson, rng):
    W, drive, da_last = rng.normal(size=(N, N)), rng.normal(size=(STEPS, N)), rng.normal(size=N)

    def run(a, start):
        states = [a]
        for push in drive[start:]:
            states.append(np.tanh(W @ states[-1] + push))
        return states

    states = run(rng.uniform(-1, 1, N), 0)
    expected = [
        np.linalg.norm(approx_fprime(states[t], lambda a, t=t: run(a, t)[-1] @ da_last))
        for t in range(STEPS, -1, -1)
    ]
    norms = lesson["rnn_gradient_norms"](W, np.transpose(states[1:]), da_last[:, None])
    np.testing.assert_allclose(norms, expected, **DIFFERENCES)


@pytest.mark.parametrize("scale", [0.1, 0.5, 2])
def test_the_largest_singular_value_bounds_the_gradient(lesson, rng, scale):
    W, da_last = rng.normal(0, scale, (N, N)), rng.normal(size=(N, 1))
    bound = np.linalg.norm(W, 2) ** np.arange(21) * np.linalg.norm(da_last)
    norms = lesson["rnn_gradient_norms"](W, rng.uniform(-1, 1, (N, 20)), da_last)
    assert np.all(norms <= bound * (1 + 1e-12))


def test_the_cell_path_shrinks_while_the_whole_gradient_explodes(lesson, rng):
    weights = {f"W{gate}": rng.normal(size=(64, 72)) for gate in "fico"}
    weights |= {f"b{gate}": np.full((64, 1), float(gate == "f")) for gate in "fico"}
    caches = lesson["lstm_forward"](rng.normal(size=(8, 80)), np.zeros((64, 1)), weights)[1]
    only_last = np.pad(np.full((64, 1), 1 / 8), [(0, 0), (79, 0)])
    assert np.prod([cache[4].max() for cache in caches]) <= 1
    assert np.linalg.norm(lesson["lstm_backward"](only_last, caches)["da0"]) > 1e4


def test_the_recall_model_clips_without_turning_the_gradient(lesson):
    optimizer = lesson["build_recall_model"]("rnn", 4).optimizer
    clipped = optimizer._clip_gradients([tf.constant([30.0]), tf.constant([40.0])])
    np.testing.assert_allclose(np.concatenate(clipped), [0.6, 0.8], **FLOAT32)


@pytest.mark.slow
def test_a_trainer_keeps_nothing_from_its_last_run(lesson):
    network = lesson["build_recall_model"]("rnn", 8)
    start, trainer = network.get_weights(), given.Trainer(network)
    ends = []
    for seed in (0, 1, 0):
        trainer.train(start, *lesson["recall_task"](96, 4, seed))
        ends.append(np.concatenate(network.get_weights(), axis=None))
    np.testing.assert_allclose(ends[2], ends[0], **FLOAT32)
    assert np.abs(ends[1] - ends[0]).max() > 1e-3


def test_the_worked_backward_step_is_right(course, lesson, capsys):
    given.compare_with_hand(lesson["lstm_cell_backward"])
    assert "differs" not in capsys.readouterr().out
    table = course.solution("02_memory").read_text(encoding="utf-8").replace("−", "-")
    for values in given.BY_HAND.values():
        assert re.search(rf"\| \[?{', '.join(map(str, values))}\]? \|", table), values
    given.compare_with_hand(lambda da, dc, cache: lesson["lstm_cell_backward"](da, 0 * dc, cache))
    assert capsys.readouterr().out.count("differs") == len(given.BY_HAND) - 1  # All but dbo.


def test_cell_backward_matches_finite_differences(lesson, rng, parameters):
    da_next, dc_next, a_prev, c_prev = rng.normal(size=(4, N, 2))
    inputs = {"x_t": rng.normal(size=(M, 2)), "a_prev": a_prev, "c_prev": c_prev}

    def loss(x_t, a_prev, c_prev, **weights):
        a_next, c_next, _ = lesson["lstm_cell_forward"](x_t, a_prev, c_prev, weights)
        return np.sum(da_next * a_next + dc_next * c_next)

    cache = lesson["lstm_cell_forward"](**inputs, parameters=parameters)[2]
    gradients = lesson["lstm_cell_backward"](da_next, dc_next, cache)
    assert_same_gradients(gradients, measured(loss, inputs | parameters))


def test_backward_through_time_matches_finite_differences(lesson, rng, parameters):
    da_all = rng.normal(size=(N, STEPS))
    inputs = {"x": rng.normal(size=(M, STEPS)), "a0": rng.uniform(-1, 1, (N, 1))}

    def loss(x, a0, **weights):
        return np.sum(da_all * lesson["lstm_forward"](x, a0, weights)[0])

    caches = lesson["lstm_forward"](**inputs, parameters=parameters)[1]
    gradients = lesson["lstm_backward"](da_all, caches)
    assert_same_gradients(gradients, measured(loss, inputs | parameters))


def test_the_caches_noted_from_keras_are_those_of_the_first_lesson(lesson, rng, parameters):
    """keras_lstm relies on the order in which Keras calls its activations."""
    x = rng.normal(size=(M, STEPS))
    a_all, caches = given.keras_lstm(x, parameters)
    right_a_all, right_caches = lesson["lstm_forward"](x, np.zeros((N, 1)), parameters)
    np.testing.assert_allclose(a_all, right_a_all, rtol=0, atol=1e-10)
    for cache, right in zip(caches, right_caches, strict=True):
        assert_same_cache(cache, right)


@pytest.mark.parametrize("sizes", [(4, 7, 6, 1), (1, 4, 2, 1), (6, 4, 1, 3), (2, 26, 1, 13)])
def test_the_suites_caches_are_ones_that_an_lstm_would_make(lesson, rng, sizes):
    """Otherwise a right answer that recomputes the gates would lose marks."""
    caches = memory.lstm_caches(rng, *sizes)
    a, c = caches[0][2:4]
    for cache in caches:
        a, c, right = lesson["lstm_cell_forward"](cache[8], a, c, cache[9])
        assert_same_cache(cache, right)


def as_layer(keras_layer):
    return lambda x: keras_layer(x.T[None]).numpy()[0].T


def test_bidirectional_forward_matches_keras(lesson, rng):
    x = rng.normal(size=(M, STEPS))
    both = keras.layers.Bidirectional(keras.layers.LSTM(N, return_sequences=True, unroll=True))
    expected = as_layer(both)(x)
    halves = []
    for half in (both.forward_layer, both.backward_layer):
        plain = keras.layers.LSTM(N, return_sequences=True, unroll=True)
        plain.build((1, STEPS, M))
        plain.set_weights(half.get_weights())
        halves.append(as_layer(plain))
    np.testing.assert_allclose(lesson["bidirectional_forward"](x, *halves), expected, **FLOAT32)


def test_stacked_forward_matches_keras_stacked_cells(lesson, rng):
    """Keras takes each step up through every cell; the solution takes each layer through time."""
    x, cells = rng.normal(size=(M, STEPS)), [keras.layers.GRUCell(units) for units in (5, 2, 4)]
    expected = as_layer(keras.layers.RNN(cells, return_sequences=True, unroll=True))(x)
    layers = [as_layer(keras.layers.RNN(c, return_sequences=True, unroll=True)) for c in cells]
    np.testing.assert_allclose(lesson["stacked_forward"](x, layers), expected, **FLOAT32)


def test_scan_rnn_matches_keras(lesson, rng):
    x, a0 = (tf.constant(rng.normal(size=shape), "float32") for shape in [(M, STEPS), (N, 1)])
    layer = keras.layers.SimpleRNN(N, return_sequences=True, unroll=True)
    expected = layer(tf.transpose(x)[None], initial_state=tf.transpose(a0)).numpy()[0].T

    def step(x_t, a_prev):
        return tf.transpose(layer.cell(tf.transpose(x_t), [tf.transpose(a_prev)])[0])

    np.testing.assert_allclose(lesson["scan_rnn"](step, x, a0), expected, **FLOAT32)
