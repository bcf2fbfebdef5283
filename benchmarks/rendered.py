"""MIDI files as recordings, played with a SoundFont that no model was trained on."""

import wave
from pathlib import Path

import numpy as np

from training.synthesis import HELD_OUT_SOUNDFONT, render_midi

_RATE = 22050


def rendered(midi: Path, scratch: Path) -> Path:
    path = scratch / f"{midi.stem}.wav"
    if not path.exists():
        samples = render_midi(midi.read_bytes(), HELD_OUT_SOUNDFONT, _RATE)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, _RATE, 0, "NONE", ""))
            file.writeframes((samples * (32000 / np.abs(samples).max())).astype("<i2").tobytes())
    return path
