"""What repeats on a chart: whole sections, give or take a few bars, and phrases inside them."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from chordpath.views.notation import Bar

Bars = tuple[Bar, ...]

_MOST_CHANGED = 0.4  # the share of a repeat's bars that may differ before it is written out
_MOST_PLAYS = 2  # a version that is played more often than this is written out too
_LONGEST_REPEAT = 16  # bars
# What a layout costs, beside 1 for each line that it prints.
_SHORT_LINE = 0.6  # before the end of the section: it puts the following lines out of step
_REPEAT_SIGNS = 0.1


class Phrase(NamedTuple):
    """`length` bars from `start`, played `times` times running."""

    start: int
    length: int
    times: int = 1


def models(plays: Sequence[Bars]) -> list[Bars]:
    """For each play of one section, the version to print: its own, or a typical one like it."""
    counts = Counter(plays)
    versions = list(counts)
    numbers = _numbered([bar for bars in versions for bar in bars])
    coded = [[numbers[bar] for bar in bars] for bars in versions]
    plain = [not any(bar.remark for bar in bars) for bars in versions]
    times = list(counts.values())
    # For each version, those that could be written as changes to it, and how many bars change.
    near: list[dict[int, int]] = [{model: 0} for model in range(len(versions))]
    for model, other in permutations(range(len(versions)), 2):
        own, theirs = coded[model], coded[other]
        longer = max(len(own), len(theirs))
        changed = longer - sum(map(int.__eq__, own, theirs, strict=False))
        alike = changed <= _MOST_CHANGED * longer
        if alike and plain[model] and plain[other] and times[other] <= _MOST_PLAYS:
            near[model][other] = changed

    def merit(model: int) -> tuple[int, int]:
        rest = [other for other in near[model] if other not in chosen]
        return sum(times[o] for o in rest), -sum(times[o] * near[model][o] for o in rest)

    chosen: dict[int, int] = {}
    while waiting := [version for version in range(len(versions)) if version not in chosen]:
        best = max(waiting, key=merit)
        chosen = dict.fromkeys(near[best], best) | chosen
    model_of = {bars: versions[chosen[version]] for version, bars in enumerate(versions)}
    return [model_of[bars] for bars in plays]


def phrases(bars: Sequence[Hashable], width: int) -> Iterator[Phrase]:
    """The single lines of at most `width` bars, and the repeats, that print in the fewest lines."""
    numbers = _numbered(bars)
    codes, count = [numbers[bar] for bar in bars], len(bars)
    # Half a line or less is quicker to read written out.
    periods = range(width // 2 + 1, min(_LONGEST_REPEAT, count // 2) + 1)
    matching = dict.fromkeys(periods, 0)  # how many bars from here equal those a period later
    costs, choices = [0.0] * (count + 1), {}

    def cost(phrase: Phrase) -> float:
        end, repeated = phrase.start + phrase.length * phrase.times, phrase.times > 1
        short = phrase.length % width > 0 and (end < count or repeated)
        own = -(-phrase.length // width) + _SHORT_LINE * short + _REPEAT_SIGNS * repeated
        return round(own + costs[end], 6)

    for start in reversed(range(count)):
        options = [Phrase(start, length) for length in range(min(width, count - start), 0, -1)]
        for period in periods:
            same = start + period < count and codes[start] == codes[start + period]
            matching[period] = matching[period] + 1 if same else 0
            most = matching[period] // period + 1
            options += [Phrase(start, period, times) for times in (most, most - 1) if times > 1]
        choices[start] = min(options, key=cost)
        costs[start] = cost(choices[start])
    start = 0
    while start < count:
        yield choices[start]
        start += choices[start].length * choices[start].times


def _numbered(values: Sequence[Hashable]) -> dict[Hashable, int]:
    """A number for each distinct value, since numbers are much quicker to compare than bars."""
    return {value: number for number, value in enumerate(values)}
