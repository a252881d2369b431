"""Run one exercise's public claims on the function in a live kernel, and leave no trace there."""

import inspect
import linecache
import random
import textwrap
import traceback
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.core.course import Course
from autograder.core.verdict import ExerciseResult
from autograder.grading import rules
from autograder.grading.explanation import explain
from autograder.grading.reference import LiveReference, Reference
from autograder.grading.slips.answer import Answer
from autograder.grading.slips.mending import Mender, mendable
from autograder.grading.slips.running import EditRunner
from autograder.grading.slips.showing import mark
from autograder.grading.trial import Trial
from autograder.notebooks.ordered import answers_of
from autograder.notebooks.slicing.statements import statements_in
from autograder.selfcheck.advice import about_prerequisites
from autograder.selfcheck.recording import Recording, recording_path
from autograder.selfcheck.start import set_aside_old_checks
from autograder.testing.failure import AnswerRaised
from autograder.testing.suite import Suites, with_suites
from autograder.worker.messages import Call, Reply
from autograder.worker.session import LocalSession

_MOST_FRAMES = 6


def is_stub(function: Any) -> bool:
    with suppress(OSError, TypeError):
        return all(s.is_stub for s in statements_in(textwrap.dedent(inspect.getsource(function))))
    return function is ...


class _Kernel(LocalSession):
    """Keeps each exception's way through the notebook's own code."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(namespace)
        self.tracebacks: dict[Call, list[traceback.FrameSummary]] = {}

    def call(self, call: Call, cpu_seconds: float) -> Reply:
        reply = super().call(call, cpu_seconds)
        if reply.raised and (error := self.runner.last_exception):
            own = [
                (frame, line)
                for frame, line in traceback.walk_tb(error.__traceback__)
                if frame.f_globals is self.runner.namespace
            ]
            self.tracebacks[call] = traceback.StackSummary.extract(iter(own[-_MOST_FRAMES:]))
            if own:
                reply = replace(reply, raised=replace(reply.raised, line=own[-1][1]))
        self.runner.last_exception = None
        return reply


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """A check must not change what the next cell does, nor what the next check does."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with warnings.catch_warnings(), np.errstate():
            warnings.simplefilter("ignore")
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _live_answer(
    namespace: dict[str, Any], names: Collection[str], exercises: Collection[str]
) -> tuple[Answer, dict[int, str]]:
    """The definitions of an answer and its helpers, as last run, and the cells that held them.

    A kernel does not know a cell's place in the notebook, so the cells are numbered as found.
    """
    files: dict[str, int] = {}
    cells: dict[int, str] = {}
    pieces = []
    pending, seen = sorted(names), {*names, *exercises}
    while pending:
        wanted = pending.pop()
        value = namespace.get(wanted)
        members = vars(value).values() if isinstance(value, type) else [value]
        own = (m for m in members if inspect.isfunction(m) and m.__globals__ is namespace)
        if not (code := next((member.__code__ for member in own), None)):
            continue
        cell = files.setdefault(code.co_filename, len(files) + 1)
        cells[cell] = "".join(linecache.getlines(code.co_filename))
        above = [s for s in statements_in(cells[cell]) if s.line <= code.co_firstlineno]
        if above and above[-1].is_definition and wanted in above[-1].binds:
            pieces.append((cell, above[-1].line, above[-1].source))
            pending += sorted(above[-1].reads - seen)
            seen |= above[-1].reads
    return Answer.joining(sorted(pieces, key=lambda piece: (-piece[0], piece[1]))), cells


def examine(
    course: Course, assignment: str, name: str, namespace: dict[str, Any]
) -> ExerciseResult:
    spec = course.config.assignments[assignment]
    reference: Reference
    if course.solution(assignment).is_file():
        reference = LiveReference(course, assignment, LocalSession.of)
    else:
        reference = Recording.load(recording_path(course, assignment))
    kernel = _Kernel(namespace)

    def work(suites: Suites) -> ExerciseResult:
        def attempt(exercise: str) -> Trial:
            claims = suites.claims("public", assignment, exercise)
            return Trial(exercise, claims, kernel, reference, 0).run(suites)

        trial = attempt(name)
        raising = (f.calls[-1] for f in trial.failures[:1] if isinstance(f.failure, AnswerRaised))
        frames = [frame for call in raising for frame in kernel.tracebacks.get(call, ())]
        line = frames[-1].line if frames else None
        result = explain(trial, assignment, spec.exercises[name].points, raising_line=line)
        if rules.enforce(result, name, spec, trial) or not trial.failures:
            return result
        path = (f"In {f.name}, line {f.lineno} of its cell:\n    {f.line}\n" for f in frames)
        result.example = "".join(path) + result.example
        earlier = [p for p in spec.grading_order() if p in spec.prerequisites(name)]
        result.summary = about_prerequisites([p for p in earlier if attempt(p).failures])
        if not result.summary and mendable(course, assignment, name, reference):
            answer, cells = _live_answer(namespace, answers_of(spec, name), spec.exercises)
            if answer.text:
                runner = EditRunner(kernel, 0)
                mender = Mender(course, suites, trial, runner, kernel, bool(spec.preload))
                mark(result, trial, mender.mend(answer), cells)
        return result

    set_aside_old_checks(course.root)
    with _leaving_no_trace():
        return with_suites(course, [course.suite("public", assignment)], work)
