"""Samples in, chroma and onsets out: the one stream behind files, arrays and Vamp hosts."""

import os
from collections.abc import Generator
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from itertools import groupby
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Floats, running_mean
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.io.limits import check_duration
from chordpath_core.memory import keep_freed_memory
from chordpath_plugin.features import nnls, onsets, spectrum
from chordpath_plugin.features.audio_features import AudioFeatures, silent_frames, usual_gain
from chordpath_plugin.features.nnls import DEFAULT_SETTINGS, ChromaSettings
from chordpath_plugin.features.registers import CHANNELS, by_register, levelled
from chordpath_plugin.features.spectrum import FRAME_SECONDS, HOP, LOG_BINS, RATE, WINDOW, Framer
from chordpath_plugin.features.stft_chroma import PROFILE_STEPS, octave_profile, stft_chroma
from chordpath_plugin.io.decode import Block, read_blocks
from chordpath_plugin.io.prefetch import prefetched
from chordpath_plugin.io.samples import MonoStream, by_channel

_BLOCK_SECONDS = 6  # worked on at once: few enough that their spectra stay in the cache
_FRAMES_AT_ONCE = 256  # likewise for the much smaller log spectra
_USUAL_LEVEL = 0.1  # of the loudest frame of a recording that peaks near full scale
_LOCAL_TUNING_REACH = round(10 / FRAME_SECONDS)  # long enough that vibrato and slides cancel
_KNEE = 0.03  # of a frame's level: about where the textbook's log(1 + 0.1 x) bends at a usual gain


@dataclass(frozen=True, eq=False)
class Spectra:
    """What is kept of a block of frames until the tuning is known."""

    log_spectra: Floats  # (frames, LOG_BINS)
    profiles: Floats  # (frames, 60) for plain chroma, or else (frames, 0)
    levels: Floats  # (frames,)

    @classmethod
    def of(cls, frames: Floats, settings: ChromaSettings, *, plain: bool) -> Spectra:
        """From (frames, WINDOW) samples at RATE."""
        magnitudes = spectrum.magnitudes(frames)
        levels = spectrum.levels(magnitudes)
        knees = np.where(levels > 0, _KNEE * levels, np.inf)
        return cls(
            spectrum.log_spectrum(magnitudes, settings.roll_on),
            octave_profile(magnitudes, RATE / WINDOW, knees) if plain else magnitudes[:, :0],
            levels,
        )


class FeatureExtractor:
    """Takes a recording block by block. Neither the blocks' sizes nor the gain matters.

    Without `plain` it leaves out the plain chroma, which is a tenth of the work.
    """

    def __init__(
        self, rate: float, settings: ChromaSettings = DEFAULT_SETTINGS, *, plain: bool = True
    ) -> None:
        keep_freed_memory()
        self._settings, self._plain = settings, plain
        self._mono = MonoStream(rate, RATE)
        self._seconds = 0.0
        self._waiting: list[np.ndarray] = []  # blocks too small to be worth working on alone
        self._waiting_samples = 0
        self._framer = Framer(WINDOW, HOP)
        self._onset_stream = onsets.OnsetStream()
        # One buffer that grows goes back to the system whole, which many small arrays would not.
        self._spectra, self._onsets = bytearray(), bytearray()

    def feed(self, samples: ArrayLike) -> None:
        """Take the next (channels, samples) or (samples,), as integers or floats."""
        block = np.atleast_2d(samples)
        if not block.size:
            return
        self._seconds += block.shape[1] / self._mono.rate
        check_duration(self._seconds)
        step = round(_BLOCK_SECONDS * self._mono.rate)
        for start in range(0, block.shape[1], step):
            self._waiting.append(self._mono.feed(block[:, start : start + step]))
            self._waiting_samples += len(self._waiting[-1])
            if self._waiting_samples >= _BLOCK_SECONDS * RATE / 2:
                self._work()

    def finish(self) -> AudioFeatures:
        """End the recording. An extractor serves only one."""
        if not self._seconds:
            raise ChordpathError("holds no audio")
        self._waiting.append(self._mono.finish())
        self._work()
        self._keep(self._framer.finish())
        columns = LOG_BINS + PROFILE_STEPS * self._plain + 1
        rows = np.frombuffer(self._spectra, np.float32).reshape(-1, columns)
        spectra = Spectra(rows[:, :LOG_BINS], rows[:, LOG_BINS:-1], rows[:, -1].copy())
        flux = np.frombuffer(self._onsets, np.float32).reshape(-1, onsets.CHANNELS)
        self._spectra = bytearray()
        return _features(spectra, flux, self._seconds, self._settings)

    def _work(self) -> None:
        mono = np.concatenate(self._waiting)
        self._waiting, self._waiting_samples = [], 0
        self._keep(self._framer.feed(mono))
        self._onsets += self._onset_stream.feed(mono).tobytes()

    def _keep(self, frames: Floats) -> None:
        new = Spectra.of(frames, self._settings, plain=self._plain)
        columns = [new.log_spectra, new.profiles, new.levels[:, None]]
        self._spectra += np.hstack(columns, dtype=np.float32).tobytes()


def features_of_samples(
    samples: ArrayLike,
    rate: float,
    settings: ChromaSettings = DEFAULT_SETTINGS,
    *,
    plain: bool = True,
) -> AudioFeatures:
    """From a whole recording in an array, with its channels along either axis."""
    extractor = FeatureExtractor(rate, settings, plain=plain)
    extractor.feed(by_channel(samples))
    return extractor.finish()


def features_of_file(
    source: PathName | BinaryIO, settings: ChromaSettings = DEFAULT_SETTINGS, *, plain: bool = True
) -> AudioFeatures:
    """From an audio or video file, by name or open. Other threads decode and resample it."""
    titles, extractor = [""], FeatureExtractor(RATE, settings, plain=plain)
    named = errors_for_file(source) if isinstance(source, str | os.PathLike) else nullcontext()
    decoded = prefetched(read_blocks(source, titles.append))
    with named, closing(resampled(decoded)) as blocks:
        for samples in blocks:
            extractor.feed(samples)
        return replace(extractor.finish(), title=titles[-1])


def resampled(blocks: Generator[Block]) -> Generator[Floats]:
    """One channel at RATE, made ahead by another thread."""
    return prefetched(_at_one_rate(blocks))


def _at_one_rate(blocks: Generator[Block]) -> Generator[Floats]:
    """Files joined end to end can change their rate on the way."""
    with closing(blocks):
        for rate, run in groupby(blocks, lambda block: block[1]):
            mono = MonoStream(rate, RATE)
            step = _BLOCK_SECONDS * mono.rate  # a long silence comes as one block
            for samples, _ in run:
                for start in range(0, samples.shape[1], step):
                    yield mono.feed(samples[:, start : start + step])
            yield mono.finish()


def _features(
    spectra: Spectra, flux: Floats, seconds: float, settings: ChromaSettings
) -> AudioFeatures:
    levels = spectra.levels
    blocks = [slice(row, row + _FRAMES_AT_ONCE) for row in range(0, len(levels), _FRAMES_AT_ONCE)]
    phasors = np.concatenate([spectrum.tuning_phasors(spectra.log_spectra[b]) for b in blocks])
    sharp = spectrum.semitones_sharp(phasors.sum())
    tunings = _local_tunings(phasors) if settings.local_tuning else np.full(len(levels), sharp)
    # Without full whitening the chroma would follow the gain.
    gain = _USUAL_LEVEL / levels.max() if levels.any() else 1
    bass, treble = np.zeros((2, len(levels), 12), np.float32)
    registers = np.zeros((len(levels), 12, CHANNELS), np.float32)
    for rows in blocks:
        tuned = spectrum.retuned(spectra.log_spectra[rows] * gain, tunings[rows])
        bass[rows], treble[rows], registers[rows] = pitch_classes(tuned, settings)
    plain = None
    if spectra.profiles.size:
        plain = np.concatenate([stft_chroma(spectra.profiles[b], tunings[b]) for b in blocks])
    tuning_hz = float(spectrum.pitch_hz(69 + sharp)) if levels.any() else None
    times = np.arange(len(levels)) * FRAME_SECONDS
    features = AudioFeatures(
        times, bass, treble, silent_frames(levels), tuning_hz, seconds, plain, flux
    )
    if settings.use_nnls and settings.whitening == 1:  # the scale that a network knows
        return replace(features, registers=levelled(registers, in_place=True))
    return replace(features, gain=usual_gain(treble[~features.silent].sum(axis=1)))


def pitch_classes(tuned: Floats, settings: ChromaSettings) -> tuple[Floats, Floats, Floats]:
    """Bass chroma, treble chroma and registers, of (frames, LOG_BINS) tuned spectra."""
    peaks = nnls.whitened(tuned, settings.whitening)
    shape = settings.spectral_shape
    notes = nnls.transcribed(peaks, shape) if settings.use_nnls else nnls.semitones(peaks)
    return *nnls.nnls_chroma(notes), by_register(tuned, peaks, notes)


def _local_tunings(phasors: spectrum.Phasors) -> Floats:
    """Each frame's tuning, within half a semitone of the whole recording's."""
    whole = phasors.sum()
    relative = phasors * np.exp(-1j * np.angle(whole))
    real, imaginary = running_mean(np.c_[relative.real, relative.imag], _LOCAL_TUNING_REACH).T
    return spectrum.semitones_sharp(whole) + spectrum.semitones_sharp(real + 1j * imaginary)
