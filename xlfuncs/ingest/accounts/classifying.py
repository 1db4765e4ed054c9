"""The stage that classifies a ledger's rows: it finds their accounts, nets their two sides, and gives them signs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.errors import InputError
from xlfuncs.ingest.accounts.blocks import with_blocks
from xlfuncs.ingest.accounts.chart import (
    ACCOUNT,
    DEDUCTION,
    IGNORE,
    INCOME,
    KIND,
    LINE,
    MAX_ACCOUNTS,
    NO_ACCOUNT,
    ChartOfAccounts,
    Entry,
    read_chart,
)
from xlfuncs.ingest.accounts.columns import account_column, amount_column, line_columns, with_heading
from xlfuncs.ingest.accounts.conventions import Convention
from xlfuncs.ingest.accounts.drafts import ask_for_accounts
from xlfuncs.ingest.accounts.sides import Sides, find_sides, with_net
from xlfuncs.ingest.accounts.survey import Survey, chosen, entries
from xlfuncs.ingest.columns.headings import heading_given, matches, place_of
from xlfuncs.ingest.dataset import Notes, listed
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import filled, folded, spelling_of
from xlfuncs.ingest.questions import OpenQuestions, Question
from xlfuncs.ingest.rows.filters import RowFilter
from xlfuncs.ingest.shape import Shape, TargetColumn
from xlfuncs.ingest.source_table import Chunk, SourceTable

UNCOUNTED = "accounts of a Kind that this table does not count"


class NoAccountsError(InputError):
    """--accounts was given for a table that has no column of accounts."""


@dataclass(frozen=True)
class Classified:
    """A table ready to be scanned, with the options under which its columns are found."""

    table: SourceTable
    options: Options
    account: int | None = None
    sign_of: Callable[[str], int] = lambda _: 1
    """What an account's amounts are multiplied by. It is 0 for an account that is left out."""
    settled: Sequence[int] = ()
    """The columns whose values the accounts file has explained."""
    lines: list[str] = field(default_factory=list)
    """The lines in the accounts file's order, if the table takes them."""

    def signs_of(self, rows: Sequence[Row]) -> Array:
        assert self.account is not None
        cells = [row[self.account] for row in rows]
        signs = {cell: self.sign_of(spelling_of(cell)) for cell in set(cells)}
        return np.fromiter(map(signs.__getitem__, cells), float, len(cells))


def shape_in_file(shape: Shape, options: Options) -> Shape:
    """Return the columns to look for in a file. With --accounts, it has an Account in place of Line and Kind."""
    if not options.accounts or not amount_column(shape):
        return shape
    rest = [column for column in shape.columns if column not in line_columns(shape)]
    return replace(shape, columns=(TargetColumn(ACCOUNT, "text", required=False), *rest))


def classify(table: SourceTable, shape: Shape, options: Options, notes: Notes) -> Classified:
    """Give a ledger's rows their block, their net amount and, with --accounts, their sign, Line and Kind."""
    wanted = amount_column(shape)
    if not wanted:
        if options.accounts:
            raise NoAccountsError("--accounts needs a table of dates with one column of amounts. Leave it out.")
        for measure in shape.columns if shape.adds_up else ():
            if measure.kind == "amount":
                table, options = _with_sides_settled(table, measure, shape, options, notes)
        return Classified(table, options)
    date, amount = place_of(shape.date, table, options), place_of(wanted, table, options)
    sides = find_sides(table, amount, heading_given(wanted.heading, options))
    if date is None or (amount is None and not sides):
        own: Sequence[int] = ()
        if line_columns(shape):  # Only the column that is really lacking is to be asked for.
            own = matches(TargetColumn(LINE, "text"), table.headings, options)
            table = _with_lines(table, 0, lambda name: Entry(name, "", IGNORE))
        return Classified(table, with_heading(options, ACCOUNT, None) if options.accounts else options, settled=own)
    figures = [sides.debit, sides.credit] if sides else [amount or 0]
    table = with_blocks(table, date, figures)
    by_line = bool(line_columns(shape))
    needs_chart = by_line and not all(matches(each, table.headings, options) for each in line_columns(shape))

    if sides and (amount is None or (sides.named and (options.accounts or needs_chart))):
        if amount is None and not (options.accounts or needs_chart or heading_given(wanted.heading, options)):
            _ask_about_sides(table, sides, date, wanted, options, notes)
        notes.add(f'"{table.headings[sides.debit]}" was taken from "{table.headings[sides.credit]}".')
        table, options = with_net(table, sides, options), with_heading(options, wanted.heading, sides.heading)
        date, amount = place_of(shape.date, table, options), table.headings.index(sides.heading)
    elif sides:
        other = sides.debit if amount == sides.credit else sides.credit
        if options.sign != "keep" and _total(table, date, other, options):
            _ask_about_sides(table, sides, date, wanted, options, notes)
        sides = None
    if not (options.accounts or needs_chart):
        return Classified(table, options)
    assert date is not None
    assert amount is not None
    return _by_account(table, date, amount, bool(sides and sides.named), shape, options, notes)


def _with_sides_settled(
    table: SourceTable, wanted: TargetColumn, shape: Shape, options: Options, notes: Notes
) -> tuple[SourceTable, Options]:
    """Net the two sides that --column gives one of several amounts, or ask if it takes only one of them."""
    date = place_of(shape.date, table, options)
    amount, given = place_of(wanted, table, options), heading_given(wanted.heading, options)
    sides = find_sides(table, amount, given) if amount is not None or given else None
    if date is None or not sides:
        return table, options
    if amount is None:
        notes.add(f'"{table.headings[sides.debit]}" was taken from "{table.headings[sides.credit]}".')
        return with_net(table, sides, options), with_heading(options, wanted.heading, sides.heading)
    other = sides.debit if amount == sides.credit else sides.credit
    unused = all(place_of(column, table, options) != other for column in shape.columns)
    if unused and options.sign != "keep" and _total(table, date, other, options):
        _ask_about_sides(table, sides, date, wanted, options, notes, takes_accounts=False)
    return table, options


def _by_account(
    table: SourceTable, date: int, amount: int, netted: bool, shape: Shape, options: Options, notes: Notes
) -> Classified:
    chart, by_line = (
        read_chart(options.accounts) if options.accounts else ChartOfAccounts("", "", []),
        bool(line_columns(shape)),
    )
    account = account_column(table, chart, options, {date, amount})
    if account is None:
        raise NoAccountsError(
            f"{table.name} has no column of accounts among {listed(filled(table.headings))}. "
            "Name it with --column Account=HEADING."
        )
    survey = Survey(table, date, amount, account, options)
    chart = chart.for_ledger(name for name, _ in survey.monthly)

    @lru_cache(MAX_ACCOUNTS)
    def entry_for(name: str) -> Entry:
        return chart.entry_for(name) or Entry(name, "", IGNORE)

    _require_rows(table, account, survey, chart, notes)
    found = {name: entry_for(name) for name, _ in survey.monthly}
    convention = Convention(table, account, survey, found, options, notes)
    signs = convention.of_debits_and_credits() if netted else convention.of_amounts(every_kind=by_line)
    if not by_line:
        signs = {INCOME: signs[INCOME], DEDUCTION: -signs[DEDUCTION]}
    if survey.totals and not any(found[name].kind in signs for name in survey.totals):
        kinds = "a Kind other than ignore" if by_line else "the Kind income"
        raise InputError(f"No account that is read of {table.name} has {kinds}. Check the Kinds, and any --where.")
    used = "" if by_line else " The amounts are income less deductions."
    heading = table.headings[account]
    notes.add(f'The accounts under "{heading}" were classified by {chart.name}, SHA-256 {chart.fingerprint}.{used}')

    settled, options = [account, *survey.attributes], with_heading(options, ACCOUNT, None, shape)
    if by_line:
        end = table.headed_width
        table, settled = _with_lines(table, account, entry_for), [*(at for at in settled if at < end), end, end + 1]
    lines = chart.lines if by_line else []
    return Classified(table, options, account, lambda name: signs.get(entry_for(name).kind, 0), settled, lines)


def _require_rows(table: SourceTable, account: int, survey: Survey, chart: ChartOfAccounts, notes: Notes) -> None:
    """Ask about the accounts that have amounts and no row of the chart."""
    missing = {name: total for name, total in survey.totals.items() if not chart.entry_for(name)}
    if missing:
        names = listed([name or NO_ACCOUNT for name in sorted(missing)])
        why = f"{chart.name} has no row for {names} in {table.name}." if chart.name else ""
        if any(map(chart.for_ledger(()).entry_for, missing)):
            why += " A code that may have gained or lost leading zeros needs a row of its own."
        why = why or f"The accounts of {table.name} each need a Line and a Kind."
        heading = table.headings[account]
        ask_for_accounts(notes.questions, why, missing, names=survey.names, chart=chart, column=heading)
        # Guessed Kinds would raise doubts about signs that the true ones may not.
        raise OpenQuestions(notes.questions.open, notes.questions.draft)


def _with_lines(table: SourceTable, account: int, entry_for: Callable[[str], Entry]) -> SourceTable:
    """Return the table with the columns Line and Kind. A ledger's own Line, often a line's number, is renamed."""
    end = table.headed_width

    def chunks() -> Iterator[Chunk]:
        for numbers, rows in table.chunks():
            found = {cell: entry_for(spelling_of(cell)) for cell in {row[account] for row in rows}}
            cells = {cell: (each.line, each.kind) if each.kind != IGNORE else ("", "") for cell, each in found.items()}
            yield (
                numbers,
                [[*row[:end], *cells[row[account]], *row[end:]] if any(row) else [*row, "", ""] for row in rows],
            )

    own = [f"{each} in the file" if folded(each) in map(folded, (LINE, KIND)) else each for each in table.headings]
    return replace(table, headings=[*own[:end], LINE, KIND, *own[end:]], chunks=chunks)


def _ask_about_sides(
    table: SourceTable,
    sides: Sides,
    date: int,
    wanted: TargetColumn,
    options: Options,
    notes: Notes,
    takes_accounts: bool = True,
) -> None:
    debit, credit = table.headings[sides.debit], table.headings[sides.credit]
    why = f'{table.name} has amounts under both "{debit}" and "{credit}", which may offset each other.'
    net = ["--column", f"{wanted.heading}={sides.heading}"]
    answers = [net, ["--sign", "keep"]] if matches(wanted, table.headings, options) else [net]
    if answers[1:]:
        why += " With --sign keep, only the one that you named is used."
    if takes_accounts and sides.named and account_column(table, None, options, set()) is not None:
        netted = with_net(table, sides, options)
        account, place = account_column(netted, None, options, set()) or 0, netted.headings.index
        survey = Survey(netted, place(table.headings[date]), place(sides.heading), account, options)
        if len(survey.totals) > 1:
            # Netting every account would set costs against income.
            ask_for_accounts(notes.questions, why, survey.totals, *answers[1:], names=survey.names)
            raise OpenQuestions(notes.questions.open, notes.questions.draft)
    values = [(table.headings[at], _total(table, date, at, options)) for at in (sides.credit, sides.debit)]
    notes.questions.ask(Question(why, values, answers))


def _total(table: SourceTable, date: int, amount: int, options: Options) -> float:
    row_filter = RowFilter(table, options)
    return sum(float(sums[chosen(rows, row_filter)].sum()) for rows, _, sums in entries(table, date, amount, options))
