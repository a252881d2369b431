"""The rows of records.db. They are facts: no total is stored but as a record of what was shown.

Every `number` comes from one counter, so numbers also say what came first.
"""

from datetime import UTC, datetime
from enum import StrEnum
from typing import ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from autograder.core.results import Kind
from autograder.core.submission import When
from autograder.records.rubric import Item

CLASS_LIST = ""  # In place of an assignment, for the roster of the whole term.


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)
    KEY: ClassVar[tuple[str, ...]] = ("number",)


class Student(Stored):
    KEY = ("student",)
    student: str  # Their id in every file of ours.
    name: str = ""
    platform: dict[str, str] = {}
    ids: tuple[str, ...] = ()  # Others that their work has come under, or that a roster gave.


class Listing(Stored):
    """What the latest roster of an assignment says of a student."""

    KEY = ("assignment", "student")
    assignment: str
    student: str
    file: str
    participant: str = ""
    group: str = ""
    when: When = When()
    due: datetime | None = None


class Team(Stored):
    """Those who share hand-ins and marks for one assignment. Solo work has a team of one."""

    number: int
    assignment: str
    members: tuple[str, ...]
    group: str = ""  # Its name on a roster.
    label: str = ""  # That name, as files bear it.

    @property
    def name(self) -> str:
        return f"{self.group} (group)" if self.group else " and ".join(self.members)


class Role(StrEnum):
    """What a file is. None replaces one that stands above it here, however much later it is."""

    WORK = "work"
    UNREADABLE = "unreadable"
    NOT_CHOSEN = "not chosen"  # Another file in the same download was.
    MOSTLY_ANOTHER = "mostly another"  # Assignment's notebook.
    BLANK = "blank"
    # The rest never count by themselves.
    EXTRA = "extra"  # It came with other assignments' notebooks, after one had been handed in.
    STRAY = "stray"  # There was no notebook for this assignment.


class HandIn(Stored):
    """One notebook for one assignment, or what came in place of one."""

    number: int
    assignment: str
    team: int
    role: Role = Role.WORK
    content: str = ""  # The digest under which the store has its cells. Empty if it has none.
    file: str | None = None
    problem: str = ""  # Why it has no cells.
    notes: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    unread_work: tuple[str, ...] = ()
    declared_id: str | None = None
    when: When = When()
    uploader: str = ""  # A student, if the download tells.
    label: str = ""  # The name on the file, which is how a group's work is known.
    participant: str = ""
    address: dict[str, str] = {}
    seen: datetime = Field(default_factory=now)
    named: bool = False  # A TA gave this file by name.
    among_others: bool = False  # It came with other assignments' notebooks, and none was named.
    came_again: bool = False  # After another had replaced it, with nothing to tell their order.
    chosen: int = 0  # The counter when a TA last chose it.
    withdrawn: int = 0  # The counter when a TA withdrew it.


class Seen(NamedTuple):
    """What a TA was looking at when they gave a mark."""

    answer: str
    auto: float | None


class Mark(Stored):
    """What a TA entered for one answer. Marks are only added, and the last for an answer counts."""

    number: int
    hand_in: int
    question: str
    student: str = ""  # Only for a viva, which each member of a team takes alone.
    auto: float | None  # The automatic score and the points, as the marker saw them.
    points: float
    score: float | None = None
    extra: float | None = None
    comment: str = ""
    items: tuple[str, ...] = ()
    adjust: float = 0.0
    lines: tuple[tuple[int, str], ...] = ()
    confirmed: bool = True
    seen: Seen | None = None  # Only if that was not this hand-in.
    marker: str = ""
    at: str = ""


class Rubric(Stored):
    """Only added. The last of a question counts."""

    number: int
    question: str
    items: tuple[Item, ...]
    scheme: str  # A digest of the marking scheme when it was saved.
    marker: str = ""
    at: str = ""


class Flag(Stored):
    """A marker asks for a look."""

    KEY = ("hand_in", "question")
    hand_in: int
    question: str
    reason: str = ""
    marker: str = ""


class Extension(Stored):
    """One line of extensions.csv."""

    number: int  # Kept while `submitted` stays the same, which ties that time to one hand-in.
    line: int
    student: str  # As it was typed.
    assignment: str
    due: datetime | None = None
    days: float | None = None
    submitted: datetime | None = None
    typed: int = 0  # For a student's first `submitted`: the counter before the run that read it.


class Settled(Stored):
    """A hold that a TA accepted."""

    KEY = ("student", "assignment", "kind", "facts")
    student: str
    assignment: str
    kind: Kind
    facts: str
    by: str = ""
    at: datetime = Field(default_factory=now)


class Scores(Stored):
    """One assignment's scores, as the files last showed them."""

    KEY: ClassVar[tuple[str, ...]] = ("student", "assignment")
    student: str
    assignment: str
    total: float | None
    out_of: float | None = None
    points: dict[str, float | None] = {}  # By exercise or question.
    by_hand: tuple[str, ...] = ()  # Those that a TA gave.
    late_charge: float = 0.0
    hand_in: int | None = None
    course_digest: str | None = None


class Sent(Scores):
    """Scores that left, in an export or a push."""

    KEY = ("number",)
    number: int
    to: str
    value: str = ""  # As the platform got it.
    shown: str = ""  # The digest under which the store has the feedback on each answer.
    at: datetime = Field(default_factory=now)


class Change(Stored):
    """A line of a student's history."""

    number: int
    student: str
    assignment: str
    before: float
    after: float | None
    why: str
    at: datetime = Field(default_factory=now)

    def __str__(self) -> str:
        after = "no grade" if self.after is None else f"{self.after:g}"
        return f"{self.student}, {self.assignment}: {self.before:g} to {after}. {self.why}"


class Setting(Stored):
    KEY = ("name",)
    name: str
    value: str
