"""Watch a training function at work, with no training: its model only notes what it is asked."""

import inspect
import operator
from itertools import islice
from unittest.mock import MagicMock

import numpy as np

STOPPING = ("patience", "restore_best_weights", "min_delta", "baseline", "start_from_epoch")
HALVING = ("patience", "factor", "min_lr", "min_delta", "cooldown")


def watch_training(train, X, y):
    """Call train(model, X, y), and return what it did as a dict of numbers and arrays."""
    import keras

    history = keras.callbacks.History()
    # Some answers go on to print or plot what they expect a history to hold.
    history.epoch, history.params = [0, 1], {"epochs": 2, "steps": 1, "verbose": 0}
    logged = ("loss", "mae", "val_loss", "val_mae", "learning_rate")
    history.history = {name: [0.2, 0.1] for name in logged}

    X_before, y_before = X.copy(), y.copy()
    requests = []

    def fit(*args, **kwargs):
        request = inspect.signature(keras.Model.fit).bind(model, *args, **kwargs)
        request.apply_defaults()
        requests.append(_describe(request.arguments, X_before, y_before))
        return history

    model = MagicMock(spec=keras.Model, history=history, compiled=True, built=True, fit=fit)
    model.optimizer = MagicMock()
    model.evaluate.side_effect = lambda *_, return_dict=False, **__: (
        {"loss": 0.1, "mae": 0.1} if return_dict else [0.1, 0.1]
    )
    model.predict.side_effect = lambda x, *_, **__: np.zeros((len(x), 1))
    model.count_params.return_value = 0

    result = train(model, X, y)
    return (requests[0] if requests else {}) | {
        "fits": len(requests),
        "compiled_again": model.compile.called,
        "returned_history": result is history,
        "returned_its_dict": result is history.history,
        "returned_model": result is model,
    }


def _describe(request, X, y):
    """Boil the arguments of one fit down to what Keras would do with them."""
    import keras

    given = request["x"] if request["y"] is None else (request["x"], request["y"])
    inputs, targets, batch = _examples(given, request["steps_per_epoch"])
    held_inputs, held_targets = inputs[:0], targets[:0]
    if request["validation_data"] is not None:
        held = request["validation_data"]
        held_inputs, held_targets, _ = _examples(held, request["validation_steps"])
    elif request["validation_split"]:
        cut = int(len(inputs) * (1.0 - request["validation_split"]))
        inputs, held_inputs = inputs[:cut], inputs[cut:]
        targets, held_targets = targets[:cut], targets[cut:]

    callbacks = request["callbacks"] or []
    callbacks = keras.tree.flatten(getattr(callbacks, "callbacks", callbacks))
    if not all(isinstance(callback, keras.callbacks.Callback) for callback in callbacks):
        raise TypeError("Each of fit's callbacks must be a Callback object, not a class or a name.")

    def settings(kind, names):
        """For each setting, its value in every callback of this kind."""
        found = [callback for callback in callbacks if isinstance(callback, kind)]
        values = {name: [float(getattr(c, name) or 0) for c in found] for name in names}
        values["monitor"] = [c.monitor == "val_loss" for c in found]
        values["mode"] = [c.mode == "max" for c in found]
        return {f"{kind.__name__}.{name}": value for name, value in values.items()}

    batch = batch or request["batch_size"] or 32
    steps, held_steps = request["steps_per_epoch"], request["validation_steps"]
    held_batch = request["validation_batch_size"] or batch
    return {
        # Keras refuses a float for either.
        "batch_size": float(operator.index(batch)),
        "epochs": float(operator.index(request["epochs"] - request["initial_epoch"])),
        "inputs": _positions(inputs, X),
        "targets": _positions(targets, y),
        "held_inputs": _positions(held_inputs, X),
        "held_targets": _positions(held_targets, y),
        **settings(keras.callbacks.EarlyStopping, STOPPING),
        **settings(keras.callbacks.ReduceLROnPlateau, HALVING),
        "scheduled": any(isinstance(c, keras.callbacks.LearningRateScheduler) for c in callbacks),
        "steps_per_epoch": bool(steps and steps < len(inputs) // batch),
        "validation_steps": bool(held_steps and held_steps < len(held_inputs) // held_batch),
        "validation_freq": request["validation_freq"] != 1,
        "sample_weight": request["sample_weight"] is not None,
        "class_weight": request["class_weight"] is not None,
    }


def _examples(data, steps):
    """The inputs and targets in a pair of arrays or in a dataset, and the dataset's batch size."""
    if isinstance(data, tuple | list):
        return np.asarray(data[0]), np.asarray(data[1]), None
    if isinstance(data, np.ndarray):
        return data, np.empty(0), None
    inputs, targets = zip(*(batch[:2] for batch in islice(data, steps)), strict=True)
    return np.concatenate(inputs), np.concatenate(targets), len(inputs[0])


def _positions(rows, source):
    """Where each row stands in `source`, or -1. Casting to float32 leaves a row the same."""
    known = {row.tobytes(): index for index, row in enumerate(source.astype("float32"))}
    return np.array([known.get(row.tobytes(), -1) for row in rows.astype("float32")], dtype=int)
