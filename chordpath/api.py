"""`analyze`: any input to an Analysis, through the one front end that it needs. And `load`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, TypedDict, Unpack

from chordpath import sources
from chordpath.hints import KeySource, Metre, PinSource, UserHints, parse_hints
from chordpath.labels.exports import EXTENSIONS
from chordpath.result import Analysis, public
from chordpath_core.decoding.analysis import Segment, Transcription
from chordpath_core.decoding.hints import Per
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.model.model import Model, ModelSource, Shipped, load_model
from chordpath_core.model.transitions import TransitionMatrix
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import Vocabulary, VocabularySource, load_vocabulary
from chordpath_core.threads import one_thread
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.parts import Parts, select_parts
from chordpath_symbolic.read import Music

if TYPE_CHECKING:
    import mido
    from music21.stream import Stream
    from numpy.typing import ArrayLike

# pretty_midi's and symusic's objects are taken too, and are not named so as not to need them.
type Source = (
    PathName | bytes | BinaryIO | Stream[Any] | mido.MidiFile | ArrayLike | tuple[ArrayLike, float]
)

FILE_OPTIONS = ("model", "vocabulary", "transitions", "key", "pin")  # which may name a file


class Options(TypedDict, total=False):
    """The keywords of `analyze`, for the functions that pass them on."""

    model: ModelSource
    vocabulary: VocabularySource | None
    transitions: PathName | None
    chroma_from: Literal["A", "C"] | None
    chroma_settings: Mapping[str, float] | None
    key: KeySource | None
    tempo: float | None
    metre: Metre | None
    downbeat: float | str | None
    per: Per | None
    parts: Parts | None
    pin: PinSource | None
    time: str


def analyze(
    source: Source,
    *,
    model: ModelSource = None,
    vocabulary: VocabularySource | None = None,
    transitions: PathName | None = None,
    chroma_from: Literal["A", "C"] | None = None,
    chroma_settings: Mapping[str, float] | None = None,
    key: KeySource | None = None,
    tempo: float | None = None,
    metre: Metre | None = None,
    downbeat: float | str | None = None,
    per: Per | None = None,
    parts: Parts | None = None,
    pin: PinSource | None = None,
    time: str = "seconds",
) -> Analysis:
    """Find the chords, keys and Roman numerals of a piece.

    Parameters
    ----------
    source : path, bytes, binary file or music in memory
        A recording, video, MIDI file, score or chroma table; a music21 Stream; a mido,
        pretty_midi or symusic object; rows of start, end, MIDI pitch and perhaps velocity; or
        `(samples, rate)`.
    model : str or path, optional
        "textbook", "templates", "prefiltered", or a file made by `train`.
    vocabulary : str, path or list, optional
        The chords to choose among: "majmin", "sevenths", "full", "extended", a file, or a list of
        chords and qualities. By default, all that the model knows.
    transitions : path, optional
        A table of chord-to-chord probabilities, in place of the model's.
    chroma_from : {"A", "C"}, optional
        The first of 12 chroma values that have no header.
    chroma_settings : dict, optional
        How a recording's chroma is made, as in `{"local_tuning": True}`.
    key : str, Key or path, optional
        The key throughout, such as "A minor" or "D dorian", or a file of keys.
    tempo : float, optional
        Beats a minute of the felt beat, roughly: in 6/8, the dotted quarter.
    metre : str or (int, int), optional
        Such as "6/8".
    downbeat : float, optional
        The second at which some bar starts.
    per : {"bar", "half-bar", "beat"}, optional
        At most one chord in each.
    parts : str, int or list, optional
        The parts or tracks to analyse, by number from 1 or by name, as in "1,3".
    pin : path or list of (start, end, chord), optional
        Chords to hold as given. The rest is decoded around them.
    time : {"seconds", "quarters"}
        The unit of `pin` and of a file of keys, if they do not state their own.

    Returns
    -------
    Analysis

    Raises
    ------
    ChordpathError
        For input that cannot be used, and for a hint that cannot hold.

    Examples
    --------
    >>> import chordpath
    >>> analysis = chordpath.analyze("song.mid", vocabulary="majmin")
    >>> analysis.key.name, [segment.chord.name for segment in analysis.segments[:3]]
    ('Eb major', ['Eb', 'Bb', 'Cm'])
    """
    return analyzer(
        model=model,
        vocabulary=vocabulary,
        transitions=transitions,
        chroma_from=chroma_from,
        chroma_settings=chroma_settings,
        key=key,
        tempo=tempo,
        metre=metre,
        downbeat=downbeat,
        per=per,
        parts=parts,
        pin=pin,
        time=time,
    )(source)


def load(path: PathName) -> Analysis:
    """Read an analysis back from a file.

    Parameters
    ----------
    path : path
        JSON from `Analysis.write` or the command line, which restores the whole analysis but for
        the music and the decoder's arrays. Any other label file in seconds gives its chords, with
        its own keys or else the keys that they imply.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> import chordpath
    >>> chordpath.analyze("song.mid").write("song.json")
    >>> analysis = chordpath.load("song.json")
    >>> analysis.key.name, analysis.metre, analysis.segments[1].bar
    ('Eb major', (4, 4), 2)
    """
    from chordpath.labels.documents import restore
    from chordpath.labels.relabelling import corrections, relabelled

    if Path(path).suffix.lower() == EXTENSIONS["json"]:
        return public(restore(path))
    labels = corrections(path, "seconds")
    with errors_for_file(path):
        if labels.time != "seconds":
            raise ChordpathError("is in quarters, so it needs its music: use `with_labels`")
        if not labels.chords:
            raise ChordpathError("holds no chords")
        if labels.end <= 0:
            raise ChordpathError("none of its labels lasts any time")
    silence = Transcription((Segment(0.0, labels.end, NO_CHORD),))
    return public(relabelled(silence, replace(labels, is_lead_sheet=True)))


@dataclass(frozen=True, eq=False)
class Analyzer:
    """The options of `analyze` checked and with their files read, to be used on many pieces."""

    model: Model | None  # None for the shipped one that suits each input
    vocabulary: Vocabulary | None
    transitions: TransitionMatrix | None
    chroma_from: Literal["A", "C"] | None
    chroma_settings: Mapping[str, float]
    hints: UserHints
    parts: Parts | None
    time: str
    files: tuple[Path, ...]  # that the options name, and so that no output may replace

    def __call__(self, source: Source | NoteTable) -> Analysis:
        name = PurePath(sources.name_of(source).removeprefix(sources.STANDARD_INPUT))
        with sources.opened(source) as music:
            if isinstance(music, Music):
                result = self._notes(music.notes())
            else:
                result = self._audio(music)
                result = replace(result, title=result.title or name.stem)
        if isinstance(source, str | os.PathLike):
            return replace(result, source=Path(source).absolute())
        return replace(result, source_name=name.name)

    def _notes(self, table: NoteTable) -> Analysis:
        from chordpath_symbolic.analyze import analyze_notes
        from chordpath_symbolic.hinted_bars import with_hinted_bars

        table = select_parts(table, self.parts)
        model = self._model("score" if table.notated else "midi")
        counted = with_hinted_bars(table, self.hints.rest) if self.hints.needs_timeline else table
        hints = self.hints.in_seconds(counted.timeline)
        result = analyze_notes(table, model=model, vocabulary=self.vocabulary, hints=hints)
        return self._checked(result, has_symbols=table.has_symbols)

    def with_pins(self, chords: Spans[Chord], time: str) -> Analyzer:
        """The same options, with a lead sheet's chords held, in their keys unless one is given."""
        from chordpath.labels.timed import Labels
        from chordpath_symbolic.writeback.lead_sheets import keys_of_symbols

        pins = Labels("the pinned chords", chords, time=time, time_is_stated=True)
        hints = replace(self.hints, pins=pins, pins_may_overrun=True)
        if not (hints.keys or hints.rest.keys) and (keys := keys_of_symbols(chords)):
            hints = replace(hints, keys=replace(pins, chords=None, keys=keys, has_scales=True))
        return replace(self, hints=hints)

    def labelled(self, source: Source | NoteTable, path: PathName) -> Analysis:
        """The piece with the chords and keys of a label file, or with a score's own symbols."""
        from chordpath.labels.relabelling import corrections, relabelled

        labels = corrections(path, self.time)  # first, so that a fault in it shows at once
        return public(relabelled(self(source), labels))

    @one_thread()
    def _audio(self, source: Any) -> Analysis:
        from chordpath_plugin.analyze import analyze_audio
        from chordpath_plugin.features.nnls import ChromaSettings

        if self.parts is not None:
            raise ChordpathError("a recording has no parts to choose among")
        result = analyze_audio(
            source,
            model=self._model("audio"),
            vocabulary=self.vocabulary,
            settings=ChromaSettings.of(self.chroma_settings),
            chroma_from=self.chroma_from,
            hints=self.hints.rest,
            counted=self.hints.in_seconds,
        )
        return self._checked(result)

    def _checked(self, result: Transcription, **changes: object) -> Analysis:
        self.hints.check(result)
        if pins := self.hints.in_seconds(result.timeline).pins:
            from chordpath.labels.relabelling import marked_as_given

            result = marked_as_given(result, pins)
        return public(result, key_is_given=bool(self.hints.keys or self.hints.rest.keys), **changes)

    def _model(self, default: Shipped) -> Model | None:
        if self.transitions is None:
            return self.model
        return load_model(self.model, default).with_transitions(self.transitions)


def analyzer(**options: Unpack[Options]) -> Analyzer:
    """From the keywords of `analyze`."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    model, vocabulary = options.get("model"), options.get("vocabulary")
    transitions, time = options.get("transitions"), options.get("time", "seconds")
    named = [options.get(option) for option in FILE_OPTIONS]
    return Analyzer(
        None if model is None or model == "default" else load_model(model),
        None if vocabulary is None else load_vocabulary(vocabulary),
        None if transitions is None else _transitions(transitions),
        options.get("chroma_from"),
        options.get("chroma_settings") or {},
        parse_hints(
            key=options.get("key"),
            tempo=options.get("tempo"),
            metre=options.get("metre"),
            downbeat=options.get("downbeat"),
            per=options.get("per"),
            pin=options.get("pin"),
            time=time,
        ),
        options.get("parts"),
        time,
        tuple(Path(name) for name in named if isinstance(name, str | os.PathLike)),
    )


def _transitions(path: PathName) -> TransitionMatrix:
    from chordpath_core.model.transition_tables import read_transitions

    return read_transitions(path)
