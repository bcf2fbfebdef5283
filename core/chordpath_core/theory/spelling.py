"""Spelling decoded chords and keys: as the score writes them, or else from the key."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from math import isnan

import numpy as np

from chordpath_core.arrays import Floats, Ints
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key, with_spelled_bass
from chordpath_core.theory.pitch import PitchName

_MAX_SIGNATURE = 7
_CHROMATIC_ROOTS = range(-8, 11)  # fifths above the tonic: in C, from F flat to A sharp


def spell_keys(keys: Sequence[Key], starts: Ints, written: Floats | None) -> list[Key]:
    """The key of each segment, on the tonic that the written notes agree with.

    `starts` are the segments' first frames, and `written` is `Frames.spelling`.
    """
    if written is None:
        return list(keys)
    edges = np.append(starts, len(written))
    spelled: list[Key] = []
    for key, run in groupby(keys):
        first, count = len(spelled), len(list(run))
        spelled += [_as_written(key, written[edges[first] : edges[first + count]])] * count
    return spelled


def _as_written(key: Key, notes: Floats) -> Key:
    return key if np.isnan(notes).all() else key_around(key, float(np.nanmean(notes)))


def key_around(key: Key, place: float) -> Key:
    """The key, spelled so that its notes centre near a place on the line of fifths."""
    # A key's notes centre two fifths above the major key of its signature.
    centre = place - 2 + key.tonic.fifths - key.signature
    respelled = replace(key, tonic=PitchName.nearest(key.tonic.pitch_class, centre))
    return respelled if abs(respelled.signature) <= _MAX_SIGNATURE else key


def spell_chords(
    chords: Sequence[Chord], keys: Sequence[Key], starts: Ints, written: Floats | None
) -> list[Chord]:
    """Each chord as its key spells it. The written notes choose the root of a chromatic one."""
    spelled = [key.spell(chord) for chord, key in zip(chords, keys, strict=True)]
    if (places := written_places(starts, written)) is None:
        return spelled
    for index, (chord, key) in enumerate(zip(spelled, keys, strict=True)):
        if chord.root is None or key.scale_note(chord.root.pitch_class):
            continue
        # Each note's written place less its place in this spelling: 0, or 12 either way.
        place = places[index].tolist()
        voters = [chord.root, *chord.notes]  # the root votes twice
        votes = [v for n in voters if not isnan(v := place[n.pitch_class] - n.fifths)]
        if votes and (shift := 12 * round(sum(votes) / len(votes) / 12)):
            root = PitchName(chord.root.fifths + shift)
            if root.fifths - key.tonic.fifths in _CHROMATIC_ROOTS:
                spelled[index] = with_spelled_bass(key, replace(chord, root=root))
    return spelled


def written_places(starts: Ints, written: Floats | None) -> Floats | None:
    """Each pitch class's mean place on the line of fifths, shape (segments, 12); NaN if absent."""
    if written is None:
        return None
    sounding = ~np.isnan(written)
    counts = np.add.reduceat(sounding, starts, dtype=int)
    sums = np.add.reduceat(np.where(sounding, written, 0), starts)
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)
