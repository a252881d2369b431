"""Notice an edit of a quiz that would mark the notebooks which are already out wrongly.

A notebook's EDITION leaves the wording out, so that a typo can be fixed in mid-term. `release`
therefore keeps the questions as they were handed out, in released/ID.json.
"""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.versions import LETTERS, edition, load_pools

_LIKE_A_TYPO = 0.9  # A text that is this much like the old one is taken to mean the same.


def _path(course: Course, assignment: str) -> Path:
    return course.root / "released" / f"{assignment}.json"


def _current(course: Course, assignment: str) -> dict[str, Any]:
    pools = load_pools(course, assignment)
    places = {
        f"{exercise} {place}": {name: question.model_dump() for name, question in pool.items()}
        for exercise, own in pools.items()
        for place, pool in own.questions.items()
    }
    return {"edition": edition(course.config.seeds.public, pools), "places": places}


def remember(course: Course, assignment: str) -> None:
    if (current := _current(course, assignment))["places"]:
        text = json.dumps(current, indent=1, ensure_ascii=False)
        write_whole(_path(course, assignment), text + "\n")


def refuse_unsafe_edits(course: Course, assignment: str) -> None:
    if not (path := _path(course, assignment)).is_file():
        return
    current = _current(course, assignment)
    try:
        released = json.loads(path.read_bytes())
        # With another edition, the notebooks that are out are held, not marked.
        is_same = released["edition"] == current["edition"]
        edits = list(_edits(released["places"], current["places"])) if is_same else []
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UserError(f"{path} is damaged. Restore it, or delete it and release again.") from None
    if edits:
        raise UserError(
            f"tests/public/{assignment}/versions.yml has changed since it was released, so "
            "notebooks that are out could be marked wrongly:\n  " + "\n  ".join(edits) + "\n"
            f"Undo that: released/{assignment}.json has the old text. If each choice still means "
            "the same, or nobody has the notebook yet, delete that file and release again."
        )


def _edits(released: dict[str, Any], current: dict[str, Any]) -> Iterator[str]:
    for place, pool in released.items():
        if next(iter(pool)) != next(iter(current[place])):
            yield f"{place}: another question is first."
        for name, old in pool.items():
            new = current[place][name]
            changed = [key for key in old if old[key] != new[key]]
            moved = [k for k in changed if k != "ask" and old[k] in map(new.get, LETTERS)]
            rewritten = [key for key in changed if not _is_alike(old[key], new[key])]
            if moved:
                yield f"{place}, {name}: choice {moved[0]} has moved to another letter."
            elif "ask" in rewritten or len(rewritten) > 1:
                yield f"{place}, {name}: the text of {' and '.join(rewritten)} is rewritten."


def _is_alike(old: str, new: str) -> bool:
    """Another number is never taken for a typo, since it can change the answer."""
    if re.findall(r"\d+", old) != re.findall(r"\d+", new):
        return False
    return SequenceMatcher(None, old, new, autojunk=False).ratio() >= _LIKE_A_TYPO
