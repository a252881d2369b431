"""Deciding which bundles are one student, and what that student is called."""

import hashlib
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.intake.layouts import Bundle
from autograder.intake.search import Findings
from autograder.intake.tree import printable

MAX_ID_BYTES = 200  # File systems allow 255, and reports add an extension.
_UNSAFE = r'[<>:"/\\|?*]|(?i:^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)))' if os.name == "nt" else "/"


@dataclass
class Part:
    """A bundle, what it holds, and the assignments that its download was for."""

    bundle: Bundle
    found: Findings
    purpose: set[str] = field(default_factory=set)

    @property
    def assignments(self) -> set[str]:
        return {key for candidate in self.found.candidates for key in candidate.assignments}


def group(parts: list[Part]) -> dict[str, list[Part]]:
    """Each student's parts, by an id that is safe as a file name."""
    _find_purposes(parts)
    namesakes = _moodle_namesakes(parts)
    groups: dict[tuple[str, str], list[Part]] = defaultdict(list)
    names: dict[tuple[str, str], str] = {}
    for part in sorted(parts, key=lambda part: part.bundle.student):
        bundle, name = part.bundle, part.bundle.student
        if bundle.participant and name in namesakes:
            name += "_" + bundle.participant
        canvas_id = bundle.platform.get("canvas_id")
        key = ("canvas", canvas_id) if canvas_id else ("name", unicodedata.normalize("NFC", name))
        groups[key].append(part)
        names.setdefault(key, name)
    students = {}
    taken: set[str] = set()
    for key in sorted(groups, key=lambda key: names[key].swapcase()):
        student = safe_id(names[key], taken)
        taken.add(fold(student))
        students[student] = groups[key]
    return students


def safe_id(name: str, taken: set[str]) -> str:
    """The name itself if it can name a file on a disk that ignores case; else a marked form."""
    safe = re.sub(_UNSAFE, "_", printable(name)).encode()[:MAX_ID_BYTES].decode(errors="ignore")
    mark = name
    while safe != name or not safe.strip(". ") or fold(safe) in taken:
        mark = hashlib.sha256(mark.encode("utf-8", "surrogatepass")).hexdigest()
        if fold(marked := f"{safe}-{mark[:6]}") not in taken:
            return marked
    return safe


def fold(student: str) -> str:
    return unicodedata.normalize("NFD", student).casefold()


def _find_purposes(parts: list[Part]) -> None:
    """A download is for the assignments that most of its students brought."""
    brought: dict[str, set[tuple[str, str, str]]] = defaultdict(set)
    for part in parts:
        bundle = part.bundle
        brought[bundle.download] |= {
            (k, bundle.student, bundle.participant) for k in part.assignments
        }
    purposes = {download: _common(key for key, *_ in rows) for download, rows in brought.items()}
    for part in parts:
        part.purpose = purposes[part.bundle.download]


def _common(keys: Iterable[str]) -> set[str]:
    counts = Counter(keys)
    return {key for key, count in counts.items() if count * 2 > max(counts.values())}


def _moodle_namesakes(parts: list[Part]) -> set[str]:
    """Moodle numbers a student anew for each assignment, so only two numbers in one are telling."""
    numbers: dict[tuple[str, str], set[str]] = defaultdict(set)
    for part in parts:
        if part.bundle.participant:
            for scope in (part.bundle.download, *part.purpose):
                numbers[part.bundle.student, scope].add(part.bundle.participant)
    return {name for (name, _), found in numbers.items() if len(found) > 1}
