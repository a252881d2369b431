"""Loading and display for text.ipynb: the text, n-gram tables, the cell, Adam and the views.

Students receive this file, so it holds no LSTM and no gradient of one. It finds the student's own,
tests them against a few recorded numbers, and otherwise offers a cell with other equations.
"""

import re
import unicodedata
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from html import escape
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML, display
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from autograder import data_file
from autograder.core.errors import UserError
from autograder.notebooks.reading import read_cells
from autograder.notebooks.slicing import Need, slice_notebook
from autograder.worker.session import LocalSession

Arrays = dict[str, np.ndarray]
Colour = tuple[int, int, int]

MOST_CHARACTERS = 1_000_000
LARGEST_ALPHABET = 100
RARE = "□"
SHORTEST_JUDGED = 3  # Random letters often make a real word of one or two.
CELL_PARAMETERS = ("Wf", "Wi", "Wc", "Wo", "bf", "bi", "bc", "bo")

threadpool_limits(1, "blas")  # These products are so small that more threads only slow them down.


# The text


def load() -> str:
    """The imported text if there is one, or else the Python language reference."""
    file = data_file("text.txt")
    if file.real:
        text, source = file.path.read_text(encoding="utf-8-sig"), "The imported text"
    else:
        # Topics overlap. A repeated paragraph could be both trained on and held out.
        paragraphs = re.split(r"\n\s*\n", "\n\n".join(topics.values()))
        tidy = (re.sub(r"(\S)\1{4,}", r"\1\1\1", " ".join(each.split())) for each in paragraphs)
        text, source = "\n\n".join(dict.fromkeys(tidy)), "The Python language reference"
    if len(text) > MOST_CHARACTERS:
        text, source = text[:MOST_CHARACTERS], f"{source} (its beginning)"
    counts = Counter(text)
    if len(counts) > LARGEST_ALPHABET:
        rare = counts.most_common()[LARGEST_ALPHABET - 1 :]
        text = text.translate({ord(character): RARE for character, _ in rare})
    print(f"{source}: {len(text):,} characters, {len(set(text))} different.")
    return text


def passage(text: str, length: int) -> str:
    """A part of the text that starts a paragraph and has several quotations, if there is one."""
    starts = [0, *(gap.end() for gap in re.finditer(r"\n+", text[:-length]))]
    parts = (text[start : start + length] for start in starts)
    return max(parts, key=lambda part: min(len(re.findall('["“”]', part)), 6))


def patterns(text: str) -> Arrays:
    """Some facts that a reader could keep track of, each as one number for every character."""
    quoted = letters = sentence = 0
    rows = []
    for character in text:
        quoted = 1 - quoted if character in '"“”' else quoted * (character != "\n")
        letters = letters + 1 if _is_letter(character) else 0
        sentence = 0 if character in ".?!।\n" else sentence + 1
        rows.append((letters, min(sentence, 100), quoted))
    names = ("position in the word", "position in the sentence", "inside quotation marks")
    return {name: row for name, row in zip(names, np.transpose(rows), strict=True) if row.std()}


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"  # Devanagari's vowel signs are marks.


def _runs(text: str) -> list[str]:
    """The text in parts: words at the odd positions, and what is between them at the even ones."""
    letters = "".join(filter(_is_letter, set(text))) or "a"
    return re.split(f"([{letters}]+)", text)


def longest_copy(sample: str, text: str) -> str:
    """The longest part of the sample that is also in the text."""
    best = ""
    for start in range(len(sample)):
        while (end := start + len(best) + 1) <= len(sample) and sample[start:end] in text:
            best = sample[start:end]
    return best


# The baselines


class NGrams:
    """Counts of which character follows each context, with Witten-Bell smoothing.

    A context that was seen `total` times, before `kinds` different characters, keeps the share
    total / (total + kinds) for its own counts. The rest goes to the context one character shorter.
    """

    def __init__(self, ids: np.ndarray, size: int, longest: int) -> None:
        self.size = size
        self._after: dict[bytes, dict[int, int]] = defaultdict(dict)
        text = bytes(map(int, ids))
        for n in range(1, longest + 1):
            grams = Counter(text[end - n : end] for end in range(n, len(text) + 1))
            for gram, count in grams.items():
                self._after[gram[:-1]][gram[-1]] = count

    def _given(self, context: bytes, known: dict[bytes, np.ndarray]) -> np.ndarray:
        if context not in known:
            even = np.full(self.size, 1 / self.size)
            column = self._given(context[1:], known) if context else even
            if counts := self._after.get(context):
                column = len(counts) * column
                column[list(counts)] += list(counts.values())
                column /= sum(counts.values()) + len(counts)
            known[context] = column
        return known[context]

    def next(self, ids: Sequence[int], n: int) -> np.ndarray:
        """The probabilities of the character after `ids`, from their last n - 1. Shape (V,)."""
        return self._given(bytes(map(int, ids[max(0, len(ids) - n + 1) :])), {})

    def predict(self, ids: np.ndarray, n: int) -> np.ndarray:
        """The probabilities for ids[1:], each from the n - 1 before it. Shape (V, N - 1)."""
        text, known = bytes(map(int, ids)), {}
        contexts = (text[max(0, end - n + 1) : end] for end in range(1, len(text)))
        return np.transpose([self._given(context, known) for context in contexts])


# The cell


class Cell(NamedTuple):
    """Two functions with the arguments and results of lstm_cell_forward and lstm_cell_backward."""

    name: str
    forward: Callable[..., tuple]
    backward: Callable[..., Arrays]


def choose_cell(namespace: Mapping[str, Any]) -> Cell:
    """The student's LSTM if both of its functions are right, and otherwise the spare cell."""
    try:
        forward, first = _find("lstm_cell_forward", "01_cells", namespace, _forward_is_right)
        agrees = partial(_backward_is_right, forward)
        backward, second = _find("lstm_cell_backward", "02_memory", namespace, agrees)
    except UserError as problem:
        print(f"{problem}\nSo this notebook uses the spare cell. That costs you no marks here.")
        return SPARE_CELL
    print(f"lstm_cell_forward, from {first}, gives the right numbers.")
    print(f"lstm_cell_backward, from {second}, agrees with finite differences.")
    print("This notebook uses your LSTM.")
    return _in_float32("your LSTM", forward, backward)


def _find(
    name: str, folder: str, namespace: Mapping[str, Any], is_right: Callable
) -> tuple[Callable, str]:
    """The first right version of a function, and where it is from. All right ones are alike."""
    problems = []
    for function, place in _versions(name, folder, namespace):
        try:
            if function and is_right(function):
                return function, place
            problem = "gives wrong numbers" if function else "is in a cell that does not run"
        except Exception as error:  # Whatever the student's code raises.
            problem = f"stops with {error!r}"
        problems.append(f"Your {name} {problem} (in {place}).")
    if problems:
        raise UserError("\n".join([*problems, f'In its own notebook, run check("{name}").']))
    raise UserError(
        f"Your {name} is not in this notebook, or in a saved notebook in this folder or in "
        f"../{folder}.\nTo use it, save your notebook of {folder} there, and run this cell again."
    )


def _versions(
    name: str, folder: str, namespace: Mapping[str, Any]
) -> Iterator[tuple[Callable | None, str]]:
    """Each attempt at a function. Of a saved notebook, only what the function needs is run."""
    if callable(namespace.get(name)):
        yield namespace[name], "this notebook"
    for path in [*sorted(Path().glob("*.ipynb")), *sorted(Path("..", folder).glob("*.ipynb"))]:
        try:
            program = slice_notebook(read_cells(path.read_bytes(), path.name), [name])
        except (UserError, OSError):
            print(f"{path.as_posix()} cannot be read as a notebook.")
            continue
        if program.attempted:
            needed = program.without([s for s in program.steps if s.need is Need.OPTIONAL])
            yield LocalSession.of(needed).runner.namespace.get(name), path.as_posix()


# For the inputs of _trial: a weighted sum of each of a right LSTM's two states and four gates.
_RECORDED = [2.25179, 8.0805, 2.79657, 5.23216, 11.82861, 3.93767]


def _trial() -> tuple[Arrays, np.ndarray, np.ndarray, Callable]:
    """A step's inputs, the gradients of its two states, and a source of further numbers."""
    draw = np.random.RandomState(0).standard_normal  # The one stream that NumPy will never change.
    inputs = {"x_t": draw((2, 4)), "a_prev": draw((3, 4)), "c_prev": draw((3, 4))}
    inputs |= {key: draw((3, 5 if key[0] == "W" else 1)) for key in CELL_PARAMETERS}
    da, dc = draw((2, 3, 4))
    return inputs, da, dc, draw


def _arguments(inputs: Arrays) -> tuple:
    x_t, a_prev, c_prev, *rest = deepcopy(list(inputs.values()))
    return x_t, a_prev, c_prev, dict(zip(CELL_PARAMETERS, rest, strict=True))


def _forward_is_right(forward: Callable) -> bool:
    inputs, da, _, _ = _trial()
    a, c, cache = forward(*_arguments(inputs))
    sums = [np.vdot(da, value) for value in (a, c, *cache[4:8])]
    return np.shape(a) == np.shape(c) == da.shape and np.allclose(sums, _RECORDED, atol=1e-4)


def _backward_is_right(forward: Callable, backward: Callable) -> bool:
    inputs, da, dc, draw = _trial()

    def loss(key: str, change: np.ndarray) -> float:
        a, c, _ = forward(*_arguments(inputs | {key: inputs[key] + change}))
        return np.vdot(da, a) + np.vdot(dc, c)

    a, c, cache = forward(*_arguments(inputs))
    x_t, a_prev, c_prev, parameters = _arguments(inputs)
    found = backward(da.copy(), dc.copy(), (a, c, a_prev, c_prev, *cache[4:8], x_t, parameters))
    for key, value in inputs.items():
        u = 0.003 * draw(value.shape)  # Large enough for an answer that works in float32.
        measured, gradient = (loss(key, u) - loss(key, -u)) / 2, found["d" + key]
        if np.shape(gradient) != u.shape or not abs(np.vdot(gradient, u) - measured) < 5e-6:
            return False
    return True


def _in_float32(name: str, forward: Callable, backward: Callable) -> Cell:
    """A cell that keeps its arrays in 32 bits, which is faster, and sees only its own parameters.

    It works on copies of the states and gradients, so a function that changes them does no harm.
    """

    def single(*arrays: np.ndarray) -> list[np.ndarray]:
        return [np.array(array, np.float32) for array in arrays]

    def forward32(x_t: np.ndarray, a_prev: np.ndarray, c_prev: np.ndarray, parameters: Arrays):
        own = {key: parameters[key] for key in CELL_PARAMETERS}
        a, c, cache = forward(*single(x_t, a_prev, c_prev), own)
        kept = (*single(a, c, a_prev, c_prev, *cache[4:8], x_t), own)
        return kept[0], kept[1], kept

    def backward32(da_next: np.ndarray, dc_next: np.ndarray, cache: tuple) -> Arrays:
        found = backward(*single(da_next, dc_next), cache)
        return {"d" + k: found["d" + k] for k in ("x_t", "a_prev", "c_prev", *CELL_PARAMETERS)}

    return Cell(name, forward32, backward32)


class _Tape:
    """Automatic differentiation: each operation is recorded with a rule for each of its inputs."""

    def __init__(self, inputs: Arrays) -> None:
        self.values: dict[Any, np.ndarray] = dict(inputs)
        self.rules: list[tuple[int, Any, Callable]] = []

    def _record(self, value: np.ndarray, *rules: tuple[Any, Callable]) -> int:
        result = len(self.values)
        self.values[result] = value
        self.rules += [(result, source, rule) for source, rule in rules]
        return result

    def join(self, top: Any, bottom: Any) -> int:
        p, q = self.values[top], self.values[bottom]
        rules = (top, lambda g: g[: len(p)]), (bottom, lambda g: g[len(p) :])
        return self._record(np.r_[p, q], *rules)

    def dense(self, matrix: Any, vector: Any, offset: Any) -> int:
        p, q, r = (self.values[name] for name in (matrix, vector, offset))
        rules = (matrix, lambda g: g @ q.T), (vector, lambda g: p.T @ g)
        return self._record(p @ q + r, *rules, (offset, lambda g: g.sum(1)[:, None]))

    def squash(self, source: Any, low: float) -> int:
        """An S-shaped curve that goes from `low` to 1."""
        p, half = self.values[source], (1 - low) / 2
        root = np.sqrt(1 + p * p)
        return self._record(1 - half + half * p / root, (source, lambda g: g * half / root**3))

    def times(self, left: Any, right: Any) -> int:
        p, q = self.values[left], self.values[right]
        return self._record(p * q, (left, lambda g: g * q), (right, lambda g: g * p))

    def mix(self, share: Any, first: Any, second: Any) -> int:
        s, p, q = (self.values[name] for name in (share, first, second))
        rules = (first, lambda g: g * s), (second, lambda g: g - g * s)
        return self._record(q + s * (p - q), *rules, (share, lambda g: g * (p - q)))

    def gradients(self, arriving: dict[Any, np.ndarray]) -> dict[Any, np.ndarray]:
        found = dict(arriving)
        for result, source, rule in reversed(self.rules):
            part = rule(found[result])
            found[source] = found[source] + part if source in found else part
        return found


def _spare_step(x_t: np.ndarray, a: np.ndarray, c: np.ndarray, parameters: Arrays) -> tuple:
    """Not an LSTM: no input gate of its own, no sigmoid or tanh, and no squashing of the output."""
    tape = _Tape({"x_t": x_t, "a_prev": a, "c_prev": c, **parameters})
    both = tape.join("a_prev", "x_t")
    keep, new, show = (
        tape.squash(tape.dense("W" + key, both, "b" + key), low)
        for key, low in [("f", 0), ("c", -1), ("o", 0)]
    )
    memory = tape.mix(keep, "c_prev", new)
    return tape, (tape.times(show, memory), memory, keep, new, show)


def _spare_forward(x_t: np.ndarray, a: np.ndarray, c: np.ndarray, parameters: Arrays) -> tuple:
    tape, results = _spare_step(x_t, a, c, parameters)
    output, memory, keep, new, show = (tape.values[result] for result in results)
    return output, memory, (output, memory, a, c, keep, 1 - keep, new, show, x_t, parameters)


def _spare_backward(da_next: np.ndarray, dc_next: np.ndarray, cache: tuple) -> Arrays:
    tape, (output, memory, *_) = _spare_step(cache[8], cache[2], cache[3], cache[9])
    found = tape.gradients({output: da_next, memory: dc_next})
    found |= {key: np.zeros_like(cache[9][key]) for key in ("Wi", "bi")}
    return {f"d{key}": gradient for key, gradient in found.items()}


SPARE_CELL = _in_float32("the spare cell", _spare_forward, _spare_backward)


# Training


def new_parameters(n: int, size: int, rng: np.random.Generator) -> Arrays:
    """Random weights and zero biases, for a cell of n units and an alphabet of this size."""
    # Only one input is 1 at a time, so the inputs' weights can be larger than the states'.
    limits = np.repeat([n**-0.5, 0.5], [n, size])
    drawn = {key: rng.uniform(-limits, limits, (n, n + size)) for key in CELL_PARAMETERS[:4]}
    drawn |= dict.fromkeys(CELL_PARAMETERS[4:], np.zeros((n, 1)))
    drawn |= {"Wy": rng.uniform(-limits[0], limits[0], (size, n)), "by": np.zeros((size, 1))}
    return {key: value.astype(np.float32) for key, value in drawn.items()}


def zero_state(parameters: Arrays, columns: int) -> tuple[np.ndarray, ...]:
    """The state (a, c) before any character is read."""
    return tuple(np.zeros((2, len(parameters["bf"]), columns), np.float32))


def one_hot(ids: np.ndarray, size: int) -> np.ndarray:
    """From character numbers, shape (T, B), to one-hot columns, shape (T, size, B)."""
    return (np.asarray(ids)[:, None] == np.arange(size)[:, None]).astype(np.float32)


class Adam:
    """Turns gradients into the amounts to subtract. Its rate falls to 0 in the second half."""

    def __init__(self, learning_rate: float, updates: int) -> None:
        self._rate, self._updates, self._done = learning_rate, updates, 0
        self._means: dict[str, Any] = defaultdict(float)
        self._squares: dict[str, Any] = defaultdict(float)

    def __call__(self, gradients: Arrays) -> Arrays:
        rate = self._rate * min(1, max(0, 2 - 2 * self._done / self._updates))
        self._done += 1
        rate *= (1 - 0.99**self._done) ** 0.5 / (1 - 0.9**self._done)
        amounts = {}
        for key, gradient in gradients.items():
            gradient = np.asarray(gradient, np.float32)
            mean = self._means[key] = 0.9 * self._means[key] + 0.1 * gradient
            square = self._squares[key] = 0.99 * self._squares[key] + 0.01 * gradient**2
            amounts[key] = rate * mean / (np.sqrt(square) + 1e-8)
        return amounts


def predict(run: Callable, ids: np.ndarray, parameters: Arrays, strips: int = 32) -> np.ndarray:
    """The network's probabilities for ids[1:], shape (V, N - 1).

    For speed it reads strips side by side. Each starts from a zero state, which can only hurt.
    """
    length = -(-(len(ids) - 1) // strips)
    columns = np.resize(ids, (strips, length)).T
    state, found = zero_state(parameters, strips), []
    for start in range(0, length, 50):
        scores, state, _ = run(columns[start : start + 50], state, parameters)
        found.append(scores.reshape(len(scores), -1, strips))
    in_order = np.concatenate(found, axis=1).transpose(0, 2, 1).reshape(len(found[0]), -1)
    return softmax(in_order[:, : len(ids) - 1].astype(float), axis=0)


def record(run: Callable, ids: np.ndarray, parameters: Arrays) -> Arrays:
    """Every unit's cell state and gates just after it reads each character, each shape (n, N)."""
    caches = run(np.asarray(ids)[:, None], zero_state(parameters, 1), parameters)[2]
    places = {"cell state": 1, "forget gate": 4, "input gate": 5, "output gate": 7}
    return {name: np.hstack([cache[k] for cache in caches]) for name, k in places.items()}


# The views. They are HTML and CSS with no script, and all text in them is escaped. In an untrusted
# notebook Jupyter drops style sheets and newer CSS, so each view must be readable without them.

_BLUE, _ORANGE, _GREEN = (49, 130, 222), (240, 125, 20), (30, 160, 100)
_BOX = (
    "background-color:#fff;color:#1b1f24;border:1px solid #d5dae0;border-radius:8px;"
    "padding:12px 16px;max-width:860px;font-size:14px;line-height:1.5;font-family:sans-serif"
)
_TEXT = (
    "font-size:14px;line-height:1.65;font-family:Menlo,Consolas,monospace;white-space:pre-wrap;"
    "word-wrap:break-word"
)
_NOTE = "color:#57606a;font-size:13px"


def _box(*parts: str) -> HTML:
    """The classes stop Jupyter from reading a $ in the text as mathematics."""
    return HTML(f'<div class="tex2jax_ignore mathjax_ignore" style="{_BOX}">{"".join(parts)}</div>')


def _note(html: str) -> str:
    return f'<div style="{_NOTE};margin-top:6px;white-space:pre-wrap">{html}</div>'


def _shown(text: str) -> str:
    return escape(text).replace("\n", "↵")


def _background(colour: Colour, share: float) -> str:
    """White, mixed with this share of a colour."""
    return "background-color:#" + "".join(f"{round(255 + share * (c - 255)):02x}" for c in colour)


def _tinted(html: str, colour: Colour, strength: float, title: str = "") -> str:
    style = f"color:#1b1f24;{_background(colour, 0.8 * np.fmin(strength, 1))}"
    return f'<span style="{style}" title="{title}">{html}</span>'


class Samples:
    """A table of samples that grows in place. Words that the text never uses are marked."""

    def __init__(self, text: str, title: str) -> None:
        self._words = set(_runs(text.lower())[1::2])
        self._title, self._rows = title, []
        self._handle = display(self._html(), display_id=True)

    def add(self, label: str, sample: str, prompt: str = "", bits: float | None = None) -> None:
        parts = _runs(sample)
        # The first and last words may be cut short, so they are not judged.
        whole = [k for k in range(1, len(parts), 2) if parts[k - 1] and parts[k + 1]]
        invented = {k for k in whole if parts[k].lower() not in self._words}
        mark = '<span style="color:#b3261e;text-decoration:underline">{}</span>'
        marked = "".join(
            mark.format(_shown(part)) if k in invented else _shown(part)
            for k, part in enumerate(parts)
        )
        facts = [] if bits is None else [f"{bits:.2f} bits"]
        judged = [k not in invented for k in whole if len(parts[k]) >= SHORTEST_JUDGED]
        facts += [f"{np.mean(judged):.0%} real words"] if judged else []
        self._rows.append(
            '<div style="border-top:1px solid #e6e9ed;padding:7px 0">'
            f'<div style="float:left;width:125px"><b>{escape(label)}</b>'
            f'<div style="{_NOTE}">{"<br>".join(facts)}</div></div>'
            f'<div style="{_TEXT};margin-left:139px"><b>{_shown(prompt)}</b>{marked}</div>'
            '<div style="clear:both"></div></div>'
        )
        self._update()

    def progress(self, done: int, total: int) -> None:
        bar = f'<progress value="{done}" max="{total}"></progress> update {done:,} of {total:,}'
        self._update(_note(bar) if done < total else "")

    def _update(self, footer: str = "") -> None:
        if self._handle:  # Outside a notebook there is none.
            self._handle.update(self._html(footer))

    def _html(self, footer: str = "") -> HTML:
        title = f'<div style="margin-bottom:6px"><b>{escape(self._title)}</b></div>'
        key = _note(
            "Red, underlined words are not in the training text. The share of real words counts "
            f"those of {SHORTEST_JUDGED} letters or more. ↵ is a new line."
        )
        return _box(title, *self._rows, key, footer)


def paint(title: str, text: str, rows: Arrays) -> HTML:
    """The text once for each row of numbers. A gate is green; anything else is blue or orange."""
    parts = [f"<b>{escape(title)}</b>"]
    for name, values in rows.items():
        if name.endswith("gate"):
            colours, scale = (_GREEN, _GREEN), 1.0
            key = f"0 is white, {_tinted(' 1 is green ', _GREEN, 1)}"
        else:
            colours, scale = (_BLUE, _ORANGE), float(np.quantile(np.abs(values), 0.95)) or 1.0
            key = _tinted(f" −{scale:.1f} ", _BLUE, 1) + " 0 "
            key += _tinted(f" +{scale:.1f} ", _ORANGE, 1)
        painted = "".join(
            _tinted(_shown(character), colours[int(value > 0)], abs(value) / scale, f"{value:.2f}")
            for character, value in zip(text, values, strict=True)
        )
        parts += [_note(f"{escape(name)}: {key}"), f'<div style="{_TEXT}">{painted}</div>']
    return _box(*parts)


def show_influence(text: str, alphabet: str, scores: np.ndarray, influence: np.ndarray) -> HTML:
    """Text in which pointing at a character shows what its prediction depended on.

    Args:
        text: W characters that are only read, and then K that are predicted.
        alphabet: The character of each row of scores.
        scores: The network's scores for the K predictions, shape (V, K).
        influence: Shape (W, K). Column k is for the W characters before prediction k.
    """
    window = len(influence)
    name = f"v{uuid.uuid4().hex[:8]}"  # One view's rules must not reach another view.
    probabilities = softmax(scores, axis=0)
    right = probabilities[[alphabet.index(c) for c in text[window:]], range(scores.shape[1])]
    shares = influence / np.maximum(influence.max(axis=0), 1e-30)
    # Until the reader points, show a good prediction that reaches far back.
    first = int(np.argmax(right * shares.sum(axis=0)))
    idle = f"#{name}:not(:has(.target:hover))"
    # Without these rules, the inline styles show that one prediction and nothing else.
    rules = [
        f"#{name} :is(.panel,.still){{display:none}}#{name} .live{{display:block!important}}"
        f"#{name} .target{{cursor:pointer;border:0!important}}"
    ]
    panels = []
    for k, column in enumerate(shares.T):
        at = window + k
        states = [f"#{name}:has(.c{at}:hover)", f"{idle}:has(.c{at}:focus)"]
        states += [f"{idle}:not(:has(.target:focus))"] * (k == first)
        chosen = f":is({','.join(states)})"
        tints = "".join(f"--w{k + j}:{0.9 * s:.2f};" for j, s in enumerate(column) if s > 0.02)
        rules.append(
            f"{chosen}{{{tints}}}{chosen} .p{at}{{display:block!important}}"
            f"{chosen} .c{at}{{outline:2px solid #1b1f24;position:relative}}"
        )
        guesses = " ".join(
            _tinted(f" {_key(alphabet[v])} {p:.0%} ", _BLUE, 0.1 + 0.7 * p)
            for v in np.argsort(-probabilities[:, k])[:5]
            for p in [probabilities[v, k]]
        )
        panels.append(
            f'<div class="panel p{at}" style="{_TEXT}"{" hidden" * (k != first)}>'
            f"Its best guesses: {guesses}\n"
            f"The text has {_key(text[at])}. The network gave that {right[k]:.1%}.</div>"
        )
    still = np.zeros(len(text))
    still[first : first + window] = 0.9 * np.nan_to_num(shares[:, first])
    orange = " ".join(map(str, _ORANGE))
    spans = "".join(
        f'<span class="c{at}{" target" * (at >= window)}" tabindex="-1" '
        f'style="{_background(_ORANGE, still[at])};background:rgb({orange}/var(--w{at},0))'
        f'{";color:#6e7781" * (at < window)}{";border:2px solid #000" * (at == window + first)}">'
        f"{_shown(character)}</span>"
        for at, character in enumerate(text)
    )
    return _box(
        f"<style>{''.join(rules)}</style><b>What does a prediction depend on?</b>",
        _note("Darker orange means more influence on the prediction of the character in the box."),
        f'<div id="{name}"><div class="still">{_note("Run this cell to choose another.")}</div>',
        f'<div class="live" hidden>{_note("Point at a black character, or tap it.")}</div>',
        f'<div style="{_TEXT};font-size:16px;margin:8px 0">{spans}</div>',
        *panels,
        "</div>",
    )


def _key(character: str) -> str:
    return f"<b>{_shown(character).replace(' ', '␣')}</b>"


def plot_learning(
    losses: Sequence[float], held_out: Mapping[int, float], baselines: Mapping[str, float]
) -> None:
    """Training losses, in nats, and held-out bits by update, beside the baselines' bits."""
    _, axes = plt.subplots(figsize=(8, 3.4), layout="constrained")
    groups = np.array_split(np.arange(len(losses)), max(1, len(losses) // 10))
    means = [np.mean(np.take(losses, group)) / np.log(2) for group in groups]
    axes.plot([group.mean() for group in groups], means, color="C0", label="training text")
    axes.plot(list(held_out), list(held_out.values()), "o", color="C1", label="held-out text")
    for name, bits in baselines.items():
        axes.axhline(bits, color="0.55", ls=":", lw=1)
        axes.text(1.01, bits, name, color="0.35", va="center", transform=axes.get_yaxis_transform())
    axes.set(xlabel="updates", ylabel="bits per character", title="Lower is better")
    axes.set_ylim(top=max(baselines.values()) + 0.4)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc=(0.72, 0.68))
    plt.show()


def plot_context(curves: Mapping[str, Mapping[int, float]]) -> None:
    """For each model, its bits per character by the number of characters that it may read."""
    _, axes = plt.subplots(figsize=(8, 3), layout="constrained")
    for name, curve in curves.items():
        axes.semilogx(list(curve), list(curve.values()), "o-", label=name)
    lengths = sorted(set().union(*curves.values()))
    axes.set_xticks(lengths, map(str, lengths))
    axes.set(xlabel="characters read before the prediction", ylabel="bits per character")
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    axes.legend()
    plt.show()
