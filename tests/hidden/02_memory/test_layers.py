"""The hidden claims on ways to arrange layers, the scan and the recall model."""

import pytest

from autograder.testing import assert_unchanged, claim
from toolkit import memory
from toolkit.keras_models import Trial, series

SEED = 5309
# The LSTM is built with the default number of units.
TRIALS = {
    kind: Trial((kind, symbols, *units), series(SEED, 3, symbols), "classes", (symbols,), SEED)
    for kind, symbols, *units in [("rnn", 5, 7), ("gru", 9, 4), ("lstm", 6)]
}


@claim("bidirectional_forward", weight=3)
def test_forward_rows(student, reference, rng):
    """The top rows hold the forward layer's states."""
    args = memory.bidirectional_inputs(rng, m=3, n_f=4, n_b=4, steps=7)
    memory.assert_bidirectional(student, reference, args, rows=slice(4))


@claim("bidirectional_forward", weight=4)
def test_backward_rows(student, reference, rng):
    """The bottom rows hold the backward layer's states, each under its own step."""
    args = memory.bidirectional_inputs(rng, m=5, n_f=3, n_b=3, steps=8)
    memory.assert_bidirectional(student, reference, args, rows=slice(3, None))


@claim("bidirectional_forward", weight=2, hint="It is right for two layers of the same size.")
def test_bidirectional_sizes(student, reference, rng):
    """It is right for layers of different sizes, for one input and for one step."""
    for sizes in [(4, 2, 5, 6), (1, 3, 1, 4), (3, 2, 3, 1)]:
        memory.assert_bidirectional(student, reference, memory.bidirectional_inputs(rng, *sizes))


@claim("bidirectional_forward")
def test_bidirectional_arguments(student, reference, rng):
    """It returns both layers' rows, and leaves its arguments unchanged."""
    args = memory.bidirectional_inputs(rng, m=2, n_f=3, n_b=3, steps=5)
    memory.assert_bidirectional(student, reference, args, rows=slice(0))
    assert_unchanged(student)


@claim("stacked_forward", weight=3)
def test_plain_stack(student, reference, rng):
    """By default each layer reads the states of the one below, and nothing more."""
    for sizes in [(4, 4, 4, 4), (3, 5, 2, 6), (2, 3)]:
        memory.assert_stack(student, reference, memory.stack_inputs(rng, sizes, steps=7))


@claim("stacked_forward", weight=2, hint="It is right without dropout, but not with it.")
def test_stack_dropout(student, reference, rng):
    """Dropout acts between layers, and nowhere else."""
    for sizes in [(3, 5, 4, 6), (4, 4, 4), (2, 3)]:
        memory.assert_stack(student, reference, memory.stack_inputs(rng, sizes, steps=5), True)


@claim("stacked_forward", weight=2, hint="It is right without residual links, but not with them.")
def test_stack_residual(student, reference, rng):
    """Every layer but the first gets a residual link."""
    for sizes in [(4, 4, 4, 4, 4), (3, 5, 5), (3, 3)]:
        args = memory.stack_inputs(rng, sizes, steps=6)
        memory.assert_stack(student, reference, args, False, True)


@claim("stacked_forward", weight=2, hint="Dropout and residual links each work, but not together.")
def test_stack_both(student, reference, rng):
    """A residual link carries the states from before dropout."""
    args = memory.stack_inputs(rng, (2, 5, 5, 5), steps=4)
    memory.assert_stack(student, reference, args, True, True)


@claim("stacked_forward")
def test_stack_arguments(student, rng):
    """It returns one array, and leaves its arguments unchanged."""
    memory.assert_stack_arguments(student, memory.stack_inputs(rng, (3, 3, 3), steps=5))


@claim("scan_rnn", weight=3)
def test_scan_states(student, reference, rng):
    """The result holds the state after every step."""
    memory.assert_scan(student, reference, memory.scan_inputs(rng, n=5, m=3, steps=4))


@claim("scan_rnn", hint="It is right for other sizes. Does `squeeze` drop an axis too many?")
def test_scan_sizes(student, reference, rng):
    """It is right for one unit, one input and one step."""
    for n, m, steps in [(1, 1, 2), (2, 4, 1)]:
        memory.assert_scan(student, reference, memory.scan_inputs(rng, n, m, steps))


@claim("scan_rnn", weight=4, hint="The values are right, but tracing has only placeholders.")
def test_scan_graph(student):
    """It can be traced, and its graph does not grow with T."""
    memory.assert_not_unrolled(student, n=4, m=2, short=3, long=11)


@pytest.mark.parametrize("kind", TRIALS)
@claim("build_recall_model", weight=2)
def test_recall_kind(student, reference, kind):
    """For "{kind}", the model has the right layers and gives the right probabilities."""
    TRIALS[kind].check_layers(student, reference)
    TRIALS[kind].check_outputs(student, reference)


@claim("build_recall_model", weight=2)
def test_recall_input(student, reference):
    """The model reads sequences of any length, and every other setting is the default."""
    for trial in TRIALS.values():
        trial.check_input(student, reference)
        trial.check_dropout(student, reference)
        trial.check_training(student, reference)


@claim("build_recall_model", weight=2)
def test_recall_optimizer(student, reference):
    """The model is compiled with Adam, at the right learning rate and with clipping."""
    for trial in TRIALS.values():
        trial.check_optimizer(student, reference)


@claim("build_recall_model")
def test_recall_loss(student, reference):
    """The loss is the cross-entropy for integer labels."""
    memory.assert_recall_loss(student, reference, list(TRIALS.values()))


@claim("build_recall_model")
def test_recall_metric(student, reference):
    """Accuracy is reported as a metric."""
    for trial in TRIALS.values():
        trial.check_metrics(student, reference)
