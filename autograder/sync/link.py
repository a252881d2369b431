"""Which page on which platform an assignment was pulled from, and what that pull saw."""

import hashlib
from collections.abc import Callable

from pydantic import BaseModel

from autograder.core.errors import UserError
from autograder.platforms import web
from autograder.platforms.canvas import api as canvas
from autograder.platforms.moodle import api as moodle
from autograder.platforms.site import Entry, Site
from autograder.records.term import Term

Say = Callable[[str], None]
Progress = Callable[[str, int, int], None]  # What is being done, how many are, and of how many.
_SITES = ((moodle.PAGE, moodle.MoodleSite), (canvas.PAGE, canvas.CanvasSite))


class Link(BaseModel):
    url: str
    seen: list[str]  # The `version` of each entry. These name nobody.


def connect(url: str, say: Say) -> Site:
    for pattern, site in _SITES:
        if page := pattern.fullmatch(url.strip()):
            web.check_address(page["root"])
            return site(page, say)
    raise UserError(
        "That is not the address of an assignment. On Moodle it ends in "
        "/mod/assign/view.php?id=12, and on Canvas in /courses/3/assignments/45."
    )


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
