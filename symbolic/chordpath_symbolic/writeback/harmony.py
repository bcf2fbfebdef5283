"""A chord as a MusicXML <harmony>, which music21's ChordSymbol is also built from."""

from dataclasses import replace
from functools import lru_cache
from html import escape

from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import PitchName
from chordpath_core.theory.quality import degrees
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
    "aug(b7)": "augmented-seventh",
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
    if chord.root is None or chord.bass is None:
        # The schema wants a root or a function, and MuseScore 3 prints even a hidden root.
        return '<function/><kind text="N.C.">none</kind>'
    base, changes = _nearest_kind(chord.quality)
    return (
        _pitch("root", chord.root)
        + f'<kind text="{escape(suffix(base))}">{KINDS[base]}</kind>'
        + (_pitch("bass", chord.bass) if chord.bass != chord.root else "")
        + "".join(_degree(*change) for change in changes)
    )


def _nearest_kind(quality: str) -> tuple[str, list[tuple[str, str]]]:
    """The kind that needs fewest changes, and those changes as a type and a degree."""
    wanted = degrees(quality)

    def changes(base: str) -> list[tuple[str, str]]:
        spare = [degree for degree in degrees(base) if degree not in wanted]
        new = [degree for degree in wanted if degree not in degrees(base)]
        altered = [degree for degree in new if degree.lstrip("b#") in spare and degree[0] in "b#"]
        spare = [degree for degree in spare if all(a.lstrip("b#") != degree for a in altered)]
        return [
            *(("alter" if degree in altered else "add", degree) for degree in new),
            *(("subtract", degree) for degree in spare),
        ]

    base = min(KINDS, key=lambda base: len(changes(base)))
    return base, changes(base)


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
