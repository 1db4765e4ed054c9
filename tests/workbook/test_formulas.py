"""Operators and references. Expected values follow Microsoft's documentation, worked by hand."""

from datetime import date

import pytest

from xlfuncs.errors import FormulaError, InputError
from xlfuncs.workbook import evaluate

DATA = {"A1": [1, 2, 3], "B1": [10, 20, 30, 40], "C1": ["x", "y", "x"]}


def named(workbook, sheet):
    workbook.define_name("Amounts", "=S!$A$1:$A$3")
    workbook.define_name("Rate", "=0.5")
    workbook.define_name("S!Local", "=S!$B$1")
    workbook.define_name("Local", "=S!$B$2")
    workbook.define_name("Growing", "=OFFSET(S!$B$1,0,0,COUNT(S!$B:$B))")
    workbook.define_name("Miss", "=MAPE(100,S!$B$2)")
    workbook.define_name("Scaled", "=_xlfn.LAMBDA(_xlpm.x,_xlpm.y,_xlpm.x*Rate+_xlpm.y)")
    workbook.define_name("Itself", "=Itself+1")
    for name, amount in (("Jan", 1), ("Bob's Feb", 2), ("Mar", 4)):
        workbook.add_worksheet(name).write("A1", amount)
    columns = [{"header": "Item"}, {"header": "Net [k]"}, {"header": "Twice", "formula": "=[@Item]&[@Item]"}]
    sheet.add_table("H1:J3", {"name": "Sales", "columns": columns, "data": [["a", 5], ["b", 7]]})


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("0.1+0.2=0.3", True),
        ("0.1+0.2>0.3", False),
        ("1.00000000000001>1", True),
        ("1.333+1.225-1.333-1.225", 0),
        ("1.000000000001-1>0", True),
        ('(0.1+0.2)&"%"', "0.3%"),
        ('Z9&"a"&TRUE', "aTRUE"),
        ("Z9=Z8", True),
        ("C1>B1", True),
        ("-2^2", 4),
        ("2*50%", 1),
        ("Z9^0", "#NUM!"),
        ("0^-A1", "#DIV/0!"),
        ("(-8)^(1/3)", -2),
        ('IF("true",1,2)+IF(LEFT("FALSE!",5),10,20)', 21),
        ("IF(C1,1,2)", "#VALUE!"),
        ('NPV("100%",B1:B2)', 10),
        ("SUMPRODUCT(NPV({0,1},B1:B2))", 40),
        ("ISERROR(NPV(INDEX(A1:A3,1),1/0))", True),
        ('FIND("M","Miriam McGovern",3)+FIND("","a")', 9),
        ('FIND("M","miriam")', "#VALUE!"),
        (
            'SUBSTITUTE("Quarter 1, 2011","1","2",3)&SUBSTITUTE("aa","a",1)&SUBSTITUTE("a","a","",2)',
            "Quarter 1, 201211a",
        ),
        ('EXACT(UPPER("é"),"É")', True),
        ("SQRT(16)+LOG10(1000)+LN(1)", 7),
        ("LN(0)", "#NUM!"),
        ("INDEX(A1:B3,2)", "#REF!"),
        ("SUM(INDEX({1,2;3,4},2))", 7),
        ("INDEX({1,2}*2,2)", 4),
        ("ISNA(SUMSQ(1,NA()))", True),
        ("_xlfn.IFNA(GEOMEAN(A1:A3,NA()),7)", 7),
        ("SUMPRODUCT(--ISNA((A1:A3/0=0)=(NA()=0)))", 0),
        ("ABS(IRR({-1000,0,0,0,0,0,0,0,0,0,1024000})-1)<1E-14", True),
        ("Amounts*10", 20),
        ("A:A", 2),
        ("SUM(A1:A3*B1:B3)", 40),
        ("SUMPRODUCT(A1:A3*B1:B3)", 140),
        ('SUMPRODUCT((C:C="x")*B:B)', 40),
        ('SUMIFS(B:B,C:C,"x")', 40),
        ('SUMIFS(B:B,C:C,"<>y*")', 80),
        ("VLOOKUP(2.5,A:B,2)", 20),
        ("VLOOKUP(3,A:B,2,)", 30),
        ("_xlfn.SINGLE(B1:B4)", 20),
        ("A3:A4+1", "#VALUE!"),
        ("SUM(A1:B2 B2:C3)", 20),
        ("SUM((A1,B1:B2))", 31),
        ("SUM(B1:INDEX(B1:B4,2))", 30),
        ("SUM(INDEX(A1:B3,0,2))", 60),
        ("INDEX(A1:B3,0,2)+1", 21),
        ("ROWS(E$1:E2)+COLUMNS($A2:E2)", 7),
        ("SUMPRODUCT(ROW(A1:A3))", 6),
        ("SUM(Jan:Mar!A1)", 7),
        ("'Bob''s Feb'!A1", 2),
        ("Local", 10),
        ("SUM(Growing)", 100),
        ("Miss", 0.8),
        ("Scaled(4,Scaled(2,0))", 3),
        ("_xlfn.LET(_xlpm.a,A1:A3,_xlpm.b,SUM(_xlpm.a),_xlpm.b*2)", 12),
        ('SUM(INDIRECT("Amounts"))+INDIRECT("B"&A1)', 16),
        ("SUM(Sales[Net '[k']])", 12),
        ("Sales[[#This Row],[Item]]&J3", "abb"),
        ("COUNTA(Sales[[#All],[Item]:[Net '[k']]])", 6),
        ('COUNTIF(C:C,"<>x")', 1_048_576 - 2),
        ('INDEX(A:A,50)&"!"', "!"),
        ("VLOOKUP(2,CHOOSE({1,2},A1:A3,B1:B3),2,0)", 20),
        ("SUM(INDEX(B1:B4,{1;4}))", 50),
        ('SUMPRODUCT(ROW(INDIRECT("1:4")))', 10),
        ("_xlfn.IFS(A1=1,3,TRUE,E2)", 3),
        ("ROMAN(A1:A3)", "II"),
        ('LEFT("1,200 units",5)+1', 1201),
        ("_xlfn.FORMULATEXT(E2)", "=FORMULATEXT(E2)"),
        ("IFERROR(SUM(OFFSET(A1,{0;1},0)),0)", "#NAME?"),
        pytest.param("+".join(["A1*2"] * 1500), 3000, id="1,500 terms"),
        ("SUM(#REF!)", "#REF!"),
        ("Itself", "#NAME?"),
        ("MAPE(A:A,B:B)", 9),
        *((f"{prefix}MAPE(100,50)", 0.5) for prefix in ("_xludf.", "_xldudf_", "_xldudf_XLFUNCS_")),
        ("'C:\\Add-ins\\xlfuncs.xlam'!mape(100,50)", 0.5),
        ("_xldudf_OTHER_MAPE(100,50)", "#NAME?"),
    ],
)
def test_a_plain_formula_in_row_2(make, shows, formula, expected):
    book = make({**DATA, "E2": "=1+PI()"}, named, {"1+PI()": formula.replace("&", "&amp;").replace("<", "&lt;")})
    assert shows(book, "S!E2") == (expected if isinstance(expected, str | bool) else pytest.approx(expected, abs=0))


def test_formulas_that_look_alike_keep_their_own_references(make):
    book = make({"A1": [1, 2, 4], "B1": ["=A1*2", "=A1*2", "=A3*3", "=$A$2*3", '="A1"&A1', '="A1"&A2']})
    assert book.get("B1:B6") == [[2], [2], [12], [6], ["A11"], ["A12"]]


def test_an_amount_typed_as_text_counts_in_arithmetic(make):
    assert make({"A1": ["1,200", "=IFERROR(A1*2,0)"]}).get("A2") == 2400


def test_a_number_as_a_criterion_matches_a_date_or_an_amount_typed_as_text(make):
    sums = ["=SUMIFS(B1:B4,A1:A4,DATE(2027,1,31))", '=COUNTIF(A:A,"=1200")', '=SUMIF(A1:A4,">1000",B1:B4)']
    book = make({"A1": ["2027-01-31", 46418, "31 Jan 2027", "1,200"], "B1": [1, 2, 4, 8], "C1": sums})
    assert book.get("C1:C3") == [[7], [1], [2]]


def test_subtotal_leaves_out_hidden_rows_from_code_101_on(make):
    cells = {"A1": [1, 2, 4], "B5": ["=SUBTOTAL(109,A1:A3)", "=SUBTOTAL(9,A1:A3)"]}
    assert make(cells, lambda _, sheet: sheet.set_row(1, options={"hidden": True})).get("B5:B6") == [[5], [7]]


def test_the_1904_system_counts_from_1904(make):
    formulas = ["=YEAR(A1)", "=DATE(1904,1,31)", "=EOMONTH(30,1)", '=TEXT(0,"yyyy")', '=DATEVALUE("1904-01-02")']
    book = make({"B1": formulas}, date_1904=True)
    book.set("A1", date(2027, 1, 1))
    assert book.get("B1:B5") == [[2027], [30], [59], ["1904"], [1]]


def test_evaluate_mixes_our_formulas_with_excels():
    assert evaluate("=ROUND(MAPE({100;200},{110;180}),3)*{1,2}") == [[0.1, 0.2]]


def test_a_skipped_argument_is_blank_and_not_zero():
    assert evaluate('=CREDIBLE_INTERVAL("Uniform(0, 100)",)') == [[pytest.approx(5), pytest.approx(95)]]


def test_evaluate_raises_a_refusal_with_its_message():
    with pytest.raises(FormulaError, match="MAPE: actual"):
        evaluate("=1+MAPE(0,1)")


@pytest.mark.parametrize("formula", ["=SUM(1", "=1+", "", "=SUM(1;2)", '="a', "=B2*2", "=1 2"])
def test_evaluate_refuses_what_it_cannot_read(formula):
    with pytest.raises(InputError):
        evaluate(formula)


def test_workbooks_with_the_same_formulas_keep_their_own_names(make):
    def doubled(cell):
        book = make({"A1": [1, 10], "B1": "=2*Rate"}, lambda workbook, _: workbook.define_name("Rate", f"=S!{cell}"))
        return book.get("B1")

    assert [doubled(cell) for cell in ("$A$1", "$A$2", "$A$1")] == [2, 20, 2]


@pytest.mark.parametrize("rows", [2, 20])
def test_this_row_is_an_error_above_or_below_its_table(make, shows, rows):
    """LibreOffice gives #VALUE! below a table too. Twenty copies are compiled as one, and two are not."""

    def table(_, sheet):
        sheet.add_table(1, 0, rows + 1, 0, {"name": "Sales", "data": [[5]] * rows, "columns": [{"header": "Net"}]})

    twice = "=Sales[[#This Row],[Net]]*2"
    book = make({"C1": twice, "C3": [twice] * (rows + 1), "D3": [twice + "+1"] * (rows + 1)}, table)
    assert shows(book, "S!C1") == "#VALUE!"
    assert shows(book, f"S!C3:D{rows + 3}") == [*[[10, 11]] * rows, ["#VALUE!", "#VALUE!"]]
