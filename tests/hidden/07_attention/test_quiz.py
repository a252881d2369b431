"""The quiz's keys, with a hint for each wrong choice."""

from autograder.testing import claim
from toolkit.quiz import RIGHT, assert_drawn


@claim("quiz_attention")
def test_q13(student):
    """Question 13: masks and weights."""
    keys = {
        "equal-scores": {
            "a": "That gives weight to the padding too. Which steps are in the softmax's sum?",
            "b": RIGHT,
            "c": "That is the share of the steps that are real. What must the weights add up to?",
            "d": "That is the mask's value. What must the weights add up to?",
        },
        "weighted-mean": {
            "a": RIGHT,
            "b": "That is the mean of all three states. What weight does padding get?",
            "c": "That adds two states whole. What must the weights add up to?",
            "d": "That is the padding's state. What weight does padding get?",
        },
        "causal-scores": {
            "a": "Each step is kept from every later step, and not only from one.",
            "b": "Count the zeros in each row. May a step read itself?",
            "c": RIGHT,
            "d": "That leaves each step only itself. May it read the steps before it?",
        },
    }
    assert_drawn(student, "quiz_attention", "q13", keys)


@claim("quiz_attention")
def test_q14(student):
    """Question 14: the parallel scan."""
    keys = {
        "rounds": {
            "a": "A loop grows in proportion to T. How much further does each round reach?",
            "b": "Each round doubles the steps that are covered. How many doublings are needed?",
            "c": "Four times the steps is not four more rounds. How many doublings make 4?",
            "d": RIGHT,
        },
        "two-steps": {
            "a": RIGHT,
            "b": "That applies the steps in the other order. Apply both to h = 0.",
            "c": "The second step also multiplies what the first one added. Apply both to h = 0.",
            "d": "Each step multiplies h. Do two such factors add, or multiply?",
        },
        "which-change": {
            "a": "All the inputs are known from the start. Which values are not?",
            "b": "That candidate still depends only on the input. Which values are not yet known?",
            "c": RIGHT,
            "d": "Look at parallel_scan. Does any pair (z, b) depend on h0?",
        },
    }
    assert_drawn(student, "quiz_attention", "q14", keys)
