"""A sheet as ChordPro (chordpro.org).

Chords go in brackets over a line of bars and beat slashes, where a song would have its words.
Every ChordPro program can show and transpose that, while the format's grids need version 5.
"""

from collections.abc import Iterator

from chordpath.views.sheet import Bar, Beat, Sheet
from chordpath_core.theory.key import Key

# A title has no way to escape directives, chords, markup, substitutions or a continued line.
_HARMLESS = str.maketrans("{}[]<>\\", "()()()/")


def text(sheet: Sheet) -> str:
    return "\n".join([*_heading(sheet), "", *_body(sheet)]).rstrip("\n") + "\n"


def _heading(sheet: Sheet) -> Iterator[str]:
    yield f"{{title: {sheet.title.translate(_HARMLESS) or 'Untitled'}}}"
    # The format's key is that of the shapes, and its capo does not move them again.
    if sheet.written_key:
        yield _key(sheet.written_key)
    if sheet.transposition.capo:
        yield f"{{capo: {sheet.transposition.capo}}}"
    if sheet.tempo_bpm:
        yield f"{{tempo: {sheet.tempo_bpm:.0f}}}"
        yield f"{{time: {sheet.metre}}}"
    # Many programs store those directives without showing them.
    yield from map(_comment, [", ".join(sheet.facts), *sheet.notices])


def _body(sheet: Sheet) -> Iterator[str]:
    for line in sheet.lines:
        passage: list[Bar] = []
        for bar in line.bars:
            if directives := list(_changes(bar)):  # they can only stand between lines
                yield from _line(sheet, passage)
                yield from directives
                passage = []
            passage.append(bar)
        yield from _line(sheet, passage, line.remark)


def _changes(bar: Bar) -> Iterator[str]:
    if bar.new_metre:
        yield f"{{time: {bar.new_metre}}}"
        yield _comment(f"Time: {bar.new_metre}")
    for symbol in bar.symbols:
        if symbol.new_key:
            yield _key(symbol.new_key)
            since = "" if symbol is bar.symbols[0] else f" from {symbol.chord.name}"
            yield _comment(f"Key: {symbol.new_key.name}{since}")


def _line(sheet: Sheet, bars: list[Bar], remark: str = "") -> Iterator[str]:
    if not bars:
        return
    if sheet.metre:
        line = f"| {' | '.join(' '.join(map(_beat, bar.beats)) for bar in bars)} |"
    else:
        symbols = ((bar.label, bar.symbols[0]) for bar in bars)
        line = "   ".join(f"[{s.chord.name}]{time} {s.numeral}".rstrip() for time, s in symbols)
    yield f"{line} ({remark})" if remark else line


def _beat(beat: Beat) -> str:
    return "~".join(f"[{s.chord.name}]{s.numeral or '/'}" if s else "/" for s in beat)


def _key(key: Key) -> str:
    return f"{{key: {key.tonic}{'m' * (key.mode == 'min')}}}"


def _comment(words: str) -> str:
    return f"{{comment: {words}}}"
