"""Everything outside a table's cells that has to follow it: formulas, names, charts, rules and its own definition."""

import re
from functools import partial
from html import escape

from xlfuncs.workbook.addresses import Area, Position
from xlfuncs.workbook.model import Model, Sheet
from xlfuncs.workbook.parser.parser import Unreadable, moved
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.chart_cache import chart_parts
from xlfuncs.workbook.xlsx.elements import element, without_empty
from xlfuncs.workbook.xlsx.package import Package, prefix_of
from xlfuncs.workbook.xlsx.reader import main_part
from xlfuncs.workbook.xlsx.table_resize.change import Change

_P = markup.ANY_PREFIX
_FORMULA = re.compile(rf"(<{_P}(?:f|formula[12]?|calculatedColumnFormula|totalsRowFormula)\b[^>/]*>)([^<]+)")
_CELL_FORMULA = re.compile(rf"<({_P}f)\b([^>/]*)(?:/>|>[^<]*</\1>)")
_NAME = re.compile(rf"(<{_P}definedName\b[^>]*>)([^<]+)")
_RULE = re.compile(rf"<({_P}(?:conditionalFormatting|dataValidation|ignoredError))\b(?:[^>]*/>|.*?</\1>)", re.DOTALL)
_RULE_AREAS = re.compile(r'(\bsqref="|:sqref>)([^"<]*)')
_RULE_COUNT = re.compile(rf'(<{_P}dataValidations\b[^>]*?) count="\d+"')
_CHART_SOURCE = re.compile(rf"(<{_P}(?:f|sqref)\b[^>/]*>)([^<]+)")
_PIVOT_SOURCE = re.compile(rf"(<{_P}worksheetSource)\b([^>]*?)/>")


def followed_parts(package: Package, model: Model, change: Change) -> dict[str, str]:
    """Return the parts that change. The table's own cells are as they were."""
    main = main_part(package)
    parts = {main: _NAME.sub(partial(_name, change), package.text(main))}
    for sheet in model.sheets:
        if sheet.part:
            parts[sheet.part] = _rules(_cells(package.text(sheet.part), sheet, change), sheet, change)
    for table in model.tables.values():
        local = table.sheet == change.old.sheet
        parts[table.part] = _formulas(package.text(table.part), change, local=local, filled=True)
    parts[change.old.part] = _definition(parts[change.old.part], change)
    for part in chart_parts(package):
        parts[part] = _CHART_SOURCE.sub(partial(_following, change, local=False, series=True), package.text(part))
    for part in package.parts:
        if re.fullmatch(r".*/pivotCacheDefinition\d*\.xml", part):
            parts[part] = _PIVOT_SOURCE.sub(partial(_pivot_source, change), package.text(part))
    return {part: xml for part, xml in parts.items() if xml != package.text(part)}


def _following(change: Change, match: re.Match[str], /, **how: bool) -> str:
    text = markup.unescaped(match[2])
    new = change.formula(text, **how)
    return match[0] if new == text else match[1] + escape(new, quote=False)


def _formulas(xml: str, change: Change, **how: bool) -> str:
    return _FORMULA.sub(lambda match: _following(change, match, **how), xml)


def _name(change: Change, match: re.Match[str]) -> str:
    return _following(change.over_neighbours() if "_xlnm." in match[1] else change, match, local=False)


def _pivot_source(change: Change, match: re.Match[str]) -> str:
    found = markup.attributes(match[2])
    if "ref" not in found or markup.unescaped(found.get("sheet", "")) != change.sheet or "r:id" in found:
        return match[0]
    area = change.area(Area.parse(found["ref"])) or found["ref"]
    return f"{match[1]}{markup.format_attributes(found | {'ref': str(area)})}/>"


def text_at(sheet: Sheet, position: Position, target: Position | None = None) -> str | None:
    """Return a cell's formula, as it reads there or copied to another cell."""
    formula = sheet.formulas.get(position)
    try:
        return moved(formula.text, formula.origin, target or position) if formula else None
    except (Unreadable, RecursionError):
        return sheet.formulas[position].text


def _cells(xml: str, sheet: Sheet, change: Change) -> str:
    local, table = sheet.name == change.sheet, change.old.area
    signs = [re.escape(change.sheet.replace("'", "''")) + "'?!"]
    signs += [re.escape(change.old.name) + r"\["] * (not set(change.old.columns) <= set(change.new.columns))
    may_follow = re.compile("|".join(signs), re.IGNORECASE).search
    texts, rewritten = {}, set()
    for (row, column), formula in sheet.formulas.items():
        if local and table.holds(row, column):
            rewritten.add(formula.origin)
        elif (local or may_follow(formula.text)) and (text := text_at(sheet, (row, column))):
            new = change.formula(text, local=local)
            if new != text and any(text_at(sheet, (row + step, column), (row, column)) == text for step in (-1, 1)):
                new = change.formula(text, local=local, filled=True)
            if new != text:
                texts[row, column] = new
                rewritten.add(formula.origin)
    pieces, done = [], 0
    for position, start, _, end in sheet.slots if rewritten else ():
        shared = sheet.formulas.get(position)
        # Once one cell of a shared formula is rewritten, each of the others needs its own text.
        if shared and shared.origin in rewritten and not (local and table.holds(*position)):
            tag = _CELL_FORMULA.search(xml, start, end)
            assert tag
            text = escape(texts.get(position) or text_at(sheet, position) or "", quote=False)
            pieces.append(f"{xml[done : tag.start()]}<{tag[1]}{'' if 'shared' in tag[2] else tag[2]}>{text}</{tag[1]}>")
            done = tag.end()
    return "".join([*pieces, xml[done:]])


def _rules(xml: str, sheet: Sheet, change: Change) -> str:
    """Update what comes after a sheet's cells: validations, conditional formats and sparklines."""

    def rule(match: re.Match[str]) -> str:
        new = _RULE_AREAS.sub(lambda areas: areas[1] + change.covered(areas[2]), match[0])
        return new if all(areas for _, areas in _RULE_AREAS.findall(new)) else ""

    def formulas(piece: re.Match[str]) -> str:
        # A rule's formula is written for its first cell, and is filled down if the rule covers more rows.
        areas = " ".join(areas for _, areas in _RULE_AREAS.findall(piece[0]))
        filled = len(set(re.findall(r"\d+", areas))) > 1 or (local and bool(areas) and change.covered(areas) != areas)
        return _formulas(piece[0], change, local=local, filled=filled)

    local, end = sheet.name == change.sheet, xml.rfind("sheetData")
    rest = re.sub(f"{_RULE.pattern}|{_FORMULA.pattern}", formulas, xml[end:], flags=re.DOTALL)
    if local:
        rest = _RULE_COUNT.sub(r"\1", _RULE.sub(rule, rest))
        rest = without_empty(rest, "dataValidations", "conditionalFormattings", "ignoredErrors")
    return xml[:end] + rest


def _definition(xml: str, change: Change) -> str:
    """Return the table's own part with its new area and columns, and without filters that would hide new rows."""
    p, new = prefix_of(xml), change.new
    for tag, area in ("table", new.area), ("autoFilter", new.area._replace(bottom=new.body.bottom)):
        xml = re.sub(rf'(<{p}{tag}\b[^>]*?\sref=")[^"]*', rf"\g<1>{area}", xml, count=1)
    xml = re.sub(r'\sinsertRow="\w+"', "", element("filterColumn", "sortState").sub("", xml))
    if new.columns == change.old.columns:
        return xml
    old = dict(zip(change.old.area.columns, element("tableColumn").finditer(xml), strict=True))
    last_id, columns = max(int(markup.attributes(tag["attributes"])["id"]) for tag in old.values()), []
    for number, (column, name) in enumerate(zip(new.area.columns, new.columns, strict=True), last_id + 1):
        like = old[change.format_sources[column]]
        found, inside = markup.attributes(like["attributes"]), like["inside"] or ""
        if not change.keeps(column):
            found, inside = {key: value for key, value in found.items() if key.endswith("DxfId")}, ""
            found["id"] = str(number)
        heading = markup.encoded(name).replace('"', "&quot;").replace("\n", "_x000a_").replace("\t", "_x0009_")
        columns.append(
            f"<{p}tableColumn{markup.format_attributes(found | {'name': heading})}>{inside}</{p}tableColumn>"
        )
    start, end = xml.index(f"<{p}tableColumns"), xml.index(f"</{p}tableColumns>")
    return f'{xml[:start]}<{p}tableColumns count="{len(columns)}">{"".join(columns)}{xml[end:]}'
