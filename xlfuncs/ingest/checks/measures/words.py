"""Word lists that tell, from headings and values, whether a column's rows may be added up.

If a word is missing from a list that allows adding, the user is only asked a question. The lists that forbid adding
overrule weaker evidence, and put the likeliest answer first.
"""

import re
from collections.abc import Collection, Iterable, Sequence

from xlfuncs.ingest.parsing.text import folded, in_words
from xlfuncs.ingest.rows.subtotals import says_total


def _words(words: str) -> re.Pattern[str]:
    """Match any of some words, or its plural, between characters that are not letters."""
    return re.compile(rf"(?<![^\W\d_])(?:{'|'.join(words.split())})(?:e?s|e?n|e)?(?![^\W\d_])")


ACCOUNTS = re.compile(r"\b(?:account|acct|a/c|g/?l\b|nominal|compte|cuenta|cont[oa]\b)|kont[oe]|rekening", re.I)
"""The heading of a column of a ledger's accounts."""

_PERIODS = "weekday day week month quarter qtr year"
_PERIOD = _words(_PERIODS)
_CUSTOMERS = r"customer\w* client\w* kunde\w* klant kund"
_SUPPLIERS = r"supplier vendor lieferant fournisseur proveedor"
_PRODUCTS = r"product\w* sku produkt\w* artikel\w* produit prodotto produto"
_CUSTOMER, _SUPPLIER, _PRODUCT = map(_words, (_CUSTOMERS, _SUPPLIERS, _PRODUCTS))
_SLICE = _words(
    r"region région región regio regione area territory zone district market country countries state province county "
    r"city cities town postcode postal zip location site store shop outlet branch office plant warehouse unit entity "
    r"entities company companies subsidiary subsidiaries division segment sector industry department dept team "
    r"cent(?:re|er) channel brand model range service project "
    r"rep salesperson manager owner employee agent gender ticket card payment tender ship\w* band size colou?r "
    rf"{_PERIODS} {_CUSTOMERS} {_SUPPLIERS} {_PRODUCTS} quantity qty price "
    r"land länder gebiet stadt standort \w*filiale niederlassung gesellschaft abteilung kostenstelle kanal "
    r"pays ville magasin agence société país pais ciudad tienda "
    r"sucursal empresa canal paese negozio loja winkel vestiging butik"
)
_MEASURE = _words(
    r"scenario szenario scénario escenario version versión versie measure metric kpi indicator kennzahl ledger "
    r"currency currencies ccy curr währung devise moneda divisa valuta moeda"
)
_KIND = _words(r"type kind nature entry \w*typ art \w+sart belegart tipo soort")
_AMOUNT = _words(
    r"sales revenue turnover income bookings billings spend spending cost expense expenditure units quantity price "
    r"\w*umsatz \w*erlös ventes chiffre.d.affaires ventas ingresos vendite ricavi fatturato vendas omzet"
)
_PLACE = re.compile(
    r"(?:(?:north|south|east|west)(?:ern)?|mid|central|nord|s[üu]d|ost|ouest|est|norte|sur|[ -])+|emea|apac|latam|"
    r"europe|asia|africa|americas|(?:north|south|latin) america"
)
_SERIAL = re.compile(r"[\W_]*(?:[a-z]{0,2}\d+|[a-z]{1,2})")
_CURRENCY_CODES = (
    "aed ars aud bdt bgn bhd brl cad chf clp cny cop czk dkk egp eur gbp ghs hkd huf idr ils inr isk jpy kes krw kwd "
    "kzt lkr mad mxn myr ngn nok nzd omr pen php pkr pln qar rmb ron rsd rub sar sek sgd thb try twd uah usd vnd zar"
)
_CURRENCY = re.compile(rf"(?<![^\W\d_])(?:{_CURRENCY_CODES.replace(' ', '|')}|euro|dollar|sterling)s?\b|[$€£¥₹]")
_VERSION = re.compile(r"(?:fy)?[\W\d]*(actual|budget|forecast|plan|variance)s?\W*(?:fy)?[\W\d]*(?:[(,].*)?")
_PARTY = re.compile(r"customer|client|supplier|vendor|product|department|dept|team|cent(?:re|er)|memo|comment")
_CODE = re.compile(r"\d{4,6}\b")
_PROFIT = re.compile(r"\b(?:(?:gross|net|operating) (?:profit|margin|loss)|(?:net|operating) income|ebit(?:da)?)\b")
_INCOME = r"revenues?|sales|income|turnover|umsatz\w*|\w*erlöse"
_COST = (
    r"costs? of \w+|cogs|(?<!low.)costs?(?!.(?:cent|plus))|expenses?|expenditure|opex|overheads?|payroll|salaries|"
    r"wages|purchases|depreciation|income tax|\w*aufwand|\w*kosten"
)
_LINE = re.compile(rf"\b(?:(?P<cost>{_COST})|(?P<income>{_INCOME}))\b")
_BILLED_ON = re.compile(r"recharg|rebill|billable|reimburs|recover")
_DEDUCTION = _words(r"returns refund discount rebate allowance")


def heads_slices(heading: str) -> bool:
    """Tell whether a heading names parts of a business, or of its trade, as Region and Customer do."""
    return bool(_SLICE.search(in_words(heading))) and not heads_measures(heading)


def heads_units(heading: str) -> bool:
    """Tell whether a heading names parts that one date can have. A period, as in Forecast month, is not one."""
    return heads_slices(_PERIOD.sub("", in_words(heading)))


def heads_customers(heading: str) -> bool:
    """Tell whether a heading names customers alone. Customer/Supplier does not."""
    return bool(_CUSTOMER.search(in_words(heading))) and not _SUPPLIER.search(in_words(heading))


def heads_customers_or_products(heading: str) -> bool:
    return heads_customers(heading) or bool(_PRODUCT.search(in_words(heading)))


def heads_measures(heading: str) -> bool:
    """Tell whether a heading says that its values are different measures, as Scenario and Currency do."""
    return bool(_MEASURE.search(in_words(heading)))


def heads_kinds(heading: str) -> bool:
    """Tell whether a heading sorts entries by kind, as Type does. One of the kinds may undo another."""
    return bool(_KIND.search(in_words(heading)))


def names_one_measure(heading: str) -> bool:
    """Tell whether a heading says what its amounts are, as Sales does and Amount does not."""
    return len(_AMOUNT.findall(in_words(heading))) == 1


def names_a_currency(text: str) -> bool:
    return bool(_CURRENCY.search(in_words(text)))


def are_currencies(names: Sequence[str]) -> bool:
    return all(_CURRENCY.fullmatch(folded(name)) for name in names if name) and sum(map(bool, names)) > 1


def are_slices(names: Sequence[str]) -> bool:
    """Tell whether most of some values name themselves as parts of a business, as North and Store 12 do."""
    return 2 * sum(bool(_PLACE.fullmatch(folded(name)) or heads_slices(name)) for name in names) > len(names)


def are_places_or_a_series(names: Sequence[str]) -> bool:
    """Tell whether values are surely parts of a business. Office rent and Card fees have the words, but are costs.

    Most must be places or be numbered, as Store 12 is, or all must have one word, as Leeds store and York store do.
    """
    plain = [folded(name) for name in names if name and not says_total(name)]
    found = [match[0] if (match := _SLICE.search(name)) else "" for name in plain]
    numbered = [word and _SERIAL.fullmatch(name.replace(word, "")) for name, word in zip(plain, found, strict=True)]
    sure = sum(bool(serial or _PLACE.fullmatch(name)) for name, serial in zip(plain, numbered, strict=True))
    return 2 * sure > len(plain) or (len(set(found)) == 1 and all(found))


def is_version(name: str) -> bool:
    return bool(_VERSION.fullmatch(folded(name)))


def is_actual(name: str) -> bool:
    return is_version(name) and "actual" in folded(name)


def is_deduction(name: str) -> bool:
    return bool(_DEDUCTION.search(folded(name)))


def are_income_and_costs(heading: str, names: Iterable[str]) -> bool:
    """Tell whether some values are named as at least two of income, costs and profit."""
    return len(set(line_kinds(heading, names).values()) - {""}) > 1


def may_be_measures(heading: str, names: Collection[str]) -> bool:
    return are_income_and_costs(heading, names) or not (heads_slices(heading) or are_slices(list(names)))


def line_kinds(heading: str, names: Iterable[str]) -> dict[str, str]:
    """Return "income", "cost", "profit" or nothing for each name. A customer's name is none of these."""
    if _PARTY.search(folded(heading)):
        return dict.fromkeys(names, "")
    kinds = {name: _kind(folded(name)) for name in names}
    classes = {name: name[0] for name in kinds if _CODE.match(name)}
    # In the commonest charts of accounts, 4000 is income and 5000 on are costs. Customers' numbers start lower.
    if ACCOUNTS.search(heading) and min(classes.values(), default="") >= "4":
        costly = {digit for name, digit in classes.items() if kinds[name] == "cost"}
        by_class = dict.fromkeys("567", "cost") if costly else {}
        # Codes that all start with 4 show nothing, since returns and discounts are among them.
        if "4" in classes.values() and not set("567").isdisjoint(classes.values()):
            by_class = {"4": "income", **dict.fromkeys("567", "cost")}
        if "4" not in costly:
            kinds |= {name: kinds[name] or by_class.get(digit, "") for name, digit in classes.items()}
    return kinds


def _kind(name: str) -> str:
    """Return "income", "cost", "profit" or empty text for an account's name.

    The first part of the name that has a keyword decides ("Sales: payroll" is income), and within that part the last
    keyword ("Sales costs" is a cost).
    """
    if _PROFIT.search(name) and not name.startswith("other"):
        return "profit"
    for part in re.split(r":| - |\(", name):
        if words := list(_LINE.finditer(part)):
            return "income" if words[-1]["income"] or _BILLED_ON.search(name) else "cost"
    return ""
