import wave

import numpy as np
import pytest

from chordpath_core.decoding.decoder import decode
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import load_model
from chordpath_plugin.features.spectrum import Framer, magnitudes
from chordpath_plugin.features.stft_chroma import octave_profile, stft_chroma

RATE, WINDOW, HOP = 22_050, 4096, 1024


def textbook_chroma(samples, semitones_sharp=0.0):
    framer = Framer(WINDOW, HOP)
    spectra = magnitudes(np.concatenate([framer.feed(samples), framer.finish()]))
    knee = 10**0.5 / WINDOW  # log(1 + 0.1 x) of the unscaled power
    return stft_chroma(octave_profile(spectra, RATE / WINDOW, knee), semitones_sharp)


@pytest.mark.parametrize(
    ("pitch", "tuning", "pitch_class"), [(68.7, 0, 9), (69.3, 0, 9), (72, 0, 0), (81.7, 0.4, 9)]
)
def test_a_tone_goes_to_its_nearest_semitone(pitch, tuning, pitch_class):
    samples = 0.01 * np.sin(2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * np.arange(RATE) / RATE)
    assert textbook_chroma(samples, tuning)[10].argmax() == pitch_class


@pytest.mark.parametrize(("model", "f_measure"), [("templates", 0.79), ("textbook", 0.96)])
def test_known_answers(data, model, f_measure):
    with wave.open(str(data / "bach-bwv846/bars-1-4.wav")) as file:
        chroma = textbook_chroma(np.frombuffer(file.readframes(-1), "<i2") / 32768)
    assert len(chroma) == 206
    analysis = decode(Frames(np.arange(207.0), chroma, np.zeros(206, bool)), load_model(model))
    found = np.array([str(analysis.trace.chords[state]) for state in analysis.trace.path])
    truth = np.repeat(["N", "C:maj", "D:min", "G:maj", "C:maj", "N"], [1, 54, 52, 50, 48, 1])
    hits = (found == truth)[truth != "N"].sum()
    assert round(2 * hits / ((found != "N").sum() + (truth != "N").sum()), 2) == f_measure
    if model == "textbook":
        path = [(segment.start, str(segment.chord)) for segment in analysis.segments]
        assert path == [(0, "C:maj"), (62, "D:min"), (108, "G:maj"), (157, "C:maj")]
