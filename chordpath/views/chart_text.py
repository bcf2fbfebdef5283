"""A sheet as plain ASCII, apart from its title, for a terminal or a printer."""

from itertools import zip_longest
from typing import NamedTuple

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
    blocks = [[_block(bar, timed=not sheet.metre) for bar in line.bars] for line in sheet.lines]
    margin = max((len(line.bars[0].label) for line in sheet.lines), default=0) if sheet.metre else 0
    widths = _shared_widths(blocks, _PAGE_COLUMNS - margin - len("  |"), len(_gap(sheet)))
    rows: list[str] = []
    for line, own in zip(sheet.lines, blocks, strict=True):
        rows += _rows(sheet, line, own, widths, margin)
        rows += [""] * (sheet.roman or not sheet.metre)
    return rows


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
    for need in [*sorted(needs, key=lambda need: max(need)), narrowest]:
        wider = list(map(max, zip_longest(widths, need, fillvalue=0)))
        if sum(wider) + gap * len(narrowest) <= room:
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
