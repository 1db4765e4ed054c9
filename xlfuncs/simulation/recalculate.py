"""Trials by the scalar evaluator, which checks every run and takes over where a model cannot run as arrays."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from xlfuncs.cells.values import NA, NUM, Rows, Value
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.formulas import find
from xlfuncs.simulation.base_case import BaseCase
from xlfuncs.simulation.choices.choice import CHOICE, Chosen
from xlfuncs.simulation.draws import Grids, Moved, Target, Uniforms, draw_once
from xlfuncs.simulation.forecasts import FORECAST, Futures
from xlfuncs.simulation.parts import Parts, among
from xlfuncs.simulation.undrawn import Suspects, Watch
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.data_tables import fill_data_tables
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.evaluator.store import Pending
from xlfuncs.workbook.evaluator.udf_calls import Given
from xlfuncs.workbook.functions.operands import MacroCall, Refused
from xlfuncs.workbook.model import Model
from xlfuncs.workbook.parser.bound import UdfCall
from xlfuncs.workbook.vectorized.kernels import from_values
from xlfuncs.workbook.vectorized.program import Outputs

_BYTES_A_CELL = 2000
_UNFILLED_TABLE = "it is a data table that only some trials read. Refer to it directly"


def refusal(address: str, reason: str) -> InputError:
    return InputError(f"{address} cannot be calculated, and an outcome depends on it: {reason.rstrip('.')}.")


def part_of(given: Value | Rows, row: int, column: int) -> Value:
    """Return one cell of an argument, whose single row or column repeats."""
    return given[row % len(given)][column % len(given[0])] if isinstance(given, list) else given


class ScalarModel(NamedTuple):
    """A model that is recalculated for each trial. It can be sent to another process."""

    model: Model
    grids: Grids
    forecasts: dict[Target, int]  # the draw of each call of UNCERTAIN_FORECAST
    targets: Sequence[Target]
    wanted: Collection[Place]  # the cells that the base case is calculated for
    suspects: Suspects
    choices: Sequence[Target] = ()  # the calls of CHOICE
    cases: Sequence[Chosen] = ({},)  # A run gives all the targets for each of these in turn.

    @property
    def seconds_a_trial(self) -> float:
        return 1e-5 * len(self.cases)

    @property
    def memory(self) -> int:
        return _BYTES_A_CELL * sum(len(sheet.formulas) + len(sheet.values) for sheet in self.model.sheets)

    def chunk(self, trials: int) -> int:
        return 250

    def run(self, parameters: Uniforms, count: int) -> Outputs:
        stand_ins = StandIns(calculation := Calculation(self.model))
        recalculation = Recalculation(self, BaseCase(calculation, self.wanted), stand_ins)
        draws = range(sum(len(row) for grid in self.grids.values() for row in grid) + len(self.forecasts))
        by_trial = np.array([parameters(draw) for draw in draws]).reshape(len(draws), count).T.tolist()
        moved = [{n: p for n, p in enumerate(each) if not math.isnan(p)} for each in by_trial]
        outputs = Outputs([], {})
        for chosen in self.cases:
            recalculation.choose(chosen)
            outputs.values.extend(map(from_values, zip(*map(recalculation.trial, moved), strict=True)))
        return outputs


class StandIns:
    """UNCERTAIN, UNCERTAIN_FORECAST, CHOICE and OUTCOME, as they answer in one trial. They note what they are given."""

    def __init__(self, calculation: Calculation) -> None:
        self.grids: Grids = {}
        self.forecasts: dict[Target, int] = {}
        self.futures: dict[Target, Futures] = {}
        self.moved: Moved = {}
        self.chosen: Chosen = {}
        self.distributions: dict[Target, Value | Rows] = {}
        self.marked: dict[Target, Value] = {}
        calculation.udf_calls.stand_ins |= {
            "UNCERTAIN": self._uncertain,
            FORECAST: self._forecast,
            CHOICE: self._choice,
            "OUTCOME": self._outcome,
        }

    def _uncertain(self, place: Place, call: UdfCall, given: Given) -> object:
        distribution, _, base = [*given, None, None, None][:3]
        self.distributions[place, call.number], grid = distribution, self.grids.get((place, call.number), [])
        if not any(draw in self.moved for row in grid for draw in row):
            return find("UNCERTAIN").call(given)
        if len(grid) == len(grid[0]) == 1:
            return draw_once(self.moved[grid[0][0]], distribution)
        return [
            [self._part(draw, distribution, base, down, across) for across, draw in enumerate(row)]
            for down, row in enumerate(grid)
        ]

    def _part(self, draw: int, distribution: Value | Rows, base: Value | Rows, *at: int) -> Value:
        try:
            return draw_once(self.moved.get(draw, math.nan), part_of(distribution, *at), part_of(base, *at))
        except FormulaError as error:
            return error

    def _forecast(self, place: Place, call: UdfCall, given: Given) -> object:
        target = place, call.number
        if target not in self.futures or self.futures[target].given != given:
            self.futures[target] = Futures(given)
        return self.futures[target].in_one_trial(self.moved.get(self.forecasts.get(target, -1), math.nan))

    def _choice(self, place: Place, call: UdfCall, given: Given) -> object:
        site = place, call.number
        return self.chosen[site] if site in self.chosen else find(CHOICE).call(given)

    def _outcome(self, place: Place, call: UdfCall, given: Given) -> object:
        self.marked[place, call.number] = part_of(given[0], 0, 0) if given else None
        return find("OUTCOME").call(given)


class Recalculation:
    """Takes over the base case's calculation. A trial recalculates only what lies between its draws and the targets."""

    def __init__(self, scalar: ScalarModel, base: BaseCase, stand_ins: StandIns) -> None:
        calculation = self._calculation = base.calculation
        self._targets, self._stand_ins, stand_ins.grids = scalar.targets, stand_ins, scalar.grids
        self._keys = {n: key_of(*place) for (place, _), grid in scalar.grids.items() for row in grid for n in row}
        self._keys |= {draw: key_of(*place) for (place, _), draw in scalar.forecasts.items()}
        stand_ins.forecasts = scalar.forecasts
        self._wanted = [key_of(*place) for place, _ in scalar.targets]
        self._marking = {key_of(*place) for place, call in scalar.targets if call is not None}
        sources = {*self._keys.values(), *(key_of(*place) for place, _ in scalar.choices)}
        self._varying = calculation.graph.reach(sources) | sources
        self._checks = scalar.suspects.checks(Parts(base, self._varying))
        self._watch = Watch(calculation, self._checks, {*self._wanted})
        named = (area for key in self._checks for area in calculation.formulas[key].areas(*place_of(key)[1:]))
        self._read_by_checks = {key for area in named for key in among(self._varying, *area)}
        self._rechosen: set[int] = set()  # the cells whose choice has changed since the last trial
        self._data_tables = base.data_tables
        if calculation.model.iterations:
            # Any of these may close a cycle in some trial, though it closes none in the base case.
            calculation.cycles.members |= self._varying
            calculation.cycles.start_from_here()
        self._distrust_stored_values()

    def _distrust_stored_values(self) -> None:
        """Mark macros and unfilled data tables as not calculated, since a draw may change them unseen."""
        calculation, failures = self._calculation, self._calculation.failures
        failures.allows_stored = False
        unfilled = calculation.data_tables.keys() - self._data_tables
        failures.causes |= dict.fromkeys(unfilled, Refused(_UNFILLED_TABLE))
        calculation.lose([*unfilled, *(key for key, cause in failures.causes.items() if isinstance(cause, MacroCall))])

    def choose(self, chosen: Chosen) -> None:
        """Set some choices for the trials that follow, and put the others back at their base."""
        self._rechosen |= {key_of(*place) for place, _ in (*self._stand_ins.chosen, *chosen)}
        self._stand_ins.chosen = dict(chosen)

    def trial(self, moved: Moved) -> list[Value]:
        """Return the targets in one trial."""
        calculation, stand_ins, values = self._calculation, self._stand_ins, self._calculation.store.values
        changed = {self._keys[draw] for draw, _ in moved.items() ^ stand_ins.moved.items()}
        stand_ins.moved, stand_ins.marked = moved, {}
        calculation.touch(changed | self._rechosen | self._marking)
        self._rechosen = set()
        unsettled = calculation.cycles.unsettled
        for key in [key for key in unsettled if type(values.get(key)) is Pending or key not in self._varying]:
            del unsettled[key]
        if self._data_tables and not self._varying.isdisjoint(self._data_tables):
            calculation.settle()
            fill_data_tables(calculation, self._data_tables)
            stand_ins.marked = {}
            calculation.touch(self._marking)
        calculation.settle(self._wanted)
        self._refuse_what_failed()
        pairs = zip(self._targets, self._wanted, strict=True)
        found = [calculation.value(key) if at[1] is None else stand_ins.marked.get(at, NA) for at, key in pairs]
        found = [NUM if unsettled else 0.0 if value is None else value for value in found]
        if calculated := {key for key in self._checks if type(values.get(key)) is not Pending}:
            if unread := [key for key in self._read_by_checks if type(values.get(key)) is Pending]:
                calculation.settle(unread)
            self._watch.refuse_undrawn(calculated)
        return found

    def _refuse_what_failed(self) -> None:
        calculation = self._calculation
        if lost := set(filter(calculation.is_lost, self._wanted)):
            causes = calculation.failures.causes
            candidates = sorted(filter(calculation.is_lost, causes), key=place_of)
            first = next((key for key in candidates if lost & {key, *calculation.graph.reach([key])}), min(lost))
            reason = causes[first].reason if first in causes else "it reads a cell that cannot be calculated"
            raise refusal(calculation.model.address(place_of(first)), f"in some trials {reason}")
