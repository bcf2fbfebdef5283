"""Pictures through matplotlib: which panels there are, and where each goes."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes

from chordpath.labels.exports.terminal import facts
from chordpath.views import PANELS, music, panels
from chordpath.views.comparison import Comparison, compare
from chordpath.views.display import engraved, title_of
from chordpath.views.figure import Picture, styled
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import PathName
from chordpath_core.model.transitions import TransitionMatrix

# Inches. Placing the panels ourselves takes a third of the time of a layout engine.
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 12.0, 1.0, 0.3, 0.7, 0.1
_TITLE_ROOM, _AXIS_ROOM, _MATRIX_ROOM, _ROW = 0.38, 0.45, 0.8, 0.16
_DOTS_PER_INCH = 120
_LONGEST_TITLE = 90


class _Panel(NamedTuple):
    inches: float
    draw: Callable[[Axes], None]


def picture(
    analysis: Transcription,
    names: Sequence[str] = (),
    *,
    start: float = 0.0,
    end: float | None = None,
    reference: PathName | None = None,
    time: str = "seconds",
    roman: bool = False,
    transitions: TransitionMatrix | None = None,
) -> Picture:
    """The named panels, or all that suit the input. `transitions` are the model's own."""
    window = _window(analysis, start, end)
    names = _chosen(analysis, names)
    comparison = None if reference is None else compare(analysis, reference, time)
    timed = list(_timed_panels(analysis, names, window, comparison, roman))
    matrices = list(_matrices(analysis, window, transitions)) if "transitions" in names else []
    side = max((panel.inches for panel in matrices), default=0)
    height = _TOP + sum(panel.inches + _TITLE_ROOM for panel in timed) + _AXIS_ROOM * bool(timed)
    height += (_TITLE_ROOM + side + _MATRIX_ROOM) * bool(matrices) + _BOTTOM

    with styled():
        figure = Picture(figsize=(_WIDTH, height), dpi=_DOTS_PER_INCH)

        def axes_at(left: float, foot: float, wide: float, tall: float) -> Axes:
            return figure.add_axes((left / _WIDTH, 1 - foot / height, wide / _WIDTH, tall / height))

        title = title_of(analysis)
        title = title if len(title) <= _LONGEST_TITLE else f"{title[:_LONGEST_TITLE]}…"
        figure.text(_LEFT / _WIDTH, 1 - 0.35 / height, title, size=14, weight="bold")
        figure.text(_LEFT / _WIDTH, 1 - 0.6 / height, engraved(", ".join(facts(analysis))), size=10)
        foot = _TOP
        for panel in timed:
            foot += _TITLE_ROOM + panel.inches
            axes = axes_at(_LEFT, foot, _WIDTH - _LEFT - _RIGHT, panel.inches)
            panel.draw(axes)
            axes.set_xlim(*window)
            axes.tick_params(labelbottom=panel is timed[-1])
            axes.set_xlabel("seconds" if panel is timed[-1] else "")
        foot += _AXIS_ROOM * bool(timed) + _TITLE_ROOM + side
        for index, panel in enumerate(matrices):
            panel.draw(axes_at(_LEFT + index * (_WIDTH - _RIGHT) / 2, foot, side, side))
    return figure


def _window(analysis: Transcription, start: float, end: float | None) -> panels.Window:
    end = math.inf if end is None else end
    if not 0 <= start < end:
        raise ChordpathError(f"cannot draw from {start:g} to {end:g} seconds")
    if start >= analysis.duration:
        raise ChordpathError(f"ends at {analysis.duration:.1f} seconds, before {start:g}")
    return start, min(end, analysis.duration)


def _chosen(analysis: Transcription, names: Sequence[str]) -> Sequence[str]:
    has_notes, has_trace = music.kind_of(analysis) == "notes", analysis.trace is not None
    lacking = {"notes": not has_notes, "chroma": not has_trace, "scores": not has_trace}
    for name in names:
        if name not in PANELS:
            raise ChordpathError(f"{name!r} is not a panel; choose from {', '.join(PANELS)}")
        if lacking.get(name):
            raise ChordpathError(f"has no {name} to draw")
    lacking["chroma"] |= has_notes  # the piano roll says more
    return names or [name for name in PANELS if not lacking.get(name)]


def _timed_panels(
    analysis: Transcription,
    names: Sequence[str],
    window: panels.Window,
    comparison: Comparison | None,
    roman: bool,
) -> Iterator[_Panel]:
    if "chords" in names or comparison or roman:
        draw = partial(
            panels.chords, analysis=analysis, comparison=comparison, window=window, roman=roman
        )
        yield _Panel((1.4 if comparison else 0.6) + 0.6 * roman, draw)
    if "notes" in names:
        notes = music.timed_notes(analysis)
        yield _Panel(2.4, partial(panels.piano_roll, notes=notes, window=window))
    if "chroma" in names and analysis.trace:
        yield _Panel(12 * _ROW, partial(panels.chroma, analysis=analysis, window=window))
    if "scores" in names and analysis.trace:
        states = panels.states_to_show(analysis.trace, window)
        draw = partial(panels.scores, analysis=analysis, states=states, window=window)
        yield _Panel(max(len(states), 4) * _ROW, draw)


def _matrices(
    analysis: Transcription, window: panels.Window, transitions: TransitionMatrix | None
) -> Iterator[_Panel]:
    chords = panels.chords_to_count(analysis, window)
    draw = partial(panels.counted_changes, analysis=analysis, chords=chords, window=window)
    yield _Panel(max(len(chords), 14) * _ROW, draw)
    if transitions:
        draw = partial(panels.model_transitions, analysis=analysis, matrix=transitions)
        yield _Panel(min(max(len(transitions.chords), 14), panels.MOST_COUNTED) * _ROW, draw)
