"""Decision trees, against pyAgrum's influence diagrams, laws and sums by hand."""

import math
import random

import numpy as np
import pyagrum
import pytest

import xlfuncs as xl
from xlfuncs.errors import FormulaError

HEADINGS = ["Node", "Branch", "Chance", "Cash", "Next"]
LAUNCH = [
    ["Launch?", "Go", None, -40, "Market"],
    ["Launch?", "Stop", None, 0, None],
    ["Market", "Strong", 0.5, 100, None],
    ["Market", "Weak", 0.5, 0, None],
]


def rows_of(frame):
    return frame.astype(object).where(frame.notna(), "").values.tolist()


def solved(rows, *tolerance):
    return rows_of(xl.decision_tree([HEADINGS, *rows], *tolerance))


def random_tree(seed):
    """Return the rows of a tree with shared nodes and early ends."""
    rng, rows = random.Random(seed), []
    levels, reached = 2 + seed % 2 + (seed == 0) * 2, ["root"]
    for level in range(levels):
        later = [None] if level == levels - 1 else [None, *(f"n{level + 1}.{n}" for n in range(3))]
        for node in reached:
            is_decision = level == 0 or rng.random() < 0.4
            weights = [rng.random() for _ in range(rng.randint(2, 3))]
            for branch, weight in enumerate(weights):
                chance = None if is_decision else weight / sum(weights)
                rows.append([node, f"b{branch}", chance, rng.uniform(-100, 100), rng.choice(later)])
        reached = sorted({row[4] for row in rows} & set(later[1:]))
    return levels, rows


def moved(rows, node, branch, figure, value):
    """Return the rows with one figure replaced. The node's other chances keep their proportions."""
    rows = [list(row) for row in rows]
    [target] = (row for row in rows if row[:2] == [node, branch])
    for row in rows:
        if figure == "Chance" and row[0] == node and row is not target:
            row[2] *= (1 - value) / (1 - target[2])
    target[HEADINGS.index(figure)] = value
    return rows


def choice_by_recursion(rows, tolerance):
    def utility(row, cash):
        branches, cash = [later for later in rows if later[0] == row[4]], cash + row[3]
        if not branches:
            return -math.exp(-cash / tolerance) if tolerance else cash
        if branches[0][2] is None:
            return max(utility(later, cash) for later in branches)
        return sum(later[2] * utility(later, cash) for later in branches)

    return max((row for row in rows if row[0] == rows[0][0]), key=lambda row: utility(row, 0))[1]


def by_pyagrum(levels, rows, utility):
    """Return the best expected utility. Each level has a decision and a chance variable, and a node heeds one."""
    diagram = pyagrum.InfluenceDiagram()
    names = [f"{kind}{level}" for level in range(levels) for kind in "dc"]
    for name in names:
        (diagram.addDecisionNode if name[0] == "d" else diagram.addChanceNode)(pyagrum.LabelizedVariable(name, "", 3))
    diagram.addUtilityNode(pyagrum.LabelizedVariable("u", "", 1))
    for place, name in enumerate([*names, "u"]):
        for earlier in names[:place]:
            diagram.addArc(earlier, name)

    def walk(node, path, cash):
        if len(path) == len(names):
            diagram.utility("u")[dict(zip(names, path, strict=True))] = utility(cash)
            return
        branches = [row for row in rows if row[0] == node] or [[None, None, None, 0, None]]
        is_decision = branches[0][2] is None
        chances = [1, 0, 0] if is_decision else [*(row[2] for row in branches), 0][:3]
        for choice in range(3):
            diagram.cpt(f"c{len(path) // 2}")[dict(zip(names, [*path, choice], strict=False))] = chances
            for event in range(3):
                row = branches[min(choice if is_decision else event, len(branches) - 1)]
                if chances[event]:
                    walk(row[4], [*path, choice, event], cash + row[3])

    for name in names[1::2]:
        diagram.cpt(name).fillWith(1 / 3)
    walk(rows[0][0], [], 0)
    inference = pyagrum.ShaferShenoyLIMIDInference(diagram)
    inference.makeInference()
    return inference.MEU()["mean"]


@pytest.mark.parametrize("seed", range(20))
def test_random_trees_agree_with_influence_diagrams(seed):
    levels, rows = random_tree(seed)
    assert solved(rows)[0][1] == pytest.approx(by_pyagrum(levels, rows, float))
    utility = by_pyagrum(levels, rows, lambda cash: 1e3 - math.exp(-cash / 150))
    assert solved(rows, 150)[0][1] == pytest.approx(-150 * math.log(1e3 - utility))


@pytest.mark.parametrize("seed", range(10))
def test_the_mean_of_each_nodes_outcomes_is_its_value(seed):
    for _, value, _, outcomes in solved(random_tree(seed)[1]):
        assert xl.expected_value(outcomes) == pytest.approx(value, abs=1e-8)


@pytest.mark.parametrize("tolerance", [None, 150])
@pytest.mark.parametrize("seed", range(4))
def test_the_choice_changes_just_past_a_reversal_and_not_before(seed, tolerance):
    rows = random_tree(seed)[1]
    today = solved(rows, tolerance)[0][2]
    found = rows_of(xl.decision_reversals([HEADINGS, *rows], tolerance))
    assert found
    for node, branch, figure, now, at, choice in found:
        for share, expected in (0.999, today), (1.001, choice):
            assert solved(moved(rows, node, branch, figure, now + share * (at - now)), tolerance)[0][2] == expected


@pytest.mark.parametrize("tolerance", [None, 150])
@pytest.mark.parametrize("seed", range(1, 9))
def test_a_scan_of_each_figure_finds_no_nearer_reversal(seed, tolerance):
    rows = random_tree(seed)[1]
    today = choice_by_recursion(rows, tolerance)
    found = {tuple(row[:3]): row[4] for row in rows_of(xl.decision_reversals([HEADINGS, *rows], tolerance))}
    for node, branch, chance, cash, _ in rows:
        scans = [("Cash", cash, cash + np.linspace(-600, 600, 81))]
        if chance is not None and (branch == "b0" or sum(row[0] == node for row in rows) > 2):
            scans.append(("Chance", chance, np.linspace(0, 1, 81)))
        for figure, now, values in scans:
            nearest = abs(found.get((node, branch, figure), math.inf) - now)
            for value in values[abs(values - now) < nearest - 1e-6]:
                assert choice_by_recursion(moved(rows, node, branch, figure, value), tolerance) == today


def test_a_reversal_that_is_soon_undone_is_found():
    # With a prize of x, A is worth max(50, x - 50), and B is worth 0.001 + x / 2. B leads from 99.998 to 100.002.
    rows = [
        ["Start", "A", None, 0, "Later"],
        ["Start", "B", None, 0.001, "Toss"],
        ["Later", "Sell", None, 50, None],
        ["Later", "Buy", None, -50, "Prize"],
        ["Toss", "Heads", 0.5, 0, "Prize"],
        ["Toss", "Tails", 0.5, 0, None],
        ["Prize", "Paid", None, 7, None],
    ]
    assert ["Prize", "Paid", "Cash", 7, pytest.approx(99.998), "B"] in rows_of(xl.decision_reversals([HEADINGS, *rows]))


def test_a_reversal_is_found_past_a_change_of_plan():
    # With a prize of x, A is worth max(50, 20 + x / 2), and B is worth 0.75 x. B passes 50 at 66.7, but A only at 80.
    rows = [
        ["Start", "A", None, 0, "Later"],
        ["Start", "B", None, 0, "Likely"],
        ["Later", "Sell", None, 50, None],
        ["Later", "Play", None, 20, "Toss"],
        ["Toss", "Heads", 0.5, 0, "Prize"],
        ["Toss", "Tails", 0.5, 0, None],
        ["Likely", "Won", 0.75, 0, "Prize"],
        ["Likely", "Lost", 0.25, 0, None],
        ["Prize", "Paid", None, 7, None],
    ]
    assert ["Prize", "Paid", "Cash", 7, pytest.approx(80), "B"] in rows_of(xl.decision_reversals([HEADINGS, *rows]))


@pytest.mark.parametrize("tolerance", [1e12, 1e15, 1e99])
def test_a_huge_tolerance_reverses_where_the_means_do(tolerance):
    # Go is worth 0.3 * 170 - 40 = 11, and Stop is worth 0.
    rows = [*LAUNCH[:2], ["Market", "Strong", 0.3, 170, None], ["Market", "Weak", 0.7, 0, None]]
    found = xl.decision_reversals([HEADINGS, *rows], tolerance)["Reverses at"].tolist()
    assert found == pytest.approx([-51, 11, 40 / 170, 40 / 0.3], abs=1e-6)


def test_the_first_branch_wins_a_tie_that_rounding_would_break():
    rows = [["A", "Sure", None, 0.3, None], ["A", "In parts", None, 0.1, "B"], ["B", "Rest", None, 0.2, None]]
    assert solved(rows)[0][2] == "Sure"


def test_an_extreme_tolerance_gives_the_worst_case_or_the_mean():
    assert solved(LAUNCH, 1e-9)[1][1] == pytest.approx(0, abs=1e-8)
    assert solved(LAUNCH, 1e18)[1][1] == pytest.approx(50)


def test_a_chain_of_ten_thousand_branches_is_a_geometric_wait():
    rows = []
    for step in range(5000):
        rows += [[step, "On", 0.999, 1, step + 1 if step < 4999 else None], [step, "Off", 0.001, 0, None]]
    table = solved(rows)
    assert table[0][1] == pytest.approx(999 * (1 - 0.999**5000))
    assert xl.expected_value(table[0][3]) == pytest.approx(table[0][1])
    assert xl.prob_below(table[0][3], 1000) == pytest.approx(1 - 0.999**1000, abs=0.005)
    assert table[1][3] == ""


def test_shared_nodes_with_too_many_totals_keep_their_mean_and_spread():
    stakes = [math.sqrt(step) for step in range(1, 301)]
    rows = [
        [step, side, 0.5, sign * stake, step + 1 if step < 299 else None]
        for step, stake in enumerate(stakes)
        for side, sign in [("Win", 1), ("Lose", 0)]
    ]
    outcomes = solved(rows)[0][3]
    assert xl.expected_value(outcomes) == pytest.approx(sum(stakes) / 2)
    assert xl.dist_sd(outcomes) == pytest.approx(math.hypot(*stakes) / 2)


@pytest.mark.parametrize(
    ("chance", "stakes", "error"),
    [
        pytest.param(0.5, [1] * 599, 1e-9, id="600 totals are exact"),
        pytest.param(0.4, [*range(1, 21)] * 100, 0.01, id="even gambles"),
        pytest.param(0.001, [*range(1, 101)] * 10, 0.02, id="rare losses"),
        pytest.param(0.5, [3**power + 700 for power in range(3, 10)] + [1, 2] * 500, 0.01, id="a few large ones"),
    ],
)
def test_a_series_of_gambles_has_the_distribution_of_their_sum(chance, stakes, error):
    stakes = random.Random(0).sample(stakes, len(stakes))
    rows, exact = [HEADINGS], np.ones(1)
    for step, stake in enumerate(stakes):
        after = step + 1 if step + 1 < len(stakes) else None
        rows += [[step, "Win", chance, stake, after], [step, "Lose", 1 - chance, 0, after]]
        exact = np.append(exact * (1 - chance), np.zeros(stake)) + np.append(np.zeros(stake), exact * chance)
    outcomes = xl.decision_outcomes(rows)
    assert xl.expected_value(outcomes) == pytest.approx(chance * sum(stakes))
    assert xl.dist_sd(outcomes) == pytest.approx(math.sqrt(chance * (1 - chance)) * math.hypot(*stakes))
    below = np.ravel(xl.prob_below(outcomes, np.arange(len(exact)) + 0.5))
    assert abs(below - exact.cumsum()).max() < error


@pytest.mark.parametrize("seed", range(10))
def test_one_nodes_outcomes_are_those_of_the_table(seed):
    rows = random_tree(seed)[1]
    for node, _, _, outcomes in solved(rows, 150):
        alone = xl.decision_outcomes([HEADINGS, *rows], 150, node.upper())
        for measure in xl.expected_value, xl.dist_sd:
            assert measure(alone) == pytest.approx(measure(outcomes), abs=1e-8)


def test_one_branchs_outcomes_count_its_own_cash():
    assert xl.decision_outcomes([HEADINGS, *LAUNCH], None, None, "stop") == "Discrete(0: 1)"
    assert xl.decision_outcomes([HEADINGS, *LAUNCH], None, "Market", "Strong") == "Discrete(100: 1)"
    with pytest.raises(FormulaError, match=r'branch is "Go", which is no branch of Market.*"Strong"'):
        xl.decision_outcomes([HEADINGS, *LAUNCH], None, "Market", "Go")


def test_columns_in_any_order_blank_rows_and_letter_case_change_nothing():
    rows = [HEADINGS, ["Launch?", "Go", "", "-40", " market"], LAUNCH[1], [None] * 5, *LAUNCH[2:]]
    assert rows_of(xl.decision_tree([["note", *row[::-1]] for row in rows])) == solved(LAUNCH)


@pytest.mark.parametrize(
    ("row", "column", "cell", "message"),
    [
        (2, 4, "Launch?", r"loop: Launch\? > Market > Launch\?.*clear one Next"),
        (2, 4, "Market", "loop: Market > Market"),
        (0, 4, "Markte", '"Markte" in row 2.*Did you mean "Market".*leave Next blank'),
        (3, 2, 0.4, "chances of Market add up to 0.9. They must add up to 1"),
        (3, 2, None, "Market has no Chance in row 5"),
        (3, 2, 50, "Market has a Chance of 50 in row 5"),
        (3, 3, "tbc", '"tbc" as the Cash in row 5'),
        (3, 0, None, "no Node in row 5"),
        (3, 1, "Strong", '"Strong" in both row 4 and row 5'),
    ],
)
def test_a_faulty_tree_is_refused_by_name(row, column, cell, message):
    rows = [list(row) for row in LAUNCH]
    rows[row][column] = cell
    with pytest.raises(FormulaError, match=message):
        solved(rows)


def test_the_best_path_leaves_out_what_is_not_chosen():
    for tolerance, ends in (None, 2), (10, 0):
        points = rows_of(xl.decision_graph([HEADINGS, *LAUNCH], tolerance))
        assert len({row[3] for row in points if row[2] > 0.9}) == ends


def test_cents_that_cancel_leave_one_outcome_of_nothing():
    rows = [
        ["Deal", "Won", 0.5, 0.1, "Bonus"],
        ["Deal", "Lost", 0.5, 0, None],
        ["Bonus", "Paid", 1, 0.2, "Fee"],
        ["Fee", "Charged", 1, -0.3, None],
    ]
    assert "Discrete(0: 1)" in map(str, solved(rows)[0])
