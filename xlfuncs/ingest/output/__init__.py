"""Adding up the checked rows into datasets, with their notes."""
