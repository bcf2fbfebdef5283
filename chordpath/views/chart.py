"""From an analysis to a chart in any of its formats."""

from importlib import import_module

from chordpath.views import CHART_SUFFIXES
from chordpath.views.sheet import lay_out
from chordpath.views.transposition import Capo, transposition
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.errors import ChordpathError


def render_chart(
    analysis: Analysis, format: str, transpose: int, capo: Capo, roman: bool, bars_per_line: int
) -> str:
    if format not in CHART_SUFFIXES:
        raise ChordpathError(f"{format!r} is not a chart; choose from {', '.join(CHART_SUFFIXES)}")
    if bars_per_line < 1:
        raise ChordpathError(f"bars_per_line is {bars_per_line}; it must be at least 1")
    moved = transposition(analysis, transpose, capo)
    sheet = lay_out(analysis, moved, roman=roman, bars_per_line=bars_per_line)
    text: str = import_module(f"{__name__}_{format}").text(sheet)
    return text
