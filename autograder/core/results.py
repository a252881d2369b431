"""A student's standing, as every page, sheet and export gets it.

A fault of the grader, a file that cannot be read and an unmarked answer each have a state of
their own, so that none of them is ever reported as a zero. A grade is final unless it has a hold.
"""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict

from autograder.core.verdict import ExerciseResult


class State(StrEnum):
    GRADED = "graded"
    NOT_HANDED_IN = "not handed in"
    NOT_GRADED = "could not be graded"


class Kind(StrEnum):
    """Why a grade is not final, the most urgent first."""

    UNREADABLE = "unreadable"
    COURSE_CHANGED = "course-changed"
    IDENTITY = "identity"
    GROUP = "group"
    LOWERED = "lowered"
    DRAFT = "draft"
    NO_TIME = "no-time"
    NO_ID = "no-id"
    CHANGED_ANSWER = "changed-answer"
    UNMARKED = "unmarked"


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Hold(_Frozen):
    kind: Kind
    why: str
    remedy: str  # How to give the missing fact. `settle` accepts the grade without it.
    facts: str = ""  # A digest. A settled hold returns only if this changes.

    def __str__(self) -> str:
        return f"Held ({self.kind}). {self.why} {self.remedy}"


class RubricLine(_Frozen):
    points: float
    words: str


class WrittenResult(_Frozen):
    """A written answer. Its score is None until a TA marks it."""

    assignment: str
    score: float | None = None
    max_score: float
    comment: str = ""
    rubric: list[RubricLine] = []  # The items that the TA ticked.


class CommentedCode(_Frozen):
    """An answer on whose lines a TA has commented."""

    code: str
    comments: dict[int, str]  # By line, counted from 1.


class AssignmentResult(_Frozen):
    state: State
    holds: list[Hold] = []  # Those that nobody has settled. Any of them keeps it out of exports.
    file: str | None = None
    hand_in: int | None = None  # The number, in the records, of the one that counts.
    marked_as: str | None = None  # The team. A group's members have the same one.
    group: str = ""
    participant: str = ""  # The student's number on the platform, for this assignment only.
    address: dict[str, str] = {}  # Of the team's latest upload, which is where feedback goes.
    notes: list[str] = []
    flags: list[str] = []  # Reasons for a TA to look, which hold nothing.
    commented: dict[str, CommentedCode] = {}  # By exercise or question.
    code_digest: str | None = None  # Changes when the student's notebook does.
    course_digest: str | None = None  # Changes when suites, solutions, config or libraries do.
    declared_id: str | None = None  # It picks their version of the quiz. "" if left blank.
    draft: bool = False  # Never submitted on the platform, and no TA has accepted it.
    due: datetime | None = None  # With the student's extension.
    submitted_at: datetime | None = None
    time_source: str | None = None
    marked_late: bool = False
    time_inherited: bool = False  # The file had no time, so it keeps that of the one it replaced.
    assumed_on_time: bool = False  # Lateness would cost points, but nothing tells when this came.
    slip_days: int = 0  # Free late days that this used.
    late_charge: float = 0.0  # In points.
    late_penalty: float = 0.0  # The charge, as far as there are points to take.
    late_note: str = ""


class StudentResult(_Frozen):
    format: Literal[1] = 1
    student: str
    name: str = ""
    platform: dict[str, str] = {}
    notes: list[str] = []  # Those about the student, then each assignment's.
    flags: list[str] = []  # The holds but for `unmarked`, then all that is only worth a look.
    assignments: dict[str, AssignmentResult] = {}
    exercises: dict[str, ExerciseResult] = {}
    written: dict[str, WrittenResult] = {}

    def exercises_of(self, assignment: str) -> dict[str, ExerciseResult]:
        return {k: v for k, v in self.exercises.items() if v.assignment == assignment}

    def written_of(self, assignment: str) -> dict[str, WrittenResult]:
        return {k: v for k, v in self.written.items() if v.assignment == assignment}

    def handed_in(self, assignment: str) -> bool:
        return self.standing(assignment) is not State.NOT_HANDED_IN

    def standing(self, assignment: str) -> State:
        """The state, except that one unmarked grader error leaves the assignment ungraded."""
        record = self.assignments.get(assignment)
        if record is None or record.state is not State.GRADED:
            return record.state if record else State.NOT_HANDED_IN
        unsettled = any(exercise.unsettled for exercise in self.exercises_of(assignment).values())
        return State.NOT_GRADED if unsettled else State.GRADED

    def holds(self, assignment: str, autograded_only: bool = False) -> list[Hold]:
        """Why this grade may not be sent. Code alone need not wait for the written answers."""
        held = self.assignments[assignment].holds
        return [hold for hold in held if not (autograded_only and hold.kind is Kind.UNMARKED)]

    def total(self, assignment: str) -> float | None:
        """The marks so far, less any late penalty. None unless the assignment was graded."""
        record = self.assignments.get(assignment)
        if record is None or record.state is not State.GRADED:
            return None
        earned = sum(exercise.score for exercise in self.exercises_of(assignment).values())
        earned += sum(answer.score or 0 for answer in self.written_of(assignment).values())
        return round(earned - record.late_penalty, 2)

    def maximum(self, assignment: str) -> float:
        automatic = sum(exercise.max_score for exercise in self.exercises_of(assignment).values())
        return automatic + sum(answer.max_score for answer in self.written_of(assignment).values())

    def pending(self, assignment: str) -> list[str]:
        """The written answers that still wait for a mark."""
        if self.total(assignment) is None:
            return []
        return [k for k, answer in self.written_of(assignment).items() if answer.score is None]

    def published(self) -> bytes:
        """As JSON. The edits that mend an answer are left out, since a student may be sent this."""
        staff_only = {"exercises": {"__all__": {"edits"}}}
        return self.model_dump_json(indent=1, exclude=staff_only).encode()
