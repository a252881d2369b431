"""`autograder grade`, from files to files."""

import csv
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace

import psutil
import pytest

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.results import StudentResult
from autograder.grading import snapshot
from autograder.records import verdicts
from autograder.records.verdicts import RunOptions
from autograder.reports import batch, terminal
from autograder.worker.sandbox import Sandbox
from samples import answering, code, hand_in, notebook, run, small_course, solution

ONE_JOB = RunOptions(Sandbox.LANDLOCK, jobs=1)
WRONG = "def sigmoid(x):\n    return 1 / (1 + np.exp(x))"


def sheet(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def contents(folder, pattern="**/*"):
    return {p.relative_to(folder): p.read_bytes() for p in folder.glob(pattern) if p.is_file()}


def reports(out):
    return contents(out, "results/*") | contents(out, "feedback/*") | contents(out, "grades.csv")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def own_course(course, tmp_path):
    return small_course(course, tmp_path / "course")


@pytest.fixture
def work(course, tmp_path):
    folder = tmp_path / "class"
    hand_in(folder, "right", solution(course))
    hand_in(folder, "wrong", answering(course, sigmoid=WRONG))
    return folder


def test_a_messy_class(course, own_course, work, tmp_path):
    hostile = "=1+1 <b>[red]आशा"
    script = "def gru_param_count(n, m):\n    raise ValueError('<script>alert(1)</script>')"
    hand_in(work, hostile, answering(course, gru_param_count=script))
    hand_in(work, "blank", []).write_bytes(own_course.starter("01_cells").read_bytes())
    hand_in(work, "cut", []).write_bytes(notebook(solution(course))[:-900])
    hand_in(work, "junk", []).write_bytes(b"my homework")
    (work / "absent").mkdir()
    before, out = contents(work), tmp_path / "out"

    done = run("grade", work, "--out", out, "--course", own_course.root, "--assignment", "01_cells")

    assert done.returncode == 0, done.stderr
    assert contents(work) == before
    rows = sheet(out)
    assert {k: (r["01_cells status"], r["sigmoid"], r["total"]) for k, r in rows.items()} == {
        "right": ("graded", "5.0", "88.0"),
        "wrong": ("graded", "2.68", "85.68"),
        f"'{hostile}": ("graded", "5.0", "83.0"),
        "blank": ("graded", "0.0", "0.0"),
        "cut": ("could not be graded", "", ""),
        "junk": ("could not be graded", "", ""),
        "absent": ("not handed in", "", ""),
    }
    assert rows["right"]["why_forget_bias"] == "pending"
    assert hostile in done.stdout
    assert all(f"  {name}: " in done.stdout.partition("Held, and")[2] for name in ("cut", "junk"))
    page = (out / "feedback" / f"{hostile}.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)" in page and "<script" not in page and "<b>[red]" not in page

    result = json.loads((out / "results/wrong.json").read_bytes())
    assert (result["format"], result["student"], result["notes"]) == (1, "wrong", [])
    wanted = {"assignment": "01_cells", "score": 2.68, "max_score": 5.0, "status": "failed"}
    assert result["exercises"]["sigmoid"].items() >= (wanted | {"mistake": "sign-flipped"}).items()
    assert "check the sign" in result["exercises"]["sigmoid"]["feedback"]
    assert "truncated" in json.loads((out / "results/cut.json").read_bytes())["notes"][0]


def test_the_number_of_jobs_changes_nothing(own_course, work, tmp_path):
    for jobs in (1, 3):
        batch.grade(own_course, [work], tmp_path / str(jobs), options=RunOptions(jobs=jobs))
    assert reports(tmp_path / "1") == reports(tmp_path / "3")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("tests/hidden/01_cells/test_cells.py", '"sigmoid", weight=3', '"sigmoid", weight=9'),
        ("tests/hidden/01_cells/mistakes.yml", "Your curve falls", "The curve falls"),
        ("tests/toolkit/cells.py", "1.5 /", "1.4 /"),
        ("solutions/01_cells/cells.ipynb", "logaddexp(0, -x))", "logaddexp(-x, 0))"),
        ("grading.yml", "points: 5", "points: 6"),
        ("grading.yml", "hidden: ", "hidden: 1"),
    ],
)
def test_a_change_to_the_course_is_never_served_stale(own_course, work, tmp_path, file, old, new):
    assert batch.grade(own_course, [work], tmp_path / "out", options=ONE_JOB).graded == 2
    assert batch.grade(own_course, [work], tmp_path / "out").graded == 0
    edit(own_course.root / file, old, new)
    assert (
        batch.grade(Course.load(own_course.root), [work], tmp_path / "out", options=ONE_JOB).graded
        == 2
    )


def test_other_libraries_or_another_lock_are_never_served_stale(
    own_course, work, tmp_path, monkeypatch
):
    batch.grade(own_course, [work], tmp_path / "out", options=RunOptions(Sandbox.NONE, jobs=1))
    assert batch.grade(own_course, [work], tmp_path / "out", options=ONE_JOB).graded == 2
    monkeypatch.setitem(snapshot.versions(), "numpy", "0.0")
    assert batch.grade(own_course, [work], tmp_path / "out", options=ONE_JOB).graded == 2


def test_a_suite_belongs_to_its_own_assignment(course, tmp_path):
    both = small_course(course, tmp_path, ["01_cells", "03_nifty"])

    def digests():
        files = snapshot.take(both, both.select())
        return [snapshot.course_digest(both, files, name) for name in both.select()]

    before = digests()
    edit(both.suite("hidden", "01_cells") / "test_cells.py", "weight=3", "weight=4")
    assert [a == b for a, b in zip(before, digests(), strict=True)] == [False, True]


def test_a_regrade_says_whose_score_changed_and_why(course, own_course, work, tmp_path):
    batch.grade(own_course, [work], tmp_path / "out")
    hand_in(work, "wrong", [*solution(course), code("# Fixed.")])
    again = batch.grade(own_course, [work], tmp_path / "out")
    assert again.graded == 1
    assert list(map(str, again.changes)) == [
        "wrong, 01_cells: 85.68 to 88. sigmoid 2.68 to 5 (the submission changed)"
    ]


def test_another_assignments_notebook_is_flagged(course, tmp_path):
    hand_in(tmp_path / "class", "muddled", solution(course, "03_nifty"))
    batch.grade(course, [tmp_path / "class"], tmp_path / "out", ["01_cells"])
    assert "is a notebook of 03_nifty" in sheet(tmp_path / "out")["muddled"]["needs a look"]
    assert b"is a notebook of 03_nifty" in (tmp_path / "out/feedback/muddled.html").read_bytes()


def test_a_common_flag_does_not_hide_a_rare_one(course, tmp_path, capsys):
    results = [StudentResult(student=f"s{n}", flags=["Late."]) for n in range(50)]
    results.append(StudentResult(student="zoe", flags=["Damaged."]))
    terminal.summarise(batch.Batch(course, results), tmp_path)
    shown = capsys.readouterr().out
    assert "s7 and 42 more: Late." in shown
    assert "zoe: Damaged." in shown


def test_a_narrow_terminal_loses_no_column(course, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    entries = {f"week_{n}": {"state": "could not be graded"} for n in range(6)}
    terminal.summarise(
        batch.Batch(course, [StudentResult(student="zoe", assignments=entries)]), tmp_path
    )
    assert capsys.readouterr().out.count("no grade") == 6


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (
            "tests/hidden/01_cells/test_cells.py",
            "x = np.append(rng.uniform",
            "x = np.apend(rng.uniform",
        ),
        ("tests/hidden/01_cells/test_cells.py", "import pytest", "import pytest("),
        ("tests/hidden/01_cells/test_cells.py", "import pytest", "import os; os._exit(1)"),
        ("solutions/01_cells/cells.ipynb", "np.exp(-np.logaddexp", "np.exp(-np.missing"),
    ],
    ids=["a claim raises", "a suite does not parse", "the process dies", "the solution raises"],
)
def test_a_broken_course_changes_no_grade(own_course, work, tmp_path, file, old, new):
    out = tmp_path / "out"
    edit(own_course.root / file, old, new)
    done = run("grade", work, "--out", out, "--course", own_course.root)
    assert done.returncode == 1 and "fails its own suite" in done.stderr
    assert reports(out) == {}


@pytest.mark.parametrize("fault", ["np.apend()", "__import__('os')._exit(1)"])
def test_our_fault_is_never_a_zero(own_course, work, tmp_path, fault):
    """The suite breaks on one student's answer only, so the solution passes it."""
    line = "x = np.append(rng.uniform"
    breaks = f"student.sigmoid(np.ones(1)) > 0.5 or {fault}\n    {line}"
    edit(own_course.root / "tests/hidden/01_cells/test_cells.py", line, breaks)
    done = run("grade", work, "--out", tmp_path / "out", "--course", own_course.root)
    assert done.returncode == 1 and "The grader failed on 1" in done.stderr
    row = sheet(tmp_path / "out")["wrong"]
    assert (row["01_cells status"], row["sigmoid"], row["total"]) == ("could not be graded", "", "")
    page = (tmp_path / "out/feedback/wrong.html").read_text(encoding="utf-8")
    assert "not a zero" in page and "rng.uniform" not in page and "apend" not in page


def test_without_a_lock_grading_stops_and_says_so(own_course, work, tmp_path, monkeypatch):
    monkeypatch.setattr(verdicts, "why_no_landlock", lambda: "the sandbox needs Linux")
    with pytest.raises(UserError, match="needs Linux.*--no-sandbox"):
        batch.grade(own_course, [work], tmp_path / "out")


def verdicts_stored(out):
    """Students' verdicts, as another process sees them."""
    address = f"file:{out / 'records.db'}?mode=ro"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True)) as database:
        query = "SELECT count(*) FROM verdicts WHERE key NOT LIKE '%/solution'"
        return database.execute(query).fetchone()[0]
    return 0


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_an_interrupted_run_is_finished_by_the_same_command(
    course, impatient_course, tmp_path, how
):
    work, out = tmp_path / "class", tmp_path / "out"
    for number in range(5):
        loop = f"def gru_param_count(n, m):\n    while {number + 1}: pass"
        hand_in(work, f"sample-{number}", answering(course, gru_param_count=loop))
    arguments = ["grade", work, "--out", out, "--course", impatient_course.root, "--jobs", "1"]
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as first:
        while not verdicts_stored(out):
            assert first.poll() is None
            time.sleep(0.02)
        family = psutil.Process(first.pid).children(recursive=True)
        os.killpg(first.pid, how)
    _, alive = psutil.wait_procs(family, timeout=3)
    assert family and [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []

    second = run(*arguments)
    assert second.returncode == 0 and "Notebooks run: 5;" not in second.stdout
    batch.grade(impatient_course, [work], tmp_path / "undisturbed")
    assert reports(out) == reports(tmp_path / "undisturbed")
    assert list(out.rglob(".draft*")) == []


def test_brief_results_give_the_same_files_as_whole_ones(course, own_course, work, tmp_path):
    unnamed = "def sigmoid(x):\n    return np.tanh(x) * 0.123"
    for student in ("odd", "other"):
        hand_in(work, student, answering(course, sigmoid=f"{unnamed}  # {student}"))
    out = tmp_path / "out"
    batch.grade(own_course, [work], out, options=ONE_JOB)
    whole = reports(out) | contents(out, "report.html")
    assert b"Shared wrong outputs" in (out / "report.html").read_bytes()
    done = batch.grade(own_course, [], out, options=replace(ONE_JOB, brief=True))
    assert reports(out) | contents(out, "report.html") == whole and not done.changes
    assert not any(e.listing for result in done.results for e in result.exercises.values())
