"""Comparing who handed in with who should have."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from autograder.intake.students import fold, safe_id
from autograder.lms.matching import match
from autograder.lms.people import Person, read_roster
from autograder.submission import Handin


def apply_roster(path: Path, handins: list[Handin]) -> list[Handin]:
    """The hand-ins with their names and ids, and an empty one for each missing student."""
    people = read_roster(path)
    matches = match(handins, people)
    result = []
    for handin in handins:
        if person := matches.sure.get(handin.student):
            platform = _lasting(person) | handin.platform
            result.append(replace(handin, name=person.name or handin.name, platform=platform))
            continue
        flag = f"Not on the roster {path.name}."
        if rows := matches.doubtful.get(handin.student):
            listed = " or ".join(map(str, rows))
            flag = f"May be {listed} of the roster {path.name}. A name or an id is shared."
        result.append(replace(handin, flags=[*handin.flags, flag]))

    present = {person.line for person in matches.sure.values()}
    perhaps = {p.line: student for student, rows in matches.doubtful.items() for p in rows}
    from_canvas = any("canvas_id" in handin.platform for handin in handins)
    names = Counter(person.name for person in people)
    taken = {fold(handin.student) for handin in handins}
    for person in people:
        if person.line in present:
            continue
        student = safe_id(_expected_id(person, from_canvas, names[person.name] > 1), taken)
        taken.add(fold(student))
        flag = f"On the roster {path.name}, but handed nothing in"
        if person.line in perhaps:
            flag += f", unless as {perhaps[person.line]}"
        result.append(Handin(student, person.name, _lasting(person), flags=[flag + "."]))
    return sorted(result, key=lambda handin: handin.student)


def _lasting(person: Person) -> dict[str, str]:
    """A worksheet does not say which assignment its participant numbers belong to."""
    return {key: value for key, value in person.platform.items() if key != "moodle_id"}


def _expected_id(person: Person, from_canvas: bool, has_namesake: bool) -> str:
    """The id that intake will give this student, so that late work lands on the same row."""
    if from_canvas and "canvas_id" in person.platform:
        name = re.sub(r"[^\w\x80-\U0010ffff]", "", person.name).lower()
        return f"{name}_{person.platform['canvas_id']}"
    if "moodle_id" in person.platform:
        name = person.name.replace("_", " ") or "Participant"
        return f"{name}_{person.platform['moodle_id']}" if has_namesake or not person.name else name
    return person.ids[0]
