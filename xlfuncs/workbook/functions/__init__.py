"""Excel's own functions and operators. Importing a module enters its functions into the one registry."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from xlfuncs.workbook.functions.registry import DECLARED, Function

__all__ = ["FUNCTIONS", "Function"]

# The commonest come first. Importing them all takes as long as calculating a small model does.
_MODULES = (
    *("logical", "aggregates", "rounding", "references", "mathematics", "information", "lookup", "conditional"),
    *("dates", "text", "financial", "financial_returns", "sum_products", "number_format", "summaries", "subtotals"),
    *("order_statistics", "dynamic_arrays", "dynamic_arrays_sorting", "text_joining", "date_spans", "date_workdays"),
    *("reference_text", "reference_information", "lambda_helpers", "normal", "paired_statistics", "regression"),
    *("matrix", "combinatorics", "database", "sampling_distributions", "text_regex", "ironcalc_catalogue"),
    "unsupported",
)


class _Functions(Mapping[str, Function]):
    """The registry. It imports the modules that declare functions only until it finds the one that is asked for."""

    def __init__(self) -> None:
        self._imported = 0

    def _import_until(self, name: str | None) -> None:
        while name not in DECLARED and (count := self._imported) < len(_MODULES):
            import_module(f"{__name__}.{_MODULES[count]}")
            self._imported = count + 1

    def __getitem__(self, name: str) -> Function:
        self._import_until(name)
        return DECLARED[name]

    def __iter__(self) -> Iterator[str]:
        self._import_until(None)
        return iter(DECLARED)

    def __len__(self) -> int:
        self._import_until(None)
        return len(DECLARED)


FUNCTIONS: Mapping[str, Function] = _Functions()
