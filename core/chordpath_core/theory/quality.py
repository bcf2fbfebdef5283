"""Chord qualities: their notes, their Harte text and their lead-sheet suffixes.

Source: Harte, Sandler, Abdallah and Gómez, ISMIR 2005, with the shorthands that mir_eval adds.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.pitch import degree_semitones

# Harte text: the degrees, and the lead-sheet suffixes with the one that we write first.
_QUALITIES = {
    "maj": ("1 3 5", ["", "maj", "M", "major"]),
    "min": ("1 b3 5", ["m", "min", "mi", "-", "minor"]),
    "dim": ("1 b3 b5", ["dim", "°", "o", "mb5"]),
    "aug": ("1 3 #5", ["aug", "+", "#5"]),
    "sus2": ("1 2 5", ["sus2"]),
    "sus4": ("1 4 5", ["sus4", "sus"]),
    "maj6": ("1 3 5 6", ["6", "maj6", "M6"]),
    "min6": ("1 b3 5 6", ["m6", "min6", "-6"]),
    "7": ("1 3 5 b7", ["7", "dom7"]),
    "maj7": ("1 3 5 7", ["maj7", "M7", "Maj7", "ma7", "Δ", "Δ7", "△7"]),
    "min7": ("1 b3 5 b7", ["m7", "min7", "mi7", "-7"]),
    "dim7": ("1 b3 b5 bb7", ["dim7", "°7", "o7"]),
    "hdim7": ("1 b3 b5 b7", ["m7b5", "min7b5", "-7b5", "ø", "ø7", "hdim7"]),
    "minmaj7": ("1 b3 5 7", ["m(maj7)", "mM7", "minmaj7"]),
    "9": ("1 3 5 b7 9", ["9"]),
    "maj9": ("1 3 5 7 9", ["maj9", "M9"]),
    "min9": ("1 b3 5 b7 9", ["m9", "min9", "-9"]),
    "11": ("1 3 5 b7 9 11", ["11"]),
    "min11": ("1 b3 5 b7 9 11", ["m11", "min11"]),
    "13": ("1 3 5 b7 9 11 13", ["13"]),
    "maj13": ("1 3 5 7 9 11 13", ["maj13", "M13"]),
    "min13": ("1 b3 5 b7 9 11 13", ["m13", "min13"]),
    "5": ("1 5", ["5"]),
    "1": ("1", ["(bass)"]),
    "sus4(b7)": ("1 4 5 b7", ["7sus4", "7sus"]),
    "sus4(b7,9)": ("1 4 5 b7 9", ["9sus4", "9sus"]),
    "aug(b7)": ("1 3 #5 b7", ["7#5", "aug7", "+7"]),
    "7(*5,b5)": ("1 3 b5 b7", ["7b5"]),
    "7(b9)": ("1 3 5 b7 b9", ["7b9"]),
    "7(#9)": ("1 3 5 b7 #9", ["7#9"]),
    "maj(9)": ("1 3 5 9", ["add9", "add2", "2"]),
    "min(9)": ("1 b3 5 9", ["m(add9)"]),
    "maj6(9)": ("1 3 5 6 9", ["6add9", "69", "6/9"]),
}
_BY_SUFFIX = {
    re.sub(r"[()]", "", suffix): quality
    for quality, (_, suffixes) in _QUALITIES.items()
    for suffix in suffixes
}
_HARTE = re.compile(r"(?P<shorthand>[a-z0-9]*)(?:\((?P<changes>[^()]+)\))?")
_SUFFIX_WITH_CHANGES = re.compile(r"(?P<base>.*?)\((?P<changes>(?:add|no)[^()]+)\)")


@lru_cache(maxsize=1024)
def degrees(quality: str) -> tuple[str, ...]:
    """The intervals above the root.

    >>> degrees("min7(*5,11)")
    ('1', 'b3', 'b7', '11')
    """
    shorthand, changes = _split(quality)
    notes = _QUALITIES[shorthand][0].split() if shorthand else ["1"]
    for change in changes:
        degree = change.removeprefix("*")
        degree_semitones(degree)  # refuses what is not an interval
        notes = [note for note in notes if note != degree] + [degree] * (degree == change)
    if not notes:
        raise ChordpathError(f"{quality!r} leaves no notes")
    return tuple(sorted(notes, key=lambda degree: int(degree.lstrip("b#"))))


@lru_cache(maxsize=1024)
def semitones(quality: str) -> frozenset[int]:
    """The notes, in semitones above the root."""
    return frozenset(degree_semitones(degree) for degree in degrees(quality))


def suffix(quality: str) -> str:
    """What follows the root on a lead sheet, in ASCII."""
    if quality in _QUALITIES:
        return _QUALITIES[quality][1][0]
    shorthand, changes = _split(quality)
    words = [f"no{change[1:]}" if change[0] == "*" else f"add{change}" for change in changes]
    return f"{suffix(shorthand or '1')}({','.join(words)})"


def from_suffix(text: str) -> str:
    """The Harte quality of a lead-sheet suffix such as `m7b5`."""
    if quality := _BY_SUFFIX.get(re.sub(r"[()]", "", text)):
        return quality
    if match := _SUFFIX_WITH_CHANGES.fullmatch(text):
        changes = match["changes"].replace("add", "").replace("no", "*")
        return f"{from_suffix(match['base'])}({changes})"
    raise ChordpathError(f"{text!r} is not a chord quality")


def with_degrees(base: str, wanted: Sequence[str]) -> str:
    """The quality that has these intervals: a known one, or else `base` with changes.

    >>> with_degrees("7", ["1", "3", "#5", "b7"]), with_degrees("min", ["1", "b3", "11"])
    ('aug(b7)', 'min(*5,11)')
    """
    for quality in _QUALITIES:
        if set(degrees(quality)) == set(wanted):
            return quality
    shorthand, _ = _split(base)
    own = degrees(shorthand)
    changes = [f"*{degree}" for degree in own if degree not in wanted]
    changes += [degree for degree in wanted if degree not in own]
    return f"{shorthand}({','.join(changes)})"


def _split(quality: str) -> tuple[str, list[str]]:
    match = _HARTE.fullmatch(quality)
    if not quality or not match or match["shorthand"] not in ("", *_QUALITIES):
        raise ChordpathError(f"{quality!r} is not a chord quality")
    return match["shorthand"], match["changes"].split(",") if match["changes"] else []
