"""The quiz's answers, with a hint for each wrong choice."""

from autograder.testing import claim
from toolkit.quiz import assert_choice


@claim("quiz_memory")
def test_q4(student):
    """Question 4: what clipping treats."""
    hints = {
        "a": "Take a gradient of length 0.000001. What does the rule do to it?",
        "c": "Try the rule on a very long gradient and on a very short one. Does it act on each?",
        "d": "A learning rate scales every gradient alike. Does this rule?",
    }
    assert_choice(student.quiz_memory(), "q4", "b", hints)


@claim("quiz_memory")
def test_q5(student):
    """Question 5: where a bidirectional layer cannot be used."""
    hints = {
        "a": "Where does the backward layer start reading? Does the article have that word yet?",
        "b": "One label for a whole text can use both directions. What must exist before they run?",
        "c": "One word is unknown there, but are the words after it? What does each layer need?",
    }
    assert_choice(student.quiz_memory(), "q5", "d", hints)
