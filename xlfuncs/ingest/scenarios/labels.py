"""Finding the column whose labels say which measure a row holds, and which label is which."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, islice, permutations

import numpy as np

from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.headings import matches
from xlfuncs.ingest.dataset import listed
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import filled, folded
from xlfuncs.ingest.parsing.values import UNREADABLE, NumberReader, is_gap, is_number
from xlfuncs.ingest.questions import OpenQuestions, Question
from xlfuncs.ingest.rows.filters import Condition, any_found
from xlfuncs.ingest.shape import Shape, TargetColumn
from xlfuncs.ingest.source_table import SourceTable

AMOUNT = "Amount"
"""The name by which --column points to the one column of figures."""

_MOST_LABELS = 12
"""A column with more values names things, and not versions of one thing."""
_MOST_ANSWERS = 6
BUDGET_WORDS = {"budget", "forecast", "plan"}


@dataclass(frozen=True)
class ScenarioLabels:
    """`labels` gives each measure's label in `label_column`, and `others` are the labels that fill nothing."""

    heading: str
    label_column: int
    figures: int
    dates: list[int]
    labels: dict[str, str]
    others: list[str]
    where: list[str]
    """The conditions on the other columns. Those on this one have chosen among the labels."""


def find_scenarios(
    table: SourceTable, shape: Shape, measures: Sequence[TargetColumn], options: Options, by: str | None
) -> ScenarioLabels | None:
    """Return how a file stacks the measures, or None if it gives them columns of their own. Ask if it does not say."""
    if any(matches(measure, table.headings, options) for measure in measures):
        return None
    named = [*shape.columns, *(TargetColumn(heading, "text") for heading in filter(None, [by]))]
    taken = {at for column in named for at in matches(column, table.headings, options)}
    free = [at for at, heading in enumerate(table.headings) if heading and at not in taken]
    figures, labels = _figure_columns(table, free, options), _labels(table, free)
    conditions = {text: Condition("where", text, table, options) for text in options.where}
    every = dict(labels)
    for at in labels:
        labels[at] = _chosen(labels[at], [each for each in conditions.values() if each.at == at])
    matched = {at: _matched(measures, labels[at], options) for at in labels if at not in figures and labels[at]}
    if not figures or not matched or (len(figures) > 1 and not any(matched.values())):
        return None
    most = max(map(len, matched.values()))
    likely = sorted((at for at in matched if len(matched[at]) == most), key=lambda at: len(labels[at]))
    if most == len(measures) and len(likely) > 1:
        rivals = listed([table.headings[at] for at in likely])
        raise InputError(f"{table.name} has the same labels under {rivals}. Delete all but one of those columns.")
    questions = []
    if most < len(measures):
        questions.append(
            _which_labels(table, measures, {at: matched[at] for at in likely}, labels, figures[0], options)
        )
    if len(figures) > 1:
        answers = [["--column", f"{AMOUNT}={table.headings[at]}"] for at in figures[:_MOST_ANSWERS]]
        questions.append(Question(f"Which column of {table.name} holds the amounts?", answers=answers))
    if questions:
        raise OpenQuestions(questions)
    label_column = likely[0]
    others = [label for label in every[label_column] if label not in matched[label_column].values()]
    dated = matches(shape.date, table.headings, options)
    where = [text for text, condition in conditions.items() if condition.at != label_column]
    for text in conditions.keys() - where:
        conditions[text].require_met()
    return ScenarioLabels(
        table.headings[label_column], label_column, figures[0], dated, matched[label_column], others, where
    )


def _chosen(labels: list[str], conditions: Sequence[Condition]) -> list[str]:
    """Return the labels that meet the conditions of --where on their column."""
    if not conditions:
        return labels
    rows = [[label] * (conditions[0].at + 1) for label in labels]
    equal, unequal = ([each for each in conditions if each.equal == wanted] for wanted in (True, False))
    return list(compress(labels, (any_found(equal, rows) | (not equal)) & ~any_found(unequal, rows)))


def _figure_columns(table: SourceTable, free: Sequence[int], options: Options) -> list[int]:
    if named := matches(TargetColumn(AMOUNT, "amount"), table.headings, options):
        return named
    rows = table.first_rows()
    cells = {at: [row[at] for row in rows if not is_gap(row[at])] for at in free}
    return [
        at
        for at in free
        if 2 * sum(map(is_number, cells[at])) > len(cells[at]) and folded(table.headings[at]) != "year"
    ]


def _labels(table: SourceTable, free: Sequence[int]) -> dict[int, list[str]]:
    """Return the values of each column that has several, but few. A budget may start far down the file."""
    found: dict[int, dict[str, str]] = {at: {} for at in free}
    for _, rows in table.chunks():
        for at in list(found):
            for text in filled(list(dict.fromkeys(row[at] for row in rows))):
                found[at].setdefault(folded(text), text)
            found[at].pop(folded(table.headings[at]), None)
            if len(found[at]) > _MOST_LABELS:
                del found[at]
    return {at: list(texts.values()) for at, texts in found.items() if len(texts) > 1}


def _matched(measures: Sequence[TargetColumn], labels: Sequence[str], options: Options) -> dict[str, str]:
    """Return the labels that --column gives or that have a measure's name. A lone budget does for a forecast."""
    given = {folded(name): folded(label) for name, label in options.column.items()}
    found = {}
    for measure in measures:
        name = folded(measure.heading)
        spellings = [given[name]] if name in given else [name, f"{name}s"]
        if len(fits := [label for label in labels if folded(label) in spellings]) == 1:
            found[measure.heading] = fits[0]
    lacking = [measure.heading for measure in measures if measure.heading not in found]
    spare = [label for label in labels if label not in found.values()]
    if len(lacking) == len(spare) == 1 and {folded(lacking[0]), folded(spare[0])} <= BUDGET_WORDS - set(given):
        found[lacking[0]] = spare[0]
    return found


def _which_labels(
    table: SourceTable,
    measures: Sequence[TargetColumn],
    matched: dict[int, dict[str, str]],
    labels: dict[int, list[str]],
    figures: int,
    options: Options,
) -> Question:
    label_column, known = next(iter(matched.items()))
    lacking = [measure.heading for measure in measures if measure.heading not in known]
    answers = [
        [word for name, label in zip(lacking, chosen, strict=True) for word in ("--column", f"{name}={label}")]
        for at in matched
        if matched[at].keys() == known.keys()
        for chosen in islice(
            permutations([x for x in labels[at] if x not in matched[at].values()], len(lacking)), _MOST_ANSWERS
        )
    ]
    reader = NumberReader(table, figures, [figures], options)
    sums: dict[str, float] = dict.fromkeys(map(folded, labels[label_column]), 0.0)
    for _, rows in table.chunks():
        amounts = reader.read([row[figures] for row in rows])
        for row, amount in zip(rows, np.nan_to_num(np.where(amounts == UNREADABLE, 0, amounts)).tolist(), strict=True):
            if (label := folded(row[label_column])) in sums:
                sums[label] += amount
    return Question(
        f"{table.name} has no column for {' or '.join(lacking)}. Which rows, such as those under "
        f"{table.headings[label_column]}, hold {'them' if len(lacking) > 1 else 'it'}?",
        [(label, sums[folded(label)]) for label in labels[label_column]],
        answers[:_MOST_ANSWERS],
    )
