"""The example in docs/pytorch.md. PyTorch is no dependency of ours, so .ci/pytorch runs this."""

import re
from contextlib import closing
from importlib.util import find_spec

import pytest
from import_samples import blank_course, save
from nbformat.v4 import new_code_cell

from autograder.authoring import starters
from autograder.core.course import Course
from autograder.grading import snapshot
from autograder.runners.jobs import Job, Plan, ProcessPool, secrets_of
from autograder.worker.sandbox import best_available
from samples import lost_marks, run, solution

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch")]
ENTRY = """\
  nets:
    title: Nets
    notebook: nets.ipynb
    preload: [torch, sklearn.linear_model]
    exercises: {hinge: {points: 4}, Gate: {points: 4}, fit_ridge: {points: 4}}
"""


@pytest.fixture(scope="module")
def nets(course, tmp_path_factory):
    page = (course.root / "docs/pytorch.md").read_text(encoding="utf-8")
    *cells, suite = re.findall(r"(?s)```python\n(.*?)\n```", page)
    cells += (f'check("{name}")' for name in ("hinge", "Gate", "fit_ridge"))
    root = blank_course(course, tmp_path_factory.mktemp("nets")).root
    (root / "grading.yml").write_text((root / "grading.yml").read_text() + ENTRY)
    save(root / "solutions/nets/nets.ipynb", list(map(new_code_cell, cells)))
    for visibility in ("hidden", "public"):
        (root / f"tests/{visibility}/nets").mkdir(parents=True)
        text = f'"""The {visibility} suite."""\n{suite}'
        (root / f"tests/{visibility}/nets/test_nets.py").write_text(text)
    starters.refresh(Course.load(root))
    return Course.load(root)


@pytest.fixture(scope="module")
def edited(nets):
    def grade(*edits):
        cells = solution(nets, "nets")
        for old, new in edits:
            assert any(old in cell.source for cell in cells)
            cells = [cell._replace(source=cell.source.replace(old, new)) for cell in cells]
        return pool.grade(Job("nets", tuple(cells)))

    plan = Plan(snapshot.take(nets, ["nets"]), ("nets",), best_available(), secrets_of(nets.root))
    with closing(ProcessPool(plan)) as pool:
        yield grade


def test_right_answers_in_other_words_pass(edited):
    verdict = edited(
        ("margins.clamp(min=0).mean()", "torch.relu(margins).sum() / len(scores)"),
        ("tanh(self.value(x)) * torch.sigmoid(self.gate", "tanh(self.b(x)) * torch.sigmoid(self.a"),
        ("self.value =", "self.a ="),
        ("self.gate =", "self.b ="),
    )
    assert lost_marks(verdict) == {}


@pytest.mark.parametrize(
    ("exercise", "old", "new"),
    [
        ("hinge", "1 - signs * scores", "1 + signs * scores"),
        ("Gate", "* torch.sigmoid(", "+ torch.sigmoid("),
        ("fit_ridge", "fit_intercept=False", "fit_intercept=True"),
    ],
)
def test_a_slip_is_found(edited, exercise, old, new):
    verdict = edited((old, new))
    result = verdict.exercises[exercise]
    assert list(lost_marks(verdict)) == [exercise] and result.score >= 2
    assert [new in line.text for line in result.lines] == [True]


@pytest.mark.parametrize(
    ("exercise", "old", "new", "said"),
    [
        ("hinge", "signs * scores", "signs * scores.detach()", "No gradient reaches"),
        ("Gate", "self.gate(x))", "self.gate(x)).detach()", "No gradient reaches parameter"),
        ("Gate", "nn.Linear(inputs, units)", "nn.Linear(inputs, units, bias=False)", "shapes"),
    ],
)
def test_a_fault_that_the_output_does_not_show_is_named(edited, exercise, old, new, said):
    result = edited((old, new)).exercises[exercise]
    assert result.score < 4 and said in result.feedback


def test_the_kit_asks_for_a_pytorch_that_installs_and_no_tensorflow(nets, tmp_path):
    done = run("release", "--out", tmp_path, cwd=nets.root)
    assert done.returncode == 0, done.stdout + done.stderr
    needs = (tmp_path / "requirements.txt").read_text()
    assert re.search(r"(?m)^torch==[\d.]+$", needs) and "scikit-learn==" in needs
    assert "tensorflow" not in needs and "pandas" not in needs
