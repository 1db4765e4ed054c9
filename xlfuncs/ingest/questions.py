"""What a file leaves open. Reading goes on under the best guess, so that the user is asked everything at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from xlfuncs.errors import InputError, QuestionError
from xlfuncs.ingest.shell_quoting import command_lines

_VALUES_SHOWN = 12
_LONGEST_VALUE = 40


@dataclass(frozen=True)
class Question:
    """One thing that only the user can settle."""

    text: str
    values: Sequence[tuple[str, float]] = ()
    """The values in doubt, each with its total."""
    answers: Sequence[Sequence[str]] = ()
    """Each way to settle it, as the command's arguments, the likeliest first."""

    def repeats(self, other: "Question") -> bool:
        """Tell whether another has the same words, or doubts the same values and has the same last answer."""
        names, others = ({name for name, _ in each.values} for each in (self, other))
        same_choice = bool(names and self.answers) and names == others and self.answers[-1:] == other.answers[-1:]
        return self.text == other.text or same_choice

    def lines(self) -> list[str]:
        """Return the question as it is printed: its text, a table of the values, and the options to paste."""
        shown = [(_one_line(name)[:_LONGEST_VALUE] or "(blank)", f"{total:,.2f}") for name, total in self.values]
        shown, more = shown[:_VALUES_SHOWN], len(shown) - _VALUES_SHOWN
        width = max((len(name) + len(total) for name, total in shown), default=0)
        lines = [_one_line(self.text), *(f"     {name}  {total:>{width - len(name)}}" for name, total in shown)]
        if more > 0:
            lines.append(f"     and {more:,} more")
        for index, answer in enumerate(self.answers):
            first, *others = command_lines(answer)
            lines += [f"   {'or   ' if index else 'Give '}{first}", *(f"        {other}" for other in others)]
        return lines


class OpenQuestions(QuestionError):
    """Everything that is open about a file. `draft` is the text of an accounts file for the user to check."""

    def __init__(self, questions: Sequence[Question], draft: str | None = None) -> None:
        self.questions, self.draft = list(questions), draft
        texts = ["\n".join(question.lines()) for question in questions]
        if len(texts) > 1:
            numbered = (f"{number}. {text}" for number, text in enumerate(texts, 1))
            texts = [f"There are {len(texts)} things to settle. Answer them all in one run.", *numbered]
        super().__init__("\n\n".join(texts))

    def __reduce__(self) -> tuple[type["OpenQuestions"], tuple[list[Question], str | None]]:
        return OpenQuestions, (self.questions, self.draft)


class Questions:
    """Collects the questions of one reading."""

    def __init__(self) -> None:
        self.open: list[Question] = []
        self.draft: str | None = None

    def ask(self, question: Question) -> None:
        """Keep a question for the end, unless it has been asked. The caller goes on under its best guess."""
        if not any(map(question.repeats, self.open)):
            self.open.append(question)

    @contextmanager
    def raised_at_end(self) -> Iterator[None]:
        """Raise all that was asked in the block. A refusal that ends the block early is listed last."""
        try:
            yield
        except OpenQuestions as error:
            self.draft = self.draft or error.draft
            for question in error.questions:
                self.ask(question)
        except InputError as error:
            if not self.open:
                raise
            self.ask(Question(f"Reading then stopped, which the answers may mend: {error}"))
        if self.open:
            raise OpenQuestions(self.open, self.draft)


def _one_line(text: str) -> str:
    return " ".join(text.split())
