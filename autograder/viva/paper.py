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

Asker = Callable[[WorkingAnswer, Random, Planted | None], Question | None]
_ASKERS: tuple[Asker, ...] = (changes.moved, tracing.value, tracing.shape)


def write_paper(
    grader: AssignmentGrader, cells: Sequence[Cell], passed: Collection[str], seed: str
) -> Paper:
    """`passed` has the exercises at full marks. The same seed and code give the same paper."""
    with ExitStack() as cleanup:
        found = [cleanup.enter_context(closing(a)) for a in _answers(grader, cells, passed)]
        chance = Random(seed)
        # The longer an answer is, the likelier it comes first. One that is slow to run comes last.
        found.sort(
            key=lambda answer: (
                grader.spec.exercises[answer.exercise].cpu_seconds or 0,
                -min(len(answer.listing.lines), 8) * chance.uniform(1, 1.4),
            )
        )
        page = _Page(found[:_MOST_ANSWERS], chance)
        page.fill()
        return Paper(parts=page.parts())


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
    def __init__(self, answers: list[WorkingAnswer], chance: Random) -> None:
        self._answers = answers
        self._chance = chance
        self._asked: dict[WorkingAnswer, list[Question]] = {}
        self._planted: dict[WorkingAnswer, Planted] = {}

    def fill(self) -> None:
        # A loop makes the best question about a moved line, so it is kept for that if it can be.
        self._plant(sorted(self._answers, key=lambda answer: answer.listing.has_loop))
        for asker in _ASKERS:
            self._ask(asker, Worth.FAIR)
        if self._count < FEWEST_QUESTIONS:
            self._plant([answer for answer in self._answers if answer not in self._asked])
        for least in (Worth.FAIR, Worth.EASY, Worth.EASY):
            for asker in _ASKERS:
                if self._count < FEWEST_QUESTIONS:
                    self._ask(asker, least)

    @property
    def _count(self) -> int:
        return sum(map(len, self._asked.values()))

    def _usable(self, answers: list[WorkingAnswer]) -> Iterator[WorkingAnswer]:
        """Those that fit on the page, and do not show a changed line as it was."""
        room = _MOST_ROWS - sum(_rows(answer.listing) for answer in self._asked)
        hidden = [a.listing.texts[p.line - 1] for a, p in self._planted.items()]
        for answer in list(answers):
            reveals = any(changes.gives_away(answer.listing.texts, line) for line in hidden)
            if answer in self._asked or (_rows(answer.listing) <= room and not reveals):
                yield answer

    def _attempt(self, answer: WorkingAnswer, ask: Callable[..., Any], *more: Any) -> Any:
        """An answer that hits a limit, or that a suite cannot judge, is asked nothing more."""
        if answer in self._answers:
            try:
                return ask(answer, self._chance, *more) if answer.works else None
            except (Stopped, GraderFault):
                self._answers.remove(answer)
        return None

    def _plant(self, answers: list[WorkingAnswer]) -> None:
        shown = {text.strip() for answer in self._asked for text in answer.listing.texts}
        for answer in self._usable(answers):
            others = [text for a in self._answers if a is not answer for text in a.listing.texts]
            if planted := self._attempt(answer, changes.plant, others, shown):
                self._planted[answer] = planted
                self._asked[answer] = [planted.question]
                return

    def _ask(self, asker: Asker, least: Worth) -> None:
        """The best question of one kind. A listing without a planted slip is clearer to read."""
        options = []
        in_turn = sorted(self._answers, key=lambda a: (a in self._planted, a not in self._asked))
        for answer in self._usable(in_turn):
            question = self._attempt(answer, asker, self._planted.get(answer))
            marked = {line for other in self._asked.get(answer, ()) for line in other.lines}
            if question and question.worth >= least and marked.isdisjoint(question.lines):
                options.append((answer, question))
                if question.worth is Worth.GOOD:
                    break
        if options:
            answer, question = max(options, key=lambda option: option[1].worth)
            self._asked.setdefault(answer, []).append(question)

    def parts(self) -> list[Part]:
        """The changed listing is last, since it takes the most thought."""
        return [
            Part(
                exercise=answer.exercise,
                code=(planted := self._planted.get(answer) or answer).listing.texts,
                changed=planted.line if isinstance(planted, Planted) else 0,
                questions=sorted(self._asked[answer], key=lambda question: question.lines),
            )
            for answer in sorted(self._asked, key=self._planted.__contains__)
        ]
