"""Writing Standard MIDI Files: single events, tracks, and a whole note table."""

import struct
from collections.abc import Iterable, Iterator

import numpy as np

from chordpath_core.theory.timeline import Timeline
from chordpath_symbolic.midi import smf
from chordpath_symbolic.notes import Notes, NoteTable

Event = tuple[int, bytes]  # a tick, and what follows its delta time

TICKS_PER_QUARTER = 960  # holds triplets and quintuplets, and is half a millisecond at 120
MELODIC_CHANNELS = tuple(number for number in range(16) if number != smf.DRUM_CHANNEL)
_LONGEST_DELTA = 2**28 - 1


def midi_bytes(table: NoteTable, extra_tracks: Iterable[Iterable[Event]] = ()) -> bytes:
    """A type 1 file with a track for each part. A note sounds until its release."""
    tracks = [conductor_events(table.timeline, table.title)]
    for index, part in enumerate(np.unique(table.notes["part"]).tolist()):
        port, place = divmod(index, len(MELODIC_CHANNELS))
        events = [(0, meta(smf.PORT, bytes([port % 256])))] if port else []
        if part < len(table.part_names) and table.part_names[part]:
            events.append((0, text(smf.TRACK_NAME, table.part_names[part])))
        events += _part_events(table.notes[table.notes["part"] == part], MELODIC_CHANNELS[place])
        tracks.append(events)
    return file_bytes([*tracks, *extra_tracks])


def file_bytes(tracks: Iterable[Iterable[Event]], division: int = TICKS_PER_QUARTER) -> bytes:
    """A type 1 file of the given tracks."""
    chunks = [track_chunk(events) for events in tracks]
    return struct.pack(">4sIHHH", b"MThd", 6, 1, len(chunks), division) + b"".join(chunks)


def track_chunk(events: Iterable[Event]) -> bytes:
    """Events at one tick keep their order."""
    body, now = bytearray(), 0
    for tick, event in sorted(events, key=lambda event: event[0]):
        wait = tick - now
        body += (_number(wait) if wait <= _LONGEST_DELTA else pause(wait) + b"\0") + event
        now = tick
    body += b"\0" + smf.CLOSING_EVENT
    return struct.pack(">4sI", b"MTrk", len(body)) + body


def conductor_events(timeline: Timeline, title: str = "") -> list[Event]:
    """The title, the time signatures and the tempos."""
    events = [(0, text(smf.TRACK_NAME, title))] if title else []
    ticks = np.round(timeline.knot_quarters * TICKS_PER_QUARTER).astype(int).tolist()
    written, previous = 0.0, 0  # seconds, so that rounding never adds up to a drift
    for tick, stop, seconds in zip(ticks, ticks[1:], timeline.knot_seconds[1:], strict=False):
        if quarters := (stop - tick) / TICKS_PER_QUARTER:
            microseconds = min(max(round(1e6 * (seconds - written) / quarters), 1), 2**24 - 1)
            written += microseconds * quarters / 1e6
            if microseconds != previous:
                events.append((tick, meta(smf.TEMPO, microseconds.to_bytes(3, "big"))))
            previous = microseconds
    return events + list(_signature_events(timeline))


def note_events(start: int, stop: int, channel: int, pitch: int, velocity: int) -> list[Event]:
    return [
        (start, bytes([smf.NOTE_ON | channel, pitch, velocity])),
        (stop, bytes([smf.NOTE_OFF | channel, pitch, 0])),
    ]


def pause(ticks: int) -> bytes:
    """Empty text events, with their delta times, that let so many ticks pass."""
    waits = (min(ticks - done, _LONGEST_DELTA) for done in range(0, ticks, _LONGEST_DELTA))
    return b"".join(_number(wait) + meta(smf.TEXT, b"") for wait in waits)


def meta(kind: int, data: bytes) -> bytes:
    return bytes([smf.META, kind]) + _number(len(data)) + data


def text(kind: int, words: str) -> bytes:
    return meta(kind, words.encode(errors="replace"))


def _part_events(notes: Notes, channel: int) -> Iterator[Event]:
    """In order of onset, so that a note ends before its key is struck again at the same tick."""
    starts = np.round(notes["onset"] * TICKS_PER_QUARTER).astype(int)
    stops = np.maximum(np.round(notes["release"] * TICKS_PER_QUARTER).astype(int), starts + 1)
    velocities = np.clip(np.round(notes["loudness"] * 127), 1, 127).astype(int)
    columns = (starts, stops, np.clip(notes["pitch"], 0, 127), velocities, notes["program"])
    current = None
    for start, stop, pitch, velocity, program in zip(*(c.tolist() for c in columns), strict=True):
        if program != current:
            yield 0 if current is None else start, bytes([smf.PROGRAM | channel, program])
            current = program
        yield from note_events(start, stop, channel, pitch, velocity)


def _signature_events(timeline: Timeline) -> Iterator[Event]:
    """MIDI has no pickups, so a bar of odd length gets a signature of its own."""
    if (bars := timeline.bars) is None:
        return
    lengths = bars.ends - bars.starts
    lengths[-1] = 4 * bars.numerators[-1] / bars.denominators[-1]
    previous = None
    columns = (bars.starts, lengths, bars.denominators)
    for start, length, denominator in zip(*(c.tolist() for c in columns), strict=True):
        power = min(denominator.bit_length() - 1, 6)
        while power < 6 and abs((count := length * 2**power / 4) - round(count)) > 1e-6:
            power += 1
        count = length * 2**power / 4
        signature = bytes([min(max(int(np.ceil(count - 1e-6)), 1), 255), power, 24, 8])
        if signature != previous:
            yield round(start * TICKS_PER_QUARTER), meta(smf.TIME_SIGNATURE, signature)
        previous = signature if abs(count - signature[0]) < 1e-6 else None


def _number(value: int) -> bytes:
    """A variable-length quantity."""
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(reversed(groups))
