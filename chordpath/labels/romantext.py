"""Reading RomanText, through music21."""

import math
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from music21 import converter, roman, stream

from chordpath.labels.parsing import gap_free
from chordpath.labels.timed import Labels
from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import PathName, decoded, read_bytes
from chordpath_core.io.limits import check_bars
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.pitch import PitchName
from chordpath_core.theory.quality import from_degrees, semitones
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES

_QUALITIES = (*EXTENDED_QUALITIES, "7(*5)")  # and the sound of an Italian sixth
_OUR_OWN = re.compile(r"^Analyst: chordpath", re.MULTILINE)
_BAR_NUMBERS = re.compile(r"^\s*m(\d+)[a-z]*(?:\s*-\s*(\d+))?", re.MULTILINE)


def read_romantext(path: PathName) -> Labels:
    """The chords and keys that the numerals stand for, in quarters."""
    text = "\n".join(decoded(read_bytes(path)).splitlines())
    # music21 builds every bar up to the highest number, and every bar of a copied range.
    ranges = [(float(first), float(last or first)) for first, last in _BAR_NUMBERS.findall(text)]
    if not ranges:
        raise ChordpathError("is not RomanText: no line starts with a bar, such as m1")
    check_bars(max(max(map(max, ranges)), sum(abs(last - first) for first, last in ranges)))
    try:
        score = converter.parseData(text, format="romantext")
    except Exception as error:  # music21 raises many kinds, some with a whole traceback
        cause = str(error).strip().splitlines()[-1:] or [type(error).__name__]
        raise ChordpathError(f"is not RomanText that music21 reads: {cause[0][:200]}") from error

    chords, keys, key = [], [], None
    for item in score.flatten().getElementsByClass(["RomanNumeral", "Rest"]):
        start, chord = float(item.offset), NO_CHORD
        end = float(item.offset + item.quarterLength)
        if isinstance(item, roman.RomanNumeral):
            if not item.pitches:
                raise ChordpathError(f"bar {item.measureNumber}: a numeral there names no chord")
            key = Key(_name(item.key.tonic), "min" if item.key.mode == "minor" else "maj")
            notes = tuple(map(_name, (item.root(), *item.pitches)))
            chord = _chord(notes, _name(item.bass()))
        chords.append((start, end, chord))
        keys.append((start, end, key))
    # A key holds through the rests before its first numeral too.
    first = next((key for _, _, key in keys if key), None)
    known = gap_free([(start, end, key or first) for start, end, key in keys], None).merged()
    joined = gap_free(chords, NO_CHORD).merged()
    labels = Labels(path, joined, known if first else None, "quarters", time_is_stated=True)
    # Our own bars are laid out to fall at the music's offsets, and renumbered where need be.
    if _OUR_OWN.search(text):
        return labels
    bars = [(float(bar.offset), bar.number) for bar in score[stream.Measure]]
    ends = [*(start for start, _ in bars[1:]), math.inf]
    numbers = Spans.of((start, end, n) for (start, n), end in zip(bars, ends, strict=True))
    return replace(labels, bar_numbers=numbers)


def _name(pitch: Any) -> PitchName:
    return PitchName.parse(pitch.name.replace("-", "b"))


@lru_cache(maxsize=4096)
def _chord(notes: tuple[PitchName, ...], bass: PitchName) -> Chord:
    """`notes` starts with music21's root, which is taken unless only another gives a known name."""
    sounding = {note.pitch_class for note in notes[1:]}
    for root in notes:
        named = [
            Chord.parse(f"{root}:{quality}/{bass}")
            for quality in _QUALITIES
            if _pitch_classes(root, quality) | {bass.pitch_class} == sounding
        ]
        if named:
            return min(named, key=_oddness)
    root = notes[0]
    quality = from_degrees(frozenset(note.degree_over(root) for note in notes[1:]))
    return Chord(root, quality, bass.degree_over(root))


def _pitch_classes(root: PitchName, quality: str) -> set[int]:
    return {(root.pitch_class + interval) % 12 for interval in semitones(quality)}


def _oddness(chord: Chord) -> tuple[bool, int]:
    """Of names for the same notes, F/G comes before Fadd9/G, but C7/Bb before C/Bb."""
    return chord.bass in chord.notes[3:] and chord.bass_degree[-1] in "249", -len(chord.notes)
