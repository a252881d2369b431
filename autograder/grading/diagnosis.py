"""Look for the cause of a failure. A cause is named only on evidence from the student's outputs."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

from autograder.grading.trial import Trial
from autograder.testing.failure import WrongValues
from autograder.testing.trees import MISSING, Address, argument_name, leaves, part, same, with_part
from autograder.worker.messages import Call, Reply
from autograder.worker.process import Stopped
from autograder.worker.wire import decode

_MOST_NUDGES = 24


def same_reply(a: Reply, b: Reply) -> bool:
    if a.raised or b.raised:
        # The type alone is weak evidence: most slips with arrays raise a ValueError.
        return bool(a.raised and b.raised and a.raised.text == b.raised.text)
    if (a.arguments_after is None) != (b.arguments_after is None):
        return False
    return a.result == b.result or same(a.value, b.value)


def known_mistake(trial: Trial) -> str | None:
    """The catalogued mistake that does what the student's function did, in every call."""
    return _first_alike(trial, trial.reference.hints(trial.exercise))


def does_as(trial: Trial, mistake: str) -> bool:
    """Whether the outputs prove that the answer is the solution with this one mistake.

    An answer that always raises, or always returns the same, proves nothing: a stub can do that.
    """
    results = {reply.result for reply in trial.replies.values() if not reply.raised}
    return (len(results) > 1 or trial.share > 0) and bool(_first_alike(trial, [mistake]))


def _first_alike(trial: Trial, mistakes: Iterable[str]) -> str | None:
    telling = [call for finding in trial.failures for call in finding.calls]
    calls = [
        call
        for call in dict.fromkeys([*telling, *trial.replies])
        if call.function == trial.exercise
        and call in trial.replies
        and trial.reference.covers(call)
    ]
    if trial.stopped or not calls:
        return None
    for mistake in mistakes:
        replies = (trial.reference.reply(call, mistake) for call in calls)
        if all(r and same_reply(trial.replies[c], r) for c, r in zip(calls, replies, strict=True)):
            return mistake
    return None


def nudged(call: Call) -> Iterator[tuple[Address, Call]]:
    """The call again, with each of its numeric inputs changed in turn."""
    arguments = decode(call.arguments)
    inputs = [
        (address, value)
        for address, value in leaves(arguments)
        if (isinstance(value, np.ndarray) and value.dtype.kind == "f")
        or (type(value) in (int, float) and len(address) == 2)
    ]
    for address, value in inputs if len(inputs) <= _MOST_NUDGES and not call.probe else ():
        step: Any = 1 if type(value) is int else 0.0625
        if isinstance(value, np.ndarray):
            step = (
                ((np.arange(value.size) * 7 % 5 + 1) / 16).astype(value.dtype).reshape(value.shape)
            )
        args, kwargs = with_part(arguments, address, value + step)
        yield address, Call.of(call.function, *args, **kwargs)


def wrong_inputs(trial: Trial) -> str:
    """Which inputs the first wrong output ignores, and which it uses but should not.

    Each must show on two cases, since an overflow or a tie can hide an effect on one.
    """
    finding = trial.failures[0]
    failure = finding.failure
    if not isinstance(failure, WrongValues) or not finding.calls or trial.stopped:
        return ""
    sources = (
        (call, address)
        for call in finding.calls
        if call in trial.expected
        for address, value in leaves(trial.expected[call].value)
        if np.array_equal(value, failure.expected)
        and part(trial.replies[call].value, address) is not MISSING
    )
    if (source := next(sources, None)) is None:
        return ""
    call, place = source
    others = [c for c in trial.expected if c != call and c in trial.replies and not c.probe]

    def moves(before: Reply, after: Reply) -> bool:
        return not same(part(before.value, place), part(after.value, place), rtol=1e-9, atol=1e-9)

    def effects(case: Call, among: Collection[Address] | None = None) -> dict[Address, bool]:
        """The inputs that move only the solution's output (True), or only the student's."""
        found: dict[Address, bool] = {}
        for address, changed in nudged(case):
            right = trial.reference.reply(changed) if among is None or address in among else None
            if right and not right.raised:
                actual = trial.session.call(changed, trial.cpu_seconds)
                ours = moves(trial.expected[case], right)
                if not actual.raised and ours != moves(trial.replies[case], actual):
                    found[address] = ours
        return found

    try:
        if moves(trial.replies[call], trial.session.call(call, trial.cpu_seconds)):
            return f"`{failure.name}` changes from call to call, although the arguments do not."
        first = effects(call) if others else {}
        both = (first.items() & effects(other, first).items() for other in others[:3] if first)
        found = dict(next(filter(None, both), ()))
    except Stopped:
        return ""
    sentences = {
        True: "ignores {}: a change there has no effect.",
        False: "depends on {}, and should not.",
    }
    return " ".join(
        f"`{failure.name}` {sentence.format(listed(names))}"
        for ours, sentence in sentences.items()
        if (
            names := [
                f"`{_handout_name(trial, a)}`" for a in sorted(found, key=repr) if found[a] is ours
            ]
        )
    )


def _handout_name(trial: Trial, address: Address) -> str:
    """`weights['b']` and not `state[2]['b']`, where the docstring names a tuple's items."""
    name = argument_name(address, trial.reference.parameters(trial.exercise))
    for argument, items in trial.reference.item_names(trial.exercise).items():
        for index, item in enumerate(items):
            if name.startswith(place := f"{argument}[{index}]"):
                return item + name.removeprefix(place)
    return name


def listed(names: list[str]) -> str:
    if len(names) > 4:
        names = [*names[:3], f"{len(names) - 3} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def signature(trial: Trial) -> str:
    """A digest of the wrong outputs, rounded, for grouping students who share a mistake."""
    digest = hashlib.sha256()
    for finding in trial.failures:
        digest.update(finding.claim.id.encode())
        for reply in filter(None, map(trial.replies.get, finding.calls)):
            digest.update(reply.raised.text.encode() if reply.raised else b"")
            for _, value in leaves(reply.value):
                if isinstance(value, np.ndarray | float):
                    with np.errstate(all="ignore"):
                        rounded = np.asarray(np.real(value), float).round(4) + 0.0  # No -0.0.
                    digest.update(repr(np.shape(value)).encode() + rounded.tobytes())
                else:
                    digest.update(repr(value).encode())
    return digest.hexdigest()[:12]
