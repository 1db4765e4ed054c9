"""Reading a file for each of a workbook's tables, and asking the questions of them all together."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import replace

from xlfuncs.errors import InputError
from xlfuncs.ingest.accounts.chart import KIND, LINE
from xlfuncs.ingest.accounts.classifying import NoAccountsError
from xlfuncs.ingest.columns.headings import has_column
from xlfuncs.ingest.dataset import Dataset, listed
from xlfuncs.ingest.files.sources import Origin, opened
from xlfuncs.ingest.options import parts_of
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.questions import OpenQuestions, Question
from xlfuncs.ingest.reading import preview_table
from xlfuncs.ingest.scenarios.reading import read_units
from xlfuncs.ingest.shape import Shape
from xlfuncs.ingest.source_table import BLOCK
from xlfuncs.ingest.table_set.scopes import Given, Scoped, for_table, scope_of, scoped
from xlfuncs.ingest.table_set.side_tables import SideTable, read_side_table
from xlfuncs.workbook.report_names import TABLE

Datasets = dict[str, Dataset]
"""What fills each table of one report, by the table's name."""

_MOST_OFFERED = 4
"""A few versions fit on the screen. The question lists the rest."""


def read_tables(
    origins: Mapping[str, Origin], shapes: Mapping[str, Shape], given: Given, by: str | None
) -> tuple[dict[str, Datasets], list[str]]:
    """Return the datasets of each unit of Data, and notes on the units that only other tables have.

    Without `by`, the one unit is "".
    """
    return _by_report(*read_apart(origins, shapes, given, by))


def read_apart(
    origins: Mapping[str, Origin], shapes: Mapping[str, Shape], given: Given, by: str | None
) -> tuple[dict[str, Dataset], dict[str, SideTable]]:
    """Return each unit's rows of Data, and the other tables, whose rows are not yet handed to the units."""
    names = list(origins)
    if len(names) > 1 and TABLE in names and given.texts.get("where"):
        given = _with_conditions_placed(origins, shapes, given)
    units: dict[str, Dataset] = {}
    sides: dict[str, SideTable] = {}
    asked: dict[str, OpenQuestions] = {}
    unclassified: list[NoAccountsError] = []

    def read(name: str, scope: Scoped) -> None:
        if name == TABLE:
            units.update(read_units(origins[name], shapes[name], scope.options, by))
        else:
            scope = replace(scope, options=replace(scope.options, through=None, actuals=False))
            sides[name] = read_side_table(origins[name], shapes[name], scope, by)

    for name in names:
        scope = scoped(given, name, names, main=name == TABLE or len(names) == 1)
        try:
            try:
                read(name, scope)
            except NoAccountsError as error:
                if len(unclassified) + 1 == len(names):  # No file has accounts, so the option is a mistake.
                    raise [*unclassified, error][0] from None
                unclassified.append(error)
                read(name, replace(scope, options=replace(scope.options, accounts=None)))
        except OpenQuestions as error:
            questions = error.questions if name == TABLE else [_for_side_table(each, name) for each in error.questions]
            asked[name] = OpenQuestions(questions, error.draft)
        except InputError as error:
            if len(names) == 1:
                raise
            way = f' For this table alone, put "{name}:" before the value of an option.' * ("--" in str(error))
            if not asked:
                raise InputError(f"{name}: {error}{way}") from None
            asked[name] = OpenQuestions([Question(f"{error}{way}")])
    if asked:
        raise asked[names[0]] if len(names) == 1 else _together(asked)
    return units, {name: side.spelled_as(units) for name, side in sides.items()}


def _by_report(units: Mapping[str, Dataset], sides: Mapping[str, SideTable]) -> tuple[dict[str, Datasets], list[str]]:
    reports = {unit: {TABLE: dataset} for unit, dataset in units.items()} or {"": {}}
    notes = []
    for name, side in sides.items():
        for unit, dataset in side.by_unit(list(reports)).items():
            reports[unit][name] = dataset
        known = set(map(folded, reports))
        if strays := [unit for unit in side.units if folded(unit) not in known]:
            notes.append(f"{name}: Left out the rows of {listed(strays)}, for which there is no report.")
    return reports, notes


def _with_conditions_placed(origins: Mapping[str, Origin], shapes: Mapping[str, Shape], given: Given) -> Given:
    """Give a condition on a column that Data lacks to the tables that have it, where it must then match some row."""
    names = list(origins)
    having: dict[str, list[str]] = {text: [] for text in given.texts["where"] if scope_of(text, names)[0] is None}
    for name, origin in origins.items():
        options = scoped(given, name, names, main=name == TABLE).options
        with opened(origin) as source:
            table = preview_table(source, shapes[name], options)
        if name == TABLE:  # Classifying its rows may yet add these.
            table = replace(table, headings=[*table.headings, BLOCK, *[LINE, KIND] * bool(options.accounts)])
        for text, tables in having.items():
            tables += [name] * has_column(table, parts_of("where", text)[0], options)
    placed = {
        text: [f"{name}:{text}" for name in tables] for text, tables in having.items() if tables and TABLE not in tables
    }
    where = [each for text in given.texts["where"] for each in placed.get(text, [text])]
    return replace(given, texts={**given.texts, "where": where})


def _for_side_table(question: Question, table: str) -> Question:
    """Return a question with the answers that suit a table beside Data.

    The actuals are the likeliest rows for Data and the least likely here, so every other value is offered before them.
    """
    answers = [list(answer) for answer in question.answers if not {"--by", "--through"} & set(answer)]
    values = [value for value, _ in question.values]
    if answers and len(answers[0]) == 2 and answers[0][0] == "--where":
        heading, equal, likeliest = parts_of("where", answers[0][1])
        if equal and likeliest in values:
            values.sort(key=lambda value: (folded(value) != folded(table), value == likeliest))
            offered = [["--where", f"{heading}={value}"] for value in values[:_MOST_OFFERED]]
            answers = offered + [answer for answer in answers if answer not in offered]
    return replace(question, answers=answers)


def _together(asked: Mapping[str, OpenQuestions]) -> OpenQuestions:
    questions: list[Question] = [
        replace(each, text=f"{name}: {each.text}", answers=[for_table(answer, name) for answer in each.answers])
        for name, error in asked.items()
        for each in error.questions
    ]
    return OpenQuestions(questions, _one_draft([error.draft for error in asked.values() if error.draft]))


def _one_draft(drafts: Sequence[str]) -> str | None:
    """Return a draft of the accounts with a row for each account of any file. The first file's row stands."""
    rows: dict[str, list[str]] = {}
    for draft in drafts:
        for row in filter(None, csv.reader(io.StringIO(draft))):
            rows.setdefault(folded(row[0]), row)
    text = io.StringIO()
    csv.writer(text).writerows(rows.values())
    return text.getvalue() or None
