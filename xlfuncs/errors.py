"""The two ways in which xlfuncs says no. Any other exception is a bug, or a lack of memory."""

NO_MEMORY = "There is too little memory for this. Close other programs, or use less data or fewer trials."


def bug_message(bug: BaseException, evidence: object = "this formula's arguments") -> str:
    """Return what an add-in tells the user about a bug, and what to send with the report."""
    return f"xlfuncs has a bug here ({type(bug).__name__}). Please report it, with {evidence}."


class FormulaError(ValueError):
    """A formula's refusal, and also the value of a cell that shows an error.

    `code` is the Excel error. The message names the argument, the value and the way out; it is empty for an error
    that only passes through from an argument.
    """

    def __init__(self, message: str = "", code: str = "#VALUE!") -> None:
        super().__init__(message or code)
        self.message = message
        self.code = code

    def __reduce__(self) -> tuple[type["FormulaError"], tuple[str, str]]:
        return FormulaError, (self.message, self.code)


class InputError(ValueError):
    """A file or an option that cannot be used, in one line for the user. Nothing was written."""


class QuestionError(InputError):
    """An input that leaves something open. The message has several lines, with the options that would settle it."""
