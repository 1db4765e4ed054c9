"""Closing entries of either sign or after --through, and running balances that open far from zero."""

import numpy as np
import pytest

from tests.ingest.shape_samples import long_table, months, trade
from xlfuncs.ingest import Options, Shape, read
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.shape import TargetColumn

SALES = Shape((TargetColumn("Date", "date"), TargetColumn("Sales", "amount")))
TRADE = trade(np.random.default_rng(5), 1, 30).round()


@pytest.fixture
def load(tmp_path):
    def load(rows, **options):
        path = tmp_path / "export.csv"
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return [row[1] for row in read(path, SALES, Options(**options)).rows]

    return load


def test_closing_entries_where_income_is_kept_negative(load):
    closing = [(months(1, end - 1)[0], "Site A", TRADE[0, end - 12 : end].sum()) for end in (12, 24)]
    rows = long_table(-TRADE) + closing
    with pytest.raises(OpenQuestions, match="--closing-entries drop"):
        load(rows, sign="keep")
    assert load(rows, sign="keep", closing_entries="drop") == (-TRADE[0]).tolist()


def test_a_large_refund_after_through_is_left_out_with_its_month(load):
    rows = [*long_table(TRADE), (months(1, 28)[0], "Site A", -3 * TRADE.max())]
    assert load(rows, through="2022-12") == TRADE[0, :24].tolist()


def test_a_running_balance_with_a_large_opening_value(load):
    seasonal = (1000 + 200 * np.sin(np.arange(30) * np.pi / 6)).round()
    rows = long_table(90_000 + seasonal.cumsum()[None])
    with pytest.raises(OpenQuestions, match="running total"):
        load(rows)
    assert load(rows, amounts="running") == seasonal[1:].tolist()


def test_a_short_rise_under_a_heading_that_says_balance(load):
    rows = long_table(90_000 + TRADE[:, :9].cumsum(axis=1), headings=("Date", "Unit", "Sales (cumulative)"))
    with pytest.raises(OpenQuestions, match="running total"):
        load(rows)
