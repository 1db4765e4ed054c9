"""The pages of a simulation's results, against models whose answers are known."""

from dataclasses import replace
from io import BytesIO
from itertools import takewhile

import pytest
from openpyxl import Workbook, load_workbook
from scipy import stats

import xlfuncs
from xlfuncs.reports.model_run import ModelRun
from xlfuncs.reports.simulation.findings import findings
from xlfuncs.reports.simulation.tabs import results_workbook


@pytest.fixture
def simulated(tmp_path):
    def simulate(*rows):
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "model.xlsx")
        return xlfuncs.simulate(tmp_path / "model.xlsx", trials=4000)

    return simulate


def rows_of(tab):
    return [cells for row in tab.values if (cells := [cell for cell in row if cell is not None])]


def after(tab, first, count=1):
    rows = rows_of(tab)
    start = next(index for index, row in enumerate(rows) if row[0] == first) + 1
    return rows[start : start + count]


def printed(book):
    return [tab.title for tab in book if tab.sheet_state == "visible" or tab.print_area]


def test_a_cost_leads_with_p80_its_target_and_its_tail(simulated):
    book = load_workbook(simulated(['=OUTCOME(UNCERTAIN("Uniform(0, 100)"), "Cost", 70)']).path)
    assert ["P80", "Chance of passing the target", "Mean", "Mean of the highest 5%"] in rows_of(book["Summary"])
    p80, chance, mean, tail = after(book["Summary"], "P80")[0]
    assert [float(p80), float(mean), float(tail)] == pytest.approx([80, 50, 97.5], abs=0.6)
    assert chance == "30%"
    assert printed(book) == ["Summary", "Inputs", "About"]


def test_the_histogram_marks_exactly_the_trials_over_the_target(simulated):
    tab = load_workbook(simulated(['=OUTCOME(UNCERTAIN("Uniform(0, 100)"), "Cost", 71)']).path)["Workings"]
    bars = [row[-2:] for row in takewhile(lambda row: len(row) > 1, after(tab, "Label", 40))]
    assert [sum(side) for side in zip(*bars, strict=True)] == pytest.approx([0.29, 0.71], abs=0.001)


def test_a_rare_risk_leads_the_tornado_with_its_share(simulated):
    draws = ['=UNCERTAIN("Discrete(0: 0.92, 100: 0.08)", "Fire", 0)', '=UNCERTAIN("Normal(100, 10)", "Works")']
    tab = load_workbook(simulated([*draws, '=OUTCOME(A1+B1, "Cost")']).path)["Workings"]
    fire, works = after(tab, "Input", 2)
    assert (fire[0].split(":")[0], works[0].split(":")[0]) == ("Fire", "Works")
    assert fire[1] == pytest.approx(-8, abs=1)
    assert fire[2] == pytest.approx(92, abs=2)
    assert [fire[3], works[3]] == pytest.approx([736 / 836, 100 / 836], abs=0.02)


def test_a_row_of_periods_is_one_page_with_a_fan(simulated):
    row = [f"=$A$1*{month}" for month in range(1, 25)]
    book = load_workbook(simulated(['=UNCERTAIN("Normal(1, 1)", "Flow")'], row, ['=OUTCOME(A2:X2, "Cash")']).path)
    assert printed(book) == ["Summary", "Inputs", "About"]
    *_, (_, lowest, *rises, median) = after(book["Workings"], "Period", 24)
    assert [lowest, lowest + sum(rises), median] == pytest.approx(stats.norm(24, 24).ppf([0.05, 0.95, 0.5]), abs=0.2)
    assert after(book["Summary"], "Median at the end")[0][-1] == "16%"
    assert "range \N{MINUS SIGN}1" in rows_of(book["Summary"])[1][0]


def test_the_first_page_says_which_input_drives_which_outcome(simulated):
    draws = ['=UNCERTAIN("Normal(0, 1)", "Price")', '=UNCERTAIN("Normal(0, 1)", "Rate")']
    book = load_workbook(simulated([*draws, '=OUTCOME(A1, "Sales")', '=OUTCOME(B1, "Interest", 1)']).path)
    assert printed(book) == ["Summary", "Outcome1", "Outcome2", "Inputs", "About"]
    assert rows_of(book["Summary"])[1][0].startswith("Interest")
    shares = {row[0]: row[1:] for row in after(book["Summary"], "Share of each outcome's variance", 2)}
    assert shares["Price"][0] == shares["Rate"][1] == ">99%"


def test_stored_statistics_stand_beside_ours(simulated, tmp_path):
    simulation = simulated(['=OUTCOME(UNCERTAIN("Uniform(0, 100)"), "Cost")']).simulation
    outcome = replace(simulation.outcomes[0], stored={"RiskMean": 50.2, "RiskPercentile(0.95)": 94.7})
    simulation = replace(simulation, outcomes=[outcome])
    job = ModelRun(tmp_path / "model.xlsx", None, {}, None, kind="simulation")
    book = load_workbook(BytesIO(results_workbook(job, simulation, findings(simulation, job.model), [], [])))
    assert after(book["Summary"], "Statistic", 2) == [
        ["RiskMean", 50.2, pytest.approx(50, abs=0.05)],
        ["RiskPercentile(0.95)", 94.7, pytest.approx(95, abs=0.05)],
    ]
