"""A sheet as plain ASCII, apart from its title, for a terminal or a printer."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import NamedTuple

from chordpath.views import BARS_PER_LINE
from chordpath.views.notation import Bar
from chordpath.views.parts import Line
from chordpath.views.sheet import Sheet
from chordpath_core.theory.printed_numerals import in_ascii

_PAGE_COLUMNS = 80
_NARROWEST_BAR = 8


class _Block(NamedTuple):
    """One bar's rows."""

    chords: str
    numerals: str
    marks: list[tuple[int, str]]  # a new key or time signature, and its column
    width: int


def text(sheet: Sheet) -> str:
    heading = [*filter(None, [sheet.title]), "   ".join(sheet.facts), *sheet.notices]
    return "\n".join([*heading, *order(sheet), *sheet.legend, "", *body(sheet)]).rstrip("\n") + "\n"


def order(sheet: Sheet) -> list[str]:
    steps = (name + f"_x{times}" * (times > 1) for name, times in sheet.order_of_play)
    rows = wrap(
        ", ".join(steps), _PAGE_COLUMNS, initial_indent="Order: ", subsequent_indent=" " * 7
    )
    return [row.replace("_x", " x") for row in rows]  # a count stays on the row of its name


def body(sheet: Sheet) -> list[str]:
    labels = [line.bars[-1].label for line in sheet.lines]
    labels += [other.plays for line in sheet.lines for other in line.alternatives]
    margin = max(map(len, labels), default=0)
    room = _page_columns(sheet)
    room -= margin + len("  |") if sheet.metre else 0
    room -= max((len(_closing(line)) - 1 for line in sheet.lines), default=0)
    parts = [[fit for line in p.lines for fit in _halved(sheet, line, room)] for p in sheet.parts]
    needs = [need for lines in parts for _, need in lines]
    shared = _shared_widths(needs, room, len(_gap(sheet)))
    rows: list[str] = []
    for part, lines in zip(sheet.parts, parts, strict=True):
        if part.name:
            rows += [""] * bool(rows and rows[-1])
            rows += wrap(f"[{part.name}]  {part.times}", _PAGE_COLUMNS, subsequent_indent=" " * 5)
            rows += [f"({cut})" for cut in part.cuts]
        for line, need in lines:
            crowded = len(need) > len(shared) or any(map(int.__gt__, need, shared, strict=False))
            rows += _rows(sheet, line, need if crowded else shared, margin)
            rows += [""] * (sheet.style.roman or not sheet.metre)
    return rows


def _page_columns(sheet: Sheet) -> int:
    return max(_PAGE_COLUMNS, _PAGE_COLUMNS * sheet.bars_per_line // BARS_PER_LINE)


def _halved(sheet: Sheet, line: Line, room: int) -> Iterator[tuple[Line, list[int]]]:
    """The line and its bars' widths, or its halves if a printer would wrap it."""
    columns = zip(line.bars, *(other.bars for other in line.alternatives), strict=True)
    need = [max(_block(bar, sheet).width for bar in column if bar) for column in columns]
    if len(need) == 1 or sum(need) + len(need) * len(_gap(sheet)) <= room:
        yield line, need
        return
    middle = (len(need) + 1) // 2
    yield from _halved(sheet, line.cut(0, middle), room)
    yield from _halved(sheet, line.cut(middle, len(need)), room)


def _closing(line: Line) -> str:
    return f":| x{line.times}" if line.times > 1 else "|"


def _gap(sheet: Sheet) -> str:
    return " | " if sheet.metre else "  "


def _block(bar: Bar, sheet: Sheet) -> _Block:
    timed = not sheet.metre
    chords = numerals = ""
    marks = [(0, bar.new_metre)] if bar.new_metre else [(0, bar.label)] * timed
    for beat in bar.written_beats:
        column = max(len(chords), len(numerals)) + bool(chords)
        names = "~".join(symbol.name if symbol else "." for symbol in beat)
        chords = chords.ljust(column) + names
        if figures := [in_ascii(symbol.numeral) for symbol in beat if symbol and symbol.numeral]:
            numerals = numerals.ljust(column) + "~".join(figures)
        marks += [(column, f"[{s.new_key.name}]") for s in beat if s and s.new_key]
    marked = len(" ".join(mark for _, mark in marks)) * timed  # times must stay over their chords
    return _Block(chords, numerals, marks, max(len(chords), len(numerals), marked))


def _shared_widths(needs: list[list[int]], room: int, gap: int) -> list[int]:
    """Column widths that line up as many lines as the page has room for."""
    widths: list[int] = []
    narrowest = [_NARROWEST_BAR] * max(map(len, needs), default=0)
    for need in [*sorted(needs, key=max), narrowest]:
        wider = list(map(max, zip_longest(widths, need, fillvalue=0)))
        if sum(wider) + gap * len(wider) <= room:
            widths = wider
    return widths


def _rows(sheet: Sheet, line: Line, widths: list[int], margin: int) -> list[str]:
    above, chords, numerals = _row(sheet, line.bars[0].label.rjust(margin), line.bars, widths)
    if line.opens_repeat:
        chords = chords.replace(" | ", "|: ", 1)
    if sheet.metre:
        chords = chords[:-1] + _closing(line)
    rows = [above, chords, numerals]
    if line.remark:
        remarked = f"{chords}  ({line.remark})"
        too_wide = len(remarked) > _page_columns(sheet)
        rows[1] = chords if too_wide else remarked
        rows += [f"{'':{margin}}  ({line.remark})"] * too_wide
    for plays, bars in line.alternatives:
        rows += _row(sheet, plays.rjust(margin), bars, widths)
    return [row for row in rows if row]


def _row(sheet: Sheet, label: str, bars: Sequence[Bar | None], widths: list[int]) -> list[str]:
    """The marks, chords and numerals of some bars. Where there is no bar, there is a space."""
    gap, above, numerals = _gap(sheet), "", ""
    chords = label if sheet.metre else ""
    start = len(f"{label} {gap}") if sheet.metre else 0
    for bar, width in zip(bars, widths, strict=False):
        if bar:
            block = _block(bar, sheet)
            for column, mark in block.marks:
                above = (above + " " * bool(above)).ljust(start + column) + mark
            if len(chords) < start:
                chords = chords.ljust(start - len(gap)) + gap
            chords += block.chords.ljust(width) + gap
            numerals = numerals.ljust(start) + block.numerals
        start += width + len(gap)
    return [row.rstrip() for row in (above, chords, numerals)]
