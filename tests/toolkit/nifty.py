"""Inputs and comparisons for the Nifty forecaster's windows, scaling, errors and baseline."""

from contextlib import contextmanager

import numpy as np

from autograder.testing import Failure, as_array, assert_close, assert_shape, unpack


def prices(rng, days):
    """Distinct closes in no order, so that each value tells which day it came from."""
    return 100 + 5.0 * rng.permutation(days) + rng.uniform(0.1, 0.9, days)


def prices_with_records(rng, n_train, n_test):
    """The first and last training days are its extremes, and the test days beat them both."""
    closes = rng.uniform(600, 1400, n_train + n_test)
    records = [0, n_train - 1, n_train, -1]
    closes[records] = rng.uniform(0, 50, 4) + [500, 1500, 1800, 200]
    return closes


def forecasts(rng, days):
    """Closes, and forecasts that miss them on alternate sides."""
    actual = rng.uniform(80, 400, days)
    return actual, actual + rng.uniform(5, 40, days) * np.resize([1, -1], days)


@contextmanager
def _explained(explain, *evidence):
    """Replace a failure's general hint, if the evidence supports a more exact one."""
    try:
        yield
    except Failure as failure:
        with np.errstate(all="ignore"):
            failure.hint = explain(*evidence) or failure.hint
        raise


def _near(a, b):
    return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-5, atol=2e-6)


def _days(values, series):
    """The position in `series` of each value, or None if some value is not in it."""
    if not 0 < values.size <= len(series) ** 2:
        return None
    days = abs(values[..., None] - series).argmin(axis=-1)
    return days if _near(values, series[days]) else None


def _number(value, name):
    """One number, which scikit-learn may have left inside an array."""
    array = as_array(value, name)
    return assert_shape(array.reshape(()) if array.size == 1 else array, (), name)


def _windows_and_targets(result):
    X, y = unpack(result, "X y")
    return as_array(X, "X"), as_array(y, "y")


def _about_windows(data, lookback, X, y):
    if X.ndim == 1 and y.ndim > 1:
        return "X and y seem to have traded places: check the order in your `return` line."
    if not X.size:
        return "X is empty. Does your loop run at all, and is it bounded by the lookback argument?"
    if X.ndim < 2 or X.size != X.shape[0] * X.shape[1]:
        return ""
    days = _days(X.reshape(X.shape[:2]), data)
    if days is None:
        return "X holds values that are not in data. Copy them as they are, as floats, unscaled."
    first, last = days[:, 0], days[:, -1]
    steps, hops = np.diff(days, axis=1), np.diff(first)
    if days.shape[1] != lookback:
        if days.shape[::-1] == (len(data) - lookback, lookback):
            return "The examples and the steps have traded axes: each row should be one window."
        length = "many" if days.shape[1] > lookback else "few"
        return f"Each window has too {length} values. It should hold exactly `lookback` of them."
    targets = _days(y.ravel(), data) if y.size == len(days) else None
    late = targets is not None and (targets > last + 1).all()
    clues = [
        (steps.size and (steps == -1).all(), "Each window runs backwards: put the oldest first."),
        ((steps != 1).any(), "A window should hold consecutive days, oldest first. Yours do not."),
        ((hops < 0).any(), "The windows are out of date order. Do not shuffle or reverse them."),
        ((hops == 0).any(), "The same window appears twice. Does the slice move with the loop?"),
        ((hops > 1).any(), "Windows are skipped. Each should start one day after the one before."),
        (late, "Each target skips a day. It should be the very next value after its window."),
        (first[0] > 0, "The first window is missing: it should start at the very first value."),
        (last[-1] == len(data) - 1, "Your last window ends on the last day, so it has no target."),
        (last[-1] < len(data) - 2, "The windows stop early: the very last value is a target too."),
    ]
    return next((hint for found, hint in clues if found), "")


def _about_targets(data, lookback, X, y):
    if about_windows := _about_windows(data, lookback, X, y):
        return about_windows
    if (y.size,) != X.shape[:1]:
        return "There should be exactly one target, a single number, for each window."
    days = _days(y.ravel(), data)
    if days is None:
        return "y holds values that are not in data. A target is one day's value, as it is."
    if (np.diff(days) == 1).all() and days[0] < lookback:
        return "Each target lies inside its own window. It should be the day just after it."
    return ""


def assert_sequence_shapes(student, reference, data, lookback):
    X, y = _windows_and_targets(student.create_sequences(data, lookback))
    right_X, right_y = reference.create_sequences(data, lookback)
    with _explained(_about_windows, data, lookback, X, y):
        assert_shape(X, right_X.shape, "X", "N-lookback lookback 1")
        assert_shape(y, right_y.shape, "y", "N-lookback")


def _kept(X, right_X):
    """The right examples to compare with. One that is missing at an end is a fault of shape."""
    for kept in (slice(1, None), slice(-1)):
        if X.size and _near(X.ravel(), right_X[kept].ravel()):
            return kept
    return slice(None)


def assert_windows(student, reference, data, lookback):
    """A missing last axis is charged by assert_sequence_shapes, not again here."""
    X, y = _windows_and_targets(student.create_sequences(data, lookback))
    right_X, _ = reference.create_sequences(data, lookback)
    right = right_X[_kept(X, right_X)]
    with _explained(_about_windows, data, lookback, X, y):
        assert_close(X[..., None] if X.ndim == 2 else X, right, "X", "N-lookback lookback 1")


def assert_targets(student, reference, data, lookback):
    """An extra last axis is charged by assert_sequence_shapes, not again here."""
    X, y = _windows_and_targets(student.create_sequences(data, lookback))
    right_X, right_y = reference.create_sequences(data, lookback)
    right = right_y[_kept(X, right_X)]
    with _explained(_about_targets, data, lookback, X, y):
        assert_close(y.ravel() if y.shape[1:] == (1,) else y, right, "y", "N-lookback")


def assert_sequences(student, reference, data, lookback):
    for check in (assert_sequence_shapes, assert_windows, assert_targets):
        check(student, reference, data, lookback)


def assert_default_lookback(student, data):
    X, _ = _windows_and_targets(student.create_sequences(data, 60))
    if 60 not in X.shape:
        raise Failure("Even when lookback is given as 60, the windows do not hold 60 values.")
    if not _near(_windows_and_targets(student.create_sequences(data))[0], X):
        hint = "Keep the `def` line as it was handed out."
        raise Failure("The default lookback is not 60.", hint, mistake="default-changed")


def _split(result):
    train, test, low, high = unpack(result, "train test low high")
    parts = {"train": as_array(train, "train"), "test": as_array(test, "test")}
    return parts | {"low": _number(low, "low"), "high": _number(high, "high")}


def _about_split(closes, own, right):
    train, test, low, high = (own[name] for name in ("train", "test", "low", "high"))
    n_train = len(right["train"])
    if train.size + test.size != len(closes):
        return "Every day belongs to exactly one part, but your parts do not add up to N days."
    if train.size == len(right["test"]):
        return "The parts have each other's lengths. The earlier `train_fraction` of days train."
    if abs(train.size - n_train) == 1:
        return "The cut is one day out. The handout rounds down, with int(N * train_fraction)."
    if train.size != n_train:
        return "The cut is in the wrong place. Does it follow the train_fraction argument?"
    if _near(low, right["high"]) and _near(high, right["low"]):
        return "low and high have traded places."
    if _near([low, high], [0, 1]):
        return "low and high were taken after scaling. They should be closes, in index points."
    for name in ("low", "high"):
        day = _days(own[name], closes)
        if day is None:
            return f"{name} should be one of the training closes, and yours is not."
        if day >= n_train:
            return f"{name} comes from a test day, which leaks. Look only at the training days."
        if not _near(own[name], right[name]):
            return f"{name} is a training close, but not the most extreme. Are some days left out?"
    for name in ("train", "test"):
        part = own[name].ravel()
        if _near(part, right[name]):
            continue
        if _days(part, closes) is not None:
            return f"{name} still holds raw closes. Both parts should be scaled."
        if name == "test" and ((part >= -1e-6) & (part <= 1 + 1e-6)).all():
            return (
                "These test days break the training records, yet yours all lie within 0 to 1. "
                "Scale them with the training low and high, and do not clip."
            )
        if np.corrcoef(part, right[name])[0, 1] > 1 - 1e-9:
            return (
                f"low and high are right, but {name} is not scaled by the handout's formula with "
                "them. It should send low to 0 and high to 1."
            )
    return ""


def assert_split(student, reference, arguments, names="train test low high"):
    own = _split(student.split_and_scale(*arguments))
    right = _split(reference.split_and_scale(*arguments))
    with _explained(_about_split, arguments[0], own, right):
        for name in names.split():
            axes = {"train": "n_train", "test": "N-n_train"}.get(name, "")
            assert_close(own[name], right[name], name, axes)


def assert_split_sizes(student, reference, arguments):
    own = _split(student.split_and_scale(*arguments))
    right = _split(reference.split_and_scale(*arguments))
    with _explained(_about_split, arguments[0], own, right):
        assert_shape(own["train"], right["train"].shape, "train", "n_train")
        assert_shape(own["test"], right["test"].shape, "test", "N-n_train")


def assert_default_fraction(student, closes):
    given = _split(student.split_and_scale(closes, 0.8))["train"]
    if abs(given.size - 0.8 * len(closes)) > 2:
        raise Failure("Even when train_fraction is given as 0.8, that share does not train.")
    if _split(student.split_and_scale(closes))["train"].size != given.size:
        hint = "Keep the `def` line as it was handed out."
        raise Failure("The default train_fraction is not 0.8.", hint, mistake="default-changed")


def _errors(result):
    mae, mape = unpack(result, "mae mape")
    return {"mae": _number(mae, "mae"), "mape": _number(mape, "mape")}


def _about_error(student, name, actual, predicted, right):
    if predicted.ndim > 1:
        if not _near(_errors(student.forecast_errors(actual, predicted[:, 0]))[name], right[name]):
            return ""
        return "It is right for a flat forecast. Flatten a column before every use of it."
    own = _errors(student.forecast_errors(actual, predicted))
    ratio = own[name] / right[name]
    if _near(own["mae"], right["mape"]) and _near(own["mape"], right["mae"]):
        return "mae and mape have traded places."
    if _near(ratio, 0.01) or _near(ratio, 100):
        return f"{name} is out by a factor of 100. mape is in per cent, and mae in points."
    if _near(ratio, len(actual)):
        return f"{name} is a total over the days. It should be a mean."
    if abs(ratio - 1) < 0.01 and _near(own[name], np.round(own[name], 3)):
        return f"{name} seems to be rounded. Return it as it is."

    def measured(*misses):
        level = np.full(len(misses), 100.0)
        return _errors(student.forecast_errors(level, level + misses))[name]

    if not _near(measured(10, 10), measured(-10, -10)):
        if name == "mape" and measured(10, 10) > 0 and measured(-10, -10) > 0:
            return "Too high and too low count differently in mape. What do you divide by?"
        return f"{name} depends on the sign of a miss. Only its size should count."
    if not _near(measured(10, -10), measured(10, 10)):
        return f"Misses of opposite sign cancel in {name}. Take their sizes before the mean."
    if not _near(measured(10, 10, 10), measured(10, 10)):
        return f"{name} changes with the number of days. Check what the sum is divided by."
    if not _near(measured(2, 2, 26), measured(10, 10, 10)):
        return f"{name} is not a plain mean over all days. It needs no square, median or maximum."
    if name == "mape" and _near(measured(10, 10), 10):
        return "mape is right when all closes are equal. Divide each miss by its own day's close."
    return ""


def assert_errors(student, reference, actual, predicted, names="mae mape"):
    own = _errors(student.forecast_errors(actual, predicted))
    right = _errors(reference.forecast_errors(actual, predicted))
    for name in names.split():
        with _explained(_about_error, student, name, actual, predicted, right):
            # In float32, a close of 400 is already uncertain by 3e-5.
            assert_close(own[name], right[name], name, atol=1e-4)


def _about_naive(closes, start, forecast):
    days = _days(forecast.ravel(), closes)
    if days is None:
        hint = "Each forecast should be one earlier close, as it is. Some of yours are not."
        return hint if forecast.size else ""
    clues = [
        (len(days) > 1 and not np.ptp(days), "One close is repeated. Each day has a new today."),
        (len(days) > 1 and days[0] == len(closes) - 1, "Your first forecast is the last close."),
        (days[0] >= start, "Your first forecast uses the day that it forecasts, or a later one."),
        (days[0] < start - 1, "Your first forecast is older than the day just before `start`."),
        (days[-1] == len(closes) - 1, "The last close is no forecast: no day follows it."),
    ]
    return next((hint for found, hint in clues if found), "")


def assert_naive(student, reference, closes, start):
    forecast = as_array(student.naive_forecast(closes, start), "The forecast")
    right = reference.naive_forecast(closes, start)
    with _explained(_about_naive, closes, start, forecast):
        assert_close(forecast, right, "The forecast", "N-start")
