"""Run the public suites on the solution and on each known mistake, and keep what a kit needs.

Only calls that a suite puts to `reference` are kept. A quiz, whose public check looks only at the
form of the answer, therefore leaves nothing in the recording.
"""

import io
import random
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from autograder.authoring.starters import generate
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.grading.diagnosis import nudged, same_reply
from autograder.grading.reference import LiveReference
from autograder.grading.slips.mending import mendable
from autograder.grading.slips.running import MANY_CALLS
from autograder.grading.trial import Trial
from autograder.notebooks.reading import read_cells
from autograder.selfcheck.recording import HASHES, SOLUTION, Recording, recording_path
from autograder.testing.suite import Claim, Suites, with_suites
from autograder.worker.messages import Call, Raised, Reply
from autograder.worker.process import GraderFault
from autograder.worker.session import LocalSession
from autograder.worker.wire import encode


class _Tape:
    """A random generator that keeps what it draws."""

    def __init__(self, rng: np.random.Generator, draws: list[bytes]) -> None:
        self._rng, self._draws, self._position = rng, draws, 0

    def __getattr__(self, method: str) -> Any:
        def draw(*args: Any, **kwargs: Any) -> Any:
            value = getattr(self._rng, method)(*args, **kwargs)
            if np.asarray(value).dtype.hasobject:
                raise UserError(f"A kit cannot replay rng.{method}. Draw numbers, or indices.")
            buffer = io.BytesIO()
            np.save(buffer, value, allow_pickle=False)
            if self._position == len(self._draws):
                self._draws.append(buffer.getvalue())
            elif self._draws[self._position] != buffer.getvalue():
                raise UserError("A public check's draws from rng depend on the student's answer.")
            self._position += 1
            return value

        return draw


class _Recorder(LiveReference):
    def __init__(self, course: Course, assignment: str) -> None:
        super().__init__(course, assignment, _Seeded.of)
        self.recording = Recording(read_cells(generate(course, assignment), assignment))

    def rng(self, claim: Claim) -> Any:
        return _Tape(super().rng(claim), self.recording.draws.setdefault(claim.id, []))

    def seed(self, claim: Claim) -> int:
        return self.recording.seeds.setdefault(claim.id, super().seed(claim))

    def keep(self, call: Call, mistake: str | None = None) -> None:
        reply = self.reply(call, mistake)
        if reply and reply.raised:
            # Such a message may quote the code, and would never equal a student's.
            if re.search(r"\n|0x[0-9a-f]{6}", reply.raised.text):
                return
            reply = replace(reply, raised=Raised(reply.raised.kind, reply.raised.text))
        if reply:
            replies = self.recording.replies.setdefault(call, {})
            replies[mistake or SOLUTION] = replace(reply, printed="")

    def keep_hashes(self, call: Call) -> None:
        """What the search for a slip compares with. A hash names nothing of the solution."""
        if known := self.known(call):
            work = max(n for n in (0, MANY_CALLS, 3 * MANY_CALLS) if n <= known.calls)
            data = encode((sorted(known.result), sorted(known.values), work))
            self.recording.replies.setdefault(call, {})[HASHES] = Reply(data)


class _Seeded(LocalSession):
    def call(self, call: Call, cpu_seconds: float) -> Reply:
        random.seed(0)
        np.random.seed(0)
        return super().call(call, cpu_seconds)


class _Playing(LocalSession):
    """The solution or a mistake, in the student's place."""

    def __init__(self, reference: LiveReference, mistake: str | None) -> None:
        super().__init__({})
        self._reference, self._mistake = reference, mistake

    def call(self, call: Call, cpu_seconds: float) -> Reply:
        return self._reference.reply(call, self._mistake) or Reply()


def _record_exercise(
    reference: _Recorder, suites: Suites, name: str, claims: list[Claim]
) -> list[Call]:
    """Returns the calls that the claims make of a right answer."""
    parameters = reference.recording.parameters_of[name] = reference.parameters(name)
    hints = reference.hints(name) if parameters else {}
    reference.recording.hints_of[name] = hints
    solution = Trial(name, claims, _Playing(reference, None), reference, 0).run(suites)
    for finding in solution.failures:
        raise UserError(f"The solution fails tests/{finding.claim.id}: {finding.failure}")
    asked = solution.expected
    # A failing answer leads a suite to further calls, as it looks for the cause.
    for mistake in hints if asked else ():
        asked |= (
            Trial(name, claims, _Playing(reference, mistake), reference, 0).run(suites).expected
        )
    for call in asked:
        if not reference.parameters(call.function):
            raise UserError(
                f"A public check calls reference.{call.function}, which has no parameters, so its "
                "result is the answer. In public, check only the form of such an answer."
            )
        for variant in (call, *(changed for _, changed in nudged(call))):
            reference.keep(variant)
    recorded = [call for call in asked if call.function == name]
    unrecorded = [call for call in solution.replies if call.function == name and call not in asked]

    def alike(mistake: str, other: str | None, calls: list[Call]) -> bool:
        pairs = ((reference.reply(call, mistake), reference.reply(call, other)) for call in calls)
        return all(a and b and same_reply(a, b) for a, b in pairs)

    for mistake in hints if recorded else ():
        for call in (*recorded, *unrecorded):
            reference.reply(call, mistake)  # Remembered, while this mistake is the one loaded.
    for mistake in hints if recorded else ():
        # A kit must not name a mistake that the recorded calls cannot tell from something else.
        twins = [other for other in (None, *hints) if alike(mistake, other, recorded)]
        if None not in twins and all(alike(mistake, twin, unrecorded) for twin in twins):
            for call in recorded:
                reference.keep(call, mistake)
    return [*recorded, *unrecorded]


def record(course: Course, assignments: Sequence[str], out: Path) -> None:
    def work(suites: Suites) -> None:
        for assignment in assignments:
            reference = _Recorder(course, assignment)
            for name in course.config.assignments[assignment].exercises:
                claims = suites.claims("public", assignment, name)
                calls = _record_exercise(reference, suites, name, claims)
                if mendable(course, assignment, name, reference):
                    for call in calls:
                        reference.keep_hashes(call)
            path = recording_path(course, assignment).relative_to(course.root)
            write_whole(out / path, reference.recording.to_bytes())

    with_suites(course, [course.suite("public", name) for name in assignments], work)


if __name__ == "__main__":
    try:
        record(Course.load(Path(sys.argv[1])), sys.argv[3:], Path(sys.argv[2]))
    except (UserError, GraderFault) as error:
        print(error)
        sys.exit(1)
