"""`xlfuncs optimize`, on models whose best plans are known from textbooks or by hand."""

import json
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.workbook.defined_name import DefinedName
from typer.testing import CliRunner

import xlfuncs
from tests.test_guides import entry, tables
from xlfuncs.cli.commands import app
from xlfuncs.errors import InputError

SHEET = "Mix, 1"
AT = f"'{SHEET}'!"
# Hillier and Lieberman's Wyndor Glass: 2 doors and 6 windows earn 36.
WYNDOR = [
    ["Doors", 0],
    ["Windows", 0],
    ["Profit", "=3*B1+5*B2"],
    ["Plant 2", "=2*B2", 12],
    ["Plant 3", "=3*B1+2*B2", 18],
]
NAMES = {
    "adj": f"{AT}$B$1,{AT}$B$2",
    "opt": f"{AT}$B$3",
    "typ": 1,
    "neg": 1,
    "num": 2,
    "ver": 3,
    "lhs1": f"{AT}$B$4:$B$5",
    "rel1": 1,
    "rhs1": f"{AT}$C$4:$C$5",
    "lhs2": f"{AT}$B$1",
    "rel2": 1,
    "rhs2": 4,
    "lhs3": f"{AT}$B$1:$B$2",
    "rel3": 5,
    "rhs3": '"binary"',  # deleted, as it is past the count
}


def wyndor(folder, **changes):
    book = Workbook()
    book.active.title = SHEET
    for row in WYNDOR:
        book.active.append(row)
    for key, text in (NAMES | changes).items():
        book.active.defined_names.add(DefinedName(f"solver_{key}", attr_text=str(text), hidden=True))
    book.save(folder / "mix.xlsx")
    return folder / "mix.xlsx"


def portfolio(folder):
    book = Workbook()
    page = (Path(__file__).parents[2] / "docs/guides/project-portfolio.md").read_text(encoding="utf-8")
    (_, data), (_, cells) = tables(page)
    for _, *texts in data:
        book.active.append([*map(entry, texts)])
    for address, text, _ in cells:
        book.active[address] = entry(text)
    book.save(folder / "projects.xlsx")
    return folder / "projects.xlsx"


def test_a_solver_model_runs_as_it_is(tmp_path):
    done = CliRunner().invoke(app, ["optimize", str(wyndor(tmp_path)), "--json"])
    found = json.loads(done.stdout)
    assert found["choices"] == pytest.approx({"Doors": 2, "Windows": 6})
    assert (found["goal"]["value"], found["proved"]) == (pytest.approx(36), True)
    # Without plant 2, 9 windows earn 45. Without plant 3, 4 doors and 6 windows earn 42.
    assert [each["cost"] for each in found["limits"]] == pytest.approx([9, 6])
    page = load_workbook(tmp_path / "mix-optimization.xlsx")["Summary"]
    assert "The best plan is Doors = 2; Windows = 6. Profit is 36, against 0 today." in {c.value for c in page["B"]}


def test_todays_plan_does_not_pass_where_it_breaks_a_bound_of_solvers(tmp_path):
    done = xlfuncs.optimize(wyndor(tmp_path, typ=2, rel2=3, rhs2=2))
    assert not done.results["today"]["feasible"]
    assert done.headlines[0].endswith("Profit is 6. Today's gives 0, but is not a plan that the choices allow.")


@pytest.mark.parametrize(
    ("changes", "goal"),
    [
        ({"num": 3}, 8),
        ({"num": 3, "rel3": 4, "rhs2": 1.5}, 33),
        ({"num": 3, "rel3": 4, "rhs2": 1.5, "rlx": 1}, 34.5),
        ({"rhs2": f"{AT}$C$4/12"}, 33),
        ({"rhs2": f"{AT}$B$2/6"}, 33),
        ({"rel2": 2}, 27),
        ({"typ": 2}, 0),
        ({"typ": 2, "rel2": 3, "rhs2": -2}, -6),
        ({"typ": 3, "val": 20}, 20),
    ],
)
def test_each_of_solvers_settings_is_followed(tmp_path, changes, goal):
    assert xlfuncs.optimize(wyndor(tmp_path, **changes)).results["goal"]["value"] == pytest.approx(goal, abs=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"num": 3, "rel3": 6}, "constraint 3 makes .* all different"),
        ({"lhs1": f"{AT}#REF!"}, "solver_lhs1 is .*#REF!"),
        ({"rel1": 9}, "solver_rel1 is 9"),
        ({"num": 4}, "solver_lhs4 is missing"),
        ({"rhs1": f"{AT}$C$3:$C$5"}, "compares 2 cells with the 3"),
        ({"rhs2": f"{AT}$A$1"}, 'which is "Doors"'),
        ({"rhs2": -1}, "at least 0 and at most -1"),
        ({"lhs2": f"{AT}$C$4"}, "no changing cell moves it"),
    ],
)
def test_a_solver_model_that_cannot_be_followed_is_refused_by_name(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        xlfuncs.optimize(wyndor(tmp_path, **changes))
    assert not (tmp_path / "mix-optimization.xlsx").exists()


def test_of_several_solver_models_the_active_sheets_is_run(tmp_path):
    book = load_workbook(path := wyndor(tmp_path))
    other, _ = book.create_sheet("Least"), book.create_sheet("Notes")
    for key, text in (NAMES | {"typ": 2}).items():
        other.defined_names.add(DefinedName(f"solver_{key}", attr_text=str(text)))
    for book.active, goal in (0, 36), (1, 0):
        book.save(path)
        assert xlfuncs.optimize(path).results["goal"]["value"] == pytest.approx(goal)
    book.active = 2
    book.save(path)
    with pytest.raises(InputError, match="Least each have a Solver model"):
        xlfuncs.optimize(path)


def test_the_guides_portfolio_keeps_to_its_budget(tmp_path):
    stages = []
    made = xlfuncs.optimize(portfolio(tmp_path), maximize="NPV", require="Fits>=95%", progress=stages.append)
    assert stages
    assert made.results["outcomes"]["Fits"]["mean"] >= 0.95
    assert not made.results["today"]["feasible"]
    # A PERT's mean is (low + 4 * likely + high) / 6.
    worth = {"Warehouse": 256.67, "Web shop": 168.33, "New line": 205, "Fleet": 86.67, "Training": 48.33}
    expected = sum(worth[name] * taken for name, taken in made.results["choices"].items())
    assert made.results["outcomes"]["NPV"]["mean"] == pytest.approx(expected, rel=0.005)


def test_there_is_one_goal(tmp_path):
    with pytest.raises(InputError, match="No goal is given"):
        xlfuncs.optimize(portfolio(tmp_path))
    with pytest.raises(InputError, match="both to maximize NPV and to minimize Spend"):
        xlfuncs.optimize(portfolio(tmp_path), maximize="NPV", minimize="Spend")


def test_only_an_unedited_result_is_replaced(tmp_path):
    book = wyndor(tmp_path)
    xlfuncs.optimize(book)
    path = xlfuncs.optimize(book).path
    load_workbook(path).save(path)
    before = book.read_bytes(), path.read_bytes()
    for output in None, book:
        with pytest.raises(InputError, match="mix"):
            xlfuncs.optimize(book, output)
    assert (book.read_bytes(), path.read_bytes()) == before
