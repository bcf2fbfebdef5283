"""The music21 objects that stand for a chord and for its numeral."""

from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import fromstring

from music21 import expressions, harmony, key, note, roman
from music21.musicxml.m21ToXml import MeasureExporter
from music21.musicxml.xmlToM21 import MeasureParser

from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_symbolic.musicxml.harmony import harmony_content
from chordpath_symbolic.musicxml.harmony_reading import harmony_chord
from chordpath_symbolic.writeback.numeral_words import FONT_SIZE, TENTHS_BELOW_TOP_LINE, printed
from chordpath_symbolic.writeback.stream_copy import Copier

NUMERAL_GROUP = "chordpath-numeral"  # tells our numerals from the user's


def _class_set(symbol: object) -> frozenset[str | type]:
    """What music21 filters by, less the class that would put a symbol among a Stream's `.notes`.

    In a Stream without measures, music21's export takes a symbol inside a held note for a second
    voice, and fills that voice with rests.
    """
    kind: type = type(symbol)
    return _names_of(kind)


@cache
def _names_of(kind: type) -> frozenset[str | type]:
    parents = [parent for parent in kind.__mro__ if parent is not note.NotRest]
    return frozenset(n for p in parents for n in (p, p.__name__, f"{p.__module__}.{p.__name__}"))


class UnbarredChordSymbol(harmony.ChordSymbol):
    """A ChordSymbol for a Stream without measures."""

    classSet = property(_class_set)


class UnbarredNoChord(harmony.NoChord):
    """A NoChord for a Stream without measures."""

    classSet = property(_class_set)


class UnprintedNumeral(roman.RomanNumeral):
    """A RomanNumeral that MusicXML export passes over, since words beside it print it.

    music21 would write a <numeral>, which MuseScore 3 leaves out, and which its own parser reads
    as an empty chord symbol. Its export chooses what to write by `classes`.
    """

    classSet = property(_class_set)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(name for name in super().classes if name not in ("RomanNumeral", "ChordBase"))


def chord_symbol(chord: Chord, *, in_measure: bool) -> harmony.Harmony:
    return Copier().copy(_model_symbol(chord, in_measure))


def roman_numeral(figure: str, in_key: Key, *, starts_key: bool) -> harmony.Harmony:
    numeral = Copier().copy(_model_numeral(figure, in_key))
    numeral.followsKeyChange = starts_key
    return numeral


def numeral_words(text: str) -> Any:
    words: Any = expressions.TextExpression(printed(text))  # type: ignore[no-untyped-call]
    words.placement = "below"
    words.style.absoluteY = -TENTHS_BELOW_TOP_LINE
    words.style.fontSize, words.style.fontStyle = FONT_SIZE, "normal"
    words.groups.append(NUMERAL_GROUP)
    return words


def symbol_chord(symbol: harmony.ChordSymbol, fifths: int) -> Chord:
    """What a symbol sounds, in a part whose transposition adds `fifths` to what is written."""
    if not symbol.pitches:  # N.C., or a figure that music21 could not read
        return NO_CHORD
    return harmony_chord(MeasureExporter().chordSymbolToXml(_silent(Copier().copy(symbol))), fifths)


@lru_cache(maxsize=1024)  # a copy is many times faster to make than a new symbol
def _model_symbol(chord: Chord, in_measure: bool) -> harmony.Harmony:
    """Built as music21 would read it from a file: from a figure, it takes `Bb7` for a B chord."""
    element = fromstring(f"<harmony>{harmony_content(chord)}</harmony>")
    symbol = MeasureParser().xmlToChordSymbol(element) if chord else harmony.NoChord()
    if not in_measure:
        symbol.__class__ = UnbarredChordSymbol if chord else UnbarredNoChord
    return _silent(symbol)


@lru_cache(maxsize=1024)
def _model_numeral(figure: str, in_key: Key) -> roman.RomanNumeral:
    numeral = UnprintedNumeral(figure, _music21_key(in_key))
    numeral.groups.append(NUMERAL_GROUP)
    return _silent(numeral)


@lru_cache(maxsize=64)
def _music21_key(own: Key) -> key.Key:
    name = own.tonic.letter + "#" * own.tonic.alter + "-" * -own.tonic.alter
    return key.Key(name, "major" if own.mode == "maj" else "minor")


def _silent[AnyHarmony: harmony.Harmony](symbol: AnyHarmony) -> AnyHarmony:
    """Left as it is, a numeral is exported as notes, and a symbol as stuck MIDI notes."""
    symbol.writeAsChord = False
    symbol.quarterLength = 0
    symbol.volume.velocity = 0
    return symbol
