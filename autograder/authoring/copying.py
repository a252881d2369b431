"""Copy a course: the packaged one for a new instructor, or this year's for the next."""

import re
import secrets
from collections.abc import Collection
from pathlib import Path

from autograder.authoring import settings
from autograder.core.config import parse_config
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole, zipped
from autograder.core.locate import CONFIG_FILE, KIT_MANIFEST, packaged_course
from autograder.core.version import __version__
from autograder.grading.snapshot import Files

UPSTREAM = "upstream.zip"  # The release's files as they were copied, which `update` merges from.
CHOSEN = "chosen.txt"  # In that zip, if the course took only some of the release's assignments.
_BLANK = Path(__file__).parent / "sample/blank.yml.in"
_OF_ANY_COURSE = ["nbgrader_config.py"]
_OF_ANY_COURSE += (f"tests/toolkit/{name}.py" for name in ("__init__", "quiz", "quiz_probe"))
_WORKFLOW = ".github/workflows/grade.yml"
_SHIPPED = "solutions assignments lessons source_data tests/hidden tests/public tests/toolkit"
# Only what is listed is copied, since students' work and grades may lie anywhere else.
_OWN = "solutions assignments lessons source_data tests"
_LITTER = {"__pycache__", ".ipynb_checkpoints", ".pytest_cache", ".DS_Store", ".git", ".venv"}
_IGNORED = """\
# Students' work, grades and data that is not yours to redistribute.
/grades/
/demo/
/grades.csv
source_data/real/
__pycache__/
.ipynb_checkpoints/
/.before-update/
.venv/
"""


def require_full(course: Course) -> None:
    if (course.root / KIT_MANIFEST).is_file():
        raise UserError(f"{course.root} is a student kit. Run this in the course that made it.")


def release_files(workflow: bytes, only: Collection[str] | None = None) -> Files:
    """What this release gives a course, with the packaged seeds. `only` picks assignments."""
    if only is not None and not only:
        files = _read(packaged_course(), "", *_OF_ANY_COURSE) | {CONFIG_FILE: _BLANK.read_bytes()}
    else:
        files = _read(packaged_course(), _SHIPPED, CONFIG_FILE, "nbgrader_config.py")
        files = files if only is None else _with_only(files, only)
    return files | {".gitignore": _IGNORED.encode(), _WORKFLOW: workflow}


def upstream(files: Files, only: Collection[str] | None) -> bytes:
    chosen = {} if only is None else {CHOSEN: "".join(f"{name}\n" for name in only).encode()}
    return zipped(sources(files) | chosen)


def _with_only(files: Files, only: Collection[str]) -> Files:
    unwanted = parse_config(files[CONFIG_FILE]).assignments.keys() - set(only)
    text = settings.without_assignments(settings.text_of(files[CONFIG_FILE]), unwanted)
    kept = {name: data for name, data in files.items() if unwanted.isdisjoint(name.split("/"))}
    return kept | {CONFIG_FILE: text.encode()}


def own_files(course: Course) -> Files:
    return _read(course.root, _OWN, CONFIG_FILE, "nbgrader_config.py", ".gitignore", _WORKFLOW)


def sources(files: Files) -> Files:
    """Without the students' notebooks, which are generated."""
    return {name: data for name, data in files.items() if not name.startswith("assignments/")}


def copy(
    course: Course,
    folder: Path,
    workflow: bytes,
    next_year: bool,
    only: Collection[str] | None = None,
) -> list[str]:
    """Write a copy that has a hidden seed of its own. Returns what its owner should know.

    With `only`, it has just those assignments. With none, it has nothing of this course.
    """
    require_full(course)
    if folder.exists() and any(entry.name not in (".git", ".venv") for entry in folder.iterdir()):
        raise UserError(f"{folder} is not empty. Choose a new folder, so that nothing is replaced.")
    if any(folder.resolve().is_relative_to(course.root / name) for name in _OWN.split()):
        raise UserError(f"{folder} is among the course's own files. Choose a folder outside it.")
    notes = []
    is_blank = only is not None and not only
    if is_blank or course.root == packaged_course().resolve():
        files = release_files(workflow, only)
        files[UPSTREAM] = upstream(files, only)
        text = settings.with_value(settings.text_of(files[CONFIG_FILE]), ("version",), __version__)
    else:
        files = own_files(course) | _read(course.root, "", UPSTREAM)
        files = files if only is None else _with_only(files, only)
        text = settings.text_of(files[CONFIG_FILE])
        notes += _left_behind(course, files, folder)
    if is_blank:  # A kit's folder, and nbgrader's exchange, tell courses apart by their ids.
        name = folder.resolve().name
        slug = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-_") or "my-course"
        text = settings.with_value(
            settings.with_value(text, ("course_id",), slug), ("title",), name
        )
    course = Course(course.root, parse_config(text.encode()))
    text = settings.with_value(text, ("seeds", "hidden"), 10**14 + secrets.randbelow(9 * 10**14))
    if next_year:
        text = _for_next_year(course, text, notes)
    elif dated := [name for name, spec in course.config.assignments.items() if spec.due]:
        notes.append(f"Kept the due dates of {', '.join(dated)}. --next-year would clear them.")
    parse_config(text.encode())
    del files[CONFIG_FILE]
    for name, data in files.items():
        write_whole(folder / name, data)
    write_whole(folder / CONFIG_FILE, text)  # Last, so that half a copy is not taken for a course.
    return notes


def _for_next_year(course: Course, text: str, notes: list[str]) -> str:
    config = course.config
    text = settings.with_value(text, ("seeds", "public"), 10**5 + secrets.randbelow(9 * 10**5))
    notes.append("Both seeds are new, so the test cases and students' versions are drawn afresh.")
    dates = {name: spec.due for name, spec in config.assignments.items() if spec.due}
    for name, due in dates.items():
        was = f"Last time: {due:%a %Y-%m-%d %H:%M}"
        text = settings.with_value(text, ("assignments", name, "due"), None, was)
    if dates:
        notes.append(
            f"Cleared the due dates of {', '.join(dates)}, and left each old one as a comment. "
            "Until you set an assignment's `due`, no work is late by the clock."
        )
    if config.exchange:
        text = settings.with_value(text, ("exchange",), None, f"Last time: {config.exchange}")
        notes.append("Cleared `exchange`, which holds the last class's work. Give it a new folder.")
    return text


def _read(root: Path, folders: str, *names: str) -> Files:
    paths = [root / name for name in names]
    paths += (path for folder in folders.split() for path in sorted((root / folder).rglob("*")))
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file()
        and _LITTER.isdisjoint(path.relative_to(root).parts)
        and not path.is_relative_to(root / "source_data/real")
    }


def _left_behind(course: Course, files: Files, folder: Path) -> list[str]:
    taken = {name.split("/")[0] for name in files} | _LITTER | {"released"}
    left = [
        path.relative_to(course.root).as_posix()
        for path in (*sorted(course.root.iterdir()), *course.root.glob("source_data/real"))
        if path.name not in taken and not path.name.startswith(".") and path != folder.resolve()
    ]
    return [f"Not copied: {', '.join(left)}. Copy by hand any that you need."] if left else []
