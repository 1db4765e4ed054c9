"""A table of data as people keep it, with headings, gaps, words among the numbers and a column of IDs."""

import math
from collections.abc import Collection
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

import numpy as np

from xlfuncs.cells import numerals
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.networks.learning.variables import MOST_ANSWERS, Column, are_amounts
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import labels, numbers
from xlfuncs.formulas.arguments.cells import Grid, as_grid, is_blank
from xlfuncs.formulas.arguments.identifiers import MOST_WORDS, counts_rows, is_identifier
from xlfuncs.formulas.arguments.lists import is_total

_NUMERIC = frozenset({float, int, type(None)})


class DataTable:
    """The columns of a range, by heading."""

    def __init__(self, cells: Any, name: str) -> None:
        self.name = name
        grid = as_grid(cells)
        grid = grid.between(0, grid.used_rows())
        top = 0 if grid.headings else _heading_row(grid) + 1
        refuse(grid.rows - top < 2, "{} needs a row of headings and at least two rows under it.", name)
        headings = grid.headings or grid.between(top - 1, top).cells
        if not grid.headings and all(type(cell) in _NUMERIC for cell in headings):
            raise FormulaError(f"{name} has only numbers in row {top}. Include the row of headings in the range.")
        found: dict[str | None, Column] = {}
        for place, (heading, source) in enumerate(zip(headings, _sources(grid.between(top, grid.rows)), strict=True)):
            column = self._column(labels.text(heading), source, top)
            if column.name or column.known.any():
                # pandas saves its row numbers under an empty heading.
                if not column.name and counts_rows(column):
                    continue
                refuse(not column.name, "{} has no heading in column {}. Give every column one.", name, place + 1)
                message = "{} has the heading {} twice. Give each column its own."
                refuse(labels.key(column.name) in found, message, name, column.name)
                found[labels.key(column.name)] = column
        self.columns = self._filled(found, top)

    def find(self, heading: Any, argument: str) -> str:
        """Return the name of the column that an argument asks for, if it can be a node."""
        if (column := self.columns.get(labels.key(heading))) is None:
            names = [column.name for column in self.columns.values()]
            near = get_close_matches(labels.text(heading), names, 1)
            listed = ", ".join(names[:12]) + ", ..." * (len(names) > 12)
            hint = f"Did you mean {near[0]}?" if near else f"Its headings are {listed}."
            raise FormulaError(f"{argument} names {labels.text(heading)}, which is no heading in {self.name}. {hint}")
        refuse(not column.known.any(), "{} names {}, whose column is empty. Fill it in.", argument, column.name)
        message = "{} names {}, which holds {} different texts, and the limit is {}. Group them into fewer."
        refuse(len(column.words) > MOST_WORDS, message, argument, column.name, len(column.words), MOST_WORDS)
        return column.name

    def informative(self, named: Collection[str] = ()) -> list[Column]:
        """Return the named columns and all others but IDs, free text and those that never vary."""
        kept = [
            column
            for column in self.columns.values()
            if column.name in named or (varies(column) and not is_identifier(column))
        ]
        message = "{} has no column to learn from: each is empty, constant, an ID or free text."
        refuse(not kept, message, self.name)
        return kept

    def _column(self, heading: str, cells: "list[Any] | Array", top: int) -> Column:
        if not isinstance(cells, list) or _NUMERIC.issuperset(map(type, cells)):
            with suppress(OverflowError):
                if not np.isinf(values := np.asarray(cells, float)).any():
                    return Column(heading, values, np.full(len(values), labels.BLANK), ())
        codes, distinct = labels.factorized(list(cells))

        def unreadable(code: int) -> FormulaError:
            at = f" in row {int((codes == code).argmax()) + top + 1} of {heading}"
            return numbers.not_a_number(self.name, distinct[code], at)

        read = [numbers.number(cell) for cell in distinct]
        for code, cell in enumerate(distinct):
            if not isinstance(cell, str | bool) and (read[code] is None or math.isinf(read[code] or 0)):
                raise unreadable(code)
        values = np.array([*read, None], float)
        levels = np.unique(values[~np.isnan(values)])
        words = [code for code in range(len(distinct)) if math.isnan(values[code])]
        if are_amounts(levels, int((~np.isnan(values[codes])).sum())):
            for code in words:
                if isinstance(distinct[code], str) and len(numerals.readings(distinct[code])) > 1:
                    raise unreadable(code)
        else:
            # An answer such as $5 keeps its spelling, so that the same cell finds its state in evidence.
            words = [code for code, cell in enumerate(distinct) if labels.key(cell) != labels.key(values[code])]
            values[words] = np.nan
        words.sort(key=lambda code: labels.text(distinct[code]).casefold())
        texts = tuple(labels.text(distinct[code]) for code in words)
        message = "{} has * in {}, but in a network * stands for any state. Use a word or a blank."
        refuse("*" in texts and len(texts) <= MOST_WORDS, message, self.name, heading)
        positions = np.full(len(values), labels.BLANK)
        positions[words] = np.arange(len(words))
        return Column(heading, values[codes], positions[codes], texts)

    def _filled(self, columns: dict[str | None, Column], top: int) -> dict[str | None, Column]:
        """Drop the empty rows, and refuse a last row of totals."""
        used = np.logical_or.reduce([column.known for column in columns.values()])
        totals = [
            is_total(column.numbers[-1], column.numbers[:-1][~np.isnan(column.numbers[:-1])], least=6)
            for column in columns.values()
            if column.numbers[-1] > MOST_ANSWERS
        ]
        message = "{} has totals in row {}. Leave that row out of the range."
        refuse(sum(totals) > len(totals) / 2, message, self.name, top + len(used))
        return columns if used.all() else {key: column.rows(np.flatnonzero(used)) for key, column in columns.items()}


def varies(column: Column) -> bool:
    values = column.numbers[~np.isnan(column.numbers)]
    return len(column.words) + bool(len(values)) > 1 or bool((values != values[:1]).any())


def _heading_row(grid: Grid) -> int:
    """Return the row of headings, below any empty rows and lone titles."""
    filled = [sum(not is_blank(cell) for cell in grid.between(row, row + 1).cells) for row in range(min(grid.rows, 20))]
    return next((row for row, count in enumerate(filled) if count >= min(2, max(filled))), 0)


def _sources(body: Grid) -> "list[list[Any] | Array]":
    """Return each column's cells, as an array if the whole table is numbers."""
    source = body.source
    if isinstance(source, list) and _NUMERIC.issuperset(map(type, source)):
        with suppress(OverflowError):
            source = np.array(source, float)
    if isinstance(source, list):
        return [source[column :: body.columns] for column in range(body.columns)]
    return list(source.reshape(body.rows, body.columns).T.copy())
