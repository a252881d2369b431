"""The general diagnosis names a relation that holds, and none that may be luck."""

import numpy as np
import pytest

from autograder.testing import Failure, assert_close

RIGHT = np.array([[0.3, 1.7, -0.9, 2.2], [1.1, -0.4, 0.6, 0.8]])


def hint(actual, expected):
    with pytest.raises(Failure) as caught:
        assert_close(actual, expected, "x")
    return caught.value.hint


@pytest.mark.parametrize(
    ("actual", "expected", "words"),
    [
        (-1.3, 1.3, "wrong sign"),
        (1.69, 1.3, "the square of"),
        (1.3, 1.69, "square root"),
        (2.6, 1.3, "twice"),
        (0.075, 7.5, "100 times too small"),
        (4, 2, "It is too large."),
        (1e308, 1e300, "It is too large."),
        (RIGHT**2, RIGHT, "square"),
        (RIGHT * [1, 1, 1, 0], RIGHT, "Axis 1 has only zeros in its last place"),
        (RIGHT.sum(axis=1, keepdims=True), RIGHT, "Axis 1 has shrunk to length 1"),
        (RIGHT + np.array([0, 1, 2, 3]), RIGHT, "the first place is right"),
    ],
)
def test_a_relation_is_named(actual, expected, words):
    assert words in hint(actual, expected)


def test_one_right_number_is_no_clue():
    assert hint(RIGHT[0] + [3, 1, 2, 0], RIGHT[0]) == ""
