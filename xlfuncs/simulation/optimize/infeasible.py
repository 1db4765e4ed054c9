"""Why a search has no plan to give."""

from collections.abc import Sequence

import numpy as np

from xlfuncs.errors import InputError
from xlfuncs.simulation.optimize.axes import values_at
from xlfuncs.simulation.optimize.goals import Goal, Limit
from xlfuncs.simulation.optimize.scoring import Scorer
from xlfuncs.simulation.optimize.search import MARGIN, Found, with_margins

_MOST_NAMED = 3


def no_plan(goal: Goal, limits: Sequence[Limit], found: Found, scorer: Scorer) -> InputError:
    """Return a refusal that names the limits which the nearest plan misses on a scorer's draws, and by how much."""
    values = scorer.values([values_at(scorer.choices, found.best)])
    scores = scorer.measures.scores(values)
    figures = zip([goal, *limits], [*scores.loss, *scores.excess[0]], strict=True)
    if failed := [each for each, figure in figures if np.isnan(figure)]:
        return InputError(
            f"{failed[0]} is an error or text in some trials of each of the best plans, so they cannot be compared."
            " Mend its formula, or narrow the choices."
        )
    missed = []
    for at in np.flatnonzero(found.judged.violations(with_margins(scores, found.judged.equal))[0])[:_MOST_NAMED]:
        (value,), (error,) = scorer.measures.sides[at][0].estimate(values)
        margin = f" (it needs a margin of {MARGIN * error:.2g} for simulation error)" if error else ""
        missed.append(f"{limits[at]} with {value:,.8g}{margin}")
    lead = "No plan is feasible" if found.solved.proved else "No feasible plan was found"
    return InputError(f"{lead}. The nearest misses {' and '.join(missed)}. Loosen the limit, or widen the choices.")
