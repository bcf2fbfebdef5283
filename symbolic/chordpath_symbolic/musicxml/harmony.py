"""A chord as a MusicXML <harmony>, which music21's ChordSymbol is also built from."""

from dataclasses import replace
from functools import lru_cache
from html import escape

from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import PitchName, degree_number, degree_semitones
from chordpath_core.theory.quality import degrees, semitones
from chordpath_core.theory.suffixes import suffix

KINDS = {
    "maj": "major",
    "min": "minor",
    "dim": "diminished",
    "aug": "augmented",
    "sus2": "suspended-second",
    "sus4": "suspended-fourth",
    "maj6": "major-sixth",
    "min6": "minor-sixth",
    "7": "dominant",
    "maj7": "major-seventh",
    "min7": "minor-seventh",
    "dim7": "diminished-seventh",
    "hdim7": "half-diminished",
    "minmaj7": "major-minor",
    "9": "dominant-ninth",
    "maj9": "major-ninth",
    "min9": "minor-ninth",
    "11": "dominant-11th",
    "min11": "minor-11th",
    "13": "dominant-13th",
    "maj13": "major-13th",
    "min13": "minor-13th",
    "5": "power",
    "1": "pedal",
}
# The dearer a change, the less a name with it looks like a fake book's: C7#5 and not Caug7, C7b9
# and not C9b9. Programs disagree about an added seventh, so C7sus4 is C7 with 4 in place of 3.
_ALTERED_FIFTH_COST, _OTHER_COST, _ALTERED_EXTENSION_COST, _ADDED_SEVENTH_COST = 1, 2, 3, 9


def as_written(chord: Chord, fifths: int) -> Chord:
    """A sounding chord for a part whose transposition adds `fifths` to what is written."""
    if chord.root is None or not fifths:
        return chord
    root = PitchName(chord.root.fifths - fifths)
    if abs(root.alter) > 1:
        root = PitchName.nearest(root.pitch_class, root.alter)
    return replace(chord, root=root)


@lru_cache(maxsize=4096)
def harmony_content(chord: Chord) -> str:
    """The children of a <harmony>, up to where its offset would go."""
    if chord.root is None or chord.printed_bass is None:
        # The schema wants a root or a function, and MuseScore 3 prints even a hidden root.
        return '<function/><kind text="N.C.">none</kind>'
    base, changes = _nearest_kind(chord.quality)
    # Given the text of m(maj7), MuseScore 3 leaves out an added ninth.
    text = "" if base == "minmaj7" and changes else f' text="{escape(suffix(base))}"'
    return (
        _pitch("root", chord.root)
        + f"<kind{text}>{KINDS[base]}</kind>"
        + (_pitch("bass", chord.printed_bass) if chord.bass != chord.root else "")
        + "".join(_degree(*change) for change in changes)
    )


def _nearest_kind(quality: str) -> tuple[str, list[tuple[str, str]]]:
    """The kind that needs least changing, and those changes as a type and a degree."""
    base = min(KINDS, key=lambda base: sum(_cost(*change) for change in _changes(base, quality)))
    return base, _changes(base, quality)


def _changes(base: str, quality: str) -> list[tuple[str, str]]:
    new = [degree for degree in degrees(quality) if degree not in degrees(base)]
    # The eleventh of C13sus4 stays, since it is the fourth.
    spare = [
        degree
        for degree in degrees(base)
        if degree not in degrees(quality)
        and not (degree == "11" and degree_semitones(degree) in semitones(quality))
    ]
    altered = {degree.lstrip("b#"): degree for degree in new if degree.lstrip("b#") in spare}
    return [
        *(("alter" if degree in altered.values() else "add", degree) for degree in new),
        *(("subtract", degree) for degree in spare if degree not in altered),
    ]


def _cost(action: str, degree: str) -> int:
    if action == "alter":
        return _ALTERED_FIFTH_COST if degree_number(degree) == 5 else _ALTERED_EXTENSION_COST
    return _ADDED_SEVENTH_COST if (action, degree_number(degree)) == ("add", 7) else _OTHER_COST


def _pitch(tag: str, name: PitchName) -> str:
    alter = f"<{tag}-alter>{name.alter}</{tag}-alter>" if name.alter else ""
    return f"<{tag}><{tag}-step>{name.letter}</{tag}-step>{alter}</{tag}>"


def _degree(action: str, degree: str) -> str:
    alter = 0 if action == "subtract" else degree.count("#") - degree.count("b")
    # An added seventh is counted from a dominant chord's. The flat one is nonetheless written
    # as -1, which is how music21 and MuseScore both read it.
    if action == "add" and degree == "7":
        alter = 1
    return (
        f"<degree><degree-value>{degree.lstrip('b#')}</degree-value>"
        f"<degree-alter>{alter}</degree-alter><degree-type>{action}</degree-type></degree>"
    )
