"""Spelling decoded chords and keys: as the score writes them, or else from the key."""

from collections import defaultdict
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
_NOTES_ABOVE_SIGNATURE = 2  # fifths: the notes of C major and A minor centre on D
_PLAINLY_WRITTEN = 2.5  # fifths from there; E flat major with sharps for its flats is over 3 away
# What an accidental in a signature costs, in steps round the circle of fifths from the main key.
# So C sharp minor turns to C sharp major, but A major to D flat.
_ACCIDENTAL_COST = 2.5
_CHROMATIC_ROOTS = range(-8, 11)  # fifths above the tonic: in C, from F flat to A sharp


def spell_keys(
    keys: Sequence[Key], seconds: Floats, starts: Ints, written: Floats | None
) -> list[Key]:
    """The key of each segment, on the tonic that the written notes or the main key agree with.

    `seconds` are the segments' lengths, `starts` their first frames, and `written` is
    `Frames.spelling`.
    """
    if written is None:
        totals: defaultdict[Key, float] = defaultdict(float)
        for key, length in zip(keys, seconds.tolist(), strict=True):
            totals[key] += length
        main = max(totals, key=totals.__getitem__)
        related = {key: _related_to(main, key) for key in totals}
        return [related[key] for key in keys]
    edges = np.append(starts, len(written))
    spelled: list[Key] = []
    for key, run in groupby(keys):
        first, count = len(spelled), len(list(run))
        spelled += [_as_written(key, written[edges[first] : edges[first + count]])] * count
    return spelled


def _related_to(main: Key, key: Key) -> Key:
    """D sharp minor in a piece in G sharp minor, and E flat minor in one in D flat."""
    twins = (replace(key, tonic=PitchName(key.tonic.fifths + shift)) for shift in (0, -12, 12))
    return min(
        (twin for twin in twins if abs(twin.signature) <= _MAX_SIGNATURE),
        key=lambda k: abs(k.signature - main.signature) + _ACCIDENTAL_COST * abs(k.signature),
    )


def _as_written(key: Key, notes: Floats) -> Key:
    """A passage may be in G sharp major, though no signature is, if its notes plainly are."""
    if not len(places := notes[~np.isnan(notes)]):
        return key
    place = float(places.mean())
    nearest = _nearest(key, place)
    plainly = abs(place - _NOTES_ABOVE_SIGNATURE - nearest.signature) < _PLAINLY_WRITTEN
    return nearest if plainly and abs(nearest.tonic.alter) < 2 else key_around(key, place)


def key_around(key: Key, place: float) -> Key:
    """The key, with a usual signature whose notes centre near a place on the line of fifths."""
    nearest = _nearest(key, place)
    return nearest if abs(nearest.signature) <= _MAX_SIGNATURE else key


def _nearest(key: Key, place: float) -> Key:
    centre = place - _NOTES_ABOVE_SIGNATURE + key.tonic.fifths - key.signature
    return replace(key, tonic=PitchName.nearest(key.tonic.pitch_class, centre))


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
