"""The zip of XML parts that a workbook is."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Collection, Mapping
from copy import copy
from functools import lru_cache
from urllib.parse import unquote
from xml.etree import ElementTree

from xlfuncs.errors import InputError
from xlfuncs.runtime.files import MAX_BYTES
from xlfuncs.workbook.xlsx.elements import element
from xlfuncs.workbook.xlsx.markup import attributes
from xlfuncs.workbook.xlsx.plain_xml import plain

CONTENT_TYPES = "[Content_Types].xml"
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


@lru_cache(1024)
def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class Package:
    """A workbook's parts, by name."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        if data.startswith(_COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise InputError(f"{name} is encrypted. Open it in Excel, remove the password and save it again.")
            raise InputError(f"{name} is in the old .xls format. Open it in Excel and save it as .xlsx.")
        if not data.startswith(b"PK"):
            raise InputError(f"{name} is {'not a workbook' if data else 'empty'}. Give an .xlsx or .xlsm file.")
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                entries = archive.infolist()
                if (size := sum(entry.file_size for entry in entries)) > MAX_BYTES:
                    limit = f"over the limit of {MAX_BYTES // 10**6:,} MB"
                    raise InputError(f"{name} unpacks to {size // 10**6:,} MB, {limit}. Split the workbook.")
                # XlsxWriter starts the name of one part with a slash, which Excel ignores.
                self.parts = {
                    entry.filename.lstrip("/"): archive.open(entry).read(entry.file_size) for entry in entries
                }
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
            raise InputError(f"{name} is truncated or damaged. Save or copy it again.") from None
        self._texts: dict[str, str] = {}
        # Each relationship's id, type and target, by its part and the listing's XML. So copies can share them.
        self._links: dict[tuple[str, str], list[tuple[str, str, str]]] = {}
        self._root_tags: dict[str, str] = {}  # by the part's XML, and shared likewise
        self._parts_by_lower_name = {part.lower(): part for part in self.parts}

    def damaged(self, reason: str) -> InputError:
        return InputError(f"{self.name} is damaged: {reason}. Open it in Excel and save it again.")

    def text(self, part: str) -> str:
        """Return a part's XML, known to be well formed, to declare no entities and to be in Excel's syntax."""
        if part not in self.parts:
            raise self.damaged(f"{part} is missing")
        if part not in self._texts:
            try:
                self._texts[part] = plain(self.parts[part])
            except ValueError as error:
                raise self.damaged(f"{part} {error}") from None
        return self._texts[part]

    def tree(self, part: str) -> ElementTree.Element:
        try:
            return ElementTree.fromstring(self.text(part))
        except ElementTree.ParseError:
            raise self.damaged(f"{part} uses a prefix that it does not declare") from None

    def root_tag(self, part: str) -> str:
        """Return the name of a part's root element, after its namespace in braces."""
        xml = self.text(part)
        if xml not in self._root_tags:
            self._root_tags[xml] = self.tree(part).tag
        return self._root_tags[xml]

    def related(self, part: str, kind: str) -> dict[str, str]:
        """Return the parts of one kind that a part points to, by relationship id."""
        return self.targets(part, f"/{kind}")

    def targets(self, part: str, type_ending: str = "") -> dict[str, str]:
        """Return all that a part points to, by relationship id."""
        if (listing := self._listing(part)) not in self.parts:
            return {}
        key = part, self.text(listing)
        if key not in self._links:
            folder = posixpath.join("/", posixpath.dirname(part))
            self._links[key] = [
                (link["Id"], link.get("Type", ""), posixpath.normpath(posixpath.join(folder, unquote(link["Target"]))))
                for link in (each.attrib for each in self.tree(listing))
                if {"Id", "Target"} <= link.keys()
            ]
        return {
            link: self._parts_by_lower_name.get(target.lstrip("/").lower(), target)
            for link, kind, target in self._links[key]
            if kind.endswith(type_ending)
        }

    def _listing(self, part: str) -> str:
        """Return the name of a part's relationships in the zip's own letter case, which may differ."""
        return self._parts_by_lower_name.get(relationships_part(part).lower(), relationships_part(part))

    def first_related(self, part: str, kind: str) -> str | None:
        return next(iter(self.related(part, kind).values()), None)

    def changed(self, changes: Mapping[str, str | None]) -> "Package":
        """Return a copy with some parts replaced or (for None) left out."""
        package, texts = copy(self), {part: xml for part, xml in changes.items() if xml is not None}
        parts = self.parts | {part: xml.encode() for part, xml in texts.items()}
        package.parts = {part: data for part, data in parts.items() if part in texts or part not in changes}
        package._texts = self._texts | texts
        package._parts_by_lower_name = self._parts_by_lower_name | {part.lower(): part for part in texts}
        return package

    def without(self, holder: str, key: str, part: str) -> "Package":
        """Return a copy less a part, its content type, and the relationship `key` by which `holder` points to it."""

        def less(listing: str, attribute: str, value: str) -> str:
            entry = rf'<[^<>]*\s{attribute}="{re.escape(value)}"[^<>]*(?:/>|(?<!/)>\s*</[^<>]*>)'
            return re.sub(entry, "", self.text(listing))

        links = relationships_part(holder)
        listings = {links: less(links, "Id", key), CONTENT_TYPES: less(CONTENT_TYPES, "PartName", f"/{part}")}
        return self.changed({part: None, relationships_part(part): None, **listings})

    def with_bytes(self, part: str, data: bytes) -> "Package":
        """Return a copy with one part replaced by content that need not be XML."""
        package = copy(self)
        package.parts = self.parts | {part: data}
        package._texts = {other: xml for other, xml in self._texts.items() if other != part}
        return package

    def unlinked(self, holder: str, keys: Collection[str]) -> "Package":
        """Return a copy less some of a part's relationships. Their targets stay until `without_orphans`."""
        links, gone = self._listing(holder), set(keys)
        if not gone or links not in self.parts:
            return self

        def link(found: re.Match[str]) -> str:
            return "" if attributes(found["attributes"]).get("Id") in gone else found[0]

        return self.changed({links: element("Relationship").sub(link, self.text(links))})

    def without_orphans(self) -> "Package":
        """Return a copy less the parts that no chain of relationships leads to, and less their content types."""
        reached, waiting = {CONTENT_TYPES}, {""}
        while waiting:
            part = waiting.pop()
            reached |= {part, self._listing(part)}
            waiting |= {target.lstrip("/") for target in self.targets(part).values()} - reached
        lower_names = {unquote(part).lstrip("/").lower() for part in reached}
        orphans = {part for part in self.parts if unquote(part).lower() not in lower_names}
        names = {f"/{part.lower()}" for part in orphans}

        def override(found: re.Match[str]) -> str:
            return "" if unquote(attributes(found["attributes"]).get("PartName", "")).lower() in names else found[0]

        types = element("Override").sub(override, self.text(CONTENT_TYPES))
        return self.changed({**dict.fromkeys(orphans), CONTENT_TYPES: types})

    def to_bytes(self, changes: Mapping[str, str | None]) -> bytes:
        """Return the zip with some parts replaced, added or (for None) left out. It holds no clock time."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for part, data in {**self.parts, **changes}.items():
                if data is not None:
                    entry = zipfile.ZipInfo(part)
                    entry.create_system = 0
                    archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
        return buffer.getvalue()


def prefix_of(xml: str) -> str:
    """Return the prefix of a part's root element, such as "x:". Most writers use none."""
    root = re.search(r"<(\w+:)?\w", xml)
    return (root[1] or "") if root else ""


def with_child(xml: str, child: str) -> str:
    """Return a part with one more element at the end of its root."""
    end = xml.rindex("</")
    return f"{xml[:end]}<{prefix_of(xml)}{child}/>{xml[end:]}"
