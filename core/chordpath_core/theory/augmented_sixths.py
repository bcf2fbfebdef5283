"""The Italian, French and German sixths, which sound like a seventh on the flat sixth degree."""

from math import isnan

from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key

# In semitones above the tonic: the notes, and the numeral over each of them.
_ITALIAN = {8: "It6", 0: "It64", 6: "It53"}
_GERMAN = {8: "Ger65", 0: "Ger43", 3: "Ger42", 6: "Ger7"}
_FRENCH = {8: "Fr43", 0: "Fr42", 2: "Fr7", 6: "Fr65"}
_BY_NOTES = {frozenset(names): names for names in (_ITALIAN, _GERMAN, _FRENCH)}
_FRENCH_FOURTH, _GERMAN_FIFTH, _SHARP_FOURTH, _FLAT_SIXTH = 2, 3, 6, 8
# The two spellings of their interval lie at 10 and -2 on the line of fifths.
_BETWEEN_SIXTH_AND_SEVENTH = 4


def augmented_sixth(chord: Chord, key: Key, sounding: frozenset[int] | None = None) -> str | None:
    """The augmented sixth with the chord's notes, if there is one.

    A dominant seventh may stand for any of the three; the pitch classes `sounding` say which.

    >>> augmented_sixth(Chord.parse("Ab7"), Key.parse("Cm"), frozenset({8, 0, 6}))
    'It6'
    """
    tonic = key.tonic.pitch_class
    names = _BY_NOTES.get(frozenset((note - tonic) % 12 for note in chord.pitch_classes))
    if names is None or chord.bass is None:
        return None
    bass = (chord.bass.pitch_class - tonic) % 12
    played = {(note - tonic) % 12 for note in sounding or ()}
    if names is _GERMAN and played and _GERMAN_FIFTH not in played:
        return (_FRENCH if _FRENCH_FOURTH in played else _ITALIAN).get(bass, names[bass])
    return names[bass]


def is_written_as_sixth(key: Key, places: Floats) -> bool | None:
    """Whether a score has A flat with F sharp, and not with G flat; None if it lacks either."""
    upper, lower = (places[(key.tonic.pitch_class + n) % 12] for n in (_SHARP_FOURTH, _FLAT_SIXTH))
    interval = float(upper - lower)
    return None if isnan(interval) else interval > _BETWEEN_SIXTH_AND_SEVENTH
