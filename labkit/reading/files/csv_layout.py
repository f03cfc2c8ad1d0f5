"""Work out from the top of a CSV file where the data starts and what each column holds."""

import re
from dataclasses import dataclass
from numbers import Integral

from labkit._engine.language import Sentence, refusal, say
from labkit.reading.files.pixel_checks import is_square
from labkit.reading.refusals import NoSuchColumn

Line = tuple[int, str]  # its number in the file, and its text

DELIMITERS = "\t;|, "  # the comma comes late because it may be a decimal mark
LABEL_NAMES = {"label", "labels", "class", "target", "digit", "category", "y"}
IGNORED_NAMES = re.compile(
    r"(image|file)?[ _]?(id|index|path)?|file[ _]?name|total|writer|unnamed: 0"
)
ASK_COLUMN = Sentence("Pass label_column=0 if the labels come first, or label_column=-1 if last.")


@dataclass
class Layout:
    delimiter: str
    width: int
    width_line: int  # the table's first line, which showed the width
    has_header: bool
    label: int | None
    label_is_named: bool  # by the caller, or by a name such as "label"
    label_is_assumed: bool  # the first column is taken as the labels only by convention
    pixels: list[int]  # their columns, in the order of the image


def find_layout(top: list[Line], label_column: int | str | None) -> Layout:
    """Describe a file, given its first lines that are not blank."""
    numeric = next((line for line in top if _is_mostly_numbers(_cells(line[1]))), None)
    if numeric is None:
        raise refusal("no row of numbers is near its top. Put one image in each row.")
    delimiter = _delimiter(numeric[1])
    half_width = numeric[1].count(delimiter) // 2
    # Narrow lines above the table are titles.
    number, text = next(line for line in top if line[1].count(delimiter) >= half_width)
    cells = _cells(text, delimiter)
    has_header = number < numeric[0] or _is_numbered_header(cells, number)
    names = [cell.lstrip("# ").lower() for cell in cells] if has_header else []

    width = len(cells)
    label = _named_label(names) if label_column is None else _column(label_column, names, width)
    ignored = {i for i, name in enumerate(names) if IGNORED_NAMES.fullmatch(name)}
    kept = [i for i in range(width) if i != label and i not in ignored]
    numbered = [i for i in kept if names and re.search(r"\d", names[i])]
    named, assumed = label is not None, False
    if label is None and is_square(len(kept) - 1):
        # Pixels' names are numbered, so a single name without a number is the label's.
        plain = sorted(set(kept) - set(numbered))
        label, assumed = (plain[0], False) if len(plain) == 1 else (kept[0], True)
        kept.remove(label)
    elif label is not None and is_square(len(numbered)):
        kept = numbered  # whatever else there is, such as the writer's name, is left out
    if not is_square(len(kept)):
        raise refusal(
            "line {line} has {width} cells, and {n} pixels make no square image. A row needs "
            "side × side pixels (784 for 28 × 28) and at most one label.",
            line=number,
            width=width,
            n=len(kept),
        )
    pixels = _in_image_order(kept, names) if names else kept
    return Layout(delimiter, width, number, has_header, label, named, assumed, pixels)


def as_number(cell: str) -> float:
    """The value of a cell such as 12, 12.0 or 12,0; NaN if it is not a number."""
    try:  # without the replacement, `float` would read 1_0 as 10
        return float(cell.replace(",", ".").replace("_", "?"))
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
    run = range(counts[0], counts[0] + len(counts))
    if counts[0] > 1 or counts not in (list(run), sorted(run, key=str)):
        return False
    if run[-1] <= 255 and len(counts) == len(cells):
        raise refusal(
            "line {line} counts up, so it could be column names or an image. Delete it if it is "
            "names; if it is an image, add a line of names above it.",
            line=line_number,
        )
    return True


def _in_image_order(columns: list[int], names: list[str]) -> list[int]:
    """Undo a shuffle such as pixel1, pixel10, … or 1x1, 1x10, …, which sorting by name leaves."""
    if len({re.sub(r"\d+", "0", names[i]) for i in columns}) > 1:
        return columns
    place = {i: [int(number) for number in re.findall(r"\d+", names[i])] for i in columns}
    if sorted(columns, key=lambda i: place[i][::-1]) == columns:  # as in x0y0, x1y0, …
        return columns
    step = -1 if re.fullmatch(r"x\d+_?y\d+", names[columns[0]]) else 1
    return sorted(columns, key=lambda i: place[i][::step])


def _named_label(names: list[str]) -> int | None:
    found = [name for name in names if name in LABEL_NAMES]
    if len(found) > 1:
        raise refusal("the columns {names} all look like labels. Keep one.", names=found)
    return names.index(found[0]) if found else None


def _column(wanted: int | str, names: list[str], width: int) -> int:
    if isinstance(wanted, str) and wanted.strip().lower() in names:
        return names.index(wanted.strip().lower())
    if isinstance(wanted, Integral) and -width <= int(wanted) < width:
        return int(wanted) % width
    raise NoSuchColumn(say("there is no column {name!r}. {advice}", name=wanted, advice=ASK_COLUMN))
