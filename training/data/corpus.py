"""The labelled pieces of the `train/` folders, with a tenth of them set aside for validation."""

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import templates
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.read import read_notes
from training.data.keys import evident_keys

BILLBOARD_START_SECONDS = 0.116  # the centre of its first frame
_BYTE_SCALE = 48  # Billboard stores chroma as (byte / 48) squared
REGISTER_SCALE = 8  # coarse, which keeps the clips small

_PATTERNS = {
    "pop": ["pop909-cl/train/*.mid"],
    "lieder": ["when-in-rome/train/lieder*.mxl"],
    "chorales": ["when-in-rome/train/chorale*.mxl"],
    "excerpts": [f"when-in-rome/train/{name}*.mxl" for name in ("textbook", "wtc", "ground")],
    "billboard": ["billboard/train/*.npz"],
}


@dataclass(frozen=True, eq=False)
class Piece:
    """Notes and their labels, all in quarters."""

    table: NoteTable
    chords: Spans[Chord]
    keys: Spans[Key] | None


@dataclass(frozen=True, eq=False)
class Recording:
    """Chroma as bytes, shape (frames, 2, 12): bass and treble from C. Labels are in seconds."""

    chroma: NDArray[np.uint8]
    start_seconds: float  # the centre of the first frame
    chords: Spans[Chord]
    keys: Spans[Key] | None
    registers: NDArray[np.uint8] | None = None  # (frames, channels, 12), on REGISTER_SCALE


@dataclass(frozen=True)
class Corpus:
    folder: Path
    clips: Path  # where rendered audio is kept between runs
    validation: bool = False

    @cache  # noqa: B019 - a run makes two corpora and keeps them to its end
    def paths(self, kind: str) -> list[Path]:
        found = sorted(path for pattern in _PATTERNS[kind] for path in self.folder.glob(pattern))
        if not found:
            raise SystemExit(f"{self.folder} holds no {_PATTERNS[kind][0]}")
        return [p for p in found if (zlib.crc32(p.stem.encode()) % 10 == 0) == self.validation]

    def pick(self, kind: str, random: np.random.Generator) -> Path:
        paths = self.paths(kind)
        return paths[random.integers(len(paths))]


@cache
def piece(path: Path) -> Piece:
    table = read_notes(path)
    chords, keys = chord_spans(path), key_spans(path)
    if not table.notated:  # the labels of scores are in quarters already
        chords = Spans(table.timeline.to_quarters(chords.edges).round(3), chords.values)
        keys = keys and Spans(table.timeline.to_quarters(keys.edges).round(3), keys.values)
    return Piece(table, chords, keys)


@cache
def recording(path: Path) -> Recording:
    chroma = np.roll(np.load(path)["chroma"].reshape(-1, 2, 12), -3, axis=2)  # it starts at A
    chords = chord_spans(path)
    return Recording(
        _in_tune(chroma, chords), BILLBOARD_START_SECONDS, chords, evident_keys(chords)
    )


def _in_tune(chroma: NDArray[np.uint8], chords: Spans[Chord]) -> NDArray[np.uint8]:
    """A few recordings lie so far off pitch that their chroma is a semitone from their labels."""
    times = BILLBOARD_START_SECONDS + FRAME_SECONDS * np.arange(len(chroma))
    notes = templates((*(chord or NO_CHORD for chord in chords.values), NO_CHORD))
    labelled = notes[chords.at(times, range(len(chords.values)))]
    shifted = (np.roll(chroma, semitones, axis=2) for semitones in (0, 1, -1))
    return max(shifted, key=lambda rows: float((from_bytes(rows[:, 1]) * labelled).sum()))


def to_bytes(chroma: Floats, scale: int = _BYTE_SCALE) -> NDArray[np.uint8]:
    return np.asarray(np.rint(scale * np.sqrt(chroma)).clip(0, 255), np.uint8)


def from_bytes(chroma: NDArray[np.uint8], scale: int = _BYTE_SCALE) -> Floats:
    return (chroma.astype(np.float32) / scale) ** 2


@cache
def chord_spans(path: Path) -> Spans[Chord]:
    edges, labels = _read_labels(path.with_suffix(".lab"))
    return Spans(edges, [None if label == "X" else _chord(label) for label in labels])


def key_spans(path: Path) -> Spans[Key] | None:
    if not path.with_suffix(".keys.lab").exists():
        return None
    edges, labels = _read_labels(path.with_suffix(".keys.lab"))
    return Spans(edges, [None if label in ("X", "N") else Key.parse(label) for label in labels])


_chord = cache(Chord.parse)


def _read_labels(path: Path) -> tuple[Floats, list[str]]:
    rows = [line.split() for line in path.read_text().splitlines() if line.strip()]
    return np.array([*(row[0] for row in rows), rows[-1][1]], float), [row[2] for row in rows]
