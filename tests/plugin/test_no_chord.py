"""Sound with no harmony in it, through the default model."""

import subprocess

import numpy as np
import pytest

from chordpath_plugin.analyze import analyze_audio
from sounds import PROGRESSION, RATE, labels, progression

WORDS = (
    "The ferry leaves at nine, and the next one is not until the afternoon. Bring a coat, because "
    "the wind on the river is cold. Did you remember the tickets?"
)


def noise(seconds, slope=0, seed=0):
    """Its power falls by `slope` times 3 dB an octave above 20 Hz: white, pink or brown."""
    white = np.fft.rfft(np.random.default_rng(seed).standard_normal(round(seconds * RATE)))
    hertz = np.maximum(np.arange(len(white)) / seconds, 20)
    samples = np.fft.irfft(white / hertz ** (slope / 2))
    return samples / np.abs(samples).max()


def drum(hertz, decay):
    """A membrane, whose pitch falls after the stroke and whose modes are not harmonics."""
    time = np.arange(RATE) / RATE
    phase = 2 * np.pi * np.cumsum(hertz * (1 + 0.5 * np.exp(-25 * time))) / RATE
    modes = sum(np.sin(ratio * phase) / ratio**2 for ratio in (1, 1.59, 2.14, 2.3))
    return modes * np.exp(-decay * time)


def drumming(bar, bars=6):
    """A letter an eighth note, for kick, snare and three toms, under a hi-hat."""
    time = np.arange(RATE) / RATE
    hiss = np.resize(noise(2), RATE)
    kit = {
        "k": drum(52, 14),
        "s": 0.5 * drum(185, 25) + hiss * np.exp(-18 * time),
        "h": drum(170, 9),
        "m": drum(128, 8),
        "l": drum(90, 7),
        ".": 0,
    }
    hi_hat, step = 0.2 * np.diff(hiss, prepend=0) * np.exp(-60 * time), RATE // 4
    sound = np.zeros(bars * len(bar) * step + RATE)
    for index, stroke in enumerate(bar * bars):
        sound[index * step :][:RATE] += kit[stroke] + hi_hat
    return sound


def spoken(program, path, voice):
    subprocess.run([program("espeak-ng"), "-v", voice, "-w", path, WORDS], check=True)
    return path


@pytest.mark.parametrize("level", [0, 0.3])
def test_silence_with_or_without_an_offset(level):
    assert labels(analyze_audio((np.full(5 * RATE, level), RATE))) == ()


@pytest.mark.parametrize("slope", [0, 1, 2])
def test_noise(slope):
    assert labels(analyze_audio((noise(30, slope), RATE))) == ()


@pytest.mark.parametrize("voice", ["en", "en-us+f3", "fr+f2"])
def test_speech(program, tmp_path, voice):
    assert labels(analyze_audio(spoken(program, tmp_path / "speech.wav", voice))) == ()


@pytest.mark.parametrize("bar", ["k.s.kks.", "k.s.hhml"])
def test_drums(bar):
    assert labels(analyze_audio((drumming(bar), RATE))) == ()


def test_chords_begin_where_a_drum_introduction_ends():
    introduction = 0.2 * drumming("k.s.kks.", bars=4)[: 8 * RATE]
    analysis = analyze_audio((np.r_[introduction, progression((2,) * 4)], RATE))
    assert labels(analysis) == PROGRESSION
    assert (str(analysis.segments[0].chord), analysis.segments[0].end) == (
        "N",
        pytest.approx(8, abs=0.5),
    )
