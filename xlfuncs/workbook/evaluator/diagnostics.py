"""What a user is told about a calculation: where each error starts, and which cells kept Excel's stored values."""

from collections import Counter

from xlfuncs.cells.values import NAME, NUM, SPILL
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.joint_paths import mismatched_paths
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.functions.operands import Refused
from xlfuncs.workbook.model import Problem

_AS_DISPLAYED = (
    'The workbook has "Set precision as displayed" on, but was calculated at full precision, so results may differ'
    " from Excel's. Turn it off, and use ROUND."
)
_MOST_REASONS = 3  # that one line can name


def problems(calculation: Calculation) -> list[Problem]:
    """Return the root causes of a settled workbook's errors, in the order of their cells."""
    model = calculation.model
    found = sorted((place_of(key), error) for key, error in root_causes(calculation).items())
    listed = [Problem(model.address(place), error.code, error.message) for place, error in found]
    if model.rounds_as_displayed and calculation.formulas:
        listed.append(Problem(model.address(min(map(place_of, calculation.formulas))), NUM.code, _AS_DISPLAYED))
    return listed


def root_causes(calculation: Calculation) -> dict[int, FormulaError]:
    return (
        mismatched_paths(calculation)
        | _refusals_shown(calculation)
        | _unsettled(calculation)
        | _not_calculated(calculation)
    )


def _refusals_shown(calculation: Calculation) -> dict[int, FormulaError]:
    """Return the refusals and the blocked spills that show, which leaves out what IFERROR has caught."""
    spills, calls = calculation.spills, calculation.udf_calls
    found = {key_of(*place): bug for place, bug in calls.bugs.items()}
    for place, refusals in calls.refusals.items():
        cells = map(calculation.store.values.get, [anchor := key_of(*place), *spills.others(anchor)])
        codes = {cell.code for cell in cells if isinstance(cell, FormulaError)}
        if refusal := next((refusal for code, refusal in refusals.items() if code in codes), None):
            found[anchor] = refusal
    blocked = ((key, reason) for key, reason in spills.blocked.items() if not calculation.is_lost(key))
    return found | {key: FormulaError(reason, SPILL.code) for key, reason in blocked}


def _unsettled(calculation: Calculation) -> dict[int, FormulaError]:
    """Name a cell of each cycle that still moves. Its value stays, as in Excel."""
    if not (moves := calculation.cycles.unsettled):
        return {}
    message = (
        f"The circular calculation still moved by {max(moves.values()):.3g} after {calculation.model.iterations}"
        " iterations, so its values are not settled. Check the formulas, or allow more iterations."
    )
    return dict.fromkeys(calculation.graph.roots(sorted(moves, key=place_of)), FormulaError(message, NUM.code))


def _not_calculated(calculation: Calculation) -> dict[int, FormulaError]:
    found = {}
    for key, cause in calculation.failures.causes.items():
        if calculation.is_lost(key):
            if isinstance(cause, Refused):
                stored = ""
            elif calculation.failures.has_stored(key):
                stored = ", and its inputs have changed since Excel saved it"
            else:
                stored = ", and the file holds no value from Excel"
            found[key] = FormulaError(f"Not calculated: {cause.reason}{stored}.", NAME.code)
    return found


def kept_values(calculation: Calculation) -> str | None:
    """Return one line that says how many cells kept Excel's stored value, and why, or None if none did."""
    reasons, first = Counter[str](), dict[str, str]()
    for key in sorted(calculation.failures.causes, key=place_of):
        if not calculation.is_lost(key):
            reason, area = calculation.failures.causes[key].reason, calculation.spills.areas.get(key)
            reasons[reason] += area.size if area else 1
            first.setdefault(reason, calculation.model.address(place_of(key)))
    if not reasons:
        return None
    named = reasons.most_common(_MOST_REASONS)
    parts = [f"{first[why]}{f' and {count - 1:,} more' * (count > 1)}, since {why}" for why, count in named]
    if rest := reasons.total() - sum(count for _, count in named):
        parts.append(f"{rest:,} for other reasons")
    cells = "1 cell" if reasons.total() == 1 else f"{reasons.total():,} cells"
    return f"{cells} kept the value that Excel stored: {'; '.join(parts)}."
