"""Telling which assignments a file is for."""

import re
from collections.abc import Iterable

from autograder.core.config import Config
from autograder.core.submission import Cell
from autograder.notebooks.ordered import CHECK

_DEFINED = re.compile(r"def[ \t]+(\w+)")
_BOUND = re.compile(r"^(\w+)[ \t]*=|import (?:\w+ as )?(\w+)$", re.MULTILINE)
_GRADE_ID = re.compile(r'"grade_id": *"([\w-]+)"')


def words(name: str) -> str:
    """A name's letters and numbers, spaced so that `in` finds only whole words."""
    return " " + " ".join(re.findall(r"[^\W\d_]+|\d+", name.casefold())) + " "


class Recogniser:
    def __init__(self, config: Config) -> None:
        self.assignments = config.assignments
        self.zone = config.zone_of_downloads
        self._helpers = {
            name
            for assignment in self.assignments.values()
            for exercise in assignment.exercises.values()
            for name in exercise.requires
        }

    def by_content(self, cells: tuple[Cell, ...]) -> dict[str, float]:
        """The assignments that a notebook serves, each with the share of its exercises found."""
        text = "\n".join(cell.source for cell in cells)
        ids = [(cell.grade_id or "").removeprefix("check_") for cell in cells]
        # One that runs in order is known by its check cells: its own names may be anyone's.
        checked = self._serves([*CHECK.findall(text), *ids])
        found = {key: share for key, share in checked.items() if self.assignments[key].in_order}
        defined = self._serves(_DEFINED.findall(text))
        found = found or {k: s for k, s in defined.items() if not self.assignments[k].in_order}
        found = found or self._serves(ids) or defined
        return found or self._serves(a or b for a, b in _BOUND.findall(text))

    def by_remains(self, text: str) -> dict[str, float]:
        """The same for what is left of a file that cannot be parsed."""
        return self._serves(_DEFINED.findall(text)) or self._serves(_GRADE_ID.findall(text))

    def by_name(self, *names: str) -> list[str]:
        """The assignment that the first telling name points to."""
        for name in map(words, names):
            found = [
                key
                for key, assignment in self.assignments.items()
                if words(key) in name or words(assignment.notebook.removesuffix(".ipynb")) in name
            ]
            if len(found) == 1:
                return found
        return []

    def _serves(self, names: Iterable[str]) -> dict[str, float]:
        """The assignments that have these names, each with its share of exercises among them."""
        present = set(names)
        hits = {
            key: present.intersection([*assignment.exercises, *assignment.written])
            for key, assignment in self.assignments.items()
        }
        # A helper pasted from an earlier notebook does not hand that assignment in again.
        found = [key for key in hits if hits[key] - self._helpers]
        exercises = {
            key: self.assignments[key].exercises for key in found or filter(hits.get, hits)
        }
        return {
            key: len(hits[key] & own.keys()) / len(own) if own else 1
            for key, own in exercises.items()
        }
