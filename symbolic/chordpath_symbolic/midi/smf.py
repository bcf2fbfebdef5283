"""The Standard MIDI File container: its chunks, and its events collected into arrays."""

from array import array
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chordpath_core.arrays import Ints
from chordpath_core.errors import ChordpathError
from chordpath_core.io.limits import MAX_NOTES

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM = 0x80, 0x90, 0xB0, 0xC0
SYSEX, META = 0xF0, 0xFF
TEXT, TRACK_NAME, MARKER = 0x01, 0x03, 0x06
PORT, END_OF_TRACK, TEMPO, TIME_SIGNATURE = 0x21, 0x2F, 0x51, 0x58
DRUM_CHANNEL = 9
CLOSING_EVENT = bytes([META, END_OF_TRACK, 0])

_MAX_EVENTS = 3 * MAX_NOTES  # a note is two events, which leaves room for controllers
_MAX_MESSAGES = 1_000_000  # meta and system messages, each of which costs a Python object
_MAX_TRACKS = 0xFFFF  # what the header can count
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_CUT_SHORT = "the MIDI file is cut short"


@dataclass(frozen=True)
class Layout:
    """Where a file's parts lie in its bytes."""

    header: int  # the position of `MThd`: not 0 inside a RIFF wrapper
    format: int
    division: int  # ticks a quarter, unless the top bit marks SMPTE time
    tracks: tuple[tuple[int, int], ...]  # the start and stop of each track's events

    @property
    def ticks_per_second(self) -> float | None:
        """The rate of a file in SMPTE time, whose ticks ignore the tempo."""
        if self.division < 0x8000:
            return None
        frames = 256 - (self.division >> 8)
        return (30_000 / 1001 if frames == 29 else frames) * (self.division & 0xFF)

    @property
    def ticks_per_quarter(self) -> float:
        """In SMPTE time, half a second stands for a quarter."""
        return self.ticks_per_second / 2 if self.ticks_per_second else self.division


class Message(NamedTuple):
    """A meta event, or with the kind SYSEX a system-exclusive one."""

    tick: int
    track: int
    kind: int
    data: bytes


@dataclass(frozen=True, eq=False)
class Events:
    """A file's channel events as columns, and its other messages, all in order of time."""

    ticks: Ints
    tracks: Ints
    kinds: Ints  # the top half of the status byte
    channels: Ints  # 16 to a port
    first: Ints  # data bytes
    second: Ints
    messages: list[Message]
    track_ends: Ints  # ticks
    track_ports: Ints


def is_midi(data: bytes) -> bool:
    return data.startswith(b"MThd") or (data.startswith(b"RIFF") and data[8:12] == b"RMID")


def read_layout(data: bytes) -> Layout:
    """Find the tracks. Other chunks are skipped, and the header's track count is only a hint."""
    if not is_midi(data):
        raise ChordpathError("is not a MIDI file")
    header = data.find(b"MThd")
    if header < 0 or len(data) < header + 14:
        raise ChordpathError(_CUT_SHORT)
    format_, count, division = (_integer(data, header + at, 2) for at in (8, 10, 12))
    if not division or (division >= 0x8000 and not division & 0xFF):
        raise ChordpathError("the MIDI file has no time division")
    tracks: list[tuple[int, int]] = []
    at = header + 14
    while (found := _next_track(data, at)) >= 0:
        start, at = found + 8, found + 8 + _integer(data, found + 4, 4)
        # Some writers overstate the last track's length; its closing event shows it is whole.
        if at > len(data) and not data.endswith(CLOSING_EVENT, start):
            raise ChordpathError(_CUT_SHORT)
        tracks.append((start, min(at, len(data))))
        if len(tracks) > _MAX_TRACKS:
            raise ChordpathError(f"holds more than the limit of {_MAX_TRACKS:,} tracks")
    if len(tracks) < count and (not tracks or data[at : at + 1] == b"M"):
        raise ChordpathError(_CUT_SHORT)
    return Layout(header, format_, division, tuple(tracks))


def read_events(data: bytes, layout: Layout) -> Events:
    """Every event of every track. The tracks of a type 2 file follow one another."""
    found = array("q")
    messages: list[Message] = []
    counts: list[int] = []
    ends: list[int] = []
    for track, (start, stop) in enumerate(layout.tracks):
        before = len(found)
        first_tick = ends[-1] if layout.format == 2 and ends else 0
        try:
            ends.append(_scan(data, start, stop, first_tick, track, found, messages))
        except IndexError:
            raise ChordpathError(_CUT_SHORT) from None
        counts.append((len(found) - before) // 2)
    ports = np.zeros(len(ends), np.int32)
    for message in messages:
        if message.kind == PORT and message.data:
            ports[message.track] = message.data[0]
    messages.sort(key=lambda message: message.tick)

    ticks, packed = np.frombuffer(found, np.int64).reshape(-1, 2).T
    order = np.argsort(ticks, kind="stable")
    tracks = np.repeat(np.arange(len(counts), dtype=np.int32), counts)[order]
    packed = packed[order]
    status, at = (packed & 0xFF).astype(np.int16), packed >> 8
    raw = np.frombuffer(data, np.uint8)
    first, second = (np.minimum(raw.take(at + n, mode="clip"), 127) for n in (0, 1))
    return Events(
        ticks=ticks[order],
        tracks=tracks,
        kinds=status & 0xF0,
        channels=16 * ports[tracks] + (status & 0x0F),
        first=first.astype(np.int16),
        second=second.astype(np.int16),
        messages=messages,
        track_ends=np.array(ends, np.int64),
        track_ports=ports,
    )


def _next_track(data: bytes, at: int) -> int:
    """Step over one chunk of another kind, which may hold anything, or else over padding."""
    if not data.startswith(b"MTrk", at):
        after = at + 8 + _integer(data, at + 4, 4)
        if data[at : at + 4].isalnum() and (
            after == len(data) or data[after : after + 4].isalnum()
        ):
            at = after
    return data.find(b"MTrk", at)


def _scan(
    data: bytes,
    at: int,
    stop: int,
    tick: int,
    track: int,
    found: "array[int]",
    messages: list[Message],
) -> int:
    """Add each channel event's tick, then its place and status, to `found`; give the last tick.

    This is the only loop over every event, so it does nothing but collect.
    """
    add = found.append
    status = size = 0
    for _ in range(_MAX_EVENTS - len(found) // 2):
        if at >= stop:
            break
        byte = data[at]
        if byte < 0x80:
            tick += byte
            at += 1
        else:
            delta, at = _number(data, at)
            tick += delta
        byte = data[at]
        if byte >= SYSEX:  # running status outlives these, as it does in players
            kind, body, at = _system_message(data, at)
            if kind == END_OF_TRACK:
                return tick
            messages.append(Message(tick, track, kind, body))
            if len(messages) > _MAX_MESSAGES:
                raise ChordpathError(f"holds more than the limit of {_MAX_MESSAGES:,} messages")
            continue
        if byte >= 0x80:
            status = byte
            size = 1 if PROGRAM <= byte < 0xE0 else 2
            at += 1
        elif not status:
            raise ChordpathError(f"the MIDI file is damaged: track {track + 1} has no status byte")
        add(tick)
        add(at << 8 | status)
        at += size
    else:
        raise ChordpathError(f"holds more than the limit of {_MAX_EVENTS:,} events")
    if at > stop:
        raise ChordpathError(_CUT_SHORT)
    return tick


def _system_message(data: bytes, at: int) -> tuple[int, bytes, int]:
    kind = data[at]
    if kind == META:
        kind = data[at + 1] & 0x7F
        if kind == END_OF_TRACK:
            return kind, b"", at + 3
        length, at = _number(data, at + 2)
    elif kind in (SYSEX, 0xF7):
        length, at = _number(data, at + 1)
    else:
        length, at = _SYSTEM_DATA_BYTES.get(kind, 0), at + 1
    return kind, data[at : at + length], at + length


def _number(data: bytes, at: int) -> tuple[int, int]:
    """A variable-length quantity and the position after it."""
    value = 0
    for place in (at, at + 1, at + 2, at + 3):
        byte = data[place]
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value, place + 1
    raise ChordpathError("the MIDI file is damaged: a number runs past four bytes")


def _integer(data: bytes, at: int, size: int) -> int:
    return int.from_bytes(data[at : at + size], "big")
