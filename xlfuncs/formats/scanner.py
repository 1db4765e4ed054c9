"""A tokenizer for the text formats, which have braces, quotes and comments."""

import re
from typing import NoReturn

from xlfuncs.errors import InputError

# The closing quote is optional so that a text with none is passed over once, and not once for each quote in it.
QUOTED = r'"(?:[^"\\]++|\\.)*+"?'
C_COMMENT = r"(?<!:)//[^\n]*|/\*.*?(?:\*/|\Z)"  # a web address in an unquoted property is no comment

_TOKEN = re.compile(rf'\s*+({QUOTED}|[{{}}();,|=]|[^\s{{}}();,|="]+)?', re.DOTALL)
_ITEM = re.compile(rf'{QUOTED}|[^\s(),"]+', re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')


class Scanner:
    def __init__(self, text: str, comment: str) -> None:
        def keep_lines(found: re.Match[str]) -> str:
            return found[1] or " " + "\n" * found[0].count("\n")

        self._text = re.sub(f"({QUOTED})|{comment}", keep_lines, text, flags=re.DOTALL)
        self._at = 0

    def peek(self) -> str:
        """Return the next token, which is empty at the end of the file."""
        return self._match(_TOKEN)[1] or ""

    def take(self) -> str:
        found = self._match(_TOKEN)
        self._at = found.end()
        return found[1] or self._cut_short()

    def accept(self, token: str) -> bool:
        """Pass the next token if it is this one, in any letter case."""
        return self.peek().lower() == token and bool(self.take())

    def expect(self, token: str) -> None:
        if (found := self.take()).lower() != token:
            self.unexpected(found, f'"{token}"')

    def until(self, end: str) -> str:
        """Return the text before the next `end` that is outside quotes, and pass both."""
        found = self._match(re.compile(rf'(?:[^{end}"]++|{QUOTED})*+', re.DOTALL))
        if found.end() == len(self._text):
            self._cut_short()
        self._at = found.end() + 1
        return found[0].strip()

    def skip_block(self) -> None:
        """Pass the brace that closes the one just taken."""
        depth = 1
        while depth:
            depth += {"{": 1, "}": -1}.get(self.take(), 0)

    def fields(self) -> dict[str, str]:
        """Return a block's `name = value;` entries, as text. Blocks inside it say only how it is drawn."""
        self.expect("{")
        found = {}
        while (name := self.take().lower()) != "}":
            if name == "{":
                self.skip_block()
            elif self.accept("="):
                if name in found:
                    self.unexpected(name, f"a field other than a second {name[:40]}")
                found[name] = self.until(";")
        return found

    def unexpected(self, found: str, wanted: str) -> NoReturn:
        line = self._text.count("\n", 0, self._at) + 1
        raise InputError(f"Line {line} has {found[:40]!r} where {wanted} belongs. Correct it, or save the file again.")

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self._text, self._at)
        assert found  # every pattern here can match nothing
        return found

    def _cut_short(self) -> NoReturn:
        raise InputError("The file ends in the middle of a definition. Copy or save it again.")


def unquoted(token: str) -> str:
    return _ESCAPE.sub(r"\1", token[1:-1]) if token.startswith('"') else token


def items(text: str) -> list[str]:
    """Return the entries of a list, whatever its nesting, and whether commas or spaces part them."""
    if '"' in text:
        return [unquoted(item) for item in _ITEM.findall(text)]
    return text.replace(",", " ").replace("(", " ").replace(")", " ").split()
