"""When work was handed in, from a platform's stamp or from Git."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path

from autograder.core.errors import UserError
from autograder.core.submission import Cell, When
from autograder.intake.tree import Node, open_path
from autograder.notebooks.limits import MB
from autograder.notebooks.reading import check_size, decode, read_cells

GIT = "the date of the last Git commit to change the answers, which a student can forge"
NBGRADER = "nbgrader's timestamp.txt, from the clock of the machine that submitted"
GIT_SECONDS = 10
_MOST_COMMITS = 50  # That are compared, to find when the answers last changed.
# What servers call the zones for which the time zone database has only a number.
_OTHER_NAMES = {
    "-05": "COT ECT PET",
    "-04": "AMT BOT CLT PYT VET",
    "-03": "ART BRT CLST PYST UYT",
    "+01": "WEST",
    "+03": "AST TRT",
    "+0330": "IRST",
    "+04": "AMT AZT GET GST MUT",
    "+05": "MVT UZT",
    "+0530": "IST",
    "+0545": "NPT",
    "+06": "BDT BST BTT",
    "+0630": "MMT",
    "+07": "ICT",
    "+08": "BNT MYT SGT",
    "+12": "FJT",
    "PST": "PHT",
}
_STAMP = re.compile(
    r"(?P<time>[\d:.T -]+?:[\d:.]+) *(?P<offset>Z|[+-][\d:]+)? *(?P<zone>[A-Z]\w+)?"
)


def stamped(source: str, text: str, file: str, zone: tzinfo, usual: tzinfo) -> When:
    """An ISO time with an offset, with UTC's or `zone`'s short name, or else in `usual`."""
    try:
        if not (found := _STAMP.fullmatch(text.strip())):
            raise ValueError
        at = datetime.fromisoformat(found["time"] + (found["offset"] or ""))
        if at.tzinfo is None:
            if (own := _called(found["zone"], at, zone) if found["zone"] else usual) is None:
                return When(
                    problem=f"{file} gives its time in {found['zone']}, which is no known "
                    f"name of {zone}. Set `platform_timezone` in grading.yml, and grade it again."
                )
            at = at.replace(tzinfo=own)
        return When(source, at.astimezone(UTC), stated=text.strip())
    except (ValueError, OverflowError):
        return When(problem=f"{file} holds no readable time.")


def _called(name: str, moment: datetime, zone: tzinfo) -> tzinfo | None:
    """A short name is never looked up: IST is India's, Israel's and Ireland's."""
    if name in ("UTC", "GMT"):
        return UTC
    for fold in (0, 1):  # The hour that comes twice when the clocks go back.
        local = moment.replace(tzinfo=zone, fold=fold)
        if name in (local.tzname(), *_OTHER_NAMES.get(local.tzname() or "", "").split()):
            return timezone(local.utcoffset() or timedelta())
    return None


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
