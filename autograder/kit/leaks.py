"""Look in a kit for solutions, model answers, mistakes' code, hidden suites and the hidden seed.

It finds copies, however they are spaced or quoted. It cannot find an answer that was reworded.
"""

import ast
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from autograder.course import Course
from autograder.errors import UserError
from autograder.grading.mistakes import load_catalogue
from autograder.grading.snapshot import Files
from autograder.intake import read_cells
from autograder.testing.trees import leaves

_REGION = re.compile(r"(?s)BEGIN SOLUTION(.*?)#* *END SOLUTION")
# Anything shorter, spaces aside, is an idiom that turns up by chance.
_SHORTEST_CODE = 20
_SHORTEST_PROSE = 40
_SHORTEST_SEED = 7
_COMPUTES = re.compile(r"\w\(.*[^)]|\w\[|[-+*/@%<>]|\":")
_MOST_LISTED = 20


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
    secrets = dict(_secrets(course))
    for name, text in _texts(files):
        squeezed = _squeezed(text)
        yield from (
            f"{name} holds {what}" for secret, what in secrets.items() if secret in squeezed
        )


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
            if path.suffix in (".py", ".yml"):
                where = path.relative_to(course.root).as_posix()
                yield from _long([path.read_text(encoding="utf-8-sig")], f"a copy of {where}")
        for exercise, mistakes in load_catalogue(course, assignment).items():
            for name, mistake in mistakes.items():
                code = "\n".join([mistake.body or "", *mistake.edit.values()])
                yield from _code_lines(code, f"the code of {exercise}'s mistake {name}")
        if (path := course.solution(assignment)).is_file():
            for cell in read_cells(path.read_bytes(), path.name):
                answer = "\n".join(_REGION.findall(cell.source))
                if cell.kind == "markdown":
                    yield from _long(answer.splitlines(), f"the model answer to {cell.grade_id}")
                    continue
                yield from _code_lines(answer, f"a line of the solution of {cell.grade_id}")
                if re.search(rf"def {cell.grade_id}\(\)", cell.source):
                    what = f"the hidden test of {cell.grade_id}, which has the answer in it"
                    yield from _long(_hidden_tests(course, assignment, str(cell.grade_id)), what)


def _long(texts: list[str], what: str) -> Iterator[tuple[str, str]]:
    return ((s, what) for s in map(_squeezed, texts) if len(s) >= _SHORTEST_PROSE)


def _code_lines(code: str, what: str) -> Iterator[tuple[str, str]]:
    for line in code.splitlines():
        line = line.partition("  #")[0].strip()
        secret = _squeezed(line.removeprefix("return ").rstrip(",:"))
        plumbing = line.startswith(("#", "import ", "from ", "def "))
        if len(secret) >= _SHORTEST_CODE and _COMPUTES.search(secret) and not plumbing:
            yield secret, f"{what}: {line}"


def _hidden_tests(course: Course, assignment: str, exercise: str) -> list[str]:
    """The bodies of an exercise's hidden tests, without their docstrings."""
    bodies = []
    for path in sorted(course.suite("hidden", assignment).glob("test_*.py")):
        source = path.read_text(encoding="utf-8-sig")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef) and node.body[1:]:
                body = "\n".join(source.splitlines()[node.body[1].lineno - 1 : node.end_lineno])
                bodies += [body] if f".{exercise}()" in body else []
    return bodies
