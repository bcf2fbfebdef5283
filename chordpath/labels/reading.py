"""Files of timed chord or key labels, as programs export them and people type them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from chordpath.labels.exports import check_time_unit
from chordpath.labels.rows import ROUNDING, timed_rows
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, read_bytes
from chordpath_core.io.limits import check_duration
from chordpath_core.io.tables import read_rows
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key

if TYPE_CHECKING:
    from chordpath.result import Analysis
    from chordpath_core.decoding import analysis as core
    from chordpath_core.theory.timeline import Timeline

Value = TypeVar("Value")
Labels = list[tuple[float, float, Value]]  # start, end and value, in order and gap-free

_UNSCORED = ("X", "x")
_NO_KEY = ("n", "x", "silence")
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
    """`like` with a label file's chords, or a score's symbols. The keys, bars and beats stay."""
    import numpy as np

    from chordpath.result import public
    from chordpath_core.decoding.analysis import Segment
    from chordpath_core.decoding.decoder import with_timeline
    from chordpath_core.theory.roman import numerals
    from chordpath_symbolic.read import MUSIC21_SUFFIXES, MUSICXML_SUFFIXES

    if Path(path).suffix.lower() in MUSICXML_SUFFIXES | MUSIC21_SUFFIXES:
        labels, time = _symbols_in(path), "quarters"
    else:
        labels = read_chords(path)
    labels, timeline = beside_music(labels, path, time, like), like.timeline
    chords = [NO_CHORD, *(chord or NO_CHORD for _, _, chord in labels), NO_CHORD]
    edges = np.array([0, *(start for start, _, _ in labels), labels[-1][1], math.inf])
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
    return public(with_timeline(replace(like, segments=segments, trace=None), timeline, edges))


def in_seconds(labels: Labels[Value], timeline: "Timeline") -> Labels[Value]:
    """From labels in quarters."""
    edges = timeline.to_seconds([*(start for start, _, _ in labels), labels[-1][1]]).tolist()
    return [(edges[at], edges[at + 1], value) for at, (_, _, value) in enumerate(labels)]


def beside_music(
    labels: Labels[Value], path: PathName, time: str, music: "core.Analysis"
) -> Labels[Value]:
    """The labels of the file at `path` in seconds, if they can belong to this music."""
    check_time_unit(time)
    with errors_for_file(path):
        if time == "quarters":
            if music.timeline is None:
                raise ChordpathError("is in quarters, but the music has no steady beat")
            labels = in_seconds(labels, music.timeline)
        if labels[0][0] >= music.duration:
            raise ChordpathError("its first label comes after the end of the music")
    return labels


def _symbols_in(score: PathName) -> Labels[Chord | None]:
    """A score's own chord symbols, each lasting until the next, in quarters."""
    from chordpath_symbolic.read import MUSICXML_SUFFIXES

    with errors_for_file(score):
        data, suffix = read_bytes(score), Path(score).suffix.lower()
        if suffix in MUSICXML_SUFFIXES:
            from chordpath_symbolic.writeback.musicxml import Score

            symbols = Score.read(data).symbols()
        else:
            from chordpath_symbolic.music21.files import parse_stream
            from chordpath_symbolic.writeback.streams import stream_symbols

            symbols = stream_symbols(parse_stream(data, suffix))
        if not symbols:
            raise ChordpathError("has no chord symbols")
    ends = [*(symbol.quarters for symbol in symbols[1:]), math.inf]
    return [(s.quarters, end, s.chord) for s, end in zip(symbols, ends, strict=True)]


@lru_cache(maxsize=4096)
def _chord(text: str) -> Chord | None:
    return None if text in _UNSCORED else Chord.parse(text)


def _key(text: str) -> Key | None:
    return None if text.lower() in _NO_KEY else Key.parse(text.removeprefix("Key "))


def _read(
    path: PathName, titles: Sequence[str], parse: Callable[[str], Value], gap: Value
) -> Labels[Value]:
    def is_label(text: str) -> bool:
        try:
            parse(text)
        except ChordpathError:
            return False
        return True

    labels = []
    with errors_for_file(path):
        for row, start, end, text in timed_rows(read_rows(path), titles, is_label):
            try:
                if not text:
                    raise ChordpathError("has times but no label")
                if end < start - ROUNDING:
                    raise ChordpathError(f"ends at {end:g}, before its start at {start:g}")
                check_duration(max(abs(start), end) if end < math.inf else abs(start))
                labels.append((start, end, parse(text)))
            except ChordpathError as error:
                raise row.error(str(error)) from error
        return _gap_free(labels, gap)


def _gap_free(labels: Labels[Value], gap: Value) -> Labels[Value]:
    """In order, with overlaps trimmed from the later label and gaps closed or filled."""
    result: Labels[Value] = []
    for start, end, value in sorted(labels, key=lambda label: label[0]):
        reached = result[-1][1] if result else start
        if start - reached > ROUNDING:
            result.append((reached, start, gap))
            reached = start
        if start + ROUNDING < end <= reached and (result[-1][0] < start or end < reached):
            raise ChordpathError(
                f"the label from {start:g} to {end:g} lies inside one that ends at {reached:g}"
            )
        if end > reached:
            result.append((reached, end, value))
    if not result:
        raise ChordpathError("none of its labels lasts any time")
    return result
