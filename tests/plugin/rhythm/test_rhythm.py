import numpy as np
import pytest

from chordpath_plugin.analyze import analyze_audio
from chordpath_plugin.features.onsets import ONSET_RATE
from chordpath_plugin.rhythm.metre import beat_timeline
from chordpath_plugin.rhythm.snapping import snapped
from sounds import PROGRESSION, RATE, band, labels, progression, tone


def analyse(samples):
    return analyze_audio((samples, RATE), model="textbook")


def tracked(analysis):
    return analysis.timeline.to_seconds(analysis.timeline.bars.beats())


@pytest.mark.parametrize(("bpm", "metre", "pickup"), [(84, 4, 0), (126, 4, 1), (138, 3, 2)])
def test_beats_bars_and_tempo(bpm, metre, pickup):
    beats = 1.3 + np.arange(pickup + 8 * metre + 1) * 60 / bpm
    analysis = analyse(band(beats, metre, pickup))
    assert analysis.tempo_bpm == pytest.approx(bpm, rel=0.01)
    assert analysis.metre == (metre, 4)
    np.testing.assert_allclose(tracked(analysis), beats[:-1], atol=0.03)
    bars = analysis.segments[-8:]
    assert [(s.bar, s.beat) for s in bars] == [(bar, 1) for bar in range(1, 9)]
    np.testing.assert_allclose([s.start for s in bars], beats[pickup:-1:metre], atol=0.03)


@pytest.mark.parametrize("tempos", [np.linspace(100, 125, 96), np.repeat([96, 130], [48, 64])])
def test_follows_the_tempo(tempos):
    beats = np.append(0, np.cumsum(60 / tempos))
    found = tracked(analyse(band(beats)))
    assert len(found) == pytest.approx(len(tempos), abs=1)
    assert np.mean(np.abs(found[:, None] - beats).min(axis=1) < 0.05) > 0.95


def test_free_time_has_no_bars_and_changes_fall_on_onsets():
    lengths = np.random.default_rng(1).uniform(1.1, 2.6, 16)
    analysis = analyse(progression(lengths))
    assert analysis.timeline is None
    assert analysis.segments[1].bar is None
    assert labels(analysis) == PROGRESSION * 4
    starts = [segment.start for segment in analysis.segments[1:]]
    np.testing.assert_allclose(starts, np.cumsum(lengths)[:-1], atol=0.03)


@pytest.mark.parametrize(
    "sound",
    [
        np.random.default_rng(0).standard_normal(20 * RATE),
        np.random.default_rng(1).standard_normal(5 * RATE),
        np.zeros(10 * RATE),
        tone([48, 60, 64, 67], 15, decay=0),
        band(np.arange(4) / 2),
    ],
)
def test_no_beat(sound):
    assert analyse(sound).tempo_bpm is None


def test_a_change_goes_to_the_beat_or_to_a_struck_half_beat():
    beats = np.arange(16) / 2
    timeline = beat_timeline(beats, np.arange(16) % 4, np.full(16, 4), 8)
    envelope = np.zeros(round(8 * ONSET_RATE))
    envelope[np.round(np.r_[beats, 5.75] * ONSET_RATE).astype(int)] = 3
    moved = snapped(np.array([1.05, 2.1, 2.95, 4.2, 5.72]), envelope, timeline)
    np.testing.assert_allclose(moved, [1, 2, 3, 4, 5.75])


def test_timeline_with_a_long_wait_a_pickup_and_a_short_bar():
    beats = 10 + np.arange(11) / 2
    positions = np.array([3, 0, 1, 2, 3, 0, 1, 0, 1, 2, 3])
    timeline = beat_timeline(beats, positions, np.full(11, 4), 30)
    np.testing.assert_allclose(timeline.to_seconds(timeline.bars.beats()), beats)
    numbers, places = timeline.bars.locate(timeline.to_quarters(beats))
    assert numbers.tolist() == [0, 1, 1, 1, 1, 2, 2, 3, 3, 3, 3]
    assert places.tolist() == (positions + 1).tolist()
    assert timeline.bars.numerators.tolist() == [4, 4, 2, 4]
    assert timeline.tempo_bpm == pytest.approx(120)
