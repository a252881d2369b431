"""Forward passes, timing and plots for memory.ipynb. No graded answer needs this file."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import keras
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import tensorflow as tf
from scipy.special import logit

plt.rcParams.update(
    {"figure.figsize": (8, 3), "axes.spines.top": False, "axes.spines.right": False}
)

Parameters = dict[str, np.ndarray]
Curves = dict[str, Sequence[float]]

BATCH, TEST_SEQUENCES, SEEDS = 32, 500, 3
RECALL_UPDATES, COUNTING_UPDATES = 150, 300
SMALLEST_REACH = 1e-12  # A smaller one is drawn here, since a logarithmic axis has no 0.

# The table "First by hand". With one example, the gradient of a bias is that of its score.
BY_HAND = {
    "dbo": [0.301],
    "dbf": [0.284],
    "dbi": [-0.142],
    "dbc": [0.532],
    "dc_prev": [0.945],
    "dWf": [0.142, 0.567],
    "da_prev": [0.021],
    "dx_t": [0.429],
}


def untrained_rnn(x: np.ndarray, n: int, singular_value: float) -> tuple[np.ndarray, np.ndarray]:
    """Run a new plain RNN over x, (m, T). Return (W, a_all). W's singular values are all equal."""
    orthogonal = keras.initializers.Orthogonal(singular_value)
    layer = keras.layers.SimpleRNN(n, recurrent_initializer=orthogonal, return_sequences=True)
    states = layer(x.T[None]).numpy()[0]
    return layer.get_weights()[1].T, states.T


def untrained_lstm(n: int, m: int, forget_bias: float = 1.0) -> Parameters:
    """Take the parameters of a new Keras LSTM, which stores its gates in the order i, f, c, o."""
    cell = keras.layers.LSTMCell(n, dtype="float64")
    cell.build((None, m))
    kernel, recurrent_kernel, bias = cell.get_weights()
    blocks = np.split(np.r_[recurrent_kernel, kernel].T, 4)
    blocks += np.split(forget_bias * bias[:, None], 4)
    return dict(zip(["Wi", "Wf", "Wc", "Wo", "bi", "bf", "bc", "bo"], blocks, strict=True))


def keras_lstm(x: np.ndarray, parameters: Parameters) -> tuple[np.ndarray, list[tuple]]:
    """Run Keras's LSTM over x, (m, T), from zero states. Return (a_all, caches).

    Keras does not return its gates, so we give it activation functions that record their
    inputs and outputs. The caches are laid out as in the first notebook.
    """
    scores, outputs = [], []

    def recording(activation: Callable) -> Callable:
        def recorded(score: tf.Tensor) -> tf.Tensor:
            output = activation(score)
            scores.append(score.numpy().T)
            outputs.append(output.numpy().T)
            return output

        return recorded

    W, b = (np.vstack([parameters[kind + gate] for gate in "ifco"]) for kind in "Wb")
    n = len(b) // 4
    activations = recording(tf.tanh), recording(tf.sigmoid)
    layer = keras.layers.LSTM(n, *activations, return_sequences=True, unroll=True, dtype="float64")
    layer.build((None, None, len(x)))
    layer.set_weights([W.T[n:], W.T[:n], b.ravel()])
    states = layer(x.T[None]).numpy()[0]

    # Each step calls five activations: for i, f, the candidate and o, and then on the cell state.
    i, f, candidate, o = (outputs[k::5] for k in range(4))
    start = np.zeros_like(f[0])
    a, c = [start, *states[..., None]], [start, *scores[4::5]]
    steps = zip(a[1:], c[1:], a[:-1], c[:-1], f, i, candidate, o, x.T[..., None], strict=True)
    return states.T, [(*values, parameters) for values in steps]


def compare_with_hand(backward: Callable) -> None:
    """Print what a backward step gives for the lesson's worked numbers, beside the right values."""
    rows = {"f": [0.1, 0.5], "i": [0.2, -0.1], "c": [-0.3, 0.4], "o": [0.6, 0.2]}
    scores = {"f": logit(0.8), "i": logit(0.6), "c": np.arctanh(-0.5), "o": logit(0.7)}
    parameters = {"W" + gate: np.array([row]) for gate, row in rows.items()}
    for gate, score in scores.items():
        parameters["b" + gate] = score - parameters["W" + gate] @ [[0.5], [2]]
    values = np.reshape([0.7 * np.tanh(0.9), 0.9, 0.5, 1.5, 0.8, 0.6, -0.5, 0.7, 2], (9, 1, 1))
    found = backward(np.array([[2.0]]), np.array([[0.5]]), (*values, parameters))
    print(f"{'':9}{'by hand':>15}{'yours':>15}")
    for key, right in BY_HAND.items():
        own = np.ravel(found.get(key, []) if isinstance(found, dict) else [])
        agrees = len(own) == len(right) and np.allclose(own, right, atol=0.001)
        shown = (" ".join(f"{x:.3f}" for x in row) or "missing" for row in (right, own))
        print(f"{key:9}{next(shown):>15}{next(shown):>15}{'' if agrees else '   differs'}")


def lstm_layer(n: int, m: int) -> Callable:
    """Make an untrained LSTM layer, a function from (m, T) to (n, T)."""
    layer = keras.layers.LSTM(n, return_sequences=True, dtype="float64")
    layer.build((1, None, m))
    traced = tf.function(layer, autograph=False).get_concrete_function(
        tf.TensorSpec((1, None, m), "float64")
    )
    return lambda steps: traced(tf.constant(steps.T[None], "float64")).numpy()[0].T


def plot_norms(title: str, norms: Curves, bounds: Curves | None = None) -> None:
    """Plot gradient norms against steps back. A bound is dashed, in the colour of its curve."""
    plt.figure(layout="constrained")
    for label, values in norms.items():
        (line,) = plt.semilogy(values, label=label)
        if bounds:
            plt.semilogy(bounds[label], "--", color=line.get_color(), lw=1)
    if bounds:
        plt.plot([], "--", color="0.4", lw=1, label="upper bound")
        plt.ylim(1e-12, 1e8)
    plt.gca().set(title=title, xlabel="steps back", ylabel="norm of the gradient")
    plt.grid(alpha=0.3)
    plt.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    plt.show()


def plot_dependence(layers: dict[str, Callable], x: np.ndarray) -> None:
    """Add 1 to each input of x in turn, and plot how far each output of each layer moves."""
    steps = x.shape[1]
    edges = (0.5, steps + 0.5, steps + 0.5, 0.5)
    _, panels = plt.subplots(1, len(layers), figsize=(7, 3.1), sharey=True, layout="constrained")
    for panel, (label, layer) in zip(panels, layers.items(), strict=True):
        before = layer(x)
        moved = [np.linalg.norm(layer(x + change) - before, axis=0) for change in np.eye(steps)]
        image = panel.imshow(np.transpose(moved), cmap="Blues", vmin=0, vmax=0.5, extent=edges)
        panel.set(title=label, xlabel="input that was changed")
    panels[0].set_ylabel("output")
    plt.colorbar(image, ax=panels, label="how far the output moved")
    plt.show()


def plot_depth(changes: Curves) -> None:
    for label, values in changes.items():
        plt.semilogy(range(1, len(values) + 1), values, "o-", label=label)
    title = "Without residual links, the effect of the input shrinks with every layer"
    plt.gca().set(title=title, xlabel="layers", ylabel="change in the top layer")
    plt.grid(alpha=0.3)
    plt.legend()
    plt.show()


def plot_tracing(loops: dict[str, Callable]) -> None:
    """Trace each loop(step, x, a0) over a GRU cell, and plot the graph's size and the time."""
    cell = keras.layers.GRUCell(16)
    cell.build((None, 8))

    def gru_step(x_t: tf.Tensor, a_prev: tf.Tensor) -> tf.Tensor:
        return tf.transpose(cell(tf.transpose(x_t), [tf.transpose(a_prev)])[0])

    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3), layout="constrained")
    lengths = [5, 10, 20, 40]
    for label, loop in loops.items():
        seconds, operations = [], []
        for length in lengths:
            began = time.process_time()
            traced = tf.function(loop, autograph=False).get_concrete_function(
                gru_step, tf.TensorSpec((8, length)), tf.TensorSpec((16, 1))
            )
            seconds.append(time.process_time() - began)
            graph = traced.graph.as_graph_def()  # A loop's body is kept in the graph's library.
            in_bodies = sum(len(body.node_def) for body in graph.library.function)
            operations.append(len(graph.node) + in_bodies)
        left.plot(lengths, operations, "o-", label=label)
        right.plot(lengths, seconds, "o-")
    left.set(xlabel="steps T", title="Operations in the graph")
    right.set(xlabel="steps T", title="CPU seconds to trace")
    left.legend()
    plt.show()


class Trainer:
    """Trains many networks of one design in one traced graph, because tracing takes seconds."""

    def __init__(self, network: keras.Model) -> None:
        self.network = network
        network.optimizer.build(network.trainable_variables)
        self._unused_optimizer = [variable.numpy() for variable in network.optimizer.variables]
        self._graphs: dict[tuple[str, int], Callable] = {}

    def train(self, weights: list, inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Train for one pass from these weights, as a new network would. Return each reach."""
        self.network.set_weights(weights)
        self.network.optimizer.set_weights(self._unused_optimizer)
        update = self._traced(self._update, inputs)
        batches = (slice(start, start + BATCH) for start in range(0, len(inputs), BATCH))
        return np.array([update(inputs[batch], labels[batch]) for batch in batches])

    def accuracy(self, inputs: np.ndarray, labels: np.ndarray) -> float:
        return float(np.mean(self._traced(self._is_right, inputs)(inputs, labels)))

    def _traced(self, method: Callable, inputs: np.ndarray) -> Callable:
        key = method.__name__, inputs.shape[2]
        if key not in self._graphs:
            shapes = tf.TensorSpec((None, None, inputs.shape[2])), tf.TensorSpec((None,), "int64")
            self._graphs[key] = tf.function(method, input_signature=shapes, autograph=False)
        return self._graphs[key]

    def _update(self, inputs: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        weights = self.network.trainable_variables
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            outputs = self.network(inputs, training=True)
            loss = self.network.compute_loss(inputs, labels, outputs)
        dx, gradients = tape.gradient(loss, (inputs, weights))
        self.network.optimizer.apply(gradients, weights)
        return tf.norm(dx[:, 0]) / tf.norm(dx[:, -1])

    def _is_right(self, inputs: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        return tf.equal(tf.argmax(self.network(inputs), axis=1), labels)


def _starts(entrants: dict[str, Callable]) -> Iterator[tuple[str, int, Trainer, list]]:
    """Each entrant's name, seed, trainer and first weights. Entrants of one shape share a graph."""
    trainers: dict[tuple, Trainer] = {}
    for (name, build), seed in product(entrants.items(), range(SEEDS)):
        keras.utils.set_random_seed(seed)
        fresh = build()
        weights = fresh.get_weights()
        design = tuple(array.shape for array in weights)
        if design not in trainers:
            trainers[design] = Trainer(fresh)
        yield name, seed, trainers[design], weights


def race(entrants: dict[str, Callable], task: Callable, lengths: Sequence[int]) -> pd.DataFrame:
    """Train each entrant at each length from several seeds, and return a row for each run.

    An entrant is a function that builds a network. task(count, length, seed) gives its data.
    """
    runs = []
    for name, seed, trainer, weights in _starts(entrants):
        for length in lengths:
            began = time.process_time()
            reach = trainer.train(weights, *task(RECALL_UPDATES * BATCH, length, seed))
            seconds = time.process_time() - began
            accuracy = trainer.accuracy(*task(TEST_SEQUENCES, length, seed + 100))
            runs.append((name, length, accuracy, seconds, trainer.network.count_params(), reach))
    return pd.DataFrame(runs, columns=["name", "T", "accuracy", "seconds", "parameters", "reach"])


def train_short_test_long(
    entrants: dict[str, Callable], task: Callable, lengths: Sequence[int]
) -> pd.DataFrame:
    """Train at the first length only, and return a row for each seed at each length."""
    runs = []
    for name, seed, trainer, weights in _starts(entrants):
        trainer.train(weights, *task(COUNTING_UPDATES * BATCH, lengths[0], seed))
        for length in lengths:
            accuracy = trainer.accuracy(*task(TEST_SEQUENCES, length, seed + 100))
            runs.append((name, seed, length, accuracy))
    return pd.DataFrame(runs, columns=["name", "seed", "T", "accuracy"])


def show_race(runs: pd.DataFrame) -> None:
    """Print the size, time and mean accuracy of each entrant, and plot every run."""
    lengths, names = runs["T"].unique(), runs["name"].unique()
    longest = runs[runs["T"] == lengths[-1]].groupby("name", sort=False)
    table = pd.DataFrame({"parameters": longest["parameters"].first()})
    table[f"CPU s, T={lengths[-1]}"] = longest["seconds"].median().round(1)

    figure, panels = plt.subplots(
        1, len(lengths), figsize=(9, 3), sharey=True, layout="constrained", squeeze=False
    )
    for panel, length in zip(panels[0], lengths, strict=True):
        by_name = runs[runs["T"] == length].groupby("name", sort=False)["accuracy"]
        table[f"accuracy, T={length}"] = by_name.mean().map("{:.0%}".format)
        for row, (_, shares) in enumerate(by_name):
            panel.barh(row, shares.mean(), color=f"C{row}", alpha=0.35)
            panel.plot(shares, row + np.linspace(-0.2, 0.2, SEEDS), "o", color=f"C{row}", ms=4)
        panel.axvline(0.25, color="0.4", ls=":")
        panel.set(title=f"T = {length}", xlabel="test accuracy", xlim=(0, 1.05))
    panels[0, 0].set_yticks(range(len(names)), names)
    panels[0, 0].invert_yaxis()
    figure.suptitle("Recall on simulated sequences (a dot for each seed; the line is guessing)")
    print(table.rename_axis(index=None, columns="simulated task").to_string(col_space=15))
    plt.show()


def plot_reach(runs: pd.DataFrame) -> None:
    """A panel for each length and entrant, with a line for each seed."""
    lengths, names = runs["T"].unique(), runs["name"].unique()
    shared = {"sharex": True, "sharey": True, "squeeze": False, "layout": "constrained"}
    figure, panels = plt.subplots(len(lengths), len(names), figsize=(10, 4.6), **shared)
    for (row, length), (column, name) in product(enumerate(lengths), enumerate(names)):
        panel = panels[row, column]
        for run in runs[(runs["T"] == length) & (runs["name"] == name)].itertuples():
            style = {"color": f"C{column}"} if run.accuracy > 0.4 else {"color": "0.6"}
            panel.semilogy(np.maximum(run.reach, SMALLEST_REACH), lw=1, **style)
        panel.set_title(f"{name}, T = {length}", fontsize="medium")
        panel.grid(alpha=0.3)
    figure.supxlabel("updates", fontsize="medium")
    figure.supylabel("reach", fontsize="medium")
    figure.suptitle("Does the gradient reach the key? (a line for each seed; grey ends below 40%)")
    plt.show()


def show_counting(runs: pd.DataFrame) -> None:
    """Print the mean accuracy at each length, and plot every run."""
    means = runs.pivot_table("accuracy", "name", "T", sort=False)
    table = means.map("{:.0%}".format).rename(columns="T={}".format)
    print(table.rename_axis(index=None, columns="simulated counting").to_string(col_space=8))
    _, axes = plt.subplots(layout="constrained")
    for number, (name, own) in enumerate(runs.groupby("name", sort=False)):
        axes.semilogx(means.loc[name], color=f"C{number}", label=name)
        axes.plot(own["T"] * 1.02 ** (number - 1.5), own["accuracy"], "o", color=f"C{number}", ms=4)
    axes.axhline(1 / 3, color="0.4", ls=":", label="guessing")
    axes.set_xticks(means.columns, map(str, means.columns))
    axes.minorticks_off()
    axes.set(xlabel="symbols in the test sequence", ylabel="test accuracy", ylim=(0.2, 1.05))
    axes.set_title(f"Counting, trained on {means.columns[0]} symbols (simulated; a dot a seed)")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    plt.show()
