"""Try small edits of some statements, the likeliest first, until the answer passes.

The worker runs each edit on one call that shows the fault. An edit whose result is the solution's
goes to the Checker. One that only brings the answer nearer is a partial fix: the search starts
again from it, which finds a second slip. Every bound is a count.
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count, islice
from typing import Any, NamedTuple

from autograder.grading.slips.align import Aligned
from autograder.grading.slips.answer import Answer, Edit, Fix, Kind, Place, main_part, spliced
from autograder.grading.slips.checking import Checker
from autograder.grading.slips.edits.scope import PLAUSIBLE, Rule, Scope, family
from autograder.grading.slips.running import Known
from autograder.grading.slips.suspects import Evidence, Run
from autograder.grading.slips.syntax import first_error
from autograder.grading.slips.words import Words, dotted
from autograder.worker.edited import CHANGED_ARGUMENTS, ENDLESS, FINISHED, Slot
from autograder.worker.process import Stopped

_MOST_EDITS = 4
_REPEATED = 1.5  # Off the cost of an edit like one already made: a misunderstanding is repeated.
_EVERYWHERE = 0.3  # On the cost of an edit that is made in every copy of a call.
# The shares of a round's runs that single edits get, before each partial fix is followed.
_TURNS = (0.15, 0.3, 0.4)
# The share of the runs left that a partial fix gets: unsure, sure, and like an earlier one.
_TO_FOLLOW = (0.2, 0.6, 1)
# NumPy never finishes with a list that holds itself, and no count of lines would stop it.
_HOLDS_ITSELF = re.compile(
    r"(\w+)(?:\.append\(|\.insert\(\w+, |\[[^=]*\] = | \+= (?=[(\[]+\1))[(\[]*\1(?:[)\],]|$)"
)


@dataclass
class Search:
    checker: Checker
    rules: Sequence[Rule]
    words: Words
    donor: Aligned | None

    def run(
        self,
        answer: Answer,
        places: Collection[Place],
        runs: int,
        fixed: Collection[Place] = (),
        most_edits: int = _MOST_EDITS,
    ) -> list[Fix]:
        """The edits at `places` that mend the answer, or []. The `fixed` lines stay."""
        try:
            if min(runs, self.checker.left) > 0 and not first_error(answer.text):
                return _Round(self, answer, _Bounds(places, fixed, most_edits)).run(runs)
        except Stopped:
            self.checker.stops += 1
        return []

    def evidence(self, answer: Answer) -> Evidence:
        return _Round(self, answer, _Bounds((), (), 0)).evidence


class _Bounds(NamedTuple):
    places: Collection[Place]
    fixed: Collection[Place]
    most_edits: int


class _PartialFix(NamedTuple):
    sure: bool  # Some value became right. Otherwise the answer merely runs further.
    merit: float
    edit: Edit


def _everywhere(answer: Answer, edit: Edit) -> Edit | None:
    """The same edit of every copy of a call."""
    (start, end, new), *more = edit.changes
    old = answer.text[start:end]
    if more or not old.endswith(")") or answer.text.count(old) < 2:
        return None
    spans = [found.span() for found in re.finditer(re.escape(old), answer.text)]
    return edit._replace(changes=tuple((*s, new) for s in spans), at=tuple(s[0] for s in spans))


def _at_its_source(answer: Answer, edit: Edit) -> tuple[ast.stmt, Edit] | None:
    """An edit that adds a step to a variable where it is used, made where it is set instead."""
    (start, end, new), *more = edit.changes
    old = answer.text[start:end]
    # A wrong shape comes through a formula unchanged.
    formula = re.findall(r"\w+", old) if edit.kind is Kind.SHAPE and "[" not in old else []
    names = formula or [re.sub(r"^(?:float|int)\((\w+)\)$", r"\1", old)]
    assignments = (s for s in answer.statements if isinstance(s, ast.Assign))
    setters = [s for s in assignments if dotted(s.targets[0]) in names]
    if more or not old or edit.kind not in (Kind.MISSING, Kind.SHAPE) or len(setters) != 1:
        return None
    name, value = dotted(setters[0].targets[0]), setters[0].value
    text = re.sub(rf"\b{name}\b", lambda _: f"({answer.source(value)})", new.replace(old, name))
    span = answer.span(value)
    return setters[0], edit._replace(changes=((*span, text),), at=span[:1])


class _Round:
    """The search for one edit of one version of the answer."""

    def __init__(
        self, search: Search, answer: Answer, bounds: _Bounds, earlier: "_Round | None" = None
    ) -> None:
        self.search, self.answer, self.bounds = search, answer, bounds
        checker = self.checker = search.checker
        self.faults = checker.faults(answer.text)
        wrong = (
            c
            for part in ("result", "arguments")
            for c in checker.trial.replies
            if (c, part) in self.faults
        )
        wrong_first = sorted(wrong, key=lambda call: call not in checker.failing)
        self.call = [*wrong_first, *checker.failing][0]
        goal = checker.known(self.call) or Known(frozenset(), frozenset(), 0)
        trace = checker.trace(answer, self.call)
        # A changed argument is looked at only once the result is right.
        self.arguments_too = trace.run.result - goal.result == {CHANGED_ARGUMENTS}
        ignored = set() if self.arguments_too else {CHANGED_ARGUMENTS}
        self.goal, self.base = (
            goal.result - ignored,
            trace.run._replace(result=trace.run.result - ignored),
        )
        # Whether hashes can tell a right edit. A model's description may be right and not ours.
        self.exact = checker.is_strict(self.call) and self.goal != self.base.result
        self.evidence = Evidence(answer, trace, goal.values, search.words)
        # What an earlier version had right is no gain, or two edits could undo each other for ever.
        self.had: frozenset[int] = self.base.result.union(
            self.base.seen, earlier.had if earlier else ()
        )
        self.unseen = goal.values - self.had
        self.made: list[str] = earlier.made.copy() if earlier else []  # The rules of its edits.
        self.most_lines = 800 if self.base.line == ENDLESS else 1000 + 4 * trace.lines
        # One run of a long answer, or of one that leans on a slow library, counts as several.
        self.weight = 1
        if not checker.heavy:
            self.weight += min(trace.lines, self.most_lines) // 200
            self.weight += 0 if self.call.probe else min(trace.calls // 1000, 20)
        self.results = {self.base.result}
        self.partial: list[_PartialFix] = []

    def run(self, runs: int) -> list[Fix]:
        checker, candidates = self.checker, self._candidates()
        until, done = checker.spent + runs, 0
        several: list[Fix] = []
        for turn in (*_TURNS, 1):
            while done < turn * runs and checker.spent < until and checker.left > 0:
                size = 1 if checker.slow else min(4 + done // 2, 48)
                if not (chunk := list(islice(candidates, size))):
                    break
                before = checker.spent
                checker.spent += len(chunk) * self.weight
                for (statement, edit), run in zip(chunk, self._each(chunk), strict=True):
                    if found := self._weigh(statement, edit, run):
                        return [self._fix(found)]
                done += checker.spent - before
                if any(p.sure and p.edit.rule in self.made for p in self.partial):
                    break
            if several:  # Two edits may only hide what one would mend, so one had another turn.
                break
            if self.partial and checker.left > 0 and len(self.made) + 1 < self.bounds.most_edits:
                best = max(self.partial, key=lambda partial: partial[:2])
                self.partial.remove(best)
                share = _TO_FOLLOW[best.sure + (best.sure and best.edit.rule in self.made)]
                several = self._follow(best.edit, int((until - checker.spent) * share))
                if several and (self.made or checker.slow):
                    break
        return several

    def _candidates(self) -> Iterator[tuple[ast.stmt, Edit]]:
        """Every edit, the cheapest first. A rule makes its edits only when their turn comes."""
        answer, order, seen = self.answer, count(), set()
        heap: list[tuple[float, int, float, Scope, Any]] = []
        for statement, cost in self.evidence.rank_costs().items():
            part = statement if not hasattr(statement, "body") else main_part(statement)
            lines = answer.places[
                statement.lineno - 1 : part and part.end_lineno or statement.lineno
            ]
            if any(place in self.bounds.places for place in lines):
                scope = Scope(self.evidence, statement, self.search.donor)
                heappush(heap, (cost / 2 - 1, next(order), cost, scope, None))
        while heap:
            total, _, cost, scope, item = heappop(heap)
            if item is None:
                for rule, node, extra in scope.applicable(self.search.rules, cost):
                    heappush(heap, (extra + rule.least, next(order), extra, scope, (rule, node)))
            elif not isinstance(item, Edit):
                for edit in item[0].make(scope, item[1]):
                    total = cost + edit.cost - _REPEATED * (edit.rule in self.made)
                    heappush(heap, (total, next(order), cost, scope, edit))
                    if edit.cost <= PLAUSIBLE and (repeated := _everywhere(answer, edit)):
                        heappush(heap, (total + _EVERYWHERE, next(order), cost, scope, repeated))
            elif item.changes not in seen:
                seen.add(item.changes)
                if not _HOLDS_ITSELF.match(scope.changed(scope.statement, item)):
                    yield scope.statement, item._replace(cost=total)

    def _each(self, chunk: list[tuple[ast.stmt, Edit]]) -> list[Run]:
        """Run each edit on `self.call`. Edits of one expression compile together, for speed."""
        answer = self.answer
        groups: dict[tuple[int, int] | int, list[tuple[int, str]]] = {}
        for position, (statement, edit) in enumerate(chunk):
            part = main_part(statement)
            start, end = answer.span(part) if part else (0, -1)
            whole = edit.changes[0][:2] == answer.span(statement) or edit.changes[-1][0] == end
            if start <= edit.changes[0][0] and edit.changes[-1][1] <= end and not whole:
                inside = [(left - start, right - start, new) for left, right, new in edit.changes]
                text = spliced(answer.text[start:end], inside)
                text = text.replace("\\\n", " ").replace("\n", " ")
                groups.setdefault((start, end), []).append((position, text))
            else:
                groups[position] = [(position, spliced(answer.text, edit.changes))]
        sources: list[tuple[str, Slot | None]] = [
            (answer.text, (*key, [text for _, text in group]))
            if isinstance(key, tuple)
            else (group[0][1], None)
            for key, group in groups.items()
        ]
        runs = self.checker.runner.each(sources, [self.call], self.most_lines, self.arguments_too)
        positions = [position for group in groups.values() for position, _ in group]
        return [run for _, run in sorted(zip(positions, runs, strict=True))]

    def _weigh(self, statement: ast.stmt, edit: Edit, run: Run) -> Edit | None:
        """Returns the edit, or a better form of it, if it mends. Notes a partial fix."""
        goal, base, slow = self.goal, self.base, self.checker.slow
        if run.line == FINISHED:
            gained = len((run.result - base.result) & goal)
            lost = len((base.result - run.result) & goal)
            if run.result == goal != base.result and not slow:
                return self._try_all_calls(edit)
            new = run.result not in self.results or (run.result == goal and not slow)
            self.results.add(run.result)
            hopeful = lost <= gained + 1 and (gained or not (lost or (slow and goal)))
            if not self.exact and new and hopeful:
                return self._ask_claims(edit, gained)
            if gained > lost and base.line == FINISHED and run.result & goal - self.had:
                # The claims may leave the other parts free, as they may the order of a cache.
                if new and not (lost or self.partial[2:]) and self._ask_claims(edit, 0):
                    return edit
                self.partial.append(_PartialFix(not lost, gained - edit.cost / 4, edit))
                return None
        part, right = main_part(statement), len(run.result & goal)
        telling = part and family(self.evidence.kind(part)) in ("array", "float", "")
        if telling and not self.unseen.isdisjoint(run.seen):
            if base.line != FINISHED or (run.line == FINISHED and base.result & goal <= run.result):
                self.partial.append(_PartialFix(True, right - edit.cost, edit))
        elif edit.kind is Kind.UNDEFINED and run.error != base.error and edit.cost < 0:
            self.partial.append(_PartialFix(True, -edit.cost, edit))
        elif base.line != FINISHED and (run.line == FINISHED or run.line > base.line > 0):
            self.partial.append(_PartialFix(False, right - 2 * edit.cost, edit))
        return None

    def _try_all_calls(self, edit: Edit) -> Edit | None:
        text = spliced(self.answer.text, edit.changes)
        if self._mends(edit):
            moved = _at_its_source(self.answer, edit)  # So that the earlier line is marked.
            plain = edit.kind is Kind.SHAPE or self.base.line == FINISHED
            return moved[1] if moved and plain and self._mends(moved[1]) else edit
        # An edit that spoils a call which was right has gained the others by chance.
        right = [call for call in self.checker.calls if (call, "result") not in self.faults]
        spoils = any(part == "result" for _, part in self.checker.faults(text, right[:3]))
        if not spoils and (left := self.checker.faults(text)) < self.faults:
            merit = 100 + len(self.faults - left) - edit.cost / 2
            self.partial.append(_PartialFix(True, merit, edit))
        return None

    def _mends(self, edit: Edit) -> bool:
        passes = self.checker.passes(spliced(self.answer.text, edit.changes))
        return passes and self._fix(edit).patch.keys().isdisjoint(self.bounds.fixed)

    def _ask_claims(self, edit: Edit, gained: int) -> Edit | None:
        """With nothing gained, an edit matters only if it mends, so the first failure ends it."""
        text = spliced(self.answer.text, edit.changes)
        trial = self.checker.claims(text, until_first_failure=not gained)
        if not trial.failures:
            return edit if self._fix(edit).patch.keys().isdisjoint(self.bounds.fixed) else None
        if gained and (better := trial.share - self.checker.trial.share) >= 0:
            sure = self.base.line == FINISHED or self.checker.slow
            self.partial.append(_PartialFix(sure, gained + 100 * better - edit.cost, edit))
        return None

    def _fix(self, edit: Edit) -> Fix:
        return self.answer.fix(edit.kind, edit.rule, map(self.answer.place, edit.at), edit.changes)

    def _follow(self, edit: Edit, runs: int) -> list[Fix]:
        """Make a partial fix, and search again from there."""
        if (moved := _at_its_source(self.answer, edit)) and self.exact:
            here, there = self._each([(moved[0], edit), moved])
            edit = moved[1] if here[:3] == there[:3] else edit
        fix = self._fix(edit)
        edited = self.answer.fixed([fix])
        if first_error(edited.text) or not fix.patch.keys().isdisjoint(self.bounds.fixed):
            return []
        later = _Round(self.search, edited, self.bounds, self)
        later.made.append(edit.rule)
        # What was right before must stay right.
        found = later.run(runs) if later.faults <= self.faults else []
        return [fix, *found] if found else []
