"""Work out from the top of a CSV file where the data starts and what each column holds."""

import re
from dataclasses import dataclass
from numbers import Integral

from labkit.reading.pixels import is_square

Line = tuple[int, str]  # its number in the file, and its text

DELIMITERS = "\t;|, "  # the comma comes late because it may be a decimal mark
LABEL_NAMES = {"label", "labels", "class", "target", "digit", "category", "y"}
ROW_NUMBER_NAMES = {"", "id", "index", "imageid", "unnamed: 0"}
ASK_FOR_COLUMN = "Pass label_column=0 if the labels come first, or label_column=-1 if last."


@dataclass
class Layout:
    first_line: int  # of the data
    delimiter: str
    width: int
    width_line: int  # the line that showed the width
    has_header: bool
    label: int | None
    label_is_assumed: bool  # nothing but custom says that the labels come first
    not_pixels: list[int]  # the label's column and any that are left out, from right to left
    pixel_order: list[int] | None  # if the header shows that the pixels are shuffled


def find_layout(top: list[Line], label_column: int | str | None) -> Layout:
    """Describe a file, given its first lines that are not blank."""
    numeric = next((line for line in top if _is_mostly_numbers(_cells(line[1]))), None)
    if numeric is None:
        raise ValueError("no row of numbers was found. A CSV file needs one image in each row.")
    delimiter = _delimiter(numeric[1])
    half_width = numeric[1].count(delimiter) // 2
    # Narrow lines above the table are titles.
    number, text = next(line for line in top if line[1].count(delimiter) >= half_width)
    cells = _cells(text, delimiter)
    has_header = number < numeric[0] or _is_numbered_header(cells, number)
    names = [cell.lstrip("# ").lower() for cell in cells] if has_header else []

    width = len(cells)
    label = _named_label(names) if label_column is None else _column(label_column, names, width)
    kept = [i for i in range(width) if i != label and not (names and names[i] in ROW_NUMBER_NAMES)]
    numbered = [i for i in kept if names and re.search(r"\d", names[i])]
    assumed = False
    if label is None and is_square(len(kept) - 1):
        # Pixels' names are numbered, so a single name without a number is the label's.
        plain = sorted(set(kept) - set(numbered))
        label, assumed = (plain[0], False) if len(plain) == 1 else (kept[0], True)
        kept.remove(label)
    elif label is not None and is_square(len(numbered)):
        kept = numbered  # whatever else there is, such as the writer's name, is left out
    if not is_square(len(kept)):
        raise ValueError(
            f"line {number} has {width} cells, and {len(kept)} pixels make no square "
            "image. A row needs side × side pixels (784 for 28 × 28) and at most one label."
        )
    return Layout(
        first_line=number + has_header,
        delimiter=delimiter,
        width=width,
        width_line=number,
        has_header=has_header,
        label=label,
        label_is_assumed=assumed,
        not_pixels=sorted(set(range(width)) - set(kept), reverse=True),
        pixel_order=_order([names[i] for i in kept if names]),
    )


def as_number(cell: str) -> float:
    """The value of a cell such as 12, 12.0 or 12,0; NaN if it is not a number."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return float("nan")


def _delimiter(text: str) -> str:
    return next((mark for mark in DELIMITERS if mark in text), ",")


def _cells(text: str, delimiter: str | None = None) -> list[str]:
    return [cell.strip() for cell in text.split(delimiter or _delimiter(text))]


def _is_mostly_numbers(cells: list[str]) -> bool:
    values = [as_number(cell) for cell in cells if cell]
    return 2 * sum(value == value for value in values) > len(values)


def _is_numbered_header(cells: list[str], line_number: int) -> bool:
    """Whether the cells count 0, 1, 2, …, as pandas names columns that have no name."""
    counts = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    if not is_square(len(counts)) and not is_square(len(counts) - 1):
        return False
    if counts[0] > 1 or counts != list(range(counts[0], counts[0] + len(counts))):
        return False
    if counts[-1] <= 255 and len(counts) == len(cells):
        raise ValueError(
            f"line {line_number} counts up to {counts[-1]}, so it could be column names or an "
            "image. Delete it if it is names; if it is an image, add a line of names above it."
        )
    return True


def _order(names: list[str]) -> list[int] | None:
    """Undo a shuffle such as pixel0, pixel1, pixel10, …, which sorting by name leaves behind."""
    parts = [re.split(r"(\d+)", name) for name in names]
    if any(len(part) != 3 or part[::2] != parts[0][::2] for part in parts):
        return None
    order = sorted(range(len(names)), key=lambda i: int(parts[i][1]))
    return None if order == sorted(order) else order


def _named_label(names: list[str]) -> int | None:
    found = [i for i, name in enumerate(names) if name in LABEL_NAMES]
    if len(found) > 1:
        raise ValueError(f"the columns {[names[i] for i in found]} all look like labels. Keep one.")
    return found[0] if found else None


def _column(wanted: int | str, names: list[str], width: int) -> int:
    if isinstance(wanted, str) and wanted.strip().lower() in names:
        return names.index(wanted.strip().lower())
    if isinstance(wanted, Integral) and -width <= int(wanted) < width:
        return int(wanted) % width
    raise ValueError(f"there is no column {wanted!r}. {ASK_FOR_COLUMN}")
