"""Files that have actuals and budgets in separate rows, labelled in a column such as Scenario."""
