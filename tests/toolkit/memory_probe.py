"""Runs beside the student's code, since layers and cells are functions and not plain data.

TensorFlow is imported inside the functions, because the grader imports this module without it.
"""

import numpy as np


def _layer(weights, name, received, made):
    """A stand-in for a recurrent layer: each output depends on its own step and all before it."""

    def layer(sequence):
        sequence = np.array(sequence, float)
        if sequence.ndim != 2 or len(sequence) != weights.shape[1]:
            raise ValueError(f"{name} takes a whole sequence, with one row for each of its inputs")
        received.setdefault(name, sequence)
        place = np.arange(sequence.shape[1])
        states = np.tanh(weights @ sequence @ np.triu(0.7 ** abs(place - place[:, None])) + 0.2)
        made.setdefault(name, states.copy())
        return states

    return layer


def both_ways(bidirectional_forward, x, forward_weights, backward_weights):
    """The result, and what each layer was first given."""
    received = {}
    result = bidirectional_forward(
        x,
        _layer(forward_weights, "forward_layer", received, {}),
        _layer(backward_weights, "backward_layer", received, {}),
    )
    return {"result": result, "received": received}


def up_the_stack(stacked_forward, x, weights, *switches):
    """The result, and each layer's first input and output. `switches` are dropout and residual."""

    def dropout(states):
        rows, columns = np.indices(np.shape(states))
        return 1.5 * np.asarray(states) * ((rows + 2 * columns) % 3 != 1)

    received, made = {}, {}
    layers = [_layer(each, f"layers[{k}]", received, made) for k, each in enumerate(weights)]
    given = layers.copy()
    options = [dropout if switches[0] else None, *switches[1:]] if switches else []
    result = stacked_forward(x, given, *options)
    return {"result": result, "received": received, "made": made, "list_changed": given != layers}


def _cell(weights, n, calls):
    import tensorflow as tf

    def step(x_t, a_prev):
        calls.append(None)
        input_shape, state_shape = tf.TensorShape((weights.shape[1] - n, 1)), tf.TensorShape((n, 1))
        x_t, a_prev = tf.convert_to_tensor(x_t), tf.convert_to_tensor(a_prev)
        if not input_shape.is_compatible_with(x_t.shape):
            if (x_t.shape, a_prev.shape) == (state_shape, input_shape):
                raise ValueError("step takes x_t first, and then a_prev")
            raise ValueError("step's first argument, x_t, must be a column of shape (m, 1)")
        if not state_shape.is_compatible_with(a_prev.shape):
            raise ValueError("step's second argument, a_prev, must be a column of shape (n, 1)")
        return tf.tanh(tf.constant(weights, "float32") @ tf.concat([a_prev, x_t], 0) + 0.2)

    return step


def scanned(scan_rnn, x, a0, weights):
    """The result on real numbers."""
    import tensorflow as tf

    with tf.device("CPU"):  # A GPU's kernels round differently.
        tensors = [tf.constant(value, "float32") for value in (x, a0)]
        return scan_rnn(_cell(weights, len(a0), []), *tensors)


def graph_growth(scan_rnn, n, m, short, long):
    """The operations that more steps add, and whether the cell is traced at all.

    The graph's own size depends on style, so it would keep a known mistake from being recognised.
    """
    (few, _), (many, calls) = (_traced(scan_rnn, n, m, steps) for steps in (short, long))
    return many - few, calls > 0


def _traced(scan_rnn, n, m, steps):
    """How many operations the traced graph has, and how often the cell was traced."""
    import tensorflow as tf

    calls = []
    step = _cell(np.ones((n, n + m)), n, calls)
    function = tf.function(lambda x, a0: scan_rnn(step, x, a0), autograph=False)
    specs = tf.TensorSpec((m, steps)), tf.TensorSpec((n, 1))
    graph = function.get_concrete_function(*specs).graph.as_graph_def()
    bodies = [graph.node, *(inner.node_def for inner in graph.library.function)]
    return sum(map(len, bodies)), len(calls)


def takes_integer_labels(build_recall_model, kind, n_symbols):
    """Whether the model's loss can be computed from one integer for each example."""
    import tensorflow as tf

    model = build_recall_model(kind, n_symbols, 2)
    try:
        model.compute_loss(y=tf.constant([1, 0]), y_pred=tf.fill((2, n_symbols), 1 / n_symbols))
    except ValueError:
        return False
    return True
