"""Hold the scores of the business panels, which are read as JSON from standard input, to their limits."""

import json
import sys

MOST_MASE = {"monthly": 0.70, "daily": 1.03}
LEAST_COVERAGE = 0.87  # of 90% ranges
WIDTHS = 0.8, 1.15  # of a sum of paths, beside a direct forecast

scores = json.load(sys.stdin)
print(scores)
for panel in "monthly", "daily", "total", "margin":
    assert scores[panel]["coverage"] >= LEAST_COVERAGE, f"The {panel} ranges hold too seldom."
for panel, most in MOST_MASE.items():
    assert scores[panel]["MASE"] <= most, f"The {panel} MASE is over {most}."
for panel in "total", "margin":
    assert WIDTHS[0] <= scores[panel]["width beside a direct forecast"] <= WIDTHS[1], f"The {panel}'s width is off."
