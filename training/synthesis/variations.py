"""The same piece as it might come otherwise: as MIDI, as a score, performed, or thinned."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats, running_mean
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Timeline
from chordpath_symbolic.notes import KEY_SIGNATURE, Notes, in_order
from training.data.corpus import LabelledPiece
from training.synthesis.progressions import choose

TIMES = ("onset", "offset", "release")


def with_notes(piece: LabelledPiece, notes: Notes) -> LabelledPiece:
    notes["onset"] = notes["onset"].clip(0)
    notes["offset"] = np.maximum(notes["offset"], notes["onset"] + 0.02)
    notes["release"] = np.maximum(notes["release"], notes["offset"])
    end = float(notes["release"].max(initial=piece.table.end))
    return replace(piece, table=replace(piece.table, notes=in_order(notes), end=end))


def as_midi(piece: LabelledPiece, random: Generator) -> LabelledPiece:
    """Without spelling or key signatures, and sometimes on one track."""
    notes = piece.table.notes.copy()
    notes["fifths"] = np.nan
    if notes["part"].max(initial=0) < 4 and random.random() < 0.4:
        notes["part"] = 0
    table = replace(
        piece.table, notes=notes, notated=False, key_signatures=np.zeros(0, KEY_SIGNATURE)
    )
    return replace(piece, table=table)


def as_score(piece: LabelledPiece, random: Generator) -> LabelledPiece:
    """Written out in whole sixteenths and triplets, spelled, under a key signature or none."""
    notes, signatures = piece.table.notes.copy(), np.zeros(0, KEY_SIGNATURE)
    notes["onset"] = np.rint(_unrolled(notes) * 12) / 12
    lengths = (notes["offset"] - notes["onset"]).clip(0.25)
    notes["offset"] = notes["release"] = notes["onset"] + np.ceil(lengths * 4 - 0.3) / 4
    notes["loudness"] = 0.7
    if piece.keys and (key := piece.keys.values[0]):
        spellings = np.array([key.spell_note(pitch_class).fifths for pitch_class in range(12)])
        unspelled = np.isnan(notes["fifths"])
        notes["fifths"][unspelled] = spellings[notes["pitch"][unspelled] % 12]
        signatures = np.array([(0, key.signature)] * (random.random() < 0.8), KEY_SIGNATURE)
    table = replace(piece.table, notated=True, key_signatures=signatures)
    return with_notes(replace(piece, table=table), notes)


def with_pedal_marks(piece: LabelledPiece, random: Generator) -> LabelledPiece:
    """The pedal is down through each chord, and the hands may leave their notes to it."""
    notes, edges = piece.table.notes.copy(), piece.chords.edges
    lifts = edges[np.searchsorted(edges, notes["onset"] + 0.01).clip(0, len(edges) - 1)]
    notes["release"] = np.maximum(lifts, notes["offset"])
    if random.random() < 0.6:
        left = notes["pitch"] < np.quantile(notes["pitch"], choose(random, [0.3, 0.3, 1]))
        notes["offset"][left] = np.minimum(notes["offset"], notes["onset"] + 1)[left]
    return with_notes(piece, notes)


def reworked(piece: LabelledPiece, random: Generator) -> LabelledPiece:
    """Small changes that leave the harmony alone, so that no piece can be learned by heart."""
    notes, table = piece.table.notes.copy(), piece.table
    means = np.bincount(notes["part"], notes["pitch"]) / np.bincount(notes["part"]).clip(1)
    top, bottom = int(means.argmax()), int(np.where(means > 0, means, 128).argmin())
    if random.random() < 0.25:
        notes["pitch"][notes["part"] == top] += 12
    if random.random() < 0.25:
        lower = notes[notes["part"] == bottom]
        lower["pitch"] -= 12
        kept = notes if random.random() < 0.5 else notes[notes["part"] != bottom]
        notes = np.concatenate([kept, lower])
    if random.random() < 0.5:
        notes = notes[random.random(len(notes)) > random.uniform(0, 0.08)]
    if random.random() < 0.3:
        notes = _repeated(notes, random)
    if random.random() < 0.15:
        notes["part"] //= 2
    if len(table.key_signatures) and random.random() < 0.2:
        signatures = table.key_signatures[: int(random.integers(2))].copy()
        signatures["fifths"] += choose(random, [-1, 0, 0, 1])
        piece = replace(piece, table=replace(table, key_signatures=signatures))
    piece = with_notes(piece, notes)
    return _rescaled(piece, choose(random, [0.5, 2])) if random.random() < 0.2 else piece


def sequenced(piece: LabelledPiece, random: Generator) -> LabelledPiece:
    """As played into a sequencer: loose timing, and barlines that may be in the wrong place."""
    notes, timeline = _articulated(piece.table.notes, random), piece.table.timeline
    error = random.normal(random.normal(0, 0.02), choose(random, [0, 0.01, 0.03]), len(notes))
    for field in TIMES:
        notes[field] += error
    if timeline.bars and random.random() < 0.25:
        bars = timeline.bars
        moved = replace(
            bars, lead_ins=(bars.lead_ins + random.integers(1, 4)) % (bars.ends - bars.starts).max()
        )
        piece = replace(piece, table=replace(piece.table, timeline=replace(timeline, bars=moved)))
    return with_notes(piece, notes)


def performed(
    piece: LabelledPiece, random: Generator, *, rubato: float, pedal: bool
) -> LabelledPiece:
    """Played without a click. `rubato` is the spread of the tempo's logarithm."""
    notes, end = _articulated(piece.table.notes, random), piece.table.end
    knots = np.arange(int(end) + 3.0)
    drift = running_mean(random.standard_normal(len(knots)), 6) * 3 + random.normal(
        0, 0.6, len(knots)
    )
    onsets_a_quarter = len(np.unique(notes["onset"].round(1))) / end
    typical = random.uniform(0.25, 0.6) * max(onsets_a_quarter, 1) ** 0.35
    seconds = np.append(0, np.cumsum(typical * np.exp(rubato * drift[1:])))
    error = random.normal(0, random.uniform(0.003, 0.018) / typical, len(notes))
    for field in TIMES:
        notes[field] += error
    if rubato > 0.05:
        swell = np.interp(
            notes["onset"], knots, running_mean(random.standard_normal(len(knots)), 4)
        )
        shape = 0.4 * swell + 0.004 * (notes["pitch"] - 60) + random.normal(0, 0.13, len(notes))
        notes["loudness"] = (0.55 * np.exp(shape)).clip(0.1, 1)
    if pedal:
        notes["release"] = _pedalled(notes["offset"], piece, random)
    table = replace(piece.table, timeline=Timeline(knots, seconds, None))
    return with_notes(replace(piece, table=table), notes)


def skyline(piece: LabelledPiece) -> Notes:
    """The top line, which is usually the tune."""
    notes = piece.table.notes
    tops = notes[np.append(np.diff(notes["onset"]) > 0.05, True)]
    around = running_mean(tops["pitch"].astype(float), 8)
    tune: Notes = tops[tops["pitch"] >= np.maximum(around - 2, notes["pitch"].mean())]
    limits = np.append(tune["onset"][1:], np.inf)
    tune["offset"] = tune["release"] = np.minimum(tune["offset"], limits)
    tune["part"] = 0
    return tune


def _unrolled(notes: Notes) -> Floats:
    """Onsets, with each strum's notes moved back to its first."""
    onsets = notes["onset"]
    firsts = np.diff(onsets, prepend=-1) > 0.085
    first: Floats = onsets[firsts][firsts.cumsum() - 1]
    return np.where(onsets - first < 0.45, first, onsets)


def _articulated(notes: Notes, random: Generator) -> Notes:
    notes = notes.copy()
    lengths = notes["offset"] - notes["onset"]
    touch = random.choice([1.05, 1, 0.9, 0.7, 0.45], 64)[(notes["onset"] // 8).astype(int) % 64]
    touch = np.where(lengths > 1, touch.clip(0.8), touch) * random.normal(1, 0.08, len(notes))
    if random.random() < 0.7:
        notes["offset"] = notes["release"] = notes["onset"] + lengths * touch
    return notes


def _pedalled(offsets: Floats, piece: LabelledPiece, random: Generator) -> Floats:
    """The pedal comes up at most changes of chord and at some beats, and stays up in places."""
    changes, beats = piece.chords.edges, np.arange(piece.table.end + 2)
    lifts = np.sort(
        np.concatenate(
            [
                changes[random.random(len(changes)) < random.uniform(0.75, 1)],
                beats[random.random(len(beats)) < random.uniform(0, 0.6)],
                [beats[-1] + 4],
            ]
        )
    )
    lifts += random.uniform(0, 0.2, len(lifts)) * choose(
        random, [0.3, 1]
    )  # just after the new chord
    following = np.minimum(np.searchsorted(np.sort(lifts), offsets - 0.05), len(lifts) - 1)
    down = random.random(64)[(offsets // 6).astype(int) % 64] < random.uniform(0.3, 1)
    return np.where(down, np.maximum(np.sort(lifts)[following], offsets), offsets)


def _repeated(notes: Notes, random: Generator) -> Notes:
    """Some long notes struck twice."""
    lengths = notes["offset"] - notes["onset"]
    split = (lengths >= 1) & (lengths % 1 == 0) & (random.random(64)[notes["part"] % 64] < 0.6)
    again = notes[split]
    again["onset"] += lengths[split] / 2
    notes["offset"][split] = notes["release"][split] = again["onset"]
    return np.concatenate([notes, again])


def _rescaled(piece: LabelledPiece, factor: float) -> LabelledPiece:
    """In note values twice or half as long."""
    table, bars = piece.table, piece.table.timeline.bars
    if (
        bars is None
        or (bars.denominators / factor).min() < 2
        or (bars.denominators / factor).max() > 8
    ):
        return piece
    notes, signatures = table.notes.copy(), table.key_signatures.copy()
    for field in TIMES:
        notes[field] *= factor
    signatures["onset"] *= factor
    bars = replace(
        bars,
        starts=bars.starts * factor,
        denominators=(bars.denominators / factor).astype(int),
        lead_ins=bars.lead_ins * factor,
        end=bars.end * factor,
    )
    timeline = Timeline(table.timeline.knot_quarters * factor, table.timeline.knot_seconds, bars)
    return replace(
        piece,
        table=replace(
            table, notes=notes, timeline=timeline, end=table.end * factor, key_signatures=signatures
        ),
        chords=Spans(piece.chords.edges * factor, piece.chords.values),
        keys=piece.keys and Spans(piece.keys.edges * factor, piece.keys.values),
    )
