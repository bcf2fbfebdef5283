import numpy as np
import pytest

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.midi.grid import bars_from_signatures, find_bars
from chordpath_symbolic.read import read_notes


def _band(subdivision=(0, 0.5), beats=256):
    """A chord on every beat, and single notes between."""
    return np.sort(np.add.outer(np.arange(beats), [0, 0, *subdivision]).ravel())


def _has_bars(onsets, drums=None, signatures=()):
    onsets = np.asarray(onsets, float)
    drums = np.zeros(len(onsets), bool) if drums is None else drums
    return find_bars(signatures, onsets, drums, onsets.max() + 1) is not None


def test_changing_and_compound_metres():
    bars = bars_from_signatures([(0, 3, 4), (6, 6, 8), (12, 2, 2)], 19)
    assert bars.starts.tolist() == [0, 3, 6, 9, 12, 16]
    assert bars.beat_quarters.tolist() == [1, 1, 1.5, 1.5, 2, 2]
    assert bars.numbers.tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("first", [(0, 1, 4), (0, 4, 4)])
def test_a_short_first_bar_is_a_pickup(first):
    bars = bars_from_signatures([first, (1, 4, 4)], 9)
    numbers, beats = bars.locate([0, 1, 6])
    assert (numbers.tolist(), beats.tolist()) == ([0, 1, 2], [4, 1, 2])


def test_a_signature_a_tick_late_makes_no_bar_of_its_own():
    assert bars_from_signatures([(0.002, 3, 4)], 6).starts.tolist() == [0, 3]


def test_too_many_bars_are_refused():
    with pytest.raises(ChordpathError, match="bars"):
        bars_from_signatures([(0, 1, 64)], 1e9)


@pytest.mark.parametrize(
    "onsets",
    [
        [0, 0, 0, 4, 4, 4, 8, 8, 8],
        [0, 1.5, 3, 4.5],
        _band(),
        _band((0, 0.62)),
        _band((0, 1 / 3, 2 / 3)),
        np.arange(600) / 3,
        np.add.outer(2 * np.arange(64), [0, 0.75, 1.5]).ravel(),
        _band() + 0.93,
        abs(_band() + np.random.default_rng(0).normal(0, 0.06, len(_band()))),
    ],
    ids=[
        "whole notes", "dotted", "straight", "swung", "triplets", "only triplets", "3+3+2", "early",
        "human",
    ],
)  # fmt: skip
def test_music_on_the_grid_keeps_its_bars(onsets):
    assert _has_bars(onsets)


def test_a_jig_keeps_its_bars():
    assert _has_bars(1.5 * _band((0, 1 / 3, 2 / 3)), signatures=[(0, 6, 8)])


@pytest.mark.parametrize("tempo", [73, 80, 90, 97, 100, 118, 160])
def test_steady_music_at_another_tempo_than_the_file_has_none(tempo):
    assert not _has_bars(_band() * 120 / tempo)


@pytest.mark.parametrize("count", [40, 400, 4000])
def test_rubato_has_no_bars_unless_drums_keep_time(count):
    free = np.cumsum(np.random.default_rng(count).uniform(0.2, 0.9, count))
    assert not _has_bars(free)
    onsets = np.append(free, np.arange(64))
    assert _has_bars(onsets, drums=np.arange(len(onsets)) >= count)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("folder", "gridded"),
    [
        ("pop909-cl/train", True),
        ("rwc-pop/tune", True),
        ("nottingham/tune", True),
        ("asap/tune", False),
    ],
)
def test_real_files(data, folder, gridded):
    paths = sorted((data / folder).glob("*.mid"))
    assert paths
    assert [p.name for p in paths if (read_notes(p).timeline.bars is not None) != gridded] == []
