"""How every view words and colours things."""

import colorsys
import re
from functools import lru_cache
from pathlib import PurePath

from chordpath.labels.exports.plain import printable
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.quality import semitones

_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_FLATS = re.compile(r"(?<=[A-G])b+|b+(?=[\dIViv])")  # after a note, or before a degree
_HYPHEN_IN_WORDS = re.compile(r"(?<!\d)-|-(?!\d)")  # not the one in 2024-05
_NO_CHORD_COLOUR = "#e4e4e4"
_HUE_OF_C = 0.58  # blue
_MAJOR_THIRD = 4


def title_of(analysis: Transcription) -> str:
    """The piece's own title, or else its file's name, as one printable line."""
    stem = PurePath(analysis.file_name).stem
    title = _from_file_name(stem) if analysis.title.strip() in ("", stem) else analysis.title
    return _NOT_IN_XML.sub("\ufffd", printable(" ".join(title.split())))


def _from_file_name(stem: str) -> str:
    """A name with spaces or capitals was typed with care, and keeps its hyphens and its case."""
    title = stem.replace("_", " ")
    if " " in stem or not stem.islower():
        return title
    words = _HYPHEN_IN_WORDS.sub(" ", title).split()
    return " ".join(word if re.search(r"\d", word) else word.capitalize() for word in words)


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
