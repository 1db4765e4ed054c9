"""The tabs of a search's results: the answer on one page, then every choice and limit, and what made it."""

from collections.abc import Sequence
from dataclasses import replace

from openpyxl import Workbook

from xlfuncs.errors import FormulaError
from xlfuncs.reports.model_run import ModelRun
from xlfuncs.reports.optimization.wording import Wording, choice_shown
from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.books import new_book, saved
from xlfuncs.reports.simulation.about import about_tab, stamp
from xlfuncs.reports.simulation.amounts import Shown
from xlfuncs.reports.simulation.sheets import NAME, TEXT, Page, Values, clipped, number
from xlfuncs.simulation.optimize.results import Optimization, ScoredPlan

# As many as fit on one page. The other tabs have them all.
_MOST_PLANS, _MOST_CHOICES, _MOST_LIMITS, _MOST_OUTCOMES = 4, 20, 8, 5

_NOTES = {
    "Today": "The plan that the workbook shows now, with each choice at its base.",
    "Proved best": "Every plan was tried, or the model is linear and was solved exactly. With uncertain inputs, the "
    "proof holds for the draws of the search, and a plan within simulation error may be as good.",
    "Fresh draws": "The draws that pick a winner flatter it, so each plan shown is scored again on others.",
    "Margin": "How far inside a limit a plan had to stay, so that simulation error is unlikely to hide a breach.",
    "What a limit costs": "How much better the goal would be without that limit, with the others kept.",
    "When it misleads": "A search exploits every flaw in a model. Check that the plan makes sense, above all where "
    "a choice ends at one of its bounds.",
}


def results_workbook(job: ModelRun, words: Wording, problems: Sequence[str]) -> bytes:
    book, search = new_book("Search results"), words.search
    page = Page(book, "Summary", f"The best plan for {job.model.name}", words.headline, problems)
    page.line(f"{words.proof} {words.lead}".strip(), styles.LABEL, name="ReportProof")
    _side_by_side(page, words)
    _costs(page, words)
    _outcomes(page, words)
    draws = f" Trials: {search.trials:,} to search, {search.fresh_trials:,} to score." if words.drawn else ""
    page.end(f"{stamp(job)}{draws} Seed: {search.seed}.")
    _plans(book, search)
    if search.limits:
        _limits(book, words)
    facts = [
        ("Method", search.method[:1].upper() + search.method[1:], "ReportMethod"),
        ("Trials for each plan", f"{search.trials:,}", "ReportTrials"),
        ("Seed", str(search.seed), "ReportSeed"),
    ]
    about_tab(book, job, "search again", problems, search.notes, _NOTES, facts)
    return saved(book)


def _named_plans(search: Optimization) -> dict[str, ScoredPlan]:
    runners_up = {f"Runner-up {rank}": plan for rank, plan in enumerate(search.runners_up, 1)}
    return {"Best": search.best, "Today": search.today, **runners_up}


def _row(page: Page, label: str, figures: Sequence[Shown], bold: bool = False) -> None:
    """Add a label, and figures of two columns each against the right edge."""
    left = len(page.widths) - 2 * len(figures)
    page.put(0, clipped(label, 12 * left), replace(NAME, bold=bold), left)
    for index, shown in enumerate(figures):
        content = clipped(shown.text, 24) if shown.value is None else shown.value
        page.put(left + 2 * index, content, replace(number(shown.number_format), bold=bold), 2)
    page.next_row(17)


def _headings(page: Page, label: str, headings: Sequence[str]) -> None:
    page.heading_row([(label, len(page.widths) - 2 * len(headings)), *((each, 2) for each in headings)], words=1)


def _side_by_side(page: Page, words: Wording) -> None:
    search = words.search
    named = dict(list(_named_plans(search).items())[:_MOST_PLANS])
    plans = named.values()
    page.section("The best plan beside today's" + (" and the runners-up" if search.runners_up else ""))
    _headings(page, "", list(named))
    _row(page, words.name(search.goal), [words.shown(search.goal, plan.goal) for plan in plans], bold=True)
    _row(page, "Behind the best by", [words.behind(plan) for plan in plans])
    if search.limits or not search.today.feasible:
        _row(page, "Meets every limit", [choice_shown("Yes" if plan.feasible else "No") for plan in plans])
    choices = list(search.best.choices)
    if len(choices) > _MOST_CHOICES:
        choices.sort(key=lambda name: search.best.choices[name] == search.today.choices[name])
    page.next_row(8)
    _headings(page, "Choice", [""] * len(plans))
    for name in choices[:_MOST_CHOICES]:
        _row(page, name, [choice_shown(plan.choices[name]) for plan in plans])
    if len(choices) > _MOST_CHOICES:
        page.note(f"Choices that change come first. The Plans tab has all {len(choices):,}.")


def _costs(page: Page, words: Wording) -> None:
    search = words.search
    if not search.limits:
        return
    page.section("What each limit costs")
    _headings(page, "Limit", ["Best", "Today", "Its cost"])
    pairs = zip(search.limits, search.today.limits, strict=True)
    for each, today in sorted(pairs, key=lambda pair: (pair[0].cost is not None, -(pair[0].cost or 0)))[:_MOST_LIMITS]:
        figures = [words.shown(each.limit.goal, value) for value in (each.value, today)]
        _row(page, words.limit(each), [*figures, words.cost(each)])
    more = f" The Limits tab has all {len(search.limits):,}." if len(search.limits) > _MOST_LIMITS else ""
    page.note(f"A limit's cost is how much better the goal would be without it.{more}")


def _outcomes(page: Page, words: Wording) -> None:
    amounts = [each for each in words.found if each.ranked.size and each.sd and not each.yes_or_no]
    if not amounts:
        return
    page.section("The range of outcomes under the best plan")
    _headings(page, "Outcome", ["Mean", "P10", "P50", "P90"])
    for each in amounts[:_MOST_OUTCOMES]:
        _row(page, each.name, [each.shown_mean, *map(each.shown_percentile, (0.1, 0.5, 0.9))])


def _plans(book: Workbook, search: Optimization) -> None:
    plans = _named_plans(search)
    tab = Values(book, "Plans", [36, 20, *[16] * len(plans)])
    tab.title("Plans", "Every choice, unrounded. To adopt a plan, type its values into the model.")
    tab.headings(["Choice", "Cell"], list(plans))
    for name, address in search.addresses.items():
        values = (plan.choices[name] for plan in plans.values())
        cells = ((value.code if isinstance(value, FormulaError) else value, TEXT) for value in values)
        tab.cells((name, styles.LABEL), (address, styles.LABEL), *cells)


def _limits(book: Workbook, words: Wording) -> None:
    tab = Values(book, "Limits", [56, 16, 16, 16, 16])
    tab.title("Limits", "Each limit at the best plan.")
    tab.headings(["Limit"], ["Best", "Bound", "Margin", "Its cost"])
    for each in words.search.limits:
        amounts = each.value, each.value._replace(value=each.bound, error=0), each.value._replace(value=each.margin)
        figures = [*(words.shown(each.limit.goal, amount) for amount in amounts), words.cost(each)]
        cells = ((shown.text if shown.value is None else shown.value, number(shown.number_format)) for shown in figures)
        tab.cells((words.limit(each), styles.LABEL), *cells)
