"""Moodle's download: NAME_NUMBER_assignsubmission_file, as a folder or before a file's name.

NUMBER is a participant's, or in team work a group's. Only the worksheet says which.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from autograder.core.submission import When
from autograder.intake.bundle import Bundle
from autograder.platforms.folder import Folder

NAME = re.compile(
    r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?)(?P<file>.*)"
)
_NO_WORKSHEET = When(
    problem="Moodle's download has no times, and includes drafts. Give the grading worksheet that "
    "was downloaded with it as --roster."
)


def bundles(folder: Folder) -> Iterator[Bundle]:
    for node in folder.nodes:
        if match := NAME.fullmatch(node.name):
            yield Bundle(
                match["name"],
                [replace(node, name=match["file"] or node.name)],
                folder.where,
                name=match["name"],
                participant=match["id"] or "",
                when=_NO_WORKSHEET,
                upload=f"{match['name']}_{match['id']}",
                address={"moodle_prefix": match["prefix"]},
            )
