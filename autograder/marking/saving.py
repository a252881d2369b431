"""Whether a mark is accepted. Its giver must have seen the latest work and the latest mark."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from autograder.core.errors import UserError
from autograder.records import marks, rubric
from autograder.records.marks import Entered, Marks, Row
from autograder.records.rubric import Item


class Change(BaseModel):
    """One answer's mark, as it was typed."""

    id: str
    version: str  # Of the row, when it was shown.
    score: str = ""  # Blank for the items' total, or for no score if there are none.
    extra: str = ""
    comment: str = ""
    items: list[str] = []
    lines: list[tuple[int, str]] = []
    confirmed: bool = True  # Only undo sends False.


def entered_by(change: Change, row: Row, items: Sequence[Item]) -> Entered:
    ticked = tuple(item.id for item in items if item.id in change.items)
    if len(ticked) < len(set(change.items)):
        raise UserError("A rubric item that you ticked has been removed.")
    score, adjust = marks.number(change.score, row.points), 0.0
    if ticked:
        from_items = rubric.score(items, ticked, 0, row.points)
        if score in (None, from_items):
            score = from_items
        else:
            adjust = round((score or 0) - rubric.total(items, ticked), 6)
    extra = marks.number(change.extra, row.points, "extra credit")
    lines = {line: text.strip() for line, text in sorted(change.lines) if text.strip()}
    entered = Entered(score, extra, change.comment.strip(), ticked, adjust, True, (*lines.items(),))
    return replace(entered, confirmed=change.confirmed or entered.is_empty)


def save(book: Marks, row: Row, entered: Entered, version: str, marker: str) -> Row:
    """Sending the same mark twice is harmless, so a save that got no reply can be repeated."""
    if entered != row.entered or not version.startswith(row.work_version):
        row.check(version)
        last = row.work.shown(row.name).count("\n") + 1
        if not all(1 <= line <= last for line, _ in entered.lines):
            raise UserError("A comment is on a line that the answer does not have.")
        return book.write(row, entered, marker)
    return row
