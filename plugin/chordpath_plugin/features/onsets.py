"""Onset strength: how much the spectrum rises from one short frame to the next."""

from functools import cache

import numpy as np

from chordpath_core.arrays import Floats, running_mean
from chordpath_core.rhythm.tempo import ONSET_RATE
from chordpath_plugin.features.spectrum import RATE, Framer, magnitudes

_WINDOW = 512
_HOP = round(RATE / ONSET_RATE)

_BANDS = 48
_REGISTER_EDGES_HZ = (160, 2000)  # kick drum and bass; snare drum and harmony; cymbals and attacks
_LOUDNESS_EDGES_HZ = (100, 200, 500, 1200, 2800)  # fine enough to tell the drums apart
REGISTERS = len(_REGISTER_EDGES_HZ) + 1
CHANNELS = REGISTERS + len(_LOUDNESS_EDGES_HZ) + 1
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
    """Turns samples at RATE into (frames, CHANNELS) onset strength, at any gain.

    The first REGISTERS channels are the low, middle and high flux of the logarithm, which shows
    any new sound. The rest are the flux of the square root, which shows how loud it is.
    """

    def __init__(self) -> None:
        self._framer = Framer(_WINDOW, _HOP)
        self._last_bands: Floats = np.zeros((1, _BANDS), np.float32)
        self._log_peak = np.log(_TINY)

    def feed(self, samples: Floats) -> Floats:
        filters, registers, loudness_registers = _filters()
        bands = magnitudes(self._framer.feed(samples)) @ filters
        peaks = self._recent_peaks(bands.max(axis=1))[:, None]
        both = np.concatenate([self._last_bands, bands])
        self._last_bands = both[-1:]
        floors = _FLOOR * peaks
        log_flux = np.log(np.maximum((bands + floors) / (both[:-1] + floors), 1))
        root_flux = np.maximum(np.diff(np.sqrt(both), axis=0), 0) / np.sqrt(peaks)
        return np.hstack([log_flux @ registers, root_flux @ loudness_registers])

    def _recent_peaks(self, peaks: Floats) -> Floats:
        decay = _PEAK_DECAY * np.arange(len(peaks) + 1)
        logs = np.append(self._log_peak, np.log(peaks.astype(float) + _TINY))
        held = np.maximum.accumulate(logs + decay) - decay
        self._log_peak = held[-1]
        return np.exp(held[1:]).astype(np.float32)  # type: ignore[no-any-return]


def has_attacks(onsets: Floats) -> bool:
    """Whether notes are struck at all. The partials of a held chord beat too, but gently."""
    upper = onsets[:, 1:REGISTERS].sum(axis=1)
    return bool((upper > _ATTACK).sum() > _FEWEST_ATTACKS * (upper > 0).sum())


def accents(onsets: Floats) -> Floats:
    """Onset strength as a multiple of what is usual nearby in that channel."""
    result = np.empty(onsets.shape, np.float32)
    for channel, flux in enumerate(onsets.T):  # one at a time, which keeps an hour small
        rises = np.clip(flux - running_mean(flux, _TREND_REACH), 0, _STRONGEST)
        result[:, channel] = rises / np.sqrt(running_mean(rises**2, _CONTRAST_REACH) + _FAINTEST**2)
    return result


def envelope(accents: Floats) -> Floats:
    """(frames,) all registers as one, blurred enough to allow for a player's timing."""
    weighted = accents[:, :REGISTERS] @ _REGISTER_WEIGHTS
    total: Floats = np.pad(weighted / _REGISTER_WEIGHTS.sum(), 1)
    return total[1:-1] + (total[:-2] + total[2:]) / 2


def peaks(envelope: Floats) -> tuple[Floats, Floats]:
    """The times of the envelope's peaks in seconds, placed between frames, and their heights."""
    padded = np.pad(envelope, 1)
    frames = np.flatnonzero((envelope > padded[:-2]) & (envelope >= padded[2:]))
    before, top, after = padded[frames], padded[frames + 1], padded[frames + 2]
    return (frames + (after - before) / (2 * (2 * top - before - after))) / ONSET_RATE, top


@cache
def _filters() -> tuple[Floats, ...]:
    """Triangular (bins, bands) filters, and the means over the bands of each kind of register."""
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    warped = np.log1p(hertz / _BAND_CORNER_HZ)
    places = warped / warped[-1] * (_BANDS + 2) - 2  # the first band stays clear of any offset
    filters = np.maximum(1 - np.abs(places[:, None] - np.arange(_BANDS)), 0)
    centres = np.interp(np.arange(_BANDS), places, hertz)
    matrices = [filters]
    for edges in (_REGISTER_EDGES_HZ, _LOUDNESS_EDGES_HZ):
        members = np.eye(len(edges) + 1)[np.searchsorted(edges, centres)]
        matrices.append(members / members.sum(axis=0))
    return tuple(matrix.astype(np.float32) for matrix in matrices)
