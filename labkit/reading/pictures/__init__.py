"""`read_picture` starts at `picture`, and `read_sheet` at `sheet`. They share the other files."""
