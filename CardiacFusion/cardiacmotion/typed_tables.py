"""Tables that users type, or save from a spreadsheet in any locale."""

import csv
import io
import math
import re
import statistics
import unicodedata
from collections.abc import Collection
from pathlib import Path

from cardiacmotion.errors import InputError

MAX_BYTES = 16 * 2**20
_SEPARATORS = "\t;,"
_NOT_DATA = re.compile(r"```\w*|sep=.?")
_SAVE_AS = 'save it as "CSV UTF-8"'

_Rows = list[tuple[int, list[str]]]
"""Each row's line number and cells."""


def read_typed_table(path: Path | str, columns: Collection[str] = ()) -> list[dict[str, str]]:
    """The rows under the header, with its names in lower case. Cells are stripped, and empty rows left out.

    Titles may stand above the header. It is the row that names most of the expected `columns`, or with none of
    them the first of the table's usual width. Raises InputError if the file is no such table.
    """
    path = Path(path)
    text = _text(path)
    readings = [_rows(path, text, separator) for separator in _SEPARATORS]

    def named(cells: list[str]) -> int:
        return sum(cell.lower() in columns for cell in cells)

    def fit(rows: _Rows) -> tuple[int, int]:
        found = max((named(cells) for _, cells in rows), default=0)
        return found, 0 if found else sum(len(cells) > 1 for _, cells in rows)

    rows = max(readings, key=fit)
    if not rows:
        raise InputError(f"{path} is empty.")
    widths = [max(index for index, cell in enumerate(cells) if cell) for _, cells in rows]
    usual = statistics.median_high(widths)
    known = fit(rows)[0] > 0
    top = max(range(len(rows)), key=lambda row: named(rows[row][1]) if known else widths[row] >= usual)
    header = [cell.lower() for cell in rows[top][1]]
    for name in header:
        if name and header.count(name) > 1 and (name in columns or not columns):
            raise InputError(f"{path} has two columns named {name!r}.")
    odd_quotes = text.count('"') % 2
    for line, cells in rows[top + 1 :]:
        if any(cells[len(header) :]):
            raise InputError(f"Line {line} of {path} has more cells than the header; quote a cell with a separator.")
        if odd_quotes and any("\n" in cell for cell in cells):
            raise InputError(f"A quote in {path} is not closed, at or above line {line}.")
    padding = [""] * len(header)
    return [
        {name: cell for name, cell in zip(header, cells + padding, strict=False) if name}
        for _, cells in rows[top + 1 :]
    ]


def typed_number(text: str) -> float:
    """A finite number with a decimal point or comma, and perhaps marks between its thousands.

    A lone point is a decimal point. Raises InputError if it is no number, or may be two, as 1,234 may.
    """
    plain = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", plain):
        raise InputError(f"The comma in {text!r} may mark decimals or thousands; write it with a point, or no mark.")
    grouped = re.fullmatch(r"[+-]?[1-9]\d{0,2}([ ,.'\u2019])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", plain)
    if grouped and (grouped[1] != "." or grouped[2] or grouped[3]):
        plain = plain.replace(grouped[1], "")
    marked = any(char.isdigit() and not char.isdecimal() for char in text)  # a power or a footnote, now a plain digit
    if not marked and re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", plain):
        value = float(plain.replace(",", "."))
        if math.isfinite(value):
            return value
    raise InputError(f"{text!r} is not a number.")


def _text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"The table {path} does not exist.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB for a table.")
    try:
        return unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is a workbook, or text in another encoding than UTF-8; {_SAVE_AS}.") from error


def _rows(path: Path, text: str, separator: str) -> _Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip().strip("\0") for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as a table at line {reader.line_num}; {_SAVE_AS}.") from error
    return [(line, cells) for line, cells in rows if any(cells) and not _NOT_DATA.fullmatch("".join(cells))]
