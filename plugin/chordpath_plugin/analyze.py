"""From a recording, an array or a chroma table to a Transcription."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.decoding.analysis import Transcription
from chordpath_core.decoding.decoder import decode_evidence, frame_change
from chordpath_core.decoding.hints import NO_HINTS, Hints
from chordpath_core.decoding.scoring import score
from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import PathName
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Model, ModelSource, load_model
from chordpath_core.theory.timeline import Timeline
from chordpath_core.theory.vocabulary import VocabularySource, load_vocabulary
from chordpath_plugin.features import chroma_csv
from chordpath_plugin.features.audio_features import AudioFeatures
from chordpath_plugin.features.chroma_csv import ChromaStart
from chordpath_plugin.features.extractor import features_of_file, features_of_samples
from chordpath_plugin.features.network_input import network_features
from chordpath_plugin.features.nnls import DEFAULT_SETTINGS, ChromaSettings
from chordpath_plugin.rhythm.tracking import track_rhythm

AudioSource = PathName | BinaryIO | tuple[ArrayLike, float]
Counted = Callable[[Timeline | None], Hints]  # the hints again, once quarters have their seconds

_TEXTBOOK_FRAMES = 2.0  # in one of ours; its chance of staying on a chord is for 46 ms


def analyze_audio(
    source: AudioSource,
    *,
    model: ModelSource = None,
    vocabulary: VocabularySource | None = None,
    settings: ChromaSettings = DEFAULT_SETTINGS,
    chroma_from: ChromaStart | None = None,
    hints: Hints = NO_HINTS,
    counted: Counted | None = None,
) -> Transcription:
    """The chords of an audio or video file, a chroma CSV, or `(samples, rate)`."""
    loaded = audio_model(model)
    plain = loaded.features == "chroma"
    return analyze_features(  # which can free parts of the features only if no name here holds them
        extract_features(source, settings=settings, chroma_from=chroma_from, plain=plain),
        model=loaded,
        vocabulary=vocabulary,
        hints=hints,
        counted=counted,
    )


def extract_features(
    source: AudioSource,
    *,
    settings: ChromaSettings = DEFAULT_SETTINGS,
    chroma_from: ChromaStart | None = None,
    plain: bool = True,
) -> AudioFeatures:
    """Without `plain`, a recording gets no plain chroma, which networks do not read."""
    if isinstance(source, tuple):
        if len(source) != 2:
            raise ChordpathError("audio in memory must be a pair: (samples, rate)")
        return features_of_samples(*source, settings, plain=plain)
    name = source if isinstance(source, str | os.PathLike) else str(getattr(source, "name", ""))
    if Path(name).suffix.lower() in chroma_csv.SUFFIXES:
        return chroma_csv.read_chroma(source, chroma_from)
    return features_of_file(source, settings, plain=plain)


def analyze_features(
    features: AudioFeatures,
    *,
    model: ModelSource = None,
    vocabulary: VocabularySource | None = None,
    hints: Hints = NO_HINTS,
    counted: Counted | None = None,
) -> Transcription:
    """The chords of what a `FeatureExtractor` gives, or of given chroma."""
    loaded = audio_model(model)
    frames = frames_for(features, loaded)
    features = replace(features, registers=None)  # 43 MB an hour
    evidence = score(frames, loaded, None if vocabulary is None else load_vocabulary(vocabulary))
    frames = replace(frames, network_input=None)  # 58 MB an hour
    rhythm = track_rhythm(features, frame_change(evidence, frames), hints)
    frames = replace(frames, timeline=rhythm.timeline)
    hints = counted(rhythm.timeline) if counted else hints
    analysis = decode_evidence(evidence, frames, loaded, hints, rhythm.change_times)
    return replace(analysis, tuning_hz=features.tuning_hz, title=features.title)


def audio_model(source: ModelSource) -> Model:
    model = load_model(source, default="audio")
    if model.features == "notes":
        raise ChordpathError("the model reads MIDI and scores, not audio; choose an audio model")
    return model


def frames_for(features: AudioFeatures, model: Model, *, latest: int | None = None) -> Frames:
    """What the decoder needs of a recording for this model, or of a stream's `latest` frames."""
    context = 0 if latest is None else len(features.times) - latest
    edges, silent = features.edges[context:], features.silent[context:]
    if model.features == "chroma":
        assert features.chroma is not None
        weights = np.full(len(silent), _TEXTBOOK_FRAMES)
        return Frames(edges, features.chroma[context:], silent, weights=weights)
    bass, treble = features.gain * features.bass, features.gain * features.treble
    given = network_features(bass, treble, features.registers, repeats=not latest, context=context)
    return Frames(edges, features.treble[context:], silent, given)
