import pickle

import numpy as np
import pytest

from chordpath import ChordpathError, LiveAudio
from chordpath_plugin.analyze import audio_model, frames_for
from chordpath_plugin.features.live import RecentChroma
from chordpath_plugin.features.spectrum import WINDOW
from sounds import PROGRESSION, RATE, progression


def heard(blocks, rate=RATE, **choices):
    live = LiveAudio(rate, **choices)
    return [change for block in blocks for change in live.feed(block)] + live.finish()


def sounding_at(changes, times):
    return tuple(str([c.chord for c in changes if c.time <= time][-1]) for time in times)


@pytest.mark.parametrize("model", [None, "textbook"])
@pytest.mark.parametrize("semitones", [0, -0.35])
def test_a_progression_at_any_tuning(model, semitones):
    changes = heard([progression(semitones=semitones)], model=model, vocabulary="majmin")
    assert sounding_at(changes, [0.75, 2.25, 3.75, 5.25]) == PROGRESSION
    assert (changes[-1].time, str(changes[-1].chord)) == (pytest.approx(6, abs=0.001), "N")


@pytest.mark.parametrize(("lag", "rate", "channels"), [(0.5, 44100, 2), (1, 8000, 1), (3, RATE, 1)])
def test_no_change_comes_later_than_the_lag(lag, rate, channels):
    sound = np.tile(progression((1.5,) * 6, rate)[:, None], channels)
    live, step, waits = LiveAudio(rate, channels, lag=lag), rate // 200, []
    for start in range(0, len(sound), step):
        waits += [start / rate - change.time for change in live.feed(sound[start : start + step])]
    assert len(waits) >= 4
    assert lag / 2 < max(waits) <= lag


def test_where_the_blocks_are_cut_changes_nothing():
    sound = progression((1.0,) * 10)
    cuts = np.sort(np.random.default_rng(0).integers(0, len(sound), 80))
    assert heard(np.split(sound, [0, *cuts])) == heard([sound])


def test_silence_between_songs_is_no_chord():
    silence = np.zeros(3 * RATE, np.float32)
    changes = heard([progression([2]), silence, progression([2])], vocabulary="majmin")
    assert sounding_at(changes, [1, 3.5, 6]) == ("C:maj", "N", "C:maj")


@pytest.mark.parametrize("samples", [[], [0.0], np.zeros(RATE), np.full(RATE, np.nan)])
def test_nothing_to_hear(samples):
    assert heard([samples]) == []


def test_memory_does_not_grow():
    live, sound = LiveAudio(RATE, model="textbook"), progression()

    def size_after(rounds):
        for _ in range(rounds):
            live.feed(sound)
        assert len(live._waiting) < 6  # frames for the next decision, which come and go
        state = {n: part for n, part in vars(live).items() if n not in ("_mono", "_waiting")}
        return len(pickle.dumps(state))  # all but FFmpeg's resampler

    early = size_after(10)
    assert size_after(30) - early < 40_000  # keeping these 3 minutes of chroma would take 280 kB


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"lag": 0.05}, "the lag is 0.05 s; it must be"),
        ({"lag": float("nan")}, "the lag is nan"),
        ({"channels": 0}, "0 channels"),
        ({"rate": 0}, "sample rate"),
    ],
)
def test_wrong_choices(choices, cause):
    with pytest.raises(ChordpathError, match=cause):
        heard([], **choices)


def test_wrong_blocks():
    live = LiveAudio(RATE, 2)
    with pytest.raises(ChordpathError, match=r"shape \(samples, 2\)"):
        live.feed(np.zeros((2, 100)))
    live.finish()
    with pytest.raises(ChordpathError, match="has finished"):
        live.feed(np.zeros((100, 2)))


def test_the_latest_frames_are_heard_as_they_are_among_all():
    recent, model = RecentChroma(plain=False), audio_model(None)
    recent.add(np.random.default_rng(0).standard_normal((150, WINDOW), np.float32))
    few, every = (frames_for(recent.features(n), model, latest=n) for n in (40, 150))
    assert few.edges == pytest.approx(every.edges[-41:])
    assert few.network_input.by_pitch == pytest.approx(every.network_input.by_pitch[-40:], abs=1e-5)
