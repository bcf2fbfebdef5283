"""The chord that a MusicXML <harmony> names. A music21 ChordSymbol is read through one too."""

import re
from typing import Any

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.pitch import ascii_accidentals
from chordpath_core.theory.quality import degrees, from_degrees
from chordpath_core.theory.suffixes import from_suffix
from chordpath_symbolic.musicxml.harmony import KINDS, as_written

_QUALITIES = {kind: quality for quality, kind in KINDS.items()}
# The other kinds, MusicXML's and music21's own, are words that make up a lead-sheet suffix.
_WORDS = {
    **{"half-diminished": "ø", "flat-five": "b5", "minor-ninth": "7b9"},
    **{"suspended-fourth": "sus4", "augmented": "aug", "diminished": "dim", "dominant": ""},
    **{"minor": "m", "major": "maj", "seventh": "7", "ninth": "9", "th": "", "-": ""},
}
_WORD = re.compile("|".join(_WORDS))
_ACCIDENTALS = {-2: "bb", -1: "b", 0: "", 1: "#", 2: "##"}


def harmony_chord(harmony: Any, fifths: int) -> Chord:
    """What a <harmony> sounds, in a part whose transposition adds `fifths` to what is written.

    "No chord" also stands for one that we have no name for. The element is lxml's or music21's.
    """
    try:
        notes = list(degrees(_kind_quality(harmony)))
        for degree in harmony.iterfind("degree"):
            notes = _changed(notes, degree)
        if "4" in notes:
            notes = [note for note in notes if note != "11"]
        root, bass = _note_name(harmony, "root"), _note_name(harmony, "bass")
        return as_written(
            Chord.parse(f"{root}:{from_degrees(frozenset(notes))}/{bass or 1}"), -fifths
        )
    except KeyError, ValueError, ChordpathError:
        return NO_CHORD


def _kind_quality(harmony: Any) -> str:
    kind = harmony.findtext("kind", "").strip()
    if kind == "other" and (text := harmony.find("kind").get("text")):
        return from_suffix(ascii_accidentals("".join(text.split())))
    if not kind:
        raise ChordpathError("the symbol has no kind")
    return _QUALITIES.get(kind) or from_suffix(_WORD.sub(lambda word: _WORDS[word[0]], kind))


def _note_name(harmony: Any, tag: str) -> str:
    step: str = harmony.findtext(f"{tag}/{tag}-step", "")
    return step.strip() + _ACCIDENTALS[int(harmony.findtext(f"{tag}/{tag}-alter") or 0)]


def _changed(notes: list[str], degree: Any) -> list[str]:
    number, action = (degree.findtext(f"degree-{part}", "").strip() for part in ("value", "type"))
    alter = int(degree.findtext("degree-alter") or 0)
    own = [note for note in notes if note.lstrip("b#") == number]
    others = [note for note in notes if note not in own]
    if action == "subtract":
        return others
    if action == "alter":
        alter += sum(note.count("#") - note.count("b") for note in own)
    elif number == "7":  # counted from a dominant chord's, though the flat one may also be -1
        alter = 0 if alter > 0 else -1
    elif number != "5":  # music21 writes the fifth of C7#5 as added, and means it as altered
        others = notes
    return [*others, _ACCIDENTALS[alter] + number]
