"""From players' lines to note tables, and from those to a labelled piece."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats, Ints
from chordpath_core.theory.chord import NO_CHORD
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Timeline
from chordpath_symbolic.notes import NOTE, Notes, NoteTable, in_order
from training.data.corpus import LabelledPiece
from training.synthesis.hits import Span
from training.synthesis.lines import Line
from training.synthesis.progressions import Progression, choose

Strokes = list[tuple[float, float, int]]  # onset and length in quarters, and MIDI pitch

# General MIDI programs.
KEYBOARDS = (0, 0, 0, 1, 2, 4, 4, 5, 6, 7, 16, 17, 18, 21)
GUITARS = (24, 25, 25, 25, 26, 27, 27, 28, 29)
PADS = (48, 48, 49, 50, 52, 53, 19, 16, 61, 62, 88, 89, 90, 91)
LEADS = (73, 73, 53, 54, 52, 40, 56, 64, 65, 66, 68, 71, 22, 80, 81, 29, 30)
BASSES = (32, 33, 33, 33, 34, 35, 36, 38, 39)
BELLS = (8, 9, 10, 11, 12, 46, 45, 80, 81, 98)

_LETTER_SEMITONES = np.array([0, 2, 4, 5, 7, 9, 11])
_LETTER_FIFTHS = np.array([0, 2, 4, -1, 1, 3, 5])


def sections_of(song: Progression, bars: int) -> list[Span]:
    return list(pairwise([*song.bars.starts[::bars].tolist(), song.bars.end]))


def stepwise_part(
    song: Progression, line: Line, program: int, loudness: float, random: Generator
) -> Notes:
    onsets, lengths, steps, bends = np.array(line).reshape(-1, 4).T
    octaves, letters = np.divmod(steps.astype(int), 7)
    alterations = song.alterations[song.index_at(onsets + lengths / 2), letters] + bends
    pitches = 12 * octaves + _LETTER_SEMITONES[letters] + alterations
    notes = _notes(onsets, lengths, pitches, program, loudness, random)
    notes["fifths"] = _LETTER_FIFTHS[letters] + 7 * alterations
    return notes


def part(
    song: Progression, strokes: Strokes, program: int, loudness: float, random: Generator
) -> Notes:
    onsets, lengths, pitches = np.array(strokes).reshape(-1, 3).T
    notes = _notes(onsets, lengths, pitches, program, loudness, random)
    notes["fifths"] = song.spellings[song.index_at(onsets + lengths / 2), notes["pitch"] % 12]
    return notes


def arranged(
    song: Progression,
    parts: list[Notes],
    random: Generator,
    habit: str = "whole",
    quarters_a_minute: float | None = None,
) -> LabelledPiece:
    for number, own in enumerate(parts):
        own["part"] = number
    notes = in_order(np.concatenate([np.zeros(0, NOTE), *parts]))
    end = float(notes["release"].max(initial=song.bars.end))
    quarter_seconds = 60 / (quarters_a_minute or random.uniform(60, 175))
    timeline = Timeline(np.array([0.0, 1.0]), np.array([0.0, quarter_seconds]), song.bars)
    chords, keys = song.labels
    # A chord that nobody happens to play cannot be learned from.
    struck = np.bincount(song.index_at(notes["onset"]), minlength=len(song.chords))
    labels = [
        None if (chord == NO_CHORD) == bool(count) else chord
        for chord, count in zip(chords.values, struck, strict=True)
    ]
    table = NoteTable(notes, timeline, end)
    return LabelledPiece(
        table, Spans(chords.edges, labels), keys, habit, song.key_detail or "scale"
    )


def _notes(
    onsets: Floats,
    lengths: Floats,
    pitches: Floats | Ints,
    program: int,
    loudness: float,
    random: Generator,
) -> Notes:
    notes = np.zeros(len(onsets), NOTE)
    notes["onset"], notes["pitch"], notes["program"] = onsets, pitches, program
    notes["offset"] = notes["release"] = onsets + lengths
    touch = random.normal(1, choose(random, [0, 0.1]), len(onsets))
    notes["loudness"] = (loudness * touch).clip(0.1, 1)
    return notes
