"""Notebooks that run from top to bottom, as nbgrader and Otter run theirs: `in_order: true`.

An exercise is judged where its check cell stands, so a name may be used again further down.
Everything above that cell runs, one statement at a time.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from autograder.core.config import Assignment
from autograder.core.course import Course
from autograder.core.submission import Cell
from autograder.notebooks.slicing import STARTER, Need, Placed, Program, Step, slice_notebook
from autograder.notebooks.slicing.magics import WRITES_A_FILE
from autograder.notebooks.slicing.sources import Reader
from autograder.notebooks.slicing.statements import Statement

ANSWER = "answer-"  # The start of the grade_id of an answer cell that is not marked by hand.
CHECK = re.compile(r"""\bcheck\(["'](\w{1,80})["']\)""")
_CONNECTS_TO_KIT = re.compile(
    r"\b(set_up_kit|check_hand_in)\(|^(from|import) autograder\b|\bautograder\.\w+\(|"
    r"""["']check["'] (not )?in """
)
_PLACEHOLDER = re.compile(r"(?m)^\s*raise NotImplementedError|(^|[=:]|return)\s*\.\.\.\s*(#.*)?$")
_NEXT_CELL = '__import__("sys").modules["autograder.worker.beside"].next_cell()\n'


def program_for(
    course: Course,
    assignment: str,
    cells: Sequence[Cell],
    starter: Sequence[Cell] = (),
    exercise: str = "",
) -> Program:
    """What runs of a notebook, with its data files. `exercise` matters only if it runs in order."""
    spec = course.config.assignments[assignment]
    if spec.in_order:
        limits = (e.cpu_seconds or 0 for e in spec.exercises.values())
        program = replace(up_to(exercise, spec, cells, starter), cpu_seconds=max(limits, default=0))
    else:
        program = slice_notebook(cells, spec.exercises, starter)
    return replace(program, files=course.files(assignment)) if spec.files else program


def attempted(spec: Assignment, cells: Sequence[Cell], starter: Sequence[Cell] = ()) -> set[str]:
    """The exercises that a notebook makes a real attempt at, whichever way it is run.

    Without the starter, an answer that runs in order counts once its placeholders are gone.
    """
    if not spec.in_order:
        return set(slice_notebook(cells, spec.exercises).attempted)
    if starter:
        return {name for name in spec.exercises if up_to(name, spec, cells, starter).attempted}
    found, start, is_blank = set(), 0, True
    for end, name in sorted((end_of(name, cells, ()), name) for name in spec.exercises):
        code = [c.source for c in cells[start:end] if c.kind == "code"]
        if any(not CHECK.search(source) for source in code):
            is_blank = any(map(_PLACEHOLDER.search, code))
        found |= set() if is_blank else {name}
        start = end
    return found


def is_begun(spec: Assignment, cells: Sequence[Cell], starter: Sequence[Cell] = ()) -> bool:
    """Whether any exercise is attempted. One short cell usually shows that, and quickly."""
    homes = (c.source for c in cells if c.kind == "code" and c.grade_id in spec.exercises)
    statements = (s for source in sorted(homes, key=len)[:3] for s in Reader().statements(source))
    shown = (not s.is_stub and not s.binds.isdisjoint(spec.exercises) for s in statements)
    return (not spec.in_order and any(shown)) or bool(attempted(spec, cells, starter))


def graded_code(spec: Assignment, cells: Sequence[Cell]) -> list[str]:
    """The source of each statement that grading runs."""
    program = up_to("", spec, cells) if spec.in_order else slice_notebook(cells, spec.exercises)
    return [s.source for cell, s, _ in program.steps if cell != STARTER or not spec.in_order]


def check_cell(cells: Sequence[Cell], exercise: str) -> int | None:
    """Its index. Editors drop cells' ids, and students copy the cell, so then it is the first."""
    ids = (i for i, cell in enumerate(cells) if cell.grade_id == f"check_{exercise}")
    calls = (
        index
        for index, cell in enumerate(cells)
        if cell.kind == "code" and exercise in CHECK.findall(_without_comments(cell.source))
    )
    return next(ids, next(calls, None))


def _without_comments(source: str) -> str:
    return re.sub(r"#.*", "", source) if "check(" in source else ""


def end_of(exercise: str, cells: Sequence[Cell], starter: Sequence[Cell]) -> int:
    """How many cells run. If the check cell was deleted, the next given cell shows its place."""
    if (index := check_cell(cells, exercise)) is not None:
        return index + 1
    if (handed_out := check_cell(starter, exercise)) is not None:
        above = {cell.source for cell in starter[:handed_out]}
        for given in starter[handed_out + 1 :]:
            for index, cell in enumerate(cells):
                same_text = cell.source == given.source and given.source not in above
                if (given.grade_id and cell.grade_id == given.grade_id) or (
                    same_text and given.source.strip()
                ):
                    return index
    return len(cells)


def up_to(
    exercise: str, spec: Assignment, cells: Sequence[Cell], starter: Sequence[Cell] = ()
) -> Program:
    """The notebook as far as an exercise's check cell, or all of it if there is no such cell."""
    answers = answers_of(spec, exercise)
    end = end_of(exercise, cells, starter)
    everything = list(_statements(cells, spec, starter))
    placed = [p for p in everything if p.cell <= end]
    given = list(_statements(starter[: end_of(exercise, starter, ())], spec))
    own = _own(placed, given)
    restored, moved = _missing(placed, answers, given, everything[len(placed) :])
    placed = [*restored, *placed, *moved]

    start = _start_of_question(exercise, cells, starter)
    mine = [p for p in own if p.cell > start] + moved
    last = {name: p for p in placed for name in p.statement.writes & answers}
    is_attempted = bool(mine or any(p in own for p in last.values()))
    if not (is_attempted or answers):  # Its tests read no answer, so any work at all will do.
        is_attempted = bool(_own(everything, list(_statements(starter, spec))))
    # It runs nothing. It says what the exercise rests on, whatever the exercise is called.
    link = Statement("", 1, binds=frozenset([exercise]), reads=answers)
    return Program(
        names=(exercise,),
        steps=(*_steps(placed, spec.before_each_cell), Step(STARTER, link, Need.NEEDED)),
        attempted=frozenset([exercise] * is_attempted),
        broken=tuple(
            Placed(p.cell, replace(s, binds=s.binds | {exercise})) if p in mine else p
            for p in placed
            if (s := p.statement).syntax_error
        ),
        defined=frozenset(n for _, s in placed if not s.is_stub for n in s.binds),
        notes=(),
        unclear=tuple(p for p in own if p.statement.is_unread or _is_lost_magic(p.statement)),
        in_order=True,
        question=tuple(mine),
    )


def answers_of(spec: Assignment, exercise: str) -> frozenset[str]:
    """The notebook's names that an exercise is about."""
    declared = spec.exercises[exercise].answers if exercise in spec.exercises else ()
    return frozenset([exercise] if declared is None else declared)


def _is_lost_magic(statement: Statement) -> bool:
    return bool(statement.magic and statement.is_dynamic and not statement.source)


def _statements(
    cells: Sequence[Cell], spec: Assignment, starter: Sequence[Cell] = ()
) -> Iterator[Placed]:
    """Without those that connect the notebook to the kit, and with locked cells as handed out."""
    locked = {
        cell.grade_id: cell
        for cell in starter
        if cell.grade_id
        and not cell.grade_id.startswith((ANSWER, "check_"))
        and cell.grade_id not in spec.written
    }
    reader = Reader()
    for number, cell in enumerate(cells, 1):
        original = locked.pop(cell.grade_id or "", None)
        found = reader.statements(cell.source) if cell.kind == "code" else ()
        if original and original.kind == "code" and original.source != cell.source:
            # Tests rely on what a locked cell sets. Anything else that was added to it stays.
            given = reader.statements(original.source)
            taken = {name for s in given for name in s.writes}
            sources = {s.source for s in given}
            added = [s for s in found if s.source not in sources]
            found = (*given, *(s for s in added if s.binds and taken.isdisjoint(s.writes)))
        for statement in found:
            checks = not spec.exercises.keys().isdisjoint(CHECK.findall(statement.source))
            is_check = checks and not statement.is_definition
            if not (is_check or _CONNECTS_TO_KIT.search(statement.source)):
                yield Placed(number, statement)


def _own(placed: list[Placed], given: list[Placed]) -> list[Placed]:
    """The statements that the student wrote. One may equal a statement that was handed out."""
    left = Counter((s.source, s.magic) for _, s in given)
    own = []
    for p in placed:
        key = p.statement.source, p.statement.magic
        if left[key]:
            left[key] -= 1
        elif not (p.statement.is_stub and p.statement.is_definition):
            own.append(p)
    return own


def _start_of_question(exercise: str, cells: Sequence[Cell], starter: Sequence[Cell]) -> int:
    """The number of the last check cell that stands above the exercise's last answer cell."""
    above = starter[: end_of(exercise, starter, ())]
    homes = (i for i, cell in enumerate(above) if (cell.grade_id or "").startswith(ANSWER))
    ids = [cell.grade_id or "" for cell in above[: max(homes, default=0)]]
    earlier = [name.removeprefix("check_") for name in ids if name.startswith("check_")]
    start = end_of(earlier[-1], cells, starter) if earlier else 0
    return start if start < end_of(exercise, cells, starter) else 0


def _missing(
    placed: list[Placed], answers: frozenset[str], given: list[Placed], below: list[Placed]
) -> tuple[list[Placed], list[Placed]]:
    """For names that nothing here sets: given code that was deleted, and definitions from below.

    Both worked in the student's kernel, where cells run in any order.
    """
    bound = {name for _, s in placed if not (s.is_stub and s.is_definition) for name in s.binds}
    wanted = [*sorted(answers), *(name for _, s in placed for name in sorted(s.reads))]
    restored: list[Placed] = []
    moved: list[Placed] = []
    for name in wanted:  # It grows.
        if name not in bound:
            bound.add(name)
            old = [p for p in given if name in p.statement.binds and not p.statement.is_stub]
            new = [
                p
                for p in below
                if name in (s := p.statement).binds
                and (s.is_import or s.is_definition)
                and not s.is_stub
            ]
            found = old if old and name not in answers else new[:1]
            (restored if found is old else moved).extend(found)
            wanted += (read for _, s in found for read in sorted(s.reads))
            bound.update(n for _, s in found for n in s.binds)
    return [Placed(STARTER, p.statement) for p in given if p in restored], moved


def _steps(placed: list[Placed], before_each_cell: str) -> Iterator[Step]:
    for number, statements in groupby(placed, lambda p: p.cell):
        yield Step(STARTER, Statement(_NEXT_CELL + before_each_cell, number + 1), Need.NEEDED)
        for _, statement in statements:
            s = replace(statement, source=plain_python(statement))
            if s.source and not s.syntax_error:
                yield Step(number, s, Need.IMPORT if s.is_import else Need.NEEDED)


def plain_python(statement: Statement) -> str:
    """Other magics do nothing."""
    magic = statement.magic
    if magic and magic.name in WRITES_A_FILE and magic.file:
        mode = "a" if {"-a", "--append"} & {*magic.arguments.split()} else "w"
        return f"print({magic.body!r}, file=open({magic.file!r}, {mode!r}), flush=True)"
    if magic and magic.name == "run" and magic.file.endswith(".py"):
        return f"exec(open({magic.file!r}).read())"
    return statement.source
