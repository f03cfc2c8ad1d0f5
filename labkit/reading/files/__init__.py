"""`read_digits`: data sets in CSV or IDX files. Start at `digits`."""
