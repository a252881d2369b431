"""Format 1 stored each student's merged result, and none of their cells.

Each result becomes a hand-in of format 2, with its verdict as it stood. If the same notebook is
ever seen again, its cells are stored and it is graded afresh.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.grading.snapshot import digest
from autograder.records import database
from autograder.records.rows import now
from autograder.records.upgrade.format2 import Entry, Old

PREFIX = "format-1/"
# Format 1 stored these only as words, which its release has fixed for good.
_CLOCKS = {"Canvas": "canvas", "nbgrader": "nbgrader", "Git": "git"}
_DERIVED = re.compile(
    r"Graded before the suites|Marked LATE|This file has no time|\w+: the (mark|answer, its)"
)


def contents_of(assignment: str, cells: Sequence[Cell]) -> set[str]:
    """What format 1 called this notebook while it counted, and once it was replaced."""
    counting = digest(part for cell in cells for part in (cell.kind, cell.source))
    return {f"{PREFIX}{assignment}/{name}" for name in (counting, digest(c.source for c in cells))}


def read(out: Path) -> Old | None:
    """From its store. Where that is lost, results/ has the same, but for replaced notebooks."""
    results, aliases, versions = {}, defaultdict(list), defaultdict(list)
    if (path := out / ".autograder/store.db").is_file():
        with suppress(UserError, ValueError), database.connected(path) as db:
            for alias, student in db.execute("SELECT alias, student FROM aliases"):
                aliases[student].append(alias)
            query = "SELECT student, assignment, digest FROM versions ORDER BY rowid"
            for student, assignment, version in db.execute(query):
                versions[student, assignment].append(version)
            stored = [json.loads(text) for (text,) in db.execute("SELECT json FROM students")]
            results = {result["student"]: result for result in stored}
    for path in sorted(p for p in out.glob("results/*.json") if p.stem not in results):
        try:
            result = json.loads(path.read_bytes())
            if any("hand_in" in outcome for outcome in result["assignments"].values()):
                return None  # A later release wrote it, so it is the store that is missing.
            results.setdefault(result["student"], result)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise database.damaged(path, "it is not a result") from None
    old = Old({}, {}, {})
    for student, result in results.items():
        for entry in _entries(result, aliases[student], versions, old):
            old.entries[len(old.entries) + 1] = entry | {"student": student, "seen": now()}
    said = {student: " ".join(result["flags"]) for student, result in results.items()}
    if roster := re.search(r"On the roster (.+?), but", " ".join(said.values())):
        people = [  # The roster itself was not kept.
            {"line": line, "name": "", "ids": [student], "platform": {}, "group": ""}
            for line, student in enumerate(results)
            if "Not on the roster" not in said[student]
        ]
        entry = {"kind": "roster", "file": roster[1], "people": people, "assignments": []}
        old.entries[len(old.entries) + 1] = entry
    return old if results else None


def _entries(
    result: Entry, aliases: list[str], versions: dict[tuple[str, str], list[str]], old: Old
) -> Iterator[Entry]:
    own = tuple(f"{assignment}: " for assignment in result["assignments"])
    notes = [note for note in result["notes"] if not note.startswith(own)]
    known = {"name": result["name"], "platform": result["platform"], "aliases": aliases}
    yield {"kind": "student", "notes": notes, **known}
    for assignment, entry in result["assignments"].items():
        if entry["state"] == "not handed in":
            continue
        hand_in, name = {"kind": "hand-in", "assignment": assignment}, f"{PREFIX}{assignment}/"
        *replaced, last = versions.get((result["student"], assignment)) or [""]
        for version in dict.fromkeys(v for v in replaced if v != last):
            yield hand_in | {"content": name + version}
        prefix = result["platform"].get(f"canvas_prefix:{assignment}", "")
        hand_in |= {"file": entry["file"], "label": re.sub(r"(_LATE)?_\d+_\d+_$", "", prefix)}
        if entry["code_digest"]:
            old.verdicts[content := name + entry["code_digest"]] = _verdict(result, assignment)
            flags = [flag for flag in entry["flags"] if not _DERIVED.match(flag)]
            read = {"content": content, "notes": entry["notes"], "flags": flags}
        else:
            read = {"unreadable": " ".join(entry["notes"] or notes) or "Not readable."}
        yield hand_in | read | {"when": _when(entry, prefix), "named": bool(replaced)}


def _verdict(result: Entry, assignment: str) -> dict[str, Any]:
    """Without the marks, which results/ has in it."""
    exercises = {}
    for name, stored in result["exercises"].items():
        if stored["assignment"] == assignment:
            score = stored["score"] if stored["auto_score"] is None else stored["auto_score"]
            exercises[name] = stored | {"score": score, "auto_score": None, "comment": ""}
    return {"exercises": exercises}


def _when(entry: Entry, prefix: str) -> Entry:
    at = entry["submitted_at"]
    clock = next((c for word, c in _CLOCKS.items() if word in (entry["time_source"] or "")), None)
    if entry["time_inherited"]:
        clock = "nbgrader" if at else "canvas"
    upload = re.search(r"_(\d+)_$", prefix) if clock == "canvas" else None
    return {"clock": clock, "at": at, "late": entry["marked_late"], "upload": upload and upload[1]}
