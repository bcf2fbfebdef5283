"""A chart's sections as they are printed: once each with what differs, or else written out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from chordpath.views.display import clock
from chordpath.views.notation import Bar
from chordpath.views.repeats import Bars, models, phrases

_ORDINAL_ENDINGS = {1: "st", 2: "nd", 3: "rd"}


class Alternative(NamedTuple):
    """What is played instead of a line, on some of the times through its section."""

    plays: str  # such as "2nd" or "1st,4th"
    bars: tuple[Bar | None, ...]  # None where the line's own bar stands


@dataclass(frozen=True)
class Line:
    bars: Bars
    remark: str = ""
    opens_repeat: bool = False
    times: int = 1  # more where it closes a repeat
    alternatives: tuple[Alternative, ...] = ()

    def cut(self, first: int, stop: int) -> Line:
        """Some of its bars, with the signs that belong to them."""
        others = (other._replace(bars=other.bars[first:stop]) for other in self.alternatives)
        last = stop >= len(self.bars)
        return Line(
            self.bars[first:stop],
            self.remark if last else "",
            self.opens_repeat and first == 0,
            self.times if last else 1,
            tuple(other for other in others if any(other.bars)),
        )


@dataclass(frozen=True)
class Part:
    """A section as it is printed. Those of one letter that differ much are A, A2, A3 and so on."""

    name: str  # empty for what leads in to the first section, and if there is only one
    starts: tuple[float, ...]  # seconds: each time that it is played
    lines: tuple[Line, ...]
    cuts: tuple[str, ...] = ()  # such as "2nd time: only the first 6 bars"

    @property
    def times(self) -> str:
        return ", ".join(map(clock, self.starts))


class _Play(NamedTuple):
    """One time through a section."""

    name: str
    bars: Bars
    model: Bars  # what is printed under that name


def barred_parts(
    sections: list[tuple[str, Bars]], width: int, *, full: bool
) -> tuple[list[Part], list[str]]:
    """The parts to print for lettered sections, and their names in the order of play."""
    plays = _named(sections)
    by_name: dict[str, list[_Play]] = defaultdict(list)
    for play in plays:
        by_name[play.name].append(play)
    once = {name: _printed_once(own, width) for name, own in by_name.items()}
    if full:
        parts = [_written_out(play, once[play.name][1], width) for play in plays]
    else:
        parts = [part for part, _ in once.values()]
    return parts, [play.name for play in plays]


def timed_part(letter: str, bars: Bars, width: int) -> Part:
    lines = (line for _, run in _between_remarks(bars) for line in _wrapped(run, width))
    return Part(letter, (bars[0].seconds,), tuple(lines))


def _named(sections: list[tuple[str, Bars]]) -> list[_Play]:
    by_letter: dict[str, list[Bars]] = defaultdict(list)
    for letter, bars in sections:
        by_letter[letter].append(bars)
    printed = {letter: iter(models(plays)) for letter, plays in by_letter.items()}
    numbers: dict[str, dict[Bars, int]] = defaultdict(dict)
    plays = []
    for letter, bars in sections:
        model = next(printed[letter])
        number = numbers[letter].setdefault(model, len(numbers[letter]) + 1)
        plays.append(_Play(f"{letter}{number}" if number > 1 else letter, bars, model))
    return plays


def _printed_once(plays: list[_Play], width: int) -> tuple[Part, list[int]]:
    """A section with all that differs between its plays, and the bars on which its lines start."""
    name, first, model = plays[0]
    shift = int(first[0].label) - int(model[0].label)  # to number the first time through
    model = tuple(replace(bar, label=str(int(bar.label) + shift)) for bar in model)
    # Each bar beside what each play has instead: a repeat sign must hold for them all.
    columns = [
        (bar, *(own[i] if i < len(own) and own[i] != bar else None for _, own, _ in plays))
        for i, bar in enumerate(model)
    ]
    ends = [len(play.bars) for play in plays]
    readings = [(column, *(i < end for end in ends)) for i, column in enumerate(columns)]
    lines: list[Line] = []
    breaks: list[int] = []
    for offset, run in _between_remarks(model):
        for start, length, times in phrases(readings[offset : offset + len(run)], width):
            begin, end = offset + start, offset + start + length
            for low in range(begin, end, width):
                bars, *others = zip(*columns[low : min(low + width, end)], strict=True)
                opens, count = times > 1 and low == begin, times if low + width >= end else 1
                instead = (Alternative(*pair) for pair in _by_play(others) if any(pair[1]))
                lines.append(Line(bars, bars[0].remark, opens, count, tuple(instead)))
                breaks += range(low, begin + length * times, length)
    for which, extra in _by_play([play.bars[len(model) :] for play in plays]):
        lines += (replace(line, remark=f"{which} time only") for line in _wrapped(extra, width))
    cuts = (
        f"{which} time: only the first {'bar' if count == 1 else f'{count} bars'}"
        for which, count in _by_play([min(len(play.bars), len(model)) for play in plays])
        if count < len(model)
    )
    starts = tuple(play.bars[0].seconds for play in plays)
    return Part(name, starts, tuple(lines), tuple(cuts)), sorted(breaks)


def _by_play[T](values: Sequence[T]) -> list[tuple[str, T]]:
    """Each distinct value after the plays that have it, such as "1st,3rd"."""
    plays: dict[T, list[str]] = defaultdict(list)
    for number, value in enumerate(values, 1):
        ending = "th" if number // 10 % 10 == 1 else _ORDINAL_ENDINGS.get(number % 10, "th")
        plays[value].append(f"{number}{ending}")
    return [(",".join(ordinals), value) for value, ordinals in plays.items()]


def _written_out(play: _Play, breaks: list[int], width: int) -> Part:
    spans = pairwise([*breaks, len(play.model), None])
    lines = (line for first, stop in spans for line in _wrapped(play.bars[first:stop], width))
    return Part(play.name, (play.bars[0].seconds,), tuple(lines))


def _between_remarks(bars: Bars) -> Iterator[tuple[int, Bars]]:
    """Runs of bars and where they start. A bar with a remark is a run by itself."""
    edges = {edge for index, bar in enumerate(bars) if bar.remark for edge in (index, index + 1)}
    for first, stop in pairwise(sorted({0, *edges, len(bars)})):
        yield first, bars[first:stop]


def _wrapped(bars: Bars, width: int) -> Iterator[Line]:
    for first in range(0, len(bars), width):
        yield Line(bars[first : first + width], bars[first].remark)
