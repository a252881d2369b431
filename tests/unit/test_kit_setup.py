"""A notebook's first and last cells, and the hand-in check, in every layout of the guide."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import yaml
from jupyter_client.manager import start_new_kernel
from kit_samples import kit_files, unpacked

from autograder.authoring.kit.folder import manifest
from autograder.authoring.setup_cell import SETUP, guarded, hand_in_cell
from autograder.core import versions
from autograder.core.files import write_whole, zipped
from autograder.core.submission import Cell, Submission
from autograder.notebooks.reading import read_cells
from autograder.selfcheck import start
from autograder.selfcheck.written import blank_answers
from samples import code, notebook, solution

OWN, BLANK = "assignments/01_cells/cells.ipynb", "blank/01_cells/cells.ipynb"
SIGMOID = "def sigmoid(x):\n    return 0.5 + np.tanh(x / 2) / 2\n"
TYPED_ID = 'STUDENT_ID = ""', 'STUDENT_ID = "asha"'
STUB = "def later():\n    raise NotImplementedError()"
# What the first cell of the notebooks of 2.0.0 does.
OLD_SETUP = 'import shutil, sys; shutil.unpack_archive("kit.zip", "kit"); sys.path[:0] = ["kit"]'


@pytest.fixture(scope="module")
def files(course):
    return kit_files(course.root)


def repacked(files, changes):
    """A later kit.zip. None removes a file."""
    with zipfile.ZipFile(io.BytesIO(files["kit.zip"])) as archive:
        inside = {name: archive.read(name) for name in archive.namelist()} | changes
    inside = {n: data for n, data in inside.items() if data is not None and n != start.MANIFEST}
    return zipped(inside | {start.MANIFEST: manifest(inside)})


def python(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def without_written(course, files):
    """The solution's code, with the written answers as they were handed out."""
    stubs = {c.grade_id: c for c in read_cells(files[OWN], OWN)}
    written = course.config.assignments["01_cells"].written
    return [stubs[c.grade_id] if c.grade_id in written else c for c in solution(course)]


def finished(course):
    """The solution with an id, and a step on that id's numbers that passes the public checks."""
    pools = versions.load_pools(course, "01_cells")["hand_trace"]
    memory = versions.Version(pools, course.config.seeds.public, "asha").numbers()["c_prev"]
    c_next = np.array(memory) / 2
    own = dict.fromkeys(["ft", "it", "ot"], [0.5, 0.5]) | {"c_tilde": [0.0, 0.0]}
    own |= {"c_next": c_next.tolist(), "a_next": (np.tanh(c_next) / 2).tolist()}
    traced = f"worked = hand_trace\ndef hand_trace():\n    return worked() | {{'own': {own}}}"
    cells = [c._replace(source=c.source.replace(*TYPED_ID)) for c in solution(course)]
    return [*cells, code(traced)]


@pytest.mark.parametrize("cell", [SETUP, OLD_SETUP], ids=["new", "old"])
def test_setting_up_keeps_work_and_takes_a_newer_zip(files, tmp_path, cell):
    (tmp_path / "kit.zip").write_bytes(files["kit.zip"])
    assert python("-c", cell, cwd=tmp_path) == (0, "")
    write_whole(tmp_path / "kit" / OWN, b"my work")
    newer = {BLANK: files[OWN] + b"\n", "lessons/week.py": b"NUMBER = 2"}
    (tmp_path / "kit.zip").write_bytes(repacked(files, newer))
    script = f"{cell}\nfrom lessons import week\nprint(week.NUMBER)"
    assert python("-c", script, cwd=tmp_path) == (0, "2\n")
    assert (tmp_path / "kit" / OWN).read_bytes() == b"my work"


def test_an_update_replaces_what_is_ours_and_loses_nothing_of_the_students(files, tmp_path):
    archive, root = tmp_path / "kit.zip", tmp_path / "kit"

    def take(changes):
        archive.write_bytes(repacked(files, changes))
        return start.unpack(archive, root)

    assert take({"gone.py": b"1", "edited.py": b"1", "same.py": b"1"})
    assert (root / OWN).read_bytes() == files[OWN]
    for name in ("edited.py", "same.py", "notes.txt"):
        (root / name).write_bytes(b"mine")
    later = {"edited.py": b"2", "same.py": b"1", BLANK: b"corrected", "blank/02/b.ipynb": b"new"}
    assert take(later)
    assert not take(later)
    assert not take({})  # Last week's.
    assert not (root / "gone.py").exists()
    assert [p.read_bytes() for p in root.glob(".replaced/*/edited.py")] == [b"mine"]
    names = ("edited.py", "same.py", "notes.txt", OWN, "assignments/02/b.ipynb")
    assert [(root / n).read_bytes() for n in names] == [
        b"2",
        b"mine",
        b"mine",
        b"corrected",
        b"new",
    ]


def test_a_zip_that_is_cut_short_or_is_no_kit_changes_nothing(files, tmp_path):
    for data, why in [
        (files["kit.zip"][:-500], "incomplete"),
        (repacked(files, {"autograder/selfcheck/start.py": None}), "not the kit"),
        (repacked(files, {"../escape.py": b""}), "not the kit"),
    ]:
        (tmp_path / "kit.zip").write_bytes(data)
        with pytest.raises(start.Pause, match=why):
            start.unpack(tmp_path / "kit.zip", tmp_path / "kit")
    assert [path.name for path in tmp_path.iterdir()] == ["kit.zip"]


def test_blank_answers_are_named_wherever_the_text_could_have_been(course, files, tmp_path):
    kit, cells = unpacked(files, tmp_path), without_written(course, files)
    first, *rest = written = list(course.config.assignments["01_cells"].written)
    at = [cell.grade_id for cell in cells].index(first)
    question, stub = cells[at - 1 : at + 1]
    mine = "Because the gate starts open."

    def blank(*replacement):
        found = []
        for keep_ids in (True, False):
            edited = [*cells[: at - 1], *replacement, *cells[at + 1 :]]
            edited = [c if keep_ids else c._replace(grade_id=None) for c in edited]
            titles = blank_answers(kit, "01_cells", Submission("", tuple(edited)))
            found.append([name for name in written if any(name in title for title in titles)])
        assert found[0] == found[1]
        return found[0]

    assert blank(question, stub) == blank(question) == written
    assert blank(question, stub._replace(source=" \n")) == written
    assert blank(question, stub._replace(source=mine)) == rest
    assert blank(question, stub._replace(source=f"{stub.source}\n{mine}")) == rest
    assert blank(question, stub, Cell("markdown", mine)) == rest
    assert blank(question._replace(source=f"{question.source}\n\n{mine}"), stub) == rest


def test_a_reworded_handout_is_not_taken_for_an_answer(course, files, tmp_path):
    kit, cells = unpacked(files, tmp_path), without_written(course, files)
    written = course.config.assignments["01_cells"].written
    older = [
        c if c.grade_id in written else c._replace(source=f"Once we said {k}.\n{c.source[:-9]}")
        for k, c in enumerate(cells)
    ]
    titles = blank_answers(kit, "01_cells", Submission("", tuple(older)))
    assert len(titles) == len(written)
    headings = [line for cell in cells for line in cell.source.splitlines() if line[:1] == "#"]
    for title, name in zip(titles, written, strict=True):
        assert title == name or any(title.split('"')[1] in heading for heading in headings)


def test_the_command_finds_the_notebook_beside_the_zip_and_ends_on_what_is_left(
    course, files, tmp_path
):
    (tmp_path / "kit.zip").write_bytes(files["kit.zip"])
    start.unpack(tmp_path / "kit.zip", tmp_path / "kit")
    (tmp_path / "Copy of cells.ipynb").write_bytes(notebook(without_written(course, files)))
    status, said = python("-m", "autograder", "check", cwd=tmp_path / "kit")
    written = course.config.assignments["01_cells"].written
    heading, *left, last = said.splitlines()[-2 - len(written) :]
    assert "STUDENT_ID is blank" in last
    assert (status, heading) == (1, f"01_cells is not finished: {tmp_path}/Copy of cells.ipynb")
    assert all(name in line for name, line in zip(written, left, strict=True))


def test_the_command_leaves_out_untouched_notebooks(course, files, tmp_path):
    kit = unpacked(files, tmp_path)
    config = yaml.safe_load(files["grading.yml"])
    later = {"title": "Later", "notebook": "later.ipynb", "exercises": {"later": {"points": 1}}}
    config["assignments"]["09_later"] = later | {"preload": ["absent"]}
    write_whole(tmp_path / "grading.yml", yaml.safe_dump(config, sort_keys=False))
    write_whole(tmp_path / "assignments/09_later/later.ipynb", notebook([code(STUB)]))
    write_whole(kit.starter("01_cells"), notebook(finished(course)))
    status, said = python("-m", "autograder", "check", cwd=tmp_path)
    assert said.startswith("Not started, so not checked: 09_later.")
    assert (status, said.splitlines()[-1]) == (0, f"01_cells is ready to hand in: {OWN}")
    status, said = python("-m", "autograder", "check", "--assignment=09_later", cwd=tmp_path)
    assert (status, said.splitlines()[-1]) == (1, "  absent is not installed.")


@pytest.mark.slow
def test_nothing_is_ready_without_an_id_or_beside_a_copy_that_would_be_graded(
    course, files, tmp_path
):
    own = unpacked(files, tmp_path).starter("01_cells")
    copy = own.with_name("cells-Copy1.ipynb")

    def ending(*arguments):
        status, said = python("-m", "autograder", "check", *arguments, cwd=tmp_path)
        assert (status == 0) == ("is ready to hand in" in said)
        return status, said.splitlines()[-1]

    own.write_bytes(notebook(solution(course)))
    status, said = ending()
    assert status == 1 and "STUDENT_ID is blank" in said
    own.write_bytes(notebook(finished(course)))
    copy.write_bytes(notebook([*finished(course), Cell("markdown", "A better answer.")]))
    status, said = ending()
    assert status == 1 and "cells-Copy1.ipynb, which would not be graded" in said
    status, said = ending("--is-open", copy)
    assert status == 1 and "cells.ipynb is in the same folder" in said
    assert ending("--is-open", own)[0] == 0


def test_a_computer_without_a_tensorflow_is_told_what_to_use(tmp_path, monkeypatch):
    (tmp_path / "requirements.txt").write_bytes(b"keras==3\ntensorflow==2; python_version > '3'")
    error = ModuleNotFoundError(name="tensorflow")
    assert "%pip install" in start.advice(error, tmp_path)
    assert start.advice(ModuleNotFoundError(name="tensor"), tmp_path) is None
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(start.platform, "machine", lambda: "x86_64")
    assert "Use Colab or Codespaces" in start.advice(error, tmp_path)


@contextmanager
def kernel_in(folder):
    """Gives a function that runs a cell and returns all that it shows. None restarts the kernel."""
    manager, client = start_new_kernel(cwd=str(folder), env=os.environ | {"NO_COLOR": "1"})

    def run(source):
        if source is None:
            manager.restart_kernel(now=True)
            return client.wait_for_ready(60)
        shown = []

        def keep(message):
            content = message["content"]
            shown.append(content.get("text") or content.get("data", {}).get("text/plain", ""))
            shown.append("\n".join(content.get("traceback", ())))

        client.execute_interactive(source, output_hook=keep, timeout=240)
        return "".join(shown).strip()

    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


# Colab's notebook is no file. This stands in for the browser, which the kernel asks for it.
COLAB = """
import json, sys, types
sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab._message"] = types.SimpleNamespace(
    blocking_request=lambda kind, request, timeout_sec: dict(ipynb=json.load(open({!r})))
)"""


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["repository", "unzipped", "beside the zip", "colab"])
def test_each_layout_works_twice_and_after_a_restart(course, files, tmp_path, layout):
    home = tmp_path / "Zoë's work"
    work = home / ("cells.ipynb" if layout in ("beside the zip", "colab") else OWN)
    if layout == "repository":
        unpacked(files, home)
    elif layout == "unzipped":
        zipfile.ZipFile(io.BytesIO(files["kit.zip"])).extractall(home)
        assert python("-m", "autograder", "start", cwd=home) == (0, f"{Path(OWN)}\n")
    else:
        write_whole(home / "kit (1).zip", files["kit.zip"])
    folder, work = work.parent, tmp_path / "browser.json" if layout == "colab" else work
    work.write_bytes(notebook(finished(course)))
    check, last = guarded('check("sigmoid")'), hand_in_cell("01_cells")
    with kernel_in(folder) as run:
        for _ in range(2):
            assert run(check) == run(last) == "Run the cells above first, from the top."
            assert run(SETUP) == run(SETUP) == ""
            assert run("np.zeros(1)").startswith("np is not imported. Run the cells above")
            assert "Traceback" in run("my_own_slip")
            assert "Zoë's work" in run("import lessons; print(lessons.__file__)")
            run(f"import numpy as np\n{SIGMOID}")
            assert "public checks passed" in run(check) and "FAILED" not in run(check)
            run(None)
        run(SETUP + (COLAB.format(str(work)) if layout == "colab" else ""))
        name = "this notebook" if layout == "colab" else "cells.ipynb"
        assert f"01_cells is ready to hand in: {name}" in run(last)
    assert work.read_bytes() == notebook(finished(course))


@pytest.mark.slow
def test_a_kernel_says_what_is_missing_and_takes_a_new_kit_without_a_restart(files, tmp_path):
    # A student's Python has no course installed.
    alone = "sys.path[:] = [p for p in sys.path if not os.path.isdir(p + '/autograder')]"
    with kernel_in(tmp_path) as run:
        run(f"import os, sys; {alone}")
        (line,) = run(SETUP).splitlines()
        assert "Put the newest kit.zip beside this notebook" in line
        for week in "12":
            changes = {"lessons/week.py": f"N = {week * int(week)}".encode()}
            changes["requirements.txt"] = b"absent==1\n"
            (tmp_path / "kit.zip").write_bytes(repacked(files, changes))
            assert run(f"{SETUP}\nfrom lessons import week\nweek.N") == week * int(week)
        (line,) = run("import absent").splitlines()
        assert f'%pip install -r "{tmp_path / "kit/requirements.txt"}"' in line
        assert "Get the newest kit.zip" in run("from lessons import next_week")

        shutil.copy(tmp_path / "kit" / OWN, tmp_path)
        run(SIGMOID)
        assert "does not hold the sigmoid that you last ran" in run(hand_in_cell("01_cells"))
        (tmp_path / "kit" / OWN).unlink()
        run("os.chdir('kit/blank/01_cells')")
        assert run(SETUP).endswith("Work in assignments/01_cells instead.")
    assert json.loads((tmp_path / "kit" / OWN).read_bytes())["cells"]
