"""A melody that a map has composed."""

from collections.abc import Sequence
from pathlib import Path

from chordpath.som import notation
from chordpath.som.compose import ComposedBar
from chordpath.som.grid import TICKS
from chordpath.som.trained import Node
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, atomic_write
from chordpath_symbolic.writeback.xml_text import compressed

SCORE_SUFFIXES = (".mid", ".midi", ".musicxml", ".xml", ".mxl")


class Melody:
    """`Map.generate` and `Map.melodies` make one."""

    def __init__(
        self, bars: list[ComposedBar], tempo: float, inputs: Sequence[PathName], *, by_node: bool
    ) -> None:
        self._bars, self._tempo, self._inputs, self._by_node = bars, tempo, inputs, by_node

    @property
    def path(self) -> list[Node]:
        """The row and column of each bar's node."""
        return [bar.node for bar in self._bars]

    @property
    def notes(self) -> list[tuple[float, float, int]]:
        """Each note's onset and length in quarters, and its MIDI number."""
        return [
            ((barline + start) / TICKS, (stop - start) / TICKS, pitch)
            for bar, barline in zip(self._bars, notation.barlines(self._bars), strict=False)
            for start, stop, pitch in zip(bar.ticks, bar.ends, bar.pitches, strict=True)
        ]

    def write(self, path: PathName) -> None:
        """Save as MIDI or MusicXML, as the extension says."""
        suffix = Path(path).suffix.lower()
        if suffix not in SCORE_SUFFIXES:
            with errors_for_file(path):
                raise ChordpathError(f"the output must end in one of {', '.join(SCORE_SUFFIXES)}")
        if suffix.startswith(".mid"):
            data = notation.midi(self._bars, self._tempo)
        else:
            data = notation.musicxml(self._bars, self._tempo, by_node=self._by_node)
        atomic_write(path, compressed(data, b"") if suffix == ".mxl" else data, inputs=self._inputs)
