"""`annotate`: the music back, with its chords written in."""

import io
import os
from contextlib import nullcontext
from dataclasses import dataclass
from dataclasses import replace as replaced
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, TypeVar, Unpack, overload

import numpy as np

from chordpath import api
from chordpath.result import public
from chordpath.sources import holds_notes
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, atomic_write, read_bytes
from chordpath_core.model.model import ModelSource
from chordpath_core.theory.vocabulary import VocabularySource
from chordpath_symbolic import read
from chordpath_symbolic.analyze import analyze_notes
from chordpath_symbolic.midi.smf import is_midi
from chordpath_symbolic.midi.writer import midi_bytes
from chordpath_symbolic.notes import NOTE, NoteTable
from chordpath_symbolic.tempo import tempo_map
from chordpath_symbolic.writeback import midi
from chordpath_symbolic.writeback.changes import Written, exact_changes, notated_changes

if TYPE_CHECKING:
    from music21.stream import Stream

    from chordpath_symbolic.writeback.musicxml import Score

Music = TypeVar("Music")


class Counts(NamedTuple):
    """The chord symbols that were written, and those that were there already and stay."""

    added: int
    kept: int


class Options(TypedDict, total=False):
    roman: bool
    replace: bool
    labels: PathName | None
    time: str
    chord_track: bool
    model: ModelSource
    vocabulary: VocabularySource | None


@overload
def annotate(
    source: PathName | tuple[Any, float], output: PathName, **options: Unpack[Options]
) -> Counts: ...
@overload
def annotate(
    source: Music, output: PathName | None = None, **options: Unpack[Options]
) -> Music: ...
def annotate(
    source: Any,
    output: PathName | None = None,
    *,
    roman: bool = False,
    replace: bool = False,
    labels: PathName | None = None,
    time: str = "seconds",
    chord_track: bool = False,
    model: ModelSource = None,
    vocabulary: VocabularySource | None = None,
) -> Any:
    """Write chord symbols into a copy of the music, changing nothing else.

    A music21 Stream or a `mido.MidiFile` gives a new one, which is also saved if there is an
    `output`. A path, or `(samples, rate)`, needs an `output` and gives the counts `added` and
    `kept`. The output's extension chooses MusicXML or MIDI.

    `roman` adds keys and Roman numerals. Bars that already have symbols are left alone, unless
    `replace`. `labels` is a .lab file to write instead of the analysis, with `time` in "seconds"
    or "quarters". `chord_track` adds a MIDI track that plays the chords. `model` and `vocabulary`
    are those of `analyze`.
    """
    path = source if isinstance(source, str | os.PathLike) else None
    suffix = None if output is None else output_suffix(output, chord_track=chord_track)
    if suffix is None and not (read.is_stream(source) or read.is_midi_file(source)):
        raise ChordpathError("annotate needs an output file, or a music21 Stream or mido.MidiFile")

    with errors_for_file(path) if path is not None else nullcontext():
        piece = _read(source, api.analyzer(model=model, vocabulary=vocabulary), suffix)
        if labels is not None:
            piece = replaced(piece, analysis=public(piece.analysis).with_labels(labels, time))
        job = _Job(piece, roman, replace, chord_track)
        written = job.file(suffix) if suffix else None
    if output is not None and written:
        inputs = [
            name
            for name in (path, labels, model, vocabulary)
            if isinstance(name, str | os.PathLike)
        ]
        atomic_write(output, written.music, inputs=inputs)
    if read.is_stream(source):
        return job.stream(source)
    if read.is_midi_file(source):
        data = job.file(".mid").music
        return type(source)(file=io.BytesIO(data), charset=source.charset, clip=source.clip)
    assert written
    return Counts(written.added, written.kept)


def register() -> None:
    """Teach music21's `Stream.write` our formats: `score.write("lab", "chords.lab")`."""
    from chordpath.music21_formats import register_formats

    register_formats()


def output_suffix(output: PathName, *, chord_track: bool) -> str:
    """The extension, if it is one that can be written."""
    suffix = Path(output).suffix.lower()
    with errors_for_file(output):
        if suffix not in read.MUSICXML_SUFFIXES | read.MIDI_SUFFIXES:
            raise ChordpathError("the output must end in .musicxml, .xml, .mxl or .mid")
        if chord_track and suffix not in read.MIDI_SUFFIXES:
            raise ChordpathError("a chord track needs MIDI output")
    return suffix


@dataclass(frozen=True, eq=False)
class _Piece:
    """The input, read once."""

    table: NoteTable
    analysis: Analysis
    data: bytes = b""  # the file, if it is MIDI or MusicXML
    score: "Score | None" = None
    stream: "Stream[Any] | None" = None
    recording: bool = False


def _read(source: Any, analyzer: api.Analyzer, wanted: str | None) -> _Piece:
    data, suffix, score, stream = b"", "", None, None
    if read.is_stream(source):
        stream = source
    elif read.is_midi_file(source):
        data = read.midi_file_bytes(source)
    elif isinstance(source, str | os.PathLike) and holds_notes(Path(source)):
        data, suffix = read_bytes(source), Path(source).suffix.lower()
    else:
        return _read_recording(source, analyzer, wanted)

    if is_midi(data) or suffix in read.MIDI_SUFFIXES:
        table = midi.notes_to_analyse(data)
    elif suffix in read.MUSICXML_SUFFIXES:
        from chordpath_symbolic.writeback.musicxml import Score

        score = Score.read(data)
        table = score.table()
    else:
        from chordpath_symbolic.music21.files import parse_stream

        stream = parse_stream(data, suffix) if stream is None else stream
        data, table = b"", read.read_notes(stream)
    analysis = analyze_notes(table, model=analyzer.model, vocabulary=analyzer.vocabulary)
    return _Piece(table, analysis, data, score, stream)


def _read_recording(source: Any, analyzer: api.Analyzer, wanted: str | None) -> _Piece:
    analysis = analyzer(source)
    if wanted not in read.MIDI_SUFFIXES:
        raise ChordpathError("a recording has no score to write in; choose a .mid output")
    timeline = analysis.timeline or tempo_map([], 0)
    end = float(timeline.to_quarters(analysis.duration))
    table = NoteTable(np.empty(0, NOTE), timeline, end, title=analysis.title)
    return _Piece(table, analysis, recording=True)


@dataclass(frozen=True)
class _Job:
    piece: _Piece
    roman: bool
    replace: bool
    chord_track: bool

    def file(self, suffix: str) -> Written:
        if suffix in read.MIDI_SUFFIXES:
            written = self._midi()
            package = midi.wrapped if suffix == ".rmi" else None
        else:
            from chordpath_symbolic.writeback.xml_text import compressed

            written = self._musicxml()
            package = compressed if suffix == ".mxl" else None
        return (
            replaced(written, music=package(written.music, self.piece.data)) if package else written
        )

    def stream(self, source: "Stream[Any]") -> "Stream[Any]":
        from chordpath_symbolic.music21.files import through_music21
        from chordpath_symbolic.writeback.streams import annotate_stream

        changes = notated_changes(self.piece.analysis, self.piece.table)
        with through_music21("add these symbols"):
            return annotate_stream(source, changes, roman=self.roman, replace=self.replace)

    def _midi(self) -> Written:
        piece, table = self.piece, self.piece.table
        own = is_midi(piece.data)
        return midi.annotate_midi(
            midi.unwrapped(piece.data) if own else midi_bytes(table),
            table,
            exact_changes(piece.analysis, table),
            roman=self.roman,
            replace=self.replace,
            chord_track=self.chord_track or piece.recording,
        )

    def _musicxml(self) -> Written:
        from chordpath_symbolic.writeback.musicxml import Score, annotate_score

        piece = self.piece
        changes = notated_changes(piece.analysis, piece.table)
        if piece.stream is not None:
            from chordpath_symbolic.writeback.from_stream import annotate_export

            return annotate_export(piece.stream, changes, roman=self.roman, replace=self.replace)
        if (score := piece.score) is None:
            from chordpath_symbolic.writeback.engraving import engrave

            score = Score.read(engrave(piece.table, changes))
        return annotate_score(score, changes, roman=self.roman, replace=self.replace)
