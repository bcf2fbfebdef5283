"""`annotate`: the music back, with its chords written in."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Unpack, overload

from chordpath import api, sources
from chordpath.overwrite import write_result
from chordpath.result import Analysis
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.spans import Spans
from chordpath_symbolic import read
from chordpath_symbolic.objects import is_midi_file, is_stream
from chordpath_symbolic.writeback.changes import Additions, Written
from chordpath_symbolic.writeback.original import Original


class Counts(NamedTuple):
    """The chord symbols that were written, and those that were there already and stay."""

    added: int
    kept: int


class Options(api.Options, total=False):
    roman: bool
    replace: bool
    fill: bool
    labels: PathName | None
    chord_track: bool
    force: bool


@overload
def annotate(
    source: PathName | bytes | tuple[Any, float], output: PathName, **options: Unpack[Options]
) -> Counts: ...
@overload
def annotate[Music](
    source: Music, output: PathName | None = None, **options: Unpack[Options]
) -> Music: ...
def annotate(
    source: Any,
    output: PathName | None = None,
    *,
    roman: bool = False,
    replace: bool = False,
    fill: bool = False,
    labels: PathName | None = None,
    chord_track: bool = False,
    force: bool = False,
    **options: Unpack[api.Options],
) -> Any:
    """Write chord symbols into a copy of the music, changing nothing else.

    Symbols that are there already stay, and each lasts until the next. Keys and numerals follow
    them.

    Parameters
    ----------
    source
        Anything that `analyze` takes. A recording can only become MIDI.
    output : path, optional
        A MusicXML or MIDI file, as its extension says. Only a music21 Stream and a
        `mido.MidiFile` can do without one.
    roman : bool
        Add keys and Roman numerals.
    replace : bool
        Swap the symbols that are there already for ours.
    fill : bool
        Add symbols to every bar that has none, and not only before the first.
    labels : path, optional
        A label file whose chords are written instead of the analysis.
    chord_track : bool
        Add a MIDI track that plays the chords.
    force : bool
        Replace an `output` that is there already. The source itself is never replaced.
    **options
        Those of `analyze`, such as `key`, `per`, `time` and `vocabulary`.

    Returns
    -------
    Stream or MidiFile or Counts
        A new one for a Stream or a `mido.MidiFile`. Otherwise the counts `added` and `kept`.

    Raises
    ------
    ChordpathError
        If the source cannot be used, or the output cannot be written.

    Examples
    --------
    >>> import chordpath
    >>> from music21 import chord, stream
    >>> bars = [chord.Chord(notes, type="whole") for notes in ("G2 B3 D4 F4", "C3 G3 E4")]
    >>> annotated = chordpath.annotate(stream.Stream(bars), key="C major")
    >>> [symbol.figure for symbol in annotated["ChordSymbol"]]
    ['G7', 'C']
    """
    suffix = None if output is None else output_suffix(output, chord_track=chord_track)
    if suffix is None and not (is_stream(source) or is_midi_file(source)):
        raise ChordpathError("annotate needs an output file, or a music21 Stream or mido.MidiFile")
    additions = Additions(roman=roman, replace=replace, fill=fill, chord_track=chord_track)
    job = Job(source, api.analyzer(**options), additions, labels)
    result, written = job.run(suffix)
    if output is not None and written:
        write_result(output, written.music, inputs=job.inputs, force=force)
    return Counts(written.added, written.kept) if result is None and written else result


def register() -> None:
    """Teach music21's `Stream.write` and `Stream.show` the output formats of `analyze`.

    Their keywords are those of `analyze`. RomanText is `chordpath-rntxt`, since `rntxt` is
    music21's own writer.

    Examples
    --------
    >>> import chordpath
    >>> from music21 import chord, stream
    >>> chordpath.register()
    >>> music = stream.Stream([chord.Chord("C3 E4 G4", type="whole")])
    >>> music.write("lab", "chords.lab").read_text().split()[-1]
    'C:maj'
    """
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
class Job:
    """One source to annotate. It writes no file, since Python and the command differ in that."""

    source: Any
    analyzer: api.Analyzer
    additions: Additions
    labels: PathName | None

    @property
    def inputs(self) -> list[object]:
        """The files that the output must not replace."""
        return [sources.name_of(self.source), self.labels, *self.analyzer.files]

    def run(self, suffix: str | None) -> tuple[Any, Written | None]:
        """A new Stream or MidiFile if the source is one, and a file's contents if `suffix`."""
        source = self.source
        with sources.opened(source) as music:
            if isinstance(music, read.Music):
                original = Original.of(music)
                analysis = self._analysis(self._with_symbols(original), original.table)
            else:
                analysis = self._analysis(self.analyzer, music)
                original = Original.of_recording(analysis)
            written = original.file(analysis, suffix, self.additions) if suffix else None
            if is_stream(source):
                return original.annotated_stream(analysis, self.additions), written
            if is_midi_file(source):
                data = io.BytesIO(original.file(analysis, ".mid", self.additions).music)
                return type(source)(file=data, charset=source.charset, clip=source.clip), written
            return None, written

    def _analysis(self, analyzer: api.Analyzer, music: Any) -> Analysis:
        return analyzer(music) if self.labels is None else analyzer.labelled(music, self.labels)

    def _with_symbols(self, original: Original) -> api.Analyzer:
        """With a lead sheet's own chords pinned, so that its key is theirs and not its melody's."""
        if self.additions.replace or not (held := original.held_chords(fill=self.additions.fill)):
            return self.analyzer
        pins = self.analyzer.hints.pins
        if own := pins and pins.in_unit("quarters", original.table.timeline).chords:
            both: Spans[tuple[Chord | None, Chord | None]]
            both = held.between(0, original.table.end).paired(own)
            held = both.mapped(lambda pair: pair[0] or pair[1])
        return self.analyzer.with_pins(held, "quarters")
