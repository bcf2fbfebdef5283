"""Small text tables as people, spreadsheets and other programs save them."""

import csv
import io
import math
import re
import unicodedata
from dataclasses import dataclass

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, decoded, read_bytes

# Commas come last because beside any other separator they are decimal commas.
_SEPARATORS = "\t;|,"
_LINES_TO_SNIFF = 50
# A spreadsheet's `#N/A` or `#REF!` is a cell, and Excel's `sep=;` line is not.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])|sep=.$")
_DECIMAL_COMMAS_BETWEEN_SPACES = re.compile(r"\s*\d+(,\d+)? +\d+,\d+ +[^,]")


@dataclass(frozen=True, slots=True)
class Row:
    """One line's cells, stripped, without the empty ones at either end."""

    line: int
    cells: list[str]

    def error(self, cause: str) -> ChordpathError:
        return ChordpathError(f"line {self.line}: {cause}")


def read_rows(path: PathName) -> list[Row]:
    """The rows that hold anything. Lines that start with `#` are comments.

    Cells are separated by tabs, semicolons, bars, commas or spaces, whichever most lines use.
    """
    with errors_for_file(path):
        text = io.StringIO(decoded(read_bytes(path)), newline=None)
    lines = ["" if _COMMENT.match(line) else line.rstrip("\n") for line in text]
    separator = _separator([line.strip() for line in lines if line.strip()])
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with errors_for_file(path):
        try:
            rows = [Row(reader.line_num, _trimmed(cells)) for cells in reader]
        except csv.Error as error:
            raise ChordpathError(f"line {reader.line_num}: {error}") from error
    return [row for row in rows if row.cells]


def number(cell: str) -> float | None:
    """The finite number in a cell, with a decimal point or comma; None for anything else."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _separator(lines: list[str]) -> str:
    sample = lines[-_LINES_TO_SNIFF:]  # the end, because titles and headers come first
    if any(_DECIMAL_COMMAS_BETWEEN_SPACES.match(line) for line in sample):
        return " "
    for separator in _SEPARATORS:
        if 2 * sum(separator in line for line in sample) >= len(sample):
            return separator
    return " "


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    filled = [index for index, cell in enumerate(cells) if cell]
    return cells[filled[0] : filled[-1] + 1] if filled else []
