"""Adding, joining and erasing students. Who somebody is, is decided here once and stored."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

from autograder.core.submission import Person
from autograder.intake.tree import printable
from autograder.records import identity, teams
from autograder.records.rows import Student
from autograder.records.store import Store, Table


def place(store: Store, assignment: str, people: Sequence[Person], listed: bool) -> list[str]:
    """The student that each of these different people is: a known one, or a new one.

    `listed` says that they are a roster's. A roster may show that two students are one.
    """
    # Two folders of one download are one student's where a TA or a roster has said so.
    told = [None if listed else _told(store, person) for person in people]
    rest = [person for person, student in zip(people, told, strict=True) if not student]
    placed = iter(_place(store, assignment, rest, listed))
    return [student or next(placed) for student in told]


def _told(store: Store, person: Person) -> str | None:
    if person.name or person.platform or person.participant or store.students.get(person.student):
        return None
    fits = store.students.where("ids", person.student)
    return fits[0].student if len(fits) == 1 else None


def _place(store: Store, assignment: str, people: Sequence[Person], listed: bool) -> list[str]:
    numbered = _participants(store, assignment)
    given = [numbered.get(p.participant, "") if not p.group else "" for p in people]
    # A download without emails may have been put with a namesake's work.
    given = [
        student if student and not identity.differ(store.students[student], person) else ""
        for student, person in zip(given, people, strict=True)
    ]
    directory = identity.Directory(store.students)
    fits = directory.pair(people, given)
    others = {student: number for number, student in numbered.items()}
    taken = {identity.on_disk(known.student) for known in store.students}
    names = Counter(person.student for person in people)
    placed = {}
    # Lower case first, so that of "asha" and "Asha" the same one always keeps its name.
    for index in sorted(range(len(people)), key=lambda i: people[i].student.swapcase()):
        person, found = people[index], fits[index]
        if found and not (listed or given[index] or found[0] in directory.by_id(person)):
            # Only the name fits. A folder's name must not replace somebody's work.
            namesake = person.participant and found[0] in others
            if namesake or (not person.name and store.teams.where("members", found[0])):
                found = []
        if not found:
            name = person.student
            own = [person.participant, *identity.numbers(person).values()]
            own.append(person.platform.get("email", ""))
            if any(own) and (names[name] > 1 or identity.on_disk(name) in taken):
                name += f"_{next(filter(None, own))}"
            found = [store.students.put(Student(student=identity.new_id(name, taken))).student]
        placed[index] = _learn(store, _joined(store, found) if listed else found[0], person, listed)
    return [placed[index] for index in range(len(people))]


def _participants(store: Store, assignment: str) -> dict[str, str]:
    """Students by their number for this assignment. A roster outranks a download."""
    found = {h.participant: h.uploader for h in store.hand_ins.where("assignment", assignment)}
    found |= {
        row.participant: row.student for row in store.listings.where("assignment", assignment)
    }
    return {number: student for number, student in found.items() if number and student}


def _joined(store: Store, fits: list[str]) -> str:
    """Make one student of those that one row of a roster names. The first to hand in stays."""
    surest = store.students[fits[0]]
    same = [s for s in fits if not identity.differ(store.students[s], surest)]

    def first_team(student: str) -> float:
        return min((t.number for t in store.teams.where("members", student)), default=float("inf"))

    kept = min(same, key=first_team)
    for student in same:
        if student != kept:
            join(store, kept, student)
    return kept


def _learn(store: Store, student: str, person: Person, listed: bool) -> str:
    known = store.students[student]
    own = [] if person.student == person.name else [person.student]
    ids = {unicodedata.normalize("NFC", printable(text)) for text in (*own, *person.ids)}
    store.students.put(
        known,
        name=(person.name or known.name) if listed else (known.name or person.name),
        platform=known.platform | person.platform,
        ids=tuple(sorted({*known.ids, *ids} - {student})),
    )
    return student


def _rows_of_one(store: Store) -> list[Table[Any]]:
    return [store.listings, store.settled, store.scores, store.sent, store.changes, store.marks]


def join(store: Store, kept: str, other: str) -> None:
    """Two ids are one student. All that was the other's becomes the kept one's."""
    one, two = store.students[kept], store.students[other]
    ids = tuple(sorted({*one.ids, *two.ids, other} - {kept}))
    platform = two.platform | one.platform
    store.students.put(one, name=one.name or two.name, platform=platform, ids=ids)
    for hand_in in store.hand_ins.where("uploader", other):
        store.hand_ins.put(hand_in, uploader=kept)
    for team in store.teams.where("members", other):
        members = [kept if member == other else member for member in team.members]
        teams.set_members(store, team, members)
    for table in _rows_of_one(store):
        for row in table.where("student", other):
            table.drop(row)
            table.put(row, student=kept)
    store.students.drop(two)


def erase(store: Store, student: str) -> None:
    """With their own hand-ins and the marks on those. A team keeps its work."""
    for team in store.teams.where("members", student):
        if others := [member for member in team.members if member != student]:
            teams.set_members(store, team, others)
            continue
        for hand_in in store.hand_ins.where("team", team.number):
            store.marks.drop(*store.marks.where("hand_in", hand_in.number))
            store.flags.drop(*store.flags.where("hand_in", hand_in.number))
            store.hand_ins.drop(hand_in)
        store.teams.drop(team)
    for hand_in in store.hand_ins.where("uploader", student):
        store.hand_ins.put(hand_in, uploader="")
    for table in _rows_of_one(store):
        table.drop(*table.where("student", student))
    store.students.drop(store.students[student])


def drop_idle(store: Store) -> None:
    """Those with no work and on no roster: they left the class, or were a group's name."""
    for known in store.students:
        student = known.student
        has_work = teams.hand_ins_of(store, student) or store.hand_ins.where("uploader", student)
        was_sent = store.sent.where("student", student)
        if not (has_work or was_sent or store.listings.where("student", student)):
            erase(store, student)
