"""Importing real data, as people have it, into the plain files that the notebooks read."""

from typing import NamedTuple


class Imported(NamedTuple):
    text: str  # The file to write.
    summary: str
    notes: list[str]  # What was dropped or repaired, or looks wrong.


def some(items: list[str]) -> str:
    """The first few of a list that may be long."""
    return ", ".join(items[:5]) + (f" and {len(items) - 5} more" if len(items) > 5 else "")
