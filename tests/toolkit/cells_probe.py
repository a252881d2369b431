"""Runs beside the student's code, since a random generator is not plain data."""

import numpy as np


def with_generator(init_lstm_parameters, n, m, seed, *scale):
    return init_lstm_parameters(n, m, np.random.default_rng(seed), *scale)
