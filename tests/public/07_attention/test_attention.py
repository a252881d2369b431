"""The public checks of 07_attention. The hidden suite makes such claims on other cases."""

import numpy as np

from autograder.testing import assert_unchanged, claim
from toolkit import attention
from toolkit.quiz import chosen

BATCH = "The example in the text works. Check which axis each sum runs over."
SIZE_ONE = "Other sizes work. Does something drop an axis of length 1?"


@claim("shift_targets")
def test_shift_by_hand(student, reference):
    """The example in the text is right, as integers."""
    attention.assert_shifted(student, reference, ([[2, 7, 4], [5]], 11, 12, 10))
    attention.assert_shifted_to_integers(student)
    assert_unchanged(student)


@claim("shift_targets", hint="The example works. Use the arguments, and look at every answer.")
def test_shift_other_ids(student, reference):
    """It is right for other ids, for one answer, and when the longest answer is not the first."""
    attention.assert_shifted(student, reference, ([[6], [4, 5, 4, 8], [3, 9]], 1, 2, 0))
    attention.assert_shifted(student, reference, ([[7, 3]], 1, 2, 0))


@claim("greedy_decode", weight=2)
def test_decoding_by_hand(student, reference, rng):
    """The example in the text gives [2, 7] and [5]."""
    attention.assert_decoded(student, reference, rng, [[2, 7, 12, 9], [5, 12, 3, 12]], 11, 12, 4)


@claim("greedy_decode", hint="The example works. Try a column that ends at once, or never.")
def test_decoding_limits(student, reference, rng):
    """A column may be empty, and one that never ends has max_steps ids."""
    columns = [[1, 3, 3, 2, 4], [4, 2, 5, 3, 2], [5, 4, 1, 2, 2]]
    attention.assert_decoded(student, reference, rng, columns, 0, 1, 3)
    attention.assert_decoded(student, reference, rng, [[3, 2, 1]], 0, 1, 3)


@claim("accuracy_by_length")
def test_accuracy_of_equal_lengths(student, reference):
    """Outputs of the right length are compared place by place."""
    written, wanted = [[2, 7, 9, 1], [3, 5], [1, 7, 4, 2]], [[2, 7, 4, 1], [5, 3], [1, 7, 4, 2]]
    attention.assert_accuracy(student, reference, written, wanted)


@claim(
    "accuracy_by_length", hint="Equal lengths work. Which length do you divide by, and group by?"
)
def test_accuracy_by_hand(student, reference):
    """The table in the text is right, and so is an empty output."""
    written, wanted = [[2, 7, 9, 1], [2], [5, 3, 3, 8, 8]], [[2, 7, 4, 1], [2, 7, 4, 1], [5, 3]]
    attention.assert_accuracy(student, reference, written, wanted)
    attention.assert_accuracy(student, reference, [[], [6]], [[6], [6]])
    assert_unchanged(student)


@claim("masked_softmax")
def test_softmax_by_hand(student, reference):
    """The example in the text gives 0.731, 0.269 and 0."""
    attention.assert_softmax(student, reference, [[2], [1], [5]], [[1], [1], [0]])


@claim("masked_softmax", hint="One column works. Each column is a softmax of its own.")
def test_softmax_of_columns(student, reference, rng):
    """Each column has its own mask, and the arguments are left unchanged."""
    mask = [[1, 0, 1], [1, 1, 0], [1, 1, 0], [1, 0, 0]]
    attention.assert_softmax(student, reference, rng.normal(size=(4, 3)), mask)
    assert_unchanged(student)


@claim("masked_softmax", hint="Small scores work. Subtract each column's largest real score.")
def test_softmax_of_large_scores(student, reference):
    """Large scores work, also where the padding has the largest."""
    scores = [[900, -900], [901, -902], [0, 900]]
    attention.assert_softmax(student, reference, scores, attention.mask_of(3, 3, 2))


@claim("additive_attention")
def test_attention_by_hand(student, reference):
    """The example in the text gives the context 0.448."""
    attention.assert_attention(student, reference, attention.worked_example())


@claim("additive_attention", weight=2, hint=BATCH)
def test_attention_of_a_batch(student, reference, rng):
    """It is right for a padded batch, and leaves its arguments unchanged."""
    args = attention.attention_inputs(rng, 3, 4, 6, 5, 5, 3)
    attention.assert_attention(student, reference, args, "weights")
    attention.assert_attention(student, reference, args)
    assert_unchanged(student)


@claim("attention_backward")
def test_gradients_by_hand(student, reference):
    """The example in the text gives the table's last column."""
    attention.assert_gradients(student, reference, np.ones((1, 1)), attention.worked_example())


@claim(
    "attention_backward", hint="The example works. Check each product's order, and its transpose."
)
def test_gradients_of_one_example(student, reference, rng):
    """The gradients are right for one example with larger sizes."""
    forward = attention.attention_inputs(rng, 2, 3, 5, 4, 4)
    attention.assert_gradients(student, reference, rng.normal(size=(3, 1)), forward)


@claim("attention_backward", hint="One example works. Add the parameters' gradients over them all.")
def test_gradients_of_a_batch(student, reference, rng):
    """They are right for a padded batch, and the arguments are left unchanged."""
    forward = attention.attention_inputs(rng, 3, 4, 6, 5, 3, 5)
    attention.assert_gradients(student, reference, rng.normal(size=(4, 2)), forward)
    assert_unchanged(student)


@claim("decoder_step", weight=2)
def test_step_of_a_batch(student, reference, rng):
    """The new state, the weights and the scores are right."""
    attention.assert_step(student, reference, attention.step_inputs(rng, 7, 4, 2, 3))
    assert_unchanged(student)


@claim("decoder_step", hint=SIZE_ONE)
def test_step_of_one_column(student, reference, rng):
    """It works for one column."""
    attention.assert_step(student, reference, attention.step_inputs(rng, 4, 2, 3, 1))


@claim("causal_self_attention")
def test_causal_by_hand(student, reference):
    """The example in the text gives 1 and 1.881."""
    ones = {key: np.ones((1, 1)) for key in ("Wq", "Wk", "Wv")}
    attention.assert_causal(student, reference, (np.array([[[1.0]], [[2.0]]]), ones))


@claim("causal_self_attention", weight=2, hint="The example works. Check the scale, and the axes.")
def test_causal_of_a_batch(student, reference, rng):
    """It is right for a batch, and leaves its arguments unchanged."""
    args = attention.sequence_inputs(rng, 5, 3, 4, 2)
    attention.assert_causal(student, reference, args, "weights")
    attention.assert_causal(student, reference, args)
    assert_unchanged(student)


@claim("gated_loop")
def test_loop_by_hand(student, reference):
    """The example in the text gives 3, then 2.6."""
    z, b = np.reshape([[0.5, 0.2], [1, 2]], (2, 2, 1, 1))
    attention.assert_loop(student, reference, z, b, np.full((1, 1), 4.0))


@claim("gated_loop")
def test_loop_of_a_batch(student, reference, rng):
    """It is right for a batch, and leaves its arguments unchanged."""
    steps = attention.gated_steps(rng, 4, 3, 2)
    attention.assert_loop(student, reference, *steps, rng.normal(size=(3, 2)))
    assert_unchanged(student)


@claim("combine_steps")
def test_combining_by_hand(student, reference):
    """The example in the text gives (0.1, 2.2)."""
    earlier, later = (tuple(np.array(step)) for step in ([[0.5], [1]], [[0.2], [2]]))
    attention.assert_combined(student, reference, earlier, later)


@claim("combine_steps", hint="The example works. Its first step adds 1, which can hide a mistake.")
def test_combining_arrays(student, reference, rng):
    """It works on arrays, entry by entry, and leaves them unchanged."""
    steps = [attention.gated_steps(rng, 3, 1, 2) for _ in range(2)]
    attention.assert_combined(student, reference, *steps)
    assert_unchanged(student)


@claim("quiz_attention")
def test_quiz_is_filled_in(student):
    """Each question has one letter. Grading checks which."""
    for question in ("q13", "q14"):
        chosen(student.quiz_attention(), question)
