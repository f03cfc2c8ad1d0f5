"""The exercise checker: `check`, `hint`, `use` and `progress`. It has no code for any one lesson.

A check passes through these files, in this order:

| file | what it does |
|---|---|
| `commands` | finds the exercise in the `registry`, which holds each `declaration` |
| `judge` | decides, on a copy of the function that `stand_ins` and `muting` prepare |
| `trial` | tries every case, `comparing` each result with the model's |
| `safe_call` | makes one call, with a time limit, `borrowing` the kernel's output |
| `diagnosis` | says what is wrong |
| `verdict` | holds the result, which `rendering` shows |

`declaration_checks` checks an instructor's exercise, `source` reads a function's code, and
`file_backup` undoes a checked function's changes to files.
"""

from labkit.checker.commands import check, hint, progress, use

__all__ = ["check", "hint", "progress", "use"]
