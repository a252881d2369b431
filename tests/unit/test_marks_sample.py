"""Seeded samples of the benchmarks, so that a change cannot quietly worsen the marks."""

import json
import random
from importlib import import_module
from statistics import mean

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def benchmark_module(course, monkeypatch):
    monkeypatch.syspath_prepend(course.root / "benchmarks")
    return import_module


def test_labelled_answers_get_fair_marks_and_true_lines(course, benchmark_module):
    slips = benchmark_module("slips")
    lines = (course.root / "benchmarks/slips.jsonl").read_bytes().splitlines()
    answers = list(map(json.loads, lines))
    graded = slips.grade(course, random.Random(0).sample(answers, 36))
    right, junk = ([g for g in graded if g.answer["kind"] == k] for k in ("right", "little"))
    real = [g for g in graded if g.answer["kind"] not in ("right", "little")]
    assert {g.percent for g in right} == {100}
    assert max(g.percent for g in junk) <= slips.JUNK_LIMIT
    assert max(g.percent for g in real) < 100
    assert mean(abs(g.error) for g in real + junk) <= 8
    assert mean(g.true_line for g in real) >= 0.8
    assert mean(g.innocent_line for g in real) <= 0.2


def test_a_swapped_operator_marks_its_own_line_alone(course, benchmark_module):
    wrong, failing = benchmark_module("swaps").misplaced(course, ["01_cells", "06_text"], 40)
    assert failing >= 35
    assert wrong == []
