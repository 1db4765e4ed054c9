"""A first guess at what an account is. It fills a draft for the user to check, and never decides a figure."""

import re
from collections.abc import Iterable, Mapping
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
_BY_NAME = "its name"
_LONG_CODE = re.compile(r"\d{4}")
_CODE = re.compile(r"^\d[\d.-]*\b[\s:·\u2013-]*")


class Guess(NamedTuple):
    line: str
    kind: str
    """Empty where the user must choose."""
    basis: str


def guesses(accounts: Iterable[str], names: Mapping[str, str]) -> dict[str, Guess]:
    """Guess by each account's words, then by its code. Where neither tells, or they disagree, there is no Kind."""
    found = {account: _guess(account, names.get(account, "")) for account in accounts}
    return found | _by_class(found)


def _by_class(found: Mapping[str, Guess]) -> dict[str, Guess]:
    """Return the guesses that codes overrule or put in doubt, in a chart whose names mostly agree with `_CLASSES`.

    A name does not tell the balance sheet from the P&L: Insurance may be an accrual, and Raw materials a stock.
    Nor does it tell what is below EBITDA, which such a chart often keeps after its classes.
    """
    named = {
        account: guess
        for account, guess in found.items()
        if guess.basis == _BY_NAME and _LONG_CODE.match(account) and not mentions_total(folded(guess.line))
    }
    classed = {account: kind for account in named if (kind := _class_of(account))}
    odd = [account for account, kind in classed.items() if (kind == IGNORE) != (named[account].kind == IGNORE)]
    if _ODD_ONE_IN * len(odd) > len(classed):
        return {}
    overruled = [account for account in odd if classed[account] == IGNORE and named[account].kind != INCOME]
    doubted = odd
    if any(kind == named[account].kind == INCOME for account, kind in classed.items()):
        doubted = odd + [each for each in named if each not in classed and named[each].kind not in (OTHER, IGNORE)]
    return {
        account: Guess(named[account].line, "", f"unsure: its name suggests {named[account].kind}, but not its code")
        for account in doubted
    } | {account: Guess(named[account].line, IGNORE, "its code") for account in overruled}


def _class_of(account: str) -> str | None:
    return _CLASSES.get(account[0]) if _LONG_CODE.match(account) else None


def _guess(account: str, name: str) -> Guess:
    line, words = name or _CODE.sub("", account) or account, folded(f"{account} {name}")
    kind = IGNORE if mentions_total(words) else next((kind for kind, cue in _WORDS if re.search(cue, words)), None)
    if kind:
        return Guess(line, kind, _BY_NAME)
    if kind := _class_of(account):
        # Depreciation, interest and tax are often coded among the expenses.
        return Guess(
            line, kind, "its code alone: choose other if it is below EBITDA" if kind == EXPENSE else "its code"
        )
    return Guess(line, "", "unsure: neither its name nor its code tells")


def sounds_earned(name: str) -> bool:
    """Tell whether an account below EBITDA is named as income is, such as "Interest received"."""
    return bool(_EARNED.search(folded(name)))
