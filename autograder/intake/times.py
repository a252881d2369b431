"""When work was handed in, from a platform's stamp or from Git."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from autograder.core.errors import UserError
from autograder.core.submission import Cell, When
from autograder.intake.tree import Node, open_path
from autograder.notebooks.limits import MB
from autograder.notebooks.reading import check_size, decode, read_cells

BLACKBOARD = "Blackboard's time of the attempt"
CANVAS = "by Canvas, whose downloads carry no time"
GIT = "the date of the last Git commit to change the answers, which a student can forge"
GRADESCOPE = "Gradescope's time of the submission"
MOODLE = "Moodle's grading worksheet"
NBGRADER = "nbgrader's timestamp.txt, from the clock of the machine that submitted"
GIT_SECONDS = 10
_MOST_COMMITS = 50  # That are compared, to find when the answers last changed.
_STAMP = re.compile(
    r"(?P<time>[\d:.T -]+?:[\d:.]+) *(?P<offset>Z|[+-][\d:]+)? *(?P<zone>[A-Z]\w+)?"
)


def stamped(source: str, text: str, file: str, course_zone: tzinfo, usual: tzinfo) -> When:
    """An ISO time with an offset, a zone's short name, or neither, which means the `usual` zone."""
    try:
        if not (found := _STAMP.fullmatch(text.strip())):
            raise ValueError
        at = datetime.fromisoformat(found["time"] + (found["offset"] or ""))
        if at.tzinfo is None:
            zone = _zone_called(found["zone"], at, course_zone) if found["zone"] else usual
            if zone is None:
                problem = f"{file} gives its time in {found['zone']}, which names no single zone"
                return When(problem=f"{problem}, so lateness was not judged.")
            at = at.replace(tzinfo=zone)
        return When(source, at.astimezone(UTC))
    except (ValueError, OverflowError):
        return When(problem=f"{file} holds no readable time, so lateness was not judged.")


def _zone_called(name: str, moment: datetime, course_zone: tzinfo) -> tzinfo | None:
    """IST is India's, Israel's and Ireland's, so the course's own zone has the first claim."""
    for fold in (0, 1):  # The hour that comes twice when the clocks go back.
        local = moment.replace(tzinfo=course_zone, fold=fold)
        if local.tzname() == name:
            return timezone(local.utcoffset() or timedelta())
    offsets = _offsets(moment.year).get(name, set())
    return timezone(min(offsets)) if len(offsets) == 1 else None


@cache
def _offsets(year: int) -> dict[str | None, set[timedelta]]:
    found: dict[str | None, set[timedelta]] = {}
    for key in available_timezones():
        if key != "Asia/Manila":  # Its PST is not what a server means by that.
            for local in (datetime(year, month, 1, tzinfo=ZoneInfo(key)) for month in (1, 7)):
                found.setdefault(local.tzname(), set()).add(local.utcoffset() or timedelta())
    return found


def from_nbgrader(stamp: Node, course_zone: tzinfo) -> When:
    try:
        text = decode(stamp.read(200))
    except UserError:
        text = ""
    return stamped(NBGRADER, text, stamp.label, course_zone, UTC)


def from_git(repository: str, file: str, same_answers: Callable[[tuple[Cell, ...]], bool]) -> When:
    """The date of the commit since which a notebook has held these answers.

    A repository's config can make Git run programs, so Git is given an empty repository of our
    own, and only the student's objects.
    """
    git = Path(repository, ".git")
    try:
        if git.is_symlink() or not (git / "objects").is_dir() or (git / "objects").is_symlink():
            return When()
        commit = _head(open_path(git))
        with tempfile.TemporaryDirectory() as empty:
            Path(empty, "refs").mkdir()
            Path(empty, "HEAD").write_bytes(b"ref: refs/heads/main\n")
            environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")} | {
                "GIT_DIR": empty,
                "GIT_OBJECT_DIRECTORY": str(git / "objects"),
                "GIT_CONFIG_GLOBAL": os.devnull,
                "GIT_CONFIG_NOSYSTEM": "1",
                "GIT_LITERAL_PATHSPECS": "1",
            }

            def run(*arguments: str) -> bytes:
                return subprocess.check_output(
                    ["git", *arguments],
                    cwd=empty,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    timeout=GIT_SECONDS,
                )

            def holds_them(blob: str) -> bool:
                try:
                    check_size(int(run("cat-file", "-s", blob)), file)
                    return same_answers(read_cells(run("cat-file", "blob", blob), file))
                except (UserError, subprocess.CalledProcessError):  # Damaged, or deleted then.
                    return False

            inside = Path(file).relative_to(repository).as_posix()
            options = ("--follow", "--raw", "--no-abbrev", "-c", "--format=%ct")
            log = decode(run("log", f"-{_MOST_COMMITS}", *options, commit, "--", inside))
            versions = re.findall(r"(?m)^(\d+)\n+:.* ([0-9a-f]{40}) \w+\t", log)
            since = versions[0][0]
            for seconds, blob in versions[1:]:
                if not holds_them(blob):
                    break
                since = seconds
        return When(GIT, datetime.fromtimestamp(int(since), UTC))
    except (UserError, OSError, ValueError, IndexError, OverflowError, subprocess.SubprocessError):
        return When()


def _head(git: Node) -> str:
    def text(*names: str) -> str:
        node = git.child(*names)
        return decode(node.read(MB)).strip() if node else ""

    head = text("HEAD")
    if head.startswith("ref: "):
        ref = head.removeprefix("ref: ")
        packed = re.search(rf"(?m)^(\w+) {re.escape(ref)}$", text("packed-refs"))
        head = text(*ref.split("/")) or (packed[1] if packed else "")
    if not re.fullmatch("[0-9a-f]{40}", head):
        raise ValueError("HEAD names no commit")
    return head
