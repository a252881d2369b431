"""Taking in a roster: who is in the class, and one assignment's groups and times."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from autograder.core.errors import UserError
from autograder.core.submission import Roster, When
from autograder.records import students, teams
from autograder.records.rows import CLASS_LIST, HandIn, Listing, Role, Team, now
from autograder.records.store import Store


def add_groups(store: Store, roster: Roster, assignment: str) -> None:
    """First of all, so that no group's name is taken for a student's."""
    known = {team.group.casefold() for team in teams.groups_of(store, assignment)}
    for person in roster.people:
        if person.group and person.group.casefold() not in known:
            known.add(person.group.casefold())
            team = Team(number=store.number(), assignment=assignment, members=())
            store.teams.put(team, group=person.group, label=person.group_label or person.group)
    teams.gather(store, assignment)
    students.drop_idle(store)


def enrol(store: Store, roster: Roster, assignments: Sequence[str]) -> None:
    """Find or add its students, and replace the listings of these assignments."""
    people = roster.people
    numbers = {person.participant for person in people} - {""}
    if numbers and not any(person.group for person in people):
        uploads = {h.participant for h in store.hand_ins.where("assignment", assignments[0])} - {""}
        if uploads and not uploads & numbers:
            raise UserError(
                f"{roster.file} is another assignment's worksheet: its participant numbers are "
                f"not those of {assignments[0]}. Nothing was changed."
            )
    placed = students.place(store, assignments[0] if assignments else "", people, listed=True)
    for assignment in [*assignments, *([] if numbers else [CLASS_LIST])]:
        before = {row.student: row for row in store.listings.where("assignment", assignment)}
        for student, person in zip(placed, people, strict=True):
            row = Listing(assignment=assignment, student=student, file=roster.file)
            old = before.pop(student, row)
            if assignment and numbers or person.due or person.when.source:
                row = row.model_copy(update={"when": person.when, "due": person.due})
                store.listings.put(row, participant=person.participant, group=person.group)
            else:  # It says nothing of what a worksheet gave.
                store.listings.put(old, file=roster.file, group=person.group if assignment else "")
        store.listings.drop(*(row for row in before.values() if numbers or not row.participant))
    for assignment in assignments:
        _follow_numbers(store, assignment)


def _follow_numbers(store: Store, assignment: str) -> None:
    """Work that was put with a namesake's goes to the participant that it came from."""
    listed = store.listings.where("assignment", assignment)
    owners = {row.participant: row.student for row in listed if row.participant and not row.group}
    for hand_in in store.hand_ins.where("assignment", assignment):
        if (owner := owners.get(hand_in.participant, hand_in.uploader)) != hand_in.uploader:
            team = teams.of_students(store, assignment, [owner])
            store.hand_ins.put(hand_in, team=team.number, uploader=owner)


def fill_groups(store: Store, assignment: str, standing: Collection[int]) -> None:
    """Give the groups their listed members. The teams that are `standing` keep theirs."""
    groups = teams.groups_of(store, assignment)
    kept = {member for team in groups if team.number in standing for member in team.members}
    listed = defaultdict(list)
    for row in store.listings.where("assignment", assignment):
        if row.student not in kept:
            listed[row.group.casefold()].append(row.student)
    for team in groups:
        if team.number not in standing:
            teams.set_members(store, team, listed[team.group.casefold()])


def take_times(store: Store, assignment: str, found: Collection[int]) -> None:
    """A worksheet has the time of each student's latest upload, which their download lacks.

    `found` are the hand-ins of the download that came with it, if one did.
    """
    for row in store.listings.where("assignment", assignment):
        own = teams.hand_ins_of(store, row.student, assignment)
        uploads = [h for h in own if not h.named and h.role is not Role.NOT_CHOSEN]
        here = [hand_in for hand_in in uploads if hand_in.number in found]
        if uploads and (row.when.source or row.when.problem):
            _take_time(store, (here or uploads)[-1], uploads, row.when, bool(here))


def _take_time(
    store: Store, hand_in: HandIn, uploads: list[HandIn], when: When, downloaded: bool
) -> None:
    own, at = hand_in.when, when.at
    if same := [h for h in uploads if when.stated and h.when.stated == when.stated]:
        hand_in = same[-1]  # The same upload, perhaps read in another zone.
        own = replace(hand_in.when, at=at)
        uploads = [hand_in]
    if at and any(h.when.at == at for h in uploads if h != hand_in):
        return  # The worksheet is older than the download.
    if at and not downloaded and hand_in.seen < at <= now():
        return  # It is the time of an upload that came after we had this one.
    if not own.at or own.at == at or (own.draft and at and at > own.at and downloaded):
        # A draft that is known to have been submitted stays so.
        submitted = own.at and not own.draft
        store.hand_ins.put(hand_in, when=replace(when, draft="") if submitted else when)
    elif downloaded and at and all(h.when.at and h.when.at < at for h in uploads):
        store.hand_ins.put(hand_in, number=store.number(), when=when, chosen=0, withdrawn=0)
