"""From a formula's text to its syntax tree, by precedence climbing (Pratt, 1973)."""

import re
from functools import lru_cache

from xlfuncs.workbook.addresses import LAST_COLUMN, LAST_ROW, Position, column_number, unquoted
from xlfuncs.workbook.parser.ast import Call, Constant, Index, Name, Node, Operation, Reference, Span
from xlfuncs.workbook.parser.template import Template

# Excel's own limits, from "Excel specifications and limits".
MAX_LENGTH, MAX_NESTING = 8192, 64


class Unreadable(ValueError):
    """The text is not a formula."""


class PastLimit(Unreadable):
    """The text is a formula that Excel would not accept."""


_TEXT = r'"(?:[^"]|"")*"'
_CELL = r"\$?[A-Z]{1,3}\$?\d{1,7}"
_BRACKETS = r"\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*\])*\]"
TOKEN = re.compile(
    rf"""(?P<space>\s*)(?:(?![-+*/^&=<>%:,()])
        (?P<sheet>(?:'(?:[^']|'')+'|\[\d+\][\w.]*(?::[\w.]+)?|(?!{_CELL}:)[\w.]++:[\w.]++|[\w.]++|\#REF(?=![$\w]))!)?
        (?: (?P<span>(?:{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+)(?![\w.(\[!?]))
          | (?P<constant>{_TEXT}|(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?|\{{(?:{_TEXT}|[^"}}])*\}}
                |\#(?:N/A|NAME\?|DIV/0!|[A-Z]+!)|(?:TRUE|FALSE)(?![\w.(]))
          | (?P<call>[^\W\d][\w.]*)\(
          | (?P<name>(?:[^\W\d]|\\)[\w.\\?]*|(?=\[))(?P<selector>{_BRACKETS})?
        ) | (?P<operator><=|>=|<>|[-+*/^&=<>%:,()@\#]))""",
    re.VERBOSE | re.IGNORECASE,
)
EDGE = re.compile(r"(\$?)(?:([A-Za-z]+)|(\d+))")
_EDGE_IN_SPAN = re.compile(f"(:?){EDGE.pattern}")
_STORED_PREFIX = re.compile(r"_xl\w+\.")  # which Excel neither shows nor counts
COMPARISONS = ("=", "<>", "<", ">", "<=", ">=")
_POWER = dict.fromkeys(COMPARISONS, 1) | {
    "&": 2,
    "+": 3,
    "-": 3,
    "*": 4,
    "/": 4,
    "^": 5,
    "%": 6,
    " ": 8,
    ":": 9,
    "#": 10,
}
_PREFIX_POWER = 7


@lru_cache(maxsize=4096)  # a name is parsed wherever it is used, and a batch reads one workbook many times
def parse(text: str, origin: Position = (1, 1)) -> tuple[Node, Template]:
    """Return a formula's tree, and its text as it reads in any other cell."""
    parser = _Parser(text, origin)
    tree = parser.expression()
    parser.expect("end")
    return tree, Template("".join(parser.source))


def moved(text: str, origin: Position, position: Position) -> str:
    """Return a formula as it reads when it is copied to another cell."""
    return text if position == origin else parse(text, origin)[1].at(*position)


@lru_cache(2**14)
def _edge(number: int, moves: bool, is_row: bool) -> tuple[Index, str]:
    return (index := Index(number, moves)), index.template_text("R" if is_row else "C")


class _Parser:
    def __init__(self, text: str, origin: Position) -> None:
        self.origin, self.nesting = origin, 0
        self.source: list[str] = []
        self.tokens: list[Node | str] = []
        if "\0" in text:
            raise Unreadable("it holds a null character")
        if len(text) > MAX_LENGTH and (length := len(_STORED_PREFIX.sub("", text))) > MAX_LENGTH:
            raise PastLimit(f"it has {length:,} characters, over Excel's limit of {MAX_LENGTH:,}. Split it")
        text, start, ends_operand = text.rstrip(), 0, False
        while start < len(text):
            found = TOKEN.match(text, start)
            if found is None or found.end() == start:
                raise Unreadable(f"it cannot be read from {text[start : start + 20].strip()} on")
            token = self._token(found)
            if ends_operand and found["space"] and (token == "(" or not isinstance(token, str)):
                self.tokens.append(" ")
            self.tokens.append(token)
            start, ends_operand = found.end(), token == ")" or type(token) in (Reference, Name)
        self.tokens = ["end", *reversed(self.tokens)]

    def _token(self, found: re.Match[str]) -> Node | str:
        _, sheet, area, constant, call, name, selector, operator = found.groups()
        if sheet:
            sheet = unquoted(sheet[:-1])
        if area and (read := self._span(area)):
            self.source.append(found[0][: -len(area)] + read[1])
            return Reference(sheet, read[0])
        self.source.append(found[0])
        if call:
            return Call(sheet, call, ())
        return Constant(constant) if constant else operator or Name(sheet, name or area or "", selector)

    def _span(self, text: str) -> tuple[Span, str] | None:
        """Return a span and its text for a Template, or None for what only looks like a cell, such as YTD2027."""
        rows: list[Index] = []
        columns: list[Index] = []
        template_text = ""
        for colon, pinned, letters, digits in _EDGE_IN_SPAN.findall(text):
            number = int(digits) if digits else column_number(letters)
            if not 0 < number <= (LAST_ROW if digits else LAST_COLUMN):
                return None
            index, hole = _edge(number if pinned else number - self.origin[not digits], not pinned, bool(digits))
            (rows if digits else columns).append(index)
            template_text += colon + hole
        rows, columns = rows or [Index(1), Index(LAST_ROW)], columns or [Index(1), Index(LAST_COLUMN)]
        return Span(rows[0], columns[0], rows[-1], columns[-1]), template_text

    def expect(self, wanted: str) -> None:
        if (token := self.tokens.pop()) != wanted:
            raise Unreadable("a closing bracket is missing" if token == "end" else "an operator or a comma is amiss")

    def expression(self, floor: int = 0) -> Node:
        node = self._operand()
        while isinstance(operator := self.tokens[-1], str) and _POWER.get(operator, 0) > floor:
            self.tokens.pop()
            node = Operation(operator, (node,) if operator in "%#" else (node, self.expression(_POWER[operator])))
        return node

    def _operand(self) -> Node:
        token = self.tokens.pop()
        if isinstance(token, Call):
            return self._called_again(Call(token.sheet, token.name, self._arguments()))
        if not isinstance(token, str):
            return token
        if token in ("-", "+", "@"):
            return Operation(token, (self.expression(_PREFIX_POWER),))
        if token == "(" and (items := self._list()):
            return self._called_again(Operation("()" if len(items) == 1 else ",", items))
        raise Unreadable("a value is missing")

    def _called_again(self, node: Node) -> Node:
        """Read any arguments that follow at once, as in LAMBDA(x, x + 1)(2)."""
        while self.tokens[-1] == "(":
            self.tokens.pop()
            node = Operation("call", (node, *self._arguments()))
        return node

    def _arguments(self) -> tuple[Node, ...]:
        if self.nesting > MAX_NESTING:
            raise PastLimit(f"it nests functions over Excel's limit of {MAX_NESTING} levels. Split it")
        self.nesting += 1
        arguments = self._list()
        self.nesting -= 1
        return arguments

    def _list(self) -> tuple[Node, ...]:
        items: list[Node] = []
        while items or self.tokens[-1] != ")":
            items.append(Constant("") if self.tokens[-1] in (",", ")") else self.expression())
            if self.tokens[-1] != ",":
                break
            self.tokens.pop()
        self.expect(")")
        return tuple(items)
