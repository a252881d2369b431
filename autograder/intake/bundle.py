"""What layouts and platforms hand to the search."""

from dataclasses import dataclass, field

from autograder.core.submission import Person, When
from autograder.intake.tree import Node


@dataclass
class Bundle:
    """Files of one student's in one download."""

    student: str  # As the download has it.
    nodes: list[Node]
    download: str  # Equal for the students of one download.
    name: str = ""  # For people to read, where the platform gives one.
    platform: dict[str, str] = field(default_factory=dict)  # True of the student all term.
    prefix: str = ""  # What the platform put before the student's own file name.
    participant: str = ""  # Moodle's id, which belongs to this download's assignment.
    members: list[Person] = field(default_factory=list)  # If the download names a team.
    when: When = When()
    stamped: bool = False  # In nbgrader's layout, where timestamp.txt is not the student's file.
    optional: bool = False  # A loose file that is a student only if it holds answers.

    @property
    def label(self) -> str:
        """The name on the files, without the platform's number."""
        return self.student.removesuffix("_" + self.platform.get("canvas_id", "/"))
