"""From a class's fingerprints to its closest pairs, and the code that each pair shares."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from autograder.reports.similarity.prints import prints_of, statements

# Pairs are stored: a change to these thresholds needs a new number in stored.py.
_SMALLEST_CLASS = 30  # A smaller one cannot show that a statement is rarer than 1 in this many.
_SMALL_GROUP = 5  # A statement is unusual if at most this many students, or a fifth, have it.
# A copy of a whole notebook. Each shared statement adds the log of how rare it is, and each that
# only one of the two has takes some away. The rest must make chance unlikely among all N² pairs.
_FEWEST_UNUSUAL = 4
_COST_OF_A_DIFFERENCE = 3
_NEEDED_POWER = 3  # Of N.
# A copy of a part, whatever else differs: this many statements that hardly anyone else has.
_FEWEST_RARE = 12
_RARE_GROUP = 3  # Students, or a hundredth of the class.
_MOST_LOOKUPS = (
    1000  # In the index, for one student, so that the cost does not grow with the class.
)
_MOST_CANDIDATES = 10

Listing = list[tuple[str, bool]]  # Lines of code, each with whether it is part of the match.


class Pair(NamedTuple):
    first: str
    second: str
    unusual: int  # How many different unusual statements they share.
    share: float  # The statements that they share, of all that either wrote.
    code: list[tuple[Listing, Listing]] = []  # Matching definitions, side by side.


class Comparison:
    """`given` has the starter's fingerprints, and `obvious` the solution's."""

    def __init__(
        self, prints: Mapping[str, Iterable[int]], given: Set[int], obvious: Set[int]
    ) -> None:
        self._prints = {student: set(own) - given for student, own in sorted(prints.items())}
        self._holders: dict[int, list[str]] = defaultdict(list)
        for student, own in self._prints.items():
            for value in own - obvious:
                self._holders[value].append(student)
        size = len(prints)
        counts = {value: len(students) for value, students in self._holders.items()}
        self._unusual = {v for v, n in counts.items() if n <= max(_SMALL_GROUP, size // 5)}
        self._rare = {v for v, n in counts.items() if n <= max(_RARE_GROUP, size // 100)}
        self._rarity = {
            value: math.log(max(size, _SMALLEST_CLASS) / (count - 1))
            for value, count in counts.items()
            if 1 < count <= max(_SMALL_GROUP, size // 2)
        }
        self._needed = _NEEDED_POWER * math.log(max(size, _SMALLEST_CLASS))

    def unusual(self, first: str, second: str) -> set[int]:
        return self._prints[first] & self._prints[second] & self._unusual

    def pairs(self, students: Collection[str]) -> list[Pair]:
        """Each of these students' best match among them, and among the rest, if it is close.

        So n copies make fewer than n pairs.
        """
        found = {}
        for student in students:
            others = list(self._candidates(student))
            for among in (True, False):
                pairs = (self._pair(student, o) for o in others if (o in students) == among)
                if best := min(filter(None, pairs), key=_rank, default=None):
                    found[best[:2]] = best
        return sorted(found.values(), key=_rank)

    def _candidates(self, student: str) -> Iterator[str]:
        """The few others who have the most of this student's rarest statements."""
        seen: list[str] = []
        holders = (self._holders[v] for v in sorted(self._prints[student] & self._rarity.keys()))
        for students in sorted(holders, key=len):
            seen += students[: _MOST_LOOKUPS - len(seen)]
        return (
            other for other, _ in Counter(seen).most_common(_MOST_CANDIDATES) if other != student
        )

    def _pair(self, student: str, other: str) -> Pair | None:
        mine, theirs = self._prints[student], self._prints[other]
        shared, unusual = mine & theirs, len(self.unusual(student, other))
        evidence = math.fsum(self._rarity.get(value, 0) for value in shared)
        evidence -= _COST_OF_A_DIFFERENCE * len(mine ^ theirs)
        is_whole = unusual >= _FEWEST_UNUSUAL and evidence >= self._needed
        if not (is_whole or len(shared & self._rare) >= _FEWEST_RARE):
            return None
        first, second = sorted([student, other])
        return Pair(first, second, unusual, round(len(shared) / len(mine | theirs), 2))


def _rank(pair: Pair) -> tuple[int, float, str, str]:
    return -pair.unusual, -pair.share, pair.first, pair.second


def side_by_side(
    left: Sequence[str], right: Sequence[str], shared: set[int]
) -> list[tuple[Listing, Listing]]:
    rows = []
    theirs = {source: shared.intersection(prints_of(source)) for source in right}
    for source in dict.fromkeys(left):
        mine = prints_of(source)
        count, match = max((len(mine & values), other) for other, values in theirs.items())
        if count:
            both = mine & theirs[match]
            rows.append((-count, _listing(source, both), _listing(match, both)))
    return [(first, second) for _, first, second in sorted(rows)]


def _listing(source: str, shared: Set[int]) -> Listing:
    marked = {line for value, lines in statements(source) if value in shared for line in lines}
    return [(text, number in marked) for number, text in enumerate(source.split("\n"), 1)]
