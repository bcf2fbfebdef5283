"""Made-up tunes in three styles, for the tests of the HMM-SOM."""

import random

from chordpath_symbolic.midi import smf
from chordpath_symbolic.midi.writer import TICKS_PER_QUARTER, file_bytes, meta, note_events, text

STYLES = {  # the metre, and some rhythms as onsets in quarters
    "jig": ((6, 8), [[0, 0.5, 1, 1.5, 2, 2.5], [0, 1, 1.5, 2.5], [0, 0.5, 1, 1.5]]),
    "march": ((4, 4), [[0, 1, 2, 3], [0, 0.75, 1, 2], [0, 1, 2]]),
    "reel": ((4, 4), [[n / 2 for n in range(8)], [0, 1 / 3, 2 / 3, 1, 1.5, 2, 2.5, 3, 3.5]]),
}
SCALE = [60, 62, 64, 65, 67, 69, 71, 72, 74, 76]


def midi(*parts, metre=(4, 4), names=()):
    """Each part is a list of (onset, length, pitch), in quarters."""
    signature = bytes([metre[0], metre[1].bit_length() - 1, 24, 8])
    tracks = [[(0, meta(smf.TIME_SIGNATURE, signature))]]
    for channel, notes in enumerate(parts):
        tracks.append([(0, text(smf.TRACK_NAME, names[channel]))] if names else [])
        for onset, length, pitch in notes:
            ticks = (round(TICKS_PER_QUARTER * time) for time in (onset, onset + length))
            tracks[-1] += note_events(*ticks, channel, pitch, 80)
    return file_bytes(tracks)


def line(onsets, pitches, end):
    lengths = [stop - start for start, stop in zip(onsets, [*onsets[1:], end], strict=True)]
    return list(zip(onsets, lengths, pitches, strict=True))


def tune(style, seed, shift=0):
    """Sixteen bars that wander up and down C major, over chords that leave no doubt of the key."""
    rng, (metre, rhythms) = random.Random(f"{style}{seed}"), STYLES[style]
    length = 4 * metre[0] / metre[1]
    onsets = [bar * length + at for bar in range(15) for at in rng.choice(rhythms)]
    step, pitches = 0, []
    for _ in onsets:
        step = min(abs(step + rng.choice([-2, -1, -1, 1, 1, 2])), len(SCALE) - 1)
        pitches.append(SCALE[step] + shift)
    melody = line([*onsets, 15 * length], [*pitches, 60 + shift], 16 * length)
    triads = [(48, 52, 55), (41, 45, 48), (43, 47, 50), (48, 52, 55)] * 4
    chords = [(n * length, length, p + shift) for n, triad in enumerate(triads) for p in triad]
    return midi(melody, chords, metre=metre)


def collection(folder, tunes_a_style):
    for style in STYLES:
        (folder / style).mkdir(parents=True)
        for seed in range(tunes_a_style):
            (folder / style / f"{style}{seed}.mid").write_bytes(tune(style, seed, seed % 5))
    return folder
