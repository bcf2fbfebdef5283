"""Chord symbols and Roman numerals, inserted into a MusicXML score."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from html import escape

from chordpath_symbolic.musicxml import parts_table, read_parts
from chordpath_symbolic.musicxml_file import Element, parse_score, score_bytes
from chordpath_symbolic.musicxml_part import Mark, Part, Spot
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.score import TOLERANCE_QUARTERS
from chordpath_symbolic.writeback import xml_text
from chordpath_symbolic.writeback.changes import (
    Change,
    Written,
    chord_changes,
    in_free_bars,
    numeral_changes,
    numeral_texts,
)
from chordpath_symbolic.writeback.harmony import as_written, harmony_content

# Numerals are plain words, because music21 raises on <function> and MuseScore 3 lacks <numeral>.
# This unprinted mark tells them from the user's words.
_SIGNATURE = "chordpath numeral"
_NUMERAL_STYLE = 'default-y="-90" font-size="10" font-style="normal"'  # clear of most stems
_FINEST_SPLIT = 1000  # of a division; finer than any tuplet


@dataclass(frozen=True, eq=False)
class Score:
    """A MusicXML file, read once for both analysis and writing."""

    xml: bytes
    root: Element
    parts: list[Part]

    @classmethod
    def read(cls, data: bytes) -> "Score":
        xml = score_bytes(data)
        root = parse_score(xml)
        return cls(xml, root, read_parts(root))

    def table(self) -> NoteTable:
        return parts_table(self.root, self.parts)


@dataclass(frozen=True)
class _Place:
    spot: Spot
    later: float  # quarters after the spot
    staff: int | None  # named only in a part of several staves


def annotate_score(
    score: Score, changes: Sequence[Change], *, roman: bool, replace: bool
) -> Written:
    """The score's XML with symbols above the top staff, and numerals below the bottom one."""
    marks = [mark for part in score.parts for mark in part.marks]
    old_symbols = [mark for mark in marks if _is_symbol(mark.element)]
    old_numerals = [mark for mark in marks if _is_numeral(mark.element)] if roman else []
    removed = []
    if replace:
        removed = [mark.element for mark in old_symbols + old_numerals]
        old_symbols = old_numerals = []
    longest = max((part.measures for part in score.parts), key=len, default=[])
    bar_starts = [measure.bar.start for measure in longest]

    before: defaultdict[Element, str] = defaultdict(str)
    symbols = in_free_bars(chord_changes(changes), _times(old_symbols, bar_starts), bar_starts)
    placed = list(_places(score.parts, symbols, top=True))
    for change, place in placed:
        content = harmony_content(as_written(change.chord, place.spot.fifths))
        before[place.spot.element] += _element("harmony", "above", content, place)
    if roman:
        numerals = in_free_bars(
            numeral_changes(changes), _times(old_numerals, bar_starts), bar_starts
        )
        below = list(_places(score.parts, numerals, top=False))
        texts = numeral_texts((change for change, _ in below), "♭", "♯")
        for text, (_, place) in zip(texts, below, strict=True):
            before[place.spot.element] += _element("direction", "below", _words(text), place)
    xml = xml_text.edited(score.xml, score.root, before, removed)
    return Written(xml, added=len(placed), kept=len(old_symbols))


def _is_symbol(element: Element) -> bool:
    return element.tag == "harmony" and not _is_numeral(element)


def _is_numeral(element: Element) -> bool:
    if element.tag == "harmony":
        return element.find("function") is not None or element.find("numeral") is not None
    return element.findtext("direction-type/other-direction") == _SIGNATURE


def _times(marks: list[Mark], bar_starts: list[float]) -> Iterator[float]:
    """When each mark stands; one on the closing barline still belongs to its own bar."""
    for mark in marks:
        following = bisect_right(bar_starts, mark.bar_start + TOLERANCE_QUARTERS)
        barline = bar_starts[following] if following < len(bar_starts) else float("inf")
        yield min(mark.quarters, barline - 10 * TOLERANCE_QUARTERS)


def _places(
    parts: list[Part], changes: Sequence[Change], *, top: bool
) -> Iterator[tuple[Change, _Place]]:
    """Each change on the outer staff of the outermost part that has anything written there."""
    order = parts if top else parts[::-1]
    starts = [[measure.bar.start for measure in part.measures] for part in order]
    for change in changes:
        for part, bar_starts in zip(order, starts, strict=True):
            index = bisect_right(bar_starts, change.quarters + TOLERANCE_QUARTERS) - 1
            if index < 0:
                continue
            measure = part.measures[index]
            within = change.quarters - measure.bar.start
            staff = 1 if top else part.staff_count
            if within < measure.bar.length - TOLERANCE_QUARTERS and (
                spot := _spot_for(measure.spots, within, staff)
            ):
                named = staff if part.staff_count > 1 else None
                yield change, _Place(spot, max(within - spot.start, 0), named)
                break


def _spot_for(spots: list[Spot], within: float, staff: int) -> Spot | None:
    """The last to start by that time, on the right staff if it has any; of equals, the first."""
    earlier = [spot for spot in spots if spot.start <= within + TOLERANCE_QUARTERS]
    return max(earlier, key=lambda spot: (spot.staff == staff, round(spot.start, 6)), default=None)


def _words(text: str) -> str:
    return (
        f"<direction-type><words {_NUMERAL_STYLE}>{escape(text)}</words></direction-type>"
        '<direction-type><other-direction print-object="no">'
        f"{_SIGNATURE}</other-direction></direction-type>"
    )


def _element(tag: str, placement: str, content: str, place: _Place) -> str:
    divisions = place.spot.divisions
    offset = Fraction(place.later * divisions).limit_denominator(_FINEST_SPLIT)
    if offset:
        content += f"<offset>{offset.numerator}</offset>"
    if place.staff:
        content += f"<staff>{place.staff}</staff>"
    element = f'<{tag} placement="{placement}">{content}</{tag}>'
    if offset.denominator == 1:
        return element
    # MuseScore moves a fractional offset to the first beat, so divide more finely for a moment.
    return _divisions(divisions * offset.denominator) + element + _divisions(divisions)


def _divisions(count: float) -> str:
    return f"<attributes><divisions>{count:.15g}</divisions></attributes>"
