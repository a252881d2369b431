"""One command at a time writes the files of an --out folder.

On some shared folders, such as Docker Desktop's, the system grants every lock that is asked for,
SQLite's included. There we take turns with a marker file, which its holder keeps fresh.
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

LEASE_SECONDS = 30  # A marker that is not refreshed for this long is a dead command's.


@cache
def _locks_exclude(folder: Path) -> bool:
    try:
        with (
            tempfile.TemporaryDirectory(prefix=".probe-", dir=folder) as probe,
            FileLock(Path(probe, "lock")),
            FileLock(Path(probe, "lock"), blocking=False, mode=0o600).acquire(),
        ):
            return False
    except (Timeout, OSError):  # Where nothing can be written, nothing needs a lock.
        return True


def _lock(path: Path) -> BaseFileLock:
    if _locks_exclude(path.parent):
        return FileLock(path)
    return SoftFileLease(path.with_name(f".{path.name}.turn"), lease_duration=LEASE_SECONDS)


@cache  # One lock for each file, so that a thread which has the turn may ask for it again.
def turn_at(database: Path) -> AbstractContextManager[object]:
    """Around every use of a database. It does nothing where SQLite's own lock works.

    Reads need it too: without locks, SQLite takes a writer's journal for one that a crash left,
    and undoes the write.
    """
    return nullcontext() if _locks_exclude(database.parent) else _lock(database)


@contextmanager
def locked(path: Path, out: Path) -> Iterator[None]:
    lock = _lock(path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Another run is writing to {out}. Waiting for it to finish.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
