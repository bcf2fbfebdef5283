"""Chord qualities as Harte text, and the degrees that they stand for.

Source: Harte, Sandler, Abdallah and Gómez, ISMIR 2005, with the shorthands that mir_eval adds.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.pitch import degree_number, degree_semitones

# Of two that fit a chord equally well, the earlier names it.
SHORTHANDS = {
    "maj": "1 3 5",
    "min": "1 b3 5",
    "dim": "1 b3 b5",
    "aug": "1 3 #5",
    "sus4": "1 4 5",
    "sus2": "1 2 5",
    "7": "1 3 5 b7",
    "maj7": "1 3 5 7",
    "min7": "1 b3 5 b7",
    "dim7": "1 b3 b5 bb7",
    "hdim7": "1 b3 b5 b7",
    "minmaj7": "1 b3 5 7",
    "maj6": "1 3 5 6",
    "min6": "1 b3 5 6",
    "9": "1 3 5 b7 9",
    "maj9": "1 3 5 7 9",
    "min9": "1 b3 5 b7 9",
    "11": "1 3 5 b7 9 11",
    "min11": "1 b3 5 b7 9 11",
    "13": "1 3 5 b7 9 11 13",
    "maj13": "1 3 5 7 9 11 13",
    "min13": "1 b3 5 b7 9 11 13",
    "5": "1 5",
    "1": "1",
}
_HARTE = re.compile(r"(?P<shorthand>[a-z0-9]*)(?:\((?P<changes>[^()]+)\))?")


@lru_cache(maxsize=1024)
def degrees(quality: str) -> tuple[str, ...]:
    """The intervals above the root.

    An altered extension replaces the one that the shorthand implies, as it does on a lead sheet.

    >>> degrees("min7(*5,11)"), degrees("13(#11)")[-3:]
    (('1', 'b3', 'b7', '11'), ('9', '#11', '13'))
    """
    match = _HARTE.fullmatch(quality)
    if not quality or not match or match["shorthand"] not in ("", *SHORTHANDS):
        raise ChordpathError(f"{quality!r} is not a chord quality")
    changes = match["changes"].split(",") if match["changes"] else []
    for change in changes:
        degree_semitones(change.removeprefix("*"))  # refuses what is not an interval
    added = {change for change in changes if change[0] != "*"}
    omitted = {change[1:] for change in changes if change[0] == "*"}
    implied = set(SHORTHANDS[match["shorthand"] or "1"].split()) - _replaced_by(added)
    if not (notes := (implied - omitted) | added):
        raise ChordpathError(f"{quality!r} leaves no notes")
    return in_order(notes)


def unextended(quality: str) -> tuple[str, ...]:
    """The degrees under the ninth.

    >>> unextended("13") == unextended("7(b9)") == ("1", "3", "5", "b7")
    True
    """
    return tuple(degree for degree in degrees(quality) if int(degree.lstrip("b#")) < 9)


@lru_cache(maxsize=1024)
def semitones(quality: str) -> frozenset[int]:
    """The notes, in semitones above the root."""
    return frozenset(degree_semitones(degree) for degree in degrees(quality))


@lru_cache(maxsize=1024)
def from_degrees(wanted: frozenset[str]) -> str:
    """The quality that has these intervals: the shorthand that needs the fewest changes.

    >>> from_degrees(frozenset({"1", "3", "#5", "b7"})), from_degrees(frozenset({"1", "b3", "11"}))
    ('aug(b7)', 'min(*5,11)')
    """

    def changes(shorthand: str) -> list[str]:
        own = set(degrees(shorthand))
        added = wanted - own
        own -= _replaced_by(added)
        return [*(f"*{degree}" for degree in in_order(own - wanted)), *in_order(wanted - own)]

    # A chord with a third or a suspension is not a power chord with additions.
    bare = not wanted & {"2", "b3", "3", "4"}
    shorthands = (name for name in SHORTHANDS if bare or name not in ("5", "1"))
    shorthand = min(shorthands, key=lambda name: len(changes(name)))
    listed = ",".join(changes(shorthand))
    return f"{shorthand}({listed})" if listed else shorthand


def in_order(notes: Iterable[str]) -> tuple[str, ...]:
    """Degrees from the root up."""
    return tuple(sorted(notes, key=lambda note: (degree_number(note), degree_semitones(note))))


def _replaced_by(added: Iterable[str]) -> set[str]:
    return {str(degree_number(degree)) for degree in added if degree_number(degree) > 8}
