"""DSUM and the like, which summarise one field of the records that a criteria range picks."""

import re
from collections.abc import Callable, Iterator

from xlfuncs.cells.values import NUM, VALUE, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.coercion import checked, to_text, to_value
from xlfuncs.workbook.functions.criteria import criterion_test, sign_and_target
from xlfuncs.workbook.functions.operands import Array, Cells, NotCalculated, Range
from xlfuncs.workbook.functions.registry import DECLARED, RangeCells, function
from xlfuncs.workbook.functions.subtotals import OF_SUBTOTAL


def _headings(table: Cells) -> list[str]:
    cells = table.part(0, 0, 1, table.width).array().cells
    return [(cell.code if isinstance(cell, FormulaError) else to_text(cell)).lower() for cell in cells]


def _field(database: Cells, column: int) -> Array:
    """Return one field of every record. No other column is read, since it may depend on the caller."""
    return database.part(1, column, database.height - 1, 1).array()


def _test(criterion: Value) -> Callable[[Value], bool]:
    """Return a criterion's test. Unlike in COUNTIF, a text with no sign before it need only begin the cell."""
    if isinstance(criterion, str):
        sign, target = sign_and_target(criterion)
        criterion += "*" if not sign and isinstance(target, str) else ""
    return criterion_test(criterion)


def _is_computed(criteria: Cells, row: int, column: int) -> bool:
    """Tell whether a criterion is more than a fixed text, so that it might hold for some records."""
    if isinstance(criteria, Range):
        formula = criteria.sheets.model.sheets[criteria.sheet].formulas.get(criteria.part(row, column, 1, 1).area[:2])
        if formula and not re.fullmatch(r'"[^"]*"', formula.text):
            return True
    return not isinstance(criteria.cell(row, column), str | None)


def _alternatives(database: Cells, criteria: Cells) -> Iterator[list[tuple[Array, Callable[[Value], bool]]]]:
    """Yield the fields and tests of each row of criteria. A text under a label that names no field fits no record."""
    headings, labels = database.remembered(_headings), criteria.remembered(_headings)
    known = set(headings) - {""}
    for row in range(1, criteria.height):
        if any(label not in known and _is_computed(criteria, row, at) for at, label in enumerate(labels)):
            raise NotCalculated("it has a computed criterion, under a label that names no field")
        cells = ((label, criteria.cell(row, at)) for at, label in enumerate(labels))
        given = [(label, criterion) for label, criterion in cells if criterion is not None and criterion != ""]
        if all(label in known for label, _ in given):
            yield [(_field(database, headings.index(label)), _test(criterion)) for label, criterion in given]
        if not given:
            break  # A blank row picks every record.


def _picked(database: Cells, criteria: Cells, column: int | None) -> list[Value]:
    """Return a field of the records that meet all the criteria in any one row. With no field, each record gives 1."""
    if database.height < 2 or criteria.height < 2:
        raise VALUE
    alternatives = list(_alternatives(database, criteria))
    count = database.height - 1
    values = Array([1.0], count, 1, (1, 1)) if column is None else _field(database, column)
    # Below the last stored row, as in whole columns, all records are alike.
    distinct = max(array.stored_shape[0] for array in [values, *(field for row in alternatives for field, _ in row)])
    picked: set[int] = set()
    for tests in alternatives:
        records = list(range(distinct))
        for field, passes in tests:
            cells = field.stretched(distinct, 1)
            records = [record for record in records if passes(cells[record])]
        picked.update(records)
    cells = values.stretched(distinct, 1)
    rest = [cells[-1]] * (count - distinct) if distinct - 1 in picked else []
    return [cells[record] for record in sorted(picked)] + rest


def _column(database: Cells, field: Value) -> int:
    """Return the column of a field that is given by its heading or its number."""
    headings, name = database.remembered(_headings), checked(field)
    if isinstance(name, str):
        if name.lower() not in headings:
            raise VALUE
        return headings.index(name.lower())
    if not 1 <= int(name or 0) <= len(headings):
        raise VALUE
    return int(name or 0) - 1


@function("DGET")
def only_record(database: RangeCells, field: Value, criteria: RangeCells) -> Value:
    found = [cell for cell in _picked(database, criteria, _column(database, field)) if cell is not None]
    if len(found) != 1:
        raise NUM if found else VALUE
    return found[0]


def _declare(summary: str) -> None:
    @function(f"D{summary}")
    def summarise(database: RangeCells, field: Value, criteria: RangeCells) -> Value:
        counts_records = field is None and summary.startswith("COUNT")
        cells = _picked(database, criteria, None if counts_records else _column(database, field)) or [None]
        return to_value(DECLARED[summary].caller(1)(Array(cells, len(cells), 1)))


for _summary in OF_SUBTOTAL:  # The same eleven summaries have a database function each.
    _declare(_summary)
