"""The other files that a workbook's formulas name by number, as in [1]!MAPE(A1, B1) or [2]Prices!A1."""

from typing import NamedTuple
from urllib.parse import unquote

from xlfuncs.workbook.xlsx.package import Package, relationships_part


class ExternalLink(NamedTuple):
    key: str  # the id of the workbook's relationship to it
    part: str
    target: str  # the other file's path or URL, or "" if the link gives none


def external_links(package: Package, main: str) -> list[ExternalLink]:
    """Return the links in the order of their numbers, which is the order in which the main part lists them."""
    if "externalReference" not in package.text(main):  # Looking for a word is far quicker than building a tree.
        return []
    parts, links = package.related(main, "externalLink"), []
    for reference in package.tree(main).iterfind("{*}externalReferences/{*}externalReference"):
        key = next((value for name, value in reference.items() if name.endswith("}id")), "")
        links.append(ExternalLink(key, parts.get(key, ""), _target(package, parts[key]) if key in parts else ""))
    return links


def _target(package: Package, part: str) -> str:
    """Return a link's file, from its first relationship. The type varies, and any others name the same file."""
    listing = relationships_part(part)
    targets = (each.get("Target", "") for each in (package.tree(listing) if listing in package.parts else ()))
    return unquote(next(targets, ""))
