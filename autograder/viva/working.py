"""An answer that passes its claims, loaded in a worker, and the runs that prove a key."""

import ast
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from autograder.core.course import Visibility
from autograder.grading.assignment import AssignmentGrader
from autograder.grading.reference import cpu_seconds
from autograder.grading.trial import Trial
from autograder.notebooks.slicing import Program
from autograder.testing.suite import Claim
from autograder.viva import probe
from autograder.viva.edits import Edit
from autograder.viva.listing import Listing
from autograder.worker.messages import Call, Reply
from autograder.worker.process import GraderFault, Stopped, garbled
from autograder.worker.session import Loading, WorkerSession
from autograder.worker.wire import decode, encode

# The probe reaches the worker as a course's own probes do.
PROBE_FILE = {"tests/toolkit/autograder_viva_probe.py": Path(probe.__file__).read_bytes()}
_PROBE = "toolkit.autograder_viva_probe"
_PROBE_SECONDS = 30  # Counts of steps keep a probe far below this.
_MOST_CALLS = 20
_VISIBILITIES: tuple[Visibility, ...] = ("public", "hidden")


class Outcome(NamedTuple):
    kind: str  # "returned", "raised" or "endless".
    value: Any  # The result, or the exception's type.
    number: int  # How many steps it took, or the line that raised.


class Case(NamedTuple):
    function: str  # "" for a variable or a class.
    arguments: Any  # (args, kwargs), or None if they are not plain data.
    public: bool


class WorkingAnswer:
    """Close it after use. Any method raises Stopped if the code hits a limit."""

    def __init__(
        self,
        grader: AssignmentGrader,
        program: Program,
        exercise: str,
        names: Collection[str],
        listing: Listing,
        wrong: Collection[str],
    ) -> None:
        """`names` are the graded ones. Right versions stand in for the `wrong` prerequisites."""
        self.exercise = exercise
        self.names = tuple(sorted(names))
        self.listing = listing
        self._grader = grader
        self._program = program
        self._wrong = wrong
        self._session = self._open(listing)

    def close(self) -> None:
        self._session.close()

    def _open(self, version: Listing) -> WorkerSession:
        loading = Loading(version.put_into(self._program, self.listing))
        limits = self._grader.course.config.limits
        return WorkerSession(self._grader.spawn, loading, limits, self._wrong, self._stand_in)

    def _stand_in(self, call: Call) -> Reply:
        reply = self._grader.reference.reply(call)
        assert reply
        return reply

    @cached_property
    def _claims(self) -> list[Claim]:
        grader, found = self._grader, []
        for visibility in _VISIBILITIES:
            with suppress(GraderFault):  # An exercise may have only one kind.
                found += grader.suites.claims(visibility, grader.assignment, self.exercise)
        return found

    def _trial(self, session: WorkerSession) -> Trial:
        grader = self._grader
        seconds = cpu_seconds(grader.course, grader.assignment, self.exercise)
        trial = Trial(self.exercise, self._claims, session, grader.reference, seconds)
        return trial.run(grader.suites, until_first_failure=True)

    @cached_property
    def _control(self) -> Trial:
        return self._trial(self._session)

    @cached_property
    def works(self) -> bool:
        """Whether the code, exactly as it is printed, passes every claim."""
        return not self._control.failures and bool(self._calls and self.cases)

    @cached_property
    def _calls(self) -> list[tuple[Call, bool]]:
        """Each with whether a public claim made it."""
        calls: dict[Call, bool] = {}
        for finding in self._control.findings:
            for call in finding.calls:
                calls.setdefault(call, finding.claim.public)
        return list(calls.items())[:_MOST_CALLS]

    def _ask(self, function: Callable[..., Any], *arguments: Any) -> Any:
        calls = tuple((call.function, call.arguments, call.probe) for call, _ in self._calls)
        setup = probe.Setup(self.listing.source, self.names, calls)
        # A probe is given one of the notebook's values, and every notebook has a __name__.
        call = Call("__name__", encode(((setup, *arguments), {})), (_PROBE, function.__name__))
        reply = self._session.call(call, _PROBE_SECONDS)
        if reply.raised:
            raise garbled()
        return reply.value

    @cached_property
    def cases(self) -> list[Case]:
        return [
            Case(function, decode(arguments) if arguments else None, self._calls[call][1])
            for function, arguments, call in self._ask(probe.cases)
        ]

    @cached_property
    def right(self) -> list[Outcome]:
        """What the student's code does in each case."""
        return self.outcomes(self.listing)

    def outcomes(self, version: Listing) -> list[Outcome]:
        return [Outcome(*outcome) for outcome in self._ask(probe.outcomes, version.source)]

    def any_mends(self, changed: Listing, mends: list[Edit], broken: list[int]) -> bool:
        return bool(self._ask(probe.any_mends, changed.texts, [m[:2] for m in mends], broken))

    def trace(self, source: str, function: str, arguments: Any) -> list[tuple[int, Any]]:
        return list(self._ask(probe.trace, source, function, encode(arguments)))

    def failed_claim(self, version: Listing) -> str:
        """The title of the first claim that a version fails in a fresh worker, or ""."""
        with closing(self._open(version)) as session, suppress(Stopped):
            trial = self._trial(session)
            if trial.failures and not trial.stopped:
                return trial.failures[0].claim.title
        return ""

    @property
    def variables(self) -> list[str]:
        """The graded names that are neither functions nor classes."""
        defined = {getattr(statement, "name", "") for statement in self.listing.tree.body}
        is_script = len(self.cases) == 1 and not self.cases[0].function
        return [name for name in self.names if is_script and name not in defined]

    def definition(self, function: str) -> ast.FunctionDef | None:
        found = (s for s in self.listing.tree.body if isinstance(s, ast.FunctionDef))
        return next((s for s in found if s.name == function), None)
