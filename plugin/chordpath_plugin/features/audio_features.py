"""The features of a recording, ready for a model, whether it came as samples or as chroma."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Bools, Floats, median, window_sums
from chordpath_core.errors import ChordpathError
from chordpath_core.io.limits import check_duration
from chordpath_plugin.features.spectrum import FRAME_SECONDS

FROM_A = -3  # the roll that makes twelve values from A run from C

_SILENCE = 1e-3  # 60 dB below the recording's loud passages
_LOUD_FRAMES = 20  # a loud passage lasts about two seconds, so a click is not one
_SAME_RATE = 0.01  # frames this close in rate to ours are taken as they are
_MISSING_STEPS = 4  # a hole this many rows long in a table is a stretch that was left out
_USUAL_SUM = 8.6  # of a frame of treble chroma: whitening holds it near this in any music
_SUM_RANGE = 1.5  # the factor by which a recording's own mean may differ from that
_BASS_SHARE = 0.4  # the usual bass over the usual treble
_LARGEST = 1e12  # keeps sums of squares within a float32


@dataclass(frozen=True, eq=False)
class AudioFeatures:
    """At least one frame, FRAME_SECONDS apart. Chroma is (frames, 12) float32 from C."""

    times: Floats  # (frames,) the centres, in seconds
    bass: Floats  # NNLS chroma, on the scale of the reference plugin
    treble: Floats
    silent: Bools  # (frames,)
    tuning_hz: float | None  # of A4; None if not known
    duration: float  # seconds
    chroma: Floats | None  # plain chroma, for templates and Gaussians, if it was asked for
    onsets: Floats | None = None  # (frames at ONSET_RATE from 0, channels); None for chroma
    registers: Floats | None = None  # (frames, 12, channels), levelled, if they are known
    title: str = ""  # from the file's tags
    gain: float = 1.0  # brings `bass` and `treble` to the scale that a network knows

    @property
    def edges(self) -> Floats:
        """(frames + 1,) seconds from 0 to the end, halfway between the centres."""
        return np.concatenate([[0], (self.times[:-1] + self.times[1:]) / 2, [self.duration]])


def silent_frames(levels: Floats) -> Bools:
    """Where amplitudes lie far below those of the same recording's loud passages."""
    sounding = np.sort(levels[levels > 0])
    loud = sounding[-1 - min(_LOUD_FRAMES, len(sounding) // 4)] if len(sounding) else 0
    return levels <= _SILENCE * loud


def features_of_chroma(times: ArrayLike, values: ArrayLike) -> AudioFeatures:
    """From frame centres in seconds, at any rate, and 24 or 12 values for each.

    24 values are NNLS chroma as its plugin gives it: bass and then treble, each from A.
    12 values run from C.
    """
    centres, rows = np.asarray(times, float), np.asarray(values, float)
    if rows.shape not in ((centres.size, 12), (centres.size, 24)) or centres.ndim != 1:
        raise ChordpathError(f"chroma must be 12 or 24 values for each time, not {rows.shape}")
    if not len(rows) or not (rows.min() >= 0 and rows.max() < _LARGEST):
        raise ChordpathError(
            f"chroma must hold at least one frame of values from 0 to {_LARGEST:g}"
        )
    if not (centres[0] >= 0 and np.all(np.diff(centres) > 0)):
        raise ChordpathError("chroma times must rise, from 0 or later")
    step = median(np.diff(centres)) if len(centres) > 1 else FRAME_SECONDS
    duration = float(centres[-1]) + max(step, FRAME_SECONDS) / 2
    check_duration(duration)
    centres, rows = _at_our_rate(centres, rows, step)
    # Given values may be powers rather than amplitudes; the root errs on the side of sound.
    silent = silent_frames(np.sqrt(rows.sum(axis=1)))
    if rows.shape[1] == 24:
        bass, treble = (np.roll(half, FROM_A, axis=1) for half in np.hsplit(rows, 2))
        chroma = treble
    else:  # make it look like NNLS chroma, which is sparse, with a bass that favours no note
        chroma, treble = rows, rows - rows.min(axis=1, keepdims=True)
        bass = np.repeat(_BASS_SHARE * treble.mean(axis=1, keepdims=True), 12, axis=1)
    gain = usual_gain(treble[~silent].sum(axis=1))
    return AudioFeatures(centres, gain * bass, gain * treble, silent, None, duration, chroma)


def usual_gain(treble_sums: Floats) -> float:
    """What brings chroma that was normalised, or made another way, to the usual scale."""
    typical = float(treble_sums.mean()) if len(treble_sums) else 0
    usual = _USUAL_SUM / _SUM_RANGE < typical < _USUAL_SUM * _SUM_RANGE
    return 1.0 if usual or typical < 1 / _LARGEST else _USUAL_SUM / typical


def _at_our_rate(times: Floats, rows: Floats, step: float) -> tuple[Floats, Floats]:
    """Each of our frames is the mean of the rows over its span. What no row covers is zero."""
    gaps = np.diff(times)
    if times[0] < _MISSING_STEPS * FRAME_SECONDS and np.allclose(gaps, FRAME_SECONDS, _SAME_RATE):
        return times, rows.astype(np.float32)
    centres = np.arange(int((times[-1] + step / 2) / FRAME_SECONDS + 0.5) or 1) * FRAME_SECONDS
    first, stop = np.searchsorted(times, centres + FRAME_SECONDS * np.array([[-0.5], [0.5]]))
    nearest = np.searchsorted(times[:-1] + gaps / 2, centres)
    empty = first == stop
    first[empty], stop[empty] = nearest[empty], nearest[empty] + 1
    means = np.maximum(window_sums(rows, first, stop), 0) / (stop - first)[:, None]
    means[np.abs(times[nearest] - centres) > _MISSING_STEPS * max(step, FRAME_SECONDS) / 2] = 0
    return centres, means.astype(np.float32)
