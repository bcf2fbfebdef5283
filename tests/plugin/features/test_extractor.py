from dataclasses import replace

import numpy as np
import pytest

from chordpath_core.errors import ChordpathError
from chordpath_plugin.features.extractor import FeatureExtractor, features_of_samples
from chordpath_plugin.features.nnls import ChromaSettings
from sounds import RATE, mean_cosine, progression, tone

MUSIC = progression()
HEARD = features_of_samples(MUSIC, RATE)


def assert_same(heard, expected=HEARD):
    for name in ("times", "bass", "treble", "onsets", "tuning_hz", "duration"):
        np.testing.assert_allclose(getattr(heard, name), getattr(expected, name), atol=5e-3)
    np.testing.assert_allclose(heard.chroma, expected.chroma, rtol=1e-2, atol=1e-2)
    np.testing.assert_array_equal(heard.silent, expected.silent)


def test_chroma_runs_from_c():
    frame = np.searchsorted(HEARD.times, 2.2)  # A minor
    assert set(np.argsort(HEARD.treble[frame])[-3:]) == {9, 0, 4}
    assert set(np.argsort(HEARD.chroma[frame])[-3:]) == {9, 0, 4}
    assert HEARD.bass[frame].argmax() == 9
    assert HEARD.bass.dtype == HEARD.treble.dtype == np.float32
    assert HEARD.times[10] == pytest.approx(10 * 1024 / 11_025)
    assert (HEARD.edges[0], HEARD.edges[-1]) == (0, pytest.approx(6, abs=1e-3))


@pytest.mark.parametrize("seed", range(3))
def test_block_sizes_do_not_matter(seed):
    random = np.random.default_rng(seed)
    music = progression(rate=16_000)
    stereo = np.stack([music, np.where(np.arange(len(music)) < 40_000, music, -music)])
    listener = FeatureExtractor(16_000)
    for block in np.split(stereo, np.sort(random.integers(0, len(music), 10**seed * 3)), axis=1):
        listener.feed(block)
    assert_same(listener.finish(), features_of_samples(stereo, 16_000))


@pytest.mark.parametrize("gain", [1e-9, 1e-3, 1e9])
@pytest.mark.parametrize("whitening", [1, 0.5])
def test_gain_does_not_matter(gain, whitening):
    settings = ChromaSettings(whitening=whitening)
    assert_same(
        features_of_samples(MUSIC * gain, RATE, settings),
        features_of_samples(MUSIC, RATE, settings),
    )


@pytest.mark.parametrize(
    "samples",
    [
        np.stack([MUSIC, MUSIC]),
        np.stack([MUSIC, MUSIC], axis=1),
        np.stack([0 * MUSIC, MUSIC]),
        np.stack([MUSIC, -MUSIC]),
        np.outer([0, 0, 1, 0, 0, 0], MUSIC),
        np.outer([0, 0, 0, 0, 1, -1], MUSIC),
        (MUSIC.astype(float) * 2**31).astype(np.int32),
        MUSIC.tolist(),
    ],
)
def test_layouts_and_types(samples):
    assert_same(features_of_samples(samples, RATE))


def test_unsigned_samples_are_centred():
    heard = features_of_samples(
        np.round(np.r_[MUSIC, [0] * RATE] * 127 + 128).astype(np.uint8), RATE
    )
    assert mean_cosine(heard.treble[:60], HEARD.treble[:60]) > 0.98
    assert heard.silent[-5:].all()


@pytest.mark.parametrize("rate", [8000, 44_100, 48_000.0])
def test_sample_rates(rate):
    heard = features_of_samples(progression(rate=rate), rate)
    assert mean_cosine(heard.treble, HEARD.treble) > 0.99


def test_samples_that_are_not_numbers_are_silence():
    damaged, mended = MUSIC.astype(float), MUSIC.copy()
    damaged[[5000, 20_000, 40_000]] = np.nan, np.inf, -np.inf
    mended[[5000, 20_000, 40_000]] = 0
    assert_same(features_of_samples(damaged, RATE), features_of_samples(mended, RATE))


@pytest.mark.parametrize("rate", [111, 11_025, 1_090_000])
@pytest.mark.parametrize("samples", [[1.0], [0.0] * 500, [1e300, -1e300] * 250, [1e-42] * 500])
def test_extremes_give_finite_frames(rate, samples):
    heard = features_of_samples(samples, rate)
    assert np.isfinite(np.c_[heard.bass, heard.treble, heard.chroma]).all()
    assert np.isfinite(heard.onsets).all()
    assert (np.diff(heard.edges) > 0).all()


def test_silence_is_relative_to_the_recording():
    hiss = np.random.default_rng(0).normal(0, 1e-5, 2 * RATE)
    heard = features_of_samples(1e-4 * np.r_[hiss, MUSIC, MUSIC / 30], RATE)
    assert heard.silent[heard.times < 1.8].all()
    assert not heard.silent[heard.times > 2].any()
    nothing = features_of_samples(np.zeros(RATE), RATE)
    assert nothing.silent.all()
    assert nothing.tuning_hz is None


@pytest.mark.parametrize("cents", [-40, 15, 40])
def test_out_of_tune_gives_the_same_chroma(cents):
    heard = features_of_samples(progression(semitones=cents / 100), RATE)
    assert heard.tuning_hz == pytest.approx(440 * 2 ** (cents / 1200), abs=1)
    assert mean_cosine(heard.treble, HEARD.treble) > 0.98
    assert mean_cosine(heard.bass, HEARD.bass) > 0.95
    assert mean_cosine(heard.chroma, HEARD.chroma) > 0.97


def test_transposing_rotates_the_chroma():
    heard = features_of_samples(progression(semitones=2), RATE)
    assert mean_cosine(heard.treble, np.roll(HEARD.treble, 2, axis=1)) > 0.97
    assert mean_cosine(heard.chroma, np.roll(HEARD.chroma, 2, axis=1)) > 0.97


def test_local_tuning_follows_a_change():
    def late_likeness(settings):
        both = np.r_[np.tile(MUSIC, 6), np.tile(progression(semitones=0.45), 3)]
        heard, in_tune = (features_of_samples(x, RATE, settings) for x in (both, np.tile(MUSIC, 9)))
        return mean_cosine(heard.treble[-60:], in_tune.treble[-60:])

    assert late_likeness(ChromaSettings(local_tuning=True)) > 0.97 > late_likeness(ChromaSettings())


def test_each_setting_does_its_job():
    def share(pitch_class, sound, part="treble", **changes):
        settings = replace(ChromaSettings(), **changes)
        chroma = getattr(features_of_samples(sound, RATE, settings), part)[5]
        return chroma[pitch_class] / chroma.sum()

    note = tone([48], 1)  # a C, whose third harmonic is a G
    assert share(7, note) < share(7, note, use_nnls=False)
    assert share(7, note, spectral_shape=0.9) < share(7, note, spectral_shape=0.5)
    hum = note + 0.1 * tone([30], 1)
    assert share(6, hum, "bass", roll_on=5) < share(6, hum, "bass", roll_on=0) / 2
    faint = note + 0.05 * tone([90], 1)
    assert share(6, faint, whitening=0) < share(6, faint) / 2


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        ([], RATE, "no audio"),
        (np.zeros((0, 2)), RATE, "no audio"),
        (MUSIC, 0, "sample rate"),
        (MUSIC, float("nan"), "sample rate"),
        (MUSIC, "fast", "sample rate"),
        (["a", "b"], RATE, "integers or floats"),
        ([[1, 2], [3]], RATE, "not an array"),
        (np.zeros((2, 2, 2)), RATE, "one or two axes"),
        (np.zeros((100, 100)), RATE, "channels"),
        (np.broadcast_to(0.0, 13 * 3600 * RATE), RATE, "13.0 hours"),
    ],
)
def test_bad_samples(samples, rate, cause):
    with pytest.raises(ChordpathError, match=cause):
        features_of_samples(samples, rate)


def test_bad_settings():
    with pytest.raises(ChordpathError, match="roll-on is 7"):
        ChromaSettings(roll_on=7)
    ChromaSettings(spectral_shape=float(np.float32(0.9)))
