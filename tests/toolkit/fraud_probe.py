"""Runs beside `fraud_scores`."""

from collections.abc import Callable
from typing import Any


def seeded(answer: Callable, *args: Any) -> Any:
    """Seed Keras, NumPy and `random` first, so that grading twice gives one grade."""
    import keras

    keras.utils.set_random_seed(0)
    return answer(*args)
