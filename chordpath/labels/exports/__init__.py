"""An analysis as the text of a file. Nothing here imports numpy until a format is rendered."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import PathName

if TYPE_CHECKING:
    from chordpath_core.decoding.analysis import Transcription

# Each format is the module of that name, with a function `text(analysis, time)`.
EXTENSIONS = {
    "lab": ".lab",
    "keys": ".keys.lab",
    "csv": ".csv",
    "json": ".json",
    "jams": ".jams",
    "rntxt": ".rntxt",
    "beats": ".beats.csv",
    "bars": ".bars.csv",
}
TIME_UNITS = ("seconds", "quarters")


def format_of(path: PathName) -> str:
    """The format that a file's name asks for."""
    name = Path(path).name.lower()
    if name.endswith(".txt"):  # what Audacity's import dialog lists
        return "lab"
    matches = [format for format, extension in EXTENSIONS.items() if name.endswith(extension)]
    if not matches:
        raise ChordpathError(f"the extension is none of {', '.join(EXTENSIONS.values())}")
    return max(matches, key=lambda format: len(EXTENSIONS[format]))


def render(analysis: Transcription, format: str, time: str = "seconds") -> str:
    if format not in EXTENSIONS:
        raise ChordpathError(f"{format!r} is not a format; choose from {', '.join(EXTENSIONS)}")
    check_time_unit(time)
    text: str = import_module(f"{__name__}.{format}").text(analysis, time)
    return text


def check_time_unit(time: str) -> None:
    if time not in TIME_UNITS:
        raise ChordpathError(f"{time!r} is not a unit of time; choose {' or '.join(TIME_UNITS)}")
