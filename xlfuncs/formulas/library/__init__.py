"""The declarations of the formulas, with one or more modules for each group of the reference."""

MODULES = (
    "distributions",
    "shaping",
    "questions",
    "portfolios",
    "beliefs",
    "decisions",
    "trees",
    "accuracy",
    "backtesting",
    "drivers",
    "forecasting",
    "fiscal",
    "covenants",
    "pnl",
    "pnl_analysis",
    "pnl_tracking",
    "cash",
    "networks",
    "network_learning",
    "simulating",
)
"""The modules that declare formulas, in the order of the reference."""
