"""Whose work a hand-in is. Marks belong to hand-ins, so no change here copies or loses one."""

import re
from collections.abc import Iterable, Sequence

from autograder.records.identity import letters, numbers
from autograder.records.rows import HandIn, Team
from autograder.records.store import Store


def hand_ins_of(store: Store, student: str, assignment: str | None = None) -> list[HandIn]:
    """Their own and their teams', in the order first seen."""
    own = [t for t in store.teams.where("members", student) if assignment in (None, t.assignment)]
    found = (hand_in for team in own for hand_in in store.hand_ins.where("team", team.number))
    return sorted(found, key=lambda hand_in: hand_in.number)


def of_students(store: Store, assignment: str, students: Iterable[str]) -> Team:
    """The team of just these students, without a name. It is added if it is new."""
    members = tuple(sorted(set(students)))
    for team in store.teams.where("members", members[0]):
        if (team.assignment, team.members, team.group) == (assignment, members, ""):
            return team
    return store.teams.put(Team(number=store.number(), assignment=assignment, members=members))


def groups_of(store: Store, assignment: str) -> list[Team]:
    return [team for team in store.teams.where("assignment", assignment) if team.group]


def named(groups: Sequence[Team], label: str, uploader: str = "") -> Team | None:
    """The group whose name a file bears. Platforms drop case and punctuation, so "Team 1-2" and
    "Team 12" may look alike. Then the punctuation or the uploader says which, or else neither does.
    """
    wanted = letters(label)
    alike = [team for team in groups if label == team.label or letters(team.label) == wanted != ""]
    exact = [team for team in alike if _words(team.label) == _words(label)]
    own = [team for team in alike if uploader in team.members]
    return next((fits[0] for fits in (alike, own, exact) if len(fits) == 1), None)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def set_members(store: Store, team: Team, students: Iterable[str]) -> None:
    if team.group:
        store.teams.put(team, members=tuple(sorted(set(students))))
    elif (same := of_students(store, team.assignment, students)) != team:
        for hand_in in store.hand_ins.where("team", team.number):
            store.hand_ins.put(hand_in, team=same.number)
        store.teams.drop(team)


def gather(store: Store, assignment: str) -> None:
    """Give each group the hand-ins that bear its name, and that came before it was listed."""
    groups = groups_of(store, assignment)
    for hand_in in store.hand_ins.where("assignment", assignment) if groups else ():
        team = store.teams[hand_in.team]
        if not team.group and (group := named(groups, hand_in.label, hand_in.uploader)):
            # Without a platform's number, the "uploader" was only the group's name.
            known = store.students.get(hand_in.uploader)
            uploader = hand_in.uploader if known and numbers(known) else ""
            store.hand_ins.put(hand_in, team=group.number, uploader=uploader, participant="")
            if not store.hand_ins.where("team", team.number):
                store.teams.drop(team)
