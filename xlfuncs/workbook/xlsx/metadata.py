"""A cell's indexes into the metadata part: `cm` for an array that spills, `vm` for a rich value."""

import posixpath
import re
from xml.etree.ElementTree import Element

from xlfuncs.workbook.xlsx.markup import DECLARATION
from xlfuncs.workbook.xlsx.package import CONTENT_TYPES, Package, prefix_of, relationships_part, with_child

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/sheetMetadata"
_CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheetMetadata+xml"
_FLAGS = "copy pasteAll pasteValues merge splitFirst rowColShift clearFormats clearComments assign coerce"
_RICH_BLOCK = (
    '<bk><extLst><ext uri="{{3e2802c4-a4d2-4d8b-9148-e3be6c30e623}}">'
    '<xlrd:rvb xmlns:xlrd="http://schemas.microsoft.com/office/spreadsheetml/2017/richdata" i="{}"/>'
    "</ext></extLst></bk>"
)
_BLOCK = (
    '<bk><extLst><ext uri="{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}">'
    '<xda:dynamicArrayProperties xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray"'
    ' fDynamic="1" fCollapsed="0"/></ext></extLst></bk>'
)
_ORDER = "metadataTypes metadataStrings mdxMetadata futureMetadata cellMetadata valueMetadata extLst".split()  # noqa: SIM905


def _type_names(root: Element) -> list[str | None]:
    return [kind.get("name") for kind in root.iterfind("{*}metadataTypes/{*}metadataType")]


def dynamic_marks(package: Package, main: str) -> list[str]:
    """Return the values of `cm` that mean a dynamic array."""
    part = package.first_related(main, "sheetMetadata")
    if part is None:
        return []
    root = package.tree(part)
    types = _type_names(root)
    blocks = enumerate(root.iterfind("{*}cellMetadata/{*}bk"), 1)
    return [str(n) for n, block in blocks if any(types[int(record.get("t", 0)) - 1] == "XLDAPR" for record in block)]


def rich_value_marks(package: Package, main: str) -> dict[str, int]:
    """Return the index of the rich value that each value of `vm` points to."""
    part = package.first_related(main, "sheetMetadata")
    if part is None:
        return {}
    root = package.tree(part)
    types, blocks = _type_names(root), root.findall("{*}futureMetadata[@name='XLRICHVALUE']/{*}bk")
    return {
        str(mark): int(pointer.attrib["i"])
        for mark, block in enumerate(root.iterfind("{*}valueMetadata/{*}bk"), 1)
        for record in block
        if types[int(record.get("t", 0)) - 1] == "XLRICHVALUE"
        for pointer in blocks[int(record.attrib["v"])].iterfind(".//{*}rvb")
    }


def ensure_mark(package: Package, main: str) -> tuple[str, dict[str, str]]:
    """Return a `cm` that means a dynamic array, and the parts that must change to give it that meaning."""
    if marks := dynamic_marks(package, main):
        return marks[0], {}
    mark, new = _add_mark(package, main, "cellMetadata", "XLDAPR", f"{_FLAGS} cellMeta", _BLOCK)
    return mark, {part: new.text(part) for part, data in new.parts.items() if data is not package.parts.get(part)}


def add_rich_value_mark(package: Package, main: str, index: int) -> tuple[str, Package]:
    """Return a new `vm` that points to a rich value, and the workbook in which it does."""
    return _add_mark(package, main, "valueMetadata", "XLRICHVALUE", _FLAGS, _RICH_BLOCK.format(index))


def ensure_part(package: Package, main: str, target: str, link: str, content: str, empty: str) -> tuple[str, Package]:
    """Return the workbook's part of the relationship type `link`, which is added at `target` if there is none."""
    kind = link.rpartition("/")[2]
    if part := package.first_related(main, kind):
        return part, package
    part, links = posixpath.join(posixpath.dirname(main), target), relationships_part(main)
    relationship = f'Relationship Id="rId{kind[0].upper()}{kind[1:]}" Type="{link}" Target="{target}"'
    changes = {
        links: with_child(package.text(links), relationship),
        CONTENT_TYPES: with_child(package.text(CONTENT_TYPES), f'Override PartName="/{part}" ContentType="{content}"'),
        part: DECLARATION + empty,
    }
    return part, package.changed(changes)


def _add_mark(package: Package, main: str, section: str, kind: str, flags: str, block: str) -> tuple[str, Package]:
    part, package = ensure_part(
        package, main, "metadata.xml", _LINK, _CONTENT, f'<metadata xmlns="{_MAIN}"></metadata>'
    )
    xml, root = package.text(part), package.tree(part)
    types = _type_names(root)
    if kind not in types:
        types.append(kind)
        switches = "".join(f' {flag}="1"' for flag in flags.split())
        declared = f'<metadataType name="{kind}" minSupportedVersion="120000"{switches}/>'
        xml = appended(xml, "metadataTypes", declared, len(types))
    index = len(root.findall(f"{{*}}futureMetadata[@name='{kind}']/{{*}}bk"))
    xml = appended(xml, "futureMetadata", block, index + 1, f' name="{kind}"')
    mark = len(root.findall(f"{{*}}{section}/{{*}}bk")) + 1
    xml = appended(xml, section, f'<bk><rc t="{types.index(kind) + 1}" v="{index}"/></bk>', mark)
    return str(mark), package.changed({part: xml})


def _prefixed(xml: str, fragment: str) -> str:
    return re.sub(r"<(/?)(?=\w+[ />])", rf"<\g<1>{prefix_of(xml)}", fragment)


def appended(xml: str, section: str, item: str, count: int, named: str = "") -> str:
    """Add an item to a section that then has `count`. `named` is an attribute that tells it from others of its tag."""
    tag = prefix_of(xml) + section
    old = re.search(rf"<{tag}\b(?=[^>]*{named})([^>]*?)(?:/>|>(.*?)</{tag}>)", xml, re.DOTALL)
    if old is None:
        return _inserted(xml, section, f'<{section}{named} count="{count}">{item}</{section}>')
    others = re.sub(r'\scount="\d*"', "", old[1])
    return xml.replace(old[0], f'<{tag}{others} count="{count}">{old[2] or ""}{_prefixed(xml, item)}</{tag}>')


def _inserted(xml: str, section: str, fragment: str) -> str:
    """Add a section where the schema's order puts it, stepping over the extension lists inside other sections."""
    end = xml.rindex("</")
    for found in re.finditer(
        rf"<{prefix_of(xml)}({'|'.join(_ORDER)})\b[^>/]*(?:/>|>.*?</(?:\w+:)?\1>)", xml, re.DOTALL
    ):
        if _ORDER.index(found[1]) > _ORDER.index(section):
            end = found.start()
            break
    return xml[:end] + _prefixed(xml, fragment) + xml[end:]
