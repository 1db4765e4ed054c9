"""XML as a tree, with no entities and nothing fetched."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from xlfuncs.errors import InputError


def parse(data: bytes) -> Element:
    """Return the root, with every tag in lower case. XMLBIF files declare a document type, so that is allowed."""

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f"The file has the XML entity {name[:40]}, which is not read. Write its text in its place.")

    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    parser.StartElementHandler = lambda tag, found: builder.start(tag.lower(), {k.lower(): found[k] for k in found})
    parser.EndElementHandler = lambda tag: builder.end(tag.lower())
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(data.lstrip(), True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two are for encodings that expat lacks
        raise InputError(f"The file is not valid XML ({error}). Copy or save it again.") from None
    return builder.close()


def texts(element: Element, tag: str) -> list[str]:
    """Return the text of each child with this tag."""
    return [(child.text or "").strip() for child in element.findall(tag)]


def words(element: Element, tag: str) -> list[str]:
    return " ".join(texts(element, tag)).split()
