"""Spelling decoded chords and keys: as the score writes them, or else from the key."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from chordpath_core.arrays import Floats, Ints, run_starts
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import KEYS, Key
from chordpath_core.theory.pitch import PitchName

_MAX_SIGNATURE = 7


def spell_keys(states: Ints, starts: Ints, written: Floats | None) -> list[Key]:
    """The key of each segment, from states that count the major and then the minor keys from C.

    `starts` are the segments' first frames, and `written` is `Frames.spelling`.
    """
    keys = [KEYS[state] for state in states.tolist()]
    if written is None:
        return keys
    edges = np.append(starts, len(written))
    runs = [*run_starts(states).tolist(), len(keys)]
    for first, stop in pairwise(runs):
        key, notes = keys[first], written[edges[first] : edges[stop]]
        if not np.isnan(notes).all():
            # A key's notes centre two fifths above the major key of its signature.
            centre = float(np.nanmean(notes)) - 2 + key.tonic.fifths - key.signature
            respelled = replace(key, tonic=PitchName.nearest(key.tonic.pitch_class, centre))
            if abs(respelled.signature) <= _MAX_SIGNATURE:
                keys[first:stop] = [respelled] * (stop - first)
    return keys


def spell_chords(
    chords: Sequence[Chord], keys: Sequence[Key], starts: Ints, written: Floats | None
) -> list[Chord]:
    """Each chord on the root that most of its written notes agree with."""
    spelled = [key.spell(chord) for chord, key in zip(chords, keys, strict=True)]
    if written is None:
        return spelled
    sounding = ~np.isnan(written)
    counts = np.add.reduceat(sounding, starts, dtype=int)
    places = np.add.reduceat(np.where(sounding, written, 0), starts) / np.maximum(counts, 1)
    for index, (chord, count, place) in enumerate(
        zip(spelled, counts.tolist(), places.tolist(), strict=True)
    ):
        if chord.root is None:
            continue
        # Each note's written place less its place in this spelling: 0, or 12 either way.
        voters = [chord.root, *chord.notes]  # the root votes twice
        votes = [place[n.pitch_class] - n.fifths for n in voters if count[n.pitch_class]]
        if votes and (shift := 12 * round(sum(votes) / len(votes) / 12)):
            root = PitchName(chord.root.fifths + shift)
            spelled[index] = replace(chord, root=root) if abs(root.alter) <= 2 else chord
    return spelled
