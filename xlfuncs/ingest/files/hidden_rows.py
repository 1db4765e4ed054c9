"""The rows that a filter, or a person, has hidden on a sheet. openpyxl does not report them while it streams."""

import re
from typing import IO

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\s(?=[^>]*\bhidden=["'](?:1|true)["'])[^>]*?\br=["'](\d+)""")
_BLOCK = 1 << 20


def hidden_rows(xml: IO[bytes]) -> list[int]:
    """Return the numbers of the hidden rows in a worksheet's XML, reading it a block at a time."""
    numbers: list[int] = []
    unfinished = b""
    while block := xml.read(_BLOCK):
        tags, _, unfinished = (unfinished + block).rpartition(b">")
        if b"hidden" in tags:
            numbers += map(int, _HIDDEN_ROW.findall(tags))
    return numbers
