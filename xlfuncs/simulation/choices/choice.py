"""The decisions of a model: its calls of CHOICE, and any plain cells that are to be changed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from xlfuncs.cells.values import Value
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.formulas import find
from xlfuncs.formulas.arguments.cells import Grid
from xlfuncs.formulas.arguments.options import read_options, read_values
from xlfuncs.simulation.base_case import BaseCase, Site, sites_of
from xlfuncs.simulation.draws import Target
from xlfuncs.simulation.labels import Labels, as_label
from xlfuncs.simulation.marks import Marks
from xlfuncs.simulation.parts import Parts
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.model import Formula, Model
from xlfuncs.workbook.parser.ast import children
from xlfuncs.workbook.parser.atrisk_draws import Mapped

CHOICE = "CHOICE"
PRECISION = 1e-6
"""How far a value may be from a bound, a whole number or the other side of an equation. It is Solver's default."""
_NAME_SLOT = 1

Chosen = Mapping[Target, Value]
"""What some calls of CHOICE give. The others stay at their base."""


class Choice(NamedTuple):
    """A decision: one of `options`, or where there are none, a number from `low` to `high`."""

    label: str
    place: Place
    base: Value  # what it shows at rest
    options: tuple[Value, ...] = ()
    low: float = -math.inf
    high: float = math.inf
    step: float | None = None  # from `low`. With none, any number between the bounds will do.
    call: int = 0  # among its cell's calls of CHOICE
    address: str = ""
    scenarios: tuple[Value, ...] = ()  # of a RiskSimtable: its value in each of @RISK's simulations, with repeats

    @property
    def site(self) -> Target:
        return self.place, self.call

    def allows(self, value: Value) -> bool:
        """Say whether a value is one of the options, or lies in the range and on one of its steps."""
        if self.options or not isinstance(value, int | float):
            return value in self.options
        on_a_step = self.origin + round((value - self.origin) / self.step) * self.step if self.step else value
        is_in_range = self.low - PRECISION <= value <= self.high + PRECISION
        return is_in_range and math.isclose(value, on_a_step, abs_tol=PRECISION)

    @property
    def origin(self) -> float:
        """Where the steps are counted from."""
        return self.low if math.isfinite(self.low) else 0.0


def chosen(choices: Sequence[Choice], values: Sequence[Value]) -> Chosen:
    """Return a value for each choice, by its call of CHOICE."""
    return {choice.site: value for choice, value in zip(choices, values, strict=True)}


def with_cells_as_choices(model: Model, changing: Sequence[Choice]) -> Model:
    """Return a copy of the model in which each of some cells is a CHOICE that shows its base."""
    sheets = list(model.sheets)
    for number in {choice.place[0] for choice in changing}:
        sheet = sheets[number]
        sheets[number] = replace(sheet, values=dict(sheet.values), formulas=dict(sheet.formulas))
    for choice in changing:
        sheet, position = sheets[choice.place[0]], choice.place[1:]
        if not isinstance(base := choice.base or 0.0, int | float):
            raise InputError(f"{model.address(choice.place)} is to be changed, but holds {base}. Type a number there.")
        sheet.values.pop(position, None)
        sheet.formulas[position] = Formula(f"{CHOICE}({float(base)!r})", position)
    return replace(model, sheets=sheets) if changing else model


def find_choices(parts: Parts, marks: Marks, labels: Labels, changing: Sequence[Choice]) -> list[Choice]:
    """Return the choices in the order of their cells. `parts` knows the cells that a draw or a choice moves."""
    given, found = {choice.place: choice for choice in changing}, []
    for number, site in sites_of(marks, CHOICE):
        arguments = [site._replace(node=node) for node in children(site.node)]
        address = marks.model.address(site.place)
        for slot, argument in enumerate(arguments):
            if slot != _NAME_SLOT and parts.site_moves(argument):
                raise InputError(
                    f"The CHOICE in {address} depends on a draw or on another CHOICE, but its options and base are"
                    " fixed before any trial. Give it fixed ones, and cap the result in another cell with MIN or IF."
                )
        choice = given.get(site.place) or _read(parts.base, site.place, arguments, isinstance(site.node, Mapped))
        found.append(choice._replace(call=number, address=address))
    names = labels.distinct([(choice.place, choice.label) for choice in found])
    return [choice._replace(label=name) for choice, name in zip(found, names, strict=True)]


def _read(base: BaseCase, place: Place, arguments: Sequence[Site], is_simtable: bool) -> Choice:
    given = base.values(arguments)
    try:
        shown = find(CHOICE).call([rows[0][0] if len(rows) == len(rows[0]) == 1 else rows for rows in given])
        if isinstance(shown, FormulaError):
            raise shown
        listed = Grid([cell for row in given[0] for cell in row], len(given[0]), len(given[0][0]))
        options = read_options(listed)
    except FormulaError as error:
        raise InputError(f"The CHOICE in {base.model.address(place)}: {error.message or error.code}") from None
    name = as_label(given[_NAME_SLOT][0][0]) if len(given) > _NAME_SLOT else ""
    scenarios = tuple(read_values(listed, "options")) if is_simtable else ()
    return Choice(name, place, cast(Value, shown), *options, scenarios=scenarios)
