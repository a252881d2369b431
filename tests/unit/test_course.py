"""The shipped course: its student notebooks are current, its suites sound, its lessons run."""

import ast
import base64
import re

import nbformat
import pytest
from lesson_conclusions import CONCLUSIONS
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from autograder.authoring.starters import generate
from autograder.authoring.verification import verify
from autograder.core.course import Course
from autograder.worker.sandbox import best_available
from samples import answering, home_of, run, small_course

ASSIGNMENTS = ["01_cells", "02_memory", "03_nifty", "04_ner", "05_fraud", "06_text"]
ASSIGNMENTS += ["07_attention"]


def execute(path, checks=True):
    """Run a notebook in a real kernel, and return all that it printed."""
    notebook = nbformat.read(path, 4)
    notebook.cells = [c for c in notebook.cells if checks or not c.id.startswith("check_")]
    folder = {"metadata": {"path": path.parent}}
    NotebookClient(notebook, timeout=1200, resources=folder, coalesce_streams=True).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    return "\n".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_student_notebook_is_current(course, assignment):
    stale = course.starter(assignment).read_bytes() != generate(course, assignment)
    assert not stale, "run `autograder release --out DIR` and commit assignments/"


@pytest.mark.parametrize(
    "assignment",
    ["01_cells", *(pytest.param(name, marks=pytest.mark.slow) for name in ASSIGNMENTS[1:])],
)
def test_verify_passes(course, assignment):
    assert verify(course, [assignment], best_available())[1] == []


@pytest.mark.slow
def test_verify_finds_a_weak_suite_and_a_stale_mistake(course, tmp_path):
    own = small_course(course, tmp_path)
    (own.suite("hidden", "01_cells") / "mistakes.yml").write_text(
        "sigmoid:\n"
        "  harmless: {hint: Hm., edit: {'(0, -x))': '(-x, 0))'}}\n"
        "  stale: {hint: Hm., edit: {'no such text': ''}}\n",
        encoding="utf-8",
    )
    (own.suite("hidden", "01_cells") / "test_weak.py").write_text(
        "from autograder.testing import claim\n"
        "@claim('sigmoid')\ndef test_runs(student):\n    'It runs.'\n    student.sigmoid(0)\n",
        encoding="utf-8",
    )
    problems = "\n".join(verify(Course.load(tmp_path), ["01_cells"], best_available())[1])
    assert "harmless is not caught" in problems
    assert "stale cannot be made" in problems
    assert "sigmoid: `return 'text'` should earn nothing" in problems


def cells_of(course, assignment, kind):
    return [c for c in nbformat.read(course.solution(assignment), 4).cells if c.cell_type == kind]


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_figure_is_inside_the_notebook_in_a_form_that_colab_shows(course, assignment):
    for cell in cells_of(course, assignment, "markdown"):
        assert not cell.get("attachments"), cell.id
        for description, address in re.findall(r"!\[([^\]]*)\]\(([^)]*)\)", cell.source):
            kind, _, data = address.partition(",")
            assert description and kind == "data:image/png;base64", cell.id
            assert base64.b64decode(data, validate=True).startswith(b"\x89PNG"), cell.id


@pytest.mark.parametrize(
    ("assignment", "scoreboard"),
    [("03_nifty", "forecasts"), ("04_ner", "predictions"), ("05_fraud", "results")],
)
def test_running_a_scoring_cell_again_drops_no_other_score(course, assignment, scoreboard):
    def assigns(node):
        return isinstance(node, ast.Name) and (node.id, type(node.ctx)) == (scoreboard, ast.Store)

    trees = [ast.parse(cell.source) for cell in cells_of(course, assignment, "code")]
    starts = [ast.unparse(tree) for tree in trees if any(map(assigns, ast.walk(tree)))]
    assert starts == [f"{scoreboard} = {{}}"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("exercise", "today", "earlier"),
    [
        ("build_recall_model", "global_clipnorm=", "clipnorm="),
        ("train_forecaster", ", min_delta=0", ""),
    ],
)
def test_the_answer_to_an_earlier_handout_keeps_full_marks(course, grade, exercise, today, earlier):
    assignment = home_of(course, exercise)
    (source,) = (c.source for c in cells_of(course, assignment, "code") if c.id == exercise)
    assert today in source
    cells = answering(course, **{exercise: source.replace(today, earlier)})
    assert grade(cells, assignment, [exercise]).exercises[exercise].status == "passed"


def test_an_untouched_notebook_stops_at_its_first_stub(course):
    with pytest.raises(CellExecutionError, match="Your turn: write sigmoid"):
        execute(course.starter("01_cells"))


def assert_checks_passed(course, assignment, printed):
    for exercise in course.config.assignments[assignment].exercises:
        assert re.search(rf"{exercise}: (\d+) of \1 public checks passed", printed), exercise


@pytest.mark.parametrize(
    "assignment",
    ["01_cells", *(pytest.param(name, marks=pytest.mark.slow) for name in ASSIGNMENTS[1:])],
)
def test_the_solution_runs_in_a_kernel(course, assignment):
    printed = execute(course.solution(assignment))
    assert_checks_passed(course, assignment, printed)
    if assignment in CONCLUSIONS:
        CONCLUSIONS[assignment](printed)


@pytest.mark.slow
def test_the_forecaster_on_the_real_index(course, shared, tmp_path, monkeypatch):
    source = shared / "data/nifty/nifty50_daily_2015_2024.csv"
    assert run("data", "nifty", source, "--out", tmp_path / "nifty.csv").returncode == 0
    monkeypatch.setenv("AUTOGRADER_REAL_DATA", str(tmp_path))
    printed = execute(course.solution("03_nifty"), checks=False)
    naive = re.search(r"tomorrow = today\D+(\d+)", printed)
    on_returns = re.search(r"log returns\D+(\d+)", printed)
    assert int(naive[1]) == 116
    assert abs(int(on_returns[1]) - 116) <= 5
    CONCLUSIONS["03_nifty"](printed)


@pytest.mark.slow
def test_the_tagger_on_real_news_tweets_and_hindi(course, shared, tmp_path, monkeypatch):
    corpora = {
        "news.conll": "worldwide_india_per_org_loc.conll",
        "hinglish.conll": "hinglish_tweets_singh2018.csv",
        "hindi.conll": "hiner/validation.conll",
    }
    for name, source in corpora.items():
        done = run("data", "ner", shared / "data/ner" / source, "--out", tmp_path / name)
        assert done.returncode == 0
    monkeypatch.setenv("AUTOGRADER_REAL_DATA", str(tmp_path))
    printed = execute(course.solution("04_ner"), checks=False)
    assert "model-written" not in printed

    def f1(tagger):
        return [float(score) for score in re.findall(rf"{tagger}  .* ([\d.]+)", printed)]

    assert f1("four views, legal tags")[-1] >= 0.70
    assert f1("four views, trained on Hinglish")[-1] >= 0.60
    assert f1("four views, trained on Hindi")[-1] > f1("lookup table")[-1]
    CONCLUSIONS["04_ner"](printed)
