"""XMLBIF 0.3, which JavaBayes, Weka and pyAgrum write."""

from xml.etree.ElementTree import Element

from xlfuncs.formats.drafts import Draft, Variable, listed_by_rows
from xlfuncs.formats.xml_tree import texts, words


def read(root: Element) -> Draft:
    draft = Draft()
    for element in root.iter("variable"):
        name = "".join(texts(element, "name"))
        if (kind := element.get("type", "nature").lower()) not in ("nature", "chance", "discrete"):
            draft.unsupported[name] = kind
        draft.variables.append(Variable(name, texts(element, "outcome")))
    for element in root.iter("definition"):
        name = "".join(texts(element, "for"))
        draft.definitions.append(listed_by_rows(name, texts(element, "given"), words(element, "table")))
    return draft
