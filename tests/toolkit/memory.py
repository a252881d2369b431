"""Inputs and comparisons for gradients, bidirectional and stacked layers, and the scan."""

from contextlib import contextmanager
from itertools import combinations

import numpy as np

from autograder.testing import Failure, assert_close, assert_shape, assert_unchanged
from toolkit import memory_probe

GATES = {"o": "output gate", "f": "forget gate", "i": "input gate", "c": "candidate"}
WEIGHTS = [f"dW{gate}" for gate in GATES]
BIASES = [f"db{gate}" for gate in GATES]
STEP_KEYS = ["dc_prev", *WEIGHTS, *BIASES, "da_prev", "dx_t"]
SEQUENCE_KEYS = ["dx", "da0", *WEIGHTS, *BIASES]
_AXES = {"dc_prev": "n B", "da_prev": "n B", "dx_t": "m B", "dx": "m T", "da0": "n 1"}
_AXES |= dict.fromkeys(WEIGHTS, "n n+m") | dict.fromkeys(BIASES, "n 1")
# A gradient is a sum of terms of both signs, so float32 leaves more error in it than in a state.
_TOLERANCE = {"rtol": 1e-4, "atol": 2e-5}


def _matches(actual, expected):
    try:
        assert_close(actual, expected, "", **_TOLERANCE)
    except Failure:
        return False
    return True


@contextmanager
def _advised(advice):
    """If the comparison inside fails, put what `advice()` says at the front of its hint."""
    try:
        yield
    except Failure as failure:
        failure.hint = f"{advice()} {failure.hint}".strip()
        raise


def rnn_inputs(rng, n, steps, gain=1.3):
    """W is not symmetric, so a missing transpose shows, and has a steady effect on lengths."""
    rotation = np.linalg.qr(rng.normal(size=(n, n)))[0]
    weights = gain * rotation * rng.uniform(0.7, 1.3, n)
    return weights, rng.uniform(-0.9, 0.9, (n, steps)), rng.normal(0, 2, (n, 1))


def assert_norms(student, reference, args):
    """Compare the norms. They span many powers of ten, so only relative error counts."""
    right = reference.rnn_gradient_norms(*args)
    norms = assert_shape(student.rnn_gradient_norms(*args), right.shape, "The result", "T+1")

    def advice():
        good = np.isclose(norms, right, rtol=1e-4, atol=0)
        if good[-1] or np.allclose(norms[::-1], right):
            return ""
        if not good[0]:
            return "Entry 0 takes no step back: it is the Euclidean length of da_last itself."
        if not good[1]:
            return (
                "Entry 0 is right, but one step back is not. Check which state the slope comes "
                "from, the slope's formula and shape, the transpose, and the order of the two."
            )
        return "The first step back is right. Check what each later step starts from, and reads."

    with _advised(advice):
        assert_close(norms, right, "The result", "T+1", rtol=1e-4, atol=0)


def lstm_caches(rng, n, m, batch, steps):
    """The caches of a run that really could have happened, made without running an LSTM.

    The gates are drawn first, and the weights are then fitted to them, so an answer may recompute
    any value from the others. The fit is exact while there are no more columns than unknowns.
    """
    if batch * steps > n + m:
        raise ValueError("batch * steps may be at most n + m")
    size = (steps, n, batch)
    drawn = {gate: rng.uniform(0.15, 0.9, size) for gate in "io"}
    drawn |= {"f": rng.uniform(0.5, 0.95, size), "c": rng.uniform(-0.9, 0.9, size)}
    start = rng.normal(0, 1, (1, n, batch)) if steps == 1 else np.zeros((1, n, batch))
    left = np.cumprod(drawn["f"], axis=0)
    memory = np.r_[start, left * (start + np.cumsum(drawn["i"] * drawn["c"] / left, axis=0))]
    shown = np.r_[rng.uniform(-1, 1, start.shape), np.tanh(memory[1:]) * drawn["o"]]
    inputs = rng.normal(0, 1.5, (steps, m, batch))

    read = np.hstack(np.concatenate([shown[:-1], inputs], axis=1))
    fitted = {}
    for gate in "fico":
        values = np.hstack(drawn[gate])
        scores = np.arctanh(values) if gate == "c" else np.log(values / (1 - values))
        guess, bias = rng.uniform(-0.7, 0.7, (n, n + m)), rng.uniform(-0.5, 0.5, (n, 1))
        fitted[f"W{gate}"] = guess + (scores - bias - guess @ read) @ np.linalg.pinv(read)
        fitted[f"b{gate}"] = bias
    columns = (shown[1:], memory[1:], shown[:-1], memory[:-1], *map(drawn.get, "fico"), inputs)
    return [(*values, fitted) for values in zip(*columns, strict=True)]


def step_inputs(rng, n, m, batch):
    arriving = rng.normal(size=(2, n, batch))
    return *arriving, lstm_caches(rng, n, m, batch, steps=1)[0]


def sequence_inputs(rng, n, m, steps):
    return rng.normal(size=(n, steps)), lstm_caches(rng, n, m, 1, steps)


def _assert_gradients(own, right, keys, advice):
    if not isinstance(own, dict):
        assert_close(own, right, "The result")
    for key in keys:
        if key not in own:
            raise Failure(
                f"The result lacks the key {key!r}.", "Compare your keys with the docstring's."
            )
        assert_shape(own[key], right[key].shape, key, _AXES[key])
        with _advised(lambda: advice({k for k in right if not _matches(own.get(k), right[k])})):
            assert_close(own[key], right[key], key, _AXES[key], **_TOLERANCE)


def _about_step(wrong):
    """The earliest equation that accounts for the wrong gradients."""
    # A score's gradient shows in both its dW and its db, so either being right clears it.
    scores = [gate for gate in GATES if {f"dW{gate}", f"db{gate}"} <= wrong]
    if "dc_prev" in wrong and {"f", "i", "c"} <= set(scores):
        return (
            "Everything that is made from dc is wrong, so start there. The cell state has two "
            "uses: check both terms, and which cell state the tanh reads."
        )
    if len(scores) > 1:
        names = ", ".join(f"dz_{gate}" for gate in scores)
        return (
            f"Both dW and db are wrong for each of {names}, so check what those share. The cache "
            "holds gates after their activations, and gradients are summed over the batch."
        )
    if scores:
        return (
            f"Of the four, only the {GATES[scores[0]]} has both dW and db wrong, so check "
            f"dz_{scores[0]}: the gradient that arrives, the other factor of its product, and the "
            "slope of its own activation."
        )
    if wrong & set(WEIGHTS):
        return (
            "Its db is right, so its dz is too. Check the product that makes dW: which dz it uses, "
            "and what is stacked in v, in which order."
        )
    if "dc_prev" in wrong:
        return "Each gate's dW is right, so dc is too. Check the step from dc to dc_prev."
    if wrong & set(BIASES):
        return "Its dW is right, so its dz is too. Check which dz is added up, and how."
    return (
        "Each gate's dW is right, so every dz is too. Check that dv has all four "
        "gates' terms, each with its own W, and where dv is split."
    )


def _about_factor(own, right, wrong, args):
    """For one example, db is dz itself, so a factor too many or too few in one gate shows."""
    scores = [gate for gate in GATES if {f"dW{gate}", f"db{gate}"} <= wrong]
    if len(scores) != 1 or args[0].shape[1] != 1:
        return ""
    (gate,) = scores
    _, c_next, _, c_prev, f, i, candidate, o, *_ = args[2]
    output = {"f": f, "i": i, "c": candidate, "o": o}[gate]
    slope = 1 - output**2 if gate == "c" else output * (1 - output)
    theirs, ours = own.get(f"db{gate}"), right[f"db{gate}"]
    other = {"f": c_prev, "i": candidate, "c": i, "o": np.tanh(c_next)}[gate]
    slips = {
        "lacks the slope of its activation": [ours / slope],
        "lacks the other factor of the product that it is in": [ours / other],
        "has the right slope, but the wrong other factor of the product that it is in": [
            ours / other * factor
            for value in args[2][:8]
            for factor in (value, np.tanh(value), 1 - np.tanh(value) ** 2)
        ],
        "has the wrong formula for the slope of its activation": [
            ours / slope * wrong_slope
            for s in (output, np.tanh(output), (1 + np.tanh(output / 2)) / 2)
            for wrong_slope in (s, 1 - s, s * (1 - s), 1 - s**2, (1 - s) ** 2, s * (s - 1))
        ],
    }
    for words, values in slips.items():
        if any(_matches(theirs, value) for value in values):
            return f"dz_{gate}, for the {GATES[gate]}, {words}."
    return ""


def _about_terms(own, right, wrong, args):
    """For one example, each gate's term of dv is its W and its db, so a lost term shows."""
    if args[0].shape[1] != 1 or not wrong <= {"da_prev", "dx_t"}:
        return ""
    n = len(args[0])
    terms = {gate: args[2][9][f"W{gate}"].T @ right[f"db{gate}"] for gate in GATES}
    for kept in (kept for size in (1, 2, 3) for kept in combinations(GATES, size)):
        dv = sum(terms[gate] for gate in kept)
        if _matches(own.get("da_prev"), dv[:n]) and _matches(own.get("dx_t"), dv[n:]):
            if len(kept) == 1:
                return (
                    f"Your dv holds only the {GATES[kept[0]]}'s term. Does each gate's term "
                    "replace the last one, instead of being added to it?"
                )
            lost = " and the ".join(name for gate, name in GATES.items() if gate not in kept)
            return f"Your dv lacks the term of the {lost}."
    return ""


def assert_step(student, reference, args, keys=STEP_KEYS):
    own, right = student.lstm_cell_backward(*args), reference.lstm_cell_backward(*args)

    def advice(wrong):
        evidence = (own, right, wrong, args)
        return _about_factor(*evidence) or _about_terms(*evidence) or _about_step(wrong)

    _assert_gradients(own, right, keys, advice)


def assert_sequence(student, reference, args, keys=SEQUENCE_KEYS):
    own, right = student.lstm_backward(*args), reference.lstm_backward(*args)
    one_step = len(args[1]) == 1 and isinstance(own, dict)
    if one_step and all(_matches(own.get(key), 0 * right[key]) for key in right):
        hint = "Does your loop run at all? It must reach step 0: check its range."
        raise Failure("For a sequence of one step, every gradient is zero.", hint)

    def advice(wrong):
        for sums in (WEIGHTS, BIASES):
            if all(_matches(own.get(key), sum(right[k] for k in sums)) for key in sums):
                return (
                    f"{', '.join(sums)} all hold the total of the four, so they are one array. "
                    "Give each sum zeros of its own."
                )
        if len(args[1]) == 1:
            return (
                "It is wrong even for one step. Check what that step is given, what the carried "
                "gradients and the sums start from, and which result goes under which key."
            )
        if "dx" in wrong and "da0" not in wrong:
            return "da0 is right, so the steps join up. Check where each dx_t is stored."
        if "dx" in wrong:
            return (
                "The steps do not join up. Check the order in which they are visited, and that "
                "each gets its own column of da_all and both gradients from the step after it."
            )
        if "da0" in wrong:
            return "dx is right, so the steps join up. da0 is what the first step hands back."
        return "dx is right, so the steps join up. Check how each step's share enters the sums."

    _assert_gradients(own, right, keys, advice)


def _layer_weights(rng, units, inputs):
    return rng.normal(0, 0.6 / inputs**0.5, (units, inputs))


def _assert_layers(own, right, axes, if_misfed, if_fed):
    """Compare a probe's result. If it is wrong, blame the first layer to get the wrong input."""
    if not (isinstance(own, dict) and isinstance(own.get("received"), dict)):
        raise Failure("What the function did cannot be examined.")

    def advice():
        for name, sequence in right["received"].items():
            if name not in own["received"]:
                return f"{name} is never called."
            if not _matches(own["received"][name], sequence):
                return f"{name} is not given the sequence that it should read. {if_misfed(name)}"
        return f"Every layer is given the right sequence. {if_fed()}"

    with _advised(advice):
        assert_close(own.get("result"), right["result"], "The result", axes)


def bidirectional_inputs(rng, m, n_f, n_b, steps):
    return rng.normal(size=(m, steps)), _layer_weights(rng, n_f, m), _layer_weights(rng, n_b, m)


def assert_bidirectional(student, reference, args, rows=None):
    """`rows`, a slice, limits the comparison to one direction's part of the result."""
    own, right = (who.probe(memory_probe.both_ways, *args) for who in (student, reference))
    try:
        _assert_layers(
            own,
            right,
            "n_f+n_b T",
            lambda _: (
                "Each layer reads the whole of x, and only one of them reads it last step first."
            ),
            lambda: "Check how the outputs are joined: their order, and which step each column is.",
        )
    except Failure:
        result = own.get("result") if isinstance(own, dict) else None
        whole = getattr(result, "shape", None) == right["result"].shape
        if not (rows and whole and _matches(result[rows], right["result"][rows])):
            raise


def stack_inputs(rng, sizes, steps):
    """`sizes` is the number of inputs, and then each layer's units."""
    pairs = zip(sizes[1:], sizes, strict=False)
    return rng.normal(size=(sizes[0], steps)), [_layer_weights(rng, *pair) for pair in pairs]


def assert_stack(student, reference, args, *switches):
    """`switches` turn on dropout, then residual links. Those left out keep their defaults."""
    own, right = (
        who.probe(memory_probe.up_the_stack, *args, *switches) for who in (student, reference)
    )
    names = list(right["made"])

    def about_output(below, theirs, ours):
        """What became of a layer's output, on its way to the next layer or to the result."""
        if _matches(theirs, right["made"][below]):
            lost = "dropout or residual link" if all(switches[:2]) else "residual link"
            lost = "dropout" if switches == (True,) else lost
            return f"The output of {below} is handed on as it is, with no {lost}."
        if _matches(ours, right["made"][below]):
            return f"The output of {below} should be handed on as it is, but something else is."
        return f"Check what happens to the output of {below}."

    def if_misfed(name):
        if name == names[0]:
            return "The first layer reads x just as it is."
        below = names[names.index(name) - 1]
        return about_output(below, own["received"][name], right["received"][name])

    def if_fed():
        return about_output(names[-1], own.get("result"), right["result"])

    _assert_layers(own, right, "units T", if_misfed, if_fed)


def assert_stack_arguments(student, args):
    own = student.probe(memory_probe.up_the_stack, *args, True, True)
    result = own.get("result") if isinstance(own, dict) else None
    assert_shape(result, (len(args[1][-1]), args[0].shape[1]), "The result", "units T")
    assert_unchanged(student)
    if own.get("list_changed") is not False:
        hint = "The caller still needs that list. `pop` and `del` change it; a slice does not."
        raise Failure("Your function changed its argument layers.", hint, mistake="changes-layers")


def scan_inputs(rng, n, m, steps):
    return rng.normal(size=(m, steps)), rng.uniform(-1, 1, (n, 1)), _layer_weights(rng, n, n + m)


def assert_scan(student, reference, args):
    own, right = (who.probe(memory_probe.scanned, *args) for who in (student, reference))
    if isinstance(own, tuple):
        hint = "The scan returns the last carry and the outputs. Only one of them is asked for."
        raise Failure("The result should be one tensor, but it is a tuple.", hint)
    states = assert_shape(own, right.shape, "The result", "n T")

    def advice():
        if _matches(states[:, 0], right[:, 0]):
            return "The first step is right. Check which value is carried to the next."
        return (
            "Even the first column is wrong. Check what the carry starts as, which state is the "
            "output, and that axes are transposed, not reshaped."
        )

    with _advised(advice):
        assert_close(states, right, "The result", "n T", **_TOLERANCE)


def assert_not_unrolled(student, n, m, short, long):
    """Unrolling adds at least one operation a step, however the loop is written."""
    growth = student.probe(memory_probe.graph_growth, n, m, short, long)
    added, calls = assert_shape(growth, (2,), "The trace")
    if added >= long - short:
        raise Failure(
            "The traced graph grows with T.",
            "A Python loop or comprehension over the steps is recorded once for each step. "
            "Hand the whole sequence to keras.ops.scan, and let it do the walking.",
            f"It has {added} more operations for T = {long} than for T = {short}.",
            mistake="unrolled",
        )
    if not calls:
        raise Failure("The traced graph does not contain step.", "Call it from the scan's f.")


def assert_recall_loss(student, reference, trials):
    for trial in trials:
        trial.check_loss(student, reference)
    if student.probe(memory_probe.takes_integer_labels, *trials[0].arguments[:2]) is not True:
        hint = "That cross-entropy expects one-hot labels. Which one takes an integer an example?"
        raise Failure("The loss cannot take integer labels.", hint, mistake="one-hot-loss")
