"""Inputs and comparisons for the encoder, the decoder, attention and the scan."""

import numpy as np

from autograder.testing import Failure, as_array, assert_close, assert_shape, unpack
from toolkit import attention_probe

GRADIENTS = {"dv": "d", "dWq": "d n", "dWk": "d m", "dquery": "n B", "dstates": "S m B"}
# Sums of terms of both signs, from an answer that may work in float32.
_TOLERANCE = {"rtol": 1e-4, "atol": 2e-5}


def _assert_parts(result, right, axes, names=None):
    """`axes` has each item of the returned tuple, in order. Only `names` are compared."""
    own = unpack(result, " ".join(axes))
    for name, actual, expected in zip(axes, own, right, strict=True):
        if names is None or name in names.split():
            assert_close(actual, expected, name, axes[name], **_TOLERANCE)


def _assert_integers(value, name):
    array = as_array(value, name)
    if array.size and array.dtype.kind not in "iu":
        raise Failure(
            f"{name} should hold integers.",
            "Ids are used as indices, so they cannot be floats. np.zeros and np.ones make floats, "
            "unless you give them a dtype.",
            mistake="ids-are-floats",
        )


def digit_strings(rng, *lengths):
    """No digit is 0 or repeats in a string, so a shift or a wrong filling always shows."""
    return [(1 + rng.permutation(9)[:length]).tolist() for length in lengths]


def assert_shifted(student, reference, args, names=None):
    right = reference.shift_targets(*args)
    _assert_parts(student.shift_targets(*args), right, {"inputs": "T B", "targets": "T B"}, names)


def assert_shifted_to_integers(student):
    for part in unpack(student.shift_targets([[3, 1], [2]], 7, 8, 9), "inputs targets"):
        assert_shape(part, (3, 2), "Each of inputs and targets", "T B")
        _assert_integers(part, "Each of inputs and targets")


def assert_decoded(student, reference, rng, columns, start, end, max_steps):
    """`columns` has the best ids of each column, step by step. Every score is negative."""
    script = np.transpose(columns)
    noise = rng.uniform(-4, -3, (len(script), max(start, end, script.max()) + 1, len(columns)))
    args = script, noise, start, end, max_steps
    result = student.probe(attention_probe.decode, *args)
    right = reference.probe(attention_probe.decode, *args)
    if not isinstance(result, list | tuple | np.ndarray) or getattr(result, "ndim", 1) == 0:
        raise Failure("The result should be a list, with one list of ids for each column.")
    own = [as_array(ids, "Each item of the result") for ids in result]
    if [ids.tolist() for ids in own] != right:
        raise Failure(
            "The lists of ids are wrong.",
            detail=f"With start={start}, end={end} and max_steps={max_steps}, the best ids of the "
            f"columns are {columns}. You return {result!r:.200}, where {right} is right.",
        )
    for ids in own:
        _assert_integers(ids, "Each list")


def assert_accuracy(student, reference, written, wanted):
    right = reference.accuracy_by_length(written, wanted)
    assert_close(student.accuracy_by_length(written, wanted), right, "The result", **_TOLERANCE)


def mask_of(steps, *lengths):
    return np.arange(steps)[:, None] < lengths


def assert_softmax(student, reference, scores, mask):
    args = np.array(scores, float), np.array(mask, bool)
    right = reference.masked_softmax(*args)
    assert_close(student.masked_softmax(*args), right, "The result", "S B", **_TOLERANCE)


def attention_inputs(rng, n, m, d, steps, *lengths):
    """The sizes keep the tanh away from its flat ends, where mistakes would not show."""
    shapes = {"Wq": (d, n), "Wk": (d, m), "v": (d,)}
    parameters = {key: rng.normal(0, 1 if key == "v" else 0.5, shapes[key]) for key in shapes}
    query, states = rng.normal(size=(n, len(lengths))), rng.normal(size=(steps, m, len(lengths)))
    return query, states, mask_of(steps, *lengths), parameters


def worked_example():
    ones = {"Wq": np.ones((1, 1)), "Wk": np.ones((1, 1)), "v": np.ones(1)}
    return np.ones((1, 1)), np.array([[[1.0]], [[-1.0]]]), mask_of(2, 2), ones


def assert_attention(student, reference, args, names=None):
    right = reference.additive_attention(*args)
    axes = {"context": "m B", "weights": "S B"}
    _assert_parts(student.additive_attention(*args), right, axes, names)


def assert_gradients(student, reference, dcontext, forward, names=None):
    """Without `names`, the dict must hold all five gradients and nothing else."""
    query, states, _, parameters = forward
    args = dcontext, query, states, reference.additive_attention(*forward)[1], parameters
    result, right = student.attention_backward(*args), reference.attention_backward(*args)
    for name in names.split() if names else GRADIENTS:
        if not isinstance(result, dict) or name not in result:
            raise Failure(f'The result should be a dict with the key "{name}".')
        assert_close(result[name], right[name], name, GRADIENTS[name], **_TOLERANCE)
    if not names:
        assert_close(result, right, "The result", **_TOLERANCE)


def step_inputs(rng, size, n, m, batch):
    parameters = {"Wy": rng.normal(size=(size, n + m)), "by": rng.normal(size=(size, 1))}
    previous = rng.permutation(size - 1)[:batch]  # The last id is unused, so V cannot be guessed.
    state = tuple(rng.uniform(-1, 1, (2, n, batch)))
    return previous, state, parameters, rng.normal(size=(n, size)), rng.normal(size=(5, m, batch))


def assert_step(student, reference, args, names="state weights scores"):
    result, unused = student.probe(attention_probe.one_step, *args)
    scores, state, weights = unpack(result, "scores state weights")
    if unused:
        raise Failure(
            f"Your function never called {' or '.join(unused)}.",
            "Call the arguments cell and attend. The check gives you test functions in them.",
        )
    right = reference.probe(attention_probe.one_step, *args)[0]
    if "state" in names:
        own = unpack(state, "a c", "state")
        for name, actual, expected in zip("ac", own, right[1], strict=True):
            assert_close(actual, expected, f"The state's {name}", "n B", **_TOLERANCE)
    if "weights" in names:
        assert_close(weights, right[2], "weights", "S B", **_TOLERANCE)
    if "scores" in names:
        assert_close(scores, right[0], "scores", "V B", **_TOLERANCE)


def sequence_inputs(rng, steps, m, d, batch):
    parameters = {key: rng.normal(0, 0.6, (d, m)) for key in ("Wq", "Wk", "Wv")}
    return rng.normal(size=(steps, m, batch)), parameters


def assert_causal(student, reference, args, names=None):
    right = reference.causal_self_attention(*args)
    axes = {"y": "T d B", "weights": "T T B"}
    _assert_parts(student.causal_self_attention(*args), right, axes, names)


def gated_steps(rng, *shape):
    return rng.uniform(0.2, 0.9, shape), rng.normal(size=shape)


def assert_loop(student, reference, *args):
    right = reference.gated_loop(*args)
    assert_close(student.gated_loop(*args), right, "The result", "T n B", **_TOLERANCE)


def assert_combined(student, reference, earlier, later, names=None):
    right = reference.combine_steps(earlier, later)
    _assert_parts(student.combine_steps(earlier, later), right, {"z": "", "b": ""}, names)
