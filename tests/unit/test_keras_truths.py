"""The solutions are right by a standard other than themselves: Keras's own behaviour."""

import keras
import nbformat
import numpy as np
import pytest

N, M, BATCH, STEPS = 5, 3, 4, 6
FLOAT32 = {"rtol": 0, "atol": 1e-5}


def solutions(course, assignment):
    """The assignment's answers, by name, with nothing else in the notebook run."""
    names = {"np": np, "keras": keras}
    for cell in nbformat.read(course.solution(assignment), as_version=4).cells:
        if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("solution"):
            exec(cell.source, names)
    return names


@pytest.fixture(scope="module")
def cells(course):
    return solutions(course, "01_cells")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def random_parameters(rng, gates):
    weights = {f"W{gate}": rng.normal(size=(N, N + M)) for gate in gates}
    return weights | {f"b{gate}": rng.normal(size=(N, 1)) for gate in gates}


def loaded(layer, parameters, gates, input_shape):
    """Keras keeps the gates side by side, with the input's and the state's weights apart."""
    weights = np.concatenate([parameters[f"W{gate}"] for gate in gates])
    bias = np.concatenate([parameters[f"b{gate}"] for gate in gates])
    layer.build(input_shape)
    layer.set_weights([weights[:, N:].T, weights[:, :N].T, bias.ravel()])
    return layer


def test_the_lstm_cell_equals_the_one_in_keras(cells, rng):
    parameters = random_parameters(rng, "ifco")
    x, a, c = (rng.normal(size=(rows, BATCH)) for rows in (M, N, N))
    cell = loaded(keras.layers.LSTMCell(N), parameters, "ifco", (BATCH, M))

    _, (a_keras, c_keras) = cell(x.T, [a.T, c.T])
    a_next, c_next, _ = cells["lstm_cell_forward"](x, a, c, parameters)

    np.testing.assert_allclose(a_next.T, a_keras, **FLOAT32)
    np.testing.assert_allclose(c_next.T, c_keras, **FLOAT32)
    assert cells["lstm_param_count"](N, M) == cell.count_params()


def test_the_lstm_over_time_equals_the_one_in_keras(cells, rng):
    parameters = random_parameters(rng, "ifco")
    x, a0 = rng.normal(size=(M, STEPS)), rng.normal(size=(N, 1))
    layer = loaded(keras.layers.LSTM(N, return_sequences=True), parameters, "ifco", (1, STEPS, M))

    a_keras = layer(x.T[None], initial_state=[a0.T, np.zeros((1, N))])
    a_all, _ = cells["lstm_forward"](x, a0, parameters)

    np.testing.assert_allclose(a_all.T, a_keras[0], **FLOAT32)


def test_the_gru_cell_equals_the_one_in_keras(cells, rng):
    parameters = random_parameters(rng, "zrh")
    x, h = (rng.normal(size=(rows, BATCH)) for rows in (M, N))
    cell = loaded(keras.layers.GRUCell(N, reset_after=False), parameters, "zrh", (BATCH, M))

    h_keras, _ = cell(x.T, [h.T])

    np.testing.assert_allclose(cells["gru_cell_forward"](x, h, parameters).T, h_keras, **FLOAT32)
    assert cells["gru_param_count"](N, M) == cell.count_params()


def test_padding_changes_no_output_of_the_tagger(course, rng):
    """Keras 3.16.0 drops the mask between stacked layers, which only non-zero biases reveal."""
    build = solutions(course, "04_ner")["build_ner_model"]
    sentence = [4, 9, 2]
    exact, padded = build(12, 5, len(sentence)), build(12, 5, len(sentence) + 4)
    weights = [
        rng.normal(size=w.shape) / np.sqrt(w.shape[0]) ** (w.ndim - 1) for w in exact.weights
    ]
    exact.set_weights(weights)
    padded.set_weights(weights)

    alone = exact(np.array([sentence]))
    with_padding = padded(np.array([sentence + [0] * 4]))
    with_more_words = padded(np.array([sentence + [1] * 4]))

    np.testing.assert_allclose(with_padding[:, : len(sentence)], alone, **FLOAT32)
    assert np.abs(with_more_words[:, : len(sentence)] - alone).max() > 1e-3
