"""Inputs and checks for 05_fraud."""

from functools import lru_cache
from typing import Any

import numpy as np
from fraud_simulator import simulate

from autograder.testing import Failure, as_array, assert_close, assert_shape, assert_unchanged
from toolkit.fraud_probe import seeded

TRAINING_CARDS, NEW_CARDS = 6000, 8000
RECALL_PERCENT = 90
# The false alarms allowed, in per cent, and what to try if this is the first band missed.
BANDS = {
    42: "A sound model of the newest transaction alone does this well. Are the inputs rescaled, "
    "the newest transaction among them, and the training long enough for the loss to fall?",
    21: "That is the level of a model of one transaction. Does yours see the earlier ones, "
    "rescaled and then padded, and does it train long enough to use them?",
    10: "That is the level of the handout's LSTM. What would tell your model how a payment "
    "differs from this card's own habits?",
}


def histories(rng: Any, lengths: list[int], features: int) -> list[np.ndarray]:
    return [rng.normal(0, 2, (length, features)) for length in lengths]


def assert_batch(student: Any, reference: Any, cards: list[np.ndarray], length: int) -> None:
    """Compare `recent_history`, and say which rows or which padding went wrong."""
    expected = reference.recent_history(cards, length)
    batch = as_array(student.recent_history(cards, length), "The batch")
    if batch.ndim == 3 and batch.shape[2] > expected.shape[2] and not batch.any(axis=(0, 1)).all():
        hint = "Pad the rows only. np.pad pads every axis unless each is given its own widths."
        raise Failure("The batch has extra features, which are all zeros.", hint)
    assert_shape(batch, expected.shape, "The batch", "N length F")
    for card, rows, right in zip(cards, batch, expected, strict=True):
        if np.allclose(rows, right, atol=1e-5):
            continue
        padding = max(0, length - len(card))
        if padding and np.allclose(rows[padding:], card, atol=1e-5):
            message = "The transactions are in the right places, but the padding is not zeros."
            raise Failure(message, "Masking skips only rows of zeros.", mistake="padding-not-zero")
        found = np.isclose(rows[:, None], card[None], atol=1e-5).all(axis=2).any(axis=0)
        if found.any() and not found[-1] and not found[0]:
            raise Failure(
                "The newest transaction of a history is missing from the batch.",
                "It is the one being judged. Check where your slice or loop stops.",
                mistake="newest-left-out",
            )
    assert_close(batch, expected, "The batch", "N length F")


def assert_usual_batch(
    student: Any, reference: Any, rng: Any, lengths: list[int], length: int
) -> None:
    """Either of the handout's two widths will do, so that a fixed width is charged only once."""
    failures = []
    for features in (6, 7):
        try:
            assert_batch(student, reference, histories(rng, lengths, features), length)
        except Failure as failure:
            failures.append(failure)
    if len(failures) == 2:
        raise failures[0]


def scored(rng: Any, frauds: int, genuine: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels and distinct scores between 0 and 1, in no order.

    A genuine score lies between any two frauds', so a threshold one fraud out changes the count.
    """
    extra = rng.integers(0, frauds + 1, genuine - frauds - 1)
    places = np.concatenate([np.arange(frauds) + 0.5, np.arange(frauds + 1), extra])
    scores = (places + 0.3 + rng.uniform(-0.2, 0.2, len(places))) / (frauds + 1)
    order = rng.permutation(len(places))
    return (order < frauds).astype(int), scores[order]


def assert_count(student: Any, reference: Any, *arguments: Any) -> None:
    """Compare `false_positives_at_recall`."""
    count = student.false_positives_at_recall(*arguments)
    expected = reference.false_positives_at_recall(*arguments)
    if isinstance(count, float) and 0 < count < 1:
        hint = "Return how many false positives there are, without dividing by anything."
        raise Failure("The result is a fraction, not a count.", hint, mistake="rate-not-count")
    if isinstance(count, int | float) and expected < count == np.sum(arguments[0] == 0):
        hint = "That is what the lowest threshold gives. Take the highest that reaches the recall."
        raise Failure("Every genuine transaction is counted as a false positive.", hint)
    try:
        assert_close(count, expected, "The count")
    except Failure as failure:
        if not isinstance(count, int | float):
            raise
        # A count moves in steps, so the general search for ignored arguments would mislead.
        hint = (
            "It is too large: is the threshold too low, or is more counted than genuine alarms?"
            if count > expected
            else "It is too small: does your threshold really catch that share of the frauds?"
        )
        raise Failure(failure.message, hint, failure.detail) from None


def assert_default_recall(student: Any, labels: np.ndarray, scores: np.ndarray) -> None:
    """Compared with the answer's own count, so that a wrong count is not charged again."""
    given = student.false_positives_at_recall(labels, scores, RECALL_PERCENT / 100)
    default = student.false_positives_at_recall(labels, scores)
    if not np.array_equal(as_array(given, "The count"), as_array(default, "The count")):
        hint = "Keep the def line as it was given."
        raise Failure("The default recall is not 0.9.", hint, mistake="default-changed")


@lru_cache(maxsize=2)
def _problem(seed: int) -> tuple[tuple[Any, ...], np.ndarray]:
    """The arguments of `fraud_scores`, and the new cards' labels, which it never gets."""
    # The frauds set the threshold, so having more of them takes most of the luck out of a band.
    new_cards, new_labels = simulate(NEW_CARDS, 2 * seed + 1, fraud_share=0.5)
    return (*simulate(TRAINING_CARDS, 2 * seed), new_cards), new_labels


def assert_scores_are_usable(student: Any, seed: int) -> None:
    result = student.probe(seeded, *_problem(seed)[0])
    _scores(result)
    assert_shape(result, (NEW_CARDS,), "The result", "M")
    assert_unchanged(student)


def _scores(result: Any) -> np.ndarray:
    scores = as_array(result, "The result").astype(float)
    if scores.shape == (NEW_CARDS, 2):
        hint = "predict_proba gives a column for each class. Return only the one for fraud."
        raise Failure("There are two scores for each card.", hint, mistake="both-classes")
    if len(np.atleast_1d(scores)) == TRAINING_CARDS:
        hint = "Train on histories, but score new_histories."
        raise Failure("There is a score for each training card.", hint, mistake="scores-old-cards")
    # Keras's (M, 1) is charged once, for its shape, and still earns its bands.
    scores = assert_shape(scores.squeeze(), (NEW_CARDS,), "The result", "M")
    if not np.isfinite(scores).all():
        hint = "Look for the log of 0, the mean of no rows, or a division by a spread of 0."
        raise Failure("Some scores are NaN or infinite.", hint, mistake="scores-not-finite")
    return scores


def percent_caught(labels: np.ndarray, scores: np.ndarray, percent_allowed: int) -> float:
    """The best recall with at most this share of the genuine cards raising an alarm."""
    spared = np.percentile(scores[labels == 0], 100 - percent_allowed, method="inverted_cdf")
    return 100 * np.count_nonzero(scores[labels == 1] > spared) / labels.sum()


def assert_band(student: Any, seed: int, band: int, public: bool = False) -> None:
    """Every band makes the same call, so the answer is trained once."""
    arguments, labels = _problem(seed)
    scores = _scores(student.probe(seeded, *arguments))
    caught = percent_caught(labels, scores, band)
    if caught >= RECALL_PERCENT:
        return
    message = f"At {RECALL_PERCENT}% recall, the false-alarm rate is above {band}%."
    # On a hidden case, a detail would have the grader train the answer again to show it.
    detail = f"Held to {band}% false alarms, it catches {caught:.1f}% of frauds." if public else ""
    mistake, hint = _diagnose(labels, scores) or (None, BANDS[band])
    raise Failure(message, hint, detail, mistake)


def _diagnose(labels: np.ndarray, scores: np.ndarray) -> tuple[str, str] | None:
    distinct = len(np.unique(scores))
    above_median = percent_caught(labels, scores, 50)
    if distinct == 1:
        return "constant-scores", (
            "Every card gets the same score, so no threshold can tell them apart. If you trained "
            "a network, check that its inputs are rescaled and that its loss falls."
        )
    if distinct == 2:
        return "verdicts-not-scores", (
            "The scores take only two values, which leaves no choice of threshold. "
            "Return probabilities, not predicted classes or rounded values."
        )
    if percent_caught(labels, -scores, 50) > 70:
        return "scores-reversed", (
            "Frauds get lower scores than genuine cards. Higher must mean more suspicious: "
            "is this the probability of the other class?"
        )
    if 42 < above_median < 58:
        return "no-better-than-chance", (
            "The scores are no better than chance. Check that they are for new_histories, in "
            "its order, that cards and labels stay paired, and that the model is trained."
        )
    return None
