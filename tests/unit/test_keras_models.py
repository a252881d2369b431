"""The model checks, where the answers in answers/models.yml cannot reach."""

import copy
from types import SimpleNamespace

import keras
import numpy as np
import pytest
import tensorflow as tf

from autograder.testing import Failure
from toolkit.keras_models import Trial, sentences
from toolkit.keras_probe import describe_model

TRIAL = Trial((9,), sentences(0, steps=3, words=9), "classes", output_shape=(3, 4))
CHECKS = [getattr(TRIAL, name) for name in dir(TRIAL) if name.startswith("check_")]
ECHO = "an echo of a hidden input"
JUNK = [
    None,
    ECHO,
    -1,
    10**9,
    float("nan"),
    True,
    [],
    [ECHO],
    [[]],
    {},
    np.zeros(0),
    np.ones((2, 2)),
]


def small_tagger(words=9):
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((3,), dtype="int32"),
            layers.Embedding(words, 2, mask_zero=True),
            layers.Bidirectional(layers.GRU(2, return_sequences=True)),
            layers.Dropout(0.5),
            layers.Dense(4, "softmax"),
        ]
    )
    model.compile("adam", "categorical_crossentropy", metrics=["accuracy"])
    return model


def describe():
    request = (TRIAL.arguments, TRIAL.inputs, *TRIAL._scored(), TRIAL.seed)
    return describe_model(small_tagger, *request)


def replying(value):
    return SimpleNamespace(probe=lambda *_: value)


def spoiled(value):
    """Every copy of `value` that has one of its parts replaced by junk."""
    yield from JUNK
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for part in spoiled(value[key]):
                changed = copy.copy(value)
                changed[key] = part
                yield changed


@pytest.fixture(scope="module")
def description():
    return describe()


def test_a_forged_description_neither_breaks_a_check_nor_is_echoed(description):
    failures = []
    for forged in spoiled(description):
        for check in CHECKS:
            try:
                check(replying(forged), replying(description))
            except Failure as failure:
                failures.append(f"{failure.message} {failure.hint} {failure.mistake}")
    assert len(set(failures)) > 20
    assert not [words for words in failures if ECHO in words or str(10**9) in words]


def test_two_builds_of_one_model_pass_every_check(description):
    again = describe()
    for check in CHECKS:
        check(replying(again), replying(description))
    np.testing.assert_array_equal(again["outputs"], description["outputs"])


@pytest.mark.usefixtures("description")
def test_a_check_in_the_notebook_leaves_keras_as_it_was():
    assert np.std(keras.initializers.GlorotUniform()((8, 8))) > 0
    dropped = keras.layers.Dropout(0.5, seed=0)(np.ones((4, 50)), training=True)
    assert set(np.unique(dropped[0])) == {0, 2}
    assert not tf.config.functions_run_eagerly()
    lines = []
    small_tagger().summary(print_fn=lines.append)
    assert "Total params" in "".join(lines)
