"""The distributions of @RISK and their properties, as syntax trees of our own formulas."""

from collections.abc import Callable
from functools import reduce
from inspect import signature

from xlfuncs.workbook.parser.ast import Call, Constant, Node, Operation, nodes

SKIPPED, ZERO, ONE = Constant(""), Constant("0"), Constant("1")
Properties = dict[str, tuple[Node, ...]]
"""The arguments of each property of a draw, such as TRUNCATE."""


class Mapped(Call):
    """A call of our formula that replaces one of @RISK's. Its cell is not an array formula and needs no add-in."""


class Correlated(Mapped):
    tie: tuple[Node, ...]  # the matrix, the position, and perhaps an instance


class _MaybeCertain(Call):
    """IF(it has no spread, its one value, the draw)."""


def mapped_call(name: str, *arguments: Node) -> Mapped:
    return Mapped(None, name, arguments)


def excel_call(name: str, *arguments: Node) -> Call:
    return Call(None, name, arguments)


def _binary(left: Node, sign: str, right: Node) -> Node:
    return Operation(sign, (Operation("()", (left,)), Operation("()", (right,))))


def _discrete(values: Node, listed: Node, weights: Node, total: str) -> Node:
    """Return a DIST_DISCRETE with its weights scaled to 1. Negative weights stay negative, and empty rows empty."""
    shares = _binary(weights, "/", excel_call("ABS", excel_call(total, listed)))
    return mapped_call(
        "DIST_DISCRETE", values, excel_call("IF", excel_call("ISNUMBER", listed), shares, Constant('""'))
    )


def _percent(node: Node) -> Node:
    return Operation("%", (Operation("()", (node,)),))


DISTRIBUTIONS: dict[str, Callable[..., Node]] = {
    "NORMAL": lambda mean, sd: mapped_call("DIST_NORMAL", mean, sd),
    "LOGNORM": lambda mean, sd: mapped_call("DIST_LOGNORMAL", mean, sd),
    "LOGNORM2": lambda mean, sd: mapped_call("DIST_FROM_LOGS", mean, sd),
    "PERT": lambda minimum, likely, maximum: mapped_call("DIST_PERT", minimum, likely, maximum),
    "TRIANG": lambda minimum, likely, maximum: mapped_call("DIST_TRIANGULAR", minimum, likely, maximum),
    "TRIGEN": lambda low, likely, high, low_percent, high_percent: mapped_call(
        "DIST_TRIGEN", low, likely, high, _percent(low_percent), _percent(high_percent)
    ),
    "UNIFORM": lambda minimum, maximum: mapped_call("DIST_UNIFORM", minimum, maximum),
    "INTUNIFORM": lambda minimum, maximum: mapped_call("DIST_INTEGERS", minimum, maximum),
    "DUNIFORM": lambda values: _discrete(values, values, ONE, "COUNT"),
    "DISCRETE": lambda values, weights: _discrete(values, weights, weights, "SUM"),
    "BERNOULLI": lambda probability: mapped_call("DIST_BINOMIAL", ONE, probability),
    "BINOMIAL": lambda trials, probability: mapped_call("DIST_BINOMIAL", trials, probability),
    "POISSON": lambda mean: mapped_call("DIST_POISSON", mean),
    "GAMMA": lambda shape, scale: mapped_call("DIST_GAMMA", shape, scale),
    "EXPON": lambda mean: mapped_call("DIST_GAMMA", ONE, mean),
    "BETA": lambda alpha, beta: mapped_call("DIST_BETA", alpha, beta),
    "BETAGENERAL": lambda alpha, beta, minimum, maximum: mapped_call("DIST_BETA", alpha, beta, minimum, maximum),
    "STUDENT": lambda df: mapped_call("DIST_T", ZERO, ONE, df),
    "WEIBULL": lambda shape, scale: mapped_call("DIST_WEIBULL", shape, scale),
    "LOGLOGISTIC": lambda location, scale, shape: mapped_call(
        "DIST_SHIFT", mapped_call("DIST_LOGLOGISTIC", shape, scale), location
    ),
    "CUMUL": lambda minimum, maximum, values, probabilities: mapped_call(
        "DIST_FROM_CUMULATIVE", minimum, maximum, values, probabilities
    ),
    "GENERAL": lambda minimum, maximum, values, heights: mapped_call(
        "DIST_FROM_DENSITY", minimum, maximum, values, heights
    ),
}
PARAMETERS = {name: list(signature(build).parameters) for name, build in DISTRIBUTIONS.items()}

_DISCRETE = ("INTUNIFORM", "BERNOULLI", "BINOMIAL", "POISSON", "DISCRETE", "DUNIFORM")
"""In the base case these show the outcome that is nearest to their mean."""


def has_draw(*trees: Node) -> bool:
    return any(isinstance(node, Call) and node.name.upper().endswith("UNCERTAIN") for t in trees for node in nodes(t))


def distribution_of(node: Node) -> Node | None:
    """Return the distribution of a rewritten draw that is not correlated, or None for anything else."""
    if type(node) is Mapped and node.name == "UNCERTAIN":
        return node.arguments[0]
    if isinstance(node, _MaybeCertain) and (drawn := distribution_of(node.arguments[2])):
        return excel_call("IF", *node.arguments[:2], drawn)
    return None


def name_and_static(properties: Properties, otherwise: tuple[Node, ...] = ()) -> tuple[Node, ...]:
    return (*properties.get("NAME", [SKIPPED]), *properties.get("STATIC", otherwise))


def _truncated(distribution: Node, limits: tuple[Node, ...]) -> Node:
    return distribution if {SKIPPED}.issuperset(limits) else mapped_call("DIST_TRUNCATE", distribution, *limits)


def _at_percentile(distribution: Node, p: Node, end: Node) -> Node:
    """Return a limit of RiskTruncateP. A blank is no limit, and nor is its `end` of the scale, 0 or 1."""
    if p == SKIPPED:
        return p
    is_open = excel_call("OR", _binary(p, "=", Constant('""')), _binary(p, "=", end))
    return excel_call("IF", is_open, Constant('""'), mapped_call("DIST_PERCENTILE", distribution, p))


def reshaped(distribution: Node, properties: Properties) -> Node:
    """Return a distribution truncated and shifted. RiskTruncate acts before the shift, and RiskTruncate2 after it."""
    ends = zip(properties.get("TRUNCATEP", ()), (ZERO, ONE), strict=False)
    limits = properties.get("TRUNCATE") or tuple(_at_percentile(distribution, *end) for end in ends)
    distribution = _truncated(distribution, limits)
    if shift := properties.get("SHIFT"):
        distribution = mapped_call("DIST_SHIFT", distribution, *shift)
    return _truncated(distribution, properties.get("TRUNCATE2", ()))


def uncertain(name: str, given: list[Node], properties: Properties) -> Node:
    distribution = reshaped(DISTRIBUTIONS[name](*given), properties)
    static = (Constant('"nearest"'),) if name in _DISCRETE else ()

    def draw_from(source: Node) -> Node:
        draw = mapped_call("UNCERTAIN", source, *name_and_static(properties, static))
        if tie := properties.get("CORRMAT"):
            draw = Correlated(*draw)
            draw.tie = tie
        return draw

    if has_draw(distribution) or not (tests := _no_spread(name, given)):
        return draw_from(distribution)
    value = _binary(given[0], "+", properties.get("SHIFT", [ZERO])[0])
    for kind, limited in ("TRUNCATE", given[0]), ("TRUNCATE2", value):
        limits = zip((">=", "<="), properties.get(kind, ()), strict=False)
        tests += [_binary(limited, sign, end) for sign, end in limits if end != SKIPPED]
    is_certain = reduce(lambda so_far, more: _binary(so_far, "*", more), tests)
    if "STATIC" in properties:  # A certain value stays a draw, since it shows another in the base case.
        return draw_from(excel_call("IF", is_certain, mapped_call("DIST_DISCRETE", value, ONE), distribution))
    return _MaybeCertain(None, "IF", (is_certain, value, draw_from(distribution)))


def _no_spread(name: str, given: list[Node]) -> list[Node]:
    """Return the conditions under which a draw has no spread, or none if it always has some.

    @RISK allows such a draw, and gives its first argument.
    """
    others: list[Node]
    if name in ("NORMAL", "LOGNORM"):
        first, others = given[1], [ZERO]
    elif name in ("PERT", "TRIANG", "TRIGEN", "UNIFORM"):
        first, others = given[0], given[1:3]
    else:
        return []
    if len({each.text.rstrip("0.") for each in (first, *others) if isinstance(each, Constant)}) > 1:
        return []
    return [_binary(first, "=", other) for other in others]
