"""Cross-validate a learned network, beside logistic regression and the base rate."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.networks.classifier import folds, logistic, screening
from xlfuncs.engine.networks.classifier.clusters import of_rows
from xlfuncs.engine.networks.classifier.tree_augmented import class_shares, classifier, target_variable, variables_of
from xlfuncs.engine.networks.inference import queries
from xlfuncs.engine.networks.learning.variables import Codes, Column, Variable, coded

_RIDGE_VARIANCES = 10.0 ** np.arange(-4, 2.1, 0.5)
"""The prior variances that ridge regression tries, from the strongest penalty to the weakest."""
_PATIENCE, _CLEARLY_WORSE = 2, 1.02
"""The search for a penalty stops this many steps past the best, if the loss is then so many times the best."""


class Score(NamedTuple):
    """How well one model predicts. `fit_accuracy` is on the rows that it learned from, and the rest are held out."""

    fit_accuracy: float
    validated_accuracy: float
    log_loss: float
    auc: float


class Split(NamedTuple):
    """A table as the rows in `learn` see it. The outcomes of the rows in `test` are not here to be seen."""

    goal: Variable
    outcome: Codes
    columns: list[Column]
    variables: list[Variable]
    codes: Codes
    learn: Codes
    test: Codes
    clusters: Codes | None
    """Those of the rows in `learn`."""

    @classmethod
    def of(
        cls,
        goal: Variable,
        outcome: Codes,
        columns: Sequence[Column],
        learn: Codes,
        test: Codes,
        clusters: Codes | None = None,
    ) -> "Split":
        """Discretise the columns by the rows in `learn` alone, so that nothing leaks from those in `test`."""
        columns = [column for column in columns if column.known[learn].any()]
        variables = variables_of([column.rows(learn) for column in columns])
        codes = coded(variables, columns, len(outcome))
        return cls(goal, outcome[learn], columns, variables, codes, learn, test, of_rows(clusters, learn))


def bayes_net(split: Split) -> Array:
    """Predict by the tree-augmented network."""
    network = classifier(split.goal, split.outcome, split.variables, split.codes[:, split.learn], split.clusters)
    cases = np.vstack([np.full(len(split.test), -1), split.codes[:, split.test]])
    return queries.predict(network, 0, cases).T


def logistic_regression(split: Split) -> Array:
    """Predict by ridge regression on each number and each state, with a penalty chosen by inner validation."""
    classes, sizes = len(split.goal.states), [len(each.states) for each in split.variables]
    parts = [np.ones((1, split.codes.shape[1]))]
    for column in screening.strongest(split.codes[:, split.learn], sizes, split.outcome, classes):
        parts.append(_features(split.variables[column], split.columns[column], split.codes[column], split.learn))
    features = np.vstack(parts)
    known = features[:, split.learn]

    def prior(variance: float) -> Array:
        return np.append(logistic.FLAT, np.full(len(features) - 1, variance))

    totals = np.zeros(len(_RIDGE_VARIANCES))
    for learn, test in folds.inner(split.outcome, split.clusters):
        problem, held_out = logistic.Problem(known[:, learn], split.outcome[learn], classes), known[:, test]
        weights, losses = None, np.full(len(totals), np.inf)
        for index, variance in enumerate(_RIDGE_VARIANCES):
            weights = problem.fit(prior(variance), weights, 0.1).weights
            chances = logistic.chances(logistic.scores(held_out, weights))
            losses[index] = logistic.losses(chances, split.outcome[test]).sum()
            if index - losses.argmin() >= _PATIENCE and losses[index] > _CLEARLY_WORSE * losses.min():
                break
        totals += losses
    fit = logistic.Problem(known, split.outcome, classes).fit(prior(_RIDGE_VARIANCES[totals.argmin()]))
    return logistic.chances(logistic.scores(features[:, split.test], fit.weights))


def base_rate(split: Split) -> Array:
    """Predict every row by the classes' overall shares."""
    shares = class_shares(split.outcome, len(split.goal.states))
    return np.repeat(shares[:, None], len(split.test), axis=1)


MODELS: dict[str, Callable[[Split], Array]] = {
    "Bayes net": bayes_net,
    "Logistic regression": logistic_regression,
    "Base rate": base_rate,
}
"""Each returns the chances for the test rows, with the axes class, row."""


def validate(columns: Sequence[Column], target: Column, count: int, clusters: Codes | None = None) -> dict[str, Score]:
    """Score each model on the same folds, which never split a cluster. Rows with no target are left out."""
    # The target's bands are the question that every fold answers, so they alone are set from all the rows.
    goal, labelled = target_variable(target), np.flatnonzero(target.known)
    outcome, columns = goal.coded(target)[labelled], [column.rows(labelled) for column in columns]
    clusters = of_rows(clusters, labelled)
    parts, everything = folds.stratified(outcome, count, clusters), np.arange(len(outcome))
    held_out = {name: np.empty((len(goal.states), len(outcome))) for name in MODELS}
    for learn, test in parts:
        split = Split.of(goal, outcome, columns, learn, test, clusters)
        for name, model in MODELS.items():
            held_out[name][:, test] = model(split)
    whole = Split.of(goal, outcome, columns, everything, everything, clusters)
    return {
        name: Score(
            float((MODELS[name](whole).argmax(axis=0) == outcome).mean()),
            float((chances.argmax(axis=0) == outcome).mean()),
            float(logistic.losses(chances, outcome).mean()),
            auc(chances, outcome, [fold.test for fold in parts]),
        )
        for name, chances in held_out.items()
    }


def auc(chances: Array, outcome: Codes, groups: Sequence[Codes]) -> float:
    """Return the area under the ROC curve, of each class against the rest, averaged over the classes.

    It is the chance that a row of the class outranks a row of another (the Mann-Whitney statistic). Rows are compared
    only within a group. Across folds, the small differences between base rates would be ranked too.
    """
    won, pairs = np.zeros(len(chances)), np.zeros(len(chances))
    for rows in groups:
        for state, ranked in enumerate(chances[:, rows].round(12)):
            inside, outside = ranked[outcome[rows] == state], np.sort(ranked[outcome[rows] != state])
            won[state] += (outside.searchsorted(inside) + outside.searchsorted(inside, "right")).sum() / 2
            pairs[state] += len(inside) * len(outside)
    return float((won[pairs > 0] / pairs[pairs > 0]).mean())


def _features(variable: Variable, column: Column, codes: Codes, learn: Codes) -> Array:
    """Return a column's number and its states other than bands, centred on the rows to learn from."""
    first = 0 if variable.edges is None else len(variable.levels)
    marks = (codes == np.arange(first, len(variable.states))[:, None]).astype(float)
    marks = (marks - marks[:, learn][:, codes[learn] >= 0].mean(axis=1, keepdims=True)) * (codes >= 0)
    if len(variable.levels) < 3 and variable.edges is None:
        return np.asarray(marks)
    numbers = column.numbers / np.nanmax(np.abs(column.numbers[learn]))
    return np.vstack([marks, np.nan_to_num((numbers - np.nanmean(numbers[learn])) / np.nanstd(numbers[learn]))])
