"""Roman numerals and Nashville numbers as people read them.

`roman.py` decides what a chord does, and words it for music21. Here the same reading is worded as
a teacher would: figures for inversions, and a lead sheet's suffix for everything else.
"""

import re
from functools import lru_cache

from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key, Mode
from chordpath_core.theory.pitch import PitchName, degree_number, degree_semitones
from chordpath_core.theory.quality import degrees, from_degrees
from chordpath_core.theory.roman import as_figured, is_inversion, numerals, stack_of_thirds
from chordpath_core.theory.roman_figures import (
    SEVENTH_FIGURES,
    TRIAD_FIGURES,
    numeral_letters,
    readable_root,
)
from chordpath_core.theory.suffixes import suffix

_NAMED = ("Cad", "N6", "It", "Fr", "Ger")
_APPLIED = re.compile(r".*/(?P<target>[b#]*[IViv]+)")
_SIGNS = {"aug": "+", "dim": "°", "m7b5": "ø7", "m9b5": "ø9", "m11b5": "ø11"}
_SIGN = re.compile(rf"^(?:{'|'.join(_SIGNS)})")
_HALF_DIMINISHED = re.compile(r"ø(\d+)")
_LEADING_NOTE, _DOMINANT = 5, 1  # fifths above the tonic


@lru_cache(maxsize=1 << 14)
def printed_numeral(chord: Chord, key: Key | None, roman: str | None = None) -> str:
    """A chord's numeral for people, or "" without a chord or a key.

    `roman` is its reading in context, from `roman.numerals`. Without it the chord is judged alone.

    >>> key = Key.parse("C")
    >>> [printed_numeral(Chord.parse(name), key) for name in ("G7b9", "Dm11", "D7/F#", "F/G")]
    ['V7b9', 'ii11', 'V65/V', 'IV/5']
    """
    if not chord or key is None:
        return ""
    roman = roman or numerals([chord], [key])[0] or ""
    if roman.startswith(_NAMED):
        return roman
    chord = as_figured(chord)
    assert chord.root
    assert chord.bass
    root = chord.root.fifths - key.tonic.fifths
    notes = set(degrees(chord.quality))
    leading = {"b3", "b5"} <= notes
    if applied := _APPLIED.fullmatch(roman):
        target = root - (_LEADING_NOTE if leading else _DOMINANT)
        target = (target + 5) % 12 - 5  # from the flat second to the sharp fourth
        tonicised = numeral_letters(target, applied["target"].islower(), _compared_with(key))
        return f"{'vii' if leading else 'V'}{_figures(chord)}/{tonicised}"
    root = readable_root(root, leading, key.mode)
    letters = numeral_letters(root, _is_lower_case(chord, key), _compared_with(key))
    bass = "" if _has_figures(chord) else f"/{_scale_degree(chord.printed_bass, key)}"
    return letters + _figures(chord) + bass


@lru_cache(maxsize=4096)
def nashville(chord: Chord, key: Key | None) -> str:
    """A chord's Nashville number, counted from the tonic as in major; "" without a chord or a key.

    >>> [nashville(Chord.parse(name), Key.parse("C")) for name in ("Am7", "Bb", "G/B", "G7")]
    ['6m7', 'b7', '5/7', '5(7)']
    """
    if chord.root is None or key is None:
        return ""
    ending = suffix(chord.quality)
    if ending[:1].isdigit():  # what a chart raises above the line
        ending = f"({ending.replace('(', '').replace(')', '')})"
    leading = {"b3", "b5"} <= set(degrees(chord.quality))
    root = PitchName(readable_root(chord.root.fifths - key.tonic.fifths, leading, key.mode))
    bass = "" if chord.bass_degree == "1" else f"/{_scale_degree(chord.printed_bass, key)}"
    return root.degree_over(PitchName(0)) + ending + bass


def in_ascii(numeral: str) -> str:
    """A printed numeral for places that take nothing else.

    >>> in_ascii("vii°7/V"), in_ascii("iiø65")
    ('viio7/V', 'ii65(b5)')
    """
    return _HALF_DIMINISHED.sub(r"\1(b5)", numeral.replace("°", "o"))


def _compared_with(key: Key) -> Mode:
    """The scale that accidentals count from: minor has its own VII, and a mode has bVII."""
    return "min" if key.scale == "minor" else "maj"


def _is_lower_case(chord: Chord, key: Key) -> bool:
    """By the chord's third, or if it has none by the scale's. In minor, V has the leading note."""
    assert chord.root
    notes = degrees(chord.quality)
    if "3" in notes or "b3" in notes:
        return "3" not in notes
    if key.scale == "minor" and chord.root.fifths - key.tonic.fifths == _DOMINANT:
        return False
    return chord.root in key.notes and chord.root.above("3") not in key.notes


def _has_figures(chord: Chord) -> bool:
    """Whether figures can show the bass. They cannot with a suspension or an added sixth."""
    numbers = set(map(degree_number, degrees(chord.quality)))
    return chord.bass_degree == "1" or (is_inversion(chord) and 3 in numbers and 6 not in numbers)


def _figures(chord: Chord) -> str:
    """What follows the letters: `7b9` in root position, and `65(b9)` over the third."""
    if not degree_semitones(chord.bass_degree) or not _has_figures(chord):
        return _ending(chord.quality)
    stack = stack_of_thirds(chord.quality)
    bass = degree_semitones(chord.bass_degree)
    position = next(degree_number(note) for note in stack if degree_semitones(note) == bass)
    ending = _ending(from_degrees(frozenset(stack)))
    others = [note for note in degrees(chord.quality) if note not in stack]
    if any(degree_number(note) == 7 for note in stack):
        ending = ending.replace("7", SEVENTH_FIGURES[position], 1)
        if {"11", "13"} <= set(others):
            others.remove("11")  # implied, and not played
    else:
        sign = ending[:1] if ending[:1] in "+°" else ""
        ending = sign + TRIAD_FIGURES[position] + ending[len(sign) :]
        others = [f"add{note}" for note in others]
    return f"{ending}({','.join(others)})" if others else ending


def _ending(quality: str) -> str:
    """The lead-sheet suffix, less what the case of the letters says."""
    ending = _SIGN.sub(lambda word: _SIGNS[word[0]], suffix(quality))
    ending = re.sub(r"^m(?!aj)", "", ending)
    if ending.startswith("6") and not ending.startswith("6/9"):  # I6 is an inversion
        return f"(add6){ending[1:]}" if "b3" in degrees(quality) else f"add{ending}"
    return ending


def _scale_degree(note: PitchName | None, key: Key) -> str:
    """Counted as in major, from b5 to #6."""
    assert note
    place = note.fifths - key.tonic.fifths
    return PitchName(place).plain.degree_over(PitchName(0))
