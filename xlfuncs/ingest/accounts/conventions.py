"""Which way each Kind of account runs in a ledger, told from its figures.

Income and costs have opposite signs where credits, or debits, are negative. Where both are positive, the file has
turned each account its natural way, and the signs of deductions and other items must be told apart from theirs.
"""

from collections import defaultdict
from collections.abc import Mapping

from xlfuncs.errors import InputError
from xlfuncs.ingest.accounts.chart import COST_OF_SALES, DEDUCTION, EXPENSE, INCOME, OTHER, Entry
from xlfuncs.ingest.accounts.guesses import sounds_earned
from xlfuncs.ingest.accounts.survey import Survey
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.options import Options, parts_of
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.rows.signs import side_question, unsigned_side
from xlfuncs.ingest.source_table import SourceTable

_COSTS = (COST_OF_SALES, EXPENSE)
_CLEAR_MAJORITY = 3
"""A Kind's sign is known if it has that sign in over three months in four. Closing entries turn one month in twelve."""


class Convention:
    """Finds `signs`: for each Kind, what its amounts are multiplied by to be positive in its natural direction."""

    def __init__(
        self,
        table: SourceTable,
        account: int,
        survey: Survey,
        entries: Mapping[str, Entry],
        options: Options,
        notes: Notes,
    ) -> None:
        self._table, self._account, self._survey, self._entries = table, account, survey, entries
        self._said, self._notes = {"keep": 1, "flip": -1, None: 0}[options.sign], notes
        self._turned = {folded(parts_of("subtract", text)[2]) for text in options.subtract}

    def of_debits_and_credits(self) -> dict[str, int]:
        """Return the signs for a column of credits less debits."""
        if self._said == -1 and self._sign(INCOME) == 1:
            raise InputError(f"--sign flip would make the income of {self._table.name} negative. Leave it out.")
        if not self._said and self._sign(INCOME) == -1:
            self._ask("its income accounts have more debits than credits", (INCOME,), ["--sign", "keep"])
        return self._signs(self._said or 1, -(self._said or 1))

    def of_amounts(self, every_kind: bool) -> dict[str, int]:
        """Return the signs for one column of amounts. Unless `every_kind` is used, only sales are asked about."""
        if not self._said:
            self._ask_about_sides([(INCOME,), _COSTS] if every_kind else [(INCOME,)])
        income, costs = self._sign(INCOME), self._sign(*_COSTS)
        if self._said and income == -self._said and costs == self._said:
            raise InputError(
                f"In {self._table.name}, that --sign would make both income and costs negative. "
                "Leave it out, since --accounts tells the signs."
            )

        if not self._said and (income == 0 or (income == -1 and costs == -1)):
            finding = "the figures do not tell whether income is positive, or negative as credits are"
            self._ask(finding, (INCOME, *_COSTS), ["--sign", "keep"], ["--sign", "flip"])
        if every_kind and not self._said and (costs == 0 or {self._sign(kind) for kind in _COSTS} >= {1, -1}):
            finding = "its costs are positive in some places and negative in others"
            self._ask(finding, _COSTS, ["--sign", "flip" if income == -1 else "keep"])
        income = self._said or income or 1
        if income == -1:
            return self._signs(-1, 1)
        if (costs or self._sign_of_total(*_COSTS)) == -1:
            return self._signs(1, -1)
        return self._natural(every_kind)

    def _signs(self, income: int, costs: int) -> dict[str, int]:
        which = "credits" if income == -1 else "debits"
        self._notes.add(f"The amounts were read with {which} negative.")
        return {INCOME: income, DEDUCTION: costs, COST_OF_SALES: costs, EXPENSE: costs, OTHER: costs}

    def _natural(self, every_kind: bool) -> dict[str, int]:
        deductions, heading = self._totals(DEDUCTION), self._table.headings[self._account]
        positive = [account for account, total in deductions.items() if total > 0]
        names = self._survey.names
        gains = {
            account: total
            for account, total in self._totals(OTHER).items()
            if sounds_earned(f"{account} {names.get(account, '')}") and folded(account) not in self._turned
        }
        # Where gains are positive, an account of gains with a negative total has made a loss, and is turned too.
        earned = list(gains) if max(gains.values(), default=0) > 0 else []
        mixed = positive if min(deductions.values(), default=0) < 0 else []
        for accounts, kind, finding in (
            (mixed, DEDUCTION, "some deductions are positive and some negative"),
            (earned if every_kind else [], OTHER, "costs are positive, and so is what seems to be other income"),
        ):
            if accounts and not self._said:
                turned = [word for account in accounts for word in ("--subtract", f"{heading}={account}")]
                self._ask(finding, (kind,), turned, ["--sign", "keep"])
        self._notes.add("The amounts were read with both income and costs positive.")
        other = self._sign_of_total(OTHER) if self._sign(*_COSTS) is None else 1
        return {INCOME: 1, DEDUCTION: self._sign_of_total(DEDUCTION), COST_OF_SALES: 1, EXPENSE: 1, OTHER: other}

    def _ask_about_sides(self, groups: list[tuple[str, ...]]) -> None:
        """Ask about a column such as Dr/Cr whose sides have one sign within one Kind."""
        for kinds in groups:
            sums: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
            for (at, side, account), total in self._survey.by_side.items():
                if self._entries[account].kind in kinds:
                    sums[at][side] += total
            whole = sum(self._totals(*kinds).values())
            for at, sides in sums.items():
                if unsigned := unsigned_side(folded(self._table.headings[at]), sides, whole):
                    self._notes.questions.ask(side_question(self._table, at, unsigned, sides))
                    return

    def _sign(self, *kinds: str) -> int | None:
        """Return the usual sign of some Kinds' monthly totals, 0 if there is none, or None if they have no amounts."""
        months: dict[int, float] = defaultdict(float)
        for (account, month), total in self._survey.monthly.items():
            if self._entries[account].kind in kinds:
                months[month] += total
        above, below = (sum(sign * round(total, 6) > 0 for total in months.values()) for sign in (1, -1))
        if not above + below:
            return None
        return 1 if above > _CLEAR_MAJORITY * below else -1 if below > _CLEAR_MAJORITY * above else 0

    def _sign_of_total(self, *kinds: str) -> int:
        return self._sign(*kinds) or (-1 if sum(self._totals(*kinds).values()) < 0 else 1)

    def _totals(self, *kinds: str) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for (account, _), total in self._survey.monthly.items():
            if self._entries[account].kind in kinds:
                totals[account] += total
        return {account: round(total, 6) for account, total in totals.items()}

    def _ask(self, finding: str, kinds: tuple[str, ...], *answers: list[str]) -> None:
        values = sorted(self._totals(*kinds).items(), key=lambda pair: -abs(pair[1]))
        text = (
            f"In {self._table.name}, {finding}. Check these accounts' Kinds and, if they are right, settle the signs."
        )
        self._notes.questions.ask(Question(text, values, answers))
