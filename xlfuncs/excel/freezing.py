"""A copy to send: values in place of our formulas, and no link to the add-in, which would make Excel show a warning."""

from pathlib import Path

from xlfuncs.excel.simulating import LINES_SHOWN
from xlfuncs.runtime.files import copy_path, read_whole, write_whole
from xlfuncs.workbook.book import Book
from xlfuncs.workbook.xlsx.links import has_add_in_link
from xlfuncs.workbook.xlsx.package import Package


def freeze(copy: Path, target: Path, name: str) -> str:
    """Write the frozen copy of the workbook called `name`, and return what to tell the user."""
    target = copy_path(copy, target)
    book = Book(read_whole(copy), name)
    problems = book.calculate()
    frozen = book.to_bytes("ours")
    lines = [f"{target.name} holds values in place of the xlfuncs formulas. Your own workbook is unchanged."]
    if has_add_in_link(Package(frozen, name)):
        lines.append("It still has a link to the add-in. Break that under Data > Workbook Links.")
    if problems:
        lines.append(f"Before you send it, look at its problems ({len(problems):,}):")
        lines += map(str, problems[:LINES_SHOWN])
    write_whole(target, frozen)
    return "\n\n".join(lines)
