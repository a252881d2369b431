"""Look in a kit for solutions, model answers, mistakes' code, hidden suites and the hidden seed.

It finds copies, however they are spaced or quoted. It cannot find an answer that was reworded.
"""

import ast
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.grading.mistakes import defining_cell, load_catalogue
from autograder.grading.snapshot import Files
from autograder.notebooks import markers
from autograder.notebooks.reading import read_cells
from autograder.testing.trees import leaves

# Anything shorter, spaces aside, is an idiom that turns up by chance.
_SHORTEST_LINE = 16
_SHORTEST_ANSWER = 12
_SHORTEST_PROSE = 40
_SHORTEST_SEED = 7
_COMPUTES = re.compile(r"""\w\([^)]|\w\[|\w=\w|[-+*/@%<>]|["']:""")  # Not a mere list of names.
_MOST_LISTED = 20
NOT_SECRET = "not-secret"


def refuse(course: Course, files: Files) -> None:
    if found := list(scan(course, files)):
        more = ["and more"] if found[_MOST_LISTED:] else []
        listed = "\n  ".join([*found[:_MOST_LISTED], *more])
        raise UserError(
            f"The kit would leak, so nothing was written:\n  {listed}\n"
            "Take each out of that file, or write one of the two differently."
        )


def scan(course: Course, files: Files) -> Iterator[str]:
    seeds = course.config.seeds
    if seeds.hidden == seeds.public:
        yield "grading.yml: seeds.public is the hidden seed"
    everywhere, own = dict(_secrets(course)), {}
    for assignment, spec in course.config.assignments.items():
        if spec.in_order and (path := course.solution(assignment)).is_file():
            own[assignment] = dict(_whole_answers(path))
    for name, text in _texts(files):
        squeezed = _squeezed(text)
        secrets = everywhere | next((own[a] for a in name.split("/") if a in own), {})
        yield from (
            f"{name} holds {what}" for secret, what in secrets.items() if secret in squeezed
        )


def shown_answers(source: str, texts: Iterable[str]) -> bool:
    """Whether one of the texts holds a whole solution region of this cell."""
    return any(secret in _squeezed(text) for text in texts for secret in _regions(source))


def _regions(source: str) -> Iterator[str]:
    wholes = map(_squeezed, markers.regions(source))
    return (whole for whole in wholes if len(whole) >= _SHORTEST_PROSE)


def _whole_answers(solution: Path) -> Iterator[tuple[str, str]]:
    """For a notebook that runs in order, where a lesson's lines and an answer's are often alike.

    They are looked for in that assignment's files. The cell tag NOT_SECRET lets one through.
    """
    for number, cell in enumerate(json.loads(solution.read_bytes())["cells"], 1):
        if NOT_SECRET not in cell["metadata"].get("tags", ()):
            what = f"the answer in cell {number} (if that is meant, tag the cell {NOT_SECRET})"
            yield from ((secret, what) for secret in _regions("".join(cell["source"])))


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("'", '"')


def _texts(files: Files) -> Iterator[tuple[str, str]]:
    for name, data in files.items():
        text = data.decode("utf-8-sig", "replace")
        if data.startswith(b"PK\x03\x04") and zipfile.is_zipfile(io.BytesIO(data)):
            with zipfile.ZipFile(io.BytesIO(data)) as zipped:
                yield from _texts({f"{name}/{n}": zipped.read(n) for n in zipped.namelist()})
            continue
        if PurePosixPath(name).suffix in (".ipynb", ".json"):
            with suppress(ValueError):  # JSON escapes quotes, and splits a cell into lines.
                text = "\n".join(str(value) for _, value in leaves(json.loads(text)))
        yield name, text


def _secrets(course: Course) -> Iterator[tuple[str, str]]:
    """Each text that no kit may hold, squeezed, and what it is. Later assignments count too."""
    if len(seed := str(course.config.seeds.hidden)) >= _SHORTEST_SEED:
        yield seed, "the hidden seed"
    for assignment in course.config.assignments:
        for path in sorted(course.suite("hidden", assignment).rglob("*.*")):
            if path.suffix in (".py", ".yml") and path.is_file():
                where = path.relative_to(course.root).as_posix()
                yield from _long([path.read_text(encoding="utf-8-sig")], f"a copy of {where}")
        if (path := course.solution(assignment)).is_file():
            cells = read_cells(path.read_bytes(), path.name)
            yield from _mistakes(course, assignment, cells)
            if not course.config.assignments[assignment].in_order:
                yield from _answers(course, assignment, cells)


def _answer(cell: Cell) -> list[str]:
    return "".join(markers.regions(cell.source)).strip().splitlines()


def _answers(course: Course, assignment: str, cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
    for cell in cells:
        name, lines = str(cell.grade_id), _answer(cell)
        if cell.kind == "markdown":
            yield from _long(lines, f"the model answer to {name}")
            continue
        yield from _code(lines, f"a line of the solution of {name}")
        if len(whole := _squeezed("".join(lines)).removeprefix("return")) >= _SHORTEST_ANSWER:
            yield whole, f"the solution of {name}"
        if re.search(rf"(?m)^(def {name}\(\)|{name} *=)", cell.source):
            what = f"the hidden test of {name}, which has the answer in it"
            yield from _long(_hidden_tests(course, assignment, name), what)


def _mistakes(course: Course, assignment: str, cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
    for exercise, mistakes in load_catalogue(course, assignment).items():
        for name, mistake in mistakes.items():
            with suppress(UserError):  # `verify` reports a mistake that cannot be made.
                index = defining_cell(cells, exercise)
                right = cells[index].source.splitlines()
                wrong = mistake.applied_to(cells, exercise)[index].source.splitlines()
                new = [line for line in wrong if line not in right]
                yield from _code(new, f"the code of the mistake {name} in {exercise}")


def _long(texts: list[str], what: str) -> Iterator[tuple[str, str]]:
    return ((s, what) for s in map(_squeezed, texts) if len(s) >= _SHORTEST_PROSE)


def _code(lines: list[str], what: str) -> Iterator[tuple[str, str]]:
    for line in lines:
        line = line.partition("  #")[0].strip()
        if _COMPUTES.search(line) and not line.startswith(("#", "import ", "from ", "def ")):
            forms = map(_squeezed, (line.removeprefix("return "), line))
            if secret := next((form for form in forms if len(form) >= _SHORTEST_LINE), None):
                yield secret, f"{what}: {line:.100}"


def _hidden_tests(course: Course, assignment: str, exercise: str) -> list[str]:
    """The bodies of an exercise's hidden tests, without their docstrings."""
    bodies = []
    for path in sorted(course.suite("hidden", assignment).glob("test_*.py")):
        source = path.read_text(encoding="utf-8-sig")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef) and node.body[1:]:
                body = "\n".join(source.splitlines()[node.body[1].lineno - 1 : node.end_lineno])
                bodies += [body] if f".{exercise}()" in body or f'"{exercise}"' in body else []
    return bodies
