"""The mark sheet: a CSV that a spreadsheet opens safely, and that takes late rows afterwards."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labkit.checker.registry import all_exercises
from labkit_tools.grading.rows import Row

# Where decimals have a comma, Excel starts a new cell at each semicolon.
FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")
LONGEST_CELL = 30_000  # characters, a little under Excel's limit
LARGEST_SHEET = 50_000_000  # bytes
ENCODING = "utf-8-sig"  # Excel needs the byte order mark to read accents
OWN_HEADINGS = ["file", "total", "out_of", "attempted", "lesson", "notes"]
REPORT_HEADINGS = ["student_name", "student_number", "answered"]
CONTEST_HEADINGS = ["error", "error_low", "error_high"]
HEADINGS = OWN_HEADINGS + REPORT_HEADINGS + CONTEST_HEADINGS


def new_sheet(rows: list[Row], columns: list[str], contest: bool = False) -> bytes:
    extra = REPORT_HEADINGS * any(row.submission.report for row in rows)
    extra += CONTEST_HEADINGS * contest
    header = [OWN_HEADINGS[0], *columns, *OWN_HEADINGS[1:-1], *extra, OWN_HEADINGS[-1]]
    return _csv([header, *(_cells(row, header, columns) for row in rows)]).encode(
        ENCODING, "replace"
    )


@dataclass(frozen=True)
class SavedSheet:
    """A sheet as an instructor has left it. Rows are added after its text, which is kept whole."""

    text: str
    encoding: str
    separator: str
    header: list[str]  # our names for the columns that we know, and "" for the instructor's own
    rows: list[dict[str, str]]  # by those names

    @property
    def columns(self) -> list[str]:
        return [name for name in self.header if name and name not in HEADINGS]

    @property
    def has_contest(self) -> bool:
        return {*CONTEST_HEADINGS} <= {*self.header}

    @cached_property
    def out_of(self) -> dict[str, int]:
        """The highest possible total, by lesson. A spreadsheet may have turned 05 into 5."""
        known = (row for row in self.rows if row.get("out_of", "").isdecimal())
        return {row.get("lesson", "").zfill(2): int(row["out_of"][:9]) for row in known}

    @cached_property
    def _files(self) -> set[str]:
        return {_file_key(row.get("file", "")) for row in self.rows}

    def has_row(self, file: str) -> bool:
        return _file_key(_inert(file)) in self._files

    def with_rows(self, rows: list[Row]) -> bytes:
        ending = match[0] if (match := re.search(r"\r\n|\n|\r", self.text)) else "\r\n"
        comma = self.separator != "," and re.search(r"[;\t]0,\d", self.text)  # as it was saved
        cells = [_cells(row, self.header, self.columns, "," if comma else ".") for row in rows]
        text = self.text + ending * (self.text[-1] not in "\r\n")
        text += _csv(cells, self.separator, ending)
        try:
            return text.encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError:  # a name that the Windows encoding has no letters for
            return text.encode(ENCODING, "replace")


def read_saved_sheet(path: Path) -> SavedSheet:
    if not path.is_file():
        raise ValueError(f"There is no sheet {path} to add to. Name the class's with --output.")
    if path.stat().st_size > LARGEST_SHEET:
        raise ValueError(f"{path} is over {LARGEST_SHEET // 10**6} MB, too large for a mark sheet.")
    content = path.read_bytes()
    encoding: str = json.detect_encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:  # Excel's plain "CSV"
        text, encoding = content.decode("cp1252", "surrogateescape"), "cp1252"
    if content.isascii() and encoding == "utf-8":
        encoding = ENCODING
    known = {_heading_key(name): name for name in [*all_exercises(), *HEADINGS]}
    fault = "no row has the headings `file` and `total`. Put them back, and save it as CSV"
    for separator in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
        try:
            for cells in reader:
                header = [known.get(_heading_key(cell), "") for cell in cells]
                if "file" in header and "total" in header:
                    rows = [dict(zip(header, row, strict=False)) for row in reader]
                    return _checked(SavedSheet(text, encoding, separator, header, rows), path)
        except csv.Error as error:
            if reader.line_num > 1:
                fault = f"its quotation marks do not pair up by line {reader.line_num} ({error})"
    raise ValueError(f"Nothing was added to {path}: {fault}.")


def _checked(sheet: SavedSheet, path: Path) -> SavedSheet:
    if twice := [name for name in sheet.header if name and sheet.header.count(name) > 1]:
        raise ValueError(
            f"Nothing was added to {path}: rename one of its two `{twice[0]}` columns."
        )
    if not (sheet.columns or {"error", "answered"} & {*sheet.header}):
        raise ValueError(
            f"Nothing was added to {path}: none of its columns is an exercise. If the class was "
            "marked with --exercises, give that file again."
        )
    return sheet


def _cells(row: Row, header: list[str], columns: list[str], point: str = ".") -> list[object]:
    values: dict[str, object] = {
        "file": _inert(row.file),
        "lesson": _inert(" ".join(row.lessons)),
        "notes": _inert(" | ".join(row.notes(columns))),
    }
    if row.has_total:
        values |= {name: int(name in row.right) for name in row.exercises}
        values |= {"total": len(row.right), "out_of": len(row.exercises)}
        values["attempted"] = len(row.attempted)
    if report := row.submission.report:
        typed = _inert(report.name), _inert(report.number), report.n_answered
        values |= dict(zip(REPORT_HEADINGS, typed, strict=True))
    if (score := row.marked.score) and score.interval:
        shares = (f"{share:.4f}".replace(".", point) for share in score.interval)
        values |= dict(zip(CONTEST_HEADINGS, shares, strict=True))
    return [values.get(name, "") for name in header]


def _csv(table: Iterable[Iterable[object]], separator: str = ",", ending: str = "\r\n") -> str:
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(table)
    return text.getvalue()


def _heading_key(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip(' "\xa0').casefold())


def _file_key(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip().lstrip("'")).casefold()


def _inert(text: str) -> str:
    return FORMULA_START.sub(r"\1'", re.sub(r"[\x00-\x1f\x7f]", " ", text[:LONGEST_CELL]))
