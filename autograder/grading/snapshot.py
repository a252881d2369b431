"""The course's files as they were when a run began, and the digest that a cached grade is keyed by.

Graders work from this copy, so a file that is edited mid-run cannot end up under the wrong key,
and a machine with no shared disk can be sent all that it needs.
"""

import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.locate import CONFIG_FILE
from autograder.core.pools import refuse_unsafe_edits
from autograder.core.submission import Cell
from autograder.notebooks.reading import code_of, read_cells

Files = dict[str, bytes]  # By path within the course.
_LIBRARIES = """
numpy scipy pandas scikit-learn matplotlib keras tensorflow tensorflow-cpu ipython pytest
"""
# The source that a job runs. An edit anywhere else in the package leaves every verdict standing.
_GRADER = [f"{room}/**/*.py" for room in ("grading", "notebooks", "testing", "worker")]
_GRADER += ["core/verdict.py", "core/versions.py", "runners/process.py"]
_OURS = {"autograder", "lessons", "sklearn", "IPython", ""}  # Not for answers, or in `versions`.
_IMPORT = re.compile(
    r"\bfrom +([\w.]+) +import|\bimport +([\w., ]+)|__import__\(.(\w+)|import_module\(.(\w+)"
)


def take(course: Course, assignments: Sequence[str]) -> Files:
    root = course.root
    paths = [root / CONFIG_FILE, *root.glob("source_data/*.py"), *root.glob("tests/conftest.py")]
    paths += (root / "tests/toolkit").rglob("*")
    paths += (*root.glob("tests/hidden/*.*"), *root.glob("tests/public/*.*"))
    for assignment in assignments:
        if not course.solution(assignment).is_file():
            raise UserError(
                f"{course.solution(assignment)} is missing. Grading needs the full course; "
                "in a student kit, use `check`."
            )
        refuse_unsafe_edits(course, assignment)
        paths += (course.solution(assignment), course.starter(assignment))
        paths += (course.solution(assignment).parent / name for name, _ in course.files(assignment))
        paths += course.suite("hidden", assignment).rglob("*")
        paths += course.suite("public", assignment).rglob("*")
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in sorted(paths)
        if path.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(path.parts[-3:])
    }


def digest(parts: Iterable[str | bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        total.update(len(data).to_bytes(8) + data)
    return total.hexdigest()[:32]


@cache
def versions() -> dict[str, str]:
    """The software that a grade may depend on. Our own version is the source of the grader."""
    package = Path(__file__).parents[1]
    source = sorted(path for pattern in _GRADER for path in package.glob(pattern))
    found = {
        "python": sysconfig.get_python_version(),
        "autograder": digest(path.read_bytes() for path in source),
    }
    for library in _LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            found[library.removesuffix("-cpu")] = metadata.version(library)
    return found


def course_digest(course: Course, files: Files, assignment: str) -> str:
    """Covers all that can change this assignment's verdicts: no prose, and no other assignment."""
    config = course.config
    others = set(config.assignments) - {assignment}
    own = {
        name: _code(name, data)
        for name, data in files.items()
        if name != CONFIG_FILE and others.isdisjoint(name.split("/"))
    }
    settings = (
        config.assignments[assignment].model_dump_json(exclude={"title", "due", "written", "viva"}),
        config.model_dump_json(include={"seeds", "limits", "slips"}),
    )
    return digest([assignment, *settings, repr(versions()), *own, *own.values()])


def _code(name: str, data: bytes) -> str | bytes:
    with suppress(UserError):  # The job will report a solution that cannot be read.
        if name.endswith(".ipynb"):
            return digest(code_of(read_cells(data, name)))
    return data


def imports(cells: Iterable[Cell]) -> list[str]:
    """The libraries that these cells import."""
    return sorted(set[str]().union(*(_imported(cell.source) for cell in cells)))


def imports_digest(names: Iterable[str]) -> str:
    """Changes when one of these libraries is installed, removed or upgraded."""
    return digest(f"{name} {_installed(name)}" for name in names)


@lru_cache(1024)
def _imported(source: str) -> frozenset[str]:
    lines = _IMPORT.findall(source) if "import" in source else ()
    names = (part.split()[0] for line in lines for part in "".join(line).split(",") if part.strip())
    return frozenset(name.partition(".")[0] for name in names) - sys.stdlib_module_names - _OURS


@cache
def _installed(module: str) -> object:
    """An installer writes a package's files anew, so their time serves as its version."""
    with suppress(ImportError, ValueError, OSError):
        if module in versions() or not (spec := find_spec(module)):
            return None
        return Path(spec.origin).stat().st_mtime if spec.origin else True
    return None
