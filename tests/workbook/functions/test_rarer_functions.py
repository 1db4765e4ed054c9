"""Counting, numerals and engineering, the limits that guard IronCalc, and the functions that we cannot calculate."""

import cmath
import math

import pytest
from scipy import special

from xlfuncs.errors import FormulaError
from xlfuncs.workbook import evaluate
from xlfuncs.workbook.functions.ironcalc import call_ironcalc
from xlfuncs.workbook.functions.operands import NotCalculated


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("FACT(5.9)", 120),
        ("FACTDOUBLE(7)", 105),
        ("COMBIN(8,2)", 28),
        ("COMBIN(1E9,1E9-1)", 1e9),
        ("COMBINA(4,3)", 20),
        ("PERMUT(100,3)", 970200),
        ("PERMUTATIONA(3,2)", 9),
        ("MULTINOMIAL(2,{3,4})", 1260),
        ('GCD(24,"36")', 12),
        ("LCM(4,{6,10})", 60),
        ("SERIESSUM(2,1,2,{3,5})", 3 * 2 + 5 * 8),
        ("PERCENTOF({1,2},{1,2,3})", 0.5),
        ("ROMAN(499)", "CDXCIX"),
        ('ARABIC("mcmxii")', 1912),
        ("BASE(15,2,6)", "001111"),
        ('DECIMAL("FF",16)', 255),
        ("BIN2DEC(1111111111)", -1),
        ("BIN2HEX(11111011,4)", "00FB"),
        ("BIN2OCT(1001)", "11"),
        ("DEC2BIN(9,)", "1001"),
        ("DEC2HEX(100)", "64"),
        ("DEC2OCT(58)", "72"),
        ('HEX2BIN("F")', "1111"),
        ('HEX2DEC("A5")', 165),
        ('HEX2OCT("F")', "17"),
        ("OCT2BIN(3)", "11"),
        ("OCT2DEC(54)", 44),
        ("OCT2HEX(100)", "40"),
        ("BITAND(13,25)", 9),
        ("BITOR(23,10)", 31),
        ("BITXOR(5,3)", 6),
        ("BITLSHIFT(4,2)", 16),
        ("BITRSHIFT(13,2)", 3),
        ("BESSELI(1.5,1)", special.iv(1, 1.5)),
        ("BESSELJ(1.9,2)", special.jv(2, 1.9)),
        ("BESSELK(1.5,1)", special.kv(1, 1.5)),
        ("BESSELY(2.5,1)", special.yv(1, 2.5)),
        ("DELTA(5,5)", 1),
        ("GESTEP(-4)", 0),
        ("ERF(1,2)", math.erf(2) - math.erf(1)),
        ("ERF.PRECISE(1)", math.erf(1)),
        ("ERFC(1)", math.erfc(1)),
        ("ERFC.PRECISE(1)", math.erfc(1)),
        ('CONVERT(68,"F","C")', 20),
        ('CONVERT(32,"F","C")=0', True),
        ('CONVERT(100,"cel","F")', 212),
        ('CONVERT(0,"C","K")', 273.15),
        ('CONVERT(80,"Reau","C")', 100),
        ('CONVERT(80,"Reau","F")', 212),
        ('CONVERT(1,"C","m")', "#N/A"),
        ('CONVERT(1,"mi","km")', 1.609344),
        ('COMPLEX(3,4,"j")', "3+4j"),
        ('IMABS("3+4i")', 5),
        ('IMREAL("3+4i")', 3),
        ('IMAGINARY("3+4i")', 4),
        ('IMARGUMENT("i")', math.pi / 2),
        ('IMSUM({"1+j","2+j"},3)', "6+2j"),
        ('IMSUM("i","j")', "#VALUE!"),
        ('IMPRODUCT("1+i","2+i",2)', "2+6i"),
        ('IMSUB("13+4i","5+3i")', "8+i"),
        ('IMDIV("-238+240i","10+24i")', "5+12i"),
    ],
)
def test_values(gives, formula, expected):
    assert gives(formula) == pytest.approx(expected)


Z = 2 + 1j


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "IMCONJUGATE": Z.conjugate(),
        "IMEXP": cmath.exp(Z),
        "IMLN": cmath.log(Z),
        "IMLOG10": cmath.log10(Z),
        "IMLOG2": cmath.log(Z, 2),
        "IMSQRT": cmath.sqrt(Z),
        "IMPOWER": Z**3,
        "IMSIN": cmath.sin(Z),
        "IMCOS": cmath.cos(Z),
        "IMTAN": cmath.tan(Z),
        "IMSINH": cmath.sinh(Z),
        "IMCOSH": cmath.cosh(Z),
        "IMCOT": 1 / cmath.tan(Z),
        "IMCSC": 1 / cmath.sin(Z),
        "IMSEC": 1 / cmath.cos(Z),
        "IMCSCH": 1 / cmath.sinh(Z),
        "IMSECH": 1 / cmath.cosh(Z),
    }.items(),
)
def test_complex_functions(gives, name, expected):
    assert complex(gives(f'{name}("2+j"{",3" * (name == "IMPOWER")})')) == pytest.approx(expected)


@pytest.mark.parametrize(
    "formula",
    [
        "FACT(171)",
        "FACT(1E15)",
        "FACTDOUBLE(1E15)",
        "COMBIN(1E15,1E9)",
        "PERMUT(1E300,1E300)",
        "MULTINOMIAL(1E9,1E9)",
        "LCM(2^52,3)",
        "BASE(2,2,1E15)",
    ],
)
def test_a_result_too_large_for_a_cell_is_an_error(gives, formula):
    assert gives(formula) == "#NUM!"


@pytest.mark.parametrize(
    "formula",
    [
        "BESSELJ(2,1E15)",
        "AMORLINC(3,3,46000,1,1E15,1E-300)",
        "DB(9,1,1E15,1E15)",
        "VDB(9,1,1E15,0,1E15)",
        "GAMMA.DIST(1E300,1E300,1,TRUE)",
        "POISSON(1E15,1E15,TRUE)",
        "HYPGEOM.DIST(1E15,2E15,2E15,4E15,TRUE)",
        "MDETERM(MUNIT(1001))",
        "LINEST(SEQUENCE(500),SEQUENCE(500,500))",
    ],
)
def test_endless_work_is_refused(formula):
    with pytest.raises(FormulaError, match=r"Not calculated.*Use (smaller|a smaller|fewer|NORM)"):
        evaluate(formula)


def test_a_function_that_ironcalc_lacks_is_not_calculated():
    with pytest.raises(NotCalculated, match="NOSUCH"):
        call_ironcalc("NOSUCH", 1.0)


def test_text_reaches_ironcalc_as_text():
    assert call_ironcalc("LEN", '=1+1")') == 6


UNSUPPORTED = """
    BAHTTEXT COPILOT CUBEKPIMEMBER CUBEMEMBER CUBEMEMBERPROPERTY CUBERANKEDMEMBER CUBESET CUBESETCOUNT CUBEVALUE DBCS
    DETECTLANGUAGE ENCODEURL EUROCONVERT FIELDVALUE FILTERXML FORECAST.ETS FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY
    FORECAST.ETS.STAT GETPIVOTDATA GROUPBY IMAGE INFO JIS PHONETIC PIVOTBY RTD STOCKHISTORY TRANSLATE WEBSERVICE
"""


@pytest.mark.parametrize("name", UNSUPPORTED.split())
def test_iferror_cannot_hide_a_function_that_we_cannot_calculate(name):
    with pytest.raises(FormulaError, match=f"Not calculated: {name} (needs|depends|uses|is not supported)"):
        evaluate(f"IFERROR({name}(1),0)")


def test_its_stored_value_outlives_an_edit_elsewhere(make, shows):
    def stored(_, sheet):
        sheet.write_formula("B1", '=GETPIVOTDATA("Sales",A1)', None, 7)

    book = make({"A1": 1, "A2": 1}, stored, {' fullCalcOnLoad="1"': ""})
    book.set("A2", 2)
    assert shows(book, "B1") == 7
