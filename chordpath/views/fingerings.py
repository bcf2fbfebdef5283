"""Where the fingers go for a chord, on a guitar, a ukulele or a piano.

Every shape that a hand can hold is listed once with its difficulty. A chord then takes the
easiest one that sounds it.
"""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chordpath_core.arrays import Bools, Floats, Ints, run_starts
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.quality import degrees

MUTED = -1
FRETS_IN_REACH = 4
PIANO_SPAN = 17  # semitones from the bass to the top note, so that two octaves show any chord

_FINGERS = 4
_HIGHEST_POSITION = 11  # the fret of the first finger
_OPEN_POSITION = 3  # above this fret, open strings make a special effect and not the usual chord
_POWER_CHORD_STRINGS = 3
# Difficulty, in frets up the neck. The values make the shapes that beginners learn come first.
_FINGER, _STRETCH, _WIDEST_STRETCH = 0.5, 0.3, 2.5
_BARRE, _LONG_BARRE = 0.2, 2.0
_PAST_BARRE = 2.5  # a finger on a string that the barre does not cover
_MUTED_LOW, _MUTED_HIGH, _MUTED_INSIDE, _ONLY_THREE_STRINGS = 1.3, 4.0, 5.0, 8.0
_SPLIT_HAND, _STRAY_OPEN_STRING, _ARCHED_FINGERS = 6.0, 6.0, 0.6
_OMITTED_NOTE, _MUDDY_BASS = 1.5, 1.1
_MUDDY_INTERVALS = (1, 2, 5)  # semitones from the bass to the next note


@dataclass(frozen=True)
class Fretboard:
    tuning: tuple[int, ...]  # MIDI pitches, from the string on the left of a diagram
    has_bass: bool  # the first string played is the lowest note, and so must be the chord's bass


FRETBOARDS = {
    "guitar": Fretboard((40, 45, 50, 55, 59, 64), has_bass=True),
    "ukulele": Fretboard((67, 60, 64, 69), has_bass=False),
}


class Fingering(NamedTuple):
    frets: tuple[int, ...]  # for each string: MUTED, 0 if open, or the fret above the nut or capo
    barre: bool  # the first finger lies across the lowest fret


class _Shapes(NamedTuple):
    frets: Ints  # (strings, shapes)
    barre: Bools
    difficulty: Floats
    notes: Ints  # a bit for each pitch class
    strings_spanned: Ints
    basses: Ints  # the pitch class of the first string played, or -1 if it is not the lowest


def fingering(chord: Chord, fretboard: Fretboard) -> Fingering | None:
    """The easiest shape that sounds the chord, leaving out the notes that matter least."""
    assert chord.root and chord.bass
    bass = chord.bass.pitch_class if fretboard.has_bass else None
    needed, optional = _chord_tones(chord)
    allowed = {*needed, *optional, *([] if bass is None else [bass])}
    easiest = _easiest_shapes(fretboard, bass, fretboard.has_bass and len(allowed) <= 2)
    # With more notes than strings or fingers, the root goes: the bass player has it.
    for wanted in (needed, needed[1:]):
        voicings = [_bits(wanted)]
        for note in allowed.difference(wanted):
            voicings += [notes | 1 << note for notes in voicings]
        choices = [
            (shape[0] + _OMITTED_NOTE * sum(~notes >> note & 1 for note in optional), shape[1])
            for notes in voicings
            if (shape := easiest.get(notes))
        ]
        if choices:
            shapes, best = _all_shapes(fretboard), min(choices)[1]
            return Fingering(tuple(shapes.frets[:, best].tolist()), bool(shapes.barre[best]))
    # And then it is the bass note that is left to them.
    slashed = chord.bass_degree != "1"
    return fingering(replace(chord, bass_degree="1"), fretboard) if slashed else None


def piano_keys(chord: Chord) -> tuple[int | None, list[int]]:
    """The left hand's key, if it is needed, and the right hand's, in semitones above a C."""
    assert chord.root and chord.bass
    root, bass = chord.root.pitch_class, chord.bass.pitch_class
    needed, optional = _chord_tones(chord)
    notes = {*needed, *optional}
    if bass == root and len(notes) <= _FINGERS:
        return None, _stacked(notes, root)
    for spare in (bass, *optional, root):
        if len(notes) > _FINGERS:
            notes.discard(spare)

    def awkwardness(keys: list[int]) -> tuple[int, int]:
        semitone_clashes = sum(high - low == 1 for low, high in pairwise([bass, *keys]))
        return semitone_clashes, keys[-1] - keys[0]

    inversions = (_stacked(notes, lowest) for lowest in range(bass + 1, bass + 13))
    return bass, min((k for k in inversions if k[-1] - bass <= PIANO_SPAN), key=awkwardness)


def _stacked(pitch_classes: set[int], lowest: int) -> list[int]:
    return sorted(lowest + (note - lowest) % 12 for note in pitch_classes)


def _chord_tones(chord: Chord) -> tuple[list[int], list[int]]:
    """The pitch classes that make the chord what it is, root first, and those that only fill it."""
    assert chord.root
    root = chord.root.pitch_class
    needed, optional = _intervals(chord.quality)
    return [(root + step) % 12 for step in needed], [(root + step) % 12 for step in optional]


@lru_cache(maxsize=256)
def _intervals(quality: str) -> tuple[list[int], list[int]]:
    tones = list(degrees(quality))
    if "11" in tones and "9" in tones and "3" in tones:  # players never sound both 3 and 11
        tones.remove("11" if "13" in tones else "3")
    optional = ["5"] if len(tones) > 3 else []
    optional += ["9"] * bool({"11", "13"} & {*tones} or len(tones) > 5) + ["11"] * ("13" in tones)
    return (
        [degree_semitones(tone) for tone in tones if tone not in optional],
        [degree_semitones(tone) for tone in optional if tone in tones],
    )


def _bits(pitch_classes: list[int]) -> int:
    return sum(1 << note for note in set(pitch_classes))


@cache
def _easiest_shapes(
    fretboard: Fretboard, bass: int | None, power_chord: bool
) -> dict[int, tuple[float, int]]:
    """For each set of notes, as bits: the least difficulty, and which shape has it."""
    shapes = _all_shapes(fretboard)
    fits = np.full(len(shapes.notes), True) if bass is None else shapes.basses == bass
    if power_chord:
        fits &= (shapes.strings_spanned == _POWER_CHORD_STRINGS) & (shapes.frets[-1] == MUTED)
    order = np.flatnonzero(fits)
    order = order[np.lexsort((shapes.difficulty[order], shapes.notes[order]))]
    best = order[run_starts(shapes.notes[order])]
    ranks = zip(shapes.difficulty[best].tolist(), best.tolist(), strict=True)
    return dict(zip(shapes.notes[best].tolist(), ranks, strict=True))


@cache
def _all_shapes(fretboard: Fretboard) -> _Shapes:
    """Every grip at every position."""
    grips, barre, difficulty = _grips(fretboard)
    shifts = np.arange(_HIGHEST_POSITION, dtype=np.int8)[:, None]
    frets = (grips[:, None] + shifts * (grips[:, None] > 0)).reshape(len(grips), -1)
    highest, played = frets.max(axis=0), frets != MUTED
    difficulty = np.tile(difficulty, len(shifts)) + highest
    pitches = frets + np.array(fretboard.tuning, np.int8)[:, None]
    notes = np.bitwise_or.reduce(played.astype(np.int16) << pitches % 12, axis=0)
    basses = pitches[played.argmax(axis=0), np.arange(len(notes))]
    if fretboard.has_bass:
        upper = played & (played.cumsum(axis=0, dtype=np.int8) > 1)
        above_bass = np.where(upper, pitches, np.int8(127)).min(axis=0) - basses
        stray = (highest > _OPEN_POSITION) & (upper & (frets == 0)).any(axis=0)
        difficulty += _STRAY_OPEN_STRING * stray
        difficulty += _MUDDY_BASS * np.isin(above_bass, _MUDDY_INTERVALS)
        basses = np.where(above_bass > 0, basses % 12, -1)  # an open string may lie below it
    spanned = len(frets) - played.argmax(axis=0) - played[::-1].argmax(axis=0)
    return _Shapes(frets, np.tile(barre, len(shifts)), difficulty, notes, spanned, basses)


def _grips(fretboard: Fretboard) -> tuple[Ints, Bools, Floats]:
    """What a hand can hold at fret 1, shape (strings, grips), with its barre and difficulty."""
    strings = len(fretboard.tuning)
    choices = (FRETS_IN_REACH + 1 - MUTED,) * strings
    grips = np.indices(choices, np.int8).reshape(strings, -1) + np.int8(MUTED)
    grips = grips[:, (grips == 1).any(axis=0) | (grips <= 0).all(axis=0)]
    played, fretted = grips != MUTED, grips > 0
    from_first, to_last = _from_first(played), _from_first(played[::-1])[::-1]
    inside = from_first & to_last & ~played

    count, stretch = fretted.sum(axis=0), np.maximum(grips.max(axis=0) - 1, 0)
    under_barre = _from_first(grips == 1)
    can_barre = ((grips == 1).sum(axis=0) > 1) & ~(under_barre & (grips == 0)).any(axis=0)
    barre = can_barre & (count + (grips[-1] == 1) > _FINGERS)
    fingers = np.where(barre, 1 + (grips > 1).sum(axis=0), count)
    # Only a finger on the bass note can lean over to damp a string inside the chord.
    undamped = inside[1:] & ~(fretted & (played.cumsum(axis=0) == 1))[:-1]
    possible = (
        (fingers <= _FINGERS)
        & ((grips == FRETS_IN_REACH).sum(axis=0) <= 1)  # the little finger alone gets that far
        & ~undamped.any(axis=0)
        & (played.sum(axis=0) >= _POWER_CHORD_STRINGS)
    )
    open_inside = _from_first(fretted) & _from_first(fretted[::-1])[::-1] & (grips == 0)
    # The first finger is on the far side of an open string from fingers that must stretch or crowd.
    split = (open_inside & under_barre).any(axis=0) & ((stretch > 1) | ((grips == 1).sum(0) == 2))
    arched = open_inside.any(axis=0) & (stretch > 1) & (not fretboard.has_bass)  # a narrow neck
    difficulty = (
        _FINGER * fingers
        + _STRETCH * stretch
        + _WIDEST_STRETCH * (stretch == FRETS_IN_REACH - 1)
        + _BARRE * barre
        + (count > _FINGERS) * (_LONG_BARRE + _PAST_BARRE * (fretted & ~under_barre).any(axis=0))
        + _MUTED_LOW * (~from_first).sum(axis=0)
        + _MUTED_HIGH * (~to_last).sum(axis=0)
        + _MUTED_INSIDE * inside.sum(axis=0)
        + _ONLY_THREE_STRINGS * (played.sum(axis=0) == _POWER_CHORD_STRINGS)
        + _SPLIT_HAND * (split & (fingers + (grips[-1] == MUTED) >= _FINGERS))
        + _ARCHED_FINGERS * arched
    )
    return grips[:, possible], barre[possible], difficulty[possible]


def _from_first(marks: Bools) -> Bools:
    """True from each column's first mark on."""
    return np.logical_or.accumulate(marks, axis=0)
