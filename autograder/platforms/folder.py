"""What a platform's module is given, to tell whether it is that platform's download."""

from collections.abc import Callable
from datetime import tzinfo
from typing import NamedTuple

from autograder.intake.tree import Node


class Folder(NamedTuple):
    name: str
    nodes: list[Node]
    where: str  # It becomes Bundle.download.
    zone: tzinfo  # Of the times that name none.
    is_generic: Callable[[str], bool]  # Whether a name is the course's or filler, and nobody's.
