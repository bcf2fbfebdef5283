"""MIDI messages as they are played, kept as a table of the recent notes."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from chordpath_core.theory.timeline import Timeline
from chordpath_symbolic.midi import keys, smf
from chordpath_symbolic.midi.voices import PROGRAM_CHANGE, SETS_VOICE, Synthesiser
from chordpath_symbolic.notes import NOTE, NoteTable, in_order

_KEPT_NOTES = 1500  # that have ended: several seconds even of the densest band
_IN_SECONDS = Timeline(np.array([0.0, 1.0]), np.array([0.0, 1.0]), bars=None)
_SYSTEM_RESET = 0xFF
_CHORD_NOTES = 3


@dataclass(slots=True)
class _Note:
    """Times are seconds, and infinite until they are known."""

    onset: float
    pitch: int
    loudness: float
    channel: int
    program: int
    offset: float = math.inf
    release: float = math.inf
    latched: bool = False  # by the sostenuto pedal


@dataclass
class _Channel:
    sounding: dict[int, _Note] = field(default_factory=dict)  # by key
    controls: dict[int, int] = field(default_factory=dict)

    def is_down(self, pedal: int) -> bool:
        return self.controls.get(pedal, 0) >= keys.PEDAL_DOWN


class Keyboard:
    """Sixteen channels of keys and pedals. Drums are left out, as they are of a file."""

    def __init__(self) -> None:
        self._synthesiser = Synthesiser()
        self._channels = [_Channel() for _ in range(16)]
        self._ended: deque[_Note] = deque(maxlen=_KEPT_NOTES)
        self._last_onset = -math.inf
        self.last_wait = math.inf  # seconds between the two latest onsets

    @property
    def sounding(self) -> int:
        """How many notes are held, by a key or a pedal."""
        return sum(len(channel.sounding) for channel in self._channels)

    def play(self, message: Sequence[int], seconds: float, onset: float) -> bool:
        """Obey a message, and say whether it struck a note, which starts at `onset`."""
        status, *data = message
        kind, number = status & 0xF0, status & 0x0F
        if status == smf.SYSEX:
            self._synthesiser.exclusive(bytes(data))
        elif status == _SYSTEM_RESET and not data:  # with data, it is a file's meta message
            for number in range(16):
                self._control(number, keys.RESET_CONTROLLERS, 0, seconds)
                self._control(number, keys.ALL_SOUND_OFF, 0, seconds)
        elif kind == smf.NOTE_ON and data[1]:
            return self._strike(number, data[0], data[1], onset)
        elif kind in (smf.NOTE_ON, smf.NOTE_OFF):
            if note := self._channels[number].sounding.get(data[0]):
                note.offset = min(note.offset, seconds)
                self._damp(self._channels[number], seconds)
        elif kind == smf.PROGRAM:
            self._synthesiser.control(number, PROGRAM_CHANGE, data[0])
        elif kind == smf.CONTROL:
            self._control(number, data[0], data[1], seconds)
        return False

    def strike_again(self, seconds: float) -> bool:
        """Start the held keys afresh if they make a chord, and say whether they did."""
        held = [
            (channel, key, note)
            for channel in self._channels
            for key, note in channel.sounding.items()
            if note.offset == math.inf
        ]
        if len({note.pitch % 12 for _, _, note in held}) < _CHORD_NOTES:
            return False
        for channel, key, note in held:
            again = replace(note, onset=seconds)
            self._end(channel, key, seconds)
            channel.sounding[key] = again
        self._note_onset(seconds)
        return True

    def table(self, start: float, end: float) -> NoteTable:
        """What has sounded since `start`, which is its time 0. Held notes last until `end`."""
        rows = [
            (n.onset, n.offset, n.release, n.pitch, n.loudness, n.channel, n.program, math.nan)
            for n in self._since(start)
        ]
        notes = np.array(rows, NOTE)
        for name in ("onset", "offset", "release"):
            notes[name] = notes[name].clip(start, end) - start
        return NoteTable(in_order(notes), _IN_SECONDS, end - start)

    def _since(self, start: float) -> Iterator[_Note]:
        while self._ended and self._ended[0].release <= start:
            self._ended.popleft()
        yield from self._ended
        for channel in self._channels:
            yield from channel.sounding.values()

    def _strike(self, number: int, key: int, velocity: int, onset: float) -> bool:
        program, unpitched, semitones = self._synthesiser.voice(number)
        if unpitched or not 0 <= key + semitones < 128:
            return False
        channel = self._channels[number]
        if key in channel.sounding:
            self._end(channel, key, onset)
        volume = channel.controls.get(keys.VOLUME, keys.DEFAULT_VOLUME) / keys.DEFAULT_VOLUME
        loudness = velocity / 127 * volume * channel.controls.get(keys.EXPRESSION, 127) / 127
        channel.sounding[key] = _Note(onset, key + semitones, min(loudness, 1), number, program)
        self._note_onset(onset)
        return True

    def _note_onset(self, onset: float) -> None:
        if onset > self._last_onset:
            self.last_wait, self._last_onset = onset - self._last_onset, onset

    def _control(self, number: int, controller: int, value: int, seconds: float) -> None:
        channel = self._channels[number]
        if SETS_VOICE[controller]:
            self._synthesiser.control(number, controller, value)
        was_latching = channel.is_down(keys.SOSTENUTO)
        channel.controls[controller] = value
        if controller == keys.RESET_CONTROLLERS:
            channel.controls = {keys.VOLUME: channel.controls.get(keys.VOLUME, keys.DEFAULT_VOLUME)}
        for key, note in list(channel.sounding.items()):
            if controller == keys.ALL_SOUND_OFF:
                self._end(channel, key, seconds)
            elif controller >= keys.ALL_NOTES_OFF:  # mode changes do it too
                note.offset = min(note.offset, seconds)
            elif channel.is_down(keys.SOSTENUTO) != was_latching:
                note.latched = not was_latching and note.offset == math.inf
        self._damp(channel, seconds)

    def _damp(self, channel: _Channel, seconds: float) -> None:
        """End the notes that neither a key nor a pedal holds."""
        if not channel.is_down(keys.SUSTAIN):
            for key, note in list(channel.sounding.items()):
                if note.offset < math.inf and not note.latched:
                    self._end(channel, key, seconds)

    def _end(self, channel: _Channel, key: int, seconds: float) -> None:
        note = channel.sounding.pop(key)
        note.offset, note.release = min(note.offset, seconds), seconds
        self._ended.append(note)
