"""Reading cells as text, numbers, dates and codes."""
