"""One run of the plugin: a host's parameters and samples in, features out."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.decoding.hints import Hints
from chordpath_core.errors import ChordpathError
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import load_vocabulary
from chordpath_plugin.analyze import analyze_features, audio_model
from chordpath_plugin.features.extractor import FeatureExtractor, resampled
from chordpath_plugin.features.nnls import ChromaSettings
from chordpath_plugin.features.spectrum import RATE
from chordpath_plugin.io.samples import checked_rate
from chordpath_plugin.vamp.channel import Setup
from chordpath_plugin.vamp.descriptors import AUTOMATIC, OWN_MODEL, OWN_VOCABULARY, PARAMETERS
from chordpath_plugin.vamp.outputs import Features, features_of

_BY_IDENTIFIER = {parameter.identifier: parameter for parameter in PARAMETERS}
# Natural logarithms for each unit of `boostn`: at 1, "no chord" is about 200 times as likely.
_BOOST_SCALE = 6.0


class Run:
    """Own models and vocabularies are looked for in `folder`."""

    def __init__(self, setup: Setup, folder: Path) -> None:
        self._values = values = _checked(setup.parameters)
        self._model = audio_model(_chosen("model", values, folder))
        vocabulary = _chosen("vocabulary", values, folder)
        self._vocabulary = None if vocabulary is None else load_vocabulary(vocabulary)
        settings = ChromaSettings(
            use_nnls=bool(round(values["useNNLS"])),
            roll_on=values["rollon"],
            local_tuning=bool(round(values["tuningmode"])),
            whitening=values["whitening"],
            spectral_shape=values["s"],
        )
        plain = self._model.features == "chroma"
        self._extractor = FeatureExtractor(RATE, settings, plain=plain)
        self._setup, self._hints = setup, _hints(values)
        self._rate, self._empty = checked_rate(setup.rate), True

    def mono(self, chunks: Iterable[Floats]) -> Generator[Floats]:
        """The host's (channels, samples) chunks as `feed` takes them."""
        return resampled((samples, self._rate) for samples in _unpadded(chunks, self._setup))

    def feed(self, samples: Floats) -> None:
        self._extractor.feed(samples)
        self._empty &= not len(samples)

    def finish(self) -> dict[str, Features]:
        if self._empty:
            return {}
        features = self._extractor.finish()
        boost = self._values["boostn"] - _BY_IDENTIFIER["boostn"].default
        model = self._model.with_decoding(no_chord_bias=_BOOST_SCALE * boost)
        analysis = analyze_features(
            features, model=model, vocabulary=self._vocabulary, hints=self._hints
        )
        return features_of(analysis, features, harte=bool(round(self._values["usehartesyntax"])))


def _unpadded(chunks: Iterable[Floats], setup: Setup) -> Iterator[Floats]:
    """Hosts pad the audio with up to a block of zeros, without saying how many."""

    def silence(count: int) -> Iterator[Floats]:
        if count > 0:
            yield np.broadcast_to(np.float32(0), (setup.channels, count))

    zeros = 0  # frames of digital silence, held back in case they are that padding
    for samples in chunks:
        end = samples.shape[1]
        if not samples[:, -1].any():
            end = np.flatnonzero(samples.any(axis=0)).max(initial=-1) + 1
        if end:
            yield from silence(zeros)
            yield samples[:, :end]
            zeros = 0
        zeros += samples.shape[1] - end
    yield from silence(zeros - setup.block)


def _checked(parameters: Sequence[float]) -> dict[str, float]:
    values = {}
    for parameter, single in zip(PARAMETERS, parameters, strict=True):
        values[parameter.identifier] = value = round(single, 6)  # 0.7 comes as 0.699999988
        if not parameter.lowest <= value <= parameter.highest:
            raise ChordpathError(
                f"{parameter.identifier} is {value:g}; "
                f"it must be from {parameter.lowest} to {parameter.highest}"
            )
    return values


def _hints(values: dict[str, float]) -> Hints:
    key, metre = _choice("key", values), _choice("metre", values)
    count, _, unit = metre.partition("/")
    return Hints(
        keys=None if key == AUTOMATIC else Spans(np.array([0, np.inf]), [Key.parse(key)]),
        tempo_bpm=values["tempo"] or None,
        metre=None if metre == AUTOMATIC else (int(count), int(unit)),
    )


def _choice(identifier: str, values: dict[str, float]) -> str:
    return _BY_IDENTIFIER[identifier].choices[round(values[identifier])]


def _chosen(identifier: str, values: dict[str, float], folder: Path) -> str | Path | None:
    name = _choice(identifier, values)
    if name not in (OWN_MODEL, OWN_VOCABULARY):
        return None if name == "default" else name
    if not (folder / name).exists():
        raise ChordpathError(f"to use your own {identifier}, save it as {folder / name}")
    return folder / name
