"""Opening the --out folders of earlier releases. No other module knows their formats.

    format1   release 1.0 kept each student's result, and no notebook. It is read as format 2.
    format2   release 2.0 kept a log of entries in records.db, and marks in gradebook.db.

The new store is built beside the old files, and takes their place in one step.
"""

import shutil
import sqlite3
from collections.abc import Collection, Sequence
from pathlib import Path

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.records import database, locking, store
from autograder.records.upgrade import format1, format2, gradebook


def in_place(course: Course, out: Path, staging: Path) -> None:
    """Upgrade a folder, if it needs that. Its old files move to backups/."""
    if into(course, out, staging / store.FILE):
        kept = out / database.BACKUPS / "before-3.0"
        kept.mkdir(parents=True, exist_ok=True)
        for name in (store.FILE, gradebook.FILE, ".autograder/store.db"):
            if (out / name).is_file():
                database.copy(out / name, kept / Path(name).name)
        if (out / "results").is_dir():
            shutil.copytree(out / "results", kept / "results", dirs_exist_ok=True)
        (staging / store.FILE).replace(out / store.FILE)
        for name in (gradebook.FILE, ".autograder/store.db", ".autograder/verdicts.db"):
            (out / name).unlink(missing_ok=True)
        shutil.rmtree(out / "autograded", ignore_errors=True)


def into(course: Course, out: Path, target: Path) -> bool:
    """Write an old folder's records as a new store. False if it is not an old folder."""
    path = out / store.FILE
    if _version(path) >= store.FORMAT or database.backups_of(path):
        return False
    entries = format2.entries(path)
    if len(entries) < len(format2.entries(out / database.BACKUPS / store.FILE)):
        raise UserError(
            f"{path} is missing, empty or out of date, and it held the hand-ins. Nothing was "
            f"changed. {database.way_back(path)}"
        )
    old = format2.read(path, entries) if entries else format1.read(out)
    if old:
        with store.Store(target).connected(create=True) as new, new.transaction():
            format2.migrate(course, out, old, new)
    return bool(old)


def _version(path: Path) -> int:
    if not path.is_file():
        return 0
    db: sqlite3.Connection
    with locking.turn_at(path), database.connected(path) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def earlier_names(assignment: str, cells: Sequence[Cell], known: Collection[str]) -> str:
    """What these cells are called among the `known` contents, if that is not their digest."""
    if not any(content.startswith(format1.PREFIX) for content in known):
        return ""
    return min(format1.contents_of(assignment, cells).intersection(known), default="")
