"""Lead sheets: a melody, its chord symbols and bars, and model-labelled keys."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import atomic_write
from chordpath_core.theory.chord import NO_CHORD
from chordpath_core.theory.key import Key
from chordpath_symbolic.musicxml.reader import read_musicxml
from chordpath_symbolic.notes import NOTE, Notes, NoteTable
from chordpath_symbolic.writeback.musicxml import Score
from training.data.corpus import Corpus
from training.data.scales import likeliest_scale
from training.synthesis.progressions import (
    Change,
    Progression,
    from_changes,
    from_record,
    to_record,
)

_MELODY_FIELDS = ("onset", "offset", "release", "pitch", "fifths")
_FEWEST_CHORDS = 4
_TONIC_SHARE = 0.08  # a signature whose tonic chord sounds less than this is not believed


@dataclass(frozen=True, eq=False)
class LeadSheet:
    song: Progression
    melody: Notes


def pick_sheet(corpus: Corpus, random: Generator) -> LeadSheet:
    while not (sheet := lead_sheet(corpus.pick("sheets", random), corpus.cache_folder)):
        pass
    return sheet


@cache
def lead_sheet(path: Path, cache_folder: Path) -> LeadSheet | None:
    """None for a file that cannot be read or has hardly any symbols."""
    kept = cache_folder / "lead-sheets" / f"{path.stem}.json"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        atomic_write(kept, json.dumps(_parsed(path)).encode())
    if not (record := json.loads(kept.read_bytes())):
        return None
    melody = np.zeros(len(record["melody"]["pitch"]), NOTE)
    for field in _MELODY_FIELDS:
        melody[field] = record["melody"][field]
    melody["loudness"], melody["program"] = 0.7, 73
    return LeadSheet(from_record(record), melody)


def _parsed(path: Path) -> dict[str, object] | None:
    data = path.read_bytes()
    try:
        table, symbols = read_musicxml(data), Score.read(data).symbols()
    except ChordpathError:
        return None
    bars = table.timeline.bars
    if bars is None or len(symbols) < _FEWEST_CHORDS or not len(table.notes):
        return None
    changes = [Change(0.0, NO_CHORD, Key.of(0, "maj"))]
    changes += [Change(float(s.quarters), s.chord, changes[0].key) for s in symbols]
    melody = {field: table.notes[field].tolist() for field in _MELODY_FIELDS}
    return to_record(_with_keys(from_changes(changes, bars, None), table)) | {"melody": melody}


def _with_keys(song: Progression, table: NoteTable) -> Progression:
    """Under each signature, its major or minor key; or the ending's, if it is far more heard."""
    roots = np.array([chord.root.pitch_class if chord.root else -1 for chord in song.chords])
    minors = np.array([chord.quality.startswith("min") for chord in song.chords])
    signatures = table.key_signatures.tolist() or [(0.0, 0)]
    ends = [*(onset for onset, _ in signatures[1:]), song.bars.end]
    keys, believed = list(song.keys), True
    for (start, fifths), end in zip(signatures, ends, strict=True):
        inside = np.flatnonzero((song.edges[:-1] >= start) & (song.edges[:-1] < end))
        if not len(inside):
            continue
        lengths = np.diff(song.edges.clip(start, end)) / (end - start)
        sung = table.notes["pitch"][table.notes["onset"] < end]
        last_note, last_root = int(sung[-1]) % 12 if len(sung) else -1, int(roots[inside[-1]])
        major, minor = 7 * fifths % 12, (7 * fifths + 9) % 12
        shares = {
            tonic: float(lengths[(roots == tonic) & (minors | (tonic != minor))].sum())
            for tonic in (major, minor, *[last_root] * (last_root == last_note >= 0))
        }
        tonic = max(
            shares,
            key=lambda t: shares[t] + 0.15 * ((t == last_note) + (t == last_root) + (t == major)),
        )
        believed &= shares[tonic] > _TONIC_SHARE
        key = likeliest_scale(tonic, song.chords, lengths)
        for index in inside:
            keys[index] = key
    changes = list(map(Change, song.edges.tolist(), song.chords, keys, strict=False))
    return from_changes(changes, song.bars, "mode" if believed else None)
