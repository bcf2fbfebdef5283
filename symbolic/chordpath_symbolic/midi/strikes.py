"""When each struck MIDI key comes up, when its sound stops, and how loud it is.

Files and live playing both come through here, so the pedals work alike in them.
"""

from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Bools, Floats, Ints
from chordpath_symbolic.midi.smf import CONTROL, NOTE_OFF, NOTE_ON, Events

VOLUME, SUSTAIN = 7, 64
DEFAULT_VOLUME = 100
EXPRESSION, SOSTENUTO = 11, 66
ALL_SOUND_OFF, RESET_CONTROLLERS, ALL_NOTES_OFF = 120, 121, 123
SHAPES_NOTES = np.isin(
    np.arange(128), [VOLUME, EXPRESSION, SUSTAIN, SOSTENUTO, *range(ALL_SOUND_OFF, 128)]
)
PEDAL_DOWN = 64
_TICK_BITS = 50  # leaves 13 for a channel of any port
_NEVER = 2**_TICK_BITS - 1
# Notes of one pitch that overlap for longer than two bars are a lost note-off, not a held note.
_LONGEST_OVERLAP_QUARTERS = 8


class Curve:
    """One value over time on every channel, to be looked up for many notes at once."""

    def __init__(self, channels: Ints, ticks: Ints, values: Ints) -> None:
        keys = _keys(channels, ticks)
        order = np.argsort(keys, kind="stable")
        # The closing entry belongs to no channel, and also serves as entry -1.
        self._keys = np.append(keys[order], np.iinfo(np.int64).max)
        self._values = np.concatenate((values[order], [0]))

    def at(self, channels: Ints, ticks: Ints, default: int) -> Ints:
        """The latest value at or before each tick."""
        index = np.searchsorted(self._keys, _keys(channels, ticks), "right") - 1
        return np.where(self._keys[index] >> _TICK_BITS == channels, self._values[index], default)

    def next_tick(self, channels: Ints, ticks: Ints) -> Ints:
        """The time of the first value at or after each tick."""
        keys = self._keys[np.searchsorted(self._keys, _keys(channels, ticks))]
        found: Ints = np.where(keys >> _TICK_BITS == channels, keys & _NEVER, _NEVER)
        return found


@dataclass(frozen=True, eq=False)
class Strikes:
    """One entry for each note-on, drums included. Times are ticks."""

    events: Ints  # index into Events
    onsets: Ints
    offsets: Ints
    releases: Ints
    loudness: Floats


def read_strikes(events: Events, ticks_per_quarter: float) -> Strikes:
    """Pair note-ons with note-offs, and apply the controllers."""
    struck, offsets, next_strikes = _pair(events, _LONGEST_OVERLAP_QUARTERS * ticks_per_quarter)
    onsets, channels = events.ticks[struck], events.channels[struck]
    controls = _Controls(events)
    if (silencing := controls.numbers >= ALL_NOTES_OFF).any():  # mode changes do it too
        offsets = np.minimum(offsets, controls.curve(silencing).next_tick(channels, onsets + 1))

    releases = offsets
    for pedal in (SOSTENUTO, SUSTAIN):
        if (controls.numbers == pedal).any():
            releases = _held(controls, pedal, channels, onsets, releases)
    releases = np.minimum(releases, np.minimum(next_strikes, events.track_ends.max(initial=0)))
    if (cutting := controls.numbers == ALL_SOUND_OFF).any():
        releases = np.minimum(releases, controls.curve(cutting).next_tick(channels, onsets + 1))
        offsets = np.minimum(offsets, releases)

    loudness = events.second[struck] / 127
    for controller, default in ((VOLUME, DEFAULT_VOLUME), (EXPRESSION, 127)):
        if (controls.numbers == controller).any():
            level = controls.levels(controller, reset=127 if controller == EXPRESSION else None)
            # A swell starts from nothing, so its middle counts as well.
            moments = (onsets, (onsets + offsets) // 2)
            loudness *= np.maximum(*(level.at(channels, at, default) for at in moments)) / default
    return Strikes(struck, onsets, offsets, releases, np.minimum(loudness, 1))


class _Controls:
    """A file's control changes. They act on a channel whichever track holds them."""

    def __init__(self, events: Events) -> None:
        chosen = np.flatnonzero(events.kinds == CONTROL)
        self.channels, self.ticks = events.channels[chosen], events.ticks[chosen]
        self.numbers, self.values = events.first[chosen], events.second[chosen]

    def curve(self, which: Bools, values: Ints | None = None) -> Curve:
        values = self.values if values is None else values
        return Curve(self.channels[which], self.ticks[which], values[which])

    def levels(self, controller: int, reset: int | None) -> Curve:
        if reset is None:
            return self.curve(self.numbers == controller)
        resets = self.numbers == RESET_CONTROLLERS
        return self.curve(
            resets | (self.numbers == controller), np.where(resets, reset, self.values)
        )


def _held(controls: _Controls, pedal: int, channels: Ints, onsets: Ints, ends: Ints) -> Ints:
    """The ends of notes once a pedal has held them."""
    levels = controls.levels(pedal, reset=0)
    lifts = controls.curve(
        (controls.numbers == RESET_CONTROLLERS)
        | ((controls.numbers == pedal) & (controls.values < PEDAL_DOWN))
    )
    # A pedal that goes down just as the key comes up is meant for the next chord.
    caught = levels.at(channels, np.maximum(ends - 1, 0), 0) >= PEDAL_DOWN
    if pedal == SOSTENUTO:  # which holds only the keys that were down when it was pressed
        was_up = levels.at(channels, np.maximum(onsets - 1, 0), 0) < PEDAL_DOWN
        caught &= was_up | (onsets == 0) | (lifts.next_tick(channels, onsets) < ends)
    return np.where(caught, lifts.next_tick(channels, ends), ends)


def _pair(events: Events, longest_overlap: float) -> tuple[Ints, Ints, Ints]:
    """Each note-on's index, the tick where it ends, and the tick of its key's next strike."""
    chosen = np.flatnonzero((events.kinds == NOTE_ON) | (events.kinds == NOTE_OFF))
    keys = events.tracks[chosen] << 11 | (events.channels[chosen] & 15) << 7 | events.first[chosen]
    order = np.argsort(keys, kind="stable")
    chosen, keys = chosen[order], keys[order]
    ticks = events.ticks[chosen]
    down = (events.kinds[chosen] == NOTE_ON) & (events.second[chosen] > 0)

    def next_tick(which: Bools, index: Ints) -> Ints:
        candidates = np.append(np.flatnonzero(which), -1)
        found = candidates[np.searchsorted(candidates[:-1], index, "right")]
        times: Ints = np.where((found >= 0) & (keys[found] == keys[index]), ticks[found], _NEVER)
        return times

    ends = np.ones(len(chosen), bool)
    if (down[1:] & down[:-1] & (keys[1:] == keys[:-1])).any():
        # Where notes of one pitch overlap, the first note-off does not end the last of them.
        final = ~down & _settles(keys, down)
        early = np.flatnonzero(~down & ~final)
        ends[early] = next_tick(final, early) - ticks[early] > longest_overlap
    struck = np.flatnonzero(down)
    offsets = np.minimum(next_tick(ends, struck), events.track_ends[events.tracks[chosen[struck]]])
    return chosen[struck], offsets, next_tick(down, struck)


def _settles(keys: Ints, down: Bools) -> Bools:
    """Whether no later event leaves fewer notes sounding on the same key."""
    group = np.cumsum(np.diff(keys, prepend=-1) != 0)
    step = np.where(down, 1, -1)
    apart = group * (2 * len(keys) + 2)  # keeps a running minimum from crossing between keys
    count = np.cumsum(step) - apart
    sounding = count - np.minimum.accumulate(np.minimum(count, count - step)) + apart
    settled: Bools = sounding == np.minimum.accumulate(sounding[::-1])[::-1]
    return settled


def _keys(channels: Ints, ticks: Ints) -> Ints:
    keys: Ints = channels.astype(np.int64) << _TICK_BITS | np.minimum(ticks, _NEVER)
    return keys
