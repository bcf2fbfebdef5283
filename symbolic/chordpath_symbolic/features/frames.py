"""A piece's notes as the frames that the decoder takes.

Registers are measured from the piece's own mean pitch, so transposing it only rotates the rows.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from chordpath_core.arrays import Bools, Floats, Ints, accumulated, rectified, running_mean
from chordpath_core.model.frames import Frames, NetworkInput
from chordpath_symbolic.features.slicing import FREE_BEAT_SECONDS, Slices, slice_notes
from chordpath_symbolic.notes import Notes, NoteTable

_FRAMES_A_BEAT = 10.0  # about as many as a recording has, so that one switch cost suits both
_REGISTERS = np.array([-21.0, -9.0, 3.0, 15.0])  # semitones from the mean pitch
_REGISTER_WIDTH = 12.0
_PRESENT = 0.25  # the share of a frame that a held note must fill to be its lowest or highest
_BASS_PROGRAMS = range(32, 40)
_BASS_PART_DEPTH = 16  # semitones under the mean pitch
_NEAR_FRAMES, _PHRASE_FRAMES, _SECTION_FRAMES, _ENDING_FRAMES = 8, 64, 400, 8
_PITCH_CHANNEL_COUNT = 28
_METRE_CHANNELS = (
    *("has bars", "downbeat", "half bar", "beat", "subdivision"),
    *("place in bar", "place in beat", "compound", "triple", "beat length"),
)


def note_frames(table: NoteTable, *, for_network: bool = True) -> Frames:
    """The frames of a piece that has at least one note."""
    slices = slice_notes(table)
    notes, lengths = table.notes, np.diff(slices.edges)
    classes = notes["pitch"] % 12
    held = _Cover(slices.edges, slices.onsets, slices.offsets)
    tails = _Cover(slices.edges, slices.offsets, slices.releases)
    coverage = held.sum(classes, 12)
    chroma = coverage + tails.sum(classes, 12) / 2
    spelling = _spelling(notes, held) if table.notated else None
    given = _network_inputs(table, slices, held, tails, chroma, spelling) if for_network else None
    bars = table.timeline.bars
    seconds = table.timeline.to_seconds(slices.edges) if bars else slices.edges * FREE_BEAT_SECONDS
    return Frames(
        seconds, chroma, slices.silent, given, spelling, lengths * _FRAMES_A_BEAT, table.timeline
    )


class _Cover:
    """How much of each frame the notes fill, in time linear in notes plus frames."""

    def __init__(self, edges: Floats, starts: Floats, ends: Floats) -> None:
        self.count = len(edges) - 1
        self.lasting = np.flatnonzero(ends > starts)
        places = np.interp([starts[self.lasting], ends[self.lasting]], edges, np.arange(len(edges)))
        frames = places.astype(int)
        late = places - frames
        # Running sums of these four steps rise at each start and fall at each end.
        self.frames = np.concatenate([frames, frames + 1])
        self.steps = np.concatenate([1 - late, late]) * [[1], [-1], [1], [-1]]

    def sum(self, columns: Ints, width: int, weights: Floats | Bools | None = None) -> Floats:
        """Shape (frames, width), each note adding to its column."""
        if not len(self.lasting):
            return np.zeros((self.count, width), np.float32)
        steps = self.steps if weights is None else self.steps * weights[self.lasting]
        table = _tally(self.frames, columns[self.lasting], steps, (self.count + 2, width))
        return rectified(accumulated(table)[:-2].astype(np.float32)).round(4)


def _tally(frames: Ints, columns: Ints, weights: Floats | Bools, shape: tuple[int, int]) -> Floats:
    cells = (frames * shape[1] + columns).ravel()
    return (
        np.bincount(cells, weights.ravel(), shape[0] * shape[1])
        .reshape(shape)
        .astype(float, copy=False)
    )


def _spelling(notes: Notes, held: _Cover) -> Floats:
    classes, written = notes["pitch"] % 12, ~np.isnan(notes["fifths"])
    offset = 36  # keeps the sums positive
    amounts = held.sum(classes, 12, written)
    totals = held.sum(classes, 12, np.where(written, notes["fifths"] + offset, 0))
    return np.where(amounts > 0.01, totals / np.maximum(amounts, 0.01) - offset, np.nan)


def _network_inputs(
    table: NoteTable,
    slices: Slices,
    held: _Cover,
    tails: _Cover,
    chroma: Floats,
    spelling: Floats | None,
) -> NetworkInput:
    notes, count = table.notes, held.count
    classes, lengths = notes["pitch"] % 12, slices.offsets - slices.onsets
    first = np.minimum(np.searchsorted(slices.edges, slices.onsets, "right") - 1, count - 1)
    on_edge = slices.onsets == slices.edges[first]

    def struck(weights: Floats | Bools) -> Floats:
        return _tally(first, classes, weights, (count, 12))

    # Piano rolls, in whole octaves from a C, with room for a step to either side.
    base = (int(notes["pitch"].min()) - 2) // 12 * 12
    rows = notes["pitch"] - base
    width = (int(rows.max()) + 14) // 12 * 12
    roll, tail_roll = held.sum(rows, width), tails.sum(rows, width)
    attacks = np.zeros((count + 1, width), bool)
    attacks[first, rows] = True
    present = (roll > _PRESENT) | attacks[:-1]
    heights = np.arange(width) + base - notes["pitch"].mean()
    lowest, lowest_heights = _extreme(present, heights)
    highest = _extreme(present[:, ::-1], heights)[0][:, ::-1]
    left_by_step, reached_by_step = _steps(slices, attacks, first, rows)

    loudness = notes["loudness"] / (notes["loudness"].mean() + 1e-6)
    bass_part, chordal = _roles(notes, slices.onsets)
    shares = chroma / (chroma.sum(axis=1, keepdims=True) + 0.1)
    signature, sharpness = _notation(table, slices.edges[:-1], spelling)
    sounding = np.flatnonzero(lowest.any(axis=1))

    def channels() -> Iterator[tuple[str, Floats]]:
        """One at a time, since all together are most of the memory of a long piece."""
        for number, register in enumerate(_registers(roll, heights), 1):
            yield f"register {number}", np.sqrt(register)
        yield "loudness", np.sqrt(held.sum(classes, 12, loudness) / 2)
        yield "pedalled", np.sqrt(tail_roll @ _folding(width) / 2)
        yield "bass part", np.sqrt(held.sum(classes, 12, bass_part))
        yield "chordal part", np.sqrt(held.sum(classes, 12, chordal) / 2)
        yield "struck", np.sqrt(struck(on_edge))
        yield "struck later", np.sqrt(struck(~on_edge))
        yield "length", np.log1p(struck(np.minimum(lengths, 8)))
        yield "left by step", np.minimum(struck(left_by_step), 1)
        yield "reached by step", np.minimum(struck(reached_by_step), 1)
        yield "lowest", lowest
        yield "lowest pedalled", _extreme(present | (tail_roll > _PRESENT), heights)[0]
        yield "highest", highest
        yield "depth", _depths(present, heights)
        yield "near", 3 * running_mean(shares, _NEAR_FRAMES)
        yield "phrase", 6 * running_mean(shares, _PHRASE_FRAMES)
        yield "section", 6 * running_mean(shares, _SECTION_FRAMES)
        yield "lowest in phrase", 4 * running_mean(lowest, _PHRASE_FRAMES)
        yield "last bass", lowest[sounding[-_ENDING_FRAMES:]].mean(axis=0)
        yield "key signature", signature
        yield "sharpness", sharpness
        # What tells a key from its relative: where the tune and the bass dwell, start and end.
        yield "highest in section", 4 * running_mean(highest, _SECTION_FRAMES)
        yield "lowest in section", 4 * running_mean(lowest, _SECTION_FRAMES)
        yield "last tune", highest[sounding[-_ENDING_FRAMES:]].mean(axis=0)
        yield "first bass", lowest[sounding[:_ENDING_FRAMES]].mean(axis=0)

    features, names = np.empty((_PITCH_CHANNEL_COUNT, count, 12), np.float32), []
    for row, (name, channel) in zip(features, channels(), strict=True):
        row[:] = channel
        names.append(name)

    frame_lengths = np.diff(slices.edges)
    lifted = tail_roll.sum(axis=1)
    columns = {
        "notated": table.notated,
        "parts": np.log2(np.count_nonzero(np.bincount(notes["part"]))) / 3,
        "has bass part": bass_part.any(),
        "frame length": np.log2(frame_lengths.clip(0.1, 4)) / 2,
        "usual frame length": np.log2(running_mean(frame_lengths.clip(0.1, 4), _PHRASE_FRAMES)) / 2,
        "voices": np.log1p(present.sum(axis=1)) / 2,
        "attacks": np.log1p(attacks[:-1].sum(axis=1)) / 2,
        "pedal lifted": np.log1p((np.concatenate(([0], lifted[:-1])) - lifted).clip(0)),
        "bass height": lowest_heights / 24,
        **dict(zip(_METRE_CHANNELS, _metre(table, slices.edges[:-1]), strict=True)),
    }
    shared = np.empty((count, len(columns)), np.float32)
    for row, column in zip(shared.T, columns.values(), strict=True):
        row[:] = column
    by_pitch = features.clip(-np.inf, 4, out=features).transpose(1, 2, 0)
    return NetworkInput(by_pitch, shared, tuple(names), tuple(columns))


def _registers(roll: Floats, heights: Floats) -> list[Floats]:
    """Chroma in each of four overlapping registers."""
    bounded = heights.clip(_REGISTERS[0], _REGISTERS[-1])
    weights = (1 - np.abs(bounded - _REGISTERS[:, None]) / _REGISTER_WIDTH).clip(0)
    return list(roll @ (weights[:, :, None] * _folding(len(heights))).astype(np.float32))


@cache
def _folding(rows: int) -> Floats:
    """From a piano roll to chroma."""
    return np.tile(np.eye(12, dtype=np.float32), (rows // 12, 1))


def _extreme(present: Bools, heights: Floats) -> tuple[Floats, Floats]:
    """The pitch class of each frame's first present row as one-hot, and its height."""
    rows = present.argmax(axis=1)
    sounding = present[np.arange(len(rows)), rows]
    return _folding(len(heights)).take(rows, axis=0) * sounding[:, None], heights[rows] * sounding


def _depths(present: Bools, heights: Floats) -> Floats:
    """How far down each pitch class reaches: more for lower, and 0 where it is absent."""
    depths = np.zeros((len(present), 12), np.float32)
    by_pitch = (1 - heights / 30).clip(0.1).astype(np.float32)
    for octave in range(0, len(heights), 12):
        span = slice(octave, octave + 12)
        np.maximum(depths, present[:, span] * by_pitch[span], out=depths)
    return depths


def _steps(slices: Slices, attacks: Bools, first: Ints, rows: Ints) -> tuple[Bools, Bools]:
    """Which notes are left, and which reached, by a tone or semitone, as passing notes are."""
    slack = np.minimum((slices.offsets - slices.onsets) / 2, 0.1)
    after = np.searchsorted(slices.edges, slices.offsets + slack, "right") - 1
    after = np.minimum(after, len(attacks) - 1)
    endings = np.zeros_like(attacks)
    endings[after, rows] = True
    neighbours = rows + np.array([[-2], [-1], [1], [2]])
    return attacks[after, neighbours].any(axis=0), endings[first, neighbours].any(axis=0)


def _roles(notes: Notes, onsets: Floats) -> tuple[Bools, Floats]:
    """Whether each note is in a bass part, and how far its part plays chords rather than a line."""
    parts = notes["part"]
    counts = np.maximum(np.bincount(parts), 1)
    order = np.argsort(parts, kind="stable")
    together = (np.diff(onsets[order]) == 0) & (np.diff(parts[order]) == 0)
    chordal = (2 * np.bincount(parts[order][1:], together, len(counts)) / counts).clip(0, 1)
    deep = np.bincount(parts, notes["pitch"]) / counts < notes["pitch"].mean() - _BASS_PART_DEPTH
    programs = notes["program"]
    bass_sound = (programs >= _BASS_PROGRAMS.start) & (programs < _BASS_PROGRAMS.stop)
    return bass_sound | (deep & (chordal < 0.3))[parts], chordal[parts]


def _notation(table: NoteTable, starts: Floats, spelling: Floats | None) -> list[Floats]:
    """The key signature's major tonic, and how sharp each note is written beside its neighbours."""
    signature, sharpness = np.zeros((2, len(starts), 12))
    signatures = table.key_signatures
    if len(signatures) and table.timeline.bars:
        current = np.maximum(np.searchsorted(signatures["onset"], starts, "right") - 1, 0)
        signature = np.eye(12)[7 * signatures["fifths"][current] % 12]
    if spelling is not None:
        written = ~np.isnan(spelling)
        places = np.where(written, spelling, 0)
        counts = running_mean(written.sum(axis=1), 2 * _NEAR_FRAMES)
        centre = running_mean(places.sum(axis=1), 2 * _NEAR_FRAMES) / np.maximum(counts, 1e-6)
        sharpness = (written * (places - centre[:, None]) / 5).clip(-2, 2)
    return [signature, sharpness]


def _metre(table: NoteTable, starts: Floats) -> list[Floats | Bools | float]:
    bars = table.timeline.bars
    if bars is None:
        return [0.0] * len(_METRE_CHANNELS)
    index = bars.index_at(starts)
    beats = bars.locate(starts)[1] - 1
    counts, beat_quarters = bars.beat_counts[index], bars.beat_quarters[index]
    compound = counts != bars.numerators[index]
    subdivisions = beats * np.where(compound, 3, 2)
    return [
        1.0,
        beats == 0,
        2 * beats == counts,
        beats % 1 == 0,
        np.abs(subdivisions - subdivisions.round()) < 1e-3,
        beats / counts,
        beats % 1,
        compound,
        counts == 3,
        np.log2(beat_quarters),
    ]
