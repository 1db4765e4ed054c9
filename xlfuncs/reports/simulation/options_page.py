"""The page that sets a model's options side by side, and says what is worth learning before choosing."""

import math
from collections.abc import Mapping, Sequence

from openpyxl.chart import BarChart

from xlfuncs.reports.parts import Figure, charts, styles
from xlfuncs.reports.parts.charts import Plot, Scale
from xlfuncs.reports.parts.tab import Content
from xlfuncs.reports.simulation.amounts import Amounts, order
from xlfuncs.reports.simulation.findings import Finding
from xlfuncs.reports.simulation.options import Options
from xlfuncs.reports.simulation.sheets import NAME, TEXT, Page, Values, chart_table, clipped, number
from xlfuncs.simulation.choices.results import CLEAR_LEAD, Ranking

MOST_OPTIONS = 12
_MOST_INPUTS = 6


def describe_options(page: Page, workings: Values, options: Options) -> None:
    """Fill the page. It shows the best combinations and the base, in the order in which they were listed."""
    if not (ranking := options.ranking):
        return
    shown = ranking.order[:MOST_OPTIONS]
    if (base := options.comparison.base) is not None and base in ranking.order[MOST_OPTIONS:]:
        shown[-1] = base
    found = {index: options.finding(index) for index in sorted(shown)}
    page.figures(*_key_figures(options, ranking, found[ranking.best]))
    page.charts(_means(workings, options, ranking, found), rows=max(8, 3 + len(found)))
    _table(page, options, ranking, found)
    _learning(page, options, ranking)


def _key_figures(options: Options, ranking: Ranking, best: Finding) -> list[Figure]:
    lead, margin = options.gap(ranking.lead, ranking.lead_error), options.gap(CLEAR_LEAD * ranking.lead_error, digits=2)
    return [
        Figure(
            "Best chance" if options.yes_or_no else "Best mean",
            options.mean(best).text,
            f"{options.direction} is taken as better",
        ),
        Figure("Lead over the next", lead.text, f"± {margin.text} at 95%"),
        Figure("Chance that it is best", best.chance_text(ranking.chance_best[ranking.best]), "in hindsight"),
        Figure("Learning everything", options.gap(ranking.perfect_information, digits=2).text, "is worth this much"),
    ]


def _means(tab: Values, options: Options, ranking: Ranking, found: Mapping[int, Finding]) -> BarChart:
    means = [each.mean for each in found.values()]
    widest = max(map(abs, means)) or 1.0
    digits = Amounts(order(widest) - 1, options.percent).number_format(widest)
    columns: dict[str, Sequence[Content]] = {
        "Option": [clipped(options.label(index), 36) for index in found],
        "The best": [each.mean if index == ranking.best else None for index, each in found.items()],
        "The others": [None if index == ranking.best else each.mean for index, each in found.items()],
    }
    extreme = "lowest" if options.compared.minimize else "highest"
    finding = (
        f"{clipped(options.setting(ranking.best), 44)} has the {extreme} {options.measure} {clipped(options.name, 24)}"
    )
    title, _, labels, best, others = chart_table(tab, finding, columns, [styles.GENERAL, digits, digits])
    plots = [Plot("", best), Plot("", others, styles.PALE_GREEN)]
    scale = Scale(digits, "", 1.05 * min(*means, 0), 1.05 * max(*means, 0) or (None if min(means) else 1))
    return charts.bars(title, labels, plots, scale, horizontal=True, overlaid=True)


def _table(page: Page, options: Options, ranking: Ranking, found: Mapping[int, Finding]) -> None:
    count = len(options.comparison.combinations)
    page.section("Every option" if len(found) == count else f"{len(found)} of the {count:,} options")
    headings = [("Mean", 1), ("P5", 1), ("P95", 1), ("Behind the best", 2), ("Chance best", 2)]
    page.heading_row([(clipped(" / ".join(options.comparison.choices), 44), 5), *headings], words=1)
    behind = _behind(options, ranking, list(found))
    for index, each in found.items():
        page.put(0, clipped(options.label(index), 36) + " (base)" * (index == options.comparison.base), NAME, 5)
        page.estimate(5, options.mean(each))
        for column, share in (6, 0.05), (7, 0.95):
            if options.yes_or_no:
                page.put(column, "\N{EN DASH}", TEXT)
            else:
                page.estimate(column, each.shown_percentile(share))
        page.put(8, behind[index], TEXT, 2)
        page.put(10, each.chance_text(ranking.chance_best[index]), TEXT, 2)
        page.next_row(19)
    page.note(
        "Every option meets the same draws. P5 to P95 is its 90% range, and ± is the simulation error at 95%. The"
        " chance of being best is the share of trials in which it does best, with ties shared. One that is often best"
        " can still lose on average."
    )


def _behind(options: Options, ranking: Ranking, shown: list[int]) -> dict[int, str]:
    """Word each gap to the best, with its margin rounded up. They share their digits, so that they can be compared."""
    margins = CLEAR_LEAD * ranking.behind_error
    last = max([order(ranking.behind[shown].max()) - 2, *(order(margin) for margin in margins[shown] if margin)])
    amounts = Amounts(min(last, order(ranking.lead)) if ranking.lead else last, options.percent)
    unit, texts = 10.0**amounts.last, {}
    for index in shown:
        margin = f" ± {amounts.text(math.ceil(margins[index] / unit) * unit)}" if margins[index] else ""
        texts[index] = amounts.text(round(float(ranking.behind[index]), -amounts.last)) + margin
    return texts | {ranking.best: "the best"}


def _learning(page: Page, options: Options, ranking: Ranking) -> None:
    page.section("What it is worth to learn before choosing")
    if not ranking.learning:
        page.line(options.learning_sentence, styles.LABEL)
        return
    page.heading_row(
        [("If you knew", 8), (f"The mean would {'fall' if options.compared.minimize else 'rise'} by", 4)], 1
    )
    rows = [(each.label, each.value) for each in ranking.learning[:_MOST_INPUTS]]
    for label, value in [*rows, ("Everything", ranking.perfect_information)]:
        shown = options.gap(value, digits=2)
        page.put(0, clipped(label, 70), NAME, 8)
        page.put(8, shown.value, number(shown.number_format), 4)
        page.next_row(19)
    rest = "is worth less" if len(ranking.learning) > _MOST_INPUTS else "is worth too little for these trials to show"
    page.note(
        "Each figure is the gain from knowing that input exactly and then choosing, so it is the most to pay for a"
        f" study of it. They do not add up. Any other input {rest}."
    )
