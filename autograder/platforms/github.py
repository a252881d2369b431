"""The clones of GitHub Classroom and Classroom 50, and Classroom 50's teams.json."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from autograder.core.errors import UserError
from autograder.core.submission import Person
from autograder.core.tables import read_text
from autograder.intake.bundle import Bundle
from autograder.intake.recognise import words
from autograder.intake.tree import printable
from autograder.notebooks.limits import MAX_TEXT_BYTES
from autograder.notebooks.reading import decode
from autograder.platforms.folder import Folder

_CLONES = re.compile(r"(?P<slug>.+?)(?:-submissions|(?P<fifty>_submissions_[\dT_:Z-]+))")
_TEAM = re.compile(r"group-\d+")


class _Team(BaseModel):
    slug: str  # It ends in the number of the team's repository.
    members: list[str]


class _Assignment(BaseModel):
    teams: list[_Team]


class _Teams(BaseModel):
    assignments: dict[str, _Assignment]


def bundles(folder: Folder) -> Iterator[Bundle]:
    if not (match := _CLONES.fullmatch(folder.name)):
        return
    people = []
    for node in folder.nodes:
        if node.name == "teams.json":
            listed = _read(decode(node.read(MAX_TEXT_BYTES)), node.label)
            own = [slug for slug in listed if f"-{match['slug']}".endswith(f"-{slug}")]
            people = listed[max(own, key=len)] if own else []
    for node in folder.nodes:
        user = node.name.removeprefix(match["slug"] + "-")
        if not node.is_folder or user in ("", node.name):
            continue
        bundle = Bundle(user, [node], folder.where, platform={"github": user})
        if match["fifty"] and _TEAM.fullmatch(user):
            bundle.platform = {}
            bundle.members = [
                Person(p.student, platform=p.platform) for p in people if p.group == user
            ]
            if not bundle.members:
                bundle.needs_roster = (
                    f"{node.label} is a team's, but its members are unknown. Copy the classroom's "
                    "teams.json beside the repositories, or give it as --roster."
                )
        yield bundle


def teams(path: Path, assignments: list[str]) -> list[Person]:
    """The members of one assignment's teams: the only one's, or else the named one's."""
    listed = _read(read_text(path), str(path))
    named = [slug for slug in listed if any(words(slug) in words(key) for key in assignments)]
    if len(fits := named or list(listed)) != 1:
        raise UserError(
            f"{path} has teams for {' and '.join(listed) or 'no assignment'}. Copy it into the "
            "folder of the repositories, whose name says which are meant, and leave out --roster."
        )
    return listed[fits[0]]


def _read(text: str, name: str) -> dict[str, list[Person]]:
    try:
        assignments = _Teams.model_validate_json(text).assignments
    except ValidationError:
        raise UserError(
            f"{name} is not Classroom 50's teams.json. Use it as it was written."
        ) from None
    return {
        slug: [
            Person(user, platform={"github": user}, group=f"group-{team.slug.rpartition('-')[2]}")
            for team in assignment.teams
            for user in map(printable, team.members)
        ]
        for slug, assignment in assignments.items()
        if assignment.teams
    }
