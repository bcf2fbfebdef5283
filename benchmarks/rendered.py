"""MIDI files as recordings, played with a SoundFont that no model was trained on."""

import io
import wave
from pathlib import Path

import mido
import numpy as np

from chordpath_core.io.files import atomic_write
from training.synthesis.sound import HELD_OUT_SOUNDFONT, render_midi

_RATE = 22050
_TICKS_A_SECOND = 2000  # at MIDI's default tempo, two quarters a second


def rendered(midi: Path, scratch: Path) -> Path:
    """A WAV file, kept in `scratch` under the name of its set."""
    path = scratch / "rendered" / midi.parents[1].name / f"{midi.stem}.wav"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        samples = render_midi(_at_one_tempo(midi), HELD_OUT_SOUNDFONT, _RATE)
        sound = io.BytesIO()
        with wave.open(sound, "wb") as file:
            file.setparams((1, 2, _RATE, 0, "NONE", ""))
            file.writeframes((samples * (32000 / np.abs(samples).max())).astype("<i2").tobytes())
        atomic_write(path, sound.getvalue())
    return path


def _at_one_tempo(midi: Path) -> bytes:
    """The same music with its tempo changes worked into the ticks.

    The files of RWC change tempo on every beat, and FluidSynth's player then drifts by up to 0.1 s.
    """
    track, seconds, tick = mido.MidiTrack(), 0.0, 0
    for message in mido.MidiFile(midi, clip=True):
        seconds += message.time
        if not message.is_meta:
            track.append(message.copy(time=round(seconds * _TICKS_A_SECOND) - tick))
            tick += track[-1].time
    file = io.BytesIO()
    mido.MidiFile(type=0, ticks_per_beat=_TICKS_A_SECOND // 2, tracks=[track]).save(file=file)
    return file.getvalue()
