"""A goal or a limit as it is typed, such as "P10 of NPV" or "Fits>=95%"."""

import re
from collections.abc import Collection
from typing import NamedTuple

from xlfuncs.errors import InputError

_PERCENTILE = re.compile(r"P(\d+(?:\.\d+)?)\s+of\s+(.+)", re.IGNORECASE)
_MEAN = re.compile(r"(mean|chance)\s+of\s+(.+)", re.IGNORECASE)
_TEST = re.compile(r"(.*[^<>=\s])\s*(<=|>=|=)\s*([^<>=\s][^<>=]*)")
_NUMBER = re.compile(r"([-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*(%?)")


class Goal(NamedTuple):
    """The mean or a percentile of an outcome, which is given by its name, a defined name or an address."""

    name: str
    percentile: float | None = None  # from 0 to 100
    is_chance: bool = False  # whether it was typed as "Chance of ..."

    def __str__(self) -> str:
        return self.name if self.percentile is None else f"P{self.percentile:g} of {self.name}"


class Limit(NamedTuple):
    goal: Goal
    relation: str  # <=, >= or =
    bound: float | Goal

    def __str__(self) -> str:
        bound = self.bound if isinstance(self.bound, Goal) else f"{self.bound:,.10g}"
        return f"{self.goal} {self.relation} {bound}"


def parse_goal(text: str, outcomes: Collection[str] = ()) -> Goal:
    """Read a goal. A text that is the name of one of `outcomes` is that outcome's mean, whatever its words."""
    if not (text := text.strip()):
        raise InputError('The goal is empty. Name an outcome, such as "NPV" or "P10 of NPV".')
    if text.casefold() in map(str.casefold, outcomes):
        return Goal(text)
    if found := _PERCENTILE.fullmatch(text):
        if not 0 < float(found[1]) < 100:
            raise InputError(f'"{text}" asks for percentile {found[1]}, which must be above 0 and below 100.')
        return Goal(found[2], float(found[1]))
    if found := _MEAN.fullmatch(text):
        return Goal(found[2], is_chance=found[1].casefold() == "chance")
    return Goal(text)


def parse_limit(text: str, outcomes: Collection[str] = ()) -> Limit:
    """Read a test: a goal, <=, >= or =, and a number or another goal."""
    if not (found := _TEST.fullmatch(text.strip())):
        raise InputError(f'The limit "{text}" must be an outcome, <=, >= or =, and a number, such as "Fits>=95%".')
    goal, relation, right = parse_goal(found[1], outcomes), found[2], found[3]
    if number := _NUMBER.fullmatch(right):
        return Limit(goal, relation, float(number[1].replace(",", "")) / (100 if number[2] else 1))
    return Limit(goal, relation, parse_goal(right, outcomes))
