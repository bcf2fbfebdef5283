"""The look of every picture, and saving one."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or it is measured again at each drawing
    "axes.edgecolor": "#888888",
    "text.parse_math": False,  # a title's dollar signs are not a formula
    "svg.fonttype": "none",  # names stay text
    "svg.hashsalt": "chordpath",  # the same input gives the same file
}
# For titles in scripts that matplotlib's own font lacks, on Linux, macOS and Windows.
_FURTHER_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")


class Picture(Figure):
    """A figure that shows itself in a notebook, whether or not pyplot is in use."""

    def encoded(self, format: str) -> bytes:
        buffer = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        with styled():
            self.savefig(buffer, format=format, metadata=undated)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.encoded("png")


@contextmanager
def styled() -> Iterator[None]:
    """Our settings over matplotlib's own, whatever the user's are."""
    installed = set(fontManager.get_font_names())
    fonts = ["DejaVu Sans", *(font for font in _FURTHER_FONTS if font in installed)]
    style = ["default", {**_STYLE, "font.family": fonts}]
    with matplotlib.style.context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield
