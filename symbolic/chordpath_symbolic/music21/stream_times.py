"""When the things in a music21 Stream happen."""

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

from music21 import bar, harmony, note, stream

from chordpath_symbolic.barlines import Filling, differ, shared_lengths

Stream = stream.Stream[Any]
Moved = Mapping[int, float]  # by a measure's `id`, its offset in place of music21's

_UNHEARD = (note.Rest, bar.Barline)


def pieces(music: Stream) -> Iterator[tuple[Stream, float, float]]:
    """Each piece, with the quarters at which it starts and ends when they are played in turn."""
    start = 0.0
    scores: list[Stream] = list(music.getElementsByClass(stream.Score))
    for piece in scores or [music]:
        end = start + _length(piece)
        yield piece, start, end
        start = end


def walk(container: Stream, start: float, moved: Moved) -> Iterator[tuple[float, Any]]:
    """Everything inside, and when. Unlike `flatten`, this leaves no trace on the elements."""
    offset_of = container.elementOffset
    for element in container.elements:
        if not isinstance(element, _UNHEARD):
            at = start + moved.get(id(element), float(offset_of(element)))
            yield at, element
            if element.isStream:
                yield from walk(element, at, moved)


def moved_measures(piece: Stream) -> Moved:
    """Offsets that bring the parts back in step. Empty if no bar has a wrong length."""
    parts = list(piece.getElementsByClass(stream.Part))
    measures = [_measures(part) for part in parts]
    offsets = [
        [float(part.elementOffset(measure)) for measure in own]
        for part, own in zip(parts, measures, strict=True)
    ]
    openings = {
        (piece.elementOffset(part), len(own), *own[:1])
        for part, own in zip(parts, offsets, strict=True)
    }
    out_of_step = len(openings) == 1 and (
        any(map(differ, zip(*offsets, strict=True)))
        or any(_overhang(measure) for own in measures for measure in own[:-1])
    )
    if not out_of_step:
        return {}
    columns = zip(*map(_fillings, measures, offsets, strict=True), strict=True)
    lengths = [shared_lengths(bars, first=not index) for index, bars in enumerate(columns)]
    return {
        id(measure): at
        for own, own_lengths in zip(measures, zip(*lengths, strict=True), strict=True)
        for measure, at in zip(own, accumulate(own_lengths, initial=offsets[0][0]), strict=True)
    }


def _length(piece: Stream) -> float:
    if not (moved := moved_measures(piece)):
        return float(piece.highestTime)
    return max(
        float(piece.elementOffset(part)) + moved[id(last)] + float(last.highestTime)
        for part in piece.getElementsByClass(stream.Part)
        for last in _measures(part)[-1:]
    )


def _measures(part: Stream) -> list[stream.Measure]:
    return [element for element in part.elements if isinstance(element, stream.Measure)]


def _fillings(measures: list[stream.Measure], offsets: list[float]) -> Iterator[Filling]:
    """Of every measure but the last, whose length moves nothing."""
    full = 4.0
    for measure, start, stop in zip(measures, offsets, offsets[1:], strict=False):
        if signature := measure.timeSignature:
            full = 4 * signature.numerator / signature.denominator
        ends = [
            at + float(element.quarterLength)
            for at, element in walk(measure, 0, {})
            if isinstance(element, note.NotRest) and not isinstance(element, harmony.Harmony)
        ]
        length = stop - start
        if overhang := _overhang(measure):
            least = 0 if measure is measures[0] else min(length, full)  # only a pickup is short
            length = min(length, max(float(measure.highestTime) - overhang, least))
        yield Filling(length, max(ends, default=0), full)


def _overhang(measure: stream.Measure) -> float:
    """How far a mark, such as a segno, stands past the last note. music21 adds that to the bar."""
    elements = [element for element in measure.elements if not isinstance(element, bar.Barline)]
    if not elements or elements[-1].duration.quarterLength:
        return 0.0
    filled = max(
        (measure.elementOffset(e) + e.quarterLength for e in elements if e.quarterLength), default=0
    )
    return float(measure.highestTime - filled) if filled else 0.0
