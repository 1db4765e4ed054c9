"""Find the columns of a data table that identify its rows, and the rows that belong to one customer."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from xlfuncs.engine.networks.classifier import clusters
from xlfuncs.engine.networks.learning.variables import MOST_ANSWERS, Codes, Column

MOST_WORDS = 60
"""A column with more different texts than this is free text."""

_FEW_ROWS = 5
ID_HEADING = re.compile(r"(?i:(\b|_)(id|no|nr|number|key|code|ref|index|row|respondent)\W*$)|[a-z]I[Dd]$|#")
_CUSTOMER_HEADING = re.compile(
    r"(?i)id|(cust(omer)?|client|account|company|respondent|participant|person|member|user|subscriber|employee|patient)"
    r"[\W_]*(id|no|nr|number|key|code|ref|name)?\W*"
)
"""Only a heading can tell an ID that repeats from a store or a product, which is worth learning from."""
_LEAST_LIKENESS = 0.25
"""Rows that share a label are one customer's if their answers agree this far, from chance at 0 to always at 1."""


def is_identifier(column: Column) -> bool:
    """Tell whether a column holds row numbers, customers' names or free text, from which nothing is to be learned."""
    return counts_rows(column) or _is_free_text(column) or _names_customers(column)


def customers(columns: Iterable[Column], answers: Sequence[Column], target: Column) -> Codes | None:
    """Return each row's customer, if an identifier or copied rows show that some have several rows."""
    named, alike = [], []
    for column in columns:
        if column is target:
            continue
        if _names_customers(column):
            named.append(clusters.by_identifier(column))
        elif (_is_free_text(column) or ID_HEADING.search(column.name)) and _different(column) > MOST_WORDS:
            found = clusters.by_identifier(column)
            if _likeness(found, [each for each in answers if each is not column]) >= _LEAST_LIKENESS:
                alike.append(found)
    # Of a company and its users, the company is the one whose rows must stay together.
    for found in [*sorted(named, key=np.max), *sorted(alike, key=np.max)]:
        if MOST_ANSWERS < len(np.unique(found[target.known])) < target.known.sum():
            return found
    return clusters.by_copies([*answers, target])


def counts_rows(column: Column) -> bool:
    """Tell whether whole numbers only count the rows: they hardly repeat, and run on or are headed as IDs."""
    values = column.numbers[~np.isnan(column.numbers)]
    if len(values) < _FEW_ROWS or np.ptp(values) < len(values) / 2 or (values % 1).any():
        return False
    different = len(np.unique(values))
    if ID_HEADING.search(column.name):
        return different >= 0.9 * len(values)
    return different == len(values) and bool(np.ptp(values) < 1.25 * different)


def _names_customers(column: Column) -> bool:
    """Tell whether a column says whose each row is. A few names with many rows each are a category to learn from."""
    if not _CUSTOMER_HEADING.fullmatch(column.name) or (np.nan_to_num(column.numbers) % 1).any():
        return False
    most_categories = min(MOST_WORDS, math.sqrt(column.known.sum())) if column.words else 0
    return _different(column) > max(MOST_ANSWERS, most_categories)


def _different(column: Column) -> int:
    return len(np.unique(clusters.values(column)[column.known]))


def _likeness(found: Codes, answers: Sequence[Column]) -> float:
    """Return how far the rows of a cluster agree on the average answer, or 0 if too few rows repeat to tell."""
    if not answers or (np.bincount(found) > 1).sum() < clusters.LEAST_REPEATED:
        return 0.0
    return float(np.mean([clusters.agreement(found, clusters.values(column)) for column in answers]))


def _is_free_text(column: Column) -> bool:
    words, rows = len(column.words), int((column.codes >= 0).sum())
    return words > MOST_WORDS or _FEW_ROWS <= words == rows or (words > MOST_ANSWERS and words > rows / 2)
