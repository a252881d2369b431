"""Answers and their marks, for the marking page, sheets and `standing`.

A mark belongs to the hand-in that its marker saw. It also serves those students' other hand-ins
with the same answer. Where there is none, the team's last mark stands in, unconfirmed.
A viva is marked like a written answer, but each member of a team has a mark of their own.
"""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from difflib import SequenceMatcher
from functools import cache, cached_property
from pathlib import Path

from autograder.core.config import viva_name
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.verdict import Status
from autograder.grading.snapshot import digest
from autograder.records import rubric
from autograder.records.answers import Work
from autograder.records.facts import Facts
from autograder.records.rows import Flag, HandIn, Mark, Rubric, Seen, Team, now
from autograder.records.rubric import Item
from autograder.records.store import FILE, Store

MAX_COMMENT = 20_000  # Characters.
# 4,5 and 4.5E+00 are read. A comma before three digits may separate thousands, so it is refused.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+|\d*,\d\d?|\d\.\d+E[-+]\d\d)")
Lines = tuple[tuple[int, str], ...]  # Comments on an answer's lines, counted from 1.
_store_at = cache(Store)  # A server keeps the rows in memory between requests.
_ONE_AT_A_TIME = threading.Lock()


class Stale(UserError):
    """A mark was given without seeing the latest work, or the latest mark."""


@dataclass(frozen=True)
class Entered:
    """What a marker has entered for one answer."""

    score: float | None = None
    extra: float | None = None
    comment: str = ""
    items: tuple[str, ...] = ()
    adjust: float = 0.0  # What a typed score adds to the items' points.
    confirmed: bool = True  # False once the work has changed under the mark.
    lines: Lines = ()

    @property
    def given(self) -> bool:
        return self.score is not None or bool(self.extra)

    @property
    def is_empty(self) -> bool:
        return not (self.given or self.comment or self.lines)

    def scored(self, score: float | None) -> "Entered":
        """With a score from somewhere that shows no rubric. The ticks cannot explain a new one."""
        ticks = self if score == self.score else replace(self, items=(), adjust=0.0)
        return replace(ticks, score=score, confirmed=True)


@dataclass(frozen=True)
class Row:
    """One team's answer to one question or exercise."""

    team: Team
    hand_in: HandIn
    name: str
    member: str  # Whose viva it is, or "" for an answer of the whole team's.
    written: bool
    points: float
    auto: float | None
    work: Work
    flag: Flag | None
    mark: Mark | None
    seen: Seen | None  # What the mark was given to, if that has changed.
    entered: Entered

    @property
    def id(self) -> str:
        return f"{self.team.number}:{self.name}" + f":{self.member}" * bool(self.member)

    @property
    def student(self) -> str:
        return self.member or self.team.name

    @property
    def members(self) -> tuple[str, ...]:
        return (self.member,) if self.member else self.team.members

    @property
    def assignment(self) -> str:
        return self.team.assignment

    @property
    def marker(self) -> str:
        return self.mark.marker if self.mark else ""

    @property
    def at(self) -> str:
        return self.mark.at if self.mark else ""

    @property
    def score(self) -> float | None:
        """What counts. No score is not a zero. Points that were cut since marking cap it."""
        base = self.auto if self.entered.score is None else self.entered.score
        if base is not None and self.mark and self.points < self.mark.points:
            base = min(base, self.points)
        return None if base is None else round(base + (self.entered.extra or 0), 6)

    @cached_property
    def work_version(self) -> str:
        """Changes with anything that a mark is a judgement of."""
        return short_digest(*_judged(self.work, self.name), self.auto, self.points)

    @cached_property
    def version(self) -> str:
        """Changes with the work, and with the mark. Sheets that are out with TAs hold it."""
        *values, lines = vars(self.entered).values()
        return f"{self.work_version}-{short_digest(*values, *lines)}"

    @property
    def waiting(self) -> bool:
        """Whether a person has yet to mark it, or to look at it again."""
        return not self.entered.confirmed or self.score is None

    def check(self, shown: str) -> None:
        """Refuse a mark whose giver was `shown` another version."""
        if not shown.startswith(self.work_version):
            raise Stale("The answer, its automatic score or its points have changed since.")
        if shown != self.version:
            raise Stale(f"The mark has changed since. {self.described()}")

    def described(self) -> str:
        entered = self.entered
        none = "no score" if self.auto is None else "the automatic score"
        score = none if entered.score is None else f"the score {entered.score:g}"
        extra = f", {entered.extra:g} extra credit" if entered.extra else ""
        comment = f', with the comment "{entered.comment:.200}"' if entered.comment else ""
        return f"It now has {score}{extra}{comment}{f', from {self.marker}' * bool(self.marker)}."


def short_digest(*values: object) -> str:
    return digest([json.dumps(values)])[:10]


def _judged(work: Work, name: str) -> tuple[str, list[str]]:
    return work.shown(name), list(work.pictures_of(name).values())


def _moved(lines: Lines, before: str, after: str) -> Lines:
    """Each comment goes to where its line is now. One on a line that is gone is left out."""
    if not lines or before == after:
        return lines
    blocks = SequenceMatcher(None, before.split("\n"), after.split("\n")).get_matching_blocks()
    places = {old + n: new + n for old, new, size in blocks for n in range(1, size + 1)}
    return tuple((places[line], text) for line, text in lines if line in places)


def number(typed: object, most: float, what: str = "score") -> float | None:
    """None for a blank. Anything that is not plainly a number from 0 to `most` is refused."""
    text = "" if typed is None else str(typed).strip()
    if not text:
        return None
    if not _NUMBER.fullmatch(text):
        raise UserError(f'The {what} "{text:.40}" is not a number. Write it as 4 or 4.5.')
    value = float(text.replace(",", "."))
    if not 0 <= value <= most:
        raise UserError(f"The {what} {text:.40} is not between 0 and {most:g}.")
    return abs(value)  # Not -0.0.


@contextmanager
def opened(course: Course, out: Path, write: bool = False) -> Iterator["Marks"]:
    """One transaction, so that nothing can change between checking a version and writing.

    It does not wait for a running `grade`.
    """
    store = _store_at(out.resolve() / FILE)
    with _ONE_AT_A_TIME, store.connected(), store.transaction(write):
        yield Marks(Facts(course, store))


class Marks:
    def __init__(self, facts: Facts) -> None:
        self.facts, self._store = facts, facts.store
        self.homes = {  # The assignment of each question and exercise.
            name: assignment
            for assignment, spec in facts.config.assignments.items()
            for name in (*facts.config.by_hand(assignment), *spec.exercises)
        }

    def of_hand_in(
        self, hand_in: HandIn, names: Sequence[str] = (), student: str = ""
    ) -> list[Row]:
        """For these questions, or else for the written ones and then the exercises.

        A viva has a row for this `student`, or else for each member for whom the hand-in counts.
        """
        facts, store = self.facts, self._store
        spec, ran = facts.config.assignments[hand_in.assignment], facts.automatic(hand_in) or {}
        own = store.hand_ins.where("team", hand_in.team)
        team, rows = store.teams[hand_in.team], []
        by_hand = facts.config.by_hand(hand_in.assignment)
        theirs = (h for m in team.members for h in facts.choice(m, team.assignment).hand_ins)
        numbers = {h.number for h in (*own, *theirs)}
        given = [mark for number in numbers for mark in store.marks.where("hand_in", number)]
        flags = {f.question: f for h in own for f in store.flags.where("hand_in", h.number)}
        for name in names or (*by_hand, *spec.exercises):
            written, work, members = name in by_hand, self._work(hand_in, name), [""]
            points = by_hand[name] if written else spec.exercises[name].points
            # Our own fault, or a file that could not be read, leaves no score, not a zero.
            failed = name not in ran or ran[name].status is Status.GRADER_ERROR
            auto = None if failed else ran[name].score
            if self._is_viva(name):
                members = [student] if student else self._counted_for(hand_in, team.members)
            for member in members:
                found = store.marks.where("student", member) if member else given
                found = sorted((m for m in found if m.question == name), key=lambda m: -m.number)
                marked = flags.get(name), *self._marked(found, hand_in, auto, points)
                rows.append(Row(team, hand_in, name, member, written, points, auto, work, *marked))
        return rows

    def _is_viva(self, name: str) -> bool:
        assignment = self.homes[name]
        return name == viva_name(assignment) and self.facts.config.assignments[assignment].viva > 0

    def _work(self, hand_in: HandIn, name: str) -> Work:
        """A viva's answer is on paper. What stands for it changes with the code it asked about."""
        work = self.facts.work(hand_in)
        if not self._is_viva(name):
            return work
        exercises = self.facts.config.assignments[hand_in.assignment].exercises
        code = digest(answer for key, answer in sorted(work.answers.items()) if key in exercises)
        answer = f"Answered on paper, about version {code[:6]} of their code."
        return Work({name: answer}, content=work.content, handout=work.handout)

    def _marked(
        self, given: list[Mark], hand_in: HandIn, auto: float | None, points: float
    ) -> tuple[Mark | None, Seen | None, Entered]:
        """`given` are its members' marks for one question, the latest first."""
        if not given:
            return None, None, Entered()
        name, work = given[0].question, self._work(hand_in, given[0].question)

        def judged(mark: Mark) -> tuple[str, list[str]]:
            return _judged(self._work(self._store.hand_ins[mark.hand_in], name), name)

        same = next((mark for mark in given if judged(mark) == _judged(work, name)), None)
        own = (
            m for m in given if m.student or self._store.hand_ins[m.hand_in].team == hand_in.team
        )
        if not (mark := same or next(own, None)):
            return None, None, Entered()
        entered = Entered(**{field.name: getattr(mark, field.name) for field in fields(Entered)})
        if entered.items:  # So an edit to the rubric moves every score that rests on it.
            items = [item for item in self.items(name) if item.id in entered.items]
            score = rubric.score(items, entered.items, entered.adjust, points)
            # Nobody gave the 0 that is left when an item is removed.
            removed = len(items) < len(entered.items)
            entered = replace(entered, score=None if removed and not score else score)
        unchanged = same and mark.confirmed and (mark.auto, mark.points) == (auto, points)
        if unchanged or entered.is_empty:
            return mark, None, replace(entered, confirmed=True)
        seen = mark.seen or Seen(judged(mark)[0], mark.auto)
        lines = _moved(entered.lines, judged(mark)[0], work.shown(name))
        return mark, seen, replace(entered, confirmed=False, lines=lines)

    def students_of(self, row: Row) -> list[str]:
        """The members for whom this hand-in counts."""
        return self._counted_for(row.hand_in, row.members)

    def _counted_for(self, hand_in: HandIn, members: Sequence[str]) -> list[str]:
        return [m for m in members if self.facts.choice(m, hand_in.assignment).counts == hand_in]

    def of_question(self, name: str) -> list[Row]:
        counted = self.facts.counted(self.homes[name]) if name in self.homes else ()
        rows = (row for hand_in in counted for row in self.of_hand_in(hand_in, [name]))
        return sorted(rows, key=lambda row: row.student)

    def of_student(self, student: str) -> list[Row]:
        counted = (self.facts.choice(student, a).counts for a in self.facts.config.assignments)
        return [row for h in counted if h for row in self.of_hand_in(h, student=student)]

    def find(self, row_id: str) -> Row | None:
        """None too if the hand-in has been withdrawn, or the question dropped."""
        number, name, *_ = *row_id.split(":"), ""
        team = self._store.teams.get(int(number)) if number.isdecimal() else None
        for student in team.members if team and self.homes.get(name) == team.assignment else ():
            counts = self.facts.choice(student, self.homes[name]).counts
            if counts and (row := self.of_hand_in(counts, [name], student)[0]).id == row_id:
                return row
        return None

    def progress(self) -> dict[str, tuple[int, int]]:
        """By question or exercise: how many answers wait for a person, and how many there are."""
        found: dict[str, tuple[int, int]] = {}
        for assignment in self.facts.config.assignments:
            for row in (r for h in self.facts.counted(assignment) for r in self.of_hand_in(h)):
                waiting, count = found.get(row.name, (0, 0))
                found[row.name] = waiting + row.waiting, count + 1
        return found

    def write(self, row: Row, entered: Entered, marker: str) -> Row:
        texts = [entered.comment, *(text for _, text in entered.lines)]
        if sum(map(len, texts)) > MAX_COMMENT:
            raise UserError(f"The comment is longer than the limit of {MAX_COMMENT:,} characters.")
        if entered.extra and entered.score is None and row.auto is None:
            raise UserError("Extra credit is added to a score. Give the score too.")
        comment, *on_lines = (text.encode("utf-8", "replace").decode() for text in texts)
        lines = tuple(zip((line for line, _ in entered.lines), on_lines, strict=True))
        mark = Mark(
            number=self._store.number(),
            hand_in=row.hand_in.number,
            question=row.name,
            student=row.member,
            auto=row.auto,
            points=row.points,
            seen=None if entered.confirmed else row.seen,
            marker=marker,
            at=now().isoformat(),
            **vars(replace(entered, comment=comment, lines=lines)),
        )
        self._store.marks.put(mark)
        return self.of_hand_in(row.hand_in, [row.name], row.member)[0]

    def history(self, row: Row) -> list[Mark]:
        """Every mark that this team has had for this question, the oldest first."""
        own = self._store.hand_ins.where("team", row.team.number)
        given = (mark for h in own for mark in self._store.marks.where("hand_in", h.number))
        same = (mark for mark in given if (mark.question, mark.student) == (row.name, row.member))
        return sorted(same, key=lambda mark: mark.number)

    def was_entered(self, row: Row, entered: Entered) -> bool:
        """Whether the answer has this score and comment, or once had."""
        known = [(old.score, old.comment) for old in self.history(row)]
        known.append((row.entered.score, row.entered.comment))
        return (entered.score, entered.comment) in known

    def flag(self, row: Row, reason: str | None, marker: str) -> None:
        """Ask for a look, or with no reason, stop asking."""
        if row.flag:
            self._store.flags.drop(row.flag)
        if reason is not None:
            flag = Flag(hand_in=row.hand_in.number, question=row.name, reason=reason, marker=marker)
            self._store.flags.put(flag)

    def items(self, name: str) -> list[Item]:
        """Those of the stored rubric. There are none before the first tick."""
        kept = self._store.rubrics.where("question", name)
        return list(kept[-1].items) if kept else []

    def rubric(self, name: str, scheme: str) -> tuple[list[Item], bool]:
        """The scheme's items until one is used or edited, and whether the scheme changed since."""
        if kept := self._store.rubrics.where("question", name):
            return self.items(name), kept[-1].scheme != short_digest(rubric.split(scheme)[1])
        return rubric.read(scheme), False

    def keep_rubric(self, name: str, scheme: str, marker: str) -> list[Item]:
        """Once it is in use, an edit to the solution must not change what has been ticked."""
        if not self._store.rubrics.where("question", name):
            self.set_rubric(name, rubric.read(scheme), scheme, marker)
        return self.items(name)

    def set_rubric(self, name: str, items: Sequence[Item], scheme: str, marker: str) -> int:
        """Returns how many scores that moves. An answer left with no points is unmarked again.

        The ticks of a removed item are kept, so that bringing it back restores the scores.
        """
        before = self.of_question(name)
        kept = Rubric(
            number=self._store.number(),
            question=name,
            items=tuple(items),
            scheme=short_digest(rubric.split(scheme)[1]),
            marker=marker,
            at=now().isoformat(),
        )
        self._store.rubrics.put(kept)
        return sum(a.score != b.score for a, b in zip(before, self.of_question(name), strict=True))
