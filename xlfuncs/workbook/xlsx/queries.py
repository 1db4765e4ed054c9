"""Power Query: which of the workbook's own tables and names each connection reads."""

import base64
import io
import re
import zipfile
import zlib
from functools import cached_property
from xml.etree import ElementTree

from xlfuncs.runtime.files import MAX_BYTES
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.package import Package

ANY = ""
"""Among the names that a query reads, this stands for every table and defined name."""

_TOKEN = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|#?"(?:[^"]|"")*"|#?[\w.]+|\S', re.DOTALL)  # of the language M
_LOCATION = re.compile(r'(?:^|;)Location=("(?:[^"]|"")*"|[^;]*)')
_PICK = ["(", ")", "{", "[", "Name", "="]  # between Excel.CurrentWorkbook and the name of what it reads


class Queries:
    """A workbook's queries. They are read on first use, since most workbooks have none."""

    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main

    @cached_property
    def stores(self) -> dict[str, str]:
        """The parts that hold Power Query's definitions, by relationship id."""
        marks = ["<DataMashup".encode(encoding) for encoding in ("utf-8", "utf-16-le")]
        parts, items = self._package.parts, self._package.related(self._main, "customXml").items()
        return {key: part for key, part in items if any(mark in parts.get(part, b"") for mark in marks)}

    def read_by_any(self) -> set[str]:
        """Return the tables and names, in capitals, that any query reads."""
        return {name for tokens in self._definitions.values() for name in _names_read(tokens)}

    def read_through(self, connection: str | None) -> set[str]:
        """Return those that a connection's query reads, itself or through other queries.

        One that names no query, as the Data Model's does not, may pass on what any of them loads.
        """
        if not self.stores:
            return set()
        found = self._connections.get(connection)
        source = None if found is None else found.find("{*}dbPr")
        text = "" if source is None else markup.decoded(source.get("connection", ""))
        if found is not None and len(found) and "Mashup" not in text and not _is_model(found):
            return set()  # a database, a text file or a web page
        location = _LOCATION.search(text)
        if location is None or (query := _unquoted(location[1])) not in self._definitions:
            return self.read_by_any()
        used = [query]
        for name in used:
            tokens = self._definitions[name]
            named = {_unquoted(token) for token in tokens if not token.startswith('"')}
            is_open = not named.isdisjoint(["#shared", "#sections"])  # Either gives every query by its name.
            used += [other for other in self._definitions if (is_open or other in named) and other not in used]
        return {name for query in used for name in _names_read(self._definitions[query])}

    @cached_property
    def _connections(self) -> dict[str | None, ElementTree.Element]:
        part = self._package.first_related(self._main, "connections")
        return {each.get("id"): each for each in self._package.tree(part)} if part in self._package.parts else {}

    @cached_property
    def _definitions(self) -> dict[str, list[str]]:
        """The tokens of each query, by its name. The code is a list of `shared Name = formula;`."""
        found: dict[str, list[str]] = {}
        for part in self.stores.values():
            current = found.setdefault("", [])
            tokens = [token for token in _TOKEN.findall(self._code(part)) if not token.startswith(("//", "/*"))]
            for at, token in enumerate(tokens):
                if at and tokens[at - 1] == "shared" and tokens[at + 1 : at + 2] == ["="]:
                    current = found.setdefault(_unquoted(token), [])
                current.append(token)
        return found

    def _code(self, part: str) -> str:
        """Return the M code in a part, which holds a version, a length and a zip ([MS-QDEFF]).

        If it cannot be read, return code that reads every table.
        """
        try:
            stream = base64.b64decode(self._package.tree(part).text or "")
            with zipfile.ZipFile(io.BytesIO(stream[8 : 8 + int.from_bytes(stream[4:8], "little")])) as archive:
                return archive.open("Formulas/Section1.m").read(MAX_BYTES).decode()
        except (ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError):
            return "Excel.CurrentWorkbook()"


def _is_model(connection: ElementTree.Element) -> bool:
    return any(markup.is_on(each.get("model")) for each in connection.iterfind("{*}extLst/{*}ext/{*}connection"))


def _names_read(tokens: list[str]) -> set[str]:
    """Return the names that Excel.CurrentWorkbook is asked for, with ANY for a call that has no literal name."""
    calls = (
        tokens[at + 1 : at + 3 + len(_PICK)] for at, token in enumerate(tokens) if token == "Excel.CurrentWorkbook"
    )
    return {
        _unquoted(call[-2]).upper() if call[:-2] == _PICK and call[-2].startswith('"') and call[-1] == "]" else ANY
        for call in calls
    }


def _unquoted(token: str) -> str:
    return token[token.index('"') + 1 : -1].replace('""', '"') if token.endswith('"') else token
