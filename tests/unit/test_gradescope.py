"""The Gradescope zip, run in a folder that stands in for /autograder."""

import errno
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.hosting import bundle, gradescope
from autograder.worker.sandbox import why_no_landlock
from samples import answering, hand_in, run, solution

pytestmark = pytest.mark.skipif(bool(why_no_landlock()), reason="this machine has no sandbox")
NOBODY = 65534
FLIPPED = "def sigmoid(x):\n    return 1 / (1 + np.exp(x))"


def unpack(data, root, python=sys.executable):
    """What Gradescope and setup.sh do, except that the libraries are this environment's."""
    (root / "autograder.zip").write_bytes(data)
    with zipfile.ZipFile(root / "autograder.zip") as zipped:
        zipped.extractall(root / "source")
    venv = root / "runtime/venv"
    subprocess.run([python, "-m", "venv", "--without-pip", venv], check=True, umask=0o022)
    packages = next(venv.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    (root / "submission").mkdir()
    (root / "submission_metadata.json").write_text("{}", encoding="utf-8")
    return root


@pytest.fixture
def root(course, tmp_path):
    return unpack(bundle.build(course, "01_cells", "after_published"), tmp_path)


def submit(root, **options):
    done = subprocess.run(
        ["bash", root / "source/run_autograder"],
        env=os.environ | {"AUTOGRADER_ROOT": str(root)},
        capture_output=True,
        text=True,
        **options,
    )
    return json.loads((root / "results/results.json").read_bytes()), done.stdout + done.stderr


def assert_not_graded(results, cause):
    [notice] = results["tests"]
    assert notice["name"].startswith("NOT GRADED")
    assert (notice["visibility"], results["visibility"]) == ("visible", "visible")
    assert results["extra_data"] == {"state": "could not be graded"}
    assert cause in results["output"]


def test_the_command_writes_the_zip_for_one_assignment(course, tmp_path):
    out = tmp_path / "cells.zip"
    done = run("gradescope", "--assignment=01_cells", "--out", out, "--course", course.root)
    assert "88 autograder points" in done.stdout
    with zipfile.ZipFile(out) as zipped:
        for script in ("setup.sh", "run_autograder"):
            assert zipped.getinfo(script).external_attr >> 16 & 0o111 == 0o111
            assert zipped.read(script).startswith(b"#!/usr/bin/env bash\n")
        folders = {name.partition("/")[0] for name in zipped.namelist() if "/" in name}
        assert folders == {"autograder", "course"}
        solutions = [name for name in zipped.namelist() if "/solutions/" in name]
        assert solutions == ["course/solutions/01_cells/cells.ipynb"]
        assert all("==" in line for line in zipped.read("requirements.txt").decode().splitlines())


@pytest.mark.parametrize(
    ("assignment", "name", "cause"),
    [("cells", "a.zip", "Choose from 01_cells"), ("01_cells", "grading.yml", "a .zip file")],
)
def test_a_wrong_argument_is_named_and_nothing_is_written(tmp_path, assignment, name, cause):
    assert cause in run("gradescope", "--assignment", assignment, "--out", tmp_path / name).stderr
    assert not list(tmp_path.iterdir())


def test_results_follow_the_contract(course, root):
    hand_in(root, "submission", answering(course, sigmoid=FLIPPED), "My work (1).ipynb")
    results, _ = submit(root)
    tests = {test["name"]: test for test in results.pop("tests")}
    assert results.pop("output").startswith("Graded My work (1).ipynb.")
    assert results == {
        "score": 83 + tests["sigmoid"]["score"],
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"state": "graded"},
    }
    assert list(tests) == list(course.config.assignments["01_cells"].exercises)
    assert "check the sign inside exp" in tests["sigmoid"].pop("output")
    assert tests["sigmoid"].pop("score") < 5
    assert tests["sigmoid"] == {
        "name": "sigmoid",
        "max_score": 5,
        "status": "failed",
        "visibility": "after_published",
        "extra_data": {"status": "failed", "mistake": "sign-flipped"},
    }
    assert (tests["lstm_forward"]["status"], tests["lstm_forward"]["score"]) == ("passed", 15)


def test_code_results_can_show_at_once_while_the_quizzes_stay_hidden(course, root):
    hand_in(root, "submission", solution(course))
    at_once = bundle.code_exercises(course, "01_cells")
    tests = gradescope.grade(root, "01_cells", "after_published", at_once)["tests"]
    hidden = [test["name"] for test in tests if test["visibility"] != "visible"]
    assert hidden == ["hand_trace", "quiz_cells"]


@pytest.mark.parametrize("name", ["cells.ipynb", "untitled.ipynb", "work.pdf"])
def test_an_unreadable_file_is_not_a_plain_zero(root, name):
    (root / "submission" / name).write_bytes(b'{"cells": [{"cell_ty')
    assert_not_graded(gradescope.grade(root, "01_cells", "visible"), name)


def test_another_assignments_notebook_is_told_what_to_upload(course, root):
    hand_in(root, "submission", solution(course, "03_nifty"))
    results = gradescope.grade(root, "01_cells", "visible")
    assert results["extra_data"] == {"state": "not handed in"}
    assert "Upload your cells.ipynb" in results["output"]


@pytest.mark.parametrize(
    "broken", ["runtime/venv/bin/python", "source/course/tests/toolkit/cells.py"]
)
def test_our_fault_is_not_a_plain_zero(course, root, broken):
    hand_in(root, "submission", solution(course))
    (root / broken).unlink()
    assert_not_graded(submit(root)[0], "not your fault")


def test_an_exercise_renamed_after_release_is_not_a_plain_zero(course, root):
    file = hand_in(root, "submission", solution(course))
    file.write_bytes(file.read_bytes().replace(b"gru_param_count", b"gru_size"))
    assert_not_graded(gradescope.grade(root, "01_cells", "visible"), "renamed")


def test_marks_lost_in_a_full_container_are_not_a_grade(course, root, monkeypatch):
    events = root / "memory.events"
    events.write_text("oom 0\noom_kill 0\n", encoding="utf-8")
    run_locally = gradescope.run_locally

    def filling_up(*arguments):
        events.write_text("oom 1\noom_kill 1\n", encoding="utf-8")
        return run_locally(*arguments)

    monkeypatch.setattr(gradescope, "_MEMORY_EVENTS", [events])
    monkeypatch.setattr(gradescope, "run_locally", filling_up)
    hand_in(root, "submission", answering(course, sigmoid="def sigmoid(x):\n    exit()"))
    assert_not_graded(gradescope.grade(root, "01_cells", "visible"), "ran out of memory")


def without_landlock():
    """Makes the kernel answer as one that was built without it."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.load()


def without_landlock_or_seccomp():
    import pyseccomp

    without_landlock()
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    set_seccomp = pyseccomp.Arg(0, pyseccomp.EQ, 22)
    rules.add_rule(pyseccomp.ERRNO(errno.EINVAL), "prctl", set_seccomp)
    rules.load()


@pytest.fixture
def open_root(course):
    """Gives a tree that any user can read, as /autograder is at first."""
    if os.geteuid() != 0:
        pytest.skip("only root can run code as another user")
    places = (Path(sys.executable).resolve(), Path(f"/usr/bin/python{sys.version[:4]}"))
    readable = (
        ["test", "-x", place, "-a", "-r", sysconfig.get_path("purelib")] for place in places
    )
    python = next((c[2] for c in readable if not subprocess.run(c, user=NOBODY).returncode), None)
    if python is None:
        pytest.skip("no Python here can be read by another user")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield lambda name: unpack(bundle.build(course, name, "visible"), Path(folder), python)


@pytest.mark.parametrize("kernel", [without_landlock, without_landlock_or_seccomp])
def test_without_landlock_student_code_is_another_user_and_shut_out(course, open_root, kernel):
    root = open_root("01_cells")
    closed = [
        *("source/course/tests/hidden/01_cells/test_cells.py", "source/course/grading.yml"),
        *("submission/work.ipynb", "results/results.json", "submission_metadata.json"),
    ]
    # The answer is right only if every attempt is refused.
    answer = f"""def lstm_param_count(n, m):
    import os
    for name, flags in [*((name, os.O_RDONLY) for name in {closed}),
                        ("results/results.json", os.O_WRONLY), ("runtime/new", os.O_CREAT)]:
        try:
            os.open({str(root)!r} + "/" + name, flags)
            return -1
        except PermissionError:
            pass
    open("scratch.txt", "w").close()
    return 4 * (n * (n + m) + n) if os.getuid() and os.getgid() else -2"""
    hand_in(root, "submission", answering(course, lstm_param_count=answer))
    results, log = submit(root, preexec_fn=kernel)
    assert "Sandbox: user" in log
    assert results["score"] == 88, results


def test_without_landlock_no_words_of_the_students_code_come_back(course, open_root):
    root = open_root("01_cells")
    answer = "def gru_param_count(n, m):\n    raise ValueError('kept' + 'back')"
    hand_in(root, "submission", answering(course, gru_param_count=answer))
    results, _ = submit(root, preexec_fn=without_landlock)
    assert results["score"] == 83
    assert "raised ValueError" in str(results)
    assert "keptback" not in str(results)


def test_without_landlock_open_suites_stop_the_grading(course, open_root):
    root = open_root("01_cells")
    hand_in(root, "submission", solution(course))
    script = root / "source/run_autograder"
    script.write_bytes(script.read_bytes().replace(b"chmod go= ", b"chmod go+rX "))
    results, log = submit(root, preexec_fn=without_landlock)
    assert "Student code could read" in log
    assert_not_graded(results, "not your fault")


@pytest.mark.slow
def test_without_landlock_tensorflow_works(course, open_root):
    root = open_root("03_nifty")
    hand_in(root, "submission", solution(course, "03_nifty"))
    results, log = submit(root, preexec_fn=without_landlock)
    assert "Sandbox: user" in log
    assert {test["status"] for test in results["tests"]} == {"passed"}
