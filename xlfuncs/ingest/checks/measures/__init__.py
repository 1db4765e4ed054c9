"""Checking that the values of a column are parts of one measure, and so may be added up."""
