"""From samples as they come, in any layout, type and rate, to one channel at the analysis rate."""

from fractions import Fraction
from typing import cast

import av
import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Floats
from chordpath_core.errors import ChordpathError

MIN_RATE, MAX_RATE = 100, 3_072_000
MAX_CHANNELS = 64

_FORMAT = "fltp"  # the resampler's own; it would copy from and to any other
_LOUDEST = 1e12  # far above any integer format, and its squared spectrum still fits a float32
PHASE_SECONDS = 0.05  # how often the channels are checked for cancelling each other
_PROBE_STEP = 13  # every so many samples show that well enough
_CANCELLED = 0.05  # a sum this weak beside its channels is not the music; unrelated ones give 1


def checked_rate(rate: float) -> int:
    try:
        if MIN_RATE <= rate <= MAX_RATE:
            return round(rate)
    except TypeError, ValueError:
        pass
    raise ChordpathError(f"the sample rate is {rate!r}; it must be {MIN_RATE} to {MAX_RATE:,} Hz")


def by_channel(samples: ArrayLike) -> np.ndarray:
    """A (channels, samples) view of a whole recording. The longer axis is time."""
    try:
        array = np.asarray(samples)
    except (TypeError, ValueError) as error:
        raise ChordpathError("the samples are not an array of numbers") from error
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2):
        raise ChordpathError(
            "the samples must be integers or floats on one or two axes, "
            f"not {array.dtype} of shape {array.shape}"
        )
    array = np.atleast_2d(array)
    return array.T if array.shape[0] > array.shape[1] else array


def as_floats(samples: np.ndarray) -> Floats:
    """Finite float32, with integers scaled to run from -1 to 1. NaN and infinity are silence.

    Interleaved channels stay so, which converts several times as fast.
    """
    if samples.dtype.kind in "iu":
        half_range = 2.0 ** (8 * samples.dtype.itemsize - 1)
        floats: Floats = samples.astype(np.float32)
        floats *= 1 / half_range
        return floats - 1 if samples.dtype.kind == "u" else floats
    if samples.size and not -_LOUDEST <= float(samples.min()) <= float(samples.max()) <= _LOUDEST:
        finite = np.where(np.isfinite(samples), samples, 0).astype(float)
        samples = np.clip(finite, -_LOUDEST, _LOUDEST)
    return np.asarray(samples, np.float32)


def plane_array(plane: av.audio.plane.AudioPlane, kind: str, count: int) -> np.ndarray:
    """A view of the samples in one of a frame's planes."""
    return np.frombuffer(cast(memoryview, plane), kind, count)


def mixed(stretches: Floats) -> Floats:
    """The mean of (two or more channels, stretches, samples), in one row.

    In a stretch where the channels cancel, those that oppose the leading one are turned over.
    """
    total: Floats = sum(stretches[2:], stretches[0] + stretches[1])
    probes, summed = stretches[..., ::_PROBE_STEP], total[:, ::_PROBE_STEP]
    energies = np.vecdot(probes, probes)
    cancelled = np.flatnonzero(np.vecdot(summed, summed) < _CANCELLED * energies.sum(axis=0))
    if len(cancelled):
        # The first strong channel leads: the strongest could change with every stretch.
        leaders = (energies >= energies.max(axis=0) / 4).argmax(axis=0)[cancelled]
        channels = stretches[:, cancelled]
        opposed = np.vecdot(channels, stretches[leaders, cancelled]) < 0
        total[cancelled] = np.where(opposed[..., None], -channels, channels).sum(axis=0)
    total *= 1 / len(stretches)
    return total.ravel()


class MonoStream:
    """Turns blocks of (channels, samples) or (samples,) into one channel at `to_rate`.

    The result does not depend on where the blocks were cut.
    """

    def __init__(self, rate: float, to_rate: int) -> None:
        self.rate = checked_rate(rate)
        self._stretch = round(self.rate * PHASE_SECONDS)
        self._pending: Floats = np.zeros((1, 0), np.float32)
        self._resampler = av.AudioResampler(_FORMAT, "mono", to_rate)

    def feed(self, samples: ArrayLike) -> Floats:
        block = np.atleast_2d(samples)
        if len(block) > MAX_CHANNELS:
            raise ChordpathError(f"has {len(block):,} channels; the limit is {MAX_CHANNELS}")
        if not block.size:
            return np.zeros(0, np.float32)
        block = as_floats(block)
        if len(block) != len(self._pending):  # a broadcast can change its layout on the way
            before = self._resampled(self._mixed_pending())
            self._pending = block[:, :0]
            return np.concatenate([before, self.feed(block)])
        if len(block) == 1:
            return self._resampled(block[0])
        # Only the stretch that spans two blocks is copied together.
        head, block = np.split(block, [-self._pending.shape[1] % self._stretch], axis=1)
        self._pending = np.concatenate([self._pending, head], axis=1)
        if self._pending.shape[1] % self._stretch:
            return np.zeros(0, np.float32)
        count = block.shape[1] // self._stretch
        first, rest = self._mixed_pending(), block[:, count * self._stretch :]
        whole = block[:, : count * self._stretch].reshape(len(block), count, self._stretch)
        self._pending = rest.copy()
        return self._resampled(first, mixed(whole))

    def finish(self) -> Floats:
        last = self._resampled(self._mixed_pending())
        return np.concatenate([last, _joined(self._resampler.resample(None))])

    def _mixed_pending(self) -> Floats:
        pending = self._pending
        return mixed(pending[:, None]) if pending.size else pending[0]

    def _resampled(self, *parts: Floats) -> Floats:
        count = sum(map(len, parts))
        if not count or self.rate == self._resampler.rate:
            return np.concatenate(parts)
        frame = av.AudioFrame(format=_FORMAT, layout="mono", samples=count)
        np.concatenate(parts, out=plane_array(frame.planes[0], "f4", count))
        frame.sample_rate, frame.time_base = self.rate, Fraction(1, self.rate)
        return _joined(self._resampler.resample(frame))


def _joined(frames: list[av.AudioFrame]) -> Floats:
    parts = [plane_array(frame.planes[0], "f4", frame.samples) for frame in frames]
    return np.concatenate([np.zeros(0, np.float32), *parts])
