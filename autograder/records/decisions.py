"""What a TA may decide, on the command line or the marking page. Call these in a transaction."""

import getpass
from collections.abc import Collection, Iterable
from contextlib import suppress

from autograder.core.errors import UserError
from autograder.core.results import Kind
from autograder.records import teams
from autograder.records.facts import Facts
from autograder.records.rows import HandIn, Role, Settled
from autograder.records.standing import standing


def login() -> str:
    """Who is running this command, if the system knows."""
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return ""


def settle(
    facts: Facts,
    students: Iterable[str],
    kind: Kind,
    assignments: Collection[str] = (),
    by: str = "",
) -> list[tuple[str, str]]:
    """Accept these students' grades despite holds of one kind. Returns whose, and of what."""
    found = [
        Settled(student=student, assignment=assignment, kind=kind, facts=hold.facts, by=by)
        for student in students
        for assignment, outcome in standing(facts, student).assignments.items()
        for hold in outcome.holds
        if hold.kind is kind and (not assignments or assignment in assignments)
    ]
    for row in found:
        facts.store.settled.put(row)
    return list(dict.fromkeys((row.student, row.assignment) for row in found))


def use(facts: Facts, student: str, number: int, by: str = "") -> None:
    """Count this hand-in, until a new one comes."""
    hand_in = _own(facts, student, number)
    if hand_in.role is Role.STRAY:
        raise UserError(f"Hand-in {number} holds no notebook for {hand_in.assignment}.")
    _decide(facts, hand_in, by, chosen=facts.store.number(), withdrawn=0)


def withdraw(facts: Facts, student: str, number: int, by: str = "") -> None:
    _decide(facts, _own(facts, student, number), by, withdrawn=facts.store.number())


def _own(facts: Facts, student: str, number: int) -> HandIn:
    own = {hand_in.number: hand_in for hand_in in teams.hand_ins_of(facts.store, student)}
    if number not in own:
        listed = ", ".join(map(str, own)) or "none"
        raise UserError(f"{student} has no hand-in {number}. Theirs are: {listed}.")
    return own[number]


def _decide(facts: Facts, hand_in: HandIn, by: str, **changes: object) -> None:
    """The choice is the TA's word, so the other hand-in may lower a grade that was sent."""
    store, assignment = facts.store, hand_in.assignment

    def counted() -> dict[str, int | None]:
        found = ((m, facts.choice(m, assignment).counts) for m in store.teams[hand_in.team].members)
        return {member: counts.number if counts else None for member, counts in found}

    before = counted()
    store.hand_ins.put(hand_in, **changes)
    facts.choice.cache_clear()
    moved = [member for member, number in counted().items() if number != before[member]]
    settle(facts, moved, Kind.LOWERED, [assignment], by)
