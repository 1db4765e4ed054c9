"""From a package to a model."""

import re
from collections import defaultdict
from datetime import datetime
from functools import lru_cache
from pathlib import PureWindowsPath

from xlfuncs.cells.dates import DAY_ZERO, serial
from xlfuncs.cells.values import Value
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.workbook.addresses import Area, Position
from xlfuncs.workbook.model import MAX_CELLS, Formula, Model, Sheet, Table, WhatIf
from xlfuncs.workbook.xlsx import markup, metadata
from xlfuncs.workbook.xlsx.external_links import external_links
from xlfuncs.workbook.xlsx.macros import macro_functions
from xlfuncs.workbook.xlsx.markup import attributes, is_on
from xlfuncs.workbook.xlsx.package import Package, prefix_of
from xlfuncs.workbook.xlsx.pivots.reading import read_pivots
from xlfuncs.workbook.xlsx.queries import Queries
from xlfuncs.workbook.xlsx.rich_errors import error_marks
from xlfuncs.workbook.xlsx.sheet_rows import checked_column, column_of, rows
from xlfuncs.workbook.xlsx.sources import read_loaded_tables

_AT_RISKS_SHEET = re.compile(r"RiskSerializationData\d*|rsklibSimData")
"""@RISK keeps its windows and results on these hidden sheets. Their formulas are no part of the model."""


def main_part(package: Package) -> str:
    part = package.first_related("", "officeDocument")
    if part is None or not part.endswith(".xml") or not package.root_tag(part).endswith("}workbook"):
        raise InputError(f"{package.name} is not an .xlsx or .xlsm workbook. Open it in Excel and save it as one.")
    return part


def read(package: Package) -> Model:
    try:
        return _Reader(package).model
    except InputError:
        raise
    except (LookupError, ValueError, SyntaxError) as error:
        raise package.damaged(f"it holds something that no workbook can ({error})") from None


@lru_cache(maxsize=4096)
def _kind(others: str) -> str | None:
    """Return a cell's type, or None for a plain number: one with no rich value (vm) behind it."""
    found = attributes(others)
    kind = found.get("t", "n")
    return None if kind == "n" and "vm" not in found else kind


class _Reader:
    def __init__(self, package: Package) -> None:
        self.package = package
        main = main_part(package)
        root = package.tree(main)
        parts = package.related(main, "worksheet")
        self.model = model = Model(
            [
                Sheet(markup.decoded(sheet.attrib["name"]), parts.get(link))
                for sheet in root.iterfind("{*}sheets/{*}sheet")
                for link in [next(value for key, value in [*sheet.items(), ("}id", "")] if key.endswith("}id"))]
            ]
        )
        for name in root.iterfind("{*}definedNames/{*}definedName"):
            scope = int(name.attrib["localSheetId"]) if "localSheetId" in name.attrib else None
            model.names[scope, name.attrib["name"].upper()] = name.attrib["name"], name.text or "#REF!"
        model.file_name = PureWindowsPath(package.name).name  # It takes either kind of slash.
        model.macros = macro_functions(package, main)
        model.links = tuple(link.target for link in external_links(package, main))
        if (view := root.find("{*}bookViews/{*}workbookView")) is not None:
            model.active_sheet = int(view.get("activeTab", 0))
        model.date1904 = any(is_on(tag.get("date1904")) for tag in root.iterfind("{*}workbookPr"))
        for settings in root.iterfind("{*}calcPr"):
            model.iterations = int(settings.get("iterateCount", 100)) if is_on(settings.get("iterate")) else 0
            model.max_change = float(settings.get("iterateDelta", 0.001))
            model.trusts_stored = not is_on(settings.get("fullCalcOnLoad"))
            model.rounds_as_displayed = not is_on(settings.get("fullPrecision", "1"))
        if root.find("{*}fileVersion[@appName='Calc']") is not None:
            model.trusts_stored = False  # LibreOffice lacks the same add-ins as we do, and IFERROR hides that
        self.strings = dict(enumerate(self._shared_strings(package.first_related(main, "sharedStrings"))))
        self.dynamic_marks = metadata.dynamic_marks(package, main)
        self.error_marks = error_marks(package, main)
        self.cells = 0
        for part in parts.values():
            self._count(_filled_cells(package.parts.get(part, b"")))
        for number, sheet in enumerate(model.sheets):
            if sheet.part:
                self._read_sheet(sheet, package.text(sheet.part))
                if _AT_RISKS_SHEET.fullmatch(sheet.name):
                    sheet.values |= sheet.stored
                    sheet.formulas, sheet.stored, sheet.slots = {}, {}, []
                for part in package.related(sheet.part, "table").values():
                    self._read_table(number, part)
        queries = Queries(package, main)
        model.pivot_caches, model.pivots = read_pivots(package, main, queries, model)
        model.loaded_tables = read_loaded_tables(package, queries, model)

    def _count(self, cells: int) -> None:
        self.cells += cells
        if self.cells > MAX_CELLS:
            raise InputError(
                f"{self.package.name} is over the limit of {MAX_CELLS:,} filled cells. Split the workbook."
            )

    def _shared_strings(self, part: str | None) -> list[str]:
        if part is None:
            return []
        xml = self.package.text(part)
        p = prefix_of(xml)
        return [markup.rich_text(item) for item in re.findall(rf"<{p}si\b[^>/]*(?:/>|>(.*?)</{p}si>)", xml, re.DOTALL)]

    def _read_table(self, sheet: int, part: str) -> None:
        root = self.package.tree(part)
        name, area = root.get("displayName") or root.attrib["name"], Area.parse(root.attrib["ref"])
        columns = [markup.decoded(tag.attrib["name"]) for tag in root.iterfind("{*}tableColumns/{*}tableColumn")]
        edges = int(root.get("headerRowCount", 1)), int(root.get("totalsRowCount", 0))
        if len(columns) != len(area.columns) or not area.fits_a_sheet or not 0 <= sum(edges) <= len(area.rows):
            raise ValueError(f"the table {name} in {area}")
        self.model.tables[name.upper()] = Table(name, part, sheet, area, columns, *edges)
        if root.find("{*}autoFilter/{*}filterColumn/*") is not None:
            self.model.sheets[sheet].filtered = True

    def _read_sheet(self, sheet: Sheet, xml: str) -> None:
        p = prefix_of(xml)
        if not re.search(rf"<{p}sheetData\b", xml):
            raise ValueError(f"no list of cells on {sheet.name}")
        marked = self._read_cells(sheet, xml, p)
        self._set_results_apart(sheet, marked)
        after = xml[xml.rfind(f"</{p}sheetData>") :]
        sheet.merged = [Area.parse(attributes(tag)["ref"]) for tag in re.findall(rf"<{p}mergeCell\b([^>]*)", after)]
        sheet.filtered = f"<{p}filterColumn" in after

    def _read_cells(self, sheet: Sheet, xml: str, p: str) -> list[Formula]:
        """Fill the sheet, and return the formulas that may be arrays."""
        cells, formulas, values = markup.cell_pattern(p).finditer, sheet.formulas, sheet.values
        add_slot, marked = sheet.slots.append, []
        shared: dict[str, list[Position]] = defaultdict(list)
        for row, tag, end in rows(xml):
            if "hidden" in tag[1] and is_on(attributes(tag[1]).get("hidden")):
                sheet.hidden_rows.add(row)
            column = 0
            for cell in cells(xml, tag.end(), end):
                letters, others, marks, text, _, raw, rest = cell.groups()
                column = checked_column(letters) if letters else column_of(others, column)
                position = row, column
                kind = _kind(others) if others else None
                value = (float(raw) if raw else None) if kind is None else self._value(kind, raw, rest, others)
                if not (marks or text):
                    if value is not None:
                        values[position] = value
                    continue
                if text and ("&" in text or "\r" in text):
                    text = markup.unescaped(text)
                formula = formulas[position] = Formula(text or "", position)
                add_slot((position, cell.start(), None if kind else cell.end(5), cell.end()))
                if marks and (found := attributes(marks)).get("t") == "shared":
                    shared[found["si"]].append(position)
                elif marks:
                    self._describe(formula, found, attributes(others))
                    marked.append(formula)
                if value is not None:
                    sheet.stored[position] = value
        _share(sheet, shared)
        return marked

    def _value(self, kind: str, raw: str | None, rest: str | None, others: str) -> Value:
        if kind == "inlineStr" and rest:
            return markup.rich_text(rest)
        if not raw:
            return "" if kind == "str" and raw is not None else None
        if kind == "n":
            return float(raw)
        if kind == "s":
            return self.strings[int(raw)]
        if kind == "b":
            return is_on(raw.strip())
        if kind == "e":
            return FormulaError(code=self.error_marks.get(attributes(others).get("vm", ""), raw.strip()))
        if kind == "d":
            moment = datetime.fromisoformat(raw if "-" in raw else f"{DAY_ZERO.date()}T{raw.lstrip('T')}")
            return serial(moment, self.model.date1904 and "-" in raw)
        return markup.decoded(markup.unescaped(raw))

    def _describe(self, formula: Formula, found: dict[str, str], marks: dict[str, str]) -> None:
        kind = found.get("t")
        if kind == "array":
            formula.kind = "dynamic" if marks.get("cm") in self.dynamic_marks else "fixed"
            formula.area = Area.parse(found["ref"]) if "ref" in found else Area.sized(*formula.origin)
        elif kind == "dataTable":
            formula.kind, formula.area = "table", Area.parse(found["ref"])
            first, second = (
                Area.parse(found[key])[:2] if found.get(key) and not is_on(found.get(deleted)) else None
                for key, deleted in (("r1", "del1"), ("r2", "del2"))
            )
            if is_on(found.get("dt2D")):
                formula.inputs = WhatIf(first, second) if first and second else None
            elif first:
                formula.inputs = WhatIf(first, None) if is_on(found.get("dtr")) else WhatIf(None, first)

    def _set_results_apart(self, sheet: Sheet, marked: list[Formula]) -> None:
        """Move the other cells of each array to the stored results. The file holds them as if they had been typed."""
        for anchor, area in [(formula.origin, formula.area) for formula in marked if formula.area]:
            if area[:2] != anchor or not area.fits_a_sheet:
                raise ValueError(f"the array {area} on {sheet.name}")
            self._count(max(area.size - 1 - len(sheet.values), 0))
            for position in area.positions():
                if position in sheet.values:
                    sheet.stored[position] = sheet.values.pop(position)
                elif position in sheet.formulas and not sheet.formulas[position].text and position != anchor:
                    del sheet.formulas[position]


def _filled_cells(xml: bytes) -> int:
    return xml.count(b"</c>") + xml.count(b":c>")


def _share(sheet: Sheet, groups: dict[str, list[Position]]) -> None:
    """Give each cell of a shared formula the one formula whose text its group holds."""
    for positions in groups.values():
        members = [sheet.formulas[position] for position in positions]
        if master := next((formula for formula in members if formula.text), None):
            sheet.formulas.update((formula.origin, master) for formula in members if not formula.text)
