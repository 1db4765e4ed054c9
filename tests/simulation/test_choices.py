import numpy as np
import pytest
from scipy.stats import norm

from tests.simulation.models import X, model, ran_as_arrays
from xlfuncs.errors import InputError
from xlfuncs.simulation import run
from xlfuncs.simulation.choices.candidates import Candidates
from xlfuncs.simulation.choices.choice import Choice
from xlfuncs.simulation.draws import Hypercube
from xlfuncs.simulation.preparation import Prepared


def go_or_not(**more):
    cells = {f"A{n}": f'=UNCERTAIN("Normal(0, 1)", "z{n}")' for n in (1, 2, 3)}
    cells |= {"B1": '=CHOICE({"Stop","Go"}, "Plan")', "C1": '=OUTCOME(IF(B1="Go",20+100*A1+50*A2,0)+9*A3, "Gain")'}
    return model(**cells | more)


def normal_loss(mean, sd):
    return sd * norm.pdf(mean / sd) - mean * norm.sf(mean / sd)


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(("minimize", "best"), [([], 1), (["gain"], 0)])
def test_going_or_not_has_the_normal_loss_functions_values(seed, minimize, best):
    done = run(go_or_not(), seed=seed, minimize=minimize)
    ranking, sd = done.comparison.outcomes[0].ranking, np.hypot(100, 50)
    assert ran_as_arrays(" ".join(done.notes))
    assert (ranking.best, ranking.is_clear) == (best, True)
    assert (ranking.lead, ranking.lead_error) == pytest.approx((20, sd / 100), rel=0.02)
    assert ranking.chance_best[best] == pytest.approx(norm.cdf(20 / sd), abs=0.01)
    assert ranking.perfect_information == pytest.approx(normal_loss(20, sd), rel=0.03)
    worth = {each.label: each.value for each in ranking.learning}
    assert worth == pytest.approx({"z1": normal_loss(20, 100), "z2": normal_loss(20, 50)}, rel=0.03)


def test_an_input_is_worth_what_it_tells_of_a_correlated_one():
    done = run(
        go_or_not(
            A4='=UNCERTAIN("Normal(0, 1)", "survey")',
            A5="=CORRELATE(A3:A4, 0.6)",
            C1='=OUTCOME(IF(B1="Go",20+100*A3,0))',
        ),
        50_000,
    )
    worth = {each.label: each.value for each in done.comparison.outcomes[0].higher.learning}
    assert worth == pytest.approx({"z3": normal_loss(20, 100), "survey": normal_loss(20, 60)}, rel=0.06)


@pytest.mark.parametrize(
    "formula",
    [
        "=A1*B1+B2",
        '=UNCERTAIN(DIST_NORMAL(B1, B2), "y")+A1',
        "=SUM(A1:B2)*LEN(B1&B2)",
        "=OFFSET(D1,B1,0)*A1",
        "=SUMPRODUCT(D1:D4*B1)+MAX(A1,B2)",
        "=B1*B2",
        "=A1",
    ],
)
def test_each_combination_is_the_model_with_its_options_typed_in(formula):
    cells = {"A1": X, "C1": formula, "D1": [5, 6, 7, 8], "E1": [2, None, 4, 2]}
    done = run(model(B1='=CHOICE({1,2,3}, "a", 2)', B2="=_xll.RiskSimtable(E1:E4)", **cells), 60, outcomes=["C1"])
    assert done.comparison.combinations == [(a, b) for a in (1, 2, 3) for b in (2, 4)]
    assert ("whole workbook" in " ".join(done.notes)) == ("OFFSET" in formula)
    for (a, b), values in zip(done.comparison.combinations, done.comparison.outcomes[0].values, strict=True):
        assert values == pytest.approx(run(model(B1=a, B2=b, **cells), 60, outcomes=["C1"]).outcomes[0].values)
    assert done.comparison.base == 2
    assert done.outcomes[0].values.tolist() == done.comparison.outcomes[0].values[2].tolist()


def test_simtables_are_taken_in_step():
    cells = {"A1": X, "B1": "=RiskSimtable({10,12,12})", "B2": "=CHOICE({0,1})", "C1": "=OUTCOME(B1*B3+B2+0*A1)"}
    done = run(model(B3="=RiskSimtable({100,90,70})", **cells), 20).comparison
    scenarios = (10, 100), (12, 90), (12, 70)
    assert done.combinations == [(price, more, units) for price, units in scenarios for more in (0, 1)]
    assert done.outcomes[0].values[:, 0].tolist() == [1000, 1001, 1080, 1081, 840, 841]
    with pytest.raises(InputError, match="3 in S!B1, 2 in S!B3"):
        run(model(B3="=RiskSimtable({100,90})", **cells), 20)


@pytest.mark.parametrize(("sd", "spread"), [("0", 0), ("B1", 0), ("B2", 2), ("0*A1", 0), ("2+0*A1", 2)])
def test_a_draw_with_no_spread_shows_its_static_value_at_rest(sd, spread):
    book = model(A1=X, B1=[0, 2], C1=f"=RiskOutput()+RiskNormal(5,{sd},RiskStatic(7))")
    (outcome,) = run(book, 200).outcomes
    assert book.get("C1") == 7
    assert (outcome.values.mean(), outcome.values.std()) == pytest.approx((5, spread), abs=0.05)


def test_a_range_stays_at_its_base_and_a_base_need_not_be_listed():
    done = run(model(A1=X, B1='=CHOICE("100 to 300",,170)', C1="=OUTCOME(0*A1+B1+CHOICE({1,2},,7))"), 20)
    assert done.comparison.outcomes[0].values[:, 0].tolist() == [171, 172]
    assert (done.comparison.base, done.outcomes[0].values[0], done.outcomes[0].at_rest) == (None, 177, 177)


@pytest.mark.parametrize(
    "cells",
    [{"B2": '=UNCERTAIN("Uniform(0, 1)", "Demand at "&D9)'}, {"A2": '="At "&D9', "B2": '=UNCERTAIN("Uniform(0, 1)")'}],
)
def test_a_label_built_from_a_decision_keeps_its_stream(cells):
    first, second = (run(model(D9=f"=CHOICE({{1,2}},,{base})", **cells), 20, outcomes=["B2"]) for base in (1, 2))
    assert len({tuple(row) for done in (first, second) for row in done.comparison.outcomes[0].values}) == 1


def test_an_option_that_fails_is_named_and_not_ranked():
    done = run(model(A1=X, B1='=CHOICE({1,0,2}, "Lots")', C1='=OUTCOME(A1/B1, "Each")'), 50)
    assert "Each ends in #DIV/0! in 50 trials with Lots = 0" in done.warnings[0]
    assert done.comparison.outcomes[0].higher.order == [0, 2]


def test_a_branch_that_a_choice_holds_still_does_not_count_as_slow():
    done = run(model(A1=X, B1="=CHOICE({TRUE,FALSE})", C1="=OUTCOME(IF(B1,A1,1))"), 50)
    assert ran_as_arrays(" ".join(done.notes))
    assert done.comparison.outcomes[0].values.mean(axis=1) == pytest.approx([2, 1], abs=0.01)


def test_a_tie_is_shared_and_is_no_lead():
    ranking = run(model(A1=X, B1="=CHOICE({1,2})", C1="=OUTCOME(A1)"), 200).comparison.outcomes[0].higher
    assert (ranking.chance_best.tolist(), ranking.is_clear, ranking.learning) == ([0.5, 0.5], False, [])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"B1": "=CHOICE(A1:A2)", "A2": 4}, "S!B1 depends on a draw"),
        ({"B1": '=CHOICE("0 to "&RANDBETWEEN(2,2))'}, "S!B1 depends on a draw"),
        ({"B1": "=CHOICE({1,2},,B2)", "B2": "=CHOICE({1,2})"}, "another CHOICE"),
        ({"B1": '=CHOICE("100 to")'}, "both bounds"),
        ({"B1": '=CHOICE("1,000 to 2,000")'}, "no commas"),
        ({"B1": '=CHOICE("3 to 1")'}, "lower bound first"),
        ({"B1": '=CHOICE(SEQUENCE(40), "Bid")', "B2": "=CHOICE(SEQUENCE(30))"}, "Bid.*1,200 combinations.*optimize"),
        ({"B1": "=SUM(MAP(A2:A3,LAMBDA(x,CHOICE({1,2}))))"}, "cell of its own"),
        ({"B1": '=INDEX(DIST_SAMPLE("Normal(0, 1)", 50), CHOICE({1,2}))'}, "same draws in every trial"),
        ({"B1": "=CHOICE({1,2})", "B2": "=OUTCOME(A1,,B1)"}, "target"),
    ],
)
def test_what_cannot_be_compared_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        run(model(A1=X, C1="=OUTCOME(A1*B1)", **cells), 20)


def test_minimize_must_name_an_outcome():
    with pytest.raises(InputError, match=r"minimize is Cost.*Gain"):
        run(go_or_not(), 20, minimize=["Cost"])


def test_candidates_run_as_one_batch_and_a_plain_cell_may_be_one():
    book = model(A1=X, A2='=CHOICE({"up","down"})', A3=5, B1='=OUTCOME(IF(A2="up",A1,-A1)+SUM(A1:A3))')
    prepared, draws = Prepared(book, [], [Choice("Extra", (0, 3, 1), 5.0, low=0, high=9)]), Hypercube(["x"], [], 8, 1)
    compiled, x = Candidates(prepared.program(prepared.choices), 1), 1 + 2 * draws.chunk(0, 8)(0)
    values = compiled.run([("up", 1.0), ("down", 3.0)], compiled.shared(draws.chunk(0, 8), 8), 8)
    assert values[:, 0] == pytest.approx(np.array([2 * x + 1, 0 * x + 3]))
    assert book.model.sheets[0].values[3, 1] == 5


def test_a_choice_may_stand_in_a_let_that_names_a_draw_but_may_not_read_it():
    let = '=_xlfn.LET(_xlpm.d, A1, _xlpm.d*CHOICE({}, "n"))'
    assert run(model(A1=X, B1=let.format("{1,2}")), 50, outcomes=["B1"]).choices[0].options == (1, 2)
    with pytest.raises(InputError, match="S!B1 depends on a draw"):
        run(model(A1=X, B1=let.format("_xlpm.d")), 50, outcomes=["B1"])
