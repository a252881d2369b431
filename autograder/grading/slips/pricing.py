"""What a wrong answer's faults cost. The constants are fitted to the labelled answers."""

from collections.abc import Sequence
from math import prod

from autograder.grading.slips.answer import TRANSPLANT, WIDE, Fix, Kind

USUAL = 0.25  # The cost of a slip, where only two mends are compared.
# Times the usual cost:
_OF_TYPING = 0.7  # For what Python itself points out.
_OF_THOUGHT = 1.25  # Where a step is missing, needless or out of place.
_OF_SEVERAL_LINES = 1.5
_STEPS = (Kind.MISSING, Kind.LINE_MISSING, Kind.EXTRA, Kind.UPDATE, Kind.PLACE, Kind.BRACKETS)
_WEIGHTS = {
    **dict.fromkeys((Kind.UNDEFINED, Kind.SYNTAX), _OF_TYPING),
    **dict.fromkeys(_STEPS, _OF_THOUGHT),
    **dict.fromkeys(WIDE, _OF_SEVERAL_LINES),
}
_FURTHER_EDIT = 0.4  # Of a slip's cost, for its second and its third edit.
_LONG_ENOUGH = 60  # Expressions. In a shorter answer, one slip is more of the whole.
# Shares of the work, supplied by a mend: what a slip's cost pays for, and what leaves nothing,
# since even unrelated answers have some operations in common.
_IN_A_SLIP, NOTHING_LEFT = 0.15, 0.7
_LEAST = 0.9  # Of a slip's cost, for each fault, however few claims notice it.


def _same_fault(a: Fix, b: Fix) -> bool:
    alike = a.rule == b.rule != TRANSPLANT or a.signs == b.signs != ""
    return alike or not set(a.marked).isdisjoint(b.marked)


def faults(fixes: Sequence[Fix]) -> list[list[Fix]]:
    """Fixes of one line, and the same edit of several lines, mend one fault."""
    found: list[list[Fix]] = []
    for fix in fixes:
        for fault in found:
            if any(_same_fault(fix, other) for other in fault):
                fault.append(fix)
                break
        else:
            found.append([fix])
    return found


def one_slip(cost: float, size: int) -> float:
    """The share of the points that one slip costs, where the solution has this size."""
    return min(1, cost * max(1, _LONG_ENOUGH / max(size, 1)) ** 0.3)


def costs(fixes: Sequence[Fix], supplied: float, cost: float, size: int) -> list[float]:
    """The share of the points that each fault costs.

    Each takes its part of what the others leave. If the mend `supplied` much of the work, only the
    first fault is charged so, and the student keeps their own share of the rest.
    """
    weights = [
        _WEIGHTS.get(fault[0].kind, 1) + _FURTHER_EDIT * min(len(fault) - 1, 2)
        for fault in faults(fixes)
    ]
    kept = [1 - one_slip(cost * weight, size) for weight in weights]
    own = min(1, max(0, NOTHING_LEFT - supplied) / (NOTHING_LEFT - _IN_A_SLIP))
    left = min(prod(kept), (1 - one_slip(cost * min(*weights, _OF_THOUGHT), size)) * own)
    return [(1 - left) * weight / sum(weights) for weight in weights]


def ceiling(fixes: Sequence[Fix], cost: float) -> float:
    """The most that the claims can give an answer with these faults."""
    return (1 - _LEAST * cost) ** len(faults(fixes))
