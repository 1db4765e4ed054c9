"""The columns that a workbook's table takes."""

from dataclasses import dataclass, replace

from xlfuncs.errors import InputError
from xlfuncs.workbook import Book
from xlfuncs.workbook import report_names as names

KINDS = ("date", "amount", "number", "text", "any")
NUMERIC = ("amount", "number")


@dataclass(frozen=True)
class TargetColumn:
    """A column of the table. An amount adds up over the rows of one period, and a number does not."""

    heading: str
    kind: str
    required: bool = True
    is_rate: bool = False
    dates_invoices: bool = False
    """Whether it is the Date of a table that has a Due date too."""


@dataclass(frozen=True)
class Shape:
    """`others` is the kind of a file's other columns, if the table takes them too."""

    columns: tuple[TargetColumn, ...]
    others: str | None = None
    table: str = names.TABLE
    unit_headings: tuple[str, ...] = ()
    """The file's columns whose values together fill the one text column, once a reading has found them."""

    @property
    def is_dated(self) -> bool:
        return any(column.kind == "date" for column in self.columns)

    @property
    def date(self) -> TargetColumn:
        """The first column of dates, in a table that `is_dated`."""
        return next(column for column in self.columns if column.kind == "date")

    @property
    def measures(self) -> list[TargetColumn]:
        return [column for column in self.columns if column.kind == "amount" and column.required]

    @property
    def compares(self) -> bool:
        """Whether the table sets several amounts side by side, and has one optional text column for their unit."""
        optional = [not column.required for column in self.columns if column.kind == "text"]
        return self.adds_up and len(self.measures) > 1 and optional == [True]

    @property
    def adds_up(self) -> bool:
        """Whether rows of one date are added: the table has one date, amounts, and nothing else but text."""
        kinds = [column.kind for column in self.columns if column.kind != "text"]
        return not self.others and kinds.count("date") == 1 and set(kinds) == {"date", "amount"}


def shape_of(book: Book, name: str = names.TABLE) -> Shape:
    """Return what a workbook says of its table, and what the table itself shows of any column that it passes over."""
    table, other_columns = book.table(name), names.of_table(names.OTHER_COLUMNS, name)
    others = str(book.get(other_columns)) if names.has(book, other_columns) else None
    stated = _stated(book, names.of_table(names.COLUMNS, name))
    columns = []
    for index, heading in enumerate(table.headings):
        if heading in table.formulas:
            continue
        if heading.casefold() in stated:
            kind, *rest = stated[heading.casefold()]
            columns.append(TargetColumn(heading, kind, names.OPTIONAL not in rest, names.RATE in rest))
        elif not others:
            held: set[type] = {type(row[index]) for row in table.rows if row[index] is not None}
            columns.append(TargetColumn(heading, "date" if heading in table.dates else _kind_holding(held)))
    for kind in [column.kind for column in columns] + [others or "any"]:
        if kind not in KINDS:
            raise InputError(f'{book.name} says that a column is "{kind}". It must be one of {", ".join(KINDS)}.')
    if any((column.heading.casefold(), column.kind) == ("due", "date") for column in columns):
        columns = [replace(column, dates_invoices=column.heading.casefold() == "date") for column in columns]
    return Shape(tuple(columns), others, name)


def _kind_holding(types: set[type]) -> str:
    return "number" if types == {float} else "text" if types == {str} else "any"


def _stated(book: Book, name: str) -> dict[str, list[str]]:
    rows = book.get(name) if names.has(book, name) else []
    if not isinstance(rows, list) or any(len(row) != 2 for row in rows):
        raise InputError(f"{name} in {book.name} must be two columns: each heading, beside its kind.")
    return {str(heading).casefold(): str(kind).lower().replace(" ", "").split(",") for heading, kind in rows}
