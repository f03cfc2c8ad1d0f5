"""`labkit grade`. Start reading at `folder`. Students' code runs only in the worker's kernel.

| step | files |
|---|---|
| reading the work | `collecting`, `students`, `submissions`, `cells`, `parts`, `reports` |
| running a notebook | `marking`, `running`, `supervisor`, `sandbox` |
| inside the sandbox | `worker`, `in_kernel` |
| checking what comes out of it | `replies`, `cell_outputs`, `private`, `contest` |
| the class as a whole | `results`, `rows`, `likeness`, `functions`, `ranking` |
| writing | `outputs`, `sheet`, `setup_record`, `pages`, `written`, and `../templates/pages` |
"""
