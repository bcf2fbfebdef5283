"""A sheet as HTML, to print."""

import re
from html import escape

from chordpath.views.diagrams import diagram
from chordpath.views.display import clock, engraved
from chordpath.views.html_page import document
from chordpath.views.notation import Bar, Symbol
from chordpath.views.parts import Line, Part
from chordpath.views.sheet import Sheet
from chordpath.views.transposition import Transposition
from chordpath_core.theory.chord import Chord

_CROWDED_LETTERS, _PACKED_LETTERS = 13, 17  # a bar with more is set smaller, to keep its width
_SPARE = '<div class="spare"></div>'
_RAISED = re.compile(r"(?<=\d)\(([^()]+)\)")  # in a Nashville number, the 7 of 5(7)


def text(sheet: Sheet, instrument: str) -> str:
    columns = max((len(line.bars) for line in sheet.lines), default=0)
    parts = "\n".join(_part(part, sheet, columns) for part in sheet.parts)
    kind = "barred" if sheet.metre else "free"
    diagrams = _diagrams(sheet, instrument)
    body = f'{_heading(sheet)}\n{diagrams}\n<main class="{kind}">\n{parts}\n</main>'
    return document(sheet.title, body, ["base.css", "chart.css"])


def _heading(sheet: Sheet) -> str:
    facts = " ".join(f"<span>{_shown(fact)}</span>" for fact in sheet.facts)
    notices = "".join(f'<p class="notice">{_shown(notice)}</p>' for notice in sheet.notices)
    steps = " ".join(
        f"<span><b>{escape(name)}</b>{f' &times;{times}' * (times > 1)}</span>"
        for name, times in sheet.order_of_play
    )
    order = f'<p class="order">Order: {steps}</p>' if steps else ""
    legend = "".join(f'<p class="legend">{words}</p>' for words in sheet.legend)
    title = f'<h1 dir="auto">{escape(sheet.title or "Chords")}</h1>'
    return f'<header>{title}<p class="facts">{facts}</p>{notices}{order}{legend}</header>'


def _diagrams(sheet: Sheet, instrument: str) -> str:
    if instrument == "none" or not sheet.chords:
        return ""
    figures = "".join(_figure(chord, sheet, instrument) for chord in sheet.chords)
    return f'<aside class="{instrument}" aria-label="Chords on the {instrument}">{figures}</aside>'


def _figure(written: Chord, sheet: Sheet, instrument: str) -> str:
    capo, chord, caption = sheet.style.transposition.capo, written, written.name
    if instrument == "piano" and capo:  # a piano has no capo, and must play what sounds
        chord = Transposition(capo).chord(written, sheet.written_key)
        caption = f"{written.name} (sounds {chord.name})"
    drawing = diagram(chord, instrument)
    return drawing and f"<figure><figcaption>{_shown(caption)}</figcaption>{drawing}</figure>"


def _part(part: Part, sheet: Sheet, columns: int) -> str:
    times = " ".join(f"<span>{clock(start)}</span>" for start in part.starts)
    label = f"<h2>{escape(part.name)}</h2>{times}" if part.name else ""
    margin = f'<div class="margin">{label}</div>' if sheet.order else ""
    cuts = "".join(f'<p class="cut">{cut}</p>' for cut in part.cuts)
    lines = "\n".join(_line(line, columns, timed=not sheet.metre) for line in part.lines)
    return f'<section>{margin}<div class="lines">{lines}{cuts}</div></section>'


def _line(line: Line, columns: int, *, timed: bool) -> str:
    signs = [""] * len(line.bars)
    signs[0] += " opens" * line.opens_repeat
    signs[-1] += " closes" * (line.times > 1)
    cells = [_bar(bar, timed, sign) for bar, sign in zip(line.bars, signs, strict=True)]
    count = f"&times;{line.times}" if line.times > 1 else ""
    if line.remark and len(cells) < columns:
        cells.append(f'<div class="spare">{line.remark}</div>')
    rows = _row("" if timed else line.bars[0].label, cells, columns, count, "row")
    if line.remark and len(line.bars) == columns:
        rows += f'<p class="cut">The line above: {line.remark}</p>'
    for plays, bars in line.alternatives:
        cells = [_bar(bar, timed, "") if bar else _SPARE for bar in bars]
        rows += _row(plays.replace(",", " "), cells, columns, "", "row instead")
    return f'<div class="line">{rows}</div>'


def _row(label: str, cells: list[str], columns: int, count: str, kind: str) -> str:
    """Empty places keep a short line's bars as wide as the others."""
    bars = f'<div class="bars">{"".join(cells)}{_SPARE * (columns - len(cells))}</div>'
    return f'<div class="{kind}"><small>{label}</small>{bars}<b>{count}</b></div>'


def _bar(bar: Bar, timed: bool, repeat_signs: str) -> str:
    marks = [bar.label * timed, bar.new_metre, *(s.new_key.name for s in bar.symbols if s.new_key)]
    above = f"<small>{_shown(' '.join(filter(None, marks)))}</small>" if any(marks) else ""
    beats = "".join(f"<span>{''.join(map(_symbol, beat))}</span>" for beat in bar.written_beats)
    letters = sum(len(s.name) + 1 if s else 1 for beat in bar.written_beats for s in beat)
    size = " packed" if letters > _PACKED_LETTERS else " crowded" * (letters > _CROWDED_LETTERS)
    return f'<div class="bar{repeat_signs}{size}">{above}<div>{beats}</div></div>'


def _symbol(symbol: Symbol | None) -> str:
    if symbol is None:
        return '<i aria-hidden="true">·</i>'
    name = _shown(symbol.name)
    if symbol.name != symbol.chord.name:
        name = _RAISED.sub(r"<sup>\1</sup>", name)
    numeral = f" <small>{_shown(symbol.numeral)}</small>" if symbol.numeral else ""
    return f'<span class="chord"><b>{name}</b>{numeral}</span>'


def _shown(words: str) -> str:
    return escape(engraved(words))
