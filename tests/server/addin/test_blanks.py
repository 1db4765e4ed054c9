"""A blank that Excel hands over as 0, inside an argument that has no address."""

import pytest

NAMES = [
    {"Name": "पूर्वानुमान", "Formula": "=Sheet1!$A$1:$A$3"},
    {"Name": "Kept", "Formula": "=FILTER(Sheet1!$A$1:$A$3,Sheet1!$C$1:$C$3)"},
    {"Name": "Same", "Formula": "=LAMBDA(x,x)"},
    {"Name": "Miss", "Formula": "=LAMBDA(x,MAE(x,Sheet1!$C$1:$C$3))"},
    {"Name": "Moving", "Formula": "=Sheet1!B1:B3"},
    {"Name": "Circle", "Formula": "=Circle"},
    {"Name": "Local", "Formula": "=Sheet1!$B$1:$B$3"},
]
# Column A has a blank, and column B has none. The table, on another sheet, is alike.
CELLS = {"A1": 0, "A3": 5, "B1": 0, "B2": 0, "B3": 5, "C1": 1, "C2": 1, "C3": 1}
WORKBOOK = {
    "names": NAMES,
    "sheetNames": {"Sheet1": [{"Name": "Local", "Formula": "=Sheet1!$A$1:$A$3"}]},
    "tables": {"Plan": {"sheet": "Data", "columns": {"Gaps": "A1:A3", "Full [k]": "B1:B3"}}},
}
# Each passes through the range that stands for {}.
PASSING_THROUGH = [
    "=LET(x,{},MAE(x,C1:C3))",
    "=LET(x,{},y,x,x,1,MAE(y,C1:C3))",
    "=MAE(LET(x,{},x),C1:C3)",
    "=MAE(IF(C1:C3>0,{}),C1:C3)",
    "=MAE(IFERROR(FILTER({},C1:C3),0),C1:C3)",
    "=MAE(FILTER(C1:C3,C1:C3>1,{}),C1:C3)",
    "=MAE(XLOOKUP(A1:A3,C1:C3,{}),C1:C3)",
    "=MAE(CHOOSE(2,C1:C3,({})),C1:C3)",
    "=MAE(+{},C1:C3)",
    "=MAE(FILTRE({},C1:C3),C1:C3)",
    "=MAE(Same({}),C1:C3)",
    "=Miss({})",
    "=BYCOL({},LAMBDA(x,MAE(x,C1:C3)))",
    "=MAE(C1:C3,C1:C3)+Miss({})",
    '=MAE(IF(C1:C3="","",{}),C1:C3)',
]


def results(pane, formulas):
    cells = {f"Z{row}": {"formula": text} for row, text in enumerate(formulas, 1)}
    pane.fill(sheets={"Sheet1": CELLS | cells, "Data": CELLS}, **WORKBOOK)
    call = {"name": "MAE", "args": [[[0], [0], [5]], [[1], [1], [1]]], "addresses": ["", ""]}
    return dict(zip(formulas, pane.calls([call | {"address": f"Sheet1!{cell}"} for cell in cells]), strict=True))


def test_a_zero_is_refused_if_a_blank_can_reach_the_argument(pane):
    hidden = [
        "पूर्वानुमान",
        "Kept",
        "Local",
        "Moving",
        "Circle",
        "SORT(Plan)",
        "OFFSET(B1:B3,0,-1)",
        "SORT(B1:INDEX(C:C,3))",
    ]
    formulas = [text.format(cells) for text in PASSING_THROUGH for cells in ("A1:A3", "Plan[Gaps]")]
    for formula, result in results(pane, formulas + [f"=MAE({each},C1:C3)" for each in hidden]).items():
        assert 'write IF(range="","",range)' in getattr(result, "message", ""), formula


def test_a_zero_counts_if_no_blank_can_reach_the_argument(pane):
    safe = ['IF(A1:A3="","",A1:A3)', 'SORT(IF(ISNUMBER(Kept),Kept,""))', "A1:A3*1", "ROUND(A1:A3,0)", "D1#", "{0;0;5}"]
    formulas = [text.format(cells) for text in PASSING_THROUGH for cells in ("$B$1:$B$3", "Plan[Full '[k']]")]
    for formula, result in results(pane, formulas + [f"=MAE({each},C1:C3)" for each in safe]).items():
        assert result == [[pytest.approx((1 + 1 + 4) / 3)]], formula
