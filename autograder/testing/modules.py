"""Claims about PyTorch answers that need more than a call: weights and gradients."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.testing.answers import Answers, through
from autograder.testing.compare import assert_close
from autograder.testing.failure import Failure
from autograder.testing.trees import leaves, same
from autograder.worker import learners

_TOLERANCE = 1e-4  # Sums in float32, added in another order.


def assert_same_gradients(
    student: Answers, reference: Answers, /, *args: Any, **kwargs: Any
) -> None:
    """The exercise's function gives each floating-point tensor the solution's gradient."""
    ours, theirs = (through(a, learners.gradients, *args, **kwargs) for a in (reference, student))
    _compare_gradients(theirs, ours, "tensor argument")


def assert_same_module(
    student: Answers,
    reference: Answers,
    inputs: Sequence[Any],
    args: Sequence[Any] = (),
    kwargs: dict[str, Any] | None = None,
) -> None:
    """Given the same weights, the module gives the solution's output and gradients.

    The exercise is a class or a function, which builds the module from `args` and `kwargs`. The
    module is called on `inputs` in evaluation mode. Its layers may have any names.
    """
    built_with = tuple(args), kwargs or {}
    ours, theirs = (
        through(answers, learners.layer_shapes, *args, **built_with[1])
        for answers in (reference, student)
    )
    if not isinstance(theirs, dict):
        raise Failure("This should give a torch.nn.Module.")
    if Counter(map(repr, theirs.values())) != Counter(map(repr, ours.values())):
        raise Failure(
            "The module's layers do not have the right numbers or shapes of parameters.",
            "Check each layer's sizes and bias. A layer in a plain list is not registered.",
            f"Yours: {list(theirs.values())}\nExpected: {list(ours.values())}",
        )
    # RandomState, unlike a Generator, gives the same numbers on a student's machine.
    random = np.random.RandomState(0)
    weights = {
        name: [np.asarray(random.normal(0, _spread(shape), shape), np.float32) for shape in layer]
        for name, layer in ours.items()
    }
    case = built_with, weights, list(inputs)
    ((output, gradients),) = through(reference, learners.with_weights, *case, False)
    results = _results(through(student, learners.with_weights, *case, False))
    if not same(results[0][0], output, _TOLERANCE, _TOLERANCE):
        results = _results(through(student, learners.with_weights, *case, True))
    right = [r for r in results if same(r[0], output, _TOLERANCE, _TOLERANCE)]
    if not right:
        parts = [[part for _, part in leaves(whole)] for whole in (results[0][0], output)]
        for actual, expected in zip(*parts, strict=False):
            assert_close(actual, expected, "The output", rtol=_TOLERANCE, atol=_TOLERANCE)
        raise Failure("The module does not return the right number of values.")
    if not any(same(r[1], gradients, _TOLERANCE, _TOLERANCE) for r in right):
        _compare_gradients(right[0][1], gradients, "parameter")


def _spread(shape: tuple[int, ...]) -> float:
    """Wide layers get small weights, so that no activation saturates."""
    return float(np.prod(shape[1:])) ** -0.5 if shape[1:] else 0.5


def _results(reply: Any) -> list[tuple[Any, Any]]:
    if isinstance(reply, list) and reply and all(type(r) is tuple and len(r) == 2 for r in reply):
        return reply
    raise Failure("The module could not be run with our weights.")


def _compare_gradients(actual: Any, expected: list[Any], what: str) -> None:
    if not isinstance(actual, list) or len(actual) != len(expected):
        raise Failure("The gradients could not be computed.")
    for number, (theirs, ours) in enumerate(zip(actual, expected, strict=True), 1):
        if ours is None:
            if theirs is not None and np.any(theirs):
                raise Failure(f"A gradient reaches {what} {number}, and none should.")
        elif theirs is None:
            if np.any(ours):
                raise Failure(
                    f"No gradient reaches {what} {number}.",
                    "`detach`, `item`, `numpy`, `no_grad` and `torch.tensor(x)` all cut it off.",
                )
        else:
            name = f"The gradient for {what} {number}"
            assert_close(theirs, ours, name, rtol=_TOLERANCE, atol=_TOLERANCE)
