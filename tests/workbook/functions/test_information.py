"""Information and logical functions, by the rules in Microsoft's function reference."""

import pytest


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ISNUMBER", [1, 0, 0, 0, 0, 0]),
        ("ISTEXT", [0, 1, 0, 0, 0, 0]),
        ("ISNONTEXT", [1, 0, 1, 1, 1, 1]),
        ("ISLOGICAL", [0, 0, 1, 0, 0, 0]),
        ("ISBLANK", [0, 0, 0, 1, 0, 0]),
        ("ISNA", [0, 0, 0, 0, 1, 0]),
        ("ISERR", [0, 0, 0, 0, 0, 1]),
        ("ISERROR", [0, 0, 0, 0, 1, 1]),
        ("TYPE", [1, 2, 4, 1, 16, 16]),
        ("N", [7, 0, 1, 0, "#N/A", "#DIV/0!"]),
        ("T", ["", "7", "", "", "#N/A", "#DIV/0!"]),
        ("ERROR.TYPE", ["#N/A"] * 4 + [7, 2]),
        ("AND", [True, "#VALUE!", True, "#VALUE!", "#N/A", "#DIV/0!"]),
    ],
)
def test_each_kind_of_cell(make, shows, name, expected):
    book = make({"A1": [7, "7", True, None, "=NA()", "=1/0"], "B1": [f"={name}(A{row})" for row in range(1, 7)]})
    assert [row[0] for row in shows(book, "S!B1:B6")] == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('ISNUMBER({1,"1",#N/A})', [[True, False, False]]),
        ('N({1,"a"})', [[1, 0]]),
        ("TYPE({1,2})", 64),
        ("ISEVEN(-2.5)", True),
        ("ISODD(TRUE)", "#VALUE!"),
        ('AND("TRUE")', True),
        ('AND(TRUE(),"false")', False),
        ('AND("yes")', "#VALUE!"),
        ('AND("1",1)', "#VALUE!"),
        ('OR(FALSE(),{"TRUE",0})', False),
        ("OR(TRUE,1/0)", "#DIV/0!"),
        ("XOR(1,1,{1,0})", True),
        ("NOT({0,2})", [[True, False]]),
        ('SWITCH({1,2,3},1,"a",2,"b","other")', [["a", "b", "other"]]),
        ('IFS({1,5}>3,"high",TRUE,"low")', [["low", "high"]]),
    ],
)
def test_examples(gives, formula, expected):
    assert gives(formula) == expected


def test_n_and_t_take_the_first_cell_of_each_reference(make, shows):
    formulas = ["=SUMPRODUCT(N(OFFSET(A3,-{0;1;2},0)),A1:A3)", "=SUMPRODUCT(LEN(T(OFFSET(A1,{0;3},0))))"]
    book = make({"A1": [1, 2, 5, "four"], "C1": [*formulas, "=N(A2:A3)"]})
    assert shows(book, "S!C1:C3") == [[14], [4], [2]]


def test_the_type_of_an_error_with_no_documented_number_is_not_calculated(make):
    [problem] = make({"A1": "=ERROR.TYPE(#BUSY!)"}).calculate()
    assert "ERROR.TYPE has no documented number for #BUSY!" in problem.message
