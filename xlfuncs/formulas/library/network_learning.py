"""The formulas that learn a Bayesian network from data, and judge it."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from xlfuncs.engine.checks import refuse
from xlfuncs.engine.networks.classifier.clusters import row_weight
from xlfuncs.engine.networks.classifier.tree_augmented import learn_classifier, target_variable
from xlfuncs.engine.networks.classifier.validation import validate
from xlfuncs.engine.networks.learning.parameters import learn_network
from xlfuncs.engine.networks.learning.variables import Codes, Column
from xlfuncs.formulas.arguments import identifiers, labels
from xlfuncs.formulas.arguments.cells import Grid, as_grid
from xlfuncs.formulas.arguments.data_tables import DataTable, varies
from xlfuncs.formulas.arguments.kinds import Cells, Integer, Whole
from xlfuncs.formulas.arguments.network_layout import layout
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.results import ResultTable

GROUP = "Learning a network"

Data = Annotated[DataTable, Whole(DataTable)]
Folds = Annotated[int, Integer(2, 20)]

MOST_CLASSES = 20


@formula
def bayesnet_learn(data: Data, target: Cells = None, arrows: Cells = None) -> ResultTable:
    """Learn a Bayesian network from a table of data, in the layout that the other formulas read.

    Each column becomes a node, and a blank is unknown. Amounts are cut into bands, which raw numbers in evidence then
    fall into. IDs, free text and columns that never vary are left out.

    Args:
        data: A row of headings, and then one row for each case.
        target: The heading of a column to predict. The network is then built to predict it.
        arrows: Two columns, from and to. Only the tables are then learned.

    Examples:
        =BAYESNET_LEARN({"Customer", "Paid"; "New", "Late"; "New", "Late"; "New", "On time";
            "Old", "On time"; "Old", "On time"; "Old", "On time"}, , {"Customer", "Paid"})
        Node | Given | Outcome | ""
        Customer | "" | New | Old
        "" | "" | 0.5 | 0.5
        Paid | Customer | Late | On time
        "" | New | 0.58 | 0.42
        "" | Old | 0.08 | 0.92

    Keywords:
        structure learning, naive Bayes, train a classifier
    """
    if arrows is not None:
        pairs = _arrows(data, as_grid(arrows))
        named = [] if target is None else [_target(data, target).name]
        columns = data.informative({*named, *(name for pair in pairs for name in pair)})
        network = learn_network(columns, _parents(columns, pairs))
    elif target is None:
        network = learn_network(data.informative())
    else:
        network = learn_classifier(*_to_predict(data, target))
    header, *rows = layout(network)
    return ResultTable.of_rows(header, rows)


@formula
def bayesnet_validate(data: Data, target: Cells, folds: Folds = 5) -> ResultTable:
    """How well a learned network predicts rows that it never saw, beside logistic regression and the base rate.

    The rows are dealt into folds, and each fold is predicted by models learned afresh from the others. Fit accuracy
    is measured on the rows that were learned from, so it flatters: believe the other three. A lower log loss is
    better, and an AUC of 0.5 is a coin toss. Where an ID repeats or rows are copied, a customer's rows stay in one
    fold, and a last column, Effective rows, says how many independent rows the table is worth.

    Args:
        data: A row of headings, and then one row for each case.
        target: The heading of the column to predict.
        folds: How many parts to deal the rows into. 5 by default.

    Examples:
        =BAYESNET_VALIDATE({"New", "Late";
            1, 1; 1, 1; 1, 1; 1, 1; 1, 1; 1, 1; 1, 1; 1, 1; 1, 1; 1, 1; 1, 1; 1, 0;
            0, 1; 0, 0; 0, 0; 0, 0; 0, 0; 0, 0; 0, 0; 0, 0; 0, 0; 0, 0; 0, 0; 0, 0}, "Late", 4)
        Model | Fit accuracy | Validated accuracy | Log loss | AUC
        Bayes net | 0.92 | 0.92 | 0.39 | 0.92
        Logistic regression | 0.92 | 0.92 | 0.41 | 0.92
        Base rate | 0.5 | 0.5 | 0.69 | 0.5

    Keywords:
        cross-validation, classifier accuracy, holdout
    """
    columns, goal, customers = _to_predict(data, target)
    rows = int(goal.known.sum())
    message = "{} is known in {} rows, and {} folds need {}. Add rows, or use fewer folds."
    refuse(rows < 2 * folds, message, goal.name, rows, folds, 2 * folds)
    header, effective_rows = ["Model", "Fit accuracy", "Validated accuracy", "Log loss", "AUC"], []
    if customers is not None:
        count = len(np.unique(customers[goal.known]))
        message = "data's rows come from {} customers, and {} folds need {}. Use fewer folds."
        refuse(count < 2 * folds, message, count, folds, 2 * folds)
        outcome = target_variable(goal).coded(goal)
        header.append("Effective rows")
        effective_rows.append(round(rows * row_weight(customers[goal.known], outcome[goal.known])))
    scores = validate(columns, goal, folds, customers)
    return ResultTable.of_rows(header, [[name, *score, *effective_rows] for name, score in scores.items()])


def _target(data: DataTable, target: Any) -> Column:
    refuse(isinstance(target, Grid), "target is a range but must be one heading of data. Select only the heading.")
    return data.columns[labels.key(data.find(target, "target"))]


def _to_predict(data: DataTable, target: Any) -> tuple[list[Column], Column, Codes | None]:
    """Return the columns to predict from, the one to predict, and each row's customer if some have several rows."""
    goal = _target(data, target)
    refuse(not varies(goal), "target names {}, which is the same in every row. There is nothing to predict.", goal.name)
    classes = len(target_variable(goal).states)
    message = "target names {}, which has {} different values, and the limit is {}. Group them into fewer."
    refuse(classes > MOST_CLASSES, message, goal.name, classes, MOST_CLASSES)
    answers = [column for column in data.informative([goal.name]) if column is not goal]
    return answers, goal, identifiers.customers(data.columns.values(), answers, goal)


def _arrows(data: DataTable, grid: Grid) -> list[tuple[str, str]]:
    message = "arrows must have two columns, from and to, and it has {}. Give each arrow a row."
    refuse(grid.columns != 2, message, grid.columns)
    ends = np.array(list(map(labels.text, grid.cells)), object).reshape(-1, 2)
    rows = [(number, pair) for number, pair in enumerate(ends.tolist(), 1) if any(pair)]
    if rows and not grid.headings and _is_heading(data, rows[0][1]):
        del rows[0]
    for number, pair in rows:
        refuse(not all(pair), "arrows has only one end in row {}. Give it both a from and a to.", number)
    return list(dict.fromkeys((data.find(start, "arrows"), data.find(end, "arrows")) for _, (start, end) in rows))


def _is_heading(data: DataTable, pair: list[str]) -> bool:
    """Only the usual words count, so that a first arrow with both ends mistyped is never dropped."""
    keys = [labels.key(end) for end in pair]
    usual = keys in (["from", "to"], ["parent", "child"], ["cause", "effect"], ["source", "target"])
    return usual and not all(key in data.columns for key in keys)


def _parents(columns: Sequence[Column], pairs: Sequence[tuple[str, str]]) -> list[tuple[int, ...]]:
    place = {column.name: index for index, column in enumerate(columns)}
    parents: list[tuple[int, ...]] = [()] * len(columns)
    for start, end in pairs:
        parents[place[end]] += (place[start],)
    return parents
