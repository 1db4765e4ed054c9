"""Running out of memory ends in one line, which does not call it a bug."""

import xlsxwriter

from xlfuncs.errors import NO_MEMORY
from xlfuncs.excel import replies
from xlfuncs.formulas import find


def fail(*_arguments, **_options):
    raise MemoryError


def test_a_command_says_so(run, monkeypatch):
    monkeypatch.setattr("xlfuncs.cli.commands.app", fail)
    assert run("calc", "any.xlsx") == (2, "", [NO_MEMORY])


def test_a_cell_says_so_even_inside_iferror(run, monkeypatch):
    with xlsxwriter.Workbook("model.xlsx") as book:
        book.add_worksheet().write("A1", "=IFERROR(DIST_NORMAL(1, 2), 0)")
    monkeypatch.setattr(find("DIST_NORMAL"), "function", fail)
    status, _, [line] = run("calc", "model.xlsx")
    assert status == 1
    assert line.endswith(f"DIST_NORMAL: {NO_MEMORY}")


def test_the_add_in_says_so(monkeypatch):
    monkeypatch.setattr(find("DIST_NORMAL"), "function", fail)
    assert replies.answer("DIST_NORMAL", [1.0, 2.0]).errors[0][3].endswith(NO_MEMORY)
