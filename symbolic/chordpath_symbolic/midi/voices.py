"""What each MIDI channel plays, and when: its program, whether it is drums, and its tuning."""

import heapq
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Ints
from chordpath_symbolic.midi.smf import CONTROL, DRUM_CHANNEL, PROGRAM, SYSEX, Events

_BANK, _DATA_ENTRY, _NRPN_LOW, _NRPN_HIGH, _RPN_LOW, _RPN_HIGH = 0, 6, 98, 99, 100, 101
SETS_VOICE = np.isin(np.arange(128), [_BANK, _DATA_ENTRY, *range(_NRPN_LOW, _RPN_HIGH + 1)])
PROGRAM_CHANGE = 128  # handled as one more controller
_COARSE_TUNING = (0, 2)
_CENTRE = 64  # of a tuning value
_GM2_DRUM_BANK, _GM2_MELODY_BANK = 120, 121
_XG_UNPITCHED_BANKS = (64, 126, 127)  # effects, effect kits and drum kits
# Agogo, then everything from the woodblock through the drums to the sound effects.
UNPITCHED_PROGRAMS = frozenset({113, *range(115, 128)})


@dataclass
class _Channel:
    drums: bool
    program: int = 0
    bank: int | None = None  # waits for the next program change
    semitones: int = 0
    parameter: tuple[int, int] = (127, 127)


class Synthesiser:
    """The sixteen channels of one port."""

    def __init__(self, standard: str = "GM") -> None:
        self.reset(standard)

    def reset(self, standard: str) -> None:
        self.standard = standard
        self.semitones = 0
        self.channels = [_Channel(drums=number == DRUM_CHANNEL) for number in range(16)]

    def control(self, number: int, controller: int, value: int) -> None:
        channel = self.channels[number]
        if controller == PROGRAM_CHANGE:
            channel.program = value
            channel.drums = self._selects_drums(number)
        elif controller == _BANK:
            channel.bank = value
        elif controller == _RPN_HIGH:
            channel.parameter = (value, channel.parameter[1])
        elif controller == _RPN_LOW:
            channel.parameter = (channel.parameter[0], value)
        elif controller != _DATA_ENTRY:
            channel.parameter = (127, 127)
        elif channel.parameter == _COARSE_TUNING:
            channel.semitones = value - _CENTRE

    def _selects_drums(self, number: int) -> bool:
        channel = self.channels[number]
        bank, channel.bank = channel.bank, None
        if bank is None or self.standard == "GS":  # where bank 127 is the MT-32's instruments
            return channel.drums
        if bank == _GM2_DRUM_BANK or bank in _XG_UNPITCHED_BANKS:
            return True
        # Many General MIDI files select bank 0 on every channel, and still mean drums on 10.
        return number == DRUM_CHANNEL and bank != _GM2_MELODY_BANK and channel.drums

    def exclusive(self, data: bytes) -> bool:
        """Obey a system-exclusive message, and say whether it was one that matters here."""
        match list(data[:9]):
            case [0x7E, _, 0x09, 0x01 | 0x03, *_]:
                self.reset("GM")
            case [0x41, _, 0x42, 0x12, 0x40 | 0x00, 0x00, 0x7F, *_]:
                self.reset("GS")
            case [0x43, _, 0x4C, 0x00, 0x00, 0x7E, *_]:
                self.reset("XG")
            case (
                [0x7F, _, 0x04, 0x04, _, shift, *_]
                | [0x41, _, 0x42, 0x12, 0x40, 0x00, 0x05, shift, *_]
                | [0x43, _, 0x4C, 0x00, 0x00, 0x06, shift, *_]
            ):
                self.semitones = shift - _CENTRE
            case [0x41, _, 0x42, 0x12, 0x40, block, 0x15, drum_map, *_] if block >> 4 == 1:
                part = block & 0x0F  # GS counts the drum part first
                number = DRUM_CHANNEL if part == 0 else part - (part <= DRUM_CHANNEL)
                self.channels[number].drums = drum_map != 0
            case [0x43, _, 0x4C, 0x08, number, 0x07, mode, *_] if number < 16:
                self.channels[number].drums = mode != 0
            case _:
                return False
        return True

    def voice(self, number: int) -> tuple[int, int, int]:
        channel = self.channels[number]
        unpitched = channel.drums or channel.program in UNPITCHED_PROGRAMS
        return channel.program, unpitched, channel.semitones + self.semitones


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
