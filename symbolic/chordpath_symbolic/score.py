"""What the two score readers share: written notes and bars become the note table."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chordpath_core.errors import ChordpathError
from chordpath_core.io.limits import check_bars, check_notes
from chordpath_core.theory.timeline import Bars
from chordpath_symbolic.midi.channels import UNPITCHED_PROGRAMS
from chordpath_symbolic.midi.grid import bars_from_signatures, check_beats
from chordpath_symbolic.midi.smf import DRUM_CHANNEL
from chordpath_symbolic.notes import (
    KEY_SIGNATURE,
    MEZZO_FORTE,
    NOTE,
    Instrument,
    Notes,
    NoteTable,
    check_parts,
    in_order,
)
from chordpath_symbolic.tempo import tempo_map

TOLERANCE_QUARTERS = 1e-6
_LOUDNESS = MEZZO_FORTE / 127
_DECIMALS = 9  # sums of triplets agree to this many places
_DOUBLING_SHARE = 0.9  # of a tablature's notes that another staff must show for it to be a copy

_STEPS = {  # semitones above C, and fifths
    "C": (0, 0), "D": (2, 2), "E": (4, 4), "F": (5, -1), "G": (7, 1), "A": (9, 3), "B": (11, 5)
}  # fmt: skip
_UNPITCHED_SOUNDS = ("drum.", "effect.", "metal.", "rattle.")  # families of <instrument-sound>
# Staves that show another way to play a passage, another part's notes, or the same notes again.
SILENT_STAFF_TYPES = frozenset({"ossia", "editorial", "cue", "alternate"})

# Onset and offset in quarters, sounding pitch and fifths, General MIDI program, and whether a
# tie starts and stops here.
WrittenNote = tuple[float, float, int, int, int, bool, bool]


class Pedal(NamedTuple):
    down: float  # quarters
    up: float
    sostenuto: bool = False


class WrittenBar(NamedTuple):
    start: float
    length: float
    number: int
    numerator: int
    denominator: int


@dataclass
class Staff:
    name: str = ""
    joins_previous: bool = False  # a lower staff of the same instrument
    tablature: bool = False
    has_symbols: bool = False
    notes: list[WrittenNote] = field(default_factory=list)
    pedals: list[Pedal] = field(default_factory=list)


def score_table(
    staves: Sequence[Staff],
    bars: Sequence[WrittenBar],
    tempos: Sequence[tuple[float, float]],
    keys: Sequence[tuple[float, int]],
    title: str,
) -> NoteTable:
    """Join ties, apply the pedal, and leave out tablature that only repeats a staff."""
    check_parts(len(staves))
    check_notes(sum(len(staff.notes) for staff in staves))
    check_bars(len(bars))
    parts = [_staff_notes(staff, part) for part, staff in enumerate(staves)]
    notes = np.concatenate([np.empty(0, NOTE), *_without_copies(staves, parts)])
    last_barline = bars[-1].start + bars[-1].length if bars else 0.0
    end = round(float(notes["offset"].max(initial=last_barline)), _DECIMALS) or 1.0
    notes["release"] = np.minimum(notes["release"], end)
    timeline = tempo_map(
        [(round(at, _DECIMALS), tempo) for at, tempo in tempos], end, _bars(bars, end)
    )
    return NoteTable(
        in_order(notes),
        timeline,
        end,
        part_names=tuple(staff.name for staff in staves),
        key_signatures=_key_signatures(keys),
        notated=True,
        title=" ".join(title.split()),
        instruments=_instruments(staves),
        has_symbols=any(staff.has_symbols for staff in staves),
    )


@lru_cache(maxsize=1024)
def spelled_pitch(step: str, alter: float, octave: float) -> tuple[int, int]:
    """The MIDI note number and the fifths. A microtone goes to the nearest key."""
    semitones, fifths = _STEPS[step.strip()]
    sharps = math.floor(alter + 0.5)
    return 12 * (int(octave) + 1) + semitones + sharps, fifths + 7 * sharps


def is_unpitched(program: int, channel: int | None, channel_above: int | None, sound: str) -> bool:
    """Whether a score's instrument is drums or an effect, by its MIDI settings and its sound.

    Some programs give each part the next channel, and so put a tenth part on that of the drums.
    """
    if channel == DRUM_CHANNEL and channel_above != DRUM_CHANNEL - 1:
        return not sound or sound.startswith(_UNPITCHED_SOUNDS)
    return program in UNPITCHED_PROGRAMS


def transposition_fifths(steps: int, semitones: int) -> int:
    """An interval of so many scale steps and semitones, in places on the line of fifths."""
    fifths = 7 * semitones - 12 * steps
    # The two can disagree, as when only one of them counts an octave.
    return fifths if abs(fifths) <= 12 else (fifths + 6) % 12 - 6


def bar_number(text: str, previous: int) -> int:
    """The number in `12` or `12a`. Notation programs call an uncounted bar `X1`."""
    match = re.match(r"\s*(\d{1,9})", text)
    return int(match[1]) if match else previous


def _instruments(staves: Sequence[Staff]) -> tuple[Instrument, ...]:
    firsts = [index for index, staff in enumerate(staves) if not (index and staff.joins_previous)]
    return tuple(
        Instrument(staves[first].name, tuple(range(first, stop)))
        for first, stop in pairwise([*firsts, len(staves)])
    )


def _staff_notes(staff: Staff, part: int) -> Notes:
    rows: list[list[float]] = []
    tied: defaultdict[int, list[list[float]]] = defaultdict(list)  # by pitch
    for onset, offset, pitch, fifths, program, starts_tie, stops_tie in sorted(staff.notes):
        if offset - onset < TOLERANCE_QUARTERS or not 0 <= pitch < 128:
            continue
        row = _take_tied(tied[pitch], onset) if stops_tie else None
        if row:
            row[1] = offset
        else:
            rows.append(row := [onset, offset, pitch, fifths, program])
        if starts_tie:
            tied[pitch].append(row)
    columns = np.array(rows).reshape(-1, 5).T
    if not np.isfinite(columns).all():
        raise ChordpathError("a note has an impossible length")
    notes = np.empty(len(rows), NOTE)
    notes["onset"], notes["offset"] = np.round(columns[:2], _DECIMALS)
    notes["pitch"], notes["fifths"], notes["program"] = columns[2:]
    notes["release"] = notes["offset"]
    notes["loudness"], notes["part"] = _LOUDNESS, part
    if staff.pedals and rows:
        _hold(notes, staff.pedals)
    return notes


def _take_tied(waiting: list[list[float]], onset: float) -> list[float] | None:
    """The note that ends where this one starts. Only the latest few can: one for each voice."""
    for index in range(len(waiting) - 1, max(len(waiting) - 9, -1), -1):
        if math.isclose(waiting[index][1], onset, abs_tol=TOLERANCE_QUARTERS):
            return waiting.pop(index)
    return None


def _hold(notes: Notes, pedals: list[Pedal]) -> None:
    """A note that ends under the pedal sounds until it lifts, or until the key is struck again."""
    releases = notes["offset"]
    for sostenuto in (True, False):
        if spans := sorted(pedal[:2] for pedal in pedals if pedal.sostenuto == sostenuto):
            downs, ups = np.round(spans, _DECIMALS).T
            latest = np.searchsorted(downs, releases) - 1
            caught = latest >= 0
            if sostenuto:  # which holds only the keys that were down when it was pressed
                caught &= notes["onset"] <= downs[latest]
            releases = np.maximum(releases, caught * np.maximum.accumulate(ups)[latest])
    order = np.lexsort((notes["onset"], notes["pitch"]))
    again = notes["pitch"][order[1:]] == notes["pitch"][order[:-1]]
    before, after = order[:-1][again], order[1:][again]
    releases[before] = np.minimum(releases[before], notes["onset"][after])
    notes["release"] = np.maximum(releases, notes["offset"])


def _without_copies(staves: Sequence[Staff], parts: list[Notes]) -> list[Notes]:
    if not any(staff.tablature for staff in staves):
        return parts
    # By pitch class, because a guitar's staff is often written an octave up without saying so.
    struck = [
        set(zip(notes["onset"].tolist(), (notes["pitch"] % 12).tolist(), strict=True))
        for notes in parts
    ]
    shown = set().union(
        *(s for s, staff in zip(struck, staves, strict=True) if not staff.tablature)
    )
    return [
        notes
        for notes, staff, own in zip(parts, staves, struck, strict=True)
        if not staff.tablature or len(own & shown) < _DOUBLING_SHARE * len(own)
    ]


def _bars(written: Sequence[WrittenBar], end: float) -> Bars:
    written = [bar for bar in written if bar.length > TOLERANCE_QUARTERS]
    if not written:
        return bars_from_signatures([], end)
    starts, lengths, numbers, numerators, denominators = np.array(written).T
    missing = np.maximum(np.round(4 * numerators / denominators - lengths, _DECIMALS), 0)
    lead_ins = np.zeros(len(written))
    lead_ins[0] = missing[0] if len(written) > 1 else 0
    for index in np.flatnonzero(missing[1:] > 0) + 1:
        # A short bar after a short bar: the rest of a split bar, or a new section's pickup.
        if missing[index - 1] > 0 and not lead_ins[index - 1]:
            lead_ins[index] = missing[index]
    starts[0] = 0
    bars = Bars(
        starts.round(_DECIMALS),
        numbers.astype(int),
        numerators.astype(int),
        denominators.astype(int),
        lead_ins,
        end,
    )
    check_beats(bars)
    return bars


def _key_signatures(keys: Sequence[tuple[float, int]]) -> Notes:
    changes: list[tuple[float, int]] = []
    for onset, fifths in sorted({round(at, _DECIMALS): key for at, key in keys}.items()):
        if abs(fifths) <= 14 and (not changes or changes[-1][1] != fifths):
            changes.append((onset, fifths))
    return np.array(changes, KEY_SIGNATURE)
