"""The warm-up's check, the sliders and the plots of cells.ipynb.

The sliders are HTML with a short script, so they need no widget library and no running kernel.
They move one unit's gates directly. They take no weights, so they cannot do the hand trace.
"""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML

_INK, _BLUE, _PURPLE, _ORANGE = "#333b45", "#1f6fb2", "#8a3fb0", "#c8600a"

# `step` turns the sliders' values into every value that the picture shows.
_SCRIPT = """
const redraw = () => {
  const set = {};
  for (const slider of root.querySelectorAll("input")) set[slider.name] = Number(slider.value);
  const values = {...set, ...step(set)};
  for (const label of root.querySelectorAll("[data-value]")) {
    const text = values[label.dataset.value].toFixed(2);
    label.textContent = text.replace("-0.00", "0.00").replace("-", "\\u2212");
  }
  for (const line of root.querySelectorAll("[data-flow]")) {
    const value = values[line.dataset.flow], size = Math.abs(value);
    line.style.strokeWidth = 1 + 8 * Math.min(size, 2);
    line.style.strokeDasharray = size < 0.005 ? "3 4" : "none";
    line.style.stroke = value < 0 ? negative : line.getAttribute("stroke");
  }
};
root.querySelector("[data-waiting]").remove();
root.querySelector("[hidden]").hidden = false;
root.addEventListener("input", redraw);
// JupyterLab would take the focus back, and the arrow keys would not move a slider.
for (const kind of ["mousedown", "focusin", "keydown"])
  root.addEventListener(kind, event => event.stopPropagation());
redraw();
"""


def try_rnn_step(step: Callable) -> None:
    """Say whether the warm-up is right. It has no marks, so it never stops the notebook."""
    print(_about_rnn_step(step))


def _about_rnn_step(step: Callable) -> str:
    # The first column is the lesson's example.
    x_t, a_prev = np.array([[2.0, -1, 0]]), np.array([[0.5, 0.2, -0.7], [-1, 0.9, 0.3]])
    W, b = np.array([[0.4, 0.1, 0.3], [0, 0.5, -0.2]]), np.array([[0.1], [0.4]])
    scores = W[:, :2] @ a_prev + W[:, 2:] @ x_t + b
    answer = "One answer is: return np.tanh(W @ np.vstack([a_prev, x_t]) + b)"
    try:
        result = step(x_t.copy(), a_prev.copy(), W.copy(), b.copy())
        found = np.asarray(result, dtype=float)
    except Exception as error:  # Whatever the student's code raises.
        return f"rnn_step stops with {type(error).__name__}: {error}\n{answer}"
    if result is None:
        return "rnn_step returns nothing yet. Write its line above, and run both cells again."
    if found.shape != scores.shape:
        return f"The shape is {found.shape}, but (n, B) is {scores.shape}.\n{answer}"
    known = {
        "Right. For the example above it gives [0.664, -0.462].": np.tanh(scores),
        "Almost: apply the tanh.": scores,
        "Almost: add the bias.": np.tanh(scores - b),
        "Almost: add the bias before the tanh.": np.tanh(scores - b) + b,
        "Almost: stack the state above the input.": np.tanh(W @ np.r_[x_t, a_prev] + b),
    }
    wrong = f"For the example above it gives {found[:, 0].round(3)}.\n{answer}"
    return next((words for words, value in known.items() if np.allclose(found, value)), wrong)


def lstm_sliders() -> HTML:
    """One LSTM unit, with a slider for each gate."""
    picture = [
        _flow("M20 60H200", "old"),
        _flow("M200 60H420", "kept"),
        _flow("M420 60H740", "memory"),
        _flow("M200 215V60", "f", _ORANGE),
        _flow("M310 215V145H420", "i", _ORANGE),
        _flow("M420 215V145", "candidate"),
        _flow("M420 145V60", "written"),
        _flow("M620 60V105", "memory"),
        _flow("M620 105V160", "squashed"),
        _flow("M540 215V160H620", "o", _ORANGE),
        _flow("M620 160V215H740", "hidden"),
        *(_node(x, y, "×") for x, y in [(200, 60), (420, 145), (620, 160)]),
        _node(420, 60, "+"),
        _node(620, 105, "tanh"),
        _box(200, 215, "forget", "f"),
        _box(310, 215, "input", "i"),
        _box(420, 215, "candidate", "candidate", gate=False),
        _box(540, 215, "output", "o"),
        _label(90, 38, "old cell state", "old"),
        _label(310, 38, "kept", "kept"),
        _label(485, 108, "written", "written"),
        _label(665, 38, "new cell state", "memory"),
        _label(680, 245, "hidden state", "hidden"),
    ]
    sliders = [
        _slider("forget gate f", "f", 0, 1, 0.9),
        _slider("input gate i", "i", 0, 1, 0.4),
        _slider("output gate o", "o", 0, 1, 0.7),
        _slider("old cell state", "old", -2, 2, 1.5),
        _slider("candidate", "candidate", -1, 1, -0.6),
    ]
    step = """({old, f, i, candidate, o}) => {
      const kept = f * old, written = i * candidate, memory = kept + written;
      return {kept, written, memory, squashed: Math.tanh(memory), hidden: o * Math.tanh(memory)};
    }"""
    return _panel("One LSTM unit", picture, sliders, step)


def gru_sliders() -> HTML:
    """One GRU unit, whose candidate has weights of 1 and no bias."""
    picture = [
        _flow("M20 60H290", "old"),
        _flow("M290 60H600", "kept"),
        _flow("M600 60H740", "state"),
        _flow("M90 60V165H180", "old"),
        _flow("M180 225V165", "r", _ORANGE),
        _flow("M180 165H400", "seen"),
        _flow("M400 225V165", "x"),
        _flow("M400 165H600", "candidate"),
        _flow("M290 115V60", "z", _ORANGE),
        _flow("M600 225V165", "rest", _ORANGE),
        _flow("M600 165V60", "written"),
        *(_node(x, y, "×") for x, y in [(290, 60), (180, 165), (600, 165)]),
        _node(600, 60, "+"),
        _node(400, 165, "tanh"),
        _box(290, 115, "update z", "z"),
        _box(180, 225, "reset r", "r"),
        _box(400, 225, "input x", "x", gate=False),
        _box(600, 225, "1 − z", "rest"),
        _label(90, 38, "old state", "old"),
        _label(445, 38, "kept", "kept"),
        _label(505, 148, "candidate", "candidate"),
        _label(665, 118, "written", "written"),
        _label(680, 38, "new state", "state"),
    ]
    sliders = [
        _slider("update gate z", "z", 0, 1, 0.7),
        _slider("reset gate r", "r", 0, 1, 0.5),
        _slider("old state", "old", -1, 1, 0.9),
        _slider("input x", "x", -2, 2, -1.5),
    ]
    step = """({old, z, r, x}) => {
      const seen = r * old, candidate = Math.tanh(seen + x), rest = 1 - z;
      const kept = z * old, written = rest * candidate;
      return {seen, candidate, rest, kept, written, state: kept + written};
    }"""
    return _panel("One GRU unit", picture, sliders, step)


def _panel(title: str, picture: Sequence[str], sliders: Sequence[str], step: str) -> HTML:
    """An untrusted notebook loses the script and the picture, so only the script shows the rest."""
    name = f"gates-{uuid.uuid4().hex}"  # All of a notebook's outputs may share one page.
    return HTML(f"""
<div id="{name}" data-lm-suppress-shortcuts="true" style="max-width: 760px; padding: 12px;
    background: white; color: {_INK}; font: 14px sans-serif; border: 1px solid #c5ccd3;
    border-radius: 10px">
  <b>{title}.</b> <span data-waiting>Run this cell to see its picture and its sliders.</span>
  <div hidden>
    A thicker line is a larger number. Blue is positive, purple is negative, and orange is a gate.
    <svg viewBox="0 15 760 240" role="img" aria-label="{title}" style="width: 100%; height: auto"
        font-size="14" text-anchor="middle" fill="{_INK}">{"".join(picture)}</svg>
    <div style="display: flex; flex-wrap: wrap; gap: 8px 24px">{"".join(sliders)}</div>
  </div>
</div>
<script>((root, step, negative) => {{{_SCRIPT}}})(
  document.getElementById("{name}"), {step}, "{_PURPLE}");</script>""")


def _flow(path: str, value: str, colour: str = _BLUE) -> str:
    return f'<path d="{path}" data-flow="{value}" fill="none" stroke="{colour}"/>'


def _node(x: int, y: int, text: str) -> str:
    shape = f'<ellipse cx="{x}" cy="{y}" rx="{11 + 4 * len(text)}" ry="15"'
    return f'{shape} fill="white" stroke="{_INK}"/><text x="{x}" y="{y + 5}">{text}</text>'


def _box(x: int, y: int, text: str, value: str, gate: bool = True) -> str:
    fill, edge = ("#fdebd7", _ORANGE) if gate else ("#e3f2e4", "#37803e")
    width = 50 + 7 * len(text)
    shape = f'<rect x="{x - width / 2}" y="{y - 15}" width="{width}" height="30" rx="5"'
    return f'{shape} fill="{fill}" stroke="{edge}"/>{_label(x, y + 5, text, value)}'


def _label(x: int, y: int, text: str, value: str) -> str:
    number = f'<tspan data-value="{value}" font-weight="bold"></tspan>'
    return f'<text x="{x}" y="{y}">{text} {number}</text>'


def _slider(text: str, name: str, low: float, high: float, start: float) -> str:
    return (
        f'<label style="width: 220px">{text}: <b data-value="{name}"></b><br>'
        f'<input type="range" name="{name}" min="{low}" max="{high}" step="0.05" value="{start}" '
        'style="width: 100%"></label>'
    )


def _panels(count: int = 1) -> list[plt.Axes]:
    figure, _ = plt.subplots(1, count, figsize=(8, 3), sharey=True, layout="constrained")
    for panel in figure.axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure.axes


def plot_lines(
    x: Iterable[float], lines: Mapping[str, Iterable[float]], title: str, **axes: str
) -> None:
    """One labelled line for each entry of `lines`. `axes` may set xlabel, ylabel and yscale."""
    (panel,) = _panels()
    for label, y in lines.items():
        panel.plot(x, y, label=label)
    panel.set(title=title, **axes)
    panel.grid(alpha=0.3)
    panel.legend()
    plt.show()


def plot_forget_gates(gates: Mapping[str, np.ndarray]) -> None:
    """A histogram of the forget gates for each scale of the weights."""
    panels = _panels(len(gates))
    for panel, (label, values) in zip(panels, gates.items(), strict=True):
        panel.hist(values.ravel(), bins=25, range=(0, 1))
        panel.set(title=f"scale = {label}", xlabel="forget gate")
    panels[0].set_ylabel("number of gates")
    plt.show()


def flagged_values() -> np.ndarray:
    """A sequence of shape (2, 120): a row of random values, and a row of flags that are 0 or 1."""
    values, flags = np.random.default_rng(1).uniform(-0.6, 0.6, 120), np.zeros(120)
    values[[8, 55, 95]], flags[[8, 55, 95]] = (0.45, -0.4, 0.2), 1
    return np.array([values, flags])


def plot_latch(sequence: np.ndarray, states: Sequence[float], name: str = "cell state c") -> None:
    values, flagged = sequence[0], np.flatnonzero(sequence[1])
    (panel,) = _panels()
    panel.plot(values, color="0.8", label="value")
    panel.plot(states, drawstyle="steps-post", lw=2.5, label=name)
    panel.plot(flagged, values[flagged], "o", label="flag = 1")
    panel.set(xlabel="step", title="The cell holds each flagged value and ignores the rest")
    panel.legend(loc="upper left", bbox_to_anchor=(1, 1))
    plt.show()
