"""A sheet as HTML: to print by itself, and as the chart of the page that plays."""

from html import escape

from chordpath.views.display import engraved
from chordpath.views.html_page import document
from chordpath.views.sheet import Bar, Line, Sheet, Symbol


def text(sheet: Sheet) -> str:
    return document(sheet.title, f"{heading(sheet)}\n{chart(sheet)}", ["chart.css"])


def heading(sheet: Sheet) -> str:
    facts = " ".join(f"<span>{_shown(fact)}</span>" for fact in sheet.facts)
    notices = "".join(f'<p class="notice">{_shown(notice)}</p>' for notice in sheet.notices)
    title = escape(sheet.title or "Chords")
    return f'<header><h1 dir="auto">{title}</h1><p class="facts">{facts}</p>{notices}</header>'


def chart(sheet: Sheet, *, clickable: bool = False) -> str:
    columns = max((len(line.bars) for line in sheet.lines), default=0)
    lines = "\n".join(_line(line, columns, clickable) for line in sheet.lines)
    kind = "barred" if sheet.metre else "free"
    return f'<section id="chart" class="{kind}" aria-label="Chart">\n{lines}\n</section>'


def _line(line: Line, columns: int, clickable: bool) -> str:
    bars = "".join(_bar(bar, clickable) for bar in line.bars)
    # Empty places keep a short line's bars as wide as the others.
    spare = [line.remark, *[""] * columns][: max(columns - len(line.bars), bool(line.remark))]
    blanks = "".join(f'<div class="spare">{remark}</div>' for remark in spare)
    return f'<div class="line">{bars}{blanks}</div>'


def _bar(bar: Bar, clickable: bool) -> str:
    marks = [bar.new_metre, *(s.new_key.name for s in bar.symbols if s.new_key)]
    label = "".join(f" <b>{_shown(mark)}</b>" for mark in marks if mark)
    alone = bar.whole and len(bar.symbols) == 1
    beats = "".join(
        f"<span>{''.join(_symbol(symbol, clickable) for symbol in beat)}</span>"
        for beat in (bar.beats[:1] if alone else bar.beats)
    )
    return f'<div class="bar"><small>{bar.label}{label}</small><div>{beats}</div></div>'


def _symbol(symbol: Symbol | None, clickable: bool) -> str:
    if symbol is None:
        return '<i aria-hidden="true">·</i>'
    numeral = f" <small>{_shown(symbol.numeral)}</small>" if symbol.numeral else ""
    content = f"<b>{_shown(symbol.chord.name)}</b>{numeral}"
    kind = "chord held" if symbol.restated else "chord"
    if not clickable:
        return f'<span class="{kind}">{content}</span>'
    start = f"{symbol.seconds:.3f}"
    return f'<button class="{kind}" tabindex="-1" data-start="{start}">{content}</button>'


def _shown(words: str) -> str:
    return escape(engraved(words))
