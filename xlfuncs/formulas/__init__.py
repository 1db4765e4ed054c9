"""The catalogue: one declaration for each formula, and the rules that turn cells into values and back."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from xlfuncs.errors import FormulaError
from xlfuncs.formulas.index import MODULE_OF
from xlfuncs.runtime.blas import ONE_BLAS_THREAD

if TYPE_CHECKING:
    from xlfuncs.formulas.catalogue import Formula


class Catalogue(Mapping[str, "Formula"]):
    """The formulas by name. The names come from a generated index, so only a formula that is used is imported."""

    def __getitem__(self, name: str) -> "Formula":
        formula: Formula = getattr(import_module(f"{__name__}.library.{MODULE_OF[name]}"), name.lower())
        ONE_BLAS_THREAD.hold_new_libraries()
        return formula

    def __contains__(self, name: object) -> bool:
        return name in MODULE_OF

    def __iter__(self) -> Iterator[str]:
        return iter(MODULE_OF)

    def __len__(self) -> int:
        return len(MODULE_OF)


CATALOGUE = Catalogue()


def call(name: str, *args: Any) -> Any:
    """Answer a formula, with cells in and cells out.

    A range is a list of rows, a flat list is a column, and a blank is None. The result is one cell or a list of
    rows. A refusal is raised as a FormulaError, and within a list of rows it is that cell's value.
    """
    formula = find(name)  # This loads the libraries that are then held to one thread.
    with ONE_BLAS_THREAD:
        return formula.call(args)


@cache
def find(name: str) -> "Formula":
    """Return the formula of this name, in any letter case."""
    if formula := CATALOGUE.get(name.strip().upper()):
        return formula
    from difflib import get_close_matches

    near = get_close_matches(name.upper(), CATALOGUE, 1)
    hint = f"Did you mean {near[0]}?" if near else "`xlfuncs functions` lists them."
    raise FormulaError(f"There is no formula named {name}. {hint}", "#NAME?")
