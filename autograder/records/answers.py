"""Finding what a student wrote, for a person to mark, whatever happened to the cells.

Nothing that the student added is dropped: what belongs to no question is kept under "other".
The notebook may come from an earlier wording of the handout. Its text is known exactly if that was
a release of the course, and otherwise by its likeness to today's, and is then kept as "reworded".
"""

import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.locate import packaged_course
from autograder.core.submission import Cell, Pictured
from autograder.core.version import __version__
from autograder.grading.snapshot import digest
from autograder.notebooks import markers
from autograder.notebooks.ordered import ANSWER, answers_of
from autograder.notebooks.outputs import fenced
from autograder.records import copying

MAX_CHARACTERS = 20_000  # Of one answer, as shown. The longest expected is a tenth of that.
OTHER = ""  # In place of a question's id, for text that is under none.
_TEXT_STUB = "YOUR ANSWER HERE"
_ADDED_CELLS = ("setup", "hand_in")  # The grade_ids of those that `release` adds.
_DEFINITION = re.compile(r"(?m)^(?:def +|class +|(?=\w+ *=))(\w+)")
_POINTS = re.compile(r"(?m)^(#+ .*)\([\d.]+ points?\)$")
_PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")
_GUARD = re.compile(r'\Aassert "check" in dir\(\), ".*"\n+')
_LEVEL = re.compile(r"#+(?= )")
_KEPT: dict[Path, tuple[object, "Handout"]] = {}


@dataclass
class Work:
    """What a marker reads of one notebook. It is stored with these names as keys."""

    answers: dict[str, str] = field(default_factory=dict)  # By exercise or written id.
    other_text: str = ""
    other_code: str = ""
    reworded: str = ""  # Probably the handout's text, as it once was.
    # By question: the digest of each of its cells that has pictures, by the cell's index.
    pictures: dict[str, dict[str, str]] = field(default_factory=dict)
    copied: list[str] = field(default_factory=list)  # What it has of the solution's own text.
    content: str = ""  # The notebook, in the store.
    handout: str = ""  # The digest of the handout that it was read against.

    def shown(self, name: str) -> str:
        """What a marker reads for this answer."""
        return self.answers.get(name) or self.other_text

    def pictures_of(self, name: str) -> dict[str, str]:
        return self.pictures.get(name if self.answers.get(name) else OTHER, {})

    def illustrated(self, name: str, cells: Sequence[Cell], pictured: Pictured) -> str:
        """The same, with its pasted pictures and its code's saved output."""
        text = self.shown(name)
        for index in map(int, self.pictures_of(name)):
            plain, whole = cells[index].source.strip(), pictured[index]
            if cells[index].kind == "code":
                plain, whole = fenced(plain), f"{fenced(plain)}\n\n{whole}"
            text = text.replace(plain, whole, 1) if plain in text else f"{text}\n\n{whole}"
        return text


class Handout:
    """What every student was given for one assignment, and the model answers."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.config = course.config.assignments[assignment]
        self.questions: dict[str, str] = {}
        self.schemes: dict[str, str] = {}
        self.solutions: dict[str, str] = {}  # Of the exercises.
        self._given: set[str] = set()  # The cells that were handed out, as `_key` has them.
        self._prompts = {_TEXT_STUB}  # What an untouched answer cell holds.
        self._asked: dict[str, str] = {}  # From a question's text to its id.
        self._next: dict[str, str] = {}  # From a question's id to the text that follows its answer.
        self._titles: dict[str, set[str | None]] = {}  # The questions, if any, that begin so.
        self._solved: list[tuple[str, str]] = []  # The id and text of each cell with a solution.
        self._in_code: set[str] = set()  # The written answers that may be code.
        self._homes: dict[str, list[str]] = {}  # From an `answer-` cell's id to what it answers.
        editions = list(_editions(course, assignment))
        self._learn_homes(editions[0])
        for cells in editions:
            self._learn(cells)
        names = [*self.config.written, *self.config.exercises]
        self.digest = digest([Path(__file__).read_bytes(), __version__, repr((editions, names))])

    @staticmethod
    def of(course: Course, assignment: str) -> "Handout":
        """For a server: it is read again only when the course has changed."""
        files = course.solution(assignment), course.starter(assignment)
        state = course.config, [file.stat().st_mtime_ns for file in files if file.is_file()]
        if _KEPT.get(files[0], [None])[0] != state:
            _KEPT[files[0]] = state, Handout(course, assignment)
        return _KEPT[files[0]][1]

    def _learn_homes(self, cells: Sequence[Cell]) -> None:
        """In a notebook that runs in order, an answer belongs to the check cells that follow it."""
        above: list[str] = []
        is_checked = False
        for _, _, name in cells:
            if name and name.startswith(ANSWER):
                above, is_checked = [name] if is_checked else [*above, name], False
                written = name.removeprefix(ANSWER).rpartition("-")[0]
                self._homes[name] = [written] * (written in self.config.written)
            elif name and (exercise := name.removeprefix("check_")) in self.config.exercises:
                is_checked = True
                for answer in above:
                    self._homes[answer].append(exercise)

    def _learn(self, cells: Sequence[Cell]) -> None:
        """Take in one edition of the handout. Where two differ, the first one's text is shown."""
        above, asking, answered = "", "", None
        for kind, source, name in cells:
            if not source:
                continue
            if name in self._homes and not markers.regions(source):
                self._prompts.add(source)
            elif name and name in self.config.written:
                answered, points = name, self.config.written[name]
                stated = rf"\1({points:g} point{'s' * (points != 1)})"
                self.questions.setdefault(name, _POINTS.sub(stated, asking))
                model = "".join(markers.regions(source)).strip() or source
                if kind == "code":
                    model = fenced(markers.unmarked(source))
                    if not markers.regions(source):  # It is the starter's.
                        self._prompts.add(source)
                if kind == "code" or self.config.in_order:
                    self._in_code.add(name)
                self.schemes.setdefault(name, model)
                self._asked[_key(above)] = name
                if markers.regions(source):
                    self._prompts.add(markers.stubbed(source, _TEXT_STUB))
            elif name not in self.config.exercises and not markers.regions(source):
                self._given.add(_key(source))
                if answered:
                    self._next.setdefault(answered, source)
                above, answered = source, None
                asking = source if kind == "markdown" else asking
            if markers.regions(source):
                self._solved.append(((name or "") * (kind == "markdown"), source))
                for exercise in self._exercises(kind, source, name):
                    own = markers.unmarked(source)
                    if exercise in self.schemes:
                        self.schemes[exercise] += "\n\n" + (fenced(own) if kind == "code" else own)
                    elif kind == "code":
                        self.solutions.setdefault(exercise, own)
        for kind, source, _ in cells:
            if kind == "markdown" and _key(source) in self._given and _title(source):
                self._titles.setdefault(_title(source), set()).add(self._asked.get(_key(source)))

    @cached_property
    def secrets(self) -> copying.Secrets:
        hidden = [(name, "".join(markers.regions(source))) for name, source in self._solved]
        return copying.Secrets(
            schemes=[(name, text) for name, text in hidden if name in self.config.written],
            code="\n".join(text for name, text in hidden if name not in self.config.written),
            given="\n".join([*self._given, *(markers.stubbed(s) for _, s in self._solved)]),
        )

    @cached_property
    def _phrases(self) -> copying.Runs:
        return copying.runs("\n".join(self._given), 3)

    def read(self, cells: Sequence[Cell], pictured: Pictured, content: str) -> Work:
        """Sort what a student added to the handout by the question that it answers."""
        found: dict[str, list[str]] = {}
        pictures: dict[str, dict[str, str]] = {}
        code, reworded, own = [], [], []
        for index, name, text in self._places(cells):
            own.append(text)
            if name is None:
                reworded.append(text)
            elif name == OTHER and cells[index].kind == "code":
                code.append(text)
            elif cells[index].kind == "code" and name not in self._in_code:
                found.setdefault(name, []).append(text)
            else:
                is_code = cells[index].kind == "code"
                if is_code and text:
                    text = "" if text in self._prompts else fenced(text)
                found.setdefault(name, []).append(text)
                if text and index in pictured:
                    pictures.setdefault(name, {})[str(index)] = digest([pictured[index]])
        other = found.pop(OTHER, [])
        return Work(
            answers={name: self._join(parts) for name, parts in found.items()},
            other_text=self._join(other),
            other_code=self._join(code),
            reworded=self._join(reworded),
            pictures=pictures,
            copied=self.secrets.found_in(own),
            content=content,
            handout=self.digest,
        )

    def _places(self, cells: Sequence[Cell]) -> Iterator[tuple[int, str | None, str]]:
        """Each text that was not handed out: its cell, and its question, OTHER or None if reworded.

        A cell without a grade_id belongs to the question above it, up to the handout's next cell.
        """
        titles = {_title(cell.source) for cell in cells if cell.kind == "markdown"}
        question, blank, asked_at = None, True, -1
        for index, (kind, source, grade_id) in enumerate(cells):
            text = source.strip()
            below = cells[index + 1].grade_id if index + 1 < len(cells) else None
            if grade_id and grade_id in self.config.written:
                question, blank = grade_id, not self._join([text])
                yield index, question, text
            elif not text:
                continue
            elif grade_id in self._homes:
                question = next((n for n in self._homes[grade_id] if n in self._in_code), None)
                if text not in self._prompts:
                    yield from ((index, name, text) for name in self._homes[grade_id] or [OTHER])
            elif _key(text) in self._given or grade_id in _ADDED_CELLS:
                question, blank, asked_at = self._asked.get(_key(text)), True, index
                if _key(text) not in self._given:
                    yield index, OTHER, text
            elif kind == "markdown" and (asked := self._question(text, below, question)):
                question, blank, asked_at = asked, True, index
                old, added = self._beyond_question(asked, text)
                yield from ((index, None, old), (index, asked, added))
            elif question in self._in_code and kind == "code" and not grade_id:
                yield index, question, text
            elif names := self._exercises(kind, text, grade_id):
                question = None
                yield from ((index, name, text) for name in names)
            elif kind == "markdown" and (
                self._titles.get(_title(text)) == {None}
                or (question and self._ends(question, text, titles))
                or (not (question and index == asked_at + 1) and self._is_like_given(text))
            ):
                question = None
                extra = self._beyond_given(text)
                yield (index, None, text) if extra is None else (index, OTHER, extra)
            elif question and not grade_id and (kind == "markdown" or blank):
                blank = blank and not self._join([text])
                yield index, question, text
            else:
                yield index, OTHER, text

    def _question(self, text: str, below: str | None, current: str | None) -> str | None:
        """The question that this cell asks, in other words or with the student's added."""
        key = _key(text)
        for asked, name in self._asked.items():
            if asked and key.startswith(asked):
                return name
        if len(named := self._titles.get(_title(text), set())) == 1 and named != {current}:
            return next(iter(named))
        # The cell above an answer's own is its question, unless that has been seen already.
        return below if below in self.config.written and below != current else None

    def _beyond_question(self, name: str, text: str) -> tuple[str, str]:
        """The question's old words, if they are not known, and what the student added to them."""
        wordings = [asked for asked, question in self._asked.items() if question == name]
        for asked in wordings:
            if (added := _added(text, asked)) is not None:
                return "", added
        paragraphs, count = text.split("\n\n"), len(wordings[0].split("\n\n"))
        while count < len(paragraphs) and self._is_like_given(paragraphs[count]):
            count += 1
        return "\n\n".join(paragraphs[:count]), "\n\n".join(paragraphs[count:]).strip()

    def _beyond_given(self, text: str) -> str | None:
        alike = (given for given in self._given if given and _title(given) == _title(text))
        return next((a for given in alike if (a := _added(text, given)) is not None), None)

    def _ends(self, question: str, text: str, titles: set[str]) -> bool:
        """Whether this is the heading that follows the answer, under an older title."""
        following = self._next.get(question, "")
        level = _level(following)
        return bool(level) and _level(text) == level and _title(following) not in titles

    def _is_like_given(self, text: str) -> bool:
        phrases = copying.runs(text, 3)
        return len(phrases) >= 5 and len(phrases & self._phrases) >= len(phrases) / 2

    def _exercises(self, kind: str, text: str, grade_id: str | None) -> list[str]:
        if grade_id in self._homes:
            return self._homes[grade_id]
        # Prose may open a line with "name = ", so outside code only a `def` counts.
        defined = {
            name for name in _DEFINITION.findall(text) if kind == "code" or f"def {name}(" in text
        }
        exercises = self.config.exercises
        return [n for n in exercises if n == grade_id or answers_of(self.config, n) & defined]

    def _join(self, parts: list[str]) -> str:
        text = "\n\n".join(dict.fromkeys(p for p in parts if p and p not in self._prompts))
        if len(text) > MAX_CHARACTERS:
            return f"{text[:MAX_CHARACTERS]}\n[Cut here. The rest is in the student's file.]"
        return text


def _editions(course: Course, assignment: str) -> Iterator[list[Cell]]:
    """The solution first, then the starter, then the solution of each earlier release."""
    solution, starter = course.solution(assignment), course.starter(assignment)
    for path in [solution, *[starter] * starter.is_file()]:
        try:
            yield _cells(path.read_bytes())
        except (ValueError, KeyError):
            raise UserError(f"{path} is not a notebook. Open it in Jupyter and save it.") from None
    releases = []
    with suppress(UserError):  # The engine may be installed without our course.
        releases = sorted(packaged_course().glob("releases/*.zip"))
    for release in releases:
        with zipfile.ZipFile(release) as files:
            if (name := solution.relative_to(course.root).as_posix()) in files.namelist():
                yield _cells(files.read(name))


def _cells(data: bytes) -> list[Cell]:
    def cell(raw: dict[str, Any]) -> Cell:
        source = _PICTURE.sub("", "".join(raw["source"])).strip()
        name = raw["metadata"].get("nbgrader", {}).get("grade_id")
        return Cell("code" if raw["cell_type"] == "code" else "markdown", source, name)

    return [cell(raw) for raw in json.loads(data)["cells"]]


@lru_cache(1024)  # Most cells are the same for the whole class.
def _key(text: str) -> str:
    """Without a heading's points, the data of pictures, and the line that `release` puts first."""
    text = _GUARD.sub("", text)
    if ";base64," in text:
        text = _PICTURE.sub("", text)
    return _POINTS.sub(r"\1", text) if "point" in text else text


def _added(text: str, given: str) -> str | None:
    """The rest of `text`, if it has all that was given."""
    key = _key(text)
    if key.startswith(given):
        return key.removeprefix(given).strip()
    known, lines = set(given.splitlines()), key.splitlines()
    if not known.issubset(lines):
        return None
    return "\n".join(line for line in lines if not line or line not in known).strip()


@lru_cache(1024)
def _title(text: str) -> str:
    """The first line's words, so that a renumbered heading is still known."""
    first = text.strip().partition("\n")[0]
    return " ".join([_level(first), *copying.words(_key(first))]).strip()


def _level(text: str) -> str:
    found = _LEVEL.match(text)
    return found[0] if found else ""
