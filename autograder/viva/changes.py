"""Questions about a line that is changed, removed or moved."""

import ast
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from random import Random
from typing import NamedTuple

from autograder.testing.trees import same
from autograder.viva.edits import Edit, edits, moves, variables
from autograder.viva.listing import Listing
from autograder.viva.questions import Question, Worth
from autograder.viva.wording import difference, literal
from autograder.viva.working import Outcome, WorkingAnswer

_FEWEST_LINES = 3  # That could hold the change. With fewer, a guess is as good as an answer.
_MOST_TRIED = 40  # Slips, for one answer.
_MOST_PROOFS = 4
_MOST_WORK = 2_000_000  # Lines and calls that ruling out the other lines may take: a few seconds.
_LONGEST_EXAMPLE = 200  # Characters.
_ALIKE = 0.85
_TWIN_WEIGHT = 0.02
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_UNSET = ("NameError", "UnboundLocalError")


class Effect(NamedTuple):
    """What an edit does in most cases."""

    words: str
    example: str  # A public case that shows it, if one is short enough to print.
    error: str  # The exception's type, or "".
    line: int  # That raises it.
    broken: list[int]  # The cases that it changes.
    is_clear: bool  # No case is an error where another is a wrong result.


class Planted(NamedTuple):
    question: Question
    listing: Listing
    line: int


def _effect(answer: WorkingAnswer, version: Listing) -> Effect | None:
    """None unless at least half of the cases go wrong in one way, so that a reader would see it."""
    found: dict[int, tuple[str, str, int]] = {}
    outcomes = answer.outcomes(version)
    for number, (right, got) in enumerate(zip(answer.right, outcomes, strict=True)):
        if got.kind == "raised" and right.kind == "returned":
            found[number] = (
                f"stops with {_article(got.value)} {got.value}",
                got.value,
                got.number,
            )
        elif got.kind == "endless" and right.kind == "returned":
            return None
        elif got.kind == right.kind == "returned" and not same(right.value, got.value):
            found[number] = (_difference(answer, number, got), "", 0)
    if not found:
        return None
    (words, error, line), count = Counter(found.values()).most_common(1)[0]
    if 2 * count < len(answer.right):
        return None
    typical = [case for case, effect in found.items() if effect[0] == words]
    is_clear = len({effect[1:] for effect in found.values()}) == 1
    when = "" if count == len(answer.right) else " on many inputs"
    words = words + when if error else f"runs, but{when} {words}"
    examples = [_example(answer, case, outcomes[case]) for case in typical]
    example = min(filter(None, examples), key=len, default="")
    return Effect(words, example, error, line, list(found), is_clear)


def _example(answer: WorkingAnswer, case: int, got: Outcome) -> str:
    function, arguments, public = answer.cases[case]
    if not (public and arguments and got.kind == "returned"):
        return ""
    values = [literal(value) for value in arguments[0]]
    values += [f"{name}={literal(value)}" for name, value in arguments[1].items()]
    wrong, right = literal(got.value), literal(answer.right[case].value)
    call = f"{function}({', '.join(values)})"
    text = f" For example, `{call}` gives `{wrong}`, and should give `{right}`."
    return (
        text if len(text) <= _LONGEST_EXAMPLE and wrong != right and "Opaque(" not in text else ""
    )


def _article(word: str) -> str:
    return "an" if word[0] in "AEIOU" else "a"


def _difference(answer: WorkingAnswer, case: int, got: Outcome) -> str:
    """In the student's names for what the answer returns."""
    right = answer.right[case].value
    if definition := answer.definition(answer.cases[case].function):
        last = definition.body[-1]
        value = last.value if isinstance(last, ast.Return) else None
        parts = value.elts if isinstance(value, ast.Tuple) else [value]
        if len(parts) == 1 or len(parts) > len(_ORDINALS):
            names = [f"`{value.id}`" if isinstance(value, ast.Name) else "the result"]
        else:
            names = [
                f"`{part.id}`" if isinstance(part, ast.Name) else f"the {ordinal} result"
                for ordinal, part in zip(_ORDINALS, parts, strict=False)
            ]
        return difference(right, got.value, names)
    if answer.variables:
        return difference(right, got.value, [f"`{name}`" for name in answer.variables])
    return "its results are wrong"


def _outline(line: str) -> str:
    return re.sub(r"[\w.]+", "_", line.strip())


def gives_away(shown: Collection[str], line: str) -> bool:
    """Whether one of the shown lines is so like this one that a change to it would stand out."""
    return bool(get_close_matches(line.strip(), [text.strip() for text in shown], 1, _ALIKE))


def _in_turn(
    slips: list[Edit], listing: Listing, elsewhere: Collection[str], chance: Random
) -> list[Edit]:
    """Shuffled, so that a rule with many edits does not crowd out the others.

    A line that looks like another is seldom first: a break in a pattern is seen without thought.
    """
    outlines = Counter(map(_outline, [*listing.texts, *elsewhere]))
    per_rule = Counter(slip.rule for slip in slips)

    def weight(slip: Edit) -> float:
        has_twin = outlines[_outline(listing.texts[slip.line - 1])] > 1
        return (_TWIN_WEIGHT if has_twin else 1) / math.sqrt(per_rule[slip.rule])

    return sorted(slips, key=lambda slip: chance.expovariate(weight(slip)))


def plant(
    answer: WorkingAnswer, chance: Random, elsewhere: Collection[str], shown: Collection[str]
) -> Planted | None:
    """Change one line, so that a claim fails and no small edit of any other line undoes that.

    `elsewhere` has the lines of the student's other answers, and `shown` those that are on the
    page already, which would give the change away.
    """
    listing = answer.listing
    slips = [edit for edit in edits(listing) if edit.rule]
    lines = len({slip.line for slip in slips})
    if lines < _FEWEST_LINES:
        return None
    texts = [text.strip() for text in listing.texts]
    given = {
        n for n, text in enumerate(texts, 1) if texts.count(text) > 1 or gives_away(shown, text)
    }
    slips = [slip for slip in slips if slip.line not in given]
    proofs = 0
    slips = _in_turn(slips, listing, elsewhere, chance)[:_MOST_TRIED]
    for slip, effect in _with_effects(answer, slips):
        changed = listing.with_line(slip.line, slip.text)
        mends = [edit for edit in edits(changed) if edit.line != slip.line]
        work = len(mends) * answer.right[effect.broken[0]].number
        if work > _MOST_WORK or (proofs := proofs + 1) > _MOST_PROOFS:
            return None
        if not answer.any_mends(changed, mends, effect.broken) and (
            claim := answer.failed_claim(changed)
        ):
            question = Question(
                kind="change",
                topic="the changed line",
                ask=f"We changed one line of this code. Now it {effect.words}.{effect.example} "
                "Which line did we change, and what should it say?",
                key=f"Line {slip.line}. It was `{listing.texts[slip.line - 1].strip()}`, and is "
                f"printed as `{slip.text.strip()}`. That fails “{claim}”",
                worth=Worth.GOOD if lines > _FEWEST_LINES and not effect.error else Worth.FAIR,
            )
            return Planted(question, changed, slip.line)
    return None


def _with_effects(answer: WorkingAnswer, slips: Sequence[Edit]) -> Iterator[tuple[Edit, Effect]]:
    """Those that give a wrong result, and then those that raise."""
    raising = []
    for slip in slips:
        if effect := _effect(answer, answer.listing.with_line(slip.line, slip.text)):
            if "wrong type" in effect.words:  # A dropped conversion shows no understanding.
                continue
            if not effect.error:
                yield slip, effect
            elif slip.rule != "name" and effect.error not in (*_UNSET, "SyntaxError"):
                raising.append((slip, effect))
    yield from raising


def moved(answer: WorkingAnswer, chance: Random, taken: Collection[int] = ()) -> Question | None:
    """What goes wrong without a line, or with it elsewhere. The `taken` lines have a question."""
    options = [move for move in moves(answer.listing) if move.lines[0] not in taken]
    chance.shuffle(options)
    found = []
    for move in options[:_MOST_TRIED]:
        effect = _effect(answer, move.listing)
        if not effect or not effect.is_clear or (effect.error and not effect.line):
            continue
        # It would then read a built-in, or a notebook's variable that the page does not show.
        if effect.error not in _UNSET and variables(move.listing) != variables(answer.listing):
            continue
        is_return = answer.listing.texts[move.lines[0] - 1].split()[0] == "return"
        if effect.error in _UNSET or (is_return and not move.why) or "`None`" in effect.words:
            worth = Worth.EASY
        else:
            worth = Worth.GOOD if move.why and not effect.error else Worth.FAIR
        found.append((worth, move, effect))
    found.sort(key=lambda option: -option[0])
    for worth, move, effect in found[:_MOST_PROOFS]:
        if answer.failed_claim(move.listing):
            where = f", at line {move.numbers[effect.line - 1]}" if effect.error else ""
            return Question(
                kind="move",
                topic=f"if {move.words}",
                ask=f"Suppose that {move.words}. What goes wrong, and why? "
                "Name the line that raises an error, or say what is wrong with the result.",
                lines=list(move.lines),
                key=f"{move.why} The code {effect.words}{where}.{effect.example}".lstrip(),
                worth=worth,
            )
    return None
