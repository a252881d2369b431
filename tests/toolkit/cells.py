"""Inputs and comparisons for the LSTM and GRU cells."""

from itertools import product

import numpy as np

from autograder.testing import Failure, as_array, assert_close, assert_shape, unpack
from autograder.testing.trees import same

CACHE = "a_next c_next a_prev c_prev ft it c_tilde ot x_t parameters"
TRACED = ("ft", "it", "c_tilde", "ot", "c_next", "a_next")
_GATES = {"ft": "forget gate", "it": "input gate", "c_tilde": "candidate", "ot": "output gate"}


def gate_parameters(rng, gates, n, m):
    """Random biases expose a dropped term, and this scale keeps the gates from saturating."""
    weights = {f"W{gate}": rng.normal(0, 1.5 / (n + m) ** 0.5, (n, n + m)) for gate in gates}
    return weights | {f"b{gate}": rng.normal(0, 0.7, (n, 1)) for gate in gates}


def lstm_inputs(rng, n, m, batch):
    x_t, a_prev = rng.normal(size=(m, batch)), rng.uniform(-1, 1, (n, batch))
    return x_t, a_prev, rng.normal(0, 2, (n, batch)), gate_parameters(rng, "fico", n, m)


def gru_inputs(rng, n, m, batch):
    x_t, h_prev = rng.normal(size=(m, batch)), rng.uniform(-1, 1, (n, batch))
    return x_t, h_prev, gate_parameters(rng, "zrh", n, m)


def sequence_inputs(rng, n, m, steps):
    x, a0 = rng.normal(size=(m, steps)), rng.uniform(-1, 1, (n, 1))
    return x, a0, gate_parameters(rng, "fico", n, m)


def _matches(actual, expected):
    try:
        assert_close(actual, expected, "")
    except Failure:
        return False
    return True


def assert_curve(values, x, right):
    """Compare a sigmoid on a vector. A wrong one may be the right curve of a scaled x."""
    try:
        assert_close(values, right, "sigmoid(x)")
    except Failure as failure:
        with np.errstate(all="ignore"):
            scores = 2 * np.arctanh(2 * assert_shape(values, x.shape, "sigmoid(x)") - 1.0)
            slope = scores @ x / (x @ x)
        if 0 < slope < np.inf and abs(slope - 1) > 0.01 and np.allclose(scores, slope * x, 1e-2):
            failure.hint = (
                f"Your curve has the right form, but is too {'steep' if slope > 1 else 'flat'}: "
                "x is scaled by the wrong factor on its way in."
            )
        raise


def assert_state(step, right_step, name):
    """Compare a_next or c_next. If it is wrong, blame the earliest thing that it is made from."""
    a_next, c_next, cache = unpack(step, "a_next c_next cache")
    states = {"c_next": c_next, "a_next": a_next}
    right = dict(zip(CACHE.split(), right_step[2], strict=True))
    if _matches(states[name], right[name]):
        return
    assert_shape(states[name], right[name].shape, name, "n B")
    if _matches(a_next, right["c_next"]) and _matches(c_next, right["a_next"]):
        raise Failure(
            "a_next and c_next have traded places.",
            "Compare the order in your `return` line with the docstring's.",
            mistake="states-returned-swapped",
        )
    gates_are_right = _blame_a_gate(cache, right, ("ft", "it", "c_tilde", "ot"))
    for state in ("c_next", name):
        try:
            assert_close(states[state], right[state], state, "n B")
        except Failure as failure:
            if gates_are_right:
                known = "All four gates" + (" and c_next" if state == "a_next" else "")
                failure.hint += f" {known} are right, so look at the line that makes {state}."
                if formula := _formula(states[state], right, state):
                    failure.hint += f" Yours gives {formula}: compare that with its equation."
                failure.hint = failure.hint.strip()
            raise


def _logistic(score):
    return (1 + np.tanh(score / 2)) / 2


def _formula(values, right, state):
    """A formula in the step's own values that gives this wrong state, if a simple one does."""
    values = as_array(values, state)
    if values.shape[1] != 1 or len(values) < 4:  # Enough to rule out luck, and quick to search.
        return ""
    held = {name: right[name][:, 0] for name in ("c_prev", "c_tilde", "a_prev", "c_next")}
    shares = {"": 1} | {f"{name} * ": right[name][:, 0] for name in ("ft", "it", "ot")}
    forms = {"{}": np.positive, "tanh({})": np.tanh, "sigmoid({})": _logistic}
    terms = {
        share + form.format(name): shares[share] * forms[form](held[name])
        for form, share, name in product(forms, shares, held)
    }
    names, table = list(terms), np.array(list(terms.values()))
    if len(found := np.flatnonzero(abs(table - values.T).max(axis=1) < 1e-5)):
        return names[found[0]]
    for sign, join in {"+": np.add, "-": np.subtract, "*": np.multiply}.items():
        gaps = abs(join(table[:, None], table) - values.T).max(axis=2)
        if len(found := np.argwhere(gaps < 1e-5)):
            return f" {sign} ".join(names[k] for k in found[0])
    return ""


def _blame_a_gate(cache, right, gates):
    """Raise for the first wrong gate. Returns whether the cache shows them all to be right."""
    if not isinstance(cache, tuple | list) or len(cache) != len(right):
        return False
    own = dict(zip(right, cache, strict=True))
    wrong = [gate for gate in gates if not _matches(own[gate], right[gate])]
    if any(_matches(item, right[gate]) for gate in wrong for item in cache):
        return False  # The cache is out of order, so it says nothing about the gates.
    for gate in wrong:
        try:
            # Alone, "it" would be read as the English word.
            assert_close(own[gate], right[gate], "`it`" if gate == "it" else gate, "n B")
        except Failure as failure:
            place = f"The {_GATES[gate]}, `{gate}`, is the first value to go wrong."
            advice = "Check its weights, its bias and its activation."
            if len(wrong) == len(gates):
                place, advice = "All four gates are wrong.", "Check what they share, such as v."
            values = as_array(own[gate], gate)
            slips = gate_slips(gate, right[gate], right["parameters"]["b" + gate[0]])
            found = next((words for words, slip in slips.items() if _matches(values, slip)), "")
            advice = found or f"{advice} {_about_range(values, gate)}{failure.hint}"
            failure.hint = f"{place} {advice}".strip()
            raise
    return True


def gate_slips(gate, right, bias):
    """What common slips would make of a gate, worked back from its right value."""
    squash, other = (np.tanh, _logistic) if gate == "c_tilde" else (_logistic, np.tanh)
    with np.errstate(all="ignore"):
        score = np.arctanh(right) if gate == "c_tilde" else 2 * np.arctanh(2 * right - 1)
    return {
        "Its bias is left out.": squash(score - bias),
        "Its bias is added after the activation. It belongs inside.": squash(score - bias) + bias,
        "Its bias is subtracted.": squash(score - 2 * bias),
        "It has no activation.": score,
        "It has the wrong activation: tanh and the sigmoid are mixed up.": other(score),
        "Its activation is applied twice.": squash(right),
        "Its score has the wrong sign.": squash(-score),
    }


def _about_range(values, gate):
    if (abs(values) > 1).any():
        return "It has values beyond ±1, so an activation is not the last thing done to it. "
    if gate != "c_tilde" and (values < 0).any():
        return "It has negative values, but a gate is a share between 0 and 1. "
    return ""


def assert_cache(cache, right_cache, name="cache"):
    names = CACHE.split()
    own = dict(zip(names, unpack(cache, CACHE, name), strict=True))
    right = dict(zip(names, right_cache, strict=True))
    for index, item in enumerate(names):
        if _matches(own[item], right[item]):
            continue
        for other in names:
            if _matches(own[item], right[other]):
                raise Failure(
                    f"{name}[{index}] should be {item}, but it holds {other}.",
                    "That item was stored in another's place, or it changed: a name was reused "
                    "before it was stored, or the array is a view of one that is written to later.",
                )
        assert_close(own[item], right[item], f"{item} in {name}", "m B" if item == "x_t" else "n B")


def assert_sequence(run, right_run):
    """Compare a_all. If it is wrong, the caches may show what a step was wrongly given."""
    a_all, caches = unpack(run, "a_all caches")
    try:
        assert_close(a_all, right_run[0], "a_all", "n T")
    except Failure as failure:
        if isinstance(caches, list | tuple):
            failure.hint = _about_steps(caches, right_run[1]) or failure.hint
        raise


def _about_steps(caches, right_caches):
    inputs = {8: "column of x", 2: "hidden state", 3: "cell state"}  # By place in a cache.
    if len(caches) == len(right_caches[0][8]) != len(right_caches):
        return "Your loop runs once for each row of x. The steps are its columns."
    # With a cache too few, or one cache kept for every step, none shows what its step was given.
    if len(caches) != len(right_caches) or (caches[1:] and same(caches[0], caches[-1])):
        return ""
    for step, (cache, right) in enumerate(zip(caches, right_caches, strict=True)):
        if not (isinstance(cache, list | tuple) and len(cache) == len(right)):
            return ""
        wrong = [words for k, words in inputs.items() if not _matches(cache[k], right[k])]
        if wrong:
            which = "a later step" if step else "the first step"
            return f"Your caches show that {which} is given the wrong {' and '.join(wrong)}."
        if not _matches(cache[0], right[0]):
            return ""
    return ""


def traced(trace, name):
    """One line of a hand trace, as two numbers. A row and a column are both fine."""
    if not isinstance(trace, dict) or name not in trace:
        raise Failure(f"The result should be a dict with the key {name!r}.")
    return assert_shape(as_array(trace[name], name).ravel(), (2,), name)


def assert_zero_state(state, right, name):
    assert_close(state, right, name, "n batch")
    if as_array(state, name).dtype.kind != "f":
        raise Failure(f"{name} holds integers.", "A state must be able to hold fractions.")


def fresh_parameters(parameters, n, m):
    """The eight arrays of init_lstm_parameters, each checked for its shape."""
    if not isinstance(parameters, dict):
        raise Failure("The result should be a dict of arrays.")
    arrays = {}
    for key in (kind + gate for kind in "Wb" for gate in "fico"):
        if key not in parameters:
            raise Failure(f"The result lacks the key {key!r}.")
        shape, axes = ((n, n + m), "n n+m") if key[0] == "W" else ((n, 1), "n 1")
        arrays[key] = assert_shape(parameters[key], shape, key, axes)
    return arrays


def assert_biases(arrays):
    if not (arrays["bf"] == 1).all():
        raise Failure(
            "bf is not all ones.",
            "A new LSTM should start out remembering. Which bias opens the forget gate?",
            mistake="forget-bias-not-one",
        )
    for key in ("bi", "bc", "bo"):
        if arrays[key].any():
            hint = "Only the forget gate's bias starts away from zero."
            if (arrays[key] == 1).all():
                hint += " If several keys hold one array, a change to bf changes them all."
            raise Failure(f"{key} is not all zeros.", hint, mistake="other-bias-not-zero")


def _about_spread(spread, deviation, shape):
    n, m = shape[0], shape[1] - shape[0]
    default = (2 / (n + m)) ** 0.5
    slips = {"The `scale` that was passed in is not used.": default}
    if np.isclose(deviation, default):
        slips = {
            "The brackets round n + m are missing, so only n divides.": (2 / n + m) ** 0.5,
            "That is the variance. A standard deviation is its square root.": default**2,
            "The square root covers only part of the fraction.": 2 / (n + m) ** 0.5,
            "Your fraction has the wrong number on top.": (1 / (n + m)) ** 0.5,
            "Your fraction is upside down.": 1 / default,
            "Your default counts only the n hidden units, not all that a gate reads.": (2 / n)
            ** 0.5,
            "Your default counts only the m inputs, not all that a gate reads.": (2 / m) ** 0.5,
        }
    slips["The draws are never scaled."] = 1
    found = [words for words, slip in slips.items() if abs(spread / slip - 1) < 0.06]
    if len(found) == 1:
        return found[0]
    return "Check the formula, its square root and its brackets, and that `scale` is used."


def assert_gaussian(arrays, deviation):
    """Every bound is six standard errors, so chance fails a right answer once in 10^8 runs."""
    for key in ("Wf", "Wi", "Wc", "Wo"):
        weights = arrays[key].ravel().astype(float)
        error = 6 / weights.size**0.5
        spread = weights.std()
        if not abs(weights.mean()) <= error * spread:
            hint = "`rng.random` and `rng.uniform` are not Gaussian, and `loc` is not `scale`."
            raise Failure(f"{key} is not centred on zero.", hint, mistake="weights-off-centre")
        if not abs(spread / deviation - 1) <= error / 2**0.5:
            hint = _about_spread(spread, deviation, arrays[key].shape)
            size = "large" if spread > deviation else "small"
            detail = f"It is {spread:.4g}, where about {deviation:.4g} is right."
            message = f"The standard deviation of {key} is too {size}."
            raise Failure(message, hint, detail, mistake="wrong-spread")
        if abs((((weights / spread) ** 2) ** 2).mean() - 3) > error * 24**0.5:
            hint = "The spread is right, but the values do not follow a bell curve."
            raise Failure(f"{key} is not Gaussian.", hint, mistake="not-gaussian")


def assert_independent(arrays):
    weights = np.array([arrays[key].ravel() for key in ("Wf", "Wi", "Wc", "Wo")], float)
    with np.errstate(all="ignore"):
        between = np.corrcoef(weights)[np.triu_indices(4, 1)]
    if not (abs(between) < 6 / weights.shape[1] ** 0.5).all():
        hint = "Gates that start alike learn alike. Draw new numbers for each matrix."
        raise Failure("Two gates have the same weights.", hint, mistake="gates-share-weights")


def held(args, **biases):
    """GRU inputs with some gates held open or shut, which takes those gates out of the picture."""
    x_t, h_prev, parameters = args
    fixed = {key: np.full_like(parameters[key], value) for key, value in biases.items()}
    return x_t, h_prev, parameters | fixed


# Each case brings one more part of the GRU into play, so the first to fail points at that part.
_GRU_PARTS = [
    ({"bz": 30}, "With z at 1 the old state should come through whole: check the final blend."),
    (
        {"bz": -30, "br": 30},
        "It is wrong even with z at 0 and r at 1, where only the candidate matters: check its "
        "weights, bias, stacking order and activation, and its share in the final blend.",
    ),
    (
        {"bz": -30, "br": -30},
        "It is right with r at 1, but not at 0: check r's activation, and what r multiplies.",
    ),
    (
        {"bz": -30},
        "It is right with r at 0 or 1, but not between: check the equation of r, and that r "
        "meets the old state before the product with Wh.",
    ),
    ({}, "It is right with z at 0 or 1, but not between: check the equation of z."),
]


def _about_candidate(case, h_next, right):
    """With z at 0 and r at 1, the result is the candidate itself, so its slips show."""
    parameters = case[2]
    if not ((parameters["bz"] == -30).all() and (parameters["br"] == 30).all()):
        return ""
    slips = gate_slips("c_tilde", right, parameters["bh"])
    found = next((words for words, slip in slips.items() if _matches(h_next, slip)), "")
    return found and f"The candidate is wrong. {found}"


def assert_gru(student, reference, args):
    """Compare h_next. If its values are wrong, find the first equation that is."""
    parts = _GRU_PARTS if args[0].shape[1] == 1 else [({}, "")]
    cases = [(held(args, **biases), hint) for biases, hint in parts]
    right = [reference.gru_cell_forward(*case) for case, _ in cases]
    h_next = assert_shape(student.gru_cell_forward(*args), right[-1].shape, "h_next", "n B")
    try:
        assert_close(h_next, right[-1], "h_next", "n B")
    except Failure as failure:
        for (case, hint), expected in zip(cases, right, strict=True):
            if hint and not _matches(own := student.gru_cell_forward(*case), expected):
                hint = _about_candidate(case, own, expected) or hint
                failure.hint = f"{hint} {failure.hint}".strip()
                break
        raise


def _has_term_without_n(count):
    """Whether the count is quadratic in n, and would not come to zero at n = 0."""
    a, b, c, d = (assert_shape(count(n, 5), (), "The count") for n in (1, 2, 3, 4))
    return d == a - 3 * b + 3 * c and 3 * a - 3 * b + c != 0


def assert_counts(count, right_count, sizes):
    """Compare parameter counts. A wrong one is split into n², nm and n terms, if it can be."""
    corners = [(1, 1), (1, 2), (2, 1)]
    terms = np.array([(n * n, n * m, n) for n, m in [*corners, *sizes]], float)
    right = [right_count(n, m) for n, m in [*corners, *sizes]]
    own = [assert_shape(count(n, m), (), "The count") for n, m in [*corners, *sizes]]
    try:
        for actual, expected in zip(own[::-1], right[::-1], strict=True):
            assert_close(actual, expected, "The count")
    except Failure as failure:
        factors, right_factors = np.linalg.solve(terms[:3], np.c_[own[:3], right[:3]]).T
        advice = "Write down the shape of each matrix and bias, and add up their sizes."
        if np.allclose(terms @ factors, own, rtol=0, atol=1e-3):
            parts = ("weights on the previous state", "weights on the input", "biases")
            advice = " ".join(
                f"It counts too {'many' if gap > 0 else 'few'} {part}."
                for part, gap in zip(parts, factors - right_factors, strict=True)
                if abs(gap) > 1e-6
            )
        elif _has_term_without_n(count):
            advice = (
                "Part of your count does not grow with n. Every matrix and every bias has one "
                "row for each hidden unit, whatever the number of inputs."
            )
        failure.hint = f"{failure.hint} {advice}".strip()
        raise
