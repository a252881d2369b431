"""Which files a kit needs. All but the recordings, which the recorder makes."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from modulefinder import ModuleFinder
from pathlib import Path

import jinja2
import yaml
from packaging.utils import canonicalize_name
from packaging.version import Version

from autograder.authoring.starters import handout
from autograder.core.config import load_yaml
from autograder.core.course import Course
from autograder.core.locate import CONFIG_FILE
from autograder.grading.snapshot import Files
from autograder.notebooks.reading import read_cells
from autograder.selfcheck.libraries import NEEDED

_HERE = Path(__file__).parent
_PACKAGE = Path(__file__).parents[2]
# What students run. The contract "The kit" in pyproject.toml keeps it from importing anything else.
_ROOMS = ("ci", "core", "grading", "intake", "notebooks", "selfcheck", "testing", "worker")
_ENTRY_POINTS = ("__init__.py", "cli.py", "commands/__init__.py", "commands/check.py")
_ALWAYS = (*NEEDED, "ipython", "jupyterlab")  # To run the notebooks and the command.
# Where each build of TensorFlow exists. Intel Macs and Windows on ARM have neither.
_TENSORFLOW = {
    "tensorflow-cpu": "platform_machine == 'AMD64' or "
    "(platform_machine == 'x86_64' and sys_platform != 'darwin')",
    "tensorflow": "platform_machine == 'aarch64' or platform_machine == 'arm64'",
}
_IMPORT = re.compile(r"^\s*(?:from +([\w.]+) +import|import +([\w., ]+))", re.MULTILINE)


def gather(course: Course, assignments: Sequence[str]) -> Files:
    root = course.root
    notebooks = {_name(p, root): d for a in assignments for p, d in handout(course, a).items()}
    lessons = "\n".join(_code(name, data) for name, data in notebooks.items())
    suites = [path for a in assignments for path in _files_in(course.suite("public", a))]
    suites += (*root.glob("tests/conftest.py"), *root.glob("tests/public/*.py"))
    own = _lessons(root, notebooks | _read(suites, root))
    lessons = "\n".join([lessons, *(_code(path.name, path.read_bytes()) for path in own)])
    code = {*suites, *own, *_helpers(root, suites, _imports(notebooks | _read(own, root)))}
    code = {path for path in code if not path.is_relative_to(root / "tests/hidden")}
    used = "\n".join([lessons, *(_code(path.name, path.read_bytes()) for path in code)])

    files = notebooks | _read([*code, *_data(course, used)], root) | _package()
    files |= _read(_files_in(_HERE / "files"), _HERE / "files")
    files[CONFIG_FILE] = _public_config(course, assignments)
    for pools in (_name(path, root) for path in suites if path.name == "versions.yml"):
        files[pools] = _without_comments(pools, files[pools])
    taught = notebooks | _read([*own, *map(course.solution, assignments)], root)
    needs = _imports(taught), _imports(_read(code, root))
    files["requirements.txt"] = _requirements(course, assignments, *needs)
    for template in _files_in(_HERE / "templates"):
        text = jinja2.Template(template.read_text(encoding="utf-8"), keep_trailing_newline=True)
        name = _name(template, _HERE / "templates").removesuffix(".j2").replace("dot-", ".")
        released = {a: course.config.assignments[a] for a in assignments}
        files[name] = text.render(config=course.config, released=released, files=files).encode()
    return files


def _name(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix()


def _read(paths: Iterable[Path], root: Path) -> Files:
    return {_name(path, root): path.read_bytes() for path in sorted(paths)}


def _files_in(folder: Path) -> list[Path]:
    litter = re.compile(r"__pycache__|\.ipynb_checkpoints|\.DS_Store|(~|\.swp|\.orig|\.bak)$")
    return [p for p in folder.rglob("*") if p.is_file() and not litter.search(_name(p, folder))]


def _code(name: str, data: bytes) -> str:
    if name.endswith(".ipynb"):
        return "\n".join(cell.source for cell in read_cells(data, name) if cell.kind == "code")
    return data.decode("utf-8-sig", "replace") if name.endswith(".py") else ""


def _lessons(root: Path, importers: Files) -> list[Path]:
    """The modules of lessons/ that these files import, directly or not, and its other files."""
    rest, chosen = _files_in(root / "lessons"), []
    texts = [_code(name, data) for name, data in importers.items()]
    for text in texts:  # It grows.
        lines = re.findall(r"(?m)^\s*(?:from|import) +(?:lessons\b|\.)(?:.*\([^)]*\)|.*)", text)
        words = set(re.findall(r"\w+", " ".join(lines)))
        for path in rest.copy() if lines else ():
            if path.suffix != ".py" or path.stem in {*words, "__init__"}:
                rest.remove(path)
                chosen.append(path)
                texts.append(_code(path.name, path.read_bytes()))
    return chosen


def _helpers(root: Path, suites: Iterable[Path], modules: set[str]) -> set[Path]:
    """The course's own modules that the public suites and the lessons import."""
    finder = ModuleFinder([str(root / "tests"), str(root / "source_data")])
    for path in suites:
        if path.suffix == ".py":
            finder.run_script(str(path))
    for name in sorted(filter(None, modules)):
        with suppress(ImportError):  # A library.
            finder.import_hook(name)
    files = (vars(module)["__file__"] for module in finder.modules.values())
    return {Path(file) for file in files if file}


def _package() -> Files:
    """The part of this package that students run. Its wheel is not for them: it has solutions."""
    paths = [_PACKAGE / name for name in _ENTRY_POINTS]
    paths += (path for room in _ROOMS for path in _files_in(_PACKAGE / room))
    return _read(paths, _PACKAGE.parent)


def _data(course: Course, used: str) -> list[Path]:
    """The data, less what only generators, hidden suites and later assignments name."""
    folder = course.root / "source_data"
    others = [*folder.glob("*.py"), *course.root.glob("tests/hidden/**/*.py")]
    others += course.root.glob("lessons/*.py")
    others += filter(Path.is_file, map(course.solution, course.config.assignments))
    elsewhere = "\n".join(_code(path.name, path.read_bytes()) for path in others)
    return [
        path
        for path in _files_in(folder)
        if not path.is_relative_to(folder / "real")
        and not path.resolve().is_relative_to((folder / "real").resolve())
        and path.suffix != ".py"
        and (path.name in used or path.name not in elsewhere)
    ]


def _public_config(course: Course, assignments: Sequence[str]) -> bytes:
    unreleased = set(course.config.assignments) - set(assignments)
    of_each = {a: {"before_each_cell"} for a in assignments} | dict.fromkeys(unreleased, True)
    private = {"seeds": {"hidden"}, "exchange": True, "assignments": of_each}
    settings = course.config.model_dump(mode="json", exclude=private, exclude_defaults=True)  # type: ignore[arg-type]
    heading = "# The checks read this. The grader has its own copy, so edits change no grade.\n"
    return (heading + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)).encode()


def _requirements(
    course: Course, assignments: Sequence[str], of_lessons: set[str], of_suites: set[str]
) -> bytes:
    """The versions that are installed here, which are those that will grade."""
    specs = course.config.assignments
    # A shared probe may import a library only for the assignments that preload it.
    modules = of_suites - {name for spec in specs.values() for name in spec.preload}
    modules |= of_lessons | {n.partition(".")[0] for a in assignments for n in specs[a].preload}
    providers = metadata.packages_distributions()
    found = (name for module in modules - {"autograder"} for name in providers.get(module, ()))
    lines: list[str] = []
    for name in sorted({*_ALWAYS, *map(canonicalize_name, found)}):
        version = Version(metadata.version(name)).public  # No index has a build such as +cpu.
        if name in _TENSORFLOW:
            lines += (f"{build}=={version}; {where}" for build, where in _TENSORFLOW.items())
        else:
            lines.append(f"{name}=={version}")
    return "".join(f"{line}\n" for line in dict.fromkeys(lines)).encode()


def _imports(files: Files) -> set[str]:
    """The packages that these notebooks and modules import, at any depth."""
    text = "\n".join(_code(name, data) for name, data in files.items())
    lists = (a or b for a, b in _IMPORT.findall(text))
    return {re.split(r"[. ]", name.strip())[0] for names in lists for name in names.split(",")}


def _without_comments(name: str, data: bytes) -> bytes:
    """An author's comment in a pool may say which choice is right."""
    pools = load_yaml(data, name, as_text=True)
    return yaml.safe_dump(pools, sort_keys=False, allow_unicode=True, width=100).encode()
