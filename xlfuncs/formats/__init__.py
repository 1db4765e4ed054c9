"""Other programs' files of Bayesian networks."""

import gzip
import io
import zlib
from pathlib import Path
from typing import NamedTuple

from xlfuncs.engine.networks.network import Network
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.formats import bif, hugin, netica, xdsl, xml_tree, xmlbif
from xlfuncs.formats.drafts import Draft, assemble, listed
from xlfuncs.formats.identifiers import identifiers, respelled

__all__ = ["Loaded", "encode", "load", "plain_path", "read"]

MAX_BYTES = 50_000_000

_TEXT_READERS = {".bif": bif.read, ".net": hugin.read, ".hugin": hugin.read, ".dne": netica.read, ".dnet": netica.read}
_XML_SUFFIXES = (".xmlbif", ".bifxml", ".xml", ".xdsl")
_XML_READERS = {"bif": xmlbif.read, "smile": xdsl.read}
_WRITERS = {".bif": bif.write, ".xdsl": xdsl.write}


class Loaded(NamedTuple):
    network: Network
    notes: list[str]
    """What the file holds that the network does not."""


def read(path: str | Path) -> Network:
    """Return the network in a BIF, XMLBIF, Hugin, GeNIe or Netica file, or raise InputError."""
    return load(path).network


def load(path: str | Path) -> Loaded:
    """Return a file's network, with notes for the user."""
    path = Path(path)
    try:
        draft = _draft(_unpacked(path), plain_path(path).suffix.lower())
        network = assemble(draft)
    except (InputError, FormulaError) as error:
        raise InputError(f"{path}: {error}") from None
    return Loaded(network, [f"{remark}: {listed(names, most=30)}." for remark, names in draft.notes.items()])


def encode(network: Network, path: Path) -> tuple[bytes, list[str]]:
    """Return the content of a BIF or XDSL file of this name, and notes for the user."""
    plain = plain_path(path)
    if not (write := _WRITERS.get(plain.suffix.lower())):
        raise InputError(f"The output is {path} but must end in .bif or .xdsl, with .gz after it to compress it.")
    network, changes = respelled(network)
    if write is xdsl.write and any(len(node.parents) > 1 for node in network.nodes):
        changes.append("The tables are in GeNIe's order, which pyAgrum 3.3 misreads. For pyAgrum, export a .bif file.")
    data = write(network, identifiers([plain.stem], "Network")[0]).encode()
    return data if plain == path else gzip.compress(data, mtime=0), changes


def plain_path(path: Path) -> Path:
    """Return a path without its .gz."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _unpacked(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # Browsers unpack a download and keep its name, so the content decides.
            data = (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The compressed file is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the name and the folder.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"The file is over the limit of {MAX_BYTES // 10**6} MB, unpacked. Use a smaller network.")
    return data


def _draft(data: bytes, suffix: str) -> Draft:
    if suffix in _XML_SUFFIXES or data.startswith(b"<"):
        root = xml_tree.parse(data)
        if root.tag not in _XML_READERS:
            raise InputError(f"The XML starts with <{root.tag[:40]}>, so it is neither XMLBIF nor GeNIe's XDSL.")
        return _XML_READERS[root.tag](root)
    if suffix not in _TEXT_READERS:
        raise InputError("The name must end in .bif, .xmlbif, .net, .xdsl or .dne. Save it in one of those formats.")
    if b"\0" in data:
        raise InputError("The file is not text in UTF-8. Save it as UTF-8.")
    # A stray byte in a comment does no harm. One in a name is refused later.
    return _TEXT_READERS[suffix](io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read())
