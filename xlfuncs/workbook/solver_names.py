"""Read the model that Excel's Solver keeps in a sheet's hidden `solver_` names.

The codes are those of the VBA functions SolverOk and SolverAdd.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeVar

from xlfuncs.errors import InputError
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.model import Model
from xlfuncs.workbook.parser.targets import find_area

MAX_CELLS = 10_000
"""The most cells in one of Solver's ranges. Excel's Solver stops at 200 changing cells, so more is a mistake."""

# One range of a list. A comma inside a sheet's quoted name does not end it.
_RANGE = re.compile(r"(?:'[^']*'|[^,])+")
_YES = 1

Code = TypeVar("Code", bound=IntEnum)


class Aim(IntEnum):
    MAXIMUM = 1
    MINIMUM = 2
    VALUE = 3


class Relation(IntEnum):
    AT_MOST = 1
    EQUAL = 2
    AT_LEAST = 3
    INTEGER = 4
    BINARY = 5
    ALL_DIFFERENT = 6


class Constraint(NamedTuple):
    """One cell's constraint. A constraint on a range is one of these for each of its cells."""

    left: Place
    relation: Relation
    right: Place | str  # a cell, or a formula such as 100 or 2*Sheet1!$B$1


@dataclass(frozen=True)
class SolverModel:
    sheet: int
    objective: Place | None
    aim: Aim
    value: float  # what Aim.VALUE aims at
    changing: list[Place]
    constraints: list[Constraint]
    non_negative: bool  # for the changing cells that have no lower bound of their own
    relaxed: bool  # whether Ignore Integer Constraints has left some out


def solver_sheets(model: Model) -> list[int]:
    """Return the sheets that have a Solver model with changing cells."""
    return [sheet for sheet, name in model.names if name == "SOLVER_ADJ" and sheet is not None]


def solver_model(model: Model) -> SolverModel | None:
    """Return the workbook's Solver model, if it has one. Of several, that is the active sheet's, as in Excel."""
    if model.active_sheet in (sheets := solver_sheets(model)):
        return _Names(model, model.active_sheet).read()
    if len(sheets) > 1:
        listed = ", ".join(model.sheets[sheet].name for sheet in sheets)
        raise InputError(
            f"The sheets {listed} each have a Solver model. Save the workbook with the one to run showing."
        )
    return _Names(model, sheets[0]).read() if sheets else None


@dataclass(frozen=True)
class _Names:
    model: Model
    sheet: int

    def read(self) -> SolverModel:
        changing = list(dict.fromkeys(self._cells("adj")))
        objective = self._cells("opt")[0] if self._text("opt") else None
        aim = self._code("typ", Aim, Aim.MAXIMUM)
        # Solver leaves deleted constraints in the file, past the count.
        count = int(self._number("num", 0))
        constraints = [each for number in range(1, count + 1) for each in self._constraints(number, changing)]
        ignored = self._number("rlx", 0) == _YES
        kept = [part for each in constraints for part in _relaxed(each)] if ignored else constraints
        non_negative = self._number("neg", 0) == _YES
        value = self._number("val", 0)
        return SolverModel(self.sheet, objective, aim, value, changing, kept, non_negative, kept != constraints)

    def _constraints(self, number: int, changing: list[Place]) -> list[Constraint]:
        left, relation = self._cells(f"lhs{number}"), self._code(f"rel{number}", Relation)
        if relation is Relation.ALL_DIFFERENT:
            raise InputError(
                f"Solver's constraint {number} makes {self._text(f'lhs{number}')} all different (dif), which optimize"
                " cannot follow. Use a grid of binary cells in which each row and each column adds up to 1."
            )
        if relation in (Relation.INTEGER, Relation.BINARY):
            if others := set(left).difference(changing):
                raise InputError(
                    f"Solver's constraint {number} makes {self.model.address(min(others))} {relation.name.lower()},"
                    " but that is not a changing cell. Delete the constraint, or add the cell."
                )
            return [Constraint(place, relation, "") for place in left]
        key = f"rhs{number}"
        if not (text := self._text(key)) or "#REF!" in text:
            raise self._broken(key)
        right: list[Place | str] = [*self._cells(key)] if find_area(self.model, text, self.sheet) else [text]
        if len(right) not in (1, len(left)):
            raise InputError(
                f"Solver's constraint {number} compares {len(left):,} cells with the {len(right):,} of {text}."
                " Give both sides as many cells."
            )
        return [Constraint(place, relation, right[at % len(right)]) for at, place in enumerate(left)]

    def _text(self, key: str) -> str:
        return self.model.names.get((self.sheet, f"SOLVER_{key.upper()}"), ("", ""))[1].strip()

    def _number(self, key: str, default: float | None) -> float:
        if not (text := self._text(key)) and default is not None:
            return default
        if not re.fullmatch(r"-?\d*\.?\d+(E[-+]?\d{1,2})?", text, re.IGNORECASE):
            raise self._broken(key)
        return float(text)

    def _code(self, key: str, codes: type[Code], default: Code | None = None) -> Code:
        if (number := self._number(key, default)) not in list(codes):
            raise self._broken(key)
        return codes(int(number))

    def _cells(self, key: str) -> list[Place]:
        cells: list[Place] = []
        for text in _RANGE.findall(self._text(key)) or [""]:
            if not (found := find_area(self.model, text, self.sheet)):
                raise self._broken(key)
            if len(cells) + found[1].size > MAX_CELLS:
                raise InputError(f"solver_{key} is {self._text(key)}, over {MAX_CELLS:,} cells. Give Solver fewer.")
            cells += [(found[0], *position) for position in found[1].positions()]
        return cells

    def _broken(self, key: str) -> InputError:
        return InputError(
            f"Solver's model on {self.model.sheets[self.sheet].name} cannot be read: solver_{key} is"
            f" {self._text(key) or 'missing'}. Open Solver on that sheet, correct the model and save."
        )


def _relaxed(constraint: Constraint) -> Iterator[Constraint]:
    """Yield what is left of a constraint under Solver's option Ignore Integer Constraints."""
    if constraint.relation is Relation.BINARY:
        yield Constraint(constraint.left, Relation.AT_LEAST, "0")
        yield Constraint(constraint.left, Relation.AT_MOST, "1")
    elif constraint.relation is not Relation.INTEGER:
        yield constraint
