"""Roman numerals: what each chord does in its key, judged with the chord that follows.

Roots and notes are places on the line of fifths above the tonic, so one answer serves every key.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key, Mode
from chordpath_core.theory.pitch import degree_fifths
from chordpath_core.theory.quality import degrees, semitones
from chordpath_core.theory.roman_figures import (
    DIMINISHED_FIFTH,
    FIFTH,
    MAJOR_SEVENTH,
    MAJOR_THIRD,
    MINOR_SEVENTH,
    MINOR_THIRD,
    figure,
)

_NEAPOLITAN, _SUBDOMINANT, _TONIC, _DOMINANT = -5, -1, 0, 1

# The roots that an applied chord may point to unheard, with the mode of their usual triad.
_USUAL_TARGETS: dict[Mode, dict[int, Mode]] = {
    "maj": {-1: "maj", 1: "maj", 2: "min", 3: "min", 4: "min"},
    "min": {-4: "maj", -3: "maj", -2: "maj", -1: "min", 1: "maj"},
}
_FLATTEST_TARGET = -5
# The key's notes in semitones; minor has both forms of its sixth and seventh.
_OWN_NOTES = {"maj": {0, 2, 4, 5, 7, 9, 11}, "min": {0, 2, 3, 5, 7, 8, 9, 10, 11}}

# In semitones above the tonic: the notes, and the numeral over each of them.
_ITALIAN = {8: "It6", 0: "It64", 6: "It53"}
_GERMAN = {8: "Ger65", 0: "Ger43", 3: "Ger42", 6: "Ger7"}
_FRENCH = {8: "Fr43", 0: "Fr42", 2: "Fr7", 6: "Fr65"}
_AUGMENTED_SIXTHS = {frozenset(names): names for names in (_ITALIAN, _GERMAN, _FRENCH)}
_GERMAN_FIFTH, _FRENCH_FOURTH = 3, 2


class _Goal(NamedTuple):
    """The next chord with another root."""

    root: int  # 0 to 11
    quality: str
    bass_degree: str
    adjacent: bool  # no chord comes between
    in_key: bool

    @property
    def mode(self) -> Mode | None:
        """The key that it could be the tonic of."""
        notes = semitones(self.quality)
        return None if 7 not in notes else "maj" if 4 in notes else "min" if 3 in notes else None


def for_reading(numeral: str) -> str:
    """Without the `d` by which music21 knows a dominant seventh: people write IVd7 as IV7."""
    return numeral.replace("Id", "I").replace("Vd", "V")


def in_ascii(numeral: str) -> str:
    """With RomanText's own ASCII for the half-diminished sign."""
    return numeral.replace("ø", "/o")


def numerals(
    chords: Sequence[Chord],
    keys: Sequence[Key | None],
    sounding: Sequence[frozenset[int]] | None = None,
) -> list[str | None]:
    """The numeral of each chord in a run, or None where there is no chord or no key.

    `sounding` holds the pitch classes that are really played under each chord. They tell the
    Italian and French sixths from the German, which a vocabulary may name alike.

    >>> chords = [Chord.parse(name) for name in "C D7/F# C/G G7 C".split()]
    >>> numerals(chords, [Key.parse("C")] * 5)
    ['I', 'V65/V', 'Cad64', 'V7', 'I']
    """
    result: list[str | None] = [None] * len(chords)
    following: tuple[int, str, str, Key | None] | None = None
    goal = None
    for index in reversed(range(len(chords))):
        chord, key = chords[index], keys[index]
        if chord.root is None:
            continue  # a rest does not undo a resolution
        root = chord.root.fifths
        if following and (following[0] - root) % 12:
            goal = following
        adjacent = goal is following
        following = (root, chord.quality, chord.bass_degree, key)
        if key is None:
            continue
        tonic = key.tonic.fifths
        # A plain tuple, which is several times faster to make than a _Goal.
        seen = goal and (
            (goal[0] - tonic) % 12,
            goal[1],
            goal[2],
            adjacent,
            goal[3] is key or goal[3] == key,
        )
        numeral = _numeral(root - tonic, chord.quality, chord.bass_degree, key.mode, seen)
        if sounding and numeral.startswith("Ger"):
            numeral = _sixth_as_played(numeral, chord, key, sounding[index])
        result[index] = numeral
    return result


@lru_cache(maxsize=1 << 14)
def _numeral(
    root: int,
    quality: str,
    bass_degree: str,
    mode: Mode,
    seen: tuple[int, str, str, bool, bool] | None,
) -> str:
    goal = _Goal(*seen) if seen else None
    root, notes, bass = _spelled(root, quality, bass_degree)
    names = _AUGMENTED_SIXTHS.get(frozenset(7 * note % 12 for note in notes))
    if names and not _arrives(goal, _NEAPOLITAN):
        return names[7 * bass % 12]
    if (target := _target(root, notes, mode, goal)) is not None:
        place, target_mode = target
        third = MAJOR_THIRD if target_mode == "maj" else MINOR_THIRD
        tonicised = figure(place, frozenset({place, place + third, place + FIFTH}), place, mode)
        moved = frozenset(note - place for note in notes)
        return f"{figure(root - place, moved, bass - place, target_mode)}/{tonicised}"
    numeral = figure(root, notes, bass, mode)
    if numeral == ("I64" if mode == "maj" else "i64") and _is_dominant(goal):
        return "Cad64"
    return "N6" if numeral == "bII6" else numeral


@lru_cache(maxsize=4096)
def _spelled(root: int, quality: str, bass_degree: str) -> tuple[int, frozenset[int], int]:
    """The root, the notes and the bass."""
    notes = {(root + degree_fifths(degree)) for degree in degrees(quality)}
    bass = root + degree_fifths(bass_degree)
    bass = next((note for note in sorted(notes) if (note - bass) % 12 == 0), bass)
    return root, frozenset({*notes, bass}), bass


def _target(
    root: int, notes: frozenset[int], mode: Mode, goal: _Goal | None
) -> tuple[int, Mode] | None:
    """The chord, other than the tonic, of which this is the dominant or leading-note chord."""
    intervals = {note - root for note in notes}
    if {MINOR_THIRD, DIMINISHED_FIFTH} <= intervals:
        leading = True
    elif MAJOR_THIRD in intervals and MAJOR_SEVENTH not in intervals:
        leading = False
    else:
        return None
    place = root - (MAJOR_SEVENTH if leading else FIFTH)
    place = (place - _FLATTEST_TARGET) % 12 + _FLATTEST_TARGET
    own = {7 * note % 12 for note in notes} <= _OWN_NOTES[mode]
    if place == _TONIC or (own and mode == "maj"):
        return None
    usual = _USUAL_TARGETS[mode].get(place)
    heard = goal.mode if goal and goal.root == place % 12 else None
    tense = leading or MINOR_SEVENTH in intervals

    if not tense and place == _SUBDOMINANT:  # the major tonic in minor also ends phrases
        applied = heard == usual and goal is not None and goal.in_key
    elif usual is None or (own and place != _DOMINANT):  # mixture, and minor's own IV and VII
        applied = tense and heard is not None
    else:
        applied = True
    target_mode = heard or usual
    return (place, target_mode) if applied and target_mode else None


def _arrives(goal: _Goal | None, place: int) -> bool:
    """Whether the goal stands on that root. The tonic over its fifth stands for the dominant."""
    if goal is None:
        return False
    six_four = goal.root == _TONIC and goal.bass_degree == "5"
    return goal.root == place % 12 or (six_four and place == _DOMINANT)


def _is_dominant(goal: _Goal | None) -> bool:
    if goal is None or goal.root != _DOMINANT or not goal.adjacent:
        return False
    return goal.bass_degree in ("1", "b7") and 3 not in semitones(goal.quality)


def _sixth_as_played(german: str, chord: Chord, key: Key, sounding: frozenset[int]) -> str:
    assert chord.bass
    played = {(note - key.tonic.pitch_class) % 12 for note in sounding}
    if _GERMAN_FIFTH in played or not played:
        return german
    names = _FRENCH if _FRENCH_FOURTH in played else _ITALIAN
    return names.get((chord.bass.pitch_class - key.tonic.pitch_class) % 12, german)
