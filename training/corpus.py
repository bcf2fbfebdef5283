"""The labelled pieces of the `train/` folders, with a tenth of them set aside for validation."""

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chordpath.learning.examples import Spans
from chordpath_core.arrays import Floats
from chordpath_core.chord import Chord
from chordpath_core.key import Key
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.read import read_notes

FRAME_SECONDS = 4096 / 44100
BILLBOARD_START_SECONDS = 0.116  # the centre of its first frame
_BYTE_SCALE = 48  # Billboard stores chroma as (byte / 48) squared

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
    return Recording(chroma, BILLBOARD_START_SECONDS, chord_spans(path), None)


def to_bytes(chroma: Floats) -> NDArray[np.uint8]:
    return np.asarray(np.rint(_BYTE_SCALE * np.sqrt(chroma)).clip(0, 255), np.uint8)


def from_bytes(chroma: NDArray[np.uint8]) -> Floats:
    return (chroma.astype(np.float32) / _BYTE_SCALE) ** 2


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
