"""Files of timed chord or key labels, as programs export them and people type them."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from chordpath.exports import check_time_unit
from chordpath_core.chord import NO_CHORD, Chord
from chordpath_core.errors import ChordpathError, naming
from chordpath_core.files import PathName
from chordpath_core.key import Key
from chordpath_core.limits import check_duration
from chordpath_core.tables import Row, number, read_rows

if TYPE_CHECKING:
    from chordpath.result import Analysis
    from chordpath_core import analysis as core

Value = TypeVar("Value")
Labels = list[tuple[float, float, Value]]  # start, end and value, in order and gap-free

_ROUNDING = 0.02  # a shorter gap is closed; a longer one is "no chord"
_CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):(\d\d(?:[.,]\d+)?)")
_UNSCORED = ("X", "x")
_NO_KEY = ("n", "x", "silence")
_START_TITLES = ("start", "time", "onset", "begin")
_END_TITLES = ("end", "offset", "stop")
_DURATION_TITLES = ("duration", "length")
# A label written to the millisecond means the subdivision of the beat that it rounds to.
_PLACES_IN_A_QUARTER, _SNAP_SECONDS = 48, 0.001


def read_chords(path: PathName) -> Labels[Chord | None]:
    """The chords of a label file. None stands for `X`: time that is not to be scored.

    If the file gives only instants, the last label ends at infinity.
    """
    return _read(path, ("chord", "label", "name"), _chord, NO_CHORD)


def read_keys(path: PathName) -> Labels[Key | None]:
    """The keys of a label file; None where there is none."""
    return _read(path, ("key", "label", "name"), _key, None)


def analysis_from_labels(
    path: PathName, like: "core.Analysis", time: str = "seconds"
) -> "Analysis":
    """`like` with a label file's chords in place of its own. The keys, bars and beats stay."""
    import numpy as np

    from chordpath.result import public
    from chordpath_core.analysis import Segment
    from chordpath_core.decoder import placed
    from chordpath_core.roman import numerals

    check_time_unit(time)
    labels, timeline = read_chords(path), like.timeline
    chords = [NO_CHORD, *(chord or NO_CHORD for _, _, chord in labels), NO_CHORD]
    edges = np.array([0, *(start for start, _, _ in labels), labels[-1][1], math.inf])
    with naming(path):
        if time == "quarters":
            if timeline is None:
                raise ChordpathError("is in quarters, but the music has no steady beat")
            edges = timeline.to_seconds(edges)
        if edges[1] >= like.duration:
            raise ChordpathError("its first label comes after the end of the music")
    edges = edges.clip(0, like.duration)
    if timeline:
        places = np.round(timeline.to_quarters(edges) * _PLACES_IN_A_QUARTER)
        exact = timeline.to_seconds(places / _PLACES_IN_A_QUARTER)
        edges = np.where(abs(exact - edges) < _SNAP_SECONDS, exact, edges)
    edges[edges > like.duration - _SNAP_SECONDS] = like.duration
    edges[0] = 0

    middles = (edges[:-1] + edges[1:]) / 2
    under = np.searchsorted([segment.start for segment in like.segments], middles, "right") - 1
    keys = [like.segments[index].key for index in under.tolist()]
    segments = tuple(
        Segment(start, end, chord, key, roman)
        for (start, end), chord, key, roman in zip(
            pairwise(edges.tolist()), chords, keys, numerals(chords, keys), strict=True
        )
    )
    return public(placed(replace(like, segments=segments, trace=None), timeline, edges))


@lru_cache(maxsize=4096)
def _chord(text: str) -> Chord | None:
    return None if text in _UNSCORED else Chord.parse(text)


def _key(text: str) -> Key | None:
    return None if text.lower() in _NO_KEY else Key.parse(text.removeprefix("Key "))


def _read(
    path: PathName, titles: Sequence[str], parse: Callable[[str], Value], gap: Value
) -> Labels[Value]:
    with naming(path):
        rows = [row for row in read_rows(path) if row.cells[0] != "\\"]  # Audacity's frequencies
        first = next((n for n, row in enumerate(rows) if _is_timed(row, parse)), None)
        if first is None:
            raise ChordpathError("holds no labels: each line needs a time and a label")
        columns = _named_columns(rows[first - 1], titles) if first else None
        rows = [row for row in rows[first:] if not first or row.cells != rows[first - 1].cells]
        fields = [columns(row) if columns else _fields(row) for row in rows]
        starts = [times[0] for times, _ in fields]
        ends = _ends(starts, [times[1:] for times, _ in fields])
        labels = []
        for row, start, end, (_, text) in zip(rows, starts, ends, fields, strict=True):
            try:
                if not text:
                    raise ChordpathError("has times but no label")
                if end < start - _ROUNDING:
                    raise ChordpathError(f"ends at {end:g}, before its start at {start:g}")
                check_duration(abs(start))
                check_duration(0 if end == math.inf else end)
                labels.append((start, end, parse(text)))
            except ChordpathError as error:
                raise row.error(str(error)) from error
        return _gap_free(labels, gap)


def _time(cell: str) -> float | None:
    """A number, or minutes and seconds as in `1:02.5`."""
    if ":" in cell and (clock := _CLOCK.fullmatch(cell)):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + (number(clock[3]) or 0)
    return number(cell)


def _is_timed(row: Row, parse: Callable[[str], object]) -> bool:
    """Whether the labels start here. Titles and headers come before, and may hold a number."""
    times, text = _split(row)
    if len(times) != 1:
        return bool(times and text)
    try:
        parse(text)
    except ChordpathError:
        return len(text.split()) == 1 and not text.isalpha() and text[0] in "ABCDEFG"
    return True


def _split(row: Row) -> tuple[list[float], str]:
    """A row's leading numbers, and the text after them."""
    cells = row.cells
    if len(cells) > 2 and "." in cells[0] and not cells[0].split()[0][-1].isdigit():
        cells = cells[1:]  # Sonic Annotator puts the recording's name before the first row
    words = " ".join(cells).split()
    times: list[float] = []
    for word in words:
        if (time := _time(word)) is None:
            break
        times.append(time)
    return times, " ".join(words[len(times) :])


def _fields(row: Row) -> tuple[list[float], str]:
    times, text = _split(row)
    if not times:
        raise row.error(f"{row.cells[0]!r} is not a time")
    if len(times) > 3:
        raise row.error("has more numbers than a start and an end")
    if len(times) == 3:  # Sonic Visualiser's regions: time, value, duration
        return [times[0], times[0] + times[2]], text
    return times, text


def _named_columns(
    header: Row, titles: Sequence[str]
) -> Callable[[Row], tuple[list[float], str]] | None:
    """A reader of rows by their header's titles, if it has any that we know."""
    words = [re.findall("[a-z]+", cell.lower()) for cell in header.cells]

    def column(names: Sequence[str]) -> int | None:
        return next((n for name in names for n, cell in enumerate(words) if name in cell), None)

    start, label = column(_START_TITLES), column(titles)
    end, duration = column(_END_TITLES), column(_DURATION_TITLES)
    if start is None or label is None or label == start:
        return None
    wanted = [index for index in (start, duration if end is None else end) if index is not None]

    def fields(row: Row) -> tuple[list[float], str]:
        cells = row.cells + [""] * len(words)
        times = [time for index in wanted if (time := _time(cells[index])) is not None]
        if len(times) < len(wanted):
            return _fields(row)
        if end is None and duration is not None:
            times[1] += times[0]
        return times, cells[label]

    return fields


def _ends(starts: list[float], seconds: list[list[float]]) -> list[float]:
    """Each row's end, from the number after its start. An instant lasts until the next start."""
    given = [second[0] if second else None for second in seconds]
    if all(end in (None, start) for start, end in zip(starts, given, strict=True)):
        given = [None] * len(starts)  # Audacity's point labels end where they start
    elif len(starts) > 1 and all(
        length is not None and abs(start + length - following) < _ROUNDING
        for start, length, following in zip(starts, given, starts[1:], strict=False)
    ):
        lengths = [start + (length or 0) for start, length in zip(starts, given, strict=True)]
        # Two rows from time 0 fit either reading; a second number below its start settles it.
        if len(starts) > 2 or (given[-1] or 0) < starts[-1]:
            return lengths
    following = dict(pairwise([*sorted(set(starts)), math.inf]))
    return [
        following[start] if end is None else end for start, end in zip(starts, given, strict=True)
    ]


def _gap_free(labels: Labels[Value], gap: Value) -> Labels[Value]:
    """In order, with overlaps trimmed from the later label and gaps filled."""
    result: Labels[Value] = []
    for start, end, value in sorted(labels, key=lambda label: label[0]):
        reached = result[-1][1] if result else start
        if start - reached > _ROUNDING:
            result.append((reached, start, gap))
            reached = start
        if end > reached:
            result.append((reached, end, value))
    if not result:
        raise ChordpathError("none of its labels lasts any time")
    return result
