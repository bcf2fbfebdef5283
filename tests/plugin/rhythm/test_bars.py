import numpy as np
import pytest

from chordpath_plugin.rhythm.bar_pointer import Beats
from chordpath_plugin.rhythm.bars import beat_timeline


@pytest.mark.parametrize("start", [0, 0.2, 10])
@pytest.mark.parametrize(
    ("metre", "positions", "numbers", "numerators"),
    [
        ((4, 4), [3, 0, 1, 2, 3, 0, 1, 0, 1, 2], [0, 1, 1, 1, 1, 2, 2, 3, 3, 3], [4, 2, 4]),
        ((6, 8), [0, 1, 0, 1, 0], [1, 1, 2, 2, 3], [6, 6, 6]),
        ((12, 8), [2, 3, 0, 1, 0, 1], [0, 0, 1, 1, 2, 2], [6, 12]),
        ((4, 4), [1, 2, 3], [0, 0, 0], []),
    ],
)
def test_waits_pickups_and_short_bars(start, metre, positions, numbers, numerators):
    seconds = start + np.arange(len(positions)) / 2
    beats = Beats(seconds, np.array(positions), np.tile(metre, (len(positions), 1)))
    timeline = beat_timeline(beats, seconds[-1] + 0.5)
    bars = timeline.bars
    np.testing.assert_allclose(timeline.to_seconds(bars.beats()), seconds, atol=1e-9)
    found, places = bars.locate(timeline.to_quarters(seconds))
    assert (found.tolist(), (places - 1).tolist()) == (numbers, positions)
    assert bars.numerators[bars.numbers > 0].tolist() == numerators
