"""Naming bare fifths as what they are, where a network would guess at a third."""

from dataclasses import replace

import numpy as np

from chordpath_core.decoding.analysis import Analysis, Segment
from chordpath_core.decoding.decoder import with_timeline
from chordpath_core.model.frames import Frames
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.roman import numerals

_FIFTH = 7
_TRACE = 0.02  # of a segment's strongest pitch class: the tail of a note from the chord before


def with_power_chords(analysis: Analysis, frames: Frames) -> Analysis:
    """A passage of nothing but roots and fifths gets `C:5` and the like.

    One bare fifth among fuller chords is a thin voicing, and keeps the triad that it stands for.
    """
    segments = list(analysis.segments)
    starts = np.searchsorted(frames.edges, [segment.start for segment in segments])
    chroma = np.add.reduceat(frames.chroma * np.diff(frames.edges)[:, None], starts)
    sounding = chroma > _TRACE * chroma.max(axis=1, keepdims=True)
    named = np.flatnonzero([bool(segment.chord) for segment in segments])
    bare = sounding[named].sum(axis=1) == 2
    bare[bare] = [_is_bare(segments[index], sounding[index].tolist()) for index in named[bare]]
    beside = np.pad(bare, 1, constant_values=len(bare) == 1)
    powers = named[bare & (beside[:-2] | beside[2:])].tolist()
    if not powers:
        return analysis
    for index in powers:
        segment = segments[index]
        chord = Chord(segment.chord.root, "5")
        [roman] = numerals([chord], [segment.key])
        segments[index] = replace(segment, chord=chord, roman=roman, runners_up=())
    # Neighbours that differed only in their guessed thirds are now one chord.
    return with_timeline(replace(analysis, segments=tuple(segments)), analysis.timeline)


def _is_bare(segment: Segment, sounding: list[bool]) -> bool:
    assert segment.chord.root
    root = segment.chord.root.pitch_class
    return sounding[root] and sounding[(root + _FIFTH) % 12]
