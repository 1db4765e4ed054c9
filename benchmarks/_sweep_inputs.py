"""Seeded arguments for any formula, grown from its first example by the kinds of its arguments.

A range with a reader of its own, or a whole number, is made by its name. One whose name is not here keeps the
example's value. Where formulas give one name different meanings, the formula's own entry comes first.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from benchmarks import _networks, _sweep_tables
from xlfuncs.engine.distributions import Distribution
from xlfuncs.formulas.arguments import numbers
from xlfuncs.formulas.arguments.kinds import Belief, Integer, Numeric, Whole
from xlfuncs.formulas.arguments.lists import Listed
from xlfuncs.formulas.arguments.network_layout import layout
from xlfuncs.formulas.catalogue import Formula
from xlfuncs.formulas.checked import Slot
from xlfuncs.formulas.results import ResultTable, RowForRow, Spill

ROWS, MONTHS, NODES, POINTS, PARTS, DRIVERS, COLUMNS, AHEAD = 1_000, 60, 30, 50, 20, 5, 10, 12
LINES, BRANCHES = 8, 50
USUAL = (
    f"{ROWS:,} rows, cases or draws, {MONTHS} months, {NODES} nodes, {POINTS} quoted values, {PARTS} parts, "
    f"{BRANCHES} branches of a tree or {LINES} lines of a ledger in two units. "
    f"At both sizes there are {DRIVERS} drivers, {COLUMNS} columns to learn from and {AHEAD} periods ahead or held out"
)

_BELIEFS = (
    *("Normal(100, 15)", "Lognormal(90, 30)", "Gamma(9, 11)", "PERT(60, 90, 170)"),
    *("Triangular(50, 95, 160)", "Uniform(70, 140)", "StudentT(100, 9, 5)", "Poisson(80)"),
)
_USUALLY_GIVEN = ("dates", "evidence", "budget", "adjustments", "earlier", "invoices", "history")
SOMETIMES_GIVEN = ("drivers", "target")


def arguments(formula: Formula, times: int, seed: int, also: Sequence[str] = ()) -> list[Any]:
    """Return cells for a call at `times` the usual size. `also` names optional arguments that the example omits."""
    inputs = _Inputs(formula, times, seed)
    return [
        inputs.grown(slot, cells) if cells is not None or slot.name in (*_USUALLY_GIVEN, *also) else None
        for slot, cells in zip(formula.slots, example_of(formula), strict=True)
    ]


def example_of(formula: Formula) -> list[Any]:
    args = formula.examples[0].args
    return args + [None] * (len(formula.slots) - len(args))


def _column(values: Any) -> list[list[Any]]:
    return [[value] for value in np.asarray(values).tolist()]


class _Inputs:
    def __init__(self, formula: Formula, times: int, seed: int) -> None:
        names = {slot.name for slot in formula.slots}
        # Quoted values become a distribution's text, which has to fit in a cell.
        self.times, self.rows, self.seed = times, (POINTS if "values" in names else ROWS) * times, 100 * seed + times
        self.random = np.random.default_rng([self.seed, *formula.name.encode()])
        listed = any(isinstance(slot.kind, Listed) for slot in formula.slots)
        self.each_cell = not listed and formula.returns not in (ResultTable, Spill, RowForRow)
        """Whether it is grown by giving a column of cases where one value is expected."""
        self.factors = self.random.uniform(1, 2, self.rows)
        """A multiplier for each case. Its arguments share it, so that a minimum stays below a maximum."""
        self.overrides = _BY_FORMULA.get(formula.name, {})
        self.integers = formula.name in ("DIST_INTEGERS", "DIST_BINOMIAL")

    def grown(self, slot: Slot, example: Any) -> Any:
        kind = slot.kind
        if slot.name in self.overrides:
            return self.overrides[slot.name](self)
        if isinstance(kind, Whole | Integer):
            return _BY_NAME.get(slot.name, lambda _: example)(self)
        if isinstance(kind, Listed) and isinstance(example, list):
            return self.listed(kind, example)
        if isinstance(kind, Belief):
            like = _BELIEFS if kind.family is Distribution else [example]
            return _column(self.beliefs(like, self.rows)) if self.each_cell else self.beliefs(like[2:3] or like, 1)[0]
        if isinstance(kind, Numeric) and self.each_cell:
            if 0 < example < 1:
                return _column((example * (0.9 + self.factors / 20)).round(6))
            return _column((example * self.factors).round(0 if self.integers or kind.check is numbers.count else 3))
        return example

    def listed(self, kind: Listed, example: list[list[Any]]) -> list[list[Any]]:
        """Draw values within the example's range. They are sorted, or add up to 1, if the example's do."""
        known = np.array([cell for row in example for cell in row if not isinstance(cell, str)], float)
        values = self.random.uniform(known.min(), known.max(), (self.rows, DRIVERS if kind.block else 1))
        if kind.check is numbers.zero_or_one:
            return values.round().tolist()
        if np.isclose(known.sum(), 1):
            values /= values.sum()
        return (np.sort(values, axis=0) if (np.diff(known) > 0).all() else values).tolist()

    def beliefs(self, like: Any, count: int) -> list[str]:
        def scaled(text: str, factor: float) -> str:
            return re.sub(r"[\d.]+", lambda number: f"{float(number[0]) * factor:.6g}", text)

        return list(map(scaled, self.random.choice(like, count).tolist(), self.factors.tolist()))

    def uniform(self, low: float, high: float, rows: int, columns: int = 1) -> list[list[float]]:
        return self.random.uniform(low, high, (rows, columns)).round(4).tolist()

    def history(self) -> list[list[float]]:
        """A wandering level, a season and noise."""
        months, normal = MONTHS * self.times, self.random.normal
        season = 0.1 * normal(size=12)[np.arange(months) % 12]
        return _column(
            (1000 * np.exp(normal(0.002, 0.015, months).cumsum() + season + normal(0, 0.04, months))).round()
        )

    def dates(self) -> list[list[float]]:
        months = np.datetime64("2026-01") - np.arange(MONTHS * self.times)[::-1]
        return _column((months.astype("datetime64[D]") - np.datetime64("1899-12-30")).astype(float))

    @cached_property
    def x(self) -> list[list[float]]:
        return self.uniform(1, 50, self.rows, DRIVERS)

    @cached_property
    def ledger(self) -> _sweep_tables.Table:
        return _sweep_tables.ledger(self.random, LINES * self.times, range(1 - MONTHS, 1))

    def y(self) -> list[list[float]]:
        return _column((self.x @ self.random.uniform(1, 4, DRIVERS) + self.random.normal(0, 9, self.rows)).round(2))

    def table(self, nodes: int, columns: int) -> list[list[str]]:
        """Cases drawn from a generated network, under their headings."""
        codes = _networks.sample(_networks.generate(nodes, self.seed), self.rows, self.seed)[:columns]
        return [[f"V{node}" for node in range(columns)], *np.char.add("s", codes.T.astype(str)).tolist()]


_Makers = dict[str, Callable[[_Inputs], Any]]

_BY_NAME: _Makers = {
    "history": _Inputs.history,
    "dates": _Inputs.dates,
    "drivers": lambda given: given.uniform(1, 50, MONTHS * given.times + AHEAD, DRIVERS),
    **dict.fromkeys(("horizon", "holdout", "last"), lambda _: AHEAD),
    **dict.fromkeys(("draws", "points"), lambda given: given.rows),
    "season": lambda _: 12,
    "paths": lambda given: given.uniform(1, 20, given.rows, AHEAD),
    "y": _Inputs.y,
    "x": lambda given: given.x,
    "new_x": lambda given: given.uniform(1, 50, given.rows, DRIVERS),
    "start": lambda given: given.uniform(-5, 5, DRIVERS),
    **dict.fromkeys(("prior", "likelihood", "likelihood_if_not"), lambda given: given.uniform(0.01, 0.99, given.rows)),
    "losses": lambda given: given.uniform(0, 500, given.rows, 2),
    "actions": lambda given: _column([f"Plan {row}" for row in range(given.rows)]),
    "parts": lambda given: _column(given.beliefs(_BELIEFS, PARTS * given.times)),
    "inputs": lambda given: given.uniform(0, 500, PARTS * given.times),
    "value": lambda given: given.uniform(0, 500, given.rows),
    "network": lambda given: [list(row) for row in layout(_networks.generate(NODES * given.times, given.seed))],
    **dict.fromkeys(("node", "target"), lambda _: f"V{COLUMNS - 1}"),
    "nodes": lambda _: _column([f"V{node}" for node in range(COLUMNS)]),
    "state": lambda _: "s0",
    "evidence": lambda given: f"V2=s0; V{NODES * given.times - 1}=s1",
    "cases": lambda given: given.table(NODES, COLUMNS - 1),
    "data": lambda given: given.table(COLUMNS, COLUMNS),
    "folds": lambda _: 5,
    "arrows": lambda _: None,
    "distributions": lambda given: _column(given.beliefs(_BELIEFS, PARTS * given.times)),
    "weights": lambda given: given.uniform(1, 5, PARTS * given.times),
    "options": lambda given: given.uniform(1, 500, PARTS * given.times),
    "tree": lambda given: _sweep_tables.tree(given.random, BRANCHES * given.times // 2),
    "ledger": lambda given: given.ledger,
    "budget": lambda given: _sweep_tables.ledger(given.random, LINES * given.times, range(-5, 7)),
    "adjustments": lambda given: _sweep_tables.adjustments(given.random, LINES * given.times),
    "earlier": lambda given: _sweep_tables.earlier_forecasts(given.random, given.ledger),
    "invoices": lambda given: _sweep_tables.invoices(given.random, given.rows),
    "known": lambda given: _sweep_tables.payments(given.random, PARTS * given.times, range(1, 92)),
    "weeks": lambda _: 13,
    "months": lambda _: AHEAD,
}

_AS_OF: _Makers = {"as_of": lambda _: _sweep_tables.AS_OF}
_CASH: _Makers = {**_AS_OF, "history": lambda given: _sweep_tables.payments(given.random, given.rows, range(-729, 1))}
_CASES: _Makers = {"distribution": lambda given: _column(given.beliefs(_BELIEFS, given.rows))}
_BY_FORMULA: dict[str, _Makers] = {
    "BAYES_POOL": {
        "successes": lambda given: _column(given.random.binomial(50, given.random.beta(4, 16, given.rows))),
        "trials": lambda given: _column(given.random.integers(50, 80, given.rows)),
    },
    # It takes two actions by two states, and nothing larger.
    "BREAKEVEN_PROBABILITY": {"losses": lambda given: (given.factors[:2] * [[0, 50], [500, 0]]).tolist()},
    "CASH_PATHS": _CASH,
    "CASH_TABLE": _CASH,
    "DIST_COMPOUND": {
        "count": lambda given: f"Poisson({PARTS * given.times})",
        "size": lambda given: given.beliefs(["Lognormal(90, 30)"], 1)[0],
    },
    "DIST_SCALE": _CASES,
    "EXPECTED_BY": {"names": lambda given: _column([f"Customer {row // 20}" for row in range(given.rows)])},
    "INVOICE_FORECAST": _AS_OF,
    "PNL_CARRIED": {"line": lambda _: None},
    **{name: {"line": lambda _: "Line 0"} for name in ("PNL_MONTHS", "PNL_SCORES")},
    "TAIL_MEAN": _CASES,
    "UNIT_BLOCK": {
        "history": lambda given: given.uniform(50, 150, MONTHS * given.times * PARTS),
        "dates": lambda given: given.dates() * PARTS,
        "units": lambda given: [[f"Unit {unit}"] for unit in range(PARTS) for _ in range(MONTHS * given.times)],
    },
}
