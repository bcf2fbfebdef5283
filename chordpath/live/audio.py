"""Chords from samples as they arrive."""

import math

import numpy as np
from numpy.typing import ArrayLike

from chordpath.live.tracker import Change, Tracker, check_lag
from chordpath_core.arrays import Floats
from chordpath_core.errors import ChordpathError
from chordpath_core.model.model import ModelSource
from chordpath_core.theory.vocabulary import VocabularySource
from chordpath_core.threads import one_thread
from chordpath_plugin.analyze import audio_model, frames_for
from chordpath_plugin.features.live import RecentChroma
from chordpath_plugin.features.spectrum import FRAME_SECONDS, HOP, RATE, WINDOW, Framer
from chordpath_plugin.io.samples import MAX_CHANNELS, PHASE_SECONDS, MonoStream

# Decisions within this share of the lag are made together, which spares most runs of the network.
_BATCHED_SHARE = 0.6
_SURE_FRAMES = 6  # of a new chord outweigh the whole cost of changing to it
_PAST_FRAMES = 64  # about 6 s before the decision go through the network with it
# The window starts on a multiple of this, so the network pools the same frames each time.
_WINDOW_STEP = 32
_RESAMPLER_SAMPLES = 20  # that its filter waits for, at the lower of the two rates
_BLOCK_SECONDS = 6  # of a long block are worked on at once


class LiveAudio:
    """Names the chords of a stream of samples, each at most `lag` seconds after it starts.

    How the samples are cut into blocks does not change the result.

    Parameters
    ----------
    rate : float
        Samples a second.
    channels : int
        How many channels each block has.
    lag : float
        Seconds, counting every wait but the computing itself.
    model, vocabulary
        As for `analyze`.

    Examples
    --------
    >>> import numpy as np
    >>> from chordpath import LiveAudio
    >>> seconds = np.arange(3 * 22050) / 22050
    >>> triad = sum(np.sin(2 * np.pi * hertz * seconds) for hertz in (130.8, 261.6, 329.6, 392))
    >>> live = LiveAudio(22050)
    >>> [change.chord.name for change in live.feed(triad) + live.finish()][-2:]
    ['C', 'N.C.']
    """

    def __init__(
        self,
        rate: float,
        channels: int = 1,
        *,
        lag: float = 1.0,
        model: ModelSource = None,
        vocabulary: VocabularySource | None = None,
    ) -> None:
        if channels not in range(1, MAX_CHANNELS + 1):
            raise ChordpathError(f"there are {channels} channels; expected 1 to {MAX_CHANNELS}")
        self._mono, self._channels = MonoStream(rate, RATE), channels
        # A frame starts half a hop before its centre, and is known half a window after it.
        delay = (HOP + WINDOW) / 2 / RATE + _RESAMPLER_SAMPLES / min(self._mono.rate, RATE)
        delay += PHASE_SECONDS * (channels > 1)
        check_lag(lag, math.ceil(100 * delay) / 100)
        self._ahead = int((lag - delay) / FRAME_SECONDS)  # frames that a decision may wait for
        self._batch = 1 + int(_BATCHED_SHARE * self._ahead)
        # In a file, bars make a change costly off the piece's own rhythm. Here a like cost keeps
        # brief wrong chords away, as far as a true change is heard for long enough to outweigh it.
        given, heard = audio_model(model), np.clip((self._ahead - self._batch) / _SURE_FRAMES, 0, 1)
        cost = given.decoding.switch_cost + float(heard) * given.decoding.habit_scale
        self._model = given.with_decoding(switch_cost=cost)
        self._tracker = Tracker(self._model, vocabulary)
        self._framer = Framer(WINDOW, HOP)
        self._recent = RecentChroma(plain=self._model.features == "chroma")
        self._waiting: Floats = np.zeros((0, WINDOW), np.float32)
        self._samples = self._decided = 0
        self._finished = False

    def feed(self, samples: ArrayLike) -> list[Change]:
        """Take the next (samples, channels) or mono (samples,), and return the new changes."""
        block, changes = self._checked(samples), []
        self._samples += len(block)
        step = _BLOCK_SECONDS * self._mono.rate
        for start in range(0, len(block), step):
            changes += self._take(self._framer.feed(self._mono.feed(block[start : start + step].T)))
        return changes

    def finish(self) -> list[Change]:
        """End the stream, and return the remaining changes. The last is to "no chord"."""
        if self._finished or not self._samples:
            self._finished = True
            return []
        self._finished = True
        last = np.concatenate([self._framer.feed(self._mono.finish()), self._framer.finish()])
        changes = self._take(last)
        if len(self._waiting):
            self._recent.add(self._waiting)
        if self._decided < self._recent.count:
            changes += self._decide(self._recent.count - self._decided)
        return changes + self._tracker.rest(self._samples / self._mono.rate)

    def _checked(self, samples: ArrayLike) -> np.ndarray:
        if self._finished:
            raise ChordpathError("the stream has finished")
        block = np.asarray(samples)
        shaped = block[:, None] if block.ndim == 1 else block
        if block.dtype.kind not in "iuf" or (block.size and shaped.shape[1:] != (self._channels,)):
            raise ChordpathError(
                f"expected integers or floats of shape (samples, {self._channels}), "
                f"not {block.dtype} of shape {block.shape}"
            )
        return shaped.reshape(-1, self._channels)

    @one_thread()
    def _take(self, frames: Floats) -> list[Change]:
        if not len(frames):
            return []
        changes, waiting = [], np.concatenate([self._waiting, frames])
        while len(waiting) >= (needed := self._decided + 1 + self._ahead - self._recent.count):
            self._recent.add(waiting[:needed])
            waiting = waiting[needed:]
            changes += self._decide(self._batch)
        self._waiting = waiting
        return changes

    def _decide(self, count: int) -> list[Change]:
        start = max(self._decided - _PAST_FRAMES, 0) // _WINDOW_STEP * _WINDOW_STEP
        latest = self._recent.count - start
        frames = frames_for(self._recent.features(latest), self._model, latest=latest)
        times = frames.edges[self._decided - start :][:count]
        self._decided += count
        return self._tracker.decide(frames, times)
