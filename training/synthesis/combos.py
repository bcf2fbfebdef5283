"""Arrangements whose accompaniment sounds each chord's whole name and nothing else.

A melody or a moving bass passes through other notes, and those change no label.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from chordpath_core.theory.chord import Chord
from chordpath_symbolic.notes import Notes
from training.data.corpus import LabelledPiece
from training.synthesis import accompanists as play
from training.synthesis import lines
from training.synthesis.accompanists import Accompanist
from training.synthesis.naming import with_usual_names
from training.synthesis.parts import (
    BASSES,
    GUITARS,
    KEYBOARDS,
    LEADS,
    PADS,
    arranged,
    part,
    sections_of,
    stepwise_part,
)
from training.synthesis.progressions import Change, Progression, choose

Seat = tuple[Sequence[Accompanist], int]  # the ways that one musician may play, and their program


def jazz(song: Progression, random: Generator, tune: Notes | None = None) -> LabelledPiece:
    """A rhythm section, or a pianist alone."""
    basses = [play.walking_bass, play.walking_bass, play.alternating_bass]
    if random.random() < 0.3:
        seats: list[Seat] = [([play.jazz_piano], 0)]
        if random.random() < 0.35:
            seats = [([play.jazz_comping], 0), (basses, 0)]
    else:
        seats = [([play.jazz_comping], choose(random, [0, 0, 0, 4, 11, 16, 26, 26]))]
        seats.append((basses, choose(random, [32, 32, 33, 35])))
        if random.random() < 0.3:
            seats.append(
                ([choose(random, [play.strumming, play.chords])], choose(random, [26, 48, 61]))
            )
    return _played(song, seats, random, tune, swing=0.7, fastest=230)


def oom_pah(song: Progression, random: Generator, tune: Notes | None = None) -> LabelledPiece:
    """A waltz, polka, march or stride: the change comes with the bass, before the chord."""
    upper, lower = choose(
        random, [(0, 0), (0, 0), (21, 58), (25, 32), (24, 24), (48, 43), (105, 32)]
    )
    bass = partial(play.alternating_bass, floor=int(random.integers(31, 41)))
    return _played(song, [([play.after_beats], upper), ([bass], lower)], random, tune, fastest=200)


def guitar(song: Progression, random: Generator, tune: Notes | None = None) -> LabelledPiece:
    ways = choose(
        random, [[play.strumming], [play.fingerpicking], [play.strumming, play.fingerpicking]]
    )
    return _played(song, [(ways, choose(random, GUITARS[:-2]))], random, tune)


def keyboard(song: Progression, random: Generator, tune: Notes | None = None) -> LabelledPiece:
    program = choose(random, KEYBOARDS[:8])
    if random.random() < 0.3:
        return _played(song, [([play.piano_arpeggios, play.jazz_piano], program)], random, tune)
    right = [play.chords, play.chords, play.broken_chords]
    return _played(song, [(right, program), ([play.root_bass], program)], random, tune)


def group(song: Progression, random: Generator, tune: Notes | None = None) -> LabelledPiece:
    """A bass under one to three of keyboard, guitar and pad."""
    basses = [play.root_bass, play.root_bass, play.alternating_bass, play.walking_bass]
    if song.keys[0].scale == "blues":
        basses += [play.boogie_bass] * 4
    seats: list[Seat] = [
        ([play.chords, play.chords, play.broken_chords], choose(random, KEYBOARDS)),
        ([play.strumming, play.strumming, play.fingerpicking], choose(random, GUITARS)),
        ([play.chords], choose(random, PADS)),
    ]
    seats = [seats[n] for n in random.permutation(3)[: choose(random, [1, 2, 2, 3])]]
    seats.append(([choose(random, basses)], choose(random, BASSES)))
    return _played(song, seats, random, tune, swing=0.5 if len(basses) > 4 else 0.1)


def rock(song: Progression, random: Generator, tune: Notes | None = None) -> LabelledPiece:
    """Power chords: nobody plays a third, though the singer may."""
    fifths = [Change(t, c and Chord(c.root, "5"), key) for t, c, key in song.changes]
    song = replace(song.with_changes(fifths), key_detail=song.key_detail and "tonic")
    seats: list[Seat] = [([play.power_riff], choose(random, [29, 30, 30, 27]))]
    if random.random() < 0.7:
        seats.append(([play.root_bass], choose(random, BASSES)))
    return _played(song, seats, random, tune, melody=0.3, fastest=190)


def _played(
    song: Progression,
    seats: Sequence[Seat],
    random: Generator,
    tune: Notes | None,
    *,
    melody: float = 0.6,
    swing: float = 0.08,
    fastest: float = 165,
) -> LabelledPiece:
    """`melody` and `swing` are chances. A melody is the first part."""
    song = with_usual_names(song)
    sections, parts = sections_of(song, choose(random, [8, 16, 64])), []
    if random.random() < melody or (tune is not None and random.random() < 0.6):
        alone = len({program for _, program in seats}) == 1 and random.random() < 0.5
        parts.append(_melody(song, tune, random))
        parts[0]["program"] = seats[0][1] if alone else choose(random, LEADS)
    for ways, program in seats:
        strokes = [s for span in sections for s in choose(random, ways)(song, span, random)]
        parts.append(part(song, strokes, program, random.uniform(0.5, 0.8), random))
    if song.metre[1] == 4 and random.random() < swing:
        late = random.uniform(0.58, 0.68)
        for notes in parts:
            for field in ("onset", "offset", "release"):
                beats, within = np.divmod(notes[field], 1)
                notes[field] = beats + np.interp(within, [0, 0.5, 1], [0, late, 1])
    return arranged(song, parts, random, "whole", random.uniform(60, fastest))


def _melody(song: Progression, tune: Notes | None, random: Generator) -> Notes:
    if tune is not None:
        return tune.copy()
    faithful = random.uniform(0.4, 0.85)
    line = {
        note[0]: note  # one note at a time, since a doubled line would be harmony
        for span in sections_of(song, 4)
        if random.random() < 0.85
        for note in sorted(lines.melody(song, span, random, faithful))
    }
    notes = stepwise_part(song, list(line.values()), 0, random.uniform(0.6, 0.9), random)
    if song.keys[0].scale == "blues":
        third = (notes["pitch"] - song.keys[0].tonic.pitch_class) % 12 == 4
        blue = third & (random.random(len(notes)) < 0.4)
        notes["pitch"][blue] -= 1
        notes["fifths"][blue] -= 7
    return notes
