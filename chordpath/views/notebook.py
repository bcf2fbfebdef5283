"""An analysis as the output of a notebook cell.

Notebooks strip scripts and style sheets from output that they do not trust, so this has neither.
"""

from html import escape

from chordpath.labels.exports.terminal import table
from chordpath.views import chart_text
from chordpath.views.display import clock, colour, engraved
from chordpath.views.notation import Style
from chordpath.views.sheet import lay_out
from chordpath_core.decoding.analysis import Transcription

_MOST_ROWS = 2000  # of each listing, and segments in the strip: output is saved in the notebook
_NAMED_SHARE = 0.008  # of the strip's width, for each letter of a name that is to fit
_STRIP = "display:flex;line-height:2.2;color:#111;font-size:0.85em;margin:0.5em 0"
_PIECE = "overflow:hidden;white-space:nowrap;text-align:center"
_LISTING = "max-height:24em;overflow:auto;white-space:pre"


def notebook_html(analysis: Transcription) -> str:
    sheet = lay_out(analysis, Style(roman=True))
    facts = engraved(" · ".join([*sheet.facts, clock(analysis.duration), *sheet.notices]))
    return (
        f"<div><div><b>{escape(sheet.title or 'Chords')}</b> {escape(facts)}</div>"
        f"{_strip(analysis) if len(analysis.segments) <= _MOST_ROWS else ''}"
        f"{_listing([*chart_text.order(sheet), *sheet.legend, *chart_text.body(sheet)])}"
        f"<details><summary>Segments: {len(analysis.segments):,}</summary>"
        f"{_listing(table(analysis).partition(chr(10) * 2)[2].splitlines())}</details></div>"
    )


def _strip(analysis: Transcription) -> str:
    pieces = []
    for segment in analysis.segments:
        share = (segment.end - segment.start) / analysis.duration
        name = engraved(segment.chord.name)
        hint = f"{name} at {clock(segment.start)}, confidence {segment.confidence:.0%}"
        style = f"width:{share:.4%};background-color:{colour(segment.chord)};{_PIECE}"
        shown = name if share > _NAMED_SHARE * (len(name) + 1) else "\xa0"
        pieces.append(f'<div style="{style}" title="{escape(hint)}">{escape(shown)}</div>')
    return f'<div style="{_STRIP}">{"".join(pieces)}</div>'


def _listing(rows: list[str]) -> str:
    more = [f"… and {len(rows) - _MOST_ROWS:,} more lines"] * (len(rows) > _MOST_ROWS)
    text = "\n".join([*rows[:_MOST_ROWS], *more]).rstrip()
    return f'<pre style="{_LISTING}">{escape(text)}</pre>'
