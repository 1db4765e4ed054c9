"""The inputs that drive each outcome. A draw's probabilities are made again from its key, so no run stores them."""

from collections.abc import Callable, Mapping, Sequence

from xlfuncs.engine.checks import Array
from xlfuncs.simulation.draws import Chunked, Hypercube, Uniforms
from xlfuncs.simulation.forecasts import Futures
from xlfuncs.simulation.reruns import Reruns
from xlfuncs.simulation.results import Driver, Input
from xlfuncs.simulation.shares import trials_to_bin, variance_shares


def probabilities(draws: Hypercube, forecasts: Mapping[int, Futures], trials: int) -> Uniforms:
    """Return each draw's probability in the first trials. A forecast's is that of its total over the horizon."""
    parameters = draws.chunk(0, trials)
    return lambda draw: forecasts[draw].percentiles(parameters(draw)) if draw in forecasts else parameters(draw)


def find_drivers(
    inputs: Sequence[Input],
    draws: Hypercube,
    forecasts: Mapping[int, Futures],
    values: Array,
    reach: Mapping[int, int],
    run: Callable[[Chunked], Array],
) -> list[list[Driver]]:
    """Return each target's drivers. `reach` has, for each draw, a bit set for each target that reads it.

    `run` gives the targets in further trials.
    """
    trials = trials_to_bin(draws.trials, reach)
    drawn = probabilities(draws, forecasts, trials)
    shares = variance_shares(drawn, values[:, :trials], reach, lambda tails: run(Reruns(draws, trials, tails)))
    return [[Driver(inputs[draw], *figures) for draw, *figures in each] for each in shares]
