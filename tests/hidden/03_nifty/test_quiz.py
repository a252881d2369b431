"""The key of each question in versions.yml, with a hint for each wrong choice."""

from autograder.testing import claim
from toolkit.quiz import RIGHT, assert_drawn


@claim("quiz_nifty")
def test_q6(student):
    """Question 6: where early stopping ends."""
    keys = {
        "best-at-epoch-14": {
            "a": "At the end of epoch 14, could Keras know that no better epoch was coming?",
            "b": RIGHT,
            "c": "Those are the last weights. What is restore_best_weights for?",
            "d": "100 is only the upper limit. What does the patience count?",
        },
        "weights-not-restored": {
            "a": "One epoch without a gain is not enough to stop. What does the patience count?",
            "b": "Read the question's settings again. Which one would bring back earlier weights?",
            "c": RIGHT,
            "d": "At the end of epoch 20, could Keras know that no better epoch was coming?",
        },
        "a-second-best": {
            "a": "What happens to the count of epochs without a gain when there is a new lowest "
            "loss?",
            "b": "Those are the last weights. What is restore_best_weights for?",
            "c": "Epoch 15 comes before epoch 18. What does a new lowest loss change?",
            "d": RIGHT,
        },
    }
    assert_drawn(student, "quiz_nifty", "q6", keys)


@claim("quiz_nifty")
def test_q7(student):
    """Question 7: what counts as a leak."""
    keys = {
        "which-leaks": {
            "a": "On the day before the first test day, were those 60 closes already known?",
            "b": "Shuffling after the split changes the order. Does any test day get into "
            "training?",
            "c": "A next-day forecast is made each evening. Is that day's close known by then?",
            "d": RIGHT,
        },
        "which-input-leaks": {
            "a": RIGHT,
            "b": "List those five days. Is any of them still to come on that evening?",
            "c": "That is about tomorrow, but is it unknown today?",
            "d": "That uses many days. Does it use any day after today?",
        },
        "which-is-safe": {
            "a": "Choosing the epoch is a part of training. Which days made that choice?",
            "b": RIGHT,
            "c": "Then some training days come after some test days. Could a real forecaster "
            "train on them?",
            "d": "On the evening of the missing day, which of those two closes is known?",
        },
    }
    assert_drawn(student, "quiz_nifty", "q7", keys)
