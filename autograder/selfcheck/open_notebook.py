"""The hand-in check from a notebook's last cell: find that notebook's file, and run the command."""

import inspect
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.intake.recognise import Recogniser
from autograder.notebooks.reading import read_cells
from autograder.selfcheck.editor import is_in_editor, wait_for_save


def check_open_notebook(assignment: str, namespace: dict[str, Any]) -> None:
    course = Course.load()
    (assignment,) = course.select([assignment])
    on_colab = "google.colab" in sys.modules
    if on_colab and (notebook := _from_colab()):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, course.config.assignments[assignment].notebook)
            path.write_text(json.dumps(notebook), encoding="utf-8")
            _run(course, assignment, path, shown_as="this notebook")
        print("To get the file to hand in: File > Download > Download .ipynb.")
    else:
        edited = not on_colab and is_in_editor()
        path = wait_for_save() if edited else _best_match(course, assignment, namespace, on_colab)
        _run(course, assignment, path, shown_as=path.name)


def _from_colab() -> Any:
    """Colab keeps the notebook in the browser. There is no public way to ask for it, only this."""
    with suppress(Exception):
        ask = import_module("google.colab._message").blocking_request
        return ask("get_ipynb", request="", timeout_sec=30)["ipynb"]
    return None


def _best_match(course: Course, assignment: str, memory: dict[str, Any], on_colab: bool) -> Path:
    """The newest of the assignment's notebooks here that holds the functions in memory."""
    sources = {}
    for name in course.config.assignments[assignment].exercises:
        with suppress(KeyError, OSError, TypeError):
            sources[name] = "".join(inspect.getsource(memory[name]).split())
    found = {}
    for path in Path.cwd().glob("*.ipynb"):
        with suppress(UserError, OSError):
            cells = read_cells(path.read_bytes(), path.name)
            if assignment in Recogniser(course.config).by_content(cells):
                text = "".join("".join(cell.source for cell in cells).split())
                found[path] = [name for name, source in sources.items() if source not in text]
    if not found and on_colab:
        raise UserError("Download this notebook, upload it in the Files pane, and run this again.")
    if not found:
        raise UserError(f"Save this notebook in {Path.cwd()}, and run this cell again.")
    path = min(found, key=lambda path: (len(found[path]), -path.stat().st_mtime))
    if found[path]:
        raise UserError(
            f"{path.name} does not hold the {', '.join(found[path])} that you last ran. "
            "Run what you have edited, save the notebook, and run this cell again."
        )
    return path


def _run(course: Course, assignment: str, path: Path, shown_as: str) -> None:
    """In another Python, so that nothing in this kernel's memory can help the answers."""
    options = f"--assignment={assignment}", "--is-open"
    with subprocess.Popen(
        [sys.executable, "-u", "-m", "autograder", "check", *options, path],
        cwd=course.root,
        env=os.environ | {"PYTHONSAFEPATH": "", "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as command:
        try:
            for line in command.stdout or ():
                print(line.replace(str(path), shown_as), end="", flush=True)
        except KeyboardInterrupt:
            command.kill()
            raise
