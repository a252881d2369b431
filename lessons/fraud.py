"""Simulated cards, tables and plots for fraud.ipynb. No graded answer needs this file."""

import sys
from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.ticker import LogLocator, NullLocator

from autograder import data_file

sys.path.append(str(data_file("fraud_simulator.py").path.parent))
from fraud_simulator import COLUMNS, simulate  # noqa: E402

__all__ = ["plot_false_alarms", "plot_same_amount", "scoreboard", "show_card", "simulate"]

plt.rcParams.update(
    {"figure.figsize": (9, 3.2), "axes.spines.top": False, "axes.spines.right": False}
)

Scores = dict[str, np.ndarray]  # Each detector's score for each test card.


def show_card(cards: list[np.ndarray], labels: np.ndarray) -> None:
    """Display one short history that ends in fraud."""
    card = next(card for card, label in zip(cards, labels, strict=True) if label and len(card) == 7)
    caption = "A simulated card whose last transaction is fraud. Online payments count as 0 km."
    display(pd.DataFrame(card, columns=COLUMNS).style.format("{:,.0f}").set_caption(caption))


def plot_same_amount(cards: list[np.ndarray], labels: np.ndarray) -> None:
    """Plot two frauds and two genuine payments, all close to 5,000 rupees, after their past."""
    alike = [i for i, card in enumerate(cards) if len(card) > 14 and 4500 < card[-1, 0] < 5500]
    alike.sort(key=lambda i: np.median(cards[i][:, 0]))
    picks = [i for i in alike if labels[i]][2:4] + [i for i in alike if not labels[i]][-4:-2]

    figure, panels = plt.subplots(1, 4, sharey=True, layout="constrained")
    for panel, i in zip(panels, picks, strict=True):
        rupees = cards[i][:, 0]
        panel.semilogy(range(1 - len(rupees), 1), rupees, "o-", color="0.65", markersize=4)
        panel.plot(0, rupees[-1], "o", color="C3" if labels[i] else "C0", markersize=9)
        panel.set_title("fraud" if labels[i] else "genuine")
    panels[0].set_ylabel("rupees")
    figure.supxlabel("transactions before the newest", fontsize="medium")
    figure.suptitle("The same amount on four cards (simulated, and picked to be clear)")
    plt.show()


def scoreboard(labels: np.ndarray, results: Scores, false_positives: Callable) -> None:
    """Print each detector's false alarms, as `false_positives(labels, scores, recall)` counts."""
    print(f"{'Simulated cards, 90% recall':30}{'false positives':>16}{'false-alarm rate':>18}")
    for name, scores in results.items():
        count = false_positives(labels, scores, 0.9)
        print(f"{name:30}{count:16,}{count / np.sum(labels == 0):18.1%}")


def plot_false_alarms(labels: np.ndarray, results: Scores, false_positives: Callable) -> None:
    recalls = np.arange(50, 99) / 100
    for name, scores in results.items():
        alarms = np.array([false_positives(labels, scores, recall) for recall in recalls])
        plt.semilogy(100 * recalls, 100 * alarms / np.sum(labels == 0), label=name)
    plt.axvline(90, color="0.7", linestyle=":")
    axis = plt.gca().yaxis
    axis.set_major_locator(LogLocator(subs=(1, 3), numticks=20))
    axis.set_major_formatter("{x:g}%")
    axis.set_minor_locator(NullLocator())
    plt.gca().set(xlabel="recall (%)", ylabel="false-alarm rate")
    plt.title("What catching more fraud costs (simulated cards; lower is better)")
    plt.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    plt.show()
