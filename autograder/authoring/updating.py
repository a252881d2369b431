"""Bring this release's changes into a course, and keep its owner's.

The course changes all at once or not at all, since a suite with conflict markers cannot grade.
Conflicts wait in a folder of their own, and the next run takes them as they were resolved there.
"""

import ast
import difflib
import hashlib
import json
import re
import zipfile
import zlib
from datetime import datetime
from pathlib import Path

from packaging.version import InvalidVersion, Version

from autograder.authoring import copying, settings, starters
from autograder.authoring.merging import Merged, comparable, merge
from autograder.core.config import load_yaml, parse_config
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.locate import CONFIG_FILE, packaged_course
from autograder.core.version import __version__
from autograder.grading.snapshot import Files

CONFLICTS = "update-conflicts"
_OFFERED = ".offered.json"  # In that folder: a digest of each file as it was written there.
_FIRST_VERSION = "1.0.0"  # It recorded nothing in a course, so the package has its files.
_MARKER = re.compile(rb"(?m)^(?:<{7} .*|={7}|>{7} .*)$")
_ADVICE = """\
Nothing in the course was changed, and it grades as before. In each file above, your lines
follow <<<<<<< and the new release's follow =======, up to >>>>>>>. Keep what you want, delete
the three marker lines, and run `autograder update` again. A notebook there opens in Jupyter.
To keep the whole of your own file, copy it over that one."""


def update(course: Course, workflow: bytes) -> list[str]:
    """Returns what was done, which is nothing if the course is up to date."""
    copying.require_full(course)
    if course.root == packaged_course().resolve():
        raise UserError(
            f"{course.root} is the packaged course, which changes with the package. "
            "Run this in a course that `autograder init` made, or pass --course DIR."
        )
    before = copying.sources(copying.own_files(course))
    base = _base(course)
    only = base.pop(copying.CHOSEN).decode().split() if copying.CHOSEN in base else None
    if only != [] and not Course.load(packaged_course()).config.assignments:
        raise UserError(
            "Only the engine is installed. This course's fixes are in the full package."
        )
    release = copying.sources(copying.release_files(workflow, only))
    merged = _merged(*(_personalised(files, course) for files in (base, before, release)))
    backup = course.root / ".before-update" / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"
    after = _resolved(course, merged.files, before, release, backup)

    changed = [name for name in sorted({*before, *after}) if before.get(name) != after.get(name)]
    for name in before.keys() & changed:
        write_whole(backup / name, before[name])
    if changed and (course.root / copying.UPSTREAM).is_file():
        write_whole(backup / copying.UPSTREAM, (course.root / copying.UPSTREAM).read_bytes())
    for name in changed:
        if name in after:
            write_whole(course.root / name, after[name])
        else:
            (course.root / name).unlink()
    write_whole(course.root / copying.UPSTREAM, copying.upstream(release, only))
    if (course.root / CONFLICTS / _OFFERED).is_file():
        _move(course.root / CONFLICTS, backup / CONFLICTS)

    notes = [
        f"{'Added' if n not in before else 'Updated' if n in after else 'Removed'} {n}"
        for n in changed
    ]
    notes += (f"Left out {name}, which you had deleted." for name in merged.we_deleted)
    notes += (f"Kept your {n}, which the release has dropped." for n in merged.they_deleted)
    notes += (
        f"Kept your {name}. The release has another, in {copying.UPSTREAM}."
        for name in merged.clashes
        if after[name] == before.get(name)
    )
    if changed:
        notes += _settings_changed(before[CONFIG_FILE], after[CONFIG_FILE])
        notes += _refresh(Course.load(course.root))
    if backup.is_dir():
        notes.append(f"The files as they were before are in {backup}.")
    return notes


def _base(course: Course) -> Files:
    """The files of the release that the course came from."""
    version = course.config.version or _FIRST_VERSION
    try:
        if Version(version) > Version(__version__):
            raise UserError(f"The course is from {version}, but {__version__} is installed.")
    except InvalidVersion:
        raise UserError(f"grading.yml: version: {version!r} is not a release's number.") from None
    lost = (
        "Restore it from a backup, or take the one that `autograder init` writes in a new course "
        f"when {version} is installed."
    )
    path = course.root / copying.UPSTREAM
    if not path.is_file():
        path = packaged_course() / "releases" / f"{version}.zip"
    if not path.is_file():
        raise UserError(f"{course.root / copying.UPSTREAM} is missing. {lost}")
    try:
        with zipfile.ZipFile(path) as archive:
            base = {n: archive.read(n) for n in archive.namelist() if not n.endswith("/")}
    except (zipfile.BadZipFile, zlib.error):
        base = {}
    if CONFIG_FILE not in base or any(Path(n).anchor or ".." in Path(n).parts for n in base):
        raise UserError(f"{path} is damaged. {lost}")
    return base


def _personalised(files: Files, course: Course) -> Files:
    """With the course's seeds and the new version, so that neither is part of the merge."""
    text = settings.text_of(files[CONFIG_FILE])
    for key, seed in course.config.seeds.model_dump(exclude_none=True).items():
        text = settings.with_value(text, ("seeds", key), seed)
    return files | {CONFIG_FILE: settings.with_value(text, ("version",), __version__).encode()}


def _merged(base: Files, ours: Files, theirs: Files) -> Merged:
    """Both sides add assignments at the end of grading.yml, which git would call a conflict."""
    head, own = settings.split_off_own(*(f[CONFIG_FILE].decode() for f in (ours, base, theirs)))
    merged = merge(base, ours | {CONFIG_FILE: head.encode()}, theirs)
    merged.files[CONFIG_FILE] += own.encode()
    return merged


def _objection(name: str, data: bytes, sides: tuple[Files, ...]) -> str:
    """Why a merged file cannot go into the course. Even a merge without conflicts may be broken."""
    originals = [side[name] for side in sides if name in side]
    if data in originals:
        return ""
    try:
        found = set(_MARKER.findall(comparable(name, data)))
        if found.difference(*(_MARKER.findall(comparable(name, old)) for old in originals)):
            return "you and the release changed the same lines"
        if name == CONFIG_FILE:
            parse_config(data)
        elif name.endswith(".yml"):
            load_yaml(data, name)
        elif name.endswith(".py"):
            ast.parse(data, name)
    except (UserError, SyntaxError) as error:
        return f"it has no markers, but needs a fix: {error}"
    return ""


def _resolved(course: Course, merged: Files, ours: Files, theirs: Files, backup: Path) -> Files:
    """The merged files with each conflict as its owner resolved it. Stops if any is left."""
    folder, sides = course.root / CONFLICTS, (ours, theirs)
    record = folder / _OFFERED
    offered = json.loads(record.read_bytes()) if record.is_file() else {}
    result, waiting = dict(merged), []
    for name, data in merged.items():
        if not _objection(name, data, sides):
            continue
        path, digest, remark = folder / name, hashlib.sha256(data).hexdigest(), ""
        if path.is_file() and offered.get(name) != digest:
            # It was resolved from an older file, so taking it would undo what came since.
            aside = _move(path, backup / CONFLICTS / name)
            remark = f" (merged afresh, as the file has changed. Your last try is {aside})"
        if not path.is_file():
            write_whole(path, data)
            offered[name] = digest
            write_whole(record, json.dumps(offered))
        result[name] = path.read_bytes()
        if objection := _objection(name, result[name], sides):
            waiting.append(f"  {path}: {objection}{remark}")
    if waiting:
        raise UserError("\n".join([f"{len(waiting)} file(s) need your choice:", *waiting, _ADVICE]))
    return _personalised(result, course)


def _move(path: Path, to: Path) -> Path:
    if to.is_dir():
        to = to.with_name(f"{to.name}-resolved")
    to.parent.mkdir(parents=True, exist_ok=True)
    return path.replace(to)


def _settings_changed(before: bytes, after: bytes) -> list[str]:
    """Shown in full, since points and policies move grades."""
    old, new = (settings.text_of(data).splitlines() for data in (before, after))
    lines = difflib.ndiff(old, new)
    changes = [f"  {line}" for line in lines if line[0] in "+-" and line[1:].strip()]
    return ["In grading.yml:", *changes] if changes else []


def _refresh(course: Course) -> list[str]:
    notes = []
    for assignment in course.select():
        try:
            starters.refresh(course, [assignment])
        except UserError as error:
            notes.append(f"Still to fix: {error}")
    return notes
