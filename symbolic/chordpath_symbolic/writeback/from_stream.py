"""MusicXML for music that only music21 reads, to be annotated like any other score."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from music21 import stream
from music21.musicxml.m21ToXml import GeneralObjectExporter

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.music21_files import through_music21
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.streams import Stream, pieces
from chordpath_symbolic.writeback.changes import Change


def stream_xml(music: Stream) -> bytes:
    """One score; the pieces of an opus follow one another in it."""
    with through_music21("write it as MusicXML"):
        return GeneralObjectExporter(_joined(music)).parse()


def moved_changes(changes: Sequence[Change], old: NoteTable, new: NoteTable) -> list[Change]:
    """The changes beside the same notes in the export, where music21 has padded short bars."""
    before, after = (np.unique(np.round(table.notes["onset"], 6)) for table in (old, new))
    if len(before) != len(after) or not len(before):
        return list(changes)
    times = np.array([change.quarters for change in changes])
    latest = np.maximum(np.searchsorted(before, times + 1e-5) - 1, 0)
    moved = times + np.round(after - before, 5)[latest]
    return [replace(c, quarters=at) for c, at in zip(changes, moved.tolist(), strict=True)]


def _joined(music: Stream) -> Stream:
    tunes = list(pieces(music))
    if len(tunes) == 1:
        return tunes[0][0]
    staves: list[list[Stream]] = [
        [*tune.getElementsByClass(stream.Part)] or [tune] for tune, _, _ in tunes
    ]
    if len({len(parts) for parts in staves}) > 1:
        raise ChordpathError("its pieces differ in their number of parts; annotate each alone")
    score = stream.Score()
    for same_staff in zip(*staves, strict=True):
        joined = stream.Part()  # type: ignore[no-untyped-call]
        for part, (_, start, _) in zip(same_staff, tunes, strict=True):
            measured = part if part.hasMeasures() else part.makeNotation()
            for element in measured.getElementsByClass(["Measure", "Spanner"]):
                joined.insert(start + measured.elementOffset(element), element)
        score.insert(0, joined)
    return score
