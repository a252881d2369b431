"""The forecaster, judged by what it does on seeded weights. All claims share one build."""

from autograder.testing import claim
from toolkit.keras_models import Trial, series

LOOKBACK = 3


def trial(seed):
    return Trial((LOOKBACK,), series(seed, LOOKBACK), "number", output_shape=(1,), seed=seed)


@claim("build_nifty_model", weight=5)
def test_model_layers(student, reference, seed):
    """The model has the layers in the table, with their sizes, in their order."""
    trial(seed).check_layers(student, reference)


@claim("build_nifty_model", weight=2)
def test_model_input(student, reference, seed):
    """The model reads windows of `lookback` days, and `lookback` keeps its default."""
    trial(seed).check_input(student, reference)
    trial(seed).check_defaults(student, reference)


@claim("build_nifty_model", weight=4)
def test_model_outputs(student, reference, seed):
    """Given the same weights, the model makes the same forecasts as ours."""
    trial(seed).check_outputs(student, reference)


@claim("build_nifty_model", weight=3)
def test_model_dropout(student, reference, seed):
    """Each LSTM is followed by dropout at the right rate, in training only."""
    trial(seed).check_dropout(student, reference)


@claim("build_nifty_model", weight=1)
def test_model_training(student, reference, seed):
    """Every weight is free to learn, and other settings are Keras's defaults."""
    trial(seed).check_training(student, reference)


@claim("build_nifty_model", weight=2)
def test_model_optimizer(student, reference, seed):
    """The model is compiled with Adam at the right learning rate."""
    trial(seed).check_optimizer(student, reference)


@claim("build_nifty_model", weight=2)
def test_model_loss(student, reference, seed):
    """The loss is the mean squared error."""
    trial(seed).check_loss(student, reference)


@claim("build_nifty_model", weight=1)
def test_model_metrics(student, reference, seed):
    """The mean absolute error is reported as a metric."""
    trial(seed).check_metrics(student, reference)
