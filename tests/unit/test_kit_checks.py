"""A kit as a student meets it: `check(...)` in a kernel, and the terminal command."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
import yaml
from kit_samples import copy_of, edit, kit_files, unpacked
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from autograder import check
from autograder.authoring.setup_cell import SETUP
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.grading.explanation import explain
from autograder.grading.mistakes import load_catalogue
from autograder.grading.reference import LiveReference
from autograder.grading.trial import Trial
from autograder.notebooks.slicing import slice_notebook
from autograder.platforms.downloads import collect
from autograder.selfcheck import libraries
from autograder.selfcheck.display import Report
from autograder.selfcheck.kernel import examine
from autograder.selfcheck.notebook import Pause
from autograder.selfcheck.recording import Recording, recording_path
from autograder.selfcheck.saved import check_saved
from autograder.testing.suite import with_suites
from autograder.worker.messages import Call, Reply
from autograder.worker.session import LocalSession
from autograder.worker.wire import encode
from samples import answering, code, lost_marks, notebook, solution

STARTER = "assignments/01_cells/cells.ipynb"
SIGMOID = "import numpy as np\ndef sigmoid(x):\n    return 0.5 + np.tanh(x / 2) / 2\n"


@pytest.fixture
def kit(course, tmp_path):
    return unpacked(kit_files(course.root), tmp_path / "kit of Zoë")


def loaded(cells, names):
    return LocalSession.of(slice_notebook(cells, names))


def kernel_with(course, **answers):
    cells = answering(course, **answers) if answers else solution(course)
    return loaded(cells, course.config.assignments["01_cells"].exercises).runner.namespace


def test_a_check_that_a_newer_kit_dropped_is_set_aside(course, kit):
    dropped = kit.suite("public", "01_cells") / "test_dropped.py"
    dropped.write_text("from toolkit.cells import long_gone")
    assert examine(kit, "01_cells", "sigmoid", kernel_with(course)).status == "passed"
    dropped.write_text("from toolkit.cells import also_gone")
    kit.starter("01_cells").write_bytes(notebook(solution(course)))
    assert {r.status for r in check_saved(kit)["01_cells"].exercises.values()} == {"passed"}
    assert len(list(kit.root.glob(".replaced/*/tests/public/01_cells/test_dropped.py"))) == 2


def python(*arguments, cwd, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True)


def attempts(course, assignment):
    """Every catalogued mistake and every sample answer, as (exercise, label, cells)."""
    cells = solution(course, assignment)
    for exercise, mistakes in load_catalogue(course, assignment).items():
        for label, mistake in mistakes.items():
            yield exercise, label, mistake.applied_to(cells, exercise)
    samples = Path(__file__).with_name("answers") / f"{assignment}.yml"
    for exercise, answers in yaml.safe_load(samples.read_bytes()).items():
        for label, answer in answers.items():
            if not answer.get("slow"):
                yield exercise, label, answering(course, **{exercise: answer["code"]})


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Wrong answers overflow.
@pytest.mark.parametrize(
    "assignment",
    [
        "01_cells",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ("02_memory", "03_nifty", "04_ner", "05_fraud")
        ),
    ],
)
def test_the_recording_says_what_the_live_solution_says(course, tmp_path, assignment):
    kit = unpacked(kit_files(course.root, (assignment,)), tmp_path)
    recorded = Recording.load(recording_path(kit, assignment))
    live = LiveReference(course, assignment, LocalSession.of)
    on_record = {call.function for call in recorded.replies}
    differences, named = {}, 0

    def work(suites):
        nonlocal named
        for exercise, label, cells in attempts(course, assignment):
            if exercise in on_record:
                claims = suites.claims("public", assignment, exercise)
                session = loaded(cells, [exercise])
                trials = [Trial(exercise, claims, session, o, 0) for o in (recorded, live)]
                results = [explain(trial.run(suites), assignment, 10) for trial in trials]
                ours, theirs = ((r.score, r.mistake, r.hint) for r in results)
                named += ours[1] == label
                failing = [call for finding in trials[0].failures for call in finding.calls]
                if not any(map(recorded.covers, failing)):  # No evidence, so no name.
                    ours, theirs = ours[0], theirs[0]
                if ours != theirs:
                    differences[exercise, label] = ours, theirs

    with_suites(course, [course.suite("public", assignment)], work)
    assert differences == {}
    assert named >= 10


@pytest.mark.slow
def test_a_call_that_is_not_on_record_neither_hides_a_mistake_nor_invents_one(course, tmp_path):
    own = copy_of(course, tmp_path / "course")
    with (own.suite("public", "01_cells") / "test_cells.py").open("a", encoding="utf-8") as suite:
        suite.write(
            '@claim("sigmoid")\ndef test_x(student):\n "X."\n'
            " assert np.size(student.sigmoid(np.zeros(77))) == 77\n"
        )
    with_77 = "return (1 / (1 + np.exp(-x)))[()] if np.size(x) != 77 else "
    (own.suite("hidden", "01_cells") / "more.yml").write_text(
        yaml.safe_dump({"sigmoid": {"only-77": {"hint": "77", "body": with_77 + "0"}}}), "utf-8"
    )
    kit = unpacked(kit_files(own.root), tmp_path / "kit")
    for body, mistake in [("return np.tanh(x)", "tanh-for-sigmoid"), (with_77 + "[]", None)]:
        namespace = kernel_with(course, sigmoid=f"def sigmoid(x): {body}")
        result = examine(kit, "01_cells", "sigmoid", namespace)
        assert (result.status, result.mistake) == ("failed", mistake)


def test_a_call_is_found_when_its_last_digits_differ_and_not_otherwise():
    x = np.array([0.1, 20000.0])
    calls = [Call.of("f", x), Call.of("f", x + 1e-7), Call.of("f", x.astype("f4") / 3)]
    recording = Recording(replies={c: {"": Reply(encode(n))} for n, c in enumerate(calls)})
    assert recording.reply(Call.of("f", np.nextafter(x, 9))).value == 0
    assert recording.reply(Call.of("f", np.nextafter(x + 1e-7, 9))).value == 1
    assert recording.reply(Call.of("f", np.nextafter(x.astype("f4") / 3, 9))).value == 2
    assert recording.reply(Call.of("f", x + 0.01)) is None
    assert recording.reply(Call.of("g", x)) is None


def test_checks_do_not_depend_on_this_machines_random_stream(course, kit, monkeypatch):
    namespace = kernel_with(course)
    monkeypatch.setattr(np.random, "default_rng", lambda _: np.random.Generator(np.random.SFC64()))
    assert examine(kit, "01_cells", "lstm_forward", namespace).status == "passed"


def test_a_damaged_recording_is_named(course, kit):
    path = recording_path(kit, "01_cells")
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(UserError, match="damaged. Download the kit again"):
        examine(kit, "01_cells", "sigmoid", kernel_with(course))


def test_the_traceback_has_the_students_frames_only_and_their_text_stays_text(course, kit):
    source = """
def helper(x):
    print("<script>alert(1)</script> $x$")
    return np.concatenate([x, [[1]]])
def sigmoid(x):
    return helper(x)
"""
    result = examine(kit, "01_cells", "sigmoid", kernel_with(course, sigmoid=source))
    assert result.example.startswith(
        "In sigmoid, line 6 of its cell:\n    return helper(x)\n"
        "In helper, line 4 of its cell:\n    return np.concatenate([x, [[1]]])\nValueError"
    )
    report = Report("sigmoid", result)
    assert "&lt;script&gt;" in report._repr_html_()
    assert "<script>" not in report._repr_html_()
    assert "0 of 4 public checks passed" in repr(report)
    assert "<script>" in repr(report)


def test_the_first_wrong_prerequisite_is_named_and_a_right_one_is_not(course, kit):
    def summary(**answers):
        return examine(kit, "01_cells", "lstm_forward", kernel_with(course, **answers)).summary

    assert "builds on sigmoid, which" in summary(sigmoid="def sigmoid(x): return np.tanh(x)")
    assert summary(lstm_forward="def lstm_forward(x, a0, parameters): return x, []") == ""


def test_checks_leave_the_kernel_as_it_was(course, kit):
    namespace = kernel_with(
        course, sigmoid="def sigmoid(x):\n np.seterr(all='raise')\n return np.random.rand(6)"
    )

    def state():
        seeds = random.getstate(), np.random.get_state()[1].tobytes(), np.random.get_state()[2]
        ours = [name for name, m in sys.modules.items() if str(kit.root) in repr(m)]
        return seeds, np.geterr(), sys.path.copy(), dict(os.environ), dict(namespace), ours

    examine(kit, "01_cells", "sigmoid", namespace)
    os.environ.pop("PYTEST_CURRENT_TEST", None)
    before = state()
    assert examine(kit, "01_cells", "sigmoid", namespace).status == "failed"
    assert state() == before
    assert before[-1] == []


@pytest.mark.parametrize(
    ("name", "message"),
    [("sigmod", "Did you mean sigmoid"), (len, "in quotes"), ("sigmoid", "has not run")],
)
def test_a_slip_in_calling_check_gets_a_plain_message(name, message):
    with pytest.raises(Pause, match=message):
        check(name)


def test_a_missing_or_old_library_is_named_with_its_pip_command(monkeypatch):
    monkeypatch.setattr(libraries, "NEEDED", {"numpy": "1.26", "pytest": "99.0", "absent": "1"})
    with pytest.raises(Pause, match='%pip install "pytest>=99.0" "absent>=1"$'):
        check("sigmoid")


def test_an_uploaded_zip_finds_its_own_files_and_imports_no_tensorflow(course, tmp_path):
    (tmp_path / "kit.zip").write_bytes(kit_files(course.root)["kit.zip"])
    (tmp_path / "grading.yml").write_bytes(b"some other course")
    script = f"""{SETUP}\n{SIGMOID}
import sys
from autograder import data_file
check("sigmoid")
check("sigmoid")
print(data_file("a.csv").path, "tensorflow" in sys.modules)"""
    lines = python("-c", script, cwd=tmp_path).stdout.decode().splitlines()
    assert lines.count("sigmoid: 4 of 4 public checks passed.") == 2
    assert lines[-1] == f"{tmp_path / 'kit/source_data/a.csv'} False"


@pytest.mark.slow
def test_run_all_stops_at_the_first_stub(kit):
    starter = nbformat.read(kit.root / STARTER, 4)
    with pytest.raises(CellExecutionError):
        NotebookClient(starter).execute(cwd=(kit.root / STARTER).parent)
    (error,) = (o for c in starter.cells for o in c.get("outputs", ()) if o.output_type == "error")
    (line,) = error.traceback
    assert line.startswith("Your turn: write sigmoid")


# Takes away what Windows lacks, in the command's process and in its workers.
PLAIN_SYSTEM = """
import os, signal, socket, sys
del os.fork, os.setsid, os.killpg, os.sched_getaffinity, socket.send_fds, socket.recv_fds
import psutil  # Its Linux half imports resource.
sys.modules.update(dict.fromkeys(["resource", "py_landlock", "pyseccomp", "nbgrader", "jinja2"]))
"""


def test_the_command_on_a_plain_system_with_a_latin_terminal(course, kit, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(PLAIN_SYSTEM, encoding="utf-8")
    (kit.root / "helpers.py").write_bytes(b"ANSWER = 1")
    cells = answering(
        course,
        sigmoid="def sigmoid(x):\n    raise ValueError('गलत é')",
        lstm_param_count="def lstm_param_count(n, m):\n    while True: pass",
        hand_trace="def hand_trace():\n    import helpers",
    )
    (kit.root / STARTER).write_bytes(notebook(cells))
    edit(kit.root / "grading.yml", "\nassignments:", "\nlimits: {cpu_seconds: 0.4}\nassignments:")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    locale |= {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(tmp_path)}
    done = python("-m", "autograder", "check", cwd=kit.root, **locale)
    said = " ".join(done.stdout.decode("cp1252").split())
    assert (done.returncode, done.stderr) == (1, b"")
    for words in (
        "ValueError: ??? é",
        "failed gru_cell_forward This builds on sigmoid",
        "timed out lstm_param_count",
        "No module named 'helpers'",
        "passed gru_param_count",
        "4 of 10 exercises pass",
        "The hidden suites test",
    ):
        assert words in said


def test_the_kits_help_lists_only_what_works_there(kit):
    listing = python("-m", "autograder", "--help", cwd=kit.root).stdout.decode()
    commands = {line.split()[0] for line in listing.partition("Commands:\n")[2].splitlines()}
    assert commands == {"check", "start"}
    assert "demo" not in listing


def test_the_command_outside_its_environment_says_what_to_do(kit):
    assert b"pip install -r" in python("-S", "-m", "autograder", "check", cwd=kit.root).stderr


def test_untidy_work_is_read_as_the_grader_reads_it(course, kit):
    """The imports are deleted and an answer is a text cell, in the very file that was released."""
    cells = [c for c in solution(course) if "import numpy" not in c.source]
    cells = [Cell("markdown", c.source) if c.grade_id == "sigmoid" else c for c in cells]
    cells.append(code("def initial_states(n, batch=1):\n    return left_in_memory"))
    (kit.root / STARTER).write_bytes(notebook(cells))
    verdict = check_saved(kit)["01_cells"]
    assert lost_marks(verdict) == {"initial_states": "failed"}
    assert "text cell" in verdict.notes[0]

    (download,) = collect([kit.root], course)
    (delivery,) = download.deliveries
    assert list(delivery.submissions) == ["01_cells"]
    assert (delivery.submissions["01_cells"].file, delivery.notes) == (STARTER, [])


def test_an_unreadable_or_missing_notebook_says_why(course, kit):
    (kit.root / STARTER).write_bytes(
        json.dumps(json.loads(notebook(solution(course))))[:-99].encode()
    )
    assert "cells.ipynb" in check_saved(kit)["01_cells"].exercises["sigmoid"].feedback
    (kit.root / STARTER).unlink()
    verdict = check_saved(kit)["01_cells"]
    assert set(lost_marks(verdict).values()) == {"not_attempted"}
    assert "no notebook for 01_cells" in verdict.notes[0]


@pytest.mark.slow
def test_in_the_course_the_solution_stands_in_for_the_recording(course, tmp_path):
    (tmp_path / "mine.ipynb").write_bytes(notebook([code(SIGMOID)]))
    verdict = check_saved(course, [tmp_path / "mine.ipynb"], ["01_cells"])["01_cells"]
    assert [name for name, r in verdict.exercises.items() if r.score] == ["sigmoid"]
    assert examine(course, "01_cells", "gru_cell_forward", kernel_with(course)).status == "passed"
