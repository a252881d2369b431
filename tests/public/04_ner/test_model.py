"""The tagger, judged by what it does on seeded weights. All claims share one build."""

from autograder.testing import claim
from toolkit.keras_models import Trial, sentences

N_WORDS, N_TAGS, MAX_LEN = 20, 7, 5


def trial(seed):
    ids = sentences(seed, MAX_LEN, N_WORDS)
    return Trial((N_WORDS, N_TAGS, MAX_LEN), ids, "classes", (MAX_LEN, N_TAGS), seed)


@claim("build_ner_model", weight=6)
def test_model_layers(student, reference, seed):
    """The model has the layers in the table, with their sizes, in their order."""
    trial(seed).check_layers(student, reference)


@claim("build_ner_model", weight=1)
def test_model_input(student, reference, seed):
    """The model reads sentences of `max_len` ids."""
    trial(seed).check_input(student, reference)


@claim("build_ner_model", weight=4)
def test_model_padding(student, reference, seed):
    """Both bidirectional layers skip the padding."""
    trial(seed).check_padding(student, reference)


@claim("build_ner_model", weight=5)
def test_model_outputs(student, reference, seed):
    """Given the same weights, the model gives each word the same probabilities as ours."""
    trial(seed).check_outputs(student, reference)


@claim("build_ner_model", weight=3)
def test_model_dropout(student, reference, seed):
    """Each bidirectional layer is followed by dropout at the right rate, in training only."""
    trial(seed).check_dropout(student, reference)


@claim("build_ner_model", weight=1)
def test_model_training(student, reference, seed):
    """Every weight is free to learn, and other settings are Keras's defaults."""
    trial(seed).check_training(student, reference)


@claim("build_ner_model", weight=2)
def test_model_optimizer(student, reference, seed):
    """The model is compiled with Adam at its default learning rate."""
    trial(seed).check_optimizer(student, reference)


@claim("build_ner_model", weight=3)
def test_model_loss(student, reference, seed):
    """The loss is cross-entropy over the tags, and any metrics suit the tags."""
    trial(seed).check_loss(student, reference)
    trial(seed).check_metrics(student, reference)
