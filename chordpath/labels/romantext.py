"""Reading RomanText (Tymoczko, Gotham, Cuthbert and Ariza, ISMIR 2019).

music21 reads the words and the numerals. The bars are laid out here, because building its Stream
takes time that grows with the square of their number: 13 s for a thousand.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from music21 import exceptions21, meter, roman
from music21.romanText import rtObjects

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
_MOST_BYTES = 4 * 2**20  # a long movement has 20 kB, and music21 makes an object of every word
_OUR_OWN = re.compile(r"^Analyst: chordpath", re.MULTILINE)
_BAR_NUMBERS = re.compile(r"^\s*m(\d+)[a-z]*(?:\s*-\s*(\d+))?", re.MULTILINE)
_SIGNATURE = re.compile(r"((fast|slow) )?\d{1,3}/\d{1,3}\b|c$|cut$|common$", re.IGNORECASE)
_FAULTS = (exceptions21.Music21Exception, ArithmeticError, LookupError, TypeError, ValueError)


def read_romantext(path: PathName) -> Labels:
    """The chords and keys that the numerals stand for, in quarters."""
    text = "\n".join(decoded(read_bytes(path, _MOST_BYTES)).splitlines())
    # music21 lists every bar of a range such as m5-8.
    ranges = [(float(first), float(last or first)) for first, last in _BAR_NUMBERS.findall(text)]
    check_bars(sum(abs(last - first) for first, last in ranges))
    check_bars(max(map(max, ranges), default=0))
    handler: Any = rtObjects.RTHandler()  # type: ignore[no-untyped-call]
    reader, line = _Reader(), ""
    try:
        handler.process(text if ranges else "m1")
        for token in handler.tokens:
            line = f"line {token.lineNumber}: "
            reader.read(token)
    except _FAULTS as error:
        cause = str(error).strip().splitlines()[-1:] or [type(error).__name__]
        raise ChordpathError(f"{line}is not RomanText: {cause[0][:200]}") from error
    if not reader.changes:
        raise ChordpathError("is not RomanText: no line has a bar and a numeral, as `m1 C: I` does")

    starts = sorted(reader.changes)
    changes = Spans(
        np.array([*starts, max(reader.end, starts[-1])]), [reader.changes[s] for s in starts]
    )
    # Our own bars are laid out to fall at the music's offsets, and renumbered where need be.
    numbers = Spans(np.array([*reader.bar_starts, math.inf]), reader.bar_numbers)
    return Labels(
        path,
        changes.mapped(lambda change: change[0]).merged(),
        changes.mapped(lambda change: change[1]).merged(),
        "quarters",
        time_is_stated=True,
        bar_numbers=None if _OUR_OWN.search(text) else numbers,
    )


@dataclass
class _Reader:
    """Takes music21's tokens, one for each line, in order."""

    changes: dict[float, tuple[Chord, Key]] = field(default_factory=dict)  # by start in quarters
    bar_starts: list[float] = field(default_factory=list)
    bar_numbers: list[int] = field(default_factory=list)
    end: float = 0.0
    signature: Any = field(default_factory=lambda: meter.TimeSignature("4/4"))
    key: str = "C"  # as music21 writes it: small letters are minor
    sixth: str = "CAUTIONARY"  # how the sixth and seventh degrees are read in minor
    seventh: str = "CAUTIONARY"
    atoms: dict[int, list[Any]] = field(default_factory=dict)  # of each bar, for copies

    def read(self, token: Any) -> None:
        if token.isMeasure():
            if token.variantNumber is None and token.variantLetter is None:
                for number, atoms in self._bars(token):
                    self._add_bar(number, atoms)
        elif token.isTimeSignature():
            if not (match := _SIGNATURE.match(token.data)):
                raise ValueError(f"{token.data!r} is not a time signature")
            self.signature = meter.TimeSignature(match[0])
        elif token.isSixthMinor():
            self.sixth = _convention(token.data, "FLAT")
        elif token.isSeventhMinor():
            self.seventh = _convention(token.data, "SHARP")

    def _bars(self, token: Any) -> Iterator[tuple[int, list[Any]]]:
        first, last = token.number[0], token.number[-1]
        if not token.isCopyDefinition:
            yield first, token.atoms
            return
        source = token.getCopyTarget()[0][0]
        for step in range(last - first + 1):
            yield first + step, self.atoms.get(source + step, [])

    def _add_bar(self, number: int, atoms: list[Any]) -> None:
        length = float(self.signature.barDuration.quarterLength)
        skipped = max(number - self.bar_numbers[-1] - 1, 0) if self.bar_numbers else 0
        start, offset = self.end + skipped * length, 0.0
        self.bar_starts.append(start)
        self.bar_numbers.append(number)
        self.atoms[number] = atoms
        for atom in atoms:
            if isinstance(atom, rtObjects.RTBeat):
                offset = float(atom.getOffset(self.signature))  # type: ignore[no-untyped-call]
            elif isinstance(atom, rtObjects.RTKey | rtObjects.RTAnalyticKey):
                self.key = atom.getKey().tonicPitchNameWithCase  # type: ignore[no-untyped-call]
            elif isinstance(atom, rtObjects.RTChord | rtObjects.RTNoChord):
                if number == 0 and not self.changes:  # a pickup starts with its first numeral
                    start -= offset
                # Of a pivot's two numerals the second stands, in the new key.
                self.changes[start + offset] = self._chord(atom), _key(self.key)
        self.end = start + length

    def _chord(self, atom: Any) -> Chord:
        if isinstance(atom, rtObjects.RTNoChord):
            return NO_CHORD
        return _numeral(atom.src, self.key, self.sixth, self.seventh)


def _convention(text: str, harmonic: str) -> str:
    """The name of a `Minor67Default`. The harmonic scale has a flat sixth and a sharp seventh."""
    name = text.upper()
    return {"COURTESY": "CAUTIONARY", "HARMONIC": harmonic}.get(name, name)


@lru_cache(maxsize=64)
def _key(name: str) -> Key:
    tonic = PitchName.parse(name[0].upper() + name[1:].replace("-", "b"))
    return Key(tonic, "min" if name[0].islower() else "maj")


@lru_cache(maxsize=4096)
def _numeral(figure: str, key: str, sixth: str, seventh: str) -> Chord:
    numeral = roman.RomanNumeral(
        figure,
        key,
        sixthMinor=roman.Minor67Default[sixth],
        seventhMinor=roman.Minor67Default[seventh],
    )
    if not numeral.pitches:
        raise ValueError(f"{figure!r} names no chord")
    return _chord(tuple(map(_name, (numeral.root(), *numeral.pitches))), _name(numeral.bass()))


def _name(pitch: Any) -> PitchName:
    return PitchName.parse(pitch.name.replace("-", "b"))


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
