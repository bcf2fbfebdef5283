"""Live chords beside the time that the music lasts. Memory must not grow with the length."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed_audio import looped
from benchmarks.timing import CHORDPATH, Cost, Row, process

_MIDI = "pop909-cl/test"
_MIDI_SCRIPT = """
import itertools, sys, mido, chordpath
live, seconds = chordpath.LiveMidi(), 0.0
for message in itertools.cycle(mido.MidiFile(sys.argv[1])):
    seconds += message.time
    if seconds > 60 * int(sys.argv[2]):
        break
    live.feed(message, seconds)
"""


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    midi = min((data / _MIDI).glob("*.mid"))
    for minutes in (2, 20):
        playing = ("playing it", Cost(60 * minutes))
        wav = looped(data, scratch / f"live-{minutes}.wav", minutes)
        cost = process([CHORDPATH, "live"], stdin=wav, repeats=1, one_core=True)
        yield Row(f"{minutes} minutes of sound, live, one core", cost, *playing)
        script = [sys.executable, "-c", _MIDI_SCRIPT, str(midi), str(minutes)]
        cost = process(script, repeats=1, one_core=True)
        yield Row(f"{minutes} minutes of MIDI, live, one core", cost, *playing)
