"""Quoting the options that we print for the user to paste into a shell."""

import re
import shlex
import sys
from collections.abc import Callable, Sequence

_BARE = re.compile(r"[\w./:+=-]+")
_EXPANDED_BY_POSIX = re.compile(r'["$`!]|\\(?:\\|$)')
_EXPANDED_BY_POWERSHELL = re.compile('["$`\u201c-\u201e]')  # It takes curly quotes as straight ones.


def command_lines(arguments: Sequence[str], platform: str = sys.platform) -> list[str]:
    """Return the arguments as they are typed. On Windows, a second line is for PowerShell, if it needs its own."""

    def line(quoted: Callable[[str], str]) -> str:
        return " ".join(each if _BARE.fullmatch(each) else quoted(each) for each in arguments)

    if platform != "win32":
        return [line(_for_posix)]
    command_prompt, powershell = line(_for_command_prompt), line(_for_powershell)
    return [command_prompt] if powershell == command_prompt else [command_prompt, f"In PowerShell: {powershell}"]


def _for_posix(argument: str) -> str:
    return shlex.quote(argument) if _EXPANDED_BY_POSIX.search(argument) else f'"{argument}"'


def _for_command_prompt(argument: str) -> str:
    """It has no single quotes. A double quote is doubled, and so are the backslashes just before one."""
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", argument).replace('"', '""')
    return f'"{escaped}"'


def _for_powershell(argument: str) -> str:
    if not _EXPANDED_BY_POWERSHELL.search(argument):
        return f'"{argument}"'
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", argument) + "'"
