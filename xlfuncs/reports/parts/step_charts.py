"""Figures that change step by step, for any number of steps."""

from collections.abc import Mapping

from openpyxl.utils import absolute_coordinate

from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.workings import Workings

MOST_STEPS = 1000
_SPACES = 40


def step_points(tab: Workings, last: str, figures: Mapping[str, str], number_format: str) -> list[str]:
    """Write a chart's points from step 0 to `last`, and return references to the steps and then to each figure.

    `figures` has a formula for each heading, with `{0}` for the step. Few steps repeat, and many are thinned out.
    """
    heading = absolute_coordinate(tab.address(0))
    tab.headings("Step", *figures)
    references = [tab.reference(tab.address(column, rows=_SPACES + 1)) for column in range(len(figures) + 1)]
    for _ in range(_SPACES + 1):
        contents = [formula.format(tab.address(0)) for formula in figures.values()]
        tab.table_row(f"=ROUND({last}*(ROW()-ROW({heading})-1)/{_SPACES},0)", contents, [number_format] * len(figures))
    return references


def spill_at_foot(tab: Workings, lists: Mapping[str, str]) -> None:
    """End the Workings with named formulas that each spill a column, of up to MOST_STEPS rows."""
    tab.headings("Step by step", *lists)
    for column, name in enumerate(lists, start=1):
        tab.define(name, tab.address(column, rows=MOST_STEPS))
    tab.table_row(None, list(lists.values()), [styles.GENERAL] * len(lists))
