"""Two commands at once, on a folder where the system grants every lock."""

import fcntl
import threading

import pytest
from term_course import grade, make_course, mark, work

from autograder.records import locking


@pytest.fixture
def careless_disk(monkeypatch):
    monkeypatch.setattr(fcntl, "flock", lambda *_: None)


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
