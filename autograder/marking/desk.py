"""The answers that the marking page shows and marks, as plain data.

A card is one team's answer to one question, with its mark. A queue is a list of cards: a
question's, a student's, or those that need a look. A stack is the cards that show the same answer,
and are marked together. A card's stamp changes with anything on it, so that a page asks only for
what is new. Every value under an `html` key is safe markup.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from autograder.core.config import viva_name
from autograder.core.errors import UserError
from autograder.core.verdict import ExerciseResult
from autograder.marking import order, saving
from autograder.marking.saving import Change
from autograder.records import marks, rubric
from autograder.records.answers import MAX_CHARACTERS
from autograder.records.marks import Marks, Row
from autograder.records.rubric import Item
from autograder.reports import feedback, typeset

Json = dict[str, Any]
_GONE = "This hand-in was withdrawn or has changed groups, or its question was removed."


class Desk:
    """For one request, inside one transaction."""

    def __init__(self, book: Marks, marker: str = "") -> None:
        self.book, self.facts, self.marker = book, book.facts, marker

    def queue(self, kind: str, key: str, known: dict[str, str]) -> Json:
        """The cards' ids in order, and in full those whose stamp is not the `known` one."""
        if kind == "question":
            self._points(key)
            rows = _in_order(self.book.of_question(key))
        else:
            rows = self.book.of_student(key) if kind == "answers" else self.to_review()
        cards = [(row, self._card(row)) for row in rows]
        comments = Counter((row.name, row.entered.comment) for row in rows).most_common()
        return {
            "order": [row.id for row in rows],
            "cards": [c | self._answer(r) for r, c in cards if known.get(r.id) != c["stamp"]],
            "questions": {
                name: self._question(name)
                | {"comments": [c for (n, c), _ in comments if c and n == name][:200]}
                for name in {row.name for row in rows}
            },
        }

    def to_review(self) -> list[Row]:
        counted = (h for a in self.facts.config.assignments for h in self.facts.counted(a))
        return [row for h in counted for row in self.book.of_hand_in(h) if needs_a_look(row)]

    def save(self, changes: Sequence[Change]) -> list[Json]:
        return [self._save(change) for change in changes]

    def _save(self, change: Change) -> Json:
        """The card as it now is, its rubric's items, and why the change was refused if it was."""
        if not (row := self.book.find(change.id)):
            return {"card": None, "refused": _GONE}
        scheme, refused = self._scheme(row.name), ""
        if change.items:
            self.book.keep_rubric(row.name, scheme, self.marker)
        items, _ = self.book.rubric(row.name, scheme)
        try:
            entered = saving.entered_by(change, row, items)
            row = saving.save(self.book, row, entered, change.version, self.marker)
        except UserError as error:
            refused = str(error)
        card = self._card(row) | self._answer(row)
        return {"card": card, "known": [item.id for item in items], "refused": refused}

    def set_rubric(self, name: str, version: str, items: Sequence[Item], accepted: int) -> Json:
        """Changes nothing if more answers are `losing` a tick than the marker has `accepted`."""
        most, ids = self._points(name), {item.id for item in items}
        if len(ids) < len(items):
            raise UserError("Two rubric items have one id.")
        for item in (item for item in items if abs(item.points) > most):
            raise UserError(f"An item of {item.points:g} is more than the question's {most:g}.")
        current, _ = self.book.rubric(name, self._scheme(name))
        if version != _version(current):
            raise UserError("Someone else has changed the rubric. Cancel, and look at theirs.")
        removed = {item.id for item in current} - ids
        losing = sum(not removed.isdisjoint(r.entered.items) for r in self.book.of_question(name))
        if losing > accepted:
            return {"losing": losing}
        rescored = self.book.set_rubric(name, items, self._scheme(name), self.marker)
        return {"rescored": rescored, "version": _version(items)}

    def flag(self, row_id: str, shown: str, reason: str) -> None:
        """Set a flag, or with no reason clear the one that was `shown`."""
        row = self._row(row_id)
        if shown != _flag(row):
            raise UserError(_flag(row) or "Someone else has cleared it.")
        self.book.flag(row, reason[:500] or None, self.marker)

    def pictured(self, row_id: str) -> str:
        """An answer with its pictures and saved output, which are too large to send in a queue."""
        row, store = self._row(row_id), self.facts.store
        cells, pictured = store.cells(row.work.content), store.pictured(row.work.content)
        return typeset.html(row.work.illustrated(row.name, cells, pictured))

    def who(self, student: str) -> str:
        name = self.facts.store.students[student].name
        return student if name in ("", student) else f"{name} ({student})"

    def _row(self, row_id: str) -> Row:
        if row := self.book.find(row_id):
            return row
        raise UserError(_GONE)

    def _exercise(self, row: Row) -> ExerciseResult | None:
        return None if row.written else (self.facts.automatic(row.hand_in) or {}).get(row.name)

    def _card(self, row: Row) -> Json:
        """All but the parts that are slow to make."""
        students, exercise = self.book.students_of(row), self._exercise(row)
        known = {item.id for item in self.book.items(row.name)}
        card = vars(row.entered) | {
            "id": row.id,
            "version": row.version,
            "question": row.name,
            "student": students[0],
            "viva": bool(row.member),
            "who": ", ".join(map(self.who, students)),
            "items": [item for item in row.entered.items if item in known],
            "stack": _stack(row),
            "waiting": row.waiting,
            "auto": row.auto,
            "flag": _flag(row),
            "marker": row.marker,
            "at": row.at,
        }
        around = row.work.content, row.work.handout, exercise and exercise.feedback
        return card | {"stamp": marks.short_digest(card, around)}

    def _answer(self, row: Row) -> Json:
        work, exercise = row.work, self._exercise(row)
        others = {"Other text in the notebook": work.other_text}
        if row.written:
            others["Text that looks like an earlier wording of the handout"] = work.reworded
        others["Other code in the notebook"] = work.other_code
        kept = [text for _, text in row.entered.lines]
        return {
            "text": work.answers.get(row.name, ""),
            "answer": {"html": typeset.html(work.shown(row.name)) if row.written else ""},
            "unreadable": not (work.content or work.answers or work.other_code or work.other_text),
            "pictures": row.written and bool(work.pictures_of(row.name)),
            "others": {title: text for title, text in others.items() if text},
            "reworded": work.reworded,
            "edits": exercise.edits if exercise else [],
            "faulty": [line.text for line in exercise.lines] if exercise else [],
            "feedback": {"html": feedback.of_exercise(exercise) if exercise else ""},
            "seen": row.seen and row.seen._asdict(),
            "orphans": [pair for pair in row.mark.lines if pair[1] not in kept] if row.mark else [],
        }

    def _question(self, name: str) -> Json:
        handout = self.facts.handout(self.book.homes[name])
        items, outdated = self.book.rubric(name, self._scheme(name))
        model, scheme = rubric.split(self._scheme(name))
        if name == viva_name(assignment := self.book.homes[name]):
            model = model or f"Each student's key is in `viva/{assignment}-key.html`."
        return {
            "name": name,
            "written": name not in handout.config.exercises,
            "points": self._points(name),
            "asked": {"html": typeset.html(handout.questions.get(name, ""))},
            "model": {"html": typeset.html(model)},
            "scheme": {"html": typeset.html(scheme)},
            "solution": handout.solutions.get(name, ""),
            "rubric": [
                item.model_dump()
                | {"html": typeset.inline(item.words), "aside": {"html": typeset.inline(item.note)}}
                for item in items
            ],
            "version": _version(items),
            "outdated": outdated,
        }

    def _scheme(self, name: str) -> str:
        return self.facts.handout(self.book.homes[name]).schemes.get(name, "")

    def _points(self, name: str) -> float:
        if name not in self.book.homes:
            raise UserError(f"grading.yml has no question or exercise {name}.")
        config, assignment = self.facts.config, self.book.homes[name]
        exercise = config.assignments[assignment].exercises.get(name)
        return exercise.points if exercise else config.by_hand(assignment)[name]


def _version(items: Sequence[Item]) -> str:
    return marks.short_digest([item.model_dump() for item in items])


def needs_a_look(row: Row) -> bool:
    above = max(row.entered.score or 0, row.entered.extra or 0) > row.points
    return above or bool(row.flag) or not row.entered.confirmed or (row.waiting and not row.written)


def _flag(row: Row) -> str:
    flag = row.flag
    return f"Flagged by {flag.marker or 'a marker'}. {flag.reason}".strip() if flag else ""


def _stack(row: Row) -> str:
    """Equal for answers that may be marked together, because a marker would see nothing else."""
    work = row.work
    if row.member or not (row.written and (work.content or work.answers)):
        return row.id  # A viva, code, or a file that could not be read.
    pictures = list(work.pictures_of(row.name).values())
    unplaced = "" if work.answers.get(row.name) else work.reworded
    cut = row.id if len(work.shown(row.name)) > MAX_CHARACTERS else ""
    return marks.short_digest(
        row.name, work.shown(row.name).split(), work.other_text, unplaced, pictures, cut
    )


def _in_order(rows: list[Row]) -> list[Row]:
    """Written answers by likeness with the blank ones first. Code by score, the lowest first.

    Vivas stay in order of id, as their pages are printed.
    """
    if any(row.member for row in rows):
        return rows
    texts = {row.work.answers.get(row.name, "") for row in rows if row.written}
    places = order.alike(tuple(sorted(texts - {""})))

    def place(row: Row) -> tuple[float, str, str]:
        if not row.written:
            return -1 if row.auto is None else row.auto, "", row.id
        return places.get(row.work.answers.get(row.name, ""), -1), _stack(row), row.id

    return sorted(rows, key=place)
