"""The one pass over a file's rows, and the sums that it gathers."""
