"""A course that is not ours: its start, more kinds of answer, and what `release` holds back."""

import shutil
from contextlib import closing

import pytest
from click.testing import CliRunner
from import_samples import blank_course, cell, save, solved
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.authoring import copying, scaffold, starters
from autograder.authoring.kit import contents
from autograder.authoring.updating import update
from autograder.authoring.verification import verify
from autograder.cli import main
from autograder.core import pools
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.grading import snapshot
from autograder.runners.jobs import Job, Plan, ProcessPool, secrets_of
from autograder.worker.sandbox import best_available
from samples import lost_marks, small_course, solution

ENTRY = """\
  sales:
    title: Sales
    notebook: sales.ipynb
    preload: [pandas]
    files: [data/sales.csv]
    exercises: {best: {points: 1}, totals: {points: 4}}
    written: {plot: 2}
"""
CELLS = [
    new_code_cell("import pandas as pd\nsales = pd.read_csv('data/sales.csv')"),
    new_code_cell(solved("", "best = sales.city[sales.sold.idxmax()]")),
    new_code_cell('check("best")'),
    new_code_cell(
        solved(
            "def totals(least):",
            "large = sales[sales.sold >= least]",
            "return large.groupby('city')[['sold']].sum()",
        )
    ),
    new_code_cell('check("totals")'),
    cell(solved("", "sales.plot.bar()"), "plot"),
]
SUITE = '''
from autograder.testing import assert_close, claim, variable

@claim("best")
def test_best(student):
    """best is the city."""
    assert {}

@claim("totals")
def test_totals(student, reference):
    """totals sums by city."""
    for least in (2, 3, 7):
        assert_close(student.totals(least), reference.totals(least), "the totals")
'''


def sales_course(course, folder, *more):
    root = blank_course(course, folder).root
    (root / "grading.yml").write_text((root / "grading.yml").read_text() + ENTRY)
    save(root / "solutions/sales/sales.ipynb", [*CELLS, *more])
    best = 'variable(student, "best")'
    for name, text in {
        "solutions/sales/data/sales.csv": "city,sold\nPune,3\nGoa,9\nPune,7\nGoa,2\n",
        "solutions/sales/key.csv": "Goa",
        "tests/hidden/sales/test_sales.py": SUITE.format(f'{best} == "Goa"'),
        "tests/public/sales/test_sales.py": SUITE.format(f'{best} in ("Goa", "Pune")'),
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Course.load(root)


@pytest.mark.slow
def test_a_variable_a_data_file_and_a_slip_in_pandas(course, tmp_path):
    sales = sales_course(course, tmp_path)
    assert verify(sales, ["sales"], best_available(), 1)[1] == []
    starters.refresh(sales)
    cells = [
        c._replace(source=c.source.replace("idxmax()", "idxmax() - 1").replace(">=", ">"))
        for c in solution(sales, "sales")
    ]
    plan = Plan(snapshot.take(sales, ["sales"]), ("sales",), best_available(), secrets_of(tmp_path))
    with closing(ProcessPool(plan)) as pool:
        verdict = pool.grade(Job("sales", tuple(cells)))
    assert lost_marks(verdict) == {"best": "failed", "totals": "failed"}
    best, totals = verdict.exercises.values()
    assert best.score == 0 and totals.score >= 2
    assert [line.text.strip() for line in totals.lines] == ["large = sales[sales.sold > least]"]


def test_a_kit_has_the_listed_files_and_asks_only_for_what_is_imported(course, tmp_path):
    files = contents.gather(sales_course(course, tmp_path), ["sales"])
    assert [name for name in files if name.endswith(".csv")] == ["assignments/sales/data/sales.csv"]
    needs = {line.partition("==")[0] for line in files["requirements.txt"].decode().split()}
    assert "pandas" in needs and needs.isdisjoint({"scipy", "scikit-learn", "keras"})
    assert "Late work" not in files["README.md"].decode()


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        (new_code_cell("def f(x):\n    return x * 2 # SOLUTION"), "another tool's `# SOLUTION`"),
        (new_code_cell("# HIDDEN\nprint(best)"), "another tool's `# HIDDEN`"),
        (new_code_cell("#@title Solution\nx = 1"), "another tool's"),
        (new_code_cell("x = 1", metadata={"tags": ["solution"]}), "tag `solution`"),
        (new_markdown_cell("**SOLUTION:** Goa"), "another tool's"),
        (cell("Explain.", "task", new_markdown_cell, task=True, points=2), "task cell"),
        (new_markdown_cell("![the key](key.csv)"), "It names key.csv"),
    ],
)
def test_release_refuses_what_it_would_leak_or_lose(course, tmp_path, extra, said):
    with pytest.raises(UserError, match=said):
        starters.generate(sales_course(course, tmp_path, extra), "sales")


def test_a_blank_course_takes_a_new_assignment_and_an_update(course, tmp_path):
    blank = blank_course(course, tmp_path / "My stats")
    assert blank.config.course_id == "My-stats" and not (blank.root / "solutions").exists()
    with pytest.raises(UserError, match="no assignments yet"):
        blank.select()
    assert update(blank, b"") == []
    scaffold.add(blank, "first")
    assert update(Course.load(blank.root), b"") == []
    assert Course.load(blank.root).select() == ["first"]


def test_init_copies_just_some_assignments(course, tmp_path):
    chosen = ["--assignment=01_cells", "--assignment=03_nifty"]
    done = CliRunner().invoke(main, ["init", str(tmp_path), *chosen, f"--course={course.root}"])
    assert done.exit_code == 0, done.output
    some = Course.load(tmp_path)
    workflow = copying.own_files(some)[".github/workflows/grade.yml"]
    assert update(some, workflow) == []
    assert some.select() == sorted(path.name for path in tmp_path.glob("solutions/*"))
    assert some.select() == ["01_cells", "03_nifty"]
    files = contents.gather(some, ["01_cells"])
    assert "lessons/cells.py" in files and b"keras" not in files["requirements.txt"]
    assert b"loses 10% for each day" in files["README.md"]


POOL = """\
quiz_cells:
  questions:
    q1:
      first:
        ask: Which gate decides how much of the old state is kept?
        a: The forget gate  # this one is right
        b: The input gate
        c: The output gate
        d: None of them
      second: {ask: "How many gates has a GRU?", a: "1", b: "2", c: "3", d: "1:30"}
"""


@pytest.fixture
def quiz(course, tmp_path):
    small = small_course(course, tmp_path)
    path = small.suite("public", "01_cells") / "versions.yml"
    path.write_text(POOL)
    pools.remember(small, "01_cells")
    return small, path


def test_a_pool_is_handed_out_without_its_comments(quiz):
    small, path = quiz
    before = pools.load_pools(small, "01_cells")
    path.write_bytes(contents.gather(small, ["01_cells"])["tests/public/01_cells/versions.yml"])
    assert "is right" not in path.read_text() and pools.load_pools(small, "01_cells") == before


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('a: "1", b: "2"', 'a: "2", b: "1"', "choice a has moved"),
        ("How many gates has a GRU", "How many states has an LSTM", "ask is rewritten"),
        ('a: "1", b: "2"', 'a: "two", b: "one"', "a and b is rewritten"),
        ("state is kept", "state is kept 2", "ask is rewritten"),
        ("decides how much", "decides just how much", None),
        ("None of them", "No gate does", None),
    ],
)
def test_a_quiz_edit_that_would_mark_wrongly_stops_grading(quiz, old, new, said):
    small, path = quiz
    path.write_text(POOL.replace(old, new))
    if said:
        with pytest.raises(UserError, match=said):
            snapshot.take(small, ["01_cells"])
        shutil.rmtree(small.root / "released")
    assert "grading.yml" in snapshot.take(small, ["01_cells"])


def test_another_first_question_stops_grading(quiz):
    small, path = quiz
    *lines, second = POOL.splitlines()
    path.write_text("\n".join([*lines[:3], second, *lines[3:]]))
    with pytest.raises(UserError, match="another question is first"):
        snapshot.take(small, ["01_cells"])
