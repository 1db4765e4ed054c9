"""The options that a question offers on Windows. tests/windows/test_pasting.py pastes them into a real cmd."""

import pytest

from xlfuncs.ingest.shell_quoting import command_lines


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        ("Unit=North", ["--where Unit=North"]),
        ("Unit<>R&D!", ['--where "Unit<>R&D!"']),
        ("Line=Sales $000", ['--where "Line=Sales $000"', "In PowerShell: --where 'Line=Sales $000'"]),
        ("Name=O'Neil $x", ['--where "Name=O\'Neil $x"', "In PowerShell: --where 'Name=O''Neil $x'"]),
    ],
)
def test_windows_gets_double_quotes_and_powershell_its_own_line_where_it_would_expand_them(value, lines):
    assert command_lines(["--where", value], "win32") == lines
