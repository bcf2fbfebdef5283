"""Free arrangements, whose players add notes that no label names."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from chordpath_symbolic.notes import NOTE, Notes
from training.data.corpus import LabelledPiece
from training.synthesis import lines
from training.synthesis.hits import Span
from training.synthesis.lines import Line, Player
from training.synthesis.parts import (
    BASSES,
    BELLS,
    GUITARS,
    KEYBOARDS,
    LEADS,
    PADS,
    arranged,
    sections_of,
    stepwise_part,
)
from training.synthesis.progressions import Progression, choose
from training.synthesis.reharmonising import coloured

# Each player, their instruments, and the chance that a band has them.
_BAND: Sequence[tuple[Player, Sequence[int], float]] = [
    (lines.melody, LEADS, 0.95),
    (lines.bass, BASSES, 0.93),
    (lines.comping, KEYBOARDS, 0.8),
    (lines.comping, GUITARS, 0.6),
    (lines.pad, PADS, 0.7),
    (lines.comping, PADS, 0.2),
    (lines.arpeggio, (*GUITARS, *BELLS, 0), 0.5),
    (lines.power_chords, (29, 30), 0.3),
    (lines.melody, (*PADS, *LEADS), 0.6),
    (lines.melody, (*GUITARS, *LEADS), 0.3),
    (lines.riff, (*BELLS, *GUITARS, 48), 0.45),
    (lines.passagework, (48, 46, 81, 0), 0.15),
]


def band(song: Progression, random: Generator, tune: Notes | None = None) -> LabelledPiece:
    """A pop band. `tune` is a real part to play along with, in place of the first melody."""
    parts = [] if tune is None else [tune]
    sections = sections_of(song, choose(random, [4, 8, 8]))
    for number, (player, programs, chance) in enumerate(_BAND):
        if random.random() > chance or (number == 0 and tune is not None):
            continue
        presence = random.uniform(0.75, 1.1) if number < 3 else random.uniform(0.25, 0.95)
        if player is lines.melody:
            player = partial(lines.melody, faithful=random.uniform(0.3, 0.8))
        if player is lines.bass and random.random() < 0.25:
            player = lines.bass_riff
        taken = coloured(song, random) if number > 1 and random.random() < 0.3 else song
        played = [span for span in sections if random.random() < presence]
        line = [note for span in played for note in player(taken, span, random)]
        loudness = random.uniform(0.55, 0.95) if number < 2 else random.uniform(0.3, 0.8)
        parts.append(stepwise_part(song, line, choose(random, programs), loudness, random))
        if random.random() < 0.1:  # doubled, or echoed on another channel
            parts.append(
                _shifted(parts[-1], choose(random, [0, 0, 0.25, 0.75]), random.uniform(0.4, 1))
            )
    parts = _with_breaks(parts, sections, random)
    if random.random() < 0.15:
        parts.append(_drums_as_notes(song, random))
    return arranged(song, parts, random, "sheet")


def piano(song: Progression, random: Generator) -> LabelledPiece:
    """The textures of a classical sonata."""
    right_hand: Sequence[Player] = [
        *[partial(lines.melody, faithful=0.88)] * 4,
        *[lines.passagework] * 3,
        *[lines.comping, lines.arpeggio],
    ]
    upper: Line = []
    lower: Line = []
    for span in sections_of(song, choose(random, [2, 4, 4])):
        line = choose(random, right_hand)(song, span, random)
        upper += [note for note in line if note[2] > 30]
        lower += lines.left_hand(song, span, random)
    parts = [stepwise_part(song, line, 0, 0.6, random) for line in (upper, lower)]
    return arranged(song, parts, random, "classical")


def tune_alone(song: Progression, random: Generator) -> LabelledPiece:
    """A melody that outlines its chords, as dance tunes do."""
    players: Sequence[Player] = [*[partial(lines.melody, faithful=0.92)] * 2, lines.passagework]
    spans = sections_of(song, 2)
    line = {n[0]: n for span in spans for n in sorted(choose(random, players)(song, span, random))}
    return arranged(
        song, [stepwise_part(song, list(line.values()), 73, 0.7, random)], random, "melody"
    )


def _shifted(notes: Notes, quarters: float, gain: float) -> Notes:
    echo = notes.copy()
    for field in ("onset", "offset", "release"):
        echo[field] += quarters
    echo["loudness"] *= gain
    return echo


def _with_breaks(parts: list[Notes], sections: list[Span], random: Generator) -> list[Notes]:
    """The band stops short before some sections, leaving the tune or nothing. The chord holds."""
    for _, end in sections:
        if random.random() < 0.3:
            start = end - choose(random, [1, 1.5, 2, 2, 3, 3, 3.5])
            for number in range(int(random.random() < 0.6), len(parts)):
                notes = parts[number]
                notes = parts[number] = notes[(notes["onset"] < start) | (notes["onset"] >= end)]
                for field in ("offset", "release"):
                    notes[field][(notes["onset"] < start) & (notes[field] > start)] = start
    return parts


def _drums_as_notes(song: Progression, random: Generator) -> Notes:
    """A second drum track that its file does not mark as one."""
    kit = choose(random, [[36, 38, 42, 42], [35, 40, 42, 46], random.integers(35, 83, 4).tolist()])
    pattern = random.choice(kit, 16) * (random.random(16) < random.uniform(0.4, 1))
    pitches = np.resize(pattern, int(4 * song.bars.end))
    notes = np.zeros(np.count_nonzero(pitches), NOTE)
    notes["onset"], notes["pitch"] = np.flatnonzero(pitches) / 4, pitches[pitches > 0]
    notes["offset"] = notes["release"] = notes["onset"] + random.uniform(0.02, 0.2)
    notes["loudness"], notes["program"], notes["fifths"] = 0.7, 116, np.nan
    return notes
