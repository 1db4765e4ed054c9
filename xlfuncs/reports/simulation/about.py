"""The About tab of a workbook of results, and the stamp on its pages."""

from collections.abc import Mapping, Sequence

from openpyxl import Workbook

from xlfuncs.reports.model_run import ModelRun
from xlfuncs.reports.parts import styles
from xlfuncs.reports.simulation.sheets import Values
from xlfuncs.version import __version__
from xlfuncs.workbook import report_names as names


def stamp(job: ModelRun) -> str:
    """Return the line at the foot of a page that says what it was made from."""
    return f"Made with xlfuncs {__version__}. Source: {job.model.name}, SHA-256 {job.fingerprint[:12]}."


def about_tab(
    book: Workbook,
    job: ModelRun,
    again: str,
    problems: Sequence[str],
    notes: Sequence[str],
    terms: Mapping[str, str],
    facts: Sequence[tuple[str, str, str]],
) -> None:
    """Add the tab. `again` words how to repeat the run. Each of its `facts` has a label, a text and a defined name."""
    tab = Values(book, "About", [24, 78])
    tab.title("About", f"This workbook holds values only. To try other figures, change the model and {again}.")
    for heading, lines in ("Problems", problems), ("About this run", notes):
        if lines:
            tab.section(heading)
        for line in lines:
            tab.line(line, styles.LABEL)
    tab.section("How to read it")
    for term, meaning in terms.items():
        tab.cells((term, styles.TERM), (meaning, styles.LABEL))
    tab.section("What made it")
    for label, text, name in [
        ("xlfuncs version", __version__, names.VERSION),
        ("Source", job.model.name, names.SOURCE),
        ("SHA-256 of the source", job.fingerprint, names.FINGERPRINT),
        *facts,
        ("Set for this run", job.settings, names.SETTINGS),
    ]:
        tab.define(name, tab.address(1))
        tab.cells((label, styles.TERM), (text, styles.LABEL))
