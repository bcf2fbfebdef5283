"""From an analysis to a chart in any of its formats."""

from numbers import Integral

from chordpath.views import (
    BARS_PER_LINE,
    CHART_SUFFIXES,
    DIAGRAMS,
    INSTRUMENTS,
    chart_chordpro,
    chart_text,
)
from chordpath.views.notation import Style
from chordpath.views.sheet import lay_out
from chordpath.views.transposition import Capo, transposition
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError


def render_chart(
    piece: Transcription,
    format: str,
    *,
    transpose: int = 0,
    capo: Capo = 0,
    roman: bool = False,
    nashville: bool = False,
    full: bool = False,
    diagrams: str | None = None,
    bars_per_line: int = BARS_PER_LINE,
) -> str:
    if format not in CHART_SUFFIXES:
        raise ChordpathError(f"{format!r} is not a chart; choose from {', '.join(CHART_SUFFIXES)}")
    if not isinstance(bars_per_line, Integral) or bars_per_line < 1:
        raise ChordpathError(f"bars_per_line is {bars_per_line!r}; it must be 1, 2, 3 or more")
    if diagrams not in (None, *DIAGRAMS):
        raise ChordpathError(f"diagrams is {diagrams!r}; choose from {', '.join(DIAGRAMS)}")
    if diagrams in INSTRUMENTS and format != "html":
        raise ChordpathError(f"only an HTML chart has {diagrams} diagrams")
    style = Style(transposition(piece, transpose, capo), roman, nashville)
    sheet = lay_out(piece, style, bars_per_line=bars_per_line, full=full)
    if format == "html":
        from chordpath.views import chart_html

        return chart_html.text(sheet, diagrams or INSTRUMENTS[0])
    return chart_text.text(sheet) if format == "text" else chart_chordpro.text(sheet)
