"""Reading a music21 Stream into the note table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter
from typing import Any

from music21 import (
    chord,
    clef,
    expressions,
    harmony,
    instrument,
    key,
    layout,
    meter,
    note,
    stream,
    tempo,
)
from music21.stream import Measure

from chordpath_symbolic.midi.grid import Signature, bars_from_signatures
from chordpath_symbolic.music21.stream_times import Moved, Stream, moved_measures, pieces, walk
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.score import (
    SILENT_STAFF_TYPES,
    Pedal,
    Staff,
    WrittenBar,
    is_unpitched,
    score_table,
    spelled_pitch,
    transposition_fifths,
)
from chordpath_symbolic.tempo import DEFAULT_QUARTERS_A_MINUTE

# The methods that music21 records as a Stream's derivation. In version 9, `flatten` is "flat".
_FLATTENINGS = ("flatten", "flat")
_KEEP_THE_TIMES = (*_FLATTENINGS, "notes", "notesAndRests", "__deepcopy__")
# Of things at one time, an instrument governs the key signature, and all come before bars and
# notes. Symbols and numerals are chords to music21, so they must be told apart first.
_KINDS = (
    *(instrument.Instrument, key.KeySignature, meter.TimeSignature, clef.Clef),
    *(tempo.MetronomeMark, layout.StaffLayout, expressions.PedalMark),
    *(harmony.ChordSymbol, harmony.Harmony, Measure, note.NotRest),
)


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
    pedal_marks: list[expressions.PedalMark] = field(default_factory=list)
    channel: int | None = None  # of MIDI
    channel_above: int | None = None
    harmonies: list[tuple[float, harmony.Harmony]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class StreamPiece:
    """A score, or one score of an opus."""

    stream: Stream
    start: float
    end: float
    staves: list[StreamStaff]
    bars: list[WrittenBar]


def read_stream(music: Stream) -> NoteTable:
    """The notes of a score, part or flat stream, or of an opus's pieces one after another."""
    return pieces_table(music, read_pieces(music))


def read_pieces(music: Stream) -> list[StreamPiece]:
    """What both the note table and the write-back need, so that a Stream is walked once."""
    read = [(piece, start, end, read_staves(piece, start)) for piece, start, end in pieces(music)]
    return [StreamPiece(p, start, end, s, piece_bars(s, start, end)) for p, start, end, s in read]


def pieces_table(music: Stream, read_already: list[StreamPiece]) -> NoteTable:
    staves: list[Staff] = []
    bars: list[WrittenBar] = []
    tempos: list[tuple[float, float]] = []
    keys: list[tuple[float, int]] = []
    for own in read_already:
        piece, start, read = own.stream, own.start, own.staves
        staves += [staff.staff for staff in read]
        bars += own.bars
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
    staves: list[StreamStaff] = []
    for part in piece.getElementsByClass(stream.Part):
        read = StreamStaff(part, start + float(piece.elementOffset(part)))
        read.staff.joins_previous = bool(staves) and _is_one_instrument(
            piece, staves[-1].stream, part
        )
        if staves:
            above = staves[-1]
            read.channel_above = above.channel_above if read.staff.joins_previous else above.channel
        staves.append(_read_staff(read, written, moved))
    staves = staves or [_read_staff(StreamStaff(piece, start), written, moved)]
    _add_pedals(piece, staves, moved)
    return staves


def _is_one_instrument(piece: Stream, upper: Stream, lower: Stream) -> bool:
    """music21 splits a part of several staves into PartStaffs, and puts a group around them."""
    if not (isinstance(upper, stream.PartStaff) and isinstance(lower, stream.PartStaff)):
        return False
    groups: list[Any] = [group for group in piece.elements if isinstance(group, layout.StaffGroup)]
    around = [set(ids) for group in groups if id(lower) in (ids := group.getSpannedElementIds())]
    return not around or id(upper) in min(around, key=len)


def _read_staff(read: StreamStaff, written: bool, moved: Moved) -> StreamStaff:
    part, staff = read.stream, read.staff
    written = part.atSoundingPitch is False or (written and part.atSoundingPitch is not True)
    staff.name = " ".join((part.partName or "").split()) if isinstance(part, stream.Part) else ""
    program = semitones = fifths = 0
    drum_clef = drum_sound = ossia = False
    signature = (4, 4)
    measures: list[tuple[Measure, float, tuple[int, int]]] = []
    for at, kind, element in _in_order(walk(part, read.start, moved)):
        if kind is note.NotRest:
            if not (drum_clef or drum_sound or ossia):
                _add_notes(staff, element, at, (semitones, fifths), program)
        elif kind is Measure:
            measures.append((element, at, signature))
        elif kind in (harmony.ChordSymbol, harmony.Harmony):
            staff.has_symbols |= kind is harmony.ChordSymbol
            read.harmonies.append((at, element))
        elif kind is meter.TimeSignature:
            signature = (element.numerator, element.denominator)
            read.signatures.append((at, *signature))
        elif kind is key.KeySignature and element.sharps is not None:
            read.keys.append((at, element.sharps + fifths))
        elif kind is tempo.MetronomeMark and (rate := _rate(element)):
            read.tempos.append((at, rate))
        elif kind is clef.Clef:
            drum_clef = isinstance(element, clef.PercussionClef)
            staff.tablature |= isinstance(element, clef.TabClef)
        elif kind is layout.StaffLayout and element.staffType.value != "regular":
            ossia = element.staffType.value in SILENT_STAFF_TYPES
        elif kind is expressions.PedalMark:
            read.pedal_marks.append(element)
        elif kind is instrument.Instrument:
            program = program if element.midiProgram is None else element.midiProgram
            read.channel, sound = element.midiChannel, element.instrumentSound or ""
            drum_sound = is_unpitched(program, read.channel, read.channel_above, sound)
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


def _in_order(elements: Iterable[tuple[float, Any]]) -> list[tuple[float, type, Any]]:
    """Those of a kind that matters, by time and then in the order of _KINDS."""
    ranked = [
        (round(at, 6), rank, at, element)
        for at, element in elements
        if (rank := _rank(element.__class__)) is not None
    ]
    ranked.sort(key=itemgetter(0, 1))
    return [(at, _KINDS[rank], element) for _, rank, at, element in ranked]


@cache
def _rank(of: type) -> int | None:
    """Asked once for each class, since `isinstance` on every element is much of the work."""
    return next((rank for rank, kind in enumerate(_KINDS) if issubclass(of, kind)), None)


def _add_notes(
    staff: Staff, element: note.NotRest, at: float, transposition: tuple[int, int], program: int
) -> None:
    stop = at + float(element.duration.quarterLength)
    for member in element.notes if isinstance(element, chord.ChordBase) else (element,):
        if not isinstance(member, note.Note) or member.notehead == "slash":
            continue
        if member.hasVolumeInformation() and member.volume.velocity == 0:
            continue
        pitch, tie = member.pitch, member.tie.type if member.tie else None
        alter = pitch.accidental.alter if pitch.accidental else 0
        if not pitch.isTwelveTone():
            alter = pitch.alter
        number, fifths = spelled_pitch(pitch.step, alter, pitch.implicitOctave)
        sounding = number + transposition[0], fifths + transposition[1]
        ties = (tie in ("start", "continue"), tie in ("stop", "continue"))
        staff.notes.append((at, stop, *sounding, program, *ties))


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
    marks: list[Any] = [mark for staff in staves for mark in staff.pedal_marks]
    marks += [mark for mark in piece.elements if isinstance(mark, expressions.PedalMark)]
    if not marks:
        return
    places: dict[int, tuple[float, list[Pedal]]] = {}  # by an element's id
    for index, staff in enumerate(staves):
        if staff.staff.joins_previous:
            staff.staff.pedals = staves[index - 1].staff.pedals
        for at, element in walk(staff.stream, staff.start, moved):
            places[id(element)] = at, staff.staff.pedals
    for mark in marks:
        spanned = [(*places[id(e)], e) for e in mark.getSpannedElements() if id(e) in places]
        kind = mark.pedalType
        if spanned and kind not in (expressions.PedalType.Soft, expressions.PedalType.Silent):
            down = min(at for at, _, _ in spanned)
            up = max(at + float(element.quarterLength) for at, _, element in spanned)
            spanned[0][1].append(Pedal(down, up, kind == expressions.PedalType.Sostenuto))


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
            flattened = derived.derivation.method in _FLATTENINGS
            return origin if flattened and origin.highestTime == flat.highestTime else None
        derived = origin
    return None
