"""The functions of @RISK, turned into our own formulas for calculation. The file keeps its formulas as they are.

In a rewritten tree:

- A draw is UNCERTAIN(DIST_...(...), name, static). With RiskCorrmat, it is a `Correlated` call, which has the same
  arguments and keeps the property's own in `tie`.
- RiskCompound is one draw of DIST_COMPOUND, and RiskMakeInput(x) is x.
- RiskSimtable(list) is CHOICE(list, name).
- RiskOutput(name) + x is OUTCOME(0 + x, name).
- A statistic is a `Statistic` call that gives #N/A, as it has no value until there are trials. `statistics` lists them.
- What is not supported is a `Refused` call, whose name is the reason.
"""

from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.model import Model
from xlfuncs.workbook.parser.ast import Call, Constant, Node, Operation, Reference, children, nodes, plain_name
from xlfuncs.workbook.parser.atrisk_draws import (
    DISTRIBUTIONS,
    ONE,
    PARAMETERS,
    ZERO,
    Properties,
    distribution_of,
    excel_call,
    has_draw,
    mapped_call,
    name_and_static,
    reshaped,
    uncertain,
)
from xlfuncs.workbook.parser.atrisk_draws import SKIPPED as SKIPPED
from xlfuncs.workbook.parser.atrisk_draws import Correlated as Correlated
from xlfuncs.workbook.parser.atrisk_draws import Mapped as Mapped
from xlfuncs.workbook.parser.parser import moved, parse
from xlfuncs.workbook.parser.udf_names import without_host_prefix

LISTS = ("values", "probabilities", "heights", "options")
"""The arguments of a `Mapped` call that take a whole range."""


class Statistic(Call):
    """IF(TRUE, NA(), number). Its number, such as a target, is there so that the calculation knows what that reads."""

    measure: str  # such as TARGET
    cell: Node

    @property
    def number(self) -> Node:
        return self.arguments[2]


class Refused(Call):
    """Stands for a call that is not supported. Its name is the reason."""


_TRUNCATIONS = ("TRUNCATE", "TRUNCATE2", "TRUNCATEP")
_PROPERTIES = {"NAME": (1,), "STATIC": (1,), "SHIFT": (1,), "CORRMAT": (2, 3)} | dict.fromkeys(_TRUNCATIONS, (1, 2))
"""How many arguments each may have."""
_DESCRIPTIONS = ("UNITS", "CATEGORY", "COLLECT", "ISDATE", "ISDISCRETE", "FIT", "FITINFO", "CONVERGENCE", "SIXSIGMA")
"""These properties change no draw."""

STATISTICS = dict.fromkeys(["MEAN", "STDDEV", "VARIANCE", "MIN", "MAX", "RANGE", "SKEWNESS", "KURTOSIS"], 1) | (
    dict.fromkeys(["PERCENTILE", "PTOX", "PERCENTILED", "QTOX", "TARGET", "XTOP", "TARGETD", "XTOQ"], 2)
)
"""How many arguments each has, before the number of the simulation."""

_TWO_LOGNORMALS = (
    "RiskLognorm takes the value's mean and sd in @RISK but its logarithm's in XLRisk, and this workbook may be"
    " XLRisk's. Use UNCERTAIN with DIST_LOGNORMAL for the first, or with DIST_FROM_LOGS for the second"
)


def rewritten(tree: Node, model: Model, place: Place | None = None) -> Node:
    """Return a formula with each Risk function replaced. With RiskCompound, it is valid only at `place`."""
    if not any(map(_risk_name, nodes(tree))):
        return tree
    rewriter = _Rewriter(model, place)
    tree = rewriter.node(tree)
    for name in rewriter.outputs:
        tree = mapped_call("OUTCOME", tree, name)
    return tree


def statistics(tree: Node) -> list[Statistic]:
    """Return the statistics in a rewritten tree."""
    return [node for node in nodes(tree) if isinstance(node, Statistic)]


def _risk_name(node: Node) -> str:
    """Return NORMAL for a call of _xll.RiskNormal, and nothing for any other node."""
    name = without_host_prefix(node.name.upper()) if type(node) is Call else ""
    return name[4:] if name.startswith("RISK") else ""


def _bare(node: Node) -> Node:
    """Return a Risk call without the @ that Excel may store around it, which would hide a property."""
    is_single = isinstance(node, Call) and plain_name(node.name) == "SINGLE" and len(node.arguments) == 1
    return children(node)[0] if is_single and _risk_name(children(node)[0]) else node


def _as_typed(node: Call) -> str:
    return node.name.rpartition(".")[2]


class _Rewriter:
    def __init__(self, model: Model, place: Place | None) -> None:
        self.model, self.place = model, place
        self.outputs: list[Node] = []  # their names. An output is the whole cell, wherever in the formula it is marked.

    def node(self, node: Node) -> Node:
        if isinstance(node, Operation):
            return node._replace(operands=tuple(map(self.node, node.operands)))
        if not isinstance(node, Call):
            return node
        name = _risk_name(node)
        if not name or any(defined == node.name.upper() for _, defined in self.model.names):
            return node._replace(arguments=tuple(map(self.node, node.arguments)))
        node = node._replace(arguments=tuple(map(_bare, node.arguments)))
        if name in DISTRIBUTIONS or name in ("COMPOUND", "MAKEINPUT"):
            return self.draw(name, node)
        if name == "SIMTABLE":
            return self.simtable(node)
        if name == "OUTPUT":
            return self.output(node)
        if name in STATISTICS:
            return self.statistic(name, node)
        if name in _PROPERTIES:
            return _refused(f"{_as_typed(node)} belongs among the arguments of a distribution, such as RiskNormal")
        return _unsupported(node)

    def output(self, node: Call) -> Node:
        """Record the name of a RiskOutput, and return 0. It takes a name, or a range's name and a position in it."""
        plain = [self.node(each) for each in node.arguments if _risk_name(each) not in (*_DESCRIPTIONS, "NAME")]
        if refusal := next((each for each in plain if isinstance(each, Refused)), None):
            return refusal
        names = [name for each in node.arguments if _risk_name(each) == "NAME" for name in children(each)]
        self.outputs.append(next((name for name in (*names, *plain[:2]) if name != SKIPPED), SKIPPED))
        return ZERO

    def simtable(self, node: Call) -> Node:
        plain = [self.node(each) for each in node.arguments if _risk_name(each) not in (*_DESCRIPTIONS, "NAME")]
        if len(plain) != 1 or isinstance(plain[0], Refused):
            return _refused(f"{_as_typed(node)} is supported with one list, and no property but its name")
        names = [self.node(name) for each in node.arguments if _risk_name(each) == "NAME" for name in children(each)]
        return mapped_call("CHOICE", plain[0], *names[:1])

    def statistic(self, name: str, node: Call) -> Node:
        count = STATISTICS[name]
        given, rest = node.arguments[:count], node.arguments[count:]
        if len(given) < count or SKIPPED in given:
            return _refused(f"{_as_typed(node)} needs a cell{' and a number' * (count - 1)}")
        if not {SKIPPED, ONE}.issuperset(rest) or any(_risk_name(part) for part in nodes(given[0])):
            return _refused(f"{_as_typed(node)} is supported for all the trials of a cell in one simulation only")
        number = self.node(given[1]) if count > 1 else ZERO
        if refusal := next((part for part in nodes(number) if isinstance(part, Refused)), None):
            return refusal  # The number stands in a branch that is never taken, which would hide it.
        statistic = Statistic(None, "IF", (Constant("TRUE"), excel_call("NA"), number))
        statistic.measure, statistic.cell = name, given[0]
        return statistic

    def draw(self, name: str, node: Call) -> Node:
        if name == "LOGNORM" and self.may_be_xlrisk(node):
            return _refused(_TWO_LOGNORMALS)
        given: list[Node] = []
        properties: Properties = {}
        for argument in node.arguments:
            if (kind := _risk_name(argument)) in _PROPERTIES:
                if kind in properties or len(children(argument)) not in _PROPERTIES[kind]:
                    return _refused(f"Risk{kind.title()} is given twice, or with the wrong number of arguments")
                properties[kind] = tuple(map(self.node, children(argument)))
            elif kind not in _DESCRIPTIONS:
                given.append(self.node(argument))
        parts = [*given, *(part for each in properties.values() for part in each)]
        if refusal := next((each for each in parts if isinstance(each, Refused)), None):
            return refusal
        while given and given[-1] == SKIPPED:
            given.pop()
        if sum(kind in properties for kind in _TRUNCATIONS) > 1:
            return _refused(f"{_as_typed(node)} is truncated in two ways. Keep one")
        if "TRUNCATEP" in properties and has_draw(*given, *properties["TRUNCATEP"]):
            return _refused(f"{_as_typed(node)} has RiskTruncateP and a draw inside. Give that draw a cell of its own")
        if name == "MAKEINPUT":
            if len(given) != 1 or properties.keys() - {"NAME"}:
                return _refused("RiskMakeInput is supported with one formula, and no property that changes its value")
            return Operation("()", (given[0],))
        if name == "COMPOUND":
            return self.compound(given, properties)
        if len(given) != len(PARAMETERS[name]) or SKIPPED in given:
            count = len(given) - given.count(SKIPPED)
            return _refused(f"{_as_typed(node)} takes {', '.join(PARAMETERS[name])}, but was given {count}")
        if name in ("DISCRETE", "DUNIFORM") and has_draw(given[-1]):
            return _refused(f"{_as_typed(node)} has a draw inside its list. Give that draw a cell of its own")
        return uncertain(name, given, properties)

    def compound(self, given: list[Node], properties: Properties) -> Node:
        """Rewrite RiskCompound. A count that is not a plain draw of whole numbers is calculated in each trial."""
        if len(given) != 2 or SKIPPED in given or "CORRMAT" in properties:
            return _refused(
                "RiskCompound is supported with a count and a size, and no deductible, limit or RiskCorrmat"
            )
        count, size = given[0], self.size(given[1])
        if size is None:
            return _refused(
                "RiskCompound needs as its size a number, one distribution, or a cell on its sheet that holds only that"
            )
        drawn = distribution_of(count) if type(count) is Mapped else None
        is_whole = isinstance(drawn, Call) and drawn.name in ("DIST_POISSON", "DIST_BINOMIAL", "DIST_INTEGERS")
        total = mapped_call("DIST_COMPOUND", drawn if drawn and is_whole else excel_call("INT", count), size)
        if "TRUNCATEP" in properties and has_draw(total):
            return _refused("RiskCompound has RiskTruncateP and a draw inside. Give that draw a cell of its own")
        return mapped_call("UNCERTAIN", reshaped(total, properties), *name_and_static(properties))

    def size(self, node: Node) -> Node | None:
        """Return the distribution of a size. A cell's value would be one draw, so its formula is taken instead."""
        if isinstance(node, Reference) and node.span.is_cell and self.place:
            sheet, here = self.model.sheets[self.place[0]], self.place[1:]
            if node.sheet is not None and node.sheet.upper() != sheet.name.upper():
                return None
            there = node.span.at(*here)[:2]
            if not (formula := sheet.formulas.get(there)):
                return node
            node = _Rewriter(self.model, None).node(_bare(parse(moved(formula.text, formula.origin, there), here)[0]))
        if isinstance(node, Constant):
            return node
        found = distribution_of(node)
        return None if found is None or has_draw(found) else found

    def may_be_xlrisk(self, node: Call) -> bool:
        """Tell whether a call may be XLRisk's. That add-in is VBA, so its calls never have the prefix _xll."""
        is_linked = node.sheet is not None  # as in XLRisk.xlam!RiskLogNorm
        return (is_linked or "XLRISK" in self.model.sheet_numbers) and not node.name.upper().startswith("_XLL.")


def _refused(reason: str) -> Refused:
    return Refused(None, reason, ())


def _unsupported(node: Call) -> Refused:
    return _refused(f"{_as_typed(node)} is not among the @RISK functions that xlfuncs supports. Use UNCERTAIN instead")
