"""Which course graded a results folder. The folder's nbgrader_config.py is the record."""

import ast
import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.locate import CONFIG_FILE

_FILE = "nbgrader_config.py"
# Without it, `nbgrader autograde` typed in this folder would run students' code in a kernel.
_CONFIG = """\
from autograder.plugin.habits import configure

configure(get_config(), __file__, course={course!r})  # noqa: F821
# To know the course if it moves: {seed} {settings}
"""
_RECORD = re.compile(r"""course=('.*'|".*")\).*\n(?:#.*: (\w+) (\w+))?""")


class Origin(NamedTuple):
    root: Path
    seed: str | None = None  # A digest. `init` gives each course its own seed.
    settings: str | None = None  # A digest of grading.yml.

    @property
    def in_place(self) -> bool:
        return (self.root / CONFIG_FILE).is_file()

    def is_course(self, course: Course) -> bool:
        """The same folder, a copy with the same settings, or the course after it has moved."""
        if self.in_place:
            return _settings(self.root) == _settings(course.root)
        if Path.cwd().is_relative_to(course.root):
            return self.seed == _seed(course)
        return self.settings == _settings(course.root)


def prepare(course: Course, out: Path) -> None:
    """Make `out` a folder in which nbgrader's commands work on this course."""
    relative = os.path.relpath(course.root, out.resolve())
    if relative != ".":
        text = _CONFIG.format(course=relative, seed=_seed(course), settings=_settings(course.root))
        write_whole(out / _FILE, text)


def read(out: Path) -> Origin | None:
    if not (out / _FILE).is_file():
        return None
    if found := _RECORD.search((out / _FILE).read_text(encoding="utf-8", errors="replace")):
        return Origin((out / ast.literal_eval(found[1])).resolve(), found[2], found[3])
    return Origin(out.resolve()) if (out / CONFIG_FILE).is_file() else None


def check(course: Course, out: Path) -> None:
    """Refuse a course that nobody asked for, whose points and dates would replace the real ones."""
    origin = read(out)
    if origin and not origin.is_course(course):
        gone = "" if origin.in_place else " (no longer there)"
        raise UserError(
            f"{out} was graded under the course in {origin.root}{gone}, but this run would use "
            f"the one in {course.root}. Nothing was changed. Pass --course with the one you mean."
        )


def course_of(out: Path, found: Course) -> Course:
    """For a command that was given no --course: the one that graded `out`, wherever it is run."""
    origin = read(out)
    if origin and origin.in_place:
        return Course.load(origin.root)
    check(found, out)
    return found


def _seed(course: Course) -> str:
    return _digest([course.config.course_id, course.config.seeds.hidden])


def _settings(root: Path) -> str:
    return _digest([(root / CONFIG_FILE).read_bytes().splitlines()])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:8]
