"""Find the fewest statements of a donor's that make an answer pass. That locates its faults.

The answer and the aligned donor are compared as a diff compares two files. With every difference
made, the answer is the donor, and passes. Differences are then undone for as long as it still does.
"""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from typing import Any

from autograder.grading.slips.align import contributing, definition, helpers
from autograder.grading.slips.answer import (
    DEFINITIONS,
    TRANSPLANT,
    Answer,
    Change,
    Fix,
    Kind,
    Place,
    is_idle,
    names_in,
    spliced,
)
from autograder.grading.slips.checking import Checker
from autograder.grading.slips.words import callee, dotted, label, likeness, operands, operations

_BLOCKS = (ast.For, ast.While, ast.If, *DEFINITIONS)
_ALIKE = 0.3  # Two statements with less in common are not versions of each other.
_FEW = 7  # Among this many differences, every pair is tried.


@dataclass(frozen=True, eq=False)
class _Difference:
    change: Change
    old: Any  # The student's node that goes, if any.
    new: Any  # The donor's that comes, if any.
    line: int  # Of the answer's text: where `old` starts, or the line that `new` follows.

    def names(self, context: type) -> set[str]:
        nodes = [n for node in (self.old, self.new) if node for n in ast.walk(node)]
        defined = {n.name for n in nodes if isinstance(n, DEFINITIONS) and context is ast.Store}
        return names_in(nodes, context) | defined


def _words(node: ast.AST, exact: bool) -> tuple[Any, ...]:
    """Unless `exact`, these are equal for `keras.layers.Dense(units=1)` and `Dense(1)`."""
    plain = [getattr(node, field, None) for field in ("id", "attr", "arg")]
    plain += map(type, getattr(node, "ops", [getattr(node, "op", None)]))
    if exact or hasattr(node, "body") or isinstance(node, ast.Slice | ast.JoinedStr):
        return (ast.dump(node),)
    return label(node), *plain, *(_words(part, exact) for part in operands(node))


def _is_alias(statement: ast.stmt) -> bool:
    """As in `layers = keras.layers`. It must stay while other lines keep their own spelling."""
    if isinstance(statement, ast.Assign):
        return "." in dotted(statement.value)
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _paired(theirs: Sequence[Any], ours: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Both lists in order, with the likest nodes side by side, and None beside the others."""

    @cache
    def sets(node: ast.AST) -> set[str]:
        return names_in(ast.walk(node), ast.Store)

    @cache
    def work(node: ast.AST) -> Any:
        inside: list[ast.AST] = [n for n in ast.walk(node) if isinstance(n, ast.stmt)] or [node]
        return operations(inside, {n.id for n in ast.walk(node) if isinstance(n, ast.Name)})

    def gain(a: ast.AST, b: ast.AST) -> float:
        if hasattr(a, "body") or hasattr(b, "body"):
            same = type(a) is type(b) and isinstance(a, _BLOCKS)
            return 1 + likeness(work(a), work(b)) if same else -1
        if isinstance(a, ast.Return) != isinstance(b, ast.Return):
            return -1
        same = isinstance(a, ast.Return) or not sets(a).isdisjoint(sets(b))
        return likeness(work(a), work(b)) + same - _ALIKE

    @cache
    def best(i: int, j: int) -> tuple[float, list[tuple[Any, Any]]]:
        if i == len(theirs) or j == len(ours):
            return 0, [*((a, None) for a in theirs[i:]), *((None, b) for b in ours[j:])]
        a, b = theirs[i], ours[j]
        steps = [(gain(a, b), (a, b), best(i + 1, j + 1))]
        steps += [(0, (a, None), best(i + 1, j)), (0, (None, b), best(i, j + 1))]
        score, pair, rest = max(steps, key=lambda step: step[0] + step[2][0])
        return score + rest[0], [pair, *rest[1]]

    return best(0, 0)[1]


@dataclass
class _Diff:
    answer: Answer
    key: Callable[[ast.AST], object]  # Nodes with equal keys are taken to be equal.
    skipped: Collection[ast.AST]  # Helpers that are compared with their twins, and aliases.

    def _replace(self, old: Any, new: Any, text: str = "") -> _Difference:
        return _Difference((*self.answer.span(old), text or ast.unparse(new)), old, new, old.lineno)

    def blocks(
        self, theirs: list[ast.stmt], ours: list[ast.stmt], pair: bool = True
    ) -> Iterator[_Difference]:
        a, b = (
            [s for s in block if not is_idle(s) and s not in self.skipped]
            for block in (theirs, ours)
        )
        answer, last = self.answer, None if theirs[0] in a else theirs[0]
        apart = [*((s, None) for s in a), *((None, s) for s in b)]
        for old, new in _paired(a, b) if pair else apart:
            if old is None:
                assert new
                change = answer.beside(last or theirs[0], ast.unparse(new), after=bool(last))
                line = last.end_lineno or 0 if last else theirs[0].lineno - 1
                yield _Difference(change, None, new, line)
            elif new is None:
                elif_ = answer.source(old).startswith("elif")
                yield self._replace(old, None, "else: pass" if elif_ else "pass")
            elif isinstance(old, _BLOCKS):
                yield from self.compound(old, new)
            else:
                yield from self._parts(old, new)
            last = old or last

    def compound(self, old: Any, new: Any, pair: bool = True) -> Iterator[_Difference]:
        if isinstance(old, ast.For):
            theirs, ours = (ast.Tuple([s.target, s.iter], ast.Load()) for s in (old, new))
            start, end = self.answer.span(old)[0], self.answer.span(old.iter)[1]
            text = f"for {ast.unparse(new.target)} in {ast.unparse(new.iter)}"
            if self.key(theirs) != self.key(ours):
                change = start, self.answer.text.index(":", end), text
                yield _Difference(change, theirs, ours, old.lineno)
        elif isinstance(old, ast.While | ast.If):
            yield from self._parts(old.test, new.test)
        elif isinstance(old, ast.FunctionDef):
            for a, b in zip(old.args.defaults[::-1], new.args.defaults[::-1], strict=False):
                yield from self._parts(a, b)
        yield from self.blocks(old.body, new.body, pair)
        if getattr(old, "orelse", None):
            yield from self.blocks(old.orelse, new.orelse)
        elif getattr(new, "orelse", None):
            text = ast.unparse(ast.If(new.test, [ast.Pass()], new.orelse)).split("\n", 2)[2]
            added = ast.Module(new.orelse, [])
            yield _Difference(self.answer.beside(old, text), None, added, old.end_lineno)

    def _parts(self, old: Any, new: Any) -> Iterator[_Difference]:
        """Of a statement on several lines, only the parts that differ."""
        if self.key(old) == self.key(new):
            return
        pairs: list[tuple[Any, Any]] = []
        match (old, new) if old.lineno < old.end_lineno else None:
            case ast.Assign([a], x), ast.Assign([b], y) if self.key(a) == self.key(b):
                pairs = [(x, y)]
            case (ast.Return(x), ast.Return(y)) | (ast.Expr(x), ast.Expr(y)) if x and y:
                pairs = [(x, y)]
            case ast.List([_, *_]) | ast.Tuple([_, *_]), ast.List() | ast.Tuple():
                pairs = _paired(old.elts, new.elts)
            case ast.Dict(), ast.Dict() if len(old.keys) == len(new.keys) and all(old.keys):
                values = {self.key(k): v for k, v in zip(new.keys, new.values, strict=True) if k}
                if values.keys() == set(map(self.key, old.keys)):
                    pairs = [
                        (v, values[self.key(k)]) for k, v in zip(old.keys, old.values, strict=True)
                    ]
            case ast.Call(), ast.Call() if callee(old) == callee(new) and len(old.args) == len(
                new.args
            ):
                named = {keyword.arg: keyword for keyword in new.keywords}
                pairs = list(zip(old.args, new.args, strict=True))
                pairs += [(k, named.pop(k.arg, None)) for k in old.keywords]
                pairs += [(None, keyword) for keyword in named.values()]
        if not any(a for a, _ in pairs):
            yield self._replace(old, new)
            return
        last, first = None, next(a for a, _ in pairs if a)
        for a, b in pairs:
            if a and b:
                yield from self._parts(a, b)
            elif a:
                yield self._replace(a, None, "**{}" if isinstance(a, ast.keyword) else "*[]")
            else:
                at = self.answer.span(last)[1] if last else self.answer.span(first)[0]
                text = (", {}" if last else "{}, ").format(ast.unparse(b))
                yield _Difference((at, at, text), None, b, (last or first).end_lineno)
            last = a or last


def _changes(differences: Sequence[_Difference]) -> list[Change]:
    return sorted((d.change for d in differences), key=lambda change: change[:2])


def _fewest(
    kept: list[_Difference], passes: Callable[[Sequence[_Difference]], bool], thorough: bool
) -> list[_Difference]:
    def undo(group: Sequence[_Difference]) -> bool:
        rest = [d for d in kept if d not in group]
        if undone := 0 < len(rest) < len(kept) and passes(rest):
            kept[:] = rest
        return undone

    def halve(group: list[_Difference]) -> None:
        if not undo(group) and len(group) > 1:
            halve(group[: len(group) // 2])
            halve(group[len(group) // 2 :])

    for difference in kept if thorough else ():
        if passes([difference]):
            return [difference]
    halve(kept.copy())
    size = len(kept) + 1
    while size > (size := len(kept)) > 1:
        for difference in kept.copy():
            undo([difference])
        # The lines that fill a list, say, work only together: the student's, or else the donor's.
        for name in sorted({name for d in kept for name in d.names(ast.Store)}):
            undo([d for d in kept if name in d.names(ast.Store) | d.names(ast.Load)])
        for pair in combinations(kept.copy(), 2) if thorough and len(kept) <= _FEW else ():
            if undo(pair) or undo([d for d in kept if d not in pair]):
                break
    return kept


class Transplant:
    def __init__(self, answer: Answer, donor: ast.Module, name: str, checker: Checker) -> None:
        self._answer, self._checker = answer, checker
        self._old, new = definition(answer.tree, name), definition(donor, name)
        self._new = None
        if new and type(self._old) is type(new):  # The donor's helpers go inside it.
            body = [*(statement for statement in donor.body if statement is not new), *new.body]
            self._new = type(new)(**{**vars(new), "body": body})
        theirs, ours = helpers(answer.tree, name), helpers(donor, name)
        self._helpers = {theirs[n]: ours[n] for n in theirs if n in ours}
        self.differences = self._differences(pair=True)
        others = (helper for helper in theirs.values() if helper not in self._helpers)
        self.distance = len(self.differences) + sum(len(helper.body) + 2 for helper in others)

    def _differences(self, pair: bool) -> list[_Difference]:
        # Where a run is slow, differences of spelling are not worth a run each.
        twins = self._helpers if pair else {}
        key = cache(partial(_words, exact=not self._checker.slow))
        statements = self._answer.statements if self._checker.slow else ()
        diff = _Diff(self._answer, key, {*twins, *twins.values(), *filter(_is_alias, statements)})
        pairs = [*twins.items(), (self._old, self._new)] if self._new else []
        return [d for old, new in pairs for d in diff.compound(old, new, pair)]

    def _passes(self, differences: Sequence[_Difference]) -> bool:
        return self._checker.passes(spliced(self._answer.text, _changes(differences)))

    def fixes(self) -> list[Fix]:
        """One for each group of needed differences, or [] if the answer fails with them all."""
        for pair in (True, False):
            differences = self.differences.copy() if pair else self._differences(pair)
            if differences and self._passes(differences):
                needed = _fewest(differences, self._passes, not self._checker.slow)
                return [_as_fix(self._answer, group) for group in _grouped(self._answer, needed)]
        return []


def _grouped(answer: Answer, differences: list[_Difference]) -> list[list[_Difference]]:
    """Those of one line belong together. So does a step with those that start or stop using it."""
    lines = {d: answer.patch_for([d.change]).keys() for d in differences}

    def serves(a: _Difference, b: _Difference) -> bool:
        if a.old and b.new and not (a.new or b.old):  # It is moved, or written again elsewhere.
            heads = {ast.unparse(node).partition("(")[0] for node in (a.old, b.new)}
            if len(heads) == 1:
                return True
        if not (a.old and a.new):
            return not a.names(ast.Store).isdisjoint(b.names(ast.Load) | b.names(ast.Store))
        old, new = (names_in(ast.walk(n), ast.Load) if n else set() for n in (b.old, b.new))
        return not a.names(ast.Store).isdisjoint(old ^ new)

    groups: list[list[_Difference]] = []
    for d in differences:
        near = [
            g for g in groups if any(lines[d] & lines[e] or serves(d, e) or serves(e, d) for e in g)
        ]
        groups = [g for g in groups if g not in near]
        groups.append([e for e in differences if e is d or any(e in g for g in near)])
    return groups


def _as_fix(answer: Answer, group: list[_Difference]) -> Fix:
    """Marks the lines that go, or else the one after which a step is missing."""
    gone = [d for d in group if d.old]
    kind = Kind.OTHER if any(d.new for d in group) else Kind.EXTRA
    if kind is Kind.OTHER and all(isinstance(d.old, ast.Raise) for d in gone):
        kind = Kind.LINE_MISSING
    lines = [d.line for d in gone]
    if not gone and (undone := [line for d in group for line in _set_in_vain(answer, d)]):
        kind, lines = Kind.OTHER, undone
    marked = {answer.places[line - 1] for line in lines or [group[-1].line]}
    return answer.fix(kind, TRANSPLANT, marked, _changes(group))


def _set_in_vain(answer: Answer, added: _Difference) -> list[int]:
    """The line whose value an added assignment replaces before anything has read it."""
    sets = added.names(ast.Store) - added.names(ast.Load)
    earlier = [s for s in answer.statements if s.lineno <= added.line]
    for statement in reversed(earlier) if isinstance(added.new, ast.Assign) else ():
        if sets & names_in(answer.statements[statement], ast.Load):
            break
        if sets & names_in(answer.statements[statement], ast.Store):
            beside = answer.block(statement)[-1].end_lineno or 0
            return [statement.lineno] if added.line <= beside else []
    return []


def _is_setup(statement: ast.stmt) -> bool:
    return isinstance(statement, DEFINITIONS) or _is_alias(statement)


def bypassed(answer: Answer, mended: Answer, name: str) -> set[Place]:
    """The student's lines that the result rested on, and that the mend changes or goes round."""
    before, after = (
        {
            (version.places[s.lineno - 1], version.lines[s.lineno - 1])
            for s in contributing(version, name)
            if not _is_setup(s)
        }
        for version in (answer, mended)
    )
    return {place for place, _ in before - after}
