"""Reading an array of notes: rows of start and end in seconds, MIDI pitch and maybe velocity."""

from numbers import Real
from typing import Any

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.errors import ChordpathError
from chordpath_core.io.limits import check_notes
from chordpath_symbolic.notes import LOWEST_PITCH, MEZZO_FORTE, NOTE, NoteTable, in_order
from chordpath_symbolic.tempo import DEFAULT_QUARTERS_A_MINUTE, tempo_map

_COLUMNS = ("start", "end", "pitch", "velocity")
_EXPECTED = "notes are rows of start and end in seconds, MIDI pitch and, if known, velocity"


def is_note_array(source: Any) -> bool:
    """Whether it has a column named pitch, or rows of three or four numbers."""
    if names := _column_names(source):
        return "pitch" in names
    if isinstance(source, np.ndarray):
        return source.ndim == 2 and source.shape[1] in (3, 4)
    if not isinstance(source, list | tuple) or not source or isinstance(source[-1], Real):
        return False  # the last of `(samples, rate)` is a number
    first = source[0]
    return (
        isinstance(first, list | tuple | np.ndarray)
        and len(first) in (3, 4)
        and all(isinstance(value, Real) for value in first)
    )


def read_note_array(source: Any) -> NoteTable:
    """The notes in seconds, with no bars. A pitch between two keys goes to the nearer."""
    check_notes(len(source))
    rows = _rows(source)
    starts, ends, pitches = rows[:, 0], rows[:, 1], np.floor(rows[:, 2] + 0.5)
    velocities = rows[:, 3] if rows.shape[1] == len(_COLUMNS) else np.full(len(rows), MEZZO_FORTE)
    for wrong, fault in (
        (~np.isfinite(rows).all(axis=1), "has a value that is not a number"),
        (starts < 0, "starts before 0"),
        (ends < starts, "ends before it starts"),
        ((pitches < 0) | (pitches > 127), "has a pitch outside 0 to 127"),
        ((velocities < 0) | (velocities > 127), "has a velocity outside 0 to 127"),
    ):
        if wrong.any():
            raise ChordpathError(f"the note in row {wrong.argmax()} {fault}; {_EXPECTED}")
    quarters_a_second = DEFAULT_QUARTERS_A_MINUTE / 60
    notes = np.zeros(len(rows), NOTE)
    notes["onset"] = starts * quarters_a_second
    notes["offset"] = notes["release"] = ends * quarters_a_second
    notes["pitch"], notes["fifths"] = pitches, np.nan
    # Transcription programs give a strength from 0 to 1 in place of a velocity.
    notes["loudness"] = velocities / (127 if velocities.max(initial=0) > 1 else 1)
    end = float(notes["offset"].max(initial=0)) or 1.0
    sounding = (ends > starts) & (velocities > 0) & (pitches >= LOWEST_PITCH)
    return NoteTable(in_order(notes[sounding]), tempo_map([], end), end, part_names=("",))


def _column_names(source: Any) -> tuple[str, ...]:
    """Of a structured array or a data frame."""
    if isinstance(source, np.ndarray):
        return source.dtype.names or ()
    return tuple(getattr(source, "columns", ()))


def _rows(source: Any) -> Floats:
    if names := _column_names(source):
        if missing := [name for name in _COLUMNS[:3] if name not in names]:
            raise ChordpathError(f"the notes have no column named {missing[0]}; {_EXPECTED}")
        source = np.column_stack([source[name] for name in _COLUMNS if name in names])
    try:
        return np.asarray(source, float)
    except (ValueError, TypeError) as error:
        raise ChordpathError(f"{_EXPECTED}, all numbers and as many in each row") from error
