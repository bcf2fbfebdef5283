"""The labelled pieces of the `train/` folders, with a tenth of them set aside for validation."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chordpath.labels.reading import read_chords, read_keys
from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import templates
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.read import read_notes
from training.data.scales import likeliest_scale

BILLBOARD_START_SECONDS = 0.116  # the centre of its first frame
_BYTE_SCALE = 48  # Billboard stores chroma as (byte / 48) squared
REGISTER_SCALE = 32  # likewise for registers, whose peaks are higher

_PATTERNS = {
    "pop": ["pop909-cl/train/*.mid"],
    "lieder": ["when-in-rome/train/lieder*.mxl"],
    "chorales": ["when-in-rome/train/chorale*.mxl"],
    "excerpts": [f"when-in-rome/train/{name}*.mxl" for name in ("textbook", "wtc", "ground")],
    "sheets": ["lead-sheets/train/*.mxl"],
    "billboard": ["billboard/train/*.npz"],
}


@dataclass(frozen=True, eq=False)
class LabelledPiece:
    """Notes and their labels, all in quarters."""

    table: NoteTable
    chords: Spans[Chord]
    keys: Spans[Key] | None
    habit: str = "whole"  # what the chord labels leave unsaid, as `example` takes it
    key_detail: str = "scale"  # how much of each key is known: "scale", "mode" or "tonic"


@dataclass(frozen=True, eq=False)
class ClipLabels:
    """What is known of some audio, in seconds. `habit` and `key_detail` are as a piece's."""

    chords: Spans[Chord]
    keys: Spans[Key] | None = None
    habit: str = "whole"
    key_detail: str = "scale"
    beats: Floats = field(default_factory=lambda: np.zeros(0))  # empty where they are not known
    downbeats: Floats = field(default_factory=lambda: np.zeros(0))

    def stretched(self, factor: float) -> ClipLabels:
        return replace(
            self,
            chords=Spans(self.chords.edges * factor, self.chords.values),
            keys=self.keys and Spans(self.keys.edges * factor, self.keys.values),
            beats=self.beats * factor,
            downbeats=self.downbeats * factor,
        )


@dataclass(frozen=True, eq=False)
class Recording:
    """Chroma as bytes, shape (frames, 2, 12): bass and treble from C."""

    chroma: NDArray[np.uint8]
    start_seconds: float  # the centre of the first frame
    labels: ClipLabels
    registers: NDArray[np.uint8] | None = None  # (frames, channels, 12), on REGISTER_SCALE


@dataclass(frozen=True)
class Corpus:
    folder: Path
    cache_folder: Path  # for what is slow to make: parsed lead sheets, MMA's MIDI, rendered audio
    validation: bool = False

    @cache  # noqa: B019 - a run makes two corpora and keeps them to its end
    def paths(self, kind: str) -> list[Path]:
        found = sorted(path for pattern in _PATTERNS[kind] for path in self.folder.glob(pattern))
        if not found:
            raise SystemExit(f"{self.folder} holds no {_PATTERNS[kind][0]}")
        return [p for p in found if self.holds(p.stem)]

    def holds(self, name: str) -> bool:
        """Whether a piece or style of this name is on this side of the validation split."""
        return (zlib.crc32(name.encode()) % 10 == 0) == self.validation

    @property
    def split(self) -> str:
        return "validation" if self.validation else "train"

    def pick(self, kind: str, random: np.random.Generator) -> Path:
        paths = self.paths(kind)
        return paths[random.integers(len(paths))]


@cache
def piece(path: Path) -> LabelledPiece:
    table = read_notes(path)
    chords, keys = chord_spans(path), key_spans(path)
    if not table.notated:  # the labels of scores are in quarters already
        chords = Spans(table.timeline.to_quarters(chords.edges).round(3), chords.values)
        keys = keys and Spans(table.timeline.to_quarters(keys.edges).round(3), keys.values)
    return LabelledPiece(table, chords, keys, "classical" if table.notated else "pop909", "mode")


@cache
def recording(path: Path) -> Recording:
    chroma = np.roll(np.load(path)["chroma"].reshape(-1, 2, 12), -3, axis=2)  # it starts at A
    chords = chord_spans(path)
    labels = ClipLabels(chords, _tonics(path, chords), "billboard", "tonic")
    return Recording(_in_tune(chroma, chords), BILLBOARD_START_SECONDS, labels)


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
    return read_chords(path.with_suffix(".lab"))


def key_spans(path: Path) -> Spans[Key] | None:
    labels = path.with_suffix(".keys.lab")
    return read_keys(labels) if labels.exists() else None


def _tonics(path: Path, chords: Spans[Chord]) -> Spans[Key]:
    """The experts' tonics, each with the scale that its chords suggest."""
    tonics = read_keys(path.with_suffix(".tonics"))
    keys: list[Key | None] = []
    for start, end, key in tonics:
        seconds = np.diff(chords.edges.clip(start, end))
        keys.append(key and likeliest_scale(key.tonic.pitch_class, chords.values, seconds))
    return Spans(tonics.edges, keys)
