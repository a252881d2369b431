"""Brightspace's download: `501-900 - Asha Rao - Jan 14, 2027 919 PM`, once for each upload.

The numbers are the user's and the assignment's. It is a folder, or has ` - FILE` after it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, tzinfo

from autograder.core.deadlines import read_moment
from autograder.core.submission import When
from autograder.intake.bundle import Bundle
from autograder.platforms.folder import Folder

_NAME = re.compile(
    r"(?P<upload>(?P<user>\d+)-(?P<assignment>\d+) - (?P<name>.+?) ?- "
    r"(?P<at>(?:(?! - ).)*?\b20\d\d\b.*?))(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(r"(?<=\s)(\d{1,2})[:_.]?(\d\d)(?=\s?[AP]M$|$)", re.IGNORECASE)


def bundles(folder: Folder) -> Iterator[Bundle]:
    for node in folder.nodes:
        if (match := _NAME.fullmatch(node.name)) and (node.is_folder or match["file"]):
            yield Bundle(
                match["name"],
                [replace(node, name=match["file"] or node.name)],
                f"{folder.where}/{match['assignment']}",
                name=match["name"],
                platform={"brightspace_id": match["user"]},
                when=_when(match["at"], node.label, folder.zone),
                upload=match["upload"],
            )


def _when(text: str, file: str, zone: tzinfo) -> When:
    clock, found = _CLOCK.subn(r"\1:\2", " ".join(text.split()))
    try:
        if not found:
            raise ValueError
        at = read_moment(clock, zone, midnight=True)
    except ValueError:
        return When(
            problem=f"We cannot read the time in the name of {file}. Download it in English."
        )
    return When("Brightspace's time of the upload", at.astimezone(UTC), stated=text)
