"""Which page on which platform an assignment was pulled from, and what that pull saw."""

import hashlib
from collections.abc import Callable

from pydantic import BaseModel

from autograder.platforms.site import Entry
from autograder.records.term import Term

Progress = Callable[[str, int, int], None]  # What is being done, how many are, and of how many.


class Link(BaseModel):
    url: str
    seen: list[str]  # The `version` of each entry. These name nobody.


def version(entry: Entry) -> str:
    """Changes with anything on the platform that can move this student's grade."""
    person, files = entry.person, [(file.name, file.size) for file in entry.files]
    facts = (entry.user, entry.group_id, person.due, person.when.at, bool(person.when.draft), files)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def read(term: Term, assignment: str) -> Link | None:
    stored = term.setting(f"pulled {assignment}")
    return Link.model_validate_json(stored) if stored else None


def write(term: Term, assignment: str, link: Link) -> None:
    term.setting(f"pulled {assignment}", link.model_dump_json())
