"""Chords from MIDI messages as they arrive."""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from chordpath.live.tracker import Change, Tracker, check_lag
from chordpath_core.errors import ChordpathError
from chordpath_core.model.model import ModelSource, load_model
from chordpath_core.theory.vocabulary import VocabularySource
from chordpath_core.threads import one_thread
from chordpath_symbolic.features.frames import note_frames
from chordpath_symbolic.features.slicing import CHORD_SPREAD, FREE_BEAT_SECONDS, LONG_REST
from chordpath_symbolic.midi.live import Keyboard

_SPREAD_SECONDS = CHORD_SPREAD * FREE_BEAT_SECONDS
_REST_SECONDS = LONG_REST * FREE_BEAT_SECONDS
_BATCHED_SHARE = 0.25  # of the lag, within which decisions are made together
_PAST_SECONDS = 12.0  # before the decision go through the network with it
# A note that is still down is taken to last a few times the wait before it, within these bounds.
# So slow block chords each count in full, and a passing note in a run does not.
_HOLD_WAITS, _SHORTEST_HOLD, _LONGEST_HOLD = 2.0, 0.5, 2.0
# Frames start at onsets, so a chord that stays down this long after a key is lifted counts as
# struck again. Any sooner, it could be a hand on its way up.
_RECHECK_SECONDS = 0.4
_NUDGE_SECONDS = 0.001  # puts a time inside its frame, whose edges are rounded
_POLL_SECONDS = 0.002


class Message(Protocol):
    def bytes(self) -> list[int]: ...


class Port(Protocol):
    @property
    def closed(self) -> bool: ...

    def iter_pending(self) -> Iterable[Message]: ...


@dataclass(frozen=True)
class _Moment:
    """When the chord may have changed."""

    seconds: float
    struck: bool  # rather than let go


class LiveMidi:
    """Names the chords in a stream of mido messages, each at most `lag` seconds after it starts.

    Either `follow` a port, or keep the time yourself with `feed` and `advance`.

    Parameters
    ----------
    lag : float
        Seconds, counting every wait but the computing itself.
    model, vocabulary
        As for `analyze`.

    Examples
    --------
    >>> from mido import Message
    >>> from chordpath import LiveMidi
    >>> live = LiveMidi()
    >>> for note in (45, 60, 64, 69):
    ...     _ = live.feed(Message("note_on", note=note), 0.0)
    >>> [change.chord.name for change in live.advance(0.1)]
    ['Am']
    """

    def __init__(
        self,
        *,
        lag: float = 0.08,
        model: ModelSource = None,
        vocabulary: VocabularySource | None = None,
    ) -> None:
        check_lag(lag, 0)
        self._lag, self._model = lag, load_model(model, default="midi")
        if self._model.features == "nnls":
            raise ChordpathError("the model is for recordings, and this is MIDI")
        self._keyboard, self._tracker = Keyboard(), Tracker(self._model, vocabulary)
        self._moments: deque[_Moment] = deque()
        self._now: float | None = None
        self._recheck = math.inf
        self._quiet_since: float | None = None  # None while notes sound, or once the rest is named

    def follow(self, port: Port) -> Iterator[Change]:
        """The changes on a mido input port until it closes, timed from this call."""
        origin = time.monotonic() - (self._now or 0)
        while True:
            closed, now = port.closed, time.monotonic() - origin
            for message in port.iter_pending():
                yield from self.feed(message, now)
            yield from self.advance(now)
            if closed:
                yield from self.finish()
                return
            time.sleep(_POLL_SECONDS)

    def feed(self, message: Message, seconds: float) -> list[Change]:
        """Take a message and its time, on any clock that never runs back. Return new changes."""
        changes = self.advance(seconds)
        last = self._moments[-1] if self._moments else None
        together = last if last and seconds - last.seconds <= _SPREAD_SECONDS else None
        onset = together.seconds if together and together.struck else seconds
        before = self._keyboard.sounding
        if self._keyboard.play(message.bytes(), seconds, onset):
            if last and (together or not last.struck):  # letting go was only on the way here
                self._moments.pop()
            self._moments.append(_Moment(onset, struck=True))
            self._quiet_since, self._recheck = None, math.inf
        elif (after := self._keyboard.sounding) < before:
            if not together:
                self._moments.append(_Moment(seconds, struck=False))
            self._quiet_since = None if after else seconds
            self._recheck = seconds + _RECHECK_SECONDS if after else math.inf
        return changes

    def advance(self, seconds: float) -> list[Change]:
        """Let time pass with no message, and return the changes that are then due."""
        if not math.isfinite(seconds) or (self._now is not None and seconds < self._now):
            raise ChordpathError(
                f"the time went from {self._now} to {seconds}; give the seconds since the "
                "start, not since the last message"
            )
        self._now, changes = seconds, []
        if self._recheck <= seconds:
            if self._keyboard.strike_again(self._recheck):
                self._moments.append(_Moment(self._recheck, struck=True))
            self._recheck = math.inf
        while self._moments and (due := self._moments[0].seconds + self._lag) <= seconds:
            changes += self._decide(due)
        quiet = self._quiet_since
        if quiet is not None and not self._moments and quiet + _REST_SECONDS <= seconds:
            changes += self._tracker.rest(quiet + _REST_SECONDS)
            self._quiet_since = None
        return changes

    def finish(self) -> list[Change]:
        """Return the changes that were still waiting. The last is to "no chord"."""
        changes, now = [], self._now or 0
        while self._moments:
            changes += self._decide(now)
        return changes + self._tracker.rest(now)

    @one_thread()
    def _decide(self, now: float) -> list[Change]:
        last = self._moments[0].seconds + _BATCHED_SHARE * self._lag
        moments = []
        while self._moments and self._moments[0].seconds <= last:
            moments.append(self._moments.popleft())
        sounding = self._keyboard.sounding > 0
        times = np.array([m.seconds for m in moments if m.struck or sounding])
        if not len(times):
            return []
        start = times[0] - _PAST_SECONDS
        hold = np.clip(_HOLD_WAITS * self._keyboard.last_wait, _SHORTEST_HOLD, _LONGEST_HOLD)
        table = self._keyboard.table(start, now + hold)
        frames = note_frames(table, for_network=self._model.features == "notes")
        frames = replace(frames, edges=frames.edges + start - _NUDGE_SECONDS)
        return self._tracker.decide(frames, times)
