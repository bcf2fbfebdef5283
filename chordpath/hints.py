"""What the user says of a piece, checked once and turned into the decoder's `Hints`."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from typing import get_args

import numpy as np

from chordpath.labels.exports import TIME_UNITS, check_time_unit
from chordpath.labels.timed import Labels
from chordpath_core.arrays import unit_rows, window_sums
from chordpath_core.decoding.analysis import Trace, Transcription
from chordpath_core.decoding.hints import NO_HINTS, Hints, Per
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.io.limits import MAX_SECONDS
from chordpath_core.io.tables import clock_time
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Timeline
from chordpath_core.theory.vocabulary import templates

type KeySource = Key | PathName
type PinSource = PathName | Iterable[tuple[float, float, Chord | str]]
type Metre = str | tuple[int, int]

SLOWEST_BPM, FASTEST_BPM = 20, 400

_MOST_BEATS, _NOTE_VALUES = 32, (1, 2, 4, 8, 16, 32)
# Pins are in the wrong unit if the other fits this much better. With fewer, that could be chance.
_CLEAR_GAIN, _FEWEST_PINS = 0.25, 4
_METRE = re.compile(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*")


@dataclass(frozen=True, eq=False)
class UserHints:
    """Keys and pins may still be in quarters, which only the music's own beat can convert."""

    rest: Hints = NO_HINTS
    keys: Labels | None = None
    pins: Labels | None = None
    pins_may_overrun: bool = False  # a score's symbols, unlike a user's pins, are no mistake

    @property
    def needs_timeline(self) -> bool:
        return any(labels.time == "quarters" for labels in (self.keys, self.pins) if labels)

    def in_seconds(self, timeline: Timeline | None) -> Hints:
        keys = self.keys.in_unit("seconds", timeline).keys if self.keys else None
        pins = self.pins.in_unit("seconds", timeline).chords if self.pins else None
        return replace(self.rest, keys=keys or self.rest.keys, pins=pins)

    def check(self, music: Transcription) -> None:
        """Refuse what cannot hold of the music that was decoded, rather than pass over it."""
        lasts = f"the music, which lasts {music.duration:.1f} seconds"
        if self.keys:
            self.keys.beside(music)
        if self.pins and (pins := self.pins.in_unit("seconds", music.timeline).chords):
            _check_unit(self.pins, music)
            late = [start for start, _, chord in pins.known() if chord and start >= music.duration]
            hint = "" if self.pins.time_is_stated else "; its times may be in another unit"
            if late and not self.pins_may_overrun:
                with errors_for_file(self.pins.path):
                    raise ChordpathError(f"a pin at {late[0]:g} is after the end of {lasts}{hint}")


def _check_unit(pins: Labels, music: Transcription) -> None:
    """The result obeys the pins, so only the chroma can show that they are in the other unit."""
    assert pins.chords
    if pins.time_is_stated or not (music.timeline and music.trace):
        return
    if sum(map(bool, pins.chords.merged().values)) < _FEWEST_PINS:
        return
    (unit,) = set(TIME_UNITS) - {pins.time}
    given, retimed = (
        _fit(each.in_unit("seconds", music.timeline).chords or pins.chords, music.trace)
        for each in (pins, replace(pins, time=unit))
    )
    if retimed > given + _CLEAR_GAIN:
        with errors_for_file(pins.path):
            raise ChordpathError(f"its times are in {unit}, not {pins.time}; say --time {unit}")


def _fit(chords: Spans[Chord], trace: Trace) -> float:
    """The mean cosine between each chord's notes and the chroma over its span."""
    starts, ends, named = zip(*(span for span in chords.known() if span[2]), strict=True)
    edges = trace.frame_edges
    firsts, stops = np.searchsorted((edges[:-1] + edges[1:]) / 2, [starts, ends])
    chroma = window_sums(trace.chroma * np.diff(edges)[:, None], firsts, stops)
    return float((unit_rows(chroma) * unit_rows(templates(named))).sum(axis=1).mean())


def parse_hints(
    *,
    key: KeySource | None = None,
    tempo: float | None = None,
    metre: Metre | None = None,
    downbeat: float | str | None = None,
    per: Per | None = None,
    pin: PinSource | None = None,
    time: str = "seconds",
) -> UserHints:
    """From the keywords of `analyze`."""
    check_time_unit(time)
    if per is not None and per not in get_args(Per):
        raise ChordpathError(f"per is {per!r}; choose from {', '.join(get_args(Per))}")
    keys = None if key is None else _keys(key, time)
    rest = Hints(
        keys=Spans.of([(0, math.inf, keys)]) if isinstance(keys, Key) else None,
        per=per,
        tempo_bpm=None if tempo is None else _tempo(tempo),
        metre=None if metre is None else parse_metre(metre),
        downbeat_seconds=None if downbeat is None else _downbeat(downbeat),
    )
    pins = None if pin is None else _pins(pin, time)
    return UserHints(rest, keys if isinstance(keys, Labels) else None, pins)


def parse_metre(metre: Metre) -> tuple[int, int]:
    match = _METRE.fullmatch(metre) if isinstance(metre, str) else None
    parts = tuple(map(int, match.groups())) if match else metre
    if isinstance(parts, tuple | list) and len(parts) == 2:
        beats, value = parts
        if isinstance(beats, Integral) and 1 <= int(beats) <= _MOST_BEATS and value in _NOTE_VALUES:
            return int(beats), int(value)
    raise ChordpathError(f"{metre!r} is not a metre such as 3/4 or 6/8")


def _keys(key: KeySource, time: str) -> Key | Labels:
    if isinstance(key, Key):
        return key
    if not isinstance(key, str | os.PathLike):
        raise ChordpathError(f"key is {key!r}; give a name such as 'A minor', or a file")
    if isinstance(key, str):
        try:
            return Key.parse(key)
        except ChordpathError as error:
            if not (key and os.path.lexists(key)):
                raise ChordpathError(
                    f"{key!r} is neither a file nor a key such as 'A minor' or 'D dorian'"
                ) from error
    from chordpath.labels.reading import read_labels

    return replace(read_labels(Path(key), time, kind="key"), chords=None)


def _tempo(tempo: object) -> float:
    if not isinstance(tempo, Real) or not SLOWEST_BPM <= float(tempo) <= FASTEST_BPM:
        raise ChordpathError(
            f"the tempo is {tempo!r}; it must be {SLOWEST_BPM} to {FASTEST_BPM} beats a minute"
        )
    return float(tempo)


def _downbeat(downbeat: object) -> float:
    seconds = clock_time(downbeat.strip()) if isinstance(downbeat, str) else downbeat
    if not isinstance(seconds, Real) or not 0 <= float(seconds) <= MAX_SECONDS:
        raise ChordpathError(f"the downbeat is {downbeat!r}; it must be a time such as 1.5 or 1:30")
    return float(seconds)


def _pins(pin: PinSource, time: str) -> Labels:
    """A gap between pins is left free, as `X` is."""
    from chordpath.labels.parsing import check_times, gap_free, parse_chord
    from chordpath.labels.reading import read_labels

    if isinstance(pin, str | os.PathLike):
        return replace(read_labels(pin, time, kind="chord", gap=None), keys=None)
    try:
        rows = [(float(start), float(end), parse_chord(str(chord))) for start, end, chord in pin]
    except (TypeError, ValueError) as error:
        raise ChordpathError("pin must be a label file, or rows of start, end and chord") from error
    with errors_for_file("pin"):
        for start, end, _ in rows:
            check_times(start, end)
        return Labels("pin", gap_free(rows, None) if rows else None, time=time, time_is_stated=True)
