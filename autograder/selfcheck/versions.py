"""A student's own questions or numbers for an exercise, and the id that they are drawn from."""

import html
import re
from collections.abc import Sequence
from typing import Any

from autograder.core import versions
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.notebooks.identity import declared_id, is_unreadable
from autograder.selfcheck.written import starter_of

_FRAME = "border-left: 5px solid #c8600a; padding: 1px 1em; max-width: 55em"
_NO_ID = (
    "STUDENT_ID was blank when its cell last ran. Type your id between its quotes, run that cell, "
    "then run this one again."
)
_NO_EDITION = (
    "The grader needs the EDITION line that stands below STUDENT_ID. Copy it from a blank "
    "notebook, run that cell, and answer the version that then appears."
)
_NOT_RUN = (
    "The cell that sets STUDENT_ID has not run since the kernel started. "
    "Run it, then run this one again."
)


def _asks_for_id(course: Course, assignment: str) -> bool:
    return bool(versions.load_pools(course, assignment)) and (
        declared_id(starter_of(course, assignment)) is not None
    )


def require_id(course: Course, assignment: str, name: str, namespace: dict[str, Any]) -> None:
    """Without an id, a check would pass on a version that is not the student's."""
    if name not in versions.load_pools(course, assignment):
        return
    if versions.ID in namespace:
        # Only `release` fills in the edition, so a solution notebook needs no id.
        if namespace.get(versions.EDITION) and not versions.folded(namespace[versions.ID]):
            raise UserError(f"{name} is different for each student. {_NO_ID}")
    # The notebooks of release 1 have no ids, and another first cell.
    elif "set_up_kit" in namespace and _asks_for_id(course, assignment):
        raise UserError(_NOT_RUN)


def id_problem(course: Course, assignment: str, cells: Sequence[Cell]) -> str | None:
    """Why the grader could not tell which version a saved notebook answers."""
    if not _asks_for_id(course, assignment):
        return None
    if typed := declared_id(cells):
        code = "\n".join(cell.source for cell in cells if cell.kind == "code")
        return None if versions.setting(versions.EDITION).search(code) else _NO_EDITION
    if is_unreadable(cells):
        return 'The grader cannot read STUDENT_ID. Type it in quotes: STUDENT_ID = "27cs001"'
    if typed is None:
        return (
            "There is no STUDENT_ID, so the grade would be held. Copy its cell from a blank "
            "notebook, type your id, and answer the version that then appears."
        )
    return (
        "STUDENT_ID is blank, so the grade would be held. Type your id, run its cell, and answer "
        "the version that then appears."
    )


def show(name: str, namespace: dict[str, Any]) -> None:
    from IPython.display import display

    blocks = _blocks(name, namespace)
    plain = "\n\n".join("\n    ".join(block) for block in blocks)
    page = f'<div style="{_FRAME}">{"".join(map(_as_html, blocks))}</div>'
    display({"text/plain": plain, "text/html": page}, raw=True)


def _blocks(name: str, namespace: dict[str, Any]) -> list[list[str]]:
    """What to show, as paragraphs: each is a first line and the lines to indent below it."""
    course = Course.load()
    homes = (a for a, spec in course.config.assignments.items() if name in spec.exercises)
    pools = next((versions.load_pools(course, assignment) for assignment in homes), {})
    if name not in pools:
        raise UserError(
            f"{name!r} has no versions in {course.root}. Check the name, or get the new kit."
        )
    if versions.ID not in namespace:
        raise UserError(_NOT_RUN)
    if not (student := versions.folded(namespace[versions.ID])):
        return [[f"You have no id yet. {_NO_ID} Do not answer before you see your version here."]]
    if versions.EDITION not in namespace:
        raise UserError(_NO_EDITION)
    seed = course.config.seeds.public
    stamp, current = namespace[versions.EDITION], versions.edition(seed, pools)
    if stamp and stamp != current:
        raise UserError(
            f"This notebook is of edition {stamp}, and your kit is of edition {current}. "
            "Use the kit that came with this notebook, and tell the course staff."
        )
    version = versions.Version(pools[name], seed, student)
    blocks = [[f"This version is for the id {student}. If you change the id, answer it again."]]
    if numbers := version.numbers():
        blocks.append(["Your numbers:", *(f"`{key} = {row}`" for key, row in numbers.items())])
    for place in pools[name].questions:
        drawn = version.question(place)
        choices = (f"({letter}) {drawn.choice(letter)}" for letter in drawn.letters)
        blocks.append([f"{place}. {drawn.question.ask}", *choices])
    return blocks


def _as_html(block: list[str]) -> str:
    first, *rest = (re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(line)) for line in block)
    below = "".join(f'<div style="margin: 0.25em 2em">{line}</div>' for line in rest)
    # The class keeps MathJax from reading two dollar signs as a formula.
    heading = f'<div style="font-weight: 600">{first}</div>'
    return f'<div class="tex2jax_ignore" style="margin: 0.8em 0">{heading}{below}</div>'
