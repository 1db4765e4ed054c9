"""The first page of a model with several outcomes: what each comes to, and which inputs drive which."""

from collections.abc import Sequence
from dataclasses import replace

from openpyxl.worksheet.hyperlink import Hyperlink

from xlfuncs.reports.parts import styles
from xlfuncs.reports.simulation.amounts import chance_text
from xlfuncs.reports.simulation.findings import Finding
from xlfuncs.reports.simulation.over_time import OverTime
from xlfuncs.reports.simulation.sheets import NAME, TEXT, Page, clipped, number, unbroken
from xlfuncs.simulation import Input

_MOST_SENTENCES = 6
_MOST_COLUMNS = 4
_MOST_INPUTS = 8
_LINK = replace(TEXT, colour=styles.GREEN, underline=True)
_LONG_HEADING = replace(styles.NUMBER_HEADING, wrap=True, vertical="bottom")


def leading(topics: Sequence[Finding | OverTime]) -> Finding | OverTime:
    """Return the outcome that heads the model: the first that asks a question, by a target or a yes or no."""
    asking = (each for each in topics if _last(each).target is not None or _last(each).yes_or_no)
    return next(asking, topics[0])


def _last(topic: Finding | OverTime) -> Finding:
    return topic.periods[-1] if isinstance(topic, OverTime) else topic


def _name(topic: Finding | OverTime) -> str:
    return f"{topic.name}, {topic.period_text(-1)}" if isinstance(topic, OverTime) else topic.name


def compare(page: Page, topics: Sequence[Finding | OverTime], tabs: Sequence[str]) -> None:
    """Fill the page. `tabs` are those of the first outcomes."""
    page.sheet.page_setup.fitToHeight = 0
    if not topics:
        return
    first = leading(topics)
    page.section("The other outcomes" if len(topics) <= _MOST_SENTENCES + 1 else "The next outcomes")
    for topic in [each for each in topics if each is not first][:_MOST_SENTENCES]:
        page.line(unbroken(topic.headline), styles.LABEL)
    _shares(page, topics)
    _figures(page, topics, tabs)


def _figures(page: Page, topics: Sequence[Finding | OverTime], tabs: Sequence[str]) -> None:
    page.section("Every outcome")
    headings = ["Mean", "P5", "P50", "P80", "P95", "Target", "Over it", "Errors", "Its tab"]
    page.heading_row([("Outcome", 3), *((heading, 1) for heading in headings)], words=1)
    for index, topic in enumerate(topics):
        each = _last(topic)
        page.put(0, clipped(_name(topic), 36), NAME, 3)
        for column in range(3, 10):
            page.put(column, None, TEXT)
        if each.yes_or_no:
            page.put(3, f"{each.chance_text(each.mean)} true", TEXT)
        elif each.ranked.size:
            for column, shown in enumerate([each.shown_mean, *map(each.shown_percentile, (0.05, 0.5, 0.8, 0.95))], 3):
                page.estimate(column, shown)
        if each.above_target is not None:
            page.put(8, each.target_text, TEXT)
            page.put(9, each.chance_text(each.above_target), TEXT)
        page.put(10, each.failed, number("#,##0"))
        if index < len(tabs):
            address = page.put(11, index + 1, _LINK)
            page.sheet[address].hyperlink = Hyperlink(address, location=f"{tabs[index]}!A1")
        else:
            page.put(11, None, TEXT)
        page.next_row(19)
    page.note("Errors counts the trials that gave no number. Do not add percentiles: make the total an outcome.")


def _shares(page: Page, topics: Sequence[Finding | OverTime]) -> None:
    """Add a table of the largest inputs' shares of the variance of the first outcomes."""
    driven = [topic for topic in topics if _last(topic).outcome.drivers]
    columns = [{each.input: each.share for each in _last(topic).outcome.drivers} for topic in driven[:_MOST_COLUMNS]]
    if not columns:
        return
    largest: dict[Input, float] = {}
    for shares in columns:
        largest |= {each: share for each, share in shares.items() if share > largest.get(each, -1)}
    span = 8 // len(columns)
    left = len(page.widths) - span * len(columns)
    page.section("What drives them" if len(driven) == len(columns) else f"What drives the first {len(columns)}")
    page.put(0, "Share of each outcome's variance", replace(styles.HEADING, vertical="bottom"), left)
    for index, topic in enumerate(driven[:_MOST_COLUMNS]):
        page.put(left + span * index, clipped(_name(topic), 32), _LONG_HEADING, span)
    page.next_row(28)
    for each in sorted(largest, key=lambda each: -largest[each])[:_MOST_INPUTS]:
        page.put(0, clipped(each.label, 40), NAME, left)
        for index, shares in enumerate(columns):
            page.put(left + span * index, chance_text(shares[each]) if each in shares else "\N{EN DASH}", TEXT, span)
        page.next_row(19)
    page.note(
        "Shares add up to less than 100% where inputs act together, and can add up to more where they are correlated."
    )
