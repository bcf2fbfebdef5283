"""Reading a music21 Stream into the note table."""

import math
from dataclasses import dataclass, field
from typing import Any

from music21 import chord, clef, harmony, instrument, key, meter, note, stream, tempo
from music21.stream import Measure

from chordpath_core.theory.pitch import PitchName
from chordpath_symbolic.midi.channels import UNPITCHED_PROGRAMS
from chordpath_symbolic.midi.grid import Signature, bars_from_signatures
from chordpath_symbolic.music21.stream_times import Moved, Stream, moved_measures, pieces, walk
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.score import Staff, WrittenBar, score_table, transposition_fifths
from chordpath_symbolic.tempo import DEFAULT_QUARTERS_A_MINUTE

_KEEP_THE_TIMES = ("flatten", "notes", "notesAndRests", "__deepcopy__")  # music21's derivations


@dataclass
class StreamStaff:
    """One staff of a Stream, with times from the start of the whole Stream."""

    stream: Stream
    start: float
    staff: Staff = field(default_factory=Staff)
    measures: list[tuple[Measure, WrittenBar]] = field(default_factory=list)
    signatures: list[Signature] = field(default_factory=list)
    tempos: list[tuple[float, float]] = field(default_factory=list)
    keys: list[tuple[float, int]] = field(default_factory=list)
    transpositions: list[tuple[float, int]] = field(default_factory=list)  # in fifths


def read_stream(music: Stream) -> NoteTable:
    """The notes of a score, part or flat stream, or of an opus's pieces one after another."""
    staves: list[Staff] = []
    bars: list[WrittenBar] = []
    tempos: list[tuple[float, float]] = []
    keys: list[tuple[float, int]] = []
    for piece, start, end in pieces(music):
        read = read_staves(piece, start)
        staves += [staff.staff for staff in read]
        bars += piece_bars(read, start, end)
        tempos.append((start, DEFAULT_QUARTERS_A_MINUTE))
        tempos += [change for staff in reversed(read) for change in staff.tempos]
        tempos += [
            (start + float(mark.offset), rate)
            for mark in piece.getElementsByClass(tempo.MetronomeMark)
            if (rate := _rate(mark))
        ]
        keyed = [staff for staff in read if staff.keys and staff.staff.notes]
        if keyed:
            keys += min(keyed, key=lambda staff: any(t for _, t in staff.transpositions)).keys
    title = music.metadata.bestTitle if music.metadata else ""
    return score_table(staves, bars, tempos, keys, title or "")


def read_staves(piece: Stream, start: float) -> list[StreamStaff]:
    """The staves of one piece, from the top down. There is always at least one."""
    written, moved = piece.atSoundingPitch is False, moved_measures(piece)
    staves = [
        _read_staff(part, start + float(piece.elementOffset(part)), written, moved)
        for part in piece.getElementsByClass(stream.Part)
    ] or [_read_staff(piece, start, written, moved)]
    _add_pedals(piece, staves, moved)
    return staves


def _read_staff(part: Stream, start: float, written: bool, moved: Moved) -> StreamStaff:
    written = part.atSoundingPitch is False or (written and part.atSoundingPitch is not True)
    name = part.partName if isinstance(part, stream.Part) else ""
    read = StreamStaff(part, start, Staff(" ".join((name or "").split())))
    semitones = fifths = 0
    drum_clef = drum_sound = False
    signature = (4, 4)
    measures: list[tuple[Measure, float, tuple[int, int]]] = []
    for at, element in sorted(walk(part, start, moved), key=_order):
        if isinstance(element, note.NotRest):
            read.staff.has_symbols |= isinstance(element, harmony.ChordSymbol)
            if not (drum_clef or drum_sound or isinstance(element, harmony.Harmony)):
                _add_notes(read.staff, element, at, semitones, fifths)
        elif isinstance(element, Measure):
            measures.append((element, at, signature))
        elif isinstance(element, meter.TimeSignature):
            signature = (element.numerator, element.denominator)
            read.signatures.append((at, *signature))
        elif isinstance(element, key.KeySignature) and element.sharps is not None:
            read.keys.append((at, element.sharps + fifths))
        elif isinstance(element, tempo.MetronomeMark) and (rate := _rate(element)):
            read.tempos.append((at, rate))
        elif isinstance(element, clef.Clef):
            drum_clef = isinstance(element, clef.PercussionClef)
            read.staff.tablature |= isinstance(element, clef.TabClef)
        elif isinstance(element, instrument.Instrument):
            read.staff.program = read.staff.program or element.midiProgram or 0
            drum_sound = element.midiProgram in UNPITCHED_PROGRAMS
            semitones, fifths = _transposition(element) if written else (0, 0)
            read.transpositions.append((at, fifths))
    stops = [at for _, at, _ in measures[1:]] + [
        at + float(m.highestTime) for m, at, _ in measures[-1:]
    ]
    read.measures = [
        (measure, WrittenBar(at, stop - at, measure.number, *signature))
        for (measure, at, signature), stop in zip(measures, stops, strict=True)
    ]
    return read


def _order(item: tuple[float, Any]) -> tuple[float, int]:
    """By time; an instrument governs the key signature, and both come before bars and notes."""
    at, element = item
    if isinstance(element, instrument.Instrument):
        return round(at, 6), 0
    return round(at, 6), 2 if isinstance(element, note.NotRest | Measure) else 1


def _add_notes(staff: Staff, element: note.NotRest, at: float, semitones: int, fifths: int) -> None:
    stop = at + float(element.duration.quarterLength)
    for member in element.notes if isinstance(element, chord.ChordBase) else [element]:
        if not isinstance(member, note.Note) or member.notehead == "slash":
            continue
        pitch, tie = member.pitch, member.tie.type if member.tie else None
        alter = math.floor(pitch.alter + 0.5)
        number = round(pitch.ps - pitch.alter) + alter + semitones
        spelling = PitchName.of(pitch.step, alter).fifths + fifths
        ties = (tie in ("start", "continue"), tie in ("stop", "continue"))
        staff.notes.append((at, stop, number, spelling, *ties))


def _transposition(player: instrument.Instrument) -> tuple[int, int]:
    if (interval := player.transposition) is None:
        return 0, 0
    semitones = round(interval.semitones)
    return semitones, transposition_fifths(interval.generic.staffDistance, semitones)


def _rate(mark: tempo.MetronomeMark) -> float | None:
    """Quarters a minute."""
    number = mark.numberSounding or mark.number
    return float(number * mark.referent.quarterLength) if number else None


def _add_pedals(piece: Stream, staves: list[StreamStaff], moved: Moved) -> None:
    """A pedal mark holds every staff of its instrument, from its first note to its last."""
    marks = list(piece.recurse().getElementsByClass("PedalMark"))
    if not marks:
        return
    keyboards = [group.getSpannedElementIds() for group in piece.getElementsByClass("StaffGroup")]
    for staff in staves:
        times = {id(element): at for at, element in walk(staff.stream, staff.start, moved)}
        mates = [
            other
            for other in staves
            if other is staff
            or (
                isinstance(other.stream, stream.PartStaff)
                and any({id(other.stream), id(staff.stream)} <= set(ids) for ids in keyboards)
            )
        ]
        for mark in marks:
            spanned = [element for element in mark.getSpannedElements() if id(element) in times]
            if spanned:
                down = min(times[id(element)] for element in spanned)
                up = max(times[id(element)] + float(element.quarterLength) for element in spanned)
                for mate in mates:
                    mate.staff.pedals.append((down, up))


def piece_bars(staves: list[StreamStaff], start: float, end: float) -> list[WrittenBar]:
    """The measures of the staff that has most, or had; or else the bars of its time signatures."""
    if measures := max((staff.measures for staff in staves), key=len):
        return [written for _, written in measures]
    if barred := _flattened_from(staves[0].stream):
        return piece_bars(read_staves(barred, start), start, end)
    signatures = max((staff.signatures for staff in staves), key=len)
    bars = bars_from_signatures([(at - start, n, d) for at, n, d in signatures], end - start)
    columns = (bars.starts + start, bars.ends - bars.starts, bars.numbers)
    rows = zip(*(c.tolist() for c in (*columns, bars.numerators, bars.denominators)), strict=True)
    return [WrittenBar(*row) for row in rows]


def _flattened_from(flat: Stream) -> Stream | None:
    """What `flatten` was called on, which still knows of a pickup, if the two are still as long."""
    derived = flat
    while derived.derivation.method in _KEEP_THE_TIMES:
        origin = derived.derivation.origin
        if not isinstance(origin, stream.Stream):
            break
        if origin[Measure]:
            flattened = derived.derivation.method == "flatten"
            return origin if flattened and origin.highestTime == flat.highestTime else None
        derived = origin
    return None
