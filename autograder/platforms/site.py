"""One assignment on a platform's server, as `pull` and `push` see it."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from autograder.core.submission import Person


class RemoteFile(NamedTuple):
    name: str
    url: str
    size: int


@dataclass
class Entry:
    """One student's part in the assignment."""

    person: Person  # Under anonymous marking it has only a participant number.
    user: int  # The platform's own id. It is used for requests, and is not stored from here.
    group_id: int = 0  # Of `person.group`, since two groups may have one name.
    work: str = ""  # Equal for the members of a team. Empty if nothing was handed in.
    files: list[RemoteFile] = field(default_factory=list)
    text: str = ""  # What was typed or linked in place of a file.
    grade: float | None = None  # As a person entered it, before any late penalty of the platform's.
    # The platform gives a grade for one of those with equal values to all of them.
    shares_grade: str = ""
    closed: str = ""  # Why no grade may be sent.


class Marking(NamedTuple):
    """What the platform holds for one student now."""

    grade: float | None
    feedback: list[str] | None  # The names of the feedback files. None if it does not show them.
    # What a sent grade is recorded under. It changes where the platform starts afresh.
    slot: str = ""
    unseen: bool = False  # Somebody may have written feedback that we cannot see, and would erase.
    closed: str = ""


class Site(Protocol):
    name: str  # "Moodle" or "Canvas".
    url: str  # Of the assignment's page.
    title: str
    out_of: float | None
    due: datetime | None

    def entries(self) -> list[Entry]:
        """Every student of the assignment, read afresh."""

    def add_own_due(self, entry: Entry) -> None:
        """Fill in `entry.person.due`, which may take a request for each student."""

    def fetch(self, file: RemoteFile, path: Path) -> None: ...

    def check_gradable(self) -> list[str]:
        """What the TA must do after a push. Raises UserError if it takes no plain points."""

    def charges_lateness(self) -> bool: ...

    def marking(self, entry: Entry) -> Marking: ...

    def send(self, entry: Entry, grade: float, name: str, page: bytes | None) -> None:
        """Set one student's grade, and add the feedback file if there is a page."""


FEEDBACK_PREFIX = "autograder-feedback-"  # Of the files that `push` sends.
