"""The question about a column whose values may not add up, with each way to answer it."""

from collections.abc import Sequence

from xlfuncs.ingest.accounts.drafts import ask_for_accounts
from xlfuncs.ingest.checks.measures import words
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.questions import Question, Questions
from xlfuncs.ingest.rows.filters import RowFilter
from xlfuncs.ingest.scan.profile import Breakdown
from xlfuncs.ingest.source_table import SourceTable

_MOST_OFFERED = 4
"""Up to this many values each get an answer of their own."""
_MOST_NAMED = 12
"""An answer that names more values than this is too long to paste."""


class MeasureQuestions:
    """Words the questions about one table. Each answer works when it is added to the options already given."""

    def __init__(self, table: SourceTable, mapping: ColumnMap, options: Options, row_filter: RowFilter) -> None:
        self._table, self._mapping, self._options, self._row_filter = table, mapping, options, row_filter

    def about(
        self, column: Breakdown, mixed: bool, accounts: bool, names: dict[str, str], questions: Questions
    ) -> None:
        """Ask about a column. `mixed` says that its values are known to differ, and `names` gives them in words."""
        why = "which cannot be added up" if mixed else "and nothing shows that they are amounts of one kind"
        text = f"{self._table.name} has these rows under {column.heading}, {why}."
        answers = self._answers(column)
        if accounts and not self._options.accounts:
            totals = dict(column.totals())
            names = {code: name for code, name in names.items() if code.isdigit()}
            ask_for_accounts(questions, text, totals, *answers, names=names, column=column.heading)
        else:
            how = "Choose the rows that you want. The last answer adds them all."
            questions.ask(Question(f"{text} {how}", column.totals(), answers))

    def about_many(self, heading: str, questions: Questions) -> None:
        """Ask about a column with too many accounts to list."""
        text = (
            f"{self._table.name} has income and costs under {heading}, which cannot be added up. Say what each account "
            f'is with --accounts, or choose with --where "{heading}=VALUE", where * stands for any text.'
        )
        questions.ask(Question(text))

    def _answers(self, column: Breakdown) -> list[list[str]]:
        heading, totals = column.heading, dict(column.totals())
        kinds = words.line_kinds(heading, totals)
        # Plans are typed in round figures, and actuals are not.
        rounded = dict(zip(column.values, (column.sums % 1 == 0).all(axis=1).tolist(), strict=True))
        first, *others = sorted(totals, key=lambda n: (not words.is_actual(n), kinds[n] != "income", rounded[n]))
        # Where nothing says which value is wanted, the first answer must not look like the only one.
        guessed = len(others) < _MOST_OFFERED and not words.is_actual(first) and kinds[first] != "income"
        rivals = [name for name in others if guessed and totals[name] * totals[first] > 0]
        answers = [_options("--where", f"{heading}=", [name]) for name in [first, *rivals]]
        every = _options("--where", f"{heading}=", ["*"])
        if self._row_filter.narrows(column.at):
            # One more = would add to the rows that a pattern lets in, and take none away.
            answers = [_options("--where", f"{heading}<>", others)] if len(others) < _MOST_NAMED else []
            every = _options("--where", f"{heading}=", [first, *others])
        if all(words.is_deduction(name) and totals[name] * totals[first] > 0 for name in others):
            answers.insert(0, _options("--subtract", f"{heading}=", others))
        if self._mapping.by is None:
            answers.append(["--by", heading])
        return [*answers, every]


def _options(option: str, condition: str, names: Sequence[str]) -> list[str]:
    return [part for name in names for part in (option, f"{condition}{name}")]
