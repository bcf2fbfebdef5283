"""Arrays of notes."""

import numpy as np
import pytest

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.analyze import analyze_notes
from chordpath_symbolic.note_arrays import is_note_array
from chordpath_symbolic.read import read_notes

ROWS = [(0.0, 1.0, 60, 127), (0.5, 2.0, 64.2, 64)]
_NAMED = [(name, float) for name in ("start", "end", "pitch", "velocity")]


@pytest.mark.parametrize(
    "rows", [ROWS, tuple(ROWS), np.array(ROWS), np.array(ROWS)[:, :3], np.array(ROWS, _NAMED)]
)
def test_times_are_seconds(rows):
    table = read_notes(rows)
    assert table.notes["pitch"].tolist() == [60, 64]
    assert table.timeline.to_seconds(table.notes["offset"]).tolist() == [1, 2]
    assert table.timeline.bars is None


def test_more_chords_than_memory_can_hold_are_refused():
    starts = np.repeat(np.arange(300_001) / 10, 2)
    table = read_notes(np.c_[starts, starts + 0.1, np.resize([60, 64], len(starts))])
    with pytest.raises(ChordpathError, match="300,000 onsets and beats"):
        analyze_notes(table)


def test_loudness_is_a_velocity_or_a_share():
    assert (
        read_notes(ROWS).notes["loudness"][0]
        == read_notes([(0, 1, 60, 1.0)]).notes["loudness"][0]
        == 1
    )


@pytest.mark.parametrize("sound", [([0.0, 0.1, 0.2], 8000), np.zeros((100, 2)), np.zeros(3), []])
def test_samples_are_not_notes(sound):
    assert not is_note_array(sound)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((2, 1, 60), "row 1 ends before"),
        ((0, 1, 440), "pitch outside"),
        ((-1, 1, 60), "before 0"),
        ((0, np.nan, 60), "not a number"),
        ((0, 1), "as many in each row"),
        ((0, 1e9, 60), "limit is 12"),
    ],
)
def test_a_bad_row(row, cause):
    with pytest.raises(ChordpathError, match=cause):
        read_notes([(0, 1, 60), row])
