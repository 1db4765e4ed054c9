"""Each cell's compiled formula. Formulas that are alike are parsed, bound and compiled once."""

from collections.abc import Callable, Iterator

from xlfuncs.workbook.addresses import WHOLE_SHEET, Area, Place
from xlfuncs.workbook.evaluator.store import Code, Pending, Scope, Store
from xlfuncs.workbook.functions.operands import Range
from xlfuncs.workbook.model import Formula
from xlfuncs.workbook.parser import atrisk
from xlfuncs.workbook.parser.binder import Binder, unreadable
from xlfuncs.workbook.parser.bound import BoundFormula
from xlfuncs.workbook.parser.fills import fills
from xlfuncs.workbook.parser.outlines import Outlines
from xlfuncs.workbook.parser.parser import Unreadable, parse
from xlfuncs.workbook.parser.template import Template

_BLOCK = 8192  # formulas that are searched for fills at a time: few enough to stay in the processor's cache
_NO_DIGITS = str.maketrans("", "", "0123456789")


class CompiledFormula:
    """A formula that is ready to run, in one cell or in all that hold a copy of it."""

    __slots__ = ("_origin", "outline", "pending")

    def __init__(self, outline: BoundFormula, pending: Pending, origin: "tuple[_Copies, Place] | None" = None) -> None:
        self.outline = outline  # as it was compiled, perhaps with variables in place of its references and constants
        self.pending = pending  # what its cells hold while they are out of date
        self._origin = origin

    @property
    def bound(self) -> BoundFormula:
        """The formula with its own references and constants."""
        if self._origin is None:
            return self.outline
        copies, place = self._origin
        return copies.bound_at(place)

    def areas(self, row: int, column: int) -> list[tuple[int, Area]]:
        """Return the cells that the formula names, when it stands in this row and column."""
        named = [(each.sheet, each.span.at(row, column)) for each in self.outline.summary.references]
        return named + [(each.sheet, each.area) for each in self.pending.scope if type(each) is Range]


def compiled_formulas(
    binder: Binder, store: Store, number: int, compile_formula: Callable[[BoundFormula, bool], Code]
) -> list[CompiledFormula | None]:
    """Return a sheet's formulas in the file's order, with None for each data table.

    `compile_formula` is told whether an array formula has a fixed size.
    """
    sheet = binder.model.sheets[number]
    copies, outlines = _Copies(binder), Outlines(binder, store, number)
    shared: dict[BoundFormula, CompiledFormula] = {}
    positions, formulas = list(sheet.formulas), list(sheet.formulas.values())
    found: list[CompiledFormula | None] = [None] * len(formulas)

    def compiled(bound: BoundFormula, formula: Formula) -> CompiledFormula:
        if bound not in shared:
            shared[bound] = CompiledFormula(bound, Pending(compile_formula(bound, formula.kind == "fixed")))
        return shared[bound]

    for group in _fills(formulas):
        if (bound := copies.bound((number, *positions[group[0]]), formulas[group[0]])).is_shareable:
            same, rows = compiled(bound, formulas[group[0]]), bound.rows
            for at in group if rows == WHOLE_SHEET.rows else [at for at in group if positions[at][0] in rows]:
                found[at] = same
    for at in [at for at, each in enumerate(found) if each is None and formulas[at].kind != "table"]:
        place, formula = (number, *positions[at]), formulas[at]
        is_own_text = formula.kind == "plain" and formula.origin == positions[at]
        if cut := is_own_text and outlines.cut(formula.text, place):
            scope: Scope = cut[1]
            found[at] = CompiledFormula(cut[0], Pending(compiled(cut[0], formula).pending.code, scope), (copies, place))
        else:
            found[at] = compiled(copies.bound(place, formula), formula)
    return found


def _fills(formulas: list[Formula]) -> Iterator[list[int]]:
    for start in range(0, len(formulas), _BLOCK):
        for group in fills(formulas[start : start + _BLOCK]):
            yield [start + at for at in group] if start else group


class _Copies:
    """The formulas of one sheet that are bound already, and that a later cell is likely to be a copy of."""

    def __init__(self, binder: Binder) -> None:
        self._binder = binder
        self._by_letters: dict[tuple[str, str], tuple[Template, BoundFormula]] = {}
        self._last: dict[str, tuple[Template, BoundFormula]] = {}
        self._by_place: dict[Place, BoundFormula] = {}

    def bound_at(self, place: Place) -> BoundFormula:
        if place not in self._by_place:
            self._by_place[place] = self.bound(place, self._binder.model.sheets[place[0]].formulas[place[1:]])
        return self._by_place[place]

    def bound(self, place: Place, formula: Formula) -> BoundFormula:
        """Try the last formula with the same letters (as above it) and the one before (as beside it), then parse."""
        is_array = formula.kind != "plain"
        letters = formula.text.translate(_NO_DIGITS), formula.kind
        for shape in (self._by_letters.get(letters), self._last.get(formula.kind)):
            may_serve = shape and shape[1].is_shareable and place[1] in shape[1].rows
            if shape and may_serve and shape[0].at(*formula.origin) == formula.text:
                break
        else:
            try:
                tree, source = parse(formula.text, formula.origin)
                if "risk" in formula.text.lower():
                    tree = atrisk.rewritten(tree, self._binder.model, place)
                shape = source, self._binder.bind(tree, place, is_array)
            except (Unreadable, RecursionError) as error:
                return unreadable(error, is_array)
        self._by_letters[letters] = self._last[formula.kind] = shape
        return shape[1]
