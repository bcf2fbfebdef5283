"""Each panel of a picture, drawn on the axes that it is given.

Long music is first reduced to a fixed number of columns, so that its length costs next to nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.patches import Patch

from chordpath.views.comparison import VERDICT_COLOURS, Comparison, verdicts
from chordpath.views.display import colour, engraved
from chordpath_core.arrays import Floats, Ints, run_starts
from chordpath_core.decoding.analysis import Trace, Transcription
from chordpath_core.model.transitions import TransitionMatrix
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import identity, nearest

Window = tuple[float, float]  # seconds

MOST_COUNTED = 25  # chords in a matrix: the major and minor triads, and no chord
_MOST_STATES = 36  # rows of the scores
_RIVAL_POSTERIOR = 0.1  # a chord that never reaches this, and is never chosen, gets no row
_COLUMNS = 1284  # one for each pixel of a PNG
_LETTER_SHARE = 0.0075  # of a strip's width
_UPRIGHT_SHARE = 0.011  # what a name needs when turned on end
_LONGEST_UPRIGHT = 8  # letters
_RAREST_MOVE = 1e-4
_PATH_COLOUR = "#d62728"


def chords(
    axes: Axes, analysis: Transcription, comparison: Comparison | None, window: Window, roman: bool
) -> None:
    found = analysis.chords.merged()
    _strip(axes, found, 0, window)
    top = -1 if roman else 0
    if roman:
        numerals = Spans(analysis.chords.edges, [segment.numeral for segment in analysis.segments])
        _words(axes, _within(numerals.merged(), window), top, window)
    if comparison is None:
        axes.set(title="Chords", ylim=(1, top), yticks=[])
        return
    judged = _within(verdicts(comparison.reference, found), window)
    _blocks(axes, judged, [VERDICT_COLOURS[verdict] for *_, verdict in judged], 1.05, 0.3)
    _strip(axes, comparison.reference, 1.4, window)
    axes.set(title=f"Against the whole reference: {comparison.summary}")
    axes.set_ylim(2.4, top)
    axes.set_yticks([0.5, 1.2, 1.9], ["found", "verdict", "reference"])
    keys = [Patch(color=fill, label=verdict) for verdict, fill in VERDICT_COLOURS.items()]
    place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
    axes.legend(
        handles=keys, ncols=len(keys), frameon=False, handlelength=1, columnspacing=1, **place
    )


def piano_roll(axes: Axes, notes: Floats, window: Window) -> None:
    start, end = window
    notes = notes[(notes[:, 1] > start) & (notes[:, 0] < end)]
    pitches = notes[:, 2].astype(int)
    low, high = pitches.min(initial=60) - 1, pitches.max(initial=60) + 2
    first, stop = (((notes[:, :2] - start) / (end - start)).clip(0, 1) * _COLUMNS).astype(int).T
    stop = np.maximum(stop - 1, first + 1)  # a gap parts repeated notes
    steps = np.zeros((high - low, _COLUMNS + 2))
    np.add.at(steps, (pitches - low, first), 1)
    np.add.at(steps, (pitches - low, stop), -1)
    _image(axes, 0.85 * (steps.cumsum(axis=1)[:, :_COLUMNS] > 0), window, "Blues", low)
    octaves = range(low + -low % 12, high, 12)
    axes.set_yticks(octaves, [f"C{pitch // 12 - 1}" for pitch in octaves])
    axes.set_title("Notes")


def chroma(axes: Axes, analysis: Transcription, window: Window) -> None:
    assert analysis.trace
    columns = _columns(analysis.trace.chroma, analysis.trace.frame_edges, window)
    # Against the loudest of its column, but not so far that noise in a silence looks like music.
    floor = max(0.05 * columns.max(), np.finfo(np.float32).tiny)
    _image(axes, columns / np.maximum(columns.max(axis=0), floor), window, "Blues")
    key = analysis.key or Key.of(0, "maj")
    axes.set_yticks(range(12), [engraved(str(key.spell_note(note))) for note in range(12)])
    axes.set_title("Chroma")


def states_to_show(trace: Trace, window: Window) -> list[int]:
    """The states on the path, longest first, and then their strongest rivals."""
    steps = _steps(trace.step_edges, window)
    seconds = np.bincount(trace.path[steps], np.diff(trace.step_edges)[steps], len(trace.chords))
    claims = np.where(seconds > 0, 1 + seconds, trace.posteriors[steps].max(axis=0))
    best = np.argsort(-claims)[: min(_MOST_STATES, int((claims >= _RIVAL_POSTERIOR).sum()))]
    return sorted(best.tolist(), key=lambda state: _order(trace.chords[state]))


def scores(axes: Axes, analysis: Transcription, states: Sequence[int], window: Window) -> None:
    assert analysis.trace
    trace = analysis.trace
    _image(axes, _columns(trace.posteriors[:, states], trace.step_edges, window), window, "Greys")
    axes.images[0].set_clim(0, 1.8)  # certainty is mid grey, on which the path still shows
    rows = np.full(len(trace.chords), np.nan)
    rows[states] = range(len(states))
    steps = _steps(trace.step_edges, window)
    path, edges = trace.path[steps], trace.step_edges[steps.start : steps.stop + 1]
    firsts = run_starts(path)
    times, heights = edges[[*firsts, -1]].repeat(2)[1:-1], rows[path[firsts]].repeat(2)
    axes.plot(times, heights, color=_PATH_COLOUR, linewidth=0.4, alpha=0.5)
    axes.hlines(heights[::2], times[::2], times[1::2], color=_PATH_COLOUR, linewidth=2)
    axes.set_yticks(range(len(states)), _names((trace.chords[s] for s in states), analysis))
    hidden = len(set(path.tolist()) - set(states))
    rest = f" ({hidden} brief chords left out)" if hidden else ""
    axes.set_title(f"Probability of each chord, and the decoded path in red{rest}")


def chords_to_count(analysis: Transcription, window: Window) -> list[Chord]:
    """The chords that last longest, one spelling of each."""
    seconds: dict[Chord, float] = defaultdict(float)
    for start, end, chord in _heard(analysis, window):
        seconds[chord] += end - start
    return sorted(sorted(seconds, key=seconds.__getitem__)[-MOST_COUNTED:], key=_order)


def counted_changes(
    axes: Axes, analysis: Transcription, chords: list[Chord], window: Window
) -> None:
    places = {chord: place for place, chord in enumerate(chords)}
    counts = np.zeros((len(chords), len(chords)), int)
    for (*_, before), (*_, after) in pairwise(_heard(analysis, window)):
        if before in places and after in places:
            counts[places[before], places[after]] += 1
    most = max(counts.max(), 1)
    axes.imshow(counts, "Blues", vmin=0, vmax=1.15 * most, interpolation="none")
    for row, column in np.argwhere(counts).tolist():
        count = counts.item(row, column)
        ink = "white" if count > 0.6 * most else "black"
        axes.text(column, row, str(count), color=ink, size=7, ha="center", va="center_baseline")
    _label_matrix(axes, _names(chords, analysis), "Transitions counted in this music")


def model_transitions(axes: Axes, analysis: Transcription, matrix: TransitionMatrix) -> None:
    states: Ints = np.arange(len(matrix.chords))
    if len(states) > MOST_COUNTED:
        played = chords_to_count(analysis, (0, analysis.duration))
        states = np.unique(nearest(played, matrix.chords))
    probabilities = matrix.probabilities[np.ix_(states, states)].clip(_RAREST_MOVE)
    image = axes.imshow(probabilities, "Blues", LogNorm(_RAREST_MOVE, 1), interpolation="none")
    ticks = [1, 0.1, 0.01, 0.001]
    bar = axes.figure.colorbar(image, axes.inset_axes((1.03, 0, 0.04, 1)))
    bar.set_ticks(ticks, labels=list(map(str, ticks)))
    names = _names((matrix.chords[state] for state in states), analysis)
    _label_matrix(axes, names, "The model's transition matrix")


def _label_matrix(axes: Axes, names: list[str], title: str) -> None:
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), names)
    axes.set_title(f"{title}, from row to column")


def _heard(analysis: Transcription, window: Window) -> list[tuple[float, float, Chord]]:
    spans = analysis.chords.mapped(lambda chord: chord.transposed(0)).merged()
    return _within(spans, window)


def _order(chord: Chord) -> tuple[int, int, list[int]]:
    root, notes, bass = identity(chord)
    return root, bass, sorted(notes)


def _names(chords: Iterable[Chord], analysis: Transcription) -> list[str]:
    """Each spelled as the analysis first spells its root."""
    roots = {
        s.chord.root.pitch_class: s.chord.root for s in analysis.segments[::-1] if s.chord.root
    }
    spelled = (replace(c, root=roots.get(identity(c)[0], c.root)) for c in chords)
    return [engraved(chord.name) for chord in spelled]


def _within[Value](spans: Spans[Value], window: Window) -> list[tuple[float, float, Value]]:
    return spans.between(*window).known()


def _strip(axes: Axes, chords: Spans[Chord], top: float, window: Window) -> None:
    spans = _within(chords, window)
    _blocks(axes, spans, [colour(chord) for *_, chord in spans], top, 1)
    _words(axes, [(start, end, chord.name) for start, end, chord in spans], top, window)


def _words(axes: Axes, spans: list[tuple[float, float, str]], top: float, window: Window) -> None:
    for start, end, text in spans:
        share, name = (end - start) / (window[1] - window[0]), engraved(text)
        level = share > _LETTER_SHARE * (len(name) + 1)
        if level or (share > _UPRIGHT_SHARE and len(name) <= _LONGEST_UPRIGHT):
            look = {"size": 9 if level else 7, "rotation": 0 if level else 90}
            axes.text((start + end) / 2, top + 0.5, name, look, ha="center", va="center")


def _blocks[Value](
    axes: Axes,
    spans: Sequence[tuple[float, float, Value]],
    fills: list[str],
    top: float,
    height: float,
) -> None:
    outline = 0.5 if len(spans) < _COLUMNS / 8 else 0  # where blocks are thin it would hide them
    extents = [(start, end - start) for start, end, _ in spans]
    axes.broken_barh(extents, (top, height), facecolors=fills, edgecolor="white", linewidth=outline)


def _steps(edges: Floats, window: Window) -> slice:
    """The rows, at least one, that reach into the window."""
    first = min(int(np.searchsorted(edges, window[0], "right")), len(edges) - 1) - 1
    return slice(first, min(max(int(np.searchsorted(edges, window[1])), first + 1), len(edges) - 1))


def _columns(rows: Floats, edges: Floats, window: Window) -> Floats:
    """The mean of the rows over each column's time, shape (values, columns)."""
    times, lengths = np.linspace(*window, _COLUMNS + 1), np.diff(edges)
    totals = [np.interp(times, edges, np.append(0, np.cumsum(row * lengths))) for row in rows.T]
    means: Floats = np.diff(totals) / np.diff(times)
    return means


def _image(axes: Axes, columns: Floats, window: Window, shades: str, lowest: int = 0) -> None:
    extent = (*window, lowest - 0.5, lowest + len(columns) - 0.5)
    look: dict[str, Any] = {"aspect": "auto", "origin": "lower", "interpolation": "none"}
    axes.imshow(columns, shades, vmin=0, vmax=1, extent=extent, **look)
