"""Taking the items out of a pivot cache's fields.

Filters, groups and the order of rows refer to items by their indexes, and would be lost with them. So a field that has
any keeps those of its items that the new rows hold too, which give nothing of the old rows away.
"""

from collections.abc import Callable, Container
from datetime import datetime, timedelta
from xml.dom.minidom import Element

from xlfuncs.cells.dates import DAYS_TO_1904, LAST_DAY, day_zero
from xlfuncs.cells.values import Value
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.markup import is_on
from xlfuncs.workbook.xlsx.pivots.dom import children, find, keep_only, remove, unset

Renumbering = dict[int, int]
"""The new index of each item that stays, by its old one."""

_DAYS_OF_ALL_YEARS = LAST_DAY - DAYS_TO_1904  # up to the end of 9999, in either date system
_PLACEHOLDER_BOUNDS = {
    "autoStart": {"startNum": "0", "startDate": "2000-01-01T00:00:00"},
    "autoEnd": {"endNum": "1", "endDate": "2000-01-02T00:00:00"},
}


def empty_fields(
    fields: list[Element], needed: Container[int], column: Callable[[str], set[Value]], date1904: bool
) -> list[Renumbering]:
    """Empty each field, and say what stays of it. `column` gives the new values under a heading, text in lower case."""
    epoch = day_zero(date1904)
    groups = {number: group for number, field in enumerate(fields) for group in find(field, "fieldGroup")}
    bases = {number: int(group.getAttribute("base") or number) for number, group in groups.items()}
    by_hand = {number for number, group in groups.items() if find(group, "discretePr")}
    names = [markup.decoded(field.getAttribute("name")) for field in fields]
    kept: list[Renumbering] = [{} for _ in fields]
    for number, field in enumerate(fields):
        is_needed = number in needed or any(bases[other] == number for other in by_hand)
        for shared in find(field, "sharedItems"):
            values = column(names[number]) if is_needed else None
            kept[number] = _keep(shared, [values is not None and _occurs(i, values, epoch) for i in children(shared)])
            _describe(shared)
    for number, group in groups.items():
        for listing in find(group, "groupItems"):
            if number in by_hand:
                kept[number] = _empty_groups(find(group, "discretePr")[0], listing, kept[bases[number]])
            for ranges in find(group, "rangePr"):
                kept[number] = _empty_ranges(ranges, listing, column(names[bases[number]]), epoch)
    return kept


def _keep(listing: Element, stays: list[bool]) -> Renumbering:
    items = children(listing)
    indexes = [index for index, flag in enumerate(stays) if flag]
    keep_only(listing, [items[index] for index in indexes])
    return {old: new for new, old in enumerate(indexes)}


def _occurs(item: Element, values: set[Value], epoch: datetime) -> bool:
    text = item.getAttribute("v")
    if is_on(item.getAttribute("f")):
        return False  # a calculated item, whose formula names other items
    if item.localName == "s":
        return markup.decoded(text).lower() in values
    if item.localName == "n":
        return float(text) in values
    if item.localName == "d":
        return (datetime.fromisoformat(text).replace(tzinfo=None) - epoch) / timedelta(days=1) in values
    return True  # a blank, a truth value or an error


def _describe(shared: Element) -> None:
    """Make the flags of a field agree with the items that it has left, and drop its least and greatest values."""
    items, is_long = children(shared), shared.getAttribute("longText")
    kinds = {item.localName for item in items}
    unset(shared, *list(shared.attributes.keys()))
    if not items:
        return
    has_text, has_numbers = bool(kinds & {"s", "b", "e"}), "n" in kinds and "d" not in kinds
    flags = {
        "containsSemiMixedTypes": has_text or "m" in kinds,
        "containsNonDate": bool(kinds - {"d", "m"}),
        "containsDate": "d" in kinds,
        "containsString": has_text,
        "containsBlank": "m" in kinds,
        "containsMixedTypes": len(kinds - {"m"}) > 1,
        "containsNumber": has_numbers,
        "longText": is_on(is_long),
    }
    for name, flag in flags.items():
        shared.setAttribute(name, str(int(flag)))
    shared.setAttribute("count", str(len(items)))


def _empty_groups(members: Element, listing: Element, base: Renumbering) -> Renumbering:
    """Keep the groups made by hand that still have a member. `members` gives the group of each item of the base."""
    _keep(members, [index in base for index in range(len(children(members)))])
    used = {int(member.getAttribute("v")) for member in children(members)}
    kept = _keep(listing, [index in used for index in range(len(children(listing)))])
    for member in children(members):
        member.setAttribute("v", str(kept[int(member.getAttribute("v"))]))
    remove([] if kept else [listing])
    return kept


def _empty_ranges(ranges: Element, listing: Element, values: set[Value], epoch: datetime) -> Renumbering:
    """Drop the bounds and the bands that came from the old rows. Names of months and the like come from no row."""
    items, unit = children(listing), ranges.getAttribute("groupBy") or "range"
    is_banded = unit == "range" or ranges.hasAttribute("groupInterval")
    automatic = [switch for switch in _PLACEHOLDER_BOUNDS if is_on(ranges.getAttribute(switch) or "1")]
    if not automatic:
        return _keep(listing, [True] * len(items))
    for switch in automatic:
        for name, placeholder in _PLACEHOLDER_BOUNDS[switch].items():
            other = name.replace("start", "end") if switch == "autoStart" else name.replace("end", "start")
            if ranges.hasAttribute(name):  # a bound that the user has set must not be passed
                ranges.setAttribute(name, placeholder if len(automatic) == 2 else ranges.getAttribute(other) or "0")
    days = (value for value in values if isinstance(value, float) and 0 <= value < _DAYS_OF_ALL_YEARS)
    years = {str((epoch + timedelta(days=day)).year) for day in days}
    stays = []
    for item in items:
        label = item.getAttribute("v")
        if is_end := label.startswith(("<", ">")):
            item.setAttribute("v", label[0])
        stays.append(is_end or (label[:4] in years if unit == "years" else not is_banded))
    return _keep(listing, stays)
