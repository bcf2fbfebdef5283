"""Write song.mid, its true chords song.lab, and song.ogg, a rendering of it.

    python examples/music/compose.py FluidR3_GM.sf2

Needs fluidsynth and ffmpeg. FluidR3_GM is Frank Wen's SoundFont, under the MIT licence.
"""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import mido

from chordpath import Chord

TITLE, TEMPO_BPM = "Towpath", 96
CHORDS = """
    Eb  | Bb/D | Cm  | Gm | Ab  | Eb/G | Fm7    | Bb7 |
    Ab  | Bb   | Gm7 | Cm | Fm7 | Cm   | Ab Bb7 | Eb
"""
# A bar is eight eighths: a MIDI note number starts a note, "-" holds it and "." rests.
MELODY = """
    67 - - 70 75 - 70 -  | 74 - - 72 70 - - .  | 67 - - 72 75 - 74 72 | 74 - 70 - 67 - - .  |
    68 - - 72 75 - 77 -  | 79 - - 77 75 - 70 - | 72 - 75 - 77 - 75 72 | 74 - - - 70 - - .   |
    72 - 75 - 80 - 79 -  | 77 - - 75 74 - 70 - | 74 - 77 - 79 - 77 74 | 75 - - 74 72 - - .  |
    68 - 72 - 77 - 75 -  | 79 - - 77 75 - 72 - | 72 - 75 - 77 - 74 -  | 75 - - - - - - -
"""
PIANO, BASS, FLUTE = 0, 33, 73  # General MIDI programs
KICK, SNARE, HI_HAT, DRUM_CHANNEL = 36, 38, 42, 9
LOWEST_BASS, LOWEST_PIANO = 34, 55
EIGHTH_TICKS, EIGHTH_SECONDS = 240, 30 / TEMPO_BPM

Note = tuple[int, int, int, int]  # start and length in eighths, pitch, velocity

BARS = [[Chord.parse(name) for name in bar.split()] for bar in CHORDS.split("|")]
HALF_BARS = [chord for bar in BARS for chord in (bar[0], bar[-1])]
LAST_BAR = 8 * (len(BARS) - 1)


def above(lowest: int, pitch_class: int) -> int:
    return lowest + (pitch_class - lowest) % 12


def strokes(rhythm: list[tuple[int, int]]) -> Iterator[tuple[int, int, Chord]]:
    """A bar's rhythm through the song, and then one held chord."""
    for bar in range(0, LAST_BAR, 8):
        yield from ((bar + at, length, HALF_BARS[(bar + at) // 4]) for at, length in rhythm)
    yield LAST_BAR, 8, HALF_BARS[-1]


def piano() -> Iterator[Note]:
    for start, length, chord in strokes([(0, 2), (2, 2), (4, 3), (7, 1)]):
        for note in chord.notes:
            yield start, length, above(LOWEST_PIANO, note.pitch_class), 66 if start % 4 else 78


def bass() -> Iterator[Note]:
    for start, length, chord in strokes([(0, 3), (3, 1), (4, 4)]):
        assert chord.bass
        yield start, length, above(LOWEST_BASS, chord.bass.pitch_class), 84


def melody() -> Iterator[Note]:
    signs = MELODY.replace("|", "").split()
    starts = [at for at, sign in enumerate(signs) if sign != "-"]
    for start, stop in zip(starts, [*starts[1:], len(signs)], strict=True):
        if signs[start] != ".":
            yield start, stop - start, int(signs[start]), 74


def drums() -> Iterator[Note]:
    for start in range(LAST_BAR + 1):
        yield start, 1, HI_HAT, 44 if start % 2 else 60
        if start % 8 in (0, 3, 4):
            yield start, 1, KICK, 84 if start % 8 == 0 else 64
        if start % 4 == 2:
            yield start, 1, SNARE, 66


def track(name: str, channel: int, program: int, notes: Iterable[Note]) -> mido.MidiTrack:
    events = sorted(
        event
        for start, length, pitch, velocity in notes
        for event in ((start, velocity, pitch), (start + length, 0, pitch))
    )
    messages = mido.MidiTrack([mido.MetaMessage("track_name", name=name)])
    messages.append(mido.Message("program_change", channel=channel, program=program))
    now = 0
    for eighth, velocity, pitch in events:
        wait, now = (eighth - now) * EIGHTH_TICKS, eighth
        messages.append(
            mido.Message("note_on", channel=channel, note=pitch, velocity=velocity, time=wait)
        )
    return messages


def song() -> mido.MidiFile:
    conductor = [
        mido.MetaMessage("track_name", name=TITLE),
        mido.MetaMessage("time_signature", numerator=4, denominator=4),
        mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(TEMPO_BPM)),
    ]
    tracks = [
        mido.MidiTrack(conductor),
        track("Flute", 0, FLUTE, melody()),
        track("Piano", 1, PIANO, piano()),
        track("Bass", 2, BASS, bass()),
        track("Drums", DRUM_CHANNEL, 0, drums()),
    ]
    return mido.MidiFile(ticks_per_beat=2 * EIGHTH_TICKS, tracks=tracks)


def labels() -> Iterator[str]:
    end = 0.0
    for chord, run in groupby(HALF_BARS):
        start, end = end, end + len(list(run)) * 4 * EIGHTH_SECONDS
        yield f"{start:.3f}\t{end:.3f}\t{chord}\n"


def render(midi: Path, soundfont: str) -> None:
    end = len(BARS) * 8 * EIGHTH_SECONDS
    with TemporaryDirectory() as scratch:
        wave = Path(scratch, "song.wav")
        subprocess.run(["fluidsynth", "-qni", "-g", "0.9", "-F", wave, soundfont, midi], check=True)
        trim = f"-ac 1 -t {end} -af afade=t=out:st={end - 0.5}:d=0.5"
        encode = f"-v error -y -c:a libopus -b:a 40k -metadata title={TITLE} -bitexact"
        output = midi.with_suffix(".ogg")
        subprocess.run(["ffmpeg", "-i", wave, *trim.split(), *encode.split(), output], check=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    path = Path(__file__).with_name("song.mid")
    song().save(path)
    path.with_suffix(".lab").write_text("".join(labels()))
    render(path, sys.argv[1])
