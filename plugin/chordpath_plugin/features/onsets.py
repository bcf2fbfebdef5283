"""Onset strength: how much the spectrum rises from one short frame to the next."""

from functools import cache

import numpy as np

from chordpath_core.arrays import Floats, running_mean
from chordpath_plugin.features.spectrum import RATE, Framer, magnitudes

_WINDOW = 512
_HOP = 256
ONSET_RATE = RATE / _HOP  # 43 frames a second

_BANDS = 48
_REGISTER_EDGES_HZ = (160, 2000)  # kick drum and bass; snare drum and harmony; cymbals and attacks
_BAND_CORNER_HZ = 300  # bands are evenly spaced below about this frequency, and by pitch above
_FLOOR = 0.02  # of the recent peak: a rise from further below it counts for no more
_PEAK_DECAY = 0.1 / ONSET_RATE  # in natural logarithms a frame: about 1 dB a second
_TINY = 1e-30

_ATTACK = 0.2  # middle and high strength together; a held chord's ripple reaches half of this
_FEWEST_ATTACKS = 0.01  # of the frames: one in two seconds
_TREND_REACH = 8  # frames to each side: an onset must stand above the 0.4 s around it
_CONTRAST_REACH = 130  # 3 s to each side: a soft verse counts as much as a loud chorus
_FAINTEST = 0.02  # the ripple of a held chord is below this, and must not be blown up to a beat
_STRONGEST = 0.5  # an entry after silence must not dwarf what follows
_REGISTER_WEIGHTS = np.array([0.5, 1.0, 0.5])  # bass and cymbals are more often off the beat


class OnsetStream:
    """Turns samples at RATE into (frames, 3) low, middle and high onset strength, at any gain."""

    def __init__(self) -> None:
        self._framer = Framer(_WINDOW, _HOP)
        self._last_bands: Floats = np.zeros((1, _BANDS), np.float32)
        self._log_peak = np.log(_TINY)

    def feed(self, samples: Floats) -> Floats:
        filters, registers = _filters()
        bands = magnitudes(self._framer.feed(samples)) @ filters
        floors = _FLOOR * self._recent_peaks(bands.max(axis=1))[:, None]
        both = np.concatenate([self._last_bands, bands])
        self._last_bands = both[-1:]
        return np.log(np.maximum((bands + floors) / (both[:-1] + floors), 1)) @ registers

    def _recent_peaks(self, peaks: Floats) -> Floats:
        decay = _PEAK_DECAY * np.arange(len(peaks) + 1)
        logs = np.append(self._log_peak, np.log(peaks.astype(float) + _TINY))
        held = np.maximum.accumulate(logs + decay) - decay
        self._log_peak = held[-1]
        return np.exp(held[1:]).astype(np.float32)  # type: ignore[no-any-return]


def has_attacks(onsets: Floats) -> bool:
    """Whether notes are struck at all. The partials of a held chord beat too, but gently."""
    upper = onsets[:, 1:].sum(axis=1)
    return bool((upper > _ATTACK).sum() > _FEWEST_ATTACKS * (upper > 0).sum())


def accents(onsets: Floats) -> Floats:
    """(frames, 3) onset strength as a multiple of what is usual nearby in that register."""
    rises: Floats = np.clip(onsets - running_mean(onsets, _TREND_REACH), 0, _STRONGEST)
    usual: Floats = np.sqrt(running_mean(rises**2, _CONTRAST_REACH) + _FAINTEST**2)
    return rises / usual


def envelope(accents: Floats) -> Floats:
    """(frames,) all registers as one, blurred enough to allow for a player's timing."""
    total: Floats = np.pad(accents @ _REGISTER_WEIGHTS / _REGISTER_WEIGHTS.sum(), 1)
    return total[1:-1] + (total[:-2] + total[2:]) / 2


def peaks(envelope: Floats) -> tuple[Floats, Floats]:
    """The times of the envelope's peaks in seconds, placed between frames, and their heights."""
    padded = np.pad(envelope, 1)
    frames = np.flatnonzero((envelope > padded[:-2]) & (envelope >= padded[2:]))
    before, top, after = padded[frames], padded[frames + 1], padded[frames + 2]
    return (frames + (after - before) / (2 * (2 * top - before - after))) / ONSET_RATE, top


def strongest_near(seconds: Floats, strength: Floats) -> Floats:
    """The most that the envelope or the accents reach within a frame of each time."""
    frames = np.round(seconds * ONSET_RATE).astype(int)[:, None] + np.arange(-1, 2)
    return strength.take(frames, axis=0, mode="clip").max(axis=1)  # type: ignore[no-any-return]


@cache
def _filters() -> tuple[Floats, Floats]:
    """Triangular (bins, bands) filters, and the (bands, 3) means over each register."""
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    warped = np.log1p(hertz / _BAND_CORNER_HZ)
    places = warped / warped[-1] * (_BANDS + 2) - 2  # the first band stays clear of any offset
    filters = np.maximum(1 - np.abs(places[:, None] - np.arange(_BANDS)), 0)
    centres = np.interp(np.arange(_BANDS), places, hertz)
    registers = np.eye(3)[np.searchsorted(_REGISTER_EDGES_HZ, centres)]
    return filters.astype(np.float32), (registers / registers.sum(axis=0)).astype(np.float32)
