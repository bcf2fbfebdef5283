"""Reading one part of a MusicXML score, bar by bar, at the offsets that music21 gives it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.barlines import Filling
from chordpath_symbolic.musicxml import values
from chordpath_symbolic.musicxml.container import Element
from chordpath_symbolic.musicxml.pedals import PedalMark, pedal_actions
from chordpath_symbolic.musicxml.players import Players
from chordpath_symbolic.musicxml.values import number
from chordpath_symbolic.score import (
    SILENT_STAFF_TYPES,
    TOLERANCE_QUARTERS,
    Staff,
    WrittenBar,
    bar_number,
)

_READ_IN_A_NOTE = frozenset(
    ("pitch", "duration", "staff", "chord", "tie", "grace", "instrument", "cue", "notehead")
)
_EVERY_STAFF = 0  # the key of what an element sets without naming a staff


class Spot(NamedTuple):
    """A note, rest or gap, in front of which a chord symbol can be written."""

    element: Element
    start: float  # quarters into the bar
    length: float
    staff: int
    divisions: float
    fifths: int  # what the part's transposition adds to a written note


class Mark(NamedTuple):
    """A <harmony>, or a <direction> that some program has signed with <other-direction>."""

    element: Element
    bar_start: float
    quarters: float
    fifths: int  # as in a Spot


@dataclass
class Measure:
    element: Element  # the parent of the notes: a <part> in a timewise score
    bar: WrittenBar
    spots: list[Spot]


@dataclass
class Part:
    """A part, and while it is being read the attributes in force."""

    finale: bool = False  # Finale writes hidden rests as <forward>
    players: Players = field(default_factory=Players)
    staves: defaultdict[int, Staff] = field(default_factory=lambda: defaultdict(Staff))
    measures: list[Measure] = field(default_factory=list)
    tempos: list[tuple[float, float]] = field(default_factory=list)
    keys: list[tuple[float, int]] = field(default_factory=list)
    pedal_marks: list[PedalMark] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    staff_count: int = 1
    percussion_staves: set[int] = field(default_factory=set)
    silent_staves: set[int] = field(default_factory=set)  # such as an ossia
    # By staff: the semitones and fifths added to a note; the voices spared by slash notation.
    transpositions: dict[int, tuple[int, int]] = field(default_factory=dict)
    slashes: dict[int, set[str | None] | None] = field(default_factory=dict)
    divisions: float = 1.0
    signature: tuple[int, int] = (4, 4)
    start: float = 0.0  # of the bar being read

    def read_measure(self, measure: Element, label: str) -> float:
        """Add a bar, and give its length."""
        spots: list[Spot] = []
        now = onset = reach = 0.0
        for element in measure:
            tag = element.tag
            if tag == "note":
                if spot := self._note(element, now, onset):
                    spots.append(spot)
                    onset, now = now, now + spot.length
                    if now > reach:
                        reach = now
            elif tag == "backup":
                now = max(now - self._quarters(element.findtext("duration")), 0.0)
            elif tag == "forward":
                length, staff = self._quarters(element.findtext("duration")), _staff_of(element)
                spots.append(Spot(element, now, length, staff, self.divisions, self.fifths(staff)))
                now += length
                # It fills a bar as a rest does, but also steps to a mark that hangs past the end.
                reach = max(reach, now if self.finale else min(now, self._full_bar))
            elif tag == "attributes":
                self._attributes(element, now)
            elif tag == "harmony":
                self._mark(element, now)
            elif tag in ("direction", "sound"):
                self._direction(element, now)
        length = self._bar_length(spots, reach)
        previous = self.measures[-1].bar.number if self.measures else 0
        bar = WrittenBar(self.start, length, bar_number(label, previous), *self.signature)
        self.measures.append(Measure(measure, bar, spots))
        self.start += length
        return length

    def fifths(self, staff: int = 1) -> int:
        """What the transposition now adds to a written note's spelling."""
        return self._transposition(staff)[1]

    def filling(self) -> Filling:
        """Of the latest bar."""
        bar, spots = self.measures[-1].bar, self.measures[-1].spots
        ends = [s.start + s.length for s in spots if s.element.find("pitch") is not None]
        return Filling(bar.length, max(ends, default=0), 4 * bar.numerator / bar.denominator)

    def move_barline(self, length: float) -> None:
        """Give the latest bar another length."""
        measure = self.measures[-1]
        measure.bar = measure.bar._replace(length=length)
        self.start = measure.bar.start + length

    @property
    def _full_bar(self) -> float:
        return 4 * self.signature[0] / self.signature[1]

    def _transposition(self, staff: int) -> tuple[int, int]:
        return self.transpositions.get(staff) or self.transpositions.get(_EVERY_STAFF, (0, 0))

    def _note(self, note: Element, now: float, chord_onset: float) -> Spot | None:
        """Add the note if it sounds, and give its spot unless it joins a chord."""
        pitch, program = None, self.players.default
        length, staff = 0.0, 1
        in_chord = starts_tie = stops_tie = silent = grace = False
        for child in note:  # one pass is much faster than a search for each child
            tag = child.tag
            if tag not in _READ_IN_A_NOTE:
                continue
            if tag == "pitch":
                pitch = child
            elif tag == "duration":
                length = self._quarters(child.text)
            elif tag == "staff":
                staff = int(number(child.text, 1))
            elif tag == "chord":
                in_chord = True
            elif tag == "tie":
                starts_tie |= child.get("type") != "stop"
                stops_tie |= child.get("type") != "start"
            elif tag == "grace":
                grace = True
            elif tag == "instrument":
                program = self.players.program(note)
            else:
                silent |= tag == "cue" or (child.text or "").strip() == "slash"
        semitones, fifths = self._transposition(staff)
        if grace:
            length = 0.0
        elif not (pitch is None or program is None or silent or self._is_silenced(note, staff)):
            onset = self.start + (chord_onset if in_chord else now)
            key, spelling = values.pitch_of(pitch)
            self.staves[staff].notes.append(
                (
                    onset,
                    onset + length,
                    key + semitones,
                    spelling + fifths,
                    program,
                    starts_tie,
                    stops_tie,
                )
            )
        return None if in_chord else Spot(note, now, length, staff, self.divisions, fifths)

    def _is_silenced(self, note: Element, staff: int) -> bool:
        if staff in self.percussion_staves or staff in self.silent_staves:
            return True
        if self.slashes:
            spared = self.slashes.get(staff, self.slashes.get(_EVERY_STAFF))
            if spared is not None and note.findtext("voice", "1") not in spared:
                return True
        return (dynamics := note.get("dynamics")) is not None and number(dynamics, 1) == 0

    def _quarters(self, duration: str | None) -> float:
        divisions = number(duration)
        return divisions / self.divisions if divisions > 0 else 0.0

    def _attributes(self, attributes: Element, now: float) -> None:
        for child in attributes:
            tag, staff = child.tag, int(number(child.get("number"), _EVERY_STAFF))
            if tag == "divisions":
                self.divisions = number(child.text, self.divisions)
                if self.divisions < 1 / values.LARGEST_NUMBER:
                    raise ChordpathError(f"line {child.sourceline}: <divisions> must be positive")
            elif tag == "time":
                self.signature = values.signature_of(child) or self.signature
            elif tag == "staves":
                self.staff_count = max(self.staff_count, int(number(child.text, 1)))
            elif tag == "clef":
                sign = child.findtext("sign")
                self.staves[staff or 1].tablature |= sign == "TAB"
                _include(self.percussion_staves, staff or 1, sign == "percussion")
            elif tag == "staff-details" and (kind := child.findtext("staff-type")):
                _include(self.silent_staves, staff or 1, kind in SILENT_STAFF_TYPES)
            elif tag == "transpose":
                _set(self.transpositions, staff, values.transposition_of(child))
            elif tag == "measure-style" and (slash := child.find("slash")) is not None:
                spared = {voice.text for voice in slash.iterfind("except-voice")}
                _set(self.slashes, staff, spared if slash.get("type") == "start" else None)
        key = attributes.find("key")
        if key is not None and key.get("number", "1") == "1" and key.findtext("fifths"):
            self.keys.append(
                (self.start + now, int(number(key.findtext("fifths"))) + self.fifths())
            )

    def _mark(self, element: Element, now: float) -> None:
        at = self._time_of(now, element.find("offset"))
        self.marks.append(Mark(element, self.start, at, self.fifths(_staff_of(element))))

    def _direction(self, direction: Element, now: float) -> None:
        marks = list(direction.iter("sound", "metronome", "pedal", "other-direction"))
        if not marks:
            return
        printed = direction.find("offset")
        sounding = printed if printed is not None and printed.get("sound") == "yes" else None
        for line, action in pedal_actions(direction):
            at = self._time_of(now, printed)
            self.pedal_marks.append(
                PedalMark(line, at, action, max(at, self.start + self._full_bar))
            )
        for mark in marks:  # <sound> comes last, and so overrides the printed tempo
            if mark.tag == "other-direction":
                self._mark(direction, now)
            elif mark.tag != "pedal":
                if tempo := values.tempo_of(mark):
                    offset = next(mark.iterchildren("offset"), sounding)
                    self.tempos.append((self._time_of(now, offset), tempo))
                for setting in mark.iterchildren("midi-instrument"):
                    self.players.change(setting)

    def _time_of(self, now: float, offset: Element | None) -> float:
        later = 0.0 if offset is None else number(offset.text) / self.divisions
        return self.start + max(now + later, 0)

    def _bar_length(self, spots: list[Spot], reach: float) -> float:
        """As long as its contents, with music21's allowances for what programs write."""
        full = self._full_bar
        if abs(reach - full) < TOLERANCE_QUARTERS or not reach:
            return full
        notes = [spot.element for spot in spots if spot.element.tag == "note"]
        rest = next((note for note in notes if note.find("rest") is not None), None)
        if rest is not None:
            kind, alone = rest.findtext("type"), len(notes) == 1
            plain = kind in ("whole", "breve") if kind else reach in (4, 8)
            if alone and plain and rest.find("dot") is None:
                return full
            if not kind and rest.find("rest[@measure='yes']") is not None:
                return full if alone else max(full, reach)
        excess = reach - full
        if 0 < excess <= 0.5 and not any(_whole(excess * parts) for parts in (12, 16)):
            return full  # tuplets that were rounded up
        return reach


def _whole(value: float) -> bool:
    return abs(value - round(value)) < 10 * TOLERANCE_QUARTERS


def _staff_of(element: Element) -> int:
    return int(number(element.findtext("staff"), 1))


def _include(staves: set[int], staff: int, included: bool) -> None:
    (staves.add if included else staves.discard)(staff)


def _set[Value](by_staff: dict[int, Value], staff: int, value: Value) -> None:
    if staff == _EVERY_STAFF:
        by_staff.clear()
    by_staff[staff] = value
