"""Earlier years' answers, kept in --out/earlier so that every later report compares with them."""

import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.submission import Cell
from autograder.records import term
from autograder.records.facts import Facts
from autograder.records.rows import HandIn
from autograder.records.term import Term
from autograder.reports.similarity.prints import answers

FOLDER = "earlier"
_RECORDS = ("*.db*", ".autograder/store.db*", "results/*.json")  # In a folder of any release.

Answers = dict[str, dict[str, list[str]]]  # By assignment, then by student: their statements.
_ANSWERS = TypeAdapter(Answers)


def cells_of(facts: Facts, hand_in: HandIn) -> Sequence[Cell]:
    """If they were never stored, there are only the answers that markers read."""
    if cells := facts.store.cells(hand_in.content):
        return cells
    work = facts.work(hand_in)
    return [Cell("code", text) for text in (*work.answers.values(), work.other_code)]


@contextmanager
def _opened_apart(course: Course, other: Path) -> Iterator[Term]:
    """SQLite may write beside a file that it only reads, so even that is done on a copy."""
    with tempfile.TemporaryDirectory() as folder:
        for path in (path for pattern in _RECORDS for path in other.glob(pattern)):
            (copy := folder / path.relative_to(other)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        try:
            with term.on_a_copy(course, Path(folder)) as old:
                yield old
        except UserError as error:
            raise UserError(str(error).replace(folder, str(other))) from None


def take(opened: Term, other: Path) -> tuple[Path, Answers]:
    """Copy the answers that counted in another --out, which is only read, and say where to."""
    found: Answers = defaultdict(dict)
    with _opened_apart(opened.course, other) as old:
        facts = old.facts()
        for assignment, spec in opened.course.config.assignments.items():
            for hand_in in (hand_in for hand_in in facts.counted(assignment) if hand_in.content):
                name = facts.store.teams[hand_in.team].name
                found[assignment][name] = answers(spec, cells_of(facts, hand_in))
    if not found:
        raise UserError(f"{other} has no answers to any assignment of this course.")
    # Each year's folder may well be called `grades`.
    name = f"{FOLDER}/{'-'.join(other.resolve().parts[1:][-2:])}.json"
    opened.write(name, json.dumps(found))
    return opened.out / name, found


def _years(out: Path) -> Iterator[tuple[Path, Answers]]:
    for path in sorted((out / FOLDER).glob("*.json")):
        try:
            yield path, _ANSWERS.validate_python(json.loads(path.read_bytes()))
        except ValueError:
            raise UserError(f"{path} is damaged. Delete it, and run `compare` again.") from None


def kept(out: Path) -> Answers:
    """All years together, with the year's file after each student's id."""
    found: Answers = defaultdict(dict)
    for path, year in _years(out):
        for assignment, students in year.items():
            found[assignment] |= {f"{s} ({FOLDER}/{path.stem})": c for s, c in students.items()}
    return found


def forget(out: Path, ids: Collection[str]) -> None:
    """For a student who takes the course again."""
    for path, year in _years(out):
        rest = {a: {s: c for s, c in found.items() if s not in ids} for a, found in year.items()}
        write_whole(path, json.dumps(rest))
