"""Editing a pivot's parts as documents. ElementTree would rename the prefixes that `mc:Ignorable` lists."""

from collections.abc import Iterable
from xml.dom.minidom import Element, parseString

from xlfuncs.workbook.xlsx.markup import DECLARATION
from xlfuncs.workbook.xlsx.package import Package


def load(package: Package, part: str) -> Element:
    root = parseString(package.text(part)).documentElement
    assert root
    return root


def dump(root: Element) -> str:
    return DECLARATION + root.toxml()


def find(parent: Element, *names: str) -> list[Element]:
    """Return the elements of these names, at any depth and in any namespace."""
    return [element for name in names for element in parent.getElementsByTagNameNS("*", name)]


def children(parent: Element) -> list[Element]:
    return [node for node in parent.childNodes if isinstance(node, Element) and node.localName != "extLst"]


def remove(elements: Iterable[Element]) -> None:
    for element in elements:
        if element.parentNode:
            element.parentNode.removeChild(element)


def keep_only(listing: Element, kept: list[Element]) -> None:
    """Leave a counted list with these of its entries."""
    listing.childNodes[:] = kept  # removing them one by one takes quadratic time
    listing.setAttribute("count", str(len(kept)))


def keep_or_remove(listing: Element, kept: list[Element]) -> None:
    """The same, for a list that the schema does not allow to be empty."""
    keep_only(listing, kept)
    remove([] if kept else [listing])


def unset(element: Element, *names: str) -> None:
    for name in filter(element.hasAttribute, names):
        element.removeAttribute(name)
