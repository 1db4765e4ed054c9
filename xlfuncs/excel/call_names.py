"""Renames our calls so that they reach this add-in. The text is a formula as Excel shows it, with an add-in's path."""

import re

from xlfuncs.workbook.parser.udf_names import our_formula

# Texts, quoted sheets and tables' columns are matched too, so that nothing inside them is taken for a call.
_TOKEN = re.compile(
    r"""(?:(?P<book>'(?:[^']|'')*'|(?:\[[^\[\]]*\])?[\w.]*)!)?(?P<call>[\w.]+)\(
    | "(?:[^"]|"")*" | '(?:[^']|'')*' | \[(?:[^\[\]']|'.)*\] | [\w.]+""",
    re.VERBOSE,
)


def for_addin(formula: str, addin: str, even_if_plain: bool, qualify: bool) -> str:
    """Return the formula to enter so that it calls the add-in of this file name, or "" to leave it alone.

    `qualify` names the add-in in each call, for a workbook that may have a MAPE of its own.
    """
    plain = False

    def rename(token: re.Match[str]) -> str:
        nonlocal plain
        stored = (token["call"] or "").upper()
        name = our_formula(token["book"], stored)
        if name is None:
            return token[0]
        if stored == name and not token["book"]:
            plain = True
            return token[0]
        return f"{addin}!{name}(" if qualify else f"{name}("

    renamed = _TOKEN.sub(rename, formula)
    return renamed if renamed != formula or (plain and even_if_plain) else ""
