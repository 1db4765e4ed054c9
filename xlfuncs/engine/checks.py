"""Refuse bad arguments. A check is declared once, as a mask and a message, and serves one case or an array of them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xlfuncs.errors import FormulaError

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = Any
"""One float or an array of them. NumPy's stubs cannot follow code that serves both, so the name only informs."""
_SUM_TOLERANCE = 1e-6
"""How far from 1 typed probabilities may add up to."""


class Refusal(FormulaError):
    """A failed check that knows which cases failed it, so that the others can still be answered."""

    def __init__(self, bad: Mask, template: str, values: Sequence[Any]) -> None:
        shapes = (value.shape for value in values if isinstance(value, np.ndarray))
        self.bad = bad = np.broadcast_to(bad, np.broadcast_shapes(bad.shape, *shapes))
        self.template = template
        self.values = [
            np.broadcast_to(value, bad.shape) if isinstance(value, np.ndarray) else value for value in values
        ]
        self.first = int(bad.argmax())
        super().__init__(self.explain(self.first))

    def explain(self, index: int, at: str = "") -> str:
        """Return the message for one case, by its flat index. `at` is its place, such as " in row 7"."""
        values = (value.flat[index] if isinstance(value, np.ndarray) else value for value in self.values)
        return self.template.format(*map(shown, values), at=at)


def refuse(bad: Any, message: str, *values: Any) -> None:
    """Raise where `bad` holds.

    Each `{}` in `message` takes the failing case's element of the next of `values`. In a check on a list of data,
    `{at}` becomes the user's own position: "actual is 0{at}." reads "actual is 0 in row 2."
    """
    if bad is not False and (bad.any() if isinstance(bad, np.ndarray) else bad):
        raise Refusal(np.asarray(bad), message, values)


def shown(value: object) -> str:
    """Return a value as a message shows it."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def first_few(names: Sequence[str], most: int) -> str:
    """Return names as a message lists them, such as "Rent, Tax and 3 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def adding_to_one(probabilities: Array, name: str) -> Array:
    """Return probabilities that cover every case, with rounding in their last digits scaled away."""
    total = probabilities.sum()
    refuse(abs(total - 1) > _SUM_TOLERANCE, "{} add up to {}. They must add up to 1.", name, total)
    return np.asarray(probabilities / total)
