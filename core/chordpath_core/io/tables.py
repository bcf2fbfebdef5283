"""Text tables as people, spreadsheets and other programs save them."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, decoded, read_bytes

# Commas come last because beside any other separator they are decimal commas.
_SEPARATORS = "\t;|,"
_LINES_TO_SNIFF = 50
# Enough for a label on each frame of twelve hours of NNLS chroma. Every cell becomes an object.
_MOST_LINES, _MOST_BYTES = 1_000_000, 32 * 2**20
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|\Z)")
# A spreadsheet's `#N/A` or `#REF!` is a cell, and Excel's `sep=;` line is not.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])|sep=.$")
_DECIMAL_COMMAS_BETWEEN_SPACES = re.compile(r"\s*\d+(,\d+)? +\d+,\d+ +[^,]")
# The comma in C:7(b9,13) separates nothing. While cells are split, a zero byte stands in for it.
_BRACKETED = re.compile(r'\([^()"]*\)')
_CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):(\d\d(?:[.,]\d+)?)")
_TITLE_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@dataclass(frozen=True, slots=True)
class Row:
    """One line's cells, stripped, without the empty ones at either end."""

    line: int
    cells: list[str]

    def error(self, cause: str) -> ChordpathError:
        return ChordpathError(f"line {self.line}: {cause}")

    def title_words(self, column: int) -> list[str]:
        """The words of a header's cell, as in "Start (s)", "start_time" or "startTime"."""
        return [word.lower() for word in _TITLE_WORD.findall(self.cells[column])]

    def column(self, titles: Sequence[str]) -> int | None:
        """Of a header, the column whose title holds one of these words; earlier words first."""
        words = [self.title_words(column) for column in range(len(self.cells))]
        return next((n for title in titles for n, own in enumerate(words) if title in own), None)


def read_rows(path: PathName) -> list[Row]:
    """The rows of a file, as `parse_rows` gives them."""
    with errors_for_file(path):
        return list(parse_rows(read_bytes(path, _MOST_BYTES)))


def parse_rows(data: bytes, most_lines: int = _MOST_LINES) -> Iterator[Row]:
    """The rows that hold anything, one at a time. Lines that start with `#` are comments.

    Cells are separated by tabs, semicolons, bars, commas or spaces, whichever most lines use.
    """
    if max(data.count(b"\n"), data.count(b"\r")) > most_lines:
        raise ChordpathError(f"holds more than the limit of {most_lines:,} lines")
    found = (match[1] for match in _LINE.finditer(decoded(data)))
    lines = ["" if _COMMENT.match(line) else _guarded(line) for line in found]
    return _rows(lines, _separator(lines))


def number(cell: str) -> float | None:
    """The finite number in a cell, with a decimal point or comma; None for anything else."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def clock_time(cell: str) -> float | None:
    """A number, or minutes and seconds as in `1:02.5`; None for anything else."""
    if ":" in cell and (clock := _CLOCK.fullmatch(cell)):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + (number(clock[3]) or 0)
    return number(cell)


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    spaced = (" ".join(line.split()) for line in lines) if separator == " " else lines
    reader = csv.reader(spaced, delimiter=separator, skipinitialspace=True)
    try:
        yield from (Row(reader.line_num, cells) for cells in map(_trimmed, reader) if cells)
    except csv.Error as error:
        raise ChordpathError(f"line {reader.line_num}: {error}") from error


def _guarded(line: str) -> str:
    return _BRACKETED.sub(lambda match: match[0].replace(",", "\0"), line) if "(" in line else line


def _separator(lines: list[str]) -> str:
    # From the end, because titles and headers come first.
    sample = list(islice(filter(None, map(str.strip, reversed(lines))), _LINES_TO_SNIFF))
    if any(_DECIMAL_COMMAS_BETWEEN_SPACES.match(line) for line in sample):
        return " "
    for separator in _SEPARATORS:
        if 2 * sum(separator in line for line in sample) >= len(sample):
            return separator
    return " "


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip().replace("\0", ",") for cell in cells]
    if cells and cells[0] and cells[-1]:
        return cells
    filled = [index for index, cell in enumerate(cells) if cell]
    return cells[filled[0] : filled[-1] + 1] if filled else []
