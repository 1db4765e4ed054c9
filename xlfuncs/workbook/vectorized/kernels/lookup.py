"""MATCH, VLOOKUP and the like: first each trial's place in a line, and then the value at that place."""

import sys
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from xlfuncs.cells.values import NA, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.operands import OMITTED, Omitted
from xlfuncs.workbook.vectorized.kernels.broadcast import by_case, by_kind
from xlfuncs.workbook.vectorized.kernels.coercion import read, read_truths, unless
from xlfuncs.workbook.vectorized.kernels.information import passes
from xlfuncs.workbook.vectorized.kernels.references import index
from xlfuncs.workbook.vectorized.kernels.scalar import scalar
from xlfuncs.workbook.vectorized.kernels.values import (
    Argument,
    Block,
    Kernel,
    Mixed,
    NoKernel,
    Numbers,
    Trials,
    Vector,
    either,
    from_values,
    is_numbers,
    picked,
    simplest,
)

_LONGEST_LINE = 500  # Tabulating a line takes two searches for each of its numbers.
_FEW_EDGES = 24  # Up to here, a comparison with each edge beats a binary search.
_SEARCHES = {name: scalar(name) for name in ("MATCH", "XMATCH")}

Modes = tuple[Value | Omitted, ...]
"""The arguments after the line, which say how to search it."""


@lru_cache(maxsize=256)
def _tabulated(name: str, line: tuple[tuple[type, Value], ...], modes: Modes) -> tuple[Vector, Vector | Mixed]:
    """Return a search as a step function: the keys at which its answer changes, and the answer before and from each.

    A search only compares, so the scalar function need be asked only at each number in the line and just above it.
    Each cell comes with its type, since the cache would take TRUE for 1.
    """
    cells = Block([[cell for _, cell in line]], False)
    numbers = np.array(sorted({cell for _, cell in line if type(cell) is float}))
    keys = [-sys.float_info.max, *np.column_stack([numbers, np.nextafter(numbers, np.inf)]).ravel().tolist()]
    answers = [_SEARCHES[name](key, cells, *modes) for key in keys]
    shown = list(map(str, answers))
    changes = [at for at in range(1, len(keys)) if shown[at] != shown[at - 1]]
    return np.array([keys[at] for at in changes]), from_values([answers[at] for at in (0, *changes)])


def _in_plain_line(name: str, line: Block, modes: Modes, key: Argument) -> Trials:
    if type(key) is not np.ndarray or len(line.cells) > _LONGEST_LINE:
        return by_case(_SEARCHES[name], key, line, *modes)
    cells = line.array.stored
    edges, answers = _tabulated(name, tuple(zip(map(type, cells), cells, strict=True)), modes)
    if len(edges) > _FEW_EDGES:
        return simplest(answers[np.searchsorted(edges, key, side="right")])
    passed = np.zeros(len(key), np.uint8)
    for edge in edges:
        passed += (key >= edge).view(np.uint8)
    return simplest(answers[passed.astype(np.intp)])


def _place(name: str, key: Argument, line: Argument, *given: Argument) -> Trials:
    """Return MATCH or XMATCH. A line that varies is searched only for an equal number."""
    if type(line) is not Block or min(line.shape) > 1 or type(key) is Block:
        raise NoKernel
    modes = tuple([mode for mode in given if not isinstance(mode, (Block, FormulaError, np.ndarray, Mixed))])
    if len(modes) < len(given):
        raise NoKernel
    if line.is_plain:
        return by_kind(partial(_in_plain_line, name, line, modes), key)
    is_exact = modes == (0.0,) or (name == "XMATCH" and not modes)
    if not is_exact or not all(map(is_numbers, [key, *line.cells])):
        raise NoKernel
    found: Numbers = 0.0
    for at, cell in reversed(list(enumerate(line.cells, 1))):
        found = np.where(cell == key, float(at), found)
    return either(found > 0, found, NA)


def _at(place: Trials, results: Sequence[Trials]) -> Trials:
    """Return the result at each trial's place, which counts from 1, or the error that stands for the place."""
    numbers, faults = read(place)
    if type(numbers) is float:
        return unless(faults, results[int(numbers) - 1])
    return unless(faults, picked(np.clip(numbers, 1, len(results)).astype(np.intp) - 1, results))


def _hlookup(key: Argument, table: Argument, row: Argument, is_sorted: Argument = True) -> Trials:
    if type(table) is not Block or not is_numbers(row) or not np.all((row >= 1) & (row < table.shape[0] + 1)):
        raise NoKernel
    rises, faults = read_truths(is_sorted)
    if type(rises) is not bool or faults is not None:
        raise NoKernel
    place = _place("MATCH", key, table.first_row, float(rises))
    return _at(place, table.rows[int(row) - 1]) if type(row) is float else index(table, row, place)


def _vlookup(key: Argument, table: Argument, *rest: Argument) -> Trials:
    return _hlookup(key, table.transposed if type(table) is Block else table, *rest)


def _lookup(key: Argument, table: Argument, results: Argument = OMITTED) -> Trials:
    if type(table) is not Block:
        raise NoKernel
    lines = table if table.shape[1] > table.shape[0] else table.transposed
    if results is OMITTED:
        return _at(_place("MATCH", key, lines.first_row), lines.rows[-1])
    if type(results) is not Block or min(results.shape) > 1 or len(results.cells) < lines.shape[1]:
        raise NoKernel
    return _at(_place("MATCH", key, lines.first_row), results.cells)


def _xlookup(key: Argument, line: Argument, results: Argument, missing: Argument = OMITTED, *modes: Argument) -> Trials:
    if type(line) is not Block or type(results) is not Block or line.shape != results.shape:
        raise NoKernel
    place = _place("XMATCH", key, line, *modes)
    if missing is OMITTED:
        return _at(place, results.cells)
    if isinstance(missing, Block):
        if missing.shape != (1, 1):
            raise NoKernel
        missing = missing.cells[0]
    found = either(passes("ISNA", place), missing, _at(place, results.cells))
    return either(passes("ISNA", key), NA, found)


FUNCTIONS: dict[str, Kernel] = {
    "HLOOKUP": _hlookup,
    "LOOKUP": _lookup,
    "MATCH": partial(_place, "MATCH"),
    "VLOOKUP": _vlookup,
    "XLOOKUP": _xlookup,
    "XMATCH": partial(_place, "XMATCH"),
}
