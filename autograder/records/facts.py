"""The store and the course together: all that a grade is derived from, with its look-ups.

Some look-ups are worked out once, so make a new Facts after students or hand-ins change.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache

from autograder.core.course import Course
from autograder.core.results import AssignmentResult, State, StudentResult, WrittenResult
from autograder.core.submission import Cell, Submission
from autograder.core.verdict import ExerciseResult, Status, Verdict
from autograder.core.versions import folded, load_pools
from autograder.notebooks.ordered import is_begun
from autograder.notebooks.reading import read_cells
from autograder.records import identity, teams, verdicts
from autograder.records.answers import Handout, Work
from autograder.records.choice import Choice, choose
from autograder.records.rows import Extension, HandIn
from autograder.records.store import Store

Exercises = dict[str, ExerciseResult]
_NOT_HANDED_IN = "No notebook was handed in for this assignment."
_AT_ONCE = 200  # Notebooks whose answers are in memory.


class Facts:
    def __init__(self, course: Course, store: Store) -> None:
        self.course, self.config, self.store = course, course.config, store
        self.handout = cache(lambda assignment: Handout.of(course, assignment))
        self.versioned = cache(lambda assignment: set(load_pools(course, assignment)))
        self._starter = cache(self._read_starter)
        self.choice = cache(self._choice)
        self.nothing = cache(self._nothing)
        self._stored = lru_cache(256)(lambda *key: verdicts.stored(store, key))
        self._work = lru_cache(_AT_ONCE)(self._read_work)
        self._blank: dict[tuple[str, int], bool] = {}

    def _choice(self, student: str, assignment: str) -> Choice:
        return choose(teams.hand_ins_of(self.store, student, assignment))

    def _nothing(self, assignment: str) -> StudentResult:
        """What anyone has who has not handed it in."""
        spec, why = self.config.assignments[assignment], _NOT_HANDED_IN
        return StudentResult(
            student="",
            assignments={assignment: AssignmentResult(state=State.NOT_HANDED_IN)},
            exercises={
                name: unscored(assignment, exercise.points, why, Status.NOT_ATTEMPTED)
                for name, exercise in spec.exercises.items()
            },
            written={
                name: WrittenResult(assignment=assignment, max_score=points)
                for name, points in self.config.by_hand(assignment).items()
            },
        )

    @cached_property
    def begun(self) -> set[str]:
        """The assignments of which the store knows anything."""
        store = self.store
        return {row.assignment for row in (*store.teams, *store.listings, *store.sent)}

    def counted(self, assignment: str) -> list[HandIn]:
        """The hand-ins that count for somebody. A team's is here once."""
        members = (m for t in self.store.teams.where("assignment", assignment) for m in t.members)
        found = (self.choice(student, assignment).counts for student in members)
        return list({hand_in.number: hand_in for hand_in in found if hand_in}.values())

    def verdict(self, hand_in: HandIn) -> tuple[Verdict | None, str | None]:
        """With the digest of the course that it was made under."""
        found = self._stored(hand_in.assignment, hand_in.content)
        return (found.verdict, found.course) if found else (None, None)

    def automatic(self, hand_in: HandIn) -> Exercises | None:
        """The suites' results, at today's points. None if there was nothing to run."""
        verdict, _ = self.verdict(hand_in)
        if verdict is None:
            return None
        why = "This exercise was added after your notebook was graded. That is not a zero."
        return {
            name: _rescaled(verdict.exercises[name], exercise.points)
            if name in verdict.exercises
            else unscored(hand_in.assignment, exercise.points, why, Status.GRADER_ERROR)
            for name, exercise in self.config.assignments[hand_in.assignment].exercises.items()
        }

    def work(self, hand_in: HandIn) -> Work:
        """What a marker reads of it."""
        return self._work(hand_in.assignment, hand_in.content)[0]

    def keep_work(self, hand_ins: Sequence[HandIn]) -> None:
        """Store what markers read of these, so that no page has to work it out."""
        for start in range(0, len(hand_ins), _AT_ONCE):
            keys = {(h.assignment, h.content) for h in hand_ins[start : start + _AT_ONCE]}
            new = {key: work for key in keys for work, is_new in [self._work(*key)] if is_new}
            self.store.write_all("work", {"/".join(k): json.dumps(vars(w)) for k, w in new.items()})

    def _read_work(self, assignment: str, content: str) -> tuple[Work, bool]:
        """It is worked out again only if the handout has changed, and the cells are stored."""
        handout = self.handout(assignment)
        old = Work(**json.loads(self.store.read("work", f"{assignment}/{content}") or "{}"))
        if old.handout == handout.digest or not content:
            return old, False
        if cells := self.store.cells(content):
            return handout.read(cells, self.store.pictured(content), content), True
        texts = [*old.answers.values(), old.other_text, old.other_code]
        return replace(old, copied=handout.secrets.found_in(texts), content=content), False

    def _read_starter(self, assignment: str) -> Sequence[Cell]:
        path = self.course.starter(assignment)
        return read_cells(path.read_bytes(), path.name) if path.is_file() else ()

    def is_blank(self, assignment: str, submission: Submission) -> bool:
        """Whether it is the starter, with no exercise attempted and no question answered."""
        if (key := (assignment, id(submission))) not in self._blank:
            spec, (cells, _) = self.config.assignments[assignment], submission.content()
            blank = bool(cells) and not is_begun(spec, cells, self._starter(assignment))
            if blank and spec.written:
                answers = self.handout(assignment).read(cells, {}, "").answers
                blank = not any(map(answers.get, spec.written))
            self._blank[key] = blank
        return self._blank[key]

    @cached_property
    def directory(self) -> identity.Directory:
        return identity.Directory(self.store.students)

    @cached_property
    def extensions(self) -> dict[tuple[str, str], list[Extension]]:
        """By student and assignment. A line that fits nobody, or two, is under the student ""."""
        found = defaultdict(list)
        for row in self.store.extensions:
            fits = self.directory.fitting(row.student)
            typed = identity.letters(row.student)
            groups = teams.groups_of(self.store, row.assignment) if not fits else ()
            members = [m for t in groups if identity.letters(t.group) == typed for m in t.members]
            for student in fits if len(fits) == 1 else members or [""]:
                found[student, row.assignment].append(row)
        return dict(found)

    @cached_property
    def nearly_the_same(self) -> dict[str, list[str]]:
        """For each student, the others whose id differs only in case, punctuation or a "(2)"."""
        alike = defaultdict(list)
        for known in self.store.students:
            ids = {re.sub(r" ?\(\d+\)$", "", text) for text in (known.student, *known.ids)}
            for key in {identity.letters(text) for text in ids} - {""}:
                alike[key].append(known)
        found = defaultdict(set)
        for one, other in ((a, b) for some in alike.values() for a in some for b in some if a != b):
            listed = all(self.store.listings.where("student", x.student) for x in (one, other))
            if not (listed or identity.differ(one, other)):
                found[one.student].add(other.student)
        return {student: sorted(others) for student, others in found.items()}

    @cached_property
    def owners_of_ids(self) -> dict[str, set[str]]:
        """The students whose id this is, as a notebook would declare it."""
        found = defaultdict(set)
        for known in self.store.students:
            own = (value for kind, value in known.platform.items() if kind != "section")
            for text in (known.student, *known.ids, *own):
                found[folded(text)].add(known.student)
        return dict(found)

    @cached_property
    def group_names(self) -> set[str]:
        return {identity.letters(team.label) for team in self.store.teams} - {""}


def _rescaled(result: ExerciseResult, points: float) -> ExerciseResult:
    if points == result.max_score:
        return result
    share = result.score / result.max_score if result.max_score else result.status is Status.PASSED
    return result.model_copy(
        update={"score": round(share * points, 2), "max_score": points, "checks": []}
    )


def unscored(assignment: str, points: float, why: str, status: Status) -> ExerciseResult:
    return ExerciseResult(
        assignment=assignment, score=0, max_score=points, status=status, feedback=why
    )
