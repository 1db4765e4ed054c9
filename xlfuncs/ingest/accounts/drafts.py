"""Asking for an accounts file, with a draft of it to check."""

import csv
import io
import re
from collections.abc import Mapping

from xlfuncs.ingest.accounts.chart import HEADINGS, IGNORE, NO_ACCOUNT, ChartOfAccounts
from xlfuncs.ingest.accounts.guesses import guesses
from xlfuncs.ingest.questions import Question, Questions

DRAFT_ANSWER = ("--accounts", "accounts.csv")
"""The answer to a question that comes with a draft, once the user has checked it and saved it under that name."""

_KEPT_BY_EXCEL = re.compile(
    r"[1-9]\d{0,10}|(?!(?:true|false)$)[^\W\d]\D*|\d{3,}[\d.-]*[ :·-]+[^\W\d]{4}.*", re.I | re.S
)
"""Plain codes, words with no digits, and a code before words. Anything else might become a formula, date or number."""


def draft(
    totals: Mapping[str, float], names: Mapping[str, str] | None = None, chart: ChartOfAccounts | None = None
) -> str:
    """Return an accounts file as CSV, with a guess at each account's Line and Kind. An unsure Kind is blank.

    `names` are the words for accounts that are bare codes. The rows of an earlier `chart` come first, unchanged.
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*HEADINGS, "Total", "Guessed from", "Name"])
    for entry in chart.entries if chart else ():
        writer.writerow([_as_text(entry.account), _as_text(entry.line), entry.kind, "", "", ""])
    for account, (line, kind, basis) in sorted(guesses(totals, names or {}).items()):
        cells = _as_text(account or NO_ACCOUNT), "" if kind == IGNORE else _as_text(line or NO_ACCOUNT)
        name = _as_text((names or {}).get(account, ""))
        writer.writerow([*cells, kind, round(float(totals[account]), 2), basis, name])
    return text.getvalue()


def _as_text(text: str) -> str:
    """Put an apostrophe before text that Excel would change as it opens a CSV file. `read_chart` takes it off."""
    return text if not text or text == NO_ACCOUNT or _KEPT_BY_EXCEL.fullmatch(text) else f"'{text}"


def ask_for_accounts(
    questions: Questions,
    why: str,
    totals: Mapping[str, float],
    *other_answers: list[str],
    names: Mapping[str, str] | None = None,
    chart: ChartOfAccounts | None = None,
    column: str | None = None,
) -> None:
    """Ask what each account is, and attach a draft. `why` is a sentence, and `column` is the accounts' heading."""
    questions.draft = questions.draft or draft(totals, names, chart)
    named = ["--column", f"Account={column}"] if column and column.casefold() != "account" else []
    values = sorted(totals.items(), key=lambda pair: -abs(pair[1]))
    text = f"{why} In the draft of an accounts file, check each Line and Kind, fill any blank Kind, and keep it."
    questions.ask(Question(text, values, [[*DRAFT_ANSWER, *named], *other_answers]))
