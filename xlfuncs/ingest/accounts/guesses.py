"""A first guess at what an account is. It fills a draft for the user to check, and never decides a figure."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from xlfuncs.cells.total_labels import mentions_total
from xlfuncs.ingest.accounts.chart import COST_OF_SALES, DEDUCTION, EXPENSE, IGNORE, INCOME, OTHER
from xlfuncs.ingest.parsing.text import folded

_WORDS = [
    (IGNORE, r"(?:gross|net|operating) (?:profit|margin|loss|income)|ebit|receivable|payable|accrued|accumulated"
             r"|prepaid|deferred|unearned|retained|equity|debtors|creditors|\bvat\b|sales tax|umsatzsteuer|vorsteuer"),
    (OTHER, r"interest|depreciation|amorti[sz]ation|(?:income|corporat\w+) tax|exchange (?:gain|loss)|zins|abschreib"),
    (COST_OF_SALES, r"costs? of (?:sales|goods|revenue)|cogs|purchase|materials?\b|direct (?:cost|labo)|warenein"),
    (DEDUCTION, r"returns?\b|discount|rebate|refund|skont|rabatt|schmälerung"),
    (EXPENSE, r"expens|costs?\b|salar|wages|payroll|\brent\b(?! income)|charges|commission|marketing|advertis|travel"
              r"|insurance|utilit|aufwand|kosten|miete|löhne|gehälter"),
    (INCOME, r"revenue|sales|income|turnover|umsatz|erlös|erträge|ventes|ventas|ingresos|omzet"),
    (IGNORE, r"\bbank\b|\bcash\b|checking|savings|inventory|loan|capital|asset|liabilit|forderung|verbindlich|kasse"),
]  # fmt: skip
"""The first that fits decides, so that "Cost of sales" and "Sales returns" are not taken for sales."""
_CLASSES = {"1": IGNORE, "2": IGNORE, "3": IGNORE, "4": INCOME, "5": COST_OF_SALES, "6": EXPENSE, "7": EXPENSE}
"""The first digit of a code of four digits or more, in the commonest British and American charts."""
_ODD_ONE_IN = 8
"""A chart has those classes if at most one name in eight is at odds with its code. Some put costs under 2 or 3."""
_EARNED = re.compile(r"income(?! tax)|received|earned|gain|revenue|ertr[aä]g")
_CODE = re.compile(r"^\d[\d.-]*\b[\s:·\u2013-]*")


class Guess(NamedTuple):
    line: str
    kind: str
    basis: str


def guesses(totals: Mapping[str, float], names: Mapping[str, str]) -> dict[str, Guess]:
    """Guess by each account's words, then by its code. Failing both, the largest is income if no other is."""
    found = {account: _guess(account, names.get(account, "")) for account in totals}
    found |= _by_class(found)
    unknown = [account for account, guess in found.items() if not guess.basis]
    if unknown and all(guess.kind != INCOME for guess in found.values()):
        largest = max(unknown, key=lambda account: abs(totals[account]))
        found[largest] = found[largest]._replace(kind=INCOME, basis="its size alone")
    return found


def _by_class(found: Mapping[str, Guess]) -> dict[str, Guess]:
    """Return the guesses that codes overrule, in a chart whose names mostly agree with the classes of `_CLASSES`.

    A name does not tell the balance sheet from the P&L: Insurance may be an accrual, and Raw materials a stock.
    """
    named = {
        account: kind
        for account, guess in found.items()
        if guess.basis == "its name" and (kind := _class_of(account)) and not mentions_total(folded(guess.line))
    }
    odd = {account: kind for account, kind in named.items() if (kind == IGNORE) != (found[account].kind == IGNORE)}
    if _ODD_ONE_IN * len(odd) > len(named):
        return {}
    return {
        account: Guess(found[account].line, IGNORE, "its code")
        for account in odd
        if odd[account] == IGNORE and found[account].kind != INCOME
    }


def _class_of(account: str) -> str | None:
    return _CLASSES.get(account[0]) if re.match(r"\d{4}", account) else None


def _guess(account: str, name: str) -> Guess:
    line, words = name or _CODE.sub("", account) or account, folded(f"{account} {name}")
    kind = IGNORE if mentions_total(words) else next((kind for kind, cue in _WORDS if re.search(cue, words)), None)
    if kind:
        return Guess(line, kind, "its name")
    if kind := _class_of(account):
        return Guess(line, kind, "its code")
    return Guess(line, EXPENSE, "")


def sounds_earned(name: str) -> bool:
    """Tell whether an account below EBITDA is named as income is, such as "Interest received"."""
    return bool(_EARNED.search(folded(name)))
