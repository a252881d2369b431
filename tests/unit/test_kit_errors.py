"""After a restart, an interrupt or cells out of order, a notebook says what to run next."""

import json
from types import SimpleNamespace

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.authoring.setup_cell import guarded
from autograder.notebooks.reading import read_cells
from autograder.selfcheck import notebook as in_kernel
from autograder.selfcheck import open_notebook, start
from autograder.selfcheck.versions import id_problem
from samples import code, notebook

CELLS = [
    "import numpy as np",
    "def answer(x):\n    raise NotImplementedError()",
    "size = 3\ntrained = np.zeros(size)",
    "def report():\n    return trained",
    "print(trained)",
    "print(later)",
    "later = 1",
]
RESTARTED = "Run the cells above first, from the top."


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a cell in a kernel that has the first cell's advice, beside a notebook of CELLS."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    (tmp_path / "renamed.ipynb").write_bytes(notebook(map(code, CELLS)))
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), colors="nocolor")
    start._explain_errors(shell, tmp_path)

    def run(source):
        result = shell.run_cell(source, store_history=True)
        return ("" if result.success else "Stopped. ") + capsys.readouterr().out.strip()

    yield run
    shell.restore_sys_module_state()


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (CELLS[2], "np is not imported. Run the cells above"),
        ("def edited(x: np.ndarray): pass", "np is not imported"),
        (CELLS[4], "did not finish:\n    trained = np.zeros(size)\n"),
        ("answer(1)", "did not finish:\n    def answer(x):\n"),
    ],
)
def test_a_name_from_another_cell_leads_to_that_cell(run, cell, words):
    said = run(cell)
    assert said.startswith("Stopped.") and words in said and "Traceback" not in said


@pytest.mark.parametrize("cell", ["my_own_slip", CELLS[5], "def f():\n    return size\nf()"])
def test_a_slip_keeps_its_traceback_and_blames_no_other_cell(run, cell):
    said = run(cell)
    assert "Traceback" in said and "NameError" in said and "Run th" not in said


def test_a_call_of_a_stub_names_it(run):
    run(CELLS[1])
    said = run("answer(1)")
    assert said.startswith("Stopped. Your turn: this cell needs answer.")
    assert "Traceback" in run("import numbers; numbers.Real.__float__(1)")


def test_an_interrupt_says_where_it_stopped_and_what_to_run(run):
    run("import signal\ndef train():\n    signal.raise_signal(signal.SIGINT)")
    assert run("train()").splitlines() == [
        "Stopped. Interrupted at line 3 of the cell of train:  signal.raise_signal(signal.SIGINT)",
        "The cell that you ran did not finish. Run it to its end before the cells below it.",
    ]


def test_each_given_cell_that_needs_another_says_so_in_a_new_kernel(course, run):
    for assignment in course.select():
        exercises = course.config.assignments[assignment].exercises
        for cell in read_cells(course.starter(assignment).read_bytes(), assignment):
            if cell.kind == "code" and RESTARTED in cell.source:
                assert cell.grade_id in exercises or RESTARTED in run(cell.source)
    assert RESTARTED in run(guarded(CELLS[4]))
    assert guarded(guarded(CELLS[4])) == guarded(CELLS[4])
    for cell in (CELLS[0], "x = 1\nprint(x)", "%%time\nprint(x)"):
        assert guarded(cell) == cell


def hand_trace():
    return {}


@pytest.mark.parametrize(
    ("namespace", "words"),
    [
        ({"set_up_kit": None}, "STUDENT_ID has not run"),
        ({"STUDENT_ID": " ", "EDITION": "abc123"}, "STUDENT_ID was blank"),
    ],
)
def test_no_check_of_a_version_passes_without_an_id(namespace, words):
    with pytest.raises(start.Pause, match=words):
        in_kernel.check("hand_trace", namespace | {"hand_trace": hand_trace})


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('STUDENT_ID = "asha"\nEDITION = "abc123"', "None"),
        ('STUDENT_ID = "asha"', "EDITION line"),
        ('STUDENT_ID = ""\nEDITION = "abc123"', "is blank"),
        ('STUDENT_ID = 27cs001\nEDITION = "abc123"', "in quotes"),
        ("x = 1", "There is no STUDENT_ID"),
    ],
)
def test_a_saved_notebook_must_name_its_version(course, source, words):
    assert words in str(id_problem(course, "01_cells", [code(source)]))


def test_a_notebook_from_before_there_were_ids_is_still_checked(capsys):
    in_kernel.check("hand_trace", {"hand_trace": hand_trace})
    assert "hand_trace: 0 of" in capsys.readouterr().out


def test_an_id_whose_cell_has_not_run_is_not_called_blank():
    with pytest.raises(start.Pause, match="has not run since the kernel started"):
        in_kernel.show_version("hand_trace", {})


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Runs the last cell in an editor that then saves to the given file, or does not save."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(open_notebook, "is_in_editor", lambda: True)
    monkeypatch.setattr("autograder.selfcheck.editor.SECONDS_TO_SAVE", 0.1)
    checked = []
    monkeypatch.setattr(open_notebook, "_run", lambda _, __, path, shown_as: checked.append(path))

    def run_last_cell(saves_to):
        def display(bundle, **_):
            if saves_to:
                (tmp_path / saves_to).write_text(json.dumps({"outputs": [bundle]}))
            return SimpleNamespace(update=lambda *_, **__: None)

        monkeypatch.setattr("IPython.display.display", display)
        in_kernel.check_hand_in("01_cells", {})
        return checked[-1].name

    return run_last_cell


def test_the_last_cell_checks_the_file_that_is_saved_while_it_runs(course, editor, tmp_path):
    (tmp_path / "cells.ipynb").write_bytes(course.solution("01_cells").read_bytes())
    assert editor("a copy.ipynb") == "a copy.ipynb"
    assert editor("renamed.ipynb") == "renamed.ipynb"
    with pytest.raises(start.Pause, match="Nothing was checked, because this notebook was not sav"):
        editor(None)
