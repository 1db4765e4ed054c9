"""Only what is known to add up is added, in any words. Every answer that a question offers can be pasted."""

import csv
import random
from collections import Counter
from datetime import date, timedelta

import pytest

from xlfuncs.ingest import Options, Shape, read, read_by
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.shape import TargetColumn

SALES = Shape(
    (TargetColumn("Date", "date"), TargetColumn("Sales", "amount"), TargetColumn("Unit", "text", required=False))
)
MONTHS = [date(2023 + n // 12, n % 12 + 1, 1) for n in range(18)]
DAYS = [MONTHS[0] + timedelta(n) for n in range(365)]
SEEDS = range(3)
NAMES = "where", "subtract", "by"


@pytest.fixture
def load(tmp_path):
    def load(headings, rows, *argv):
        """Read rows that start with a date and an amount, with options as a command takes them."""
        path = tmp_path / "export.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([headings, *rows])
        given = {name: [argv[at + 1] for at in range(0, len(argv), 2) if argv[at] == f"--{name}"] for name in NAMES}
        column = {"Sales": headings[1]} if headings[0] == "Date" else {}
        options = Options(column=column, where=given["where"], subtract=given["subtract"])
        return read_by(path, SALES, options, given["by"][0]) if given["by"] else read(path, SALES, options)

    return load


def total(data):
    return pytest.approx(sum(row[1] for row in data.rows))


def asked(load, *arguments):
    with pytest.raises(OpenQuestions) as caught:
        load(*arguments)
    return caught.value


def balances(seed, ratios, noise):
    """One figure for each month and value, each about a given multiple of the month's trade."""
    draw = random.Random(seed)
    trade = [draw.uniform(8000, 12000) for _ in MONTHS]
    return [
        (month, round(level * ratio * draw.gauss(1, noise), 2), name)
        for month, level in zip(MONTHS, trade, strict=True)
        for name, ratio in ratios.items()
    ]


def transactions(seed, sizes, weights=None):
    draw = random.Random(seed)
    days = sorted([DAYS[0], DAYS[-1], *draw.choices(DAYS, k=700)])
    names = draw.choices(list(sizes), weights, k=len(days))
    return [(day, round(sizes[n] * draw.lognormvariate(4, 0.7), 2), n) for day, n in zip(days, names, strict=True)]


def planned(seed):
    """Invoice lines, and one line of plan for each month."""
    return sorted([*transactions(seed, {"Toteuma": 1}), *((month, 4000, "Tavoite") for month in MONTHS[:12])])


def daily_plan(seed):
    draw = random.Random(seed)
    return [(day, draw.randint(500, 900), name) for day in DAYS[:90] for name in ("Utfall", "Mål")]


UNLIKE = {
    "plan": ("Sales", "Wariant", lambda seed: balances(seed, {"Wykonanie": 1, "Założenia": 1.05}, 0.04)),
    "three versions": ("Sales", "Cut", lambda seed: balances(seed, {"R": 1, "P1": 1.1, "LE": 0.95}, 0.04)),
    "a plan and its variance": ("Sales", "Cut", lambda seed: balances(seed, {"R": 1, "P": 1.1, "Δ": -0.1}, 0.04)),
    "numbered versions": ("Sales", "VRSN", lambda seed: balances(seed, {"0": 1, "1": 1.1}, 0.04)),
    "plan among invoices": ("Sales", "Laji", planned),
    "daily plan": ("Sales", "Serie", daily_plan),
    "costs": ("Kwota", "Pozycja", lambda seed: balances(seed, {"Przychody": 1, "Płace": 0.5, "Najem": 0.2}, 0.1)),
    "signed costs": ("Tutar", "Kalem", lambda seed: transactions(seed, {"Gelir": 1, "Gider": -0.6})),
    "costs as lines": ("Importo", "Voce", lambda seed: transactions(seed, {"Incassi": 1, "Utenze": 0.2})),
    "codes as lines": ("Belopp", "Nr", lambda seed: transactions(seed, {"3010": 1, "5410": 1})),
    "returns": ("Sales", "Flux", lambda seed: balances(seed, {"Livré": 1, "Repris": 0.06, "Remisé": 0.1}, 0.2)),
    "returns as lines": ("Sales", "Tipo", lambda seed: transactions(seed, {"Venda": 1, "Devolução": 1}, [9, 1])),
    "a conversion": ("Sales", "Basis", lambda seed: balances(seed, {"Lokal": 7.5, "Konzern": 1}, 0.003)),
    "currencies as lines": ("Sales", "Pénznem", lambda seed: transactions(seed, {"CHF": 1, "GBP": 1})),
    "named currencies": ("Sales", "Moneda", lambda seed: transactions(seed, {"Pesos": 1, "Soles": 1})),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", UNLIKE)
def test_different_measures_are_asked_about_with_their_totals(load, kind, seed):
    amount, heading, make = UNLIKE[kind]
    rows, totals = make(seed), Counter()
    for _, figure, name in rows:
        totals[name] += figure
    question = asked(load, ("Date", amount, heading), rows).questions[0]
    assert dict(question.values) == pytest.approx(totals)


@pytest.mark.parametrize("kind", UNLIKE)
def test_each_answer_works(load, kind):
    amount, heading, make = UNLIKE[kind]
    headings, rows = ("Date", amount, heading), make(0)
    question = asked(load, headings, rows).questions[0]
    totals = dict(question.values)
    *ones, each, every = (answer for answer in question.answers if answer[0] != "--accounts")
    assert ones
    for one in ones:
        assert total(load(headings, rows, *one)) == totals[one[1].partition("=")[2]]
    assert {name: data.problem for name, data in load(headings, rows, *each).items()} == dict.fromkeys(totals, "")
    assert total(load(headings, rows, *every)) == sum(totals.values())


ALIKE = {
    "regions in step": ("Amount", "Region", lambda seed: balances(seed, {"Gent": 1, "Lyon": 1}, 0.02)),
    "shops": ("Betrag", "Filiale", lambda seed: balances(seed, {"Ulm": 1, "Kiel": 0.1}, 0.1)),
    "points of the compass": ("Amount", "Org", lambda seed: balances(seed, {"North": 1, "South East": 1}, 0.1)),
    "sales of three sizes": ("Sales", "Grupa", lambda seed: balances(seed, {"Ser": 1, "Mleko": 0.6, "Sok": 0.3}, 0.1)),
    "many names": ("Kwota", "Kasjer", lambda seed: transactions(seed, dict.fromkeys("ABCDEFGHIJKLMNOP", 1))),
    "sales lines": ("Net sales", "Family", lambda seed: transactions(seed, {"Desks": 9, "Pens": 0.2, "Lamps": 1})),
    "spending": ("Amount", "Expense type", lambda seed: transactions(seed, {"Roads": 30, "Parks": 1})),
    "converted": ("Sales (EUR)", "Currency", lambda seed: transactions(seed, {"CHF": 1, "GBP": 1})),
    "signed returns": ("Sales", "Tipo", lambda seed: transactions(seed, {"Venda": 1, "Devolução": -1}, [9, 1])),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ALIKE)
def test_slices_of_one_measure_are_added_with_no_question(load, kind, seed):
    amount, heading, make = ALIKE[kind]
    rows = make(seed)
    assert total(load(("Date", amount, heading), rows)) == sum(row[1] for row in rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_few_values_with_lines_of_one_size_may_be_costs(load, seed):
    headings, rows = ("Date", "Kwota", "Rodzaj"), transactions(seed, {"Utarg": 1, "Czynsz": 1, "Prąd": 1})
    every = asked(load, headings, rows).questions[0].answers[-1]
    assert total(load(headings, rows, *every)) == sum(row[1] for row in rows)


def test_sales_by_region_product_and_customer_get_no_question(load):
    draw = random.Random(0)
    rows = [(day, figure, draw.choice("ABC"), name, draw.choice(["Budget Cars", "Cost Cutters", "Sales Ltd"]))
            for day, figure, name in transactions(0, {"Plan": 1, "Drill": 20})]  # fmt: skip
    assert total(load(("Date", "Amount", "Region", "Product", "Customer"), rows)) == sum(row[1] for row in rows)


def test_a_column_that_renames_another_is_settled_with_it(load):
    names = {"701": "Ventes", "607": "Achats", "641": "Salaires"}
    rows = [(*row, names[row[2]]) for row in balances(0, {"701": 1, "607": 0.5, "641": 0.2}, 0.1)]
    headings = "Date", "Montant", "Compte", "Libellé"
    error = asked(load, headings, rows)
    assert len(error.questions) == 1
    assert error.questions[0].answers[0][0] == "--accounts"
    assert '"701","Ventes","income"' in error.draft
    assert total(load(headings, rows, "--by", "Compte")["607"]) == sum(row[1] for row in rows if row[2] == "607")
    assert total(load(headings, rows, "--where", "Compte=*")) == sum(row[1] for row in rows)


def test_answers_narrow_a_pattern_that_was_given(load):
    headings, given = ("Date", "Amount", "Nr"), ("--where", "Nr=8*")
    rows = balances(0, {"8400": 1, "8730": 0.1, "3400": 0.5}, 0.1)
    question = asked(load, headings, rows, *given).questions[0]
    totals = dict(question.values)
    assert total(load(headings, rows, *given, *question.answers[1])) == totals["8400"]
    assert total(load(headings, rows, *given, *question.answers[-1])) == totals["8400"] + totals["8730"]


def test_a_plan_in_round_figures_is_not_the_first_answer(load):
    rows = [*balances(0, {"X1": 1}, 0.1), *((month, 12_000, "X2") for month in MONTHS)]
    answers = asked(load, ("Date", "Sales", "Cut"), rows).questions[0].answers
    assert answers[:2] == [["--where", "Cut=X1"], ["--where", "Cut=X2"]]


def test_discounts_can_be_taken_off(load):
    headings, rows = ("Date", "Amount", "Line"), balances(0, {"Gross sales": 1, "Discounts": 0.1}, 0.1)
    question = asked(load, headings, rows).questions[0]
    totals = dict(question.values)
    assert total(load(headings, rows, *question.answers[0])) == totals["Gross sales"] - totals["Discounts"]


def test_each_company_may_have_its_own_currency_only_if_they_are_kept_apart(load):
    headings = "Date", "Sales", "Company", "Ccy"
    rows = [(*row, {"Oslo": "NOK", "Bern": "CHF"}[row[2]]) for row in balances(0, {"Oslo": 9, "Bern": 1}, 0.1)]
    assert "under Ccy" in str(asked(load, headings, rows, "--where", "Company=*"))
    assert total(load(headings, rows, "--by", "Company")["Bern"]) == sum(row[1] for row in rows if row[2] == "Bern")


@pytest.mark.parametrize("corner", ["", "Rivi"])
def test_rows_under_months_need_evidence_of_their_own(load, corner):
    figures = balances(0, {"Myynti": 1, "Ostot": 0.5, "Palkat": 0.3}, 0.1)
    rows = [(name, *(row[1] for row in figures if row[2] == name)) for name in ("Myynti", "Ostot", "Palkat")]
    answer = asked(load, (corner, *MONTHS), rows).questions[0].answers[0]
    assert total(load((corner, *MONTHS), rows, *answer)) == sum(rows[0][1:])
    assert total(load(("Product", *MONTHS), rows)) == sum(row[1] for row in figures)


def test_one_account_says_what_its_entries_are(load):
    rows = [(*row, "4000") for row in transactions(0, {"Invoice": 5, "Till receipt": 1})]
    assert total(load(("Date", "Amount", "Type", "Account"), rows)) == sum(row[1] for row in rows)


@pytest.mark.parametrize("heading", ["Konto", "Hesap"])
def test_the_draft_of_the_accounts_is_an_answer(load, tmp_path, heading):
    rows = balances(0, {"600": 1, "770": 0.4}, 0.1)
    error = asked(load, ("Date", "Tutar", heading), rows)
    answer = error.questions[0].answers[0]
    filled = error.draft.replace('"600",""', '"600","income"').replace('"770",""', '"770","expense"')
    (tmp_path / answer[1]).write_text(filled, "utf-8")
    options = Options(column=dict([("Sales", "Tutar"), answer[3].split("=")]), accounts=tmp_path / answer[1])
    assert total(read(tmp_path / "export.csv", SALES, options)) == sum(row[1] for row in rows if row[2] == "600")


def test_blocks_are_asked_about_whatever_their_titles(load):
    figures = balances(0, {"Opbrengst": 1, "Huur": 0.3}, 0.1)
    rows = [row for name in ("Opbrengst", "Huur") for row in [(name,), *(r[:2] for r in figures if r[2] == name)]]
    question = asked(load, ("Date", "Bedrag"), rows).questions[0]
    one = next(answer for answer in question.answers if answer[0] == "--where")
    assert total(load(("Date", "Bedrag"), rows, *one)) == sum(row[1] for row in figures if row[2] == "Opbrengst")


def test_a_total_that_is_not_the_sum_of_the_rest_does_not_show_that_they_add_up(load):
    rows = balances(0, {"Opbrengst": 1, "Huur": 0.3, "Total": 0.7}, 0)
    answers = [
        answer for question in asked(load, ("Date", "Bedrag", "Soort"), rows).questions for answer in question.answers
    ]
    assert any("Opbrengst" in word for answer in answers for word in answer)
