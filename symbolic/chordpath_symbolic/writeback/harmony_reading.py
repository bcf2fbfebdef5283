"""The chord that a MusicXML <harmony> names. A music21 ChordSymbol is read through one too."""

from typing import Any

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.quality import degrees, from_degrees
from chordpath_symbolic.writeback.harmony import KINDS, as_written

_QUALITIES = {kind: quality for quality, kind in KINDS.items()} | {
    "major-11th": "maj9(11)",
    "suspended-fourth-seventh": "sus4(b7)",  # from here on they are music21's own
    "seventh-flat-five": "7(*5,b5)",
    "dominant-seventh": "7",
    "half-diminished-seventh": "hdim7",
    "minor-major-seventh": "minmaj7",
}
# music21 extends these to ninths and beyond, which are read without the extension.
_FAMILIES = {
    "augmented": "aug",
    "diminished": "dim7",
    "half-diminished": "hdim7",
    "minor-major": "minmaj7",
}
_ACCIDENTALS = {-2: "bb", -1: "b", 0: "", 1: "#", 2: "##"}


def harmony_chord(harmony: Any, fifths: int) -> Chord:
    """What a <harmony> sounds, in a part whose transposition adds `fifths` to what is written.

    "No chord" also stands for one that we have no name for. The element is lxml's or music21's.
    """
    kind = harmony.findtext("kind", "").strip()
    family = next((quality for name, quality in _FAMILIES.items() if kind.startswith(name)), "")
    try:
        base = _QUALITIES.get(kind, family)
        notes = list(degrees(base))
        for degree in harmony.iterfind("degree"):
            notes = _changed(notes, degree)
        root, bass = _note_name(harmony, "root"), _note_name(harmony, "bass")
        return as_written(
            Chord.parse(f"{root}:{from_degrees(frozenset(notes))}/{bass or 1}"), -fifths
        )
    except (KeyError, ValueError, ChordpathError):
        return NO_CHORD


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
