"""Estimate what each column, and each interacting pair, adds to the log odds of a target.

A column's effect is a trend over its numeric states plus a free shape. Each has a normal prior whose variance is
learned from the rows, so a weak effect shrinks to nothing and a strong one is left alone.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.networks.classifier import folds, logistic, screening
from xlfuncs.engine.networks.classifier.clusters import row_weight
from xlfuncs.engine.networks.learning.parameters import counts, normalised
from xlfuncs.engine.networks.learning.variables import Codes, Variable

Effects = dict[tuple[int, ...], Array]
"""By the columns involved, with an axis for each of them and then the class. With no column, it is the intercept."""

_MOST_PAIRS = 8
"""With _MOST_PAIR_CELLS, this bounds the features that interactions add, and so the time of a fit."""
_MOST_PAIR_CELLS = 400
_TREND, _SHAPE, _PAIR = range(3)
"""The kinds of term: a line through a column's numbers, an effect for each state, and an interaction."""
_STRONG_POOLING, _WEAK_POOLING = 20, 1
"""How many weights' worth of evidence a term's variance borrows from the terms of its kind.

Strong pooling suits many small effects, and weak pooling a few large ones.
"""
_FIRST_VARIANCE = 0.02
"""The prior variance that each column's terms start from: a small effect on the log odds."""
_MOST_VARIANCE = 100
"""The cap that keeps weights finite where a column separates the classes perfectly."""
_SIGNIFICANCE, _MOST_FALSE_TERMS = 0.05, 0.5
"""A term is significant at this level, or at a stricter one that lets so many terms in all pass by luck."""


class Term(NamedTuple):
    """A group of features that share one prior variance."""

    columns: tuple[int, ...]
    kind: int
    basis: Array
    """Axes: feature, and then each column's state. A last state of zeros, the average, stands for a blank."""

    def features(self, codes: Codes) -> Array:
        """Return the term's features for coded rows. Axes: feature, row."""
        return self.basis[:, *codes[list(self.columns)]]


class Model(NamedTuple):
    """Some terms, and the logistic regression that was fitted on them."""

    terms: list[Term]
    variances: Array
    """Each term's prior variance."""
    fit: logistic.Fit

    def effects(self) -> Effects:
        """Return the fitted weights as an effect for each state, or each pair of states."""
        weights = self.fit.weights @ logistic.contrasts(len(self.fit.chances)).T
        effects: Effects = {(): weights[0]}
        owner = _owners(self.terms)
        for index, term in enumerate(self.terms):
            effect = np.tensordot(term.basis, weights[1:][owner == index], (0, 0))
            effects[term.columns] = effects.get(term.columns, 0) + effect
        return effects


def learn_effects(
    variables: Sequence[Variable], codes: Codes, outcome: Codes, classes: int, clusters: Codes | None = None
) -> Effects:
    """Return the effects of the structure that predicts held-out rows best."""
    held_out, weight = [], row_weight(clusters, outcome)
    for learn, test in folds.inner(outcome, clusters):
        models = _structures(variables, codes[:, learn], outcome[learn], classes, weight)
        held_out.append([_losses(model.effects(), codes[:, test], outcome[test]) for model in models])
    losses = np.hstack(held_out)  # Axes: structure, row.
    chosen = _structures(variables, codes, outcome, classes, weight)[int(losses.sum(axis=1).argmin())]
    return {columns: effect[(slice(-1),) * len(columns)] for columns, effect in chosen.effects().items()}


def _structures(
    variables: Sequence[Variable], codes: Codes, outcome: Codes, classes: int, weight: float
) -> list[Model]:
    """Fit the six models that cross-validation chooses among.

    They are: only the significant terms, all terms with strongly pooled variances, the average of that and a weakly
    pooled fit, and the same three with interactions.
    """
    sizes = [len(each.states) for each in variables]
    columns = screening.strongest(codes, sizes, outcome, classes)
    shares = {column: normalised(counts(codes[[column]], [sizes[column]]) + 0.5) for column in columns}
    terms = [term for column in columns for term in _terms(column, variables[column], shares[column])]
    problem = _problem(terms, codes, outcome, classes, weight)
    pooled = _fit_with_shrinkage(problem, terms, np.full(len(terms), _FIRST_VARIANCE), _STRONG_POOLING)
    separate = _fit_with_shrinkage(problem, terms, pooled.variances, _WEAK_POOLING)
    additive = [_significant_only(problem, separate), pooled, _averaged(pooled, separate)]

    found = screening.interactions(
        codes[columns], [sizes[each] for each in columns], problem.seen, pooled.fit.chances, weight
    )
    pairs = screening.spanning_forest([(columns[one], columns[other]) for one, other in found], len(sizes))
    pairs = [(one, other) for one, other in pairs if sizes[one] * sizes[other] <= _MOST_PAIR_CELLS][:_MOST_PAIRS]
    if not pairs:
        return additive * 2
    for one, other in pairs:
        basis = np.einsum("fa,gb->fgab", _shapes(shares[one]), _shapes(shares[other]))
        terms = [*terms, Term((one, other), _PAIR, basis.reshape(-1, *basis.shape[2:]))]
    problem = _problem(terms, codes, outcome, classes, weight)
    pooled = _fit_with_shrinkage(problem, terms, np.append(pooled.variances, np.ones(len(pairs))), _STRONG_POOLING)
    separate = _fit_with_shrinkage(problem, terms, pooled.variances, _WEAK_POOLING)
    return [*additive, _significant_only(problem, separate), pooled, _averaged(pooled, separate)]


def _averaged(one: Model, other: Model) -> Model:
    """Return the model whose weights are the mean of two models' weights."""
    return one._replace(fit=one.fit._replace(weights=(one.fit.weights + other.fit.weights) / 2))


def _terms(column: int, variable: Variable, shares: Array) -> Iterator[Term]:
    """Yield a column's terms: a trend if it has three numeric states or more, and a free shape."""
    ordered, shapes = len(variable.levels), _shapes(shares)
    if ordered > 2:
        # Halfway between the numbers and their ranks, so that one far band does not set the slope.
        levels = variable.levels / np.abs(variable.levels).max()
        trend = sum(_standardised(scale, shares[:ordered]) for scale in (levels, np.arange(float(ordered)))) / 2
        yield Term((column,), _TREND, np.pad(trend, (0, len(shares) + 1 - ordered))[None])
    if variable.edges is not None and ordered > 2:
        # Neighbouring bands are alike: the shape is a walk of small steps, and only a word has a level of its own.
        steps = np.eye(len(shares))
        steps[:ordered, :ordered] = np.triu(np.ones((ordered, ordered))) * np.sqrt(3 / ordered)
        shapes = np.pad(steps[1:] - (steps[1:] @ shares)[:, None], ((0, 0), (0, 1)))
    yield Term((column,), _SHAPE, shapes)


def _standardised(values: Array, shares: Array) -> Array:
    """Scale values to a mean of 0 and an sd of 1, where each has its share of the rows."""
    centred = values - np.average(values, weights=shares)
    return np.asarray(centred / np.sqrt(np.average(centred**2, weights=shares)))


def _shapes(shares: Array) -> Array:
    """Return a basis for any effect that averages 0, with the same prior for every state."""
    basis = logistic.contrasts(len(shares)).T
    return np.hstack([basis - (basis @ shares)[:, None], np.zeros((len(basis), 1))])


def _problem(terms: Sequence[Term], codes: Codes, outcome: Codes, classes: int, weight: float) -> logistic.Problem:
    """Return the logistic regression of the outcome on an intercept and these terms' features."""
    features = np.vstack([np.ones(len(outcome)), *(term.features(codes) for term in terms)])
    return logistic.Problem(features, outcome, classes, weight)


def _owners(terms: Sequence[Term]) -> Codes:
    """Return the term of each feature after the intercept."""
    return np.repeat(np.arange(len(terms)), [len(term.basis) for term in terms] or 0)


def _fit_with_shrinkage(
    problem: logistic.Problem, terms: list[Term], variances: Array, pooling: float, rounds: int = 4
) -> Model:
    """Fit the weights and their prior variances in turn, by the evidence framework (MacKay, 1992)."""
    owner, kinds = _owners(terms), np.array([term.kind for term in terms], np.intp)
    fit = problem.fit(np.append(logistic.FLAT, variances[owner]), tolerance=0.5)
    for left in reversed(range(rounds)):
        squares, effective_weights = _term_statistics(Model(terms, variances, fit))
        # A term says little about its own variance, so it borrows from the others of its kind.
        usual = (np.bincount(kinds, squares) + 0.01) / (np.bincount(kinds, effective_weights) + 0.5)
        variances = np.minimum((squares + pooling * usual[kinds]) / (effective_weights + pooling), _MOST_VARIANCE)
        fit = problem.fit(np.append(logistic.FLAT, variances[owner]), fit.weights, 0.5 if left else 0.01)
    return Model(terms, variances, fit)


def _term_statistics(model: Model) -> tuple[Array, Array]:
    """Return each term's sum of squared weights, and the effective number of them that the rows determine."""
    owner, weights = _owners(model.terms), model.fit.weights[1:]
    determined = np.maximum(1 - model.fit.posterior_variances[1:] / model.variances[owner], 1e-9) * weights.shape[1]
    return np.bincount(owner, (weights**2).sum(axis=1)).astype(float), np.bincount(owner, determined).astype(float)


def _significant_only(problem: logistic.Problem, model: Model) -> Model:
    """Refit with only the terms that pass a chi-square test, and the columns of any pair that does."""
    owner = _owners(model.terms)
    squares, effective_weights = _term_statistics(model)
    posterior_variances = np.bincount(owner, model.fit.posterior_variances[1:]) / np.bincount(owner)
    dof = np.bincount(owner) * (problem.classes - 1)
    # With no effect, a shrunk weight varies by its posterior variance times the share that the rows determined.
    p_values = special.chdtrc(dof, squares / (posterior_variances * effective_weights / dof))
    significant = p_values < min(_SIGNIFICANCE, _MOST_FALSE_TERMS / max(len(model.terms), 1))
    pairs = [term.columns for term, kept in zip(model.terms, significant, strict=True) if kept and term.kind == _PAIR]
    significant |= np.array(
        [any(term.columns[0] in pair for pair in pairs) and term.kind != _PAIR for term in model.terms], bool
    )
    terms = [model.terms[index] for index in np.flatnonzero(significant)]
    return _fit_with_shrinkage(
        problem.only(np.flatnonzero(np.append(True, significant[owner]))),
        terms,
        model.variances[significant],
        _WEAK_POOLING,
    )


def _losses(effects: Effects, codes: Codes, outcome: Codes) -> Array:
    """Return each row's log loss under these effects."""
    scores = np.zeros((len(outcome), len(effects[()])))
    for columns, effect in effects.items():
        scores += effect[tuple(codes[list(columns)])]
    return logistic.losses(logistic.chances(scores.T), outcome)
