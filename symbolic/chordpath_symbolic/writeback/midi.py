"""Chord markers, and a track that plays the chords, added to a MIDI file's own bytes."""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace as replaced

import numpy as np

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.printed_numerals import in_ascii
from chordpath_symbolic.midi import smf
from chordpath_symbolic.midi import writer as midi_writer
from chordpath_symbolic.midi.channels import voice_changes
from chordpath_symbolic.midi.reader import read_midi, track_names
from chordpath_symbolic.midi.writer import Event
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.writeback.changes import (
    Additions,
    Change,
    Written,
    chord_changes,
    in_order,
    numeral_texts,
    spliced,
)
from chordpath_symbolic.writeback.lead_sheets import free_changes

MARKER_TRACK = "Chord names (chordpath)"
CHORD_TRACK = "Chords (chordpath)"

_LOWEST_BASS, _LOWEST_CHORD_NOTE = 36, 55  # C2, and G3 for a close voicing around middle C
_VELOCITY = 64
_REHEARSAL_MARK = re.compile(rb"[A-G][ -]?[1-5]*")  # A, B and C2 are seldom chords
_CHUNK_HEADER = 8
_MAX_TRACKS = 0xFFFF


def notes_to_analyse(data: bytes) -> NoteTable:
    """The file's notes without a chord track of ours, which must not sway the next analysis."""
    table = read_midi(data)
    ours = [part for part, name in enumerate(table.part_names) if name == CHORD_TRACK]
    others = ~np.isin(table.notes["part"], ours)
    return table.select(others) if others.any() else table


def annotate_midi(
    data: bytes,
    table: NoteTable,
    changes: Sequence[Change],
    additions: Additions,
) -> Written:
    """The file with our tracks after its own. It becomes type 1, whose tracks play together."""
    roman, replace = additions.roman, additions.replace
    layout = smf.read_layout(data)
    events = smf.read_events(data, layout)
    division = layout.ticks_per_quarter
    ours = {name: track for track, name in track_names(events).items()}
    markers, voicings = ours.get(MARKER_TRACK), ours.get(CHORD_TRACK)
    old = [] if replace else _chord_markers(events, markers)
    bars = table.timeline.bars
    # Without bars there is no telling which stretches the user's markers leave open.
    bar_starts = (np.round(bars.starts * division) / division).tolist() if bars else [0.0]
    changes = [replaced(c, quarters=round(c.quarters * division) / division) for c in changes]
    taken = (message.tick / division for message in old)
    wanted = changes if roman else chord_changes(changes)
    new = free_changes(wanted, taken, bar_starts, fill=additions.fill)

    tracks: dict[int | str, list[Event]] = {}  # by the track to rewrite, or the name of a new one
    if new or replace:
        earlier = [(m.tick, midi_writer.meta(m.kind, m.data)) for m in old if m.track == markers]
        named = _named(MARKER_TRACK, [*earlier, *_markers(new, division, roman)])
        tracks[MARKER_TRACK if markers is None else markers] = named
    if additions.chord_track if voicings is None else replace:
        channel = _free_channel(events, voicings)
        # The track plays what the markers say, and the user may have corrected those.
        kept = [Change(m.tick / division, c) for m in old if (c := _chord_in(m.data)) is not None]
        played = _played(chord_changes(in_order([*kept, *new])), table.end, division, channel)
        tracks[CHORD_TRACK if voicings is None else voicings] = _named(CHORD_TRACK, list(played))
    return Written(_rebuilt(data, layout, events, tracks), added=len(new), kept=len(old))


def unwrapped(data: bytes) -> bytes:
    """The Standard MIDI File inside a RIFF wrapper, or the data as it is."""
    start = smf.read_layout(data).header
    return data[start : start + _riff_size(data, start - 4)] if start else data


def wrapped(midi: bytes, original: bytes, /) -> bytes:
    """In a RIFF wrapper, with the other chunks of the original if that had one."""
    before, after = b"RMIDdata", b""
    if original.startswith(b"RIFF") and smf.is_midi(original):
        start = smf.read_layout(original).header
        size = _riff_size(original, start - 4)
        before, after = original[_CHUNK_HEADER : start - 4], original[start + size + size % 2 :]
    body = before + struct.pack("<I", len(midi)) + midi + bytes(len(midi) % 2) + after
    return b"RIFF" + struct.pack("<I", len(body)) + body


def _riff_size(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + 4], "little")


def _chord_markers(events: smf.Events, ours: int | None) -> list[smf.Message]:
    """The markers of our own earlier track, and those of other tracks if they name chords."""
    markers = [message for message in events.messages if message.kind == smf.MARKER]
    chords = [m for m in markers if m.track != ours and _chord_in(m.data) is not None]
    sections = all(_REHEARSAL_MARK.fullmatch(m.data.strip()) for m in chords)
    return [m for m in markers if m.track == ours] + ([] if sections else chords)


def _chord_in(marker: bytes) -> Chord | None:
    """The chord that a marker names, before any numeral in brackets."""
    try:
        return Chord.parse(marker[:40].decode(errors="replace").partition(" (")[0])
    except ChordpathError:
        return None


def _markers(changes: Sequence[Change], division: float, roman: bool) -> Iterator[Event]:
    for change, numeral in zip(changes, numeral_texts(changes), strict=True):
        words = change.chord.name
        if roman and numeral:
            words += f" ({in_ascii(numeral)})"  # MIDI text is safe only as ASCII
        yield round(change.quarters * division), midi_writer.text(smf.MARKER, words)


def _played(
    changes: Sequence[Change], end: float, division: float, channel: int
) -> Iterator[Event]:
    yield 0, bytes([smf.PROGRAM | channel, 0])
    ticks = [round(quarters * division) for quarters in (*(c.quarters for c in changes), end)]
    for change, start, stop in zip(changes, ticks, ticks[1:], strict=False):
        if stop > start:
            for pitch in change.chord.voiced(_LOWEST_BASS, _LOWEST_CHORD_NOTE):
                yield from midi_writer.note_events(start, stop, channel, pitch, _VELOCITY)


def _free_channel(events: smf.Events, our_track: int | None) -> int:
    """A channel that nothing addresses, or failing that one without notes."""
    others = events.tracks != our_track
    voices = voice_changes(events)
    drums = set((voices[voices[:, 3] != 0, 0] % 16).tolist())
    for busy in (others, others & (events.kinds == smf.NOTE_ON)):
        used = drums | set(np.unique(events.channels[busy] % 16).tolist())
        for channel in midi_writer.MELODIC_CHANNELS:
            if channel not in used:
                return channel
    raise ChordpathError("every MIDI channel is in use, so there is none for a chord track")


def _named(name: str, events: list[Event]) -> list[Event]:
    return [(0, midi_writer.text(smf.TRACK_NAME, name)), *events]


def _rebuilt(
    data: bytes, layout: smf.Layout, events: smf.Events, tracks: dict[int | str, list[Event]]
) -> bytes:
    if not tracks:
        return data
    edits: list[tuple[int, int, bytes]] = []
    for track, (start, stop) in enumerate(layout.tracks):
        if track in tracks:
            edits.append((start - _CHUNK_HEADER, stop, midi_writer.track_chunk(tracks[track])))
            continue
        # The patterns of a type 2 file play in turn, so each must now wait for the one before.
        delay = int(events.track_ends[track - 1]) if layout.format == 2 and track else 0
        wait = midi_writer.pause(delay)
        edits.append((start - 4, start, struct.pack(">I", stop - start + len(wait)) + wait))
    added = [midi_writer.track_chunk(new) for name, new in tracks.items() if isinstance(name, str)]
    count = len(layout.tracks) + len(added)
    if count > _MAX_TRACKS:
        raise ChordpathError("has no room for another track")
    end = layout.tracks[-1][1] if layout.tracks else layout.header + 14
    edits.append((end, end, b"".join(added)))
    edits.append((layout.header + 8, layout.header + 12, struct.pack(">HH", 1, count)))
    return spliced(data, edits)
