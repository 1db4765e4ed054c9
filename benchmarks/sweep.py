"""Every formula through every interface, at a usual size and at ten times that, ranked to show what to mend next.

Each timed call has inputs of its own, so nothing is answered from a cache, and libraries are loaded beforehand. A
formula's other options, such as its named models, are timed through Python alone.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import xlfuncs
from benchmarks._sweep_baselines import BASELINES, baseline_of, baseline_seconds
from benchmarks._sweep_hosts import Host, Timed, hosts, in_python
from benchmarks._sweep_inputs import SOMETIMES_GIVEN, USUAL, arguments, example_of
from xlfuncs import FormulaError
from xlfuncs.formulas import CATALOGUE
from xlfuncs.formulas.arguments.kinds import Option
from xlfuncs.formulas.catalogue import Formula

SIZES = (1, 10)
_MOST_REPEATS = 3
_ENOUGH_SECONDS = 0.15
_NOTICED_SECONDS = 0.005

Inputs = Callable[[int, int], list[Any]]
"""Returns the arguments for a size and a seed."""


@dataclass(frozen=True)
class Result:
    call: str
    host: str
    usual: float
    large: float
    baseline: float
    """Its seconds at the large size."""
    baseline_name: str

    def __str__(self) -> str:
        times = f"{self.usual * 1e3:,.1f} | {self.large * 1e3:,.1f} | {self.large / self.usual:.1f}x"
        return f"| {self.call} | {self.host} | {times} | {self.large / self.baseline:,.1f}x {self.baseline_name} |"


def run() -> None:
    start = time.perf_counter()
    with hosts() as interfaces:
        results = [result for formula in CATALOGUE.values() for result in sweep(formula, interfaces)]
    seconds = time.perf_counter() - start
    print(f"{len(CATALOGUE)} formulas, and {len(results)} pairs of a call and an interface, in {seconds:.0f} s.")
    print(f"The usual size is {USUAL}.\nEach baseline reads and writes the cells, and then:")
    print(*(f"- {baseline.name}: {baseline.description}." for baseline in BASELINES), sep="\n")
    print("Through calc, a baseline also parses the XML of the calculated file and zips it again.")
    noticed = [result for result in results if result.large >= _NOTICED_SECONDS]
    among = f"among those of {_NOTICED_SECONDS * 1e3:.0f} ms or more"
    print_worst("Slowest", results, lambda result: result.large)
    print_worst(f"Farthest from their baselines, {among}", noticed, lambda result: result.large / result.baseline)
    print_worst(f"Fastest growing, {among}", noticed, lambda result: result.large / result.usual)


def print_worst(title: str, results: list[Result], badness: Callable[[Result], float]) -> None:
    worst: dict[str, Result] = {}
    for result in sorted(results, key=badness, reverse=True):
        worst.setdefault(result.call, result)
    print(f"\n{title}. Each call stands once, with its worst interface.\n")
    print("| Call | Through | Usual, ms | Ten times, ms | Growth | Beside its baseline |\n|---|---|---|---|---|---|")
    print(*list(worst.values())[:10], sep="\n")


def sweep(formula: Formula, interfaces: dict[str, Host]) -> Iterator[Result]:
    inputs: Inputs = cache(partial(arguments, formula))
    if refusal := _refusal(formula, inputs):
        print(f"{formula.name} is timed on its example at both sizes, as it refuses a larger call: {refusal}")
        inputs = lambda *_: example_of(formula)  # noqa: E731
    large = inputs(SIZES[-1], 0)
    baseline = baseline_seconds(formula, large, xlfuncs.call(formula.name, *large))

    def result(call: str, host: str, usual: Timed, large: Timed) -> Result:
        return Result(call, host, usual.seconds, large.seconds, baseline + large.floor, baseline_of(formula).name)

    timed = {}
    for name, host in interfaces.items():
        try:
            timed[name] = _at_each_size(host, formula.name, inputs)
        except FormulaError as error:
            print(f"{formula.name} is not timed through {name}, which refuses it: {error}")
    assert len({sizes[-1].rows for sizes in timed.values()}) == 1, f"{formula.name}'s answers differ in size: {timed}"
    yield from (result(formula.name, name, *sizes) for name, sizes in timed.items())
    for label, variant in _variants(formula):
        if refusal := _refusal(formula, variant):
            print(f"{formula.name} {label} is not timed, as it does not suit these inputs: {refusal}")
        else:
            yield result(f"{formula.name} {label}", "Python", *_at_each_size(in_python, formula.name, variant))


def _refusal(formula: Formula, inputs: Inputs) -> FormulaError | None:
    try:
        in_python(formula.name, inputs(1, 0))
    except FormulaError as refusal:
        return refusal
    return None


def _variants(formula: Formula) -> Iterator[tuple[str, Inputs]]:
    """Yield the call with each other word of an option, and with the optional ranges that change its method."""
    plain, full = partial(arguments, formula), partial(arguments, formula, also=SOMETIMES_GIVEN)
    for place, (slot, given) in enumerate(zip(formula.slots, example_of(formula), strict=True)):
        if given is None and slot.name in SOMETIMES_GIVEN:
            yield f"with {slot.name}", full
        for word in slot.kind.words if isinstance(slot.kind, Option) else ():
            if word != (given or slot.blank):
                chosen = partial(_with_word, plain, place, word)
                yield f'"{word}"', partial(_with_word, full, place, word) if _refusal(formula, chosen) else chosen


def _with_word(inputs: Inputs, place: int, word: str, times: int, seed: int) -> list[Any]:
    return [word if at == place else cells for at, cells in enumerate(inputs(times, seed))]


def _at_each_size(host: Host, name: str, inputs: Inputs) -> list[Timed]:
    """Return the quickest of a few calls at each size, with the rows of the first, whose inputs all hosts share."""
    host(name, inputs(1, 0))
    quickest = []
    for times in SIZES:
        calls, spent = [], 0.0
        while len(calls) < _MOST_REPEATS and spent < _ENOUGH_SECONDS:
            args, start = inputs(times, 1 + len(calls)), time.perf_counter()
            calls.append(host(name, args))
            spent += time.perf_counter() - start
        quickest.append(min(calls)._replace(rows=calls[0].rows))
    return quickest
