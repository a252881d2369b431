"""An --out folder, opened: its store is checked and upgraded, and one command at a time has it."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.results import StudentResult
from autograder.records import database, locking, sending, store, upgrade
from autograder.records.facts import Facts
from autograder.records.rows import Sent, Setting
from autograder.records.store import Store

CACHE = ".autograder"  # A folder in --out. It can be deleted at no loss.
DEFAULT_OUT = "grades"  # In the course folder, for plain nbgrader commands.


class Term:
    def __init__(self, course: Course, out: Path, records: Store) -> None:
        self.course, self.out, self.store = course, out, records
        self.staging = out / CACHE / "drafts"  # Files are written here, then moved into place.

    @contextmanager
    def changing(self) -> Iterator[Facts]:
        """One transaction. Markers wait for it, so nothing slow belongs inside."""
        with self.store.transaction():
            yield Facts(self.course, self.store)

    def facts(self) -> Facts:
        """As they are now. Marks that are given meanwhile do not reach them."""
        with self.store.transaction(write=False):
            return Facts(self.course, self.store)

    def write(self, name: str, data: bytes | str) -> None:
        """Replace a derived file in --out, in one step."""
        write_whole(self.out / name, data, self.staging)

    def back_up(self) -> None:
        if self.facts().store.revision:
            database.back_up(self.store.path, self.store.revision, self.staging)

    def note_sent(
        self, results: Sequence[StudentResult], assignment: str, to: str, values: Mapping[str, str]
    ) -> None:
        """Record that these grades have left. `values` has what the platform got, by student."""
        with self.store.transaction():
            for result in results:
                sending.note(self.store, result, assignment, to, values.get(result.student, ""))

    def last_sent(self, student: str, assignment: str, to: str) -> Sent | None:
        return sending.last(self.store, student, assignment, to)

    def setting(self, name: str, value: str | None = None) -> str | None:
        """Something to remember between commands. A value replaces it."""
        with self.store.transaction(write=value is not None):
            if value is not None:
                self.store.settings.put(Setting(name=name, value=value))
            found = self.store.settings.get(name)
        return found.value if found else None


@contextmanager
def opened(course: Course, out: Path, create: bool = False) -> Iterator[Term]:
    """Stops before anything changes if the store is damaged, missing or older than its backup."""
    _need_records(out, create)
    staging = out / CACHE / "drafts"
    (out / CACHE).mkdir(parents=True, exist_ok=True)
    with locking.locked(out / CACHE / "lock", out):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        database.check(out / store.FILE)
        upgrade.in_place(course, out, staging)
        with Store(out / store.FILE).connected(create=not _was_graded(out)) as records:
            term = Term(course, out, records)
            term.facts()
            yield term
            term.back_up()


@contextmanager
def on_a_copy(course: Course, out: Path, create: bool = False) -> Iterator[Term]:
    """The same records in a temporary folder, so that nothing in `out` can change."""
    _need_records(out, create)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, store.FILE)
        database.check(out / store.FILE)
        if not upgrade.into(course, out, copy) and (
            _was_graded(out) or (out / store.FILE).exists()
        ):
            with Store(out / store.FILE).connected():
                database.copy(out / store.FILE, copy)
        with Store(copy).connected(create=True) as records:
            term = Term(course, copy.parent, records)
            term.staging.mkdir(parents=True)
            term.facts()
            yield term


def _need_records(out: Path, create: bool) -> None:
    if not (create or (out / store.FILE).exists() or _was_graded(out)):
        raise UserError(f"{out} holds no records. Run `autograder grade PATH --out {out}` first.")


def _was_graded(out: Path) -> bool:
    """These are written after the store, so the store was there."""
    return any(out.glob("results/*.json")) or any((out / database.BACKUPS).glob("*.db"))
