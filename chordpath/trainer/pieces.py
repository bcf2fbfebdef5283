"""The user's music with its labels, and which pieces are held out."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from chordpath.batch.inputs import Input
from chordpath.labels.exports import EXTENSIONS
from chordpath.labels.reading import read_chords, read_keys
from chordpath.sources import holds_notes
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Model, Shipped
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans, Value
from chordpath_core.theory.timeline import Timeline
from chordpath_symbolic.analyze import analyze_notes
from chordpath_symbolic.features.frames import note_frames
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.read import read_notes

if TYPE_CHECKING:
    from chordpath_plugin.features.audio_features import AudioFeatures

_ONE_IN = 5  # pieces is held out
# Labels that outlast the music by both of these were made for something else.
_OVERRUN_SHARE, _OVERRUN_SECONDS = 0.2, 5.0
_SAME_END = 0.02  # of the length


@dataclass(frozen=True, eq=False)
class Piece:
    """The music is kept as it was read, which takes far less memory than its features."""

    name: str
    music: "NoteTable | AudioFeatures"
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

    def analysis(self, model: Model | None) -> Analysis:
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
    name: str, labels: Path | None, time: str, chroma_from: Literal["A", "C"] | None
) -> Piece:
    music: NoteTable | AudioFeatures
    with errors_for_file(name):
        if holds_notes(Path(name)):
            music = read_notes(name)
            if not len(music.notes):
                raise ChordpathError("holds no notes")
            timeline, seconds = music.timeline, float(music.timeline.to_seconds(music.end))
        else:
            from chordpath_plugin.analyze import extract_features

            music = extract_features(name, chroma_from=chroma_from)
            if music.silent.all():
                raise ChordpathError("holds only silence")
            timeline, seconds = None, music.duration
    if labels is None:
        return Piece(name, music)
    chords, keys = read_chords(labels), labels.with_suffix(EXTENSIONS["keys"])
    with errors_for_file(labels):
        _check_unit(chords, time, timeline, seconds)
        clock = timeline if time == "quarters" else None
        return Piece(
            name,
            music,
            _in_seconds(chords, clock, seconds),
            _in_seconds(read_keys(keys), clock, seconds) if keys.is_file() else None,
        )


def _check_unit(labels: Spans[Chord], time: str, timeline: Timeline | None, seconds: float) -> None:
    """Labels in the wrong unit would teach nonsense without a sign, so their end must fit."""
    ends = {"seconds": seconds}
    if timeline:
        ends["quarters"] = float(timeline.to_quarters(seconds))
    if time not in ends:
        raise ChordpathError("a recording's labels must be in seconds, not quarters")
    last = labels.end if labels.end < math.inf else labels.edges[-2]
    misses = {unit: abs(last / end - 1) for unit, end in ends.items()}
    likelier = min(misses, key=misses.__getitem__)
    mistaken = misses[likelier] < _SAME_END and misses[time] > 5 * _SAME_END
    overrun = last / ends[time] - 1 > max(_OVERRUN_SHARE, _OVERRUN_SECONDS / seconds)
    if mistaken or overrun:
        hint = f"; if it is in {likelier}, say --time {likelier}" if likelier != time else ""
        raise ChordpathError(f"ends at {last:g}, but the music lasts {ends[time]:.1f} {time}{hint}")


def _in_seconds(labels: Spans[Value], clock: Timeline | None, seconds: float) -> Spans[Value]:
    edges = clock.to_seconds(labels.edges) if clock else labels.edges
    return Spans(np.where(edges == math.inf, max(edges[-2], seconds), edges), labels.values)


def divided(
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
