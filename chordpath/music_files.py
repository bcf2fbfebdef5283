"""Telling music from the other files that lie among it."""

from collections.abc import Callable

from chordpath.labels.exports import EXTENSIONS
from chordpath_symbolic.midi.smf import is_midi
from chordpath_symbolic.read import HEAD_BYTES, MUSESCORE_SUFFIXES, SUFFIXES, readable_suffixes

__all__ = ["HEAD_BYTES", "is_chroma", "is_music"]

_NEVER_MUSIC = {*EXTENSIONS.values(), ".jsonl", ".txt"}
_CHROMA_VALUES = 12


def is_music(suffix: str, head: Callable[[], bytes]) -> bool:
    """Whether a file is a recording, MIDI, a score or chroma.

    `head` gives its first HEAD_BYTES, and is called only if the suffix leaves a doubt.
    """
    suffix = suffix.lower()
    if suffix in SUFFIXES:
        return suffix not in MUSESCORE_SUFFIXES or suffix in readable_suffixes()
    if suffix == ".csv":
        return is_chroma(head())
    if suffix in _NEVER_MUSIC:
        return False
    from chordpath_plugin.io.suffixes import SUFFIXES as AUDIO_SUFFIXES

    return suffix in AUDIO_SUFFIXES or is_midi(head())


def is_chroma(head: bytes) -> bool:
    """Lists, labels and earlier results are CSV too. Chroma is rows of numbers."""
    sample = head.replace(b"\0", b"")  # so that UTF-16 reads alike
    separators_as_spaces = bytes.maketrans(b',;|"', b"    ")
    return b"start,end," not in sample and any(
        sum(word[:1].isdigit() for word in line.split()) > _CHROMA_VALUES
        for line in sample.translate(separators_as_spaces).splitlines()
    )
