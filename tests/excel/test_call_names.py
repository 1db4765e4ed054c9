import pytest

from xlfuncs.excel.call_names import for_addin

OURS = [
    "_xldudf_MAPE",
    "_xldudf_XLFUNCS_MAPE",
    "_xludf.mape",
    "_xll.XLFUNCS.MAPE",
    "xlfuncs.xlam!MAPE",
    r"'C:\Users\Zoë O''Neil (2)\XLSTART\XLFUNCS.XLAM'!MAPE",
    "'https://example.com/a b/xlfuncs.xlam'!MAPE",
]


@pytest.mark.parametrize("stored", OURS)
def test_each_spelling_becomes_ours(stored):
    formula = f"=1+{stored}('A b'!A1#,Data[[#All],[x]])*@{stored}(1,2)"
    assert for_addin(formula, "xlfuncs.xlam", False, False) == "=1+MAPE('A b'!A1#,Data[[#All],[x]])*@MAPE(1,2)"


@pytest.mark.parametrize(
    "formula",
    [
        '="say ""_xldudf_MAPE("" now"',
        "='_xldudf_MAPE(1)'!A1",
        "=Data[_xldudf_MAPE(1)]+Data[[#All],[a'[_xludf.MAPE(]]",
        "=_xll.MAPE(1,2)",
        "=_xldudf_OTHER_MAPE(1,2)",
        r"='C:\xlfuncs.xlam\other.xlam'!MAPE(1,2)",
        "=MY_MAPE(1,2)",
    ],
)
def test_texts_and_other_addins_are_left_alone(formula):
    assert for_addin(formula, "xlfuncs.xlam", True, False) == ""


def test_a_plain_name_is_entered_again_only_when_asked():
    assert [for_addin("=MAPE(1,2)", "xlfuncs.xlam", asked, True) for asked in (False, True)] == ["", "=MAPE(1,2)"]


def test_a_workbook_with_its_own_mape_keeps_the_two_apart():
    assert for_addin("=MAPE(1)-_xldudf_MAPE(1)", "xlfuncs.xlam", False, True) == "=MAPE(1)-xlfuncs.xlam!MAPE(1)"
