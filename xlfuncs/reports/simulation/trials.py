"""The Trials tab: a column for each outcome, under a defined name."""

from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from xlfuncs.reports.simulation.findings import Finding
from xlfuncs.reports.simulation.sheets import Values, clipped
from xlfuncs.workbook.xlsx.sheet_writer import with_dimension

MOST_TRIALS = 50_000
MOST_CELLS = 1_000_000
MOST_OUTCOMES = 1_000
_STORED_ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}


class TrialsTab:
    """The tab. Its rows are put into the saved sheet as XML text, since openpyxl would take seconds over them."""

    def __init__(self, book: Workbook, found: Sequence[Finding], trials: int) -> None:
        self._found = found = found[:MOST_OUTCOMES]
        self._count = min(trials, MOST_TRIALS, MOST_CELLS // max(1, len(found)))
        self.kept = f"All {trials:,}" if self._count == trials else f"The first {self._count:,} of {trials:,}"
        self.names = _names(found)
        self._name_of = {each.name: name for each, name in zip(found, self.names, strict=True)}
        self._tab = tab = Values(book, "Trials", [26] * max(3, len(found)))
        example = f" Try =CREDIBLE_INTERVAL({self.names[0]}) or =PROB_BELOW({self.names[0]}, 0)." if found else ""
        errors = " A trial that gave no number is an error here, so that no formula passes over it."
        tab.title("Trials", f"{self.kept} trials.{example}{errors if any(each.failed for each in found) else ''}")
        tab.headings([], [clipped(each.name, 28) for each in found])
        tab.headings([], self.names)
        tab.sheet.freeze_panes = f"A{tab.row}"
        for column, name in enumerate(self.names):
            tab.define(name, tab.address(column, rows=self._count))
        tab.keep_off_paper()

    def stored_as(self, found: Sequence[Finding]) -> str:
        """Say where the trials of an outcome, or of each of its periods, are stored."""
        names = [self._name_of[each.name] for each in found if each.name in self._name_of]
        if not names:
            return f"Trials are stored only for the first {MOST_OUTCOMES:,} outcomes."
        under = f"the name {names[0]}" if len(names) == 1 else f"names from {names[0]} to {names[-1]}"
        return f"{self.kept} trials are stored on the hidden Trials tab, under {under}."

    @property
    def part(self) -> str:
        """The sheet's part, once the workbook is saved."""
        return str(self._tab.sheet.path).lstrip("/")

    def filled(self, sheet: str) -> str:
        """Return the saved sheet with its rows."""
        first, columns = self._tab.row, []
        for column, each in enumerate(self._found, start=2):
            letter, codes = get_column_letter(column), set(each.outcome.errors)
            code = codes.pop() if len(codes) == 1 and codes <= _STORED_ERRORS else "#N/A"
            columns.append([
                f'<c r="{letter}{row}"><v>{value!r}</v></c>'
                if value == value
                else f'<c r="{letter}{row}" t="e"><v>{code}</v></c>'
                for row, value in enumerate(each.outcome.values[: self._count].tolist(), first)
            ])  # fmt: skip
        rows = (f'<row r="{row}">{"".join(cells)}</row>' for row, cells in enumerate(zip(*columns, strict=True), first))
        sheet = with_dimension(sheet, [(first + self._count - 1, 2)])
        return sheet.replace("</sheetData>", f"{''.join(rows)}</sheetData>")


def _names(found: Sequence[Finding]) -> list[str]:
    """Return a name for each outcome that Excel accepts, and can tell from the others."""
    names: dict[str, str] = {}
    for position, each in enumerate(found, 1):
        words = "".join(letter if letter.isalpha() or letter in "0123456789" else " " for letter in each.name).split()
        name = "_".join(["Trials", *words])[:60] if words else f"Trials_{position}"
        while name.casefold() in names:
            name += f"_{position}"
        names[name.casefold()] = name
    return list(names.values())
