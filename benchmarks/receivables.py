"""How much should recent invoices count? A backtest on simulated ledgers whose customers keep or change their habits.

Run `python -m benchmarks receivables`. The score is the Brier score of each open invoice's chance of being
paid within 2, 4, 8 and 13 weeks, as a change from that with equal weights. Lower is better.
"""

import numpy as np

from xlfuncs.engine.cash.receivables import Habits, Invoices

HALF_LIVES = np.inf, 365, 180, 120, 90, 60
_DAYS, _CUSTOMERS, _LEDGERS = 730, 30, 25
_HORIZONS = 14, 28, 56, 91
_SEED = 1
"""The half-life was chosen on seed 0."""


def ledger(habit: str, invoices: int, random: np.random.Generator) -> Invoices:
    """Return two years of invoices, due in 30 days. Waits are log-normal, and one invoice in fifty is never paid."""
    customer, day = random.integers(_CUSTOMERS, size=invoices), random.integers(_DAYS, size=invoices)
    shifts = {
        "steady": np.zeros((_CUSTOMERS, _DAYS)),
        "drifting": random.normal(0, 0.25 / 365**0.5, (_CUSTOMERS, _DAYS)).cumsum(axis=1),
        "sudden": random.normal(0, 0.4, (_CUSTOMERS, 1))
        * (np.arange(_DAYS) > random.integers(_DAYS, size=(_CUSTOMERS, 1))),
        "all slowing": np.tile(np.linspace(0, 0.4, _DAYS), (_CUSTOMERS, 1)),
    }
    usual = random.normal(np.log(40), 0.3, _CUSTOMERS)[customer] + shifts[habit][customer, day]
    waits = np.where(random.random(invoices) < 0.02, np.inf, np.ceil(random.lognormal(usual, 0.3)))
    return Invoices(list(map(str, range(_CUSTOMERS))), customer, day + 0.0, day + 30.0, np.ones(invoices), day + waits)


def brier_score(whole: Invoices, half_life: float) -> float:
    known = whole.known_on(_DAYS)
    habits = Habits(known, _DAYS, half_life)
    misses = [habits.chances(days) - (whole.paid <= _DAYS + days) for days in _HORIZONS]
    return float(np.square(misses)[:, known.is_open].mean())


def run() -> None:
    random = np.random.default_rng(_SEED)
    print("Half-life in days:".ljust(30), *(f"{days:>7}" for days in HALF_LIVES[1:]))
    for habit in "steady", "drifting", "sudden", "all slowing":
        for invoices in 360, 3000:
            ledgers = [ledger(habit, invoices, random) for _ in range(_LEDGERS)]
            equal, *scores = (np.mean([brier_score(each, days) for each in ledgers]) for days in HALF_LIVES)
            print(f"{habit}, {invoices} invoices".ljust(30), *(f"{score / equal - 1:+7.1%}" for score in scores))
