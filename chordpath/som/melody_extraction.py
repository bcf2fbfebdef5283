"""Finding the tune in a piece: first its part, then that part's top line."""

import re

import numpy as np

from chordpath_core.arrays import Bools, Floats, Ints
from chordpath_core.errors import ChordpathError
from chordpath_symbolic.notes import Notes, NoteTable

# In order of trust. Not "lead" or "voice", which also name synthesiser sounds.
_TUNE_NAMES = [re.compile(rf"^\W*(main |lead )?({words})") for words in ("melo", "vocal|sopran")]
_CHORD_SPREAD_QUARTERS = 0.06  # onsets this close are struck together
_SINGING_RANGE = (60, 79)
_HELD_QUARTERS = 0.2  # a shorter overlap is legato
_LINE_SHARE = 0.9  # a part with this share of lone notes is all tune
_TUNE_DEPTH = 9  # semitones under the upper line's usual height


def melody_notes(table: NoteTable, track: str | int | None = None) -> Notes:
    """One note at a time, in order. `track` is a part's name, or its number from 1."""
    if not len(table.notes):
        return table.notes
    part = _likeliest_part(table) if track is None else _named_part(table, track)
    return _top_line(table.notes[table.notes["part"] == part])


def _named_part(table: NoteTable, track: str | int) -> int:
    names = [name.casefold() for name in table.part_names]
    wanted = str(track).strip().casefold()
    if wanted.isdecimal():
        found = [part for part in range(len(names)) if str(part + 1) == wanted]
    else:
        found = [part for part, name in enumerate(names) if name == wanted]
        found = found or [part for part, name in enumerate(names) if wanted in name]
    if not found:
        known = ", ".join(f"{n} {name}".strip() for n, name in enumerate(table.part_names, 1))
        raise ChordpathError(f"has no track {track!r}; its tracks are {known}")
    return _most_tuneful(table, found)


def _likeliest_part(table: NoteTable) -> int:
    sounding = np.unique(table.notes["part"]).tolist()
    for pattern in _TUNE_NAMES:
        if named := [part for part in sounding if pattern.match(table.part_names[part].lower())]:
            return _most_tuneful(table, named)
    return _most_tuneful(table, sounding)


def _most_tuneful(table: NoteTable, parts: list[int]) -> int:
    if len(parts) == 1:
        return parts[0]
    by_part = table.notes[np.argsort(table.notes["part"], kind="stable")]
    edges = np.searchsorted(by_part["part"], np.arange(len(table.part_names) + 1))
    scores = [_tunefulness(by_part[edges[part] : edges[part + 1]], table) for part in parts]
    return parts[int(np.argmax(scores))]


def _tunefulness(notes: Notes, table: NoteTable) -> float:
    """A tune is there most of the time, alone, loud, in a singer's range, and moves by step."""
    if len(notes) < 2:
        return -np.inf
    line = notes[_highest_of_chords(notes)]
    intervals = np.abs(np.diff(line["pitch"]))
    height = float(line["pitch"].mean())
    low, high = _SINGING_RANGE
    presence = len(np.unique(line["onset"] // 2)) / (table.end / 2 + 1)
    steps = np.count_nonzero((intervals > 0) & (intervals <= 2)) / len(line)
    leaps = np.count_nonzero(intervals > 5) / len(line)
    score = np.log(presence) + 2 * steps - 2 * leaps + height / 50
    score -= (max(low - height, 0) + max(height - high, 0)) / 4
    if not table.notated:  # in a score the tune's staff often holds chords too
        score += 2 * len(line) / len(notes) + 2 * line["loudness"].mean()
    return float(score)


def _highest_of_chords(notes: Notes) -> Ints:
    chords = np.cumsum(np.diff(notes["onset"], prepend=-np.inf) > _CHORD_SPREAD_QUARTERS)
    order = np.lexsort((notes["pitch"], chords))
    return order[np.diff(chords, append=np.inf) > 0]


def _top_line(notes: Notes) -> Notes:
    """Where one part holds the tune and its accompaniment, as on a piano, only the tune."""
    line = notes[_highest_of_chords(notes)]
    if len(line) >= _LINE_SHARE * len(notes):
        return line
    line = line[_uncovered(line["onset"], line["offset"], line["pitch"])]
    return line.compress(line["pitch"] >= np.median(line["pitch"]) - _TUNE_DEPTH)


def _uncovered(onsets: Floats, offsets: Floats, pitches: Ints) -> Bools:
    """Which notes do not start under a higher one that is still held."""
    kept, held_until, held_pitch = [], 0.0, 0
    for onset, offset, pitch in zip(*(c.tolist() for c in (onsets, offsets, pitches)), strict=True):
        kept.append(pitch >= held_pitch or onset > held_until - _HELD_QUARTERS)
        if kept[-1]:
            held_until, held_pitch = offset, pitch
    return np.array(kept)
