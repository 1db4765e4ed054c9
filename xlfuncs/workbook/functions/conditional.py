"""COUNTIFS, SUMIFS, AVERAGEIFS, MAXIFS, MINIFS, and the forms with one criterion."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from xlfuncs.cells.values import VALUE, Value
from xlfuncs.workbook.addresses import WHOLE_SHEET, Area
from xlfuncs.workbook.functions.aggregates import added
from xlfuncs.workbook.functions.conditional_selection import Condition, amounts, count_matches
from xlfuncs.workbook.functions.criteria import parse_criterion
from xlfuncs.workbook.functions.operands import Cells, Range
from xlfuncs.workbook.functions.registry import RangeCells, function

_PAIRS = RangeCells, Value


def _conditions(shape: tuple[int, int], pairs: Sequence[Any]) -> list[Condition]:
    """Return each range with its criterion's test. All the ranges must have one shape."""
    if len(pairs) % 2 or any(tested.shape != shape for tested in pairs[::2]):
        raise VALUE
    return list(zip(pairs[::2], map(parse_criterion, pairs[1::2]), strict=True))


def _amounts(values: Cells, *pairs: Any) -> Iterator[Any]:
    return amounts(values, _conditions(values.shape, pairs))


def _total_and_count(batches: Iterator[Any]) -> tuple[float, int]:
    """Add the numbers one by one in their order, so that the last digit does not depend on how they were found."""
    total, count = 0.0, 0
    for numbers in batches:
        if type(numbers) is list:
            total = added(numbers, total)
        elif len(numbers):
            from xlfuncs.workbook.functions.conditional_arrays import added_in_order

            total = added_in_order(total, numbers)
        count += len(numbers)
    return total, count


def _extreme(pick: Callable[..., Any], batches: Iterator[Any]) -> float:
    """Return the `min` or `max` of the numbers, or 0 if there are none. NumPy's arrays have methods of those names."""
    found = [pick(each) if type(each) is list else getattr(each, pick.__name__)() for each in batches if len(each)]
    return float(pick(found, default=0.0))


@function("COUNTIF")
def countif(tested: RangeCells, criterion: Value) -> float:
    return count_matches([(tested, parse_criterion(criterion))])


@function("COUNTIFS", repeats=_PAIRS)
def countifs(tested: RangeCells, criterion: Value, *pairs: Any) -> float:
    return count_matches(_conditions(tested.shape, (tested, criterion, *pairs)))


@function("SUMIFS", repeats=_PAIRS)
def sumifs(values: RangeCells, tested: RangeCells, criterion: Value, *pairs: Any) -> float:
    return _total_and_count(_amounts(values, tested, criterion, *pairs))[0]


@function("AVERAGEIFS", repeats=_PAIRS)
def averageifs(values: RangeCells, tested: RangeCells, criterion: Value, *pairs: Any) -> float:
    total, count = _total_and_count(_amounts(values, tested, criterion, *pairs))
    return total / count


@function("MAXIFS", repeats=_PAIRS)
def maxifs(values: RangeCells, tested: RangeCells, criterion: Value, *pairs: Any) -> float:
    return _extreme(max, _amounts(values, tested, criterion, *pairs))


@function("MINIFS", repeats=_PAIRS)
def minifs(values: RangeCells, tested: RangeCells, criterion: Value, *pairs: Any) -> float:
    return _extreme(min, _amounts(values, tested, criterion, *pairs))


@function("SUMIF")
def sumif(tested: RangeCells, criterion: Value, values: RangeCells | None = None) -> float:
    return sumifs(*_aligned(values or tested, tested), criterion)


@function("AVERAGEIF")
def averageif(tested: RangeCells, criterion: Value, values: RangeCells | None = None) -> float:
    return averageifs(*_aligned(values or tested, tested), criterion)


def _aligned(values: Cells, tested: Cells) -> tuple[Cells, Cells]:
    """Return the values and the tested cells in one shape.

    Excel takes only the first cell of the values, and reads on from it in the shape of the tested range.
    """
    if values.shape == tested.shape:
        return values, tested
    if values.height >= tested.height and values.width >= tested.width:
        return values.part(0, 0, *tested.shape), tested
    if not isinstance(values, Range):
        raise VALUE
    area = WHOLE_SHEET.overlap(Area.sized(*values.area[:2], *tested.shape))
    assert area is not None
    values = values.moved_to(area)
    return values, tested.part(0, 0, *values.shape)
