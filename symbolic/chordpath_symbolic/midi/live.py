"""MIDI messages as they are played, kept as a short log that is read like a file."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chordpath_core.arrays import Bools, Ints
from chordpath_core.theory.timeline import Timeline
from chordpath_symbolic.midi import smf
from chordpath_symbolic.midi.channels import PROGRAM_CHANGE, SETS_VOICE, Synthesiser
from chordpath_symbolic.midi.strikes import (
    ALL_SOUND_OFF,
    RESET_CONTROLLERS,
    SHAPES_NOTES,
    Curve,
    Strikes,
    read_strikes,
)
from chordpath_symbolic.notes import LOWEST_PITCH, NOTE, NoteTable, in_order

_MAX_EVENTS = 6000  # several seconds even of the densest band
_TICKS_A_SECOND = 10**7
_FUTURE = 2**49  # in ticks: where the notes end that are still held
_IN_SECONDS = Timeline(np.array([0.0, 1.0]), np.array([0.0, 1.0]), bars=None)
_SYSTEM_RESET = 0xFF
_CHORD_NOTES = 3


class _Event(NamedTuple):
    tick: int
    kind: int
    channel: int
    first: int
    second: int
    pitch: int = 0  # as a note-on sounds
    program: int = 0


class Keyboard:
    """Sixteen channels of keys and pedals. Drums are left out, as they are of a file."""

    def __init__(self) -> None:
        self._synthesiser = Synthesiser()
        self._log: list[_Event] = []
        self._latest_read: tuple[Ints, Strikes] | None = None
        self._key_ticks: dict[tuple[int, int], int] = {}  # when each key last moved
        self._origin: float | None = None  # the seconds at tick 0
        self._clock = 0  # the tick of the latest message
        self._onset_tick = 0  # shared by the notes of the latest chord
        self._last_onset = -math.inf
        self.last_wait = math.inf  # seconds between the two latest onsets

    @property
    def sounding(self) -> int:
        """How many notes are held, by a key or a pedal."""
        return int(np.count_nonzero(self._read()[1].releases == _FUTURE))

    def play(self, message: Sequence[int], seconds: float, onset: float) -> bool:
        """Obey a message, and say whether it struck a note, which starts at `onset`."""
        status, *data = message
        kind, channel, tick = status & 0xF0, status & 0x0F, self._next_tick(seconds)
        if status == smf.SYSEX:
            self._synthesiser.exclusive(bytes(data))
        elif status == _SYSTEM_RESET and not data:  # with data, it is a file's meta message
            self._synthesiser = Synthesiser()
            for channel in range(16):
                self._add(_Event(tick, smf.CONTROL, channel, RESET_CONTROLLERS, 0))
                self._add(_Event(tick, smf.CONTROL, channel, ALL_SOUND_OFF, 0))
        elif kind == smf.NOTE_ON and data[1]:
            return self._strike(channel, data[0], data[1], onset)
        elif kind in (smf.NOTE_ON, smf.NOTE_OFF) and (channel, data[0]) in self._key_ticks:
            self._add(_Event(tick, smf.NOTE_OFF, channel, data[0], 0))
        elif kind == smf.PROGRAM:
            self._synthesiser.control(channel, PROGRAM_CHANGE, data[0])
        elif kind == smf.CONTROL:
            if SETS_VOICE[data[0]]:
                self._synthesiser.control(channel, data[0], data[1])
            if SHAPES_NOTES[data[0]]:
                self._add(_Event(tick, kind, channel, data[0], data[1]))
        return False

    def strike_again(self, seconds: float) -> bool:
        """Start the held keys afresh if they make a chord, and say whether they did."""
        rows, strikes = self._read()
        held = [_Event(*row) for row in rows[strikes.events[strikes.offsets == _FUTURE]].tolist()]
        if len({event.pitch % 12 for event in held}) < _CHORD_NOTES:
            return False
        tick = self._next_tick(seconds)
        self._note_onset(seconds)
        for event in held:
            self._add(event._replace(tick=tick, kind=smf.NOTE_OFF))
            self._add(event._replace(tick=tick))
        return True

    def table(self, start: float, end: float) -> NoteTable:
        """What has sounded since `start`, which is its time 0. Held notes last until `end`."""
        first_tick = self._tick(start)
        rows, strikes = self._read()
        recent = strikes.releases > first_tick
        struck = _Event(*rows[strikes.events[recent]].T)  # of columns
        notes = np.empty(np.count_nonzero(recent), NOTE)
        times = {"onset": strikes.onsets, "offset": strikes.offsets, "release": strikes.releases}
        for name, ticks in times.items():
            notes[name] = ((ticks[recent] - first_tick) / _TICKS_A_SECOND).clip(0, end - start)
        notes["offset"] = np.minimum(notes["offset"], notes["release"])
        notes["pitch"], notes["loudness"] = struck.pitch, strikes.loudness[recent]
        notes["part"], notes["program"], notes["fifths"] = struck.channel, struck.program, np.nan
        self._forget_before(first_tick)
        return NoteTable(in_order(notes), _IN_SECONDS, end - start)

    def _strike(self, channel: int, key: int, velocity: int, onset: float) -> bool:
        program, unpitched, semitones = self._synthesiser.voice(channel)
        if unpitched or not LOWEST_PITCH <= key + semitones < 128:
            return False
        self._note_onset(onset)
        tick = max(self._onset_tick, self._key_ticks.get((channel, key), 0))
        self._add(_Event(tick, smf.NOTE_ON, channel, key, velocity, key + semitones, program))
        return True

    def _note_onset(self, onset: float) -> None:
        if onset > self._last_onset:
            self.last_wait, self._last_onset = onset - self._last_onset, onset
            self._onset_tick = self._clock

    def _next_tick(self, seconds: float) -> int:
        """Messages that come at one time still act in their order."""
        self._clock = max(self._tick(seconds), self._clock + 1)
        return self._clock

    def _tick(self, seconds: float) -> int:
        if self._origin is None:
            self._origin = seconds
        return round((seconds - self._origin) * _TICKS_A_SECOND)

    def _add(self, event: _Event) -> None:
        if event.kind != smf.CONTROL:
            self._key_ticks[event.channel, event.first] = event.tick
        elif event.first >= ALL_SOUND_OFF:  # which must not stop a note that comes after it
            self._onset_tick = event.tick
        self._log.append(event)
        self._latest_read = None
        if len(self._log) > _MAX_EVENTS:
            self._forget_before(self._log[_MAX_EVENTS // 2].tick)
            del self._log[: -_MAX_EVENTS * 3 // 4]  # even if they all came at one time

    def _read(self) -> tuple[Ints, Strikes]:
        """The log as rows in order of time, and its notes."""
        if self._latest_read is None:
            self._log.sort(key=lambda event: event.tick)
            rows = np.array(self._log, np.int64).reshape(-1, len(_Event._fields))
            ticks, kinds, channels, first, second = rows.T[:5]
            one_track, ends = np.zeros_like(ticks), np.array([_FUTURE])
            events = smf.Events(
                ticks, one_track, kinds, channels, first, second, [], ends, ends * 0
            )
            self._latest_read = rows, read_strikes(events, _TICKS_A_SECOND / 2)
        return self._latest_read

    def _forget_before(self, tick: int) -> None:
        """Keep only the events that bear on notes which sound after this tick."""
        rows, strikes = self._read()
        recent = strikes.releases > tick
        ticks, kinds, channels, first = rows.T[:4]
        moments = np.sort(np.concatenate((strikes.onsets[recent], strikes.offsets[recent], [tick])))
        kept = (ticks > tick) | ((kinds == smf.NOTE_OFF) & np.isin(ticks, strikes.offsets[recent]))
        kept[strikes.events[recent]] = True
        controls = kinds == smf.CONTROL
        kept[controls] |= _in_force(
            128 * channels[controls] + first[controls], ticks[controls], moments
        )
        self._log = [event for event, keep in zip(self._log, kept.tolist(), strict=True) if keep]
        self._latest_read = None


def _in_force(controllers: Ints, ticks: Ints, moments: Ints) -> Bools:
    """Which control changes are their controller's latest at, or just before, some moment."""
    replaced = Curve(controllers, ticks, ticks).next_tick(controllers, ticks + 1)
    return np.searchsorted(moments, ticks) < np.searchsorted(moments, replaced, "right")
