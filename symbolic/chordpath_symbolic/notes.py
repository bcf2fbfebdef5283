"""The one table of notes that every symbolic reader yields."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chordpath_core.arrays import Ints
from chordpath_core.errors import ChordpathError
from chordpath_core.theory.timeline import Timeline

NOTE = np.dtype(
    [
        ("onset", "f8"),  # quarters
        ("offset", "f8"),  # quarters: the written end, or where the key comes up
        ("release", "f8"),  # quarters: where the sound stops; later than offset under the pedal
        ("pitch", "i2"),  # sounding MIDI note number
        ("loudness", "f4"),  # 0 to 1: velocity, scaled by channel volume and expression
        ("part", "i2"),  # index into NoteTable.part_names
        ("program", "i2"),  # General MIDI program, from 0
        ("fifths", "f4"),  # sounding spelling on the line of fifths; NaN in MIDI
    ]
)
KEY_SIGNATURE = np.dtype([("onset", "f8"), ("fifths", "i2")])

Notes = NDArray[np.void]

MEZZO_FORTE = 80  # the velocity of a note that has none
LOWEST_PITCH = 16  # 20 Hz. Below hearing, sample libraries have their keyswitches.
_MAX_PARTS = 2**15 - 1  # what the field holds


class Instrument(NamedTuple):
    """What a user calls a part: an instrument of a score, or a track of a MIDI file."""

    name: str
    staves: tuple[int, ...]  # its values of the notes' "part"; none for drums in MIDI


@dataclass(frozen=True, eq=False)
class NoteTable:
    """The pitched notes of a piece, sorted by onset and then pitch, and its tempo and metre.

    Tied notes are one note. Drums, grace notes and chord symbols are left out, so every note has
    a length. A part is a staff of a score, or one channel of one track of a MIDI file.
    """

    notes: Notes  # of NOTE
    timeline: Timeline
    end: float  # quarters: no earlier than the last release
    part_names: tuple[str, ...] = ()
    # At concert pitch. Only scores have them: a MIDI file's is too often a default.
    key_signatures: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, KEY_SIGNATURE))
    notated: bool = False  # read from a score rather than from MIDI
    title: str = ""
    instruments: tuple[Instrument, ...] = ()  # if empty, each part is one
    has_symbols: bool = False  # whether the score has chord symbols of its own

    def select(self, which: Ints | NDArray[np.bool_]) -> NoteTable:
        """The same piece with only some of its notes."""
        return replace(self, notes=self.notes[which])

    def recounted(self, timeline: Timeline) -> NoteTable:
        """The same notes at the same seconds, counted in another timeline's quarters."""
        if timeline is self.timeline:
            return self
        notes = self.notes.copy()
        for time in ("onset", "offset", "release"):
            notes[time] = timeline.to_quarters(self.timeline.to_seconds(notes[time])).round(9)
        end = float(timeline.to_quarters(self.timeline.to_seconds(self.end)).round(9))
        return replace(self, notes=notes, timeline=timeline, end=end)


def in_order(notes: Notes) -> Notes:
    """Sorted as a NoteTable needs them."""
    return notes[np.lexsort((notes["pitch"], notes["onset"]))]


def check_parts(count: int) -> None:
    if count > _MAX_PARTS:
        raise ChordpathError(f"holds more than the limit of {_MAX_PARTS:,} parts")
