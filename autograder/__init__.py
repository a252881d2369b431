"""Grade notebooks against hidden pytest suites. Notebooks use the names exported here."""

import sys
from pathlib import Path

from autograder.core.locate import data_file

__all__ = ["check", "check_hand_in", "copy_files", "data_file", "show_version"]


def check(name: str) -> None:
    """Run an exercise's public checks on the function of that name, and show what they find."""
    from autograder.selfcheck import notebook  # Too slow to import at the top.

    notebook.check(name, sys._getframe(1).f_globals)


def check_hand_in(assignment: str) -> None:
    """Run `python -m autograder check` on the notebook that calls this."""
    from autograder.selfcheck import notebook

    notebook.check_hand_in(assignment, sys._getframe(1).f_globals)


def copy_files(assignment: str) -> None:
    """Put an assignment's data files in the working folder, unless they are there already."""
    from autograder.core.course import Course
    from autograder.core.files import write_whole

    for name, data in Course.load().files(assignment):
        if not Path(name).exists():
            write_whole(Path(name), data)


def show_version(name: str) -> None:
    """Show an exercise's questions or numbers for the STUDENT_ID in the calling notebook."""
    from autograder.selfcheck import notebook

    notebook.show_version(name, sys._getframe(1).f_globals)
