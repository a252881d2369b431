"""Tell quickly whether a version of an answer passes, and count the work that is spent on it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from autograder.grading.slips.answer import Answer
from autograder.grading.slips.running import MANY_CALLS, MOST_LINES, EditRunner, Known
from autograder.grading.slips.suspects import Run, Trace
from autograder.grading.trial import Trial
from autograder.testing.failure import WrongValues
from autograder.worker.edited import CHANGED_ARGUMENTS, FINISHED
from autograder.worker.messages import Call
from autograder.worker.process import Stopped

_MOST_CALLS = 12
_MOST_STOPS = 2  # Versions that end the worker, as by a sum that never finishes.
_CLAIMS_COST = 12  # One run of the claims is as much work as this many runs of one call.
_FEW = 150  # With no more runs than this to spend, the claims alone judge each version.


class Allowance(NamedTuple):
    """How many runs one answer may have, by the Python calls that the solution makes in one."""

    quick: int
    slow: int  # From MANY_CALLS.
    slowest: int  # From three times that, as when a model is built.


# By whether this is grading or a check, and whether the assignment preloads large libraries.
ALLOWANCES = {
    (True, False): Allowance(1500, 600, 300),
    (True, True): Allowance(1500, 150, 55),
    (False, False): Allowance(2400, 300, 80),
    (False, True): Allowance(2400, 60, 8),
}


class Checker:
    """Compares hashes of results with the solution's, and asks the claims where that cannot tell.

    Args:
        known: What the solution does on a call, if that can be told.
        judge: Runs the claims on a version's text. Its switches are those of `mending.judge`.
    """

    def __init__(
        self,
        runner: EditRunner,
        trial: Trial,
        known: Callable[[Call], Known | None],
        judge: Callable[[str, bool, bool], Trial],
        allowance: Allowance,
    ) -> None:
        self.runner, self.trial, self.known, self._judge = runner, trial, known, judge
        # Of a claim's probes, the last is the one that failed.
        failing = [c for f in trial.failures for c in f.calls if not c.probe or c == f.calls[-1]]
        failing += (call for call, reply in trial.replies.items() if reply.arguments_after)
        self.failing = [call for call in dict.fromkeys(failing) if call.function == trial.exercise]
        first = known(self.failing[0]) if self.failing else None
        level = sum(first.calls >= n for n in (MANY_CALLS, 3 * MANY_CALLS)) if first else 2
        self.allowed, self.most_lines = allowance[level], MOST_LINES * (1 + 10 * level)
        self.slow, self.heavy = self.allowed <= _FEW, level > 0
        rest = [c for c in trial.replies if c.function == trial.exercise and c not in self.failing]
        calls = [*self.failing[: _MOST_CALLS - min(len(rest), 4)], *rest][:_MOST_CALLS]
        self.calls = [] if self.slow else [call for call in calls if known(call)]
        self.trusts_hashes, self._careful = True, False
        self._traces: dict[tuple[str, Call], Trace] = {}
        self.spent = self.stops = 0
        self._strict: set[Call] = set()  # Where a right answer has the solution's result.
        self._runs: dict[tuple[str, Call], Run] = {}
        self._passes: dict[str, bool] = {}

    def start(self, text: str) -> None:
        """Learn from the answer as it stands how far hashes can be trusted."""
        wrong = {call for call, _ in self.faults(text)}
        self.calls.sort(key=lambda call: call not in wrong)
        differs = {call for call, part in self.faults(text) if part == "result"}
        # A claim that passes with another result than ours may look only at shapes, or may leave
        # the result free. One that compares the values, and fails, does not.
        self._strict = {call for call in self.failing if call in self.trial.expected}
        compared = (f for f in self.trial.failures if isinstance(f.failure, WrongValues))
        self._strict.update(f.calls[0] for f in compared if len(f.calls) == 1)
        if differs <= set(self.failing):
            self._strict |= {call for call in self.calls if not call.probe}
        self._strict &= set(self.calls)
        self.trusts_hashes = not wrong.isdisjoint(self.failing)

    def distrust(self) -> bool:
        """After a mend that failed on other cases, ask the claims, on both seeds. Only once."""
        was_careful, self._careful, self.trusts_hashes = self._careful, True, False
        self._passes = {text: False for text, passes in self._passes.items() if not passes}
        self.spent //= 2
        return not was_careful

    def trace(self, answer: Answer, call: Call) -> Trace:
        if (answer.text, call) not in self._traces:
            self.spent += 1 if self.slow else _CLAIMS_COST
            self._traces[answer.text, call] = self.runner.trace(answer, call, self.most_lines)
        return self._traces[answer.text, call]

    @property
    def left(self) -> int:
        return 0 if self.gave_up else self.allowed - self.spent

    @property
    def gave_up(self) -> bool:
        return self.stops >= _MOST_STOPS

    def is_strict(self, call: Call) -> bool:
        return call in self._strict

    def faults(self, text: str, calls: Sequence[Call] | None = None) -> set[tuple[Call, str]]:
        """Each call on which a version differs from the solution, and in what."""
        calls = self.calls if calls is None else calls
        if new := [call for call in calls if (text, call) not in self._runs]:
            self.spent += 1 + len(new) // 2
            runs = self.runner.each([(text, None)], new, self.most_lines)
            self._runs |= {(text, call): run for call, run in zip(new, runs, strict=True)}
        found = set()
        for call in calls:
            run, known = self._runs[text, call], self.known(call)
            assert known
            if run.line != FINISHED or (run.result ^ known.result) - {CHANGED_ARGUMENTS}:
                found.add((call, "result"))
            if CHANGED_ARGUMENTS in run.result - known.result:
                found.add((call, "arguments"))
        return found

    def claims(self, text: str, until_first_failure: bool = True) -> Trial:
        self.spent += 1 if self.slow else _CLAIMS_COST
        trial = self._judge(text, until_first_failure, False)
        if self._careful and not trial.failures:
            trial = self._judge(text, True, True)
        self.stops += bool(trial.stopped and trial.stopped.status == "timed_out")
        return trial

    def passes(self, text: str) -> bool:
        if text not in self._passes:
            try:
                self._passes[text] = (
                    self.left > -self.allowed // 4 and not self.gave_up and self._check(text)
                )
            except Stopped:
                self.stops += 1
                self._passes[text] = False
        return self._passes[text]

    def _check(self, text: str) -> bool:
        for calls in (self.calls[:1], self.calls[:3], self.calls):
            for call, part in self.faults(text, calls):
                strict = (
                    call in self._strict and not call.probe
                )  # A probe may say more than is asked.
                if part == "result" and (strict or self._runs[text, call].line != FINISHED):
                    self.calls.sort(key=lambda other: other != call)  # It may catch the next too.
                    return False
        return (self.trusts_hashes and not self.faults(text)) or not self.claims(text).failures
