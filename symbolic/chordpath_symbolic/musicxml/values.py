"""The numbers that MusicXML elements stand for: pitches, metres, tempos and transpositions."""

import math
import re
from fractions import Fraction
from functools import lru_cache

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.musicxml.container import Element
from chordpath_symbolic.score import spelled_pitch, transposition_fifths

NOTE_TYPES = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th")
LARGEST_NUMBER = 1e12
_UNIT_QUARTERS: dict[str, float] = {name: 16 / 2**index for index, name in enumerate(NOTE_TYPES)}
_LARGEST_SIGNATURE = 4096


@lru_cache(maxsize=1024)
def number(text: str | None, default: float = 0.0) -> float:
    try:
        value = float(text or default)
    except ValueError:
        value = default if text and text.isspace() else math.nan
    if not -LARGEST_NUMBER < value < LARGEST_NUMBER:
        raise ChordpathError(f"{(text or '')[:20]!r} stands where a number should")
    return value


def pitch_of(pitch: Element) -> tuple[int, int]:
    """The written MIDI note number, and the spelling on the line of fifths."""
    step, alter, octave = "", 0.0, 4.0
    for child in pitch:
        tag = child.tag
        if tag == "step":
            step = child.text or ""
        elif tag == "octave":
            octave = number(child.text, 4)
        elif tag == "alter":
            alter = number(child.text)
    try:
        return spelled_pitch(step, alter, octave)
    except KeyError:
        raise ChordpathError(f"line {pitch.sourceline}: {step[:20]!r} is not a note name") from None


def transposition_of(transpose: Element) -> tuple[int, int]:
    """What is added to a written note, in semitones and in fifths."""
    semitones = round(number(transpose.findtext("chromatic")))
    steps = round(number(transpose.findtext("diatonic"), semitones * 7 / 12))
    octaves = int(number(transpose.findtext("octave-change")))
    return semitones + 12 * octaves, transposition_fifths(steps, semitones)


def signature_of(time: Element) -> tuple[int, int] | None:
    """One fraction for the whole bar: 3+2/8 is 5/8, and 3/8 + 2/4 is 7/8."""
    try:
        units = [int(unit.text or "") for unit in time.iterfind("beat-type")][:16]
        counts = [sum(map(int, (beats.text or "").split("+"))) for beats in time.iterfind("beats")]
        denominator = math.lcm(*units)
        numerator = int(denominator * sum(map(Fraction, counts, units, strict=False)))
    except ValueError, ZeroDivisionError:
        return None
    sound = 0 < numerator <= _LARGEST_SIGNATURE and denominator <= _LARGEST_SIGNATURE
    return (numerator, denominator) if sound else None


def tempo_of(mark: Element) -> float | None:
    """Quarters a minute, from a <sound> or a <metronome>. "c. 60" and "60-66" both give 60."""
    try:
        if mark.tag == "sound":
            return float(mark.get("tempo", ""))
        beat = sum(map(_unit_quarters, (mark, *mark.iterfind("beat-unit-tied"))))
        return beat * float(re.findall(r"\d+(?:\.\d+)?", mark.findtext("per-minute", ""))[0])
    except ValueError, LookupError:  # words, or one note value set equal to another
        return None


def _unit_quarters(parent: Element) -> float:
    dotted: float = 2 - 0.5 ** len(parent.findall("beat-unit-dot"))
    return _UNIT_QUARTERS[parent.findtext("beat-unit", "").strip()] * dotted
