"""Barlines for a MIDI file whose own are in the wrong place.

Music that was played in to a click often starts on any beat of the sequencer's bar. The chords
then keep changing on some other beat, and a chart on the file's barlines cannot be played from.
"""

import numpy as np

from chordpath_core.decoding.analysis import Analysis
from chordpath_core.theory.timeline import Bars
from chordpath_symbolic.read import MIDI_SUFFIXES

_PLACES_IN_A_BEAT = 12
_FEWEST_CHANGES = 8
# The file's downbeat is wrong if it has less than this share of the best place's changes.
_DOWNBEAT_SHARE = 1 / 3


def refitted_bars(analysis: Analysis) -> Bars | None:
    """Bars that start where the chords change, or None where the analysis's own should stand."""
    timeline, source = analysis.timeline, analysis.source
    if not (timeline and timeline.bars and source and source.suffix.lower() in MIDI_SUFFIXES):
        return None
    bars = timeline.bars
    numerator, denominator = bars.numerators[0], bars.denominators[0]
    if ((bars.numerators != numerator) | (bars.denominators != denominator)).any():
        return None  # someone has taken care over these
    length, places = 4 * numerator / denominator, bars.beat_counts[0] * _PLACES_IN_A_BEAT
    spans = [(segment.start, segment.end) for segment in analysis.segments if segment.chord]
    starts, ends = timeline.to_quarters(spans).reshape(-1, 2).T
    within = starts - (bars.starts - bars.lead_ins)[bars.index_at(starts)]
    place = np.round(within / length * places).astype(int) % places
    # A long chord says more about the downbeat than a passing one.
    best = int(np.bincount(place, np.minimum(ends - starts, length), places).argmax())
    counts = np.bincount(place, minlength=places)
    pushed = places - best <= _PLACES_IN_A_BEAT / 2  # the chart writes those on the downbeat anyway
    if pushed or counts[best] < _FEWEST_CHANGES or counts[0] >= _DOWNBEAT_SHARE * counts[best]:
        return None
    first = (best / places * length - bars.lead_ins[0]) % length
    barlines = np.unique(np.append(0, np.arange(first, bars.end, length)))
    numbers = np.arange(len(barlines)) + (first == 0)
    signature = np.full(len(barlines), numerator), np.full(len(barlines), denominator)
    return Bars(barlines, numbers, *signature, (numbers == 0) * (length - first), bars.end)
