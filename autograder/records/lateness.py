"""The late policy. This is the only place that turns a time into a penalty."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from autograder.core.config import Config
from autograder.core.submission import When

_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)


class OwnDue(NamedTuple):
    """A due date that is later than the course's."""

    at: datetime
    whose: str  # "your" or "your group's".


@dataclass
class Lateness:
    due: datetime | None
    when: When
    inherited: bool
    at_stake: bool = False  # Being late would cost something here.
    days: int = 0
    slip_days: int = 0
    charge: float = 0.0  # In points, before it is capped at what the student earned.
    note: str = ""  # For the student.
    unknown: str = ""  # Why nobody can tell how late it is.


def due_date(config: Config, assignment: str) -> datetime | None:
    """In UTC: Python subtracts two times of one zone by the wall clock, which may have changed."""
    due = config.assignments[assignment].due
    return due and due.replace(tzinfo=due.tzinfo or config.timezone).astimezone(UTC)


def shown(moment: datetime, config: Config) -> str:
    return f"{moment.astimezone(config.timezone):%Y-%m-%d %H:%M %Z}"


def assess(
    config: Config,
    assignment: str,
    when: When,
    inherited: bool,
    own: OwnDue | None,
    slip_days_left: int,
) -> Lateness:
    """Each day begun after the due time and its grace costs a slip day, or else points."""
    policy, due = config.late, own.at if own else due_date(config, assignment)
    late = Lateness(due, when, inherited)
    source = "from the hand-in that this file replaced" if inherited else when.source
    notes = [f"Handed in {shown(when.at, config)} ({source})."] if when.at else []
    if due:
        extension = f", with {own.whose} extension" if own else ""
        notes.append(f"Due {shown(due, config)}{extension}.")
    if policy.charged_by == "platform":
        notes.append("Any late penalty is applied where you handed in, and is not in this score.")
    elif due:
        late.at_stake = bool(policy.percent_per_day and policy.max_percent)
        late.unknown = when.problem
        if when.at:
            late.days = _days_begun(config, due, when.at)
            late.unknown = late.unknown or _at_odds(config, assignment, when, due)
            if when.at > due and policy.grace_minutes:
                notes.append(f"The first {policy.grace_minutes:g} minutes after that are free.")
        elif when.late:
            notes.append(f"Marked late, with no time ({source}).")
            late.days = 0 if own else when.days_late
            late.unknown = late.unknown or "It is marked LATE, with no time."
        elif not when.problem:
            notes.append(f"Counted as on time ({source or 'the hand-in carried no time'}).")
        if inherited and (late.days or late.unknown):
            late.unknown = "This file has no time, and the one that it replaced may be late."
        if late.days:
            notes.append(_charge(config, assignment, late, slip_days_left))
    late.note = " ".join(notes)
    return late


def _at_odds(config: Config, assignment: str, when: When, due: datetime) -> str:
    """Why the platform's own count of lateness puts its time in doubt, where that matters."""
    at, late_by, usual = when.at, when.late_by, due_date(config, assignment) or due
    if at is None or late_by is None:
        return ""
    # A time is written to the minute, and a count with its two largest units.
    error = timedelta(hours=1) if late_by >= _DAY else _MINUTE
    if late_by and any(-_MINUTE <= at - (d + late_by) <= error for d in (due, usual)):
        return ""
    by_count = {_days_begun(config, due, d + late_by) for d in (due, usual)}
    if by_count == {_days_begun(config, due, at)}:
        return ""
    count = f"{late_by / timedelta(hours=1):.1f} hours late" if late_by else "on time"
    return (
        f"{when.source} says {when.stated}, which was read in {config.zone_of_downloads}. It also "
        f"says {count}, and that does not fit the due date. If it was downloaded in another zone, "
        "set `platform_timezone` in grading.yml and give it again. Or else the due dates differ."
    )


def _days_begun(config: Config, due: datetime, at: datetime) -> int:
    """A day on which the clocks change is as long as is better for the student."""
    over = at - due - timedelta(minutes=config.late.grace_minutes)
    if over <= timedelta():
        return 0
    then, now = (moment.astimezone(config.timezone).utcoffset() for moment in (due, at))
    by_the_wall = over + (now or timedelta()) - (then or timedelta())
    return max(1, math.ceil(min(over, by_the_wall) / _DAY))


def _charge(config: Config, assignment: str, late: Lateness, slip_days_left: int) -> str:
    def count(number: int, unit: str) -> str:
        return f"{number} {unit}{'s' * (number != 1)}"

    spec, policy = config.assignments[assignment], config.late
    maximum = sum(x.points for x in spec.exercises.values())
    maximum += sum(config.by_hand(assignment).values())
    late.slip_days = min(late.days, slip_days_left)
    percent = min((late.days - late.slip_days) * policy.percent_per_day, policy.max_percent)
    late.charge = round(maximum * percent / 100, 2)
    cost = f"the penalty is {percent:g}% of {maximum:g} points" if percent else "no penalty"
    if late.slip_days:
        left = slip_days_left - late.slip_days
        cost = f"{count(late.slip_days, 'slip day')} used and {left} left, so {cost}"
    return f"{count(late.days, 'day')} late: {cost}."
