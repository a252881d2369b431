"""SIMULATED card histories. No real card, customer or bank is behind any number here.

Each card has habits: how much it spends, at what hour, how far from home, how often online and
how often on goods that resell for cash. A history is its last 4 to 20 transactions, oldest first.
The label says whether the newest one is fraud. Three kinds of fraud take over the last few:

    stolen card    in shops, in quick succession, wherever the thief is
    card testing   one to three tiny online payments, then a large one
    takeover       online, at the thief's hours, often for goods that resell

Thieves know nothing of the owner's habits. Owners go on trips and sprees, make tiny payments and
splash out now and then, so no one signal is proof. All the rates are invented.
"""

import numpy as np

COLUMNS = ("rupees", "hour", "minutes_since_last", "km_from_home", "online", "resellable")
SHORTEST, LONGEST = 4, 20


def simulate(
    cards: int, seed: int, fraud_share: float = 0.2
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return `cards` histories, each of shape (T, 6) with its own T, and their 0/1 labels.

    Real fraud is far rarer than `fraud_share`: this is a sample that keeps few genuine cards.
    """
    rng = np.random.default_rng(seed)
    shape = (cards, LONGEST)

    def chance(probability: float | np.ndarray) -> np.ndarray:
        return rng.random(shape) < probability

    def around(centre: float | np.ndarray, spread: float) -> np.ndarray:
        return rng.normal(centre, spread, shape)

    def habit(centre: float, spread: float) -> np.ndarray:
        return rng.normal(centre, spread, (cards, 1))

    # The owners. Amounts and distances are logarithms until the end.
    amount = around(habit(6.6, 1.0), 0.45) + 1.5 * chance(0.04)
    hour = around(habit(15, 4), 1.8)
    distance = around(habit(1.8, 0.9), 0.4)
    online = chance(rng.beta(0.9, 1.2, (cards, 1)))
    resellable = chance(rng.beta(0.7, 3.0, (cards, 1)))
    quick = chance(rng.beta(2, 6, (cards, 1)))
    tiny = online & chance(0.06)
    steps_left = np.arange(LONGEST)[::-1]
    since_trip = steps_left - rng.integers(-5, 60, (cards, 1))
    distance = np.where((since_trip >= 0) & (since_trip < 6), around(habit(5.5, 1), 0.2), distance)
    since_spree = steps_left - rng.integers(-2, 14, (cards, 1))
    spree = (since_spree >= 0) & (since_spree < 3)
    amount += spree * habit(0.7, 0.4)
    online = np.where(spree, online[:, :1], online)
    resellable |= spree & chance(0.25)
    quick = np.where(spree, (since_spree < 2) & chance(0.7), quick)

    # The thieves. Labels, kinds and lengths are drawn for each card independently.
    labels = rng.random(cards) < fraud_share
    stolen, testing, takeover = rng.multinomial(1, [0.35, 0.25, 0.4], cards).T[..., None] == 1
    run = rng.integers(1, 4, (cards, 1)) + testing
    fraud = labels[:, None] & (steps_left < run)
    amount = np.where(fraud, around(habit(8.0, 0.9), 0.45), amount)
    hour = np.where(fraud, around(np.where(stolen, habit(18, 4), habit(24, 5)), 1.8), hour)
    distance = np.where(fraud & stolen, around(habit(3.2, 1.2), 0.4), distance)
    online = np.where(fraud, ~stolen, online)
    resellable = np.where(fraud, chance(np.where(takeover, 0.6, 0.4)), resellable)
    quick = np.where(fraud, (steps_left < run - 1) & chance(0.7), quick)
    tiny = np.where(fraud, testing & (steps_left > 0), tiny)
    amount = np.where(tiny, around(3.2, 0.6), amount)

    # One clock, so that hours and gaps agree: a payment follows at once or waits for its hour.
    minutes = np.exp(around(2.5, 0.9)) + 1
    days_skipped = rng.poisson(rng.uniform(0.1, 1.5, (cards, 1)), shape)
    clock = rng.uniform(0, 24, cards)
    for step in range(LONGEST):
        wait = 60 * ((hour[:, step] - clock) % 24 + 24 * days_skipped[:, step]) + 1
        minutes[:, step] = np.where(quick[:, step], minutes[:, step], wait)
        hour[:, step] = clock = (clock + minutes[:, step] / 60) % 24

    km = np.where(online, 0, np.exp(distance))
    table = np.stack([np.exp(amount), hour, minutes, km, online, resellable], axis=-1)
    lengths = rng.integers(SHORTEST, LONGEST + 1, cards)
    histories = [card[-n:].astype("float32") for card, n in zip(table, lengths, strict=True)]
    return histories, labels.astype(int)
