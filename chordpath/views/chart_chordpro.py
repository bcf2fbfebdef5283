"""A sheet as ChordPro (chordpro.org).

Chords go in brackets over a line of bars and beat slashes, where a song would have its words.
Every ChordPro program can show and transpose that, while the format's grids need version 5.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from chordpath.views.chart_text import order
from chordpath.views.notation import Bar, Beat, Symbol
from chordpath.views.parts import Line
from chordpath.views.sheet import Sheet
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.printed_numerals import in_ascii
from chordpath_core.theory.suffixes import suffix

# A title has no way to escape directives, chords, markup, substitutions or a continued line.
_HARMLESS = str.maketrans("{}[]<>\\", "()()()/")


def text(sheet: Sheet) -> str:
    return "\n".join([*_heading(sheet), "", *_body(sheet)]).rstrip("\n") + "\n"


def _heading(sheet: Sheet) -> Iterator[str]:
    yield f"{{title: {sheet.title.translate(_HARMLESS) or 'Untitled'}}}"
    # The format's key is that of the shapes, and its capo does not move them again.
    if sheet.written_key:
        yield _key(sheet.written_key)
    if sheet.style.transposition.capo:
        yield f"{{capo: {sheet.style.transposition.capo}}}"
    if sheet.tempo_bpm:
        yield f"{{tempo: {sheet.tempo_bpm:.0f}}}"
        yield f"{{time: {sheet.metre}}}"
    # Many programs store those directives without showing them.
    yield from map(
        _comment, [", ".join(sheet.facts), *sheet.notices, *map(str.strip, order(sheet))]
    )


def _body(sheet: Sheet) -> Iterator[str]:
    for index, part in enumerate(sheet.parts):
        if part.name:
            yield from [""] * bool(index)
            yield from map(_comment, [f"{part.name}  {part.times}", *part.cuts])
        for line in part.lines:
            yield from _with_directives(sheet, line)
            for plays, bars in line.alternatives:  # whole, since nothing keeps columns in line
                whole = tuple(bar or own for bar, own in zip(bars, line.bars, strict=True))
                yield from _with_directives(sheet, Line(whole, f"instead, the {plays} time"))


def _with_directives(sheet: Sheet, line: Line) -> Iterator[str]:
    """A new key or metre can only stand between lines."""
    places = [place for place, bar in enumerate(line.bars) if any(_changes(bar))]
    for first, stop in pairwise(sorted({0, *places, len(line.bars)})):
        yield from _changes(line.bars[first])
        yield _line(sheet, replace(line.cut(first, stop), remark=line.remark))


def _changes(bar: Bar) -> Iterator[str]:
    if bar.new_metre:
        yield f"{{time: {bar.new_metre}}}"
        yield _comment(f"Time: {bar.new_metre}")
    for symbol in bar.symbols:
        if symbol.new_key:
            yield _key(symbol.new_key)
            since = "" if symbol is bar.symbols[0] else f" from {_name(symbol.chord)}"
            yield _comment(f"Key: {symbol.new_key.name}{since}")


def _line(sheet: Sheet, line: Line) -> str:
    if sheet.metre:
        bars = " | ".join(" ".join(map(_beat, bar.beats)) for bar in line.bars)
        closing = f":| x{line.times}" if line.times > 1 else "|"
        row = f"{'|:' if line.opens_repeat else '|'} {bars} {closing}"
    else:
        symbols = ((bar.label, bar.symbols[0]) for bar in line.bars)
        row = "   ".join(f"[{_name(s.chord)}]{time} {_words(s)}".rstrip() for time, s in symbols)
    return f"{row} ({line.remark})" if line.remark else row


def _beat(beat: Beat) -> str:
    return "~".join(f"[{_name(s.chord)}]{_words(s) or '/'}" if s else "/" for s in beat)


def _words(symbol: Symbol) -> str:
    """Numbers stand in the place of words, since not every program takes them for chords."""
    number = symbol.name if symbol.name != symbol.chord.name else ""
    return "=".join(filter(None, [number, in_ascii(symbol.numeral)]))


def _name(chord: Chord) -> str:
    """The format has no E#, B#, Cb or Fb, and no double accidentals."""
    if chord.root is None or chord.printed_bass is None:
        return chord.name
    bass = "" if chord.bass_degree == "1" else f"/{chord.printed_bass.plain}"
    ending = suffix(chord.quality).replace("6/9", "69")  # a slash always opens a bass note
    return f"{chord.root.plain}{ending}{bass}"


def _key(key: Key) -> str:
    return f"{{key: {key.tonic.plain}{'m' * (key.mode == 'min')}}}"


def _comment(words: str) -> str:
    return f"{{comment: {words}}}"
