"""What an input may hold. One rule both stops a wrong entry in Excel and fails the check when it is pasted or set."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Rule:
    """A formula that is TRUE for a good value, with `{0}` for the input, and the words that follow "must be"."""

    test: str
    must_be: str
    choices: tuple[str, ...] = ()
    listed: str = ""
    """The defined name of cells that fill a drop-down list, where the choices are not fixed."""

    def or_blank(self) -> "Rule":
        """Return the rule for an input that may be left empty."""
        return replace(self, test=f'IF(ISERROR({{0}}),FALSE,OR({{0}}="",{self.test}))')


def number(must_be: str = "a number", where: str = "") -> Rule:
    """Ask for a number, for which the condition `where` holds."""
    return Rule(f"IF(ISNUMBER({{0}}),{where},FALSE)" if where else "ISNUMBER({0})", must_be)


def whole(least: int, most: int) -> Rule:
    """Ask for a whole number between two limits."""
    return number(f"a whole number from {least} to {most}", f"AND({{0}}=INT({{0}}),{{0}}>={least},{{0}}<={most})")


def one_of(*choices: str) -> Rule:
    """Ask for a word from a drop-down list."""
    matches = ",".join(f'TRIM({{0}})="{choice}"' for choice in choices)
    return Rule(f"IF(ISTEXT({{0}}),OR({matches}),FALSE)", f"{', '.join(choices[:-1])} or {choices[-1]}", choices)


def words(longest: int) -> Rule:
    """Ask for text that is short enough to fit where it is shown."""
    return Rule(f"IF(ISTEXT({{0}}),LEN({{0}})<={longest},FALSE)", f"text of at most {longest} characters")


DATE = number("a date", "{0}>=DATE(1910,1,1)")
"""An earlier date is more likely a year typed as a number: 2026 is the serial number of a day in 1905."""
POSITIVE = number("a number above 0", "{0}>0")
PROBABILITY = number("from 0% to 100%. For 7%, type 7% or 0.07", "AND({0}>=0,{0}<=1)")
LEVEL = number("above 0% and below 100%. For 90%, type 90% or 0.9", "AND({0}>0,{0}<1)")
