"""A sheet as plain ASCII, apart from its title, for a terminal or a printer."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from chordpath.views import BARS_PER_LINE
from chordpath.views.sheet import Bar, Line, Sheet

_PAGE_COLUMNS = 80
_NARROWEST_BAR = 8


class _Block(NamedTuple):
    """One bar's rows, all as wide as each other."""

    chords: str
    numerals: str
    marks: list[tuple[int, str]]  # a new key or time signature, and its column


def text(sheet: Sheet) -> str:
    heading = [*filter(None, [sheet.title]), "   ".join(sheet.facts), *sheet.notices]
    return "\n".join([*heading, "", *body(sheet)]).rstrip("\n") + "\n"


def body(sheet: Sheet) -> list[str]:
    margin = max((len(line.bars[-1].label) for line in sheet.lines), default=0)
    room = max(_PAGE_COLUMNS, _PAGE_COLUMNS * sheet.bars_per_line // BARS_PER_LINE)
    room -= margin + len("  |") if sheet.metre else 0
    gap = len(_gap(sheet))
    lines = [
        part
        for line in sheet.lines
        for part in _folded(line, [_block(b, timed=not sheet.metre) for b in line.bars], room, gap)
    ]
    widths = _shared_widths([blocks for _, blocks in lines], room, gap)
    rows: list[str] = []
    for line, blocks in lines:
        rows += _rows(sheet, line, blocks, widths, margin)
        rows += [""] * (sheet.roman or not sheet.metre)
    return rows


def _folded(
    line: Line, blocks: list[_Block], room: int, gap: int
) -> Iterator[tuple[Line, list[_Block]]]:
    """The line, or its halves if a printer would wrap it."""
    if len(blocks) == 1 or sum(len(block.chords) + gap for block in blocks) <= room:
        yield line, blocks
        return
    middle = (len(blocks) + 1) // 2
    for half in (slice(middle), slice(middle, None)):
        yield from _folded(Line(line.bars[half]), blocks[half], room, gap)


def _gap(sheet: Sheet) -> str:
    return " | " if sheet.metre else "  "


def _block(bar: Bar, *, timed: bool) -> _Block:
    # One chord for a whole bar needs no dots to say where it falls.
    beats = bar.beats[:1] if bar.whole and len(bar.symbols) == 1 else bar.beats
    chords = numerals = ""
    marks = [(0, bar.new_metre)] if bar.new_metre else [(0, bar.label)] * timed
    for beat in beats:
        column = max(len(chords), len(numerals)) + bool(chords)
        names = "~".join(symbol.chord.name if symbol else "." for symbol in beat)
        chords = chords.ljust(column) + names
        if figures := [symbol.numeral for symbol in beat if symbol and symbol.numeral]:
            numerals = numerals.ljust(column) + "~".join(figures)
        marks += [(column, f"[{s.new_key.name}]") for s in beat if s and s.new_key]
    marked = len(" ".join(mark for _, mark in marks)) * timed  # times must stay over their chords
    width = max(len(chords), len(numerals), marked)
    return _Block(chords.ljust(width), numerals.ljust(width), marks)


def _shared_widths(lines: list[list[_Block]], room: int, gap: int) -> list[int]:
    """Column widths that line up as many lines as the page has room for."""
    widths: list[int] = []
    needs = [[len(block.chords) for block in line] for line in lines]
    narrowest = [_NARROWEST_BAR] * max(map(len, needs), default=0)
    for need in [*sorted(needs, key=max), narrowest]:
        wider = list(map(max, zip_longest(widths, need, fillvalue=0)))
        if sum(wider) + gap * len(wider) <= room:
            widths = wider
    return widths


def _rows(
    sheet: Sheet, line: Line, blocks: list[_Block], widths: list[int], margin: int
) -> list[str]:
    gap, needs = _gap(sheet), [len(block.chords) for block in blocks]
    if len(needs) > len(widths) or any(map(int.__gt__, needs, widths)):
        widths = needs  # a crowded line goes its own way
    above = ""
    chords = f"{line.bars[0].label:>{margin}} {gap}" if sheet.metre else ""
    numerals = " " * len(chords)
    for block, width in zip(blocks, widths, strict=False):
        for column, mark in block.marks:
            above = (above + " " * bool(above)).ljust(len(chords) + column) + mark
        chords += block.chords.ljust(width) + gap
        numerals += block.numerals.ljust(width + len(gap))
    chords = chords.rstrip() + (f"  ({line.remark})" if line.remark else "")
    return [row.rstrip() for row in (above, chords, numerals) if row.strip()]
