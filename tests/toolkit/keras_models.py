"""Judge a function that builds a Keras model by what the model does, however it is written.

Describe one `Trial`, and give each of its checks a claim:

    def trial(seed):
        return Trial((5,), series(seed, steps=5), task="number", output_shape=(1,), seed=seed)

    @claim("build_nifty_model", weight=3)
    def test_layers(student, reference, seed):
        '''The model has the layers that the handout lists.'''
        trial(seed).check_layers(student, reference)

Equal trials share one build and one forward pass. Everything is compared with the
reference model, so a suite states no architecture. Between them, these cover a model:

    check_input      the declared input shape (and `check_defaults`, if an argument has a default)
    check_layers     kinds, order, directions and sizes of the layers that have weights
    check_outputs    equal outputs from equal weights: activations, wiring, return_sequences
    check_padding    the mask reaches every recurrent layer (only if the reference masks)
    check_dropout    place, rate and kind; on in training, off in prediction (or none at all)
    check_training   nothing is frozen, stateful, regularised or constrained
    check_untrained  the function has not called fit (if the handout says so)
    check_optimizer, check_loss, check_metrics (the reference's metrics; more are allowed)

Messages and hints hold only words written here. What came from the worker goes in `detail`.
"""

from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import numpy as np

from autograder.testing import Failure
from toolkit.keras_probe import MASKED_SOFTMAX, Data, default_input_shape, describe_model

# The same weights in float64 move the outputs by under a tenth of this.
TOLERANCE = 1e-5
DEFAULT_RATE = 0.001
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
RECURRENT = ("LSTM", "GRU", "SimpleRNN")

STAGE = {
    "kind": str,
    "name": str,
    "units": int,
    "width": int,
    "shapes": [[int]],
    "direction": str,
    "sequences": bool,
    "gates": [str],
    "flags": [str],
    "halves_differ": bool,
    "frozen": bool,
    "activation": str,
    "received": np.ndarray,
    "mask": np.ndarray,
}
DESCRIPTION = {
    "declared": [int | None],
    "defaults": {str: int | None},
    "bypassed": [str],
    "error": str,
    "stages": [STAGE],
    "dropouts": [{"after": int, "rate": float, "plain": bool, "used": bool}],
    "drops_when_predicting": bool,
    "outputs": [np.ndarray],
    "penalty": float,
    "compiled": bool,
    "trained": bool,
    "optimizer": {str: float | str},
    "loss": [float],
    "metrics": [float],
    "scoring_error": str,
}

NO_SEQUENCE = (
    "A recurrent layer was given one vector for each example, where it needs a sequence.",
    "A recurrent layer that feeds another must hand on every step: see return_sequences. "
    "The first one needs an input with a time axis and a feature axis.",
)
TRAINING_FLAGS = {
    "stateful": (
        "is stateful",
        "It would carry its state from one batch into the next, though the examples are unrelated.",
    ),
    "regulariser": ("has a regulariser", "That adds a penalty to the loss. Take it out."),
    "constraint": ("has a weight constraint", "That changes every update. Take it out."),
    "constant start": (
        "starts with all its weights equal",
        "Units that start alike learn alike. Leave the initializers at their defaults.",
    ),
    "no forget bias": (
        "does not start its forget bias at 1",
        "Leave unit_forget_bias at its default, so that the cell starts out remembering.",
    ),
}
ACTIVATIONS = {
    "linear": "has no activation",
    "relu": "is followed by a ReLU",
    "sigmoid": "is followed by a sigmoid",
    "tanh": "is followed by tanh",
    "softmax": "is followed by a softmax",
    "softmax over time": "is followed by a softmax along the time axis",
}
PURPOSES = {
    "linear": "This output must be free to take any value, of either sign.",
    "sigmoid": "This output must be one probability.",
    "softmax": "Each prediction must be probabilities that sum to 1 over the classes.",
}
OPTIMIZERS = ("SGD", "RMSprop", "Adam", "AdamW", "Adamax", "Nadam", "Adagrad", "Adadelta", "Lion")


def series(seed: int, steps: int, features: int = 1) -> np.ndarray:
    """A batch of real-valued sequences, of shape (4, steps, features)."""
    batch = np.random.RandomState(seed).uniform(-2, 2, (4, steps, features)).astype("float32")
    batch[-1, 0] = 0  # Shows a model that takes zeros for padding.
    return batch


def sentences(seed: int, steps: int, words: int, padded: bool = True) -> np.ndarray:
    """A batch of ids of shape (3, steps). If `padded`, the last two rows end in zeros."""
    # The top id is left out, so that a table one row short fails only the check of its size.
    ids = np.random.RandomState(seed).randint(1, words - 1, (3, steps)).astype("int32")
    if padded:
        ids[1, -1:] = ids[2, -2:] = 0
    return ids


@dataclass(frozen=True)
class Trial:
    """One way to call a model-building function, and a batch to run the model on.

    Attributes:
        arguments: What the function is called with.
        inputs: A few short examples. Every time step costs about a millisecond a layer.
        task: What the model predicts. "classes" accepts sparse or one-hot cross-entropy.
        output_shape: The shape of one example's output, such as (1,) or (steps, classes).
        seed: Decides the weights and the labels.
    """

    arguments: tuple
    inputs: np.ndarray
    task: Literal["number", "probability", "classes"]
    output_shape: tuple[int, ...]
    seed: int = 0

    def check_input(self, student: Any, reference: Any) -> None:
        """The declared input, if there is one, takes any number of examples of the right shape."""
        got, want = self._describe(student, reference)
        declared, shape = got["declared"], list(self.inputs.shape)
        if not declared:
            _require_run(got)
            return
        detail = f"Called with {self.arguments}, it takes {tuple(declared)}, "
        detail += f"but the input has shape {(None, *shape[1:])}."
        if declared[0] is not None:
            hint = "The shape of an Input describes one example. Leave the batch size open."
            raise Failure("The model takes only one batch size.", hint, detail, "fixed-batch-size")
        if want["declared"][1:2] == [None] and len(declared) == len(shape) and declared[1]:
            hint = "Write None for the time axis, which comes before the features."
            message = "The model takes sequences of one length only."
            raise Failure(message, hint, f"It takes {tuple(declared)}.", "fixed-length")
        # Keras itself drops a last axis of size 1.
        if _fits(declared, shape) or (shape[-1] == 1 and _fits(declared, shape[:-1])):
            return
        if declared[:0:-1] == shape[1:]:
            hint = "A recurrent layer reads (time steps, features), in that order."
            raise Failure("The input's axes are swapped.", hint, detail, "input-axes-swapped")
        if len(declared) == len(shape) and _fits(declared[2:], shape[2:]):
            message = "The input's number of time steps is not the one that was asked for."
            hint = "Take the length of the input from the function's argument, unchanged."
            raise Failure(message, hint, detail, "input-length")
        hint = "Compare your Input with the shape of one example in the docstring."
        raise Failure("The model's input has the wrong shape.", hint, detail, "input-shape")

    def check_defaults(self, student: Any, reference: Any) -> None:
        """The function's arguments keep the reference's defaults."""
        got, want = self._describe(student, reference)
        for name, value in want["defaults"].items():
            if len(self.arguments) == 1 and got["defaults"].get(name, 0) is None:
                # The body may fill in a length that defaults to None, which only a build can show.
                shape = student.probe(default_input_shape)
                if _conforms(shape, [int | None]) and shape[1:2] in ([], [None], [value]):
                    continue
            if got["defaults"].get(name) != value:
                message = f"The default of {name} is not the one in the handout."
                hint = "Keep the def line as it was given."
                raise Failure(message, hint, f"It should be {value}.", "default-changed")

    def check_layers(self, student: Any, reference: Any) -> None:
        """The layers that have weights are of the right kinds and sizes, in the right order."""
        got, want = self._describe(student, reference)
        _require_stages(got, want)
        if failure := _layer_fault(got["stages"], want["stages"]):
            pairs = zip(got["stages"], want["stages"], strict=False)
            size = next((b["units"] for a, b in pairs if a["units"] != b["units"]), None)
            if failure.mistake == "layer-units" and size in self.arguments:
                failure.hint = "Take its size from the function's argument. Is it a fixed number?"
            if failure.mistake == "layer-missing":
                failure.hint = _bypassed(got, "Dense", "Bidirectional", *RECURRENT) or failure.hint
            if failure.mistake == "layer-kind" and any(type(a) is str for a in self.arguments):
                failure.hint = (
                    "An argument chooses this layer. Follow each of its values through your "
                    "branches: does a later `if` or `else` replace the choice?"
                )
            raise failure

    def check_outputs(self, student: Any, reference: Any) -> None:
        """With the same weights in both, the model's outputs are the reference's."""
        got, want = self._describe(student, reference)
        if got["error"].startswith(MASKED_SOFTMAX):
            _require_last_activation(got, want)
        _require_run(got)
        # Lost padding is charged by check_padding, so only full-length examples count here.
        real = _real_steps(want, self.inputs)
        rows = np.asarray(real.all(axis=1) | (_unmasked(got, want) is None))
        expected = want["outputs"][0]
        where = real & rows[:, None] if expected.ndim == 3 else rows
        matches = [
            output.shape == expected.shape and _close(output[where], expected[where])
            for output in got["outputs"]
        ]
        if not (matches and all(matches)):
            if any(matches):
                message = "The model computes one thing in training and another in prediction."
                raise Failure(message, "Only dropout should depend on the training flag.")
            _explain_outputs(got, want, rows)

    def check_padding(self, student: Any, reference: Any) -> None:
        """Every recurrent layer is told which steps are padding."""
        got, want = self._describe(student, reference)
        _require_stages(got, want)
        recurrent = [stage for stage in got["stages"] if stage["direction"]]
        if not recurrent:
            raise Failure("The model has no recurrent layer that could skip the padding.")
        index = _unmasked(got, want)
        if index == 0 and recurrent[0]["mask"].size:
            message = "There is a mask, but it does not mark the steps that are padding."
            hint = "Check mask_value, and that nothing changes the zeros before they are masked."
            raise Failure(message, hint, mistake="wrong-steps-masked")
        if index == 0:
            hint = "Padding has to be marked where it enters the model: see mask_zero on an "
            hint += "Embedding, or Masking for real values. Lambda layers and ops drop the mark."
            message = "No padding mask reaches the recurrent layers, so they read padding as data."
            raise Failure(message, _bypassed(got, "Masking") or hint, mistake="no-mask")
        if index is not None:
            message = "The padding mask is lost between one recurrent layer and the next."
            hint = "Lambda layers, reshapes and plain tensor operations do not pass a mask on."
            raise Failure(message, hint, mistake="mask-lost")

    def check_dropout(self, student: Any, reference: Any) -> None:
        """Dropout has the right places and rates, and acts in training only."""
        got, want = self._describe(student, reference)
        _require_stages(got, want)
        for index, stage in enumerate(got["stages"]):
            if ("inner dropout" in stage["flags"]) != _has_flag(want, index, "inner dropout"):
                message = f"{_title(got, index)} has the wrong dropout= or recurrent_dropout=."
                hint = "Those arguments drop the layer's inputs and its state. "
                hint += "A Dropout layer after it drops its outputs, which is not the same."
                raise Failure(message, hint, mistake="dropout-inside-layer")
        if want["dropouts"] and not got["dropouts"]:
            hint = "Add the Dropout layers that the handout lists. In a subclassed model, call "
            hint += "must take a training argument, or fit never switches them on."
            hint = _bypassed(got, "Dropout") or hint
            raise Failure("Nothing is dropped in training.", hint, mistake="dropout-missing")
        _compare_dropouts(got, want)
        if got["drops_when_predicting"]:
            hint = "Pass on the training flag that call was given, not a fixed True."
            raise Failure("Dropout stays on in prediction.", hint, mistake="dropout-always-on")

    def check_training(self, student: Any, reference: Any) -> None:
        """Every weight is trained, with nothing added that the reference lacks."""
        got, want = self._describe(student, reference)
        _require_stages(got, want)
        for index, stage in enumerate(got["stages"]):
            if stage["frozen"] and stage["kind"] != "other":
                message = f"{_title(got, index)} is frozen: training would never change it."
                hint = "Leave trainable at its default, and keep every layer on the model."
                raise Failure(message, hint, mistake="frozen-layer")
            for flag, (fault, hint) in TRAINING_FLAGS.items():
                if flag in stage["flags"] and not _has_flag(want, index, flag):
                    message = f"{_title(got, index)} {fault}."
                    raise Failure(message, hint, mistake=flag.replace(" ", "-"))
        if got["penalty"] and not want["penalty"]:
            hint = "Take out any regulariser or add_loss."
            raise Failure("The model adds a penalty to the loss.", hint, mistake="regulariser")

    def check_untrained(self, student: Any, reference: Any) -> None:
        """The function only builds the model."""
        if self._describe(student, reference)[0]["trained"]:
            hint = "Take fit out of the function: whoever calls it does the training."
            raise Failure("The model has been trained already.", hint, mistake="trained")

    def check_optimizer(self, student: Any, reference: Any) -> None:
        """The optimizer is of the right kind, with the right settings."""
        got, want = (found["optimizer"] for found in self._compiled(student, reference))
        if got.get("name") != want["name"]:
            known = next((name for name in OPTIMIZERS if name == got.get("name")), None)
            message = f"The optimizer is {known or 'something else'}, not {want['name']}."
            hint = "Check the optimizer that you give to compile. Left out, it is RMSprop."
            raise Failure(message, hint, mistake="wrong-optimizer")
        # Clipping each array's norm is accepted for clipping the global norm, and the other way.
        for asked, other in [("clipnorm", "global_clipnorm"), ("global_clipnorm", "clipnorm")]:
            if want.get(asked) and not got.get(asked):
                got = got | {asked: got.get(other), other: 0.0}
        for key, value in want.items():
            found = got.get(key)
            are_numbers = isinstance(found, float) and isinstance(value, float)
            if found == value or (are_numbers and np.isclose(found, value, TOLERANCE, 0)):
                continue
            detail = f"Its {key} is {_show(found)}; it should be {_show(value)}."
            if key != "learning_rate":
                message = f"The optimizer's {key} is not what the handout asks for."
                hint = "Set just what the handout names, under that name, and nothing else."
                raise Failure(message, hint, detail, "optimizer-setting")
            fault = "a schedule, not one number"
            if are_numbers:
                fault = "too high" if found > value else "too low"
            hint = "Compare it with the handout, and count the zeros."
            if are_numbers and np.isclose(found, DEFAULT_RATE):
                hint = "It is still Keras's default. Set it on an optimizer, and give that object "
                hint += "to compile: a name in quotes makes a new one."
            raise Failure(f"The learning rate is {fault}.", hint, detail, "learning-rate")

    def check_loss(self, student: Any, reference: Any) -> None:
        """The loss gives the reference's value on the same predictions."""
        got, want = self._compiled(student, reference)
        if not got["loss"]:
            message = "The model has no loss, or one that cannot score this task's labels."
            hint = "Check the loss in compile against the handout, spelling included."
            raise Failure(message, hint, got["scoring_error"])
        if _close(got["loss"][0], want["loss"][0]):
            return
        name = self._name_of(got["loss"][0])
        if name == "from logits":
            # With no last activation this loss is consistent, and check_outputs has charged that.
            if got["stages"] and got["stages"][-1]["activation"] == "linear":
                return
            message = "The loss expects raw scores, but the model should give probabilities."
            raise Failure(message, "Look at from_logits.", mistake="loss-from-logits")
        message = f"The loss is {name}, which is not the one" if name else "The loss is not the one"
        hint = "Check the loss in compile, and leave its options at their defaults."
        detail = f"On our predictions it gives {got['loss'][0]:.5g}, not {want['loss'][0]:.5g}."
        raise Failure(f"{message} that the handout asks for.", hint, detail, "wrong-loss")

    def check_metrics(self, student: Any, reference: Any) -> None:
        """Each of the reference's metrics is reported, under any name."""
        got, want = self._compiled(student, reference)
        if got["scoring_error"]:
            part = "metrics" if got["loss"] else "loss and metrics"
            message = f"The {part} cannot be computed on this task's labels."
            hint = "Check their names in compile, and that they suit what the model predicts."
            raise Failure(message, hint, got["scoring_error"])
        # The first value is Keras's running mean of the loss.
        for value in want["metrics"][1:]:
            if not any(_close(found, value) for found in got["metrics"][1:]):
                name = self._name_of(value) or "the metric that the handout asks for"
                hint = "List it under metrics in compile."
                if self.task == "number" and got["metrics"][1:]:
                    hint += " Other metrics may stand beside it, but cannot replace it."
                raise Failure(f"The model does not report {name}.", hint, mistake="wrong-metric")

    def _describe(self, student: Any, reference: Any) -> tuple[Data, Data]:
        request = (self.arguments, self.inputs, *self._scored(), self.seed)
        got = student.probe(describe_model, *request)
        if _conforms(got, {"unusable": str, "error": str}):
            if got["unusable"] == "no sequence":
                raise Failure(*NO_SEQUENCE, got["error"], "no-sequence")
            if got["unusable"] == "none":
                hint = "Return the model itself. Its compile and summary methods return None."
                raise Failure("The function returns None.", hint, mistake="returns-none")
            raise Failure("The function must return one Keras model.", detail=got["error"])
        if not _conforms(got, DESCRIPTION):
            raise Failure("What the function returns cannot be examined as a Keras model.")
        return got, reference.probe(describe_model, *request)

    def _compiled(self, student: Any, reference: Any) -> tuple[Data, Data]:
        got, want = self._describe(student, reference)
        if not got["compiled"]:
            hint = "Call compile on the model before you return it."
            raise Failure("The model is not compiled.", hint, mistake="not-compiled")
        return got, want

    def _scored(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """Predictions, and their labels in each accepted form, for the loss and the metrics."""
        random = np.random.RandomState(self.seed)
        predictions = random.uniform(0.05, 0.95, (17, *self.output_shape)).astype("float32")
        *shape, classes = predictions.shape
        if self.task == "number":
            # Errors on both sides of 1 tell squared, absolute and Huber losses apart.
            return predictions, [random.uniform(-2, 3, predictions.shape).astype("float32")]
        labels = np.arange(np.prod(shape)).reshape(shape) % max(classes, 2)
        if self.task == "probability":
            return predictions, [labels.astype("float32").reshape(predictions.shape)]
        predictions /= predictions.sum(axis=-1, keepdims=True)
        return predictions, [labels.astype("int32"), np.eye(classes, dtype="float32")[labels]]

    def _name_of(self, value: float) -> str | None:
        """Our name for the measure that has this value on the scored predictions, if any."""
        p, targets = self._scored()
        y = targets[-1]
        error = np.abs(y - p)
        measures = {
            "the mean squared error": error**2,
            "the mean absolute error": error,
            "the Huber loss": np.where(error < 1, error**2 / 2, error - 0.5),
            "binary cross-entropy": -(y * np.log(p) + (1 - y) * np.log(1 - p)),
        }
        if self.task == "classes":
            measures["from logits"] = np.log(np.exp(p).sum(axis=-1)) - (y * p).sum(axis=-1)
            measures["accuracy"] = p.argmax(axis=-1) == y.argmax(axis=-1)
        elif self.task == "probability":
            measures["from logits"] = np.log1p(np.exp(p)) - y * p
            measures["accuracy"] = error < 0.5
        return next((name for name, each in measures.items() if _close(value, each.mean())), None)


def _conforms(value: Any, form: Any) -> bool:
    """Whether untrusted `value` has this form: a type, [item], {str: item} or {"key": item}."""
    if isinstance(form, list):
        return isinstance(value, list) and all(_conforms(item, form[0]) for item in value)
    if isinstance(form, dict):
        if not isinstance(value, dict):
            return False
        if str in form:
            return all(_conforms(item, form[str]) for item in value.values())
        return all(key in value and _conforms(value[key], item) for key, item in form.items())
    if form is np.ndarray:
        return isinstance(value, np.ndarray) and value.dtype.kind in "bf"
    return isinstance(value, form)


def _close(got: Any, want: Any) -> bool:
    return np.shape(got) == np.shape(want) and np.allclose(got, want, TOLERANCE, TOLERANCE)


def _fits(declared: list, shape: list) -> bool:
    return len(declared) == len(shape) and all(
        size in (None, wanted) for size, wanted in zip(declared, shape, strict=True)
    )


def _show(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _require_run(got: Data) -> None:
    error = got["error"]
    if not error:
        return
    if "expected ndim=3, found ndim=2" in error:
        raise Failure(*NO_SEQUENCE, error, "no-sequence")
    if error.startswith(MASKED_SOFTMAX):
        message = "The Softmax layer fails on masked input: it applies the mask to the wrong axes."
        hint = "Make softmax an activation, of the Dense layer or in an Activation layer."
        raise Failure(message, hint, error, "softmax-layer-masked")
    if "not one tensor" in error:
        hint = "Look for return_state, merge_mode=None or several outputs."
        raise Failure("The model has more than one output.", hint, error)
    hint = "Call your model on a small batch in the notebook, and read Keras's message."
    raise Failure("The model is built, but fails when it is called on a batch.", hint, error)


def _require_stages(got: Data, want: Data) -> None:
    """A model that fails only after its last layer with weights has still shown them all."""
    if len(got["stages"]) < len(want["stages"]):
        _require_run(got)


def _bypassed(got: Data, *kinds: str) -> str:
    if kind := next((kind for kind in kinds if kind in got["bypassed"]), None):
        return (
            f"You apply a {kind} layer, but its result never reaches the model's output. "
            "Which tensor does the layer after it read?"
        )
    return ""


def _has_flag(found: Data, index: int, flag: str) -> bool:
    return any(flag in stage["flags"] for stage in found["stages"][index : index + 1])


def _kind(stage: Data) -> str:
    """Our own word for a stage's kind."""
    kind = next((k for k in (*RECURRENT, "Embedding", "Dense") if k == stage["kind"]), "other")
    return f"bidirectional {kind}" if stage["direction"] == "both" else kind


def _name(stages: list[Data], index: int) -> str:
    """Such as "the second LSTM layer"."""
    kinds = [_kind(stage) for stage in stages]
    kind, earlier = kinds[index], kinds[:index].count(kinds[index])
    if kind.endswith("other"):
        return "a layer of another kind"
    if kinds.count(kind) == 1:
        return f"the {kind} layer"
    return f"the {ORDINALS[earlier]} {kind} layer" if earlier < 6 else f"a later {kind} layer"


def _title(found: Data, index: int) -> str:
    name = _name(found["stages"], index)
    return name[0].upper() + name[1:]


def _layer_fault(got: list[Data], want: list[Data]) -> Failure | None:
    """The first difference in the layers' kinds, order or sizes."""

    def listing(stages: list[Data]) -> str:
        both = {"both": "bidirectional "}
        return ", ".join(f"{both.get(s['direction'], '')}{s['name']} {s['units']}" for s in stages)

    detail = f"Your layers with weights: {listing(got)}. Expected: {listing(want)}."
    if fault := _kind_fault(got, want) or _size_fault(got, want):
        message, hint, mistake = fault
        return Failure(message[0].upper() + message[1:], hint, detail, mistake)
    return None


def _kind_fault(got: list[Data], want: list[Data]) -> tuple[str, str, str] | None:
    mine, theirs = ([_kind(stage) for stage in stages] for stages in (got, want))
    if mine == theirs:
        return None
    hint = "Go through model.summary() and the handout's list, line by line."
    recurrent = [any(kind.endswith(RECURRENT) for kind in kinds) for kinds in (mine, theirs)]
    if recurrent == [False, True]:
        return "the model has no recurrent layer.", hint, "not-recurrent"
    pairs = enumerate(zip(mine, theirs, strict=False))
    index = next((i for i, (a, b) in pairs if a != b), min(len(mine), len(theirs)))
    if len(mine) < len(theirs):
        message = f"the model has too few layers: one {theirs[index]} layer is missing."
        return message, hint, "layer-missing"
    if len(mine) > len(theirs):
        if not mine[index].endswith("other"):
            return f"the model has too many {mine[index]} layers.", hint, "layer-extra"
        extra = "normalisation layer" if "Normalization" in got[index]["name"] else "layer"
        place = f"after {_name(got, index - 1)}" if index else "at the start"
        return f"there is an extra {extra} {place}.", hint, "layer-extra"
    name = _name(want, index)
    if theirs[index] == f"bidirectional {mine[index]}":
        hint = "Wrap it, so that a second copy reads the sequence from its end."
        return f"{name} reads in one direction only.", hint, "one-direction"
    found = "of another kind" if mine[index].endswith("other") else mine[index]
    return f"where {name} belongs, your layer is {found}.", hint, "layer-kind"


def _size_fault(got: list[Data], want: list[Data]) -> tuple[str, str, str] | None:
    units = [[stage["units"] for stage in stages] for stages in (got, want)]
    if units[0] != units[1] and sorted(units[0]) == sorted(units[1]):
        hint = "The handout lists them from the input to the output."
        return "the layers have the right sizes, but in the wrong order.", hint, "units-order"
    for index, (mine, theirs) in enumerate(zip(got, want, strict=True)):
        name = _name(want, index)
        if mine["units"] != theirs["units"]:
            amount = "many" if mine["units"] > theirs["units"] else "few"
            if theirs["kind"] == "Embedding":
                hint = "Its second argument, output_dim, is the length of each vector."
                return f"{name}'s vectors have too {amount} numbers.", hint, "embedding-size"
            if index == len(want) - 1:
                hint = "It needs one unit for each number in a single prediction."
                return f"the output layer has too {amount} units.", hint, "output-size"
            hint = "Compare its size with the handout."
            if theirs["direction"] == "both":
                hint += " The size counts one direction."
            return f"{name} has too {amount} units.", hint, "layer-units"
        if ("no bias" in mine["flags"]) != ("no bias" in theirs["flags"]):
            return f"{name} has the wrong use_bias.", "Leave it at its default.", "no-bias"
        if theirs["kind"] == "Embedding" and mine["shapes"] != theirs["shapes"]:
            amount = "many" if mine["shapes"] > theirs["shapes"] else "few"
            hint = "It needs one row for each id. The count that you are given includes them all, "
            hint += "padding too."
            return f"{name} has too {amount} rows.", hint, "embedding-rows"
        if index and mine["width"] != theirs["width"]:
            before = _name(want, index - 1)
            if want[index - 1]["direction"] == "both" and 2 * mine["width"] == theirs["width"]:
                message = f"the two directions of {before} are merged into one's width."
                return message, "They should stand side by side: see merge_mode.", "merge-mode"
            hint = f"It should read the output of {before} as it is. Look at return_sequences, "
            hint += "and at anything that flattens or joins."
            return f"{name} receives the wrong number of features.", hint, "layer-width"
        if mine["shapes"][1:] != theirs["shapes"][1:]:
            hint = "Leave the options that the handout does not name at their defaults."
            if theirs["kind"] == "GRU":
                hint = "Look at reset_after."
            return f"{name} has weights of the wrong shapes.", hint, "weight-shapes"
    return None


def _real_steps(want: Data, inputs: np.ndarray) -> np.ndarray:
    """Which steps of which examples the reference does not take for padding."""
    masks = (stage["mask"] for stage in want["stages"] if stage["direction"])
    return next((mask for mask in masks if mask.size), np.ones(inputs.shape[:2], bool))


def _unmasked(got: Data, want: Data) -> int | None:
    """Which of the recurrent layers is the first to lack the reference's mask."""
    masks = [s["mask"] for s in want["stages"] if s["direction"] and s["mask"].size]
    recurrent = [stage for stage in got["stages"] if stage["direction"]] if masks else []
    lacking = (i for i, s in enumerate(recurrent) if not np.array_equal(s["mask"], masks[0]))
    return next(lacking, None)


def _explain_outputs(got: Data, want: Data, rows: np.ndarray) -> NoReturn:
    """Name the first layer at which the model parts from the reference."""
    mine, theirs = got["stages"], want["stages"]
    if _layer_fault(mine, theirs):
        _require_last_activation(got, want)
        raise Failure("The outputs cannot match until the model has the right layers.")

    last = max(i for i, stage in enumerate(theirs) if stage["direction"])
    shapes = [found["outputs"][0].shape if found["outputs"] else () for found in (got, want)]
    detail = f"The output has shape {shapes[0]}; it should have shape {shapes[1]}."
    if shapes[0] != shapes[1]:
        if mine[last]["sequences"] != theirs[last]["sequences"]:
            amount = "for every step" if mine[last]["sequences"] else "for the last step only"
            hint = f"Look at return_sequences on {_name(theirs, last)}."
            raise Failure(f"The model predicts {amount}.", hint, detail, "return-sequences")
        hint = "Look for anything that reshapes, pools or squeezes."
        raise Failure("The model's output has the wrong shape.", hint, detail)

    def received_matches(index: int) -> bool:
        a, b = mine[index]["received"], theirs[index]["received"]
        return a.shape == b.shape and _close(a[rows], b[rows])

    index = next((i for i in range(len(theirs)) if not received_matches(i)), len(theirs)) - 1
    if any("half precision" in stage["flags"] for stage in mine):
        raise Failure("The model computes in half precision.", "Leave dtype at its default.")
    if index < 0:
        hint = "Check the Input's shape and dtype, and take out anything that rescales it."
        raise Failure(f"{_title(want, 0)} does not receive the input as it was given.", hint)
    stage, title = mine[index], _title(want, index)
    _require_activation(stage, want, index)
    if stage["direction"] != theirs[index]["direction"]:
        message = f"{title} reads the sequence in the wrong direction."
        raise Failure(message, "Look at go_backwards.", mistake="go-backwards")
    options = ("activation", "recurrent_activation")
    for option, a, b in zip(options, stage["gates"], theirs[index]["gates"], strict=False):
        if a != b:
            hint = "Leave it at its default unless the handout names it."
            detail = f"It is {a}; it should be {b}."
            raise Failure(f"{title} has the wrong {option}.", hint, detail, "recurrent-activation")
    if stage["mask"].size and not theirs[index]["mask"].size:
        hint = "Here a zero is a value like any other. Take out Masking or mask_zero."
        raise Failure(f"{title} skips steps as if they were padding.", hint, mistake="extra-mask")
    if stage["halves_differ"]:
        hint = "Apart from go_backwards, the backward layer must be a copy of the forward one."
        raise Failure(f"The two directions of {_name(theirs, index)} are set up differently.", hint)
    hint = "Look at that layer's options, and at whatever stands between it and the next."
    if stage["sequences"] != theirs[index]["sequences"]:
        hint = "Look at its return_sequences, and at which steps are passed on."
    elif stage["direction"] == "both":
        hint += " Bidirectional sets go_backwards itself."
    message = f"The values are right until {_name(theirs, index)}, but not what it passes on."
    raise Failure(message, hint)


def _require_last_activation(got: Data, want: Data) -> None:
    if got["stages"]:
        _require_activation(got["stages"][-1], want, len(want["stages"]) - 1)


def _require_activation(stage: Data, want: Data, index: int) -> None:
    found, wanted = stage["activation"], want["stages"][index]["activation"]
    if not found or not wanted or found == wanted:
        return
    is_last = index == len(want["stages"]) - 1
    title = "The output layer" if is_last else _title(want, index)
    fault = ACTIVATIONS.get(found, "is followed by the wrong activation, or by something more")
    hint = PURPOSES.get(wanted, "") if is_last else ""
    mistake = "output-activation" if is_last else "hidden-activation"
    raise Failure(f"{title} {fault}.", hint or "Check its activation in the handout.", "", mistake)


def _compare_dropouts(got: Data, want: Data) -> None:
    def places(found: Data) -> list[tuple[int, int]]:
        """After how many recurrent layers, and how many layers since, so that one layer too many
        or too few elsewhere is not charged again."""
        keys, recurrent, since = [(0, 0)], 0, 0
        for stage in found["stages"]:
            if stage["direction"]:
                recurrent, since = recurrent + 1, 0
            elif stage["kind"] != "other":
                since += 1
            keys.append((recurrent, since))
        return keys

    def where(found: Data, place: tuple[int, int]) -> str:
        index = places(found).index(place)
        return f"after {_name(found['stages'], index - 1)}" if index else "on the input"

    def by_place(found: Data) -> dict[tuple[int, int], list[Data]]:
        grouped: dict[tuple[int, int], list[Data]] = {}
        for after, place in enumerate(places(found)):
            grouped.setdefault(place, []).extend(
                d for d in found["dropouts"] if d["after"] == after
            )
        return {place: dropouts for place, dropouts in grouped.items() if dropouts}

    mine, theirs = by_place(got), by_place(want)
    missing = [place for place in theirs if place not in mine]
    extra = [place for place in mine if len(mine[place]) > len(theirs.get(place, []))]
    hint = "Compare the order of your layers with the handout's."
    if missing and extra:
        message = f"There is an extra dropout {where(got, extra[0])}, "
        message += f"and none {where(want, missing[0])}."
        raise Failure(message, hint, mistake="dropout-place")
    if missing:
        message = f"Nothing is dropped {where(want, missing[0])} in training."
        raise Failure(message, _bypassed(got, "Dropout") or hint, mistake="dropout-missing")
    if extra:
        message = f"There is an extra dropout {where(got, extra[0])}."
        raise Failure(message, hint, mistake="dropout-extra")
    for place, (wanted, *_) in theirs.items():
        found, title = mine[place][0], f"The dropout {where(want, place)}"
        if found["plain"] != wanted["plain"]:
            hint = "Plain Dropout, with no noise_shape, zeroes each value independently."
            raise Failure(f"{title} is of the wrong kind.", hint, mistake="dropout-kind")
        if not _close(found["rate"], wanted["rate"]):
            amount = "high" if found["rate"] > wanted["rate"] else "low"
            hint = "The rate is the share of values that is dropped. Compare it with the handout."
            detail = f"It is {found['rate']:g}; it should be {wanted['rate']:g}."
            raise Failure(f"{title} has too {amount} a rate.", hint, detail, "dropout-rate")
        if wanted["used"] and not found["used"] and not got["error"]:
            hint = "The next layer must read what Dropout returns."
            raise Failure(f"{title} has no effect.", hint, mistake="dropout-unused")
