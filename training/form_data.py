"""Billboard songs as the form networks see them: decoded chords, chroma and true sections."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import Chord
from chordpath_plugin.analyze import analyze_features
from chordpath_plugin.features.audio_features import features_of_chroma
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from training.data.corpus import BILLBOARD_START_SECONDS, from_bytes


class Song(NamedTuple):
    edges: Floats
    chords: Sequence[Chord]
    frame_edges: Floats
    chroma: Floats
    section_edges: Floats  # seconds
    letters: list[str]


def read_sections(path: Path, *, silences: bool = False) -> tuple[Floats, list[str]]:
    """The sections' edges and letters. A silence has the letter X."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    rows = [row for row in rows if silences or row[2] != "X"]
    edges = np.array([*(row[0] for row in rows), rows[-1][1]], dtype=float)
    return edges, [row[2].partition(":")[0] for row in rows]


def read_song(path: Path) -> Song:
    chroma = from_bytes(np.load(path)["chroma"])
    times = BILLBOARD_START_SECONDS + FRAME_SECONDS * np.arange(len(chroma))
    found = analyze_features(features_of_chroma(times, chroma))
    assert found.trace
    edges = found.chords.edges
    chords = [segment.chord for segment in found.segments]
    sections = read_sections(path.with_suffix(".sections"))
    return Song(edges, chords, found.trace.frame_edges, found.trace.chroma, *sections)
