"""The Workings tab: the checks, then one named step to a row, so that formulas read as sentences."""

from collections.abc import Sequence

from openpyxl import Workbook

from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.tab import Content, Tab
from xlfuncs.workbook import report_names as names

_COLUMNS = 5
_NAME_COLUMN = _COLUMNS - 1


class Workings(Tab):
    """Where every figure is calculated. A step that starts from the inputs goes through `when_valid`."""

    def __init__(self, book: Workbook, checks: Sequence[tuple[str, str, str]]) -> None:
        """Start with the checks. Each is a label, a formula that is TRUE when all is well, and one for a complaint."""
        super().__init__(book, "Workings", [42, 36, 15, 15, 20])
        self.title("Workings", "Nothing here needs typing. The names on the right are those that the formulas use.")
        self.section("Checks")
        complaints = self.address(2, rows=len(checks))
        for label, test, complaint in checks:
            self.put(0, label, styles.LABEL)
            passes = self.put(1, f"={test}", styles.NUMBER.showing(styles.TRUTH))
            self.put(2, f'=IF({passes},"",{complaint})', styles.SIDE_NOTE, span=3)
            self.highlight(passes, f"NOT({passes})", styles.ALARM)
            self.next_row(self.height_of(label, span=1))
        self.define("Complaints", complaints)
        self.step("InputsValid", "Every check passes", '=COUNTIF(Complaints,"?*")=0', styles.TRUTH)
        self._first_step = self.row
        self._watched = (0, "")  # the row under the last caption, and the steps that it watches

    @staticmethod
    def when_valid(expression: str) -> str:
        """Return a formula that gives #N/A while an input is wrong, so that nothing after it shows a figure."""
        return f"=IF(InputsValid,{expression},NA())"

    def check_formula(self) -> str:
        """Return the formula of the one check cell, which watches every step written so far."""
        self.define("Steps", self._steps_so_far())
        broken = f'IF({names.REFUSAL}="","{names.BROKEN}","When this report was made: "&{names.REFUSAL})'
        calculated = f'IF(SUMPRODUCT(--ISERROR(Steps))=0,"{names.PASSED}",{broken})'
        return f'=IF(InputsValid,{calculated},INDEX(Complaints,MATCH("?*",Complaints,0)))'

    def _steps_so_far(self) -> str:
        return f"C{self._first_step}:F{self.row - 1}"

    def step(self, name: str, label: str, content: Content, number_format: str = styles.AMOUNT) -> None:
        """Add one named value. Pass None for a cell that the step above spills into."""
        self.table_row(label, [content], [number_format], name)

    def named_list(self, name: str, label: str, expression: str) -> None:
        """Name a list that is as long as the data. It fills no cells, so the row shows its formula as text."""
        self.define_formula(name, expression)
        shown = expression.replace("_xlfn.", "").replace("_xlws.", "")
        self.put(0, label, styles.LABEL)
        self.put(1, shown, styles.SIDE_NOTE, span=_NAME_COLUMN - 1)
        self.put(_NAME_COLUMN, name, styles.SIDE_NOTE)
        self.next_row(max(self.height_of(label, span=1), self.height_of(shown, 1, _NAME_COLUMN - 1)))

    def caption(self, label: str, formula: str, while_invalid: str = "No chart until the check passes") -> str:
        """Add a line of text for a chart to show, and return its reference. An empty one would read Chart Title.

        So would an error, so the text gives way while an input is wrong or a step above has failed.
        """
        # Captions in a run watch one range, which is then read once.
        steps = self._watched[1] if self._watched[0] == self.row else self._steps_so_far()
        sound, self._watched = f"AND(InputsValid,SUMPRODUCT(--ISERROR({steps}))=0)", (self.row + 1, steps)
        self.put(0, label, styles.LABEL)
        address = self.put(1, f'=IF({sound},{formula[1:]},"{while_invalid}")', styles.LABEL, span=_COLUMNS - 1)
        self.next_row()
        return self.reference(address)

    def headings(self, *headings: str) -> None:
        """Head the rows that follow."""
        for column in range(_COLUMNS):
            heading = headings[column] if column < len(headings) else None
            self.put(column, heading, styles.NUMBER_HEADING if column else styles.HEADING)
        self.next_row()

    def table_row(self, label: Content, contents: Sequence[Content], formats: Sequence[str], name: str = "") -> None:
        """Add a label and up to four values. `name` names the first value, and leaves room for three."""
        self.put(0, label, styles.LABEL)
        for column in range(1, _COLUMNS):
            self.put(column, None, styles.NUMBER)
        for column, (content, number_format) in enumerate(zip(contents, formats, strict=True), start=1):
            self.put(column, content, styles.NUMBER.showing(number_format))
        if name:
            self.define(name, self.address(1))
            self.put(_NAME_COLUMN, name, styles.SIDE_NOTE)
        self.next_row()

    def amount_headings(self, first: str = "Amount") -> None:
        """Head the rows that `amount_text` writes."""
        self.headings(first, "Shown as", "Rounded", "Power of 1,000")

    def amount_text(
        self, name: str, label: str, amount: str, digits: str = "3", negligible: str = "0", typed: bool = False
    ) -> None:
        """Word an amount of any size to a few digits, such as 0.0465, 252,000 or 2.52bn. Up to `negligible` it is 0.

        A `typed` amount is exact, so its decimals end in no zeros: 7.8m, and not 7.800m.
        FIXED follows the reader's own decimal mark, where the codes of TEXT work in only some languages.
        """
        rounded, thousands = self.address(2), self.address(3)
        places = _places(rounded, digits)
        if typed:
            places += f"-SUMPRODUCT(--(ROUND({rounded},{places}-{{1,2,3}})=ROUND({rounded},{places})))"
        decimals = f"IF({rounded}=INT({rounded}),0,{places})"
        contents = [
            f"=FIXED({rounded},{decimals})&{suffix(thousands)}",
            f"=IF(ABS({amount})<={negligible},0,ROUND({amount},{_places(amount, digits)})/1000^{thousands})",
            f"={thousands_in(amount)}",
        ]
        self.table_row(label, contents, [styles.GENERAL] * 3, name)

    def chart_unit(self, name: str, largest: str) -> None:
        """Name what a chart's amounts are divided by, so that its axis stays short, and `name`Text to say so."""
        power = f"={thousands_in(largest, '10^4')}"
        self.step(f"{name}Power", "Power of 1,000 on the chart", power, styles.GENERAL)
        self.step(name, "What its amounts are divided by", f"=1000^{name}Power")
        self.step(f"{name}Text", "That in words", "=" + scale_words(f"{name}Power"))

    def chance_text(self, name: str, label: str, chance: str, decimals: str = "0") -> None:
        """Word a probability. A far tail reads <1% or >99%."""
        self.step(name, label, f'=IF({chance}<0.01,"<1%",IF({chance}>0.99,">99%",FIXED(100*{chance},{decimals})&"%"))')


def shortened(text: str, kept: str) -> str:
    """Return a formula for a long name with its middle left out, since survey questions often start alike."""
    return f'IF(LEN({text})>2*{kept}+1,LEFT({text},{kept})&"…"&RIGHT({text},{kept}),{text})'


def _places(amount: str, digits: str) -> str:
    return f"MIN(15,{digits}-1-INT(LOG10(ABS({amount}))))"


def thousands_in(amount: str, least: str = "10^6") -> str:
    """Return a formula for the power of 1,000 in which an amount is shown. Under `least` it is shown in full."""
    return f"IF(ABS({amount})<{least},0,MIN(4,INT(LOG10(ABS({amount}))/3)))"


def suffix(thousands: str) -> str:
    """Return a formula for the letters that stand for a power of 1,000."""
    return f'CHOOSE({thousands}+1,"","k","m","bn","tn")'


def scale_words(thousands: str) -> str:
    """Return a formula that words a power of 1,000, to follow a heading."""
    return f'CHOOSE({thousands}+1,"",", in thousands",", in millions",", in billions",", in trillions")'
