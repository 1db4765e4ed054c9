"""A file is asked about what it leaves open, once, and about nothing else."""

import numpy as np
import pytest

from xlfuncs import report
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.scenarios.reading import read_units
from xlfuncs.ingest.shape import Shape, TargetColumn

LOANS = Shape((TargetColumn("Exposure", "number"), TargetColumn("PD", "number", is_rate=True)))
SALES = Shape((TargetColumn("Date", "date"), TargetColumn("Sales", "amount")))
MONTHS = [f"2025-{month:02}" for month in range(1, 13)]


@pytest.fixture
def read(tmp_path):
    def rows_of(lines, shape, **options):
        (tmp_path / "in.csv").write_text("\n".join(lines))
        return read_units(tmp_path / "in.csv", shape, Options(**options), None)[""].rows

    return rows_of


@pytest.mark.parametrize(
    ("heading", "cells", "percents", "expected"),
    [
        ("PD (%)", ["0.5", "2.5"], None, [0.005, 0.025]),
        ("PD %", ["0.5%", "2.5"], None, [0.005, 0.025]),
        ("PD (%)", ["0.5%", "0"], None, [0.005, 0]),
        ("PD (percent)", ["0.5", "0.2"], "points", [0.005, 0.002]),
        ("PD (%)", ["0.5", "0.2"], "fractions", [0.5, 0.2]),
        ("PD", ["0.5", "0.2"], None, [0.5, 0.2]),
    ],
)
def test_plain_numbers_under_a_percent_heading_are_points(read, heading, cells, percents, expected):
    rows = read([f"Exposure,{heading}", *(f"100,{cell}" for cell in cells)], LOANS, percents=percents)
    assert [row[1] for row in rows] == pytest.approx(expected)


def test_a_rate_that_may_be_points_or_a_fraction_is_asked_about(tmp_path):
    loans = tmp_path / "loans.csv"
    loans.write_text("Name,Exposure,PD (%),LGD (%)\nA,1000,0.5,40\nB,2000,0.25,60\n")
    with pytest.raises(OpenQuestions, match=r"(?s)0\.5% or 50%.*--percents points"):
        report("credit-loss", tmp_path / "loss.xlsx", data=loans)
    done = report("credit-loss", tmp_path / "loss.xlsx", data=loans, percents="points")
    assert done.results["ExpectedLoss"] == pytest.approx(1000 * 0.005 * 0.4 + 2000 * 0.0025 * 0.6)


def by_unit(**units):
    rows = [f"{m},{unit},{x:.2f}" for unit, amounts in units.items() for m, x in zip(MONTHS, amounts, strict=True)]
    return ["Date,Unit,Sales", *rows]


@pytest.mark.parametrize("swing", [0, 0.1])
def test_the_largest_unit_of_a_smooth_budget_is_not_taken_for_the_group(read, swing):
    month = np.arange(12)
    north, south = 660 * 1.006**month, 640 * 1.003**month
    online = 360 * 1.015**month * (1 + swing * np.sin(2 * month))
    rows = read(by_unit(North=north, South=south, Online=online), SALES)
    assert [row[1] for row in rows] == pytest.approx(north + south + online, abs=0.02)


def test_a_group_after_heavy_eliminations_is_still_asked_about(read):
    south, online = np.random.default_rng(1).normal([[640], [360]], 40, (2, 12))
    with pytest.raises(OpenQuestions, match="about the sum of the others"):
        read(by_unit(North=0.66 * (south + online), South=south, Online=online), SALES)


def test_months_under_actual_and_forecast_are_asked_about_once(read):
    amounts = ",".join(str(1000 + 7 * month**2) for month in range(12))
    with pytest.raises(OpenQuestions) as raised:
        read([",Actual" * 9 + ",Forecast" * 3, ",".join(["Line", *MONTHS]), f"Sales,{amounts}"], SALES)
    assert [each.answers[0] for each in raised.value.questions] == [["--where", "Subheading=Actual"]]
