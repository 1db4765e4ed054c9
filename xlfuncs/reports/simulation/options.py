"""What a model's listed options come to for one outcome: which is best, how surely, and what to learn first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.reports.simulation import estimates
from xlfuncs.reports.simulation.amounts import Amounts, Shown, order
from xlfuncs.reports.simulation.estimates import Estimate
from xlfuncs.reports.simulation.findings import Finding, Shape
from xlfuncs.simulation import Simulation
from xlfuncs.simulation.choices.results import CLEAR_LEAD, Compared, Comparison, Ranking


def option_text(option: Value) -> str:
    """Word an option with every digit that was typed."""
    if isinstance(option, bool):
        return str(option).upper()
    return f"{option:,.12g}" if isinstance(option, int | float) else str(option)


def setting_text(settings: Iterable[tuple[str, Value]]) -> str:
    return ", ".join(f"{label} = {option_text(option)}" for label, option in settings)


def base_text(simulation: Simulation) -> str:
    """Word the choices as the model shows them at rest. It is empty if there are none."""
    return setting_text((choice.label, choice.base) for choice in simulation.choices)


@dataclass(frozen=True)
class Options:
    """One outcome under every combination of options. A combination is known by its index."""

    base_case: Finding
    comparison: Comparison
    compared: Compared

    @property
    def name(self) -> str:
        return self.base_case.name

    @property
    def ranking(self) -> Ranking | None:
        return self.compared.ranking

    @property
    def direction(self) -> str:
        return "lower" if self.compared.minimize else "higher"

    @property
    def measure(self) -> str:
        return "chance of" if self.yes_or_no else "mean"

    @cached_property
    def differ(self) -> bool:
        """Whether the choice moves this outcome at all."""
        first, *others = self.compared.values
        return any(not np.array_equal(first, other, equal_nan=True) for other in others)

    @cached_property
    def yes_or_no(self) -> bool:
        values = self.compared.values
        return bool(((values == 0) | (values == 1) | np.isnan(values)).all())

    def finding(self, index: int) -> Finding:
        values = self.compared.values[index]
        outcome = replace(self.base_case.outcome, values=values, errors=self.compared.errors[index], drivers=[])
        ranked = np.sort(values[~np.isnan(values)])
        return Finding(outcome, self.name, ranked, *estimates.moments(ranked), self.percent)

    @property
    def percent(self) -> bool:
        return self.base_case.percent or self.yes_or_no

    def setting(self, index: int) -> str:
        return setting_text(zip(self.comparison.choices, self.comparison.combinations[index], strict=True))

    def label(self, index: int) -> str:
        """Word a combination under a heading that names the choices."""
        return " / ".join(map(option_text, self.comparison.combinations[index]))

    def mean(self, found: Finding) -> Shown:
        if self.yes_or_no:
            return self.gap(found.mean, found.error)
        return found.shown_mean

    def gap(self, amount: float, error: float = 0.0, digits: int = 3) -> Shown:
        """Round a difference to the digits that its error supports, but keep its first."""
        last, supported = order(amount) - digits + 1, Estimate(amount, error).last_digit
        last = last if supported is None else min(max(last, supported), order(amount))
        return Amounts(last if amount else 0, self.percent).shown(amount)

    def rival(self, ranking: Ranking) -> int | None:
        """Return the best of the others that the trials cannot tell from the leader. An exact tie comes last."""
        close = ranking.behind <= CLEAR_LEAD * ranking.behind_error
        rivals = (index for index in ranking.order[1:] if close[index])
        return min(rivals, key=lambda index: not ranking.behind_error[index], default=None)

    def verdict(self, ranking: Ranking) -> str:
        """Say whether the lead is beyond simulation error."""
        if len(ranking.order) < 2:
            return "No other option gives a number."
        if (rival := self.rival(ranking)) is None:
            lead = self.gap(ranking.lead, ranking.lead_error).text.replace("%", " percentage points")
            return f"Its lead of {lead} over {self.setting(ranking.order[1])} is beyond simulation error."
        if not ranking.behind_error[rival]:
            return f"It ties with {self.setting(rival)}."
        return f"Its lead over {self.setting(rival)} is within simulation error: more trials may reverse it."

    @cached_property
    def headline(self) -> str:
        if not (ranking := self.ranking):
            return f"The options cannot be compared on {self.name}: too many trials ended in an error."
        best = self.finding(ranking.best)
        measure, mean = self.measure, self.mean(best).text
        aside = "Errors aside, " if any(self.compared.errors) else ""
        answer = (
            f"{self.setting(ranking.best)} has the best {measure} {self.name} ({self.direction} is better): {mean}."
        )
        heavy = " Its tail is heavy, so the means are rough." if best.shape is Shape.HEAVY_TAIL else ""
        return f"{aside}{answer} {self.verdict(ranking)}{heavy}"

    @property
    def learning_sentence(self) -> str:
        if not (ranking := self.ranking):
            return ""
        if not ranking.perfect_information:
            return "No trial favours another option, so learning more would not change the choice."
        every = self.gap(ranking.perfect_information, digits=2).text
        if not ranking.learning:
            return f"No one input is clearly worth learning before you choose. Learning them all is worth {every}."
        first = ranking.learning[0]
        worth = self.gap(first.value, digits=2).text
        return f"Learning {first.label} before you choose is worth {worth}, and learning everything {every}."

    def _choices(self, index: int) -> dict[str, Value]:
        return dict(zip(self.comparison.choices, self.comparison.combinations[index], strict=True))

    @property
    def figures(self) -> dict[str, Any]:
        """What `--json` prints, with every digit."""
        ranking, options = self.ranking, []
        ranked = set(ranking.order if ranking else ())
        for index in range(len(self.comparison.combinations)):
            figures = self.finding(index).statistics
            for key in "chance_best", "behind", "behind_error":
                figures[key] = float(getattr(ranking, key)[index]) if index in ranked else None
            options.append({"choices": self._choices(index), **figures})
        return {
            "better": self.direction,
            "best": ranking and self._choices(ranking.best),
            "lead": ranking and ranking.lead,
            "lead_error": ranking and ranking.lead_error,
            "lead_is_clear": ranking and ranking.is_clear,
            "value_of_learning": ranking and {each.label: each.value for each in ranking.learning},
            "value_of_learning_all": ranking and ranking.perfect_information,
            "options": options,
        }


def compared_outcomes(simulation: Simulation, found: Sequence[Finding]) -> list[Options]:
    """Return the outcomes that the options move, with an outcome over time at its last period.

    One that is to be minimized leads. Then amounts come before yes-or-no outcomes, since a choice is seldom made for
    the chance of winning alone.
    """
    if not (comparison := simulation.comparison):
        return []
    every = [Options(each, comparison, compared) for each, compared in zip(found, comparison.outcomes, strict=True)]
    following = [*(each.outcome.series for each in found[1:]), None]
    moved = [each for each, then in zip(every, following, strict=True) if not (then and then.index) and each.differ]
    return sorted(moved, key=lambda each: (not each.compared.minimize, each.yes_or_no))
