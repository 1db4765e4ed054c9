"""A whole `xlfuncs optimize` process, beside SciPy's differential evolution driving IronCalc trial by trial.

The peer would take hours, so its time is scaled: the trials that it needs, over IronCalc's rate on a sample. To count
them, SciPy searches a NumPy copy of the model, which must agree with IronCalc on that sample. The peer is not charged
for starting or for scoring its winner, and it is stopped at the first plan that is nearly as good as ours.
"""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import differential_evolution, minimize

from benchmarks._simulation_models import Model, Rows, build, dcf
from benchmarks._trial_by_trial import in_ironcalc
from benchmarks.measure import XLFUNCS
from xlfuncs import simulation
from xlfuncs.workbook import Book

Floats = NDArray[np.float64]

CHOICES = {"Markup": (0.8, 1.6), "Marketing": (0, 10_000), "Automation": (0, 600_000)}
SAMPLE_TRIALS = 300
JUDGING_TRIALS = 5_000
FEW_TRIALS = 100
NEARLY = 0.001
"""The peer may stop this far short of our plan's mean NPV, as a share of it."""
PEER_SEEDS = range(3)
LEAST_RATIO = 300


def dcf_with_choices(plan: Sequence[float] | None = None) -> Model:
    """The DCF, in which a markup loses volume, marketing wins it, and automation cuts the unit cost.

    With a `plan`, its numbers stand in place of the choices.
    """
    ranges = [f'=CHOICE("{low} to {high}","{name}",{1 if low else 0})' for name, (low, high) in CHOICES.items()]
    moved = {
        1: "*B1^-3*(1.5-0.5*EXP(-B2/3000))",
        3: "*B1",
        5: "*(0.7+0.3*EXP(-B3/250000))",
        6: "+B2",
        7: "+B3",
    }
    rows: Rows = [[name, cell] for name, cell in zip(CHOICES, ranges if plan is None else plan, strict=True)]
    model = dcf()
    for row, change in moved.items():
        rows.append([list(model.draws)[row - 1], f"=Inputs!B{row}{change}"])
        for line in model.sheets["Model"]:
            line[2:] = [str(cell).replace(f"Inputs!$B${row}", f"Plan!$B${len(rows)}") for cell in line[2:]]
    return Model(model.draws, f"Model!DR25-Plan!B{len(rows)}", {**model.sheets, "Plan": rows})


def npv(plan: Sequence[float], draws: Floats) -> Floats:
    """The same model in NumPy, for each row of draws."""
    markup, marketing, automation = plan
    volume, growth, price, inflation, cost, overhead, capex, days, rate = draws.T
    volume = volume * markup**-3 * (1.5 - 0.5 * np.exp(-marketing / 3000))
    cost, capex = cost * (0.7 + 0.3 * np.exp(-automation / 250_000)), capex + automation
    value, losses, working_before, trend, index = -capex, 0.0, 0.0, 1.0, 1.0
    for month in range(1, 121):
        trend, index = trend * (1 + growth), index * (1 + inflation / 12)
        units = volume * trend * (0.89 + (month - 1) * 5 % 12 / 50)
        revenue = units * price * markup * index * (1 - np.minimum(units // 300, 11) / 200)
        materials = units * cost * index
        ebitda = revenue - materials - (np.ceil(units / 400) * 900 + overhead + marketing) * index
        operating = ebitda - np.where(ebitda / revenue > 0.15, 0.1 * ebitda, 0) - 0.02 * revenue
        profit = operating - (capex / 60 if month <= 60 else 0)
        relief = np.minimum(losses, np.maximum(profit, 0))
        losses = losses - relief + np.maximum(-profit, 0)
        working = revenue * days / 30 - materials
        cash = operating - 0.25 * (np.maximum(profit, 0) - relief) - (working - working_before)
        value, working_before = value + cash / (1 + rate) ** (month / 12), working
    return np.asarray(value)


def plans_needed(ours: Sequence[float], draws: Floats, seed: int) -> int:
    """Count the plans that SciPy scores, at its default settings, up to the first that is nearly as good as ours."""
    enough, scores = npv(ours, draws).mean() * (1 - NEARLY), []

    def loss(plan: Sequence[float]) -> float:
        scores.append(float(npv(plan, draws).mean()))
        return -scores[-1]

    def is_done(*_: object, **__: object) -> bool:
        return bool(max(scores) >= enough)

    differential_evolution(loss, list(CHOICES.values()), seed=seed, tol=0, polish=False, callback=is_done)
    return next(count for count, score in enumerate(scores, 1) if score >= enough)


def _draws(book: Path, trials: int, seed: int) -> Floats:
    cells = [f"Inputs!B{row}" for row in range(1, len(dcf().draws) + 1)]
    _, *inputs = simulation.run(Book.open(book), trials, seed, outcomes=cells).outcomes
    return np.asfortranarray(np.column_stack([each.values for each in inputs]))


def _shortfall(plan: Sequence[float], draws: Floats) -> float:
    """Return the share of the mean NPV by which a plan falls short of the best that Nelder-Mead finds from it."""
    bounds, options = list(CHOICES.values()), {"maxfev": 60}
    best = minimize(lambda each: -npv(each, draws).mean(), plan, method="Nelder-Mead", bounds=bounds, options=options)
    return float(1 + npv(plan, draws).mean() / best.fun)


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = (*XLFUNCS, "optimize", build(folder / "model.xlsx", dcf_with_choices()), "--maximize", "Result")
        start = time.perf_counter()
        found = json.loads(subprocess.check_output([*map(str, command), "--json"]))
        seconds = time.perf_counter() - start
        plan, trials = [found["choices"][choice] for choice in CHOICES], found["trials"]

        inputs = build(folder / "inputs.xlsx", dcf())
        draws, few = _draws(inputs, trials, seed=2), _draws(inputs, FEW_TRIALS, seed=2)
        sample = _draws(inputs, SAMPLE_TRIALS, seed=3)
        peer = in_ironcalc(build(folder / "plain.xlsx", dcf_with_choices(plan), plain=True), sample)
        np.testing.assert_allclose(npv(plan, sample), peer.outcomes, rtol=1e-7, atol=1e-3)
        shortfall = _shortfall(plan, _draws(inputs, JUDGING_TRIALS, seed=4))

    print(f"xlfuncs, whole process, {trials:,} trials a plan: {seconds:.2f} s, {shortfall:.3%} short of the best")
    print(f"IronCalc, on a sample of {SAMPLE_TRIALS}: {peer.per_second:,.0f} trials a second")
    ratios = []
    for label, given in {"as many trials": draws, f"only {FEW_TRIALS} trials, and so a rougher answer": few}.items():
        plans = statistics.median(plans_needed(plan, given, seed) for seed in PEER_SEEDS)
        scaled = plans * len(given) / peer.per_second
        ratios.append(scaled / seconds)
        print(f"  The peer with {label}: {plans:,} plans, {scaled:,.0f} s scaled ({ratios[-1]:,.0f}x)", flush=True)
    assert ratios[0] >= LEAST_RATIO, f"optimize is {ratios[0]:.0f}x the peer, and should be {LEAST_RATIO}x"
