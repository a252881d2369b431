"""Two commands at once, on a folder where the system grants every lock."""

import fcntl
import os
import sqlite3
import threading

import pytest
from term_course import grade, make_course, mark, work

from autograder.records import locking, store


@pytest.fixture
def careless_disk(monkeypatch):
    monkeypatch.setattr(fcntl, "flock", lambda *_: None)
    connect = sqlite3.connect

    def without_locks(path, *arguments, **options):
        return connect(f"file:{path}?vfs=unix-none", *arguments, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", without_locks)


def test_an_ordinary_folder_uses_the_systems_locks(tmp_path):
    assert locking._locks_exclude(tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "hold",
    [
        lambda folder: locking.locked(folder / "lock", folder),
        lambda folder: locking.turn_at(folder / "db"),
    ],
)
def test_the_second_waits_its_turn(careless_disk, tmp_path, hold):
    entered = threading.Event()

    def second():
        with hold(tmp_path):
            entered.set()

    with hold(tmp_path):
        threading.Thread(target=second).start()
        assert not entered.wait(0.3)
    assert entered.wait(20)


def test_grading_and_marking_work_there(careless_disk, tmp_path):
    course = make_course(tmp_path)
    grade(course, {"asha/a.ipynb": work()})
    mark(course, "why", 9)
    assert grade(course)["asha"].total("a1") == 89
    assert not list(tmp_path.rglob("*.turn"))


def test_opening_the_store_does_not_undo_a_write_that_is_under_way(careless_disk, tmp_path):
    """Without locks, SQLite takes the writer's journal for a crashed command's, and replays it."""
    course = make_course(tmp_path)
    grade(course, {"asha/a.ipynb": work()})
    path, text, seen = tmp_path / "grades" / store.FILE, os.urandom(200_000).hex(), []

    def second():
        with store.Store(path).connected() as other, other.transaction(write=False):
            seen.append(other.text(key) == text)

    reader = threading.Thread(target=second)
    with store.Store(path).connected() as first:
        first.db.execute("PRAGMA cache_size = 1")  # So that pages reach the file before COMMIT.
        with first.transaction():
            key = first.keep_text(text)
            reader.start()
            reader.join(0.3)
    reader.join()
    assert seen == [True]
