"""Whole arrangements: who plays what in each section."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Timeline
from chordpath_symbolic.notes import NOTE, Notes, NoteTable, in_order
from training.data.corpus import Piece
from training.synthesis import lines
from training.synthesis.lines import Line, Player, Span
from training.synthesis.progressions import Progression, choose, coloured

_LETTER_SEMITONES = np.array([0, 2, 4, 5, 7, 9, 11])
_LETTER_FIFTHS = np.array([0, 2, 4, -1, 1, 3, 5])

# General MIDI programs.
KEYBOARDS = (0, 0, 0, 1, 2, 4, 4, 5, 6, 7, 16, 17, 18, 21)
GUITARS = (24, 25, 25, 25, 26, 27, 27, 28, 29)
PADS = (48, 48, 49, 50, 52, 53, 19, 16, 61, 62, 88, 89, 90, 91)
LEADS = (73, 73, 53, 54, 52, 40, 56, 64, 65, 66, 68, 71, 22, 80, 81, 29, 30)
_BASSES = (32, 33, 33, 33, 34, 35, 36, 38, 39)
_BELLS = (8, 9, 10, 11, 12, 46, 45, 80, 81, 98)

# Each player, their instruments, and the chance that a band has them.
_BAND: Sequence[tuple[Player, Sequence[int], float]] = [
    (lines.melody, LEADS, 0.95),
    (lines.bass, _BASSES, 0.93),
    (lines.comping, KEYBOARDS, 0.8),
    (lines.comping, GUITARS, 0.6),
    (lines.pad, PADS, 0.7),
    (lines.comping, PADS, 0.2),
    (lines.arpeggio, (*GUITARS, *_BELLS, 0), 0.5),
    (lines.power_chords, (29, 30), 0.3),
    (lines.melody, (*PADS, *LEADS), 0.6),
    (lines.melody, (*GUITARS, *LEADS), 0.3),
    (lines.riff, (*_BELLS, *GUITARS, 48), 0.45),
    (lines.passagework, (48, 46, 81, 0), 0.15),
]


def band(song: Progression, random: Generator, tune: Notes | None = None) -> Piece:
    """A pop band. `tune` is a real part to play along with, in place of the first melody."""
    parts = [] if tune is None else [tune]
    sections = _sections(song, choose(random, [4, 8, 8]))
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
        parts.append(_notes(song, line, choose(random, programs), loudness, random))
        if random.random() < 0.1:  # doubled, or echoed on another channel
            parts.append(
                _shifted(parts[-1], choose(random, [0, 0, 0.25, 0.75]), random.uniform(0.4, 1))
            )
    parts = _with_breaks(parts, sections, random)
    if random.random() < 0.15:
        parts.append(_drums_as_notes(song, random))
    return _piece(song, parts, random)


def piano(song: Progression, random: Generator) -> Piece:
    """The textures of a classical sonata."""
    right_hand: Sequence[Player] = [
        *[partial(lines.melody, faithful=0.88)] * 4,
        *[lines.passagework] * 3,
        *[lines.comping, lines.arpeggio],
    ]
    upper: Line = []
    lower: Line = []
    for span in _sections(song, choose(random, [2, 4, 4])):
        line = choose(random, right_hand)(song, span, random)
        upper += [note for note in line if note[2] > 30]
        lower += lines.left_hand(song, span, random)
    parts = [_notes(song, line, 0, 0.6, random) for line in (upper, lower)]
    return _piece(song, parts, random)


def guitar(song: Progression, random: Generator) -> Piece:
    """One guitar, strummed or picked, and sometimes a singer."""
    players: Sequence[Player] = [lines.comping, lines.comping, partial(lines.arpeggio, low=23)]
    player = choose(random, players)
    sections = _sections(song, 8)
    line = [note for span in sections for note in player(song, span, random)]
    line += [
        (t, length, s + 7, b)
        for span in sections
        for t, length, s, b in lines.bass(song, span, random)
    ]
    parts = [_notes(song, line, choose(random, GUITARS[:-2]), 0.7, random)]
    if random.random() < 0.6:
        tune = [note for span in sections for note in lines.melody(song, span, random)]
        parts.insert(0, _notes(song, tune, choose(random, LEADS), 0.7, random))
    return _piece(song, parts, random)


def tune_alone(song: Progression, random: Generator) -> Piece:
    """A melody that outlines its chords, as dance tunes do."""
    players: Sequence[Player] = [*[partial(lines.melody, faithful=0.92)] * 2, lines.passagework]
    spans = _sections(song, 2)
    line = {n[0]: n for span in spans for n in sorted(choose(random, players)(song, span, random))}
    return _piece(song, [_notes(song, list(line.values()), 73, 0.7, random)], random)


def block_chords(song: Progression, random: Generator) -> Piece:
    """Exactly each chord's notes over its bass, held, repeated or broken."""
    bare = len(song.chords) < 3 and random.random() < 0.4
    if bare:  # a lone note or a bare fifth, which must not be called minor
        song = replace(song, chords=[Chord(chord.root) for chord in song.chords])
    style = choose(random, ["held"] * 6 + ["repeated", "broken"])
    floor, gate = int(random.integers(21, 37)), choose(random, [1, 1, 1, 0.95, 0.5])
    spread = choose(random, [1, 1, 1, 5, 7])
    line: Line = []
    for chord, (start, end) in zip(song.chords, pairwise(song.edges.tolist()), strict=True):
        steps = lines.voicing(chord, floor, spread)
        if bare:
            steps = [steps[0] + step for step in choose(random, [[0], [0, 7], [0, 4], [0, 4, 7]])]
        if style == "broken" and end - start >= 2:
            onsets = np.arange(start, end, 0.5)
            line += [(onset, 0.5, steps[n % len(steps)], 0) for n, onset in enumerate(onsets)]
            continue
        edges = [*np.arange(start, end, 1.0), end] if style == "repeated" else [start, end]
        line += [(a, (b - a) * gate, step, 0) for a, b in pairwise(edges) for step in steps]
    return _piece(song, [_notes(song, line, choose(random, KEYBOARDS), 0.7, random)], random)


def _sections(song: Progression, bars: int) -> list[Span]:
    return list(pairwise([*song.bars.starts[::bars].tolist(), song.bars.end]))


def _notes(
    song: Progression, line: Line, program: int, loudness: float, random: Generator
) -> Notes:
    notes = np.zeros(len(line), NOTE)
    onsets, lengths, steps, bends = np.array(line).reshape(-1, 4).T
    octaves, letters = np.divmod(steps.astype(int), 7)
    alterations = song.alterations[song.index_at(onsets + lengths / 2), letters] + bends
    notes["onset"] = onsets
    notes["offset"] = notes["release"] = onsets + lengths
    notes["pitch"] = 12 * octaves + _LETTER_SEMITONES[letters] + alterations
    notes["fifths"] = _LETTER_FIFTHS[letters] + 7 * alterations
    notes["loudness"] = (loudness * random.normal(1, choose(random, [0, 0.1]), len(line))).clip(
        0.1, 1
    )
    notes["program"] = program
    return notes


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


def _piece(song: Progression, parts: list[Notes], random: Generator) -> Piece:
    for number, part in enumerate(parts):
        part["part"] = number
    notes = in_order(np.concatenate([np.zeros(0, NOTE), *parts]))
    end = float(notes["release"].max(initial=song.bars.end))
    quarter_seconds = 60 / random.uniform(65, 165)
    timeline = Timeline(np.array([0.0, 1.0]), np.array([0.0, quarter_seconds]), song.bars)
    chords, keys = song.labels
    # A chord that nobody happens to play cannot be learned from.
    struck = np.bincount(song.index_at(notes["onset"]), minlength=len(song.chords))
    heard = [
        c if count or c == NO_CHORD else None
        for c, count in zip(chords.values, struck, strict=True)
    ]
    return Piece(NoteTable(notes, timeline, end), Spans(chords.edges, heard), keys)
