"""SQLite files: what to tell a TA when one fails, and the backups of records.db."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from autograder.core.errors import UserError
from autograder.records import locking

WAIT_SECONDS = 120  # For another writer's transaction.
BACKUPS = "backups"
_LATEST_KEPT = 5  # And the last of each day.


class _Damaged(UserError):
    pass


def backups_of(path: Path) -> list[Path]:
    """The oldest first. Each is named STEM-REVISION-DAY.db."""
    return sorted((path.parent / BACKUPS).glob(f"{path.stem}-{'[0-9]' * 9}-*.db"))


def revision_of(backup: Path) -> int:
    return int(backup.stem.split("-")[1])


def way_back(path: Path) -> str:
    copies = backups_of(path) or sorted((path.parent / BACKUPS).glob(f"{path.stem}*.db"))
    if not copies:
        return "Restore it from your own backup."
    return f"Restore it: copy the backup {copies[-1]} to {path}."


def damaged(path: Path, how: object) -> UserError:
    return _Damaged(f"{path} is damaged ({how}). Nothing was changed. {way_back(path)}")


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """Transactions are begun by hand. One that is left open is rolled back."""
    try:
        with closing(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise damaged(path, error) from error
        if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT):
            raise UserError(
                f"A fault of ours, in a query on {path}: {error}. Nothing in it is lost. "
                "Please report this."
            ) from error
        raise UserError(
            f"{path} cannot be written: {error}. Nothing in it is lost. Check that the disk has "
            "room, that you may write there and that no other program holds it. Then try again."
        ) from error


def check(path: Path) -> None:
    """Read every page, so that damage is found before anything is written."""
    if path.is_file():
        with locking.turn_at(path), connected(path) as db:
            (found,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if found != "ok":
            raise damaged(path, " ".join(found.split()))


def drop_if_damaged(cache: Path) -> None:
    try:
        check(cache)
    except _Damaged:
        for file in cache.parent.glob(f"{cache.name}*"):
            file.unlink()


def copy(source: Path, target: Path) -> None:
    with locking.turn_at(source), connected(source) as old, connected(target) as new:
        old.backup(new)


def back_up(path: Path, revision: int, staging: Path) -> None:
    """Copy the store, unless the latest backup has this revision."""
    copies = backups_of(path)
    if copies and revision_of(copies[-1]) == revision:
        return
    name = f"{path.stem}-{revision:09d}-{datetime.now(UTC):%Y%m%d}.db"
    (path.parent / BACKUPS).mkdir(exist_ok=True)
    copy(path, staging / name)
    (staging / name).replace(path.parent / BACKUPS / name)
    daily = {old.stem.rpartition("-")[2]: old for old in copies}.values()
    for old in set(copies[: 1 - _LATEST_KEPT]) - set(daily):
        old.unlink()
