"""What a download or a roster says: who handed in what, and when. It names no platform."""

import marshal
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import IO, Literal, NamedTuple


class Cell(NamedTuple):
    kind: Literal["code", "markdown"]  # Raw cells count as markdown.
    source: str
    grade_id: str | None = None  # nbgrader's, where the metadata survived.


# By a text cell's index: its source with its pasted pictures in it, as data: addresses.
# By a code cell's: its saved output as Markdown, if a person may have to mark it.
Pictured = dict[int, str]
Content = tuple[tuple[Cell, ...], Pictured]


@dataclass(frozen=True)
class When:
    """The platform's evidence. A file's modification time is none, so it is never used."""

    source: str = ""  # Who says so, in words for the student. Empty if nobody does.
    at: datetime | None = None  # Always with a time zone.
    late: bool = False  # The platform says so. Without `at`, that holds the grade.
    days_late: int = 0  # Charged where there is no `at`, unless the student has an extension.
    # The platform's own count, to check an `at` whose zone it does not name. Zero is on time.
    late_by: timedelta | None = None
    stated: str = ""  # Such an `at`, as it was written.
    upload: int | None = None  # A number of the platform's that grows with time.
    draft: str = ""  # Why this may never have been submitted. It holds the grade.
    problem: str = ""  # Why the time is missing or in doubt, and what to do. It holds the grade.


@dataclass
class Person:
    """One row of a roster, or one member of a team that a download names."""

    student: str  # The id that they get in our files, unless they have one.
    name: str = ""
    ids: list[str] = field(default_factory=list)  # Whatever else a folder may be named after.
    # True all term: `login`, `email`, `sis_id`, `github`, `section`, and any platform's own
    # number under a key of that platform's, such as `canvas_id`.
    platform: dict[str, str] = field(default_factory=dict)
    participant: str = ""  # A number that they have for this assignment only.
    group: str = ""
    group_label: str = ""  # The group's name as the platform writes it on files, if that differs.
    when: When = When()  # Of their latest upload, if the roster has times.
    due: datetime | None = None  # Their own due date on the platform.
    line: int = 0

    def __str__(self) -> str:
        return f"{self.name or self.student} (line {self.line})"


class Roster(NamedTuple):
    """With groups, participant numbers, times or due dates, it belongs to one assignment."""

    file: str
    people: list[Person]
    regroups: bool = True  # False if it was not given for its groups, which may be today's.


@dataclass
class Submission:
    """One student's notebook for one assignment."""

    file: str  # As the TA would find it, relative to the PATH given.
    cells: tuple[Cell, ...] = ()  # Every cell, in order, without outputs or pictures.
    pictured: Pictured = field(default_factory=dict)
    unreadable: str | None = None  # Why there are no cells.
    notes: list[str] = field(default_factory=list)  # For the student and the TA.
    flags: list[str] = field(default_factory=list)  # Reasons for a TA to look.
    unread_work: list[str] = field(default_factory=list)  # What else may hold answers. A hold.
    when: When = When()
    address: dict[str, str] = field(default_factory=dict)  # Where an export sends its feedback.
    declared: bool = False  # The student handed it in for this assignment, as nbgrader has them do.
    mostly_another: bool = False  # It is mostly another assignment's notebook.
    not_chosen: list["Submission"] = field(default_factory=list)  # Other answers that it beat.
    shelved: Callable[[], Content] | None = None  # Fetches cells and pictures that left memory.

    def content(self) -> Content:
        return self.shelved() if self.shelved else (self.cells, self.pictured)

    def shelve(self, file: IO[bytes]) -> None:
        """Move the cells and pictures to the end of a temporary file of our own."""
        for other in self.not_chosen:
            other.shelve(file)
        if self.cells:
            data = marshal.dumps((list(map(tuple, self.cells)), self.pictured))
            self.shelved = partial(_fetch, file, file.seek(0, os.SEEK_END), file.write(data))
            self.cells, self.pictured = (), {}


def _fetch(file: IO[bytes], position: int, size: int) -> Content:
    file.seek(position)
    cells, pictured = marshal.loads(file.read(size))
    return tuple(map(Cell._make, cells)), pictured


@dataclass
class Delivery:
    """One student's or one team's part of one download."""

    student: str  # As the download has it. The records decide who that is.
    name: str = ""  # For people to read.
    platform: dict[str, str] = field(default_factory=dict)  # The uploader's, as in Person.
    participant: str = ""  # As in Person. It is passed over if `label` is a group's.
    label: str = ""  # The name on the files, without any number. It may be a group's.
    members: list[Person] = field(default_factory=list)  # If the download itself names a team.
    submissions: dict[str, Submission] = field(default_factory=dict)
    unreadable: bool = False  # There is a file that cannot be read, nor tied to an assignment.
    empty: bool = False  # There is no notebook of this course.
    notes: list[str] = field(default_factory=list)  # About files that belong to no assignment.
    when: When = When()  # Of those files.
    address: dict[str, str] = field(default_factory=dict)  # Likewise.


@dataclass
class Download:
    deliveries: list[Delivery]
    where: str = ""  # For messages.
    one_assignment: bool = False  # A platform made it from one assignment's page.
    named: bool = False  # One file, which a TA gave as a PATH.
