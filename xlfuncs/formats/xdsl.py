"""GeNIe's XDSL. Every node stands under <nodes>: submodels only group them in the drawing.

In a table the node's own state changes fastest, then the last parent's.
"""

from functools import partial
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.networks.network import Network
from xlfuncs.errors import InputError
from xlfuncs.formats import drafts
from xlfuncs.formats.drafts import Definition, Draft, Family, Variable
from xlfuncs.formats.xml_tree import words

_KINDS = {"mau": "utility", "noisyadder": "noisy adder"}


def read(root: Element) -> Draft:
    draft = Draft()
    for node in root.iterfind("nodes/*"):
        name, parents = node.get("id", ""), words(node, "parents")
        draft.variables.append(Variable(name, [state.get("id", "") for state in node.findall("state")]))
        match "dynamic" if node.get("dynamic") else node.tag:
            case "cpt":
                draft.definitions.append(drafts.listed_by_rows(name, parents, words(node, "probabilities")))
            case "deterministic":
                results = words(node, "resultingstates")
                draft.definitions.append(Definition(name, parents, partial(drafts.deterministic, results)))
            case "noisymax":
                draft.definitions.append(Definition(name, parents, partial(_noisy_max, node)))
            case kind:
                draft.unsupported[name] = _KINDS.get(kind, kind)
    draft.unsupported |= {node.get("id", ""): "dynamic" for node in root.iterfind("dynamic/*")}
    return draft


def _noisy_max(node: Element, family: Family) -> Array:
    """Return the full table of a noisy-MAX node.

    Each parent, and a leak, proposes a state on its own, and the node takes whichever comes first in its list. The
    parameters are a row for each state of each parent, in the order of that parent's strengths, then the leak's.
    """
    name = family[-1].name
    *sizes, size = drafts.shape(family)
    strengths = drafts.numbers(words(node, "strengths"), sum(sizes), name)
    rows = drafts.numbers(words(node, "parameters"), (sum(sizes) + 1) * size, name).reshape(-1, size)
    rows = drafts.rescaled(rows, [Variable("row", [str(row + 1) for row in range(len(rows))]), family[-1]])
    no_earlier = np.cumsum(rows[:, ::-1], axis=1)[:, ::-1]  # the chance of proposing this state or a later one
    table, start = no_earlier[-1], 0
    for parent, count in zip(family, sizes, strict=False):
        order = strengths[start : start + count]
        if sorted(order) != list(range(count)):
            raise InputError(f"{name}'s strengths must list each state of {parent.name} once. Correct them.")
        table = table[..., None, :] * no_earlier[start + np.argsort(order)]
        start += count
    chances: Array = np.abs(np.diff(table, axis=-1, append=0))
    return chances


def write(network: Network, title: str) -> str:
    """Return a network whose names are identifiers. GeNIe needs parents first, and a place to draw each node."""
    root = Element("smile", version="1.0", id=title, numsamples="10000")
    nodes = SubElement(root, "nodes")
    drawing = SubElement(SubElement(root, "extensions"), "genie", version="1.0", app="xlfuncs", name=title)
    depths: dict[int, int] = {}
    widths = [0] * len(network.nodes)  # how many nodes are drawn at each depth
    for index in network.order:
        name, states, parents, table = network.nodes[index]
        node = SubElement(nodes, "cpt", id=name)
        for state in states:
            SubElement(node, "state", id=state)
        if parents:
            SubElement(node, "parents").text = " ".join(network.nodes[parent].name for parent in parents)
        SubElement(node, "probabilities").text = " ".join(map(repr, table.ravel().tolist()))

        depth = depths[index] = max((depths[parent] + 1 for parent in parents), default=0)
        left, top = 20 + 160 * widths[depth], 20 + 110 * depth
        widths[depth] += 1
        shape = SubElement(drawing, "node", id=name)
        SubElement(shape, "name").text = name
        SubElement(shape, "interior", color="e5f6f7")
        SubElement(shape, "outline", color="000080")
        SubElement(shape, "font", color="000000", name="Arial", size="8")
        SubElement(shape, "position").text = f"{left} {top} {left + 130} {top + 50}"
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
