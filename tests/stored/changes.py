"""The formulas whose results have changed since format version 1, and what each is held to instead.

List a formula only where it was wrong, or where a forecast or a fit improves, and name it in CHANGELOG.md under
"Results that change". Take the tightest rule of tests/stored/rules.py that holds, as in `"DIST_SUM": within(0.01)`.
"""

from tests.stored.rules import Rule, same_headings, same_shape, within

CHANGED: dict[str, Rule] = {
    "FORECAST_TABLE": same_shape,
    "FORECAST_DIST": same_shape,
    "FORECAST_PATHS": same_shape,
    "FORECAST_BACKTEST": same_shape,
    "FORECAST_COMPARE": same_headings,
    "FORECAST_INFO": same_headings,
    "DIST_SUM": within(1e-9),
    "DIST_SD": within(1e-9),
    "EXPECTED_VALUE": within(1e-9),
    "REGRESSION": same_shape,
    "REGRESSION_PREDICT": same_shape,
}
