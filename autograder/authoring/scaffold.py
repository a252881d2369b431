"""Add a small working assignment to a course, for its owner to rewrite. It is in sample/."""

import re
from pathlib import Path
from string import Template

import nbformat

from autograder.authoring import copying, settings, starters
from autograder.core.config import parse_config
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.locate import CONFIG_FILE

_SAMPLE = Path(__file__).parent / "sample"
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")  # A cell's id, which holds it, is limited.
FOLDERS = ("solutions", "assignments", "tests/hidden", "tests/public")
# A file is known to be an assignment's by the id in its path.
_RESERVED = {
    "assignments",
    "hidden",
    "lessons",
    "public",
    "solutions",
    "source_data",
    "tests",
    "toolkit",
}
_NEW_CELL = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}


def add(course: Course, assignment: str) -> list[Path]:
    """Returns the files to edit: the notebook, the hidden and public suites, and the mistakes."""
    copying.require_full(course)
    suffix = assignment.lower().replace("-", "_")  # Names are unique across a course.
    names = {"function": f"smooth_{suffix}", "quiz": f"quiz_{suffix}", "written": f"why_{suffix}"}
    refuse_unusable(course, assignment, set(names.values()))

    def filled(name: str) -> str:
        template = Template((_SAMPLE / f"{name}.in").read_text(encoding="utf-8"))
        return template.substitute(names, id=assignment, key=settings.scalar(assignment))

    text = settings.text_of((course.root / CONFIG_FILE).read_bytes())
    text = settings.with_assignment(text, filled(CONFIG_FILE))
    course = Course(course.root, parse_config(text.encode()))
    hidden, public = course.suite("hidden", assignment), course.suite("public", assignment)
    files = {
        course.solution(assignment): _notebook(filled("notebook.md"), names["written"]),
        hidden / f"test_{suffix}.py": filled("hidden.py"),
        public / f"test_{suffix}.py": filled("public.py"),
        hidden / "mistakes.yml": filled("mistakes.yml"),
    }
    for path, content in files.items():
        write_whole(path, content)
    starters.refresh(course, [assignment])
    write_whole(course.root / CONFIG_FILE, text)  # Last, so that it never lists a missing file.
    return list(files)


def refuse_unusable(course: Course, assignment: str, names: set[str]) -> None:
    if not _ID.fullmatch(assignment):
        raise UserError(
            f"{assignment!r} cannot be an id. Use up to 40 English letters, digits, _ and -, "
            "starting with a letter or a digit, such as 08_lookup."
        )
    wanted = assignment.lower()  # Some file systems ignore case.
    owners = [f"one of the course's own folders, {wanted}"] * (wanted in _RESERVED)
    for other, spec in course.config.assignments.items():
        if wanted == other.lower():
            owners.append(f"the assignment {other}")
        elif f"{wanted}.ipynb" == spec.notebook.lower():
            owners.append(f"{other}, whose notebook is {spec.notebook}")
        elif shared := names & {*spec.exercises, *spec.written}:
            owners.append(f"{other}, which has {min(shared)}")
    owners += (
        f"{folder}/{path.name}, which grading.yml does not list"
        for folder in FOLDERS
        for path in (course.root / folder).glob("*")
        if path.name.lower() == wanted
    )
    if owners:
        raise UserError(f"{assignment} is taken by {owners[0]}. Choose another id.")


def _notebook(text: str, written: str) -> str:
    """Each cell starts at a line `--- KIND ID`."""
    parts = re.split(r"(?m)^--- (\w+) (\w+)\n", text)[1:]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernel})
    for kind, name, source in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        metadata = {"nbgrader": {"grade_id": name}} if name == written else {}
        notebook.cells.append(_NEW_CELL[kind](source.rstrip(), id=name, metadata=metadata))
    return nbformat.writes(notebook) + "\n"
