"""An aged receivables report gives the balances that were typed into it, in the layouts of the usual systems."""

import pytest

from xlfuncs import report
from xlfuncs.errors import InputError
from xlfuncs.ingest import Options, Shape, read
from xlfuncs.ingest.shape import TargetColumn

BOOK = Shape(
    (
        TargetColumn("Name", "text", required=False),
        TargetColumn("Segment", "text", required=False),
        TargetColumn("Exposure", "number"),
    )
)
PLAIN = "Customer,Current,1-30,90+,Total\nAlder,100,20,,120\nBirch,,,7,7\nCedar,50,-5,,45\n"
OWED = [("Alder", 0, 100), ("Alder", 1, 20), ("Birch", 2, 7), ("Cedar", 0, 50), ("Cedar", 1, -5)]
LAYOUTS = {
    "plain": (PLAIN, "Current|1-30|90+"),
    "the customer last": (
        "Total,Current,1-30,90+,Customer\n120,100,20,,Alder\n7,,,7,Birch\n45,50,-5,,Cedar\n",
        "Current|1-30|90+",
    ),
    "a total with no label": (PLAIN + ",150,15,7,172\n", "Current|1-30|90+"),
    "no totals, and dashes": ("Client,Not due,30,60\nAlder,100,20,-\nBirch,-,-,7\nCedar,50,(5),-\n", "Not due|30|60"),
    "QuickBooks, with a customer's jobs": (
        'Example Ltd\nA/R Aging Summary\n"As of June 30, 2026"\n\n,Current,1 - 30,91 and over,Total\nAlder,100,,,100\n'
        "  Roof,,20,,20\nTotal for Alder,$100.00,$20.00,$0.00,$120.00\nBirch,,,7,7\nCedar,50,-5,,45\n"
        'TOTAL,$150.00,$15.00,$7.00,$172.00\n\n"Tuesday, Jun 30, 2026 09:12 AM"\n',
        "Current|1 - 30|91 and over",
    ),
    "Xero summary": (
        "Aged Receivables Summary\nAs at 30 June 2026\n\nContact,Current,< 1 Month,Older,Total\nAlder,100,20,0,120\n"
        "Birch,0,0,7,7\nCedar,50,-5,0,45\nTotal,150,15,7,172\n\nPercentage of total,87.21%,8.72%,4.07%,100.00%\n",
        "Current|< 1 Month|Older",
    ),
    "Xero detail, with totals that were never calculated": (
        "Due Date,Invoice Number,Current,1 Month,Older,Total\nAlder\n"
        "2026-07-09,I-7,100,0,0,100\n2026-05-20,I-4,0,20,0,20\n"
        "Total Alder,,0,0,0,0\nBirch\n2026-01-09,I-1,0,0,7,7\nTotal Birch,,0,0,0,0\nCedar\n2026-07-19,I-8,50,0,0,50\n"
        "2026-05-21,C-1,0,-5,0,-5\nTotal Cedar,,0,0,0,0\nTotal,,0,0,0,0\n",
        "Current|1 Month|Older",
    ),
    "Sage": (
        "A/C,Name,Credit Limit,Turnover,Balance,Future,Current,Period 1,Older\nA1,Alder,500,900,120,0,100,20,0\n"
        "B1,Birch,500,70,7,0,0,0,7\nC1,Cedar,0,300,45,0,50,-5,0\n,Totals:,,1270,172,0,150,15,7\n",
        "Current|Period 1|Older",
    ),
    "ERPNext": (
        "Party Type,Party,Invoiced Amount,Paid Amount,Outstanding Amount,0-30,31-60,61-Above,Territory,Currency\n"
        "Customer,Alder,130,10,120,100,20,0,North,EUR\nCustomer,Birch,7,0,7,0,0,7,North,EUR\n"
        "Customer,Cedar,50,5,45,50,-5,0,South,EUR\nTotal,,187,15,172,150,15,7,,\n",
        "0-30|31-60|61-Above",
    ),
    "German": (
        "Kunde;Nicht fällig;1-30 Tage;> 30 Tage;Saldo\nAlder;100,00;20,00;;120,00\nBirch;;;7,00;7,00\n"
        "Cedar;50,00;-5,00;;45,00\nInsgesamt;150,00;15,00;7,00;172,00\n",
        "Nicht fällig|1-30 Tage|> 30 Tage",
    ),
}


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "aged.csv").write_text(text, "utf-8")
        return [tuple(row) for row in read(tmp_path / "aged.csv", BOOK, Options(**options)).rows]

    return load


@pytest.mark.parametrize(("text", "bands"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_balance_is_read_once_with_its_customer_and_band(load, text, bands):
    assert load(text) == [(name, bands.split("|")[band], amount) for name, band, amount in OWED]


@pytest.mark.parametrize("total", ["", "Total,150,15,907,1072\n"])
def test_a_customer_named_like_a_total_is_kept(load, total):
    assert load(f"{PLAIN}Total Energies,,,900,900\n{total}")[-1] == ("Total Energies", "90+", 900)


def test_a_customer_with_only_a_code_is_no_total_of_those_above(load):
    found = load("Account,Current,1-30\n101,100,\n102,100,\n103,200,\n104,,900\n")
    assert [(name, amount) for name, _, amount in found] == [("101", 100), ("102", 100), ("103", 200), ("104", 900)]


def test_a_customer_who_owes_only_in_a_band_of_another_language_is_kept(load):
    text = "Kunde,Nicht fällig,1-30,31-60,Summe\nAlder,100,,,100\nBirch,1,2,3,6\nCedar,,4,,4\nSumme,101,6,3,110\n"
    assert sum(amount for *_, amount in load(text)) == 110


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("7,7", "7,9"), r'row 3: the bands .* add up to 7.00, but "Total" is 9.00'),
        (PLAIN.replace("7,7", ",9"), r'row 3: the bands .* add up to 0.00, but "Total" is 9.00'),
        (PLAIN + "Total,190,15,7,212\n", 'row 5: the total "Total" has 190.00 in a band whose rows add up to 150.00'),
        (PLAIN + "Report totals,190,25,7,222\n", "row 5: the total"),
        (PLAIN.replace(",20,", ",tbc,"), 'row 2: the band "1-30" has "tbc"'),
        (PLAIN.replace("1-30", "30-Jan"), "Excel turns a heading such as 1-30 into a date"),
        ("Customer,Open,1-30,31-60\nAlder,5,6,7\nBirch,1,2,4\n", 'figures under "Open"'),
        ("Customer,Open,1-30,31-60,Late,Total\nAlder,5,6,7,13,18\nBirch,1,2,4,6,7\n", 'figures under "Open"'),
        ("Customer,Current,1-30\nAlder,100 Dr,20 Dr\nBirch,5 Cr,\n", "as positive numbers"),
        ("Region,Customer,Current,1-30\nN,Alder,1,2\nN,Birch,3,5\nS,Cedar,9,1\n", "Name=Customer"),
        ("Customer,Current,1-30,Currency\nAlder,1,2,EUR\nBirch,3,5,USD\n", "Currency=EUR"),
    ],
)
def test_a_report_that_is_in_doubt_is_refused_with_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_the_answers_to_its_questions_work(load):
    text = "Region,Customer,Current,1-30,Currency\nN,Alder,1,,EUR\nN,Birch,3,5,USD\nS,Cedar,,9,EUR\n"
    found = load(text, column={"Name": "Customer"}, where=["Currency=EUR"])
    assert found == [("Alder", "Current", 1), ("Cedar", "1-30", 9)]


def test_a_list_of_invoices_is_not_taken_for_bands(load):
    with pytest.raises(InputError, match="Exposure=Open"):
        load("Name,Segment,Terms,Open\nAlder,Current,30 days,120\nBirch,1-30,30 days,75.5\n")


def test_the_report_applies_each_bands_rate(tmp_path):
    (tmp_path / "aged.csv").write_text(PLAIN + "Total,150,15,7,172\n")
    (tmp_path / "past.csv").write_text("Segment,Balance,WrittenOff\nCurrent,90000,900\n1-30,10000,500\n90+,1000,400\n")
    done = report(
        "credit-loss", tmp_path / "r.xlsx", data=tmp_path / "aged.csv", table={"History": tmp_path / "past.csv"}
    )
    assert done.results["ExpectedLoss"] == pytest.approx(150 * 0.01 + 20 * 0.05 + 7 * 0.4)
