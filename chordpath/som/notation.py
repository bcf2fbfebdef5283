"""A composed melody, and its MusicXML and MIDI."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

from lxml import etree
from lxml.builder import E

from chordpath.overwrite import write_result
from chordpath.som import grid
from chordpath.som.compose import ComposedBar
from chordpath.som.grid import SIXTEENTH, TICKS
from chordpath.som.training import Node
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_symbolic.midi import smf
from chordpath_symbolic.midi import writer as midi_writer
from chordpath_symbolic.midi.writer import Event
from chordpath_symbolic.musicxml.container import Element
from chordpath_symbolic.musicxml.harmony import harmony_content
from chordpath_symbolic.writeback.engraving import pitch_element
from chordpath_symbolic.writeback.xml_text import compressed

SCORE_SUFFIXES = (".mid", ".midi", ".musicxml", ".xml", ".mxl")

_PLAIN = {3: "16th", 6: "eighth", 12: "quarter", 24: "half", 48: "whole"}  # by ticks
_DOTTED = {length * 3 // 2: name for length, name in _PLAIN.items() if length > SIXTEENTH}
_TRIPLETS = {4: "eighth", 8: "quarter"}
_MELODY_VELOCITY, _CHORD_VELOCITY = 96, 56
_LOWEST_CHORD_NOTE = 47  # so that chords lie under the melody


class Melody:
    """A composed melody. `Map.generate` and `Map.melodies` make one.

    Attributes
    ----------
    path : list of (row, column)
        Each bar's node.
    notes : list of (float, float, int)
        Each note's onset and length in quarters, and its MIDI number.

    Examples
    --------
    >>> from chordpath import som
    >>> tune_map = som.train("song.mid", size=(2, 2))
    >>> onset, length, pitch = tune_map.generate(4, key="G").notes[-1]
    >>> onset + length, pitch % 12
    (16.0, 7)
    """

    def __init__(
        self, bars: list[ComposedBar], tempo: float, inputs: Sequence[PathName], *, by_node: bool
    ) -> None:
        self._bars, self._tempo, self._inputs, self._by_node = bars, tempo, inputs, by_node

    @property
    def path(self) -> list[Node]:
        """The row and column of each bar's node."""
        return [bar.node for bar in self._bars]

    @property
    def notes(self) -> list[tuple[float, float, int]]:
        """Each note's onset and length in quarters, and its MIDI number."""
        return [
            ((barline + start) / TICKS, (stop - start) / TICKS, pitch)
            for bar, barline in zip(self._bars, barlines(self._bars), strict=False)
            for start, stop, pitch in zip(bar.ticks, bar.ends, bar.pitches, strict=True)
        ]

    def write(self, path: PathName, *, force: bool = False) -> None:
        """Save as MIDI or MusicXML, as the extension says.

        Parameters
        ----------
        path : path
        force : bool
            Whether to replace other music of that name. An input never is.
        """
        suffix = Path(path).suffix.lower()
        if suffix not in SCORE_SUFFIXES:
            with errors_for_file(path):
                raise ChordpathError(f"the output must end in one of {', '.join(SCORE_SUFFIXES)}")
        if suffix.startswith(".mid"):
            data = midi(self._bars, self._tempo)
        else:
            data = musicxml(self._bars, self._tempo, by_node=self._by_node)
        data = compressed(data, b"") if suffix == ".mxl" else data
        write_result(path, data, inputs=self._inputs, force=force)


def musicxml(bars: Sequence[ComposedBar], tempo: float, *, by_node: bool) -> bytes:
    """With `by_node`, each bar is labelled with its node."""
    part, before = E.part(id="P1"), None
    for number, bar in enumerate(bars, 1):
        measure = E.measure(number=str(number))
        if len(attributes := E.attributes(*_attributes(bar, before))):
            measure.append(attributes)
        if not before:
            measure.append(E.sound(tempo=f"{tempo:g}"))
        if by_node:
            words = E("direction-type", E.words(_label(bar)))
            measure.append(E.direction(words, placement="above"))
        measure.extend(_contents(bar))
        part.append(measure)
        before = bar
    part[-1].append(E.barline(E("bar-style", "light-heavy")))
    listed = E("part-list", E("score-part", E("part-name", "Melody"), id="P1"))
    root = E("score-partwise", listed, part, version="3.1")
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def midi(bars: Sequence[ComposedBar], tempo: float) -> bytes:
    """A track for the melody and one for any chords. A marker at each barline names the node."""
    scale = midi_writer.TICKS_PER_QUARTER // TICKS
    conductor = [(0, midi_writer.meta(smf.TEMPO, round(60e6 / tempo).to_bytes(3, "big")))]
    melody: list[Event] = [(0, midi_writer.text(smf.TRACK_NAME, "Melody"))]
    chords: list[Event] = [(0, midi_writer.text(smf.TRACK_NAME, "Accompaniment"))]
    for index, (bar, barline) in enumerate(zip(bars, barlines(bars), strict=False)):
        if not index or bar.metre != bars[index - 1].metre:
            signature = bytes([bar.metre[0], bar.metre[1].bit_length() - 1, 24, 8])
            conductor.append((scale * barline, midi_writer.meta(smf.TIME_SIGNATURE, signature)))
        conductor.append((scale * barline, midi_writer.text(smf.MARKER, _label(bar))))
        for track, channel, velocity, notes in (
            (melody, 0, _MELODY_VELOCITY, zip(bar.ticks, bar.ends, bar.pitches, strict=True)),
            (chords, 1, _CHORD_VELOCITY, _chord_notes(bar)),
        ):
            for start, stop, pitch in notes:
                span = scale * (barline + start), scale * (barline + stop)
                track += midi_writer.note_events(*span, channel, pitch, velocity)
    return midi_writer.file_bytes([conductor, melody, *[chords] * (len(chords) > 1)])


def barlines(bars: Sequence[ComposedBar]) -> list[int]:
    """In ticks."""
    return list(accumulate((grid.bar_ticks(bar.metre) for bar in bars), initial=0))


def _label(bar: ComposedBar) -> str:
    return f"{bar.node[0]},{bar.node[1]}"


def _chord_notes(bar: ComposedBar) -> Iterator[tuple[int, int, int]]:
    changes = bar.harmony.changes(bar.metre)
    stops = [*(tick for tick, _ in changes[1:]), grid.bar_ticks(bar.metre)]
    for (start, chord), stop in zip(changes, stops, strict=False):
        pitches = chord.voiced(_LOWEST_CHORD_NOTE - 12, _LOWEST_CHORD_NOTE)
        yield from ((start, stop, pitch) for pitch in pitches)


def _attributes(bar: ComposedBar, before: ComposedBar | None) -> Iterator[Element]:
    key = bar.harmony.key
    if not before:
        yield E.divisions(str(TICKS))
    if not before or key.signature != before.harmony.key.signature:
        yield E.key(E.fifths(str(key.signature)), E.mode(f"{key.mode}or"))
    if not before or bar.metre != before.metre:
        yield E.time(E.beats(str(bar.metre[0])), E("beat-type", str(bar.metre[1])))
    if not before:
        yield E.clef(E.sign("G"), E.line("2"))


def _contents(bar: ComposedBar) -> Iterator[Element]:
    changes = bar.harmony.changes(bar.metre)
    in_three = {tick // TICKS for tick in bar.ticks if tick % SIXTEENTH}
    spans = pairwise([0, *bar.ticks, bar.ends[-1]])
    for (start, stop), pitch in zip(spans, [None, *bar.pitches], strict=True):
        chord = next((chord for tick, chord in reversed(changes) if tick <= start), None)
        for at, length in _values(start, stop, max(grid.beat_ticks(bar.metre), TICKS), in_three):
            for tick, symbol in changes:
                if at <= tick < at + length and symbol:
                    offset = f"<offset>{tick - at}</offset>" * (tick > at)
                    yield etree.fromstring(f"<harmony>{harmony_content(symbol)}{offset}</harmony>")
            ties = ["stop"] * (at > start) + ["start"] * (at + length < stop)
            head = E.rest() if pitch is None else pitch_element(pitch, chord, bar.harmony.key)
            yield _note(head, at, length, [] if pitch is None else ties)


def _values(start: int, stop: int, beat: int, in_three: set[int]) -> Iterator[tuple[int, int]]:
    """The starts and lengths of tied values. None hides a beat or leaves a quarter of triplets."""
    while start < stop:
        if start // TICKS in in_three:
            length = min(stop - start, TICKS - start % TICKS)
        else:
            whole = stop - stop % TICKS if stop % SIXTEENTH else stop
            room = min(whole - start, -start % beat or whole)
            room -= room % beat if room > beat and beat % 9 == 0 else 0  # dotted beats stay whole
            length = max(length for length in _PLAIN | _DOTTED if length <= room)
        yield start, length
        start += length


def _note(head: Element, at: int, length: int, ties: list[str]) -> Element:
    note = E.note(head, E.duration(str(length)), *(E.tie(type=tie) for tie in ties))
    note.append(E.type((_PLAIN | _DOTTED | _TRIPLETS)[length]))
    marks = [E.tied(type=tie) for tie in ties]
    if length in _DOTTED:
        note.append(E.dot())
    if length in _TRIPLETS:
        note.append(E("time-modification", E("actual-notes", "3"), E("normal-notes", "2")))
        note[-1].append(E("normal-type", "eighth"))
        edges = {"start": at, "stop": at + length}
        marks += [E.tuplet(type=edge) for edge, tick in edges.items() if tick % TICKS == 0]
    if marks:
        note.append(E.notations(*marks))
    return note
