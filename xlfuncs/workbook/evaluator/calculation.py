"""One workbook in calculation: loaded once, and then changed and recalculated as often as needed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import Any

from xlfuncs.cells.dates import DAYS_TO_1904
from xlfuncs.cells.values import NAME, REF, Value
from xlfuncs.runtime.tuning import deep_and_quick
from xlfuncs.workbook.addresses import Area, Place
from xlfuncs.workbook.evaluator.dependency_graph import DependencyGraph
from xlfuncs.workbook.evaluator.failures import Failures
from xlfuncs.workbook.evaluator.interpreter import Interpreter
from xlfuncs.workbook.evaluator.iteration import Cycles
from xlfuncs.workbook.evaluator.keys import key_of, keys_of, place_of
from xlfuncs.workbook.evaluator.loading import CompiledFormula, compiled_formulas
from xlfuncs.workbook.evaluator.spills import Spills
from xlfuncs.workbook.evaluator.store import LOST, RUNNING, SPILLED, Code, Lost, Pending, Store
from xlfuncs.workbook.evaluator.udf_calls import UdfCalls
from xlfuncs.workbook.functions.coercion import DAYS_SKIPPED
from xlfuncs.workbook.functions.date_order import DAY_FIRST, is_day_first
from xlfuncs.workbook.functions.operands import Operand, Range, Refused
from xlfuncs.workbook.model import Formula, Model
from xlfuncs.workbook.parser import ast
from xlfuncs.workbook.parser.binder import Binder, Bindings
from xlfuncs.workbook.parser.bound import Bound, BoundFormula, NamedFormula, UnknownName
from xlfuncs.workbook.parser.parser import Unreadable, parse

MAX_ROUNDS = 1000
"""The longest chain of spills whose sizes depend on one another."""


class Calculation:
    """The state of one workbook's calculation. Nothing is calculated until `settle` or `value` asks for it.

    Cells are identified by their keys. A cell is "lost" if it cannot be calculated and has no stored value to keep.
    """

    def __init__(self, model: Model, shared: Bindings | None = None) -> None:
        self.model = model
        self.store = Store(model, self)
        self.spills, self.udf_calls, self.binder = Spills(self.store), UdfCalls(), Binder(model, shared)
        self.formulas: dict[int, CompiledFormula] = {}  # in the order of the file
        self.formula_keys = [keys_of(number, sheet.formulas) for number, sheet in enumerate(model.sheets)]
        self._interpreter = Interpreter(self)
        self._arrays: list[int] = []  # the formulas that may spill
        self._is_rewritten = False
        with deep_and_quick():
            self._load()
            self._start()

    def move_to(self, model: Model) -> bool:
        """Start afresh on a workbook with the same sheets, names and tables, and keep the compiled formulas.

        Return False, and change nothing, unless it has the same formulas too.
        """
        pairs = zip(self.model.sheets, model.sheets, strict=True)
        if self._is_rewritten or any([*old.formulas.items()] != [*new.formulas.items()] for old, new in pairs):
            return False
        self.model = self.binder.model = model
        self.store.start(model)
        self.spills.start()
        self.udf_calls.start()
        for name, member in vars(Calculation).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)
        self._start()
        return True

    def _start(self) -> None:
        """Set up all that changes in a calculation, with every formula out of date."""
        self.failures = Failures(self.store, self.spills, self.udf_calls)
        self.cycles = Cycles(self)
        self.data_tables: dict[int, Formula] = {}  # by anchor. Their cells hold plain values, which `put` changes.
        self._overridden: set[int] = set()  # the formulas that `put` has replaced by values
        self._out_of_date: set[int] = set()
        self._seen_reads: set[tuple[int, int, Area]] = set()
        self._last_touched: tuple[frozenset[int], object, set[int]] = frozenset(), None, set()
        self._is_new, self._has_begun = True, False
        self.store.values.update(zip(self.formulas, map(attrgetter("pending"), self.formulas.values()), strict=True))
        self._claim_stored_areas()

    def _load(self) -> None:
        for number, keys in enumerate(self.formula_keys):
            found = compiled_formulas(self.binder, self.store, number, self._code)
            self.formulas.update(zip(compress(keys, found), filter(None, found), strict=True))
        self._arrays = sorted([key for key, formula in self.formulas.items() if formula.outline.is_array], key=place_of)

    def _code(self, bound: BoundFormula, is_fixed: bool) -> Code:
        code = self._interpreter.compile(bound.tree)
        land = self.spills.fill if is_fixed else self.spills.spill
        return (lambda at, scope: land(at, code(at, scope))) if bound.is_array else code

    def _claim_stored_areas(self) -> None:
        """Start each array at its size in the file. It most likely keeps that, and then nothing is calculated twice."""
        for number, sheet in enumerate(self.model.sheets):
            for position, formula in [item for item in sheet.formulas.items() if item[1].area]:
                assert formula.area
                anchor = key_of(number, *position)
                if formula.kind != "dynamic" or not self.spills.obstacle(anchor, formula.area):
                    self.spills.claim(anchor, formula.area)
                if formula.kind == "table":
                    self.data_tables[anchor] = formula
                    self.store.values.update(self.failures.stored_values(anchor))
        self.spills.moves.clear()

    @cached_property
    def graph(self) -> DependencyGraph:
        """The graph of the whole workbook. A plain calculation never needs it."""
        with deep_and_quick():
            graph = self._graph_of(self.formulas)
        for anchor in self.data_tables:
            top, left, bottom, right = self.spills.areas[anchor]
            for edge in Area(top - 1, left - 1, top - 1, right), Area(top, left - 1, bottom, left - 1):
                graph.add(anchor, place_of(anchor)[0], edge)
        return graph

    def _graph_of(self, keys: Iterable[int]) -> DependencyGraph:
        graph = DependencyGraph(self.spills.others)
        for key in keys:
            _, row, column = place_of(key)
            for sheet, area in self.formulas[key].areas(row, column):
                graph.add(key, sheet, area)
        for read in self._seen_reads:
            graph.add(*read)
        return graph

    def note_read(self, reader: int, sheet: int, area: Area) -> None:
        """Note cells that a formula found by calculation, as with OFFSET."""
        if (reader, sheet, area) not in self._seen_reads:
            self._seen_reads.add((reader, sheet, area))
            if "graph" in vars(self):
                self.graph.add(reader, sheet, area)

    @property
    def graph_version(self) -> tuple[int, int]:
        """A value that changes whenever `graph.reach` may give another answer."""
        return len(self._seen_reads), self.spills.version

    @contextmanager
    def running(self) -> Iterator[None]:
        """Set up what formulas need while they run: Python's stack, and how the workbook counts and writes dates."""
        token = DAYS_SKIPPED.set(DAYS_TO_1904 * self.model.date1904)
        order_token = DAY_FIRST.set(lambda: self._is_day_first)
        try:
            with deep_and_quick():
                yield
        finally:
            DAYS_SKIPPED.reset(token)
            DAY_FIRST.reset(order_token)

    @cached_property
    def _is_day_first(self) -> bool | None:
        return is_day_first(self.model)

    def settle(self, wanted: Collection[int] | None = None) -> None:
        """Calculate what is out of date: all of it, or only as much as the wanted cells need."""
        with self.running():
            for _ in range(MAX_ROUNDS):
                # Arrays come first, so that few formulas read a cell before an array spills into it.
                self.demand(self._arrays)
                if not self._follow_spills():
                    self.demand(self._take_out_of_date() if wanted is None else wanted)
                    if not (self._follow_spills() or self.cycles.iterate()):
                        break
            else:
                for anchor in self.spills.last_moved:
                    self.failures.causes[anchor] = Refused(f"its spill still changes size after {MAX_ROUNDS:,} rounds")
                self.lose(self.spills.last_moved)
                self.demand(self._take_out_of_date())
            self.cycles.finish()
        self._is_new = False
        self.store.started.clear()

    def demand(self, keys: Iterable[int]) -> None:
        self.store.demand(keys, lambda key: self.formulas[key].pending)

    def _take_out_of_date(self) -> Iterable[int]:
        keys, self._out_of_date = self._out_of_date, set()
        if not self._has_begun:
            self._has_begun = True
            return self.formulas
        return sorted(keys, key=place_of)

    def _follow_spills(self) -> bool:
        """Mark what read a cell before an array took it or gave it up, and tell whether there was any."""
        spills, started = self.spills, self.store.started
        moves, spills.moves = spills.moves, []
        if not moves:
            return False
        graph = self._graph_of(set(started[: moves[-1].started])) if self._is_new else self.graph
        began = {key: order for order, key in enumerate(started)}
        stale = set(spills.blocked if spills.has_freed_cells else ())
        search = graph.search()
        for move in reversed(moves):  # The latest move has the most readers before it, and each area is followed once.
            stale.update(key for cell in move.keys for key in search.readers(cell) if began.get(key, -1) < move.started)
        stale = {key for key in stale if self._was_calculated(key)}
        spills.has_freed_cells, spills.last_moved = False, [move.anchor for move in moves]
        self.touch(stale)
        return bool(stale)

    def _was_calculated(self, key: int) -> bool:
        return key in self.formulas and self.store.values.get(key) is not self.formulas[key].pending

    def reset(self, keys: Collection[int]) -> None:
        """Mark just these formulas, with their arrays, as out of date."""
        values, formulas, spills = self.store.values, self.formulas, self.spills
        keys = [key for key in keys if key in formulas and key not in self._overridden]
        for key in keys:
            values[key] = formulas[key].pending
        spilled = [other for key in spills.areas.keys() & keys for other in spills.others(key)]
        values.update(dict.fromkeys(spilled, SPILLED))
        self._out_of_date.update(keys)
        self.failures.forget(keys)
        self.store.changed(keys + spilled)

    def touch(self, keys: Collection[int]) -> None:
        """Mark these formulas, and all that depend on these cells, as out of date."""
        if keys:
            self.reset(self._dependents(frozenset(keys)))

    def _dependents(self, keys: frozenset[int]) -> set[int]:
        """Return these cells and their dependents. The last answer is cached, since trials change the same cells."""
        if self._last_touched[:2] != (keys, self.graph_version):
            search = self.graph.search()
            search.reached.update(self.data_tables)  # A change stops at a table, whose cells only `put` changes.
            self._last_touched = keys, self.graph_version, search.reach(keys) | keys
        return self._last_touched[2]

    def put(self, values: Mapping[int, Value | Pending], also: Collection[int] = ()) -> None:
        """Put values into cells, in place of any formula until `release`. `also` are formulas to calculate again."""
        self._overridden |= values.keys() & self.formulas.keys()
        self.touch([*values, *also])
        for key, value in values.items():
            if value is None:
                self.store.values.pop(key, None)
            else:
                self.store.values[key] = value
                sheet, row, column = place_of(key)
                self.store.extend(sheet, Area.sized(row, column))
        self.store.changed(values)

    def release(self, keys: Collection[int]) -> None:
        """Give cells back what the workbook has in them."""
        self._overridden.difference_update(keys)
        typed = (key for key in keys if key not in self.formulas and key not in self.spills.anchors)
        self.put({key: self.model.sheets[place[0]].values.get(place[1:]) for key in typed for place in [place_of(key)]})
        self.touch([self.spills.anchors.get(key, key) for key in keys])

    def follow_input(self, key: int) -> bool:
        """Mark what depends on a cell that the model now has another value in, or return False to start afresh.

        Only a plain case is followed, so that a result never depends on the order in which inputs were set.
        """
        is_typed = key not in self.formulas and key not in self.spills.anchors and key not in self.data_tables
        has_history = self.spills.blocked or self.failures.causes or self.cycles.members or self.data_tables
        if not is_typed or has_history or self.model.pivots or self.model.loaded_tables:
            return False
        sheet, row, column = place_of(key)
        self.put({key: self.model.sheets[sheet].values.get((row, column))}, self._volatile)
        return True

    @cached_property
    def _volatile(self) -> list[int]:
        return [key for key, formula in self.formulas.items() if formula.outline.summary.is_volatile]

    def replace(self, key: int, tree: ast.Node) -> None:
        """Give a cell another formula of the same kind, which reads no cell that the old one did not."""
        sheet, row, column = place = place_of(key)
        is_array = self.formulas[key].outline.is_array
        bound = self.binder.bind(tree, place, is_array)
        bound.is_array = is_array
        is_fixed = self.model.sheets[sheet].formulas[row, column].kind == "fixed"
        self.formulas[key] = CompiledFormula(bound, Pending(self._code(bound, is_fixed)))
        self._is_rewritten = True
        self.touch([key])

    def lose(self, keys: Collection[int]) -> None:
        """Mark these cells, with their arrays, as ones that cannot be calculated."""
        self.put({cell: LOST for key in keys for cell in (key, *self.spills.others(key))})

    def value(self, key: int) -> Value:
        """Return a cell's value, calculated if it is out of date. One that cannot be calculated shows #NAME?."""
        value = self.store.values.get(key)
        if type(value) is Pending and value is not LOST:
            self.settle([key])
            value = self.store.values.get(key)
        return NAME if value is LOST else value

    def is_lost(self, key: int) -> bool:
        return self.store.values.get(key) is LOST

    def evaluate(self, node: Bound, key: int) -> Operand:
        """Return what a part of a formula comes to in a cell of the settled workbook. A reference stays one.

        It raises NotCalculated, or Lost if it reads a cell that cannot be calculated.
        """
        with self.running():
            return self.compiled(node, key)()

    def compiled(self, node: Bound, key: int) -> Callable[[], Operand]:
        """Return a function that does `evaluate` each time that it is called, within `running`."""
        code, active = self._interpreter.compile(node), self.store.active

        def evaluate() -> Operand:
            active.append(key)
            try:
                operand: Operand = code(key, ())
            finally:
                active.clear()
            return operand

        return evaluate

    def read_pending(self, key: int, state: Pending) -> Any:
        """Read a cell that has neither a value nor code to run: it is spilled, lost, or part of a cycle."""
        anchor = self.spills.anchors.get(key, key)
        if state is SPILLED and self.store.values[anchor] is not RUNNING:
            self.store.value_at(*place_of(anchor))
            return self.store.values.get(key)
        if state is LOST:
            raise Lost
        if self.model.iterations:
            return self.cycles.guess(key)
        self.failures.note_cycle(anchor)
        raise Lost

    def recover(self, key: int, failure: Exception) -> Value:
        return self.failures.recover(key, failure)

    @property
    def place(self) -> Place:
        return place_of(self.store.active[-1])

    def spill_area(self, anchor: Place) -> Area | None:
        key = key_of(*anchor)
        if key in self.spills.blocked or key not in self.formulas:
            return None
        return self.spills.areas.get(key) or Area.sized(*anchor[1:])

    def reference(self, text: str) -> Operand:
        """Return the cells that a text names, as INDIRECT does, or else #REF!."""
        place = self.place
        try:
            tree = parse(text, place[1:])[0]
        except (Unreadable, RecursionError):
            return REF
        inner = tree.operands[0] if isinstance(tree, ast.Operation) and tree.operator == "#" else tree
        if not isinstance(inner, ast.Reference | ast.Name):
            return REF
        if inner.sheet and "[" not in inner.sheet and inner.sheet.upper() not in self.model.sheet_numbers:
            return REF
        node = self.binder.bind_part(tree, place)
        if type(node) in (UnknownName, NamedFormula):
            return REF  # INDIRECT takes only a name that is a plain reference.
        found = self._interpreter.compile(node)(self.store.active[-1], ())
        return found.moved_to(found.area) if isinstance(found, Range) else REF
