"""From a recording, an array or a chroma table to an Analysis."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.analysis import Analysis
from chordpath_core.decoder import decode
from chordpath_core.errors import ChordpathError, naming
from chordpath_core.files import PathName
from chordpath_core.frames import Frames
from chordpath_core.model import Model, ModelSource, load_model
from chordpath_core.vocabulary import VocabularySource
from chordpath_plugin import chroma_csv
from chordpath_plugin.chroma_csv import ChromaStart
from chordpath_plugin.features import network_features
from chordpath_plugin.heard import Heard, usual_gain
from chordpath_plugin.listen import hear_file, hear_samples
from chordpath_plugin.nnls import DEFAULT_SETTINGS, ChromaSettings
from chordpath_plugin.rhythm import in_time

AudioSource = PathName | tuple[ArrayLike, float]

_TEXTBOOK_FRAMES = 2.0  # in one of ours; its chance of staying on a chord is for 46 ms


def analyze_audio(
    source: AudioSource,
    *,
    model: ModelSource = None,
    vocabulary: VocabularySource | None = None,
    settings: ChromaSettings = DEFAULT_SETTINGS,
    chroma_from: ChromaStart | None = None,
) -> Analysis:
    """The chords of an audio or video file, a chroma CSV, or `(samples, rate)`."""
    loaded = audio_model(model)
    heard = hear(source, settings=settings, chroma_from=chroma_from)
    if isinstance(source, tuple):
        return analyze_heard(heard, model=loaded, vocabulary=vocabulary)
    with naming(source):
        analysis = analyze_heard(heard, model=loaded, vocabulary=vocabulary)
    return replace(analysis, title=Path(source).stem, source=Path(source))


def hear(
    source: AudioSource,
    *,
    settings: ChromaSettings = DEFAULT_SETTINGS,
    chroma_from: ChromaStart | None = None,
) -> Heard:
    if isinstance(source, tuple):
        if len(source) != 2:
            raise ChordpathError("audio in memory must be a pair: (samples, rate)")
        return hear_samples(*source, settings)
    if Path(source).suffix.lower() in chroma_csv.SUFFIXES:
        return chroma_csv.read_chroma(source, chroma_from)
    return hear_file(source, settings)


def analyze_heard(
    heard: Heard, *, model: ModelSource = None, vocabulary: VocabularySource | None = None
) -> Analysis:
    """The chords of what a `Listener` heard, or of given chroma."""
    loaded = audio_model(model)
    analysis = decode(frames_for(heard, loaded), loaded, vocabulary)
    return replace(in_time(analysis, heard), tuning_hz=heard.tuning_hz)


def audio_model(source: ModelSource) -> Model:
    model = load_model(source, default="audio")
    if model.features == "notes":
        raise ChordpathError("the model reads MIDI and scores, not audio; choose an audio model")
    return model


def frames_for(heard: Heard, model: Model, *, repeats: bool = True) -> Frames:
    """What the decoder needs of a recording for this model."""
    if model.features == "chroma":
        weights = np.full(len(heard.times), _TEXTBOOK_FRAMES)
        return Frames(heard.edges, heard.chroma, heard.silent, weights=weights)
    bass, treble = heard.bass, heard.treble
    if heard.registers is None:  # made in another way, so perhaps on another scale
        gain = usual_gain(treble[~heard.silent].sum(axis=1))
        bass, treble = gain * bass, gain * treble
    features = network_features(bass, treble, heard.registers, repeats=repeats)
    return Frames(heard.edges, heard.treble, heard.silent, *features)
