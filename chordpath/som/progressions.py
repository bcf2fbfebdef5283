"""The chords to compose over: typed, analysed from music, or read from an earlier analysis."""

import json
import math
import os
import re
from pathlib import Path
from typing import NamedTuple

from chordpath.api import analyze
from chordpath.labels.reading import read_chords
from chordpath.som import grid
from chordpath.som.harmony import Change, parse_chords
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, decoded, read_bytes
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key

_EXTENSION = re.compile(r"\.\w{2,}$")  # no chord's name ends so
_NO_BARS = "has no steady beat, so its chords fall in no bars"
_RING_BARS = 0.25  # a last chord that reaches no further into a bar is only dying away


class Progression(NamedTuple):
    changes: list[Change]
    bars: int
    metre: grid.Metre | None = None
    tempo: float | None = None  # quarters a minute
    file: PathName | None = None


def progression(source: PathName | Analysis, metre: grid.Metre, tempo: float) -> Progression:
    """The metre and tempo put bars to a label file, which has only seconds."""
    if isinstance(source, Analysis):
        return _of_analysis(source)
    if isinstance(source, str) and not _EXTENSION.search(source):
        return Progression(*parse_chords(source))
    assert isinstance(source, str | os.PathLike)
    with errors_for_file(source):
        suffix = Path(source).suffix.lower()
        if suffix == ".json":
            return _of_json(source)
        if suffix in (".lab", ".txt", ".csv"):
            return _of_labels(source, 60 * _quarters(metre) / tempo)
        return _of_analysis(analyze(source))


def parse_metre(text: str) -> grid.Metre:
    if not (match := re.fullmatch(r"\s*([1-9]\d{0,3})\s*/\s*([1-9]\d{0,3})\s*", text)):
        raise ChordpathError(f"{text!r} is not a metre such as 6/8")
    return int(match[1]), int(match[2])


def _quarters(metre: grid.Metre) -> float:
    return 4 * metre[0] / metre[1]


def _bar_count(end: float) -> int:
    return max(math.ceil(end - _RING_BARS), 1)


def _of_analysis(analysis: Analysis) -> Progression:
    timeline = analysis.timeline
    if not timeline or not (bars := timeline.bars):
        raise ChordpathError(_NO_BARS)
    quarters = timeline.to_quarters([*(s.start for s in analysis.segments), analysis.duration])
    index = bars.index_at(quarters)
    within = quarters - (bars.starts - bars.lead_ins)[index]
    # A pickup is passed over, and the halves of a bar that a repeat sign splits are one bar.
    whole = (bars.lead_ins == 0).cumsum()[index] - 1
    *times, end = (whole + within / (4 * bars.numerators / bars.denominators)[index]).tolist()
    changes = [(time, s.chord, s.key) for time, s in zip(times, analysis.segments, strict=True)]
    tempo = 60 * float(quarters[-1]) / analysis.duration
    return Progression(
        sorted(changes, key=_time), _bar_count(end), analysis.metre, tempo, analysis.source
    )


def _of_json(path: PathName) -> Progression:
    try:
        document = json.loads(decoded(read_bytes(path)))
        if document["metre"] is None:
            raise ChordpathError(_NO_BARS)
        metre = parse_metre(document["metre"])
        beats = grid.bar_ticks(metre) / grid.beat_ticks(metre)
        changes: list[Change] = [
            (
                segment["bar"] - 1 + (segment["beat"] - 1) / beats,
                Chord.parse(segment["chord"]),
                Key.parse(segment["key"]) if segment["key"] else None,
            )
            for segment in document["segments"]
        ]
        tempo = document["tempo_bpm"] * _quarters(metre) / beats
        last = document["segments"][-1]
        quarters = (last["end"] - last["start"]) * (
            tempo / 60 if document["time"] == "seconds" else 1
        )
        count = _bar_count(changes[-1][0] + quarters / _quarters(metre))
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise ChordpathError("is not the JSON that `chordpath analyze` writes") from error
    return Progression(sorted(changes, key=_time), count, metre, tempo, path)


def _of_labels(path: PathName, bar_seconds: float) -> Progression:
    labels = read_chords(path)
    changes: list[Change] = [(at / bar_seconds, chord or NO_CHORD, None) for at, _, chord in labels]
    end = labels.end / bar_seconds if labels.end < math.inf else changes[-1][0] + 1
    return Progression(changes, _bar_count(end), file=path)


def _time(change: Change) -> float:
    return change[0]
