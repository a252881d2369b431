"""What the solution and the known mistakes return, computed only when asked and then remembered."""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.grading.mistakes import Catalogue, defining_cell, load_catalogue, load_donors
from autograder.grading.slips.answer import Answer, answer_in
from autograder.grading.slips.running import EditRunner, Known
from autograder.grading.slips.words import Words, operations
from autograder.notebooks.ordered import answers_of, program_for
from autograder.notebooks.reading import read_cells
from autograder.notebooks.slicing import Program, slice_notebook
from autograder.testing.suite import Claim
from autograder.worker.messages import Call, Reply
from autograder.worker.process import GraderFault, Stopped
from autograder.worker.session import Session

_PATIENCE = 3  # Our own code gets this many times a student's CPU limit.
_MOST_REMEMBERED = 20_000


class Reference(Protocol):
    def reply(self, call: Call, mistake: str | None = None) -> Reply | None:
        """What the solution, or a mistake in the called function, does. None if unknown."""

    def covers(self, call: Call) -> bool:
        """Whether mistakes can be compared on this call. A kit has only some calls on record."""

    def hints(self, exercise: str) -> dict[str, str]:
        """The mistakes that are recognised by their output, each with its hint."""

    def parameters(self, exercise: str) -> list[str]: ...

    def item_names(self, exercise: str) -> dict[str, list[str]]:
        """The handout's names for the items of each argument that is a tuple."""

    def known(self, call: Call) -> Known | None:
        """Hashes of the solution's result, and of the values that it meets on the way."""

    def words(self, exercise: str) -> Words:
        """What an edit of a student's answer may borrow."""

    def rng(self, claim: Claim) -> Any: ...

    def seed(self, claim: Claim) -> int: ...


class Donor(NamedTuple):
    """A right answer whose statements the grader may transplant. No kit holds one."""

    answer: Answer
    words: Words
    work: Counter[str]
    imports: dict[str, str]  # The statement that binds each library's name that it reads.
    known: Callable[[Call], Known | None]


def cpu_seconds(course: Course, assignment: str, function: str) -> float:
    exercise = course.config.assignments[assignment].exercises.get(function)
    return (exercise and exercise.cpu_seconds) or course.config.limits.cpu_seconds


def _parameter_names(definition: ast.stmt) -> list[str]:
    """For a class, its constructor's, or else ["self"], so that it is not taken for a quiz."""
    if isinstance(definition, ast.ClassDef):
        constructors = (n for n in definition.body if getattr(n, "name", None) == "__init__")
        return [name for n in constructors for name in _parameter_names(n)[1:]] or ["self"]
    assert isinstance(definition, ast.FunctionDef | ast.AsyncFunctionDef)
    return [argument.arg for argument in definition.args.args]


def documented_items(cells: Sequence[Cell], exercise: str) -> dict[str, list[str]]:
    """From docstring lines such as `state: (first, second)`."""
    source = cells[defining_cell(cells, exercise)].source
    found = re.findall(r"(?m)^ +(\w+): \((\w+(?:, \w+)+)\)", source)
    return {argument: names.split(", ") for argument, names in found}


class LiveReference:
    def __init__(
        self, course: Course, assignment: str, open_session: Callable[[Program], Session]
    ) -> None:
        self._course = course
        self._assignment = assignment
        self._open_session = open_session
        self._spec = course.config.assignments[assignment]
        self._session: Session | None = None
        self._running: Program | None = None
        self._up_to = cache(partial(program_for, course, assignment))
        self._mistaken = cache(self._program_with)
        self._replies: dict[tuple[Call, str | None], Reply | None] = {}
        self._generators: dict[Claim, tuple[np.random.Generator, Any]] = {}
        self._seeds = cache(self._derive)
        self._parameters: dict[str, list[str]] = {}
        self.donors = cache(self._donors)

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        path = self._course.solution(self._assignment)
        return read_cells(path.read_bytes(), path.name)

    @cached_property
    def program(self) -> Program:
        return program_for(self._course, self._assignment, self.cells)

    def program_at(self, exercise: str) -> Program:
        """A notebook that runs in order has another program for each exercise."""
        return self._up_to(self.cells, (), exercise) if self._spec.in_order else self.program

    @cached_property
    def catalogue(self) -> Catalogue:
        return load_catalogue(self._course, self._assignment)

    def covers(self, call: Call) -> bool:
        return True

    def hints(self, exercise: str) -> dict[str, str]:
        return {name: m.hint for name, m in self.catalogue.get(exercise, {}).items() if m.hint}

    def parameters(self, exercise: str) -> list[str]:
        if exercise not in self._parameters:
            defining_cell(self.cells, exercise)
            names = answers_of(self._spec, exercise)
            statements = (step.statement for step in self.program_at(exercise).steps)
            definitions = [s for s in statements if s.is_definition and s.binds & names]
            found = (_parameter_names(ast.parse(s.source).body[0]) for s in definitions[::-1])
            self._parameters[exercise] = next(found, [])  # A variable has none.
        return self._parameters[exercise]

    def item_names(self, exercise: str) -> dict[str, list[str]]:
        return documented_items(self.cells, exercise)

    def words(self, exercise: str) -> Words:
        return self.donors(exercise)[0].words

    def known(self, call: Call) -> Known | None:
        return self.donors(call.function)[0].known(call)

    def _donors(self, exercise: str) -> list[Donor]:
        """The solution, then the other right answers that the author lists."""
        program = self.program_at(exercise)
        others = load_donors(self._course, self._assignment).get(exercise, ())
        answers = [answer_in(program, exercise), *(Answer.joining([(1, 1, s)]) for s in others)]
        imports = {n: s.source for _, s, _ in program.steps if s.is_import for n in s.binds}
        return [
            Donor(
                answer,
                Words.of(answer),
                operations(answer.statements),
                {n: imports[n] for n in re.findall(r"(?<![.\w])\w+", answer.text) if n in imports},
                lru_cache(_MOST_REMEMBERED)(partial(self._trace, answer)),
            )
            for answer in answers
        ]

    def _trace(self, answer: Answer, call: Call) -> Known | None:
        seconds = _PATIENCE * cpu_seconds(self._course, self._assignment, call.function)
        try:
            session = self._session_with(self.program_at(call.function))
            return EditRunner(session, seconds).known(answer, call)
        except Stopped as error:
            raise GraderFault(f"The solution of {call.function} failed: {error}") from None

    def rng(self, claim: Claim) -> np.random.Generator:
        if claim not in self._generators:  # Rewinding one is much quicker than seeding one.
            generator = np.random.default_rng(self._derive(claim, claim.id))
            self._generators[claim] = generator, generator.bit_generator.state
        generator, start = self._generators[claim]
        generator.bit_generator.state = start
        return generator

    def seed(self, claim: Claim) -> int:
        return self._seeds(claim, claim.exercise) % 2**31

    def _derive(self, claim: Claim, purpose: str) -> int:
        seeds = self._course.config.seeds
        seed = seeds.public if claim.public else seeds.hidden
        if seed is None:
            raise GraderFault("grading.yml has no seeds.hidden.")
        return int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:8])

    def reply(self, call: Call, mistake: str | None = None) -> Reply | None:
        if (call, mistake) not in self._replies:
            if len(self._replies) > _MOST_REMEMBERED:
                self._replies.clear()
            self._replies[call, mistake] = self._compute(call, mistake)
        return self._replies[call, mistake]

    def rest(self) -> None:
        """End the worker. What it returned is remembered."""
        if self._session:
            self._session.close()

    def _compute(self, call: Call, mistake: str | None) -> Reply | None:
        seconds = _PATIENCE * cpu_seconds(self._course, self._assignment, call.function)
        try:
            name = call.function
            program = self._mistaken(name, mistake) if mistake else self.program_at(name)
            return self._session_with(program).call(call, seconds)
        except (Stopped, UserError, KeyError) as error:
            if mistake:  # A broken catalogue entry costs a hint, not a grade. `verify` reports it.
                return None
            raise GraderFault(f"The solution of {call.function} failed: {error}") from None

    def _session_with(self, program: Program) -> Session:
        if self._session is None:
            self._session = self._open_session(program)
        elif program is not self._running:
            self._session.switch_to(program)
        self._running = program
        return self._session

    def _program_with(self, function: str, mistake: str) -> Program:
        cells = self.catalogue[function][mistake].applied_to(self.cells, function)
        if self._spec.in_order:
            return program_for(self._course, self._assignment, cells, (), function)
        return replace(slice_notebook(cells, [function]), files=self.program.files)


class FreshSeeds:
    """A reference that draws other cases for the same claims, and always the same other ones."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reference, name)

    def rng(self, claim: Claim) -> np.random.Generator:
        return np.random.default_rng(self._reference.rng(claim).integers(2**63))

    def seed(self, claim: Claim) -> int:
        return (self._reference.seed(claim) + 1) % 2**31
