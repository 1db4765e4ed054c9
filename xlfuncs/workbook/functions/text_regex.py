"""REGEXTEST, REGEXEXTRACT and REGEXREPLACE.

IronCalc does the matching, in time that grows only with the text, where Python's `re` can backtrack without end. So
it lacks lookaround and backreferences, which Excel's PCRE2 has, and such a pattern is not calculated.
"""

import re

from xlfuncs.cells.values import VALUE, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.coercion import to_text
from xlfuncs.workbook.functions.ironcalc import call_ironcalc
from xlfuncs.workbook.functions.operands import Array, NotCalculated, Refused
from xlfuncs.workbook.functions.registry import function
from xlfuncs.workbook.functions.text_joining import Flag

_MOST_WORK = 50_000_000  # Each character may be replaced, and the whole result is in memory before it is measured.


def _matched(name: str, text: str, pattern: str, any_case: bool, *more: Value | int) -> Value | Array:
    found = call_ironcalc(name, text, "(?i)" + pattern if any_case else pattern, *more)
    if isinstance(found, FormulaError) and found.code == VALUE.code:
        raise NotCalculated(f'{name} cannot use "{pattern}". Check it, and use no lookaround or backreference')
    return found


@function("REGEXTEST")
def regex_test(text: str, pattern: str, any_case: Flag = False) -> bool:
    return _matched("REGEXTEST", text, pattern, any_case) is True


@function("REGEXEXTRACT")
def regex_extract(text: str, pattern: str, mode: int = 0, any_case: Flag = False) -> Value | Array:
    """Return the first match (mode 0), all matches (1), or the groups of the first match (2)."""
    if mode not in (0, 1, 2):
        raise VALUE
    # IronCalc gives a group for the first match and has no mode for groups, so only its list of all matches is used.
    matches = _matched("REGEXEXTRACT", text, pattern, any_case, 1)
    if mode == 1 or isinstance(matches, FormulaError):
        return matches
    if mode == 0:
        return matches.cell(0, 0) if isinstance(matches, Array) else matches
    try:
        count = re.compile(pattern).groups
    except re.error:
        count = 0
    if not count:
        raise NotCalculated(f'REGEXEXTRACT finds no group in the pattern "{pattern}". Put each in plain brackets')
    whole_text = rf"\A(?s:.*?)(?:{pattern})(?s:.*)"
    groups = [_matched("REGEXREPLACE", text, whole_text, any_case, f"${{{group + 1}}}") for group in range(count)]
    return Array([group if isinstance(group, str) else "" for group in groups], 1, count)


@function("REGEXREPLACE")
def regex_replace(text: str, pattern: str, replacement: str, occurrence: int = 0, any_case: Flag = False) -> str:
    if occurrence:
        raise NotCalculated("REGEXREPLACE replaces only all matches. Leave out its occurrence")
    if "$" in re.sub(r"\$(?:\$|\d|\{\w+})", "", replacement):
        raise NotCalculated(f'a $ in the replacement "{replacement}" names no group. For a dollar sign, write $$')
    if len(text) * len(replacement) > _MOST_WORK:
        raise Refused(
            f"REGEXREPLACE could write {len(text) * len(replacement):,} characters. Use a shorter replacement"
        )
    # IronCalc would read $1st as a group named 1st.
    braced = re.sub(r"\$(\$|\d+)", lambda found: "$$" if found[1] == "$" else f"${{{found[1]}}}", replacement)
    return to_text(_matched("REGEXREPLACE", text, pattern, any_case, braced))
