"""Tables of notes whose bars are known."""

import numpy as np

from chordpath_symbolic.midi.grid import bars_from_signatures
from chordpath_symbolic.notes import NOTE, NoteTable, in_order
from chordpath_symbolic.tempo import tempo_map
from sounds import VOICINGS


def broken_chords(lengths, start=0.0, step=0.5):
    """Rows of onset, release and pitch: a held bass in each bar, under an arpeggio."""
    rows, voicings = [], list(VOICINGS.values())
    for bar, length in enumerate(lengths):
        bass, *upper = voicings[bar % 4]
        rows.append((start, start + length, bass))
        for index, time in enumerate(start + np.arange(0, length - 0.01, step)):
            rows.append((time, min(time + 2 * step, start + length), upper[index % 3]))
        start += length
    return np.array(rows)


def table_of(rows, metre=(4, 4), **fields):
    """At 120 quarters a minute. With no metre there are no bars."""
    notes = np.zeros(len(rows), NOTE)
    notes["onset"], notes["release"], notes["pitch"] = rows.T
    notes["offset"], notes["loudness"], notes["fifths"] = notes["release"], 0.6, np.nan
    end = float(notes["release"].max(initial=1))
    bars = metre and bars_from_signatures([(0, *metre)], end)
    return NoteTable(in_order(notes), tempo_map([], end, bars), end, **fields)
