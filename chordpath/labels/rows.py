"""Finding the start, end and text in each row of a label file, whatever program laid it out."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from chordpath_core.errors import ChordpathError
from chordpath_core.io.tables import Row, number

ROUNDING = 0.02  # two times this close may be one time, rounded differently

_CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):(\d\d(?:[.,]\d+)?)")
_WORD = re.compile(r"[^\W\d_]{4}")  # longer than what a mistyped chord holds
_START_TITLES = ("start", "onset", "begin", "from", "time")
_END_TITLES = ("end", "offset", "stop", "to")
_DURATION_TITLES = ("duration", "length")

_Fields = tuple[list[float], str]  # a row's times and its label


class Timed(NamedTuple):
    row: Row
    start: float
    end: float
    text: str


class _Columns(NamedTuple):
    start: int
    end: int | None
    duration: int | None
    label: int


def timed_rows(
    rows: list[Row], titles: Sequence[str], is_label: Callable[[str], bool]
) -> list[Timed]:
    """The rows after any title and header. `titles` are the headers that the labels may have.

    An instant lasts until the next one, and the last for ever.
    """
    rows = [row for row in rows if row.cells[0] != "\\"]  # Audacity's frequency ranges
    for index, first in enumerate(rows):
        if columns := _columns(first, titles):
            rows = [row for row in rows[index:] if row.cells != first.cells]
            fields = [_by_header(row, columns) for row in rows]
            break
        if _starts_the_labels(first, is_label):
            rows = rows[index:]
            fields = _without_header(rows)
            break
    else:
        fields = []
    if not fields:
        raise ChordpathError("holds no labels: each line needs a time and a label")

    ends = _ends([times for times, _ in fields])
    return [
        Timed(row, times[0], end, text)
        for row, (times, text), end in zip(rows, fields, ends, strict=True)
    ]


def _ends(numbers: list[list[float]]) -> list[float]:
    """Audacity writes an instant as a span of no length, and a track may hold both kinds.

    Such a span is left as it is where a real one starts with it, or where it closes real ones.
    """
    following = dict(pairwise([*sorted({times[0] for times in numbers}), math.inf]))
    spans = {times[0] for times in numbers if times[-1] != times[0]}
    kept = {*spans, max(following)} if spans else spans
    return [t[1] if t[1:] and t[0] in kept else following[t[0]] for t in numbers]


def _time(cell: str) -> float | None:
    """A number, or minutes and seconds as in `1:02.5`. The Vamp SDK's host adds a colon."""
    if ":" in cell and (clock := _CLOCK.fullmatch(cell)):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + (number(clock[3]) or 0)
    return number(cell.removesuffix(":"))


def _leading_times(row: Row) -> _Fields:
    cells = row.cells
    if len(cells) > 2 and "." in cells[0] and cells[0].rpartition(".")[2][:1].isalpha():
        cells = cells[1:]  # Sonic Annotator puts the recording's name before the first row
    words = " ".join(cells).split()
    times: list[float] = []
    for word in words:
        if (time := _time(word)) is None:
            break
        times.append(time)
    return times, " ".join(words[len(times) :])


def _starts_the_labels(row: Row, is_label: Callable[[str], bool]) -> bool:
    """A title may start with a number, and pandas numbers the columns that have no names."""
    times, text = _leading_times(row)
    if not times:  # a first line whose start is mistyped must not pass for a title
        return len(row.cells) == 3 and _time(row.cells[1]) is not None and is_label(row.cells[2])
    if len(times) == 1:
        return bool(text) and (is_label(text) or not _WORD.search(text))
    return len(times) == 2 or bool(times and text)


def _without_header(rows: list[Row]) -> list[_Fields]:
    """Times as a start, or as a start and an end, whatever the numbers in the file stand for."""
    fields = [_leading_times(row) for row in rows]
    for row, (times, _) in zip(rows, fields, strict=True):
        if not times:
            raise row.error(f"{row.cells[0]!r} is not a time")
        if len(times) > 3:
            raise row.error("has more numbers than a start and an end")
    numbers = [times for times, _ in fields]
    if all(len(times) == 3 for times in numbers):
        first = numbers[0][0]
        numbered = first in (0, 1) and all(t[0] == first + n for n, t in enumerate(numbers))
        if numbered and not _are_durations([[time, length] for time, _, length in numbers]):
            return [(times[1:], text) for times, text in fields]
        # Sonic Visualiser's regions: time, value and duration.
        return [([times[0], times[0] + times[2]], text) for times, text in fields]
    if wider := [row for row, times in zip(rows, numbers, strict=True) if len(times) == 3]:
        raise wider[0].error("has more numbers than the other lines")
    if any(len(times) == 2 for times in numbers):
        for row, times in zip(rows[:-1], numbers, strict=False):  # the last may be left open
            if len(times) == 1:
                raise row.error("has one time where other lines have a start and an end")
    if _are_durations(numbers):
        return [([times[0], sum(times)], text) for times, text in fields]
    return fields


def _are_durations(numbers: list[list[float]]) -> bool:
    if len(numbers) < 2 or any(len(times) != 2 for times in numbers):
        return False
    joined = all(abs(sum(times) - later[0]) < ROUNDING for times, later in pairwise(numbers))
    # From time 0, an end is also a duration. Only a number below its start cannot be an end.
    return joined and any(times[1] <= times[0] for times in numbers)


def _columns(header: Row, titles: Sequence[str]) -> _Columns | None:
    cells = [
        re.findall("[a-z]+", re.sub(r"(?<=[a-z])([A-Z])", r" \1", cell).lower())
        for cell in header.cells
    ]

    def column(names: Sequence[str]) -> int | None:
        return next((n for name in names for n, words in enumerate(cells) if name in words), None)

    start, label = column(_START_TITLES), column(titles)
    end, duration = column(_END_TITLES), column(_DURATION_TITLES)
    unexplained = end is None and duration is None and len(cells) > 2 and not column(["value"])
    if start is None or label is None or label == start or unexplained:
        return None
    return _Columns(start, end, duration, label)


def _by_header(row: Row, columns: _Columns) -> _Fields:
    cells = dict(enumerate(row.cells))
    if _time(cells.get(columns.label, "")) is not None:  # a column of row numbers has no title
        cells = dict(enumerate(row.cells[1:]))
    second = columns.duration if columns.end is None else columns.end
    times = []
    for column in (columns.start, *([] if second is None else [second])):
        if (time := _time(cells.get(column, ""))) is None:
            raise row.error(f"{cells.get(column, '')!r} is not a time")
        times.append(time)
    if columns.end is None and columns.duration is not None:
        times[1] += times[0]
    return times, cells.get(columns.label, "")
