"""RAND and RANDBETWEEN, written as draws, so that the seed controls them and a tornado can swing them."""

import re
from dataclasses import replace

from xlfuncs.workbook.model import Formula, Model, Sheet

_QUOTED = r""""[^"]*"|'[^']*'|\[(?:[^][]|\[[^][]*\])*\]|\{(?:[^}"]|"[^"]*")*\}"""
_PARTS = re.compile(rf"{_QUOTED}|(?<![\w.])(?:RAND\(\s*\)|RANDBETWEEN\()|[(),]", re.IGNORECASE)


def with_rand_as_draws(model: Model) -> Model:
    """Return the model, or a copy if anything has to change."""
    sheets = [*map(_sheet, model.sheets)]
    return (
        model
        if all(new is old for new, old in zip(sheets, model.sheets, strict=True))
        else replace(model, sheets=sheets)
    )


def _sheet(sheet: Sheet) -> Sheet:
    changed = {at: replace(each, text=_as_draws(each.text)) for at, each in sheet.formulas.items() if _may_draw(each)}
    return replace(sheet, formulas=sheet.formulas | changed) if changed else sheet


def _may_draw(formula: Formula) -> bool:
    """Say whether to rewrite a formula. A legacy array is left to be refused, as Excel may call RAND for each cell."""
    is_old_array = formula.kind == "fixed" and formula.area is not None and formula.area.size > 1
    return "RAND" in formula.text.upper() and not is_old_array


def _as_draws(text: str) -> str:
    """Rewrite the calls as @RISK's draws, which like RAND do not make a formula an array formula.

    RANDBETWEEN's bounds are rounded inwards.
    """
    is_between = [False]  # for each bracket that is open

    def changed(match: re.Match[str]) -> str:
        part = match[0].upper()
        if part.startswith("RAND("):
            return "_xll.RiskUniform(0,1)"
        if part in ("(", "RANDBETWEEN("):
            is_between.append(part != "(")
            return "_xll.RiskIntUniform(-INT(-(" if is_between[-1] else "("
        if part == "," and is_between[-1]:
            return ")),INT("
        if part == ")" and len(is_between) > 1 and is_between.pop():
            return "))"
        return match[0]

    return _PARTS.sub(changed, text)
