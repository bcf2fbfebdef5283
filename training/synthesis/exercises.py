"""Chords of every quality played plainly, as someone trying the program would play them."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from chordpath_core.model.network_emissions import BASS_DEGREES
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.quality import degrees
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES
from training.data.corpus import LabelledPiece
from training.synthesis import voicings
from training.synthesis.naming import with_usual_names
from training.synthesis.parts import GUITARS, KEYBOARDS, Strokes, arranged, part
from training.synthesis.progressions import Change, Progression, bars_of, choose, from_changes

_BASIC = (
    *["maj", "min"] * 3,
    *["7", "maj7", "min7"] * 2,
    *("dim", "aug", "sus2", "sus4", "maj6", "min6", "dim7", "hdim7", "sus4(b7)", "minmaj7", "5"),
)
_USUAL_RICH = ("9", "maj9", "min9", "maj(9)", "min(9)", "maj6(9)", "7(b9)", "7(#9)", "13", "min11")
_METRES = (*[(4, 4)] * 6, (3, 4), (6, 8), (2, 4), (5, 4))


def random_chords(random: Generator) -> Progression:
    """In no key and no useful order, though some share a root or a bass with the one before."""
    count = int(random.integers(1, 9) if random.random() < 0.25 else random.integers(9, 61))
    rich, same_root = choose(random, [0, 0.5, 0.5, 1]), choose(random, [0.05, 0.05, 0.2, 0.6])
    numerator, denominator = choose(random, _METRES)
    bar = 4 * numerator / denominator
    paces: list[list[float]] = [[bar], [bar], [bar], [2], [bar, 2 * bar], [2, 4], [1, 2, 3, 4], [1]]
    edges = np.append(0.0, np.cumsum(random.choice(choose(random, paces), count)))
    key, changes = Key.of(choose(random, [0, 0, 7, 5, 2, 10, 9, 3]), "maj"), []
    root = int(random.integers(12))
    for start in edges[:-1].tolist():
        root = root if random.random() < same_root else int(random.integers(12))
        changes.append(Change(start, _chord(root, random.random() < rich, random), key))
    lengths = np.diff(np.append(np.arange(0, edges[-1], bar), edges[-1]))
    bars = bars_of(lengths, np.full(len(lengths), numerator), np.full(len(lengths), denominator))
    return from_changes(changes, bars, None)


def plainly(song: Progression, random: Generator) -> LabelledPiece:
    """On one keyboard or guitar: held, repeated, rolled or broken, with or without gaps."""
    song, on_guitar = with_usual_names(song), random.random() < 0.4
    touch = choose(
        random, [*["held"] * 5, "repeated", "repeated", "broken", "broken", "bass first"]
    )
    spread = choose(random, [0, 0.015, 0.03, 0.06] if on_guitar else [0, 0, 0, 0, 0.02, 0.08])
    gate, step = (
        choose(random, [1, 1, 1, 0.97, 0.9, 0.75, 0.5]),
        choose(random, [0.5, 0.5, 0.25, 1 / 3]),
    )
    styles = choose(random, [voicings.KEYBOARD_STYLES, *([s] for s in voicings.KEYBOARD_STYLES)])
    omitting, floor = choose(random, [0, 0, 0, 0.4, 0.9]), int(random.integers(33, 46))
    ringing, pulse = random.random() < 0.7, choose(random, [1, 1, 1, 2, 0.5])

    @cache
    def voicing(chord: Chord) -> list[int]:
        if on_guitar:
            return voicings.guitar(chord, random)
        style = choose(random, styles)
        lifted = floor + 14 * (style in ("close", "thirds")) + 5 * (style == "open")
        return voicings.keyboard(chord, style, lifted, random, omitting)

    strokes: Strokes = []
    for chord, (start, end) in zip(song.chords, pairwise(song.edges.tolist()), strict=True):
        if not chord:
            continue
        pitches = voicing(chord)
        if touch == "broken" and len(pitches) * step <= end - start:
            onsets = np.arange(start, end - 0.01, step).tolist()
            for count, onset in enumerate(onsets):
                length = min(len(pitches) * step, end - onset) if ringing else step
                strokes.append((onset, length, pitches[count % len(pitches)]))
        elif touch == "bass first" and end - start >= 2:
            strokes.append((start, (end - start) * gate, pitches[0]))
            strokes += [(start + 1, (end - start - 1) * gate, pitch) for pitch in pitches[1:]]
        else:
            times = np.arange(start, end, pulse).tolist() if touch == "repeated" else [start]
            for onset, after in pairwise([*times, end]):
                length = (after - onset) * gate
                for count, pitch in enumerate(pitches):
                    delay = min(count * spread, length / 2)
                    strokes.append((onset + delay, length - delay, pitch))
    program = choose(random, GUITARS[:-2] if on_guitar else (*KEYBOARDS, *[0] * 12))
    parts = [part(song, strokes, program, 0.7, random)]
    return arranged(song, parts, random, "whole", random.uniform(60, 140))


def _chord(root: int, rich: bool, random: Generator) -> Chord:
    quality = choose(random, (*EXTENDED_QUALITIES, *_USUAL_RICH) if rich else _BASIC)
    bass, chance = "1", random.random()
    if chance < (0.08 if rich else 0.25):
        bass = choose(random, degrees(quality)[1:4])
    elif rich and chance < 0.2:
        quality = choose(random, ["maj", "maj", "maj", "min", "min", "7", "min7", "maj7"])
        bass = choose(random, (*BASS_DEGREES[1:], "2", "2", "2", "4", "4", "b7", "7"))
    return Chord(Chord.parse("C").transposed(root).root, quality, bass)
