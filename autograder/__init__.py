"""Grade notebooks against hidden pytest suites. Notebooks use the names exported here."""

from autograder.locate import data_file

__all__ = ["data_file"]
