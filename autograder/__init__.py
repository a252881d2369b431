"""Grade notebooks against hidden pytest suites. Notebooks use the names exported here."""

import sys

from autograder.locate import data_file

__all__ = ["check", "data_file"]


def check(name: str) -> None:
    """Run an exercise's public checks on the function of that name, and show what they find."""
    from autograder import notebook_check  # Slow enough to keep out of every other import.

    notebook_check.check(name, sys._getframe(1).f_globals)
