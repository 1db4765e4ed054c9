"""The copies of their cells that charts keep, which previews draw from.

A copy whose cells have changed is refreshed, or emptied where its cells cannot be listed. Excel reads the cells anew.
The elements are those of ECMA-376 part 1, section 21.2, and of its extensions in [MS-ODRAWXML].
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from xlfuncs.cells.values import Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.addresses import Area, Place
from xlfuncs.workbook.model import Model
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.cell_changes import CellChanges, SheetArea, is_in_other_workbook
from xlfuncs.workbook.xlsx.elements import element, with_text
from xlfuncs.workbook.xlsx.package import Package, prefix_of

_P = markup.ANY_PREFIX
_REFERENCE = re.compile(
    rf"(?P<opening><{_P}(?P<role>\w+)>\s*)<(?P<tag>{_P}(?P<kind>num|str|multiLvlStr)Ref)>"
    r"(?P<inside>(?:[^<]++|<(?!/(?P=tag)>))*+)</(?P=tag)>",
    re.DOTALL,
)
# A series that is filtered out has its source in an extension, in place of <f>.
_SOURCE = re.compile(rf"<{_P}f\b([^>/]*)>([^<]*)</{_P}f>")
_FILTERED_SOURCE = re.compile(rf"<{_P}formulaRef\b([^>]*)>\s*<{_P}sqref>([^<]*)<")
_CACHE = element("numCache", "strCache", "multiLvlStrCache")
_LABEL_SOURCE = element("datalabelsRange", "dlblFTEntry")
_LABEL_CACHE = element("dlblRangeCache", "dlblFieldTableCache")
_LABEL_FIELD = re.compile(rf'(<{_P}fld\b[^>]*\stype="(\w+)"(?:(?!</{_P}fld>).)*?<{_P}t>)[^<]*', re.DOTALL)
_DIMENSION = element("numDim", "strDim")
_LEVEL = element("lvl")
_TITLE = re.compile(rf"(<{_P}txData>.*?</{_P}tx>)(\s*<({_P}txPr)>.*?</\3>)?", re.DOTALL)
_TEXT = re.compile(rf"(<{_P}[vt]>)[^<]*")
_PLACES = element("geoCache")  # what a map chart has looked up for its categories
_FORMAT = re.compile(r"formatCode>([^<]+)<")
_HAS_POINTS = re.compile(rf"<{_P}pt ")


def chart_parts(package: Package) -> list[str]:
    return [part for part in package.parts if re.fullmatch(r"(?:.*/)?charts/chart\w*\.xml", part)]


def refreshed_charts(
    package: Package, model: Model, value_at: Callable[[Place], Value], replaced: Sequence[SheetArea] = ()
) -> dict[str, str]:
    """Return the chart parts whose caches are missing or out of date, with new ones."""
    cells = CellChanges(model, value_at, replaced)
    charts = {part: package.text(part) for part in chart_parts(package)}
    return {part: new for part, old in charts.items() if (new := _Chart(old, cells).refreshed()) != old}


class _Chart:
    def __init__(self, xml: str, cells: CellChanges) -> None:
        self.xml, self.cells, self.p = xml, cells, prefix_of(xml)
        self._copies: dict[tuple[object, ...], tuple[str, str]] = {}  # Series mostly share their categories.
        # A cache may be older than its cells, so none is trusted once a table has been filled. The exception is a
        # pivot chart's, whose levels cannot be rebuilt from the cells.
        self.distrusts_caches = bool(cells.replaced) and f"<{self.p}pivotSource" not in xml

    def refreshed(self) -> str:
        # Most charts have only references. Looking for a word is far quicker than searching with a pattern.
        references, rest = _references(self.xml)
        xml = "".join([before + self._reference(found) for before, found in references]) + rest
        if "datalabelsRange" in xml or "dlblFTEntry" in xml:
            xml = _LABEL_SOURCE.sub(self._labels, xml)
        if "Dim" in xml:
            xml = _DIMENSION.sub(self._dimension, xml)
        if "txData" in xml:
            xml = _TITLE.sub(self._title, xml)
        if "fld" in xml and (xml != self.xml or self.distrusts_caches):
            xml = _LABEL_FIELD.sub(r"\1[\2]", xml)
        dimensions = (self._stale_areas(each[0]) for each in _DIMENSION.finditer(xml))
        return _PLACES.sub("", xml) if "geoCache" in xml and any(each is not None for each in dimensions) else xml

    def _stale_areas(self, xml: str, *, missing: bool = False) -> list[SheetArea] | None:
        """Return the cells to copy into an element's cache: none to empty it, and None to leave it as it is."""
        source = _SOURCE.search(xml) or _FILTERED_SOURCE.search(xml)
        if source is None or is_in_other_workbook(source[2]):
            return None
        areas = self.cells.areas(markup.unescaped(source[2]))
        if missing:
            return areas
        return (areas or []) if self.distrusts_caches or self.cells.differ(areas) else None

    def _reference(self, found: re.Match[str]) -> str:
        p, kind, inside = self.p, found["kind"], found["inside"]
        areas = self._stale_areas(inside, missing=not _HAS_POINTS.search(inside))
        if areas is None:
            return found[0]
        is_category = found["role"] in ("cat", "xVal")
        if is_category and (kind == "multiLvlStr" or any(area.is_block for _, area in areas)):
            kind, levels = "multiLvlStr", self._levels(areas, across=self._runs_across(found, areas))
            content = f'<{p}ptCount val="{len(levels[0]) if levels else 0}"/>'
            content += "".join(f"<{p}lvl>{self._points(level, 'str')}</{p}lvl>" for level in levels)
        else:
            kind, points = self._copy(areas, kind, is_category)
            code = _FORMAT.search(inside)
            content = f"<{p}formatCode>{code[1] if code else 'General'}</{p}formatCode>" if kind == "num" else ""
            content += points
        start, end = _cache_span(inside)
        new = f"<{p}{kind}Cache>{content}</{p}{kind}Cache>"
        return f"{found['opening']}<{p}{kind}Ref>{inside[:start]}{new}{inside[end:]}</{p}{kind}Ref>"

    def _copy(self, areas: Sequence[SheetArea], kind: str, is_category: bool) -> tuple[str, str]:
        """Return the kind of cache that holds these cells, and its points with their count."""
        if (key := (kind, is_category, *areas)) not in self._copies:
            values = self.cells.values(areas)
            if is_category and any(isinstance(value, str) and value for value in values):
                kind = "str"
            self._copies[key] = kind, f'<{self.p}ptCount val="{len(values)}"/>{self._points(values, kind)}'
        return self._copies[key]

    def _runs_across(self, categories: re.Match[str], areas: list[SheetArea]) -> bool:
        """Return whether categories run along a row. They run as the series' values do, which come next."""
        after = _REFERENCE.search(self.xml, categories.end())
        source = after and (_SOURCE.search(after[0]) or _FILTERED_SOURCE.search(after[0]))
        values = self.cells.areas(markup.unescaped(source[2])) if source else None
        if values and areas:
            count = sum(area.size for _, area in values)
            tall, wide = (sum(len(area[1].rows) for area in areas), sum(len(area[1].columns) for area in areas))
            if (count == tall) != (count == wide):
                return count == wide
        return bool(values) and all(len(area.rows) == 1 for _, area in values or ())

    def _levels(self, areas: list[SheetArea], *, across: bool) -> list[list[Value]]:
        """Return each level of some categories. The innermost, which is the last row or column, comes first."""

        def lines(area: Area) -> list[Area]:
            if across:
                return [area._replace(top=row, bottom=row) for row in reversed(area.rows)]
            return [area._replace(left=column, right=column) for column in reversed(area.columns)]

        pieces = [[(sheet, line) for line in lines(area)] for sheet, area in areas]
        return [self.cells.values(level) for level in zip(*pieces, strict=False)]

    def _points(self, values: list[Value], kind: str, *, bare: bool = False) -> str:
        p, texts = self.p, [_point(value, kind) for value in values]
        start, end = ("", "") if bare else (f"<{p}v>", f"</{p}v>")
        return "".join([f'<{p}pt idx="{n}">{start}{text}{end}</{p}pt>' for n, text in enumerate(texts) if text])

    def _labels(self, found: re.Match[str]) -> str:
        """Refresh the data labels that are taken from cells."""
        areas = self._stale_areas(found[0])
        if areas is None:
            return found[0]
        values = self.cells.values(areas)
        content = f'<{self.p}ptCount val="{len(values)}"/>{self._points(values, "str")}'
        return _LABEL_CACHE.sub(lambda old: f"<{old['tag']}{old['attributes']}>{content}</{old['tag']}>", found[0])

    def _dimension(self, found: re.Match[str]) -> str:
        """Refresh the data of a waterfall, a histogram and the like, unless none is stored, as is usual."""
        old, source = _LEVEL.search(found[0]), _SOURCE.search(found[0])
        if old is None or source is None or (areas := self._stale_areas(found[0])) is None:
            return found[0]
        levels = [self.cells.values(areas)] if areas else []
        if any(area.is_block for _, area in areas):
            levels = self._levels(areas, across=markup.attributes(source[1]).get("dir") == "row")
        kind, p = "num" if found["tag"].endswith("numDim") else "str", self.p
        code = markup.format_attributes(
            {k: v for k, v in markup.attributes(old["attributes"]).items() if k == "formatCode"}
        )
        new = (f'<{p}lvl ptCount="{len(each)}"{code}>{self._points(each, kind, bare=True)}</{p}lvl>' for each in levels)
        return found[0][: old.start()] + "".join(new) + _LEVEL.sub("", found[0][old.start() :])

    def _title(self, found: re.Match[str]) -> str:
        """Refresh a title or a series' name in such a chart. A title's formatting repeats its text."""
        areas = self._stale_areas(found[1])
        if areas is None:
            return found[0]
        text = " ".join(filter(None, (_point(value, "str") for value in self.cells.values(areas))))
        return with_text(found[1], _TEXT, text) + with_text(found[2] or "", _TEXT, text)


@lru_cache(16)  # A batch refreshes the same charts for each report.
def _references(xml: str) -> tuple[list[tuple[str, re.Match[str]]], str]:
    """Return each of a chart's references with the XML before it, and the XML after the last."""
    found = list(_REFERENCE.finditer(xml))
    ends = [0, *(each.end() for each in found)]
    return [(xml[end : each.start()], each) for end, each in zip(ends, found, strict=False)], xml[ends[-1] :]


@lru_cache(128)
def _cache_span(reference: str) -> tuple[int, int]:
    """Return where a reference's cache starts and ends, or where one belongs."""
    if old := _CACHE.search(reference):
        return old.span()
    end = source.end() if (source := _SOURCE.search(reference)) else len(reference)
    return end, end


def _point(value: Value, kind: str) -> str | None:
    if isinstance(value, float):
        return markup.number_text(value)
    if kind == "num" or value is None or isinstance(value, FormulaError):
        return None
    return markup.encoded(value) if isinstance(value, str) else str(value).upper()
