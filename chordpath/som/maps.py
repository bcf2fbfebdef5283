"""The public face of a trained map."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from chordpath.hints import parse_metre
from chordpath.labels.exports.plain import cell, printable
from chordpath.overwrite import check_output, write_result
from chordpath.som import grid
from chordpath.som.compose import compose, node_melodies
from chordpath.som.harmony import Harmony, Progression, harmonies, progression
from chordpath.som.notation import Melody
from chordpath.som.placement import Placement
from chordpath.som.storage import load_map, save_map
from chordpath.som.training import Node, TrainedMap
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError
from chordpath_core.io.archive import check_replaceable
from chordpath_core.io.files import PathName
from chordpath_core.theory.key import Key
from chordpath_symbolic.tempo import DEFAULT_QUARTERS_A_MINUTE

if TYPE_CHECKING:
    from chordpath.views.figure import Picture

MAX_BARS = 2000
_DEFAULT_BARS = 8
_TEMPOS = (4, 1000)  # MIDI holds nothing slower


def load(path: PathName) -> Map:
    """Open a map that `Map.save` or `chordpath som train` wrote.

    Parameters
    ----------
    path : path

    Returns
    -------
    Map

    Examples
    --------
    >>> from chordpath import som
    >>> tune_map = som.train("song.mid", size=(2, 2))
    >>> tune_map.save("song.som")
    >>> som.load("song.som").size
    (2, 2)
    """
    return Map(load_map(path), file=path)


class Map:
    """A grid of HMMs, each of one kind of bar. `train` and `load` make one.

    A node is a (row, column) pair, counted from 0. `str()` describes the map.

    Attributes
    ----------
    size : (int, int)
        Rows and columns.
    left_out : dict
        How many bars did not shape the map, by the reason.

    Examples
    --------
    >>> from chordpath import som
    >>> tune_map = som.train("song.mid", size=(2, 2))
    >>> tune_map.place("song.mid").similar_pieces(1)[0].piece
    'song.mid'
    >>> len(tune_map.melodies().path)
    4
    """

    def __init__(
        self, trained: TrainedMap, sources: Sequence[PathName] = (), file: PathName | None = None
    ) -> None:
        self._trained = trained
        self._sources = [Path(path).absolute() for path in sources]  # what it was trained on
        self._inputs = [Path(file).absolute()] if file else self._sources  # never to be replaced

    @property
    def size(self) -> tuple[int, int]:
        """Rows and columns."""
        return self._trained.size

    @property
    def left_out(self) -> dict[str, int]:
        """How many bars did not shape the map, by the reason."""
        repeats = Counter(
            {"repeat an earlier bar of their piece": int(self._trained.bars.repeats.sum())}
        )
        return dict((self._trained.left_out + repeats).most_common())

    def save(self, path: PathName, *, force: bool = False) -> None:
        """Save the map for `load`, in place of any other map of that name.

        Parameters
        ----------
        path : path
        force : bool
            Whether to replace a file that is not a map. An input never is.
        """
        check_output(path, inputs=self._sources, force=True)
        if not force:
            check_replaceable(path, "map")
        save_map(self._trained, path)

    def place(self, piece: object, *, track: str | int | None = None) -> Placement:
        """Lay a piece's bars on the map.

        Parameters
        ----------
        piece : path, music21 Stream or mido.MidiFile
        track : str or int, optional
            As for `train`.

        Returns
        -------
        Placement
        """
        return Placement(self._trained, piece, track)

    def picture(self, show: Literal["genres", "melodies"] = "genres") -> "Picture":
        """Draw the map.

        Parameters
        ----------
        show : {"genres", "melodies"}
            The bars that each node won, coloured by genre, or each node's melody.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from chordpath.som import pictures

        if show == "genres":
            return pictures.genre_picture(self._trained)
        if show == "melodies":
            return pictures.melody_picture(self._trained, node_melodies(self._trained))
        raise ChordpathError(f"show is {show!r}, not genres or melodies")

    def melodies(self) -> Melody:
        """One bar for each node, row by row: its Viterbi melody."""
        bars = node_melodies(self._trained)
        return Melody(bars, DEFAULT_QUARTERS_A_MINUTE, self._inputs, by_node=True)

    def write_bars(self, path: PathName, *, force: bool = False) -> None:
        """Save a CSV table of every bar and the node that won it.

        Parameters
        ----------
        path : path
        force : bool
            Whether to replace a file of music. An input never is.
        """
        write_result(path, self.bars_csv(), inputs=self._inputs, force=force)

    def bars_csv(self) -> str:
        """The text that `write_bars` saves."""
        trained, text = self._trained, io.StringIO()
        pieces = [
            (cell(name), cell(trained.genre(n) or "")) for n, name in enumerate(trained.names)
        ]
        columns = (trained.bars.pieces, trained.bars.numbers, trained.winners)
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["piece", "genre", "bar", "row", "column"])
        writer.writerows(
            (*pieces[piece], number, *trained.node(winner))
            for piece, number, winner in zip(*(c.tolist() for c in columns), strict=True)
        )
        return text.getvalue()

    def generate(
        self,
        bars: int | None = None,
        *,
        path: Sequence[Node] | None = None,
        chords: PathName | Transcription | None = None,
        method: Literal["sample", "viterbi"] = "sample",
        key: str | Key | None = None,
        metre: str | None = None,
        tempo: float | None = None,
        seed: int = 0,
    ) -> Melody:
        """Compose a melody, one node a bar.

        Parameters
        ----------
        bars : int, optional
            By default as many as the path or the chords have, or else 8. Both repeat to fill it.
        path : sequence of (row, column), optional
            By default, drawn from the moves between nodes that were seen in training.
        chords : str, path or Analysis, optional
            Text such as "C Am F G", or a file of music or of an analysis.
        method : {"sample", "viterbi"}
            Draw each bar from its node, or take the node's likeliest.
        key : str or Key, optional
        metre : str, optional
        tempo : float, optional
            In quarters a minute. These three default to those of the chords, or else to C major,
            the map's commonest metre and 120.
        seed : int

        Returns
        -------
        Melody

        Examples
        --------
        >>> from chordpath import som
        >>> tune_map = som.train("song.mid", size=(2, 2))
        >>> tune_map.generate(3, path=[(0, 0), (1, 1)], chords="C G").path
        [(0, 0), (1, 1), (0, 0)]
        """
        if method not in ("sample", "viterbi"):
            raise ChordpathError(f"method is {method!r}, not sample or viterbi")
        if seed < 0:
            raise ChordpathError(f"seed is {seed}, not 0 or more")
        if key and self._trained.settings.pitch == "absolute":
            raise ChordpathError("this map is of absolute pitch, so it cannot compose in a key")
        home = Key.parse(key) if isinstance(key, str) else key
        nodes = None if path is None else self._indices(path)
        signature = parse_metre(metre) if metre else self._usual_metre(nodes)
        pace = _checked_tempo(DEFAULT_QUARTERS_A_MINUTE if tempo is None else tempo)

        given = Progression([], 1) if chords is None else progression(chords, signature, pace)
        signature = self._known(signature if metre else given.metre or signature)
        if bars is None:
            bars = max(given.bars, len(nodes or ())) if given.changes or nodes else _DEFAULT_BARS
        if not 1 <= bars <= MAX_BARS:
            raise ChordpathError(f"a melody has 1 to {MAX_BARS:,} bars, not {bars:,}")
        cycle = [Harmony(home or Key.of(0, "maj"))]
        if given.changes:
            cycle = harmonies(given.changes, min(given.bars, bars), home)
        composed = compose(
            self._trained,
            [cycle[bar % len(cycle)] for bar in range(bars)],
            signature,
            nodes and [nodes[bar % len(nodes)] for bar in range(bars)],
            viterbi=method == "viterbi",
            seed=seed,
        )
        inputs = [*self._inputs, *([Path(given.file).absolute()] if given.file else [])]
        return Melody(composed, _checked_tempo(tempo or given.tempo or pace), inputs, by_node=False)

    def __str__(self) -> str:
        trained = self._trained
        metres = ", ".join(map(grid.metre_name, trained.nodes.states.metres))
        genres = Counter(trained.genre(piece) for piece in range(len(trained.names)))
        pieces = f"{len(trained.names):,} piece{'s' * (len(trained.names) > 1)}"
        lines = [
            f"{trained.size[0]} x {trained.size[1]} nodes, {(trained.wins == 0).sum():,} empty",
            f"{trained.wins.sum():,} bars of {pieces}, in {metres}",
            *(f"left out: {count:,} that {reason}" for reason, count in self.left_out.items()),
        ]
        if trained.genre_names:
            counts = (f"{genre or '(none)'} {count:,}" for genre, count in genres.most_common())
            lines.append(f"genres: {', '.join(counts)}")
        if trained.likeness:
            near, far = trained.likeness
            lines.append(f"likeness of neighbouring nodes {near:.2f}, of distant ones {far:.2f}")
        return "\n".join(map(printable, lines))

    def _indices(self, path: Sequence[Node]) -> list[int]:
        rows, columns = self.size
        for row, column in path:
            if not (0 <= row < rows and 0 <= column < columns):
                raise ChordpathError(
                    f"there is no node {row},{column}; the last is {rows - 1},{columns - 1}"
                )
        if not len(path):
            raise ChordpathError("the path has no nodes")
        return [row * columns + column for row, column in path]

    def _usual_metre(self, nodes: list[int] | None) -> grid.Metre:
        """Of the bars that the nodes won, or of the whole map."""
        trained = self._trained
        states = trained.nodes.states
        won = states.metre_index(trained.bars)[np.isin(trained.winners, nodes or [])]
        return states.metres[int(np.bincount(won, minlength=1).argmax())]

    def _known(self, metre: grid.Metre) -> grid.Metre:
        metres = self._trained.nodes.states.metres
        if metre not in metres:
            raise ChordpathError(
                f"the map has no bars in {grid.metre_name(metre)}; "
                f"choose a metre from {', '.join(map(grid.metre_name, metres))}"
            )
        return metre


def _checked_tempo(tempo: float) -> float:
    if not _TEMPOS[0] <= tempo <= _TEMPOS[1]:
        raise ChordpathError(f"the tempo is {tempo:g}, not {_TEMPOS[0]} to {_TEMPOS[1]:,}")
    return tempo
