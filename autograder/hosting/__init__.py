"""Grading with the hidden suites on someone else's machines. None of this goes into the kit."""

from pathlib import Path

FILES = Path(__file__).parent / "files"
