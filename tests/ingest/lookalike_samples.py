"""Seeded exports whose plain sum is wrong, and honest ones that look like them. Each maker takes a NumPy generator."""

from datetime import date, timedelta

import numpy as np

from tests.ingest.shape_samples import long_table, trade

BOOKS = [  # The headings of the amount, the category and the customer, then an income and some costs.
    ("Amount", "Category", "Customer", "Takings", "Rent", "Fuel", "Stationery", "Cleaning"),
    ("Amount", "Item", "Client", "Fees earned", "Office rent", "Shipping", "Card fees", "Office supplies"),
    ("Kwota", "Kategoria", "Customer", "Sprzedaż", "Czynsz", "Paliwo", "Płace", "Prąd"),
    ("Tutar", "Hesap", "Customer", "Gelir", "Kira", "Benzin", "Maaş", "Elektrik"),
    ("Summa", "Tili", "Customer", "Myynti", "Vuokra", "Ostot", "Palkat", "Sähkö"),
    ("Betrag", "Kategorie", "Kunde", "Einnahmen", "Miete", "Porto", "Strom", "Werbung"),
    ("金額", "科目", "Customer", "売上", "家賃", "仕入", "給料", "光熱費"),
]
GOODS = ["Ser", "Mleko", "Sok", "Chleb", "Kawa"]


def _lines(draw, headings, names, *extras, spread=0.5):
    """Return a year of lines under some names. Each extra gives one more cell, from the place of the line's name."""
    days = sorted([0, 364, *draw.integers(365, size=draw.integers(150, 500)).tolist()])
    weights = draw.dirichlet(np.full(len(names), 4))
    weights[0] += draw.uniform(0.3, 1)
    sizes = draw.lognormal(5, spread, len(names))
    rows = [
        (
            date(2021, 1, 1) + timedelta(day),
            round(sizes[n] * draw.lognormal(0, 0.7), 2),
            names[n],
            *(x(n) for x in extras),
        )
        for day, n in zip(days, draw.choice(len(names), len(days), p=weights / weights.sum()), strict=True)
    ]
    return [("Date", *headings), *rows]


def _book(draw):
    amount, category, customer, *names = BOOKS[draw.integers(len(BOOKS))]
    return amount, category, customer, names[: draw.integers(2, 6)]


def _someone(draw):
    return lambda _: f"Firm {draw.integers(40)}"


def _cash_book(draw):
    amount, category, _, names = _book(draw)
    return _lines(draw, (amount, category), names)


def _bank_account(draw):
    amount, category, _, names = _book(draw)
    account = ("Current", "1200", "NL91ABNA0417164300")[draw.integers(3)]
    return _lines(draw, (amount, category, "Account"), names, lambda _: account)


def _customers_on_sales(draw):
    amount, category, customer, names = _book(draw)
    nobody = ("", "-", "n/a")[draw.integers(3)]
    return _lines(draw, (amount, category, customer), names, lambda n: nobody if n else _someone(draw)(n))


def _many_costs(draw):
    amount, category, _, names = _book(draw)
    costs = [f"{names[1]} {chr(65 + n // 26)}{chr(65 + n % 26)}" for n in range(90)]
    return _lines(draw, (amount, category), [names[0], *costs])


def _pointed_codes(draw):
    amount, category, _, names = _book(draw)
    return _lines(draw, (amount, category), [f"{3010 + 1100 * n}.0" for n in range(len(names))])


def _invoices(draw):
    amount, category, customer, _ = _book(draw)
    return _lines(draw, (amount, category, customer), GOODS, _someone(draw), spread=0.1)


def _products(draw):
    amount, category, _, _ = _book(draw)
    return _lines(draw, (amount, category, "Product"), GOODS, lambda n: f"P{n}{draw.integers(5)}")


def _many_names(draw):
    names = [f"Firma {chr(65 + n // 26)}{chr(65 + n % 26)}" for n in range(90)]
    headings, *rows = _lines(draw, ("Kwota", "Kontrahent"), names)
    weights = 1 / np.arange(1, 91) ** draw.uniform(0, 0.8)
    return [headings, *((*row[:2], draw.choice(names, p=weights / weights.sum())) for row in rows + rows)]


def _with_group(draw, share, name="Site Z"):
    """Return some units and their group. `share` gives the group over their sum, for a number of months."""
    sales = trade(draw, draw.integers(2, 7), draw.integers(12, 49), draw.uniform(0.02, 0.2))
    group = (sales.sum(axis=0) * share(sales.shape[1])).round(2)
    return [(day, name if unit == "Site A" else unit, x) for day, unit, x in long_table(np.vstack([group, sales]))]


def _eliminated(draw, name="Site Z"):
    return _with_group(draw, lambda count: 1 - draw.uniform(0.01, 0.25) * draw.uniform(0.8, 1.2, count), name)


def _year_end(draw):
    return _with_group(draw, lambda n: draw.normal(0.97, 0.005, n) - draw.uniform(0, 0.3) * (np.arange(n) % 12 == 11))


def _as_large_as_the_rest(draw):
    sales = trade(draw, draw.integers(3, 8), draw.integers(12, 49), draw.uniform(0.02, 0.2))
    sales[0] *= draw.uniform(0.7, 1.3) * sales[1:].sum() / sales[0].sum()
    return long_table(sales.round(2))


def _calm_and_restless(draw):
    sales = trade(draw, draw.integers(3, 7), draw.integers(12, 49), 0)
    noise = draw.uniform(0.02, 0.1) * (sales.mean() / sales.mean(axis=1, keepdims=True)) ** 0.7
    return long_table((sales * draw.lognormal(0, noise, sales.shape)).round(2))


def _balance(draw, fewest=12, most=48, idle=0.0):
    sales = trade(draw, draw.integers(1, 4), draw.integers(fewest, most + 1), draw.uniform(0.03, 0.3))
    sales *= draw.choice([1, 0, -0.3], sales.shape, p=[1 - idle, 0.8 * idle, 0.2 * idle])
    opening = sales.mean(axis=1, keepdims=True) * np.exp(draw.uniform(np.log(10), np.log(1000)))
    return long_table((opening + sales.cumsum(axis=1)).round(2))


def _planned_growth(draw):
    time, growth = np.arange(draw.integers(8, 49)), draw.uniform(0.002, 0.05)
    path = (1 + growth) ** time if draw.random() < 0.5 else 1 + growth * time
    return long_table((draw.uniform(1e4, 1e6) * path[None]).round(draw.integers(-1, 3)))


def _seasonal_growth(draw):
    sales = trade(draw, draw.integers(1, 4), draw.integers(12, 49), draw.uniform(0.01, 0.1))
    return long_table((sales * (1 + draw.uniform(0, 0.06)) ** np.arange(sales.shape[1])).round(2))


MISLEADING = {
    "costs in a cash book": _cash_book,
    "costs in one bank account": _bank_account,
    "costs with no customer": _customers_on_sales,
    "ninety kinds of cost": _many_costs,
    "costs under codes such as 4110.0": _pointed_codes,
    "a group after eliminations": _eliminated,
    "a group that is named so": lambda draw: _eliminated(draw, ("Group", "Consolidated", "Konzern")[draw.integers(3)]),
    "a group on either side of the sum": lambda d: _with_group(d, lambda n: d.normal(1, d.uniform(0.003, 0.03), n)),
    "a group with sales of its own": lambda d: _with_group(d, lambda n: d.normal(d.uniform(1, 1.08), 0.01, n)),
    "a group whose eliminations drift": lambda d: _with_group(d, lambda n: 0.9 + d.normal(0, 0.008, n).cumsum()),
    "a group adjusted at the year's end": _year_end,
    "a balance that opens high": _balance,
    "a short balance": lambda draw: _balance(draw, 7, 11),
    "a balance with idle months": lambda draw: _balance(draw, idle=0.15),
}
LOOKALIKES = {
    "categories under Sales": lambda draw: _lines(draw, ("Sales", _book(draw)[1]), GOODS),
    "categories of invoices": _invoices,
    "categories of products": _products,
    "shops that name themselves": lambda d: _lines(d, ("Amount", "Org"), ["Store 1", "Store 2", "Store 3", "Web"]),
    "categories in a sales account": lambda d: _lines(d, ("Amount", "Category", "Account"), GOODS, lambda _: "4000"),
    "ninety customers": _many_names,
    "a unit as large as the rest": _as_large_as_the_rest,
    "calm large units and restless small ones": _calm_and_restless,
    "growth by a formula": _planned_growth,
    "growth with a season": _seasonal_growth,
}
