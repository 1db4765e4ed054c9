"""The task pane in Chromium."""

from base64 import b64decode
from io import BytesIO
from zipfile import ZipFile

import pytest

from tests.udf_names import CASES
from xlfuncs.formulas import CATALOGUE
from xlfuncs.server.addin import ADDIN_ID


def test_search_finds_by_name_first_and_by_meaning(pane):
    names = pane.page.locator("#formulas summary b")
    assert names.all_inner_texts() == list(CATALOGUE)
    pane.page.fill("#search", "=credible_int")
    assert names.first.inner_text() == "CREDIBLE_INTERVAL"
    pane.page.fill("#search", "average miss")
    assert "MAPE" in names.all_inner_texts()
    assert "DIST_NORMAL" not in names.all_inner_texts()
    pane.page.fill("#search", "zzz")
    assert pane.page.inner_text("#formulas") == "No formula has those words."


def test_an_example_goes_only_where_it_has_room(pane):
    pane.page.fill("#search", "credible_interval")
    pane.page.locator("#formulas summary").first.click()
    for taken in ({"A1": 0}, {"B1": "Mine"}, {"A1": {"formula": '=""', "value": ""}}):
        pane.fill(sheets={"Sheet1": taken})
        assert "Sheet1!A1:B1, which is not empty" in pane.press("Insert example")
    assert pane["written"] == []
    pane.fill(sheets={"Sheet1": {"C1": "Mine"}})
    assert pane.press("Insert example") == "The example is in Sheet1!A1."
    assert pane["sheets"]["Sheet1"]["A1"]["formula"] == CATALOGUE["CREDIBLE_INTERVAL"].examples[0].text


def test_a_template_opens_bound_to_this_add_in(pane):
    assert "as a new workbook" in pane.press("Open")
    with ZipFile(BytesIO(b64decode(pane["opened"][0]))) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    assert any(b"_xldudf_" in content for name, content in parts.items() if "worksheets/" in name)
    assert any(ADDIN_ID.encode() in content for name, content in parts.items() if "webextensions/" in name)


def test_reconnecting_changes_our_calls_and_nothing_else(pane):
    mended = {
        r"='C:\Users\O''Neil\XLSTART\xlfuncs.xlam'!MAPE(A:A,B:B)": "=MAPE(A:A,B:B)",
        "=1+xlfuncs.xlam!mape(A:A,B:B)-xlfuncs.xlam!MAE(A:A,B:B)": "=1+MAPE(A:A,B:B)-MAE(A:A,B:B)",
        '=_xludf.EXPECTED_VALUE(A1)&"say ""_xludf.MAPE("""': '=EXPECTED_VALUE(A1)&"say ""_xludf.MAPE("""',
        "=_xldudf_MAE('_xludf.MAE(1)'!A:A,T[_xludf.MAE(2)])": "=MAE('_xludf.MAE(1)'!A:A,T[_xludf.MAE(2)])",
        "=MAPE(A:A,B:B)": "=MAPE(A:A,B:B)",
    }
    others = ["=other.xlam!MAPE(A1)", "=_xll.MAPE(A1)", "=_xludf.THEIRS(A1)", "=MY_MAPE(A1)", '=F("[1]!MAPE(A1)")']
    cells = {f"C{row}": {"formula": text, "value": "#NAME?"} for row, text in enumerate([*mended, *others], 1)}
    untouched = {"D1": "=_xludf.MAPE(A1)", "D2": {"formula": "=MAPE(A:A,B:B)", "value": 0.1}}
    untouched["D3"] = {"formula": "=_xldudf_MAPE(A:A,B:B)", "value": 0.1}
    name = {"Name": "Miss", "Formula": "=xlfuncs.xlam!MAPE(A:A,B:B)", "Value": "#NAME?"}
    pane.fill(sheets={"Sheet1": cells | untouched, "Empty": {}}, names=[name])

    assert pane.press("Reconnect") == "Reconnected 6 formulas."
    assert [pane["sheets"]["Sheet1"][cell]["formula"] for cell in cells] == [*mended.values(), *others]
    assert pane["written"] == [f"Sheet1!C{row}" for row in range(1, 6)]
    assert pane["names"][0]["Formula"] == "=MAPE(A:A,B:B)"


def test_reconnecting_keeps_a_formula_in_a_cell_that_is_formatted_as_text(pane):
    pane.fill(sheets={"Sheet1": {"A1": {"formula": "=xlfuncs.xlam!MAPE(B:B,C:C)", "value": 0.1, "format": "@"}}})
    assert pane.press("Reconnect") == "Reconnected 1 formula."
    assert pane["sheets"]["Sheet1"]["A1"] == {"formula": "=MAPE(B:B,C:C)", "value": "#BUSY!", "format": "@"}


def test_reconnecting_follows_the_one_rule_of_whose_call_it_is(pane):
    cells = {f"A{row}": {"formula": f"={case.shown}(1,2)", "value": "#NAME?"} for row, case in enumerate(CASES, 1)}
    pane.fill(sheets={"Sheet1": cells})
    assert pane.press("Reconnect") == f"Reconnected {sum(case.ours for case in CASES)} formulas."
    expected = [f"={'MAPE' if case.ours else case.shown}(1,2)" for case in CASES]
    assert [pane["sheets"]["Sheet1"][cell]["formula"] for cell in cells] == expected


def test_a_workbook_is_reconnected_as_it_opens_and_a_protected_sheet_is_named(open_pane, server):
    cells = {"A1": {"formula": "=xlfuncs.xlam!MAPE(B:B,C:C)", "value": 0.1}}
    pane = open_pane(server, sheets={"Board": cells, "Sheet1": cells}, locked=["Board"])
    said = pane.page.wait_for_selector("#status").inner_text()
    assert said == "Reconnected 1 formula. Board was not finished: The sheet is protected."


def test_the_selected_distribution_is_drawn_with_its_interval(pane):
    pane.select("Uniform(0, 200)")
    assert pane.page.inner_text("#finding") == "The 90% range is 10 to 190."
    assert pane.page.inner_text("#expected") == "100"
    shaded = float(pane.page.get_attribute("#interval rect", "width"))
    assert shaded / pane.page.eval_on_selector("polygon", "area => area.getBBox().width") == pytest.approx(0.9, 0.01)
    pane.page.select_option("#level", "0.5")
    pane.page.get_by_text("The 50% range is 50 to 150.").wait_for()


def test_separate_outcomes_are_bars(pane):
    pane.select("Discrete(0: 0.02, 1: 0.48, 2: 0.5)")
    bars = pane.page.eval_on_selector_all("#chart rect", "bars => bars.map(bar => bar.getAttribute('class'))")
    assert bars == ["outside", "inside", "inside"]
    assert pane.page.locator("#chart text").all_text_contents() == ["0", "1", "2"]


def test_cell_text_is_shown_as_text_and_ordinary_text_is_not_sent(pane):
    pane.select("<b id=marked>Salaries</b> (2027)")
    assert pane.batches == []
    assert pane.page.locator("#marked").count() == 0
    pane.select("Normal(1, <b id=marked>2</b>)")
    assert "only plain numbers" in pane.page.inner_text("#hint")
    assert pane.page.locator("#marked").count() == 0
    assert pane.page.is_hidden("#drawing")
