"""Questions about a variable's shape, or its value on a tiny input, at a marked line."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from autograder.testing.trees import leaves, same
from autograder.viva import inputs
from autograder.viva.listing import Listing, parse
from autograder.viva.probe import RECORD
from autograder.viva.questions import Question, Worth
from autograder.viva.wording import literal, with_shapes, with_values
from autograder.viva.working import WorkingAnswer

_DRAWS = 24  # Of inputs, for one question.
_ENOUGH_DRAWS = 3  # That give a good question.
_LONGEST_SHAPES, _LONGEST_VALUES, _LONGEST_PART = 260, 200, 36  # Characters.
# What can be worked out in the head:
_MOST_STEPS = 70  # Values of expressions, up to the marked line.
_MOST_ENTRIES = 4  # In the answer, and in each array of the input.
_LARGEST, _LARGEST_SIZE = 100, 20
_FRACTION = 8  # Every number on the way is a whole number of eighths, or of tenths.
_RECORDED = (ast.BinOp, ast.Call, ast.Compare, ast.Tuple, ast.List)
_SHAPED_BY_VALUES = re.compile(r"unique|nonzero|argwhere|bincount")
_GUESSES = {0, 0.5, 1, -1}
_UNKNOWABLE = re.compile(r"random|empty|linalg|fft|\bset\(|\bhash\(|\bid\(")

Records = list[tuple[int, Any]]
Options = Iterator[tuple[float, Question]]  # Each with its rank.


class Spot(NamedTuple):
    """A place where a traced function records a value."""

    line: int
    name: str = ""  # A variable that the line has just set, or `return`. Otherwise a part of it.
    part: str = ""  # The text of that part, if it is short enough to ask about.
    depth: int = 0  # How many of the function's lines go into the value. 0 for an argument.


class _Tracer(ast.NodeTransformer):
    """Rewrites a function to record its arguments, its expressions and each variable it sets."""

    def __init__(self, listing: Listing, function: str) -> None:
        self.spots: list[Spot] = []
        self._listing = listing
        self._sources: dict[str, set[int]] = {}  # The lines that go into each variable.
        tree = parse(listing.source)
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name == function:
                names = [a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)]
                start = [self._record_name(Spot(node.lineno, name)) for name in names]
                self.generic_visit(node)
                node.body[:0] = start
        self.source = ast.unparse(tree)

    def _record(self, spot: Spot, value: ast.expr) -> ast.expr:
        self.spots.append(spot)
        return ast.Call(ast.Name(RECORD), [ast.Constant(len(self.spots) - 1), value], [])

    def _record_name(self, spot: Spot) -> ast.stmt:
        return ast.Expr(self._record(spot, ast.Name(spot.name)))

    def _lines_into(self, node: ast.stmt) -> set[int]:
        read = (n.id for n in ast.walk(node) if isinstance(n, ast.Name))
        return {node.lineno}.union(*(self._sources.get(name, ()) for name in read))

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.arguments | ast.pattern):
            return node
        if isinstance(
            node, ast.FunctionDef
        ):  # Its variables are not asked about, but its work counts.
            first = len(self.spots)
            self.generic_visit(node)
            self.spots[first:] = [Spot(spot.line) for spot in self.spots[first:]]
            return node
        if isinstance(node, ast.Return) and node.value:
            spot = Spot(node.lineno, "return", depth=len(self._lines_into(node)))
            return ast.Return(self._record(spot, self.visit(node.value)))
        if isinstance(node, ast.stmt) and (names := _set_by(node)):
            lines = self._lines_into(node)
            self._sources |= dict.fromkeys(names, lines)
            after = [self._record_name(Spot(node.lineno, name, depth=len(lines))) for name in names]
            return [self.generic_visit(node), *after]
        if isinstance(node, ast.Subscript):  # A slice is no value of its own.
            node.value = self.visit(node.value)
            if any(isinstance(part, ast.Compare) for part in ast.walk(node.slice)):
                node.slice = self.visit(node.slice)
            return node
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not (is_read and isinstance(node, _RECORDED)):
            return self.generic_visit(node)
        text = self._listing.text_of(node) if node.lineno == node.end_lineno else ""
        self.generic_visit(node)
        return self._record(Spot(node.lineno, part=text * (len(text) <= _LONGEST_PART)), node)


def _set_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Assign(targets):
            found = [part for target in targets for part in getattr(target, "elts", [target])]
        case ast.AugAssign(target) | ast.Expr(ast.Call(ast.Attribute(target, "append" | "extend"))):
            found = [target]
        case _:
            return []
    bases = (part.value if isinstance(part, ast.Subscript) else part for part in found)
    return [base.id for base in bases if isinstance(base, ast.Name) and base.id != "_"]


class _Run(NamedTuple):
    """One call of a traced function."""

    function: str
    spots: list[Spot]
    records: Records
    others: list[Records]  # Of the same sizes with other numbers.

    @property
    def arguments(self) -> dict[str, Any]:
        found = ((self.spots[spot], value) for spot, value in self.records)
        return {spot.name: value for spot, value in found if spot.name and not spot.depth}


def _runs(answer: WorkingAnswer, chance: Random, tiny: bool) -> Iterator[_Run]:
    cases = [
        case
        for case in answer.cases
        if case.arguments
        and answer.definition(case.function)
        and (case.public or inputs.holds_only_numbers(case.arguments))
    ]
    tracers = {case.function: _Tracer(answer.listing, case.function) for case in cases}
    for _ in range(_DRAWS if cases else 0):
        function, arguments, _ = chance.choice(cases)
        tracer, sizes = tracers[function], inputs.draw_sizes(arguments, chance, tiny)
        if max(sizes.values()) > _LARGEST_SIZE:
            continue
        draws = (inputs.draw(arguments, sizes, chance) for _ in range(1 if tiny else 3))
        traces = (answer.trace(tracer.source, function, drawn) for drawn in draws)
        records = next(traces)
        is_recursive = sum(spot == 0 for spot, _ in records) > 1
        if records and not is_recursive and all(map(_is_sound, leaves(records[-1][1]))):
            yield _Run(function, tracer.spots, records, list(traces))


def _is_sound(leaf: tuple[Any, Any]) -> bool:
    """An empty or infinite result shows that the input was not one that the exercise allows."""
    value = leaf[1]
    if isinstance(value, np.ndarray | float):
        return bool(np.size(value) and np.isfinite(value).all())
    return True


def _at(records: Records, spot: int) -> list[Any]:
    return [value for number, value in records if number == spot]


def _best(runs: Iterable[Options], chance: Random, taken: Collection[int]) -> Question | None:
    """The `taken` lines have a question already."""
    ranked, good = [], 0
    for run in runs:
        found = [(rank + chance.random(), q) for rank, q in run if q.lines[0] not in taken]
        ranked += found
        good += any(question.worth is Worth.GOOD for _, question in found)
        if good == _ENOUGH_DRAWS:
            break
    return max(ranked, key=lambda option: option[0])[1] if ranked else None


def _given(run: _Run, describe: Callable[[str, Any], str], longest: int) -> list[str]:
    """The input in words, or [] if it is too long to take in."""
    given = [describe(name, value) for name, value in run.arguments.items()]
    return given if sum(map(len, given)) <= longest else []


def shape(answer: WorkingAnswer, chance: Random, taken: Collection[int] = ()) -> Question | None:
    if _SHAPED_BY_VALUES.search(answer.listing.source):
        return None
    return _best(map(_shapes, _runs(answer, chance, tiny=False)), chance, taken)


def _shapes(run: _Run) -> Options:
    if not (given := _given(run, with_shapes, _LONGEST_SHAPES)):
        return
    stated = {np.shape(leaf) for _, leaf in leaves(run.arguments) if isinstance(leaf, np.ndarray)}
    if () in stated or any(isinstance(v, np.ndarray) and v.dtype == bool for _, v in run.records):
        return  # A mask picks entries by their values, which the question does not give.
    for number, spot in enumerate(run.spots):
        found = [_at(records, number) for records in (run.records, *run.others)]
        values = [value for some in found for value in some]
        if not (
            (spot.depth or spot.part)
            and all(found)
            and all(isinstance(v, np.ndarray) for v in values)
        ):
            continue
        size = values[0].shape
        if not size or any(v.shape != size for v in values):
            continue
        written = (v for _, v in run.records if type(v) in (tuple, list))
        is_written_out = any(same(v, size) or (len(v),) == size for v in written)
        is_written_out |= {*map(str, size)} <= {*re.findall(r"\w+", spot.part)}
        is_a_choice = spot.depth > 1 and len(stated) > 1
        worth = Worth.FAIR if is_a_choice and not is_written_out else Worth.EASY
        if size not in stated and not is_written_out:
            worth = Worth.GOOD
        subject = f"`{spot.name}` after line {spot.line}"
        if spot.name == "return":
            subject = f"the array that line {spot.line} returns"
        elif spot.part:
            subject = f"`{spot.part}` in line {spot.line}"
        question = Question(
            kind="shape",
            topic=f"the shape at line {spot.line}",
            ask=f"`{run.function}` is called as below. What is the shape of {subject}?",
            given=given,
            lines=[spot.line],
            key=str(size),
            worth=worth,
        )
        yield (
            3 * worth + min(_variety(run), 3) / 2 + (size not in stated and not spot.part) / 2,
            question,
        )


def _variety(run: _Run) -> int:
    """Equal sizes, and sizes of 1, let a wrong idea give the right answer."""
    arguments = run.arguments.values()
    sizes = {n for _, v in leaves(list(arguments)) if isinstance(v, np.ndarray) for n in v.shape}
    counts = [value for value in arguments if type(value) is int]
    return len(sizes.union(counts) - {1}) - counts.count(1)


def value(answer: WorkingAnswer, chance: Random, taken: Collection[int] = ()) -> Question | None:
    if _UNKNOWABLE.search(answer.listing.source):
        return None
    return _best(map(_values, _runs(answer, chance, tiny=True)), chance, taken)


def _is_round(value: Any) -> bool:
    for _, leaf in leaves(value):
        if isinstance(leaf, np.ndarray | int | float):
            numbers = np.asarray(leaf, float)
            is_whole = (abs(numbers * k - np.round(numbers * k)) < 1e-6 for k in (_FRACTION, 10))
            if not (np.logical_or(*is_whole) & (abs(numbers) <= _LARGEST)).all():
                return False
    return True


def _entries(value: Any) -> list[Any]:
    parts = (np.ravel(v).tolist() if isinstance(v, np.ndarray) else [v] for _, v in leaves(value))
    return [entry for part in parts for entry in part]


def _values(run: _Run) -> Options:
    if not (given := _given(run, with_values, _LONGEST_VALUES)):
        return
    if any(np.size(v) > _MOST_ENTRIES for v in run.arguments.values() if isinstance(v, np.ndarray)):
        return
    known = [_entries(argument) for argument in run.arguments.values()]
    times: Counter[int] = Counter()
    for number, found in run.records[:_MOST_STEPS]:
        if not _is_round(found):
            return
        spot, entries = run.spots[number], _entries(found)
        times[number] += 1
        is_plain = all(isinstance(entry, int | float | str) for entry in entries)
        if not (spot.depth and is_plain and 0 < len(entries) <= _MOST_ENTRIES):
            continue
        # Zeros, or an argument again, could be a guess.
        if literal(entries) in (literal([0.0] * len(entries)), *map(literal, known)):
            continue
        ask = f"What is `{spot.name}` after line {spot.line}"
        if spot.name == "return":
            ask = f"What does line {spot.line} return"
        elif (count := len(_at(run.records, number))) > 1:
            if times[number] not in (2, count):
                continue
            ask += f" has run for the {'last' if times[number] == count else 'second'} time"
        worth = Worth(min(spot.depth, Worth.GOOD))
        if set(entries) <= _GUESSES:
            worth = min(worth, Worth.FAIR if len(set(entries)) > 1 else Worth.EASY)
        if all(isinstance(entry, bool) for entry in entries):
            worth = Worth.EASY
        has_fractions = any(isinstance(entry, float) for entry in entries)
        question = Question(
            kind="value",
            topic=f"the value at line {spot.line}",
            ask=f"`{run.function}` is called as below. {ask}?"
            + " Ignore amounts below 0.001." * has_fractions,
            given=given,
            lines=[spot.line],
            key=f"`{literal(found)}`",
            worth=worth,
        )
        richness = min(len(set(entries)), 2) + min(_variety(run), 1)
        yield 3 * worth + (min(spot.depth, 5) + richness) / 2, question
