"""Format 2 kept a log of entries, and worked out teams and times from it in every run.

Here they are worked out once more, as that release would have, and stored.
"""

import json
import zlib
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from autograder.core.course import Course
from autograder.core.submission import Person, When
from autograder.core.verdict import Verdict
from autograder.notebooks.identity import declared_id
from autograder.records import database, identity, students, teams
from autograder.records.rows import CLASS_LIST, HandIn, Listing, Role, Student, Team
from autograder.records.store import Store
from autograder.records.upgrade import gradebook
from autograder.records.verdicts import StoredVerdict

Entry = dict[str, Any]
_SOURCES = {
    "blackboard": "Blackboard's time of the attempt",
    "canvas": "by Canvas, whose downloads carry no time",
    "git": "the date of the last Git commit to change the answers, which a student can forge",
    "gradescope": "Gradescope's time of the submission",
    "moodle": "Moodle's grading worksheet",
    "nbgrader": "nbgrader's timestamp.txt, from the clock of the machine that submitted",
}


class Old(NamedTuple):
    entries: dict[int, Entry]  # By number.
    blobs: dict[str, list[tuple[str, bytes]]]  # By table.
    verdicts: dict[str, Any]  # By content, of the notebooks that only format 1 has seen.

    def of_kind(self, kind: str) -> dict[int, Entry]:
        return {number: entry for number, entry in self.entries.items() if entry["kind"] == kind}


def entries(path: Path) -> dict[int, Entry]:
    if not path.is_file():
        return {}
    with database.connected(path) as db:
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'entries'").fetchone():
            return {}
        stored = db.execute("SELECT number, seen, json FROM entries ORDER BY number").fetchall()
    try:
        return {number: json.loads(text) | {"seen": seen} for number, seen, text in stored}
    except (ValueError, TypeError):
        raise database.damaged(path, "an entry cannot be read") from None


def read(path: Path, log: dict[int, Entry]) -> Old:
    with database.connected(path) as db:
        texts, notebooks, verdicts = (
            db.execute(f"SELECT * FROM {table}").fetchall()
            for table in ("texts", "notebooks", "old_verdicts")
        )
    frozen = {content: json.loads(zlib.decompress(data)) for content, data in verdicts}
    return Old(log, {"texts": texts, "notebooks": notebooks}, frozen)


def migrate(course: Course, out: Path, old: Old, store: Store) -> None:
    store.counter = max(old.entries)  # Hand-ins keep their numbers.
    for table, blobs in old.blobs.items():
        store.db.executemany(f"INSERT INTO {table} VALUES (?, ?)", blobs)
    known = {entry["student"]: entry for entry in old.of_kind("student").values()}
    for student, entry in known.items():
        platform = {k: v for k, v in entry["platform"].items() if ":" not in k and k != "moodle_id"}
        ids = tuple(entry["aliases"])
        store.students.put(Student(student=student, name=entry["name"], platform=platform, ids=ids))
    _hand_ins(old, known, store)
    _rosters(old, store)
    uploaders = {number: entry["student"] for number, entry in old.of_kind("hand-in").items()}
    gradebook.migrate(course, out, store, uploaders)
    students.drop_idle(store)


def _when(stored: Entry) -> When:
    at = stored.get("at") and datetime.fromisoformat(stored["at"])
    late = bool(stored.get("late"))
    return When(
        source=_SOURCES.get(stored.get("clock") or "", ""),
        at=at or None,
        late=late,
        days_late=int(late and not at),  # As it was charged. It is held all the same.
        upload=int(stored["upload"]) if stored.get("upload") else None,
        draft="It is only a draft in Moodle." if stored.get("draft") else "",
        problem=stored.get("problem", ""),
    )


def _hand_ins(old: Old, known: dict[str, Entry], store: Store) -> None:
    decided: dict[int, Entry] = defaultdict(dict)
    for number, entry in old.of_kind("decision").items():
        own = decided[entry["hand_in"]]
        own["withdrawn"] = number if entry["action"] in ("withdraw", "absent") else 0
        own |= {"chosen": number} if entry["action"] == "use" else {}
    for entry in old.of_kind("timed").values():
        first = decided[entry["hand_in"]].get("when")
        if not (entry["of_later_upload"] or (first and first.at and not first.draft)):
            decided[entry["hand_in"]]["when"] = _when(entry["when"])
    # Gradescope's partners each had a copy of the one submission.
    copies, latest = defaultdict(list), {}
    for number, entry in old.of_kind("hand-in").items():
        joint = entry.get("when", {}).get("clock") == "gradescope"
        key = (
            [entry[field] for field in ("assignment", "file", "content", "when")]
            if joint
            else number
        )
        copies[str(key)].append(number)
        latest[entry["student"], entry["assignment"]] = number
    for numbers in copies.values():
        numbers = [n for n in numbers if not decided[n].get("withdrawn")] or numbers[:1]
        entry = old.entries[numbers[0]]
        student, assignment, content = (
            entry["student"],
            entry["assignment"],
            entry.get("content", ""),
        )
        address = {
            key.removesuffix(f":{assignment}"): value
            for key, value in known[student]["platform"].items()
            if key.endswith(f":{assignment}")
        }
        roles = {
            "aside": Role.MOSTLY_ANOTHER,
            "rival": Role.NOT_CHOSEN,
            "unreadable": Role.UNREADABLE,
        }
        members = [old.entries[number]["student"] for number in numbers]
        hand_in = HandIn(
            number=numbers[0],
            assignment=assignment,
            team=teams.of_students(store, assignment, members).number,
            role=next((role for field, role in roles.items() if entry.get(field)), Role.WORK),
            content=content,
            file=entry.get("file"),
            problem=entry.get("unreadable") or "",
            notes=entry.get("notes", ()),
            flags=entry.get("flags", ()),
            declared_id=declared_id(store.cells(content)),
            when=_when(entry.get("when", {})),
            uploader=student if len(members) == 1 else "",
            label=entry.get("label") or student,
            participant=address.pop("moodle_id", ""),
            address=address if numbers[0] == latest[student, assignment] else {},
            seen=entry["seen"],
            named=entry.get("named", False),
        )
        store.hand_ins.put(hand_in, **decided[numbers[0]])
        if content in old.verdicts:
            frozen = StoredVerdict(
                verdict=Verdict.model_validate(old.verdicts[content]), course="1"
            )
            store.write("verdicts", f"{assignment}/{content}", frozen.model_dump_json())
    for student, entry in known.items():  # Files that belonged to no assignment.
        said, last = (
            " ".join(entry["notes"]),
            max(store.hand_ins, key=lambda h: h.number, default=None),
        )
        if said and last and not any(h.problem == said for h in teams.hand_ins_of(store, student)):
            team = teams.of_students(store, last.assignment, [student]).number
            stray = HandIn(number=store.number(), assignment=last.assignment, team=team)
            store.hand_ins.put(stray, role=Role.STRAY, problem=said)


def _rosters(old: Old, store: Store) -> None:
    """An assignment went by the latest roster that was given for it, or else by the one that was
    the latest when its group first handed in, or else by the first to come.
    """
    rosters = old.of_kind("roster")
    names = {identity.letters(p["group"]) for r in rosters.values() for p in r["people"]} - {""}
    real = [s for s in store.students if s.platform or identity.letters(s.student) not in names]
    groups: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for number, roster in rosters.items():
        rows = roster["people"]
        numbers = [row["platform"].pop("moodle_id", "") for row in rows]
        people = [
            Person(r["ids"][0], r["name"], r["ids"], r["platform"], line=r["line"]) for r in rows
        ]
        paired = identity.match(real, people)
        for assignment in [*roster["assignments"], *([] if any(numbers) else [CLASS_LIST])]:
            store.listings.drop(*store.listings.where("assignment", assignment))
            uploads = store.hand_ins.where("assignment", assignment)
            numbered = {h.participant: h.uploader for h in uploads if h.participant}
            for row, participant in zip(rows, numbers, strict=True):
                student = None if row["group"] else numbered.get(participant)
                if student := student or paired.get(row["line"]):
                    listing = Listing(assignment=assignment, student=student, file=roster["file"])
                    store.listings.put(listing, participant=participant)
        for row in rows:
            if row["group"] and row["line"] in paired:
                groups[number][row["group"]].append(paired[row["line"]])
    for hand_in in store.hand_ins:
        label, assignment = identity.letters(hand_in.label), hand_in.assignment
        if teams.named(teams.groups_of(store, assignment), hand_in.label, hand_in.uploader):
            continue
        fits = [n for n in groups if label in map(identity.letters, groups[n])]
        own = [n for n in fits if assignment in rosters[n]["assignments"]]
        for number in (own or [n for n in fits if n < hand_in.number] or fits[:1])[-1:]:
            for name, members in groups[number].items():
                if identity.letters(name) == label:
                    team = Team(number=store.number(), assignment=assignment, members=())
                    store.teams.put(team, group=name, label=name, members=tuple(sorted(members)))
    for assignment in {team.assignment for team in store.teams}:
        teams.gather(store, assignment)
