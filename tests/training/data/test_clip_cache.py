"""Rendered clips: the sound matches its labels, and outlives its features."""

import shutil

import numpy as np
import pytest

from chordpath_core.theory.vocabulary import templates
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from training.data import clip_cache
from training.data.corpus import Corpus, from_bytes
from training.synthesis.rendering import render


@pytest.fixture(scope="module")
def clip(tmp_path_factory, program):
    program("fluidsynth")
    corpus = Corpus(tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("cache"))
    samples, labels = render("idiom", corpus, np.random.default_rng(3))
    path = clip_cache.clip_folder(corpus) / "idiom-0.flac"
    clip_cache.save_clip(path, samples, labels)
    return path, labels


def test_a_clip_sounds_its_chords_in_its_key(clip):
    recording = clip_cache.clip_recording(clip[0])
    treble = from_bytes(recording.chroma[:, 1])
    chords = recording.labels.chords.values_at(FRAME_SECONDS * np.arange(len(treble)))
    known = [n for n, chord in enumerate(chords) if chord]
    notes = templates(tuple(chords[n] for n in known))
    fits = [(np.roll(treble[known], shift, axis=1) * notes).sum() for shift in range(12)]
    assert np.argmax(fits) == 0 and fits[0] > 0.6 * treble[known].sum()
    assert recording.labels.keys.values[0] == clip[1].keys.values[0]


def test_features_are_made_again_from_the_kept_sound(clip):
    kept = clip_cache.kept_features(clip[0])
    before = dict(np.load(kept))
    shutil.rmtree(kept.parent)
    again = np.load(clip_cache.kept_features(clip[0]))
    assert all(np.array_equal(again[name], before[name]) for name in ("chroma", "registers"))
