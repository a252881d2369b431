"""What a suite is written with. docs/suites.md is the reference.

A suite is a pytest file whose tests are marked with `claim` and take the fixtures `student`,
`reference`, `rng` (seeded for that test) and `seed` (a number that all the claims of an exercise
share, for a costly case). A test's docstring is the title that the student reads.
"""

import pytest

from autograder.testing.answers import assert_unchanged
from autograder.testing.compare import as_array, assert_close, assert_shape, unpack
from autograder.testing.failure import Failure
from autograder.testing.modules import assert_same_gradients, assert_same_module
from autograder.testing.notebook import any_error_fails, function, in_notebook, variable

__all__ = [
    "Failure",
    "any_error_fails",
    "as_array",
    "assert_close",
    "assert_same_gradients",
    "assert_same_module",
    "assert_shape",
    "assert_unchanged",
    "claim",
    "function",
    "in_notebook",
    "unpack",
    "variable",
]


def claim(exercise: str, weight: float = 1, hint: str = "") -> pytest.MarkDecorator:
    """Make a test count towards an exercise.

    Args:
        exercise: The function's name in grading.yml.
        weight: Its share of the exercise's points, relative to the other claims.
        hint: Shown when this is the first claim to fail, so it may rely on the earlier ones:
            "It is right for one example, so look at how a batch is handled."
    """
    return pytest.mark.claim(exercise=exercise, weight=weight, hint=hint)
