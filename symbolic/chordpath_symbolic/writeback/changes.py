"""What every write-back shares: the changes to mark, and the words of their numerals."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import AnyStr

import numpy as np

from chordpath_core.arrays import distinct
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.printed_numerals import printed_numeral
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.score import TOLERANCE_QUARTERS

_GRID_QUARTERS = 0.25  # a change between notes is written on a sixteenth


@dataclass(frozen=True)
class Change:
    """A chord from a time on."""

    quarters: float
    chord: Chord
    key: Key | None = None
    roman: str | None = None


@dataclass(frozen=True)
class Additions:
    """What to write, as the keywords of `annotate` have it."""

    roman: bool = False
    replace: bool = False
    fill: bool = False
    chord_track: bool = False


@dataclass(frozen=True)
class Written:
    """An annotated file, with counts of its chord symbols."""

    music: bytes
    added: int
    kept: int


def exact_changes(analysis: Transcription, table: NoteTable) -> list[Change]:
    """A change for each segment."""
    times = table.timeline.to_quarters([segment.start for segment in analysis.segments])
    return [
        Change(quarters, segment.chord, segment.key, segment.roman)
        for quarters, segment in zip(times.tolist(), analysis.segments, strict=True)
    ]


def notated_changes(analysis: Transcription, table: NoteTable) -> list[Change]:
    """The changes at times that notation can hold, without the silence at either end.

    Labels that a person has edited are never exact, so each moves to the nearest note or sixteenth.
    """
    changes = exact_changes(analysis, table)
    times = np.array([change.quarters for change in changes])
    bars = table.timeline.bars
    origins = (bars.starts - bars.lead_ins)[bars.index_at(times)] if bars else 0.0
    snapped = origins + np.round((times - origins) / _GRID_QUARTERS) * _GRID_QUARTERS
    if table.notated:
        barlines = bars.starts if bars else np.zeros(0)
        edges = distinct(0, table.notes["onset"], table.notes["offset"], barlines)
        after = np.searchsorted(edges, times)
        for edge in (edges.take(after - 1, mode="clip"), edges.take(after, mode="clip")):
            snapped = np.where(abs(edge - times) <= abs(snapped - times), edge, snapped)
    latest = {
        round(quarters, 6): replace(change, quarters=quarters)
        for quarters, change in zip(np.maximum(snapped, 0).tolist(), changes, strict=True)
        if quarters < table.end - TOLERANCE_QUARTERS
    }
    changes = list(latest.values())
    named = [index for index, change in enumerate(changes) if change.chord]
    return changes[named[0] : named[-1] + 1] if named else []


def changes_within(changes: Sequence[Change], start: float, end: float) -> list[Change]:
    """Those of one piece of an opus, which states its opening chord afresh."""
    first, stop = (
        bisect_right(changes, at, key=lambda change: change.quarters)
        for at in (start + TOLERANCE_QUARTERS, end - TOLERANCE_QUARTERS)
    )
    opening = [replace(changes[first - 1], quarters=start)] if first else []
    return [change for change in opening if change.chord] + list(changes[first:stop])


def chord_changes(changes: Iterable[Change]) -> list[Change]:
    """Without those where only the key or the numeral changes."""
    kept: list[Change] = []
    for change in changes:
        if not kept or kept[-1].chord != change.chord:
            kept.append(change)
    return kept


def in_order(symbols: Sequence[Change]) -> list[Change]:
    """By time. Of those that stand together, as in several parts, the first is taken."""
    firsts = {round(symbol.quarters, 6): symbol for symbol in reversed(symbols)}
    return [firsts[quarters] for quarters in sorted(firsts)]


def numeral_changes(changes: Iterable[Change]) -> list[Change]:
    """Those that have a numeral, unless it only repeats the one before."""
    kept: list[Change] = []
    for change in changes:
        if not kept or (kept[-1].key, kept[-1].roman) != (change.key, change.roman):
            kept.append(change)
    return [change for change in kept if change.key and change.roman]


def numeral_texts(changes: Iterable[Change]) -> list[str]:
    """Each numeral, after its key where that is new: `f#: V65`, or `D dorian: IV7`."""
    texts, previous = [], None
    for change in changes:
        text = printed_numeral(change.chord, change.key, change.roman) if change.roman else ""
        if text and change.key and change.key != previous:
            name = change.key.name if change.key.is_modal else change.key.letter_name
            text, previous = f"{name}: {text}", change.key
        texts.append(text)
    return texts


def spliced[AnyStr: (bytes, str)](
    original: AnyStr, edits: Iterable[tuple[int, int, AnyStr]]
) -> AnyStr:
    """With each span replaced. Insertions at one place keep their order."""
    pieces: list[AnyStr] = []
    done = 0
    for start, stop, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [original[done:start], replacement]
        done = max(done, stop)
    pieces.append(original[done:])
    return original[:0].join(pieces)
