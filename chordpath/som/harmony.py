"""The chords and key to compose over, typed or analysed, and how well each note fits them."""

import math
import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chordpath.api import analyze
from chordpath.labels.documents import restore
from chordpath.labels.reading import read_chords
from chordpath.som import grid
from chordpath_core.arrays import Floats, Ints
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import KEYS, Key

Change = tuple[float, Chord, Key | None]  # from a time in bars, counted from 0

# How likely a note outside the chord stays: on a strong beat, on another beat, and between beats.
_STRONG, _WEAK, _PASSING = 0.01, 0.4, 0.9
_CHROMATIC = 0.05  # and further, if it is outside the key too

_EXTENSION = re.compile(r"\.\w{2,}$")  # no chord's name ends so
_NO_BARS = "has no steady beat, so its chords fall in no bars"
_RING_BARS = 0.25  # a last chord that reaches no further into a bar is only dying away


@dataclass(frozen=True)
class Harmony:
    """One bar's."""

    key: Key
    chords: tuple[tuple[float, Chord], ...] = ()  # each from a share of the way through the bar

    def changes(self, metre: grid.Metre) -> list[tuple[int, Chord]]:
        """The chords from ticks on the nearest sixteenth."""
        sixteenths = grid.bar_ticks(metre) // grid.SIXTEENTH
        at = {round(share * sixteenths): chord for share, chord in self.chords}
        return [(step * grid.SIXTEENTH, chord) for step, chord in at.items() if step < sixteenths]

    def fitted(self, emissions: Floats, ticks: Ints, metre: grid.Metre) -> Floats:
        """`emissions` (..., ticks, sounding pitch classes), lowered where the chords disagree."""
        if not self.chords:
            return emissions
        changes = self.changes(metre)
        current = np.searchsorted([tick for tick, _ in changes], ticks, "right") - 1
        others = np.where(ticks % grid.beat_ticks(metre) == 0, _WEAK, _PASSING)
        others[np.isin(ticks, [*strong_ticks(metre), *(tick for tick, _ in changes)])] = _STRONG
        fitted, in_key = emissions.astype(float), np.isin(np.arange(12), scale(self.key))
        for index, (_, chord) in enumerate(changes):
            if chord:
                here = current == index
                tones = np.isin(np.arange(12), [note.pitch_class for note in chord.notes])
                fit = np.where(tones, 1, others[here, None] * np.where(in_key, 1, _CHROMATIC))
                fitted[..., here, :] = emissions[..., here, :] @ _alterations(chord, self.key) * fit
        return fitted


def strong_ticks(metre: grid.Metre) -> list[int]:
    """The downbeat, and the middle of a bar that has an even number of beats but not just two."""
    length = grid.bar_ticks(metre)
    beats = length // grid.beat_ticks(metre)
    return [0, length // 2] if beats % 2 == 0 and beats > 2 else [0]


def scale(key: Key) -> list[int]:
    return [7 * (key.signature + fifths) % 12 for fifths in range(-1, 6)]


def _alterations(chord: Chord, key: Key) -> Floats:
    """A matrix that gives a chord's G sharp the place of the key's G."""
    alterations, own = np.eye(12), {note.pitch_class for note in chord.notes}
    for note in key.spell(chord).notes:
        natural = (note.fifths - key.signature + 1) % 7 + key.signature - 1
        if (replaced := 7 * natural % 12) not in own:
            alterations[replaced] = np.eye(12)[note.pitch_class]
    return alterations


def parse_chords(text: str) -> tuple[list[Change], int]:
    """One chord a bar, or bars between `|` that their chords share evenly; and how many bars."""
    names = [re.sub(r",(?![^()]*\))|(?<!\S)-(?!\S)", " ", bar).split() for bar in text.split("|")]
    bars = [bar for bar in names if bar] if "|" in text else [[name] for name in names[0]]
    if not bars:
        raise ChordpathError("there are no chords; write them like 'C Am F G'")
    changes: list[Change] = [
        (number + place / len(bar), Chord.parse(name), None)
        for number, bar in enumerate(bars)
        for place, name in enumerate(bar)
    ]
    return changes, len(bars)


def harmonies(changes: Sequence[Change], bar_count: int, key: Key | None) -> list[Harmony]:
    """A `key` overrules those of the changes. Where neither says, the chords suggest one."""
    changes = [(-math.inf, NO_CHORD, None), *changes]
    times = [round(time, 2) for time, _, _ in changes]
    home = key or _key_of_chords([chord for _, chord, _ in changes if chord])
    found = []
    for bar in range(bar_count):
        first = bisect_right(times, bar) - 1
        inside = range(first, bisect_right(times, bar + 0.995))
        chords = tuple(
            (max(changes[at][0] - bar, 0) * (at > first), changes[at][1]) for at in inside
        )
        found.append(Harmony(key or changes[bisect_right(times, bar + 0.5) - 1][2] or home, chords))
    return found


def key_of_notes(classes: Sequence[int]) -> Key:
    """The major key whose scale holds most of them."""
    return max(KEYS[:12], key=lambda key: (np.isin(classes, scale(key)).sum(), -abs(key.signature)))


def _key_of_chords(chords: Sequence[Chord]) -> Key:
    def fit(key: Key) -> float:
        tonic, minor = key.tonic.pitch_class, key.mode == "min"
        notes = set(scale(key))
        dominant = {(tonic + step) % 12 for step in (7, 11, 2, 5)} if minor else set()
        outside = sum(len(c.pitch_classes - notes) for c in chords if c.pitch_classes - dominant)
        home = [
            bool(
                c.root
                and c.root.pitch_class == tonic
                and (tonic + 4 - minor) % 12 in c.pitch_classes
            )
            for c in chords
        ]
        return 0.5 * any(home[:1]) + 0.3 * any(home[-1:]) + 0.1 * any(home) - outside

    return max(KEYS, key=fit)


class Progression(NamedTuple):
    changes: list[Change]
    bars: int
    metre: grid.Metre | None = None
    tempo: float | None = None  # quarters a minute
    file: PathName | None = None


def progression(source: PathName | Transcription, metre: grid.Metre, tempo: float) -> Progression:
    """The metre and tempo put bars to a label file, which has only seconds."""
    if isinstance(source, Transcription):
        return _of_analysis(source)
    if isinstance(source, str) and not _EXTENSION.search(source):
        return Progression(*parse_chords(source))
    assert isinstance(source, str | os.PathLike)
    with errors_for_file(source):
        suffix = Path(source).suffix.lower()
        if suffix == ".json":
            return _of_analysis(restore(source))._replace(file=source)
        if suffix in (".lab", ".txt", ".csv"):
            return _of_labels(source, 60 * _quarters(metre) / tempo)
        return _of_analysis(analyze(source))


def _quarters(metre: grid.Metre) -> float:
    return 4 * metre[0] / metre[1]


def _bar_count(end: float) -> int:
    return max(math.ceil(end - _RING_BARS), 1)


def _of_analysis(analysis: Transcription) -> Progression:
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
        sorted(changes, key=itemgetter(0)), _bar_count(end), analysis.metre, tempo, analysis.source
    )


def _of_labels(path: PathName, bar_seconds: float) -> Progression:
    labels = read_chords(path)
    changes: list[Change] = [(at / bar_seconds, chord or NO_CHORD, None) for at, _, chord in labels]
    end = labels.end / bar_seconds if labels.end < math.inf else changes[-1][0] + 1
    return Progression(changes, _bar_count(end), file=path)
