"""The bridge to Keras, and the plots, for attention.ipynb. No graded answer needs this file.

Keras puts the batch first. Everything that leaves this file has the batch last.
"""

import os
from collections.abc import Callable, Mapping, Sequence

# Without these, TensorFlow starts by printing harmless notices in red.
os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
os.environ.update(TF_NUM_INTRAOP_THREADS="1")  # Our matrices are too small for more threads.

import keras
import matplotlib.pyplot as plt
import numpy as np
import tensorflow  # noqa: F401  Keras runs on it, and a kit installs only what is imported.
from matplotlib.ticker import PercentFormatter

Strings = Sequence[Sequence[int]]

PAD, START, END, V = 10, 11, 12, 13
LONGEST_TRAINED = 40
_SYMBOLS = "0123456789_>#"
_COLOURS = "#c8500a", "#1f66b8"

plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})


def spelled(ids: Sequence[int]) -> str:
    """Digits as themselves, PAD as _, START as > and END as #."""
    return "".join(_SYMBOLS[k] for k in ids)


def for_keras(ids: np.ndarray) -> np.ndarray:
    """From ids, shape (T, B), to one-hot vectors, shape (B, T, V)."""
    return np.identity(V, "float32")[np.transpose(ids)]


class Parts:
    """The layers of a network from build_network, each to be used alone on NumPy arrays."""

    def __init__(self, network: keras.Model) -> None:
        self._layers = {layer.name: layer for layer in network.layers}
        kernel, bias = self._layers["output"].get_weights()
        self.parameters = {"Wy": kernel.T, "by": bias[:, None]}
        if "attention" in self._layers:
            self.parameters |= {
                "Wq": self._layers["Wq"].get_weights()[0].T,
                "Wk": self._layers["Wk"].get_weights()[0].T,
                "v": self._layers["attention"].get_weights()[0],
            }

    def encode(self, strings: Strings) -> tuple[np.ndarray, np.ndarray, tuple]:
        """The encoder's states, (S, m, B), their mask, (S, B), and the decoder's first (a, c)."""
        ids = keras.utils.pad_sequences(strings, padding="post", value=PAD).T
        mask = ids != PAD
        given = keras.ops.convert_to_tensor(for_keras(ids))
        results = self._layers["encoder"](given, mask=keras.ops.convert_to_tensor(mask.T))
        states, a_right, c_right, a_left, c_left = map(np.asarray, results)
        first = np.c_[a_right, a_left].T, np.c_[c_right, c_left].T
        return np.moveaxis(states, 0, -1).copy(), mask, first

    def cell(self, x_t: np.ndarray, state: tuple) -> tuple[np.ndarray, np.ndarray]:
        """One step of the decoder's LSTM: from x_t, (V, B), and (a, c) to the next (a, c)."""
        rows = [keras.ops.convert_to_tensor(np.float32(part).T) for part in (x_t, *state)]
        _, (a_rows, c_rows) = self._layers["decoder"].cell(rows[0], rows[1:])
        return np.asarray(a_rows).T, np.asarray(c_rows).T

    def plain_step(self, previous: np.ndarray, state: tuple) -> tuple[np.ndarray, tuple]:
        """One step of the decoder without attention: the scores, (V, B), and the next (a, c)."""
        after = self.cell(for_keras([previous])[:, 0].T, state)
        return np.asarray(self._layers["output"](after[0].T)).T, after


def show_attempts(written: Strings, wanted: Strings, lengths: Sequence[int]) -> None:
    """The first string of each of these lengths, with ^ under each wrong place."""
    for length in lengths:
        own, right = next(p for p in zip(written, wanted, strict=True) if len(p[1]) == length)
        width = max(len(own), length)
        places = zip(spelled(own).ljust(width), spelled(right).ljust(width), strict=True)
        marks = "".join(" " if ours == theirs else "^" for ours, theirs in places)
        print(f"{length} digits\n  wanted   {spelled(right)}\n  written  {spelled(own)}")
        print(f"           {marks}".rstrip())


def plot_accuracy(
    written: Mapping[str, Strings], wanted: Strings, accuracy_by_length: Callable, length: int = 30
) -> None:
    """For each network: accuracy against length, and against the place in strings of one length."""
    _, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.4), sharey=True, layout="constrained")
    for (name, strings), colour in zip(written.items(), _COLOURS, strict=False):
        curve = sorted(accuracy_by_length(strings, wanted).items())
        left.plot(*zip(*curve, strict=True), "o-", color=colour, label=name)
        pairs = [(w, r) for w, r in zip(strings, wanted, strict=True) if len(r) == length]
        hits = [np.equal([*w, *[PAD] * length][:length], r) for w, r in pairs]
        right.plot(range(1, length + 1), np.mean(hits, axis=0), ".-", color=colour)
    longest = max(map(len, wanted))
    left.axvspan(LONGEST_TRAINED, longest + 2, color="0.92", label="longer than in training")
    for axes in (left, right):
        axes.axhline(0.1, color="0.4", linestyle=":", label="guessing")
    left.set(xlabel="digits in the string", ylabel="accuracy", ylim=(0, 1.04))
    left.set(title="By length (simulated strings)", xlim=(3, longest + 2))
    right.set(xlabel="place in the output", title=f"By place, in strings of {length} digits")
    left.yaxis.set_major_formatter(PercentFormatter(1))
    left.figure.legend(
        *left.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
    )
    plt.show()


def plot_alignments(maps: Sequence[np.ndarray], strings: Strings) -> None:
    """Each map has a row for each step of the decoder, and a column for each digit that is read."""
    figure, panels = plt.subplots(1, len(maps), figsize=(10.5, 5), layout="constrained")
    for axes, weights, string in zip(np.atleast_1d(panels), maps, strings, strict=True):
        image = axes.imshow(weights, cmap="magma", vmin=0, vmax=1)
        size = min(9, 280 / len(string))
        axes.set_xticks(range(len(string)), spelled(string), fontsize=size)
        axes.set_yticks(range(len(string) + 1), spelled([*string[::-1], END]), fontsize=size)
        title = f"{len(string)} digits"
        if len(string) > LONGEST_TRAINED:
            title += ", longer than in training"
        axes.set(title=title, xlabel="digit that the encoder read", ylabel="digit to write")
        axes.tick_params(length=0)
    figure.colorbar(image, ax=panels, label="attention weight", shrink=0.8)
    plt.show()


def plot_causal(weights: np.ndarray) -> None:
    """weights[t, s] is the weight that step t gives to step s."""
    figure, axes = plt.subplots(figsize=(4.6, 3.6), layout="constrained")
    image = axes.imshow(np.ma.masked_equal(weights, 0), cmap="magma", vmin=0, vmax=1)
    axes.set(xlabel="step s, which is read", ylabel="step t, which reads")
    axes.set(title="Untrained weights. White is exactly 0.")
    figure.colorbar(image, label="attention weight")
    plt.show()


def plot_scan(steps: int = 8) -> None:
    """Which steps each position has combined, after each round."""
    rounds = (steps - 1).bit_length()
    _, axes = plt.subplots(figsize=(8.5, 3), layout="constrained")
    for done in range(rounds + 1):
        for t in range(steps):
            first = max(0, t - 2**done + 1)
            face = "#cfe0f5" if first == 0 else "white"
            box = {"boxstyle": "round,pad=0.35", "facecolor": face, "edgecolor": "0.4"}
            label = str(t) if first == t else f"{first} to {t}"
            axes.text(t, -done, label, ha="center", va="center", bbox=box)
            for source in (t, t - 2 ** (done - 1)) if done else ():
                if source >= 0:
                    arrow = {"arrowstyle": "->", "color": "0.6" if source == t else _COLOURS[1]}
                    axes.annotate("", (t, 0.2 - done), (source, 0.8 - done), arrowprops=arrow)
        axes.text(-0.7, -done, f"round {done}" if done else "start", ha="right", va="center")
    axes.set(xlim=(-1.6, steps - 0.5), ylim=(-rounds - 0.3, 0.3))
    axes.set_title("The steps that each position has combined. A blue box is finished.")
    axes.axis("off")
    plt.show()
