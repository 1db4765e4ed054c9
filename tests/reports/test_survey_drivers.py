"""The survey-drivers template, on tables whose drivers are known because the test plants them."""

import numpy as np
import pytest

from xlfuncs.errors import FormulaError
from xlfuncs.reports.library import find_template
from xlfuncs.workbook import Book


def filled(columns=None, **inputs):
    book = Book.open(find_template("survey-drivers"))
    if columns:
        book.fill("Data", zip(*columns.values(), strict=True), list(columns))
    for name, value in inputs.items():
        book.set(name, value)
    book.calculate()
    return book


def summary(book):
    return [cell for row in book.get("Summary!B1:M50") for cell in row if cell]


def survey(rows, questions):
    answers = np.random.default_rng(1).integers(1, 6, (questions, rows)).tolist()
    return {"ID": list(range(rows))} | {f"Q{number}": column for number, column in enumerate(answers, 1)}


def test_the_sample_beats_guessing_its_commonest_outcome():
    book = filled()
    outcomes = [row[-1] for row in book.table("Data").rows]
    assert book.get("BaseAccuracy") == pytest.approx(outcomes.count("Yes") / len(outcomes))
    assert book.get("ValidatedAccuracy") > book.get("BaseAccuracy") + 0.1
    assert book.get("ReportHeadline").startswith("Support tells most about Renewed")


def test_one_driver_is_found_among_74_questions_with_blanks_and_text_that_looks_like_a_formula():
    columns = survey(600, 74)
    # The outcome follows Q50 in nine rows of ten, so no model can get more than 90% right.
    columns["Stays"] = ["Yes" if (answer > 2) == (row % 10 > 0) else "No" for row, answer in enumerate(columns["Q50"])]
    columns["Q50"] = ["=high" if answer > 2 else "=low" for answer in columns["Q50"]]
    columns["Q1"][::7] = [None] * len(columns["Q1"][::7])
    book = filled(columns, Target=" stays")
    assert [book.get("ReportCheck"), book.get("TopDriver")] == ["OK", "Q50"]
    assert book.get("ValidatedAccuracy") == pytest.approx(0.9, abs=0.01)
    chance, answer = book.get("Highest")[0][0].split("% if ")
    assert (float(chance), answer) == (pytest.approx(90, abs=3), "=high")


def test_every_driver_keeps_its_row_when_the_network_changes_size():
    book = filled()
    book.fill("Data", book.table("Data").rows[:8])
    assert book.calculate() == []
    assert all(name and bits is not None for name, bits in book.get("Ranking"))


@pytest.mark.parametrize("rows", [8, 300])
def test_noise_is_not_reported_as_a_driver(rows):
    book = filled(survey(rows, 10), Target="Q3")
    assert [book.get("ReportCheck"), book.get("TopDriver")] == ["OK", "none"]
    assert "no better than luck" in book.get("ReportHeadline")


def test_a_copy_of_the_target_removes_nearly_all_doubt():
    columns = survey(400, 3)
    book = filled(columns | {"Copy": columns["Q2"]}, Target="Q2")
    assert book.get("ValidatedAccuracy") == 1
    assert 0.9 < book.get("Shares")[0][0] <= 1


@pytest.mark.parametrize(
    ("columns", "target", "said"),
    [
        (None, "Churn", 'Target is "Churn" but must be one of the headings on the Data tab.'),
        (None, "Re*", 'Target is "Re*" but'),
        (None, None, "Target is blank but"),
        (survey(3, 2), "Q1", "at least 4 rows"),
        (survey(20, 2) | {"Same": ["Yes"] * 20}, "Same", "2 to 20 different answers"),
    ],
)
def test_a_target_that_cannot_be_predicted_fails_the_check_and_hides_the_answer(columns, target, said):
    book = filled(columns, Target=target)
    assert said in book.get("ReportCheck")
    assert isinstance(book.get("ValidatedAccuracy"), FormulaError)
    assert not any(isinstance(cell, FormulaError) for cell in summary(book))


def test_copied_rows_narrow_no_range():
    columns = survey(80, 8)
    columns["Stays"] = ["Yes" if answer > 2 else "No" for answer in columns["Q1"]]
    book = filled({name: column * 3 for name, column in columns.items()}, Target="Stays")
    assert [book.get("ReportCheck"), book.get("EffectiveRows"), book.get("TrueAccuracy")] == ["OK", 80, "Beta(81, 1)"]
    assert any("240 rows (worth 80, as customers repeat)" in str(cell) for cell in summary(book))
