"""Short recordings with known beats and bars, rendered once and kept in a folder."""

import io
from dataclasses import dataclass
from pathlib import Path

import mido
import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats, Ints
from chordpath_core.io.files import atomic_write
from chordpath_plugin.features.spectrum import RATE
from chordpath_symbolic.read import read_notes
from training import rhythm_grooves
from training.rhythm_grooves import CHANNEL, DRUMS, OFFSET, ONSET, PITCH, VELOCITY
from training.synthesis.sound import SOUNDFONTS, at_level, recorded, render_midi, sing

_SECONDS = 26
_PIANO_SHARE = 0.14  # of the clips: POP909's arrangements, and the rest are bands
_PASSAGE_BEATS = 72
_TICKS_A_SECOND = 2000


@dataclass(frozen=True, eq=False)
class Clip:
    samples: Floats  # at RATE
    beats: Floats  # seconds
    positions: Ints  # of each beat in its bar, from 0
    metre: tuple[int, int]


def clip(data: Path, folder: Path, number: int) -> Clip:
    """The clip with this number, which is rendered unless the folder has it."""
    path = folder / f"rhythm-{number}.npz"
    if not path.exists():
        new, buffer = _render(data, np.random.default_rng([15, number])), io.BytesIO()
        samples = (new.samples * (32000 / np.abs(new.samples).max())).astype(np.int16)
        np.savez(buffer, samples=samples, beats=new.beats, positions=new.positions, metre=new.metre)
        atomic_write(path, buffer.getvalue())
    with np.load(path) as saved:
        return Clip(saved["samples"], saved["beats"], saved["positions"], tuple(saved["metre"]))


def _render(data: Path, random: Generator) -> Clip:
    if random.random() < _PIANO_SHARE:
        notes, positions, bpm = _piano(data, random)
        metre = (4, 4)
    else:
        notes, feel, bpm = rhythm_grooves.play(data, _SECONDS, random)
        positions, metre = np.arange(int(notes[:, ONSET].max()) + 1) % feel.beats, feel.metre
        drums = notes[:, CHANNEL] == DRUMS
        if random.random() < 0.2 and not drums.all():
            notes = notes[~drums]
    drift = np.cumsum(random.normal(0, random.choice([0, 0.002, 0.006]), len(positions) + 8))
    beats = np.cumsum(60 / bpm * np.exp(drift - drift.mean()))
    beats -= beats[0] + random.uniform(-1, 3)  # the clip starts anywhere in a bar
    notes[:, :PITCH] = np.interp(notes[:, :PITCH], np.arange(len(beats)), beats)
    notes[:, :PITCH] += random.normal(0, random.uniform(0, 0.012), (len(notes), 1))
    notes = notes[(notes[:, OFFSET] > 0.05) & (notes[:, ONSET] < _SECONDS)]
    gains = random.lognormal(0, 0.15, 16)[notes[:, CHANNEL].astype(int)]
    notes[:, VELOCITY] *= gains * random.lognormal(0, 0.08, len(notes))

    soundfont = SOUNDFONTS[random.integers(len(SOUNDFONTS))]
    sound = at_level(render_midi(_midi(notes), soundfont, RATE, effects=False)[: _SECONDS * RATE])
    if random.random() < 0.5:
        voice = _singer(notes, beats, metre, len(sound), random)
        sound = sound + at_level(voice) * np.float32(random.uniform(0.4, 1.3))
    if random.random() < 0.6:
        sound = recorded(sound, RATE, random)
    return Clip(sound, beats[: len(positions)], positions, metre)


def _piano(data: Path, random: Generator) -> tuple[Floats, Ints, float]:
    """A passage of POP909: its notes, each beat's position, and a tempo.

    The files hold true beats but neither bars nor tempo, so the passage is one whose chords leave
    no doubt of the downbeat.
    """
    paths = sorted((data / "pop909-cl/train").glob("*.mid"))
    while True:
        path = paths[random.integers(len(paths))]
        table = read_notes(path)
        first = int(random.integers(max(int(table.end) - _PASSAGE_BEATS, 1)))
        starts = np.loadtxt(path.with_suffix(".lab"), usecols=0)
        changes = table.timeline.to_quarters(starts).round(1) - first
        changes = changes[(changes > 0) & (changes < _PASSAGE_BEATS)]
        counts = np.bincount((changes[changes % 1 == 0] % 4).astype(int), minlength=4)
        if counts.max() > max(0.58 * len(changes), _PASSAGE_BEATS / 6):
            break
    own = table.notes[table.notes["onset"] >= first]
    own = own[own["onset"] < first + _PASSAGE_BEATS]
    times = own["onset"] - first, own["release"] - first
    program = np.full(len(own), random.choice([0, 0, 0, 4, 24, 25, 27]))
    notes = np.c_[*times, own["pitch"], 40 + 80 * own["loudness"], own["part"] % 8, program]
    sixteenths = np.mean(np.abs(times[0] % 0.5 - 0.25) < 0.06) > 0.1
    bpm = random.uniform(58, 95) if sixteenths else random.uniform(75, 140)
    return notes, (np.arange(_PASSAGE_BEATS) - counts.argmax()) % 4, bpm


def _singer(
    notes: Floats, beats: Floats, metre: tuple[int, int], length: int, random: Generator
) -> Floats:
    """A tune on and between the beats, near the notes of the band."""
    parts = 3 if metre[1] == 8 else 4 if beats[1] - beats[0] > 0.65 else 2
    grid = np.interp(np.arange(0, len(beats) - 1, 1 / parts), np.arange(len(beats)), beats)
    times = grid[random.random(len(grid)) < random.uniform(0.3, 0.7)]
    times = np.sort(times + random.normal(0, 0.025, len(times)))
    breathing = np.sin(times * random.uniform(1, 2)) < -0.6
    pitched = notes[np.argsort(notes[:, ONSET])]
    pitched = pitched[pitched[:, CHANNEL] != DRUMS] if (notes[:, CHANNEL] != DRUMS).any() else notes
    recent = np.searchsorted(pitched[:, ONSET], times + 0.05) - random.integers(1, 5, len(times))
    lowest = random.integers(50, 64)
    pitches = pitched[recent.clip(0), PITCH] + random.choice([0, 0, 0, 2], len(times))
    ends = np.where(breathing[:-1], times[:-1], times[1:])
    return sing(times[:-1], ends, (pitches[:-1] - lowest) % 12 + lowest, length, RATE, random)


def _midi(notes: Floats) -> bytes:
    """From a table of notes in seconds."""
    events = []
    for start, end, pitch, velocity, channel, program in notes.tolist():
        on, off = (max(round(min(t, _SECONDS) * _TICKS_A_SECOND), 0) for t in (start, end))
        status, loudness = int(channel), int(np.clip(velocity, 1, 127))
        if channel != DRUMS:
            events.append((on, 1, [0xC0 + status, int(program)]))
        events.append((on, 2, [0x90 + status, int(pitch), loudness]))
        events.append((max(off, on + 20), 0, [0x80 + status, int(pitch), 0]))
    track, now = mido.MidiTrack(), 0
    for tick, _, message in sorted(events, key=lambda event: event[:2]):
        track.append(mido.Message.from_bytes(message, tick - now))
        now = tick
    file = io.BytesIO()
    mido.MidiFile(type=0, ticks_per_beat=_TICKS_A_SECOND // 2, tracks=[track]).save(file=file)
    return file.getvalue()
