"""Chord symbols and Roman numerals, added to a copy of a music21 Stream."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from music21 import base, common, harmony, stream
from music21.roman import RomanNumeral

from chordpath_symbolic.music21.stream_times import Stream
from chordpath_symbolic.music21.streams import StreamPiece, StreamStaff, read_pieces
from chordpath_symbolic.musicxml.harmony import as_written
from chordpath_symbolic.score import TOLERANCE_QUARTERS
from chordpath_symbolic.writeback.changes import (
    Additions,
    Change,
    changes_within,
    chord_changes,
    in_order,
    numeral_changes,
    numeral_texts,
)
from chordpath_symbolic.writeback.lead_sheets import as_shown, free_changes
from chordpath_symbolic.writeback.stream_copy import Copier, collector_paused
from chordpath_symbolic.writeback.stream_symbols import (
    NUMERAL_GROUP,
    chord_symbol,
    numeral_words,
    roman_numeral,
    symbol_chord,
)


class _Place(NamedTuple):
    staff: StreamStaff
    container: Stream
    offset: Any


def annotate_stream[AnyStream: stream.Stream[Any]](
    music: AnyStream, pieces: list[StreamPiece], changes: Sequence[Change], additions: Additions
) -> AnyStream:
    """A copy with symbols in its top staff and numerals in its bottom one, piece by piece."""
    with collector_paused():
        copier = Copier()
        music = copier.copy(music)
        if additions.replace:
            _remove_symbols(music, numerals=additions.roman)
        changed = {}
        for piece in pieces:
            for place, element in _new_elements(piece, changes, additions):
                container = changed[id(place.container)] = copier.copies[id(place.container)]
                container.coreInsert(place.offset, element, ignoreSort=True)
        for container in changed.values():
            container.coreElementsChanged(updateIsFlat=False)
    return music


def stream_symbols(music: Stream) -> list[Change]:
    """The chord symbols that a Stream has, at concert pitch."""
    return [symbol for piece in read_pieces(music) for symbol in piece_symbols(piece)]


def piece_symbols(piece: StreamPiece) -> list[Change]:
    return in_order(
        [
            Change(at, symbol_chord(element, _transposition_at(staff, at)))
            for staff in piece.staves
            for at, element in staff.harmonies
            if isinstance(element, harmony.ChordSymbol)
        ]
    )


def _new_elements(
    piece: StreamPiece, changes: Sequence[Change], additions: Additions
) -> Iterator[tuple[_Place, base.Music21Object]]:
    bar_starts = [bar.start for bar in piece.bars]
    own = changes_within(changes, piece.start, piece.end)
    old = [] if additions.replace else [item for staff in piece.staves for item in staff.harmonies]
    taken = [at for at, element in old if isinstance(element, harmony.ChordSymbol)]
    symbols = free_changes(chord_changes(own), taken, bar_starts, fill=additions.fill)
    yield from _chord_symbols(piece.staves, symbols)
    if additions.roman:
        shown = numeral_changes(as_shown(own, piece_symbols(piece) if taken else [], symbols))
        taken = [at for at, element in old if isinstance(element, RomanNumeral)]
        yield from _numerals(
            piece.staves, free_changes(shown, taken, bar_starts, fill=additions.fill)
        )


def _remove_symbols(music: Stream, *, numerals: bool) -> None:
    """Our own numerals go in any case, since they would belie the new symbols."""
    for container in list(music.recurse(streamsOnly=True, includeSelf=True)):
        old = [
            element
            for element in container.elements
            if isinstance(element, harmony.ChordSymbol)
            or (numerals and isinstance(element, RomanNumeral))
            or NUMERAL_GROUP in element.groups
        ]
        if old:
            container.remove(old)


def _chord_symbols(
    staves: list[StreamStaff], changes: Sequence[Change]
) -> Iterator[tuple[_Place, base.Music21Object]]:
    for change, place in _places(staves, changes):
        written = as_written(change.chord, _transposition_at(place.staff, change.quarters))
        yield place, chord_symbol(written, in_measure=bool(place.staff.measures))


def _numerals(
    staves: list[StreamStaff], changes: Sequence[Change]
) -> Iterator[tuple[_Place, base.Music21Object]]:
    """Each as a RomanNumeral for programs, and as words for people."""
    placed = list(_places(staves[::-1], changes))
    previous = None
    for (change, place), text in zip(placed, numeral_texts(c for c, _ in placed), strict=True):
        assert change.key
        assert change.roman
        yield place, roman_numeral(change.roman, change.key, starts_key=change.key != previous)
        yield place, numeral_words(text)
        previous = change.key


def _places(
    staves: list[StreamStaff], changes: Sequence[Change]
) -> Iterator[tuple[Change, _Place]]:
    """Each change's measure and offset in the first staff that lasts long enough."""
    starts = [[bar.start for _, bar in staff.measures] for staff in staves]
    for change in changes:
        for staff, bar_starts in zip(staves, starts, strict=True):
            container: Stream = staff.stream
            origin, length = staff.start, float("inf")
            if staff.measures:  # a symbol outside its measure would vanish on export
                index = bisect_right(bar_starts, change.quarters + TOLERANCE_QUARTERS) - 1
                container, (origin, length, *_) = staff.measures[index]
            within = change.quarters - origin
            if -TOLERANCE_QUARTERS < within < length - TOLERANCE_QUARTERS:
                yield change, _Place(staff, container, common.opFrac(round(max(within, 0.0), 9)))
                break


def _transposition_at(staff: StreamStaff, quarters: float) -> int:
    earlier = [fifths for at, fifths in staff.transpositions if at <= quarters + TOLERANCE_QUARTERS]
    return earlier[-1] if earlier else 0
