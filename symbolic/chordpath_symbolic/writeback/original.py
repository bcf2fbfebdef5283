"""The music to be annotated, read once, and the write-back that each output needs.

lxml and music21 are imported only for the outputs that use them.
"""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.spans import Spans
from chordpath_symbolic.midi.writer import midi_bytes
from chordpath_symbolic.notes import NOTE, NoteTable
from chordpath_symbolic.read import MIDI_SUFFIXES, Music
from chordpath_symbolic.tempo import tempo_map
from chordpath_symbolic.writeback import lead_sheets, midi
from chordpath_symbolic.writeback.changes import (
    Additions,
    Written,
    exact_changes,
    notated_changes,
)

if TYPE_CHECKING:
    from music21.stream import Stream

    from chordpath_symbolic.music21.streams import StreamPiece
    from chordpath_symbolic.writeback.musicxml import Score


@dataclass(frozen=True, eq=False)
class Original:
    """Notes for the analysis, beside the form that they came in."""

    music: Music | None  # None for a recording
    table: NoteTable
    score: Score | None = None
    pieces: list[StreamPiece] = field(default_factory=list)  # of a Stream

    @classmethod
    def of(cls, music: Music) -> Original:
        if music.midi is not None:
            return cls(music, midi.notes_to_analyse(music.midi))
        if music.stream is not None:
            from chordpath_symbolic.music21.streams import pieces_table, read_pieces

            pieces = read_pieces(music.stream)
            return cls(music, pieces_table(music.stream, pieces), pieces=pieces)
        if music.musicxml is None:
            return cls(music, music.notes())
        from chordpath_symbolic.writeback.musicxml import Score

        score = Score.read(music.musicxml)
        return cls(music, score.table(), score)

    @classmethod
    def of_recording(cls, analysis: Transcription) -> Original:
        """No notes, but the recording's own time."""
        timeline = analysis.timeline or tempo_map([], 0)
        end = float(timeline.to_quarters(analysis.duration))
        return cls(None, NoteTable(np.empty(0, NOTE), timeline, end, title=analysis.title))

    def held_chords(self, *, fill: bool) -> Spans[Chord] | None:
        """What a score's own symbols say, in quarters. With `fill` they end with their bars."""
        if not self.table.has_symbols:
            return None
        if self.score:
            symbols, stops = self.score.symbols(), self.score.piece_starts()
        else:
            from chordpath_symbolic.writeback.streams import piece_symbols

            symbols = [symbol for piece in self.pieces for symbol in piece_symbols(piece)]
            stops = [piece.start for piece in self.pieces]
        bars = self.table.timeline.bars
        return lead_sheets.held_chords(symbols, bars.starts.tolist() if fill and bars else stops)

    def file(self, analysis: Transcription, suffix: str, additions: Additions) -> Written:
        """The annotated music in the format of a file's extension."""
        if suffix in MIDI_SUFFIXES:
            written = self._midi(analysis, additions)
            if suffix == ".rmi":
                own = self.music and self.music.midi
                return replace(written, music=midi.wrapped(written.music, own or b""))
            return written
        if self.music is None:
            raise ChordpathError("a recording has no score to write in; choose a .mid output")
        from chordpath_symbolic.writeback.xml_text import compressed

        written = self._musicxml(analysis, additions)
        if suffix == ".mxl":
            return replace(written, music=compressed(written.music, self.music.musicxml or b""))
        return written

    def annotated_stream(self, analysis: Transcription, additions: Additions) -> Stream[Any]:
        from chordpath_symbolic.music21.files import through_music21
        from chordpath_symbolic.writeback.streams import annotate_stream

        changes = notated_changes(analysis, self.table)
        with through_music21("add these symbols"):
            return annotate_stream(self._stream, self.pieces, changes, additions)

    @property
    def _stream(self) -> Stream[Any]:
        assert self.music
        assert self.music.stream is not None
        return self.music.stream

    def _midi(self, analysis: Transcription, additions: Additions) -> Written:
        own = self.music and self.music.midi
        return midi.annotate_midi(
            midi.unwrapped(own) if own else midi_bytes(self.table),
            self.table,
            exact_changes(analysis, self.table),
            additions if self.music else replace(additions, chord_track=True),
        )

    def _musicxml(self, analysis: Transcription, additions: Additions) -> Written:
        from chordpath_symbolic.writeback.musicxml import Score, annotate_score

        if self.score:
            return annotate_score(self.score, notated_changes(analysis, self.table), additions)
        if self.music and self.music.stream is not None:
            from chordpath_symbolic.writeback.from_stream import annotate_export

            return annotate_export(self._stream, notated_changes(analysis, self.table), additions)
        from chordpath_symbolic.writeback.engraving import engrave

        table = self.table.recounted(analysis.timeline or self.table.timeline)
        changes = notated_changes(analysis, table)
        return annotate_score(Score.read(engrave(table, changes)), changes, additions)
