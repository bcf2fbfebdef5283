import numpy as np
import pytest

from chordpath_core.decoding.hints import Hints
from chordpath_core.errors import ChordpathError
from chordpath_plugin.features.audio_features import features_of_chroma
from chordpath_plugin.features.extractor import features_of_samples
from chordpath_plugin.rhythm.tracking import track_rhythm
from sounds import RATE, band, progression, tone

BEATS = 1 + np.arange(12 * 4 + 1) / 2
ROCK = features_of_samples(band(BEATS), RATE)


def track(features, changes=(), **hints):
    if isinstance(features, np.ndarray):
        features = features_of_samples(features, RATE)
    distances = np.abs(features.edges[:-1, None] - np.append(changes, -1)).min(axis=1)
    return track_rhythm(features, 0.6 * np.exp(-((distances / 0.08) ** 2)), Hints(**hints))


def beats_of(timeline):
    return timeline.to_seconds(timeline.bars.beats())


def downbeats_of(timeline):
    return timeline.to_seconds(timeline.bars.starts[timeline.bars.lead_ins == 0])


@pytest.mark.parametrize(
    ("bpm", "metre", "count", "parts", "pickup"),
    [(96, (4, 4), 4, 2, 0), (126, (4, 4), 4, 2, 1), (138, (3, 4), 3, 2, 2), (60, (6, 8), 2, 3, 1)],
)
def test_beats_bars_and_tempo(bpm, metre, count, parts, pickup):
    beats = 1.3 + np.arange(pickup + 12 * count + 1) * 60 / bpm
    rhythm = track(band(beats, count, pickup, parts), beats[pickup::count])
    assert rhythm.timeline.tempo_bpm == pytest.approx(bpm, rel=0.01)
    assert rhythm.timeline.metre == metre
    np.testing.assert_allclose(beats_of(rhythm.timeline), beats[:-1], atol=0.03)
    np.testing.assert_allclose(downbeats_of(rhythm.timeline), beats[pickup:-1:count], atol=0.03)
    inside = rhythm.change_times[(rhythm.change_times > 1.25) & (rhythm.change_times < beats[-3])]
    np.testing.assert_allclose(np.diff(inside), 60 / bpm / parts, atol=0.03)


@pytest.mark.parametrize("tempos", [np.linspace(100, 125, 96), np.repeat([96, 130], [48, 64])])
def test_follows_the_tempo(tempos):
    beats = np.append(0, np.cumsum(60 / tempos))
    found = beats_of(track(band(beats), beats[::4]).timeline)
    assert len(found) == pytest.approx(len(tempos), abs=1)
    assert np.mean(np.abs(found[:, None] - beats).min(axis=1) < 0.05) > 0.95


def test_one_short_bar_leaves_the_later_bars_right():
    half = np.arange(16 * 4 + 1) / 2
    sound = np.r_[band(half), band(half[:3], pickup=-8), band(half)]
    downbeats = np.r_[half[::4], 33 + half[:-1:4]]
    timeline = track(sound, downbeats).timeline
    assert timeline.metre == (4, 4)
    assert np.mean(np.abs(downbeats_of(timeline)[:, None] - downbeats).min(axis=1) < 0.05) > 0.9


def test_free_time_has_no_bars_and_chords_may_start_on_onsets_or_between():
    lengths = np.random.default_rng(1).uniform(1.1, 2.6, 16)
    rhythm = track(progression(lengths))
    assert rhythm.timeline is None
    assert np.abs(rhythm.change_times[:, None] - np.cumsum(lengths)[:-1]).min(axis=0).max() < 0.03
    assert 0 < np.diff(rhythm.change_times).min() <= np.diff(rhythm.change_times).max() <= 0.25


@pytest.mark.parametrize(
    "sound",
    [
        np.random.default_rng(0).standard_normal(20 * RATE),
        np.random.default_rng(1).standard_normal(5 * RATE),
        np.zeros(10 * RATE),
        np.ones(1),
        tone([48, 60, 64, 67], 15, decay=0),
        band(np.arange(4) / 2),
    ],
)
def test_no_beat(sound):
    assert track(sound).timeline is None


def test_a_sure_change_far_off_the_grid_has_a_place():
    beats = np.arange(33.0)
    times = track(band(beats), [*beats[::4], 10.25], tempo_bpm=60).change_times
    assert np.abs(times - 10.25).min() < 0.06 < np.abs(times - 14.25).min()


@pytest.mark.parametrize(("hint", "bpm"), [(60, 60), (66, 60), (110, 120), (230, 240)])
def test_a_rough_tempo_chooses_the_level(hint, bpm):
    assert track(ROCK, BEATS[::4], tempo_bpm=hint).timeline.tempo_bpm == pytest.approx(
        bpm, rel=0.02
    )


@pytest.mark.parametrize(("metre", "count"), [((5, 4), 5), ((2, 2), 2), ((9, 8), 3), ((7, 8), 7)])
def test_any_metre_can_be_given(metre, count):
    beats = np.arange(10 * count + 1) / 2
    timeline = track(band(beats, count), beats[::count], metre=metre, tempo_bpm=120).timeline
    assert timeline.metre == metre
    np.testing.assert_allclose(downbeats_of(timeline), beats[:-1:count], atol=0.03)


@pytest.mark.parametrize("downbeat", [9.0, 9.6, 10.25])
def test_a_downbeat_moves_every_bar(downbeat):
    timeline = track(
        ROCK, BEATS[::4], downbeat_seconds=downbeat, metre=(4, 4), tempo_bpm=120
    ).timeline
    misses = (downbeats_of(timeline) - downbeat + 1) % 2 - 1
    assert np.abs(misses).max() < 0.2
    assert np.ptp(misses) < 0.06


def test_hints_give_bars_to_a_held_chord():
    rhythm = track(np.zeros(9 * RATE), tempo_bpm=90, metre=(3, 4), downbeat_seconds=0.5)
    np.testing.assert_allclose(downbeats_of(rhythm.timeline), [0.5, 2.5, 4.5, 6.5, 8.5])


def test_a_table_of_chroma_has_bars_only_with_a_tempo():
    table = features_of_chroma(ROCK.times, ROCK.treble)
    assert track(table, BEATS[::4]).change_times is None
    timeline = track(table, BEATS[::4], tempo_bpm=115, metre=(4, 4)).timeline
    assert np.abs(downbeats_of(timeline)[:, None] - BEATS[4:-4:4]).min(axis=0).max() < 0.1
    with pytest.raises(ChordpathError, match="give the tempo too"):
        track(table, metre=(3, 4))


@pytest.mark.parametrize(
    ("sound", "hints", "cause"),
    [
        (ROCK, {"downbeat_seconds": 100}, "outside the music"),
        (ROCK, {"tempo_bpm": 5}, "20 to 400"),
        (ROCK, {"tempo_bpm": float("nan")}, "20 to 400"),
        (np.zeros(5 * RATE), {"metre": (3, 4)}, "give the tempo too"),
    ],
)
def test_a_hint_that_cannot_hold(sound, hints, cause):
    with pytest.raises(ChordpathError, match=cause):
        track(sound, **hints)
