"""Write nifty.csv, a simulated index shaped like the Nifty 50 from 2015 to 2024.

No close in it is real. It is a random walk with calm and stormy spells, tilted to pass through a
few round-number landmarks. As in the real decade, the last fifth climbs far above all earlier days.
"""

from pathlib import Path

import numpy as np
import pandas as pd

SEED = 50
LANDMARKS = {
    "2015-01-01": 8300,
    "2016-02-29": 7000,
    "2018-01-31": 11000,
    "2020-02-14": 12000,
    "2020-03-23": 7600,
    "2021-10-15": 18000,
    "2022-06-15": 15500,
    "2022-12-30": 18000,
    "2023-03-31": 17500,
    "2023-10-31": 19000,
    "2024-05-31": 22500,
    "2024-09-30": 26000,
    "2024-12-31": 23500,
}


def simulate() -> pd.Series:
    """Return a close for every weekday, oldest first."""
    # NumPy keeps RandomState's stream the same from version to version, unlike Generator's.
    rng = np.random.RandomState(SEED)
    days = pd.bdate_range(min(LANDMARKS), max(LANDMARKS), name="Date")

    # GARCH(1, 1) with heavy tails: a large move makes the next days' moves larger.
    moves = np.zeros(len(days))
    variance = 0.009**2
    for day, shock in enumerate(rng.standard_t(6, len(days)) / np.sqrt(1.5)):
        moves[day] = np.sqrt(variance) * shock
        variance = 0.03 * 0.009**2 + 0.08 * moves[day] ** 2 + 0.89 * variance
    walk = np.cumsum(moves)

    pins = days.get_indexer(pd.to_datetime(list(LANDMARKS)))
    tilt = np.interp(np.arange(len(days)), pins, np.log(list(LANDMARKS.values())) - walk[pins])
    return pd.Series(np.exp(walk + tilt).round(2), index=days, name="Close")


if __name__ == "__main__":
    simulate().to_csv(
        Path(__file__).with_name("nifty.csv"),
        float_format="%.2f",
        lineterminator="\n",
        encoding="utf-8",
    )
