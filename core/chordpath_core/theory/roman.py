"""Roman numerals: what each chord does in its key, judged with the chord that follows.

Roots and notes are places on the line of fifths above the tonic, so one answer serves every key.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from chordpath_core.arrays import Floats
from chordpath_core.theory.augmented_sixths import augmented_sixth, is_written_as_sixth
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import SCALES, Key, Mode
from chordpath_core.theory.pitch import PitchName, degree_fifths, degree_number, degree_semitones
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

_NEAPOLITAN, _SUBDOMINANT, _TONIC, _DOMINANT, _SUPERTONIC, _TRITONE = -5, -1, 0, 1, 2, 6
_SEMITONE_DOWN = 5

# The chords that figures alone describe, in any inversion.
FIGURED_QUALITIES = ("maj", "min", "dim", "7", "maj7", "min7", "hdim7", "dim7")
# Where this share of the chords has four notes or more, a seventh is colour and need not resolve.
_JAZZ_SHARE = 0.7

# The roots that an applied chord may point to unheard, with the mode of their usual triad.
_USUAL_TARGETS: dict[Mode, dict[int, Mode]] = {
    "maj": {-1: "maj", 1: "maj", 2: "min", 3: "min", 4: "min"},
    "min": {-4: "maj", -3: "maj", -2: "maj", -1: "min", 1: "maj"},
}
_FLATTEST_TARGET = -5
# Each scale's notes in semitones; minor has both forms of its sixth and seventh.
_OWN_NOTES = {
    scale: {degree_semitones(degree) for degree in notes.split()}
    for scale, (_, notes) in SCALES.items()
}
_OWN_NOTES["minor"] |= {9, 11}


class _Goal(NamedTuple):
    """The next chord with another root."""

    root: int  # 0 to 11
    quality: str
    bass_degree: str
    adjacent: bool  # no chord comes between
    in_key: bool  # it has the same tonic

    @property
    def mode(self) -> Mode | None:
        """The key that it could be the tonic of."""
        notes = semitones(self.quality)
        return None if 7 not in notes else "maj" if 4 in notes else "min" if 3 in notes else None


def numerals(
    chords: Sequence[Chord],
    keys: Sequence[Key | None],
    sounding: Sequence[frozenset[int]] | None = None,
    written: Floats | None = None,
) -> list[str | None]:
    """The numeral of each chord in a run, as music21 reads it; None without a chord or a key.

    `sounding` holds the pitch classes that are really played under each chord. They tell the
    Italian and French sixths from the German, which a vocabulary may name alike. `written` is from
    `spelling.written_places`, and tells an augmented sixth from a minor seventh.

    >>> chords = [Chord.parse(name) for name in "C D7/F# C/G G7 C".split()]
    >>> numerals(chords, [Key.parse("C")] * 5)
    ['I', 'V65/V', 'Cad64', 'V7', 'I']
    """
    sizes = [len(degrees(chord.quality)) for chord in chords if chord.root]
    jazz = len(sizes) > 1 and sum(size > 3 for size in sizes) >= _JAZZ_SHARE * len(sizes)
    result: list[str | None] = [None] * len(chords)
    following: tuple[int, str, str, int | None] | None = None
    goal = None
    for index in reversed(range(len(chords))):
        chord, key = chords[index], keys[index]
        if chord.root is None:
            continue  # a rest does not undo a resolution
        root, tonic = chord.root.fifths, key.tonic.fifths if key else None
        if following and (following[0] - root) % 12:
            goal = following
        adjacent = goal is following
        following = (root, chord.quality, chord.bass_degree, tonic)
        if key is None or tonic is None:
            continue
        # A plain tuple, which is several times faster to make than a _Goal.
        seen = goal and ((goal[0] - tonic) % 12, goal[1], goal[2], adjacent, goal[3] == tonic)
        numeral, sixth = _numeral(
            root - tonic, chord.quality, chord.bass_degree, key.scale, jazz, seen
        )
        if sixth:
            spelled = None if written is None else is_written_as_sixth(key, written[index])
            if _acts_as_sixth(chord, key, _Goal(*seen) if seen else None, spelled):
                numeral = augmented_sixth(chord, key, sounding[index] if sounding else None) or ""
        result[index] = numeral
    return result


@lru_cache(maxsize=1 << 14)
def _numeral(
    root: int,
    quality: str,
    bass_degree: str,
    scale: str,
    jazz: bool,
    seen: tuple[int, str, str, bool, bool] | None,
) -> tuple[str, bool]:
    """The numeral, and whether the chord could be an augmented sixth instead."""
    goal, key = _Goal(*seen) if seen else None, Key.in_scale(0, scale)
    chord = Chord(PitchName(root), quality, bass_degree)
    jazz = jazz or scale == "blues"
    sixth = not jazz and not _arrives(goal, _NEAPOLITAN) and bool(augmented_sixth(chord, key))
    chord = as_figured(chord)
    root, notes, bass = _places(chord)
    if (target := _target(chord, key, jazz, goal)) is not None:
        place, target_mode = target
        third = MAJOR_THIRD if target_mode == "maj" else MINOR_THIRD
        tonicised = figure(place, frozenset({place, place + third, place + FIFTH}), place, key.mode)
        moved = frozenset(note - place for note in notes)
        return f"{figure(root - place, moved, bass - place, target_mode)}/{tonicised}", sixth
    numeral = figure(root, notes, bass, key.mode)
    if numeral == ("I64" if key.mode == "maj" else "i64") and _is_dominant(goal):
        return "Cad64", False
    return "N6" if numeral == "bII6" and not key.is_modal else numeral, sixth


@lru_cache(maxsize=4096)
def as_figured(chord: Chord) -> Chord:
    """A chord over a bass that is not in its stack of thirds, as the plain chord that they make.

    >>> [as_figured(Chord.parse(name)).name for name in ("C/Bb", "C6/A", "F/G")]
    ['C7/Bb', 'Am7', 'F/G']
    """
    if chord.root is None or chord.bass is None or is_inversion(chord):
        return chord
    for root in (chord.root, chord.bass):
        notes_above = {(note - root.pitch_class) % 12 for note in chord.pitch_classes}
        for quality in FIGURED_QUALITIES:
            if semitones(quality) == notes_above:
                return Chord(root, quality).over(chord.bass)
    return chord


def is_inversion(chord: Chord) -> bool:
    """Whether the bass is the chord's own root, third, fifth or seventh."""
    bass = degree_semitones(chord.bass_degree)
    return any(degree_semitones(degree) == bass for degree in stack_of_thirds(chord.quality))


def stack_of_thirds(quality: str) -> list[str]:
    """The degrees without suspensions, added notes and extensions."""
    return [degree for degree in degrees(quality) if degree_number(degree) in (1, 3, 5, 7)]


def _places(chord: Chord) -> tuple[int, frozenset[int], int]:
    """The root, the notes and the bass."""
    assert chord.root
    assert chord.bass
    notes = sorted(note.fifths for note in chord.notes)
    bass = next((n for n in notes if (n - chord.bass.fifths) % 12 == 0), chord.bass.fifths)
    return chord.root.fifths, frozenset({*notes, bass}), bass


def _target(chord: Chord, key: Key, jazz: bool, goal: _Goal | None) -> tuple[int, Mode] | None:
    """The chord, other than the tonic, of which this is the dominant or leading-note chord."""
    assert chord.root
    root = chord.root.fifths
    intervals = {degree_fifths(degree) for degree in stack_of_thirds(chord.quality)}
    leading = {MINOR_THIRD, DIMINISHED_FIFTH} <= intervals
    dominant = MAJOR_THIRD in intervals and MAJOR_SEVENTH not in intervals
    if not (leading or dominant) or not is_inversion(chord):
        return None
    place = root - (MAJOR_SEVENTH if leading else FIFTH)
    place = (place - _FLATTEST_TARGET) % 12 + _FLATTEST_TARGET
    own = {7 * (root + interval) % 12 for interval in intervals} <= _OWN_NOTES[key.scale]
    if place == _TONIC or (own and key.scale != "minor"):
        return None
    usual = _USUAL_TARGETS[key.mode].get(place)
    goal_mode = goal.mode if goal and goal.root == place % 12 else None
    tense = leading or MINOR_SEVENTH in intervals

    if not tense and place == _SUBDOMINANT:  # the major tonic in minor also ends phrases
        applied = goal_mode == usual and goal is not None and goal.in_key
    elif usual is None or (own and place != _DOMINANT):  # mixture, and minor's own IV and VII
        applied = tense and goal_mode is not None
    elif jazz and not _arrives(goal, place):
        # Not a tonic seventh, a passing diminished chord or a tritone substitute.
        slides = _arrives(goal, root + _SEMITONE_DOWN)
        applied = dominant and place != _SUBDOMINANT and not (slides and place < _TONIC)
    else:
        applied = True
    target_mode = goal_mode or usual
    return (place, target_mode) if applied and target_mode else None


def _arrives(goal: _Goal | None, place: int) -> bool:
    """Whether the goal stands on that root. The tonic over its fifth stands for the dominant."""
    return goal is not None and (
        goal.root == place % 12 or (place == _DOMINANT and _is_six_four(goal))
    )


def _is_six_four(goal: _Goal | None) -> bool:
    return goal is not None and (goal.root, goal.bass_degree) == (_TONIC, "5")


def _is_dominant(goal: _Goal | None) -> bool:
    """Whether V follows at once, over the same bass or its seventh, and in the same key."""
    if goal is None or goal.root != _DOMINANT or not (goal.adjacent and goal.in_key):
        return False
    return goal.bass_degree in ("1", "b7") and not {"b3", "2", "7"} & set(degrees(goal.quality))


def _acts_as_sixth(chord: Chord, key: Key, goal: _Goal | None, spelled: bool | None) -> bool:
    """A score says so by its spelling. Otherwise the bass must lead by step to the dominant."""
    assert chord.bass
    if spelled is not None:
        return spelled or _is_six_four(goal)
    if (chord.bass.pitch_class - key.tonic.pitch_class) % 12 not in (6, 8):
        return False
    # It may first turn into another chord that leads there.
    leads_on = goal is not None and goal.root in (_SUPERTONIC, _TRITONE) and goal.mode != "min"
    return leads_on or _arrives(goal, _DOMINANT)
