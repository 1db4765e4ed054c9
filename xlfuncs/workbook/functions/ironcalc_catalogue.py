"""The rarer functions that IronCalc calculates: securities, distributions, numerals and engineering."""

import cmath
import math
from collections.abc import Callable, Sequence

from xlfuncs.cells.values import NUM, VALUE, Value
from xlfuncs.workbook.functions.aggregate_inputs import separate
from xlfuncs.workbook.functions.coercion import checked, to_number, to_value
from xlfuncs.workbook.functions.ironcalc import call_ironcalc, in_ironcalc
from xlfuncs.workbook.functions.operands import OMITTED, Cells, Operand, Refused
from xlfuncs.workbook.functions.registry import ArrayOrValue, Date, function
from xlfuncs.workbook.functions.sampling_distributions import MOST_DOF
from xlfuncs.workbook.functions.strict import StrictDate, StrictNumber

_CELSIUS = "C", "cel"
_FREEZING = 273.15  # 0 degrees Celsius in kelvin
_KELVIN_DECIMALS = 12  # All that 15 digits leave near freezing. Beyond them 32 Fahrenheit would not be exactly 0.
_LONGEST_NUMERAL = 255  # Excel's own limit for BASE
MAX_SHAPE = 100_000_000
"""The largest shape, mean or degrees of freedom in the gamma family. Beyond it IronCalc loses digits, then hangs."""
MAX_STEPS = 1_000_000
"""The most terms that one call may sum. IronCalc cannot be interrupted, and a million take it under a second."""


def _security(names: str, dates: int, numbers: int, **options: object) -> None:
    """Declare functions that take dates, then numbers, then an optional day-count basis."""
    parameters = [StrictDate] * dates + [StrictNumber] * (numbers + 1)
    in_ironcalc(names, *parameters, required=dates + numbers, skipped={dates + numbers: 0.0}, **options)


def _check_length(_number: float, _radix: float, length: float = 0.0) -> None:
    if length >= _LONGEST_NUMERAL + 1:
        raise NUM


def _check_dof(_x: float, numerator: float, denominator: float, _cumulative: bool) -> None:
    if max(numerator, denominator) > MOST_DOF:
        raise NUM


def _check_steps(steps: float) -> None:
    if steps > MAX_STEPS:
        raise Refused(f"it needs a series of {steps:,.0f} terms, over the limit of {MAX_STEPS:,}. Use smaller numbers")


def _check_life(_cost: float, _salvage: float, life: float, *_others: float) -> None:
    _check_steps(life)


def _check_period(_cost: float, _bought: float, _first: float, _salvage: float, period: float, *_others: float) -> None:
    _check_steps(period)


def _check_shape(_x: float, shape: float, *_others: float) -> None:
    if shape > MAX_SHAPE:
        raise Refused(f"its second argument is {shape:g}, over the limit of {MAX_SHAPE:,}. Use NORM.DIST instead")


@function("CONVERT")
def convert(number: StrictNumber, from_unit: str, to_unit: str) -> float:
    """Convert between units. Celsius reaches IronCalc as kelvin, since it has the freezing point at 273.5."""
    if from_unit in _CELSIUS and to_unit in _CELSIUS:
        return number
    units = ("K" if unit in _CELSIUS else unit for unit in (from_unit, to_unit))
    converted = to_number(call_ironcalc("CONVERT", number + _FREEZING * (from_unit in _CELSIUS), *units))
    if to_unit not in _CELSIUS:
        return converted
    return round(converted - _FREEZING, _KELVIN_DECIMALS) + 0.0


def _cells_of(operand: Operand) -> Sequence[Operand]:
    """Return an argument's values. Blank cells count as 0, and one stands for them all."""
    if not isinstance(operand, Cells):
        return [operand]
    filled = operand.filled()
    return filled + [0.0] * (len(filled) < operand.height * operand.width)


def _of_complex_numbers(operands: Sequence[Operand], combine: Callable[[list[complex]], complex]) -> Value:
    """Combine complex numbers, which IronCalc reads and writes for us. It takes no ranges of them itself."""
    cells = [checked(cell) for each in separate(operands) for cell in _cells_of(each)]
    suffixes = {cell[-1] for cell in cells if isinstance(cell, str) and cell.endswith(("i", "j"))}
    if len(suffixes) > 1:
        raise VALUE
    parts = [[to_number(call_ironcalc(part, cell)) for part in ("IMREAL", "IMAGINARY")] for cell in cells]
    if not cmath.isfinite(result := complex(combine([complex(*each) for each in parts]))):
        raise NUM
    return to_value(call_ironcalc("COMPLEX", result.real, result.imag, min(suffixes, default="i")))


@function("IMSUM")
def complex_sum(first: ArrayOrValue, *others: ArrayOrValue) -> Value:
    return _of_complex_numbers((first, *others), sum)


@function("IMPRODUCT")
def complex_product(first: ArrayOrValue, *others: ArrayOrValue) -> Value:
    return _of_complex_numbers((first, *others), math.prod)


# Securities
_security("COUPDAYBS COUPDAYS COUPDAYSNC COUPNUM", 2, 1)
_security("COUPNCD COUPPCD", 2, 1, returns=Date)
_security("ACCRINTM DISC INTRATE PRICEDISC RECEIVED YIELDDISC", 2, 2)
_security("DURATION MDURATION", 2, 3)
_security("PRICE YIELD", 2, 4)
_security("PRICEMAT YIELDMAT", 3, 2)
_security("ODDLPRICE ODDLYIELD", 3, 4)
_security("ODDFPRICE ODDFYIELD", 4, 4)
in_ironcalc("ACCRINT", *[StrictDate] * 3, *[StrictNumber] * 4, bool, required=6, skipped={4: 1000.0, 6: 0.0, 7: True})
in_ironcalc("TBILLEQ TBILLPRICE TBILLYIELD", StrictDate, StrictDate, StrictNumber)
in_ironcalc("DOLLARDE DOLLARFR", StrictNumber, StrictNumber)

# Growth and depreciation
in_ironcalc("PDURATION RRI", float, float, float)
in_ironcalc("FVSCHEDULE", StrictNumber, Cells)
in_ironcalc("DB", *[float] * 5, required=4, skipped={4: 12.0}, check=_check_life)
in_ironcalc("DDB", *[float] * 5, required=4, skipped={4: 2.0})
in_ironcalc("VDB", *[float] * 6, bool, required=5, skipped={5: 2.0}, check=_check_life)
in_ironcalc(
    "AMORDEGRC AMORLINC",
    StrictNumber,
    StrictDate,
    StrictDate,
    *[StrictNumber] * 4,
    required=6,
    skipped={6: 0.0},
    check=_check_period,
)

# Distributions
in_ironcalc("FISHER FISHERINV GAMMA GAMMALN GAMMALN.PRECISE", float)
in_ironcalc("CHIDIST CHISQ.DIST.RT", float, float, check=_check_shape)
in_ironcalc("EXPON.DIST EXPONDIST T.DIST", float, float, bool)
in_ironcalc("CHISQ.DIST POISSON POISSON.DIST", float, float, bool, check=_check_shape)
in_ironcalc("BINOM.INV CRITBINOM NEGBINOMDIST", float, float, float)
in_ironcalc("BINOM.DIST BINOMDIST NEGBINOM.DIST", float, float, float, bool)
in_ironcalc("F.DIST", float, float, float, bool, check=_check_dof)
in_ironcalc("GAMMA.DIST GAMMADIST", float, float, float, bool, check=_check_shape)
in_ironcalc("WEIBULL WEIBULL.DIST", float, float, float, bool)
in_ironcalc("BINOM.DIST.RANGE", *[float] * 4, required=3, skipped={3: OMITTED})
in_ironcalc("HYPGEOMDIST", *[float] * 4)
in_ironcalc("HYPGEOM.DIST", *[float] * 4, bool, check=lambda successes, *_: _check_steps(successes))
in_ironcalc("BETA.DIST", float, float, float, bool, float, float, required=4, skipped={5: 1.0})
in_ironcalc("BETADIST", *[float] * 5, required=3, skipped={4: 1.0})

# Statistical tests
in_ironcalc("CHISQ.TEST CHITEST F.TEST FTEST", Cells, Cells)
in_ironcalc("T.TEST TTEST", Cells, Cells, float, float)
in_ironcalc("Z.TEST ZTEST", Cells, float, float, required=2, skipped={2: OMITTED})
in_ironcalc("PROB", Cells, Cells, float, float, required=3, skipped={3: OMITTED})

# Series and shares
in_ironcalc("SERIESSUM", StrictNumber, StrictNumber, StrictNumber, Cells)
in_ironcalc("PERCENTOF", Cells, Cells)

# Numerals and bits
in_ironcalc("ROMAN", float, Value, required=1)
in_ironcalc("ARABIC", str)
in_ironcalc("BASE", float, float, float, required=2, check=_check_length)
in_ironcalc("DECIMAL", str, float)
in_ironcalc("BIN2DEC HEX2DEC OCT2DEC", Value)
in_ironcalc(
    "BIN2HEX BIN2OCT DEC2BIN DEC2HEX DEC2OCT HEX2BIN HEX2OCT OCT2BIN OCT2HEX",
    Value,
    StrictNumber,
    required=1,
    skipped={1: OMITTED},
)
in_ironcalc("BITAND BITLSHIFT BITOR BITRSHIFT BITXOR", float, float)

# Engineering
in_ironcalc("BESSELI BESSELJ BESSELK BESSELY", StrictNumber, StrictNumber, check=lambda _x, order: _check_steps(order))
in_ironcalc("DELTA ERF GESTEP", StrictNumber, StrictNumber, required=1, skipped={1: OMITTED})
in_ironcalc("ERF.PRECISE ERFC ERFC.PRECISE", StrictNumber)
in_ironcalc("COMPLEX", StrictNumber, StrictNumber, str, required=2, skipped={2: OMITTED})
in_ironcalc("IMABS IMAGINARY IMARGUMENT IMCONJUGATE IMEXP IMLN IMLOG10 IMLOG2 IMREAL IMSQRT", Value)
in_ironcalc("IMCOS IMCOSH IMCOT IMCSC IMCSCH IMSEC IMSECH IMSIN IMSINH IMTAN", Value)
in_ironcalc("IMDIV IMSUB", Value, Value)
in_ironcalc("IMPOWER", Value, StrictNumber)
