"""Inputs for the entity exercises, and comparisons that say in what way a result is wrong."""

import numpy as np

from autograder.testing import Failure, assert_close, assert_shape, unpack
from toolkit.ner_probe import with_stand_in

TAGS = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]
RESERVED = {"<PAD>": 0, "<UNK>": 1}
PLACEHOLDERS = {
    "<UPPER>": "that has capitals and no small letters",
    "<Title>": "that starts with a capital and has small letters",
    "<other>": "that fits neither of the table's first two rows",
}
_LETTERS = dict(zip(".PpGgLl", TAGS, strict=True))
_WORDS = [start + end for start in "bdghjkmnprstv" for end in ("al", "eena", "oru", "ithal")]


def words(rng, count):
    """Different words in small letters, never in alphabetical order or its reverse."""
    drawn = sorted(_WORDS[index] for index in rng.permutation(len(_WORDS))[:count])
    return drawn[1::2] + drawn[::2]


def vocabulary_of(known):
    """Ids that cannot be guessed from a word's place in the list or in the dict."""
    return RESERVED | {word: len(known) + 1 - place for place, word in enumerate(known)}


def tags(text):
    """Sentences of tags from shorthand: "Pp.|G" is [[B-PER, I-PER, O], [B-ORG]]. L is LOC."""
    return [[_LETTERS[letter] for letter in sentence] for sentence in text.split("|")]


def noisy_tags(rng, lengths):
    """Shorthand for well-formed true tags, and for a prediction that garbles a fifth of them."""
    chunks = ["P", "Pp", "Ggg", "G", "Ll", "L", ".", ".."]
    truth = "|".join("".join(chunks[k] for k in rng.integers(8, size=n)) for n in lengths)
    draws = rng.integers(5 * len(TAGS), size=len(truth))
    guess = (
        list(_LETTERS)[draw] if letter != "|" and draw < len(TAGS) else letter
        for letter, draw in zip(truth, draws, strict=True)
    )
    return truth, "".join(guess)


def _example(given, actual, expected):
    return f"Given {given!r:.350}\nYours: {actual!r:.350}\nRight: {expected!r:.350}"


def compare_vocabulary(student, reference, *args):
    actual, expected = student.build_vocabulary(*args), reference.build_vocabulary(*args)
    if not isinstance(actual, dict):
        assert_close(actual, expected, "The vocabulary")
    if fault := _vocabulary_fault(actual, expected):
        raise Failure(fault, detail=_example(args, actual, expected))


def _vocabulary_fault(actual, expected):
    if not all(isinstance(k, str) and isinstance(v, int | float) for k, v in actual.items()):
        return "The dict should have words as its keys and ids as its values."
    for name, number in RESERVED.items():
        if actual.get(name) != number:
            return f'The dict needs the key "{name}", spelt just so, with id {number}.'
    missing, extra = expected.keys() - actual.keys(), actual.keys() - expected.keys()
    if extra and all(len(word) == 1 for word in extra) and missing:
        return "The keys are single letters. One loop too many runs over a word itself."
    if missing and extra:
        return "Some words are missing, and there are keys that should not be there."
    if missing:
        return "A word that should have an id has none."
    if extra:
        return "The dict has a key that should have been left out."
    if len(set(actual.values())) < len(actual):
        return "Two keys share an id. Do the words start from 2, and does a repeat keep its id?"
    if set(actual.values()) != set(expected.values()):
        return "The ids have gaps. Only a word that is being added should use up a number."
    if actual != expected:
        return "The words and ids are all there, but not numbered in order of first appearance."
    return ""


def compare_ids(student, reference, *args):
    """Return the student's array, if its values are right."""
    result, expected = student.encode_and_pad(*args), reference.encode_and_pad(*args)
    actual = assert_shape(result, expected.shape, "The result", "N max_len")
    wrong = actual != expected
    if not wrong.any():
        return actual
    if sorted(actual.tolist()) == sorted(expected.tolist()):
        fault = "The rows are right, but they are not in the order of the sentences."
    elif np.array_equal(np.sort(actual), np.sort(expected)):
        fault = "Each row has the right ids in the wrong places. Words go first, and in order."
    elif (expected[wrong] == 0).all():
        fault = "The words are right, but the padding is not all zeros."
    elif (expected[wrong] == 1).all():
        fault = "The known words are right, but an unknown word does not get id 1."
    elif (actual[wrong] == 1).all():
        fault = "A word that is in the vocabulary gets the unknown id."
    elif not actual[wrong].any():
        fault = "Some words are lost: there is padding where their ids should be."
    else:
        fault = "Some places do not hold the id that the vocabulary gives their word."
    raise Failure(fault, detail=_example(args, actual.tolist(), expected.tolist()))


def _texts(value, name, kind):
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        hint = "It is None: check what your `return` is given." if value is None else ""
        raise Failure(f"{name} should be a list of {kind}.", hint, f"It is {value!r:.300}")
    return list(value)


def compare_tagging(student, reference, sentence, vocabulary, tag_names, max_len):
    args = (sentence, vocabulary, tag_names, max_len)
    result, expected = student.probe(with_stand_in, *args), reference.probe(with_stand_in, *args)
    actual = _texts(result, "The result", "tag names, with no ids, words or inner lists")
    if actual == expected:
        return
    if len(actual) != len(expected):
        fault = f"There are {'more' if len(actual) > len(expected) else 'fewer'} tags than words."
    elif actual[:max_len] == expected[:max_len]:
        fault = 'The words past max_len are not tagged "O".'
        if "0" in actual[max_len:]:
            fault += " Yours get the digit zero, not the letter."
    elif not set(actual) <= set(tag_names):
        fault = "Some items are not among tag_names."
    else:
        fault = (
            "There is one tag for each word, but not always the model's likeliest for that word."
        )
    raise Failure(fault, detail=_example(f"{sentence} and max_len {max_len}", actual, expected))


def compare_scores(student, reference, truth, guess, f1=True):
    """With `f1` off, a wrong formula for F1 is not charged again if the other two are right."""
    args = tags(truth), tags(guess)
    if list(map(len, args[0])) != list(map(len, args[1])):
        raise ValueError(f"{truth} and {guess} are not tags for the same sentences")
    result, expected = student.entity_f1(*args), np.array(reference.entity_f1(*args))
    names = "precision recall f1"
    scores = unpack(result.tolist() if isinstance(result, np.ndarray) else result, names)
    actual = np.array([assert_shape(score, (), "Each score") for score in scores], dtype=float)
    # Loose enough for float32, and for a tiny number added to each denominator.
    right = abs(actual - expected) < 1e-5
    if right.all() or (right[:2].all() and not f1):
        return
    if not np.isfinite(actual).all():
        fault = "A score is NaN or infinite. A ratio whose denominator is 0 should be 0.0."
    elif np.allclose(actual, 100 * expected, atol=0.01):
        fault = "The scores are percentages. They should run from 0 to 1."
    elif np.allclose(np.sort(actual), np.sort(expected), atol=1e-5):
        fault = "The three scores are there, but not in the order (precision, recall, f1)."
    elif np.allclose(actual, expected, atol=0.0051):
        fault = "The scores are close, but not exact. Do not round them or pad a denominator."
    elif right[:2].all():
        fault = "Precision and recall are right, but F1 does not follow from them by the formula."
    elif (actual[:2] > 1).any():
        fault = "A score is above 1. An entity is correct only if it is both true and predicted."
    elif right[1]:
        fault = "Recall is right, but precision is not: look at the count of predicted entities."
    elif right[0]:
        fault = "Precision is right, but recall is not: look at the count of true entities."
    else:
        fault = "Precision and recall are both wrong: look at the count of correct entities."
    given = f"true {args[0]}\n  and predicted {args[1]}"
    scores = f"Yours: {actual.round(5).tolist()}\nRight: {expected.round(5).tolist()}"
    raise Failure(fault, detail=f"Given {given:.900}\n{scores}")


def compare_masking(student, reference, *args):
    result, expected = student.mask_rare_words(*args), reference.mask_rare_words(*args)
    if not isinstance(result, list | tuple):
        assert_close(result, expected, "The result")
    rows = [[] if isinstance(row, np.ndarray) and not row.size else row for row in result]
    actual = [_texts(row, "Each item of the result", "words, for one sentence") for row in rows]
    if fault := _masking_fault(args[0], actual, expected):
        raise Failure(fault, detail=_example(args, actual, expected))


def _masking_fault(sentences, actual, expected):
    if len(actual) != len(expected):
        return "The result does not have one list for each sentence."
    for sentence, theirs, ours in zip(sentences, actual, expected, strict=True):
        if len(theirs) != len(ours):
            return "A sentence has changed its length, so its tags would no longer line up."
        for word, got, wanted in zip(sentence, theirs, ours, strict=True):
            if got == wanted:
                continue
            if wanted == word:
                return "A word that is common enough does not stay as it is."
            if got == word:
                return "A word whose count is below min_count is not replaced."
            if got not in PLACEHOLDERS:
                return f"A rare word should become one of {', '.join(PLACEHOLDERS)}, spelt just so."
            return f"A rare word {PLACEHOLDERS[wanted]} gets the wrong placeholder."
    return ""
