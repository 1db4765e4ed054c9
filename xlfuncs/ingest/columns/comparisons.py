"""Keeping units apart in a table that compares amounts, such as actual and forecast.

Added up by date, one unit's shortfall would cancel another's excess, and one blank cell would blank its whole period.
So the table's optional text column takes every column of the file that tells the rows of one date apart.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, compress

import numpy as np

from xlfuncs.engine.forecasting.calendar.calendars import format_date
from xlfuncs.errors import InputError
from xlfuncs.ingest.checks.measures.words import ACCOUNTS, heads_units
from xlfuncs.ingest.columns.headings import matches
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import filled, folded
from xlfuncs.ingest.parsing.values import is_gap, is_number, rough_value
from xlfuncs.ingest.questions import Question, Questions
from xlfuncs.ingest.rows.filters import Condition, RowFilter
from xlfuncs.ingest.scan.tally import Lines
from xlfuncs.ingest.shape import Shape
from xlfuncs.ingest.source_table import SourceTable

_SAMPLED = 20_000
"""Rows kept of each measure, which bounds memory. A budget may start far down the file."""
_ROWS_OF_A_UNIT = 2
"""Over several dates, values with fewer rows each than this are references or remarks."""
_MOST_OFFERED = 4


def side_by_side(
    table: SourceTable, shape: Shape, options: Options, by: str | None, questions: Questions
) -> tuple[str, ...]:
    """Return the headings that name the units of a file with a column for each measure."""
    places = [at for measure in shape.measures for at in matches(measure, table.headings, options)[:1]]
    if len(places) < len(shape.measures):
        return ()
    holds = [partial(_has_figure, at) for at in places]
    return unit_headings(table, shape, options, by, holds, places, questions)


def _has_figure(at: int, row: Row) -> bool:
    return not is_gap(row[at])


def unit_headings(
    table: SourceTable,
    shape: Shape,
    options: Options,
    by: str | None,
    holds: Sequence[Callable[[Row], bool]],
    figures: Sequence[int],
    questions: Questions,
) -> tuple[str, ...]:
    """Return the headings of the columns that split a date's rows, and ask about any that holds rounds of a forecast.

    `holds` tells for each measure whether a row has it. The first of `figures` is the column with the actuals.
    """
    found = [(each.kind, at) for each in shape.columns for at in matches(each, table.headings, options)]
    key = [at for kind, at in found if kind != "amount"]
    if not any(kind == "date" for kind, _ in found):
        return ()
    key += [at for at, heading in enumerate(table.headings) if by and folded(heading) == folded(by)]
    row_filter = RowFilter(table, options)
    samples = _samples(table, row_filter, holds)
    apart = {*key, *figures, *(Condition("subtract", text, table, options).at for text in options.subtract)}
    dates = {row[at] for kind, at in found if kind == "date" for rows in samples for row in rows}

    def count(places: Sequence[int], among: Sequence[list[Row]] = samples) -> int:
        return sum(len({tuple(row[at] for at in places) for row in rows}) for rows in among)

    values = {
        at: [set(map(folded, filled(list({row[at] for row in rows})))) for rows in samples]
        for at, heading in enumerate(table.headings)
        if heading and at not in apart
    }
    named = {at for at in values if heads_units(table.headings[at]) or ACCOUNTS.search(table.headings[at])}
    units: list[int] = []
    # A column of variances or remarks splits rows too, but adds nothing once the true units have been taken.
    for at in sorted(values, key=lambda at: (at not in named, all(map(is_number, values[at][0])), -count([*key, at]))):
        names = set().union(*values[at])
        remarks = at not in named and len(dates) > 1 and max(map(len, samples)) < _ROWS_OF_A_UNIT * len(names)
        if remarks or count([*key, *units, at]) == count([*key, *units]):
            continue
        if set.intersection(*values[at]):
            units.append(at)
        elif at not in named and count([*key, *units, at], samples[1:]) > count([*key, *units], samples[1:]):
            _ask_about_rounds(table, at, list(chain(*samples)), row_filter, questions)
    for at in units:
        if at not in named and _repeats_actuals(
            samples[0], [*key, *(each for each in units if each != at)], figures[0]
        ):
            _ask_about_rounds(table, at, list(chain(*samples)), row_filter, questions)
    return tuple(table.headings[at] for at in sorted(units))


def _samples(table: SourceTable, row_filter: RowFilter, holds: Sequence[Callable[[Row], bool]]) -> list[list[Row]]:
    samples: list[list[Row]] = [[] for _ in holds]
    for chunk in table.chunks():
        if rows := row_filter.named(chunk)[0][1]:
            rows = list(compress(rows, ~row_filter.excluded(rows)))
        for sample, has in zip(samples, holds, strict=True):
            sample += list(filter(has, rows))[: _SAMPLED - len(sample)]
        if min(map(len, samples)) == _SAMPLED:
            break
    return samples


def _repeats_actuals(rows: Sequence[Row], key: Sequence[int], actual: int) -> bool:
    """Tell whether the rows that share a key mostly share their actual too."""
    groups = defaultdict(list)
    for row in rows:
        if is_number(row[actual]) and rough_value(row[actual]):
            groups[tuple(row[at] for at in key)].append(row[actual])
    same = [len(set(cells)) == 1 for cells in groups.values() if len(cells) > 1]
    return 2 * sum(same) > len(same)


def _ask_about_rounds(
    table: SourceTable, at: int, rows: Sequence[Row], row_filter: RowFilter, questions: Questions
) -> None:
    """Ask which round to use, among the latest in the file. The actuals may belong to no round, and are then kept."""
    heading, names = table.headings[at], filled(list(dict.fromkeys(row[at] for row in rows)))
    if row_filter.settles(at, names):
        return
    blank = ["--where", f"{heading}="] if any(is_gap(row[at]) for row in rows) else []
    answers = [["--where", f"{heading}={name}", *blank] for name in names[-_MOST_OFFERED:]]
    text = (
        f"{table.name} has several forecasts of one actual under {heading}, as rounds of a forecast would be. "
        "Choose one. The last answer takes them all."
    )
    questions.ask(Question(text, answers=[*answers, ["--where", f"{heading}=*"]]))


def unless_asked(about_rounds: Sequence[Question], others: Sequence[Question]) -> list[Question]:
    """Return the questions about forecast rounds, less any whose column another question already covers."""
    return [each for each in about_rounds if not any(each.answers[-1] in other.answers for other in others)]


def check_unnamed(lines: Lines, table: SourceTable, options: Options, questions: Questions) -> None:
    """Ask before adding up rows of one date that each have every measure, and that no column tells apart."""
    merged = lines[(lines.known > 1).all(axis=1)]
    if not len(merged) or options.subtract:
        return
    place, day = table.place(merged.row[0]), format_date(merged.day[0])
    found = f"{place}: {day} has several rows, and no column says how they differ."
    multiplied = np.isclose(merged.sums, merged.known * merged.first, rtol=1e-9)
    if 2 * (multiplied[:, 0] & ~multiplied.all(axis=1) & (merged.sums[:, 0] != 0)).sum() > len(merged):
        raise InputError(f"{found} They repeat the actual, as rounds of a forecast do. Keep one, or name each.")
    if not options.keep_repeats and not multiplied.all():
        text = f"{found} Added up, their misses may cancel. Add a column that names each, or have them added up."
        questions.ask(Question(text, answers=[["--keep-repeats"]]))
