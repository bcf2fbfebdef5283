"""How every view words and colours things."""

import colorsys
import re
from functools import lru_cache

from chordpath.labels.exports.plain import printable
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.quality import semitones

_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_FLATS = re.compile(r"(?<=[A-G])b+|b+(?=[\dIViv])")  # after a note, or before a degree
_NO_CHORD_COLOUR = "#e4e4e4"
_HUE_OF_C = 0.58  # blue
_MAJOR_THIRD = 4


def title_of(analysis: Analysis) -> str:
    """The piece's own title, or else its file's name, as one printable line."""
    title = " ".join(analysis.title.split()) or (analysis.source.stem if analysis.source else "")
    return _NOT_IN_XML.sub("\ufffd", printable(title))


def engraved(name: str) -> str:
    """A chord, key or numeral with real flats and sharps."""
    return _FLATS.sub(lambda flats: "♭" * len(flats[0]), name).replace("#", "♯")


def clock(seconds: float) -> str:
    """A time as a media player shows it."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


@lru_cache(maxsize=4096)
def colour(chord: Chord) -> str:
    """A ground for dark text. Roots a fifth apart get neighbouring hues, and major is lighter."""
    if chord.root is None:
        return _NO_CHORD_COLOUR
    major = _MAJOR_THIRD in semitones(chord.quality)
    hue = (_HUE_OF_C + chord.root.fifths / 12) % 1
    channels = colorsys.hls_to_rgb(hue, *((0.83, 0.62) if major else (0.73, 0.36)))
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
