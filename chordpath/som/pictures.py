"""Three pictures of a map. Node (row, column) is the unit square around (column, row)."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from chordpath.labels.exports.plain import printable
from chordpath.som import grid
from chordpath.som.compose import ComposedBar
from chordpath.som.training import Size, TrainedMap
from chordpath.views.figure import Picture, styled
from chordpath_core.arrays import Floats, Ints, run_starts

_LEFT, _TOP, _BOTTOM, _KEY_ROOM = 0.65, 0.5, 0.55, 1.7  # inches
_NARROWEST = 5.0  # leaves room for the title
_DOTS_PER_INCH = 110
_NAMED_CELL, _MOST_NAMED = (0.95, 0.62), 20  # a larger map has no room to name its bars
_NAMES_A_NODE, _NAME_LETTERS = 3, 12
_GREY = "#999999"
_PALETTE = [0, 2, 4, 6, 8, 10, 12, 16, 18, 1, 3, 5, 7, 9, 11, 13, 17, 19]  # tab20 without its greys


def likelihood_picture(log_likelihoods: Floats, title: str) -> Picture:
    rows, columns = log_likelihoods.shape
    side = 5 / max(rows, columns)
    with _map((rows, columns), (side, side), printable(title)) as (figure, axes):
        image = axes.imshow(log_likelihoods / np.log(2), aspect="auto")
        row, column = np.unravel_index(log_likelihoods.argmax(), (rows, columns))
        axes.plot([column], [row], "*", color="crimson", markersize=12)
        key = axes.inset_axes((1.03, 0, 0.04, 1))
        figure.colorbar(image, key, label="log likelihood in bits; the star is the winner")
    return figure


def genre_picture(trained: TrainedMap) -> Picture:
    """Each node is divided among the genres of its bars, and names the bars that fit it best."""
    named = max(trained.size) <= _MOST_NAMED
    labels, colours, groups = _genre_groups(trained)
    distinct = np.flatnonzero(~trained.bars.repeats)
    won = np.zeros((len(trained.nodes), len(labels)))
    np.add.at(won, (trained.winners[distinct], groups[trained.bars.pieces[distinct]]), 1)
    cell = _NAMED_CELL if named else (0.36, 0.3)
    with _map(trained.size, cell, "The bars that each node won") as (figure, axes):
        nodes, kinds = np.nonzero(won)
        rows, columns = np.divmod(nodes, trained.size[1])
        shares = won / np.maximum(trained.wins, 1)[:, None]
        right = columns - 0.5 + shares.cumsum(axis=1)[nodes, kinds]
        left, top, foot = right - shares[nodes, kinds], rows - 0.5, rows + (-0.22 if named else 0.5)
        corners = np.array([[left, top], [right, top], [right, foot], [left, foot]])
        axes.add_collection(
            PolyCollection(list(corners.transpose(2, 0, 1)), fc=colours[kinds], lw=0)
        )
        empty_rows, empty_columns = np.divmod(np.flatnonzero(trained.wins == 0), trained.size[1])
        crosses = axes.plot(empty_columns, empty_rows, "x", color=_GREY, label="empty node")
        if named:
            _name_bars(axes, trained, distinct, colours[groups])
        _rule(axes, trained.size)
        patches = [Patch(color=tuple(colour)) for colour in colours]
        texts = [*(_short(label, 18) for label in labels), "empty node"]
        axes.legend([*patches, *crosses], texts, loc=(1.01, 0), frameon=False)
    return figure


def melody_picture(trained: TrainedMap, bars: Sequence[ComposedBar]) -> Picture:
    """Time runs across each node and pitch runs up it."""
    low, high = (pick(pick(bar.pitches) for bar in bars) for pick in (min, max))
    lines, colours = [], []
    for bar, wins in zip(bars, trained.wins, strict=True):
        row, column = bar.node
        times = column - 0.44 + 0.88 * np.array([bar.ticks, bar.ends]) / grid.bar_ticks(bar.metre)
        heights = row + 0.38 - 0.76 * (np.array(bar.pitches) - low) / max(high - low, 1)
        for start, stop, height in zip(*times, heights, strict=True):
            lines.append([(start, height), (stop - 0.02, height)])
            colours.append("#1f4e79" if wins else "#bbbbbb")
    wide = min(0.95, 16 / trained.size[1])
    title = "Each node's Viterbi melody; grey if it won no bar"
    with _map(trained.size, (wide, 0.7 * wide), title, room=0.2) as (figure, axes):
        axes.add_collection(LineCollection(lines, colors=colours, linewidths=2.6 * wide))
        _rule(axes, trained.size)
    return figure


@contextmanager
def _map(
    size: Size, cell: tuple[float, float], title: str, room: float = _KEY_ROOM
) -> Iterator[tuple[Picture, Axes]]:
    wide, tall = size[1] * cell[0], size[0] * cell[1]
    width, height = max(_LEFT + wide + room, _NARROWEST), _TOP + tall + _BOTTOM
    with styled():
        figure = Picture(figsize=(width, height), dpi=_DOTS_PER_INCH)
        axes = figure.add_axes((_LEFT / width, _BOTTOM / height, wide / width, tall / height))
        yield figure, axes
        axes.set(xlim=(-0.5, size[1] - 0.5), ylim=(size[0] - 0.5, -0.5))
        axes.set(xlabel="column", ylabel="row", title=title)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(_MOST_NAMED, integer=True, min_n_ticks=1))


def _rule(axes: Axes, size: Size) -> None:
    rows, columns = size
    axes.hlines(np.arange(rows) - 0.5, -0.5, columns - 0.5, color="#cccccc", linewidth=0.6)
    axes.vlines(np.arange(columns) - 0.5, -0.5, rows - 0.5, color="#cccccc", linewidth=0.6)


def _genre_groups(trained: TrainedMap) -> tuple[list[str], Floats, Ints]:
    """Labels, their colours, and each piece's label. The rarest genres share one, with no genre."""
    sizes = np.bincount(trained.genres[trained.genres >= 0], minlength=len(trained.genre_names))
    shown = np.argsort(-sizes, kind="stable")[: len(_PALETTE)]
    groups = np.full(len(sizes) + 1, len(shown))
    groups[shown] = np.arange(len(shown))
    groups = groups[trained.genres]
    labels = [trained.genre_names[genre] for genre in shown]
    if groups.max() == len(shown):
        labels.append("other or none" if len(shown) else "no genre")
    colours = matplotlib.colormaps["tab20"](_PALETTE[: len(shown)]).reshape(-1, 4)
    return labels, np.vstack([colours, to_rgba_array(_GREY)])[: len(labels)], groups


def _name_bars(axes: Axes, trained: TrainedMap, rows: Ints, piece_colours: Floats) -> None:
    winners, bars = trained.winners[rows], trained.bars
    fits = trained.nodes.scores_at(trained.nodes.states.counts(bars.select(rows)), winners)
    order = np.lexsort((-fits, winners))
    for first in run_starts(winners[order]):
        node = winners[order[first]]
        y, x = trained.node(node)
        axes.text(x, y - 0.35, str(trained.wins[node]), size=7, ha="center", va="center")
        for line, row in enumerate(rows[order[first:][: min(trained.wins[node], _NAMES_A_NODE)]]):
            piece = bars.pieces[row]
            name = _short(PurePosixPath(trained.names[piece]).stem, _NAME_LETTERS)
            dark = tuple(0.75 * piece_colours[piece, :3])
            text = f"{name}:{bars.numbers[row]}"
            axes.text(x - 0.46, y - 0.02 + 0.22 * line, text, size=6.5, color=dark)


def _short(text: str, letters: int) -> str:
    text = printable(text)
    return text if len(text) <= letters else f"{text[: letters - 4]}…{text[-3:]}"
