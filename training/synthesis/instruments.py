"""Sound from notes timed in seconds: SoundFonts, recorded notes and made-up timbres."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.random import Generator
from scipy.signal import resample_poly

from chordpath_core.arrays import Floats
from chordpath_symbolic.notes import Notes
from training.synthesis.progressions import choose

RATE = 22050  # twice the features' rate, or FluidSynth would fold high partials down among them
DRUMS = 128  # in place of a program

_GENERAL_MIDI_KITS = (0, 0, 0, 8, 16, 24, 25, 32, 40)
_NOTE_SECONDS = 8
_NOTE_FILE = re.compile(r"([A-G])([s#]?)(\d)(?:v\d+)?\.(?:ogg|mp3)")

Timbre = Callable[[int], Floats]  # a MIDI pitch's sound, from its attack until it has died away


def synthesised(notes: Notes, length: int, soundfonts: Sequence[Path], random: Generator) -> Floats:
    """Each part on one of the SoundFonts. The synthesiser is kept, since loading them is slow."""
    synth = _synthesiser()
    synth.system_reset()
    synth.get_samples(RATE // 10)  # lets the last clip's voices end
    _, channels = np.unique(notes["part"] * 256.0 + notes["program"], return_inverse=True)
    for channel in range(channels.max(initial=-1) + 1):
        program, font = int(notes["program"][channels == channel][0]), choose(random, soundfonts)
        wanted = (DRUMS, choose(random, _GENERAL_MIDI_KITS)) if program == DRUMS else (0, program)
        for bank, preset in (wanted, (wanted[0], 0), (0, 0)):
            if synth.sfpreset_name(_loaded(font), bank, preset):
                synth.program_select(channel, _loaded(font), bank, preset)
                break
    starts, stops = (np.rint(notes[field] * RATE).astype(int) for field in ("onset", "release"))
    velocities = (notes["loudness"] * 127).clip(1, 127).astype(int)
    keys = list(zip(channels.tolist(), notes["pitch"].tolist(), strict=True))
    events = [*zip(starts.tolist(), velocities.tolist(), keys, strict=True)]
    events += [
        (stop, 0, key)
        for stop, key in zip(np.maximum(stops, starts + 1).tolist(), keys, strict=True)
    ]
    blocks, now, held = [], 0, dict.fromkeys(keys, 0)
    for time, velocity, key in sorted(events):
        if time >= length:  # events that are never rendered would fill FluidSynth's queue
            break
        if time > now:
            blocks.append(synth.get_samples(time - now))
            now = time
        held[key] += 1 if velocity else -1
        if velocity and synth.noteon(*key, velocity) < 0:
            raise RuntimeError("FluidSynth refused a note, so the clip would not match its labels")
        if not held[key]:  # an earlier note's end must not stop a later one
            synth.noteoff(*key)
    blocks.append(synth.get_samples(length - now + 1))
    stereo = np.concatenate(blocks).astype(np.float32)
    mono: Floats = stereo[0 : 2 * length : 2] + stereo[1 : 2 * length : 2]
    return mono


@cache
def _synthesiser() -> Any:
    import fluidsynth  # pyfluidsynth, which nothing but rendering needs

    settings = {"synth.reverb.active": 0, "synth.chorus.active": 0, "synth.lock-memory": 0}
    return fluidsynth.Synth(0.4, RATE, 64, **settings)


@cache
def _loaded(soundfont: Path) -> int:
    return int(_synthesiser().sfload(str(soundfont)))


def sampled(notes: Notes, length: int, timbre: Timbre, random: Generator) -> Floats:
    """Each note's sound laid in at its onset, and damped at its release."""
    sound = np.zeros(length, np.float32)
    damping = np.exp(-np.linspace(0, 6, int(RATE * random.uniform(0.08, 0.4)), dtype=np.float32))
    starts, stops = (np.rint(notes[field] * RATE).astype(int) for field in ("onset", "release"))
    gains = notes["loudness"] ** 2 * random.lognormal(0, 0.15, len(notes))
    for start, stop, pitch, gain in zip(starts, stops, notes["pitch"].tolist(), gains, strict=True):
        note = timbre(pitch)[: max(min(stop + len(damping), length) - start, 0)] * np.float32(gain)
        tail = note[stop - start :]
        tail *= damping[: len(tail)]
        sound[start : start + len(note)] += note
    return sound


@cache
def recorded_timbre(folder: Path) -> Timbre:
    """From files named for their notes. The nearest is sped up or slowed to each pitch."""
    recordings = {}
    for path in sorted(folder.rglob("*")):
        if name := _NOTE_FILE.fullmatch(path.name):
            pitch = 12 * (int(name[3]) + 1) + "C D EF G A B".index(name[1]) + bool(name[2])
            samples = read_sound(path, _NOTE_SECONDS)
            if _is_at(pitch, samples):
                attack = int(np.argmax(np.abs(samples) > 0.05 * np.abs(samples).max()))
                recordings[pitch] = samples[max(attack - 40, 0) :]

    @cache
    def timbre(pitch: int) -> Floats:
        nearest = min(recordings, key=lambda own: abs(own - pitch))
        samples = recordings[nearest]
        places = np.arange(0, len(samples) - 1, 2 ** ((pitch - nearest) / 12))
        return np.asarray(np.interp(places, np.arange(len(samples)), samples), np.float32)

    return timbre


def invented_timbre(random: Generator) -> Timbre:
    """Anything from a sine wave to a bright, slightly inharmonic string, held or dying away."""
    harmonics = np.arange(1, choose(random, [1, 3, 6, 10, 14, 14]) + 1)
    strengths = harmonics ** -random.uniform(0.5, 2) * random.lognormal(0, 0.6, len(harmonics))
    ratios = harmonics * np.sqrt(1 + choose(random, [0, 0, 1e-4, 4e-4]) * (harmonics**2 - 1))
    decays = choose(random, [0, 0.3, 0.8, 1.6]) * harmonics**0.5  # each second
    seconds = np.arange(_NOTE_SECONDS * RATE, dtype=np.float32) / RATE
    envelopes = (strengths[:, None] * np.exp(-decays[:, None] * seconds[::64])).astype(np.float32)
    envelopes = envelopes.repeat(64, axis=1)[:, : len(seconds)] * (seconds * 200).clip(0, 1)

    @cache
    def timbre(pitch: int) -> Floats:
        hertz = (_hertz(pitch) * ratios).astype(np.float32)
        audible = hertz < RATE / 4
        waves = np.sin(np.float32(2 * np.pi) * hertz[audible, None] * seconds)
        sound: Floats = np.einsum("hs,hs->s", envelopes[audible], waves)
        return sound

    return timbre


def read_sound(path: Path, seconds: float = 600) -> Floats:
    """Mono samples at RATE."""
    rate = soundfile.info(path).samplerate
    samples = soundfile.read(path, int(seconds * rate), dtype="float32", always_2d=True)[0]
    resampled: Floats = resample_poly(samples.mean(axis=1), RATE, rate)
    return resampled


def _is_at(pitch: int, samples: Floats) -> bool:
    """Whether its partials lie nearer this pitch than the next: a few files are misnamed."""
    spectrum = np.abs(np.fft.rfft(samples[:RATE], RATE))  # a bin for each hertz
    totals = np.append(0, np.cumsum(spectrum**2))
    partials = _hertz(pitch) * np.outer(2 ** (np.arange(-1, 2) / 12), np.arange(1, 7))
    low, high = ((partials * side).astype(int).clip(0, len(spectrum) - 1) for side in (0.98, 1.02))
    return bool((totals[high + 1] - totals[low]).sum(axis=1).argmax() == 1)


def _hertz(pitch: int) -> float:
    return float(440 * 2 ** ((pitch - 69) / 12))
