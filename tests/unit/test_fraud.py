"""The fraud simulator gives nothing away, and the open exercise's bands measure what they say."""

import runpy

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from samples import answering, lost_marks


@pytest.fixture(scope="module")
def simulate(course):
    return runpy.run_path(course.root / "source_data/fraud_simulator.py")["simulate"]


def test_a_seed_decides_the_cards(simulate):
    first, again, other = (np.concatenate(simulate(50, seed)[0]) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first[:50], other[:50])


def test_hours_and_gaps_agree(simulate):
    for card in simulate(200, 0)[0]:
        drift = (np.diff(card[:, 1]) - card[1:, 2] / 60 + 12) % 24 - 12
        assert abs(drift).max() < 1e-3


def test_only_the_newest_transactions_tell_of_fraud(simulate):
    cards, labels = simulate(20_000, 0, fraud_share=0.5)
    lengths = np.array([len(card) for card in cards])
    assert (lengths.min(), lengths.max()) == (4, 20)
    # With these many cards, chance has a standard deviation of 0.004.
    for clue in (np.arange(len(cards)), np.roll(labels, 1), lengths):
        assert roc_auc_score(labels, clue) == pytest.approx(0.5, abs=0.02)
    for column in np.array([card[-5] for card in cards if len(card) > 4]).T:
        assert roc_auc_score(labels[lengths > 4], column) == pytest.approx(0.5, abs=0.02)
    assert roc_auc_score(labels, [card[-1, 0] for card in cards]) > 0.7


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_bands_agree_with_the_roc_curve(course, monkeypatch, decimals):
    monkeypatch.syspath_prepend(course.root / "source_data")
    from toolkit.fraud import BANDS, percent_caught

    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=997)
    scores = rng.normal(2 * labels).round(decimals)
    false_alarms, recall, _ = roc_curve(labels, scores, drop_intermediate=False)
    for band in BANDS:
        best = 100 * recall[false_alarms <= band / 100].max()
        assert percent_caught(labels, scores, band) == pytest.approx(best)


@pytest.mark.slow
def test_a_wrong_batch_is_not_charged_again_in_the_open_exercise(course, grade):
    oldest = "def recent_history(cards, length): return np.array([c[:length] for c in cards])"
    cells = answering(course, recent_history=oldest)
    verdict = grade(cells, "05_fraud", ["recent_history", "fraud_scores"])
    assert lost_marks(verdict) == {"recent_history": "failed"}
    assert "Judged with a correct recent_history" in verdict.exercises["fraud_scores"].feedback
