"""A wrong answer's score, from its mend, its known mistake and its claims."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.core.verdict import Deduction, ExerciseResult
from autograder.grading import diagnosis
from autograder.grading.reference import LiveReference
from autograder.grading.slips import pricing
from autograder.grading.slips.mending import Mend
from autograder.grading.slips.showing import places_of
from autograder.grading.trial import Trial
from autograder.testing.suite import Claim, Suites
from autograder.testing.trees import leaves, with_part
from autograder.worker.messages import Call, Raised, Reply
from autograder.worker.process import GraderFault
from autograder.worker.session import LocalSession
from autograder.worker.wire import decode, encode

_SHORT = 0.6  # Of the solution's size.
_UNTRACED = 1.25  # Slips, at most, for a known mistake that has no cost of its own.


class _Trivial(LocalSession):
    def __init__(self, answer: Callable[[Call], Any]) -> None:
        self._answer = answer

    def call(self, call: Call, cpu_seconds: float) -> Reply:
        with suppress(Exception):
            if not call.probe:
                return Reply(encode(self._answer(call)))
        return Reply(raised=Raised("Exception", ""))


def free_claims(suites: Suites, trial: Trial, assignment: str) -> set[Claim]:
    """The claims that hold for an answer which returns an argument, zeros, or a public result."""

    def run(claims: Sequence[Claim], answer: Callable[[Call], Any]) -> Trial:
        attempt = Trial(trial.exercise, claims, _Trivial(answer), trial.reference, 0)
        with suppress(GraderFault):
            attempt.run(suites)
        return attempt

    def right(call: Call) -> Any:
        return decode((trial.reference.reply(call) or Reply()).result)

    def zeros(call: Call) -> Any:
        result = right(call)
        for address, value in list(leaves(result)):
            if isinstance(value, np.ndarray | np.number | int | float):
                result = with_part(result, address, value * 0)
        return result

    public: Sequence[Claim] = ()
    with suppress(GraderFault):  # An exercise may have none.
        public = suites.claims("public", assignment, trial.exercise)
    numbers = (r.value for r in run(public, right).replies.values() if np.isscalar(r.value))
    answers: list[Callable[..., Any]] = [zeros]
    for place in range(len(trial.reference.parameters(trial.exercise)[:3])):
        answers.append(lambda call, place=place: decode(call.arguments)[0][place])
    answers += (lambda _, n=n: n for n in list(dict.fromkeys(numbers))[:4])
    return {f.claim for a in answers for f in run(trial.claims, a).findings if not f.failure}


def _earned(trial: Trial | None, free: Collection[Claim]) -> float:
    """The claims' share, among those that take some work."""
    if trial is None or not (total := sum(c.weight for c in trial.claims if c not in free)):
        return trial.share if trial else 0
    passed = (f.claim for f in trial.findings if not f.failure)
    return min(trial.share, sum(claim.weight for claim in passed if claim not in free) / total)


def score(
    result: ExerciseResult,
    trial: Trial | None,
    mend: Mend,
    free: Collection[Claim],
    cost: float,
    reference: LiveReference,
    name: str,
) -> None:
    """Set the score, and the deductions that add up to it. `result` arrives with the claims'."""
    if result.score == result.max_score:
        return
    size = reference.words(name).size
    shares = pricing.costs(mend.fixes, mend.supplied, cost, size) if mend.fixes else [1.0]
    left = max(1 - sum(shares), min(_earned(trial, free), pricing.ceiling(mend.fixes, cost)))
    mistake = reference.catalogue.get(name, {}).get(result.mistake or "")
    own = mistake and mistake.cost
    # An answer of next to no code may give a mistake's outputs, and has not earned the rest.
    little = mend.supplied >= pricing.NOTHING_LEFT and mend.answer.size < _SHORT * size
    proved = bool(
        trial and mistake and not little and diagnosis.does_as(trial, result.mistake or "")
    )
    if proved:
        left = max(left, 1 - (own or pricing.one_slip(_UNTRACED * cost, size)))
    if (
        own
        and trial
        and (proved or little or any(f.failure and f.failure.mistake for f in trial.failures[:1]))
    ):
        left = min(left, 1 - own)
    _set(result, left, mend, shares)


def _set(result: ExerciseResult, left: float, mend: Mend, shares: Sequence[float]) -> None:
    points = result.max_score
    score = max(0, min(round(points * left, 2), round(points - 0.01, 2)))
    if score == result.score and not result.slips:
        return  # Each failed check shows its own deduction.
    result.score, result.by_slips = score, True
    reasons: dict[str, float] = {}
    for fault, share in zip(pricing.faults(mend.fixes) or [[]], shares, strict=True):
        lines = diagnosis.listed([str(line) for _, line in places_of(fault)])
        reason = f"Line{'s' * (' ' in lines)} {lines}" if lines else "Work that is wrong or missing"
        reasons[reason] = reasons.get(reason, 0) + share / sum(shares)
    lost = charged = 0.0
    for reason, share in reasons.items():  # The running total is rounded, so that they add up.
        lost += share * (points - score)
        part = round(round(lost, 2) - charged, 2)
        result.deductions.append(Deduction(reason=reason, points=part))
        charged += part
    changed = {place for fix in mend.fixes for place in fix.patch}
    result.only_these = bool(mend.fixes) and changed <= set(places_of(mend.fixes))
