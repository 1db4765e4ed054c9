"""Reports that read a file for each of several tables."""
