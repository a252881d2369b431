"""Choose one student's questions: one of each kind where the code allows, on one page."""

import tokenize
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from random import Random
from typing import Any

from autograder.core.submission import Cell
from autograder.grading.assignment import AssignmentGrader
from autograder.notebooks.ordered import answers_of, program_for
from autograder.viva import changes, tracing
from autograder.viva.changes import Planted
from autograder.viva.listing import Listing
from autograder.viva.questions import Paper, Part, Question, Worth
from autograder.viva.working import WorkingAnswer
from autograder.worker.process import GraderFault, Stopped

FEWEST_QUESTIONS = 3
_MOST_ROWS = 42  # Of code on one page.
_ROW = 100  # Characters.
_MOST_ANSWERS = 6  # That are tried.

Asker = Callable[[WorkingAnswer, Random, Collection[int]], Question | None]
_ASKERS: tuple[Asker, ...] = (changes.moved, tracing.value, tracing.shape)


def write_paper(
    grader: AssignmentGrader, cells: Sequence[Cell], passed: Collection[str], seed: str
) -> Paper:
    """`passed` has the exercises at full marks. The same seed and code give the same paper."""
    with ExitStack() as cleanup:
        found = [cleanup.enter_context(closing(a)) for a in _answers(grader, cells, passed)]
        chance = Random(seed)
        # The longer an answer is, the likelier it comes first.
        found.sort(key=lambda answer: -min(len(answer.listing.lines), 8) * chance.uniform(1, 1.4))
        quick = [a for a in found if not grader.spec.exercises[a.exercise].cpu_seconds]
        plans = [(quick, True), (quick, False), *[(found, True)] * (found != quick)]
        best = Paper()
        for answers, with_a_change in plans:
            if _quality(best) < (FEWEST_QUESTIONS, FEWEST_QUESTIONS):
                paper = _Page(answers[:_MOST_ANSWERS], chance).fill(with_a_change)
                best = max(best, paper, key=_quality)
        return best


def _quality(paper: Paper) -> tuple[int, int]:
    """How many questions it has, as far as they are needed, and how many that are not easy."""
    worths = [question.worth for question in paper.questions]
    return min(len(worths), FEWEST_QUESTIONS), sum(worth > Worth.EASY for worth in worths)


def _answers(
    grader: AssignmentGrader, cells: Sequence[Cell], passed: Collection[str]
) -> Iterator[WorkingAnswer]:
    spec, program = grader.spec, None
    for name in (name for name in spec.exercises if name in passed):
        if spec.in_order or not program:
            program = program_for(grader.course, grader.assignment, cells, grader.starter, name)
        names = answers_of(spec, name) or {n for _, s in program.question for n in s.binds}
        with suppress(SyntaxError, tokenize.TokenError, RecursionError):
            listing = Listing.of(program, names, spec.exercises, grader.given)
            if listing.computes and _rows(listing) <= _MOST_ROWS:
                wrong = (spec.prerequisites(name) & program.attempted) - set(passed)
                yield WorkingAnswer(grader, program, name, names, listing, sorted(wrong))


def _rows(listing: Listing) -> int:
    """With two for its heading."""
    return 2 + sum(1 + len(text) // _ROW for text in listing.texts)


class _Page:
    """A listing with a changed line has no other question, so each of those is about right code."""

    def __init__(self, answers: list[WorkingAnswer], chance: Random) -> None:
        self._answers = answers
        self._chance = chance
        self._asked: dict[WorkingAnswer, list[Question]] = {}
        self._planted: dict[WorkingAnswer, Planted] = {}

    def fill(self, with_a_change: bool) -> Paper:
        if with_a_change:
            self._plant()
        for asker in _ASKERS:
            self._ask(asker, Worth.FAIR)
        if with_a_change and self._is_short:
            self._plant()
        for least in (Worth.FAIR, Worth.FAIR, Worth.EASY, Worth.EASY):
            for asker in _ASKERS:
                if self._is_short:
                    self._ask(asker, least)
        parts = [
            Part(exercise=a.exercise, code=a.listing.texts, questions=questions)
            for a, asked in self._asked.items()
            for questions in [sorted(asked, key=lambda question: question.lines)]
        ]
        parts += (  # Last, since they take the most thought.
            Part(exercise=a.exercise, code=planted.listing.texts, questions=[planted.question])
            for a, planted in self._planted.items()
        )
        return Paper(parts=parts)

    @property
    def _is_short(self) -> bool:
        return len(self._planted) + sum(map(len, self._asked.values())) < FEWEST_QUESTIONS

    def _new(self) -> Iterator[WorkingAnswer]:
        """Those not on the page that fit on it, and do not show a changed line as it was."""
        shown = [*self._asked, *self._planted]
        room = _MOST_ROWS - sum(_rows(answer.listing) for answer in shown)
        hidden = [a.listing.texts[p.line - 1] for a, p in self._planted.items()]
        for answer in self._answers:
            reveals = any(changes.gives_away(answer.listing.texts, line) for line in hidden)
            if answer not in shown and _rows(answer.listing) <= room and not reveals:
                yield answer

    def _attempt(self, answer: WorkingAnswer, ask: Callable[..., Any], *more: Any) -> Any:
        """An answer that hits a limit, or that a suite cannot judge, is asked nothing more."""
        if answer in self._answers:
            try:
                return ask(answer, self._chance, *more) if answer.works else None
            except (Stopped, GraderFault):
                self._answers.remove(answer)
        return None

    def _plant(self) -> None:
        """A loop makes the best question about a moved line, so it is tried last here."""
        shown = [text for a in (*self._asked, *self._planted) for text in a.listing.texts]
        for answer in sorted(self._new(), key=lambda answer: answer.listing.has_loop):
            others = [text for a in self._answers if a is not answer for text in a.listing.texts]
            if planted := self._attempt(answer, changes.plant, others, shown):
                self._planted[answer] = planted
                return

    def _ask(self, asker: Asker, least: Worth) -> None:
        """The best question of one kind, about a line that has none yet."""
        options = []
        for answer in [*self._asked, *self._new()]:
            taken = {line for other in self._asked.get(answer, ()) for line in other.lines}
            if (question := self._attempt(answer, asker, taken)) and question.worth >= least:
                options.append((answer, question))
                if question.worth is Worth.GOOD:
                    break
        if options:
            answer, question = max(options, key=lambda option: option[1].worth)
            self._asked.setdefault(answer, []).append(question)
