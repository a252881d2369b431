"""The key of each question in versions.yml, with a hint for each wrong choice."""

from autograder.testing import claim
from toolkit.quiz import RIGHT, assert_drawn


@claim("quiz_fraud")
def test_q10(student):
    """Question 10: alarms when fraud is rare."""
    keys = {
        "one-in-1000": {
            "a": RIGHT,
            "b": "That would hold in our sample, where one in five is fraud. Use the question's "
            "rate.",
            "c": "That is the share of frauds that raise an alarm. Divide by all the alarms.",
            "d": "That is the share of genuine transactions let through. Count both kinds of "
            "alarm among 100,000 transactions.",
        },
        "one-in-100": {
            "a": RIGHT,
            "b": "That is the share of all transactions that are fraud. Count only those that "
            "raise an alarm.",
            "c": "That is the share of genuine transactions let through. Count both kinds of "
            "alarm among 10,000 transactions.",
            "d": "That is the share of frauds that raise an alarm. Divide by all the alarms.",
        },
        "one-in-500": {
            "a": "That is the share of alarms that are fraud. Which share does the question ask "
            "for?",
            "b": "That is the share of frauds that are missed. A missed fraud raises no alarm.",
            "c": RIGHT,
            "d": "That is the share of genuine transactions that raise an alarm. Count both "
            "kinds of alarm among 100,000 transactions.",
        },
    }
    assert_drawn(student, "quiz_fraud", "q10", keys)
