"""The key of each question in versions.yml, with a hint for each wrong choice."""

from autograder.testing import claim
from toolkit.quiz import RIGHT, assert_drawn
from toolkit.quiz_probe import instructions


@claim("quiz_ner")
def test_q8(student):
    """Question 8: entity-level precision and recall."""
    keys = {
        "half-of-a-name": {
            "a": "That counts words. How many whole entities are predicted, and how many are "
            "correct?",
            "b": "With one predicted entity and one true one, can either ratio be a half?",
            "c": RIGHT,
            "d": "Precision and recall have the same numerator. What is it here?",
        },
        "one-wrong-type": {
            "a": "That counts words. How many whole entities are predicted, and how many are "
            "correct?",
            "b": "An entity of the wrong type is still a prediction. What does precision divide "
            "by?",
            "c": "Both entities have the right words. What else must match?",
            "d": RIGHT,
        },
        "one-extra-entity": {
            "a": RIGHT,
            "b": "Which of the two divides by the number of predicted entities?",
            "c": "That counts words. How many whole entities are predicted, and how many are "
            "correct?",
            "d": "Recall divides by the number of true entities. How many are there?",
        },
    }
    assert_drawn(student, "quiz_ner", "q8", keys)


@claim("quiz_ner")
def test_q9(student):
    """Question 9: padding and the mask."""
    keys = {
        "padding-without-a-mask": {
            "a": RIGHT,
            "b": "Follow the arrows in the diagram. Has that LSTM met the padding by the last "
            "word?",
            "c": "Row 0 is learned like any other. And would an input of zeros stop an LSTM's "
            "update?",
            "d": "The softmax is separate for each word, but where does its input come from?",
        },
        "one-direction": {
            "a": "Without a mask, id 0 is read like any word. Does the state stay the same while"
            " it is read?",
            "b": "That is true of a BiLSTM. Which positions has a forward LSTM read at a real "
            "word?",
            "c": RIGHT,
            "d": "Has a forward LSTM read that padding when it tags the last real word?",
        },
        "unknown-as-zero": {
            "a": "The mask is made from the ids alone. Can it tell this 0 from padding?",
            "b": "The mask exists so that padding has no effect on the state. Would a reset have"
            " an effect?",
            "c": "The mask has one entry for each position. Are the later words masked?",
            "d": RIGHT,
        },
    }
    # Notebooks without this line asked about "a BiLSTM tagger". The student's has two layers, and
    # its second forward LSTM reads the first backward LSTM's states. So b was right too.
    says_one_layer = "wording 2" in student.probe(instructions)
    also_right = () if says_one_layer else [("padding-without-a-mask", "b")]
    assert_drawn(student, "quiz_ner", "q9", keys, also_right)
