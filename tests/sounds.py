"""Small pieces of synthetic sound whose chords, tuning and beats are known."""

import wave
from itertools import pairwise

import numpy as np

RATE = 11_025
VOICINGS = {
    "C:maj": (36, 60, 64, 67),
    "A:min": (45, 60, 64, 69),
    "F:maj": (41, 60, 65, 69),
    "G:maj": (43, 59, 62, 67),
}
PROGRESSION = tuple(VOICINGS)


def tone(pitches, seconds, rate=RATE, decay=1.0):
    """Struck notes with six harmonics each. A pitch may lie between semitones."""
    time = np.arange(round(seconds * rate)) / rate
    sound = np.zeros(len(time))
    for pitch in pitches:
        for harmonic in range(1, 7):
            hertz = 440 * 2 ** ((pitch - 69) / 12) * harmonic
            if hertz < rate / 2:
                sound += 0.6**harmonic * np.sin(2 * np.pi * hertz * time)
    fades = np.minimum(np.minimum(time, seconds - time) / 0.01, 1)
    return (0.1 * sound * fades * np.exp(-decay * time)).astype(np.float32)


def progression(seconds=(1.5,) * 4, rate=RATE, semitones=0.0):
    """PROGRESSION round and round, each chord struck once and lasting as long as given."""
    return np.concatenate(
        [
            tone(np.add(VOICINGS[PROGRESSION[index % 4]], semitones), length, rate)
            for index, length in enumerate(seconds)
        ]
    )


def band(beats, metre=4, pickup=0, parts=2):
    """A chord a bar over drums on these beats, each in equal parts. The last time is the end."""
    sound = np.zeros(round(beats[-1] * RATE) + RATE, np.float32)
    hiss = np.random.default_rng(0).standard_normal(600) * np.exp(-np.arange(600) / 150)

    def add(seconds, samples):
        sound[round(seconds * RATE) :][: len(samples)] += samples

    for index, (start, end) in enumerate(pairwise(beats)):
        bar, position = divmod(index - pickup, metre)
        bass, *upper = VOICINGS[PROGRESSION[bar % 4]]
        add(start, tone([bass, *upper] if position == 0 else upper, end - start, decay=2))
        add(start, 0.08 * hiss)
        for part in range(1, parts):
            add(start + (end - start) * part / parts, 0.02 * hiss)
    return sound[:-RATE]


def write_wav(path, samples, rate=RATE):
    """Sixteen bits, from (samples,) or (samples, channels)."""
    with wave.open(str(path), "wb") as file:
        file.setnchannels(1 if samples.ndim == 1 else samples.shape[1])
        file.setsampwidth(2)
        file.setframerate(rate)
        file.writeframes(np.round(samples * 32767).astype("<i2").tobytes())
    return path


def labels(analysis):
    return tuple(str(segment.chord) for segment in analysis.segments if segment.chord)


def mean_cosine(first, second):
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return float(np.mean(np.vecdot(first, second)[lengths > 0] / lengths[lengths > 0]))
