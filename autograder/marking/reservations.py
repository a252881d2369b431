"""Which answers each open page is about to mark, so that the others pass over them.

This only saves wasted effort, so it is kept in memory. A version check is what protects a mark.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

SECONDS = 20  # A page renews its reservation every few seconds while someone is using it.


class _Reserved(NamedTuple):
    marker: str
    stacks: list[str]
    until: float


class Reservations:
    def __init__(self) -> None:
        self._of: dict[str, _Reserved] = {}

    def take(self, page: str, marker: str, wanted: Sequence[str]) -> dict[str, str]:
        """Reserve those that are free, in place of the page's last. Returns who has the others."""
        now = time.monotonic()
        self._of = {p: r for p, r in self._of.items() if p != page and r.until > now}
        others = {stack: r.marker for r in self._of.values() for stack in r.stacks}
        self._of[page] = _Reserved(marker, [s for s in wanted if s not in others], now + SECONDS)
        return others
