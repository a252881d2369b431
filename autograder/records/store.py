"""records.db: a table for each kind of row, and the notebooks and verdicts that they name.

The rows are small, so they are read whole and looked up in memory. Notebooks, verdicts and what
markers read are fetched one at a time.
"""

import json
import os
import sqlite3
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from autograder.core.errors import UserError
from autograder.core.submission import Cell, Pictured
from autograder.grading.snapshot import digest
from autograder.records import database, locking, rows

FILE = "records.db"
FORMAT = 3
SOLUTION = "solution"  # In place of a content, in the key of the solution's own verdict.
R = TypeVar("R", bound=rows.Stored)
# Compressed text, by key. Most cells are the same for the whole class, so each is stored once.
_BLOBS = ("texts", "notebooks", "verdicts", "work")


class Table(Generic[R]):
    """Rows by their key, in the order first added. A change is written to the database at once."""

    def __init__(self, store: "Store", kind: type[R]) -> None:
        self._store, self._kind, self.name = store, kind, kind.__name__.lower()
        self._rows: dict[tuple[Any, ...], R] = {}
        self._indexes: dict[str, dict[Any, dict[tuple[Any, ...], R]]] = {}

    def load(self) -> None:
        stored = self._store.db.execute(f"SELECT json FROM {self.name} ORDER BY rowid")
        found = (self._kind.model_validate_json(text) for (text,) in stored)
        self._rows, self._indexes = {self._key(row): row for row in found}, {}

    def __iter__(self) -> Iterator[R]:
        return iter(list(self._rows.values()))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: Any) -> R:
        return self._rows[key,]

    def get(self, *key: Any) -> R | None:
        return self._rows.get(key)

    def where(self, field: str, value: Any) -> list[R]:
        """The rows whose field is this value, or is a tuple that holds it."""
        return list(self._with(field, value))

    def first(self, field: str, value: Any) -> R | None:
        return next(iter(self._with(field, value)), None)

    def _with(self, field: str, value: Any) -> Iterable[R]:
        if field not in self._indexes:
            self._indexes[field] = defaultdict(dict)
            for row in self._rows.values():
                self._index(row, [field], add=True)
        return self._indexes[field].get(value, {}).values()

    def put(self, row: R, **changes: Any) -> R:
        """Add a row, or replace the one with its key."""
        row = row.model_copy(update=changes) if changes else row
        key = self._key(row)
        if (old := self._rows.get(key)) != row:
            self._store.change(
                f"INSERT INTO {self.name} VALUES (?, ?) ON CONFLICT DO UPDATE SET json = ?2",
                json.dumps(key),
                row.model_dump_json(),
            )
            if old:
                self._index(old, self._indexes, add=False)
            self._rows[key] = row
            self._index(row, self._indexes, add=True)
        return row

    def drop(self, *dropped: R) -> None:
        for key in map(self._key, dropped):
            self._store.change(f"DELETE FROM {self.name} WHERE key = ?", json.dumps(key))
            self._index(self._rows.pop(key), self._indexes, add=False)

    def _key(self, row: R) -> tuple[Any, ...]:
        return tuple(getattr(row, field) for field in row.KEY)

    def _index(self, row: R, fields: Iterable[str], add: bool) -> None:
        for field in fields:
            held = getattr(row, field)
            for value in held if isinstance(held, tuple) else [held]:
                if add:
                    self._indexes[field][value][self._key(row)] = row
                else:
                    del self._indexes[field][value][self._key(row)]


class Store:
    """Rows are read when a `transaction` begins, and may be changed only inside one."""

    db: sqlite3.Connection

    def __init__(self, path: Path) -> None:
        self.path = path
        self.students = Table(self, rows.Student)
        self.listings = Table(self, rows.Listing)
        self.teams = Table(self, rows.Team)
        self.hand_ins = Table(self, rows.HandIn)
        self.marks = Table(self, rows.Mark)
        self.rubrics = Table(self, rows.Rubric)
        self.flags = Table(self, rows.Flag)
        self.extensions = Table(self, rows.Extension)
        self.settled = Table(self, rows.Settled)
        self.scores = Table(self, rows.Scores)
        self.sent = Table(self, rows.Sent)
        self.changes = Table(self, rows.Change)
        self.settings = Table(self, rows.Setting)
        self._tables = [table for table in vars(self).values() if isinstance(table, Table)]
        self.revision = 0  # How many transactions have changed a row.
        self.counter = 0
        self._stamp: str | None = None  # Of the revision that is in memory.
        self._writing = self._changed = False
        self.text = lru_cache(4096)(self._read_text)

    @contextmanager
    def connected(self, create: bool = False) -> Iterator["Store"]:
        """Stops if the file is gone, or is not the latest that there has been."""
        lost = "is missing or empty"
        if create or self.path.is_file():
            with database.connected(self.path) as self.db:
                copies = database.backups_of(self.path)
                with locking.turn_at(self.path):
                    (found,) = self.db.execute("PRAGMA user_version").fetchone()
                    if found > FORMAT:
                        raise UserError(
                            f"{self.path} was written by a later release. Install that."
                        )
                    if create and not found:
                        self._create()
                    revision = self._state()[0]
                if create or found:
                    lost = "is older than its backup"
                    if not copies or database.revision_of(copies[-1]) <= revision:
                        yield self
                        return
        raise UserError(
            f"{self.path} {lost}, and it held the hand-ins and marks. Nothing was changed. "
            f"{database.way_back(self.path)}"
        )

    def _create(self) -> None:
        tables = [f"{table.name} (key TEXT PRIMARY KEY, json TEXT)" for table in self._tables]
        tables += [f"{name} (key TEXT PRIMARY KEY, zlib BLOB)" for name in _BLOBS]
        tables += ["state AS SELECT 0 AS revision, 0 AS counter, '' AS stamp"]
        created = "".join(f"CREATE TABLE {table}; " for table in tables)
        self.db.executescript(f"BEGIN; PRAGMA user_version = {FORMAT}; {created} COMMIT;")

    def _state(self) -> tuple[int, int, str]:
        if found := self.db.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchone():
            found = self.db.execute("SELECT * FROM state").fetchone()
        return found or (-1, 0, "")

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All of its changes land together, or none do."""
        with locking.turn_at(self.path), self._transaction(write):
            yield

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            self.revision, self.counter, stamp = self._state()
            if stamp != self._stamp:
                self._load()
            self._stamp, self._writing, self._changed = None, write, False
            yield
            if self._changed:
                self.revision, stamp = self.revision + 1, os.urandom(8).hex()
                state = self.revision, self.counter, stamp
                self.db.execute("UPDATE state SET revision = ?, counter = ?, stamp = ?", state)
            self.db.execute("COMMIT")
            self._stamp = stamp
        finally:
            self._writing = False
            self.db.rollback()

    def _load(self) -> None:
        try:
            for table in self._tables:
                table.load()
        except ValidationError:
            raise database.damaged(self.path, "a row cannot be read") from None

    def change(self, query: str, *values: object) -> None:
        assert self._writing, "a row was changed outside a writing transaction"
        self.db.execute(query, values)
        self._changed = True

    def number(self) -> int:
        self.counter += 1
        return self.counter

    def keep(self, cells: tuple[Cell, ...], pictured: Pictured, content: str = "") -> str:
        """Store a notebook, under `content` if that is given, and return what it is known by."""
        listed = [(kind, _key(source), grade_id) for kind, source, grade_id in cells]
        pictures = [(index, _key(text)) for index, text in pictured.items()]
        content = content or digest([repr([[cell[:2] for cell in listed], pictures])])
        if not self.has("notebooks", content):
            for text in (*(cell.source for cell in cells), *pictured.values()):
                self.keep_text(text)
            self.write("notebooks", content, json.dumps([listed, pictures]))
            self._changed = True
        return content

    def cells(self, content: str) -> tuple[Cell, ...]:
        """Empty if they are not stored."""
        listed, _ = self._notebook(content)
        return tuple(Cell(kind, self.text(text), grade_id) for kind, text, grade_id in listed)

    def pictured(self, content: str) -> Pictured:
        return {index: self._read_text(text) for index, text in self._notebook(content)[1]}

    def keep_text(self, text: str) -> str:
        if not self.has("texts", key := _key(text)):
            self.write("texts", key, text)
        return key

    def drop_unused(self) -> None:
        """Delete every notebook, text, verdict and extract that no row names."""
        notebooks = {hand_in.content for hand_in in self.hand_ins}
        keys = {f"{hand_in.assignment}/{hand_in.content}" for hand_in in self.hand_ins}
        keys |= {f"{hand_in.assignment}/{SOLUTION}" for hand_in in self.hand_ins}
        texts = {sent.shown for sent in self.sent}
        for listed, pictures in map(self._notebook, notebooks):
            texts.update(entry[1] for entry in (*listed, *pictures))
        for table, used in zip(_BLOBS, (texts, notebooks, keys, keys), strict=True):
            for (key,) in self.db.execute(f"SELECT key FROM {table}").fetchall():
                if key not in used:
                    self.change(f"DELETE FROM {table} WHERE key = ?", key)

    def has(self, table: str, key: str) -> bool:
        with locking.turn_at(self.path):
            return bool(self.db.execute(f"SELECT 1 FROM {table} WHERE key = ?", [key]).fetchone())

    def write(self, table: str, key: str, text: str) -> None:
        data = zlib.compress(text.encode(), 1)
        self.db.execute(f"REPLACE INTO {table} VALUES (?, ?)", [key, data])

    def write_all(self, table: str, texts: Mapping[str, str]) -> None:
        """In a transaction of their own, which leaves the rows in memory as they are."""
        if texts:
            with locking.turn_at(self.path), self.db:
                self.db.execute("BEGIN IMMEDIATE")
                for key, text in texts.items():
                    self.write(table, key, text)

    def read(self, table: str, key: str) -> str | None:
        with locking.turn_at(self.path):
            row = self.db.execute(f"SELECT zlib FROM {table} WHERE key = ?", [key]).fetchone()
        try:
            return zlib.decompress(row[0]).decode() if row else None
        except zlib.error:
            raise database.damaged(self.path, "a notebook cannot be read") from None

    def _notebook(self, content: str) -> Any:
        return json.loads(self.read("notebooks", content) or "[[], []]")

    def _read_text(self, key: str) -> str:
        if (text := self.read("texts", key)) is None:
            raise database.damaged(self.path, "a cell is missing")
        return sys.intern(text)


@lru_cache(4096)
def _key(text: str) -> str:
    return digest([text])
