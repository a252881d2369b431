"""The zip that Gradescope builds its image from: the grader, one assignment and two scripts."""

import json
import sysconfig
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.core.course import Course
from autograder.core.files import zipped
from autograder.core.versions import load_pools
from autograder.grading import snapshot
from autograder.hosting import FILES, gradescope

_SCRIPTS = ("setup.sh", "run_autograder")


def code_exercises(course: Course, assignment: str) -> list[str]:
    """All but those whose answer could be found by trial: with versions, or with `mend: false`."""
    versioned = load_pools(course, assignment)
    exercises = course.config.assignments[assignment].exercises
    return [name for name, spec in exercises.items() if spec.mend and name not in versioned]


def build(course: Course, assignment: str, visibility: str, at_once: Sequence[str] = ()) -> bytes:
    settings = {"assignment": assignment, "visibility": visibility, "at_once": at_once}
    package = Path(__file__).parents[1]
    files = {f"course/{name}": data for name, data in snapshot.take(course, [assignment]).items()}
    files |= {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in package.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    # Read as text, since a checkout on Windows may have line ends that bash cannot take.
    texts = {name: (FILES / name).read_text(encoding="utf-8") for name in _SCRIPTS} | {
        "python-version": sysconfig.get_python_version(),
        "requirements.txt": "\n".join(_requirements(course, assignment)) + "\n",
        "results.json": json.dumps(gradescope.not_graded(gradescope.DID_NOT_FINISH)),
        gradescope.SETTINGS: json.dumps(settings),
    }
    files |= {name: text.encode() for name, text in texts.items()}
    return zipped(files, lambda name: 0o755 if name in _SCRIPTS else 0o600)


def _requirements(course: Course, assignment: str) -> Iterator[str]:
    """The grader's libraries at the versions installed here, so that both give the same grades."""
    providers = metadata.packages_distributions()
    preload = course.config.assignments[assignment].preload
    extra = [name for module in preload for name in providers.get(module, ())]
    ours = [Requirement(text) for text in metadata.requires("lstm-gru-course") or ()]
    named = {canonicalize_name(wanted.name) for wanted in ours}
    for wanted in [*ours, *map(Requirement, sorted(set(map(canonicalize_name, extra)) - named))]:
        if "extra" not in str(wanted.marker):
            version = _installed(wanted.name)
            pin = f"=={version}" if version else wanted.specifier
            yield f"{wanted.name}{pin}" + (f"; {wanted.marker}" if wanted.marker else "")


def _installed(name: str) -> str | None:
    """TensorFlow has two names, and this machine may not use the one that Gradescope's does."""
    base = name.removesuffix("-cpu")
    found = (d.version for n in (base, f"{base}-cpu") for d in metadata.distributions(name=n))
    return next(found, None)
