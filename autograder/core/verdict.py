"""What the suites made of one notebook, independent of how it is displayed.

A fault of the grader has a status of its own, so that it is never reported as a zero.
"""

from enum import StrEnum

from pydantic import BaseModel

OUR_FAULT = "The grader failed here. That is not your fault, and this is not a zero."


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_ATTEMPTED = "not_attempted"
    TIMED_OUT = "timed_out"
    CRASHED = "crashed"
    GRADER_ERROR = "grader_error"


class Line(BaseModel):
    """A line of the student's, counted from 1 in the notebook and the cell as handed in."""

    cell: int
    line: int
    text: str


class Slip(BaseModel):
    """One fault that was traced to its lines."""

    lines: list[Line]
    note: str  # What kind of thing is wrong there. It never gives the edit.


class Deduction(BaseModel):
    reason: str
    points: float


class CheckResult(BaseModel):
    """One claim's verdict."""

    title: str
    status: Status
    score: float
    max_score: float
    message: str = ""


class ExerciseResult(BaseModel):
    assignment: str
    score: float  # What counts: the TA's override if there is one.
    max_score: float
    status: Status
    mistake: str | None = None
    mistakes: dict[str, str] = {}  # All that the claims named, with hints. A quiz can have many.
    feedback: str = ""  # summary, the failed checks, hint and example, as one text.
    summary: str = ""
    hint: str = ""
    example: str = ""  # What happened on a public case, with the student's own error and prints.
    checks: list[CheckResult] = []
    lines: list[Line] = []  # Those that feedback marks as faulty.
    slips: list[Slip] = []  # The same lines, by fault.
    listing: list[Line] = []  # The student's code round them.
    by_slips: bool = False  # The lost points are charged to the faults, not to each check.
    deductions: list[Deduction] = []  # If so, these add up to them.
    only_these: bool = False  # With changes at the marked lines alone, every check passes.
    edits: list[str] = []  # What mends them. For staff only: no file of a student's holds this.
    signature: str | None = None  # Equal for two students whose wrong outputs are equal.
    auto_score: float | None = None  # The suites' score, kept when a TA overrides it.
    comment: str = ""  # The TA's.

    @property
    def checks_to_show(self) -> list[CheckResult]:
        """One cause fails many checks. Where it is known, the first of them says enough."""
        if self.by_slips or self.slips:
            return [check for check in self.checks if check.status is not Status.PASSED][:1]
        return self.checks

    @property
    def cost_in_words(self) -> str:
        if not self.by_slips or self.auto_score is not None:
            return ""
        lost = f"{round(self.max_score - self.score, 2):g} of {self.max_score:g} points"
        parts = "; ".join(f"{part.points:g} for {part.reason.lower()}" for part in self.deductions)
        rest = " With changes only there, your answer passes every check." * self.only_these
        return f"You lose {lost}{f' ({parts})' if self.deductions[1:] else ''}.{rest}"

    @property
    def unsettled(self) -> bool:
        return self.status is Status.GRADER_ERROR and self.auto_score is None


class Verdict(BaseModel):
    """What the suites made of one notebook. It depends on nothing but its code and the course."""

    exercises: dict[str, ExerciseResult]
    notes: list[str] = []
    flags: list[str] = []
    outdated: dict[str, str] = {}  # By exercise: how the course has changed since the handout.
    code: list[str] = []  # The statements that grading ran, for comparing. They are not stored.
