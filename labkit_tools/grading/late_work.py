"""What `--add` has to mark, and whether it would be marked as the class was."""

import sys
from dataclasses import replace
from itertools import count

from labkit_tools.grading.outputs import Outputs
from labkit_tools.grading.setup_record import Setup
from labkit_tools.grading.sheet import SavedSheet
from labkit_tools.grading.students import page_name
from labkit_tools.grading.submissions import Submission


def check_marked_alike(saved: SavedSheet, before: Setup, now: Setup) -> None:
    """Raise ValueError unless the options of `now` are those with which the class was marked."""
    if missing := [name for name in before.exercises if name not in now.exercises]:
        files = sorted({before.exercises[name] for name in missing})
        remedy = f"Give {' '.join(f'--exercises {file}' for file in files)} again"
    elif missing := [name for name in before.data if name not in now.data]:
        remedy = f"Give --data {' '.join(missing)} again"
    elif (before.hidden and before.hidden != now.hidden) or (saved.has_contest and not now.hidden):
        remedy = "Give --hidden with the same hidden.csv and train.csv as for the class"
    elif now.hidden and not (before.hidden or "error" in saved.header):
        remedy = "The class was marked without --hidden, so leave it out"
    else:
        return
    raise ValueError(f"Nothing was added. {remedy}, or mark everything again with --overwrite.")


def set_apart_marked(
    submissions: list[Submission], saved: SavedSheet, before: Setup, outputs: Outputs
) -> tuple[list[Submission], list[Submission]]:
    """Those to mark, and those marked before. A changed file is marked as "ada.ipynb (2)"."""

    def was_marked(file: str) -> bool:  # its page remains, even if its row was renamed by hand
        page = outputs.feedback / page_name(file)
        return (
            file in before.marked
            or saved.has_row(file)
            or (page.exists() and page.stat().st_size > 0)
        )

    new, earlier, unknown = [], [], []
    for each in submissions:
        names = (each.file if n == 1 else f"{each.file} ({n})" for n in count(1))
        name = next(n for n in names if not was_marked(n) or before.marked.get(n) == each.digest)
        if was_marked(name):
            earlier.append(replace(each, file=name))
        elif name != each.file and each.file not in before.marked and len(submissions) > 1:
            unknown.append(each)  # no digest was recorded, so a change cannot be detected
        else:
            new.append(replace(each, file=name))
            if name != each.file:  # so that the new row's notes name the earlier version
                earlier.append(each)
    if earlier_count := len(submissions) - len(new) - len(unknown):
        print(f"Left out, because they are unchanged since they were marked: {earlier_count}")
    if unknown:
        print("Left out, because they have a row. If one has changed, add that file alone:")
        for each in unknown:
            print_safely(f"  {each.file}")
    if not new:
        raise ValueError("Nothing was added: each notebook has been marked already.")
    return new, earlier + unknown


def print_safely(text: str) -> None:
    """Print `text` without terminal commands, and with ? for letters that cannot be shown."""
    encoding = sys.stdout.encoding or "utf-8"
    print("".join(filter(str.isprintable, text)).encode(encoding, "replace").decode(encoding))
