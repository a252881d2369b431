"""The hidden claims on attention and the scan. Unequal sizes expose a wrong axis."""

import numpy as np

from autograder.testing import assert_unchanged, claim
from toolkit import attention

SIZES = "It is right for other sizes. Does something drop an axis of length 1, or guess an axis?"


@claim("shift_targets", weight=2)
def test_shift_inputs(student, reference, rng):
    """The inputs are start, then the answer."""
    args = attention.digit_strings(rng, 4, 4), 11, 12, 10
    attention.assert_shifted(student, reference, args, "inputs")


@claim("shift_targets", weight=2)
def test_shift_targets(student, reference, rng):
    """The targets are the answer, then end."""
    args = attention.digit_strings(rng, 3, 3, 3), 11, 12, 10
    attention.assert_shifted(student, reference, args, "targets")


@claim("shift_targets", weight=3, hint="Equal lengths work. Follow a short answer's column down.")
def test_shift_padding(student, reference, rng):
    """Shorter answers are filled with pad, and any three ids may be used."""
    for lengths, ids in [((5, 1, 3), (11, 12, 10)), ((2, 6, 4), (20, 0, 15)), ((1,), (0, 13, 14))]:
        args = attention.digit_strings(rng, *lengths), *ids
        attention.assert_shifted(student, reference, args)


@claim("shift_targets")
def test_shift_form(student):
    """The results are integers, and the answers are left unchanged."""
    attention.assert_shifted_to_integers(student)
    assert_unchanged(student)


def ending(rng, *lengths, end=12, after=True):
    """Columns of 8 best ids that first have `end` after these lengths, and go on writing."""
    columns = attention.digit_strings(rng, *[8] * len(lengths))
    for column, length in zip(columns, lengths, strict=True):
        if length < 8:
            column[length] = column[7 if after else length] = end
    return columns


@claim("greedy_decode", weight=2)
def test_decoding_first_step(student, reference, rng):
    """The first step reads start, and each column takes its highest score."""
    attention.assert_decoded(student, reference, rng, ending(rng, 8, 8, 8), 11, 12, 1)


@claim("greedy_decode", weight=3, hint="One step works. Does each step get the new ids and state?")
def test_decoding_goes_on(student, reference, rng):
    """Each step reads the ids and the state of the step before, up to max_steps."""
    attention.assert_decoded(student, reference, rng, ending(rng, 8, 8), 11, 12, 6)


@claim("greedy_decode", weight=2, hint="It writes the right ids. What should happen at end?")
def test_decoding_ends(student, reference, rng):
    """A column stops before its first end."""
    attention.assert_decoded(student, reference, rng, ending(rng, 4), 11, 12, 8)


@claim("greedy_decode", weight=3, hint="One column works. Each column ends at its own step.")
def test_decoding_ends_apart(student, reference, rng):
    """Columns end at different steps: at once, later, or never."""
    attention.assert_decoded(student, reference, rng, ending(rng, 2, 5, 3), 11, 12, 8)
    columns = ending(rng, 3, 0, 8, 6, end=0, after=False)
    attention.assert_decoded(student, reference, rng, columns, 10, 0, 7)


def spoiled(string, *places):
    return [0 if place in places else digit for place, digit in enumerate(string)]


@claim("accuracy_by_length", weight=2)
def test_accuracy_of_one(student, reference, rng):
    """One output's accuracy is its share of right places."""
    (string,) = attention.digit_strings(rng, 7)
    swapped = [*string[:2], string[3], string[2], *string[4:]]
    attention.assert_accuracy(student, reference, [spoiled(swapped, 5)], [string])


@claim("accuracy_by_length", weight=3, hint="One pair works. Take the mean of each length's group.")
def test_accuracy_of_groups(student, reference, rng):
    """Each length has the mean of its own outputs."""
    wanted = attention.digit_strings(rng, 5, 3, 5, 8, 3, 5)
    errors = [(), (1,), (0, 2, 3), (7,), (0, 1), (4,)]
    written = [spoiled(string, *places) for string, places in zip(wanted, errors, strict=True)]
    attention.assert_accuracy(student, reference, written, wanted)


@claim("accuracy_by_length", weight=2, hint="Equal lengths work. Try the table's last two rows.")
def test_accuracy_of_other_lengths(student, reference, rng):
    """Missing and extra digits are errors, and the arguments are left unchanged."""
    wanted = attention.digit_strings(rng, 6, 4, 6, 4, 2)
    written = [wanted[0][:4], [*wanted[1], 0, 0, 0], wanted[2], spoiled(wanted[3], 1), []]
    attention.assert_accuracy(student, reference, written, wanted)
    assert_unchanged(student)


@claim("masked_softmax", weight=2)
def test_softmax_without_padding(student, reference, rng):
    """Without padding, it is the softmax of each column."""
    for shape in [(5, 3), (4, 4), (3, 1)]:
        attention.assert_softmax(student, reference, rng.normal(size=shape), np.ones(shape))


@claim("masked_softmax", weight=4, hint="It works without padding. Mask before you add up.")
def test_softmax_with_padding(student, reference, rng):
    """Masked steps get 0 wherever they are, and the other weights add up to 1."""
    mask = attention.mask_of(6, 4, 1, 6, 3)
    for real in (mask, mask[[4, 0, 5, 1, 2, 3]]):
        attention.assert_softmax(student, reference, rng.normal(size=(6, 4)), real)


@claim("masked_softmax", weight=2, hint="Small scores work. Subtract the largest real score.")
def test_softmax_of_large_scores(student, reference, rng):
    """It is right for large scores, also where a masked step has the largest."""
    scores = rng.integers(-8, 9, (4, 3)) / 4 + [950, -950, 0]  # Exact in float32 too.
    attention.assert_softmax(student, reference, scores, attention.mask_of(4, 4, 4, 2))
    scores = np.vstack([scores, np.full(3, 990)])
    attention.assert_softmax(student, reference, scores, attention.mask_of(5, 4, 3, 2))


@claim("masked_softmax")
def test_softmax_arguments(student, reference, rng):
    """It leaves its arguments unchanged."""
    attention.assert_softmax(student, reference, rng.normal(size=(3, 1)), [[1], [0], [1]])
    assert_unchanged(student)


@claim("additive_attention", weight=4)
def test_attention_weights(student, reference, rng):
    """The weights come from v, the tanh and both products."""
    args = attention.attention_inputs(rng, 4, 5, 3, 6, 6, 6)
    attention.assert_attention(student, reference, args, "weights")


@claim("additive_attention", weight=3, hint="The weights are right. Weight each state, then add.")
def test_attention_context(student, reference, rng):
    """The context is the weighted mean of the states."""
    args = attention.attention_inputs(rng, 2, 6, 5, 4, 4, 4, 4)
    attention.assert_attention(student, reference, args, "context")


@claim("additive_attention", weight=2, hint="It works without padding. Where does the mask go?")
def test_attention_padding(student, reference, rng):
    """Padding gets no weight."""
    args = attention.attention_inputs(rng, 5, 2, 4, 6, 2, 6, 1)
    attention.assert_attention(student, reference, args)


@claim("additive_attention", weight=2, hint=SIZES)
def test_attention_other_sizes(student, reference, rng):
    """It is right for equal sizes and for one example, and leaves its arguments unchanged."""
    for sizes in [(3, 3, 3, 3, 3, 3, 3), (2, 4, 3, 5, 5)]:
        attention.assert_attention(student, reference, attention.attention_inputs(rng, *sizes))
    assert_unchanged(student)


def assert_gradients(student, reference, rng, sizes, names=None):
    forward = attention.attention_inputs(rng, *sizes)
    dcontext = rng.normal(size=forward[1].shape[1:])
    attention.assert_gradients(student, reference, dcontext, forward, names)


@claim("attention_backward", weight=3)
def test_gradient_of_v(student, reference, rng):
    """dv is right for one example."""
    assert_gradients(student, reference, rng, (3, 4, 2, 5, 5), "dv")


@claim("attention_backward", weight=2, hint="dv is right, so de is. Check dz, and each product.")
def test_gradient_of_matrices(student, reference, rng):
    """dWq and dWk are right for one example."""
    assert_gradients(student, reference, rng, (4, 2, 3, 6, 6), "dWq dWk")


@claim("attention_backward", weight=2, hint="The query is used at every step. Add over the steps.")
def test_gradient_of_query(student, reference, rng):
    """dquery is right for one example."""
    assert_gradients(student, reference, rng, (5, 3, 2, 4, 4), "dquery")


@claim("attention_backward", weight=2, hint="Each state is used twice, so dstates has two terms.")
def test_gradient_of_states(student, reference, rng):
    """dstates is right for one example."""
    assert_gradients(student, reference, rng, (2, 5, 4, 3, 3), "dstates")


@claim("attention_backward", weight=3, hint="One example works. Which sums run over the examples?")
def test_gradients_of_a_batch(student, reference, rng):
    """All five are right for a padded batch, and the arguments are left unchanged."""
    for sizes in [(2, 4, 5, 6, 6, 2, 4), (3, 3, 3, 3, 3, 2, 3)]:
        assert_gradients(student, reference, rng, sizes)
    assert_unchanged(student)


@claim("decoder_step", weight=2)
def test_step_state(student, reference, rng):
    """The cell reads one-hot columns, and its new state is returned."""
    attention.assert_step(student, reference, attention.step_inputs(rng, 6, 3, 4, 2), "state")


@claim("decoder_step", weight=2)
def test_step_weights(student, reference, rng):
    """The query is the new hidden state."""
    attention.assert_step(student, reference, attention.step_inputs(rng, 8, 2, 3, 4), "weights")


@claim("decoder_step", weight=3)
def test_step_scores(student, reference, rng):
    """The scores come from the new hidden state above the context."""
    attention.assert_step(student, reference, attention.step_inputs(rng, 7, 4, 2, 3), "scores")


@claim("decoder_step", hint=SIZES)
def test_step_other_sizes(student, reference, rng):
    """It is right for equal sizes and for one column, and leaves its arguments unchanged."""
    for sizes in [(4, 3, 3, 3), (6, 2, 4, 1)]:
        attention.assert_step(student, reference, attention.step_inputs(rng, *sizes))
    assert_unchanged(student)


@claim("causal_self_attention", weight=2)
def test_causal_mask(student, reference, rng):
    """With equal scores, each step gives equal weights to itself and the steps before it."""
    x, parameters = attention.sequence_inputs(rng, 4, 5, 3, 2)
    parameters["Wq"] = np.zeros((3, 5))
    attention.assert_causal(student, reference, (x, parameters), "weights")


@claim("causal_self_attention", weight=3, hint="The mask is right. Check the scores' equation.")
def test_causal_weights(student, reference, rng):
    """The scores are scaled dot products of queries and keys."""
    attention.assert_causal(
        student, reference, attention.sequence_inputs(rng, 6, 5, 4, 3), "weights"
    )


@claim(
    "causal_self_attention", weight=3, hint="The weights are right. Weight each value, then add."
)
def test_causal_outputs(student, reference, rng):
    """Each output is the weighted mean of the values."""
    attention.assert_causal(student, reference, attention.sequence_inputs(rng, 5, 2, 3, 4), "y")


@claim("causal_self_attention", hint=SIZES)
def test_causal_other_sizes(student, reference, rng):
    """It is right for equal sizes and for one example, and leaves its arguments unchanged."""
    for sizes in [(3, 3, 3, 3), (4, 3, 2, 1)]:
        attention.assert_causal(student, reference, attention.sequence_inputs(rng, *sizes))
    assert_unchanged(student)


@claim("gated_loop", weight=2)
def test_loop_first_step(student, reference, rng):
    """The first step starts from h0."""
    steps = attention.gated_steps(rng, 1, 4, 3)
    attention.assert_loop(student, reference, *steps, rng.normal(size=(4, 3)))


@claim("gated_loop", weight=3, hint="One step works. Does each step get the state before it?")
def test_loop_every_step(student, reference, rng):
    """It returns the state after every step, and leaves its arguments unchanged."""
    for shape in [(6, 2, 3), (3, 3, 3), (4, 2, 1)]:
        steps = attention.gated_steps(rng, *shape)
        attention.assert_loop(student, reference, *steps, rng.normal(size=shape[1:]))
    assert_unchanged(student)


def two_steps(rng, *shape):
    return [attention.gated_steps(rng, *shape) for _ in range(2)]


@claim("combine_steps", weight=2)
def test_combined_gate(student, reference, rng):
    """The combined z is what multiplies h after both steps."""
    attention.assert_combined(student, reference, *two_steps(rng, 5), "z")


@claim("combine_steps", weight=3, hint="Apply both steps to h = 0. What is left is the combined b.")
def test_combined_sum(student, reference, rng):
    """The combined b is what both steps add."""
    attention.assert_combined(student, reference, *two_steps(rng, 6), "b")


@claim("combine_steps", hint="Vectors work. Multiply entry by entry, whatever the shape.")
def test_combined_shapes(student, reference, rng):
    """It works for any shape, and leaves its arguments unchanged."""
    for shape in [(3, 3), (4, 2, 1)]:
        attention.assert_combined(student, reference, *two_steps(rng, *shape))
    assert_unchanged(student)
