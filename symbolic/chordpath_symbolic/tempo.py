"""A timeline from a list of tempo changes."""

from collections.abc import Iterable

import numpy as np

from chordpath_core.io.limits import check_duration
from chordpath_core.theory.timeline import Bars, Timeline

DEFAULT_QUARTERS_A_MINUTE = 120.0  # of MIDI and of music21 alike
_SLOWEST, _FASTEST = 1e-3, 6e7  # the fastest is MIDI's one microsecond a quarter


def tempo_map(
    changes: Iterable[tuple[float, float]], end: float, bars: Bars | None = None
) -> Timeline:
    """From pairs of a time in quarters and quarters a minute. Of two at one time, the last wins.

    Refuses a piece that would last longer than the limit.
    """
    tempos = {0.0: DEFAULT_QUARTERS_A_MINUTE}
    for quarters, tempo in changes:
        if 0 <= quarters < end and _SLOWEST <= tempo <= _FASTEST:
            tempos[quarters] = tempo
    starts, rates = np.array(sorted(tempos.items())).T
    knots = np.append(starts, max(end, starts[-1] + 1))
    seconds = np.append(0, np.cumsum(np.diff(knots) * 60 / rates))
    rising = np.append(True, np.diff(seconds) > 0)
    timeline = Timeline(knots[rising], seconds[rising], bars)
    check_duration(float(timeline.to_seconds(end)))
    return timeline
