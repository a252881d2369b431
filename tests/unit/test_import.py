"""`autograder import`, and the grading of what it makes."""

import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import nbformat
import pytest
from import_samples import (
    answer,
    blank_course,
    cell,
    graded,
    nbgrader_source,
    otter_master,
    save,
    solved,
)
from nbformat.v4 import new_code_cell, new_output

from autograder.authoring import importing
from autograder.core.course import Course
from autograder.grading import snapshot
from autograder.intake.recognise import Recogniser
from autograder.notebooks import markers
from autograder.notebooks.ordered import attempted
from autograder.notebooks.reading import read_cells
from autograder.records.answers import Handout
from autograder.reports import typeset
from autograder.runners.jobs import Job, Plan, ProcessPool, secrets_of
from autograder.selfcheck.saved import find_work
from autograder.worker.sandbox import best_available
from samples import code, hand_in, lost_marks, run, solution

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def imported(course, tmp_path_factory):
    """A blank course with both samples in it, and what each import said."""
    folder = tmp_path_factory.mktemp("import")
    root, said = blank_course(course, folder / "course").root, {}
    for name, make in (("heights", nbgrader_source), ("cubes", otter_master)):
        lines = importing.add(Course.load(root), make(folder / name), name, best_available())
        said[name] = "\n".join(lines)
    return Course.load(root), said


@pytest.fixture(scope="module")
def grade(imported):
    course, both = imported[0], ("heights", "cubes")
    plan = Plan(snapshot.take(course, both), both, best_available(), secrets_of(course.root))
    with closing(ProcessPool(plan)) as pool:
        yield lambda cells, name="heights", **how: pool.grade(Job(name, tuple(cells), **how))


def starter(course, name):
    return list(read_cells(course.starter(name).read_bytes(), name))


def filled_in(course, name="heights", *edits):
    """The handout with the solution's answers in it, and then with each (old, new) edit."""
    right = {c.grade_id: c.source for c in solution(course, name) if markers.words(c.source)}
    cells = [
        c._replace(source=markers.unmarked(right.get(c.grade_id, c.source)))
        for c in starter(course, name)
    ]
    for old, new in edits:
        (index,) = (i for i, c in enumerate(cells) if old in c.source)
        cells[index] = cells[index]._replace(source=cells[index].source.replace(old, new))
    return cells


def scores(verdict):
    return {name: result.score for name, result in verdict.exercises.items()}


def test_the_points_are_the_sources(imported):
    specs = imported[0].config.assignments
    points = {a: {n: e.points for n, e in spec.exercises.items()} for a, spec in specs.items()}
    assert points["heights"] == {
        "mean": 3,
        "x": 1,
        "x_2": 1,
        "cell_4": 1,
        "apply": 2,
        "apply_2": 2,
        "picks": 3,
    }
    assert specs["heights"].written == {"why": 1, "cell_8": 2, "explore": 3}
    assert (points["cubes"], specs["cubes"].written) == ({"cube": 4, "q2": 3}, {"q3": 2, "q4": 1})


def test_only_files_that_students_read_are_handed_out(imported):
    course, said = imported
    assert course.config.assignments["heights"].files == (
        "data/heights.csv",
        "figure.png",
        "helper.py",
    )
    assert (course.root / "tests/hidden/heights/files/key.py").is_file()
    assert "no cell reads them: marks.txt, tallest.txt" in said["heights"]
    assert "outside the student's process: 3. Inside it, as in the source: 4" in said["heights"]


def test_nothing_hidden_is_in_the_handout_or_the_public_suite(imported):
    course = imported[0]
    for name, secrets in {
        "heights": ["2.75", "185", "150", "k * k", "key", "pulled up", "effort", "total"],
        "cubes": ["n * n", "-27", "0.125", "4242", "randrange", "is odd", "otter", "type(draw)"],
    }.items():
        public = (course.suite("public", name) / f"test_{name}.py").read_text()
        handout = [c.source for c in starter(course, name) if c.grade_id != "setup"]
        assert [text for text in secrets if text in "".join([public, *handout])] == []
    assert "draw = random.Random(...)\nkind = ..." in "".join(handout)


@pytest.mark.parametrize("name", ["heights", "cubes"])
def test_a_right_notebook_earns_all_and_a_blank_one_nothing(imported, grade, name):
    course = imported[0]
    spec, right = course.config.assignments[name], filled_in(course, name)
    blank = starter(course, name)
    assert lost_marks(grade(right, name)) == {}
    assert lost_marks(grade(blank, name)) == dict.fromkeys(spec.exercises, "not_attempted")
    assert attempted(spec, right) == spec.exercises.keys() and not attempted(spec, blank)
    without_ids = tuple(cell._replace(grade_id=None) for cell in right)
    assert list(Recogniser(course.config).by_content(without_ids)) == [name]


@pytest.mark.parametrize(
    ("exercise", "old", "new"),
    [
        ("mean", "total = total + value", "total = total - value"),  # Tested outside.
        ("apply", "f(k + 1)", "f(k - 1)"),  # Tested inside, and defined again further down.
        ("apply_2", "[f(k) for k in range(n)]", "[f(k) for k in range(n + 1)]"),
    ],
)
def test_a_slip_keeps_most_marks_and_its_line_is_marked(imported, grade, exercise, old, new):
    verdict = grade(filled_in(imported[0], "heights", (old, new)))
    assert lost_marks(verdict) == {exercise: "failed"}
    result = verdict.exercises[exercise]
    assert result.score >= result.max_score / 2
    assert [new in line.text for line in result.lines] == [True]


def test_a_partial_credit_cell_gives_its_score(imported, grade):
    verdict = grade(filled_in(imported[0], "heights", ("'a': 3", "'a': 2")))
    assert scores(verdict)["picks"] == 2


def test_each_otter_test_has_its_share_and_its_message(imported, grade):
    cells = filled_in(imported[0], "cubes", ("n * n * n", "{2: 8, -3: -27}.get(n)"))
    verdict = grade(cells, "cubes", mend=False)
    assert [check.score for check in verdict.exercises["cube"].checks] == [1, 1, 0]
    assert "Try a half." in verdict.exercises["cube"].feedback


def test_an_untidy_notebook_loses_nothing(imported, grade):
    cells = filled_in(
        imported[0],
        "heights",
        ("SCALE = 100", "SCALE = 1\nimport statistics"),  # A locked cell.
        ("total / len(values)", "statistics.mean(same(values))"),
    )
    cells = [c for c in cells if c.grade_id != "check_x"]
    cells[4:4] = [code("1 / 0"), code("!ls"), code("def broken(:"), code("input()")]
    assert lost_marks(grade([*cells, code("x = None\ndef same(v):\n    return v")])) == {}


def test_a_failed_line_is_named_and_no_hidden_value_is(imported, grade):
    verdict = grade(filled_in(imported[0], "heights", ("int(line)", "integer(line)")))
    assert "It raised NameError" in verdict.exercises["x"].feedback
    verdict = grade(filled_in(imported[0], "heights", ("int(line)", "int(line) + 1")))
    assert scores(verdict)["x"] == 0 and "185" not in verdict.exercises["x"].feedback


def test_a_hidden_tests_file_is_not_there_for_students_code(imported, grade):
    edit = ("{'a': 3, 'b': 1}", "open('key.py') and {'a': 3, 'b': 1}")
    assert scores(grade(filled_in(imported[0], "heights", edit)))["picks"] == 0


def test_a_marker_reads_code_with_its_saved_output(imported, tmp_path):
    course = imported[0]
    notebook = nbformat.read(course.starter("heights"), 4)
    ids = [c.metadata.get("nbgrader", {}).get("grade_id") for c in notebook.cells]
    handout = Handout(course, "heights")
    assert not any(handout.read(starter(course, "heights"), {}, "").answers.values())
    code_answer = notebook.cells[ids.index("cell_8")]
    code_answer.source = "# `all` of them\nprint(*x)"
    code_answer.outputs = [new_output("stream", text="<b>1.5</b> ```")]
    plot = new_output("display_data", {"image/png": "QUJD\n", "text/plain": "<Figure>"})
    task = [new_code_cell(""), new_code_cell("x = plot([1])", outputs=[plot])]
    notebook.cells[ids.index("explore") + 1 : ids.index("explore") + 1] = task
    nbformat.write(notebook, tmp_path / "heights.ipynb")
    work = find_work(course, [tmp_path]).submissions["heights"]
    read = handout.read(work.cells, work.pictured, "")
    code_html, task_html = (
        typeset.html(read.illustrated(name, work.cells, work.pictured))
        for name in ("cell_8", "explore")
    )
    assert "<code># `all` of them\nprint(*x)" in code_html and "&lt;b&gt;1.5" in code_html
    assert "<code>x = plot([1])" in task_html and 'src="data:image/png;base64,QUJD"' in task_html
    assert not read.answers.get("why") and not read.other_code and not read.other_text
    assert handout.questions["cell_8"] == "Print the heights."
    assert "One for effort." in handout.schemes["explore"]
    right = handout.read(filled_in(course), {}, "").answers
    assert "height / SCALE" in right["x_2"] and "height / SCALE" in handout.solutions["x_2"]


def test_files_above_the_notebook_and_a_test_of_no_answer(course, tmp_path):
    (tmp_path / "shared.py").write_text("TWO = 2")
    (tmp_path / "numbers.txt").write_text("21")
    cells = [
        new_code_cell("import sys\nsys.path.append('..')\nfrom shared import TWO"),
        graded("setup", 1, "assert TWO == 2\nTHREE = 3"),
        answer("n", solved("", "n = int(open('../numbers.txt').read()) * TWO * THREE")),
        graded("t", 2, "assert n\n# begin hidden test\nassert n == 126\n# end hidden test"),
    ]
    blank = blank_course(course, tmp_path / "course")
    said = importing.add(blank, save(tmp_path / "week/a.ipynb", cells), "a", best_available())
    assert "3 automatic points" in said[0]
    assert Course.load(blank.root).config.assignments["a"].files == ("numbers.txt", "shared.py")
    assert "126" not in (blank.root / "tests/public/a/test_a.py").read_text()


def test_a_function_that_is_both_tested_and_marked_by_hand(course, tmp_path):
    source = solved("def half(x):", "return x / 2") + "\n### END SOLUTION"
    cells = [
        cell(source, "style", grade=True, solution=True, points=2),
        graded("t", 1, "assert half(3) == 1.5"),
    ]
    blank = blank_course(course, tmp_path / "course")
    importing.add(blank, save(tmp_path / "week/a.ipynb", cells), "a", best_available())
    spec = Course.load(blank.root).config.assignments["a"]
    assert (spec.exercises["half"].points, spec.written) == (1, {"style": 2})
    assert "x / 2" not in (blank.root / "assignments/a/a.ipynb").read_text()


def test_a_database_file_and_tests_that_fail_by_writing_to_stderr(course, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        db.executescript("create table t(x); insert into t values (3), (4)")
    rows = "db.execute('select sum(x) from t').fetchall()"
    cells = [
        new_code_cell("import sqlite3, sys\ndb = sqlite3.connect('a.db')"),
        answer("a", solved("", "db.execute('insert into t values (5)')", f"rows = {rows}")),
        graded("t1", 1, "if rows != [(12,)]:\n    print('Wrong', file=sys.stderr)"),
        graded("t2", 2, "rows == [(12,)] or print('Wrong', file=sys.stderr)\n2"),
        graded("t3", 4, "print('Testing', len(rows), file=sys.stderr)"),
    ]
    root = blank_course(course, tmp_path / "course").root
    importing.add(Course.load(root), save(tmp_path / "a.ipynb", cells), "a", best_available())
    own = Course.load(root)
    plan = Plan(snapshot.take(own, ["a"]), ("a",), best_available(), secrets_of(root))
    with closing(ProcessPool(plan)) as pool:
        verdict = pool.grade(Job("a", tuple(filled_in(own, "a", ("sum(x)", "max(x)")))))
    assert [check.score for check in verdict.exercises["rows"].checks] == [0, 0, 4]


def test_from_release_to_a_graded_class(imported, tmp_path):
    course, kit = imported[0], tmp_path / "kit"
    for command in (["verify", "--jobs", "1"], ["release", "--out", kit]):
        done = run(*command, cwd=course.root)
        assert done.returncode == 0, done.stdout + done.stderr
    names = zipfile.ZipFile(kit / "kit.zip").namelist()
    assert "blank/heights/data/heights.csv" in names
    assert not [name for name in names if name.endswith("/key.py") or "lessons" in name]
    assert "4242" not in (kit / "grading.yml").read_text()
    needs = {line.partition("==")[0] for line in (kit / "requirements.txt").read_text().split()}
    assert needs.isdisjoint({"pandas", "scipy", "scikit-learn", "keras", "tensorflow-cpu"})

    # As on Colab: the notebook lies beside the zip, and has none of its data yet.
    cells = filled_in(course, "heights", ("f(k + 1)", "f(k - 1)"))
    path = hand_in(tmp_path, "colab", cells)
    (path.parent / "kit.zip").write_bytes((kit / "kit.zip").read_bytes())
    execute = ["nbconvert", "--to=notebook", "--execute", "--allow-errors", "--output=ran", path]
    subprocess.run([sys.executable, "-m", *execute], check=True, capture_output=True)
    ran = nbformat.read(path.parent / "ran.ipynb", 4).cells
    shown = {c.grade_id: str(r.get("outputs")) for c, r in zip(cells, ran, strict=True)}
    assert "f(k - 1)" in shown["check_apply"]
    for name in ("mean", "x", "x_2", "cell_4", "apply_2", "picks"):
        assert "pass" in shown[f"check_{name}"].lower()
        assert "FAILED" not in shown[f"check_{name}"]

    hand_in(tmp_path / "class", "right", [c._replace(grade_id=None) for c in filled_in(course)])
    hand_in(tmp_path / "class", "blank", starter(course, "heights"))
    out = tmp_path / "grades"
    done = run("grade", tmp_path / "class", "--out", out, "--assignment=heights", cwd=course.root)
    assert done.returncode == 0, done.stdout + done.stderr
    for student, total in {"right": 13, "blank": 0}.items():
        exercises = json.loads((out / f"results/{student}.json").read_bytes())["exercises"]
        assert sum(e["score"] for e in exercises.values() if e["assignment"] == "heights") == total
