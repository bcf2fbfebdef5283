"""SoundFonts, a simple singer and speaker, and the room and medium that sound passes through."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import fft

from chordpath_core.arrays import Floats, running_mean

_FOLDER = Path("/usr/share/sounds/sf2")  # where Debian's packages put them
SOUNDFONTS = tuple(
    _FOLDER / name for name in ("FluidR3_GM.sf2", "MuseScore_General_Full.sf2", "sf_GMbank.sf2")
)
RECORDED_KITS = (_FOLDER / "Black_Pearl_4_LV2.sf2", _FOLDER / "Red_Zeppelin_4_LV2.sf2")
VALIDATION_SOUNDFONT = _FOLDER / "OPL-3_FM_128M.sf2"
HELD_OUT_SOUNDFONT = _FOLDER / "TimGM6mb.sf2"  # for the benchmarks alone


def render_midi(midi: bytes, soundfont: Path, rate: int, *, effects: bool = True) -> Floats:
    """Mono samples of a MIDI file."""
    with tempfile.TemporaryDirectory() as folder:
        source, sound = Path(folder, "in.mid"), Path(folder, "out.raw")
        source.write_bytes(midi)
        switch = str(int(effects))
        command = ["fluidsynth", "-niq", "-R", switch, "-C", switch, "-r", str(rate), "-T", "raw"]
        command += [
            "-O",
            "float",
            "-o",
            "synth.dynamic-sample-loading=1",
            "-o",
            "synth.lock-memory=0",
        ]
        subprocess.run([*command, "-F", sound, soundfont, source], check=True, capture_output=True)
        stereo = np.fromfile(sound, np.float32)
    return (stereo[0::2] + stereo[1::2]) / 2


def speak(words: str, random: Generator) -> Floats:
    """At 22,050 Hz, which is eSpeak's rate and the instruments' too."""
    voice = f"en+{random.choice(['m1', 'm3', 'm7', 'f1', 'f3', 'f5'])}"
    pace, pitch = str(random.integers(110, 200)), str(random.integers(20, 80))
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", pace, "-p", pitch, words]
    wave = subprocess.run(command, check=True, capture_output=True).stdout
    return np.frombuffer(wave, "<i2", offset=44).astype(np.float32)


def sing(
    starts: Floats, ends: Floats, pitches: Floats, length: int, rate: int, random: Generator
) -> Floats:
    """A voice with vowels, scoops, vibrato and imperfect tuning, which no SoundFont has."""
    control = np.arange(length // 64 + 1) * 64 / rate  # pitch and level change slowly
    note = (np.searchsorted(starts, control, "right") - 1).clip(0)
    age = (control - starts[note]).clip(0)
    aimed = pitches + random.normal(0, random.uniform(0.05, 0.25), len(pitches))
    scoop = random.exponential(0.5, len(pitches))[note] * np.exp(-age / 0.06)
    wobble = np.sin(2 * np.pi * random.uniform(4.8, 6.8) * control) * (age / 0.3).clip(0.2, 1)
    waver = running_mean(random.standard_normal(len(control)), 12) * 0.5
    pitch = running_mean(aimed[note], 6) - scoop + random.uniform(0.1, 0.9) * wobble + waver
    hertz = 440 * 2 ** ((pitch - 69) / 12)
    level = running_mean(((control >= starts[note]) & (control < ends[note] - 0.04)) * 1.0, 4)
    level *= random.lognormal(0, 0.3, len(pitches))[note]
    first, second = (
        random.uniform(*span, len(pitches))[note] for span in [(300, 800), (900, 2200)]
    )
    phase = (
        (2 * np.pi * (np.cumsum(np.repeat(hertz, 64)) / rate % 1))
        .astype(np.float32)
        .reshape(-1, 64)
    )
    sound = np.zeros_like(phase)
    for harmonic in range(1, 15):
        partial = harmonic * hertz
        vowel = (
            0.25
            + 2 / (1 + ((partial - first) / 130) ** 2)
            + 1.5 / (1 + ((partial - second) / 180) ** 2)
        )
        strength = level * vowel / harmonic * (partial < 0.45 * rate)
        sound += strength.astype(np.float32)[:, None] * np.sin(harmonic * phase)
    return np.ravel(sound)[:length]


def recorded(sound: Floats, rate: int, random: Generator) -> Floats:
    """As if played in a room, caught by an uneven microphone, and kept on a noisy medium."""
    sound = at_level(sound)
    if random.random() < 0.4:
        sound = at_level(sound + _wavering(sound, rate, random) * random.uniform(0.4, 1))
    if random.random() < 0.25:
        sound = np.tanh(sound * random.uniform(0.1, 0.6))
    decay_seconds = random.uniform(0.2, 2.2)
    tail = np.arange(int(decay_seconds * rate)) / rate
    response = random.standard_normal(len(tail)) * 1000 ** (-tail / decay_seconds)
    response *= random.uniform(0, 1.2) / np.linalg.norm(response)
    response[0] = 1
    size = fft.next_fast_len(len(sound) + len(tail), real=True)
    spectrum = fft.rfft(sound, size) * fft.rfft(response.astype(np.float32), size)
    hertz = fft.rfftfreq(size, 1 / rate).astype(np.float32) + 1
    decibels = np.interp(np.log2(hertz), np.linspace(5, 13, 12), random.normal(0, 4, 12))
    old = random.random() < 0.25  # shellac, or a telephone: no bass
    lowest = random.uniform(90, 220) if old else random.uniform(20, 60)
    spectrum *= np.exp(0.115 * decibels.astype(np.float32)) / (1 + (lowest / hertz) ** 3)
    heard = at_level(fft.irfft(spectrum, size)[: len(sound)])
    hiss_decibels = random.uniform(-32, -14) if old else random.uniform(-60, -25)
    return heard + noise(len(sound), random) * np.float32(10 ** (hiss_decibels / 20))


def _wavering(sound: Floats, rate: int, random: Generator) -> Floats:
    """A copy whose pitch drifts by up to 25 cents: players are less steady than samples."""
    knots = np.arange(0, len(sound) + rate, int(rate * random.uniform(0.1, 0.6)))
    delays = random.uniform(0, random.uniform(0.003, 0.015) * knots[1], len(knots))
    samples = np.arange(len(sound))
    places = samples - np.interp(samples, knots, delays)
    return np.interp(places, samples, sound).astype(np.float32)


def noise(length: int, random: Generator) -> Floats:
    """From white to brown."""
    size = 1 << 17
    slope = np.arange(20, size // 2 + 21) ** -random.uniform(0, 0.9)
    loop = fft.irfft(slope * fft.rfft(random.standard_normal(size)))
    return np.resize(at_level(loop), length)


def at_level(sound: Floats) -> Floats:
    """Scaled to a root mean square of 1."""
    return (sound / (float(np.sqrt(np.mean(sound**2))) + 1e-9)).astype(np.float32)
