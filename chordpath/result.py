"""The public result: the core's `Analysis`, able to write and show itself."""

from dataclasses import fields

from chordpath import exports
from chordpath.exports.terminal import table
from chordpath_core import analysis as core
from chordpath_core.errors import naming
from chordpath_core.files import PathName, write_whole


class Analysis(core.Analysis):
    """The chords of one piece: gap-free `segments` from time 0, with its key, tempo and metre."""

    def write(self, path: PathName, format: str | None = None, time: str = "seconds") -> None:
        """Save as lab, keys, csv, json, jams or rntxt; by default, as the file's extension says.

        `time` is "seconds" or "quarters". The file is written whole or not at all, and never over
        the one that was analysed.
        """
        with naming(path):
            format = format or exports.format_of(path)
        with naming(self.source or path):
            text = exports.render(self, format, time)
        write_whole(path, text, inputs=[self.source] if self.source else [])

    def __str__(self) -> str:
        return table(self).rstrip("\n")

    def _repr_html_(self) -> str:
        from chordpath.views.notebook import notebook_html

        return notebook_html(self)


def public(analysis: core.Analysis, **changes: object) -> Analysis:
    """A front end's result as the public type, with any fields changed."""
    values = {field.name: getattr(analysis, field.name) for field in fields(analysis)}
    return Analysis(**{**values, **changes})
