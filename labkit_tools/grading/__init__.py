"""`labkit grade`. Start reading at folder.py; only worker.py runs students' code."""
