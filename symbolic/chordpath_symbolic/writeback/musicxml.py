"""Chord symbols and Roman numerals, inserted into a MusicXML score."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import inf

from chordpath_symbolic.musicxml.container import Element, parse_score, score_bytes
from chordpath_symbolic.musicxml.harmony import as_written, harmony_content
from chordpath_symbolic.musicxml.harmony_reading import harmony_chord
from chordpath_symbolic.musicxml.part import Mark, Measure, Part, Spot
from chordpath_symbolic.musicxml.reader import parts_table, read_parts
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.score import TOLERANCE_QUARTERS
from chordpath_symbolic.writeback import xml_text
from chordpath_symbolic.writeback.changes import (
    Additions,
    Change,
    Written,
    changes_within,
    chord_changes,
    in_order,
    numeral_changes,
    numeral_texts,
)
from chordpath_symbolic.writeback.lead_sheets import as_shown, free_changes
from chordpath_symbolic.writeback.numeral_words import is_numeral, words_content

_FINEST_SPLIT = 1000  # of a division; finer than any tuplet
_AFTER_THE_NOTES = "following-sibling::*[self::backup or self::attributes/divisions]"


@dataclass(frozen=True, eq=False)
class Score:
    """A MusicXML file, read once for both analysis and writing."""

    xml: bytes
    root: Element
    parts: list[Part]

    @classmethod
    def read(cls, data: bytes) -> Score:
        xml = score_bytes(data)
        root = parse_score(xml)
        return cls(xml, root, read_parts(root))

    def table(self) -> NoteTable:
        return parts_table(self.root, self.parts)

    def symbols(self) -> list[Change]:
        """The chord symbols that it has, at concert pitch."""
        marks = (mark for part in self.parts for mark in part.marks if _is_symbol(mark.element))
        return in_order([Change(m.quarters, harmony_chord(m.element, m.fifths)) for m in marks])

    def piece_starts(self) -> list[float]:
        """Where each tune of a book begins: on a new system, with its bars counted afresh."""
        return [0.0] + [
            measure.bar.start
            for part in self.parts[:1]
            for previous, measure in pairwise(part.measures)
            if measure.bar.number <= min(previous.bar.number, 1)
            and previous.bar.number > 0
            and measure.element.get("number") in ("0", "1")
            and measure.element.find("print[@new-system='yes']") is not None
        ]


@dataclass(frozen=True)
class _Place:
    measure: Measure
    spot: Spot
    later: float  # quarters after the spot
    staff: int | None  # named only in a part of several staves
    finale: bool


def annotate_score(score: Score, changes: Sequence[Change], additions: Additions) -> Written:
    """The score's XML with symbols above the top staff, and numerals below the bottom one."""
    roman, replace, fill = additions.roman, additions.replace, additions.fill
    marks = [mark for part in score.parts for mark in part.marks]
    old_symbols = [mark for mark in marks if _is_symbol(mark.element)]
    old_numerals = [mark for mark in marks if is_numeral(mark.element)]
    if not roman:  # our own numerals would belie the symbols that replace theirs
        old_numerals = [mark for mark in old_numerals if mark.element.tag == "direction"]
    removed: set[Element] = set()
    if replace:
        removed = {e for mark in old_symbols + old_numerals for e in _with_brackets(mark.element)}
        old_symbols = old_numerals = []
    longest = max((part.measures for part in score.parts), key=len, default=[])
    bar_starts = [measure.bar.start for measure in longest]

    # Once for the whole score, so that a book of tunes costs no more than its tunes do.
    taken_symbols, taken_numerals = (_times(old, bar_starts) for old in (old_symbols, old_numerals))
    kept = score.symbols() if roman and not replace else []
    kept_times = [symbol.quarters for symbol in kept]
    symbols: list[Change] = []
    numerals: dict[Change, str] = {}
    for start, end in pairwise([*score.piece_starts(), inf]):
        own, bars = changes_within(changes, start, end), bar_starts[_within(bar_starts, start, end)]
        taken = taken_symbols[_within(taken_symbols, start, end)]
        symbols += (free := free_changes(chord_changes(own), taken, bars, fill=fill))
        if roman:
            shown = numeral_changes(as_shown(own, kept[_within(kept_times, start, end)], free))
            taken = taken_numerals[_within(taken_numerals, start, end)]
            free = free_changes(shown, taken, bars, fill=fill)
            numerals.update(zip(free, numeral_texts(free), strict=True))

    before: defaultdict[Element, str] = defaultdict(str)
    at_the_end: defaultdict[Element, str] = defaultdict(str)
    placed = list(_places(score.parts, symbols, removed, top=True))
    for change, place in placed:
        content = harmony_content(as_written(change.chord, place.spot.fifths))
        before[place.spot.element] += _bracketed("harmony", "above", content, place)
    reached: dict[Element, float] = {}
    for change, place in reversed(list(_places(score.parts, numerals, removed, top=False))):
        content, spot = words_content(numerals[change]), place.spot.element
        if closing := _stepping_back(content, place, reached, removed):
            at_the_end[place.measure.element] += closing
        else:
            before[spot] = _bracketed("direction", "below", content, place) + before[spot]
    xml = xml_text.edited(score.xml, score.root, before, at_the_end, removed)
    return Written(xml, added=len(placed), kept=len(old_symbols))


def _is_symbol(element: Element) -> bool:
    return element.tag == "harmony" and not is_numeral(element)


def _times(marks: list[Mark], bar_starts: list[float]) -> list[float]:
    """When the marks stand, in order; one on the closing barline still belongs to its own bar."""
    times = []
    for mark in marks:
        following = bisect_right(bar_starts, mark.bar_start + TOLERANCE_QUARTERS)
        barline = bar_starts[following] if following < len(bar_starts) else inf
        times.append(min(mark.quarters, barline - 10 * TOLERANCE_QUARTERS))
    return sorted(times)


def _within(times: list[float], start: float, end: float) -> slice:
    """Those of one piece. An offset may put the very first symbol before time 0."""
    first, stop = (bisect_left(times, edge - TOLERANCE_QUARTERS) for edge in (start, end))
    return slice(first if start else 0, stop)


def _with_brackets(element: Element) -> list[Element]:
    """An element, and the neighbours that `_bracketed` or `_stepping_back` gave it."""
    group = [element]
    closing = all(
        e.tag in ("backup", "attributes") or is_numeral(e) for e in element.itersiblings()
    )
    previous = element.getprevious()
    if element.tag == "direction" and closing and previous is not None and previous.tag == "backup":
        group.insert(0, previous)
    while (first := group[0].getprevious()) is not None and (
        last := group[-1].getnext()
    ) is not None:
        if len(first) != 1 or len(last) != 1:
            break
        tags = (first.tag, first[0].tag, last.tag, last[0].tag)
        step = (
            tags == ("forward", "duration", "backup", "duration") and first[0].text == last[0].text
        )
        if not (step or tags == ("attributes", "divisions") * 2):
            break
        group = [first, *group, last]
    return group


def _places(
    parts: list[Part], changes: Iterable[Change], removed: Set[Element], *, top: bool
) -> Iterator[tuple[Change, _Place]]:
    """Each change on the outer staff of the outermost part that has anything written there."""
    order = parts if top else parts[::-1]
    starts = [[measure.bar.start for measure in part.measures] for part in order]
    sorted_spots: dict[Element, list[Spot]] = {}
    for change in changes:
        for part, bar_starts in zip(order, starts, strict=True):
            index = bisect_right(bar_starts, change.quarters + TOLERANCE_QUARTERS) - 1
            if index < 0:
                continue
            measure = part.measures[index]
            within = change.quarters - measure.bar.start
            staff = 1 if top else part.staff_count
            if measure.element not in sorted_spots:
                usable = (spot for spot in reversed(measure.spots) if spot.element not in removed)
                sorted_spots[measure.element] = _by_time(usable, staff)
            spots = sorted_spots[measure.element]
            started = bisect_right(spots, within + TOLERANCE_QUARTERS, key=lambda spot: spot.start)
            if started and within < measure.bar.length - TOLERANCE_QUARTERS:
                spot = spots[started - 1]
                named = staff if part.staff_count > 1 else None
                yield change, _Place(measure, spot, max(within - spot.start, 0), named, part.finale)
                break


def _by_time(spots: Iterable[Spot], staff: int) -> list[Spot]:
    """Of those that start together, one on the right staff comes last."""
    return sorted(spots, key=lambda spot: (round(spot.start, 6), spot.staff == staff))


def _bracketed(tag: str, placement: str, content: str, place: _Place) -> str:
    """An element at its place, in the way that both music21 and MuseScore 3 understand."""
    if not place.later:
        return _element(tag, placement, content, place)
    divisions = place.spot.divisions
    offset = _in_divisions(place.later, divisions)
    # MuseScore 3 ignores a direction's offset, so step there and back, where that is harmless.
    step = offset and tag == "direction" and not place.finale
    if offset and not step:
        content += f"<offset>{offset.numerator}</offset>"
    xml = _element(tag, placement, content, place)
    if step:
        duration = f"<duration>{offset.numerator}</duration>"
        xml = f"<forward>{duration}</forward>{xml}<backup>{duration}</backup>"
    return _divided(xml, divisions, offset.denominator)


def _stepping_back(
    content: str, place: _Place, reached: dict[Element, float], removed: Set[Element]
) -> str:
    """A direction that backs up from the end of its bar, or from the time last `reached` so.

    This is the way into a held note in a file from Finale, where music21 takes each <forward>
    for a rest. Empty where it is not needed or not possible.
    """
    bar, last = place.measure.element, place.measure.spots[-1]
    if not place.finale or place.later < TOLERANCE_QUARTERS or bar.tag != "measure":
        return ""
    target = place.spot.start + place.later
    steps = _in_divisions(reached.get(bar, last.start + last.length) - target, last.divisions)
    if steps <= 0 or set(last.element.xpath(_AFTER_THE_NOTES)) - removed:
        return ""
    reached[bar] = target
    backup = f"<backup><duration>{steps.numerator}</duration></backup>"
    xml = backup + _element("direction", "below", content, place)
    return _divided(xml, last.divisions, steps.denominator)


def _element(tag: str, placement: str, content: str, place: _Place) -> str:
    staff = f"<staff>{place.staff}</staff>" if place.staff else ""
    return f'<{tag} placement="{placement}">{content}{staff}</{tag}>'


def _in_divisions(quarters: float, divisions: float) -> Fraction:
    return Fraction(quarters * divisions).limit_denominator(_FINEST_SPLIT)


def _divided(xml: str, divisions: float, split: int) -> str:
    """Under finer divisions, if need be: MuseScore moves a fractional time to the first beat."""
    finer, again = (
        f"<attributes><divisions>{count:.15g}</divisions></attributes>"
        for count in (divisions * split, divisions)
    )
    return finer + xml + again if split > 1 else xml
