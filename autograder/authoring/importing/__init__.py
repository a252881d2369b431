"""`autograder import`: make an assignment of an nbgrader source notebook or an Otter master.

from_nbgrader, from_otter (read) -> layout (exercises, cells) -> conversion (runs the solution, and
uses claims, plain and files) -> suites (pytest files) -> a proof in a scratch course -> the course
"""

import math
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import yaml

from autograder.authoring import copying, scaffold, settings, starters
from autograder.authoring.importing import (
    delimiters,
    from_nbgrader,
    from_otter,
    layout,
    source,
    suites,
)
from autograder.authoring.importing.conversion import Conversion
from autograder.authoring.importing.files import Folder
from autograder.authoring.kit import leaks
from autograder.authoring.verification import verify
from autograder.core.config import parse_config
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.locate import CONFIG_FILE
from autograder.notebooks import markers
from autograder.worker.process import GraderFault, Stopped
from autograder.worker.sandbox import Sandbox

_PATIENCE = 5  # A student gets this many times the CPU time that the solution took.


def add(course: Course, notebook: Path, assignment: str, sandbox: Sandbox) -> list[str]:
    """Returns a summary. If anything is wrong, the course is left as it was."""
    copying.require_full(course)
    scaffold.refuse_unusable(course, assignment, set())
    cells = source.read(notebook)
    try:
        conversion = _convert(course, notebook, cells, assignment, sandbox)
        entry = _entry(course, assignment, conversion, notebook)
        text = settings.text_of((course.root / CONFIG_FILE).read_bytes())
        text = settings.with_assignment(text, entry)
        files = _proved(text, assignment, _files(assignment, conversion), sandbox)
    except (UserError, GraderFault, Stopped) as error:
        raise UserError(
            f"{notebook.name} was not imported, and nothing changed.\n{error}"
        ) from None
    try:
        for name, data in files.items():
            write_whole(course.root / name, data)
        write_whole(course.root / CONFIG_FILE, text)  # Last, so that it never lists a missing file.
    except BaseException:
        for folder in scaffold.FOLDERS:
            shutil.rmtree(course.root / folder / assignment, ignore_errors=True)
        raise
    return _summary(assignment, conversion)


def _convert(
    course: Course, notebook: Path, cells: list[Any], assignment: str, sandbox: Sandbox
) -> Conversion:
    if any(re.match(r"""check\(["']\w+["']\)$""", cell.source) for cell in cells) and any(
        re.search(r"(?m)^(from|import) autograder\b", cell.source) for cell in cells
    ):
        raise UserError(
            "It is already one of ours, with its tests outside it. Copy its folders and its entry "
            "in grading.yml, or use `autograder init DIR --assignment ID`."
        )
    reader = next((r for r in (from_otter, from_nbgrader) if r.recognises(cells)), None)
    if reader is None:
        raise UserError(
            "It has neither nbgrader's graded cells nor Otter's `# BEGIN QUESTION` cells. Import "
            "the instructor's copy, or start from `autograder new`."
        )
    notes = delimiters.make_usual(cells, notebook) if reader is from_nbgrader else []
    read: source.Source = reader.read(cells)
    read.notes += notes
    layout.modernise(read)
    folder = Folder(notebook, read)
    questions = layout.questions_of(read)
    if not (questions or any(part.role == "written" for part in read.parts)):
        raise UserError("It has no tests, and no answer that is marked by hand for points.")
    specs = course.config.assignments.values()
    taken = [name for spec in specs for name in (*spec.exercises, *spec.written)]
    layout.name_all(read, questions, layout.Names(assignment, taken))
    conversion = Conversion(read, questions, layout.cells_of(read, questions), folder)
    conversion.rehearse(sandbox, course.config.limits.memory_mb)
    return conversion


def _entry(course: Course, assignment: str, conversion: Conversion, notebook: Path) -> str:
    """Its lines of grading.yml."""
    parts = conversion.source.parts
    texts = "\n".join(markers.stubbed(part.text) for part in parts[:4] if part.kind == "markdown")
    heading = re.search(r"(?m)^# +([^<\n]*\w[^<\n]*)$", texts)
    entry: dict[str, Any] = {
        "title": heading[1].strip("*# ") if heading else notebook.stem,
        "notebook": f"{assignment}.ipynb",
        "in_order": True,
        "before_each_cell": conversion.source.before_each_cell,
        "preload": conversion.preload,
        "files": sorted(conversion.shipped),
        "exercises": {},
    }
    seconds = math.ceil(_PATIENCE * conversion.slowest)
    for question in conversion.questions:
        exercise: dict[str, Any] = {"points": _plain(question.points)}
        if question.answers != [question.name]:
            exercise["answers"] = question.answers
        if not (question.answers and question.are_definitions):
            exercise["mend"] = False
        if seconds > course.config.limits.cpu_seconds:
            exercise["cpu_seconds"] = seconds
        entry["exercises"][question.name] = _OnOneLine(exercise)
    entry["written"] = {part.name: _plain(part.points) for part in parts if part.role == "written"}
    entry = {key: value for key, value in entry.items() if value}
    return yaml.dump(
        {assignment: entry}, None, _Dumper, sort_keys=False, allow_unicode=True, width=96
    )


def _plain(points: float) -> float:
    return int(points) if points == int(points) else points


class _OnOneLine(dict[str, Any]):
    pass


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    _OnOneLine, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True)
)
_Dumper.add_representer(
    list, lambda dumper, data: dumper.represent_sequence("tag:yaml.org,2002:seq", data, True)
)


def _files(assignment: str, conversion: Conversion) -> dict[str, bytes]:
    folder, stem = conversion.folder, assignment.lower().replace("-", "_")
    shipped, public = folder.read(conversion.shipped), suites.suite("public", conversion.public)
    handed_out = [markers.stubbed(cell.source) for _, cell in conversion.cells]
    handed_out = [
        "\n".join(handed_out),
        public,
        *(d.decode(errors="replace") for d in shipped.values()),
    ]
    for number, cell in conversion.cells:
        if leaks.shown_answers(cell.source, handed_out):
            cell.metadata.tags = [leaks.NOT_SECRET]
            note = "Students can read this answer elsewhere in the handout, as in the source."
            conversion.source.notes.append((number, note))
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernel})
    notebook.cells = [cell for _, cell in conversion.cells]
    files = {f"solutions/{assignment}/{name}": data for name, data in shipped.items()}
    files[f"solutions/{assignment}/{assignment}.ipynb"] = f"{nbformat.writes(notebook)}\n".encode()
    if conversion.questions:
        hidden = suites.suite("hidden", conversion.hidden)
        files[f"tests/hidden/{assignment}/test_{stem}.py"] = hidden.encode()
        files[f"tests/public/{assignment}/test_{stem}.py"] = public.encode()
    for name, data in folder.read(conversion.secret).items():
        files[f"tests/hidden/{assignment}/files/{name}"] = data
    return files


def _proved(
    config: str, assignment: str, files: dict[str, bytes], sandbox: Sandbox
) -> dict[str, bytes]:
    """The files and the students' copy, once the solution earns every point and the blank none."""
    with tempfile.TemporaryDirectory(prefix="autograder-import-") as scratch:
        course = Course(Path(scratch).resolve(), parse_config(config.encode()))
        for name, data in (files | {CONFIG_FILE: config.encode()}).items():
            write_whole(course.root / name, data)
        if problems := verify(course, [assignment], sandbox, 1, with_kit=False)[1]:
            raise UserError("\n".join(["Cells count as in the converted notebook:", *problems]))
        handout = starters.handout(course, assignment)
    return files | {p.relative_to(course.root).as_posix(): data for p, data in handout.items()}


def _count(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'s' * (number != 1)}"


def _summary(assignment: str, conversion: Conversion) -> list[str]:
    written = [part for part in conversion.source.parts if part.role == "written"]
    automatic = round(sum(question.points for question in conversion.questions), 4)
    outside = sum(claim.is_outside for claim in conversion.hidden)
    tests = conversion.source.tests
    secret = sum(test.code.split() != test.visible.split() for test in tests)
    lines = [
        f"Imported {assignment}: {_count(automatic, 'automatic point')} in "
        f"{_count(len(conversion.questions), 'exercise')}, and "
        f"{_count(sum(part.points for part in written), 'point')} by hand in "
        f"{_count(len(written), 'answer')}.",
        "The solution earns every automatic point, and the blank handout none.",
        f"Tests with a hidden part: {secret}. Given to students whole: {len(tests) - secret}.",
        f"Tests that run outside the student's process: {outside}. "
        f"Inside it, as in the source: {len(conversion.hidden) - outside}.",
    ]
    unused = sorted(conversion.folder.paths.keys() - conversion.shipped - conversion.secret)
    for what, names in (
        ("Files that students get", sorted(conversion.shipped)),
        ("Files that only hidden tests get", sorted(conversion.secret)),
        ("Files left behind, since no cell reads them", unused),
    ):
        if names:
            most = 8 if names is unused else len(names)
            more = f", and {len(names) - most} more" * (len(names) > most)
            lines.append(f"{what}: {', '.join(names[:most])}{more}.")
    cells: dict[str, list[str]] = {}
    for cell, note in sorted(set(conversion.source.notes)):
        cells.setdefault(note, []).append(str(cell))
    return lines + [f"Cell {', '.join(numbers)}: {note}" for note, numbers in cells.items()]
