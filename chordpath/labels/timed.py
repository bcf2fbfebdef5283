"""The chords and keys of one piece as a file gives them, and their unit of time."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from chordpath.labels.exports import TIME_UNITS
from chordpath.labels.exports.times import DECIMALS
from chordpath_core.arrays import Floats
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Bars, Timeline

_PLACES_IN_A_QUARTER = 48
# Labels are in the wrong unit if another makes this much more of their roots agree. With fewer
# changes, that could be chance.
_CLEAR_GAIN, _FEWEST_CHANGES = 0.25, 3
_SAME_LENGTH, _OTHER_LENGTH = 0.02, 0.1  # as shares of the length
_AGREEING = 0.5
# Labels that agree badly, and outlast the music by both of these, were not made for it.
_OVERRUN_SHARE, _OVERRUN_SECONDS = 0.2, 5.0


@dataclass(frozen=True, eq=False)
class Labels:
    """At least one of `chords` and `keys` is there. Among the chords, None stands for `X`."""

    path: PathName  # or whatever else names them in an error
    chords: Spans[Chord] | None
    keys: Spans[Key] | None = None
    time: str = "seconds"
    time_is_stated: bool = False  # by the file itself, so that it cannot be mistaken
    has_scales: bool = False  # otherwise "D minor" may stand for D Dorian
    timeline: Timeline | None = None
    is_lead_sheet: bool = False  # the chords are the music, and so imply its keys
    bar_numbers: Spans[int] | None = None  # of a file that counts in bars

    @staticmethod
    def of(music: Transcription, name: PathName = "") -> Labels:
        name = name or music.file_name or "the analysis"
        return Labels(name, music.chords, music.keys, "seconds", True, True, music.timeline)

    @property
    def start(self) -> float:
        return float(self._edges[0])

    @property
    def end(self) -> float:
        """Of a file of instants, the last of them."""
        return float(self._edges[np.isfinite(self._edges)][-1])

    @property
    def last_start(self) -> float:
        """Which tells the length better than an end, since that may be 9999 for "until the end"."""
        return float(self._edges[-2])

    @property
    def _edges(self) -> Floats:
        return (self.chords or self.keys or Spans.of([])).edges

    def in_unit(self, time: str, timeline: Timeline | None) -> Labels:
        if self.bar_numbers and timeline and timeline.bars:
            return self._on_bars(self.bar_numbers, timeline.bars).in_unit(time, timeline)
        if time == self.time:
            return self
        if timeline is None:
            with errors_for_file(self.path):
                raise ChordpathError(f"is in {self.time}, but the music has no steady beat")
        convert = timeline.to_seconds if time == "seconds" else timeline.to_quarters

        def converted[Value](spans: Spans[Value] | None) -> Spans[Value] | None:
            return spans and Spans(convert(spans.edges).round(DECIMALS), spans.values)

        return replace(self, chords=converted(self.chords), keys=converted(self.keys), time=time)

    def fitted_to(self, other: Labels) -> Labels:
        """Without their bar numbers, if the labels fit the other's chords better by length alone.

        Some editions give a pickup, or the second half of a split bar, a number of its own.
        """
        if not (self.bar_numbers and other.timeline):
            return self
        return max(
            (self, replace(self, bar_numbers=None)),
            key=lambda labels: labels.in_unit(other.time, other.timeline).agreement(other),
        )

    def beside(self, music: Transcription) -> Labels:
        """In seconds, if they can belong to this music."""
        own = Labels.of(music, "the music")
        labels = self.fitted_to(own).in_unit("seconds", music.timeline)
        self.check_unit(own)
        longest = music.duration + max(_OVERRUN_SHARE * music.duration, _OVERRUN_SECONDS)
        with errors_for_file(self.path):
            if labels.start >= music.duration:
                raise ChordpathError("its first label comes after the end of the music")
            if labels.last_start > longest and labels.agreement(own) < _AGREEING:
                raise ChordpathError(
                    f"has a label at {labels.last_start:g} seconds, but the music lasts "
                    f"{music.duration:.1f}; times must be seconds, or quarters with --time quarters"
                )
        return labels

    def agreement(self, other: Labels) -> float:
        """The share of the time that both name a root in which it is the same one."""
        return _agreement(*self._comparable(other))

    def check_unit(self, other: Labels) -> None:
        """Refuse to be compared with other labels of the piece, if the times are in another unit.

        A plain file does not say its unit, and the wrong one would give nonsense with no sign.
        """
        if self.time_is_stated and other.time_is_stated:
            return
        timeline = other.timeline or self.timeline
        ours, theirs = self.in_unit(other.time, timeline)._comparable(other)
        if min(_end(ours), _end(theirs)) <= 0:
            return
        if (miss := abs(_end(ours) / _end(theirs) - 1)) < _SAME_LENGTH:
            return
        agreement = _agreement(ours, theirs)
        # Corrections disagree with the analysis by design, so a gain alone proves nothing.
        better = max(agreement + _CLEAR_GAIN, _AGREEING)
        is_long = min(len(side.merged().known()) for side in (ours, theirs)) > _FEWEST_CHANGES
        with errors_for_file(self.path):
            if timeline and not self.time_is_stated:
                (unit,) = set(TIME_UNITS) - {self.time}
                retimed, _ = (
                    replace(self, time=unit).in_unit(other.time, timeline)._comparable(other)
                )
                retimed_agreement = _agreement(retimed, theirs)
                fits = abs(retimed.end / _end(theirs) - 1) < _SAME_LENGTH and miss > _OTHER_LENGTH
                is_default = self.time == "seconds"  # quarters are never assumed
                if (is_long and retimed_agreement > better) or (
                    is_default and fits and retimed_agreement >= agreement
                ):
                    raise ChordpathError(
                        f"its times are in {unit}, not {self.time}; say --time {unit}"
                    )
            stretched = Spans(ours.edges * _end(theirs) / _end(ours), ours.values)
            if is_long and _agreement(stretched, theirs) > better:
                raise ChordpathError(
                    f"ends at {_end(ours):g} and {other.path} at {_end(theirs):g}, with the same "
                    "chords: their times are in different units, such as quarters or frames"
                )

    def _on_bars(self, numbers: Spans[int], bars: Bars) -> Labels:
        """Each bar's labels moved to the music's bar of that number.

        An analyst leaves out pickups and first endings, which would shift all that follows.
        """
        starts = dict(zip(bars.numbers[::-1].tolist(), bars.starts[::-1].tolist(), strict=True))
        shifts = [0.0]
        for start, _, number in numbers:
            shifts.append(starts[number] - start if number in starts else shifts[-1])

        def moved[Value](spans: Spans[Value] | None) -> Spans[Value] | None:
            if not spans:
                return None
            bar = np.searchsorted(numbers.edges, spans.edges, "right")
            edges = np.maximum.accumulate(spans.edges + np.array(shifts)[bar])
            return Spans(edges, spans.values).between(edges[0], edges[-1])

        return replace(self, chords=moved(self.chords), keys=moved(self.keys), bar_numbers=None)

    def _comparable(self, other: Labels) -> tuple[Spans[int], Spans[int]]:
        """The roots of both, or the tonics where either has no chords."""
        if self.chords and other.chords:
            return self._roots(), other._roots()
        return self._roots(of_keys=True), other._roots(of_keys=True)

    def _roots(self, *, of_keys: bool = False) -> Spans[int]:
        if self.keys and (of_keys or not self.chords):
            return self.keys.mapped(lambda key: key.tonic.pitch_class)
        return (self.chords or Spans.of([])).mapped(
            lambda c: c.root.pitch_class if c.root else None
        )


def on_subdivisions(seconds: ArrayLike, timeline: Timeline | None, within: float) -> Floats:
    """Times that are `within` seconds of a subdivision of the beat, moved onto it."""
    times = np.asarray(seconds, dtype=float)
    if timeline is None:
        return times
    places = np.round(timeline.to_quarters(times) * _PLACES_IN_A_QUARTER)
    exact = timeline.to_seconds(places / _PLACES_IN_A_QUARTER)
    return np.where(abs(exact - times) < within, exact, times)


def _end(spans: Spans[int]) -> float:
    return float(spans.edges[np.isfinite(spans.edges)][-1])


def _agreement(ours: Spans[int], theirs: Spans[int]) -> float:
    pairs = ours.between(ours.start, min(_end(ours), _end(theirs))).paired(theirs).known()
    known = [(end - start, a == b) for start, end, (a, b) in pairs if None not in (a, b)]
    total = sum(duration for duration, _ in known)
    return sum(duration for duration, same in known if same) / total if total else 0.0
