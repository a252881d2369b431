"""Grading runs the answers, not the notebook. This package picks the statements that they need.

A statement is needed if it sets or alters a name that a graded function reads, directly or through
helpers. Two other kinds are tried briefly: the rest of a cell that defines such a function, and the
student's own statements that handle an object which an answer reads, since they may fill it.
Nothing else runs: no training, no plots, no scratch cells. docs/answers.md has the cases.
"""

import builtins
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from importlib.util import find_spec
from typing import NamedTuple

from autograder.core.submission import Cell
from autograder.core.versions import EDITION, ID
from autograder.notebooks.slicing.dependencies import STARTER, Dependencies, Placed
from autograder.notebooks.slicing.sources import Reader, Spares, given_in, with_hidden_names
from autograder.notebooks.slicing.statements import DEFINITION, Statement

__all__ = ["STARTER", "Need", "Placed", "Program", "Step", "slice_notebook"]

# What a star import binds is unknown, so it always runs. So does the choice of a version.
_ALWAYS = ("*", ID, EDITION)
_BUILTINS = frozenset(vars(builtins))
_CALLED = re.compile(r"(\w++)[\w.]*\(")


class Need(Enum):
    IMPORT = "import"
    NEEDED = "needed"
    OPTIONAL = "optional"


class Step(NamedTuple):
    cell: int
    statement: Statement
    need: Need


@dataclass(frozen=True)
class Program:
    names: tuple[str, ...]  # The graded ones.
    steps: tuple[Step, ...]
    attempted: frozenset[str]
    broken: tuple[Placed, ...]  # Statements that do not parse.
    defined: frozenset[str]  # Every name that the notebook sets, needed or not.
    notes: tuple[str, ...]
    unclear: tuple[Placed, ...] = ()  # Statements that may define more in Jupyter than here.
    fillers: frozenset[Placed] = frozenset()  # Those that run because they may fill an object.
    files: tuple[tuple[str, bytes], ...] = ()  # Data for the working folder, by path.
    # The rest is for a notebook that runs from top to bottom: see notebooks/ordered.py.
    in_order: bool = False
    question: tuple[Placed, ...] = ()  # What the student wrote for the one graded name.
    cpu_seconds: float = 0  # For one statement, if it is more than the course's limit.

    def continues(self, earlier: "Program") -> bool:
        """Whether a process that has run `earlier` need run only the rest of this."""
        ran = tuple(step for step in earlier.steps if step.statement.source)
        return self.in_order and earlier.in_order and self.steps[: len(ran)] == ran

    def statements_for(self, name: str) -> list[Placed]:
        """The statements that one answer may depend on."""
        graph = Dependencies(Placed(cell, s) for cell, s, _ in self.steps)
        graph.need([name, "*"])
        if self.fillers:
            graph.need_fillers(self.names, lambda placed: placed in self.fillers)
        return [graph.placed[position] for position in sorted(graph.needed)]

    def doubt(self, name: str, failed: Mapping[Step, str]) -> str:
        """For an answer that lost marks, a flag if it may be right in Jupyter. Otherwise "".

        `failed` holds the steps that did not run to their end.
        """
        for cell, statement in self.unclear:
            why = "is too long to read" if statement.is_unread else "may define names in Jupyter"
            return f"Marks were lost, and line {statement.line} of cell {cell} {why}. Look at it."
        lost = {Placed(cell, s) for cell, s, _ in failed}
        statements = self.statements_for(name) if lost else []
        bound = {n for p in statements if p not in lost for n in p.statement.binds}
        for cell, statement in filter(lost.__contains__, statements):
            # A name that is left undefined shows as a NameError, which has a flag of its own.
            if not statement.is_import and statement.binds <= bound:
                return (
                    f"{name}: may rely on line {statement.line} of cell {cell}, which failed here."
                )
        return ""

    def source_line(self, cell: int, line: int) -> str | None:
        for step in self.steps:
            lines = step.statement.source.split("\n")
            if step.cell == cell and 0 <= line - step.statement.line < len(lines):
                return lines[line - step.statement.line].strip()
        return None

    def without(self, steps: Collection[Step]) -> "Program":
        return replace(self, steps=tuple(step for step in self.steps if step not in steps))

    def disturbing(self, name: str) -> frozenset[Step]:
        """The steps that may break an answer which worked when the student ran its cell.

        Those are later reuses of a name that it reads, such as another answer's own `gate` helper,
        and changes to a library's settings, such as `np.seterr(all="raise")`.
        """
        if self.in_order:
            return frozenset()
        placed = [Placed(cell, s) for cell, s, _ in self.steps]
        binding = [(s.is_definition, cell) for cell, s in placed if name in s.binds]
        home = max(binding, default=(False, STARTER))[1]
        before = [s for cell, s in placed if cell <= home]
        graph = Dependencies(placed)
        graph.need([name, "*"])
        settled = (_BUILTINS.union(*(s.binds for s in before)) & graph.read) | {"*"}
        repeated = {s.source for s in before if s.is_import}
        modules = {module for _, s in placed if s.is_import for module in s.binds}

        def disturbs(cell: int, s: Statement) -> bool:
            called = _CALLED.match(s.source)
            if s.mutates & modules or (called and called[1] in modules):
                return True
            if cell > home and (cell, s) in self.fillers:
                return True
            written = s.binds | s.mutates | (s.calls_mutator_on - modules)
            reuses = cell > home and s.source not in repeated and not written.isdisjoint(settled)
            return reuses and s.binds.isdisjoint(self.names)

        return frozenset(step for step in self.steps if disturbs(step.cell, step.statement))


def slice_notebook(
    cells: Sequence[Cell], names: Collection[str], starter: Sequence[Cell] = ()
) -> Program:
    """The program that defines `names`. Given code that was deleted comes from `starter`."""
    reader, given = Reader(), given_in(tuple(starter))
    written = reader.code(cells)
    placed = with_hidden_names(written, given)
    # A class that is as it was handed out is a stub, even if some of its methods are given.
    blank = {s.source for _, s in given.classes if not s.binds.isdisjoint(names)}
    placed = [
        Placed(p.cell, replace(p.statement, is_stub=True)) if p.statement.source in blank else p
        for p in placed
    ]
    real = {n for _, s in placed if not s.is_stub for n in (*s.binds, *s.declares_global)}
    graph = Dependencies(_runnable(placed))
    missing = graph.need([*names, *_ALWAYS])
    spares, notes, count = Spares(cells, given, names, reader), [], len(placed)
    for name in missing:  # It grows as more is found.
        if name not in real and name not in _BUILTINS and name not in _ALWAYS:
            found = spares.take(name)
            if found and found[0].cell != STARTER:
                notes.append(
                    f"Cell {found[0].cell} is a text cell that holds code. We ran it as code."
                )
            placed += found
            real.update(n for _, s in found if not s.is_stub for n in s.binds)
            missing += graph.add(p for p in found if not p.statement.syntax_error)
    if len(placed) > count:
        placed.sort(key=lambda p: (p.cell, p.cell == STARTER and given.order[p.statement]))
        graph = Dependencies(_runnable(placed))
        graph.need([*names, *_ALWAYS])
    if not (graph.read - {*_ALWAYS, *names}) <= real | _BUILTINS:
        graph.need(["?"])  # See with_hidden_names.
    needed = set(graph.needed)
    if starter:  # Without one, the lesson's own code cannot be told from the student's.
        graph.need_fillers(names, lambda p: p.statement.source not in given.sources)
    fillers = graph.needed - needed
    return Program(
        names=tuple(names),
        steps=tuple(_steps(graph.placed, needed, fillers, set(names))),
        attempted=frozenset(real & set(names)),
        broken=tuple(p for p in placed if p.statement.syntax_error),
        defined=frozenset(real),
        notes=(*notes, *_never_defined(written, set(names) - real)),
        unclear=tuple(_unclear(placed, given.sources)),
        fillers=frozenset(graph.placed[position] for position in fillers),
    )


def _runnable(placed: list[Placed]) -> list[Placed]:
    """Without what does not parse, and without stubs that have an answer elsewhere."""
    sound = [p for p in placed if p.statement.source and not p.statement.syntax_error]
    real = {name for _, s in sound if not s.is_stub for name in s.binds}
    return [
        p
        for p in sound
        if not (p.statement.is_stub and p.statement.is_definition and p.statement.binds <= real)
    ]


def _never_defined(placed: list[Placed], names: set[str]) -> Iterable[str]:
    for cell, s in placed if names else ():
        if s.magic and s.magic.body and not s.is_dynamic:
            for name in sorted(names & {a or b for a, b in DEFINITION.findall(s.magic.body)}):
                yield f"Cell {cell} starts with %%{s.magic.name}, so it does not define {name}."


def _unclear(placed: list[Placed], given: Collection[str]) -> Iterable[Placed]:
    for p in placed:
        s = p.statement
        lost = s.is_import and "*" in s.binds and not (s.imports and _is_installed(s.imports[0]))
        if lost or s.is_unread or (s.is_dynamic and s.source not in given):
            yield p


def _is_installed(module: str) -> bool:
    package = module.partition(".")[0]  # Looking for a submodule would run its package.
    return package in sys.modules or find_spec(package) is not None


def _steps(
    placed: list[Placed], needed: set[int], fillers: set[int], names: set[str]
) -> Iterable[Step]:
    core = [placed[position] for position in sorted(needed)]
    homes = {cell for cell, s in core if s.is_definition or s.binds & names} - {STARTER}
    read_nearby = {name for cell, s in placed if cell in homes for name in s.reads}

    # An import inside a function is done first, so that its time does not count against a call.
    nested = {module for _, s in core if not s.is_import for module in s.imports}
    for module in sorted(filter(_is_third_party, nested)):
        yield Step(STARTER, Statement(f"__import__({module!r})", 1), Need.IMPORT)
    for position, (cell, s) in enumerate(placed):
        if position in needed:
            yield Step(cell, s, Need.IMPORT if s.is_import else Need.NEEDED)
        elif s.is_import:
            # Leaving out Matplotlib and the like makes a try-out fail at once, at no cost.
            wanted = position in fillers or not s.binds.isdisjoint(read_nearby)
            if wanted and not any(_is_third_party(m) and m != "numpy" for m in s.imports):
                yield Step(cell, s, Need.OPTIONAL)
        elif cell in homes or position in fillers:
            yield Step(cell, s, Need.OPTIONAL)


def _is_third_party(module: str) -> bool:
    return module.partition(".")[0] not in sys.stdlib_module_names
