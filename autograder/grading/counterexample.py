"""A public input on which an answer is wrong, with what it gave and what was expected."""

from functools import lru_cache
from typing import Any

import numpy as np

from autograder.grading.explanation import printable
from autograder.grading.trial import Trial
from autograder.testing.trees import MISSING, leaves, part, same
from autograder.worker.messages import Call
from autograder.worker.wire import decode

_LONGEST = 400  # Characters for one value.
_WIDTH = 80


def find(trial: Trial) -> Call | None:
    """The smallest call of a failed public claim whose result is not the solution's."""

    def differs(call: Call) -> bool:
        theirs, ours = trial.replies.get(call), trial.reference.reply(call)
        if ours is None or ours.raised:
            return False
        return theirs is None or bool(theirs.raised) or not same(theirs.value, ours.value)

    calls = [call for f in trial.failures if f.claim.public for call in f.calls]
    plain = [call for call in calls if call.function == trial.exercise and not call.probe]
    return min(filter(differs, plain), key=lambda call: len(call.arguments), default=None)


def _shown(name: str, value: Any) -> str:
    with np.printoptions(precision=4, suppress=True, threshold=40, edgeitems=2, legacy="1.25"):
        text = " ".join(repr(value).split())
    items = list(value.values()) if isinstance(value, dict) and len(text) > _WIDTH else []
    if 0 < len(items) <= 12 and all(isinstance(item, np.ndarray) for item in items):
        return "\n".join(_shown(f"{name}[{key!r}]", item) for key, item in value.items())
    return f"{name} = {text[:_LONGEST]}{' ...' * (len(text) > _LONGEST)}"


@lru_cache(256)
def _inputs(call: Call, *parameters: str) -> str:
    args, kwargs = decode(call.arguments)
    given = dict(zip(parameters, args, strict=False)) | kwargs
    return "\n".join(_shown(name, value) for name, value in given.items())


def describe(trial: Trial, call: Call, first_wrong: str, words: str) -> str:
    """The student's own `words`, both results, and then the input, which may be long.

    The trial must have run in a worker that had seen no hidden case and no mend.
    """
    theirs, ours = trial.replies.get(call), trial.reference.reply(call)
    assert ours
    got = theirs.value if theirs and not theirs.raised else MISSING
    place: tuple[Any, ...] = ()
    if len(ours.result) > _WIDTH:  # Only the first part that differs.
        place = next((a for a, leaf in leaves(ours.value) if not same(part(got, a), leaf)), ())
        while place and (
            np.isscalar(part(ours.value, place))
            or (got is not MISSING and part(got, place) is MISSING)
        ):
            place = place[:-1]
    index = "".join(f"[{key!r}]" for key in place)
    lines = [
        words,
        "" if got is MISSING else _shown(f"Your result{index}", part(got, place)),
        _shown(f"Expected{index}", part(ours.value, place)),
        first_wrong and f"The first of your variables to go wrong is `{first_wrong}`.",
        "The input:",
        _inputs(call, *trial.reference.parameters(call.function)),
    ]
    return printable("\n".join(filter(None, lines)))
