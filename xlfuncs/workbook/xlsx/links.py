"""What ties a workbook to its author's computer: its folder, and its links to the add-in and to other workbooks."""

from xlfuncs.workbook.parser.udf_names import is_add_in
from xlfuncs.workbook.xlsx.elements import element, without_empty
from xlfuncs.workbook.xlsx.external_links import external_links
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.reader import main_part


def has_add_in_link(package: Package) -> bool:
    return any(is_add_in(link.target) for link in external_links(package, main_part(package)))


def without_add_in_link(package: Package) -> Package:
    """Drop the link to the xlwings add-in, which would ask questions of a reader who does not have it.

    The link stays if a name, a table or a rule uses it, or if later links would change their numbers.
    """
    main = main_part(package)
    links = external_links(package, main)
    if not links or [link for link in links if is_add_in(link.target)] != links[-1:]:
        return package
    sheets = list(package.related(main, "worksheet").values())
    tables = [part for sheet in sheets for part in package.related(sheet, "table").values()]
    if any(f"[{len(links)}]!" in package.text(part) for part in (main, *sheets, *tables)):
        return package
    return without_link(package, links[-1].key)


def without_link(package: Package, key: str) -> Package:
    main = main_part(package)
    xml = element("externalReference").sub(lambda link: "" if f'"{key}"' in link[0] else link[0], package.text(main))
    part = package.related(main, "externalLink")[key]
    return package.changed({main: without_empty(xml, "externalReferences")}).without(main, key, part)


def without_folder(package: Package) -> Package:
    """Drop the path of the folder in which Excel last saved the workbook, which often holds its author's name.

    The pointer to that document's revisions on a server goes with it.
    """
    main = main_part(package)
    old = package.text(main)
    xml = element("absPath", "revisionPtr").sub("", old) if "absPath" in old or "revisionPtr" in old else old
    if xml == old:
        return package
    return package.changed({main: without_empty(without_empty(xml, "Choice"), "AlternateContent")})
