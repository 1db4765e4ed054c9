"""The time and peak memory of a whole `xlfuncs calc` process, beside LibreOffice, for workbooks of several shapes."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from openpyxl import Workbook, load_workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.formula import ArrayFormula

from benchmarks.measure import XLFUNCS, process


def ours(row: int) -> list[object]:
    """Four of our formulas, one of which spills."""
    update = f'=BAYES_RATE("Beta(2, 8)",A{row},B{row})'
    questions = [f"=PROB_ABOVE(C{row},0.2)", f"=MAPE(B{row},A{row})", f"=CREDIBLE_INTERVAL(C{row})"]
    return [row % 97 + 1, 100 + row, update, *questions]


def native(row: int) -> list[object]:
    """Five of Excel's formulas: one period of a cash-flow model."""
    return [
        100 + row % 97,
        f"=A{row}*1.05",
        f"=B{row}-A{row}*0.9",
        f"=IF(C{row}>A{row}*0.1,ROUND(C{row}*0.25,2),0)",
        f"=(C{row}-D{row})/1.0001^ROW()",
        f"=SUM(E{row},F{row - 1})" if row > 1 else "=E1",
    ]


def monthly(row: int) -> list[object]:
    """One line of a model that runs across 120 months. Each five lines are a product, with rates of its own."""
    top = row - (row - 1) % 5
    lines = (
        "={before}{0}*(1+$A${0}/100)",
        "=-{now}{0}*$A${1}",
        "={now}{0}+{now}{1}",
        "=MAX({now}{2}*$A${3},0)",
        "={before}{4}+{now}{2}-{now}{3}",
    )
    months = (
        lines[row - top].format(*range(top, top + 5), before=get_column_letter(at), now=get_column_letter(at + 1))
        for at in range(2, 122)
    )
    return [(row % 89 + 1) / 100, 100, *months]


def ledger(row: int) -> list[object]:
    """One sale, priced from a list of 300 products that stands beside the first sales, with each product's total."""
    sale = [f"P{row * 7 % 300 + 1}", row % 50, 45_000 + row % 700]
    price = f"=VLOOKUP(A{row},$I$1:$J$300,2,FALSE)"
    formulas = [price, f"=ROUND(B{row}*D{row},2)", f"=MONTH(C{row})", f'=IF(E{row}>1000,"large","small")']
    product = [None, f"P{row}", row / 7, f"=SUMIFS(E:E,A:A,I{row})"] if row <= 300 else []
    return [*sale, *formulas, *product]


def rated(row: int) -> list[object]:
    """One payment at the last rate before its date, from a list of 2,000 days that stands beside the first payments."""
    payment = [45_000 + row * 7 % 2000 + 0.5, f"ref {row}/north", f"=VLOOKUP(A{row},$G$1:$H$2000,2)"]
    labels = [f'=UPPER(LEFT(B{row},FIND("/",B{row})-1))', f'=D{row}&" at "&TEXT(C{row},"0.00")']
    return [*payment, *labels, *([None, 44_999 + row, 1 + row / 9973] if row <= 2000 else [])]


def scattered(row: int) -> list[object]:
    """Five formulas with references and constants of their own, so that no two are copies of one another."""
    cells = np.random.default_rng(row).integers(1, 6001, (5, 3)).tolist()
    return [row, row / 3, *(f"=ROUND(A{first}/{divisor},2)+B{second}" for first, second, divisor in cells)]


def conditional(row: int) -> list[object]:
    """One sale. Beside each of the first 1,000 stands a SUMPRODUCT with conditions, over all 10,000."""
    total = f"=SUMPRODUCT(($A$1:$A$10000=A{row})*($B$1:$B$10000>={row % 12 + 1})*$C$1:$C$10000)"
    return [f"R{row * 7 % 83}", row * 5 % 12 + 1, row % 977 / 7, *([total] if row <= 1000 else [])]


def two_keys(row: int) -> list[object]:
    """One sale. Each of the first 500 looks up another by two keys, once joined and once as a product of tests."""
    other, first, second = row * 19, "$A$1:$A$10000", "$B$1:$B$10000"
    joined = f"=INDEX($C$1:$C$10000,MATCH(A{other}&B{other},{first}&{second},0))"
    tested = f"=_xlfn.XLOOKUP(1,({first}=A{other})*({second}=B{other}),$C$1:$C$10000)"
    lookups = [ArrayFormula(f"D{row}", joined), ArrayFormula(f"E{row}", tested)] if row <= 500 else []
    return [f"R{row % 100}-", row // 100, row / 7, *lookups]


def two_keys_by_match(row: int) -> list[object]:
    """The same for LibreOffice 7.4, which has no XLOOKUP."""
    cells = two_keys(row)
    if isinstance(tested := cells[-1], ArrayFormula):
        tests = str(tested.text).split(",")[1]
        tested.text = f"=INDEX($C$1:$C$10000,MATCH(1,{tests},0))"
    return cells


def ranked(row: int) -> list[object]:
    """One score, and its rank among 8,000."""
    return [row * 7919 % 6007 / 3, f"=RANK(A{row},$A$1:$A$8000)"]


def build(path: Path, cells: Callable[[int], list[object]], rows: int) -> Path:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in range(1, rows + 1):
        sheet.append(cells(row))
    book.save(path)
    return path


def numbers(path: Path) -> list[float]:
    book = load_workbook(path, read_only=True, data_only=True)
    found = [cell for row in book.worksheets[0].values for cell in row if isinstance(cell, int | float)]
    book.close()
    return found


def beside_libreoffice(label: str, path: Path, for_peer: Path | None = None) -> None:
    """The quickest run counts, so LibreOffice's profile is warm. The file stores no results, so both must calculate."""
    cost = process(*XLFUNCS, "calc", path, repeats=5)
    line = f"calc, {label}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB"
    if soffice := shutil.which("soffice"):
        profile, out = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}", path.parent / "out"
        theirs = for_peer or path
        peer = process(soffice, profile, "--headless", "--convert-to", "xlsx", "--outdir", out, theirs, repeats=5)
        np.testing.assert_allclose(numbers(path.with_stem(f"{path.stem}-calculated")), numbers(out / theirs.name), 1e-9)
        line += f"; LibreOffice {peer.seconds:.2f} s, {peer.megabytes:.0f} MB ({peer.seconds / cost.seconds:.2f}x)"
    print(line)


def run() -> None:
    one = process(*XLFUNCS, "eval", '=CREDIBLE_INTERVAL("Gamma(2, 3)")').seconds
    floor = process(sys.executable, "-c", "import scipy.special").seconds
    print(f"eval, one interval: {one:.2f} s; importing scipy.special {floor:.2f} s ({one / floor:.2f}x the time)")
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "book.xlsx"
        for count in (1_000, 10_000):
            cost = process(*XLFUNCS, "calc", build(path, ours, count // 4))
            print(f"calc, {count:,} of our formulas: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB")
        for count in (3_000, 100_000):
            beside_libreoffice(f"{count:,} of Excel's formulas", build(path, native, count // 5))
        beside_libreoffice("48,000 across 120 months", build(path, monthly, 400))
        beside_libreoffice("40,300 with lookups and SUMIFS", build(path, ledger, 10_000))
        beside_libreoffice("30,000 with sorted lookups and text", build(path, rated, 10_000))
        beside_libreoffice("30,000, of which no two are alike", build(path, scattered, 6_000))
        beside_libreoffice("1,000 SUMPRODUCTs with conditions over 10,000 rows", build(path, conditional, 10_000))
        for_peer = build(path.with_stem("peer"), two_keys_by_match, 10_000)
        beside_libreoffice("1,000 lookups by two keys in 10,000 rows", build(path, two_keys, 10_000), for_peer)
        beside_libreoffice("RANK filled down 8,000 rows", build(path, ranked, 8_000))
