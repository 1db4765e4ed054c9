"""Classifying rows: which are data, which --where keeps, and what sign they have."""
