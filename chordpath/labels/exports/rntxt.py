"""RomanText, which music21 reads back with every numeral at its place in the score.

Source: Tymoczko, Gotham, Cuthbert and Ariza, ISMIR 2019. Its bars always last as long as their
time signature, except for a pickup numbered 0. So a bar that a repeat sign splits is written as
one, and any other odd bar gets a time signature of its own length.
"""

from bisect import bisect_right
from dataclasses import dataclass, replace
from fractions import Fraction

from chordpath.labels.exports.plain import printable
from chordpath.labels.exports.times import timed_segments
from chordpath.version import __version__
from chordpath_core.decoding.analysis import Segment, Transcription
from chordpath_core.errors import ChordpathError
from chordpath_core.theory.timeline import Bars

_SHORTEST_NOTE = 128  # the largest denominator of a time signature
# Holds sixteenths and triplets of a beat, and no two places that music21 would round together.
_PLACES_IN_A_BEAT = 48
_REPEATING = {8: ".17", 16: ".33", 32: ".67", 40: ".83"}  # which music21 takes for exact
_CLOSE_QUARTERS = 1e-3


@dataclass(frozen=True)
class _Bar:
    number: int
    start: float  # of its first beat, which in a pickup lies before 0
    numerator: int
    denominator: int

    @property
    def quarters(self) -> float:
        return 4 * self.numerator / self.denominator

    @property
    def beats(self) -> int:
        """As music21 counts them: 3/8 has one."""
        compound = self.numerator % 3 == 0 and (self.numerator > 3 or self.denominator >= 8)
        return self.numerator // 3 if compound else self.numerator


def text(analysis: Transcription, time: str) -> str:
    """RomanText counts in bars and beats, whatever `time` says."""
    if analysis.timeline is None or analysis.timeline.bars is None:
        raise ChordpathError("has no steady beat, and RomanText needs bars")
    bars = _bars(analysis.timeline.bars)
    changes = _changes(analysis, bars)
    lines = [f"Title: {printable(analysis.title)}"] if analysis.title else []
    lines += [f"Analyst: chordpath {__version__}"]
    signature, key, held = "", None, analysis.segments[0]
    for bar, segments in zip(bars, changes, strict=True):
        if signature != (signature := f"{bar.numerator}/{bar.denominator}"):
            lines += ["", f"Time Signature: {signature}"]
        words = [f"m{bar.number}"]
        for place, segment in (segments or {0: held}).items():
            words += [_beat(place)] if place else []
            if segment.roman and segment.key and segment.key != key:
                key = segment.key
                words.append(f"{segment.key.letter_name}:")
            words.append(segment.roman or "NC")
            held = segment
        lines.append(" ".join(words))
    if bars[0].start < 0 and _shortened_to_nothing(bars, changes[-1]):
        lines.append(f"m{bars[-1].number + 1} NC")
    return "\n".join(lines) + "\n"


def _shortened_to_nothing(bars: list[_Bar], final: dict[int, Segment]) -> bool:
    """After a pickup music21 shortens the last bar, and may leave its last chord no length."""
    missing, last = -bars[0].start, bars[-1]
    start = last.quarters * max(final, default=0) / (last.beats * _PLACES_IN_A_BEAT)
    return len(bars) > 1 and missing <= start < last.quarters - missing


def _bars(bars: Bars) -> list[_Bar]:
    columns = (bars.numbers, bars.starts, bars.numerators, bars.denominators)
    printed = [_Bar(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    lead_ins = bars.lead_ins.tolist()
    if printed[0].number <= 0:
        printed[0] = replace(printed[0], number=0, start=-lead_ins[0])
    whole = printed[:1]
    for bar, lead_in in zip(printed[1:], lead_ins[1:], strict=True):
        if not (lead_in and abs(bar.start - lead_in - whole[-1].start) < _CLOSE_QUARTERS):
            whole.append(bar)

    written: list[_Bar] = []
    start = whole[0].start
    for bar, following in zip(whole, [*whole[1:], None], strict=True):
        length = (following.start if following else max(bars.end, start + bar.quarters)) - start
        if abs(length - bar.quarters) > _CLOSE_QUARTERS:
            bar = _lasting(bar, length)
        # A reader fills a gap in the numbers with bars.
        number = min(bar.number, written[-1].number + 1) if written else bar.number
        written.append(replace(bar, number=max(number, 0), start=start))
        start += bar.quarters
    return written


def _lasting(bar: _Bar, quarters: float) -> _Bar:
    share = Fraction(max(round(quarters / 4 * _SHORTEST_NOTE), 1), _SHORTEST_NOTE)
    denominator = max(share.denominator, bar.denominator)
    return replace(bar, numerator=round(share * denominator), denominator=denominator)


def _changes(analysis: Transcription, bars: list[_Bar]) -> list[dict[int, Segment]]:
    """For each bar, the segments that start in it by their place. Of two there, the later wins."""
    starts = [bar.start for bar in bars]
    changes: list[dict[int, Segment]] = [{} for _ in bars]
    for start, _, segment in timed_segments(analysis, "quarters").known():
        index = max(bisect_right(starts, start) - 1, 0)
        places = bars[index].beats * _PLACES_IN_A_BEAT
        place = round((start - starts[index]) / bars[index].quarters * places)
        if place >= places:
            index, place = index + 1, 0
        if index < len(bars):
            changes[index][place] = segment
    return changes


def _beat(place: int) -> str:
    beat, within = divmod(place, _PLACES_IN_A_BEAT)
    decimals = f"{within / _PLACES_IN_A_BEAT:.10f}"[1:].rstrip("0").rstrip(".")
    return f"b{beat + 1}{_REPEATING.get(within, decimals)}"
