"""The formulas that solve a decision tree."""

from typing import Annotated, Any

import numpy as np

from xlfuncs.engine.checks import refuse
from xlfuncs.engine.trees import drawing
from xlfuncs.engine.trees.profiles import MOST_LISTED, Profiles
from xlfuncs.engine.trees.reversals import reversals
from xlfuncs.engine.trees.tree import END, Tree, roll_back
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import labels, numbers
from xlfuncs.formulas.arguments.cells import Grid, is_blank
from xlfuncs.formulas.arguments.kinds import Numeric, Whole
from xlfuncs.formulas.arguments.tree_layout import read_tree
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.results import Ready, ResultTable, no_collection

GROUP = "Decision trees"

MOST_EXAMINED = 500
"""The most branches where the tree is gone through again for each figure or option."""

_OUT_OF_SIGHT = (-1.0, -1.0)


def _tolerance(cell: Any, name: str) -> float | None:
    refuse(isinstance(cell, Grid), "{} is a range but must be one number, because the answer is a table.", name)
    return None if is_blank(cell) else float(Numeric(numbers.positive).read(cell, name))


def _name(cell: Any, name: str) -> str:
    refuse(isinstance(cell, Grid), "{} is a range but must be one name. Use a formula for each.", name)
    return labels.text(cell)


Branches = Annotated[Tree, Whole(read_tree)]
Tolerance = Annotated[Any, Whole(_tolerance)]
Name = Annotated[str, Whole(_name)]


@formula
def decision_tree(tree: Branches, risk_tolerance: Tolerance = None) -> ResultTable:
    """The value of each node of a decision tree, the best choice there, and the outcomes that may follow.

    The first node is the root. A node whose branches have no Chance is a decision, and its first branch wins a tie.
    Cash is received on taking a branch. A blank Next ends the path, and several branches may lead to one node.

    Args:
        tree: The headings Node, Branch, Chance, Cash and Next, and a row for each branch.
        risk_tolerance: With it, a value is a certainty equivalent under exponential utility. By default, a mean.

    Examples:
        =DECISION_TREE({"Node", "Branch", "Chance", "Cash", "Next"; "Launch?", "Go", "", -40, "Market";
            "Launch?", "Stop", "", 0, ""; "Market", "Strong", 0.5, 100, ""; "Market", "Weak", 0.5, 0, ""})
        Node | Value | Choice | Outcomes
        Launch? | 10 | Go | Discrete(-40: 0.5, 60: 0.5)
        Market | 50 | "" | Discrete(0: 0.5, 100: 0.5)

    Keywords:
        expected monetary value, EMV, real options, roll back, stage gate
    """
    with no_collection():
        solution = roll_back(tree, risk_tolerance)
        profiles = Profiles(tree, solution).of_nodes()
    unlisted = FormulaError(
        f"The nodes of tree have over {MOST_LISTED:,} outcomes in all. DECISION_OUTCOMES gives this node's.", "#N/A"
    )
    choices = Ready("" if branch == END else tree.branches[branch] for branch in solution.best)
    columns = [Ready(tree.nodes), np.array(solution.values[:END]), choices, Ready(p or unlisted for p in profiles)]
    return ResultTable(["Node", "Value", "Choice", "Outcomes"], columns)


@formula
def decision_options(tree: Branches, risk_tolerance: Tolerance = None) -> ResultTable:
    """The value and the outcomes of each option of a tree's first decision, the best first.

    Args:
        tree: The range that DECISION_TREE reads. Its first node must be a decision.
        risk_tolerance: With it, a value is a certainty equivalent under exponential utility. By default, a mean.

    Examples:
        =DECISION_OPTIONS({"Node", "Branch", "Chance", "Cash", "Next"; "Launch?", "Go", "", -40, "Market";
            "Launch?", "Stop", "", 0, ""; "Market", "Strong", 0.5, 100, ""; "Market", "Weak", 0.5, 0, ""})
        Option | Value | Outcomes
        Go | 10 | Discrete(-40: 0.5, 60: 0.5)
        Stop | 0 | Discrete(0: 1)

    Keywords:
        risk profile, compare alternatives
    """
    _refuse_unless_one_decision(tree)
    solution = roll_back(tree, risk_tolerance)
    profiles = Profiles(tree, solution)
    worth = {branch: tree.cash[branch] + solution.values[tree.leads_to[branch]] for branch in tree.branches_of[0]}
    ranked = sorted(worth, key=lambda branch: (branch != solution.best[0], -worth[branch]))
    rows = [[tree.branches[branch], worth[branch], profiles.of_branch(branch)] for branch in ranked]
    return ResultTable.of_rows(["Option", "Value", "Outcomes"], rows)


@formula
def decision_outcomes(tree: Branches, risk_tolerance: Tolerance = None, node: Name = "", branch: Name = "") -> str:
    """The distribution of the cash from one node or branch of a decision tree on, when each decision is the best.

    It is the text that DECISION_TREE and DECISION_OPTIONS list under Outcomes. In a cell of its own it can be given for
    any node of any tree, and at any length.

    Args:
        tree: The range that DECISION_TREE reads.
        risk_tolerance: With it, each decision takes the best certainty equivalent. By default, the best mean.
        node: Where to start. By default, the root.
        branch: A branch of that node, to take for certain. Its own cash counts.

    Examples:
        =DECISION_OUTCOMES({"Node", "Branch", "Chance", "Cash", "Next"; "Launch?", "Go", "", -40, "Market";
            "Launch?", "Stop", "", 0, ""; "Market", "Strong", 0.5, 100, ""; "Market", "Weak", 0.5, 0, ""})
        Discrete(-40: 0.5, 60: 0.5)

    Keywords:
        risk profile, payoff distribution
    """
    start = _place(node, tree.nodes, "node", "tree") if node else 0
    with no_collection():
        profiles = Profiles(tree, roll_back(tree, risk_tolerance))
        if not branch:
            return profiles.of_node(start)
        branches = tree.branches_of[start]
        names = [tree.branches[each] for each in branches]
        return profiles.of_branch(branches[_place(branch, names, "branch", tree.nodes[start])])


@formula
def decision_reversals(tree: Branches, risk_tolerance: Tolerance = None) -> ResultTable:
    """The point at which each chance or amount would reverse a tree's first choice, the nearest first.

    One figure moves at a time, and later decisions adapt. The other chances of a node keep their proportions. A figure
    that cannot reverse the choice is left out, and so is an amount of 0 after the first decision.

    Args:
        tree: The range that DECISION_TREE reads. Its first node must be a decision.
        risk_tolerance: With it, a value is a certainty equivalent under exponential utility. By default, a mean.

    Examples:
        =DECISION_REVERSALS({"Node", "Branch", "Chance", "Cash", "Next"; "Launch?", "Go", "", -40, "Market";
            "Launch?", "Stop", "", 0, ""; "Market", "Strong", 0.5, 100, ""; "Market", "Weak", 0.5, 0, ""})
        Node | Branch | Figure | Now | Reverses at | New choice
        Launch? | Go | Cash | -40 | -50 | Stop
        Launch? | Stop | Cash | 0 | 10 | Stop
        Market | Strong | Chance | 0.5 | 0.4 | Stop
        Market | Strong | Cash | 100 | 80 | Stop

    Keywords:
        sensitivity analysis, break-even, switching value
    """
    _refuse_unless_one_decision(tree)
    rows = [
        [tree.nodes[node], tree.branches[branch], "Chance" if is_chance else "Cash", now, at, tree.branches[choice]]
        for node, branch, is_chance, now, at, choice in reversals(tree, risk_tolerance)
    ]
    return ResultTable.of_rows(["Node", "Branch", "Figure", "Now", "Reverses at", "New choice"], rows)


@formula
def decision_graph(tree: Branches, risk_tolerance: Tolerance = None) -> ResultTable:
    """The points for a scatter chart of a decision tree, with its best path.

    Each pair of columns is a series, on axes from 0 to 1. Spare rows repeat a line's last point, and put other points
    out of sight. Up to 30 branches are drawn, nearest the root first.

    Args:
        tree: The range that DECISION_TREE reads.
        risk_tolerance: With it, a value is a certainty equivalent under exponential utility. By default, a mean.

    Examples:
        =DECISION_GRAPH({"Node", "Branch", "Chance", "Cash", "Next"; "Sell?", "Yes", "", 5, ""})
        Line x | Line y | Best x | Best y | Decision x | Decision y | Chance x | Chance y | Label x | Label y | Label
        0.01 | 0.5 | 0.01 | 0.5 | 0.01 | 0.5 | -1 | -1 | 0.01 | 0.518 | Yes, +5
        0.01 | 0.5 | 0.01 | 0.5 | -1 | -1 | -1 | -1 | -1 | -1 | " "
        0.99 | 0.5 | 0.99 | 0.5 | -1 | -1 | -1 | -1 | -1 | -1 | " "
        0.01 | 0.5 | 0.01 | 0.5 | -1 | -1 | -1 | -1 | -1 | -1 | " "
        0.01 | 0.5 | 0.01 | 0.5 | -1 | -1 | -1 | -1 | -1 | -1 | " "

    Keywords:
        tree diagram
    """
    picture = drawing.draw(tree, roll_back(tree, risk_tolerance))
    spares = [picture.lines[-1], picture.best[-1], _OUT_OF_SIGHT, _OUT_OF_SIGHT, (*_OUT_OF_SIGHT, " ")]
    columns: list[Any] = []
    lists: list[Any] = list(picture)
    for points, spare in zip(lists, spares, strict=True):
        columns += zip(*points, *[spare] * (len(picture.lines) - len(points)), strict=True)
    series = ["Line", "Best", "Decision", "Chance", "Label"]
    return ResultTable([*(f"{name} {axis}" for name in series for axis in "xy"), "Label"], columns)


def _refuse_unless_one_decision(tree: Tree) -> None:
    """Refuse a tree that does not all hang from one first decision. A node that is cut off is a forgotten Next."""
    root, count = tree.nodes[0], len(tree.branches)
    message = "tree has {} branches, and the limit here is {}. DECISION_TREE solves a larger one."
    refuse(count > MOST_EXAMINED, message, count, MOST_EXAMINED)
    refuse(not tree.is_decision[0], "tree starts at {}, which has chances. Put the first decision's rows first.", root)
    reached = {0, *tree.leads_to}
    for node in tree.order:
        message = "No branch of tree leads to {}. Name it under Next, or delete its rows."
        refuse(node not in reached, message, tree.nodes[node])


def _place(label: str, names: list[str], kind: str, owner: str) -> int:
    """Return a label's place among the names. Branches may differ only in letter case, so its own spelling is first."""
    if label in names:
        return names.index(label)
    keys = list(map(labels.key, names))
    message = '{} is "{}", which is no {} of {}. Name one as the tree does, such as "{}".'
    refuse(keys.count(labels.key(label)) != 1, message, kind, label, kind, owner, names[0])
    return keys.index(labels.key(label))
