"""Normalising XML to the syntax that Excel writes, which is the only one that our patterns match."""

import re
from xml.parsers import expat

from xlfuncs.workbook.xlsx.markup import DECLARATION

_ROOT = re.compile(rb"""(?:\xef\xbb\xbf)?(?:<\?xml[^>]*\?>)?\s*<(?:\w+:)?\w+\s[^>]*>""")
_UNUSUAL_SYNTAX = [
    re.compile(rb'=(?:(?!")|(?<=\s=))[^<>]*+>'),  # single quotes, or a space beside an attribute's equals sign
    re.compile(rb"&#(?:x0*[2-7][0-9a-fA-F]|0*(?:[3-9]\d|1[0-2]\d));"),  # a plain character, by its number
    *map(re.compile, (b" >", b"\n>", b"\t>", b"\r>")),
]
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_VALUE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_XML = "http://www.w3.org/XML/1998/namespace"


def plain(data: bytes) -> str:
    """Return a document's text. It raises ValueError, with the reason, unless that is well formed and has no DTD."""
    unusual: list[object] = []

    def refuse_doctype(*_: object) -> None:
        raise ValueError("declares a document type, which no workbook does")

    def note(*_: object) -> None:
        unusual.append(True)

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.CommentHandler = parser.ProcessingInstructionHandler = parser.StartCdataSectionHandler = note
    parser.XmlDeclHandler = lambda _, encoding, __: note() if (encoding or "utf-8").lower() != "utf-8" else None
    try:
        parser.Parse(data, True)
        return _Serializer(data).text if unusual or _is_unusual(data) else data.decode("utf-8-sig")
    except (expat.ExpatError, LookupError):
        raise ValueError("is not valid XML") from None


def _is_unusual(data: bytes) -> bool:
    root = _ROOT.match(data)
    if root is None or data.count(b"<") != data.count(b">"):
        return True
    namespaces = re.findall(rb'xmlns[\w:.-]*="([^"]*)', root[0])
    end_of_cells = len(data) if root[0].count(b"sst ") else data.rfind(b"sheetData>")
    if len(set(namespaces)) < len(namespaces) or data.find(b"xmlns", root.end(), max(end_of_cells, 0)) >= 0:
        return True
    return any(pattern.search(data, data.rindex(b"<", 0, root.end())) for pattern in _UNUSUAL_SYNTAX)


class _Serializer:
    """Writes a document with its namespaces on its root. Prefixes stay, since Excel names them in attributes."""

    def __init__(self, data: bytes) -> None:
        self._namespaces: dict[str, str] = {}  # by prefix
        self._prefixes = {_XML: "xml"}  # the first one of each namespace
        self._pieces: list[str] = []
        parser = expat.ParserCreate(namespace_separator="\n")
        parser.StartNamespaceDeclHandler = self._declare
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = lambda text: self._pieces.append(text.translate(_IN_TEXT))
        parser.Parse(data, True)
        self._pieces[0] += "".join(
            f' xmlns{prefix and ":"}{prefix}="{uri.translate(_IN_VALUE)}"' for prefix, uri in self._namespaces.items()
        )
        self.text = DECLARATION + "".join(self._pieces)

    def _declare(self, prefix: str | None, uri: str | None) -> None:
        if not uri:
            return
        prefix = prefix or ""
        while self._namespaces.get(prefix, uri) != uri or not re.fullmatch(r"\w*", prefix):
            prefix = re.sub(r"\W", "", prefix) + "x"
        self._namespaces[prefix] = uri
        self._prefixes.setdefault(uri, prefix)

    def _name(self, expanded: str) -> str:
        uri, _, name = expanded.rpartition("\n")
        return f"{self._prefixes[uri]}:{name}" if uri and self._prefixes[uri] else name

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        written = "".join(f' {self._name(key)}="{value.translate(_IN_VALUE)}"' for key, value in attributes.items())
        self._pieces += [f"<{self._name(name)}{written}", ">"]

    def _end(self, name: str) -> None:
        if self._pieces[-1] == ">":
            self._pieces[-1] = "/>"
        else:
            self._pieces.append(f"</{self._name(name)}>")
