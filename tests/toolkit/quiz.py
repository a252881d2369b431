"""Multiple-choice answers: a dict from question to letter."""

import re

from autograder.testing import Failure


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
    """`hints` has one for each wrong letter."""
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
