"""Run one exercise's claims against one answer, and keep the evidence."""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field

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


@dataclass
class Trial:
    exercise: str
    claims: Sequence[Claim]
    session: Session
    reference: Reference
    cpu_seconds: float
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

        def ask_student(call: Call) -> Reply:
            calls.append(call)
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
        return self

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
