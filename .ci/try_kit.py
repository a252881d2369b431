"""Work through a kit as a student would, with this Python's libraries, on any system.

Usage: python try_kit.py KIT.zip [ASSIGNMENT]...

Each solution is put beside kit.zip. A real kernel runs the starter's first cell, the answers,
one `check`, and the starter's last cell, which checks them all. The lessons' training does not run.
"""

import json
import os
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from jupyter_client.manager import start_new_kernel

SOLUTIONS = Path(__file__).resolve().parents[1] / "solutions"
# Runs in the kernel, with the kit's own code, and fails if the check does.
ANSWER_AND_CHECK = """
def answer_and_check(assignment):
    from importlib import import_module
    from pathlib import Path

    from autograder.core.course import Course
    from autograder.notebooks.reading import read_cells
    from autograder.notebooks.slicing import Need, slice_notebook
    from autograder.selfcheck.kernel import examine

    course = Course.load()
    assert course.root == Path("kit").resolve(), course.root
    spec = course.config.assignments[assignment]
    if (course.root / "lessons" / spec.notebook).with_suffix(".py").exists():
        import_module("lessons." + Path(spec.notebook).stem)
    cells = read_cells(Path(spec.notebook).read_bytes(), spec.notebook)
    for step in slice_notebook(cells, spec.exercises).steps:
        if step.need is not Need.OPTIONAL:
            get_ipython().run_cell(step.statement.source).raise_error()
    name = next(iter(spec.exercises))
    check(name)
    result = examine(course, assignment, name, globals())
    assert result.status == "passed", f"{name}: {result.feedback}"
"""


def code_cells(archive: zipfile.ZipFile, name: str) -> list[str]:
    cells = json.loads(archive.read(name))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def try_kit(kit: Path, wanted: list[str], folder: Path) -> None:
    with zipfile.ZipFile(shutil.copy(kit, folder / "kit.zip")) as archive:
        starters = {
            Path(name).relative_to("blank"): code_cells(archive, name)
            for name in archive.namelist()
            if name.startswith("blank/") and (not wanted or Path(name).parent.name in wanted)
        }
    if not starters or len(starters) < len(wanted):
        sys.exit(f"{kit} lacks an assignment to try.")
    # Whatever kernel this user has installed, the one that starts must be this Python's.
    os.environ["JUPYTER_DATA_DIR"] = str(folder)
    os.environ["PATH"] = str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every worker compiles TensorFlow again.
    manager, client = start_new_kernel(cwd=str(folder))

    def run(source: str) -> str:
        shown: list[str] = []

        def keep(message: dict) -> None:
            shown.append(message["content"].get("text", ""))
            shown.append("\n".join(message["content"].get("traceback", ())))

        reply = client.execute_interactive(source, output_hook=keep, timeout=900)
        if reply["content"]["status"] != "ok":
            sys.exit("".join(shown))
        return "".join(shown)

    try:
        run(f"import sys; assert sys.prefix == {sys.prefix!r}, sys.prefix")
        for notebook, (first, *_, last) in starters.items():
            assignment = notebook.parent.name
            shutil.copy(SOLUTIONS / notebook, folder)
            run("%reset -f")
            run(first)
            run(f"{ANSWER_AND_CHECK}\nanswer_and_check({assignment!r})")
            said = run(last)
            # A solution has no STUDENT_ID, so it is never called ready.
            if not re.search(r"\b(\d+) of \1 exercises pass", said):
                sys.exit(said)
            print(f"{assignment} passes on Python {sys.version.split()[0]}.", flush=True)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try_kit(Path(sys.argv[1]), sys.argv[2:], Path(scratch))
