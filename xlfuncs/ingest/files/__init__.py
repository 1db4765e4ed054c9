"""Opening a text file, a workbook or a DataFrame."""
