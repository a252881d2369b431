"""Model-written, model-labelled answers: right ones get full marks, wrong ones are told why.

tests/unit/answers/*.yml maps an exercise to named answers, each with its `code`. A wrong one also
has `says`, a regular expression that its feedback must match.
"""

import json
import re
from pathlib import Path

import pytest
import yaml

from samples import answering, home_of, lost_marks

NO_SEARCH = ("hidden", False)  # test_slips.py covers the search, which would be slow here.
ANSWERS = [
    pytest.param(exercise, answer, id=f"{path.stem}/{exercise}/{name}", marks=marks)
    for path in sorted(Path(__file__).with_name("answers").glob("*.yml"))
    for exercise, answers in yaml.safe_load(path.read_bytes()).items()
    for name, answer in answers.items()
    for marks in [[pytest.mark.slow] if answer.get("slow") else []]
]


@pytest.mark.parametrize(("exercise", "answer"), ANSWERS)
def test_answer(course, grade, exercise, answer):
    cells = answering(course, **{exercise: answer["code"]})
    result = grade(cells, home_of(course, exercise), [exercise], *NO_SEARCH).exercises[exercise]
    if "says" in answer:
        assert (result.status, result.score < result.max_score) == ("failed", True), result.feedback
        says, feedback = (text.replace("`", "") for text in (answer["says"], result.feedback))
        assert re.search(says, feedback), result.feedback
    else:
        assert result.score == result.max_score, result.feedback


@pytest.mark.slow
def test_labelled_answers_cost_only_their_own_exercise(course, grade, shared):
    misjudged = {}
    lines = (shared / "answers.jsonl").read_text(encoding="utf-8").splitlines()
    for answer in map(json.loads, lines):
        exercise = answer["function"]
        cells = answering(course, **{exercise: answer["code"]})
        verdict = grade(cells, home_of(course, exercise), (), *NO_SEARCH)
        if lost_marks(verdict) != ({} if answer["correct"] else {exercise: "failed"}):
            misjudged[answer["id"]] = lost_marks(verdict)
    assert len(lines) >= 84
    assert misjudged == {}
