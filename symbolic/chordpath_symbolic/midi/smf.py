"""The Standard MIDI File container: its chunks, and its events collected into arrays."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from chordpath_core.arrays import Ints
from chordpath_core.errors import ChordpathError

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM = 0x80, 0x90, 0xB0, 0xC0
SYSEX, META = 0xF0, 0xFF
TEXT, TRACK_NAME, MARKER = 0x01, 0x03, 0x06
PORT, END_OF_TRACK, TEMPO, TIME_SIGNATURE = 0x21, 0x2F, 0x51, 0x58
DRUM_CHANNEL = 9
CLOSING_EVENT = bytes([META, END_OF_TRACK, 0])

_MAX_EVENTS = 15_000_000  # a note is two events, and the rest is room for controllers
_MAX_MESSAGES = 1_000_000  # meta and system messages, each of which costs a Python object
_MAX_TRACKS = 0xFFFF  # what the header can count
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_REGULAR_EVENTS = re.compile(  # a bounded run, since the matcher keeps a record of each turn
    rb"(?:[\x80-\xff]{0,3}+[\0-\x7f][\x80-\xbf\xe0-\xef]?+[\0-\x7f][\0-\x7f]){1,1024}"
)
_HIGH_BYTES = bytes(range(128, 256))
_CLAMPED = bytes(min(byte, 127) for byte in range(256))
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
    scanned = _Scanned()
    firsts = [0]  # each track's first event, and then the count
    for track, (start, stop) in enumerate(layout.tracks):
        try:
            _scan(data, start, stop, track, scanned)
        except IndexError:
            raise ChordpathError(_CUT_SHORT) from None
        firsts.append(scanned.count)
    deltas, statuses, first, second = _columns(scanned.stream)
    clock = np.concatenate(([0], np.cumsum(deltas, dtype=np.int64)))
    origins = clock[firsts[:-1]] * (layout.format != 2)
    tracks = np.repeat(np.arange(len(origins), dtype=np.int32), np.diff(firsts))
    ticks = clock[1:] - origins[tracks]

    ports = np.zeros(len(origins), np.int32)
    messages = []
    for index, track, kind, body in scanned.messages:
        messages.append(Message(ticks.item(index), track, kind, body))
        if kind == PORT and body:
            ports[track] = body[0]
    messages.sort(key=lambda message: message.tick)
    order = np.flatnonzero(statuses != SYSEX)
    order = order[np.argsort(ticks[order], kind="stable")]
    tracks, statuses = tracks[order], statuses[order].astype(np.int16)
    return Events(
        ticks=ticks[order],
        tracks=tracks,
        kinds=statuses & 0xF0,
        channels=16 * ports[tracks] + (statuses & 0x0F),
        first=first[order].astype(np.int16),
        second=second[order].astype(np.int16),
        messages=messages,
        track_ends=clock[firsts[1:]] - origins,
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


@dataclass
class _Scanned:
    """Events in one shape: a delta time, a status byte unless it runs on, and two data bytes.

    So each has exactly three bytes below 128, by which NumPy can find them all at once.
    """

    stream: bytearray = field(default_factory=bytearray)
    count: int = 0
    messages: list[tuple[int, int, int, bytes]] = field(default_factory=list)  # by event


def _scan(data: bytes, at: int, stop: int, track: int, scanned: _Scanned) -> None:
    """Copy the runs of events that have that shape, which is nearly all, and reshape the others."""
    size = 0  # of the data under the running status
    while at < stop:
        if size == 2 and (run := _REGULAR_EVENTS.match(data, at, stop)):
            events, at = run[0], run.end()
            scanned.stream += events
            scanned.count += len(events.translate(None, _HIGH_BYTES)) // 3
        else:
            start, at = at, _number(data, at)[1]
            scanned.stream += data[start:at]
            scanned.count += 1
            if data[at] >= SYSEX:  # running status outlives these, as it does in players
                kind, body, at = _system_message(data, at)
                scanned.stream += bytes((SYSEX, 0, 0))
                if kind == END_OF_TRACK:
                    return
                scanned.messages.append((scanned.count - 1, track, kind, body))
                _check_count(len(scanned.messages), _MAX_MESSAGES, "messages")
            else:
                if data[at] >= 0x80:
                    scanned.stream.append(status := data[at])
                    size, at = 1 if PROGRAM <= status < 0xE0 else 2, at + 1
                elif not size:
                    raise ChordpathError(
                        f"the MIDI file is damaged: track {track + 1} has no status byte"
                    )
                scanned.stream += data[at : at + size].translate(_CLAMPED).ljust(2, b"\0")
                at += size
        _check_count(scanned.count, _MAX_EVENTS, "events")
    if at > stop:
        raise ChordpathError(_CUT_SHORT)


def _check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise ChordpathError(f"holds more than the limit of {limit:,} {things}")


def _columns(stream: bytearray) -> tuple[Ints, Ints, Ints, Ints]:
    """The delta time, status and two data bytes of each scanned event."""
    raw = np.frombuffer(stream, np.uint8)
    delta_ends, firsts, seconds = np.flatnonzero(raw < 0x80).reshape(-1, 3).T
    deltas = raw[delta_ends].astype(np.int32)
    delta_sizes = delta_ends - np.append(-1, seconds)[:-1]
    for place in (1, 2, 3):
        longer = np.flatnonzero(delta_sizes > place)
        deltas[longer] |= (raw[delta_ends[longer] - place] & 0x7F).astype(np.int32) << 7 * place
    statuses = raw[delta_ends + 1]  # or a data byte, under running status
    latest = np.maximum.accumulate(
        np.arange(len(deltas)) * ((statuses >= 0x80) & (statuses < SYSEX))
    )
    return (
        deltas,
        np.where(statuses == SYSEX, statuses, statuses[latest]),
        raw[firsts],
        raw[seconds],
    )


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
