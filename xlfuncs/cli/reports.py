"""The commands about templates: `new` and `report`."""

from math import isfinite
from pathlib import Path
from typing import Annotated, Any

import typer

from xlfuncs.cli.options import Json, Output, Settings, by_name, read_settings
from xlfuncs.cli.output import finish, print_json, print_results, print_terms, warn
from xlfuncs.errors import InputError, QuestionError

app = typer.Typer()


def _data_option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Data", show_default=False)


DataFile = Annotated[Path | None, _data_option("--data", "FILE", "A CSV, TSV or .xlsx file to fill the Data table.")]
Tables = Annotated[
    list[str] | None,
    _data_option(
        "--table", "NAME=FILE", "Fill another table. Repeatable. NAME: before an option's value is for it alone."
    ),
]
Columns = Annotated[
    list[str] | None, _data_option("--column", "NAME=HEADING", "Fill a column from another heading. Repeatable.")
]
Dates = Annotated[list[str] | None, _data_option("--dates", "day-first|month-first", "How to read 01/02/2026.")]
Dash = Annotated[list[str] | None, _data_option("--dash", "zero|missing", "What a dash in an amount means.")]
Decimal = Annotated[list[str] | None, _data_option("--decimal", "point|comma", "The decimal mark, for such as 1,234.")]
Through = Annotated[
    str | None,
    _data_option("--through", "DATE|last-month", "Leave out later rows, and fail if that month is not whole."),
]
SheetName = Annotated[list[str] | None, _data_option("--sheet", "NAME", "The sheet of the data file to read.")]
Where = Annotated[
    list[str] | None,
    _data_option(
        "--where", "COLUMN=VALUE", "Use only these rows or, with <>, all but them. * is any text. Repeatable."
    ),
]
Subtract = Annotated[
    list[str] | None, _data_option("--subtract", "COLUMN=VALUE", "Take these rows off, such as debits. Repeatable.")
]
Sign = Annotated[list[str] | None, _data_option("--sign", "keep|flip", "Keep the amounts' signs, or reverse them all.")]
KeepRepeats = Annotated[bool, _data_option("--keep-repeats", "", "Count lines that look like repeats.")]
Amounts = Annotated[
    list[str] | None, _data_option("--amounts", "KIND", "What each amount covers: per-period, year-to-date or running.")
]
ClosingEntries = Annotated[
    list[str] | None, _data_option("--closing-entries", "drop|keep", "What to do with rows that reverse a whole year.")
]
Percents = Annotated[
    list[str] | None, _data_option("--percents", "points|fractions", "Whether 0.5 under PD (%) is 0.5% or 50%.")
]
OncePer = Annotated[
    list[str] | None,
    _data_option("--once-per", "COLUMN", "Count a repeated total once, as per order number."),
]
Complete = Annotated[
    str | None, _data_option("--complete", "MONTH", "Say that the figures are whole and actual up to this month.")
]
Accounts = Annotated[
    Path | None, _data_option("--accounts", "FILE", "A table of Account, Line and Kind that says what each account is.")
]
FiscalYear = Annotated[
    list[str] | None,
    _data_option("--fiscal-year", "ends|starts", "Whether FY2026 ends in 2026, as by default, or starts."),
]
Previous = Annotated[
    Path | None, _data_option("--previous", "FILE", "The earlier report to carry forward or, with --by, its folder.")
]
By = Annotated[
    str | None,
    _data_option("--by", "COLUMN", "Write a report for each unit, and an index. --set NAME@UNIT=VALUE suits one unit."),
]
Cluster = Annotated[str | None, _data_option("--cluster", "ADDRESS", "Run --by on the workers of a Dask scheduler.")]


@app.command()
def new(
    template: Annotated[str | None, typer.Argument(metavar="TEMPLATE", help="Leave it out to list them.")] = None,
    output: Output = None,
) -> None:
    """Copy a template to fill in, or list the templates."""
    from xlfuncs import reports

    if template is None:
        print_terms("Templates", reports.templates().items())
        print("To start from one, run: xlfuncs new TEMPLATE")
    else:
        print(f"Wrote {reports.new(template, output)}")


@app.command()
def report(
    source: Annotated[str, typer.Argument(metavar="TEMPLATE|BOOK", help="A template's name, or your own workbook.")],
    settings: Settings = None,
    output: Output = None,
    live: Annotated[bool, typer.Option("--live", help="Keep the formulas. They need the add-in.")] = False,
    pdf: Annotated[bool, typer.Option("--pdf", help="Also write a PDF of the pages for readers.")] = False,
    pdf_workings: Annotated[bool, typer.Option("--pdf-workings", help="Write the PDF with every tab.")] = False,
    as_json: Json = False,
    data: DataFile = None,
    tables: Tables = None,
    columns: Columns = None,
    dates: Dates = None,
    dash: Dash = None,
    decimal: Decimal = None,
    through: Through = None,
    sheet: SheetName = None,
    where: Where = None,
    subtract: Subtract = None,
    sign: Sign = None,
    keep_repeats: KeepRepeats = False,
    amounts: Amounts = None,
    closing_entries: ClosingEntries = None,
    percents: Percents = None,
    once_per: OncePer = None,
    complete: Complete = None,
    accounts: Accounts = None,
    fiscal_year: FiscalYear = None,
    previous: Previous = None,
    by: By = None,
    cluster: Cluster = None,
) -> None:
    """Fill a template or your own workbook, and write a finished report."""
    from xlfuncs import reports

    options: dict[str, Any] = {"dates": dates, "dash": dash, "decimal": decimal, "through": through, "sheet": sheet}
    options |= {"where": where, "subtract": subtract, "sign": sign, "keep_repeats": keep_repeats}
    options |= {"amounts": amounts, "closing_entries": closing_entries, "once_per": once_per, "complete": complete}
    options |= {
        "percents": percents,
        "data": data,
        "accounts": accounts,
        "fiscal_year": fiscal_year,
        "column": _read_pairs("--column", columns, "NAME=HEADING, such as Sales=Revenue"),
        "table": _read_pairs("--table", tables, "NAME=FILE, such as Budget=budget.csv"),
        "set": read_settings(settings),
        "live": live,
        "pdf": pdf,
        "pdf_workings": pdf_workings,
    }
    try:
        made = reports.report(source, output, previous=previous, by=by, cluster=cluster, **options)
    except QuestionError as error:
        if as_json:
            _print_questions(error)
        raise
    print_results(made.results, [made.headline], made.notes, [made.path, made.pdf], as_json=as_json)
    for note in made.file_notes:
        warn(note)
    finish(made.problems)


def _print_questions(error: QuestionError) -> None:
    from xlfuncs.ingest import OpenQuestions

    if isinstance(error, OpenQuestions):
        questions = [
            {
                "text": question.text,
                "values": [
                    {"value": value, "total": float(total) if isfinite(total) else None}
                    for value, total in question.values
                ],
                "answers": question.answers,
            }
            for question in error.questions
        ]
        print_json({"questions": questions})


def _read_pairs(option: str, texts: list[str] | None, form: str) -> dict[str, str]:
    pairs = []
    for text in texts or ():
        name, _, value = map(str.strip, text.partition("="))
        if not (name and value):
            raise InputError(f'{option} is "{text}" but must be {form}.')
        pairs.append((name, value))
    return by_name(option, pairs, str)
