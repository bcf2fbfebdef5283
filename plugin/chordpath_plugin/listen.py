"""Samples in, chroma and onsets out: the one stream behind files, arrays and Vamp hosts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Bools, Floats
from chordpath_core.errors import naming
from chordpath_core.files import PathName
from chordpath_core.limits import check_duration
from chordpath_plugin import spectrum
from chordpath_plugin.decode import read_blocks
from chordpath_plugin.nnls import ChromaSettings, nnls_chroma
from chordpath_plugin.samples import MonoStream, by_channel
from chordpath_plugin.spectrum import HOP, RATE, WINDOW, Framer

DEFAULT_SETTINGS = ChromaSettings()


@dataclass(frozen=True, eq=False)
class Heard:
    times: Floats
    bass: Floats
    treble: Floats
    silent: Bools
    tuning_hz: float | None
    duration: float


class Listener:
    def __init__(self, rate: float, settings: ChromaSettings = DEFAULT_SETTINGS) -> None:
        self._settings = settings
        self._mono = MonoStream(rate)
        self._framer = Framer(WINDOW, HOP)
        self._seconds = 0.0
        self._log_spectra: list[Floats] = []
        self._levels: list[Floats] = []

    def feed(self, samples: ArrayLike) -> None:
        block = np.atleast_2d(samples)
        self._seconds += block.shape[1] / self._mono.rate
        check_duration(self._seconds)
        step = 3 * self._mono.rate
        for start in range(0, block.shape[1], step):
            self._take(self._framer.feed(self._mono.feed(block[:, start : start + step])))

    def _take(self, frames: Floats) -> None:
        spectra = spectrum.magnitudes(frames)
        self._levels.append(spectrum.levels(spectra))
        self._log_spectra.append(spectrum.log_spectrum(spectra, self._settings.roll_on))

    def finish(self) -> Heard:
        self._take(self._framer.feed(self._mono.finish()))
        self._take(self._framer.finish())
        levels, logs = np.concatenate(self._levels), np.concatenate(self._log_spectra)
        sharp = spectrum.semitones_sharp(spectrum.tuning_phasors(logs).sum())
        bass, treble = nnls_chroma(spectrum.retuned(logs, sharp), self._settings)
        loud = np.sort(levels)[-1 - min(20, len(levels) // 4)]
        times = np.arange(len(levels)) * (HOP / RATE)
        tuning_hz = float(spectrum.pitch_hz(69 + sharp))
        return Heard(times, bass, treble, levels <= loud * 1e-3, tuning_hz, self._seconds)


def hear_samples(
    samples: ArrayLike, rate: float, settings: ChromaSettings = DEFAULT_SETTINGS
) -> Heard:
    listener = Listener(rate, settings)
    listener.feed(by_channel(samples))
    return listener.finish()


def hear_file(path: PathName, settings: ChromaSettings = DEFAULT_SETTINGS) -> Heard:
    with naming(path):
        listener = None
        for samples, rate in read_blocks(path):
            listener = listener or Listener(rate, settings)
            listener.feed(samples)
        assert listener
        return listener.finish()
