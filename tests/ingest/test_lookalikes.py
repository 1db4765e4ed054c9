"""Costs, groups and balances that look like plain sales are asked about, and their honest look-alikes are added up."""

import numpy as np
import pytest

from tests.ingest.lookalike_samples import LOOKALIKES, MISLEADING
from tests.ingest.shape_samples import long_table, trade
from xlfuncs.ingest import Options, Shape, read
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.shape import TargetColumn

SALES = Shape(
    (TargetColumn("Date", "date"), TargetColumn("Sales", "amount"), TargetColumn("Unit", "text", required=False))
)
SEEDS = range(3)


@pytest.fixture
def outcome(tmp_path):
    def outcome(rows, **options):
        """Return the total of all months, or the words of the answers that are offered."""
        path = tmp_path / "export.csv"
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8")
        column = {} if "Sales" in rows[0] else {"Sales": rows[0][1]}
        try:
            return pytest.approx(sum(row[1] or 0 for row in read(path, SALES, Options(column=column, **options)).rows))
        except OpenQuestions as error:
            return " ".join(word for each in error.questions for answer in each.answers for word in answer)

    return outcome


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", [kind for kind in MISLEADING if kind != "a short balance"])
def test_misleading_files_are_asked_about(outcome, kind, seed):
    rows = MISLEADING[kind](np.random.default_rng(seed))
    answer = "--amounts" if "balance" in kind else "Unit<>" if "group" in kind else f"{rows[0][2]}=*"
    assert answer in outcome(rows)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", LOOKALIKES)
def test_honest_lookalikes_are_added_up(outcome, kind, seed):
    rows = LOOKALIKES[kind](np.random.default_rng(seed))
    at = rows[0].index("Sales") if "Sales" in rows[0] else 1
    assert outcome(rows) == sum(row[at] for row in rows[1:])


def test_most_balances_of_under_a_year_are_asked_about(outcome):
    """So few steps are sometimes as likely to be sales."""
    found = [outcome(MISLEADING["a short balance"](np.random.default_rng(seed))) for seed in range(20)]
    assert sum(isinstance(each, str) for each in found) >= 15


def test_the_sales_of_a_bank_account_can_be_chosen(outcome):
    rows = MISLEADING["costs in one bank account"](np.random.default_rng(0))
    name = rows[1][2]
    assert outcome(rows, where=[f"{rows[0][2]}={name}"]) == sum(row[1] for row in rows if row[2] == name)


def test_a_group_in_a_budget_of_fixed_shares(outcome):
    sales = trade(np.random.default_rng(0), 1) * np.array([[0.93], [0.5], [0.3], [0.2]])
    assert "Unit<>Site A" in outcome(long_table(sales.round(2)))


def test_a_named_group_below_its_largest_unit(outcome):
    sales = trade(np.random.default_rng(0), 1) * np.array([[0.8], [0.9], [0.1]])
    assert "Unit<>Group" in outcome(
        [(day, unit.replace("Site A", "Group"), x) for day, unit, x in long_table(sales.round(2))]
    )


def test_a_small_unit_that_is_called_group_is_added(outcome):
    sales = (trade(np.random.default_rng(0), 1) * np.array([[0.1], [0.5], [0.25]])).round(2)
    rows = [(day, "Group bookings" if unit == "Site A" else unit, x) for day, unit, x in long_table(sales)]
    assert outcome(rows) == sales.sum()


def test_a_group_is_found_among_sales_that_are_booked_as_credits(outcome):
    headings, *rows = MISLEADING["a group after eliminations"](np.random.default_rng(0))
    assert "Unit<>Site Z" in outcome([headings, *((day, unit, -x) for day, unit, x in rows)])
