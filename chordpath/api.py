"""`analyze`: any input to an Analysis, through the one front end that it needs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from chordpath.result import Analysis, public
from chordpath_core.decoding import analysis as core
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.model.model import Model, ModelSource, Shipped, load_model
from chordpath_core.model.transition_tables import read_transitions
from chordpath_core.model.transitions import TransitionMatrix
from chordpath_core.theory.vocabulary import Vocabulary, VocabularySource, load_vocabulary
from chordpath_core.threads import one_thread
from chordpath_symbolic import read
from chordpath_symbolic.midi.smf import is_midi

if TYPE_CHECKING:
    import mido
    from music21.stream import Stream
    from numpy.typing import ArrayLike

Source: TypeAlias = "PathName | Stream[Any] | mido.MidiFile | tuple[ArrayLike, float]"

_SIGNATURE_BYTES = 12  # enough to tell MIDI in a RIFF wrapper from WAV
# Files that people try, and that would otherwise be reported as damaged audio.
_PROGRAMS = {
    "MuseScore": (".mscz", ".mscx"),
    "Sibelius": (".sib",),
    "Finale": (".mus", ".musx"),
    "Dorico": (".dorico",),
    "Guitar Pro": (".gp", ".gp3", ".gp4", ".gp5", ".gpx"),
}
_NOT_MUSIC = {
    **{
        suffix: f"is a {program} file; export it from there as MusicXML"
        for program, suffixes in _PROGRAMS.items()
        for suffix in suffixes
    },
    **dict.fromkeys((".pdf", ".png", ".jpg", ".jpeg"), "is a picture; a score must be MusicXML"),
    **dict.fromkeys((".lab", ".jams", ".rntxt"), "holds labels, not the music itself"),
}


def analyze(
    source: Source,
    *,
    model: ModelSource = None,
    vocabulary: VocabularySource | None = None,
    transitions: PathName | None = None,
    chroma_from: Literal["A", "C"] | None = None,
    chroma_settings: Mapping[str, float] | None = None,
) -> Analysis:
    """The chords, keys and Roman numerals of a piece.

    `source` is the path of a recording, video, MIDI file, score or chroma CSV, or a music21
    Stream, a `mido.MidiFile` or `(samples, rate)`. `model` is a name or a file. `vocabulary` is
    "majmin", "sevenths", "full", a file or a list of chords. `transitions` is a CSV file that
    replaces the model's own. `chroma_from` is "A" or "C", the first of 12 unnamed chroma values.
    `chroma_settings` changes how a recording's chroma is made, as in `{"local_tuning": True}`.

    Raises ChordpathError for input that cannot be used.
    """
    return analyzer(
        model=model,
        vocabulary=vocabulary,
        transitions=transitions,
        chroma_from=chroma_from,
        chroma_settings=chroma_settings,
    )(source)


@dataclass(frozen=True, eq=False)
class Analyzer:
    """The options of `analyze` with their files read, to be used on many pieces."""

    model: Model | None  # None for the shipped one that suits each input
    vocabulary: Vocabulary | None
    transitions: TransitionMatrix | None
    chroma_from: Literal["A", "C"] | None
    chroma_settings: Mapping[str, float]

    def __call__(self, source: Source) -> Analysis:
        if isinstance(source, str | os.PathLike):
            path = Path(source)
            with errors_for_file(source):
                result = (
                    self._notes(source) if holds_notes(path) else self._audio(_recording(source))
                )
            return public(result, source=path.absolute())
        if isinstance(source, tuple | list) and len(source) == 2 and _are_samples(source[0]):
            return public(self._audio(tuple(source)))
        if read.is_stream(source) or read.is_midi_file(source):
            return public(self._notes(source))
        raise ChordpathError(
            f"cannot analyse a {type(source).__name__}; give a path, a music21 Stream, "
            "a mido.MidiFile or (samples, rate)"
            + ("; its .stream() is a Stream" if hasattr(source, "stream") else "")
        )

    def _notes(self, source: object) -> core.Analysis:
        from chordpath_symbolic.analyze import analyze_notes

        table = read.read_notes(source)
        model = self._model("score" if table.notated else "midi")
        return analyze_notes(table, model=model, vocabulary=self.vocabulary)

    @one_thread()
    def _audio(self, source: Any) -> core.Analysis:
        from chordpath_plugin.analyze import analyze_audio
        from chordpath_plugin.features.nnls import ChromaSettings

        return analyze_audio(
            source,
            model=self._model("audio"),
            vocabulary=self.vocabulary,
            settings=ChromaSettings.of(self.chroma_settings),
            chroma_from=self.chroma_from,
        )

    def _model(self, default: Shipped) -> Model | None:
        if self.transitions is None:
            return self.model
        return load_model(self.model, default).with_transitions(self.transitions)


def analyzer(
    *,
    model: ModelSource = None,
    vocabulary: VocabularySource | None = None,
    transitions: PathName | None = None,
    chroma_from: Literal["A", "C"] | None = None,
    chroma_settings: Mapping[str, float] | None = None,
) -> Analyzer:
    return Analyzer(
        None if model is None or model == "default" else load_model(model),
        None if vocabulary is None else load_vocabulary(vocabulary),
        None if transitions is None else read_transitions(transitions),
        chroma_from,
        chroma_settings or {},
    )


def _are_samples(first: object) -> bool:
    """Whether a pair can be samples and their rate, rather than two files, Streams or chords."""
    return not (isinstance(first, str | os.PathLike) or hasattr(first, "quarterLength"))


def _recording(path: PathName) -> PathName:
    """A path that holds no notes, unless it plainly holds no sound either."""
    if Path(path).is_dir():
        raise ChordpathError("is a folder; only the command `chordpath analyze` takes those")
    if Path(path).is_file() and (cause := _NOT_MUSIC.get(Path(path).suffix.lower())):
        raise ChordpathError(cause)
    return path


def holds_notes(path: Path) -> bool:
    """Whether a file is a score by its suffix, or MIDI by its suffix or its first bytes."""
    if path.suffix.lower() in read.SUFFIXES:
        return True
    if not path.is_file():  # looking into a pipe would use up its first bytes
        return False
    with path.open("rb") as file:
        return is_midi(file.read(_SIGNATURE_BYTES))
