"""Runs beside the student's code, since decoders, cells and attention are not plain data.

Their arithmetic is made up: every result depends on every argument, and nothing more is needed.
"""

import numpy as np


def decode(greedy_decode, script, noise, start, end, max_steps):
    """Decode a network that writes `script`, shape (T, B), if it is given its own ids and state."""
    size, batch = noise.shape[1:]
    read = np.vstack([np.full(batch, start), script])

    def step(previous, state):
        previous = np.asarray(previous)
        if previous.shape != (batch,) or previous.dtype.kind not in "iu":
            raise ValueError("step needs previous as integers with the shape (B,)")
        count = int(state[0][0, 0])
        t = count % len(script)
        made = noise[t].copy()
        made[(script[t] + previous - read[t]) % size, range(batch)] += 2
        return made, (state[0] + 1, state[1])

    first = np.zeros((batch + 1, batch)), np.ones((batch + 1, batch))
    return greedy_decode(step, first, start, end, max_steps)


def one_step(decoder_step, previous, state, parameters, mixing, memory):
    """The result, and the names of the given functions that were never called."""
    unused = {"cell", "attend"}

    def cell(x_t, state):
        unused.discard("cell")
        if np.shape(x_t) != (mixing.shape[1], len(previous)):
            raise ValueError("cell needs x_t as one-hot columns, with the shape (V, B)")
        inner = 0.7 * state[1] + np.sin(mixing.dot(x_t) + 2 * state[0])
        return np.cos(inner), inner

    def attend(query):
        unused.discard("attend")
        if np.shape(query) != state[0].shape:
            raise ValueError("attend needs a query with the shape (n, B)")
        shares = 1.1 + np.sin(np.arange(1, len(memory) + 1)[:, None] * np.sum(query, axis=0))
        return np.cos(memory[0] + shares[0]), shares / shares.sum(0)

    return decoder_step(previous, state, cell, attend, parameters), sorted(unused)
