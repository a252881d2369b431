"""One command at a time writes the files of an --out folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def locked(path: Path, out: Path) -> Iterator[None]:
    lock = FileLock(path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Another run is writing to {out}. Waiting for it to finish.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
