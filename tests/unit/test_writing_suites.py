"""Classes, tables, exceptions, fixtures and shared claims, from a suite's file to a grade."""

import builtins
import subprocess
import sys
from contextlib import closing

import pytest

from autograder.core.course import Course
from autograder.grading import snapshot
from autograder.runners.jobs import Job, Plan, ProcessPool, secrets_of
from autograder.testing.failure import AnswerRaised, answer_raised
from autograder.worker.messages import Raised
from autograder.worker.sandbox import best_available
from samples import code, lost_marks, notebook

CONFIG = """
format: 1
course_id: toy
title: Toy
seeds: {hidden: 123456789, public: 1}
assignments:
  toy:
    title: Toy
    notebook: toy.ipynb
    exercises:
      Mean: {points: 2}
      totals: {points: 1}
      root: {points: 2}
      side: {points: 1, requires: [root]}
      names: {points: 1}
"""
SOLUTION = """
import numpy as np
import pandas as pd

class Mean:
    def __init__(self, rate):
        self.rate, self.value = rate, 0.0
    def __call__(self, x):
        self.value += self.rate * (x - self.value)
        return self.value
    def reset(self):
        self.value = 0.0

def totals(sales):
    return sales.groupby("city")[["sold"]].sum()

def root(x):
    if x < 0:
        raise ValueError("x is negative")
    return x**0.5

def side(area):
    return root(area)

def names(count):
    return ["a"] * count
"""
SHARED = '''
import pandas as pd
import pytest
from autograder.testing import assert_close, assert_unchanged, claim

@claim("Mean")
def test_remembers(student, reference, rng, size):
    """It remembers."""
    theirs, ours = student.Mean(0.25), reference.Mean(0.25)
    for x in rng.normal(size=(3, size)):
        assert_close(theirs(x), ours(x), "mean(x)")
    assert_unchanged(student)

@claim("Mean")
def test_resets(student):
    """It forgets."""
    mean = student.Mean(rate=0.5)
    mean(4)
    assert_close(mean.value, 2.0, "value")
    mean.reset()
    assert_close(mean.value, 0.0, "value")

@claim("totals")
def test_totals(student, reference, rng, size):
    """It adds up."""
    sales = pd.DataFrame({"city": ["Pune", "Goa"] * size, "sold": rng.normal(size=2 * size)})
    assert_close(student.totals(sales), reference.totals(sales), "totals")
    assert_unchanged(student)

@claim("root")
def test_refuses(student, size):
    """It refuses."""
    with pytest.raises(ValueError, match="negative"):
        student.root(-size)

@claim("root")
def test_refuses_without_a_fixture(student):
    """It refuses this too."""
    with pytest.raises(ValueError, match="negative"):
        student.root(-1)

@claim("side")
def test_passes_the_refusal_on(student):
    """A negative area is refused in root's words."""
    with pytest.raises(ValueError, match="^x is negative$"):
        student.side(-1)

@claim("names")
def test_names(student):
    """It is a list."""
    assert student.names(2) == ["a", "a"]
'''
FIXTURE = "import pytest\n@pytest.fixture\ndef size():\n    yield {}\n"


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    root = tmp_path_factory.mktemp("toy")
    files = {
        "grading.yml": CONFIG,
        "solutions/toy/toy.ipynb": notebook([code(SOLUTION)]).decode(),
        "tests/toolkit/__init__.py": "",
        "tests/toolkit/claims.py": SHARED,
        "tests/hidden/toy/test_toy.py": "from toolkit.claims import *",
        "tests/hidden/toy/conftest.py": "import toolkit\n" + FIXTURE.format(7),
        "tests/public/toy/test_toy.py": "from toolkit.claims import *\n" + FIXTURE.format(2),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return Course.load(root)


@pytest.fixture(scope="module")
def edited(toy):
    plan = Plan(snapshot.take(toy, ["toy"]), ("toy",), best_available(), secrets_of(toy.root))
    with closing(ProcessPool(plan)) as pool:
        yield lambda old, new, *more: pool.grade(
            Job("toy", [code(SOLUTION.replace(old, new)), *map(code, more)])
        )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ('["a"] * count', 'pd.Series(["a"] * count)'),  # No labels are asked for.
        ("raise ValueError(", "raise type('Own', (ValueError,), {})("),
    ],
)
def test_right_answers_pass(edited, old, new):
    verdict = edited(old, new)
    assert (lost_marks(verdict), verdict.flags) == ({}, [])


@pytest.mark.parametrize(
    ("old", "new", "exercise", "words"),
    [
        ("self.value += self.rate", "self.value += 1", "Mean", "mean(x) has the right shape"),
        ("def reset", "def clear", "Mean", "AttributeError"),
        (".sum()", ".sum().set_axis(['total'], axis=1)", "totals", "wrong column labels"),
        (".sum()", ".sum()[::-1]", "totals", "rows in the wrong order"),
        (".sum()", ".sum().to_numpy()", "totals", "should be a DataFrame, but it is an array"),
        (".sum()", ".mean()", "totals", "Column 1 of totals"),
        (".sum()", "", "totals", "It is a DataFrameGroupBy"),
        ("return sales", "sales['n'] = 1\n    return sales", "totals", "its argument sales"),
        ("x < 0", "False", "root", "should raise ValueError"),
        ("ValueError", "KeyError", "root", "raised KeyError"),
        ('"x is negative"', "x", "root", "with another message"),
    ],
)
def test_wrong_answers_are_told_why(edited, old, new, exercise, words):
    verdict = edited(old, new)
    assert lost_marks(verdict) == {exercise: "failed"}
    assert words in verdict.exercises[exercise].feedback
    assert "'-7'" not in verdict.exercises[exercise].feedback  # The hidden case.


def test_an_exercise_that_was_renamed_after_release_is_noticed(edited):
    assert not edited("def names(", "def labels(").outdated
    verdict = edited("def names(", "def labels(", 'check("labels")')
    assert lost_marks(verdict) == {"names": "not_attempted"}
    assert "renamed" in verdict.outdated["names"]


def test_any_name_of_an_exception_makes_a_failure():
    for name in [*vars(builtins), "Unheard"]:
        failure = answer_raised(Raised(name, f"{name}: why"))
        assert isinstance(failure, AnswerRaised)
        assert str(failure) == "why"


@pytest.mark.parametrize(
    ("folder", "arguments", "passed"),
    [(".", ["tests/hidden/toy"], 7), (".", [], 14), ("tests/public/toy", ["-k", "resets"], 1)],
)
def test_a_suite_runs_under_plain_pytest(toy, folder, arguments, passed):
    command = [sys.executable, "-m", "pytest", "--strict-markers", *arguments]
    done = subprocess.run(command, cwd=toy.root / folder, capture_output=True, text=True)
    assert (done.returncode, f" {passed} passed" in done.stdout) == (0, True), done.stdout
