"""A checksum inside each file that we write, which tells it from the user's work.

It is a comment: the zip's own in a workbook, and a line before `startxref` in a PDF. A program that saves the file
drops the comment or changes the bytes that it sums, so a file that the user has edited is no longer sealed.
"""

import hashlib
import io
import re
import unicodedata
import zipfile
from pathlib import Path

_SEAL = re.compile(rb"%xlfuncs ([0-9a-f]{64}) ([0-9a-f]{16})\n")
_BLANK_SUM = b"0" * 64
_TAIL_BYTES = 256  # holds the seal, and the three short lines that end a PDF


def sealed(content: bytes, batch_name: str = "") -> bytes:
    """Return a workbook or a PDF with its seal. One of a batch also records its file's name."""
    seal = b"%%xlfuncs %s %s\n" % (_BLANK_SUM, _name_code(batch_name))
    if content.startswith(b"%PDF"):
        end = content.rindex(b"startxref")
        content = content[:end] + seal + content[end:]
    else:
        buffer = io.BytesIO(content)
        with zipfile.ZipFile(buffer, "a") as archive:
            archive.comment = seal
        content = buffer.getvalue()
    before, _, after = content.rpartition(_BLANK_SUM)
    return before + _checksum(content) + after


def is_sealed(path: Path) -> bool:
    """Return whether we wrote this file, and it has not changed since. A link is always the user's."""
    return _recorded_name(path) is not None


def is_from_batch(path: Path) -> bool:
    """Return whether a batch wrote this file under this name. A copy that the user has renamed is one to keep."""
    return _recorded_name(path) == _name_code(path.name)


def _recorded_name(path: Path) -> bytes | None:
    """Return the code of the name in a file's seal, or None if it has no seal that holds."""
    try:
        if path.is_symlink() or not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
            if not (seal := _SEAL.search(file.read())):
                return None
            file.seek(0)
            content = file.read()
    except OSError:
        return None
    unsummed = content[: start + seal.start(1)] + _BLANK_SUM + content[start + seal.end(1) :]
    return seal[2] if _checksum(unsummed) == seal[1] else None


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _name_code(name: str) -> bytes:
    """Return a short hash of a file's name, normalized first, since some file systems split accents from letters."""
    return _checksum(unicodedata.normalize("NFC", name).encode(errors="surrogatepass"))[:16]
