"""What each MIDI channel plays, and when: its program, whether it is drums, and its tuning."""

import heapq
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Ints
from chordpath_symbolic.midi.smf import CONTROL, DRUM_CHANNEL, PROGRAM, SYSEX, Events
from chordpath_symbolic.midi.strikes import RESET_CONTROLLERS

_BANK, _DATA_ENTRY, _NRPN_LOW, _NRPN_HIGH, _RPN_LOW, _RPN_HIGH = 0, 6, 98, 99, 100, 101
SETS_VOICE = np.isin(
    np.arange(128), [_BANK, _DATA_ENTRY, *range(_NRPN_LOW, _RPN_HIGH + 1), RESET_CONTROLLERS]
)
PROGRAM_CHANGE = 128  # handled as one more controller
_COARSE_TUNING, _NO_PARAMETER = (0, 2), (127, 127)
_CENTRE = 64  # of a tuning value
_GM2_DRUM_BANK, _GM2_MELODY_BANK = 120, 121
_UNPITCHED_BANKS = (64, _GM2_DRUM_BANK, 126, 127)  # XG has effects, effect kits and drum kits
# The addresses of a part's settings, as TiMidity++ reads them.
_GS_SETTINGS = {0x02: "channel", 0x15: "drums", 0x16: "key shift"}
_XG_SETTINGS = {0x04: "channel", 0x07: "drums", 0x08: "key shift"}
# Agogo, then everything from the woodblock through the drums to the sound effects.
UNPITCHED_PROGRAMS = frozenset({113, *range(115, 128)})


@dataclass
class _Part:
    """One of a synthesiser's sixteen players."""

    channel: int  # that it listens to
    drums: bool
    program: int = 0
    bank: int | None = None  # waits for the next program change
    coarse_tuning: int = 0
    key_shift: int = 0
    parameter: tuple[int, int] = _NO_PARAMETER

    @property
    def unpitched(self) -> bool:
        return self.drums or self.program in UNPITCHED_PROGRAMS


class Synthesiser:
    """What the sixteen channels of one port play."""

    def __init__(self) -> None:
        self._reset(standard="")

    def _reset(self, standard: str) -> None:
        self._standard = standard  # empty until the file names one
        self._key_shift = 0
        self._parts = [_Part(number, drums=number == DRUM_CHANNEL) for number in range(16)]
        self._listeners = [[part] for part in self._parts]

    def voice(self, channel: int) -> tuple[int, int, int]:
        """The program, whether it is unpitched, and the semitones that its keys are moved by."""
        part = min(self._listeners[channel], key=lambda part: part.unpitched)
        return part.program, part.unpitched, part.coarse_tuning + part.key_shift + self._key_shift

    def control(self, channel: int, controller: int, value: int) -> None:
        """Obey a program change, or a controller of SETS_VOICE."""
        for part in self._listeners[channel]:
            if controller == PROGRAM_CHANGE:
                part.program, part.drums, part.bank = value, self._selects_drums(part), None
            elif controller == _BANK:
                part.bank = value
            elif controller == _RPN_HIGH:
                part.parameter = (value, part.parameter[1])
            elif controller == _RPN_LOW:
                part.parameter = (part.parameter[0], value)
            elif controller != _DATA_ENTRY:  # an NRPN, or a reset, which leaves the tuning
                part.parameter = _NO_PARAMETER
            elif part.parameter == _COARSE_TUNING:
                part.coarse_tuning = value - _CENTRE

    def _selects_drums(self, part: _Part) -> bool:
        """General MIDI has no banks, and in GS none makes drums: 127 is the MT-32's sounds."""
        if part.bank is None or self._standard in ("GM", "GS"):
            return part.drums
        if part.bank in (_GM2_DRUM_BANK, _GM2_MELODY_BANK):
            return part.bank == _GM2_DRUM_BANK
        if self._standard == "GM2":
            return part.drums
        if self._standard == "XG":
            return part.bank in _UNPITCHED_BANKS
        # Many files that name no standard select bank 0 everywhere, and still mean drums on 10.
        return part.bank in _UNPITCHED_BANKS or (part.channel == DRUM_CHANNEL and part.drums)

    def exclusive(self, data: bytes) -> bool:
        """Obey a system-exclusive message, and say whether it was one that matters here."""
        match list(data[:40].removesuffix(b"\xf7")):
            case [0x7E, _, 0x09, 0x01 | 0x03 as level, *_]:
                self._reset("GM" if level == 1 else "GM2")
            case [0x7E, _, 0x09, 0x02, *_]:  # General MIDI off
                self._standard = ""
            case [0x41, _, 0x42, 0x12, 0x40 | 0x00, 0x00, 0x7F, *_]:
                self._reset("GS")
            case [0x43, _, 0x4C, 0x00, 0x00, 0x7E | 0x7F, *_]:
                self._reset("XG")
            case (
                [0x7F, _, 0x04, 0x04, _, shift, *_]
                | [0x41, _, 0x42, 0x12, 0x40, 0x00, 0x05, shift, *_]
                | [0x43, _, 0x4C, 0x00, 0x00, 0x06, shift, *_]
            ):
                self._key_shift = shift - _CENTRE
            case [0x41, _, 0x42, 0x12, 0x40, block, first, *values, _] if block >> 4 == 1:
                number = block & 0x0F  # GS counts the drum part first, and ends on a checksum
                number = DRUM_CHANNEL if number == 0 else number - (number <= DRUM_CHANNEL)
                for address, value in enumerate(values, first):
                    self._set(self._parts[number], _GS_SETTINGS.get(address), value)
            case [0x43, _, 0x4C, 0x08, number, first, *values] if number < 16:
                for address, value in enumerate(values, first):
                    self._set(self._parts[number], _XG_SETTINGS.get(address), value)
            case _:
                return False
        return True

    def _set(self, part: _Part, setting: str | None, value: int) -> None:
        if setting == "drums":
            part.drums = value != 0
        elif setting == "key shift":
            part.key_shift = value - _CENTRE
        elif setting == "channel":
            part.channel = value
            # A channel that no part listens to may be meant for another synthesiser.
            self._listeners = [
                [receiver for receiver in self._parts if receiver.channel == channel] or [own]
                for channel, own in enumerate(self._parts)
            ]


def voice_changes(events: Events) -> Ints:
    """Rows of channel, tick, program, unpitched (0 or 1) and semitones, from tick 0 on."""
    program = events.kinds == PROGRAM
    chosen = np.flatnonzero(program | ((events.kinds == CONTROL) & SETS_VOICE[events.first]))
    controllers = np.where(program[chosen], PROGRAM_CHANGE, events.first[chosen])
    values = np.where(program[chosen], events.first[chosen], events.second[chosen])
    columns = (events.ticks[chosen], events.channels[chosen], controllers, values)
    controls = zip(*(column.tolist() for column in columns), strict=True)
    exclusives = (
        (message.tick, 16 * int(events.track_ports[message.track]), SYSEX, message.data)
        for message in events.messages
        if message.kind == SYSEX
    )
    ports: defaultdict[int, Synthesiser] = defaultdict(Synthesiser)
    latest = {
        16 * port + number: ports[port].voice(number)
        for port in {0, *events.track_ports.tolist()}
        for number in range(16)
    }
    rows = [(channel, 0, *voice) for channel, voice in latest.items()]
    for tick, channel, controller, value in heapq.merge(
        exclusives, controls, key=lambda event: event[0]
    ):
        synthesiser = ports[channel // 16]
        if isinstance(value, bytes):
            touched = range(channel, channel + 16 * synthesiser.exclusive(value))
        else:
            synthesiser.control(channel % 16, controller, value)
            touched = range(channel, channel + 1)
        for changed in touched:
            if (voice := synthesiser.voice(changed % 16)) != latest[changed]:
                latest[changed] = voice
                rows.append((changed, tick, *voice))
    return np.array(rows)
