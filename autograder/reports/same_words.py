"""Groups of students whose written answers are nearly word for word the same. No score changes."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from autograder.core.results import StudentResult
from autograder.grading.snapshot import digest
from autograder.records import copying
from autograder.records.facts import Facts
from autograder.records.term import CACHE, Term

_FILE = f"{CACHE}/same-words-1.json"  # A change to the thresholds needs a new number.
_FEWEST_RUNS = 20  # Short right answers agree by chance.
_SHARE = 0.7  # Of the longer answer.
_COMMON = 30  # Distinct answers. A run that more of them have is a stock phrase.


class Alike(NamedTuple):
    question: str
    students: list[str]
    texts: list[str]  # Of the first two.


def of_class(
    opened: Term, facts: Facts, results: Sequence[StudentResult]
) -> dict[str, list[Alike]]:
    """By assignment, the largest group first. One member stands for those who hand in together."""
    known, kept = {}, {}  # The last run's groups and this one's, by a digest of the answers.
    with suppress(OSError, ValueError, TypeError):
        known = dict(json.loads((opened.out / _FILE).read_bytes()))
    found: dict[str, list[Alike]] = defaultdict(list)
    for assignment, spec in opened.course.config.assignments.items():
        owners = {r.assignments[assignment].hand_in: r.student for r in results[::-1]}
        works = {
            s: facts.work(facts.store.hand_ins[number]) for number, s in owners.items() if number
        }
        for name in spec.written if len(works) > 1 else ():
            texts = {student: works[student].answers.get(name, "") for student in sorted(works)}
            handout = facts.handout(assignment)
            key = digest([handout.digest, *texts, *texts.values()])
            kept[key] = known[key] if key in known else groups(texts, handout.secrets.given)
            found[assignment] += (Alike(name, g, [texts[s] for s in g[:2]]) for g in kept[key])
    opened.write(_FILE, json.dumps(kept))
    return found


def groups(texts: Mapping[str, str], given: copying.Runs) -> list[list[str]]:
    """Words that the handout has do not count, so quoting the question links nobody."""
    owners: dict[copying.Runs, list[str]] = defaultdict(list)
    for student, text in texts.items():
        if len(runs := copying.runs(text) - given) >= _FEWEST_RUNS:
            owners[runs].append(student)
    answers = list(owners)
    holders = defaultdict(list)
    for index, runs in enumerate(answers):
        for run in runs:
            holders[run].append(index)
    group_of = {index: {index} for index in range(len(answers))}
    for index, runs in enumerate(answers):
        rare = (holders[run] for run in runs if len(holders[run]) <= _COMMON)
        for other, shared in Counter(n for found in rare for n in found if n < index).items():
            if shared >= _SHARE * max(len(runs), len(answers[other])):
                joined = group_of[index] | group_of[other]
                group_of |= dict.fromkeys(joined, joined)
    found = (
        sorted(student for member in group for student in owners[answers[member]])
        for index, group in group_of.items()
        if index == min(group)
    )
    return sorted((group for group in found if len(group) > 1), key=lambda g: (-len(g), g))
