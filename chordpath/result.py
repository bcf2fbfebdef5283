"""The public result: the core's `Analysis`, able to write and show itself."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from chordpath import views
from chordpath.labels import exports
from chordpath.labels.exports.terminal import table
from chordpath_core.decoding import analysis as core
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Analysis(core.Analysis):
    """The chords of one piece: gap-free `segments` from time 0, with its key, tempo and metre."""

    def write(self, path: PathName, format: str | None = None, time: str = "seconds") -> None:
        """Save as lab, keys, csv, json, jams or rntxt; by default, as the file's extension says.

        `time` is "seconds" or "quarters". The file is written whole or not at all, and never over
        the one that was analysed.
        """
        with errors_for_file(path):
            format = format or exports.format_of(path)
        with errors_for_file(self.source or path):
            text = exports.render(self, format, time)
        atomic_write(path, text, inputs=[self.source] if self.source else [])

    def with_labels(self, path: PathName, time: str = "seconds") -> "Analysis":
        """The same piece with the chords of a label file, or with a score's own symbols."""
        from chordpath.labels.reading import analysis_from_labels

        return analysis_from_labels(path, self, time)

    def chart(
        self,
        format: str = "text",
        *,
        transpose: int = 0,
        capo: int | Literal["auto"] = 0,
        roman: bool = False,
        bars_per_line: int = views.BARS_PER_LINE,
    ) -> str:
        """A chart to play from, as "text", "chordpro" or "html".

        `transpose` moves the music by semitones. `capo` is a fret, or "auto" for the one with the
        most open chords, and the chart then shows the shapes to finger. `roman` adds numerals.
        """
        from chordpath.views.chart import render_chart

        return render_chart(self, format, transpose, capo, roman, bars_per_line)

    def view(
        self,
        path: PathName,
        *,
        reference: PathName | None = None,
        time: str = "seconds",
        transpose: int = 0,
        capo: int | Literal["auto"] = 0,
        music: bool = True,
    ) -> None:
        """Save a page that plays the music and follows it with the chords, as one .html file.

        `reference` is a label file to compare with, in the unit `time`. `transpose` and `capo`
        change the names and not the sound. Without `music`, or if the music did not come from a
        file, the page plays only the chords.
        """
        from chordpath.views.page import page

        if Path(path).suffix.lower() not in views.PAGE_SUFFIXES:
            raise ChordpathError(f"{path}: a page must end in .html; plot() makes pictures")
        text = page(self, reference, time, transpose, capo, with_music=music)
        atomic_write(path, text, inputs=filter(None, [self.source, reference]))

    def plot(
        self,
        *panels: str,
        start: float = 0.0,
        end: float | None = None,
        reference: PathName | None = None,
        time: str = "seconds",
    ) -> "Figure":
        """A matplotlib figure of "chords", "notes", "chroma", "scores" and "transitions".

        With no panels named, it has all that suit the input. `start` and `end` are seconds.
        `reference` is a label file to compare with, in the unit `time`.
        """
        from chordpath.views.picture import picture

        return picture(self, panels, start=start, end=end, reference=reference, time=time)

    def __str__(self) -> str:
        return table(self).rstrip("\n")

    def _repr_html_(self) -> str:
        from chordpath.views.notebook import notebook_html

        return notebook_html(self)


def public(analysis: core.Analysis, **changes: object) -> Analysis:
    """A front end's result as the public type, with any fields changed."""
    values = {field.name: getattr(analysis, field.name) for field in fields(analysis)}
    return Analysis(**{**values, **changes})
