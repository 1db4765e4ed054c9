"""The comparison of options, as `simulate` prints and writes it."""

import json

import numpy as np
import pytest
from openpyxl import Workbook, load_workbook
from scipy import stats
from typer.testing import CliRunner

import xlfuncs
from xlfuncs.cli.simulate import app
from xlfuncs.errors import InputError

BID = (
    '=CHOICE({1050; 1100; 1150; 1200; 1250}, "Bid", 1100)',
    '=UNCERTAIN(DIST_NORMAL(1000, 100), "Cost")',
    '=UNCERTAIN(DIST_NORMAL(1200, 100), "Rival\'s bid")',
    '=OUTCOME(A1<A3, "Win")',
    '=OUTCOME(IF(A4, A1-A2, 0), "Profit")',
)
DRAWS = '=UNCERTAIN("Normal(0, 1)", "Demand")', '=UNCERTAIN("Normal(0, 1)", "Price")'
GO = ('=CHOICE({"Stop"; "Go"}, "Plan")', *DRAWS, '=OUTCOME(IF(A1="Go", 20+100*A2+50*A3, 0), "NPV")')


def model(folder, cells):
    book = Workbook()
    for cell in cells:
        book.active.append([cell])
    book.save(folder / "model.xlsx")
    return folder / "model.xlsx"


def gain_from_seeing(mean, sd):
    return sd * stats.norm.pdf(mean / sd) - mean * stats.norm.sf(mean / sd)


def test_bids_have_their_closed_form_means_and_the_comparison_comes_first(tmp_path):
    made = xlfuncs.simulate(model(tmp_path, BID))
    profit, bids = made.results["comparison"]["Profit"], np.arange(1050, 1251, 50)
    exact = (bids - 1000) * stats.norm.sf(bids, 1200, 100)
    assert [each["mean"] for each in profit["options"]] == pytest.approx(exact, abs=2)
    assert sum(each["chance_best"] for each in profit["options"]) == pytest.approx(1)
    assert made.headlines[0].startswith("Bid = 1,150 has the best mean Profit (higher is better)")
    assert made.headlines[-1].startswith("With Bid = 1,100: Profit")
    first = load_workbook(made.path).worksheets[0]
    assert len(first._charts) == 1
    assert {"1,100 (base)", "Rival's bid"} <= {cell for row in first.values for cell in row}


def test_learning_is_worth_the_normal_loss_integral(tmp_path):
    npv = xlfuncs.simulate(model(tmp_path, GO), trials=40_000).results["comparison"]["NPV"]
    exact = {"Demand": gain_from_seeing(20, 100), "Price": gain_from_seeing(20, 50)}
    assert npv["value_of_learning"] == pytest.approx(exact, rel=0.03)
    assert npv["value_of_learning_all"] == pytest.approx(gain_from_seeing(20, np.hypot(100, 50)), rel=0.03)
    assert (npv["best"], npv["lead_is_clear"]) == ({"Plan": "Go"}, True)


def test_minimize_turns_the_ranking_round(tmp_path):
    ran = CliRunner().invoke(app, [str(model(tmp_path, GO)), "--minimize", "NPV", "--json"])
    npv = json.loads(ran.stdout)["comparison"]["NPV"]
    assert (npv["better"], npv["best"]) == ("lower", {"Plan": "Stop"})


@pytest.mark.parametrize("cells", [GO, (DRAWS[0], '=OUTCOME(A1, "NPV")')])
def test_minimize_refuses_an_unknown_outcome(tmp_path, cells):
    with pytest.raises(InputError, match="Cots"):
        xlfuncs.simulate(model(tmp_path, cells), minimize="Cots")


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        ("IF(A1=1, A2, A3)", "within simulation error"),
        ("IF(A1=3, A2-1, A2)", "It ties with Site = 2."),
        ("A2+A1", "would not change the choice"),
        ("A2", "Every option gives the same"),
        ("A2+1/(A1-1)", "Errors aside"),
    ],
)
def test_the_sentence_claims_no_more_than_the_trials_show(tmp_path, outcome, words):
    cells = '=CHOICE({1; 2; 3}, "Site")', *DRAWS, f'=OUTCOME({outcome}, "NPV")'
    made = xlfuncs.simulate(model(tmp_path, cells), trials=500)
    assert words in made.headlines[0]
    assert len(made.problems) == (words == "Errors aside")
    json.dumps(made.results, allow_nan=False)
