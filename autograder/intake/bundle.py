"""What is searched for one student's work."""

from dataclasses import dataclass, field

from autograder.core.submission import Person, When
from autograder.intake.tree import Node


@dataclass
class Bundle:
    """Files of one student's, or one team's, in one download. Delivery explains most fields."""

    student: str  # As the download has it.
    nodes: list[Node]
    download: str = ""  # Equal for the students of one download.
    name: str = ""
    label: str = ""  # If it is not `student`.
    platform: dict[str, str] = field(default_factory=dict)
    participant: str = ""
    members: list[Person] = field(default_factory=list)
    when: When = When()
    address: dict[str, str] = field(default_factory=dict)
    # Set for what was uploaded to an assignment's page, and equal for the files of one upload.
    upload: str = ""
    needs_roster: str = ""  # Why it cannot be read without one.
    stamped: bool = False  # In nbgrader's layout, where timestamp.txt is not the student's file.
    optional: bool = False  # A loose file that is a student only if it holds answers.
