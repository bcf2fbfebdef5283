"""Reading one part of a MusicXML score, bar by bar, at the offsets that music21 gives it."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.barlines import Filling
from chordpath_symbolic.musicxml.container import Element
from chordpath_symbolic.score import (
    TOLERANCE_QUARTERS,
    Staff,
    WrittenBar,
    bar_number,
    transposition_fifths,
)

_STEPS = {  # semitones above C, and fifths
    "C": (0, 0), "D": (2, 2), "E": (4, 4), "F": (5, -1), "G": (7, 1), "A": (9, 3), "B": (11, 5)
}  # fmt: skip
NOTE_TYPES = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th")
_UNIT_QUARTERS: dict[str, float] = {name: 16 / 2**index for index, name in enumerate(NOTE_TYPES)}
_LARGEST_NUMBER = 1e12
_LARGEST_SIGNATURE = 4096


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
    staves: defaultdict[int, Staff] = field(default_factory=lambda: defaultdict(Staff))
    measures: list[Measure] = field(default_factory=list)
    tempos: list[tuple[float, float]] = field(default_factory=list)
    keys: list[tuple[float, int]] = field(default_factory=list)
    pedals: list[tuple[float, float]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    staff_count: int = 1
    percussion_staves: set[int] = field(default_factory=set)
    divisions: float = 1.0
    signature: tuple[int, int] = (4, 4)
    semitones: int = 0
    fifths: int = 0
    pedal_down: float | None = None
    start: float = 0.0  # of the bar being read

    def read_measure(self, measure: Element, number: str) -> float:
        """Add a bar, and give its length."""
        spots: list[Spot] = []
        now = onset = reach = 0.0
        for element in measure:
            tag = element.tag
            if tag == "note":
                length, staff, in_chord = self._note(element, now, onset)
                if not in_chord:
                    spots.append(Spot(element, now, length, staff, self.divisions, self.fifths))
                    onset, now = now, now + length
                    reach = max(reach, now)
            elif tag == "backup":
                now = max(now - self._quarters(element.findtext("duration")), 0.0)
            elif tag == "forward":
                length = self._quarters(element.findtext("duration"))
                staff = int(_number(element.findtext("staff"), 1))
                spots.append(Spot(element, now, length, staff, self.divisions, self.fifths))
                now += length
                reach = max(reach, now)
            elif tag == "attributes":
                self._attributes(element)
                key = element.find("key")
                if key is not None and key.get("number", "1") == "1" and key.findtext("fifths"):
                    written = int(_number(key.findtext("fifths")))
                    self.keys.append((self.start + now, written + self.fifths))
            elif tag == "harmony":
                at = self._time_of(element, now)
                self.marks.append(Mark(element, self.start, at, self.fifths))
            elif tag in ("direction", "sound"):
                self._direction(element, now)
        length = self._bar_length(measure, spots, reach)
        previous = self.measures[-1].bar.number if self.measures else 0
        bar = WrittenBar(self.start, length, bar_number(number, previous), *self.signature)
        self.measures.append(Measure(measure, bar, spots))
        self.start += length
        return length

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

    def _note(self, note: Element, now: float, chord_onset: float) -> tuple[float, int, bool]:
        """Add the note if it sounds; give its length, its staff and whether it joins a chord."""
        pitch = None
        length, staff = 0.0, 1
        in_chord = starts_tie = stops_tie = silent = grace = False
        for child in note:  # one pass is much faster than a search for each child
            tag = child.tag
            if tag == "pitch":
                pitch = child
            elif tag == "duration":
                length = self._quarters(child.text)
            elif tag == "staff":
                staff = int(_number(child.text, 1))
            elif tag == "chord":
                in_chord = True
            elif tag == "tie":
                starts_tie |= child.get("type") != "stop"
                stops_tie |= child.get("type") != "start"
            elif tag == "grace":
                grace = True
            elif tag == "cue" or (tag == "notehead" and child.text == "slash"):
                silent = True
        if grace:
            return 0.0, staff, in_chord
        if pitch is not None and not silent and staff not in self.percussion_staves:
            onset = self.start + (chord_onset if in_chord else now)
            number, fifths = _pitch(pitch)
            sounding = (number + self.semitones, fifths + self.fifths)
            self.staves[staff].notes.append(
                (onset, onset + length, *sounding, starts_tie, stops_tie)
            )
        return length, staff, in_chord

    def _quarters(self, duration: str | None) -> float:
        return max(_number(duration), 0.0) / self.divisions

    def _attributes(self, attributes: Element) -> None:
        for child in attributes:
            if child.tag == "divisions":
                self.divisions = _number(child.text, self.divisions)
                if self.divisions < 1 / _LARGEST_NUMBER:
                    raise ChordpathError(f"line {child.sourceline}: <divisions> must be positive")
            elif child.tag == "time":
                self.signature = _signature(child) or self.signature
            elif child.tag == "staves":
                self.staff_count = max(self.staff_count, int(_number(child.text, 1)))
            elif child.tag == "clef":
                staff, sign = int(_number(child.get("number"), 1)), child.findtext("sign")
                self.staves[staff].tablature |= sign == "TAB"
                self.percussion_staves.discard(staff)
                if sign == "percussion":
                    self.percussion_staves.add(staff)
            elif child.tag == "transpose":
                semitones = round(_number(child.findtext("chromatic")))
                steps = round(_number(child.findtext("diatonic"), semitones * 7 / 12))
                self.fifths = transposition_fifths(steps, semitones)
                self.semitones = semitones + 12 * int(_number(child.findtext("octave-change")))

    def _direction(self, direction: Element, now: float) -> None:
        marks = list(direction.iter("sound", "metronome", "pedal", "other-direction"))
        if not marks:
            return
        at = self._time_of(direction, now)
        for mark in marks:  # <sound> comes last, and so overrides the printed tempo
            if mark.tag == "pedal":
                self._pedal(mark.get("type"), at)
            elif mark.tag == "other-direction":
                self.marks.append(Mark(direction, self.start, at, self.fifths))
            elif tempo := _tempo(mark):
                self.tempos.append((at, tempo))

    def _time_of(self, element: Element, now: float) -> float:
        return self.start + max(now + _number(element.findtext("offset")) / self.divisions, 0)

    def _pedal(self, action: str | None, at: float) -> None:
        if action in ("start", "stop", "change"):
            if self.pedal_down is not None:
                self.pedals.append((self.pedal_down, at))
            self.pedal_down = None if action == "stop" else at

    def _bar_length(self, measure: Element, spots: list[Spot], reach: float) -> float:
        """As long as its contents, with music21's allowances for what programs write."""
        full = 4 * self.signature[0] / self.signature[1]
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


def _number(text: str | None, default: float = 0.0) -> float:
    try:
        value = float(text or default)
    except ValueError:
        value = default if text and text.isspace() else math.nan
    if not -_LARGEST_NUMBER < value < _LARGEST_NUMBER:
        raise ChordpathError(f"{(text or '')[:20]!r} stands where a number should")
    return value


def _pitch(pitch: Element) -> tuple[int, int]:
    step, alter, octave = "", 0, 4
    for child in pitch:
        tag = child.tag
        if tag == "step":
            step = (child.text or "").strip()
        elif tag == "octave":
            octave = int(_number(child.text, 4))
        elif tag == "alter":
            alter = math.floor(_number(child.text) + 0.5)  # a microtone goes to the nearest key
    if step not in _STEPS:
        raise ChordpathError(f"line {pitch.sourceline}: {step[:20]!r} is not a note name")
    semitones, fifths = _STEPS[step]
    return 12 * (octave + 1) + semitones + alter, fifths + 7 * alter


def _signature(time: Element) -> tuple[int, int] | None:
    """One fraction for the whole bar: 3+2/8 is 5/8, and 3/8 + 2/4 is 7/8."""
    try:
        units = [int(unit.text or "") for unit in time.iterfind("beat-type")][:16]
        counts = [sum(map(int, (beats.text or "").split("+"))) for beats in time.iterfind("beats")]
        denominator = math.lcm(*units)
        numerator = int(denominator * sum(map(Fraction, counts, units)))
    except (ValueError, ZeroDivisionError):
        return None
    sound = 0 < numerator <= _LARGEST_SIGNATURE and denominator <= _LARGEST_SIGNATURE
    return (numerator, denominator) if sound else None


def _tempo(mark: Element) -> float | None:
    """Quarters a minute, from a <sound> or a <metronome>."""
    try:
        if mark.tag == "sound":
            return float(mark.get("tempo", ""))
        unit = _UNIT_QUARTERS[mark.findtext("beat-unit", "")]
        dotted: float = 2 - 0.5 ** len(mark.findall("beat-unit-dot"))
        return float(mark.findtext("per-minute", "")) * unit * dotted
    except (ValueError, KeyError):  # words such as "c. 60", or one note value set equal to another
        return None
