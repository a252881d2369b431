"""Which student a download's files, a roster's row or a typed name is.

A platform's own number outranks an id, and an id outranks a name. Where two students fit, neither
is chosen.
"""

import hashlib
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Protocol

from autograder.core.errors import UserError
from autograder.core.submission import Person
from autograder.intake.tree import printable

MAX_ID_BYTES = 200  # File systems allow 255, and reports add an extension.
_UNSAFE = r'[<>:"/\\|?*]|(?i:^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)))' if os.name == "nt" else "/"
# A folder may be named after any of these. Every other key but `section` is a platform's number,
# which is compared only with its own kind, since a roll number may equal it.
_IDS = ("login", "email", "sis_id", "github")


class Someone(Protocol):
    """A Student of the records, a Person on a roster or in a download, or a StudentResult."""

    @property
    def student(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def platform(self) -> dict[str, str]: ...


def normal(identifier: str) -> str:
    """An id without its case, its spacing, or the leading zeros that spreadsheets drop."""
    folded = " ".join(unicodedata.normalize("NFKC", identifier).casefold().split())
    return (folded.lstrip("0") or "0") if folded.isdecimal() else folded


@lru_cache(2**16)
def letters(name: str) -> str:
    """Only letters and digits, with the vowel signs that tell Devanagari names apart."""
    return "".join(c for c in normal(name) if unicodedata.category(c)[0] in "LMN")


def numbers(one: Someone) -> dict[str, str]:
    return {k: normal(v) for k, v in one.platform.items() if k not in (*_IDS, "section")}


def differ(one: Someone, other: Someone, emails: bool = True) -> bool:
    """Whether they have different numbers of one kind, or emails, and so are two people."""
    kinds = {*numbers(one), *(["email"] if emails else [])} & {*one.platform} & {*other.platform}
    return any(normal(one.platform[kind]) != normal(other.platform[kind]) for kind in kinds)


def _ids(one: Someone) -> list[str]:
    """A platform that gives no id names the files after the student. That is only a name."""
    own = [one.student] if one.student != one.name or not isinstance(one, Person) else []
    return [*own, *getattr(one, "ids", ()), *filter(None, map(one.platform.get, _IDS))]


def _names(one: Someone) -> set[str]:
    """The weak evidence: "Ana Lee" in either order, an email's first part, a repository's last."""
    parts = re.split(r"[\s,]+", one.name)
    found = {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
    found |= {one.student.removesuffix(f"_{number}") for number in [*numbers(one).values(), "/"]}
    found |= {text.partition("@")[0] for text in _ids(one) if "@" in text}
    pieces = one.student.split("-")
    endings = ["-".join(pieces[start:]) for start in range(1, len(pieces))]
    users = [one.platform["github"]] if "github" in one.platform else endings
    return {*map(letters, found), *(f"github {normal(user)}" for user in users)} - {""}


class Directory:
    def __init__(self, students: Iterable[Someone]) -> None:
        self._students = {one.student: one for one in students}
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student, one in self._students.items():
            keys = [*numbers(one).items(), *(("name", name) for name in _names(one))]
            keys += [key for i in _ids(one) for key in (("exact", i), ("id", normal(i)))]
            for key in keys:
                self._index[key].add(student)

    def _with(self, *key: str) -> set[str]:
        return self._index.get(key, set())  # type: ignore[arg-type]

    def _with_id(self, text: str) -> set[str]:
        return self._with("exact", text) or self._with("id", normal(text))

    def by_id(self, one: Someone) -> list[str]:
        """Everyone who has one of these numbers or ids, and no other number. The surest first."""
        fits = [*(self._with(*key) for key in numbers(one).items()), *map(self._with_id, _ids(one))]
        found = dict.fromkeys(student for some in fits for student in sorted(some))
        return [s for s in found if not differ(self._students[s], one, emails=False)]

    def by_name(self, one: Someone) -> set[str]:
        found = set[str]().union(*(self._with("name", name) for name in _names(one)))
        return {student for student in found if not differ(self._students[student], one)}

    def pair(self, people: Sequence[Someone], given: Sequence[str] = ()) -> list[list[str]]:
        """For each of these different people, the students that they are, the surest first.

        `given` has a student that each is known to be, or "". A student who fits two people is
        the one's whose surest fit they are.
        """
        fits = [
            list(dict.fromkeys(filter(None, [known, *self.by_id(one)])))
            for one, known in zip(people, given or [""] * len(people), strict=True)
        ]
        claims = Counter(student for found in fits for student in found)
        first = Counter(found[0] for found in fits if found)
        exact = {one.student for one in people}
        fits = [
            [
                s
                for s in found
                if claims[s] == 1
                or (s == found[0] and (first[s] == 1 or (s in exact and s == one.student)))
            ]
            for one, found in zip(people, fits, strict=True)
        ]
        named = [
            set() if found else self.by_name(one) - claims.keys()
            for one, found in zip(people, fits, strict=True)
        ]
        claims = Counter(student for found in named for student in found)
        return [
            found or [student for student in alike if len(alike) == claims[student] == 1]
            for found, alike in zip(fits, named, strict=True)
        ]

    def fitting(self, text: str) -> set[str]:
        """Those whom a TA may mean by an id, a platform's number or a whole name."""
        if text in self._students:
            return {text}
        kinds = {kind for one in self._students.values() for kind in numbers(one)}
        numbered = set[str]().union(*(self._with(kind, normal(text)) for kind in kinds))
        return (self._with_id(text) | numbered) or self._with("name", letters(text))

    def find(self, text: str, where: object) -> str:
        fits = sorted(self.fitting(text))
        if len(fits) > 1:
            raise UserError(f"{text!r} could be {' or '.join(fits)}. Write the one you mean.")
        if not fits:
            raise UserError(f"Nobody in {where} is {text!r}.{self.guess(text)}")
        return fits[0]

    def guess(self, text: str) -> str:
        known = {value: min(fits) for (_, value), fits in self._index.items()}
        near = get_close_matches(normal(text), known, 1)
        return f" Did you mean {known[near[0]]!r}?" if near else ""


def match(students: Iterable[Someone], people: Sequence[Person]) -> dict[int, str]:
    """The student on each line of a table. A line that fits two, or none, is left out."""
    fits = zip(people, Directory(students).pair(people), strict=True)
    return {person.line: found[0] for person, found in fits if len(found) == 1}


def on_disk(student: str) -> str:
    """Equal for two ids that would name one file on a disk that ignores case."""
    return unicodedata.normalize("NFD", student).casefold()


def new_id(name: str, taken: set[str]) -> str:
    """The name itself if it can name a file of its own, else a marked form. `taken` gains it."""
    safe = re.sub(_UNSAFE, "_", printable(name)).encode()[:MAX_ID_BYTES].decode(errors="ignore")
    found, mark = safe if safe == name and safe.strip(". ") else "", name
    while not found or on_disk(found) in taken:
        mark = hashlib.sha256(mark.encode("utf-8", "surrogatepass")).hexdigest()
        found = f"{safe}-{mark[:6]}"
    taken.add(on_disk(found))
    return found
