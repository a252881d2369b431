"""`nbgrader autograde` runs no student's code if our part in it ever stops working."""

import socket
import subprocess
import sys

import pytest
import requests
from intake_samples import notebook, write
from requests.adapters import HTTPAdapter, Retry
from term_course import make_course, regrade

BREAKS = {
    "our patch misses": "import autograder.plugin.settings as s; s._replace_steps = list",
    "a module has moved": "import sys; sys.modules['autograder.plugin.steps'] = None",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["validate submitted/ben/a1/sums.ipynb", "formgrade", "formgrader"]
)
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
    # With no gradebook, nbgrader's own steps stop before they reach the notebook.
    assert "AutogradeApp | ERROR" in done.stderr or "Error: import of autograder" in done.stderr


@pytest.mark.slow
def test_formgraders_page_in_jupyter_names_our_command(tmp_path):
    regrade(course := make_course(tmp_path / "course"))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "jupyter_server", f"--port={port}", "--allow-root"]
    command += ["--ip=127.0.0.1", "--ServerApp.port_retries=0"]
    with subprocess.Popen(command, cwd=course.root / "grades", stderr=subprocess.PIPE) as server:
        try:
            assert any(b"is running at" in line for line in server.stderr)
            session = requests.Session()  # It says that just before it listens.
            session.mount("http://", HTTPAdapter(max_retries=Retry(10, backoff_factor=0.2)))
            page = session.get(f"http://127.0.0.1:{port}/formgrader", timeout=60)
        finally:
            server.terminate()
    assert page.status_code == 410 and "`autograder mark`" in page.text
