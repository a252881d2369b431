"""Earlier years' answers, kept in --out/earlier so that every later report compares with them."""

import json
from collections import defaultdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from autograder.core.errors import UserError
from autograder.records import term
from autograder.records.term import Term
from autograder.reports.similarity.prints import answers_in

FOLDER = "earlier"

Answers = dict[str, dict[str, list[str]]]  # By assignment, then by student: their statements.
_ANSWERS = TypeAdapter(Answers)


def take(opened: Term, other: Path, name: str) -> Answers:
    """Copy the answers that counted in another --out. That folder is only read."""
    found: Answers = defaultdict(dict)
    with term.on_a_copy(opened.course, other) as old:
        facts = old.facts()
        for assignment in opened.course.config.assignments:
            for hand_in in facts.counted(assignment):
                if sources := answers_in(facts, hand_in):
                    found[assignment][facts.store.teams[hand_in.team].name] = sources
    if not found:
        raise UserError(f"{other} has no answers to any assignment of this course.")
    opened.write(f"{FOLDER}/{name}.json", json.dumps(found))
    return found


def kept(out: Path) -> Answers:
    """All years together, with the year's name after each student's."""
    found: Answers = defaultdict(dict)
    for path in sorted((out / FOLDER).glob("*.json")):
        try:
            year = _ANSWERS.validate_python(json.loads(path.read_bytes()))
        except (ValueError, ValidationError):
            raise UserError(f"{path} is damaged. Delete it, and run `compare` again.") from None
        for assignment, students in year.items():
            found[assignment] |= {
                f"{s} ({FOLDER}/{path.stem})": code for s, code in students.items()
            }
    return found
