"""Asking about each column whose values may not be added together.

A column of a few values either slices one measure, as a region does, or says which measure a row holds, as an account,
a scenario or a currency does. Its rows are added only where the headings or the figures show a slice.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from xlfuncs.engine.checks import Mask
from xlfuncs.engine.forecasting.calendar.calendars import month_of
from xlfuncs.ingest.checks.measures import figures, words
from xlfuncs.ingest.checks.measures.dependencies import Dependencies
from xlfuncs.ingest.checks.measures.questions import MeasureQuestions
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.codes import without_zero_fraction
from xlfuncs.ingest.parsing.text import filled
from xlfuncs.ingest.parsing.values import is_gap, is_number
from xlfuncs.ingest.periods.days import is_day, language_to_try
from xlfuncs.ingest.questions import Questions
from xlfuncs.ingest.rows.filters import Condition, RowFilter, any_found
from xlfuncs.ingest.rows.signs import are_sides
from xlfuncs.ingest.rows.subtotals import says_total
from xlfuncs.ingest.scan.profile import Breakdown
from xlfuncs.ingest.scan.tally import Lines
from xlfuncs.ingest.source_table import BLOCK, SourceTable

FEW = 60
"""Among transactions, more values than this are names or references, unless a heading or the words say otherwise."""
_CODE = re.compile(r"\d{3,8}")
_PROFIT_AND_LOSS_CODE = re.compile(r"[3-8]\d{2,5}(?!\d)")
"""Most charts of accounts start with the balance sheet, and a bank's own numbers are longer."""
_UNNAMED = 0.02
"""In a list of sales, at most this share of the lines lack a customer or a product."""
_MOST_ALIKE = 12
"""So many kinds of cost do not all have lines of one size, as customers or sellers may."""
_DAYS_IN_A_LEDGERS_MONTH = 1.5
"""Transactions fall on more days of a month than this, on average. Balances have one date for each month."""
_ROWS_OF_A_VALUE = 2
"""Values with fewer rows each than this are references or remarks."""
_ROUNDING = 1e-3


class Measures:
    """Gathers evidence from each chunk, and then asks about each column that is not known to slice one measure."""

    def __init__(self, table: SourceTable, mapping: ColumnMap, options: Options, row_filter: RowFilter) -> None:
        self._table, self._mapping, self._row_filter = table, mapping, row_filter
        self._questions = MeasureQuestions(table, mapping, options, row_filter)
        self._subtracted = [Condition("subtract", text, table, options) for text in options.subtract]
        self._dependencies = Dependencies(
            [at for at in range(len(table.headings)) if at != mapping.date and at not in mapping.figures]
        )
        self._days: set[int] = set()
        self._rows = 0
        titles = [str(cell) for row in table.above for cell in row if cell]
        amount = self._heading(mapping.figures[0]) if mapping.figures else ""
        self._one_measure = words.names_one_measure(amount) or bool(options.accounts)
        self._unnamed = {
            at: 0 for at in range(len(table.headings)) if words.heads_customers_or_products(self._heading(at))
        }
        """The columns of customers or products, each with how many rows have none."""
        self._charted = self._posted = bool(options.accounts)
        self._one_currency = words.names_a_currency(amount)
        self._title_names_slices = any(words.heads_slices(title.lower().partition(" by ")[2]) for title in titles)

    def add(self, columns: Sequence[Sequence[Any]], lines: Lines) -> None:
        if len(lines):
            self._dependencies.add(columns)
            self._days.update(np.unique(lines.day).tolist())
            self._rows += len(lines)
            for at in () if self._one_measure else self._unnamed:
                self._unnamed[at] += sum(rows for cell, rows in Counter(columns[at]).items() if is_gap(cell))

    def check(self, breakdowns: dict[int, Breakdown], names: dict[int, set[Any]], questions: Questions) -> None:
        """Ask about each column in doubt. `names` has the values of columns, even of those too many to break down."""
        columns = [column for column in map(self._added, breakdowns.values()) if len(column.values) > 1]
        settled = {column.at for column in columns if self._row_filter.settles(column.at, column.values)}
        sliced = [column.at for column in columns if words.heads_slices(self._heading(column.at))]
        dependencies, by = self._dependencies, self._mapping.by
        has_accounts = (by is not None and self._is_accounts(by)) or any(
            map(self._says_what_is_posted, breakdowns.values())
        )
        for column in sorted(columns, key=lambda column: not self._is_accounts(column.at)):
            # Accounts come first. Once they are settled, they say what the amounts are.
            self._posted |= has_accounts and not self._is_accounts(column.at)
            self._one_measure |= self._posted
            if column.at in settled or (by is not None and dependencies.depends_on(column.at, by)):
                continue
            if any(dependencies.depends_on(column.at, other) for other in settled - {*sliced}) and not self._currencies(
                column
            ):
                continue
            if (mixed := self._is_mixed(column)) or not self._is_slice(column, sliced):
                accounts = self._may_be_accounts(column)
                self._questions.about(column, mixed, accounts, dependencies.other_names(column.at), questions)
                settled.add(column.at)  # The answer will settle the columns that follow this one too.
        for at in names.keys() - breakdowns.keys() - settled:
            heading, values = self._table.headings[at], filled(list(names[at]))
            if words.are_income_and_costs(heading, values) and not self._row_filter.settles(at, values):
                self._questions.about_many(heading, questions)

    def _added(self, column: Breakdown) -> Breakdown:
        """Return a column without the values that are all zero, and those that --subtract takes off."""
        patterns = [each for each in self._subtracted if each.at == column.at]
        taken_off = any_found(patterns, [[""] * column.at + [name] for name in column.values])
        return _only(column, column.sums.any(axis=1) & ~taken_off)

    def _heading(self, at: int) -> str:
        """Return a heading if it is the file's own. One that the layout supplied is no evidence."""
        heading = self._table.headings[at]
        return "" if heading in self._table.supplied else heading

    def _is_accounts(self, at: int) -> bool:
        heading = self._heading(at)
        return bool(words.ACCOUNTS.search(heading)) and not words.heads_slices(heading)

    def _says_what_is_posted(self, column: Breakdown) -> bool:
        """Tell whether a column has accounts of the P&L, or those asked for. A bank account holds anything."""
        if not self._is_accounts(column.at):
            return False
        named = any(words.line_kinds(column.heading, column.values).values())
        coded = any(map(_PROFIT_AND_LOSS_CODE.match, column.values))
        return (
            named
            or coded
            or (self._row_filter.narrows(column.at) and self._row_filter.settles(column.at, column.values))
        )

    def _may_be_accounts(self, column: Breakdown) -> bool:
        """Tell whether an accounts file is a likely answer for a column."""
        names = column.values
        titled = column.heading == BLOCK and not any(map(words.is_version, names))
        coded = all(map(_CODE.match, names)) and not words.heads_measures(column.heading)
        return titled or coded or self._is_accounts(column.at) or words.are_income_and_costs(column.heading, names)

    def _currencies(self, column: Breakdown) -> bool:
        return words.are_currencies(column.values) and not self._one_currency

    def _is_mixed(self, column: Breakdown) -> bool:
        """Tell whether the values themselves say that they are different measures."""
        names = column.values
        versions = any(map(words.is_actual, names)) and len(names) <= FEW
        # Among many remarks, some mention sales and some costs.
        lines = words.are_income_and_costs(column.heading, names) and (len(names) <= FEW or not self._one_measure)
        return versions or (lines and not self._charted) or self._currencies(column)

    def _is_slice(self, column: Breakdown, sliced: list[int]) -> bool:
        """Tell whether anything shows that the values are parts of one measure."""
        heading, names = self._heading(column.at), column.values
        if words.are_currencies(names):
            return True  # The amount's heading names the currency that they were converted to.
        if words.heads_measures(heading):
            return False
        if self._is_accounts(column.at):
            return self._are_accounts_of_one_kind(column) or self._are_customers_accounts(column, sliced)
        if not figures.share_a_month(column) or are_sides(heading, names) or self._are_no_labels(column):
            return True
        if self._has_unsigned_deductions(column):
            return False
        if words.heads_slices(heading) or (not heading and self._title_names_slices):
            return True
        if words.are_slices(names) if self._one_measure else words.are_places_or_a_series(names):
            return True
        if figures.have_opposite_signs(column):
            # Under Sales they are returns, and the rest is judged alone. Under Amount they may be costs.
            totals = column.sums.sum(axis=1)
            rest = _only(column, totals * totals[np.abs(totals).argmax()] > 0)
            return self._one_measure and (len(rest.values) < 2 or self._is_slice(rest, sliced))
        if words.names_one_measure(heading) or _has_own_total(column) or self._are_accounts_of_one_kind(column):
            return True
        if any(
            self._dependencies.depends_on(column.at, other)
            for other in (sliced if self._one_measure else self._signs_of_sales)
        ):
            return True
        return self._figures_show_slices(column)

    def _figures_show_slices(self, column: Breakdown) -> bool:
        if self._one_measure and self._rows == len(self._days):
            return True  # With one row for each date, the column remarks on the day.
        if not self._are_transactions(column):
            # The amount's heading rules out costs. The figures must rule out a plan, a conversion and returns.
            unlike = figures.one_dominates(column) or figures.track_each_other(column)
            return self._one_measure and len(column.values) > 2 and not unlike
        kinds = words.heads_kinds(self._heading(column.at)) and not self._posted
        if self._one_measure:
            return not (kinds and figures.one_dominates(column))
        # Costs can be as large and as frequent as sales, so that alone shows nothing. But they have no customer.
        coded = all(_CODE.match(name) for name in column.values)
        alike = not (kinds or coded or figures.one_dominates(column)) and figures.have_lines_of_one_size(column)
        has_customers = any(words.heads_customers(self._heading(at)) for at in self._signs_of_sales)
        return alike and (has_customers or (len(column.values) > _MOST_ALIKE and figures.are_all_small(column)))

    @property
    def _signs_of_sales(self) -> list[int]:
        """The columns that give nearly every line a customer or a product."""
        return [at for at, lacking in self._unnamed.items() if lacking <= _UNNAMED * self._rows]

    def _are_transactions(self, column: Breakdown) -> bool:
        months = np.unique(month_of(np.array(list(self._days))))
        return len(self._days) >= _DAYS_IN_A_LEDGERS_MONTH * len(months) and figures.arrive_irregularly(column)

    def _are_no_labels(self, column: Breakdown) -> bool:
        """Tell whether the values are references, remarks, dates or figures, none of which can name a measure."""
        names = [without_zero_fraction(name) for name in column.values if name]
        if column.counts.sum() < _ROWS_OF_A_VALUE * len(names):
            return True
        no_income_apart = self._one_measure or self._signs_of_sales or figures.are_all_small(column)
        if len(names) > FEW and self._are_transactions(column) and no_income_apart:
            return True
        if not all(map(is_number, names)):
            language = language_to_try(names)
            return all(is_day(name, language) and not is_number(name) for name in names)
        codes = all(name.isdigit() for name in names)
        return not codes or (figures.arrive_irregularly(column) and not all(map(_CODE.fullmatch, names)))

    def _has_unsigned_deductions(self, column: Breakdown) -> bool:
        totals = column.totals()
        deductions = [total for name, total in totals if words.is_deduction(name) and len(name.split()) < 4]
        named = words.heads_slices(self._heading(column.at)) or len(deductions) == len(totals)
        return not named and any(total * totals[0][1] > 0 for total in deductions)

    def _are_accounts_of_one_kind(self, column: Breakdown) -> bool:
        """Tell whether every account is named as income, or every one as a cost."""
        if self._has_unsigned_deductions(column):
            return False
        kinds = words.line_kinds(self._heading(column.at), column.values)
        if {kind or "income" * words.is_deduction(name) for name, kind in kinds.items()} in ({"income"}, {"cost"}):
            return not any(map(words.is_version, column.values)) and (
                self._is_accounts(column.at) or not figures.track_each_other(column)
            )
        return False

    def _are_customers_accounts(self, column: Breakdown, sliced: list[int]) -> bool:
        """Tell whether the accounts are those of a sales ledger, which has one for each customer."""
        if not self._one_measure or self._has_unsigned_deductions(column):
            return False
        if any(
            self._dependencies.depends_on(column.at, at) and self._dependencies.depends_on(at, column.at)
            for at in sliced
        ):
            return True
        if any(map(_CODE.match, column.values)) and len(column.values) <= FEW:
            alike = figures.have_lines_of_one_size(column) and not figures.one_dominates(column)
            return alike and self._are_transactions(column)
        return self._figures_show_slices(column)


def _only(column: Breakdown, kept: Mask) -> Breakdown:
    values = list(compress(column.values, kept))
    return replace(column, values=values, sums=column.sums[kept], counts=column.counts[kept])


def _has_own_total(column: Breakdown) -> bool:
    """Tell whether the file itself adds the values up, in a row called Total."""
    total = np.array([says_total(name) for name in column.values])
    parts = column.sums[~total].sum(axis=0)
    return bool(total.any()) and np.allclose(column.sums[total].sum(axis=0), parts, rtol=_ROUNDING)
