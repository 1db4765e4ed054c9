"""Finding, dropping and renumbering elements in a part's XML, with the rest of its text left as it is."""

import re
from collections.abc import Iterable
from functools import cache


@cache
def element(*names: str) -> re.Pattern[str]:
    """Match a whole element, under any prefix, as `tag`, `attributes` and `inside`. It must not hold its own kind."""
    tag = rf"(?P<tag>(?:\w+:)?(?:{'|'.join(names)}))"
    return re.compile(rf"<{tag}(?P<attributes>\s[^>]*?|)(?:/>|>(?P<inside>.*?)</(?P=tag)>)", re.DOTALL)


def without_empty(xml: str, *names: str) -> str:
    """Drop the lists that have lost all their items, which the schema does not allow."""
    return re.sub(rf"<((?:\w+:)?(?:{'|'.join(names)}))\b[^>]*(?<!/)>\s*</\1>", "", xml)


def with_text(xml: str, run: re.Pattern[str], text: str) -> str:
    """Put a text in the first run, and empty the others. `run` matches a start tag, as its group 1, and its text."""
    texts = iter([text])
    return run.sub(lambda found: found[1] + next(texts, ""), xml)


def renumbered(
    xml: str, index: re.Pattern[str], used: dict[int, int] | None = None, first: int = 0
) -> tuple[str, dict[int, int]]:
    """Number the items of a list anew, in the order in which `xml` uses them.

    `index` matches the text before an index and then the index, which counts from `first`. Return the XML, and `used`
    with the new position of each old one added. Positions count from 0.
    """
    positions = {} if used is None else used

    def number(found: re.Match[str]) -> str:
        return f"{found[1]}{positions.setdefault(int(found[2]) - first, len(positions)) + first}"

    return index.sub(number, xml), positions


def with_items(xml: str, name: str, positions: Iterable[int]) -> str:
    """Return a list of `name` elements with only those at some positions, in that order, and with its count set."""
    items = dict(enumerate(element(name).finditer(xml)))
    if not items:
        return xml
    kept = [items[position][0] for position in positions if position in items]
    head = re.sub(r'(\scount=")\d+', rf"\g<1>{len(kept)}", xml[: items[0].start()])
    return head + "".join(kept) + xml[items[len(items) - 1].end() :]
