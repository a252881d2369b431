"""Where to look first. A value that the solution never has is the first sign of a slip."""

import ast
import builtins
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from autograder.grading.slips.answer import DEFINITIONS, Answer, Place, names_in, spliced
from autograder.grading.slips.words import Words, callee, dotted, tokens
from autograder.worker.edited import ENDLESS, SEE

_WATCHED = (
    *(ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Attribute, ast.Compare, ast.IfExp),
    *(ast.ListComp, ast.DictComp, ast.SetComp, ast.Dict, ast.List),
)
# How unlikely a statement is to hold the fault, on the scale of an edit's cost.
_NEXT_STRAY, _FEEDS_SUSPECT, _UNKNOWN, _HEADING, CLEARED = 0.3, 0.8, 1.0, 1.5, 2.2
_LITERALS = {bool: "bool", int: "int", float: "float", str: "text", type(None): "none"}


class Run(NamedTuple):
    """What one edited answer did on one call."""

    line: int  # The one that raised, or FINISHED, ENDLESS or ELSEWHERE (outside the answer).
    error: str  # The exception's type, and the name that it could not find.
    result: frozenset[int]  # A hash for each part. Empty unless FINISHED.
    seen: Sequence[int]  # Fingerprints: a hash of each intermediate value.


class Trace(NamedTuple):
    run: Run
    watched: Sequence[int]  # For each fingerprint seen, the expression that it came from.
    kinds: dict[int | str, str]  # Of each watched expression, variable and item of a dict.
    changes: Sequence[tuple[str, int, str]]  # A variable, its new fingerprint, and its kind.
    lines: int
    calls: int  # Of Python functions, libraries' too.


def _is_whole(node: ast.AST, parent: ast.AST) -> bool:
    """A tuple that is stored or returned, or the name of a function that is called."""
    if isinstance(node, ast.Tuple):
        unpacked = isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple)
        return isinstance(parent, ast.Assign | ast.Return) and not unpacked
    return isinstance(node, ast.Name) and getattr(parent, "func", None) is node


def _is_handed_back(answer: Answer, name: ast.Name) -> bool:
    """It is only put in a tuple or a dict."""
    match list(answer.above(name))[:2]:
        case [ast.Tuple() | ast.Dict(), ast.Assign() | ast.Return()]:
            return True
        case [ast.Assign([ast.Subscript(_, ast.Constant())]), _]:
            return True
    return False


def _may_have_options(function: ast.AST) -> bool:
    name = dotted(function)
    return bool(name) and not name.startswith("np.") and not hasattr(builtins, name)


def watched_nodes(answer: Answer) -> list[ast.expr]:
    return [
        node
        for node, parent in answer.parents.items()
        if isinstance(node, ast.expr)
        and (isinstance(node, _WATCHED) or _is_whole(node, parent))
        and type(getattr(node, "ctx", None)) not in (ast.Store, ast.Del)
        and (getattr(parent, "func", None) is not node or _may_have_options(node))
        and not isinstance(parent, ast.pattern)
        and not (isinstance(node, ast.Attribute) and isinstance(parent, ast.Attribute))
    ]


def instrumented(answer: Answer) -> str:
    """The answer, reporting the value of each of its expressions."""
    marks = []
    for index, node in enumerate(watched_nodes(answer)):
        start, end = answer.span(node)
        gap = " " * answer.text[start - 1 : start].isalpha()  # As in `return[x]`.
        marks += [(start, 1, index, f"{gap}{SEE}({index},("), (end, 0, 0, "))")]
    return spliced(answer.text, [(at, at, text) for at, _, _, text in sorted(marks)])


class Evidence:
    """What one trace of an answer says about its parts."""

    def __init__(self, answer: Answer, trace: Trace, known: Collection[int], words: Words) -> None:
        self.answer, self.trace, self.words = answer, trace, words
        nodes = watched_nodes(answer)
        self._kinds: dict[ast.AST, str] = {
            nodes[k]: trace.kinds[k] for k in range(len(nodes)) if k in trace.kinds
        }
        self.variables = {k: kind for k, kind in trace.kinds.items() if isinstance(k, str)}
        self._strayed: dict[ast.AST, int] = {}  # When each first had a value that is not known.
        self._agreed: set[ast.AST] = set()
        for time, (index, value) in enumerate(zip(trace.watched, trace.run.seen, strict=False)):
            if value and known and index < len(nodes):
                if value in known:
                    self._agreed.add(nodes[index])
                else:
                    self._strayed.setdefault(nodes[index], time)
        # Right at only some steps of a loop.
        self._went_wrong = self._agreed & self._strayed.keys()
        self._agreed -= self._went_wrong
        self._leanings: dict[tuple[str, int], float] = {}
        names = [node for node in answer.parents if isinstance(node, ast.Name)]
        self.reads = Counter(name.id for name in names if type(name.ctx) is ast.Load)
        self.worked_on = {
            n.id for n in names if type(n.ctx) is ast.Load and not _is_handed_back(answer, n)
        }
        for node in answer.parents:
            if isinstance(node, ast.JoinedStr):
                self.reads.update(n.id for n in ast.walk(node) if isinstance(n, ast.Name))

    @cached_property
    def own(self) -> Words:
        return Words.of(self.answer)

    def kind(self, node: ast.AST) -> str:
        """Such as "int" or "array 5 1". Nothing if it never ran."""
        if isinstance(node, ast.Name):
            return self._kinds.get(node) or self.variables.get(node.id, "")
        if isinstance(node, ast.Constant):
            return _LITERALS.get(type(node.value), "other")
        return self._kinds.get(node, "list" if isinstance(node, ast.Tuple) else "")

    def is_right(self, node: ast.AST) -> bool:
        """Whether it computes only values that the solution has too, and not by chance."""
        computes = isinstance(node, ast.BinOp) or (
            isinstance(node, ast.Call) and not callee(node).startswith("zeros")
        )
        return computes and node in self._agreed and self.kind(node).startswith(("array", "float"))

    def leaning(self, text: str, sign: int) -> float:
        """From 0 to 1: how far adding (1) or dropping (-1) words brings it nearer the solution."""
        if (text, sign) not in self._leanings:
            ours, theirs = self.words.counts, self.own.counts
            more, less = (ours, theirs) if sign > 0 else (theirs, ours)
            gaps = [(0.5 if less[t] else 1) for t in tokens(text) if ours and more[t] > less[t]]
            self._leanings[text, sign] = max(gaps, default=0)
        return self._leanings[text, sign]

    @cached_property
    def crashed(self) -> ast.stmt | None:
        """The innermost statement that holds the line which raised."""
        line = self.trace.run.line
        holding = (s for s in self.answer.statements if s.lineno <= line <= (s.end_lineno or 0))
        return max(holding, key=lambda s: (s.lineno, s.col_offset), default=None)

    def first_wrong(self, lines: Collection[Place]) -> ast.stmt | None:
        """Of the statements on these lines, the one that raised or first had a wrong value.

        A whole number is no evidence: it is mostly a size that the solution does without.
        """
        costs = {
            statement: -1 if statement is self.crashed else cost
            for statement, cost in self.rank_costs().items()
            if self.answer.places[statement.lineno - 1] in lines
            and cost <= _NEXT_STRAY
            and self.kind(getattr(statement, "value", statement)) != "int"
        }
        return min(costs, key=costs.__getitem__, default=None)

    def rank_costs(self) -> dict[ast.stmt, float]:
        """For each statement, how unlikely it is to hold the slip. The lowest is tried first.

        Low: the statement that raised, an endless loop, and the first statements with a value that
        the solution never has. High: one whose value is right, or that a crash kept from running.
        """
        statements = self.answer.statements
        reads = {s: self._names(s, ast.Load) for s in statements}
        cleared: set[ast.stmt] = set()
        needed_by_right: set[str] = set()
        for statement in reversed(statements):
            value = getattr(statement, "value", None)
            plain = isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name)
            written = self._names(statement, ast.Store)
            serves = written <= needed_by_right and value not in self._went_wrong
            if plain and value and (self.is_right(value) or serves):
                cleared.add(statement)
            needed_by_right -= written
            for node in statements[statement]:
                if isinstance(node, ast.Name) and type(node.ctx) is ast.Load:
                    right = statement in cleared or any(map(self.is_right, self.answer.above(node)))
                    needed_by_right |= {node.id} if right else set()
        times: dict[ast.stmt, int] = {}
        for statement in statements:
            value = getattr(statement, "value", None) or getattr(statement, "test", None)
            parts = [value, *value.elts] if isinstance(value, ast.Tuple) else [value]
            if isinstance(statement, ast.Expr) and isinstance(value, ast.Call):
                parts += value.args  # As in `items.append(value)`.
            strays = [self._strayed[part] for part in parts if part in self._strayed]
            mask = isinstance(statement, ast.Assign) and isinstance(value, ast.Compare)
            if strays and statement not in cleared and not mask:
                times[statement] = min(strays)
        costs = {s: CLEARED if s in cleared else _UNKNOWN for s in statements}
        spoilt: set[str] = set()
        for rank, statement in enumerate(sorted(times, key=times.__getitem__)):
            if not reads[statement] & spoilt:
                costs[statement] = _NEXT_STRAY * min(rank, 2)
            spoilt |= self._names(statement, ast.Store)
        # A value that the solution has only halfway through a line lacks its last step.
        suspects = [s for s in times if costs[s] < _UNKNOWN]
        suspects += (s for s in statements if isinstance(s, ast.Return) and not suspects)
        for statement in cleared:
            if any(self._names(statement, ast.Store) & reads[suspect] for suspect in suspects):
                costs[statement] = _FEEDS_SUSPECT
        for statement in statements:
            if isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom)):
                costs[statement] = _HEADING
            elif isinstance(statement, ast.While) and self.trace.run.line == ENDLESS:
                costs[statement] = 0
            elif isinstance(statement, ast.Return) and not times:
                costs[statement] = _NEXT_STRAY  # Every value is right, but how is it handed back?
        if crashed := self.crashed:
            loops = [s for s in self.answer.above(crashed) if isinstance(s, ast.For | ast.While)]
            last = (loops[-1] if loops else crashed).end_lineno or 0
            for statement, own in statements.items():
                if statement.lineno > last and not any(node in self._kinds for node in own):
                    costs[statement] += CLEARED  # It never ran.
                elif self._names(statement, ast.Store) & reads[crashed]:
                    costs[statement] = min(costs[statement], _FEEDS_SUSPECT)
            costs[crashed] = _NEXT_STRAY / 2 if times else 0
        return costs

    def _names(self, statement: ast.stmt, context: type) -> set[str]:
        return names_in(self.answer.statements[statement], context)
