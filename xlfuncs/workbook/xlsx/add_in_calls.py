"""A workbook's calls to our formulas, named as one add-in stores them, so that Excel finds it as the file opens."""

import re
from html import escape
from xml.etree import ElementTree

from xlfuncs.formulas import CATALOGUE
from xlfuncs.runtime import home
from xlfuncs.workbook.addresses import Area, Position
from xlfuncs.workbook.model import Model
from xlfuncs.workbook.parser.parser import TOKEN
from xlfuncs.workbook.parser.udf_names import our_formula
from xlfuncs.workbook.xlsx import markup, metadata, reader
from xlfuncs.workbook.xlsx.package import CONTENT_TYPES, Package, relationships_part, with_child
from xlfuncs.workbook.xlsx.rich_errors import with_rich_errors
from xlfuncs.workbook.xlsx.sheet_writer import NewFormula, SheetWriter

# Excel stores a call to an .xlam with the add-in's path. A plain name carries none, so it suits every machine.
PREFIXES: dict[home.Host, str] = {"xlwings": "", "office-js": "_xldudf_"}
# Where Excel looks for an Office.js add-in: sideloaded, uploaded in a browser, or deployed from the admin centre.
_STORES = {
    "desktop": 'store="developer" storeType="Registry"',
    "web": 'store="developer" storeType="uploadfiledevcatalog"',
    "company": 'store="EXCatalog" storeType="EXCatalog"',
}

_FORMULA = re.compile(
    r"(<(?:\w+:)?(?:f|formula[12]?|definedName|calculatedColumnFormula|totalsRowFormula)(?:\s[^>]*)?(?<!/)>)([^<]+)"
)
_OFFICE = "http://schemas.microsoft.com/office"
_FORMATS = "http://schemas.openxmlformats.org"
_PANES, _EXTENSION = "xl/webextensions/taskpanes.xml", "xl/webextensions/webextension1.xml"


def bind_to_installed(content: bytes) -> bytes:
    """Return a template as the add-in on this computer stores it, or as it is if none is installed."""
    host, manifest = home.installed_host(), home.manifest_path()
    if host is None:
        return content
    return bind(content, host, manifest.read_bytes() if host == "office-js" and manifest.is_file() else None)


def bind(content: bytes, host: home.Host, manifest: bytes | None = None, store: str = "desktop") -> bytes:
    """Return a template with its calls named for a host, and its stored results as they were.

    With the `manifest` of an Office.js add-in, the file also asks Excel to load that add-in from the `store`: desktop,
    web or company. For Office.js, cells that call us become dynamic arrays, so they must not rely on implicit
    intersection. No template does.
    """
    package = Package(content, "The template")
    model = reader.read(package)
    # A LAMBDA of the workbook's own hides a formula of the same name.
    stored_names = {name: PREFIXES[host] + name for name in CATALOGUE.keys() - {name for _, name in model.names}}
    called: set[str] = set()

    def rename_call(token: re.Match[str]) -> str:
        name = our_formula((token["sheet"] or "").removesuffix("!"), token["call"] or "", model.links)
        if name is None or name not in stored_names:
            return token[0]
        called.add(stored_names[name])
        return f"{token['space']}{stored_names[name]}("

    def rename_calls(element: re.Match[str]) -> str:
        old = markup.unescaped(element[2])
        new = TOKEN.sub(rename_call, old)
        return element[0] if new == old else element[1] + escape(new, quote=False)

    sheets = [sheet.part for sheet in model.sheets if sheet.part]
    tables = [part for sheet in sheets for part in package.related(sheet, "table").values()]
    parts = [reader.main_part(package), *sheets, *tables]
    package = package.changed({part: _FORMULA.sub(rename_calls, package.text(part)) for part in parts})
    if host == "office-js" and called:
        package = package.changed(_as_dynamic_arrays(package, reader.read(package)))
        if manifest and not package.related("", "webextensiontaskpanes"):
            package = package.changed(_extension_parts(package, manifest, store, sorted(called)))
    return with_rich_errors(package, reader.main_part(package)).to_bytes({})


def _as_dynamic_arrays(package: Package, model: Model) -> dict[str, str]:
    """Return the parts in which each cell that calls Office.js is a dynamic array, as in Excel, except in a table."""
    mark, changes = metadata.ensure_mark(package, reader.main_part(package))
    for number, sheet in enumerate(model.sheets):
        barred = [*sheet.merged, *(table.area for table in model.tables.values() if table.sheet == number)]
        shared = {formula.origin for at, formula in sheet.formulas.items() if formula.origin != at}
        formulas: dict[Position, NewFormula | None] = {
            at: (formula.text, f' t="array" ref="{Area(*at, *at)}"', mark)
            for at, formula in sheet.formulas.items()
            if formula.kind == "plain" and formula.origin not in shared and PREFIXES["office-js"] in formula.text
            if not any(area.holds(*at) for area in barred)
        }
        if sheet.part and formulas:
            values = {at: sheet.stored.get(at) for at in formulas}
            changes[sheet.part] = SheetWriter(package.text(sheet.part), values, formulas).write([])
    return changes


def _extension_parts(package: Package, manifest: bytes, store: str, called: list[str]) -> dict[str, str]:
    """Name the add-in in a hidden task pane. Excel looks a sideloaded add-in up by both its id and its version."""
    root = ElementTree.fromstring(manifest)
    identity, version = (escape(root.findtext(f"{{*}}{tag}", "")) for tag in ("Id", "Version"))
    functions = "".join(f"<we:customFunctionIds>{name}</we:customFunctionIds>" for name in called)
    types = package.text(CONTENT_TYPES)
    for part, kind in ((_PANES, "webextensiontaskpanes"), (_EXTENSION, "webextension")):
        types = with_child(types, f'Override PartName="/{part}" ContentType="application/vnd.ms-office.{kind}+xml"')
    link = 'Relationship Id="rIdXlfuncs" Type="' + _OFFICE + '/2011/relationships/{}" Target="{}"'
    return {
        CONTENT_TYPES: types,
        relationships_part(""): with_child(
            package.text(relationships_part("")), link.format("webextensiontaskpanes", _PANES)
        ),
        _PANES: (
            f'<wetp:taskpanes xmlns:wetp="{_OFFICE}/webextensions/taskpanes/2010/11">'
            '<wetp:taskpane dockstate="right" visibility="0" width="350" row="0">'
            f'<wetp:webextensionref xmlns:r="{_FORMATS}/officeDocument/2006/relationships" r:id="rIdXlfuncs"/>'
            "</wetp:taskpane></wetp:taskpanes>"
        ),
        relationships_part(_PANES): (
            f'<Relationships xmlns="{_FORMATS}/package/2006/relationships">'
            f"<{link.format('webextension', 'webextension1.xml')}/></Relationships>"
        ),
        _EXTENSION: (
            f'<we:webextension xmlns:we="{_OFFICE}/webextensions/webextension/2010/11"'
            f' xmlns:a="{_FORMATS}/drawingml/2006/main" id="{{{identity.upper()}}}">'
            f'<we:reference id="{identity}" version="{version}" {_STORES[store]}/>'
            "<we:alternateReferences/><we:properties/><we:bindings/><we:snapshot/><we:extLst>"
            '<a:ext uri="{D87F86FE-615C-45B5-9D79-34F1136793EB}"><we:containsCustomFunctions/></a:ext>'
            '<a:ext uri="{7C84B067-C214-45C3-A712-C9D94CD141B2}">'
            f"<we:customFunctionIdList>{functions}</we:customFunctionIdList></a:ext>"
            "</we:extLst></we:webextension>"
        ),
    }
