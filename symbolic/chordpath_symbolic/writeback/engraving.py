"""A plain MusicXML score of a MIDI file's notes, for its chord symbols to stand on.

Notes move to the nearest sixteenth, and each staff is one voice of chords joined by ties.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache
from itertools import pairwise

import numpy as np
from lxml import etree
from lxml.builder import E

from chordpath_core.arrays import Ints
from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.pitch import PitchName
from chordpath_core.theory.timeline import Bars
from chordpath_symbolic.musicxml.container import Element
from chordpath_symbolic.musicxml.values import NOTE_TYPES
from chordpath_symbolic.notes import Notes, NoteTable
from chordpath_symbolic.writeback.changes import Change

_DIVISIONS = 16  # the shortest unit of a time signature is a sixty-fourth
_STEP = _DIVISIONS // 4
_VALUES = {16 * _DIVISIONS >> index: name for index, name in enumerate(NOTE_TYPES)}
_MIDDLE_C = 60
_KEYBOARD_RANGE = (53, 67)  # a part that often goes beyond both F3 and G4 needs two staves
_MOST_HEADS = 250_000  # ties can multiply a few long notes into any number, and each takes 5 kB

_Slice = tuple[int, int, dict[int, tuple[int, int]]]  # start, stop, and each pitch's own span


def engrave(table: NoteTable, changes: Sequence[Change]) -> bytes:
    """The score, spelled by the chords and keys of the changes but not yet showing them."""
    bars = table.timeline.bars
    if bars is None:
        raise ChordpathError("its ticks are not beats, so it has no bars to write in a score")
    keys = Counter(change.key for change in changes if change.key)
    key = keys.most_common(1)[0][0] if keys else Key.of(0, "maj")
    last = bars.starts[-1] + 4 * bars.numerators[-1] / bars.denominators[-1] - bars.lead_ins[-1]
    barlines = np.round(np.append(bars.starts, last) * _DIVISIONS).astype(int)
    writer = _Writer(bars, barlines, key, changes)
    listed, parts = E("part-list"), []
    for part in np.unique(table.notes["part"]).tolist() or [0]:
        notes = table.notes[table.notes["part"] == part]
        name = _printable(table.part_names[part]) if len(notes) else ""
        program = str(notes["program"][0] + 1 if len(notes) else 1)
        player = f"P{part}-I"
        listed.append(
            E(
                "score-part",
                E("part-name", name),
                E("score-instrument", E("instrument-name", name), id=player),
                E("midi-instrument", E("midi-program", program), id=player),
                id=f"P{part}",
            )
        )
        parts.append(E.part(*writer.measures(notes), id=f"P{part}"))
    tempo = f"{round(60 * bars.end / float(table.timeline.to_seconds(bars.end)), 2):.10g}"
    parts[0][0].insert(1, E.sound(tempo=tempo))
    title = [E.work(E("work-title", _printable(table.title)))] if table.title else []
    root = E("score-partwise", *title, listed, *parts, version="3.1")
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


class _Writer:
    """Writes parts over one run of bars and chords."""

    def __init__(self, bars: Bars, barlines: Ints, key: Key, changes: Sequence[Change]) -> None:
        self.bars, self.barlines, self.key, self.changes = bars, barlines, key, changes
        self.change_times = [change.quarters * _DIVISIONS for change in changes]
        self.beats = [round(quarters * _DIVISIONS) for quarters in bars.beat_quarters.tolist()]
        self.heads = 0

    def measures(self, notes: Notes) -> Iterator[Element]:
        staves = _staves(notes)
        slices = [self._slices(staff_notes) for _, staff_notes in staves]
        previous = None
        for index, (start, stop) in enumerate(pairwise(self.barlines.tolist())):
            measure = E.measure(number=str(self.bars.numbers[index]))
            if self.bars.lead_ins[index]:
                measure.set("implicit", "yes")
            metre = (str(self.bars.numerators[index]), str(self.bars.denominators[index]))
            if metre != previous:
                time = E.time(E.beats(metre[0]), E("beat-type", metre[1]))
                measure.append(E.attributes(time) if index else self._opening(time, staves))
                previous = metre
            for staff, bar_slices in enumerate(slices, 1):
                if staff > 1:
                    measure.append(E.backup(E.duration(str(stop - start))))
                for piece in bar_slices[index]:
                    measure.extend(self._notes(piece, index, staff))
            yield measure

    def _opening(self, time: Element, staves: list[tuple[str, Notes]]) -> Element:
        clefs = [
            E.clef(E.sign(sign), E.line("2" if sign == "G" else "4"), number=str(number))
            for number, (sign, _) in enumerate(staves, 1)
        ]
        key = E.key(E.fifths(str(self.key.signature)))
        return E.attributes(
            E.divisions(str(_DIVISIONS)), key, time, E.staves(str(len(clefs))), *clefs
        )

    def _slices(self, notes: Notes) -> list[list[_Slice]]:
        """For each bar, the stretches in which no note starts or stops."""
        starts, stops = (self._on_grid(notes[edge]) for edge in ("onset", "offset"))
        stops = np.minimum(np.maximum(stops, starts + _STEP), self.barlines[-1])
        # A note that ends just short of the next, or just after, was played so, not written so.
        strikes = np.union1d(starts, self.barlines)
        after = strikes[np.searchsorted(strikes, stops)]
        before = strikes[np.searchsorted(strikes, stops, "right") - 1]
        slack = np.where(np.isin(before, starts), _DIVISIONS, _STEP)  # less past a bare barline
        overlaps = (before > starts) & (stops - before <= slack)
        stops = np.where(after - stops <= _STEP, after, np.where(overlaps, before, stops))
        edges = np.union1d(strikes, stops)
        spans = np.searchsorted(edges, [starts, stops])
        struck, ended = (np.bincount(span, minlength=len(edges)) for span in spans)
        self.heads += int(np.cumsum(struck - ended)[:-1].clip(1).sum())  # silence takes a rest
        if self.heads > _MOST_HEADS:
            raise ChordpathError(
                f"its score would pass the limit of {_MOST_HEADS:,} notes and rests"
            )
        slices: list[_Slice] = [(start, stop, {}) for start, stop in pairwise(edges.tolist())]
        for pitch, first, last in zip(notes["pitch"].tolist(), *spans.tolist(), strict=True):
            for _, _, sounding in slices[first:last]:
                sounding[pitch] = (slices[first][0], slices[last - 1][1])
        firsts = np.searchsorted(edges, self.barlines).tolist()
        return [slices[first:last] for first, last in pairwise(firsts)]

    def _on_grid(self, quarters: Notes) -> Ints:
        origins = self.barlines[self.bars.index_at(quarters)]
        steps = np.round((quarters.astype(float) * _DIVISIONS - origins) / _STEP).astype(int)
        times: Ints = np.minimum(origins + _STEP * steps, self.barlines[-1])
        return times

    def _notes(self, piece: _Slice, bar: int, staff: int) -> Iterator[Element]:
        start, stop, sounding = piece
        origin = int(self.barlines[bar] - round(self.bars.lead_ins[bar] * _DIVISIONS))
        beat = self.beats[bar]
        for at, length, value, dotted in _note_values(start - origin, stop - origin, beat):
            at += origin
            for index, (pitch, (first, last)) in enumerate(
                sorted(sounding.items()) or [(-1, (at, at))]
            ):
                ties = ("stop",) * (first < at) + ("start",) * (last > at + length)
                head = (pitch, self._name(pitch, first)) if sounding else None
                yield copy(_note(head, index > 0, length, value, dotted, ties, staff))

    def _name(self, pitch: int, struck: int) -> PitchName:
        index = bisect_right(self.change_times, struck) - 1
        return _spelled(pitch, self.changes[index].chord if index >= 0 else None, self.key)


@lru_cache(maxsize=4096)  # a copy is several times faster to make than a new element
def _note(
    head: tuple[int, PitchName] | None,
    in_chord: bool,
    length: int,
    value: str,
    dotted: bool,
    ties: tuple[str, ...],
    staff: int,
) -> Element:
    return E.note(
        *[E.chord()] * in_chord,
        _pitch(*head) if head else E.rest(),
        E.duration(str(length)),
        *(E.tie(type=tie) for tie in ties),
        E.voice(str(staff)),
        E.type(value),
        *[E.dot()] * dotted,
        E.staff(str(staff)),
        *[E.notations(*(E.tied(type=tie) for tie in ties))] * bool(ties),
    )


def pitch_element(pitch: int, chord: Chord | None, key: Key) -> Element:
    """A MIDI pitch, spelled as a note of the chord or else from the key."""
    return _pitch(pitch, _spelled(pitch, chord, key))


def _spelled(pitch: int, chord: Chord | None, key: Key) -> PitchName:
    own = [note for note in chord.notes if note.pitch_class == pitch % 12] if chord else []
    name = own[0] if own else key.spell_note(pitch % 12)
    return name.plain if abs(name.alter) > 1 else name  # the sharp ninth of E7 is written as G


def _pitch(pitch: int, name: PitchName) -> Element:
    alter = [E.alter(str(name.alter))] if name.alter else []
    octave = max((pitch - name.alter) // 12 - 1, 0)
    return E.pitch(E.step(name.letter), *alter, E.octave(str(octave)))


def _staves(notes: Notes) -> list[tuple[str, Notes]]:
    """Each staff's clef sign and notes."""
    if not len(notes):
        return [("G", notes)]
    low, middle, high = np.percentile(notes["pitch"], [5, 50, 95])
    if low < _KEYBOARD_RANGE[0] and high > _KEYBOARD_RANGE[1]:
        upper = notes["pitch"] >= _MIDDLE_C
        return [("G", notes[upper]), ("F", notes[~upper])]
    return [("G" if middle >= _MIDDLE_C else "F", notes)]


def _note_values(start: int, stop: int, beat: int) -> Iterator[tuple[int, int, str, bool]]:
    """Tied values that fill a stretch of a bar. One that starts off the beat stops at the next."""
    while start < stop:
        room = min(stop - start, -start % beat or stop)
        plain = max(length for length in _VALUES if length <= room)
        dotted = plain > 1 and 3 * plain <= 2 * room
        length = plain * 3 // 2 if dotted else plain
        yield start, length, _VALUES[plain], dotted
        start += length


def _printable(text: str) -> str:
    return "".join(letter for letter in text if letter.isprintable() and letter != "\ufffd")
