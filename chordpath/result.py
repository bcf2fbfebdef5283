"""The public result: the core's `Transcription`, able to write and show itself."""

import io
from contextlib import nullcontext
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from chordpath import views
from chordpath.labels import exports
from chordpath.overwrite import write_result
from chordpath_core.arrays import Floats
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Analysis(Transcription):
    """The chords of one piece. It is immutable, and what is not known is None.

    `print(analysis)` gives the command line's table.

    Attributes
    ----------
    segments : tuple of Segment
        Gap-free from time 0.
    sections : tuple of Section
        The form, found from what repeats.
    duration : float
        Seconds.
    key : Key or None
        The key that lasts longest.
    tempo_bpm, metre : float, (int, int) or None
        Such as `96.0` and `(4, 4)`; None without a steady beat.
    tuning_hz : float or None
        A recording's A.
    title : str
    source : Path or None
        The file that was analysed.

    Examples
    --------
    >>> import chordpath
    >>> analysis = chordpath.analyze("song.mid")
    >>> analysis.title, analysis.key.name, round(analysis.tempo_bpm), analysis.metre
    ('Towpath', 'Eb major', 96, (4, 4))
    """

    def write(
        self,
        path: PathName,
        format: str | None = None,
        time: str = "seconds",
        *,
        force: bool = False,
    ) -> None:
        """Save the analysis, whole or not at all. It replaces an earlier result, but no music.

        Parameters
        ----------
        path : path
        format : {"lab", "keys", "csv", "json", "jams", "rntxt", "beats", "bars"}, optional
            By default, as the file's extension says.
        time : {"seconds", "quarters"}
        force : bool
            Replace any file but the one that was analysed.

        Examples
        --------
        >>> import chordpath
        >>> chordpath.analyze("song.mid").write("chords.lab")
        """
        with errors_for_file(path):
            format = format or exports.format_of(path)
        with errors_for_file(self.source or path):
            text = exports.render(self, format, time)
        write_result(path, text, inputs=[self.source], force=force)

    def with_labels(self, path: PathName, time: str = "seconds") -> Analysis:
        """The same piece with chords and keys that you have corrected.

        Your spelling is kept, and so are the confidence and runners-up of a chord that you have
        not changed. Under `X`, and wherever the file has no key, the analysis stands.

        Parameters
        ----------
        path : path
            A label file, a file of keys, or a score with chord symbols.
        time : {"seconds", "quarters"}
            The unit of a file that does not state its own.

        Returns
        -------
        Analysis

        Examples
        --------
        >>> import chordpath, pathlib
        >>> _ = pathlib.Path("mine.lab").write_text("0 2.5 Ebmaj7\\n2.5 40 X")
        >>> corrected = chordpath.analyze("song.mid", vocabulary="majmin").with_labels("mine.lab")
        >>> [segment.chord.name for segment in corrected.segments[:2]]
        ['Ebmaj7', 'Bb']
        """
        from chordpath.labels.relabelling import corrections, relabelled

        return public(relabelled(self, corrections(path, time)))

    def to_intervals(self, time: str = "seconds") -> tuple[Floats, list[str]]:
        """The chords as mir_eval takes them.

        Parameters
        ----------
        time : {"seconds", "quarters"}

        Returns
        -------
        intervals : ndarray, shape (chords, 2)
            Each start and end.
        labels : list of str
            Harte labels.

        Examples
        --------
        >>> import chordpath
        >>> intervals, labels = chordpath.analyze("song.mid").to_intervals()
        >>> intervals[0].tolist(), labels[0]
        ([0.0, 2.5], 'Eb:maj')
        """
        from chordpath.labels.exports.lab import chord_labels

        exports.check_time_unit(time)
        spans = chord_labels(self, time)
        labels = [label for _, _, label in spans.known()]
        return np.column_stack([spans.edges[:-1], spans.edges[1:]]), labels

    def to_dataframe(self, per: str = "segment", time: str = "seconds") -> Any:
        """The columns of the CSV format as a pandas DataFrame. Needs pandas.

        Parameters
        ----------
        per : {"segment", "beat", "bar"}
            What a row stands for. A beat or bar has the chord that lasts longest in it.
        time : {"seconds", "quarters"}

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> import chordpath
        >>> table = chordpath.analyze("song.mid").to_dataframe(per="beat")
        >>> table.loc[1, ["bar", "beat", "name"]].tolist() == [1, 2, "Eb"]
        True
        """
        from chordpath.labels.exports.grid import on_grid
        from chordpath.labels.exports.json import FIELDS, records

        pandas = _optional("pandas", "to_dataframe")
        exports.check_time_unit(time)
        with errors_for_file(self.source) if self.source else nullcontext():
            return pandas.DataFrame(records(on_grid(self, per), time), columns=list(FIELDS))

    def to_jams(self) -> Any:
        """The chords, keys and sections as a JAMS object. Needs the jams package.

        Returns
        -------
        jams.JAMS

        Examples
        --------
        >>> import chordpath
        >>> jam = chordpath.analyze("song.mid").to_jams()
        >>> [annotation.namespace for annotation in jam.annotations]
        ['chord', 'key_mode', 'segment_open']
        """
        return _optional("jams", "to_jams").load(io.StringIO(exports.render(self, "jams")))

    def chart(
        self,
        format: str = "text",
        *,
        transpose: int = 0,
        capo: int | Literal["auto"] = 0,
        roman: bool = False,
        nashville: bool = False,
        full: bool = False,
        diagrams: str | None = None,
        bars_per_line: int = views.BARS_PER_LINE,
    ) -> str:
        """A chart to play from, with each section once and the order of play.

        Parameters
        ----------
        format : {"text", "chordpro", "html"}
        transpose : int
            Semitones to move the music up by, or down if negative.
        capo : int or "auto"
            A fret, or the one with the most open chords. The chart shows the shapes to finger.
        roman : bool
            Add Roman numerals under the chords.
        nashville : bool
            Write Nashville numbers in place of the chords' names.
        full : bool
            Write every repeat out.
        diagrams : {"guitar", "ukulele", "piano", "none"}, optional
            For an HTML chart, which by default has guitar diagrams.
        bars_per_line : int

        Returns
        -------
        str

        Examples
        --------
        >>> import chordpath
        >>> chart = chordpath.analyze("song.mid").chart(capo=3)
        >>> print(chart.splitlines()[2])
        Capo 3: play these C major shapes as written, which sound in Eb major.
        """
        from chordpath.views.chart import render_chart

        return render_chart(
            self,
            format,
            transpose=transpose,
            capo=capo,
            roman=roman,
            nashville=nashville,
            full=full,
            diagrams=diagrams,
            bars_per_line=bars_per_line,
        )

    def view(
        self,
        path: PathName,
        *,
        reference: PathName | None = None,
        time: str = "seconds",
        transpose: int = 0,
        capo: int | Literal["auto"] = 0,
        roman: bool = False,
        music: bool = True,
        force: bool = False,
    ) -> None:
        """Save a page that plays the music, follows it with the chords, and takes corrections.

        Parameters
        ----------
        path : path
            An .html file. It needs no network and no other file.
        reference : path, optional
            Labels to mark hits and misses against.
        time : {"seconds", "quarters"}
            The unit of the reference.
        transpose, capo, roman
            How the page's chart starts, as for `chart`. They change the names and not the sound.
        music : bool
            Without it, or if the music did not come from a file, the page plays only the chords.
        force : bool
            Replace a file even if it is not a result of chordpath.

        Examples
        --------
        >>> import chordpath
        >>> chordpath.analyze("song.mid").view("song.html", capo=3, roman=True)
        """
        from chordpath.views.page import page

        if Path(path).suffix.lower() not in views.PAGE_SUFFIXES:
            raise ChordpathError(f"{path}: a page must end in .html; plot() makes pictures")
        pieces = page(
            self,
            reference=reference,
            time=time,
            transpose=transpose,
            capo=capo,
            roman=roman,
            with_music=music,
        )
        write_result(path, pieces, inputs=[self.source, reference], force=force)

    def plot(
        self,
        *panels: str,
        start: float = 0.0,
        end: float | None = None,
        reference: PathName | None = None,
        time: str = "seconds",
        roman: bool = False,
    ) -> "Figure":
        """Draw the chords and how they were found.

        Parameters
        ----------
        *panels : {"chords", "notes", "chroma", "scores", "transitions"}
            By default, all that suit the input.
        start, end : float, optional
            Seconds.
        reference : path, optional
            Labels to mark hits and misses against.
        time : {"seconds", "quarters"}
            The unit of the reference.
        roman : bool
            Add Roman numerals above the chords.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> import chordpath
        >>> figure = chordpath.analyze("song.mid").plot("chords", "notes", end=10)
        >>> [axes.get_title("left") for axes in figure.axes]
        ['Chords', 'Notes']
        """
        from chordpath.views.picture import picture

        return picture(
            self, panels, start=start, end=end, reference=reference, time=time, roman=roman
        )

    def __str__(self) -> str:
        from chordpath.labels.exports.terminal import table

        return table(self).rstrip("\n")

    def _repr_html_(self) -> str:
        from chordpath.views.notebook import notebook_html

        return notebook_html(self)


def public(analysis: Transcription, **changes: object) -> Analysis:
    """A front end's result as the public type, with any fields changed."""
    values = {field.name: getattr(analysis, field.name) for field in fields(analysis)}
    return Analysis(**{**values, **changes})


def _optional(package: str, method: str) -> ModuleType:
    try:
        return import_module(package)
    except ImportError as error:
        raise ImportError(f"{method} needs {package}: pip install {package}") from error
