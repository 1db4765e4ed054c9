"""Matching a file's columns to those of the workbook's table."""
