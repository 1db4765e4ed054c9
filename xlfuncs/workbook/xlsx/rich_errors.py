"""The errors that are newer than the file format, such as #SPILL! and #CALC!.

Excel stores such a cell as #VALUE! with a `vm` mark. The mark indexes the metadata part, which points to a rich
value of the type `_error`, whose `errorType` says which error it is.
"""

import re
from xml.etree.ElementTree import Element

from xlfuncs.workbook.xlsx import markup, metadata
from xlfuncs.workbook.xlsx.package import Package, prefix_of

_CLASSIC = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A", "#GETTING_DATA")
_ERROR_TYPES = {
    "#SPILL!": "8",
    "#CONNECT!": "9",
    "#BLOCKED!": "10",
    "#UNKNOWN!": "11",
    "#FIELD!": "12",
    "#CALC!": "13",
    "#BUSY!": "14",
    "#EXTERNAL!": "18",
    "#TIMEOUT!": "19",
}
_CODES = {number: code for code, number in _ERROR_TYPES.items()}
_NAMESPACE = "http://schemas.microsoft.com/office/spreadsheetml/2017/richdata"
_LINKS = "http://schemas.microsoft.com/office/2017/06/relationships"
_STRUCTURE = '<s t="_error"><k n="errorType" t="i"/><k n="subType" t="i"/></s>'
_BARE = re.compile(rf">(?!(?:{'|'.join(map(re.escape, _CLASSIC))})<)#[^<]*</(?:\w+:)?v>")


def error_marks(package: Package, main: str) -> dict[str, str]:
    """Return the error that each value of `vm` stands for. Marks of pictures and linked data types are left out."""
    values, structures = (_entries(package, main, kind) for kind in ("rdRichValue", "rdRichValueStructure"))
    marks = {}
    for mark, index in metadata.rich_value_marks(package, main).items() if values and structures else ():
        structure = structures[int(values[index].attrib["s"])]
        keys = (key.get("n") for key in structure.iterfind("{*}k"))
        fields = dict(zip(keys, (field.text for field in values[index].iterfind("{*}v")), strict=False))
        if structure.get("t") == "_error" and (code := _CODES.get(fields.get("errorType") or "")):
            marks[mark] = code
    return marks


def with_rich_errors(package: Package, main: str) -> Package:
    """Return the workbook with each newer error stored as Excel stores it. One that Excel lacks becomes #VALUE!."""
    marks: dict[str, str] = {}

    def stored(cell: re.Match[str]) -> str:
        nonlocal package
        code, found = cell[6], markup.attributes(cell[2])
        if found.get("t") != "e" or not code or code in _CLASSIC:
            return cell[0]
        if code in _ERROR_TYPES and code not in marks:
            marks[code], package = _ensure_mark(package, main, code)
        kept = {name: value for name, value in found.items() if name != "vm"}
        others = markup.format_attributes(kept | ({"vm": marks[code]} if code in marks else {}))
        xml = cell.string
        before, between = xml[cell.start() : cell.start(2)], xml[cell.end(2) : cell.start(6)]
        return f"{before}{others}{between}#VALUE!{xml[cell.end(6) : cell.end()]}"

    for part in package.related(main, "worksheet").values():
        if b">#" in package.parts.get(part, b"") and _BARE.search(xml := package.text(part)):
            sheet = markup.cell_pattern(prefix_of(xml)).sub(stored, xml)
            package = package.changed({part: sheet})
    return package


def _entries(package: Package, main: str, kind: str) -> list[Element]:
    part = package.first_related(main, kind)
    return [entry for entry in package.tree(part) if not entry.tag.endswith("}extLst")] if part else []


def _ensure_mark(package: Package, main: str, code: str) -> tuple[str, Package]:
    """Return a `vm` that stands for an error, and the workbook in which it does."""
    for mark, known in error_marks(package, main).items():
        if known == code:
            return mark, package
    structure, package = _added(package, main, "rdRichValueStructure", "rvStructures", _STRUCTURE)
    value = f'<rv s="{structure}"><v>{_ERROR_TYPES[code]}</v><v>0</v></rv>'
    index, package = _added(package, main, "rdRichValue", "rvData", value)
    return metadata.add_rich_value_mark(package, main, index)


def _added(package: Package, main: str, kind: str, root: str, entry: str) -> tuple[int, Package]:
    """Return the index of an entry in a rich-value part, and the workbook that has it."""
    name = kind.lower()
    part, package = metadata.ensure_part(
        package,
        main,
        f"richData/{name}.xml",
        f"{_LINKS}/{kind}",
        f"application/vnd.ms-excel.{name}+xml",
        f'<{root} xmlns="{_NAMESPACE}" count="0"></{root}>',
    )
    xml, count = package.text(part), len(_entries(package, main, kind))
    if entry in xml:
        return len(re.findall(r"<(?:s|rv)\b", xml[: xml.index(entry)])), package
    return count, package.changed({part: metadata.appended(xml, root, entry, count + 1)})
