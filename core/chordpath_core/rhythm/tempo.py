"""How fast the pulse goes through a recording, and how clear it is."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chordpath_core import hmm
from chordpath_core.arrays import Floats
from chordpath_core.errors import ChordpathError

ONSET_RATE = 11_025 / 256  # frames a second of every onset envelope: about 43

_TEMPOS = np.geomspace(52, 208, 120)  # pulses a minute, about 1% apart
ROUGHLY = 1.2  # the factor by which a hinted tempo may be off
_AROUND_HINT = np.geomspace(1 / ROUGHLY, ROUGHLY, 33)
_HINT_OCTAVES = 0.3
_SLOWEST_HINT, _FASTEST_HINT = 20, 400
# A true tempo has this share of the clarity of the clearest, or is a level above or below it.
_FAR_FAINTER = 0.6
_LEVELS = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 3 / 2, 2, 3, 4])
_SAME_TEMPO = 0.025
_WINDOW = 512  # onset frames, 12 s: several bars at any tempo
_HOP = 128
_LAGS = _WINDOW // 2
_WINDOWS_AT_ONCE = 256  # bounds the memory
# A beat repeats at its own length, and at those of its halves, its pairs and its bars.
_MULTIPLES = {0.5: 0.8, 1: 1.0, 2: 1.0, 3: 0.5, 4: 1.0}
# Of a tempo, its half and its double, listeners tap the one nearest to a comfortable speed.
_USUAL_BPM = 115
_SPREAD_OCTAVES = 0.9
_DRIFT_COST = 0.01  # for each squared step between candidates from one window to the next
_JUMP_COST = 2.0  # a new tempo must be clearly better for some 20 s

# Clarity is the typical autocorrelation at the beat's multiples. Noise gives 0.05, piano played
# freely up to 0.25, and bands from 0.2 to 0.8. Between the two limits the tempo has to hold still.
_CLEAR, _FAINT = 0.3, 0.14
_STILL = 0.015  # the typical relative distance from the median tempo
_RIPPLE = 0.02 * _WINDOW  # a window with less energy than this holds no onsets, however regular


@dataclass(frozen=True, eq=False)
class TempoCurve:
    periods: Floats  # the length of a pulse at each onset frame, in onset frames
    bpm: float  # the typical tempo
    clarity: float
    wavering: float  # the typical relative distance from `bpm`

    @property
    def steady(self) -> bool:
        return self.clarity >= (_FAINT if self.wavering < _STILL else _CLEAR)


def tempo_curve(envelope: Floats, near_bpm: float | None = None) -> TempoCurve:
    """The tempo of an envelope that is not all 0. Refuses a hint that a clear beat contradicts."""
    own = _likeliest(envelope, None)
    if near_bpm is None:
        return own
    hinted = _likeliest(envelope, near_bpm)
    related = np.abs(hinted.bpm / own.bpm / _LEVELS - 1).min() < _SAME_TEMPO
    if own.clarity >= _CLEAR and hinted.clarity < _FAR_FAINTER * own.clarity and not related:
        raise ChordpathError(
            f"has no beat near the tempo {near_bpm:g}, but one at about {own.bpm:.0f}"
        )
    return hinted


def check_timing(bpm: float | None, downbeat_seconds: float | None, duration: float) -> None:
    """Refuse a hinted tempo or downbeat that no piece of this length could have."""
    if bpm is not None and not _SLOWEST_HINT <= bpm <= _FASTEST_HINT:
        raise ChordpathError(f"the tempo is {bpm:g}; it must be {_SLOWEST_HINT} to {_FASTEST_HINT}")
    if downbeat_seconds is not None and not 0 <= downbeat_seconds < duration:
        raise ChordpathError(
            f"the downbeat at {downbeat_seconds:g} s is outside the music, which lasts"
            f" {duration:.1f} s"
        )


def _likeliest(envelope: Floats, near_bpm: float | None) -> TempoCurve:
    """The best path through the tempogram."""
    tempos = _TEMPOS if near_bpm is None else near_bpm * _AROUND_HINT
    centre, spread = (near_bpm, _HINT_OCTAVES) if near_bpm else (_USUAL_BPM, _SPREAD_OCTAVES)
    candidates = 60 * ONSET_RATE / tempos
    padded = np.pad(envelope - envelope.mean(), _WINDOW // 2).astype(np.float32)
    windows = sliding_window_view(padded, _WINDOW)[::_HOP]
    groups = np.split(windows, range(_WINDOWS_AT_ONCE, len(windows), _WINDOWS_AT_ONCE))
    comb = _comb(candidates)
    salience = np.concatenate([_autocorrelations(group) @ comb for group in groups])

    prior = np.exp(-0.5 * (np.log2(tempos / centre) / spread) ** 2)
    index = np.arange(len(tempos))
    moves = -np.minimum(_DRIFT_COST * (index[:, None] - index) ** 2, _JUMP_COST)
    path, _ = hmm.viterbi(np.log(prior) * _FAINT, moves, salience * prior)

    sounding = np.add.reduceat(np.pad(envelope, (0, 1)), np.arange(len(path)) * _HOP) > 0
    bpm = _middle(tempos[path][sounding])
    return TempoCurve(
        np.interp(np.arange(len(envelope)) / _HOP, np.arange(len(path)), candidates[path]),
        bpm,
        clarity=_middle(salience[np.arange(len(path)), path][sounding]),
        wavering=_middle(np.abs(np.log(tempos[path][sounding] / bpm))),
    )


def _middle(values: Floats) -> float:
    """A median that is one of the values. numpy's own would take 10 ms to import numpy.ma."""
    return float(np.sort(values)[len(values) // 2])


def _autocorrelations(windows: Floats) -> Floats:
    """(windows, _LAGS), 1 at lag 0 and wherever the window repeats exactly."""
    spectra = np.fft.rfft(windows - windows.mean(axis=1, keepdims=True), 2 * _WINDOW)
    sums = np.fft.irfft(spectra.real**2 + spectra.imag**2)[:, :_LAGS]
    overlaps = 1 - np.arange(_LAGS) / _WINDOW
    return sums / (sums[:, :1] + _RIPPLE) / overlaps


def _comb(periods: Floats) -> Floats:
    """(_LAGS, tempos): the weighted mean over each tempo's multiples."""
    lags = np.arange(_LAGS)[:, None]
    teeth = [
        weight * np.maximum(1 - np.abs(lags - multiple * periods), 0)
        for multiple, weight in _MULTIPLES.items()
    ]
    return np.sum(teeth, axis=0) / sum(_MULTIPLES.values())  # type: ignore[no-any-return]
