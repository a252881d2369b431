"""Which of a student's hand-ins counts, and whose time it has."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from autograder.core.submission import When
from autograder.records.rows import HandIn, Role

_RANK = {role: -place for place, role in enumerate(Role)}
_NEVER_ALONE = (Role.EXTRA, Role.STRAY)
WHY_NOT = {
    Role.UNREADABLE: "cannot be read, so it replaces nothing",
    Role.NOT_CHOSEN: "another file in the same download was chosen",
    Role.MOSTLY_ANOTHER: "mostly another assignment's notebook, so it replaces nothing",
    Role.BLANK: "the untouched starter, so it replaces nothing",
    Role.EXTRA: "came with other assignments' notebooks and none was named, so it replaces nothing",
    Role.STRAY: "holds no notebook for this assignment",
}


class Choice(NamedTuple):
    hand_ins: Sequence[HandIn]  # All of them, in the order first seen.
    counts: HandIn | None
    chosen: bool = False  # By a TA, and nothing new has been handed in since.

    @property
    def replaced(self) -> list[HandIn]:
        """Other notebooks that would count if this one did not."""
        same = (h for h in self.hand_ins if self.counts and h.role is self.counts.role)
        return [h for h in same if not h.withdrawn and h != self.counts and h.content]

    @property
    def passed_over(self) -> list[HandIn]:
        """Later uploads that replace nothing, and that no TA has seen when choosing."""
        counts = self.counts
        return [
            h
            for h in self.hand_ins
            if h != counts
            and not (h.withdrawn or h.role in (Role.WORK, Role.NOT_CHOSEN))
            and not (counts and h.content and h.content == counts.content)
            and not (counts and (h.number < counts.chosen or is_later(counts.when, h.when)))
            and (not counts or h.number > counts.number or is_later(h.when, counts.when))
        ]

    def why(self, hand_in: HandIn) -> str:
        if hand_in == self.counts:
            reason = "a TA chose it" if self.chosen else "a TA graded this file"
            if self.chosen or hand_in.named:
                return f"counts: {reason}, and nothing new has been handed in since"
            known = all(in_known_order(hand_in.when, other.when) for other in self.replaced)
            return f"counts: it {'is the latest' if known else 'was graded last'}"
        if hand_in.withdrawn:
            return "withdrawn"
        return WHY_NOT.get(hand_in.role, "replaced")


def choose(hand_ins: Sequence[HandIn], before: float = float("inf")) -> Choice:
    """Go through the hand-ins and the TAs' choices in order, up to a number. Each replaces the
    last, unless its role is a lower one, or the platform says that one already seen is later.
    """
    live = [hand_in for hand_in in hand_ins if not 0 < hand_in.withdrawn < before]
    events = {h.number: h for h in live if h.role not in _NEVER_ALONE}
    events |= {h.chosen: h for h in live if h.chosen}
    counts, chosen = None, False
    seen: list[HandIn] = []
    for number in sorted(n for n in events if n < before):
        hand_in, rank = events[number], _RANK[events[number].role]
        peers = (peer for peer in seen if _RANK[peer.role] >= rank)
        if number == hand_in.chosen or not (
            (counts and rank < _RANK[counts.role])
            or any(is_later(peer.when, hand_in.when) for peer in peers)
        ):
            counts, chosen = hand_in, number == hand_in.chosen
        seen.append(hand_in)
    return Choice(hand_ins, counts, chosen)


def is_later(one: When, other: When) -> bool:
    if one.upload and other.upload and one.source == other.source:
        return one.upload > other.upload
    return bool(one.at and other.at and one.at > other.at)


def in_known_order(one: When, other: When) -> bool:
    return bool(one.upload and other.upload and one.source == other.source or one.at and other.at)


def time_of(choice: Choice, corrected: Mapping[int, When]) -> tuple[When, bool]:
    """The time that counts, and whether it is that of a replaced hand-in.

    A notebook that was handed in twice has the earlier time, unless staff have `corrected` it. One
    with no time has that of the hand-in that it replaced, so late work stays late.
    """
    own = choice.counts
    assert own
    if own.number in corrected:
        return corrected[own.number], False

    def order(when: When) -> tuple[bool, bool, bool, float]:
        unknown = bool(when.problem or (when.late and not when.at))
        return bool(when.draft), unknown, when.late, when.at.timestamp() if when.at else 0

    live = [h for h in choice.hand_ins if not h.withdrawn and h.role not in _NEVER_ALONE]
    told = [(h, corrected.get(h.number, h.when)) for h in (own, *live)]
    told = [(h, when) for h, when in told if when != When()]
    if same := [w for h, w in told if h == own or (own.content and h.content == own.content)]:
        return min(same, key=order), False
    if before := [when for h, when in told if h.number < own.number]:
        return max(reversed(before), key=lambda when: (when.upload or 0, order(when)[3])), True
    return own.when, False
