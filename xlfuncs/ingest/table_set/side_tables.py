"""A table beside Data, such as a budget, cut down to the rows of each unit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from xlfuncs.cells.values import Value
from xlfuncs.ingest.accounts.classifying import classify, shape_in_file
from xlfuncs.ingest.columns.headings import has_column, matches
from xlfuncs.ingest.dataset import Dataset, Notes
from xlfuncs.ingest.files.sources import Origin, Row, opened
from xlfuncs.ingest.options import Options, parts_of
from xlfuncs.ingest.output.table_rows import BLANK
from xlfuncs.ingest.parsing.codes import respellings
from xlfuncs.ingest.parsing.text import filled, folded, text_of
from xlfuncs.ingest.reading import preview_table
from xlfuncs.ingest.rows.filters import Condition
from xlfuncs.ingest.scenarios.reading import read_units
from xlfuncs.ingest.shape import Shape
from xlfuncs.ingest.source_table import SourceTable
from xlfuncs.ingest.table_set.scopes import Scoped


@dataclass(frozen=True)
class SideTable:
    """`common` holds the rows of every unit: those with a blank unit, or all, if the file has no column of units."""

    shape: Shape
    common: Dataset
    units: dict[str, Dataset] = field(default_factory=dict)

    def by_unit(self, units: Sequence[str]) -> dict[str, Dataset]:
        """Return each unit's own rows, together with those of every unit."""
        own = {folded(unit): dataset for unit, dataset in self.units.items()}
        return {unit: self._with_common(own[folded(unit)]) if folded(unit) in own else self.common for unit in units}

    def spelled_as(self, data: Mapping[str, Dataset]) -> "SideTable":
        """Return the table with its codes written as Data's units have them, so that the two can be matched."""
        datasets = [self.common, *self.units.values()]
        texts = [column.heading for column in self.shape.columns if column.kind == "text"]
        changes = {heading: respellings(_names(datasets, heading), _names(data.values(), heading)) for heading in texts}
        units = respellings(self.units, data)
        return replace(
            self,
            common=_respelled(self.common, changes),
            units={units.get(unit, unit): _respelled(dataset, changes) for unit, dataset in self.units.items()},
        )

    def _with_common(self, own: Dataset) -> Dataset:
        common = self.common
        if not common.rows:
            return replace(own, problem=own.problem or common.problem)
        kinds = {column.heading: column.kind for column in self.shape.columns}
        said = ["Rows with a blank unit belong to every unit."]
        return replace(
            own,
            rows=_merged(
                [*own.rows, *common.rows], [kinds.get(heading, "any") for heading in own.headings], self.shape.adds_up
            ),
            notes=list(dict.fromkeys([*own.notes, *said, *common.notes])),
            stamped_notes=list(dict.fromkeys([*own.stamped_notes, *said, *common.stamped_notes])),
        )


def _names(datasets: Iterable[Dataset], heading: str) -> set[str]:
    columns = ((each.rows, each.headings.index(heading)) for each in datasets if heading in each.headings)
    return {name for rows, at in columns for row in rows if isinstance(name := row[at], str)}


def _respelled(dataset: Dataset, changes: Mapping[str, Mapping[str, str]]) -> Dataset:
    """Return a dataset with other spellings of some names, which are given for each heading."""
    if not any(changes.values()):
        return dataset
    columns = [changes.get(heading, {}) for heading in dataset.headings]
    rows = [
        [new.get(cell, cell) if isinstance(cell, str) else cell for cell, new in zip(row, columns, strict=True)]
        for row in dataset.rows
    ]
    return replace(dataset, rows=rows)


def read_side_table(origin: Origin, shape: Shape, scope: Scoped, by: str | None) -> SideTable:
    """Read a file with those of the options for every table that it has the columns for."""
    with opened(origin) as source:
        options = scope.options
        takes = {
            folded(name) for name in (by or "", *(column.heading for column in shape_in_file(shape, options).columns))
        }
        renamed = {name: heading for name, heading in scope.column.items() if folded(name) in takes}
        table = preview_table(source, shape, options)
        renamed = {name: heading for name, heading in renamed.items() if has_column(table, heading, Options())}
        options = replace(options, column=renamed | dict(options.column))
        table = preview_table(source, shape, options)
        asked = [*filter(None, [by]), *(parts_of("where", text)[0] for text in scope.where)]
        if not all(has_column(table, name, options) for name in asked):
            table = classify(table, shape, options, Notes()).table  # It may add them: a block, a line or a kind.
        where = _conditions(table, shape, options, scope.where)
    headings, none = [column.heading for column in shape.columns], ["It has no rows for this report."]
    empty = Dataset(source.name, source.fingerprint, str(options), headings, [], none, stamped_notes=none)
    if where is None:
        return SideTable(shape, empty)
    options = replace(options, where=[*where, *options.where])
    if by and has_column(table, by, options):
        units = read_units(origin, shape, options, by)
        return SideTable(shape, units.pop(BLANK, empty), units)
    whole = read_units(origin, shape, options, None)[""]
    lacking = [name for name in dict.fromkeys(asked) if not has_column(table, name, options)]
    said = [f'It has no column "{name}", so its rows were not chosen by one.' for name in lacking]
    return SideTable(shape, replace(whole, notes=whole.notes + said, stamped_notes=whole.stamped_notes + said))


def _conditions(table: SourceTable, shape: Shape, options: Options, texts: Sequence[str]) -> list[str] | None:
    """Return the conditions that bear on some row of this table, or None if they leave it no rows.

    A blank in a column that the table takes, such as an adjustment's unit, stands for every value.
    """
    texts = [text for text in texts if has_column(table, parts_of("where", text)[0], options)]
    conditions = {text: Condition("where", text, table, options) for text in texts}
    taken = {at for column in shape.columns if column.kind == "text" for at in matches(column, table.headings, options)}
    for text, condition in list(conditions.items()):
        if condition.equal and condition.at in taken:
            blank = f"{parts_of('where', text)[0]}="
            conditions[blank] = Condition("where", blank, table, options)
    places = sorted({condition.at for condition in conditions.values()})
    # One row for each set of values in those columns stands for all.
    kinds: dict[tuple[str, ...], Row] = {}
    for _, chunk in table.chunks():
        kinds |= {tuple(text_of(row[at]) for at in places): row for row in chunk if filled(row)}
    rows = list(kinds.values())
    conditions = dict(_as_spelled_in(rows, text, each, table, options) for text, each in conditions.items())
    found = {text: condition.found_in(rows) for text, condition in conditions.items()}

    def is_chosen(index: int) -> bool:
        met = [conditions[text] for text in conditions if found[text][index]]
        needed = {condition.at for condition in conditions.values() if condition.equal}
        return all(condition.equal for condition in met) and {condition.at for condition in met} == needed

    return [text for text in conditions if found[text].any()] if any(map(is_chosen, range(len(rows)))) else None


def _as_spelled_in(
    rows: Sequence[Row], text: str, condition: Condition, table: SourceTable, options: Options
) -> tuple[str, Condition]:
    """Return a condition with its code as this table writes it, such as 100 for Data's 0100."""
    column, equal, value = parts_of("where", text)
    if own := respellings([value], {text_of(row[condition.at]) for row in rows}):
        text = f"{column}{'=' if equal else '<>'}{own[value]}"
        return text, Condition("where", text, table, options)
    return text, condition


def _merged(rows: list[list[Value | date]], kinds: Sequence[str], adds_up: bool) -> list[list[Value | date]]:
    """Put rows oldest first and, in a table that adds up, keep one for each date and set of names."""
    if "date" not in kinds:
        return rows
    dated = kinds.index("date")
    rows = sorted(rows, key=lambda row: str(row[dated]))
    if not adds_up:
        return rows
    totals: dict[tuple[object, ...], list[Value | date]] = {}
    for row in rows:
        key = tuple(cell for cell, kind in zip(row, kinds, strict=True) if kind != "amount")
        earlier = totals.get(key)
        totals[key] = row if earlier is None else list(map(_added, earlier, row, kinds))
    return list(totals.values())


def _added(first: Value | date, second: Value | date, kind: str) -> Value | date:
    """Return the sum of two amounts, or None if either is missing. For a cell of another kind, return the first."""
    if kind != "amount":
        return first
    return first + second if isinstance(first, float) and isinstance(second, float) else None
