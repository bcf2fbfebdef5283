import numpy as np
import pytest

from accompaniments import broken_chords, table_of
from chordpath_core.decoding.hints import Hints
from chordpath_core.errors import ChordpathError
from chordpath_symbolic.analyze import analyze_notes
from chordpath_symbolic.hinted_bars import with_hinted_bars

SONG = broken_chords([4] * 16)
BLOCK_CHORDS = np.array([(4 * n, 4 * n + 4, 48 + 2 * n + p) for n in range(4) for p in (0, 4, 7)])
NO_NOTES = np.zeros((0, 3))


def hinted(table, **hints):
    result = with_hinted_bars(table, Hints(**hints))
    for time in ("onset", "release"):
        before, after = (t.timeline.to_seconds(t.notes[time]) for t in (table, result))
        np.testing.assert_allclose(after, before, atol=1e-6)
    return result


def barlines(table):
    bars = table.timeline.bars
    return table.timeline.to_seconds(bars.starts[bars.lead_ins == 0])


@pytest.mark.parametrize("notated", [False, True])
def test_true_hints_change_nothing(notated):
    table = table_of(SONG, notated=notated)
    assert hinted(table, tempo_bpm=110, metre=(4, 4), downbeat_seconds=4.05) is table


@pytest.mark.parametrize(
    ("rows", "hints", "metre", "bpm", "first", "length"),
    [
        (SONG, {"downbeat_seconds": 4.55}, (4, 4), 120, 0.5, 2),
        (SONG, {"downbeat_seconds": 0.25}, (4, 4), 120, 0.25, 2),
        (SONG, {"metre": (2, 4)}, (2, 4), 120, 0, 1),
        (SONG, {"metre": (2, 2)}, (2, 2), 60, 0, 2),
        (broken_chords([8] * 8, 4), {"tempo_bpm": 64}, (4, 4), 60, 2, 4),
        (broken_chords([2] * 16), {"tempo_bpm": 230}, (4, 4), 240, 0, 1),
        (broken_chords([5] * 8, 2), {"metre": (5, 4)}, (5, 4), 120, 1, 2.5),
        (broken_chords([3] * 8), {"metre": (6, 8)}, (6, 8), 80, 0, 1.5),
        (broken_chords([2] * 8, step=1 / 3), {"metre": (6, 8)}, (6, 8), 120, 0, 1),
        (broken_chords([6] * 8, step=1), {"metre": (6, 8), "tempo_bpm": 42}, (6, 8), 40, 0, 3),
        (BLOCK_CHORDS, {"metre": (3, 4)}, (3, 4), 120, 0, 1.5),
        (NO_NOTES, {"metre": (3, 4)}, (3, 4), 120, 0, 1.5),
    ],
)
def test_on_the_grid(rows, hints, metre, bpm, first, length):
    table = hinted(table_of(rows), **hints)
    assert (table.timeline.metre, table.timeline.tempo_bpm) == (metre, pytest.approx(bpm))
    np.testing.assert_allclose(barlines(table), first + length * np.arange(len(barlines(table))))


def test_a_score_keeps_its_quarters():
    score = table_of(broken_chords([3] * 8, 1), notated=True)
    table = hinted(score, metre=(6, 8))
    assert table.notes is score.notes
    assert table.timeline.bars.starts[:3].tolist() == [0, 1, 4]


@pytest.mark.parametrize(
    "hints",
    [{"tempo_bpm": 85}, {"metre": (4, 4)}, {"tempo_bpm": 100, "downbeat_seconds": 1.1}],
)
def test_a_performance_that_speeds_up_is_followed(hints):
    beats = 1 + np.append(0, np.cumsum(60 / np.linspace(86, 98, 96)))
    rows = broken_chords([4] * 24)
    rows[:, :2] = 2 * np.interp(rows[:, :2], np.arange(97), beats)
    table = table_of(rows, None)
    assert np.abs(barlines(hinted(table, **hints))[:, None] - beats[:-1:4]).min(axis=0).max() < 0.05
    chords = [s for s in analyze_notes(table, hints=Hints(**hints)).segments if s.chord]
    assert np.mean([segment.beat == 1 for segment in chords]) > 0.9


@pytest.mark.parametrize("rows", [NO_NOTES, np.array([(0, 20, 60)])])
def test_with_nothing_to_follow_the_hints_are_the_grid(rows):
    table = hinted(table_of(rows, None), tempo_bpm=90, metre=(3, 4), downbeat_seconds=0.2)
    np.testing.assert_allclose(barlines(table) % 2, 0.2)


@pytest.mark.parametrize(
    ("table", "hints", "cause"),
    [
        (table_of(SONG), {"tempo_bpm": 85}, "its own is 120"),
        (table_of(SONG, notated=True), {"tempo_bpm": 60}, "its own is 120"),
        (table_of(SONG), {"downbeat_seconds": 99}, "outside the music"),
        (table_of(SONG[:3], None), {"metre": (3, 4)}, "give the tempo too"),
        (table_of(broken_chords([4] * 24, step=1), None), {"tempo_bpm": 150}, "at about 120"),
    ],
)
def test_a_hint_that_cannot_hold(table, hints, cause):
    with pytest.raises(ChordpathError, match=cause):
        hinted(table, **hints)
