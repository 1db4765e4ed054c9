"""What a search found, in words and in figures of a fitting precision."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xlfuncs.cells.values import Value
from xlfuncs.reports.simulation.amounts import Amounts, Shown, order
from xlfuncs.reports.simulation.findings import Finding, Shape
from xlfuncs.simulation.optimize.goals import Goal
from xlfuncs.simulation.optimize.results import Estimate, LimitResult, Optimization, ScoredPlan

DIGITS = 6
"""The most digits of a choice or of an exact figure. The JSON and the Plans tab have them all."""
CLEAR_LEAD = 2
"""A lead of this many standard errors is beyond simulation error, at about 95%."""
_MOST_IN_A_SENTENCE = 3
_DASH = Shown(None, "\N{EN DASH}", "General")


def exact(amount: float, percent: bool = False) -> Shown:
    """Show up to DIGITS digits, with no trailing zeros."""
    amount = float(f"{amount:.{DIGITS}g}")
    return Amounts(
        min(0, Amounts.exact(amount).last) if abs(amount) < 1e6 else Amounts.exact(amount).last, percent
    ).shown(amount)


def choice_shown(value: Value) -> Shown:
    if isinstance(value, float | int) and not isinstance(value, bool):
        return exact(value)
    return Shown(None, str(value).upper() if isinstance(value, bool) else str(value or ""), "General")


@dataclass(frozen=True)
class Wording:
    search: Optimization
    found: Sequence[Finding]
    labels: Mapping[str, str]  # what to call a goal that is given by its address

    @property
    def drawn(self) -> bool:
        return self.search.trials > 1

    def _finding(self, goal: Goal) -> Finding | None:
        name = goal.name.casefold()
        return next(
            (each for each in self.found if name in (each.name.casefold(), each.outcome.address.casefold())), None
        )

    def _is_chance(self, goal: Goal) -> bool:
        finding = self._finding(goal)
        if finding is None or goal.percentile is not None or not self.drawn:
            return False
        return isinstance(finding.outcome.at_rest, bool) or finding.shape is Shape.YES_OR_NO

    def name(self, goal: Goal) -> str:
        label = self.labels.get(goal.name, goal.name)
        if goal.percentile is not None:
            return f"P{goal.percentile:g} of {label}"
        return f"Chance of {label}" if self._is_chance(goal) else f"Mean {label}" if self.drawn else label

    def shown(self, goal: Goal, estimate: Estimate) -> Shown:
        """Show three digits of an estimate, and none past the first of its simulation error."""
        if math.isnan(estimate.value):
            return Shown(None, "an error", "General")
        finding = self._finding(goal)
        percent = self._is_chance(goal) or bool(finding and finding.percent)
        if not estimate.error > 10.0**-DIGITS * abs(estimate.value):
            return exact(estimate.value, percent)
        return Amounts(
            max(order(estimate.error), order(estimate.value) - 2 if estimate.value else -DIGITS), percent
        ).shown(estimate.value)

    def limit(self, result: LimitResult) -> str:
        goal, relation, bound = result.limit
        words = {"<=": "at most", ">=": "at least", "=": "equal to"}[relation]
        right = self.name(bound) if isinstance(bound, Goal) else self.shown(goal, Estimate(bound, 0)).text
        return f"{self.name(goal)} {words} {right}"

    def cost(self, result: LimitResult) -> Shown:
        if result.cost is None:
            return Shown(None, "not found", "General")
        if not result.cost:
            return Shown(None, "nothing", "General")
        return self.shown(self.search.goal, Estimate(result.cost, self.search.best.goal.error))

    def behind(self, plan: ScoredPlan) -> Shown:
        return _DASH if plan is self.search.best else self.shown(self.search.goal, plan.behind)

    @property
    def plan(self) -> str:
        choices = self.search.best.choices
        return "; ".join(f"{name} = {choice_shown(value).text}" for name, value in choices.items())

    @property
    def headline(self) -> str:
        search = self.search
        best, today = (self.shown(search.goal, plan.goal).text for plan in (search.best, search.today))
        opening = "The best plan" if search.proved else "The best plan found"
        if search.best.choices == search.today.choices:
            return f"{opening} is today's. {self.name(search.goal)} is {best}."
        choices = search.best.choices
        if len(choices) <= _MOST_IN_A_SENTENCE:
            plan = f"is {self.plan}"
        else:
            changed = sum(value != search.today.choices[name] for name, value in choices.items())
            plan = f"changes {changed:,} of {len(choices):,} choices"
        fault = "breaks a limit" if search.today.allowed else "is not a plan that the choices allow"
        against = f", against {today} today" if search.today.feasible else f". Today's gives {today}, but {fault}"
        return f"{opening} {plan}. {self.name(search.goal)} is {best}{against}."

    @property
    def proof(self) -> str:
        search = self.search
        if not search.proved:
            return (
                f"Best found, not proved: {search.method} tried {search.plans_tried:,} plans, and a better one may"
                " exist. Try another seed to see whether the answer holds."
            )
        how = (
            f"all {search.plans_tried:,} plans were tried" if search.method == "enumeration" else f"by {search.method}"
        )
        return f"Proved best{' on the draws of the search' if self.drawn else ''}: {how}."

    @property
    def lead(self) -> str:
        """Say whether the fresh draws can tell the best plan from the next, where there are draws and a next."""
        rivals = [plan for plan in self.search.runners_up if plan.feasible]
        if not (self.drawn and rivals):
            return ""
        closest = min(plan.behind.value - CLEAR_LEAD * plan.behind.error for plan in rivals)
        return (
            f"Its lead over {'every runner-up is beyond' if closest > 0 else 'a runner-up is within'} simulation error."
        )

    @property
    def sentences(self) -> list[str]:
        """What the command prints."""
        search, lines = self.search, [self.headline]
        if len(search.best.choices) > _MOST_IN_A_SENTENCE:
            lines.append(f"{self.plan}.")
        for each in search.limits:
            value = self.shown(each.limit.goal, each.value).text
            cost = "Its cost was not found" if each.cost is None else f"The limit costs {self.cost(each).text}"
            lines.append(f"{self.limit(each)}: it is {value}. {cost}.")
        return [*lines, f"{self.proof} {self.lead}".strip()]
