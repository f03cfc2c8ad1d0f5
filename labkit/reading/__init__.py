"""Files and pictures to arrays.

| start at | for | its steps |
|---|---|---|
| `mnist` | `load_mnist` | |
| `digits` | `read_digits` | `idx`, `csv_*`, `pixel_checks` |
| `picture` | `read_picture` | `picture_*` |
| `sheet` | `read_sheet` | `sheet_*`, on the paper and marks of `picture_*` |

`refusals` has a notebook show their errors as a sentence.
"""
