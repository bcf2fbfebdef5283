"""Our formats as music21 subconverters."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from music21 import converter
from music21.converter.subConverters import SubConverter

from chordpath.api import analyze
from chordpath.labels.exports import EXTENSIONS, render


class _Writer(SubConverter):
    """Analyses a Stream and writes the result. Keywords are `force` and those of `analyze`."""

    format: str

    def write(
        self,
        obj: Any,
        fmt: str | None,
        fp: Any = None,
        subformats: Iterable[str] = (),
        **keywords: Any,
    ) -> Path:
        time, force = keywords.get("time", "seconds"), keywords.pop("force", False)
        path = Path(fp or self.getTemporaryFile())
        analyze(obj, **keywords).write(path, self.format, time, force=force)
        return path

    def show(
        self, obj: Any, fmt: str | None, app: Any = None, subformats: Any = (), **keywords: Any
    ) -> None:
        time = keywords.get("time", "seconds")
        print(render(analyze(obj, **keywords), self.format, time), end="")


def _writer(format: str) -> type[SubConverter]:
    # music21 has its own "rntxt", which writes the numerals that a Stream already holds.
    name = "chordpath-rntxt" if format == "rntxt" else format
    attributes = {
        "format": format,
        "registerFormats": (name,),
        "registerOutputExtensions": (name if format == "rntxt" else EXTENSIONS[format][1:],),
    }
    return type(f"Converter{format.title()}", (_Writer,), attributes)


_WRITERS = [_writer(format) for format in EXTENSIONS]


def register_formats() -> None:
    known = converter.Converter().subConvertersList()
    for writer in _WRITERS:
        if writer not in known:
            converter.registerSubConverter(writer)
