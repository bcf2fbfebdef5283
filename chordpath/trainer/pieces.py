"""The user's music with its labels, and which pieces are held out."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from chordpath.batch.inputs import Input
from chordpath.labels.exports import EXTENSIONS
from chordpath.labels.reading import read_labels, with_keys_beside
from chordpath.sources import holds_notes
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Model, Shipped
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_symbolic.analyze import analyze_notes
from chordpath_symbolic.features.frames import note_frames
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.read import read_notes

if TYPE_CHECKING:
    from chordpath_plugin.features.audio_features import AudioFeatures

_ONE_IN = 5  # pieces is held out


@dataclass(frozen=True, eq=False)
class Piece:
    """The music is kept as it was read, which takes far less memory than its features."""

    name: str
    music: NoteTable | AudioFeatures
    chords: Spans[Chord] | None = None  # in seconds
    keys: Spans[Key] | None = None

    @property
    def kind(self) -> Shipped:
        if isinstance(self.music, NoteTable):
            return "score" if self.music.notated else "midi"
        return "audio"

    def frames(self, model: Model) -> Frames:
        if isinstance(self.music, NoteTable):
            return note_frames(self.music, for_network=model.features == "notes")
        from chordpath_plugin.analyze import frames_for

        return frames_for(self.music, model)

    def analysis(self, model: Model | None) -> Transcription:
        """What `analyze` gives with this model, or with the default one."""
        if isinstance(self.music, NoteTable):
            return analyze_notes(self.music, model=model)
        from chordpath_plugin.analyze import analyze_features

        return analyze_features(self.music, model=model)


def label_file(item: Input, folder: Path) -> Path | None:
    """Named as `analyze -o` would name it, or else like the music file."""
    stems = (item.stem, item.stem.removesuffix(Path(item.name).suffix))
    paths = (folder / (stem + EXTENSIONS["lab"]) for stem in stems)
    return next((path for path in paths if path.exists()), None)


def read_piece(
    name: str, path: Path | None, time: str, chroma_from: Literal["A", "C"] | None
) -> Piece:
    music: NoteTable | AudioFeatures
    with errors_for_file(name):
        if holds_notes(Path(name)):
            music = read_notes(name)
            if not len(music.notes):
                raise ChordpathError("holds no notes")
        else:
            from chordpath_plugin.analyze import extract_features

            music = extract_features(name, chroma_from=chroma_from)
            if music.silent.all():
                raise ChordpathError("holds only silence")
    piece = Piece(name, music)
    if path is None:
        return piece
    # Labels in the wrong unit would teach nonsense; the default model's chords show that up.
    analysis = piece.analysis(None)
    labels = with_keys_beside(read_labels(path, time, kind="chord")).beside(analysis)
    chords, keys = _ended(labels.chords, analysis.duration), _ended(labels.keys, analysis.duration)
    return Piece(name, music, chords, keys)


def _ended[Value](labels: Spans[Value] | None, seconds: float) -> Spans[Value] | None:
    """The last of a file of instants lasts as long as the music."""
    if labels is None or labels.end < math.inf:
        return labels
    return Spans(np.append(labels.edges[:-1], max(labels.edges[-2], seconds)), labels.values)


def split_pieces(
    inputs: list[Input], read: Callable[[Input], Piece | None], seed: int
) -> tuple[list[Piece], list[Piece]]:
    """The pieces to fit on, in random order, and the ones to hold out.

    Files that differ only in their suffix are one piece in two forms, so they stay together.
    """
    forms: dict[Path, list[Input]] = {}
    for item in inputs:
        forms.setdefault(Path(item.name).with_suffix(""), []).append(item)
    groups = list(forms.values())
    np.random.default_rng(seed).shuffle(groups)
    readable: Iterator[list[Piece]] = filter(
        None, ([piece for item in group if (piece := read(item))] for group in groups)
    )
    fitting: list[Piece] = []
    held_out: list[Piece] = []
    for number, pieces in enumerate(readable):
        (held_out if number % _ONE_IN == 1 else fitting).extend(pieces)
    return fitting, held_out
