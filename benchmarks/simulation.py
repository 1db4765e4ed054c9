"""Trials a second of a whole `xlfuncs simulate` process, beside engines that recalculate for each trial."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray

from benchmarks._simulation_models import MODELS, Model, build, cohort_size, cohorts, cost_items
from benchmarks._trial_by_trial import Trials, in_ironcalc, in_libreoffice
from benchmarks.measure import XLFUNCS, process
from xlfuncs import simulation
from xlfuncs.workbook import Book

PEER_TRIALS = 400


def compare(label: str, model: Model, folder: Path) -> None:
    book, plain = build(folder / "model.xlsx", model), build(folder / "plain.xlsx", model, plain=True)
    cells = [f"Inputs!B{row}" for row in range(1, len(model.draws) + 1)]
    ours, *inputs = (each.values for each in simulation.run(Book.open(book), PEER_TRIALS, outcomes=cells).outcomes)
    draws = np.column_stack(inputs)
    peers = {"IronCalc": in_ironcalc(plain, draws)}
    if soffice := shutil.which("soffice"):
        peers["LibreOffice"] = in_libreoffice(soffice, plain, draws)
    rates = ", ".join(f"{name} {peer.per_second:,.0f}" for name, peer in peers.items())
    print(f"{label}, trials a second on one core, with start-up left out: {rates}")
    print(*agreement(ours, peers), sep="\n")

    fastest = max(peer.per_second for peer in peers.values())
    for trials in (10_000, 100_000):
        print(_line(trials, process(*XLFUNCS, "simulate", book, "--trials", trials, repeats=2).seconds, fastest))
    seconds, megabytes = with_workers(*XLFUNCS, "simulate", book, "--trials", 1_000_000)
    print(f"{_line(1_000_000, seconds, fastest)}, {megabytes:.0f} MB with its workers", flush=True)


def agreement(ours: NDArray[np.float64], peers: dict[str, Trials]) -> list[str]:
    """Compare every trial, on the same draws. IronCalc must agree in all, and each that another disputes is shown.

    LibreOffice's IRR can fail where the one rate is negative, and the model's IFERROR then hides that.
    """
    lines = []
    for name, peer in peers.items():
        others = np.flatnonzero(~np.isclose(peer.outcomes, ours, rtol=1e-7, atol=1e-7 * ours.std()))
        lines.append(f"  {name} agrees with xlfuncs in {len(ours) - len(others)} of {len(ours)} trials")
        lines += [f"    trial {at + 1}: {peer.outcomes[at]:.8g} against our {ours[at]:.8g}" for at in others]
        assert len(others) <= (0 if name == "IronCalc" else len(ours) // 100), "\n".join(lines)
    return lines


def many_binomials(folder: Path, count: int = 200, periods: int = 21) -> None:
    """Time the cohorts beside a process in which NumPy draws as many binomials, of the same counts and chances."""
    script = f"""
import numpy as np
random = np.random.default_rng(1)
for row, size in enumerate({[cohort_size(row) for row in range(1, count + 1)]}, 1):
    lean = 4 * (0.02 + row / 10_000) / 0.11
    chance, customers = 0.01 + 0.11 * random.beta(1 + lean, 5 - lean, 10_000), np.full(10_000, float(size))
    for _ in range({periods}):
        customers = customers * 1.02 - random.binomial(customers.astype(int), chance)
"""
    ours, peer = _seconds(cohorts(count, periods), folder), process(sys.executable, "-c", script, repeats=2).seconds
    print(f"{count * (periods + 1):,} draws, whole process: {ours:.2f} s, {ours / peer:.1f}x NumPy's {peer:.2f} s")


def many_inputs(folder: Path, count: int = 3000) -> None:
    """Show how the time grows when the number of different inputs doubles."""
    few, many = (_seconds(cost_items(each), folder) for each in (count, 2 * count))
    print(f"{2 * count:,} PERT inputs, whole process: {many:.2f} s, {many / few:.1f}x the {few:.2f} s of {count:,}")


def _seconds(model: Model, folder: Path) -> float:
    return process(*XLFUNCS, "simulate", build(folder / "model.xlsx", model), repeats=2).seconds


def _line(trials: int, seconds: float, peer: float) -> str:
    rate = trials / seconds
    return f"  xlfuncs, whole process, {trials:,} trials: {seconds:.2f} s, {rate:,.0f} a second ({rate / peer:.0f}x)"


def with_workers(*command: object) -> tuple[float, float]:
    """Return a command's seconds, and the peak of its processes' resident memory, with shared pages counted in each."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as parent:
        while parent.poll() is None:
            with suppress(psutil.Error):  # a process may end while it is measured
                peak = max(peak, sum(each.memory_info().rss for each in [parent, *parent.children(recursive=True)]))
            time.sleep(0.05)
        assert parent.wait() == 0
    return time.perf_counter() - start, peak / 2**20


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for label, model in MODELS.items():
            compare(label, model(), Path(folder))
        many_binomials(Path(folder))
        many_inputs(Path(folder))
