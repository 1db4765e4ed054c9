"""What would stay the same in every trial is refused or named, and what only looks like it runs."""

import io

import pytest
import xlsxwriter

from tests.simulation.models import X, model, ran_as_arrays
from xlfuncs.errors import InputError
from xlfuncs.simulation import run
from xlfuncs.workbook import Book

PERT = "=DIST_PERT(900, 1000, 1400)"  # Its mean is (900 + 4 * 1000 + 1400) / 6 = 1,050.
CB_NAME = "CB_3c68a0f1d2e34b5a8c7d6e5f4a3b2c1d"


def mean_of(formula, **cells):
    return run(model(A1=X, D1=formula, **cells), 200, outcomes=["D1"]).outcomes[0].values.mean()


def saved(cells, names=(), sheet=None):
    """Return a workbook as Excel saves it, where a pair is a formula and its stored value."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        first = workbook.add_worksheet("S")
        for address, value in cells.items():
            first.write(address, *((value[0], None, value[1]) if isinstance(value, tuple) else (value,)))
        for name, text in dict(names).items():
            workbook.define_name(name, text)
        if sheet:
            workbook.add_worksheet(sheet).hide()
    book = Book(buffer.getvalue(), "model.xlsx")
    book.model.trusts_stored = True
    return book


@pytest.mark.parametrize(
    "formula",
    [
        "=SUM(A1:A2)",
        "=AVERAGE(A:A)",
        "=SUMPRODUCT(A1:A2, B1:B2)",
        '=SUMIFS(A1:A2, B1:B2, ">0")',
        '=SUMIF(B1:B2, ">0", A1:A2)',
        "=SUBTOTAL(9, A1:A2)",
        "=NPV(0.1, A1:A2)",
        "=A1 + IFERROR(A2 * 2, 0)",
        "=IFERROR(SUM(A1:A2), 0)",
        "=IF(A1 > 2.9, SUM(A1:A2), 0)",
        "=SUM(OFFSET(A1, 0, 0, 2))",
        "=LET(costs, A1:A2, SUM(costs))",
        "=LAMBDA(costs, SUM(costs))(A1:A2)",
        "=SUM(C1:C2)",
        "=SUM(INDEX(A1:A2, 1 + (A1 > 2.9)))",
    ],
)
def test_a_distribution_in_a_total_is_refused_by_address(formula):
    with pytest.raises(InputError, match=r"S!A2 holds a distribution.*S!D1.*UNCERTAIN"):
        mean_of(formula, A2=PERT, B1=[1, 2], C1="=IF(A1 > 2.9, A2, 0)")


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("=A1 + UNCERTAIN(A2)", 1052),
        ("=SUM(A1, UNCERTAIN(INDEX(A1:A2, 2)))", 1052),
        ("=A1 + IF(ISNUMBER(A2), A2 * 1, UNCERTAIN(A2))", 1052),
        ("=SUM(A1:A3)", 1052),
        ("=SUMIFS(A1:A2, B1:B2, 1)", 2),
        ("=A1 + SUM(B1:B3)", 5),
    ],
)
def test_a_distribution_that_is_drawn_or_left_out_runs(formula, mean):
    cells = {"A2": PERT, "A3": "=UNCERTAIN(A2)", "B1": [1, 2, "Cost(USD)"], "E1": "=SUM(A1:A2)"}
    assert mean_of(formula, **cells) == pytest.approx(mean, rel=0.002)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("_xll.VosePERT(1, 2, 4)", "ModelRisk.*DIST_PERT"),
        ("_xll.PsiNormal(2, 1)", "Analytic Solver.*DIST_NORMAL"),
        ("CB.Triangular(1, 2, 4)", "Crystal Ball.*DIST_TRIANGULAR"),
    ],
)
@pytest.mark.parametrize("first", [X, 2])
def test_another_add_ins_draw_is_refused(call, message, first):
    with pytest.raises(InputError, match=f"S!A2 .*{message}"):
        run(saved({"A1": first, "A2": (f"={call}", 2), "A3": "=OUTCOME(A1 + A2)"}), 20)


def test_crystal_balls_assumptions_are_refused_until_all_are_replaced():
    cells, names = {"A1": X, "A2": "Price", "B2": 5, "A3": "=OUTCOME(A1 + B2)"}, {CB_NAME: "=S!$B$2"}
    with pytest.raises(InputError, match=r"made for Crystal Ball.*UNCERTAIN"):
        run(saved(cells | {"A1": "=RAND()"}, sheet="CB_DATA_"), 20)
    with pytest.raises(InputError, match=r"S!B2 .*Crystal Ball.*UNCERTAIN"):
        run(saved(cells, names, "CB_DATA_"), 20)
    done = run(saved(cells | {"B2": '=UNCERTAIN("Normal(5, 1)")'}, names, "CB_DATA_"), 20)
    named = run(saved(cells | {"B2": f'=UNCERTAIN("Normal(5, 1)", "{CB_NAME}")'}), 20)
    assert done.inputs[1].label == "Price"
    assert list(done.outcomes[0].values) == list(named.outcomes[0].values)  # The name still keys the stream.


def test_a_stored_value_is_named_only_if_an_outcome_rests_on_it():
    cells = {"A1": X, "A2": ('=_xll.BDP("IBM")', 7), "B2": ('=_xll.BDH("IBM")', 7), "A3": "=OUTCOME(A1 + A2)"}
    notes = " ".join(run(saved(cells), 20).notes)
    assert "rests on S!A2" in notes
    assert "S!B2" not in notes


SAMPLE = 'DIST_SAMPLE("Normal(10, 1)", 200, "s")'


@pytest.mark.parametrize(
    "part", [f"INDEX({SAMPLE}, 3)", f"SUM({SAMPLE})", 'DIST_SAMPLE("Normal(10, 1)", 1, "s")', "F7", "G1", "SUM(F1:F12)"]
)
def test_single_draws_of_a_fixed_sample_are_refused(part):
    with pytest.raises(InputError, match=r"DIST_SAMPLE in S!.1 gives the same draws"):
        mean_of(f"=A1 + {part}", F1=f"={SAMPLE}", G1="=F2 * 2")


@pytest.mark.parametrize(
    "part", ["AVERAGE(F1:F200)", "UNCERTAIN(DIST_FROM_DATA(F1:F200))", "INDEX(F1:F200, RANDBETWEEN(1, 200))"]
)
def test_a_fixed_sample_may_be_described_or_drawn_from(part):
    cells = {"F1": f"={SAMPLE}", "G1": "=F2 * 2"}
    assert mean_of(f"=A1 + {part}", **cells) == (pytest.approx(12, abs=0.1))


@pytest.mark.parametrize("correlation", ["B1", "A3 / 4", 'UNCERTAIN("Uniform(0, 0.9)")'])
def test_a_correlation_that_a_draw_moves_is_refused(correlation):
    cells = {"A2": '=UNCERTAIN("Normal(0, 1)")', "A3": '=UNCERTAIN("Uniform(0, 1)")', "B1": "=IF(A3 > 0.5, 0.9, 0)"}
    with pytest.raises(InputError, match="CORRELATE in S!C1: the correlation depends on a draw"):
        mean_of("=A1 + A2", C1=f"=CORRELATE(A1:A2, {correlation})", **cells)


def test_a_fixed_correlation_may_stand_in_a_let_that_names_the_draws():
    book = model(A1=[X, '=UNCERTAIN("Normal(0, 1)")'], C1="=_xlfn.LET(_xlpm.d, A1:A2, CORRELATE(_xlpm.d, 0.5))")
    assert [each.tied_by for each in run(book, 50, outcomes=["A1"]).inputs] == ["S!C1", "S!C1"]


def test_a_risk_matrix_that_a_draw_moves_is_refused():
    draws = [f"=_xll.RiskNormal(0, 1, _xll.RiskCorrmat(F1:G2, {position}))" for position in (1, 2)]
    with pytest.raises(InputError, match="RiskCorrmat in S!B1: the correlation depends on a draw"):
        mean_of("=B1 + B2", B1=draws, F1=[1, "=A1 / 4"], G2=1)


def test_one_fixed_path_of_a_forecast_is_refused():
    with pytest.raises(InputError, match=r"FORECAST_PATHS in S!D1 .*UNCERTAIN_FORECAST"):
        mean_of("=A1 + INDEX(FORECAST_PATHS(B1:B12, 2, 20), 1, 1)", B1=[5, 7, 6, 8, 7, 9, 8, 11, 9, 12, 10, 13])


# Only the trials in which A1 passes 2.5 reach the distribution in G2.
PRICES = {"F1": 0, "F2": 2.5, "G1": 10, "G2": PERT, "H1": 7, "H2": 7, "J1": 0, "K1": 2.5, "J2": 10, "K2": PERT}


@pytest.mark.parametrize(
    "lookup",
    [
        "VLOOKUP(A1, F1:H2, 2)",
        "VLOOKUP(3, F1:H2, 3 - (A1 > 2.5))",
        "HLOOKUP(A1, J1:K2, 2)",
        "LOOKUP(A1, F1:F2, G1:G2)",
        "LOOKUP(A1, F1:G2)",
        "INDEX(F1:H2, MATCH(A1, F1:F2), 2)",
        "INDEX(F1:H2, 2, 3 - (A1 > 2.5))",
    ],
)
@pytest.mark.parametrize("total", ["=SUM(A1, E1)", "=A1 + IFERROR(1 * {}, 0)"])
def test_a_distribution_that_only_some_trials_look_up_is_refused(lookup, total):
    with pytest.raises(InputError, match=r"S!(G2|K2) holds a distribution"):
        mean_of(total.format(lookup), E1=f"={lookup}", **PRICES)


@pytest.mark.parametrize("lookup", ["VLOOKUP(A1, F1:H2, 3)", "INDEX(F1:H2, MATCH(A1, F1:F2), 3)"])
def test_a_lookup_may_pass_over_a_column_of_distributions(lookup):
    assert mean_of("=SUM(A1, E1)", E1=f"={lookup}", **PRICES) == pytest.approx(9, abs=0.01)


def test_a_distribution_that_is_looked_up_may_be_drawn_from():
    mean = mean_of("=SUM(A1, UNCERTAIN(E1))", E1="=VLOOKUP(A1, F1:H2, 2)", **PRICES | {"G1": "Normal(10, 1)"})
    assert mean == pytest.approx(2 + 0.75 * 10 + 0.25 * 1050, rel=0.03)


@pytest.mark.parametrize(
    "lookup",
    [
        "OFFSET(G1, --(A1 > 2.98), 0)",
        'INDIRECT("G" & 1 + (A1 > 2.98))',
        "CHOOSE(1 + (A1 > 2.98), G1, G2)",
        "INDEX(F1:H2, 1 + (A1 > 2.98), 2 + (A1 < 1.5))",
        "XLOOKUP(2.5 * (A1 > 2.98), F1:F2, G1:G2)",
        "INDEX(SORT(F1:G2, 1, IF(A1 > 2.98, -1, 1)), 1, 2)",
        "IFERROR(SQRT(2.98 - A1), G2)",
        'IF(A1 > 2.98, "PERT(900, 1000, 1400)", 0)',
        "IF(A1 > 2.98, DIST_PERT(900, 1000, 1400 + A1), 0)",
    ],
)
@pytest.mark.parametrize("total", ["=SUM(A1, E2)", "=A1 + IFERROR(1 * {}, 0)", '=SUMIF(F1:F2, ">0", E1:E2)'])
def test_a_distribution_is_refused_by_whatever_route_it_reaches_a_total_in_one_trial_of_100(lookup, total):
    with pytest.raises(InputError, match=r"a distribution, PERT\(900.*UNCERTAIN"):
        mean_of(total.format(lookup), E2=f"={lookup}", **PRICES)


@pytest.mark.parametrize(
    "formula",
    [
        "=IF(ISNUMBER(E1), E1 * 1, 10)",
        "=IFS(A1 >= 2.5, 10, E1 * 1 > 0, E1 * 1)",
        "=SWITCH(A1 >= 2.5, TRUE, 10, E1 * 1)",
        "=CHOOSE(1 + (A1 >= 2.5), SUM(E1), 10)",
        "=LET(r, E1:E2, SUM(IF(ISNUMBER(r), r * 1, 5 + 5 * ISTEXT(r)))) - 5",
        "=IF(A1 < 2.5, SUM(E1:E2), 10)",
        "=1 * VLOOKUP(A1 / 2, F1:H2, 2)",
        "=SUMIF(F1:F2, 0 * A1, G1:G2)",
    ],
)
@pytest.mark.parametrize("slowly", ["", " + 0 * OFFSET(F1, A1, 0)"])
def test_a_distribution_that_no_trial_takes_for_a_number_runs(formula, slowly):
    book = model(A1=X, D1=formula + slowly, E1="=VLOOKUP(A1, F1:H2, 2)", E5="=SUM(E1)", **PRICES)
    done = run(book, 40, outcomes=["D1"])
    assert set(done.outcomes[0].values) == {10}
    assert slowly or ran_as_arrays(" ".join(done.notes))


def test_a_distribution_that_one_option_brings_into_a_total_is_refused():
    with pytest.raises(InputError, match="holds a distribution"):
        mean_of("=SUM(A1, E1)", E1="=OFFSET(G1, CHOICE({0; 1}), 0)", **PRICES)
