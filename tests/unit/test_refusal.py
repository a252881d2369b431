"""`nbgrader autograde` runs no student's code if our part in it ever stops working."""

import subprocess
import sys

import pytest
from intake_samples import notebook, write
from term_course import make_course, regrade

BREAKS = {
    "our patch misses": "import autograder.plugin.settings as s; s._replace_steps = list",
    "a module has moved": "import sys; sys.modules['autograder.plugin.steps'] = None",
}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["validate submitted/ben/a1/sums.ipynb", "formgrader"])
def test_commands_that_are_gone_name_ours(tmp_path, command):
    course, witness = make_course(tmp_path / "course"), tmp_path / "ran"
    regrade(course)
    files = {"submitted/ben/a1/sums.ipynb": notebook(f"open({str(witness)!r}, 'w')")}
    arguments = [sys.executable, "-m", "nbgrader", *command.split()]
    out = write(course.root / "grades", files)
    done = subprocess.run(arguments, cwd=out, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1 and "`autograder " in done.stderr and not witness.exists()


@pytest.mark.slow
@pytest.mark.parametrize("fault", BREAKS.values(), ids=BREAKS)
def test_nbgrader_refuses(tmp_path, fault):
    course, witness = make_course(tmp_path / "course"), tmp_path / "ran"
    regrade(course)
    out = write(
        course.root / "grades",
        {"submitted/ben/a1/sums.ipynb": notebook(f"open({str(witness)!r}, 'w')")},
    )
    script = f"{fault}; from nbgrader.apps.nbgraderapp import main; main()"
    command = [sys.executable, "-c", script, "autograde", "a1"]
    done = subprocess.run(command, cwd=out, capture_output=True, text=True)
    assert done.returncode == 1 and not witness.exists()
    assert "outside the sandbox" in done.stderr or "Error: import of autograder" in done.stderr
