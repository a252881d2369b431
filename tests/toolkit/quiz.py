"""Multiple-choice answers, and each student's own version. docs/versions.md explains both."""

import re
from functools import cache
from pathlib import Path

from autograder.core import versions
from autograder.core.course import Course
from autograder.testing import Failure
from autograder.worker.process import GraderFault
from toolkit.quiz_probe import declared

RIGHT = None  # In a key, in place of a hint.


def chosen(answers, question):
    """The letter given for a question. "B", " b. " and "(b)" all mean b."""
    if not isinstance(answers, dict):
        raise Failure(f'The result should be a dict, such as {{"{question}": "a"}}.')
    given = {str(key).strip().lower().removeprefix("q"): value for key, value in answers.items()}
    letter = given.get(question.removeprefix("q"))
    match = isinstance(letter, str) and re.fullmatch(r"[\s(]*([a-d])[\s.)]*", letter.lower())
    if not match:
        raise Failure(f'{question} needs exactly one of "a", "b", "c" and "d".')
    return match[1]


def assert_choice(answers, question, right, hints):
    """Judge a question that is the same for everyone. `hints` has one for each wrong letter."""
    if set(hints) != set("abcd") - {right}:
        raise ValueError(f"{question} needs a hint for each wrong choice")
    letter = chosen(answers, question)
    if letter != right:
        # The hint is in the message too, so that it is shown for every wrong question.
        raise Failure(
            f"You chose {letter} for {question}. {hints[letter]}",
            hint=hints[letter],
            mistake=f"{question}-{letter}",
        )


def assert_drawn(student, quiz, place, keys, also_right=()):
    """Judge the question that this student drew for a place, such as "q1".

    `keys` has each question of the pool by name: for each of its letters, a hint or RIGHT.
    `also_right` lists further choices that earn the marks, each as (name, letter in the pool).
    """
    version = version_of(student, quiz)
    _require_every_key(version.pools.questions[place], keys)
    drawn = version.question(place)
    letter = chosen(getattr(student, quiz)(), place)
    hint = keys[drawn.name][drawn.letters[letter]]
    if hint is not RIGHT and (drawn.name, drawn.letters[letter]) not in also_right:
        quoted = f": “{drawn.choice(letter)}”" if version.student else "."
        # A mistake is named by the pool's letter, so that the class report can count it.
        first = drawn.name == next(iter(version.pools.questions[place]))
        question = place if first else f"{place}-{drawn.name}"
        raise Failure(
            f"You chose {letter} for {place}{quoted} {hint}",
            hint=hint,
            mistake=f"{question}-{drawn.letters[letter]}",
        )


def version_of(student, exercise):
    """The version that the notebook declares. One from another edition is left to a person."""
    seed, pools, current = _published(exercise)
    match student.probe(declared):
        case (typed, str(stamp)):
            own = versions.folded(typed)
        case _:
            own = stamp = ""
    if own and stamp and stamp != current:
        raise GraderFault(
            f"The notebook's EDITION is not the course's ({current}), so its student may have seen "
            "another version. Restore the seeds.public and versions.yml that it was handed out "
            "with, or mark this by hand."
        )
    return versions.Version(pools, seed, own)


@cache
def _published(exercise):
    course = Course.load(Path(__file__).parents[2])
    (home,) = (a for a, spec in course.config.assignments.items() if exercise in spec.exercises)
    seed, pools = course.config.seeds.public, versions.load_pools(course, home)
    return seed, pools[exercise], versions.edition(seed, pools)


def _require_every_key(pool, keys):
    """Checked for all of the pool, so that `verify` finds a gap that only some students meet."""
    for name in sorted(pool.keys() ^ keys.keys()):
        raise GraderFault(f"The question {name} must be in both versions.yml and its hidden test.")
    for name, key in keys.items():
        hints = [hint for hint in key.values() if hint is not RIGHT]
        if set(key) != set(versions.LETTERS) or len(hints) != 3 or not all(hints):
            raise GraderFault(f"The key of {name} needs one RIGHT, and three hints, for a to d.")
