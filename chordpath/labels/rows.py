"""Finding the times and labels in each row of a table, whatever program laid it out."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from chordpath_core.errors import ChordpathError
from chordpath_core.io.tables import Row, clock_time

ROUNDING = 0.02  # two times this close may be one time, rounded differently

_START_TITLES = ("start", "onset", "begin", "from", "time")
_END_TITLES = ("end", "offset", "stop", "to")
_DURATION_TITLES = ("duration", "length")
_PLAIN_TITLES = ("label", "name")  # of a column that holds whichever kind of label is wanted
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), "seconds"),
    **dict.fromkeys(("quarter", "quarters", "ql", "qb", "crotchets"), "quarters"),
}
_OTHER_UNIT = re.compile("(frame|sample|tick|beat|bar|measure|millisecond|msec)s?|ms|millis")
_FILE_NAME = re.compile(r".+\.[A-Za-z]\w{1,4}")

_Fields = tuple[list[float], str]  # a row's times and its label


@dataclass(frozen=True)
class LabelTable:
    """The rows after any title and header, and what each holds."""

    rows: list[Row]
    times: list[tuple[float, float]]  # an instant lasts until the next one, and the last for ever
    columns: dict[str, list[str]]  # the texts under "chord", "key" and "scale", as far as present
    unit: str | None = None  # if the header says


def label_table(rows: list[Row], kind: str, is_label: Callable[[str], bool]) -> LabelTable:
    """`kind` is what labels are where no header says so: "chord" or "key"."""
    rows = [row for row in rows if row.cells[0] != "\\"]  # Audacity's frequency ranges
    first = None
    for index, row in enumerate(rows):
        times, text = _leading_times(row)
        if not times and (table := _under_header(row, rows[index + 1 :], kind)):
            return table
        if times and (is_label(text) or (len(times) > 1 and text)):
            first = next((n for n in range(index) if _is_damaged(rows[n], row, is_label)), index)
            break
        if times and text and first is None:  # where the labels start if none is sound
            first = index
    if first is None:
        raise ChordpathError("holds no labels: each line needs a time and a label")
    numbers, texts = zip(*_without_header(rows[first:]), strict=True)
    return LabelTable(rows[first:], _with_ends(list(numbers)), {kind: list(texts)})


def _is_damaged(row: Row, first: Row, is_label: Callable[[str], bool]) -> bool:
    """Whether a row above the first sound one is a mistyped label, and not a title or header."""
    (times, text), start = _leading_times(row), _leading_times(first)[0][0]
    words = " ".join(row.cells).split()
    if times:  # a title may start with a number, and pandas numbers columns that have no names
        is_numbering = not text and times == list(range(len(words))) and len(words) > 2
        return not is_numbering and (len(times) > 1 or times[0] < start or times[0] == 0)
    like_a_time = any(re.search(r"\d|^.$|^#", word) for word in words[:-1])
    leads_up = len(words) > 2 and _time(words[1]) == start
    fits = is_label(words[-1]) and len(words) <= len(" ".join(first.cells).split())
    return start > 0 and (leads_up or (fits and like_a_time))


def _with_ends(numbers: list[list[float]]) -> list[tuple[float, float]]:
    """Audacity writes an instant as a span of no length, and a track may hold both kinds.

    Such a span is left as it is where a real one starts with it, or where it closes real ones.
    """
    following = dict(pairwise([*sorted({times[0] for times in numbers}), math.inf]))
    spans = {times[0] for times in numbers if times[-1] != times[0]}
    kept = {*spans, max(following)} if spans else spans
    return [(t[0], t[1] if t[1:] and t[0] in kept else following[t[0]]) for t in numbers]


@lru_cache(maxsize=8)  # a row starts where the last one ended
def _time(cell: str) -> float | None:
    return clock_time(cell.removesuffix(":"))  # the Vamp SDK's host adds a colon


def _leading_times(row: Row) -> _Fields:
    cells = row.cells
    if len(cells) > 2 and _FILE_NAME.fullmatch(cells[0]):
        cells = cells[1:]  # Sonic Annotator puts the recording's name before the first row
    words = " ".join(cells).split()
    times: list[float] = []
    for word in words:
        if word[0].isalpha() or (time := _time(word)) is None:
            break
        times.append(time)
    return times, " ".join(words[len(times) :])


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


def _under_header(header: Row, rows: list[Row], kind: str) -> LabelTable | None:
    """None if the row is no header that says where the times and labels are."""
    start, end, duration = map(header.column, (_START_TITLES, _END_TITLES, _DURATION_TITLES))
    titles = {"chord": ["chord"], "key": ["key"], "scale": ["scale"]}
    titles[kind] += _PLAIN_TITLES
    places = {name: n for name in titles if (n := header.column(titles[name])) not in (None, start)}
    second = duration if end is None else end
    unexplained = second is None and len(header.cells) > len(places) + 1
    rows = [row for row in rows if row.cells != header.cells]
    if start is None or not rows or not places.keys() - {"scale"}:
        return None
    if unexplained and header.column(["value"]) is None and "key" not in places:
        return None

    numbers: list[list[float]] = []
    columns: dict[str, list[str]] = {name: [] for name in places}
    for row in rows:
        cells = dict(enumerate(row.cells))
        is_shifted = any(_time(cells.get(n, "")) is not None for n in places.values())
        if row.cells[0].isdigit() and (is_shifted or len(cells) > len(header.cells)):
            cells = dict(enumerate(row.cells[1:]))  # a column of row numbers has no title
        numbers.append([_time_in(row, cells.get(n, "")) for n in (start, second) if n is not None])
        if end is None and duration is not None:
            numbers[-1][1] += numbers[-1][0]
        for name, column in places.items():
            columns[name].append(cells.get(column, ""))
    return LabelTable(rows, _with_ends(numbers), columns, _unit(header, start))


def _time_in(row: Row, cell: str) -> float:
    if (time := _time(cell)) is None:
        raise row.error(f"{cell!r} is not a time")
    return time


def _unit(header: Row, column: int) -> str | None:
    words = header.title_words(column)
    if stated := next((_UNITS[word] for word in words if word in _UNITS), None):
        return stated
    if other := next(filter(_OTHER_UNIT.fullmatch, words), None):
        raise header.error(f"its times are in {other}; save them as seconds or quarters")
    return None
