"""Revenue from any drivers: their effects, how the model learns, its miss on rows it never saw, and a what-if."""

from dataclasses import replace

from xlfuncs.reports.parts import Column, Data, Figure, Input, Template, charts, rules, styles
from xlfuncs.reports.parts.charts import Plot, Scale
from xlfuncs.reports.parts.heading import months_of
from xlfuncs.reports.parts.ranges import UNITS, start_wording
from xlfuncs.reports.parts.samples import sample
from xlfuncs.reports.parts.step_charts import MOST_STEPS, spill_at_foot, step_points
from xlfuncs.reports.parts.styles import AMOUNT, GENERAL, PERCENT, TRUTH
from xlfuncs.reports.parts.summary import Summary, when_checked
from xlfuncs.reports.parts.workings import Workings, shortened

_MOST_DRIVERS = 30
_SHOWN = range(1, 6)
_NAMED = range(1, 4)
_FILTER = "_xlfn._xlws.FILTER"
_SAMPLE = sample("revenue-drivers")
_HOLDOUT = rules.number("a whole number, 1 or more", "AND({0}>=1,{0}=INT({0}))").or_blank()
_OPTIONAL = rules.number().or_blank()


def _driver(number: int, name: str | None, plan: float | None, guess: float | None) -> list[Input]:
    # fmt: off
    return [
        Input(f"Driver{number}", f"Driver {number}", name, "heading", rules.words(255).or_blank(),
              "Optional. A heading on the Data tab."),
        Input(f"Planned{number}", "Its value in the what-if", plan, "its own", _OPTIONAL,
              "A driver with none stays at its latest value."),
        Input(f"Guess{number}", "First guess at its effect", guess, "revenue for each", _OPTIONAL,
              "Where learning starts, or else at 0. It ends in the same place."),
    ]
    # fmt: on


# fmt: off
INPUTS = {
    "The model": [
        Input("Holdout", "Latest rows kept for the test", None, "rows", _HOLDOUT,
              "Optional. Left blank, it is a quarter of the rows, and at least 2."),
        Input("BaseRevenue", "Some revenue needs no driver", "auto", "choice", rules.one_of("auto", "yes", "no"),
              "The intercept. With auto, there is one if the training rows outnumber the drivers by 2 or more."),
        Input("Level", "Chance of landing in a range", 0.9, "percent", rules.LEVEL,
              "At 90%, the truth is under a range one time in twenty, and over it as often.", PERCENT),
        replace(UNITS, label="Units of revenue"),
    ],
    "The what-if, and the first guess": [
        *_driver(1, "Advertising", 50, 2), *_driver(2, "Price", 6, -2), *_driver(3, None, None, None),
    ],
}
# fmt: on

DATA = Data(
    "One row for each period. Keep the Revenue column, and rename, add or delete the others: every column of numbers "
    "is a driver, except Date, Month and Period. Put the oldest row first, or add a Date column.",
    [
        Column("Revenue", rules.number(), sample=_SAMPLE["Revenue"]),
        *(Column(name, sample=_SAMPLE[name], required=False) for name in list(_SAMPLE)[2:]),
    ],
    [
        ("SUMPRODUCT(--ISERROR(Whole))=0", "A cell on the Data tab shows an error. Correct it, or clear it."),
        ("StrayText=0", "On the Data tab, Revenue or a driver holds text. Enter a number there, or leave it blank."),
        (
            f"AND(DriverCount>=1,DriverCount<={_MOST_DRIVERS})",
            f"The Data tab must have from 1 to {_MOST_DRIVERS} columns of numbers beside Revenue.",
        ),
        ("OR(DatedRows=0,DatedRows=RowsUsed)", "On the Data tab, only some rows have a date. Give each row one."),
        (
            "TrainingRows>=DriverCount+HasBase",
            "Too few complete rows are left to learn from after the test. Add rows, drop a driver or lower Holdout.",
        ),
    ],
    others="number",
)

RESULTS = {
    "TrainingError": "The average miss (MAE) on the rows that the model learned from.",
    "TestError": "The average miss on the latest rows, which it never saw. This is the one to believe.",
    "WhatIfTested": "Revenue in the what-if, from the model that was tested.",
    "WhatIf": "Revenue in the what-if, once the model has learned from every row.",
    "WhatIfLow": "The low end of its equal-tailed range.",
    "WhatIfHigh": "The high end of that range.",
}

NOTES = {
    "The figures": "Those that the template starts with are invented. The Inputs and Data tabs have those used here.",
    "The model": "Revenue is each driver times its effect, added up, by least squares. It is first fitted without the "
    "latest rows and tested on them, and then fitted again on every row. A row with a blank is left out.",
    "The ranges": "Where several periods in a row miss on the same side, the ranges allow for it. The what-if's range "
    "is then for any of the next 12 periods.",
    "The order": "Drivers are ranked by their effect times their usual swing (standard deviation). The Summary shows "
    f"the first {len(_SHOWN)}, and the Workings tab has them all.",
    "When it misleads": "An effect is not a cause: if you advertise in the months that sell best anyway, advertising "
    "takes the credit. Drivers that move together get wide ranges.",
}


def build() -> bytes:
    """Return the template."""
    template = Template(
        "What drives our revenue?",
        "Learns what each driver adds to revenue, tests that on periods it never saw, and tries a what-if.",
        INPUTS,
        DATA,
    )
    tab = template.workings
    _list_effects(tab)
    _fit(tab)
    _count(tab)
    tab.end_printing()
    _read(tab)
    _rank(tab)
    _word(tab)
    _summarise(template.summary, tab)
    _teach(template.lesson("Learning", "How does the model learn?"), tab)
    steps = f"LEARNING_STEPS(TrainingY,LearningX,{_columns('Guesses', 'IsLearned')},1,{MOST_STEPS - 2})"
    spill_at_foot(tab, {"Learning": tab.when_valid(f"INDEX({steps},0,DriverCount+HasBase+2)")})
    useful = f'{shortened("TopName1", "20")}&" matters most. Expect the model to miss by "&TestText&InUnits&"."'
    useless = '"These drivers fail the test: they miss by "&TestText&", and a plain average by "&PlainText&"."'
    period = f'IF(DatedRows=0,"",{months_of("Stamps")})'
    return template.finish(f"=IF(TestError<PlainError,{useful},{useless})", RESULTS, NOTES, period=period)


def _read(tab: Workings) -> None:
    """Find the drivers without naming a column, so that the table may have any."""
    tab.section("Lists over the Data tab, its headings included")
    drivers, learned = _columns(_blanks_as_text("Whole"), "IsDriver"), _columns("WithBase", "IsLearned")
    revenues = _blanks_as_text("Revenues")
    for name, label, expression in [
        ("Whole", "The table", "Data[[#Headers],[#Data]]"),
        ("Headings", "Each column's heading", "TRIM(INDEX(Whole,1,0))"),
        ("Across", "Each column's place", "COLUMN(Whole)-MIN(COLUMN(Whole))+1"),
        ("Place", "Each row's place", "ROW(Data[[#Headers],[#Data],[Revenue]])-ROW(Data[[#Headers],[Revenue]])"),
        ("Revenues", "Each row's revenue", "Data[[#Headers],[#Data],[Revenue]]"),
        ("Filled", "1 for a cell with a number", "--(ISNUMBER(Whole)+ISLOGICAL(Whole)>0)"),
        ("Numbers", "That number, or else 0", "IF(Filled,--Whole,0)"),
        ("IsRevenue", "1 for the column of revenue", '--(Headings="Revenue")'),
        ("IsDate", "1 for a column of periods", '(Headings="Date")+(Headings="Month")+(Headings="Period")'),
        ("Qualifies", "1 for another column with a number", "(MMULT(TRANSPOSE(Place),Filled)>0)*(IsRevenue+IsDate=0)"),
        ("IsDriver", "The same, once they are listed below", "COUNTIF(DriverColumns,Across)"),
        ("Complete", "1 for a row with no gap", "ISNUMBER(Revenues)*(MMULT(Filled,TRANSPOSE(IsDriver))=DriverCount)"),
        ("Stamps", "The column of dates", "INDEX(Whole,0,MAX(1,DateColumn))"),
        ("Dates", "Each row's date, or 0", "IF(ISNUMBER(Stamps)*(DateColumn>0),INT(Stamps),0)"),
        ("Turns", "A complete row's turn, by date and place", "Complete*(Dates*ROWS(Revenues)+Place)"),
        (
            "Queue",
            "Headings, then turns, then other rows",
            "IF(Complete+(Place=0),Dates*ROWS(Revenues)+Place,LastTurn+1)",
        ),
        ("AllY", "Revenue, oldest first", _oldest(revenues, "RowsUsed")),
        ("AllX", "The drivers, likewise", _oldest(drivers, "RowsUsed")),
        ("TrainingY", "Revenue, without the test rows", _oldest(revenues, "TrainingRows")),
        ("TrainingX", "The drivers, likewise", _oldest(drivers, "TrainingRows")),
        ("IsLearned", "1 for a column that learning uses", "IsDriver+HasBase*IsRevenue"),
        ("WithBase", "The table, with 1 for revenue", f"IF(IsRevenue*(Place>0),1,{_blanks_as_text('Whole')})"),
        ("LearningX", "What it learns from", _oldest(learned, "TrainingRows")),
        ("Guesses", "Each column's first guess", "+".join(f"(Across=Named{n})*N(Guess{n})" for n in _NAMED)),
        ("Latest", "Each column's latest value", "MMULT(TRANSPOSE(--(Turns=LastTurn)),Numbers)"),
        ("Plans", "Each column's value in the what-if", _plans()),
        ("PlanX", "The drivers' values alone", _columns("Plans", "IsDriver")),
    ]:
        tab.named_list(name, label, expression)


def _count(tab: Workings) -> None:
    tab.section("The data")
    tab.step("DriverCount", "Drivers", "{=SUM(Qualifies)}", GENERAL)
    stray = '{=SUM(IF(ISTEXT(Whole),(TRIM(Whole)<>"")*(Place>0)*(IsDriver+IsRevenue),0))}'
    tab.step("StrayText", "Cells with text among the numbers", stray, GENERAL)
    tab.step("RowsUsed", "Complete rows", "{=SUM(Complete)}", GENERAL)
    started = "{=SUM(--(MMULT(Filled,TRANSPOSE(IsDriver+IsRevenue))>0))-RowsUsed}"
    tab.step("RowsLeft", "Rows left out for a gap", started, GENERAL)
    # A Month or a Period may be a number that starts again each year, which says nothing of the order.
    dated = "{=MAX(Across*IsDate*(MMULT(TRANSPOSE(Place),--(Numbers>=DATE(1950,1,1)))>0))}"
    tab.step("DateColumn", "Column with dates, or 0", dated, GENERAL)
    tab.step("DatedRows", "Complete rows with a date", "{=SUM(Complete*(Dates>0))}", GENERAL)
    tab.step("LastTurn", "Turn of the latest", "{=MAX(Turns)}", GENERAL)
    tab.step("TestRows", "Rows kept for the test", "=IF(ISNUMBER(Holdout),Holdout,MAX(2,INT(RowsUsed/4)))", GENERAL)
    tab.step("TrainingRows", "Rows to learn from", "=RowsUsed-TestRows", GENERAL)
    base = '=IF(TRIM(BaseRevenue)="auto",TrainingRows>=DriverCount+2,TRIM(BaseRevenue)="yes")'
    tab.step("HasBase", "The model has a base revenue", base, TRUTH)
    for number in _NAMED:
        column = f"{{=MAX(Across*IsDriver*(Headings=TRIM(Driver{number})))}}"
        tab.step(f"Named{number}", f"Column of driver {number}, or 0", column, GENERAL)


def _blanks_as_text(cells: str) -> str:
    """Return an expression that turns blanks into empty text, since Office.js passes both blank and 0 as 0."""
    return f'IF({cells}="","",{cells})'


def _oldest(block: str, rows: str) -> str:
    return f"{_FILTER}(_xlfn.SORTBY({block},Queue),Place<={rows})"


def _columns(block: str, kept: str) -> str:
    return f"TRANSPOSE({_FILTER}(TRANSPOSE({block}),TRANSPOSE({kept})))"


def _plans() -> str:
    chosen = "".join(f"IF((Across=Named{number})*ISNUMBER(Planned{number}),N(Planned{number})," for number in _NAMED)
    return f"{chosen}Latest{')' * len(_NAMED)}"


def _fit(tab: Workings) -> None:
    tab.section("The test")
    for name, label, row in [
        ("TrainingError", "Average miss in training", 2),
        ("TestError", "Average miss in the test", 3),
    ]:
        tab.step(name, label, tab.when_valid(f"INDEX(REGRESSION_TEST(AllY,AllX,TestRows,HasBase),{row},3)"))
    tab.step("TestTurn", "Turn of the first test row", f"{{{tab.when_valid('LARGE(Turns,TestRows)')}}}", GENERAL)
    tab.step("PlainAverage", "Average revenue in training", '{=AVERAGE(IF(Complete*(Turns<TestTurn),Revenues,""))}')
    plain = '{=AVERAGE(IF(Turns>=TestTurn,ABS(Revenues-PlainAverage),""))}'
    tab.step("PlainError", "Its average miss in the test", plain)
    tab.step("Negligible", "A miss too small to show", "{=MAX(Complete*IsRevenue*ABS(Numbers))/10^9}", GENERAL)

    tab.section("The what-if")
    tested = tab.when_valid("INDEX(REGRESSION_PREDICT(TrainingY,TrainingX,PlanX,HasBase),2,1)")
    tab.step("WhatIfTested", "Revenue, from the model as tested", tested)
    for column, (end, label) in enumerate([("", "From every row"), ("Low", "Low end"), ("High", "High end")], start=1):
        outcome = f"INDEX(REGRESSION_PREDICT(AllY,AllX,PlanX,HasBase,Level),2,{column})"
        tab.step(f"WhatIf{end}", label, tab.when_valid(outcome))
    sides = (f"(MMULT(TRANSPOSE(Complete),--(Numbers{side}Plans))=0)" for side in ("<=", ">="))
    tab.step("Outside", "Drivers planned outside their past values", f"{{=SUM(IsDriver*({'+'.join(sides)}))}}", GENERAL)
    unknown = "+".join(f'(TRIM(Driver{number})<>"")*(Named{number}=0)' for number in _NAMED)
    tab.step("Unknown", "Named drivers that the data lacks", f"={unknown}", GENERAL)


def _list_effects(tab: Workings) -> None:
    tab.section("The effects from every row with their ranges, and last those from the training rows")
    rows = _MOST_DRIVERS + 1
    tab.put(0, tab.when_valid("REGRESSION(AllY,AllX,HasBase,Level)"), styles.HEADING)
    for column in range(1, 4):
        tab.put(column, None, styles.NUMBER_HEADING)
    tab.put(4, tab.when_valid("INDEX(REGRESSION(TrainingY,TrainingX,HasBase),0,2)"), styles.NUMBER_HEADING)
    tab.next_row()
    tab.define("Effects", tab.address(0, span=5, rows=rows))
    tab.highlight(tab.address(0, span=5, rows=rows), f'$B{tab.row}=""', styles.SPARE)
    for _ in range(rows):
        tab.table_row(None, [None] * 4, [AMOUNT] * 4)


def _rank(tab: Workings) -> None:
    tab.section("The drivers, by the swing in revenue that goes with each")
    tab.headings("Driver", "Column", "Swing", "Rank", "What-if")
    for index, name in enumerate(["DriverColumns", "Swings", "Ranks", "PlanValues"], start=1):
        tab.define(name, tab.address(index, rows=_MOST_DRIVERS))
    first = tab.address(2)
    for number in range(1, _MOST_DRIVERS + 1):
        driver, column, swing = map(tab.address, range(3))
        spare = f"{driver}>DriverCount"
        spread = f'STDEV(IF(Complete,INDEX(Whole,0,{column})*1,""))'
        contents = [
            f'{{=IF({spare},0,SMALL(IF(Qualifies,Across,""),{driver}))}}',
            f"{{=IF({spare},0,ABS(INDEX(Effects,{driver},2))*{spread})}}",
            f"=SUMPRODUCT(--(Swings>{swing}))+SUMPRODUCT(--({first}:{swing}={swing}))",
            f"{{=IF({spare},0,SUM((Across={column})*Plans))}}",
        ]
        tab.table_row(number, contents, [GENERAL, AMOUNT, GENERAL, AMOUNT])


def _word(tab: Workings) -> None:
    start_wording(tab)
    tab.step("LevelText", "Chance of landing in a range", '=IF(ISNUMBER(Level),ROUND(100*Level,4)&"%","The")')
    for rank in _SHOWN:
        tab.step(f"TopDriver{rank}", f"Driver in place {rank}", f"=MATCH(MIN({rank},DriverCount),Ranks,0)", GENERAL)
        tab.step(f"TopName{rank}", "Its name", f"=INDEX(Effects,TopDriver{rank},1)")
    tab.amount_headings()
    for name in ("Training", "Test", "Plain"):
        tab.amount_text(f"{name}Text", f"{name} error", f"{name}Error", negligible="Negligible")
    for end in ("", "Tested", "Low", "High"):
        tab.amount_text(f"WhatIf{end}Text", f"What-if {end.lower()}", f"WhatIf{end}", negligible="Negligible")
    tab.amount_text("BaseText", "Base revenue", "N(INDEX(Effects,DriverCount+1,2))", negligible="Negligible")
    for rank in _SHOWN:
        for column, name in enumerate(["Effect", "Low", "High", "Tested"], start=2):
            effect = f"INDEX(Effects,TopDriver{rank},{column})"
            tab.amount_text(f"Top{name}{rank}", f"{name}, place {rank}", effect, negligible="Negligible/1000")
        tab.amount_text(f"TopPlan{rank}", f"What-if, place {rank}", f"INDEX(PlanValues,TopDriver{rank})")


def _teach(page: Summary, tab: Workings) -> None:
    tab.section("The chart of the learning")
    tab.step("LastStep", "Steps that learning took", tab.when_valid("COUNT(Learning)-1"), GENERAL)
    learns = '="It learns in "&LastStep&IF(LastStep=1," step"," steps")'
    title, across = tab.caption("Title", learns, "No chart yet"), tab.caption("Axis", '="Step"', " ")
    tab.chart_unit("StepUnit", "MAX(Learning)")
    up = tab.caption("Scale", '="Average miss"&StepUnitText', " ")
    steps, misses = step_points(tab, "LastStep", {"Average miss": "=INDEX(Learning,{0}+2)/StepUnit"}, AMOUNT)
    plot = Plot("Average miss", misses, look="dotted line")
    learning = charts.scatter(title, steps, [plot], Scale(GENERAL, across, least=0), Scale(title=up, least=0))
    page.charts(learning)
    page.sentence("From a first guess, each step moves the effects so as to fit the training rows better.")
    page.end_printing()


def _draw(page: Summary, tab: Workings) -> None:
    tab.section("The chart of the test")
    tab.chart_unit("BarUnit", "MAX(TestError,PlainError)")
    tall = tab.caption("Scale", '="Average miss"&BarUnitText', " ")
    beats = '=IF(TestError<PlainError,"It beats","It does not beat")&" a plain average"'
    title = tab.caption("Title", beats, "No chart yet")
    tab.headings("Bar", "Average miss")
    labels, errors = (tab.reference(tab.address(column, rows=3)) for column in range(2))
    for name, label in [("Training", "Training"), ("Test", "Test"), ("Plain", "Plain")]:
        tab.table_row(f'="{label}: "&{name}Text', [f"=IF({name}Error>Negligible,{name}Error/BarUnit,0)"], [AMOUNT])
    page.charts(charts.bars(title, labels, [Plot("Average miss", errors)], Scale(title=tall, least=0)), rows=12)


def _summarise(page: Summary, workings: Workings) -> None:
    page.figures(
        Figure('="Training error"&InUnits', "=TrainingText", '="on the "&TrainingRows&" rows it learned from"'),
        Figure('="Test error"&InUnits', "=TestText", '="on the latest "&TestRows&", which it never saw"'),
        Figure('="What-if revenue"&InUnits', "=WhatIfText", '=LevelText&" range "&WhatIfLowText&" to "&WhatIfHighText'),
    )
    _draw(page, workings)
    page.section("What one more of each driver adds to revenue")
    base = 'IF(HasBase,"Base revenue, with every driver at 0, is "&BaseText&".","The model has no base revenue.")'
    more = f'IF(DriverCount>{len(_SHOWN)}," All "&DriverCount&" drivers are on the Workings tab.","")'
    page.sentence(f'={base}&{more}&IF(RowsLeft>0," Rows left out for a gap: "&RowsLeft&".","")')
    headings = ["Driver", "As tested", "From every row", '=LevelText&" range"', "What-if"]
    page.table([3, 2, 2, 3, 2], headings, *map(_effect_row, _SHOWN))
    page.spare_rows(len(_SHOWN))
    page.section("The what-if")
    page.sentence(
        '="The model as tested gives "&WhatIfTestedText&". Fitted again on every row, it gives "&WhatIfText&"."'
    )
    inside = 'IF(Outside=0,"Every driver stays within its past values.","It goes beyond past values, so take care.")'
    page.sentence(f'={inside}&IF(Unknown>0," A driver named on the Inputs tab is not in the data, and is ignored.","")')
    page.section("What would reverse the finding, and what knowing more is worth")
    page.sentence(
        '="The drivers help only if they miss by less than a plain average of revenue, which misses by "&PlainText&"."'
    )
    unsure = 'SUMPRODUCT((INDEX(Effects,0,3)<0)*(INDEX(Effects,0,4)>0)*(INDEX(Effects,0,1)<>"Intercept"))'
    more = f'"More rows could settle the direction of "&{unsure}&" of the effects, whose range spans 0."'
    page.sentence(f'=IF({unsure}=0,"No range spans 0, so more rows are unlikely to turn an effect around.",{more})')


def _effect_row(rank: int) -> list[str]:
    texts = [
        shortened(f"TopName{rank}", "12"),
        f"TopTested{rank}",
        f"TopEffect{rank}",
        f'TopLow{rank}&" to "&TopHigh{rank}',
        f"TopPlan{rank}",
    ]
    name, *figures = (f'=IF(DriverCount<{rank},"",{text})' for text in texts)
    return [when_checked(name), *figures]
