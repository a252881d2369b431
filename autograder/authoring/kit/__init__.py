"""Make the student kit. Only staff run this: what students run is in autograder.selfcheck.

contents (picks the files) and recorder (replaces the solutions) -> leaks (scans) -> folder (writes)
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from autograder.authoring.kit import contents, folder, leaks
from autograder.core import pools
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole, zipped
from autograder.grading.snapshot import Files
from autograder.selfcheck.recording import recording_path
from autograder.selfcheck.start import BLANK, WORK
from autograder.worker.launcher import WORKER_ENVIRONMENT

__all__ = ["archive", "build"]

_MOST_MINUTES = 30


def archive(course: Course, assignments: Sequence[str]) -> bytes:
    """kit.zip. The same course on the same machine always gives the same bytes."""
    return build(course, assignments)["kit.zip"]


def build(course: Course, assignments: Sequence[str]) -> Files:
    """Every file of the kit, scanned and proved. Nothing is written in the course."""
    assignments = course.select(assignments)
    for name in assignments:
        pools.refuse_unsafe_edits(course, name)
    files = contents.gather(course, assignments)
    leaks.refuse(course, files)  # Recording is the slow part, so most refusals come before it.
    with tempfile.TemporaryDirectory(prefix="autograder-kit-") as scratch:
        trial = Path(scratch)
        _python(
            ["-P", "-m", "autograder.authoring.kit.recorder", course.root, trial, *assignments],
            Path.cwd(),
            "The public checks could not be recorded",
        )
        for name in assignments:
            path = recording_path(course, name).relative_to(course.root).as_posix()
            files[path] = (trial / path).read_bytes()
        # The zip has nothing where students work, so that unpacking it cannot replace their work.
        packed = {re.sub(f"^{WORK}", BLANK, name): data for name, data in files.items()}
        files[folder.MANIFEST] = folder.manifest(files)
        files["kit.zip"] = zipped(packed | {folder.MANIFEST: folder.manifest(packed)})
        leaks.refuse(course, {"kit.zip": files["kit.zip"]})
        for path, data in files.items():
            write_whole(trial / path, data)
        chosen = ["--needs-no-id", *(f"--assignment={name}" for name in assignments)]
        _python(
            ["-m", "autograder", "check", *chosen, *map(course.solution, assignments)],
            trial,
            "The solutions do not pass the kit's checks",
        )
    return files


def _python(arguments: Sequence[str | Path], where: Path, complaint: str) -> None:
    """Suites and solutions run in a process of their own, which no earlier import can affect."""
    try:
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=where,
            env=os.environ | WORKER_ENVIRONMENT | {"PYTHONSAFEPATH": ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_MOST_MINUTES * 60,
        )
    except subprocess.TimeoutExpired:
        raise UserError(
            f"{complaint} in {_MOST_MINUTES} minutes. `autograder verify` finds an endless loop."
        ) from None
    if done.returncode:
        raise UserError(f"{complaint}, so nothing was written.\n{done.stdout or done.stderr}")
