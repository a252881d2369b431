"""The class report, report.html: what to teach again, and whom to talk to."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autograder.core.course import Course
from autograder.core.results import Kind, State, StudentResult
from autograder.core.verdict import ExerciseResult, Status
from autograder.core.versions import LETTERS, load_pools
from autograder.reports.pages import template
from autograder.reports.same_words import Alike
from autograder.reports.similarity import Listing, Pair

MOST_NAMES = 100  # In one list, which keeps the page small for any class.
_MOST_LINES = 40  # Of one statement.
_MOST_STATEMENTS = 4  # Of one pair.
_BANDS = 10


class Rate(NamedTuple):
    exercise: str
    passed: int
    wrong: int
    blank: int

    @property
    def total(self) -> int:
        return self.passed + self.wrong + self.blank


class Choice(NamedTuple):
    """A wrong answer to a quiz's question."""

    question: str
    words: str


class SharedMistake(NamedTuple):
    """Students who went wrong in one way."""

    exercise: str
    name: str | None  # None if it is known only by its wrong outputs.
    hint: str
    choice: Choice | None
    example: ExerciseResult
    students: list[StudentResult]


class Concern(NamedTuple):
    """One line under "Needs a look", with everyone whom it is about."""

    text: str
    students: list[StudentResult]


@dataclass
class Section:
    """One assignment."""

    id: str
    title: str
    students: dict[State, list[StudentResult]]
    out_of: float
    median: float | None
    bands: list[int]  # How many scored in each tenth of the points.
    pending: int
    rates: list[Rate]
    named: list[SharedMistake]  # From the catalogue.
    unnamed: list[SharedMistake]  # Known only by equal wrong outputs.
    pairs: Sequence[Pair] | None  # None if no comparison was made.
    alike: Sequence[Alike]
    without_id: list[StudentResult]


def render(
    course: Course,
    results: Sequence[StudentResult],
    pairs: Mapping[str, Sequence[Pair]],
    alike: Mapping[str, Sequence[Alike]] | None = None,
) -> str:
    results = sorted(results, key=lambda result: result.student)
    active = [a for a in course.select() if any(result.handed_in(a) for result in results)]
    return template("overview.html").render(
        config=course.config,
        everyone={result.student: result for result in results},
        held=_held(results),
        flagged=_flagged(results),
        sections=[
            _section(course, a, results, pairs.get(a), (alike or {}).get(a, ())) for a in active
        ],
        idle=[a for a in course.select() if a not in active],
        State=State,
        most_names=MOST_NAMES,
        most_statements=_MOST_STATEMENTS,
        excerpt=_excerpt,
    )


def _held(results: Sequence[StudentResult]) -> dict[Kind, list[Concern]]:
    """The most urgent kind first."""
    lines: dict[Kind, list[tuple[str, StudentResult]]] = {kind: [] for kind in Kind}
    for result in results:
        for assignment, outcome in result.assignments.items():
            for hold in outcome.holds:
                lines[hold.kind].append((f"{assignment}: {hold.why} {hold.remedy}", result))
    return {kind: _grouped(found) for kind, found in lines.items() if found}


def _flagged(results: Sequence[StudentResult]) -> list[Concern]:
    """A student's flags begin with their holds, which are shown apart."""
    lines = []
    for result in results:
        holds = [str(hold) for outcome in result.assignments.values() for hold in outcome.holds]
        lines += [(flag, result) for flag in result.flags if not flag.endswith(tuple(holds))]
    return _grouped(lines)


def _grouped(lines: Sequence[tuple[str, StudentResult]]) -> list[Concern]:
    found: dict[str, dict[str, StudentResult]] = defaultdict(dict)
    for text, result in lines:
        found[text][result.student] = result
    concerns = (Concern(text, list(students.values())) for text, students in found.items())
    return sorted(concerns, key=lambda concern: -len(concern.students))


def _section(
    course: Course,
    assignment: str,
    results: Sequence[StudentResult],
    pairs: Sequence[Pair] | None,
    alike: Sequence[Alike],
) -> Section:
    spec = course.config.assignments[assignment]
    students: dict[State, list[StudentResult]] = {state: [] for state in State}
    for result in results:
        students[result.standing(assignment)].append(result)
    graded = students[State.GRADED]
    # Written answers are left out, so that marking half of them does not split the class in two.
    scores = [sum(e.score for e in result.exercises_of(assignment).values()) for result in graded]
    out_of = sum(exercise.points for exercise in spec.exercises.values())
    bands = Counter(
        max(0, min(int(round(_BANDS * score / (out_of or 1), 6)), _BANDS - 1)) for score in scores
    )
    ran = [result for result in results if result.total(assignment) is not None]
    groups = sorted(_groups(course, ran, assignment), key=lambda group: -len(group.students))
    return Section(
        id=assignment,
        title=spec.title,
        students=students,
        out_of=out_of,
        median=statistics.median(scores) if scores else None,
        bands=[bands[band] for band in range(_BANDS)],
        pending=sum(len(result.pending(assignment)) for result in results),
        rates=[rate for name in spec.exercises if (rate := _rate(ran, name)).total],
        named=[group for group in groups if group.name],
        unnamed=[g for g in groups if not g.name and len(g.students) > 1],
        pairs=pairs,
        alike=alike,
        without_id=[result for result in ran if result.assignments[assignment].declared_id == ""],
    )


def _passed(exercise: ExerciseResult) -> bool:
    if exercise.auto_score is None:
        return exercise.status is Status.PASSED
    return exercise.score >= exercise.max_score  # A TA's override counts.


def _rate(results: Sequence[StudentResult], name: str) -> Rate:
    settled = [e for r in results if (e := r.exercises.get(name)) and not e.unsettled]
    passed = sum(map(_passed, settled))
    blank = sum(e.status is Status.NOT_ATTEMPTED and not _passed(e) for e in settled)
    return Rate(name, passed, len(settled) - passed - blank, blank)


def _groups(
    course: Course, results: Sequence[StudentResult], assignment: str
) -> Iterator[SharedMistake]:
    """A student is in one group for each of their mistakes."""
    found: dict[tuple[str, str | None, str | None], SharedMistake] = {}
    choices = _choices(course, assignment)
    for result in results:
        for name, exercise in result.exercises_of(assignment).items():
            hints: dict[str | None, str] = (
                {exercise.mistake: exercise.hint} if exercise.mistake else {}
            )
            hints |= exercise.mistakes.items()
            # An answer that was stopped has no outputs to have in common.
            if not hints and exercise.signature and exercise.status is Status.FAILED:
                hints[None] = ""
            for mistake, hint in () if _passed(exercise) else hints.items():
                key = name, mistake, None if mistake else exercise.signature
                choice = choices.get((name, mistake or ""))
                group = SharedMistake(name, mistake, hint, choice, exercise, [])
                found.setdefault(key, group).students.append(result)
    yield from found.values()


def _choices(course: Course, assignment: str) -> dict[tuple[str, str], Choice]:
    """By quiz and mistake. A mistake's name has the pool's letter, not the one a student saw."""
    found = {}
    for quiz, pools in load_pools(course, assignment).items():
        for place, pool in pools.questions.items():
            for position, (name, question) in enumerate(pool.items()):
                prefix = f"{place}-{name}" if position else place
                for letter in LETTERS:
                    choice = Choice(question.ask, getattr(question, letter))
                    found[quiz, f"{prefix}-{letter}"] = choice
    return found


def _excerpt(listing: Listing) -> Listing:
    """The matching lines, the first line and their neighbours."""
    marked = [number for number, (_, matches) in enumerate(listing) if matches]
    kept = sorted({0, *(n + step for n in marked for step in (-1, 0, 1))} - {-1, len(listing)})
    lines: Listing = []
    for before, number in zip([-1, *kept], kept[:_MOST_LINES], strict=False):
        if number > before + 1:
            lines.append(("    ⋮", False))
        text, matches = listing[number]
        lines.append((text if len(text) <= 160 else text[:160] + "…", matches))
    return lines + [("    ⋮", False)] * (kept[:_MOST_LINES][-1] < len(listing) - 1)
