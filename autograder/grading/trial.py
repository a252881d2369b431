"""Run one exercise's claims against one answer, and keep the evidence."""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple

import pytest

from autograder.core.errors import UserError
from autograder.core.verdict import Status
from autograder.grading.reference import Reference
from autograder.testing.answers import Answers
from autograder.testing.failure import AnswerRaised, Failure
from autograder.testing.suite import Claim, Suites
from autograder.worker.messages import Call, Reply
from autograder.worker.process import OUT_OF_MEMORY, GraderFault, Stopped
from autograder.worker.session import Session

_MOST_STEPS = 20_000
_LIMIT_REACHED = {
    "MemoryError": OUT_OF_MEMORY,
    "RecursionError": "Your code hit Python's recursion limit. Does it keep calling itself?",
    "SystemExit": "Your code called exit(), which ends Python. Use `return` to leave a function.",
}


def _raised_by_the_grader(error: BaseException) -> bool:
    """An `assert` in a suite is about the answer. One in this package or in pytest is not."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame.f_globals.get("__name__", "").startswith(("autograder.", "_pytest.", "pluggy."))


@dataclass
class Finding:
    claim: Claim
    failure: Failure | None  # None if the claim holds.
    calls: list[Call]  # Of the student's code.


class _Pass(NamedTuple):
    findings: list[Finding]
    expected: dict[Call, Reply]


class Passes:
    """The trials that passed, as paths of calls and replies.

    Seeded claims that get the same replies do the same again. So an answer that follows one of
    these paths to its end has passed: it makes every call, and only the claims need not run.
    """

    def __init__(self) -> None:
        self.steps: dict[tuple[object, bytes], Call | _Pass] = {}  # By the claims and the replies.
        self._calls: dict[Call, Call] = {}  # One copy of each.

    def add(self, start: object, trial: "Trial") -> None:
        if len(self.steps) > _MOST_STEPS:
            self.steps, self._calls = {}, {}
        path = b""
        for call, reply in trial.replies.items():
            self.steps[start, path] = self._calls.setdefault(call, call)
            path = _onwards(path, reply)
        findings = [replace(f, calls=[self._calls[c] for c in f.calls]) for f in trial.findings]
        expected = {self._calls.setdefault(c, c): reply for c, reply in trial.expected.items()}
        self.steps[start, path] = _Pass(findings, expected)


def _onwards(path: bytes, reply: Reply) -> bytes:
    return sha256(path + reply.digest).digest()


@dataclass
class Trial:
    exercise: str
    claims: Sequence[Claim]
    session: Session
    reference: Reference
    cpu_seconds: float
    passes: Passes | None = None
    findings: list[Finding] = field(default_factory=list)
    replies: dict[Call, Reply] = field(default_factory=dict)
    expected: dict[Call, Reply] = field(default_factory=dict)
    stopped: Stopped | None = None  # If set, the claims after the last finding were not run.
    wrong_inputs: str = ""  # What diagnosis found the first wrong output to ignore or depend on.

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.failure]

    @property
    def share(self) -> float:
        """The part of the claims' weight that was earned, from 0 to 1."""
        earned = sum(f.claim.weight * (f.failure.share if f.failure else 1) for f in self.findings)
        return earned / sum(claim.weight for claim in self.claims)

    @property
    def status(self) -> Status:
        if self.stopped:
            return self.stopped.status
        return Status.FAILED if self.failures else Status.PASSED

    def run(self, suites: Suites, until_first_failure: bool = False) -> "Trial":
        """Raises GraderFault if a suite, rather than the answer, is what failed."""
        calls: list[Call] = []
        start, stop = (type(self.reference), *self.claims), None
        try:
            if self._follows_a_pass(start):
                return self
        except Stopped as stopped:
            stop = stopped  # The claims will come to the same call, which must not run twice.

        def ask_student(call: Call) -> Reply:
            calls.append(call)
            if stop and call not in self.replies:
                raise stop
            if call not in self.replies:
                self.replies[call] = self.session.call(call, self.cpu_seconds)
            return self.replies[call]

        parameters = self.reference.parameters(self.exercise)
        student = Answers(self.exercise, ask_student, parameters, self.reference.reply)
        reference = Answers(self.exercise, self._ask_reference)
        for claim in self.claims:
            seeded = {"rng": self.reference.rng(claim), "seed": self.reference.seed(claim)}
            error = suites.run(claim, student=student, reference=reference, **seeded)
            if isinstance(error, pytest.skip.Exception):  # It does not apply, so it has no share.
                self.claims = [other for other in self.claims if other is not claim]
                calls.clear()
                continue
            self.findings.append(Finding(claim, self._as_failure(claim, error), calls.copy()))
            calls.clear()
            if self.stopped or (error and until_first_failure):
                break
        if self.passes and not self.failures:
            self.passes.add(start, self)
        return self

    def _follows_a_pass(self, start: object) -> bool:
        steps, path = self.passes.steps if self.passes else {}, b""
        while isinstance(step := steps.get((start, path)), Call):
            self.replies[step] = self.session.call(step, self.cpu_seconds)
            path = _onwards(path, self.replies[step])
        if step:
            self.findings, self.expected = step.findings.copy(), step.expected.copy()
            self.claims = [finding.claim for finding in self.findings]
        return bool(step)

    def _ask_reference(self, call: Call) -> Reply:
        reply = self.reference.reply(call)
        if reply is None or reply.raised:
            why = reply.raised.text if reply and reply.raised else "its result is not on record"
            raise GraderFault(f"The solution of {call.function} failed: {why}")
        self.expected[call] = reply
        return reply

    def _as_failure(self, claim: Claim, error: BaseException | None) -> Failure | None:
        if isinstance(error, AnswerRaised) and error.raised.kind in _LIMIT_REACHED:
            error = Stopped(Status.CRASHED, _LIMIT_REACHED[error.raised.kind])
        if isinstance(error, Stopped):
            self.stopped = error
            return Failure(str(error))
        if error is None or isinstance(error, Failure):
            return error
        asserted = isinstance(error, AssertionError) and not _raised_by_the_grader(error)
        if asserted or isinstance(error, pytest.fail.Exception):  # As from `pytest.raises`.
            return Failure("This does not hold.")
        if isinstance(error, GraderFault | UserError | KeyboardInterrupt):
            raise error
        place = "".join(traceback.format_exception(error, limit=-3))
        raise GraderFault(f"tests/{claim.id} raised an error:\n{place}")
