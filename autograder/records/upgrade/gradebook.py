"""Formats 1 and 2 kept marks in nbgrader's gradebook, in a row named after an uploader.

The scores that they showed may have reached students, so they count as sent.
"""

import csv
import json
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.results import AssignmentResult, State, StudentResult, WrittenResult
from autograder.core.verdict import ExerciseResult, Status
from autograder.records import database, history, sending, teams
from autograder.records.answers import Work
from autograder.records.choice import choose
from autograder.records.rows import Change, Flag, HandIn, Mark, Rubric
from autograder.records.store import Store

FILE = "gradebook.db"
_HIDDEN = "hidden/"  # Before the links of a row that no longer counted.
_SUBMISSIONS = f"""SELECT n.id, s.student_id AS student, a.name AS assignment, s.timestamp,
        n.flagged, n.late_submission_penalty AS charge, w.work
    FROM submitted_notebook n JOIN submitted_assignment s ON s.id = n.assignment_id
    JOIN assignment a ON a.id = replace(s.assignment_id, '{_HIDDEN}', '')
    LEFT JOIN autograder_work w ON w.id = n.id ORDER BY s.student_id LIKE '{_HIDDEN}%' DESC"""
_ANSWERS = f"""SELECT g.id, answer.name, answer.name = cell.name AS written, worth.max_score,
        g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade, c.manual_comment,
        g.notebook_id = ?1 AS counted
    FROM grade g JOIN base_cell cell ON cell.id = g.cell_id
    JOIN grade_cells worth ON worth.id = cell.id
    JOIN comment c ON c.notebook_id = g.notebook_id
    JOIN base_cell answer ON answer.id = c.cell_id
        AND cell.name IN (answer.name, 'check_' || answer.name)
    WHERE g.notebook_id IN (?1, '{_HIDDEN}' || ?1)"""
Found = Mapping[str, Any]


def migrate(course: Course, out: Path, store: Store, uploaders: Mapping[int, str]) -> None:
    """`uploaders` has the student under whom each hand-in was logged."""
    path = out / FILE
    database.check(path)
    if not (path.is_file() and path.stat().st_size):
        if not (any(out.glob("results/*.json")) or any(out.glob(f"{database.BACKUPS}/gradebook*"))):
            return
        raise UserError(
            f"{path} is missing or empty, and it held the manual marks. Nothing was changed. "
            f"{database.way_back(path)}"
        )
    shown = {}
    with database.connected(path) as db:
        db.row_factory = sqlite3.Row
        for row in _rows(db, "autograder_rubric", "ORDER BY number"):
            kept = {**row, "question": row["name"], "items": json.loads(row["items"])}
            store.rubrics.put(Rubric.model_validate(kept | {"number": store.number()}))
        for row in db.execute(_SUBMISSIONS).fetchall():
            if hand_in := _hand_in_of(store, row, uploaders):
                answers = db.execute(_ANSWERS, [row["id"]]).fetchall()
                _keep(store, hand_in, row, answers)
                for answer in answers:
                    for mark in _marks(db, hand_in, answer):
                        store.marks.put(mark, number=store.number())
                shown[hand_in.number] = row, [answer for answer in answers if answer["counted"]]
    for student in store.students:
        for assignment in course.config.assignments:
            counts = choose(teams.hand_ins_of(store, student.student, assignment)).counts
            if counts and counts.number in shown:
                _count_as_sent(out, store, student.student, counts, *shown[counts.number])
    with suppress(OSError, ValueError), (out / "changes.csv").open(encoding="utf-8-sig") as file:
        for line in csv.DictReader(file):
            change = line | {"after": line["after"] or None, "number": store.number()}
            store.changes.put(Change.model_validate(change))


def _rows(db: sqlite3.Connection, table: str, rest: str, *values: str) -> list[Found]:
    """Format 1 lacks some of the tables."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone():
        return []
    return db.execute(f"SELECT * FROM {table} {rest}", values).fetchall()


def _hand_in_of(store: Store, row: Found, uploaders: Mapping[int, str]) -> HandIn | None:
    """A row was named after whoever first handed in for it, with that number if he had two."""
    student, content = (
        row["student"].removeprefix(_HIDDEN),
        json.loads(row["work"] or "{}").get("content"),
    )
    spare = re.fullmatch(r"(.*) \((\d+)\)", student)
    every = store.hand_ins.where("assignment", row["assignment"])
    own = [hand_in for hand_in in every if uploaders.get(hand_in.number) == student]
    if spare and uploaders.get(int(spare[2])) == spare[1]:
        own = own or [hand_in for hand_in in every if hand_in.number == int(spare[2])]
    own = own or teams.hand_ins_of(store, student, row["assignment"])
    theirs = [hand_in for hand_in in every if hand_in.team in {h.team for h in own}]
    first = [hand_in for hand_in in theirs if own and hand_in.team == own[0].team]
    for some in (first, theirs):
        if same := [hand_in for hand_in in some if hand_in.content == (content or "")]:
            return choose(same).counts or same[-1]
    return choose(theirs).counts or next(reversed(theirs), None)


def _keep(store: Store, hand_in: HandIn, row: Found, answers: list[Found]) -> None:
    """What only the gradebook has of a hand-in."""
    if row["work"] and hand_in.content and not store.has("notebooks", hand_in.content):
        work = {k: v for k, v in json.loads(row["work"]).items() if k in vars(Work())}
        store.write("work", f"{hand_in.assignment}/{hand_in.content}", json.dumps(work))
    if row["flagged"] and answers:
        first = max(answers, key=lambda answer: (answer["counted"], answer["written"]))
        store.flags.put(Flag(hand_in=hand_in.number, question=first["name"]))
    if row["timestamp"] and hand_in.when.late and hand_in.when.source.startswith("Moodle"):
        at = datetime.fromisoformat(row["timestamp"]).replace(tzinfo=UTC)  # Its zone corrected.
        store.hand_ins.put(hand_in, when=replace(hand_in.when, at=at, days_late=0))


def _marks(db: sqlite3.Connection, hand_in: HandIn, answer: Found) -> Iterator[Mark]:
    """Its history, and then nbgrader's columns, which were what counted."""
    base = {"number": 0, "hand_in": hand_in.number, "question": answer["name"]}
    base |= {"auto": answer["auto_score"], "points": answer["max_score"]}
    marks = [
        Mark.model_validate(
            {**old, **base, "comment": old["comment"] or "", "items": json.loads(old["items"])}
        )
        for old in _rows(
            db, "autograder_history", "WHERE grade_id = ? ORDER BY number", answer["id"]
        )
    ]
    score, extra = answer["manual_score"], answer["extra_credit"]
    stale = answer["needs_manual_grade"] and (score is not None or bool(extra))
    seen = _rows(db, "autograder_seen", "WHERE id = ?", answer["id"]) if stale else ()
    last = marks.pop() if marks and marks[-1].score == score else Mark.model_validate(base)
    now = {"score": score, "extra": extra, "comment": answer["manual_comment"] or ""}
    now |= {
        "confirmed": not stale,
        "seen": (seen[0]["answer"], seen[0]["auto_score"]) if seen else None,
    }
    yield from marks
    if marks or last.at or score is not None or extra or now["comment"]:
        yield Mark.model_validate(vars(last) | now)


def _count_as_sent(
    out: Path, store: Store, student: str, hand_in: HandIn, row: Found, answers: list[Found]
) -> None:
    assignment, was = hand_in.assignment, StudentResult(student=student)
    with suppress(OSError, ValueError):  # It has the feedback, and this student's own slip days.
        was = StudentResult.model_validate_json((out / f"results/{student}.json").read_bytes())
    outcome = was.assignments.get(assignment)
    charge = max(outcome.late_charge, outcome.late_penalty) if outcome else row["charge"] or 0
    exercises, written = {}, {}
    for answer in answers:
        name, auto, manual = answer["name"], answer["auto_score"], answer["manual_score"]
        base = auto if manual is None else manual
        score = None if base is None else round(base + (answer["extra_credit"] or 0), 6)
        bare = {"assignment": assignment, "max_score": answer["max_score"], "score": score}
        if answer["written"]:
            written[name] = was.written.get(name, WrittenResult(**bare)).model_copy(update=bare)
        elif score is None:
            return
        else:
            status = Status.PASSED if score >= answer["max_score"] else Status.FAILED
            old = was.exercises.get(name) or ExerciseResult(**bare, status=status)
            by_hand = {"auto_score": None if score == auto and manual is None else auto or 0}
            exercises[name] = old.model_copy(update=bare | by_hand)
    earned = sum(e.score for e in exercises.values()) + sum(w.score or 0 for w in written.values())
    penalty = {"late_charge": charge, "late_penalty": min(charge, earned)}
    outcome = AssignmentResult(state=State.GRADED, hand_in=hand_in.number).model_copy(
        update=penalty
    )
    result = StudentResult(
        student=student, assignments={assignment: outcome}, exercises=exercises, written=written
    )
    store.scores.put(history.scores_of(result, assignment))
    sending.note(store, result, assignment, "an earlier release")
