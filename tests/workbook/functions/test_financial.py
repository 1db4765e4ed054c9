"""Financial functions, against closed forms, laws and the examples in Microsoft's function reference."""

import random

import pytest

DATES = "{39448,39508,39751,39859,39904}"
FLOWS = "{-10000,2750,4250,3250,2750}"


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("PMT(0.08/12,10,10000)", "-1037.03"),
        ("PMT(0.08/12,10,10000,,1)", "-1030.16"),
        ("PV(0.08/12,240,500)", "-59777.15"),
        ("FV(0.06/12,10,-200,-500,1)", "2581.40"),
        ("NPER(0.01,-100,-1000,10000,1)", "59.6738657"),
        ("IPMT(0.1,3,3,8000)", "-292.45"),
        ("PPMT(0.08,10,10,200000)", "-27598.05"),
        ("CUMIPMT(0.09/12,360,125000,13,24,0)", "-11135.23"),
        ("CUMPRINC(0.09/12,360,125000,13,24,0)", "-934.11"),
        ("EFFECT(0.0525,4)", "0.0535427"),
        ("NOMINAL(0.053543,4)", "0.05250032"),
        ("SLN(30000,7500,10)", "2250.00"),
        ("SYD(30000,7500,10,1)", "4090.91"),
        ("DB(1000000,100000,6,1,7)", "186083.33"),
        ("DDB(2400,300,10,10)", "22.12"),
        ("VDB(2400,300,120,6,18)", "396.31"),
        ("NPV(0.1,-10000,3000,4200,6800)", "1188.44"),
        ("IRR({-70000,12000,15000,18000,21000,26000})", "0.087"),
        ("IRR({-70000,12000,15000},-0.1)", "-0.444"),
        ("MIRR({-120000,39000,30000,21000,37000,46000},0.1,0.12)", "0.126"),
        (f"XNPV(0.09,{FLOWS},{DATES})", "2086.65"),
        (f"XIRR({FLOWS},{DATES})", "0.3734"),
        ("PDURATION(0.025,2000,2200)", "3.86"),
        ("RRI(96,10000,11000)", "0.0009933"),
        ("MDURATION(DATE(2008,1,1),DATE(2016,1,1),0.08,0.09,2,1)", "5.736"),
        ("AMORDEGRC(2400,39679,39813,300,1,0.15,1)", "776"),
        ("AMORLINC(2400,39679,39813,300,1,0.15,1)", "360"),
        ("ODDFPRICE(39763,44256,39736,39873,0.0785,0.0625,100,2,1)", "113.60"),
        ("ODDFYIELD(39763,44256,39736,39873,0.0575,84.5,100,2,0)", "0.0772"),
        ("ODDLPRICE(39485,39614,39370,0.0375,0.0405,100,2,0)", "99.88"),
        ("ODDLYIELD(39558,39614,39440,0.0375,99.875,100,2,0)", "0.0452"),
        ("TBILLEQ(DATE(2008,3,31),DATE(2008,6,1),0.0914)", "0.0942"),
    ],
)
def test_microsofts_examples(gives, formula, shown):
    assert f"{gives(formula):.{len(shown.partition('.')[2])}f}" == shown


YEAR = "DATE(2025,3,1),DATE(2026,3,1)"
BOND = "DATE(2025,4,1),DATE(2030,3,1),2"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("PMT(0,10,1000)", -100),
        ("PMT(1E-15,10,1000)", -100),
        ("NPER(0,-100,1000)", 10),
        ("ISPMT(0.1,1,4,4000)", -300),
        ("IPMT(0.08,2,6,5000,0,1)", -(5000 - 5000 * 0.08 / (1 - 1.08**-6) / 1.08) * 0.08),
        ("IPMT(0.5,200,200,1000)", -500 / 1.5 * 0.5),
        ("SUM(PPMT(0.07,SEQUENCE(12),12,9000))", -9000),
        ('NPV(0.1,"110",121)', 200),
        ('NPV(0.1,{110,"5",TRUE,121})', 200),
        ("XIRR({-200,250},{45000,45365})", 0.25),
        ("XIRR({-200,2},{45000,45365})", -0.99),
        ("IRR({-1,1000})", 999),
        ("IRR({-100,230,-132},0.25)", 0.2),
        ("IRR({-100,230,-132},0.05)", 0.1),
        ("MIRR({-5,-3},0.1,0.2)", -1),
        ("RATE(2,0,-100,121,,)", 0.1),
        ("VDB(1000,0,10,1,2,,TRUE)", 1000 * 0.8 * 0.2),
        ("FVSCHEDULE(100,{0.1,0.2})", 132),
        ("DOLLARDE(1.02,16)", 1.125),
        ("DOLLARFR(1.125,16)", 1.02),
        ("PRICE(DATE(2025,3,1),DATE(2030,3,1),0.04,0.04,100,2,)", 100),
        ("YIELD(DATE(2025,3,1),DATE(2030,3,1),0.04,100,100,2)", 0.04),
        ("DURATION(DATE(2025,3,1),DATE(2030,3,1),0,0.04,1)", 5),
        (f"COUPDAYBS({BOND})", 30),
        (f"COUPDAYS({BOND})", 180),
        (f"COUPDAYSNC({BOND})", 150),
        (f"COUPNUM({BOND})", 10),
        (f"COUPNCD({BOND})-DATE(2025,9,1)", 0),
        (f"COUPPCD({BOND})-DATE(2025,3,1)", 0),
        ("ACCRINT(DATE(2025,3,1),DATE(2025,9,1),DATE(2025,6,1),0.04,1000,2)", 10),
        (f"ACCRINTM({YEAR},0.04,1000)", 40),
        (f"DISC({YEAR},95,100)", 0.05),
        (f"INTRATE({YEAR},100,105)", 0.05),
        (f"PRICEDISC({YEAR},0.05,100)", 95),
        (f"RECEIVED({YEAR},95,0.05)", 100),
        (f"YIELDDISC({YEAR},80,100)", 0.25),
        (f"PRICEMAT({YEAR},DATE(2024,3,1),0.1,0.25)", 120 / 1.25 - 10),
        (f"YIELDMAT({YEAR},DATE(2024,3,1),0.1,86)", 0.25),
        ("TBILLPRICE(45000,45090,0.08)", 98),
        ("TBILLYIELD(45000,45090,98)", 2 / 98 * 4),
    ],
)
def test_closed_forms(gives, formula, expected):
    assert gives(formula) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "error"),
    [
        ("PMT(0.1,0,100)", "#NUM!"),
        ("NPER(0.1,-5,100)", "#NUM!"),
        ("IPMT(0.1,0,5,100)", "#NUM!"),
        ("CUMIPMT(0.1,5,100,1,6,0)", "#NUM!"),
        ("SLN(100,0,0)", "#DIV/0!"),
        ("RATE(10,100,100)", "#NUM!"),
        ("IRR({1,2})", "#NUM!"),
        ("IRR({-1,1,-1})", "#NUM!"),
        ("IRR({-100,#DIV/0!,120})", "#DIV/0!"),
        ("MIRR({1,2},0.1,0.1)", "#DIV/0!"),
        ("XIRR({-1,2},{45365,45000})", "#NUM!"),
        ("XNPV(0.1,{-1,2,3},{45000,45365})", "#NUM!"),
        ("EFFECT(TRUE,4)", "#VALUE!"),
    ],
)
def test_errors(gives, formula, error):
    assert gives(formula) == error


def test_irr_passes_over_blanks_and_text(make, shows):
    book = make({"A1": [-100, None, 60, "n/a", 60], "B1": "=IRR(A1:A5)"})
    assert shows(book, "B1") == pytest.approx((60 + (60**2 + 4 * 100 * 60) ** 0.5) / 200 - 1)


@pytest.mark.parametrize("ranges", ["A1:A9,B1:B9", "A:A,B:B"])
def test_xirr_passes_over_empty_rows_at_the_end(make, shows, ranges):
    book = make({"A1": [-200, 250], "B1": [45000, 45365], "D1": f"=XIRR({ranges})"})
    assert shows(book, "D1") == pytest.approx(0.25)


def test_rate_finds_the_root_that_excel_is_reported_to_give(gives):
    assert gives("RATE(12,-100,400,100,1)") == pytest.approx(-0.4997, abs=5e-5)


@pytest.mark.parametrize("due", [0, 1])
@pytest.mark.parametrize("guess", [0.05, 0.1])
def test_rate_undoes_the_annuity_formula(gives, due, guess):
    draw = random.Random(1)
    drawn = [(draw.uniform(-0.03, 0.4), draw.randint(2, 480)) for _ in range(60)]
    for rate, periods in [(-0.02, 12), (0.003, 480), (0.21, 60), *drawn]:
        payment = 1000 * rate / (1 - (1 + rate) ** -periods) / (1 + rate * due)
        assert gives(f"RATE({periods},{-payment},1000,0,{due},{guess})") == pytest.approx(rate)


@pytest.mark.parametrize("due", [0, 1])
@pytest.mark.parametrize(("first", "last"), [(1, 1), (1, 24), (5, 9)])
def test_cumulative_payments_add_up_the_periods(gives, due, first, last):
    periods = f"SEQUENCE({last - first + 1},1,{first})"
    for total, each in ("CUMIPMT", "IPMT"), ("CUMPRINC", "PPMT"):
        expected = gives(f"SUM({each}(0.01,{periods},24,9000,0,{due}))")
        assert gives(f"{total}(0.01,24,9000,{first},{last},{due})") == pytest.approx(expected)


def test_a_coupon_date_follows_the_1904_system(make, shows):
    book = make({"A1": f"=COUPNCD({BOND})"}, date_1904=True)
    assert shows(book, "A1") == 45901 - 1462  # 1 September 2025


def test_the_rate_of_a_long_daily_loan_allows_for_its_balloon(gives):
    # Over so many periods, Newton's method on the future value does not settle from the usual guess.
    growth = 1.0005**3650
    payment = (100_000 * growth - 40_000) * 0.0005 / (growth - 1)
    assert gives(f"RATE(3650,{-payment},100000,-40000)") == pytest.approx(0.0005)


@pytest.mark.parametrize("due", [0, 1])
@pytest.mark.parametrize(("periods", "payment", "loan"), [(10, 1200, 2000), (3300, 200, 8000)])
def test_a_rate_that_excel_gives_up_on_repays_the_loan(gives, periods, payment, loan, due):
    rate = gives(f"RATE({periods},{-payment},{loan},0,{due})")
    assert sum(payment * (1 + rate) ** (due - period) for period in range(1, periods + 1)) == pytest.approx(loan, 1e-10)
