"""Drums, cymbals, speech and noise: what sounds beside the chords, or in place of them."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats, Ints
from chordpath_core.theory.timeline import Bars
from chordpath_symbolic.notes import NOTE, Notes
from training.synthesis import sound
from training.synthesis.instruments import DRUMS, RATE, read_sound, synthesised
from training.synthesis.progressions import choose, regular_bars

_HYDROGEN_KITS = Path("/usr/share/hydrogen/data/drumkits")  # Debian's hydrogen-drumkits
_CYMBALS = (49, 49, 51, 52, 53, 55, 57, 57, 59, 46)  # General MIDI's keys
_TOMS = (41, 43, 45, 47, 48, 50)
_WORDS = (
    "the a we you they said was going when where after before music today never very people "
    "little house water again think answer morning question really because"
)


def drum_part(bars: Bars, random: Generator) -> Notes:
    """A beat that repeats each bar, timed in quarters."""
    per_beat = round(4 * float(bars.beat_quarters[0]))
    steps = np.arange(per_beat * int(bars.beat_counts[0]))
    patterns = {
        36: (steps % (2 * per_beat) == 0) | (random.random(len(steps)) < 0.15),
        choose(random, [38, 40, 37, 39]): steps % (2 * per_beat) == per_beat,
        choose(random, [42, 42, 46, 51, 54]): steps % choose(random, [1, 2, 2, per_beat]) == 0,
        int(random.integers(41, 82)): random.random(len(steps)) < 0.2,
        choose(random, [*_TOMS, 49]): random.random(len(steps)) < 0.08,
    }
    strokes = [
        (start + step / 4, pitch)
        for start, end in zip(bars.starts.tolist(), bars.ends.tolist(), strict=True)
        for pitch, pattern in patterns.items()
        for step in steps[pattern].tolist()
        if start + step / 4 < end
    ]
    onsets, pitches = np.array(strokes).T
    return drum_notes(
        onsets, pitches, random.uniform(0.5, 0.9) * random.uniform(0.8, 1.1, len(onsets))
    )


def drum_notes(onsets: Floats, pitches: Floats | Ints, loudness: Floats) -> Notes:
    notes = np.zeros(len(onsets), NOTE)
    notes["onset"], notes["pitch"], notes["loudness"] = onsets, pitches, loudness
    notes["offset"] = notes["release"] = onsets + 4  # some kits stop a cymbal at its note's end
    notes["program"] = DRUMS
    return notes


def no_chord(seconds: float, kits: list[Path], random: Generator) -> Floats:
    kind, length = random.random(), int(seconds * RATE)
    if kind < 0.2:
        return speech(random)[:length]
    if kind < 0.28:
        return sound.noise(length, random)
    if kind < 0.65:
        return cymbals(length, kits, random)
    notes = drum_part(regular_bars(16, (4, 4)), random)
    fills = random.random(len(notes)) < choose(random, [0, 0, 0.2, 0.6])
    notes["pitch"][fills] = random.choice([*_TOMS, 38, 49], np.count_nonzero(fills))
    notes["onset"] *= random.uniform(0.35, 0.8)
    return synthesised(notes, length, [choose(random, kits)], random)


def cymbals(length: int, kits: list[Path], random: Generator) -> Floats:
    """A few strokes, each left to ring."""
    onsets = np.append(0, random.exponential(choose(random, [0.6, 3, 6]), 30).cumsum())
    onsets = onsets[onsets < length / RATE - 0.1]
    if _recorded_cymbals() and random.random() < 0.5:
        ringing = np.zeros(length, np.float32)
        for start in (onsets * RATE).astype(int):
            stroke = read_sound(choose(random, _recorded_cymbals()))[: length - start]
            ringing[start : start + len(stroke)] += stroke
        return ringing
    pitches = random.choice(random.choice(_CYMBALS, 2), len(onsets))
    notes = drum_notes(onsets, pitches, random.uniform(0.6, 1, len(onsets)))
    notes["release"] += 8
    return synthesised(notes, length, [choose(random, kits)], random)


def speech(random: Generator) -> Floats:
    sentences = (" ".join(random.choice(_WORDS.split(), random.integers(3, 12))) for _ in range(8))
    return sound.speak(". ".join(sentences), random)


@cache
def _recorded_cymbals() -> list[Path]:
    return [
        path
        for path in sorted(_HYDROGEN_KITS.rglob("*"))
        if path.suffix in (".wav", ".flac")
        and any(word in path.stem.lower() for word in ("crash", "ride", "splash", "china"))
    ]
