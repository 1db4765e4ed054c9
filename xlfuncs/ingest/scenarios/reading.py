"""Measures stacked as rows, such as actual and budget under Scenario, for a table that has a column for each.

Each measure is read as a file of its own would be, with all the checks, and the results are joined by period.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import pairwise, permutations
from statistics import median

from xlfuncs.cells.values import Value
from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.comparisons import unit_headings, unless_asked
from xlfuncs.ingest.dataset import Dataset, listed
from xlfuncs.ingest.files.sources import Origin, Row, opened
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import folded, text_of
from xlfuncs.ingest.questions import OpenQuestions, Question, Questions
from xlfuncs.ingest.reading import preview_table, read, read_by
from xlfuncs.ingest.rows.filters import Condition, any_found
from xlfuncs.ingest.scenarios.labels import AMOUNT, ScenarioLabels, find_scenarios
from xlfuncs.ingest.shape import Shape, TargetColumn
from xlfuncs.ingest.source_table import Chunk, SourceTable

_LIKE_PERIODS = 1.5
"""Two series' usual steps differ by less than this factor if they are of one kind. Two weeks and a month do not."""


def read_units(origin: Origin, shape: Shape, options: Options, by: str | None) -> dict[str, Dataset]:
    """Read a dataset for each name in the column `by` or, without one, for the unit ""."""
    measures, scenarios, asked = shape.measures, None, Questions()
    if len(measures) > 1 and shape.adds_up:
        with opened(origin) as source:
            table = preview_table(source, shape, options)
            scenarios = find_scenarios(table, shape, measures, options, by)
            wheres = _conditions_by_measure(table, scenarios, options) if scenarios else {}
            if scenarios and shape.compares:
                holds = [
                    partial(_has_label, scenarios.label_column, folded(scenarios.labels[each.heading]))
                    for each in measures
                ]
                chosen, figures = replace(options, where=scenarios.where), [scenarios.figures, scenarios.label_column]
                shape = replace(shape, unit_headings=unit_headings(table, shape, chosen, by, holds, figures, asked))
    if scenarios is None:
        return read_by(origin, shape, options, by) if by else {"": read(origin, shape, options)}

    parts: dict[str, dict[str, Dataset]] = {}
    questions: dict[str, Question] = {}
    draft = None
    own = {folded(name) for name in (AMOUNT, *(measure.heading for measure in measures))}
    rest = replace(options, column={name: to for name, to in options.column.items() if folded(name) not in own})
    for measure in measures:
        columns = tuple(each for each in shape.columns if each.kind != "amount" or each == measure)
        one, select = replace(shape, columns=columns), partial(_rows_of, scenarios, measure)
        rest = replace(rest, where=wheres[measure.heading], actuals=options.actuals and measure == measures[0])
        try:
            parts[measure.heading] = (
                read_by(origin, one, rest, by, select) if by else {"": read(origin, one, rest, select)}
            )
        except OpenQuestions as error:
            questions |= {str(each.answers or each.text): each for each in error.questions}
            draft = draft or error.draft
    if questions or asked.open:
        raise OpenQuestions([*questions.values(), *unless_asked(asked.open, list(questions.values()))], draft)

    mapped = [str(Options(column={name: to})) for name, to in sorted(options.column.items()) if folded(name) in own]
    mapped += [f'--where "{text}"' for text in options.where if text not in wheres[measures[0].heading]]
    spellings = {folded(unit): unit for units in reversed(parts.values()) for unit in units}
    by_name = {name: {folded(unit): each for unit, each in units.items()} for name, units in parts.items()}
    return {
        spelling: _joined(
            {name: units[unit] for name, units in by_name.items() if unit in units}, shape, scenarios, mapped
        )
        for unit, spelling in sorted(spellings.items())
    }


def _conditions_by_measure(table: SourceTable, scenarios: ScenarioLabels, options: Options) -> dict[str, list[str]]:
    """Return each measure's --where. Of several values for a column, such as a round and none, it needs only one."""
    conditions = {text: Condition("where", text, table, options) for text in scenarios.where}
    met: dict[str, set[str]] = {name: set() for name in scenarios.labels}
    for _, rows in table.chunks() if len(conditions) > 1 else ():
        for name, label in scenarios.labels.items():
            if own := list(filter(partial(_has_label, scenarios.label_column, folded(label)), rows)):
                met[name] |= {text for text, each in conditions.items() if each.equal and any_found([each], own).any()}
    anywhere = set().union(*met.values())
    return {
        name: [
            text
            for text, each in conditions.items()
            if text not in anywhere - own_texts or all(conditions[other].at != each.at for other in own_texts)
        ]
        for name, own_texts in met.items()
    }


def _has_label(label_column: int, label: str, row: Row) -> bool:
    return folded(row[label_column]) == label


def _rows_of(scenarios: ScenarioLabels, measure: TargetColumn, table: SourceTable) -> SourceTable:
    """Return the rows of one measure, with its name over the amounts, and with no labels left to check."""
    label_column, label = scenarios.label_column, folded(scenarios.labels[measure.heading])

    def chunks() -> Iterator[Chunk]:
        for numbers, rows in table.chunks():
            labels = {cell: folded(cell) for cell in {row[label_column] for row in rows}}
            if "" in labels.values():
                _refuse_unlabelled(scenarios, table, (numbers, rows))
            if kept := [
                (number, row) for number, row in zip(numbers, rows, strict=True) if labels[row[label_column]] == label
            ]:
                yield (
                    [number for number, _ in kept],
                    [[*row[:label_column], "", *row[label_column + 1 :]] for _, row in kept],
                )

    headings = [measure.heading if at == scenarios.figures else text for at, text in enumerate(table.headings)]
    return replace(table, headings=headings, chunks=chunks)


def _refuse_unlabelled(scenarios: ScenarioLabels, table: SourceTable, chunk: Chunk) -> None:
    """Refuse a dated amount that has no scenario label, since no column would take it."""
    for number, row in zip(*chunk, strict=True):
        dated = any(character.isdigit() for at in scenarios.dates for character in text_of(row[at]))
        if not text_of(row[scenarios.label_column]) and dated and text_of(row[scenarios.figures]):
            raise InputError(f"{table.place(number)}: {scenarios.heading} is blank. Give each row its label.")


def _joined(parts: dict[str, Dataset], shape: Shape, scenarios: ScenarioLabels, mapped: Sequence[str]) -> Dataset:
    """Return one unit's measures side by side. A period that one of them lacks is blank there."""
    first = next(iter(parts.values()))
    headings = [column.heading for column in shape.columns]
    problem = next((part.problem for part in parts.values() if part.problem), "")
    dated = shape.date.heading
    names = [column.heading for column in shape.columns if column.kind == "text"]
    records = {name: [dict(zip(part.headings, row, strict=True)) for row in part.rows] for name, part in parts.items()}
    days = {
        name: sorted({day for row in rows if isinstance(day := row[dated], date)}) for name, rows in records.items()
    }
    monthly = all(len({(day.year, day.month) for day in each}) == len(each) for each in days.values())
    _refuse_different_periods(days, first.name)

    joined: dict[tuple[str, ...], dict[str, Value | date]] = {}
    for rows in records.values():
        for row in rows:
            # A month is one period, whether its rows are dated on its first day or its last.
            period = f"{row[dated]:%Y-%m}" if monthly else str(row[dated])
            key = (period, *(folded(row[name]) for name in names))
            joined[key] = row | joined.get(key, {})
    said = [f'{name} is the rows with "{scenarios.labels[name]}" under {scenarios.heading}.' for name in parts]
    others = f"Left out the rows with {listed(scenarios.others)} under {scenarios.heading}."
    redacted = f"Left out the other rows under {scenarios.heading}."
    return replace(
        first,
        headings=headings,
        rows=[[joined[key].get(heading) for heading in headings] for key in sorted(joined)],
        problem=problem,
        options=" ".join([*mapped, first.options]).strip(),
        stamped_options=" ".join([*mapped, first.stamped_options]).strip(),
        notes=said + [others] * bool(scenarios.others) + [f"{n}: {note}" for n in parts for note in parts[n].notes],
        stamped_notes=said
        + [redacted] * bool(scenarios.others)
        + [f"{name}: {note}" for name in parts for note in parts[name].stamped_notes],
    )


def _refuse_different_periods(days: dict[str, list[date]], file: str) -> None:
    """Refuse measures whose periods differ in length, such as daily actuals and a monthly budget."""
    steps = {name: median((b - a).days for a, b in pairwise(each)) for name, each in days.items() if len(each) > 1}
    for short, long in permutations(steps, 2):
        if steps[long] > _LIKE_PERIODS * steps[short]:
            raise InputError(
                f"{file} has {short} about every {steps[short]:.0f} days and {long} every {steps[long]:.0f}, "
                "so they cannot be compared. Export both for the same periods."
            )
