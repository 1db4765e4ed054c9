"""The defined names that `report` reads and fills, in a template or a user's workbook. Each is optional."""

from xlfuncs.workbook import Book

CHECK = "ReportCheck"
"""One cell: OK, or a sentence that says what is wrong."""

PASSED = "OK"

BROKEN = "A formula on the Workings tab shows an error. If it is #NAME?, install the xlfuncs add-in."
"""What a template's check says when a formula fails, since no cell can read the reason."""

REFUSAL = "ReportRefusal"
"""One cell, in which a live report keeps the reason why a formula failed, for its check to quote."""

RESULTS = "ReportResults"
"""Cells that list the defined names of the results."""

HEADLINE = "ReportHeadline"
"""One cell: the answer in a sentence."""

DATA_OPTIONAL = "ReportDataOptional"
"""A template with this name works without Data, so any table's file empties Data's sample rows too."""
INVENTED = "ReportInvented"
"""One cell: the names of the results that rest on a template's invented inputs, with commas between them."""

NOTICE = "ReportNotice"
"""One cell, in which a frozen report says that typing changes nothing."""

UNIT = "ReportUnit"
"""One cell, in which each report of a batch gets the name of its unit."""

WORKINGS = "ReportWorkings"
"""One cell: the tabs that a PDF leaves out unless they are asked for, with commas between them."""

GROUP = "ReportGroup"
"""One cell: what a batch calls the report of all its units together. It has one only if the workbook has this name."""

THROUGH = "Through"
"""One cell, in which every report of a group gets the group's last month."""

COMPANY = "Company"
"""One cell. An earlier report of another company is refused."""

CARRIED = "CarriedForward"
"""Rows with no headings, which `--previous` copies into the next report's table FORECASTS."""

FORECASTS = "Forecasts"

SIMULATION = "ReportSimulation"
"""A cell or a column, which gets a sentence on each outcome. With this name or FINDINGS, `report` simulates."""

FINDINGS = "ReportFindings"
"""Two columns: the name of a simulation's figure, such as "NPV mean", beside the cell that gets it."""

TRIALS = "ReportTrials"

UNIT_COLUMN = "Unit"
"""The column of a table that names the unit of each row."""

TABLE = "Data"
"""The table that a data file fills."""

COLUMNS = "ReportColumns"
"""Two columns: each heading of the table, beside its kind, such as "date" or "amount, optional"."""

OTHER_COLUMNS = "ReportOtherColumns"
"""One cell: "number" or "any", if the table also takes the other columns of a file."""

YEAR_END = "YearEnd"
"""One cell: the month in which the fiscal year ends, from 1 to 12."""

OPTIONAL = "optional"
RATE = "rate"
"""After a kind in COLUMNS: the column holds fractions, which a file may give as percentage points."""

# The cells that record the version, the files and the settings that a report was made with.
VERSION = "ReportVersion"
SOURCE = "ReportSource"
FINGERPRINT = "ReportFingerprint"
SETTINGS = "ReportSettings"
DATA_SOURCE = "ReportData"
DATA_FINGERPRINT = "ReportDataFingerprint"
DATA_OPTIONS = "ReportDataOptions"
DATA_NOTES = "ReportDataNotes"


def of_table(name: str, table: str) -> str:
    """Return the name that says for a table what `name` says for Data, such as ReportColumnsBudget."""
    return name if table == TABLE else f"{name}{table}"


def has(book: Book, name: str) -> bool:
    return (None, name.upper()) in book.model.names
