"""MusicXML for music that only music21 reads, annotated like any other score."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
from music21 import stream
from music21.musicxml.m21ToXml import GeneralObjectExporter

from chordpath_core.arrays import Floats
from chordpath_symbolic.converters.tunebook import joined
from chordpath_symbolic.music21.files import through_music21
from chordpath_symbolic.music21.stream_times import Stream, pieces
from chordpath_symbolic.music21.streams import read_stream
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.writeback.changes import Additions, Change, Written, changes_within
from chordpath_symbolic.writeback.musicxml import Score, annotate_score

_SAME_QUARTERS = 1e-4  # music21 writes lengths in 10,080ths of a quarter
_PLACEHOLDERS = re.compile(  # what music21 prints for a missing composer or title
    rb'<creator type="composer">Music21</creator>|<movement-title>Music21 Fragment</movement-title>'
)


def annotate_export(music: Stream, changes: Sequence[Change], additions: Additions) -> Written:
    """One score, in which the pieces of an opus follow one another."""
    written = []
    # Piece by piece, because music21's export is quadratic in the number of bars.
    for piece, start, end in pieces(music):
        score = Score.read(_PLACEHOLDERS.sub(b"", _exported(piece)))
        own = [replace(c, quarters=c.quarters - start) for c in changes_within(changes, start, end)]
        moved = _moved(own, read_stream(piece), score.table())
        written.append(annotate_score(score, moved, additions))
    if len(written) == 1:
        return written[0]
    return Written(
        joined([piece.music for piece in written]),
        added=sum(piece.added for piece in written),
        kept=sum(piece.kept for piece in written),
    )


def _exported(piece: Stream) -> bytes:
    exporter = GeneralObjectExporter(piece)
    with through_music21("write it as MusicXML"):
        if isinstance(piece, stream.Score) and _is_barred(piece):
            # The full export would redraw the bars, and around a change of metre it adds notes.
            return exporter.parseWellformedObject(deepcopy(piece))
        return exporter.parse()


def _is_barred(score: stream.Score) -> bool:
    return bool(score.parts) and all(p.getElementsByClass(stream.Measure) for p in score.parts)


def _moved(changes: Sequence[Change], old: NoteTable, new: NoteTable) -> list[Change]:
    """The changes beside the same notes in the export, where a bar may have changed its length."""
    before, after = (_onsets(table) for table in (old, new))
    if len(before) != len(after) or not len(before):
        return list(changes)
    times = np.array([change.quarters for change in changes])
    latest = np.maximum(np.searchsorted(before, times + _SAME_QUARTERS) - 1, 0)
    moved = times + (after - before)[latest]
    return [replace(c, quarters=at) for c, at in zip(changes, moved.tolist(), strict=True)]


def _onsets(table: NoteTable) -> Floats:
    onsets: Floats = table.notes["onset"]
    return onsets[np.diff(onsets, prepend=-1) > _SAME_QUARTERS]
