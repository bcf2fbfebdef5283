"""The music behind an analysis, read again from its file to be played or drawn."""

from typing import Literal

import numpy as np

from chordpath.sources import holds_notes
from chordpath_core.arrays import Floats
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import errors_for_file
from chordpath_symbolic.read import read_notes


def kind_of(analysis: Transcription) -> Literal["notes", "recording"] | None:
    """None for a chroma table, and for music that came from memory or a pipe."""
    from chordpath_plugin.features.chroma_csv import SUFFIXES as TABLE_SUFFIXES

    source = analysis.source
    if source is None or not source.is_file():
        return None
    with errors_for_file(source):
        if holds_notes(source):
            return "notes"
    return None if source.suffix.lower() in TABLE_SUFFIXES else "recording"


def timed_notes(analysis: Transcription) -> Floats:
    """Rows of start and end in seconds, MIDI pitch and loudness, in order of start."""
    table = read_notes(analysis.source)
    notes, to_seconds = table.notes, table.timeline.to_seconds
    times = to_seconds(notes["onset"]), to_seconds(notes["release"])
    return np.column_stack([*times, notes["pitch"], notes["loudness"]])
