"""The whole workbook of results: its pages, then the inputs, the trials, the charts' points and what made it."""

import math
from collections.abc import Container, Sequence
from zipfile import ZIP_STORED

from openpyxl import Workbook

from xlfuncs.errors import FormulaError
from xlfuncs.reports.model_run import ModelRun
from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.books import new_book, saved
from xlfuncs.reports.simulation.about import about_tab, stamp
from xlfuncs.reports.simulation.fan import describe_over_time
from xlfuncs.reports.simulation.findings import Finding, percent_inputs
from xlfuncs.reports.simulation.options import Options, base_text
from xlfuncs.reports.simulation.options_page import describe_options
from xlfuncs.reports.simulation.over_time import OverTime, grouped
from xlfuncs.reports.simulation.overview import compare, leading
from xlfuncs.reports.simulation.pages import describe
from xlfuncs.reports.simulation.pictures import input_amounts
from xlfuncs.reports.simulation.sheets import Page, Values, clipped, number
from xlfuncs.reports.simulation.trials import TrialsTab
from xlfuncs.simulation import Input, Simulation
from xlfuncs.workbook import Book
from xlfuncs.workbook.xlsx.chart_cache import refreshed_charts

MOST_PAGES = 30
MOST_COMPARISONS = 6
MOST_INPUTS = 2_000
_NO_OUTCOME = "The model marks no outcome."
_NO_SPREAD = "None at rest: it is certain, or its parameters are not valid"

_NOTES = {
    "At rest": "What the model shows with no simulation: each input at its base, or else its expected value. It "
    "differs from the mean where inputs are skewed or the model bends.",
    "Simulation error": "One standard error of the mean, as if the trials were independent. They are a Latin "
    "hypercube, which usually does better. Four times the trials halve it. With very heavy tails it cannot be trusted.",
    "P80": "The value that 80% of the trials do not pass. Other percentiles are named alike.",
    "The tornado": "An input's share is the part of the outcome's variance that knowing it would remove. Shares and "
    "bars come from the trials, so rare risks, conditions and correlations all count.",
    "Hidden tabs": "Trials holds the trials, and Workings the points of the charts. They are hidden so as not to "
    "print. To see one, right-click any tab and choose Unhide.",
    "When it misleads": "The results are only as good as the ranges. Inputs that move together but are not tied with "
    "CORRELATE give a wrong spread, and a risk that the model leaves out is not here.",
}


def results_workbook(
    job: ModelRun,
    simulation: Simulation,
    found: Sequence[Finding],
    compared: Sequence[Options],
    problems: Sequence[str],
) -> bytes:
    source = job.model.name
    title = f"Simulation of {source}"
    book = new_book("Simulation results")
    topics = grouped(found)
    comparisons = [
        Page(book, f"Options{n}" if n > 1 else "Summary", f"The options in {source}", each.headline, problems)
        for n, each in enumerate(compared[:MOST_COMPARISONS], 1)
    ]
    base = f", with {clipped(base_text(simulation), 60)}" if simulation.choices else ""
    headline = leading(topics).headline if topics else _NO_OUTCOME
    summary = Page(book, "Base" if compared else "Summary", title + base, headline, problems)
    pages = [summary]
    if len(topics) != 1:
        pages = [_page(book, f"Outcome{n}", topic, base) for n, topic in enumerate(topics[:MOST_PAGES], 1)]
        compare(summary, topics, [page.sheet.title for page in pages])
    _inputs(book, simulation, percent_inputs(simulation, job.model))
    if simulation.statistics:
        _statistics(book, simulation)
    trials = TrialsTab(book, found, simulation.trials)
    workings = Values(book, "Workings", [40, *[20] * 8])
    workings.title("Workings", "The points of the charts.")
    workings.keep_off_paper()
    for page, options in zip(comparisons, compared, strict=False):
        describe_options(page, workings, options)
    for page, topic in zip(pages, topics, strict=False):
        if isinstance(topic, OverTime):
            describe_over_time(page, workings, topic, trials.stored_as(topic.periods))
        else:
            describe(page, workings, topic, trials.stored_as([topic]))
    for page in {summary, *pages, *comparisons}:
        page.end(f"{stamp(job)} Trials: {simulation.trials:,}. Seed: {simulation.seed}.")
    facts = [("Trials", f"{simulation.trials:,}", "ReportTrials"), ("Seed", str(simulation.seed), "ReportSeed")]
    about_tab(book, job, "simulate it again", problems, simulation.notes, _NOTES, facts)

    written = Book(saved(book, ZIP_STORED), title)
    package, sheets = written.package, written.model.sheets
    caches = refreshed_charts(package, written.model, lambda place: sheets[place[0]].values.get(place[1:]))
    return package.to_bytes({**caches, trials.part: trials.filled(package.text(trials.part))})


def _page(book: Workbook, name: str, topic: Finding | OverTime, base: str) -> Page:
    found = topic.periods if isinstance(topic, OverTime) else [topic]
    place = found[0].outcome.address + (f" to {found[-1].outcome.address}" if len(found) > 1 else "")
    problems = [each.problem for each in found if each.failed]
    return Page(book, name, f"{topic.name}, in {place}{base}", topic.headline, problems)


def _inputs(book: Workbook, simulation: Simulation, percents: Container[Input]) -> None:
    tab, count = Values(book, "Inputs", [32, 20, 44, 20, 15, 15]), len(simulation.inputs)
    listed = f" These are the first {MOST_INPUTS:,} of {count:,}." if count > MOST_INPUTS else ""
    tab.title("Inputs", f"What was drawn, with each distribution as it stands at rest.{listed}")
    tab.sheet.print_title_rows = f"{tab.row}:{tab.row}"
    tab.headings(["Input", "Cell", "Distribution", "Correlated by"], ["10th percentile", "90th percentile"])
    for each in simulation.inputs[:MOST_INPUTS]:
        known = [] if math.isnan(each.low) else [each.low, each.high]
        words = each.label, each.address, each.distribution if known else _NO_SPREAD, each.tied_by
        ends = ((end, number(input_amounts(each.low, each.high, each in percents).number_format(end))) for end in known)
        tab.cells(*((clipped(text, 160), styles.LABEL) for text in words), *ends)


def _statistics(book: Workbook, simulation: Simulation) -> None:
    tab = Values(book, "Statistics", [40, 24])
    tab.title("Statistics", "What the model's @RISK statistics, such as RiskMean, come to.")
    tab.headings(["Cell"], ["Value"])
    for address, value in simulation.statistics:
        shown = value.code if isinstance(value, FormulaError) else value
        tab.cells((address, styles.LABEL), (shown, number(styles.TRUTH if isinstance(value, bool) else styles.AMOUNT)))
