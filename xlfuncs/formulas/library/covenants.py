"""The formulas that test possible futures against a covenant."""

from xlfuncs.engine.forecasting.covenants import share_any_below
from xlfuncs.formulas.arguments.cells import as_grid
from xlfuncs.formulas.arguments.kinds import Cells, Matrix
from xlfuncs.formulas.arguments.lists import Listed, read_list
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.library.forecasting import GROUP as GROUP

_LIMITS = Listed(missing="refuse")


@formula
def prob_any_below(paths: Matrix, limits: Cells, periods: int = 1) -> float:
    """The chance of breaking a covenant: the share of paths in which any test falls below its limit.

    Tests follow each other and do not overlap: 12 months in periods of 3 are four quarters.

    Args:
        paths: Possible futures, one in each row, as from FORECAST_PATHS.
        limits: The least that passes. One limit, or one for each test.
        periods: How many consecutive periods each test adds up. 1 by default.

    Examples:
        =PROB_ANY_BELOW({6, 6, 6, 6; 9, 2, 4, 4; 5, 5, 9, 1; 3, 3, 9, 9}, 10, 2)
        50%

    Keywords:
        covenant breach, interest cover, DSCR, minimum liquidity
    """
    return share_any_below(paths, read_list(as_grid(limits), "limits", _LIMITS), periods)


@formula
def prob_any_above(paths: Matrix, limits: Cells, periods: int = 1) -> float:
    """The chance of breaking a ceiling: the share of paths in which any test rises above its limit.

    Tests follow each other and do not overlap: 12 months in periods of 3 are four quarters.

    Args:
        paths: Possible futures, one in each row, as from FORECAST_PATHS.
        limits: The most that passes. One limit, or one for each test.
        periods: How many consecutive periods each test adds up. 1 by default.

    Examples:
        =PROB_ANY_ABOVE({6, 6, 6, 6; 9, 2, 4, 4; 5, 5, 9, 1; 3, 3, 9, 9}, 12, 2)
        25%

    Keywords:
        covenant breach, leverage, net debt to EBITDA, gearing
    """
    return share_any_below(-paths, -read_list(as_grid(limits), "limits", _LIMITS), periods)
