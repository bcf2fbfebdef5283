"""Features of a stream that has no end: as soon as they can be known, and only the recent ones."""

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_plugin.features import spectrum
from chordpath_plugin.features.audio_features import AudioFeatures, silent_frames
from chordpath_plugin.features.extractor import Spectra, pitch_classes
from chordpath_plugin.features.nnls import DEFAULT_SETTINGS
from chordpath_plugin.features.registers import CHANNELS, LEVEL_REACH, levelled
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from chordpath_plugin.features.stft_chroma import stft_chroma

_KEPT_FRAMES = 448  # about 40 s: as far back as the network's features look
_TUNING_MEMORY = 0.5 ** (FRAME_SECONDS / 20)  # a frame's vote halves in 20 s, as songs change
# Music a quarter tone off could be named from either side. Past this, in semitones, it changes.
_FURTHEST_TUNING = 0.6
_SETTLED_FRAMES = 20  # before this many, the side that the tuning is on means nothing


class RecentChroma:
    def __init__(self, *, plain: bool) -> None:
        self._plain = plain  # whether plain chroma is wanted too
        self.count = 0  # of all frames so far
        self._chroma: Floats = np.zeros((2 + plain, 0, 12), np.float32)  # bass, treble and plain
        self._registers: Floats = np.zeros((0, 12, CHANNELS), np.float32)
        self._levels: Floats = np.zeros(0, np.float32)
        self._phasor, self._sharp = 0j, 0.0

    def add(self, frames: Floats) -> None:
        """Take the next (frames, WINDOW) samples at RATE."""
        spectra = Spectra.of(frames, DEFAULT_SETTINGS, plain=self._plain)
        for phasor in spectrum.tuning_phasors(spectra.log_spectra).tolist():
            self._phasor = _TUNING_MEMORY * self._phasor + phasor
        self.count += len(frames)
        sharp = float(spectrum.semitones_sharp(self._phasor))
        same_side = sharp + round(self._sharp - sharp)
        kept = self.count > _SETTLED_FRAMES and abs(same_side) < _FURTHEST_TUNING
        self._sharp = same_side if kept else sharp
        tuned = spectrum.retuned(spectra.log_spectra, np.array(self._sharp))
        bass, treble, registers = pitch_classes(tuned, DEFAULT_SETTINGS)
        chroma = [bass, treble]
        if self._plain:
            chroma.append(stft_chroma(spectra.profiles, self._sharp))
        self._registers = np.concatenate([self._registers, registers])[-_KEPT_FRAMES:]
        self._chroma = np.concatenate([self._chroma, chroma], axis=1)[:, -_KEPT_FRAMES:]
        self._levels = np.append(self._levels, spectra.levels)[-_KEPT_FRAMES:]

    def features(self, latest: int) -> AudioFeatures:
        """The kept frames, timed from the start of the stream. Only the `latest` have registers."""
        times = np.arange(self.count - len(self._levels), self.count) * FRAME_SECONDS
        bass, treble = self._chroma[:2]
        plain = self._chroma[2] if self._plain else None
        end = (self.count - 0.5) * FRAME_SECONDS
        silent = silent_frames(self._levels)
        registers = levelled(self._registers[-latest - LEVEL_REACH :])[-latest:]
        return AudioFeatures(times, bass, treble, silent, None, end, plain, registers=registers)
