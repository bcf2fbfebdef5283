"""Short-time spectra, on linear and on logarithmic frequency, and the tuning that they show."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from chordpath_core.arrays import Floats, Ints

RATE = 11_025  # every recording is analysed at this rate; the highest note of interest is 3.3 kHz
WINDOW = 4096  # 0.372 s, which tells neighbouring semitones apart down to about 90 Hz
HOP = 1024
FRAME_SECONDS = HOP / RATE
BINS_PER_SEMITONE = 3
LOG_BINS = 256
LOWEST_PITCH = 20  # the MIDI note of the first log-frequency bin
CONCERT_A_HZ = 440.0

Phasors = NDArray[np.complex128]

_MAIN_LOBE_BINS = 2  # how far a Hann window spreads a sinusoid to each side
_FIRST_AUDIBLE_BIN = 8  # 20 Hz
_ROLL_ON_BINS = 256  # 690 Hz: the roll-on nearly always ends below this, so look there first
_TUNING_BINS = 162  # up to D5; above it, upper partials that are not equal-tempered mislead
_LOG_SCALE = 118.885 * WINDOW  # measured: gives the reference plugin's values at 44.1 kHz
_BANDS = 8  # that the log spectrum is made in, which spares most of a product with zeros
_POINTS_PER_BIN = 96  # samples of each log-frequency bin, for integrating its overlaps


class Framer:
    """Cuts a stream of samples into overlapping frames, frame k centred on sample `k * hop`."""

    def __init__(self, window: int, hop: int) -> None:
        self._window, self._hop = window, hop
        self._pending: Floats = np.zeros(window // 2, np.float32)

    def feed(self, samples: Floats) -> Floats:
        """The (frames, window) frames that these samples complete."""
        pending = np.concatenate([self._pending, samples])
        count = max(0, (len(pending) - self._window) // self._hop + 1)
        self._pending = pending[count * self._hop :]
        if not count:
            return np.zeros((0, self._window), np.float32)
        return sliding_window_view(pending, self._window)[:: self._hop]

    def finish(self) -> Floats:
        """The remaining frames whose centres lie in the stream."""
        return self.feed(np.zeros(self._window // 2, np.float32))


def magnitudes(frames: Floats) -> Floats:
    """The (frames, window / 2 + 1) magnitude spectra under a Hann window, over its length."""
    # Asking for a scale keeps numpy's transform in single precision, which is twice as fast.
    return np.abs(np.fft.rfft(frames * _hann(frames.shape[1]), norm="forward"))


def levels(spectra: Floats) -> Floats:
    """How strong each frame's audible part is, from `magnitudes` of WINDOW samples at RATE."""
    audible = spectra[:, _FIRST_AUDIBLE_BIN:]
    return np.sqrt(np.vecdot(audible, audible))  # type: ignore[no-any-return]


def log_spectrum(spectra: Floats, roll_on: float) -> Floats:
    """(frames, LOG_BINS) from `magnitudes` of WINDOW samples at RATE.

    The lowest bins that together hold `roll_on` percent of a frame's energy are left out.
    """
    kept = spectra[:, : _log_bands()[-1][0].stop]
    if roll_on:
        above = spectra[:, _MAIN_LOBE_BINS:]  # without any constant offset
        line = np.vecdot(above, above)[:, None] * (roll_on / 100)
        reached = np.cumsum(np.square(above[:, :_ROLL_ON_BINS]), axis=1) >= line
        if not reached[:, -1].all():
            reached = np.cumsum(np.square(above), axis=1) >= line
        # Counted from _MAIN_LOBE_BINS, this keeps the foot of the peak that crosses the line.
        kept, dropped = kept.copy(), ~reached[:, : kept.shape[1]]
        kept[:, : dropped.shape[1]][dropped] = 0
    return np.hstack([kept[:, bins] @ band for bins, band in _log_bands()])


def tuning_phasors(log_spectra: Floats) -> Phasors:
    """Each frame's vote on the tuning. Add up those of a stretch, and ask `semitones_sharp`."""
    cycle = 2 * np.pi * np.arange(_TUNING_BINS) / BINS_PER_SEMITONE
    voters = log_spectra[:, :_TUNING_BINS].astype(float)
    phasors: Phasors = voters @ np.cos(cycle) + 1j * (voters @ np.sin(cycle))
    return phasors


def semitones_sharp(phasors: Phasors | complex) -> Floats:
    """How far above concert pitch the music lies, from -0.5 to 0.5."""
    return np.asarray(np.angle(phasors) / (2 * np.pi))


def retuned(log_spectra: Floats, semitones: Floats) -> Floats:
    """The spectra moved down by one amount, or one for each frame, of at most a semitone."""
    shifts = np.asarray(semitones * BINS_PER_SEMITONE, np.float32).reshape(-1, 1)
    padded = np.pad(log_spectra, ((0, 0), (BINS_PER_SEMITONE, BINS_PER_SEMITONE)))
    moved = np.zeros_like(log_spectra)
    for start in range(2 * BINS_PER_SEMITONE + 1):
        share = np.maximum(1 - np.abs(shifts - (start - BINS_PER_SEMITONE)), 0)
        if share.any():
            moved += share * padded[:, start : start + LOG_BINS]
    return moved


def pitch_hz(pitch: Floats) -> Floats:
    return CONCERT_A_HZ * 2 ** ((pitch - 69) / 12)


def raised_cosine(distance: Floats) -> Floats:
    """1 at distance 0, falling to 0 at distance 1 and beyond."""
    return 0.5 + 0.5 * np.cos(np.pi * np.minimum(np.abs(distance), 1))


@cache
def _hann(length: int) -> Floats:
    return np.hanning(length + 1)[:-1].astype(np.float32)


@cache
def _log_bands() -> list[tuple[slice, Floats]]:
    """The weights in bands, each with the linear bins that it touches. All the rest are 0."""
    return list(map(_log_weights, np.split(np.arange(LOG_BINS), _BANDS)))


def _log_weights(log_bins: Ints) -> tuple[slice, Floats]:
    """How much each linear bin overlaps each log-frequency bin, both being raised cosines."""
    offsets = np.linspace(-1, 1, _POINTS_PER_BIN, endpoint=False)
    pitches = LOWEST_PITCH + (log_bins[:, None] + offsets) / BINS_PER_SEMITONE
    places = pitch_hz(pitches) * WINDOW / RATE
    below = places.astype(int)
    share_below = raised_cosine(places - below)
    bins = slice(below.min(), below.max() + 2)
    weights = np.zeros((bins.stop - bins.start, len(log_bins)))
    rows, columns = below - bins.start, np.arange(len(log_bins))[:, None]
    # Even steps in pitch grow with frequency, which cancels the weights' division by frequency.
    heights = raised_cosine(offsets) * (2 / _POINTS_PER_BIN) * _LOG_SCALE
    np.add.at(weights, (rows, columns), heights * share_below)
    np.add.at(weights, (rows + 1, columns), heights * (1 - share_below))
    return bins, weights.astype(np.float32)
