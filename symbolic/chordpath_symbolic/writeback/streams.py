"""Chord symbols and Roman numerals, added to a copy of a music21 Stream."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any, TypeVar
from xml.etree.ElementTree import fromstring

from music21 import common, harmony, key, stream
from music21.musicxml.m21ToXml import MeasureExporter
from music21.musicxml.xmlToM21 import MeasureParser
from music21.roman import RomanNumeral

from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_symbolic.music21.stream_times import Stream, moved_measures, pieces, walk
from chordpath_symbolic.music21.streams import StreamStaff, piece_bars, read_staves
from chordpath_symbolic.score import TOLERANCE_QUARTERS
from chordpath_symbolic.writeback.changes import (
    Change,
    as_shown,
    changes_within,
    chord_changes,
    in_free_bars,
    in_order,
    numeral_changes,
)
from chordpath_symbolic.writeback.harmony import as_written, harmony_content
from chordpath_symbolic.writeback.harmony_reading import harmony_chord

AnyStream = TypeVar("AnyStream", bound=stream.Stream[Any])
AnyHarmony = TypeVar("AnyHarmony", bound=harmony.Harmony)


def annotate_stream(
    music: AnyStream, changes: Sequence[Change], *, roman: bool, replace: bool
) -> AnyStream:
    """A copy with symbols in its top staff and numerals in its bottom one, piece by piece."""
    music = deepcopy(music)
    for piece, start, end in list(pieces(music)):
        staves = read_staves(piece, start)
        bar_starts = [bar.start for bar in piece_bars(staves, start, end)]
        own = changes_within(changes, start, end)
        taken = _existing(piece, start, harmony.ChordSymbol, replace)
        free = in_free_bars(chord_changes(own), taken, bar_starts)
        shown = as_shown(own, _symbols(piece, staves) if roman else [], free)
        for change, staff, container, offset in _places(staves, free):
            written = as_written(change.chord, _transposition_at(staff, change.quarters))
            container.insert(offset, _silent(deepcopy(_symbol(written))))
        if roman:
            free = in_free_bars(
                numeral_changes(shown), _existing(piece, start, RomanNumeral, replace), bar_starts
            )
            previous = None
            for change, _, container, offset in _places(staves[::-1], free):
                container.insert(offset, _silent(_numeral(change, change.key != previous)))
                previous = change.key
    return music


def stream_symbols(music: Stream) -> list[Change]:
    """The chord symbols that a Stream has, at concert pitch."""
    return [
        s for piece, start, _ in pieces(music) for s in _symbols(piece, read_staves(piece, start))
    ]


def _symbols(piece: Stream, staves: list[StreamStaff]) -> list[Change]:
    moved = moved_measures(piece)
    return in_order(
        [
            Change(at, _chord(element, _transposition_at(staff, at)))
            for staff in staves
            for at, element in walk(staff.stream, staff.start, moved)
            if isinstance(element, harmony.ChordSymbol)
        ]
    )


def _chord(symbol: harmony.ChordSymbol, fifths: int) -> Chord:
    if not symbol.pitches:  # N.C., or a figure that music21 could not read
        return NO_CHORD
    return harmony_chord(MeasureExporter().chordSymbolToXml(_silent(deepcopy(symbol))), fifths)


def _existing(piece: Stream, start: float, kind: type[Any], replace: bool) -> list[float]:
    """The times of the symbols that stay."""
    everything = walk(piece, start, moved_measures(piece))
    found = [at for at, element in everything if isinstance(element, kind)]
    if replace and found:
        for container in list(piece.recurse(streamsOnly=True, includeSelf=True)):
            container.removeByClass(kind)
    return [] if replace else found


def _places(
    staves: list[StreamStaff], changes: Sequence[Change]
) -> Iterator[tuple[Change, StreamStaff, Stream, Any]]:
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
                yield change, staff, container, common.opFrac(round(max(within, 0.0), 9))
                break


def _transposition_at(staff: StreamStaff, quarters: float) -> int:
    earlier = [fifths for at, fifths in staff.transpositions if at <= quarters + TOLERANCE_QUARTERS]
    return earlier[-1] if earlier else 0


@lru_cache(maxsize=1024)  # music21 copies a symbol several times faster than it builds one
def _symbol(chord: Chord) -> harmony.Harmony:
    """Built as music21 would read it from a file: from a figure, it takes `Bb7` for a B chord."""
    if not chord:
        return harmony.NoChord()
    element = fromstring(f"<harmony>{harmony_content(chord)}</harmony>")
    return MeasureParser().xmlToChordSymbol(element)


def _numeral(change: Change, new_key: bool) -> harmony.Harmony:
    assert change.key and change.roman
    tonic = change.key.tonic
    name = tonic.letter + "#" * tonic.alter + "-" * -tonic.alter
    mode = "major" if change.key.mode == "maj" else "minor"
    numeral = RomanNumeral(change.roman, key.Key(name, mode))
    numeral.followsKeyChange = new_key
    return numeral


def _silent(symbol: AnyHarmony) -> AnyHarmony:
    """Left as it is, a numeral is exported as notes, and a symbol as stuck MIDI notes."""
    symbol.writeAsChord = False
    symbol.quarterLength = 0
    symbol.volume.velocity = 0
    return symbol
