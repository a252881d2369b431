"""From a wrong answer's failed trial to its cheapest mend. The kit uses it too, without donors."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from autograder.core.course import Course
from autograder.grading.reference import Donor, FreshSeeds, LiveReference, Reference
from autograder.grading.slips import pricing
from autograder.grading.slips.align import Aligned, align, contributing, leading_to, parameters
from autograder.grading.slips.answer import TRANSPLANT, WIDE, Answer, Fix, Kind, Place
from autograder.grading.slips.checking import ALLOWANCES, Checker
from autograder.grading.slips.edits import registry
from autograder.grading.slips.running import EditRunner, Known
from autograder.grading.slips.search import Search
from autograder.grading.slips.syntax import first_error
from autograder.grading.slips.transplant import Transplant, bypassed
from autograder.grading.slips.words import likeness, operations
from autograder.grading.trial import Trial
from autograder.testing.suite import Suites
from autograder.worker.messages import Call
from autograder.worker.process import GraderFault, Stopped
from autograder.worker.session import Session

_LONGEST = 1500  # Expressions in an answer that is still searched.
_ALIGNING_CALLS = 3
_NEAR = 4  # With more differences from the donor, small edits are tried before a transplant.
# Runs that are spent on small edits:
_BEFORE_TRANSPLANT = 500
_BEFORE_SLOW_TRANSPLANT = 12  # As where a model is built.
_FOR_ONE_LINE = 40  # Where one line is replaced. An edit then only names the kind of fault.
_FOR_EACH_LINE = 120  # Of a wider transplant.
_MUCH = 0.4  # Of the work, supplied by a transplant.
_MOST_LINES = 3  # A transplant of more does not show which of them is at fault.


def mendable(course: Course, assignment: str, name: str, reference: Reference) -> bool:
    """A function without parameters is a list of answers, and editing it would be guessing them."""
    wanted = course.config.slips and course.config.assignments[assignment].exercises[name].mend
    return bool(wanted and reference.parameters(name))


class Mend(NamedTuple):
    answer: Answer
    fixes: Sequence[Fix] = ()  # With all of them, the answer passes. Empty if none was found.
    supplied: float = 0  # The share of the mended answer's work that the student did not do.
    first_wrong: str = ""  # The first variable that goes wrong on the public example.
    paid: bool = False  # It passes once the faults that other exercises paid for are mended.
    gave_up: bool = False  # Edited code hit the worker's limits, so some edits went untried.

    def moved_to(self, answer: Answer) -> "Mend":
        """The same mend of an equal answer in another notebook."""
        new = dict(zip(self.answer.rows, answer.rows, strict=True))
        fixes = [
            fix._replace(
                marked=tuple(new[place] for place in fix.marked),
                patch={new[place]: row for place, row in fix.patch.items()},
            )
            for fix in self.fixes
        ]
        return self._replace(answer=answer, fixes=fixes)


def judge(
    suites: Suites, first: Trial, runner: EditRunner, text: str, briefly: bool, fresh: bool = False
) -> Trial:
    """Run the claims on a version. Those that failed go first, and `briefly` a failure ends it.

    `fresh` draws the cases from other seeds.
    """
    failed = [finding.claim for finding in first.failures]
    claims = sorted(first.claims, key=lambda claim: claim not in failed)
    reference = FreshSeeds(first.reference) if fresh else first.reference
    session = runner.standing_in(text)
    trial = Trial(first.exercise, claims, session, reference, first.cpu_seconds, first.passes)
    try:
        return trial.run(suites, until_first_failure=briefly)
    except GraderFault:  # A suite that chokes on our edit must not undo the student's grade.
        return first


@dataclass
class Mender:
    """Versions are tried in `runner`. A mend is confirmed in `clean`, where no search has run."""

    course: Course
    suites: Suites
    trial: Trial
    runner: EditRunner
    clean: Session
    preloads: bool  # Large libraries, whose calls are slow.
    explained: bool = False  # Its outputs are a known mistake's, so the hint says what is wrong.
    refused: bool = False  # A version failed in `clean`.
    _donor: Aligned | None = field(default=None, init=False)

    def confirms(self, text: str) -> bool:
        """Every claim, and then every claim on cases that the search has not seen."""
        seeds = (False, True) if isinstance(self.trial.reference, LiveReference) else (False,)
        runner = replace(self.runner, session=self.clean, cpu_seconds=self.trial.cpu_seconds)
        trials = (judge(self.suites, self.trial, runner, text, True, fresh) for fresh in seeds)
        if any(trial.failures for trial in trials):
            self.clean.close()  # The student's code could keep this version for the next.
            self.refused = True
            return False
        return True

    def mend(self, answer: Answer, example: Call | None = None) -> Mend:
        trial, reference = self.trial, self.trial.reference
        raised = {reply.raised.kind for reply in trial.replies.values() if reply.raised}
        if first_error(answer.text) or answer.size > _LONGEST or "KeyboardInterrupt" in raised:
            return Mend(answer)  # The search lets that through, so that a check can be interrupted.
        if trial.stopped and trial.stopped.idle:
            return Mend(answer)
        grading = isinstance(reference, LiveReference) and not trial.claims[0].public
        known: Callable[[Call], Known | None] = reference.known
        words, donor = reference.words(trial.exercise), None
        if grading:
            assert isinstance(reference, LiveReference)
            work = operations(answer.statements)
            donor = max(reference.donors(trial.exercise), key=lambda d: likeness(d.work, work))
            known, words = donor.known, donor.words
        checker = Checker(
            self.runner, trial, known, self._judge, ALLOWANCES[grading, self.preloads]
        )
        with suppress(Stopped):
            checker.start(answer.text)
            transplant = self._align(donor, answer, checker) if donor and checker.failing else None
            search = Search(checker, registry(self.course.root), words, self._donor)
            while checker.failing:
                mends = sorted(
                    self._mends(answer, search, transplant), key=self._merit, reverse=True
                )
                if mends and self.confirms((mended := answer.fixed(mends[0].fixes)).text):
                    first = self._first_wrong(answer, mended, example, checker, mends[0])
                    return mends[0]._replace(first_wrong=first)
                if not (mends and checker.distrust()):
                    break
            return Mend(answer, gave_up=checker.gave_up and not trial.stopped)
        return Mend(answer, gave_up=not trial.stopped)

    def _judge(self, text: str, briefly: bool, fresh: bool) -> Trial:
        fresh = fresh and isinstance(self.trial.reference, LiveReference)
        return judge(self.suites, self.trial, self.runner, text, briefly, fresh)

    def _align(self, donor: Donor, answer: Answer, checker: Checker) -> Transplant:
        """By use alone if that makes the two nearly equal, and otherwise by values too."""
        name, largest = self.trial.exercise, sorted(checker.calls, key=lambda c: -len(c.arguments))
        for calls in ([], largest[:_ALIGNING_CALLS]):
            ours = [known.changes for known in map(checker.known, calls) if known]
            theirs = [checker.trace(answer, call).changes for call in calls]
            self._donor = align(donor.answer, answer, name, ours, theirs)
            transplant = Transplant(answer, self._donor.tree, name, checker)
            if transplant.distance <= _NEAR or not largest:
                break
        return transplant

    def _mends(
        self, answer: Answer, search: Search, transplant: Transplant | None
    ) -> Iterator[Mend]:
        """Transplant, then shrink each transplant to small edits, then look for fewer edits."""
        checker = search.checker
        edits: list[Fix] = []
        far = transplant and transplant.distance > _NEAR
        first_runs = _BEFORE_SLOW_TRANSPLANT if checker.slow else _BEFORE_TRANSPLANT
        # An answer of another design differs everywhere, so a transplant says little about it.
        if far and (edits := search.run(answer, answer.places, first_runs)):
            yield (mend := self._priced(answer, self._needed(answer, edits, search), search))
            if len(mend.fixes) == 1 and mend.fixes[0].kind is not Kind.OTHER:
                return
        fixes = transplant.fixes() if transplant else []
        located = [self._located(answer, fixes, fix) for fix in fixes]
        if self.explained and [len(places) for places in located] == [1] and not far:
            yield self._priced(answer, fixes, search)
            return
        wide = [
            f
            for f, at in zip(fixes, located, strict=True)
            if len(at) > 1 or f.kind is not Kind.OTHER
        ]
        for fix, places in sorted(zip(fixes, located, strict=True), key=lambda pair: len(pair[1])):
            if far and edits and fix in wide or checker.slow and len(places) == 1:
                continue
            others = [other for other in fixes if other is not fix]
            if fix.kind is Kind.EXTRA and others:  # An edit could only switch the line off.
                continue
            taken = {place for other in others for place in other.patch}
            if fix.kind is Kind.LINE_MISSING:  # Another line may do without the missing step.
                places = set(answer.places)
            runs, most = (_FOR_EACH_LINE * len(places), 4) if fix in wide else (_FOR_ONE_LINE, 1)
            runs = min(runs, checker.left // max(len(wide), 1), _BEFORE_TRANSPLANT)
            found = search.run(answer.fixed(others), places, runs, taken, most)
            if found and len(pricing.faults(found)) <= max(len(fix.marked), 1 + (fix in wide)):
                fixes = others + found
        runs, most = checker.left, 4
        if fixes:
            yield (mend := self._priced(answer, self._needed(answer, fixes, search), search))
            shrunk = len(mend.fixes) == 1 and mend.fixes[0].rule != TRANSPLANT
            if shrunk or far or checker.slow:
                return
            # A short answer of another design is near the donor, and yet is replaced whole.
            runs, most = (_BEFORE_TRANSPLANT, 4) if mend.supplied > _MUCH else (_FOR_EACH_LINE, 1)
        if edits := search.run(answer, answer.places, runs, (), most):
            yield self._priced(answer, self._needed(answer, edits, search), search)

    def _located(self, answer: Answer, fixes: Sequence[Fix], fix: Fix) -> set[Place]:
        """The lines that a transplant changes, or goes round."""
        without = (
            answer.fixed(other for other in fixes if other is not fix) if fixes[1:] else answer
        )
        if first_error(without.text):
            without = answer
        return {*fix.marked, *bypassed(without, answer.fixed(fixes), self.trial.exercise)}

    def _needed(self, answer: Answer, fixes: list[Fix], search: Search) -> list[Fix]:
        """Drop each fix in turn. If one goes round a line, try an edit of that line instead."""
        for fix in fixes.copy() if any(fix.rule != TRANSPLANT for fix in fixes) else ():
            others = [other for other in fixes if other is not fix]
            taken = {place for other in others for place in other.patch}
            if not taken.isdisjoint(fix.patch):  # A later fix of a line holds the earlier ones.
                continue
            if others and search.checker.passes(answer.fixed(others).text):
                fixes = others
            elif fix.kind in (Kind.NAME, Kind.OTHER, Kind.EXTRA) and not search.checker.slow:
                passed = self._located(answer, fixes, fix) - set(fix.marked)
                if passed and (
                    found := search.run(answer.fixed(others), passed, _FOR_EACH_LINE, taken, 1)
                ):
                    fixes = others + found
        return fixes

    def _priced(self, answer: Answer, fixes: Sequence[Fix], search: Search) -> Mend:
        """Adds the share of the work that is supplied."""
        adding = (f.rule == TRANSPLANT or f.kind in (Kind.OTHER, Kind.LINE_MISSING) for f in fixes)
        if len(fixes) <= 2 and not any(adding):  # More small edits can write a short answer.
            return Mend(answer, fixes)
        name, mended = self.trial.exercise, answer.fixed(fixes)
        given = parameters(answer.tree, name)
        work = operations(contributing(mended, name), given)
        done = operations(answer.statements, given)
        if self._donor and any(fix.rule == TRANSPLANT for fix in fixes):
            done |= operations(leading_to(self._donor.tree, self._donor.reproduced, False), given)
        whole = min(work.total(), self.trial.reference.words(name).work or work.total())
        shown = [self._narrowed(answer, fixes, fix, search) for fix in fixes]
        return Mend(answer, shown, min(1, (work - done).total() / max(whole, 1)))

    def _narrowed(self, answer: Answer, fixes: Sequence[Fix], fix: Fix, search: Search) -> Fix:
        """A wide transplant also changes right lines to fit the donor's, so values must choose."""
        if fix.rule != TRANSPLANT:
            return fix
        lines = self._located(answer, fixes, fix)
        if fix.kind is Kind.LINE_MISSING and (undone := lines - set(fix.marked)):
            lines, fix = undone, fix._replace(kind=Kind.OTHER, marked=tuple(sorted(undone)))
        if len(lines) == 1:
            return fix
        if not search.checker.slow and (first := search.evidence(answer).first_wrong(lines)):
            kind = Kind.LINE_MISSING if isinstance(first, ast.Raise) else Kind.FIRST
            return fix._replace(kind=kind, marked=(answer.places[first.lineno - 1],))
        if len(lines) > _MOST_LINES:
            return fix._replace(kind=Kind.TOGETHER, marked=())
        return fix._replace(kind=Kind.TOGETHER) if fix.marked[1:] else fix

    def _merit(self, mend: Mend) -> tuple[bool, float, int]:
        """A mend that tells its faults apart is best, then the cheapest, then small edits."""
        size = self.trial.reference.words(self.trial.exercise).size or mend.answer.size
        share = 1 - sum(pricing.costs(mend.fixes, mend.supplied, pricing.USUAL, size))
        precise = all(fix.kind not in WIDE for fix in mend.fixes)
        return precise, round(share, 6), -sum(fix.rule == TRANSPLANT for fix in mend.fixes)

    def _first_wrong(
        self, answer: Answer, mended: Answer, call: Call | None, checker: Checker, mend: Mend
    ) -> str:
        """The first of the student's variables to take a value that it never has when mended."""
        if call is None or checker.slow or any(f.kind in WIDE for f in mend.fixes):
            return ""
        try:
            theirs, right = (checker.trace(version, call).changes for version in (answer, mended))
        except Stopped:
            return ""
        own = {node.id for node in answer.parents if isinstance(node, ast.Name)}
        names = own & {name for name, _, _ in right}
        return next((c[0] for c in theirs if c not in right and c[0] in names), "")
