"""The file that --accounts names: a chart of accounts, which gives each account its Line and Kind."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from os import PathLike

from xlfuncs.cells.total_labels import mentions_total
from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.headings import matches
from xlfuncs.ingest.dataset import Notes, listed
from xlfuncs.ingest.files.sources import opened
from xlfuncs.ingest.layouts.header import find_table
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.codes import by_canonical_code, canonical_code, without_zero_fraction
from xlfuncs.ingest.parsing.text import filled, folded, text_of
from xlfuncs.ingest.shape import Shape, TargetColumn

ACCOUNT, LINE, KIND = HEADINGS = "Account", "Line", "Kind"
INCOME, DEDUCTION, COST_OF_SALES, EXPENSE, OTHER, IGNORE = KINDS = (
    "income", "deduction", "cost of sales", "expense", "other", "ignore",
)  # fmt: skip
NO_ACCOUNT = "(blank)"
"""The name under which rows with no account are listed."""

MAX_ACCOUNTS = 50_000
MAX_PATTERNS = 2_000
"""An account may have to be tried against many rows with a *, so there may be fewer of those."""


@dataclass(frozen=True)
class Entry:
    """A row of the accounts file."""

    account: str
    line: str
    kind: str


class ChartOfAccounts:
    """Finds the row for an account: its own, or else the pattern that spells out the most of it.

    `accounts` are all those of the ledger. They show whether its codes have gained or lost leading zeros.
    """

    def __init__(self, name: str, fingerprint: str, entries: Sequence[Entry], accounts: Iterable[str] = ()) -> None:
        self.name, self.fingerprint, self.entries = name, fingerprint, entries
        self._exact: dict[str, Entry] = {}
        for entry in entries:
            self._require_agreement(entry.account, [self._exact.setdefault(_key(entry.account), entry), entry])
        self._patterns = [
            (re.sub(r"[?\[]", r"[\g<0>]", key), len(key.replace("*", "")), entry)
            for key, entry in self._exact.items()
            if "*" in key
        ]
        if len(self._patterns) > MAX_PATTERNS:
            raise InputError(f"{name} has over {MAX_PATTERNS:,} rows with a *. Give accounts their whole names.")
        self._spellings = by_canonical_code(key for key in self._exact if "*" not in key)
        self._in_ledger = {without_zero_fraction(_key(account)) for account in accounts}
        codes = list(filter(str.isdigit, self._in_ledger))
        self._padded = bool(codes) and all(code.startswith("0") for code in codes)
        self._full_width = 0 if any(code.startswith("0") for code in codes) else max(map(len, codes), default=0)

    def for_ledger(self, accounts: Iterable[str]) -> "ChartOfAccounts":
        """Return the chart for a file with these accounts. In one that is kept by line, a line's name is an account."""
        accounts = set(accounts)
        chart = ChartOfAccounts(self.name, self.fingerprint, self.entries, accounts)
        if self.are_lines(accounts):
            # A row for all the rest would take in such a subtotal as Gross profit.
            chart._patterns = [each for each in chart._patterns if each[0] != "*" or each[2].kind == IGNORE]
            # Beside some of its own accounts, a line's name may be their total.
            others = (chart.entry_for(account) for account in accounts if _key(account) not in self._of_line)
            split = {_key(entry.line) for entry in others if entry and entry.kind != IGNORE}
            chart._exact = {key: entry for key, entry in self._of_line.items() if key not in split} | chart._exact
        return chart

    def are_lines(self, names: Collection[str]) -> bool:
        """Tell whether most names, totals apart, are those of lines, as in a budget that is not kept by account."""
        keys = [key for key in map(_key, names) if not mentions_total(key)]
        return 2 * sum(key in self._of_line for key in keys) > len(keys)

    @cached_property
    def _of_line(self) -> dict[str, Entry]:
        """A row for each line that has one Kind, with the line's name as its account."""
        rows: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            if entry.kind != IGNORE:
                rows[_key(entry.line)].append(replace(entry, account=entry.line))
        return {key: entries[0] for key, entries in rows.items() if _agreed(entries)}

    @property
    def lines(self) -> list[str]:
        """The lines of the P&L, in the file's order."""
        return list(dict.fromkeys(entry.line for entry in self.entries if entry.kind != IGNORE))

    def entry_for(self, account: str) -> Entry | None:
        """Return an account's row. Return None if it has none, or if two ways to read its code have different rows."""
        key = _key(account)
        if key in self._exact:
            return self._exact[key]
        code, spellings = without_zero_fraction(key), self._spellings.get(canonical_code(key), set())
        if own := [each for each in sorted(spellings) if without_zero_fraction(each) == code]:
            return _agreed([self._exact[each] for each in own])
        readings = [self._exact[each] for each in sorted(spellings)]
        # A ledger that has both 0400 and 400 may mean two accounts.
        if not readings or not self._in_ledger.isdisjoint(map(without_zero_fraction, spellings)):
            readings += self._by_pattern(account, code)
        # A pattern that took in "Total expenses" would count the expenses twice.
        entry = _agreed(readings)
        return entry if entry and (spellings or entry.kind == IGNORE or not mentions_total(key)) else None

    def _by_pattern(self, account: str, code: str) -> list[Entry]:
        """Return the best pattern for a code as it is written, and for the code that it may have been."""
        forms = {_key(account), code}
        if canonical_code(code).isdigit() and (self._padded or not code.startswith("0")):
            forms.add(canonical_code(code))
        best = self._best_patterns(forms, "")
        self._require_agreement(account, best)
        if code.isdigit() and len(code) < self._full_width:
            # Beside 8400, the code 400 may be 0400 as Excel saves it.
            return [*best, *self._best_patterns({code.zfill(self._full_width)}, "0")]
        return best

    def _best_patterns(self, forms: set[str], start: str) -> list[Entry]:
        found = [
            (length, entry)
            for form in sorted(forms)
            for pattern, length, entry in self._patterns_to_try(form)
            if pattern.startswith(start) and fnmatchcase(form, pattern)
        ]
        most = max((length for length, _ in found), default=0)
        return list(dict.fromkeys(entry for length, entry in found if length == most))

    @cached_property
    def _pattern_places(self) -> dict[int, dict[str, list[int]]]:
        """Each pattern's place, by the length of its longest text without a *, and then by that text."""
        places: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for place, (_, _, entry) in enumerate(self._patterns):
            text = max(_key(entry.account).split("*"), key=len)
            places[len(text)].setdefault(text, []).append(place)
        return places

    def _patterns_to_try(self, account: str) -> list[tuple[str, int, Entry]]:
        """Return the patterns whose longest text is in an account's name, in the file's order."""
        places = {
            place
            for length, by_text in self._pattern_places.items()
            for start in range(len(account) - length + 1)
            for place in by_text.get(account[start : start + length], ())
        }
        return [self._patterns[place] for place in sorted(places)]

    def _require_agreement(self, account: str, entries: Sequence[Entry]) -> None:
        if entries and not _agreed(entries):
            raise InputError(
                f'{self.name} has the rows {listed([entry.account for entry in entries])}, which fit "{account}" '
                "equally well but differ in Line or Kind. Give that account one row of its own."
            )


def _agreed(entries: Sequence[Entry]) -> Entry | None:
    """Return the first of some rows, if they all have the same Line and Kind."""
    return entries[0] if len({(each.kind, each.kind != IGNORE and each.line) for each in entries}) == 1 else None


def _key(account: str) -> str:
    return folded(account).lstrip("'") or NO_ACCOUNT


def read_chart(path: str | PathLike[str]) -> ChartOfAccounts:
    """Read an accounts file. Other columns, titles and empty rows are passed over."""
    shape = Shape(tuple(TargetColumn(heading, "text") for heading in HEADINGS))
    entries: list[Entry] = []
    spellings: dict[str, str] = {}
    unsettled: list[str] = []
    with opened(path) as source:
        table = find_table(source, shape, Options(), Notes())
        places = [matches(column, table.headings, Options()) for column in shape.columns]
        if any(len(found) != 1 for found in places):
            raise InputError(
                f"--accounts needs one column each of Account, Line and Kind, but {table.name} has "
                f"{listed(filled(table.headings))}. Rename its headings."
            )
        for numbers, rows in table.chunks():
            for number, row in zip(numbers, rows, strict=True):
                account, line, kind = (text_of(row[found[0]]).removeprefix("'") for found in places)
                if account and line and not kind:
                    unsettled.append(account)
                elif (line or kind) and folded(kind) != folded(KIND):
                    line = spellings.setdefault(folded(line or account), line or account)
                    entries.append(_entry(account, line, kind, table.place(number)))
            if len(entries) > MAX_ACCOUNTS:
                raise InputError(f"{table.name} has over {MAX_ACCOUNTS:,} accounts. Use * to name many in one row.")
    if unsettled:
        raise InputError(f"{table.name} has no Kind for {listed(unsettled)}. Give each one of {', '.join(KINDS)}.")
    return ChartOfAccounts(source.name, source.fingerprint, entries)


def _entry(account: str, line: str, kind: str, place: str) -> Entry:
    known = next((each for each in KINDS if folded(kind) in (each, f"{each}s")), None)
    if not known:
        raise InputError(f'{place}: the Kind of "{account}" is "{kind}" but must be one of {", ".join(KINDS)}.')
    if not account:
        raise InputError(f'{place}: the line "{line}" has no Account. Enter one, or {NO_ACCOUNT} for rows with none.')
    return Entry(account, line, known)
