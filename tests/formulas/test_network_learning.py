import numpy as np
import pandas as pd
import pytest

import xlfuncs
from xlfuncs import FormulaError, call


def cells(frame):
    return [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def states(network):
    found = {}
    for node, state, _ in call("BAYESNET_BELIEFS", network)[1:]:
        found.setdefault(node, []).append(str(state))
    return found


def validated(frame, target):
    return xlfuncs.bayesnet_validate(frame, target).set_index("Model")


def noise(rows, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).integers(1, 6, (rows, columns))).add_prefix("Q")


@pytest.fixture
def customers():
    random = np.random.default_rng(0)
    spend = random.lognormal(6, 1, 300).round(2)
    return pd.DataFrame(
        {
            "Row": np.arange(300),
            "CustomerID": random.choice(10**6, 300, replace=False),
            "Name": [f"C-{row}" for row in range(300)],
            "Country": "UK",
            "Empty": None,
            "Score": [*random.integers(1, 6, 290).tolist(), *["Unsure"] * 5, *[None] * 5],
            "Spend": ["unknown", None, *spend[2:].tolist()],
            "Plan": [*random.choice(["Basic", "basic ", "Plus"], 299).tolist(), "Rare"],
            "Left": np.log(spend) + random.normal(size=300) / 2 < 6,
        }
    )


@pytest.mark.parametrize("target", [None, " left", "Spend"])
def test_a_table_as_people_keep_it(customers, target):
    network = call("BAYESNET_LEARN", cells(customers), target)
    found = states(network)
    assert set(found) == {"Score", "Spend", "Plan", "Left"}
    assert found["Score"] == ["1", "2", "3", "4", "5", "Unsure"]
    assert [state.lower() for state in found["Plan"]] == ["basic", "plus", "rare"]
    assert call("BAYESNET_QUERY", network, "Left", "Spend=60", True) > 0.8
    assert call("BAYESNET_QUERY", network, "Left", "Spend=5000", True) < 0.2
    answers = call("BAYESNET_PREDICT", network, "Left", cells(customers))
    assert np.array(answers[1:], float).sum(axis=1) == pytest.approx(np.ones(300))


def test_a_frame_a_title_and_empty_rows_give_the_same_network(customers):
    header, *rows = cells(customers)
    gap = [None] * len(header)
    untidy = [["Customers", *gap[1:]], gap, header, *rows[:9], gap, *rows[9:], gap]
    clean = call("BAYESNET_LEARN", [header, *rows], "Left")
    assert call("BAYESNET_LEARN", untidy, "Left") == call("BAYESNET_LEARN", customers, "Left") == clean


@pytest.mark.parametrize("heading", [[], [["From", "To"]]])
def test_arrows_learn_only_the_tables(heading):
    rows = [["a", "x"]] * 6 + [["a", "y"]] * 2 + [["b", "y"]] * 4 + [["a", None]] * 4
    network = call("BAYESNET_LEARN", [["A", "B"], *rows], None, [*heading, ["a", "b"], [None, None]])
    assert call("BAYESNET_QUERY", network, "A", None, "a") == pytest.approx(12 / 16)
    assert call("BAYESNET_QUERY", network, "B", "A=a", "x") == pytest.approx((6 + 0.5) / (8 + 1))


def test_a_calculated_number_finds_its_state():
    network = call("BAYESNET_LEARN", ["Share", *[1 / 3, 0.1 + 0.2, 0.3, 0.3] * 5])
    assert call("BAYESNET_QUERY", network, "Share", [["Share", 1 / 3]], 0.3) == 0
    assert call("BAYESNET_QUERY", network, "Share", None, 0.3) == pytest.approx(0.75)


def test_an_interaction_is_found_among_noise():
    table = noise(500, 74).eval("Yes = Q3 != Q40")
    scores = validated(table, "Yes")
    assert scores.AUC["Bayes net"] > 0.99
    assert scores.AUC["Logistic regression"] < 0.6
    drivers = call("BAYESNET_DRIVERS", call("BAYESNET_LEARN", table, "Yes"), "Yes", "Q3=1")
    assert drivers[1][0] == "Q40"


def test_pure_noise_validates_at_chance():
    scores = validated(noise(300, 200).assign(Yes=np.arange(300) % 3 == 0), "Yes")
    assert scores.AUC.to_numpy() == pytest.approx(0.5, abs=0.09)
    assert scores["Log loss"].min() > scores["Log loss"]["Base rate"] - 0.01
    assert scores.loc["Base rate"].tolist() == pytest.approx([2 / 3, 2 / 3, np.log(3) - 2 / 3 * np.log(2), 0.5])


def test_a_numeric_target_is_predicted_in_bands():
    table = noise(400, 6).eval("Spend = 100 * Q0 + 7 * Q1")
    assert validated(table, "Spend").AUC["Bayes net"] > 0.9


@pytest.mark.parametrize("seed", range(12))
def test_any_small_gappy_table_is_learned_and_read_back(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(10, 40))
    makers = [random.normal(size=rows), random.integers(3, size=rows), random.choice(list("aaaaaab"), rows)]
    table = pd.DataFrame({f"C{index}": random.permutation(makers[index % 3]) for index in range(5)})
    table = table.mask(random.random(table.shape) < random.random(5)).assign(Y=["p", "q", "r", *"p" * (rows - 3)])
    assert np.isfinite(validated(table, "Y").to_numpy(float)).all()
    for target in (None, "Y"):
        network = call("BAYESNET_LEARN", table, target)
        assert call("BAYESNET_QUERY", network, "Y", None, "p") == pytest.approx(1 - 2 / rows, abs=0.06)


def repeat_customers(count=100):
    """Return four rows for each customer, with alike answers and one coin toss as the outcome, and whose they are."""
    random = np.random.default_rng(2)
    whose = random.permutation(np.repeat(np.arange(count), 4))
    answers = noise(count, 15).iloc[whose].reset_index(drop=True)
    answers = answers.mask(random.random(answers.shape) < 0.15, noise(len(whose), 15, seed=1))
    return answers.assign(Yes=whose % 2 == 0), whose


@pytest.mark.parametrize("shown_by", ["CustomerID", "Kunde", "copies"])
def test_a_coin_toss_validates_at_chance_though_customers_repeat(shown_by):
    table, whose = repeat_customers()
    if shown_by == "copies":
        table = table.groupby(whose).transform("first").assign(Row=np.arange(400))
    else:
        table[shown_by] = whose if shown_by == "CustomerID" else [f"K{each}" for each in whose]
    scores = validated(table, "Yes")
    assert scores.AUC.max() < 0.65
    assert scores["Log loss"].to_numpy() == pytest.approx(np.log(2), abs=0.05)
    assert scores["Effective rows"].tolist() == [100] * 3
    assert set(states(call("BAYESNET_LEARN", table, "Yes"))) == {"Yes", *table.columns[:15]}


@pytest.mark.parametrize("case", ["short survey", "same box all the way down", "comments", "a few large customers"])
def test_rows_that_match_for_other_reasons_count_in_full(case):
    random = np.random.default_rng(3)
    table = noise(400, 3 if case == "short survey" else 8)
    if case == "same box all the way down":
        table.iloc[:100] = np.repeat(table.Q0[:100].to_numpy()[:, None], 8, axis=1)
    elif case == "comments":
        table["Comment"] = [f"Remark {each}" for each in random.integers(150, size=400)]
    elif case == "a few large customers":
        table["Customer"] = [f"Firm {each}" for each in random.integers(15, size=400)]
    assert "Effective rows" not in validated(table.assign(Yes=table.Q0 + random.normal(size=400) > 3), "Yes")


def test_too_few_customers_for_the_folds_are_refused():
    table, whose = repeat_customers(15)
    with pytest.raises(FormulaError, match="come from 15 customers, and 10 folds need 20"):
        call("BAYESNET_VALIDATE", table.assign(ID=whose), "Yes", 10)


SMALL = [["A", "B", "C"], [1, "x", 7], [2, "y", 7], [1, "y", 7]]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ((SMALL, "D"), "target names D, which is no heading in data. Its headings are A, B, C"),
        ((SMALL, "C"), "same in every row"),
        ((SMALL, ["A", "B"]), "target is a range"),
        ((SMALL, None, [["A", "B"], ["B", "A"]]), "cycle: A -> B -> A"),
        ((SMALL, None, [["Ax", "Bx"], ["A", "B"]]), "arrows names Ax"),
        ((SMALL, None, [["A", None]]), "only one end in row 1"),
        ((SMALL, None, "A"), "two columns"),
        ((SMALL[:1],), "at least two rows"),
        (([[1, 2], [3, 4], [5, 6]],), "Include the row of headings"),
        (([["A", "a"], [1, 2], [2, 1]],), "heading a twice"),
        (([["A", None, "B"], [1, 2, 3], [2, 1, 4]],), "no heading in column 2"),
        ((["A", 1, 1],), "no column to learn from"),
        ((["A", 1, FormulaError("", "#DIV/0!"), 2],), "#DIV/0!"),
        ((["A", 10, 25, 31, 47, 52, 68, 233],), "totals in row 8"),
    ],
)
def test_bad_input_is_refused_by_name(args, message):
    with pytest.raises(FormulaError, match=message):
        call("BAYESNET_LEARN", *args)


def test_too_few_rows_for_the_folds_are_refused():
    with pytest.raises(FormulaError, match="B is known in 3 rows, and 5 folds need 10"):
        call("BAYESNET_VALIDATE", SMALL, "B")
