"""The hidden claims on gradients. Unequal sizes expose transposes; equal ones expose luck."""

import numpy as np
import pytest

from autograder.testing import as_array, assert_close, assert_shape, assert_unchanged, claim
from toolkit import memory

ONLY_SOME_SIZES = (
    "It is right for other sizes. Does something assume which size is larger, or drop an axis of "
    "length 1?"
)


@claim("rnn_gradient_norms", weight=2)
def test_norms_start(student, rng):
    """The first norm is that of da_last."""
    args = memory.rnn_inputs(rng, n=5, steps=7)
    norms = as_array(student.rnn_gradient_norms(*args), "The result").ravel()
    if not np.allclose(norms[:1].sum(), np.linalg.norm(args[2]), rtol=1e-4):
        assert_shape(student.rnn_gradient_norms(*args), (8,), "The result", "T+1")
        assert_close(norms[0], np.linalg.norm(args[2]), "Entry 0, the Euclidean norm of da_last,")


@claim("rnn_gradient_norms", weight=2)
def test_norms_one_step(student, reference, rng):
    """The gradient is right after one step back."""
    memory.assert_norms(student, reference, memory.rnn_inputs(rng, n=6, steps=1))


@claim("rnn_gradient_norms", weight=3)
def test_norms_every_step(student, reference, rng):
    """The gradient is right at every distance."""
    for n, steps in [(5, 8), (4, 4), (1, 3)]:
        memory.assert_norms(student, reference, memory.rnn_inputs(rng, n, steps))


@claim("rnn_gradient_norms", weight=2, hint="Short sequences work. Is something clipped or cut?")
def test_norms_far_back(student, reference, rng):
    """A gradient that vanishes or explodes is reported as it is."""
    for gain in (0.7, 2.6):
        memory.assert_norms(student, reference, memory.rnn_inputs(rng, 6, 23, gain))


@claim("rnn_gradient_norms")
def test_norms_arguments(student, rng):
    """It returns T + 1 norms, and leaves its arguments unchanged."""
    norms = student.rnn_gradient_norms(*memory.rnn_inputs(rng, n=3, steps=5))
    assert_shape(norms, (6,), "The result", "T+1")
    assert_unchanged(student)


@claim("lstm_cell_backward", weight=3)
def test_step_cell_state(student, reference, rng):
    """dc_prev is right."""
    memory.assert_step(student, reference, memory.step_inputs(rng, 5, 3, batch=1), ["dc_prev"])


@pytest.mark.parametrize("key", memory.WEIGHTS)
@claim("lstm_cell_backward", weight=2)
def test_step_weights(student, reference, rng, key):
    """{key} is right."""
    memory.assert_step(student, reference, memory.step_inputs(rng, 5, 3, batch=1), [key])


@claim("lstm_cell_backward", weight=2)
def test_step_biases(student, reference, rng):
    """The biases' gradients are right."""
    memory.assert_step(student, reference, memory.step_inputs(rng, 6, 2, batch=1), memory.BIASES)


@claim("lstm_cell_backward", weight=3)
def test_step_inputs(student, reference, rng):
    """da_prev and dx_t are right."""
    args = memory.step_inputs(rng, 3, 6, batch=1)
    memory.assert_step(student, reference, args, ["da_prev", "dx_t"])


@claim("lstm_cell_backward", weight=2, hint="It is right for one example, but not for a batch.")
def test_step_batch(student, reference, rng):
    """The gradients are right for a batch."""
    memory.assert_step(student, reference, memory.step_inputs(rng, 4, 7, batch=6))


@claim("lstm_cell_backward", hint=ONLY_SOME_SIZES)
def test_step_other_sizes(student, reference, rng):
    """The gradients are right at other sizes, and when they are large."""
    for n, m, batch in [(3, 3, 3), (1, 4, 2), (6, 1, 2)]:
        memory.assert_step(student, reference, memory.step_inputs(rng, n, m, batch))
    da_next, dc_next, cache = memory.step_inputs(rng, 2, 3, batch=1)
    memory.assert_step(student, reference, (40 * da_next, 40 * dc_next, cache))


@claim("lstm_cell_backward")
def test_step_arguments(student, reference, rng):
    """It leaves its arguments unchanged."""
    da_next, dc_next, cache = memory.step_inputs(rng, 4, 2, batch=1)
    memory.assert_step(student, reference, (0 * da_next, 0 * dc_next, cache), ["dc_prev"])
    assert_unchanged(student)


@claim("lstm_backward", weight=2)
def test_sequence_one_step(student, reference, rng):
    """It is right for a sequence of one step."""
    memory.assert_sequence(student, reference, memory.sequence_inputs(rng, 5, 3, steps=1))


@claim("lstm_backward", weight=4)
def test_sequence_inputs(student, reference, rng):
    """dx holds the gradient of every step's input."""
    memory.assert_sequence(student, reference, memory.sequence_inputs(rng, 4, 9, steps=6), ["dx"])


@claim("lstm_backward", weight=2)
def test_sequence_first_state(student, reference, rng):
    """da0 is the gradient of the state before the first step."""
    memory.assert_sequence(student, reference, memory.sequence_inputs(rng, 6, 4, steps=3), ["da0"])


@claim("lstm_backward", weight=4)
def test_sequence_parameters(student, reference, rng):
    """The parameters' gradients are summed over the steps."""
    args = memory.sequence_inputs(rng, 3, 8, steps=5)
    memory.assert_sequence(student, reference, args, memory.WEIGHTS + memory.BIASES)


@claim("lstm_backward", hint="It is right for other sizes. Is something squeezed, clipped or cut?")
def test_sequence_other_sizes(student, reference, rng):
    """It is right for one unit, one input, a long sequence and large gradients."""
    for n, m, steps, scale in [(1, 5, 2, 1), (7, 1, 2, 1), (2, 26, 13, 1), (2, 3, 2, 30)]:
        da_all, caches = memory.sequence_inputs(rng, n, m, steps)
        memory.assert_sequence(student, reference, (scale * da_all, caches))


@claim("lstm_backward")
def test_sequence_arguments(student, rng):
    """It returns a dict, and leaves its arguments unchanged."""
    gradients = student.lstm_backward(*memory.sequence_inputs(rng, 2, 6, steps=3))
    assert_shape(gradients.get("dx") if isinstance(gradients, dict) else None, (6, 3), "dx", "m T")
    assert_unchanged(student)
